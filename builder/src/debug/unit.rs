//! The one DWARF unit that describes the whole program.

use super::{encoding, shortest_instruction};
use crate::explain::Explanation;
use crate::firmware::Firmware;
use crate::program::Program;
use gimli::write::{
    self, AttributeValue as Value, DwarfUnit, FileId, LineProgram, LineString, Range, RangeList,
    UnitEntryId,
};
use gimli::{DwAt, DwTag, LineEncoding};
use ibrik_image::{Address, Span};
use ibrik_runtime_core::{ClassId, Map, MethodId};

pub struct Unit<'a> {
    pub build: &'a Explanation,
    pub program: &'a Program,
    pub firmware: &'a Firmware,
    pub dwarf: DwarfUnit,
    pub root: UnitEntryId,
    /// By descriptor.
    pub types: Map<String, UnitEntryId>,
    pub classes: Map<ClassId, UnitEntryId>,
    /// Classes that have an entry, but no members yet.
    pub unfinished: Vec<ClassId>,
    /// What the inlined copies of a method refer to.
    pub origins: Map<MethodId, UnitEntryId>,
    pub files: Map<MethodId, FileId>,
}

impl<'a> Unit<'a> {
    pub fn new(build: &'a Explanation, firmware: &'a Firmware) -> Unit<'a> {
        const NAME: &str = "ibrik";
        let isa = firmware.kernel().isa();
        let mut dwarf = DwarfUnit::new(encoding(isa));
        let minimum_instruction_length = shortest_instruction(isa) as u8;
        let lines = LineEncoding { minimum_instruction_length, ..LineEncoding::default() };
        let [folder, name] = [".", NAME].map(|text| LineString::String(text.into()));
        dwarf.unit.line_program = LineProgram::new(encoding(isa), lines, folder, name, None);
        let mut unit = Unit {
            build,
            program: &build.program,
            firmware,
            root: dwarf.unit.root(),
            dwarf,
            types: Map::default(),
            classes: Map::default(),
            unfinished: Vec::new(),
            origins: Map::default(),
            files: Map::default(),
        };
        unit.set_name(unit.root, NAME);
        // The base of all ranges.
        unit.set(unit.root, gimli::DW_AT_low_pc, Value::Address(write::Address::Constant(0)));
        // gdb takes Java for C++, whose names it parses. As C, they may hold dots.
        unit.set(unit.root, gimli::DW_AT_language, Value::Language(gimli::DW_LANG_C99));
        unit
    }

    pub fn add(&mut self, parent: UnitEntryId, tag: DwTag) -> UnitEntryId {
        self.dwarf.unit.add(parent, tag)
    }

    pub fn add_named(&mut self, parent: UnitEntryId, tag: DwTag, name: &str) -> UnitEntryId {
        let entry = self.add(parent, tag);
        self.set_name(entry, name);
        entry
    }

    pub fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_text(&mut self, entry: UnitEntryId, attribute: DwAt, text: &str) {
        let text = self.dwarf.strings.add(without_nul(text));
        self.set(entry, attribute, Value::StringRef(text));
    }

    fn set_name(&mut self, entry: UnitEntryId, name: &str) {
        self.set_text(entry, gimli::DW_AT_name, name);
    }

    pub fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: u32) {
        self.set(entry, attribute, Value::Udata(number.into()));
    }

    pub fn set_type(&mut self, entry: UnitEntryId, of: UnitEntryId) {
        self.set(entry, gimli::DW_AT_type, Value::UnitRef(of));
    }

    pub fn address(&self, address: Address) -> write::Address {
        write::Address::Constant(self.firmware.kernel().isa().widen(address))
    }

    /// The spans ascend.
    pub fn set_code(&mut self, entry: UnitEntryId, spans: &[Span]) {
        if let [span] = spans {
            self.set(entry, gimli::DW_AT_low_pc, Value::Address(self.address(span.start)));
            return self.set_number(entry, gimli::DW_AT_high_pc, span.bytes);
        }
        self.set_ranges(entry, spans);
    }

    pub fn set_ranges(&mut self, entry: UnitEntryId, spans: &[Span]) {
        let range = |span: &Span| Range::StartLength {
            begin: self.address(span.start),
            length: span.bytes.into(),
        };
        let ranges = RangeList(spans.iter().map(range).collect());
        let ranges = self.dwarf.unit.ranges.add(ranges);
        self.set(entry, gimli::DW_AT_ranges, Value::RangeListRef(ranges));
    }

    pub fn file(&mut self, path: &str) -> FileId {
        let lines = &mut self.dwarf.unit.line_program;
        lines.add_file(
            LineString::String(without_nul(path).into()),
            lines.default_directory(),
            None,
        )
    }
}

/// Java's names may hold one, and DWARF's end at it.
fn without_nul(text: &str) -> String {
    text.replace('\0', "?")
}
