//! Machine code, and the tables that describe its frames and call sites.

use super::Writer;
use crate::frames;
use crate::program::Program;
use ibrik_arch::thumb2;
use ibrik_compiler::backend::output::{self, CompiledMethod, MachineCode, Symbol};
use ibrik_compiler::view::{SelectorId, TableSlot};
use ibrik_image::Address;
use ibrik_image::dispatch::{CallSite, Selector};
use ibrik_image::frames::{Point, PointWriter};
use ibrik_image::header::Section;
use ibrik_image::kernel::Stub;
use ibrik_image::positions::{MethodRecord, Position};
use ibrik_runtime_core::{Map, MethodId};

/// What has been written once, for every point that needs the same.
#[derive(Default)]
struct Shared {
    methods: Map<MethodId, Address>,
    selectors: Map<SelectorId, Address>,
    positions: Map<(MethodId, u32, Address), Address>,
}

/// All that a method's linked code depends on, apart from its own address.
type Shape<'a> = (&'a [u8], Vec<(u32, Symbol, i32)>);

impl Writer<'_> {
    pub(super) fn write_code(&mut self) {
        let mut shared = Shared::default();
        for (&selector, stub) in &self.contents.stubs {
            self.link(Symbol::DispatchStub(selector), Section::DispatchStubs, stub);
        }
        let mut folded: Map<Shape, MethodId> = Map::default();
        for (&method, compiled) in &self.contents.methods {
            // One without points is in no stack trace, so nothing can tell it from its like.
            if self.isa.is_thumb() && !self.program.debuggable && compiled.points.is_empty() {
                let relocations = compiled.code.relocations.iter();
                let relocations = relocations.map(|it| (it.offset, it.symbol, it.addend)).collect();
                let first = *folded.entry((&compiled.code.bytes, relocations)).or_insert(method);
                if first != method {
                    self.places.insert(Symbol::Method(method), self.places[&Symbol::Method(first)]);
                    continue;
                }
            }
            let start = self.link(Symbol::Method(method), Section::Code, &compiled.code);
            let method = self.method_record(method, &mut shared);
            let points = compiled.points.iter();
            let points =
                Vec::from_iter(points.map(|it| self.point(start, compiled, it, &mut shared)));
            let sections = [Section::CodeRanges as usize, Section::Points as usize];
            let [ranges, packed] = self.sections.get_disjoint_mut(sections).expect("they differ");
            let mut writer = PointWriter { ranges, points: packed };
            writer.write_method(start, method, compiled.frame_bytes, &points);
        }
        for (&method, _) in self.contents.digest.methods.iter().filter(|it| it.1.body.is_some()) {
            self.method_record(method, &mut shared);
        }
        self.write_digest(&shared.methods);
    }

    /// Appends `code` with its addresses filled in.
    fn link(&mut self, symbol: Symbol, section: Section, code: &MachineCode) -> Address {
        let alignment = self.isa.word_bytes();
        let start = self[section].allocate(0, alignment);
        let mut bytes = code.bytes.clone();
        for relocation in &code.relocations {
            let target = match relocation.symbol {
                Symbol::Own => start,
                Symbol::Stub(Stub::CacheMiss) if self.isa.is_thumb() => self.trampoline(),
                symbol => self.address(symbol),
            };
            if !self.known.is_empty() {
                self.out_of_reach =
                    self.out_of_reach.or(relocation.apply(&mut bytes, start, target).err());
            }
        }
        self[section].push_slice(&bytes);
        self.place(symbol, section, start);
        start
    }

    /// Code in flash cannot be patched, so each inline cache calls through a cell in RAM.
    fn trampoline(&mut self) -> Address {
        let clean = self.address(Symbol::Stub(Stub::CacheMiss));
        let cell = self[Section::StaticValues].push(clean);
        self[Section::DispatchStubs].push(thumb2::calls::trampoline(cell))
    }

    fn point<'a>(
        &mut self,
        start: Address,
        compiled: &CompiledMethod,
        point: &'a output::Point,
        shared: &mut Shared,
    ) -> Point<&'a [u32]> {
        let position = self.position(&compiled.positions, point.position, shared);
        if let Some(selector) = point.cache {
            let selector = self.selector(selector, shared);
            let return_address = self.isa.code_pointer(start + point.offset);
            self[Section::CallSites].push(CallSite { return_address, selector });
        }
        point.placed(start, position)
    }

    fn position(
        &mut self,
        positions: &[output::Position],
        index: u32,
        shared: &mut Shared,
    ) -> Address {
        let output::Position { method, pc, caller } = positions[index as usize];
        let caller =
            caller.map_or(Address::NULL, |caller| self.position(positions, caller, shared));
        let line = frames::line(&self.program.universe, method, pc).map_or(0, u32::from);
        let record = self.method_record(method, shared);
        *shared.positions.entry((method, line, caller)).or_insert_with(|| {
            let position = Position { method: record, line, caller };
            let names = &mut self[Section::Names];
            names.push_slice(&position.encode(names.end())).start
        })
    }

    fn method_record(&mut self, id: MethodId, shared: &mut Shared) -> Address {
        *shared.methods.entry(id).or_insert_with(|| {
            let universe = &self.program.universe;
            let (method, class) = (&universe[id], &universe[universe[id].class]);
            let record = MethodRecord {
                class_name: self.text(&class.binary_name()),
                name: self.text(&method.name),
                file: frames::file(universe, id).map_or(Address::NULL, |file| self.text(file)),
                traits: frames::traits(universe, id),
            };
            let names = &mut self[Section::Names];
            names.push_slice(&record.encode(names.end())).start
        })
    }

    fn selector(&mut self, id: SelectorId, shared: &mut Shared) -> Address {
        let Program { reach, tables, .. } = self.program;
        let method = self.method_record(reach.selectors[id.index()].link.method, shared);
        *shared.selectors.entry(id).or_insert_with(|| {
            let (interface, slot, key) = match tables.slot(id).expect("a cache has several targets")
            {
                TableSlot::Vtable(slot) => (Address::NULL, slot, 0),
                TableSlot::Imt { interface, slot, key, .. } => {
                    (self.address(Symbol::Class(interface)), slot, key)
                }
            };
            let megamorphic_stub = self.address(Symbol::DispatchStub(id));
            self[Section::Selectors].push(Selector {
                interface,
                slot,
                key,
                megamorphic_stub,
                method,
            })
        })
    }
}
