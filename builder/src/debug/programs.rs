//! Methods as DWARF subprograms, with their lines, and their inlined calls or their variables.
//!
//! A debuggable method has variables, and only the starts of its lines are places to stop. Any other
//! has inlined calls, and no variables.

use super::unit::Unit;
use super::{
    Machine, Routine, inlined_frames, method_name, position_at, shortest_instruction, stub_name,
};
use gimli::Register;
use gimli::write::{AttributeValue as Value, Expression, FileId, UnitEntryId};
use ibrik_classfile::{Code, Kind, descriptor};
use ibrik_compiler::backend::output::{CompiledMethod, Home, Position};
use ibrik_image::{Address, Span};
use ibrik_runtime_core::MethodId;
use std::collections::BTreeMap;

/// The source of stubs and of lambdas' classes. gdb steps over what has no lines, and so would never
/// reach the method behind one. `java.py` steps through this file.
const GENERATED: &str = "<generated>";

/// The kernel's function that is told of each landing pad, under the name that gdb watches.
const UNWIND_HOOK: &str = "_Unwind_DebugHook";

/// Entries that each cover some pieces of one method, keyed by what sets them apart.
struct Pieces<K>(BTreeMap<K, (UnitEntryId, Vec<Span>)>);

impl<K: Ord> Pieces<K> {
    fn add(&mut self, key: K, span: Span, make: impl FnOnce(&K) -> UnitEntryId) -> UnitEntryId {
        let (entry, spans) = self.0.entry(key).or_insert_with_key(|key| (make(key), Vec::new()));
        match spans.last_mut() {
            Some(last) if last.end() == span.start => last.bytes += span.bytes,
            _ => spans.push(span),
        }
        *entry
    }

    fn finish(self, unit: &mut Unit) {
        self.0.into_values().for_each(|(entry, spans)| unit.set_code(entry, &spans));
    }
}

impl Unit<'_> {
    pub fn describe_code(&mut self, routines: &[Routine]) {
        let mut extents = Vec::from_iter(self.describe_unwind_hook());
        for routine in routines {
            let name = match routine.compiled {
                Some(_) => method_name(self.program, routine.method),
                None => stub_name(self.program, routine.method),
            };
            let entry = self.subprogram(&name, routine.span);
            let start = self.address(routine.span.start);
            self.dwarf.unit.line_program.begin_sequence(Some(start));
            match routine.compiled {
                Some(code) if code.statements.is_empty() => self.optimized(entry, routine, code),
                Some(code) => self.debuggable(entry, routine, code),
                None => {
                    let file = self.file(GENERATED);
                    self.row(0, (file, 1), true, true);
                }
            }
            self.dwarf.unit.line_program.end_sequence(routine.span.bytes.into());
        }
        if let (Some(first), Some(last)) = (routines.first(), routines.last()) {
            extents.push(Span::between(first.span.start, last.span.end()));
        }
        self.set_ranges(self.root, &extents);
    }

    fn step(&self) -> u32 {
        shortest_instruction(self.firmware.kernel().isa())
    }

    /// With this, a step that throws ends where the exception is caught.
    fn describe_unwind_hook(&mut self) -> Option<Span> {
        let span = Span::new(self.firmware.kernel_address(UNWIND_HOOK)?, self.step());
        let (entry, pointer) = (self.subprogram(UNWIND_HOOK, span), self.type_of("[B"));
        let registers = Machine::of(self.firmware.kernel().isa()).arguments;
        for (name, register) in ["frame", "handler"].into_iter().zip(registers) {
            let parameter = self.add_named(entry, gimli::DW_TAG_formal_parameter, name);
            let mut location = Expression::new();
            location.op_reg(Register(register));
            self.set_type(parameter, pointer);
            self.set(parameter, gimli::DW_AT_location, Value::Exprloc(location));
        }
        Some(span)
    }

    fn subprogram(&mut self, name: &str, span: Span) -> UnitEntryId {
        let entry = self.add_named(self.root, gimli::DW_TAG_subprogram, name);
        self.set(entry, gimli::DW_AT_external, Value::FlagPresent);
        self.set_code(entry, &[span]);
        entry
    }

    fn row(&mut self, offset: u32, (file, line): (FileId, u32), is_stop: bool, is_first: bool) {
        let lines = &mut self.dwarf.unit.line_program;
        let row = lines.row();
        (row.address_offset, row.file, row.line) = (offset.into(), file, line.into());
        (row.is_statement, row.prologue_end) = (is_stop, is_first);
        lines.generate_row();
    }

    fn source(&mut self, Position { method, pc, .. }: Position) -> (FileId, u32) {
        let universe = &self.program.universe;
        let code = universe[method].code.as_deref();
        let first = code.and_then(|code| code.lines.first()).map(|line| line.line);
        let line = code.and_then(|code| code.line_at(pc)).or(first);
        if !self.files.contains_key(&method) {
            let package = descriptor::package(&universe[universe[method].class].name);
            let file = match universe.source_file(method).filter(|it| !it.is_empty()) {
                Some(name) if line.is_some() && package.is_empty() => self.file(name),
                Some(name) if line.is_some() => self.file(&format!("{package}/{name}")),
                _ => self.file(GENERATED),
            };
            self.files.insert(method, file);
        }
        (self.files[&method], line.map_or(1, u32::from))
    }

    fn optimized(&mut self, subprogram: UnitEntryId, routine: &Routine, code: &CompiledMethod) {
        let (mut calls, mut last) = (Pieces(BTreeMap::new()), None);
        let ends = code.lines.iter().skip(1).map(|&(offset, _)| offset).chain([routine.span.bytes]);
        for (&(offset, position), end) in code.lines.iter().zip(ends) {
            let frames: Vec<_> = inlined_frames(code, position).collect();
            let place = (self.source(frames[0]), frames[0].caller);
            if last.replace(place) != Some(place) {
                self.row(offset, place.0, true, offset == 0);
            }
            let (span, mut parent) =
                (Span::new(routine.span.start + offset, end - offset), subprogram);
            for pair in frames.windows(2).rev() {
                let (callee, site) = (pair[0], pair[1]);
                let make = |_: &_| self.inlined_call(parent, callee.method, site);
                parent = calls.add((callee.caller, callee.method), span, make);
            }
        }
        calls.finish(self);
    }

    fn inlined_call(
        &mut self,
        parent: UnitEntryId,
        callee: MethodId,
        site: Position,
    ) -> UnitEntryId {
        if !self.origins.contains_key(&callee) {
            let name = method_name(self.program, callee);
            let origin = self.add_named(self.root, gimli::DW_TAG_subprogram, &name);
            self.set(origin, gimli::DW_AT_inline, Value::Inline(gimli::DW_INL_inlined));
            self.origins.insert(callee, origin);
        }
        let (entry, (file, line)) =
            (self.add(parent, gimli::DW_TAG_inlined_subroutine), self.source(site));
        self.set(entry, gimli::DW_AT_abstract_origin, Value::UnitRef(self.origins[&callee]));
        self.set(entry, gimli::DW_AT_call_file, Value::FileIndex(Some(file)));
        self.set_number(entry, gimli::DW_AT_call_line, line);
        entry
    }

    fn debuggable(&mut self, subprogram: UnitEntryId, routine: &Routine, code: &CompiledMethod) {
        let bytecode = self.program.universe[routine.method].code.as_deref();
        let bytecode = bytecode.expect("a method with statements has bytecode");
        let parameter_slots = self.signature(subprogram, routine.method, bytecode, code);
        let mut statements = code.statements.clone();
        statements.sort_unstable();
        let (mut scopes, mut copies) = (Pieces(BTreeMap::new()), BTreeMap::new());
        // A row for each instruction: if gdb lands in the middle of one, it takes that line as
        // begun, and passes its start. But the prologue is one row, which a step skips.
        let step = self.step();
        let body = (code.statements[0]..routine.span.bytes).step_by(step as usize);
        for offset in [0].into_iter().filter(|_| code.statements[0] > 0).chain(body) {
            // What is inlined here is the runtime's own.
            let frames = inlined_frames(code, position_at(code, offset));
            let position = frames.last().expect("a position is a frame");
            let (place, is_stop) =
                (self.source(position), statements.binary_search(&offset).is_ok());
            self.row(offset, place, is_stop || offset == 0, offset == code.statements[0]);

            let visible = (0..bytecode.variables.len()).filter(|&index| {
                let variable = &bytecode.variables[index];
                let is_parameter = variable.start == 0 && variable.index < parameter_slots;
                (variable.start..variable.end).contains(&position.pc) && !is_parameter
            });
            // gdb breaks at one place of a line in each scope. So the further places, such as the
            // copies of a `finally`, get scopes of their own.
            let mut copy = 0;
            if is_stop {
                copy = *copies.entry(place.1).and_modify(|count| *count += 1).or_insert(0);
            }
            let (key, start) = ((Vec::from_iter(visible), copy), routine.span.start + offset);
            if !key.0.is_empty() || copy > 0 {
                let make =
                    |key: &(Vec<_>, _)| self.scope(subprogram, start, &key.0, bytecode, code);
                scopes.add(key, Span::new(start, step), make);
            }
        }
        scopes.finish(self);
    }

    /// Returns how many slots the parameters take.
    fn signature(
        &mut self,
        subprogram: UnitEntryId,
        id: MethodId,
        bytecode: &Code,
        code: &CompiledMethod,
    ) -> u16 {
        let universe = &self.program.universe;
        let method = &universe[id];
        let mut frame_base = Expression::new();
        frame_base.op(gimli::DW_OP_call_frame_cfa);
        self.set(subprogram, gimli::DW_AT_frame_base, Value::Exprloc(frame_base));
        if descriptor::result(&method.descriptor) != "V" {
            let result = self.type_of(descriptor::result(&method.descriptor));
            self.set_type(subprogram, result);
        }
        let receiver = descriptor::of_class(&universe[method.class].name);
        let receiver = (!method.is_static()).then(|| ("this".into(), &*receiver));
        let others = descriptor::parameters(&method.descriptor).enumerate();
        let others = others.map(|(number, of_type)| (format!("arg{number}"), of_type));
        let mut slot = 0;
        for (name, of_type) in receiver.into_iter().chain(others) {
            let named = bytecode.variables.iter().find(|it| (it.start, it.index) == (0, slot));
            let name = named.map_or(&*name, |variable| &variable.name);
            let entry = self.add_named(subprogram, gimli::DW_TAG_formal_parameter, name);
            self.locate(entry, of_type, slot, code);
            slot += Kind::of_descriptor(of_type).slots();
        }
        slot
    }

    fn scope(
        &mut self,
        subprogram: UnitEntryId,
        start: Address,
        visible: &[usize],
        bytecode: &Code,
        code: &CompiledMethod,
    ) -> UnitEntryId {
        let scope = self.add(subprogram, gimli::DW_TAG_lexical_block);
        for variable in visible.iter().map(|&index| &bytecode.variables[index]) {
            let entry = self.add_named(scope, gimli::DW_TAG_variable, &variable.name);
            self.locate(entry, &variable.descriptor, variable.index, code);
        }
        if visible.is_empty() {
            // gdb drops a scope that declares nothing.
            let label = self.add_named(scope, gimli::DW_TAG_label, "<copy>");
            self.set(label, gimli::DW_AT_low_pc, Value::Address(self.address(start)));
        }
        scope
    }

    fn locate(&mut self, entry: UnitEntryId, descriptor: &str, slot: u16, code: &CompiledMethod) {
        let of_type = self.type_of(descriptor);
        self.set_type(entry, of_type);
        let home = Home { slot, is_reference: Kind::of_descriptor(descriptor) == Kind::Reference };
        if let Some(&(_, offset)) = code.homes.iter().find(|&&(other, _)| other == home) {
            let mut location = Expression::new();
            location.op_fbreg(i64::from(offset) - i64::from(code.frame_bytes));
            self.set(entry, gimli::DW_AT_location, Value::Exprloc(location));
        }
    }
}
