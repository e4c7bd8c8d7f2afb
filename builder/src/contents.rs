//! Compiles the program, and finds what its machine code still refers to.
//!
//! That is less than the analysis kept: a method that is always inlined, or an object whose every
//! use was folded, is left out. Methods are compiled in waves on all cores, each wave being what the
//! one before refers to. The result does not depend on how the work was shared.

use crate::economy::{MirrorsFound, entry_that_calls};
use crate::open::digest::Digest;
use crate::program::Program;
use crate::record::cache::Cache;
use crate::record::{self, replay};
use crate::view::ClosedWorldView;
use crate::{BuildError, Progress, objects, on_all_cores};
use ibrik_classfile::Kind;
use ibrik_compiler::backend::output::{CompiledMethod, MachineCode, Symbol};
use ibrik_compiler::view::{SelectorId, TableSlot};
use ibrik_compiler::{Options, backend};
use ibrik_image::Address;
use ibrik_image::kernel::{Hook, KernelInfo};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::Shape;
use ibrik_runtime_core::tables::ImtEntry;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};
use std::collections::{BTreeMap, BTreeSet};

/// What goes into the image.
#[derive(Default)]
pub struct Contents {
    pub methods: BTreeMap<MethodId, CompiledMethod>,
    pub stubs: BTreeMap<SelectorId, MachineCode>,
    pub classes: BTreeSet<ClassId>,
    pub objects: BTreeSet<ObjectRef>,
    pub statics: BTreeSet<FieldId>,
    pub digest: Digest,
}

struct Collector<'a> {
    program: &'a Program,
    view: &'a ClosedWorldView<'a>,
    options: Options,
    cache: Option<&'a Cache>,
    mirrors: MirrorsFound,
    contents: Contents,
    pending: Vec<Symbol>,
    next_wave: BTreeSet<MethodId>,
}

impl Contents {
    pub fn collect(
        program: &mut Program,
        options: Options,
        cache: Option<&Cache>,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Contents, BuildError> {
        let view = ClosedWorldView::new(program);
        let known = &program.known;
        // A microcontroller's kernel keeps only the entries that are called.
        let is_certain = |&hook: &Hook| !options.isa.is_thumb() || entry_that_calls(hook).is_none();
        let hooks = Hook::ALL.into_iter().filter(is_certain);
        let mut pending = Vec::from_iter(hooks.map(|it| Symbol::Method(known.hooks[it as usize])));
        pending.extend([
            Symbol::Static(known.spare_out_of_memory_error),
            Symbol::Class(known.string_array),
        ]);
        pending.extend(program.reach.open.roots(&program.universe));
        let digest = Digest::gather(program, &view, &mut pending);
        let mut collector = Collector {
            program,
            view: &view,
            options,
            cache,
            mirrors: program.mirrors_found(),
            contents: Contents { digest, ..Contents::default() },
            pending,
            next_wave: BTreeSet::new(),
        };
        loop {
            while let Some(symbol) = collector.pending.pop() {
                collector.add(symbol);
            }
            if collector.next_wave.is_empty() {
                break;
            }
            collector.compile_wave(progress)?;
        }
        let mut contents = collector.contents;
        contents.add_interned_strings(program);
        Ok(contents)
    }

    /// `kernel` with null for each entry that no code calls.
    pub fn entries_of(&self, kernel: &KernelInfo) -> KernelInfo {
        let (stubs, services) = ([Address::NULL; _], [Address::NULL; _]);
        let mut used = KernelInfo { stubs, services, ..*kernel };
        let code = self.methods.values().map(|method| &method.code).chain(self.stubs.values());
        for relocation in code.flat_map(|code| &code.relocations) {
            match relocation.symbol {
                Symbol::Service(it) => used.services[it as usize] = kernel.services[it as usize],
                Symbol::Stub(it) => used.stubs[it as usize] = kernel.stubs[it as usize],
                _ => {}
            }
        }
        used
    }

    /// The table that `String.intern` searches. Made last, so that it keeps no string alive.
    fn add_interned_strings(&mut self, program: &mut Program) {
        if !self.statics.contains(&program.known.interned_strings) {
            return;
        }
        let interned = self.objects.iter().filter(|&&object| program.snapshot.is_interned(object));
        let strings: Vec<ObjectRef> = interned.copied().collect();
        let mut slots = vec![None; (strings.len() * 3 / 2 + 1).next_power_of_two()];
        for string in strings {
            let mut at = program.snapshot.string_value(string).hash_code() as usize;
            while slots[at % slots.len()].is_some() {
                at = at.wrapping_add(1);
            }
            let at = at % slots.len();
            slots[at] = Some(string);
        }
        let Program { snapshot, known, .. } = program;
        let table = snapshot.new_reference_array(known.string_array, &slots);
        snapshot.set_static(known.interned_strings, table.address().0.into());
        self.objects.insert(table);
    }
}

impl Collector<'_> {
    fn add(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Method(method) if !self.contents.methods.contains_key(&method) => {
                self.next_wave.insert(method);
            }
            Symbol::Class(class) | Symbol::Init(class) if self.contents.classes.insert(class) => {
                self.add_class(class);
            }
            Symbol::Object(object) if self.contents.objects.insert(object) => {
                self.add_object(object)
            }
            Symbol::Static(field) if self.contents.statics.insert(field) => {
                self.add_value(None, field)
            }
            Symbol::DispatchStub(selector) if !self.contents.stubs.contains_key(&selector) => {
                let stub = backend::dispatch_stub(self.view, selector, self.options.isa);
                self.pending.extend(stub.relocations.iter().map(|relocation| relocation.symbol));
                self.contents.stubs.insert(selector, stub);
                if let Some(TableSlot::Imt { interface, .. }) = self.program.tables.slot(selector) {
                    self.pending.push(Symbol::Class(interface));
                }
            }
            Symbol::Service(_) | Symbol::Stub(_) => {
                let hooks =
                    Hook::ALL.into_iter().filter(|&it| entry_that_calls(it) == Some(symbol));
                let known = &self.program.known;
                self.pending.extend(hooks.map(|hook| Symbol::Method(known.hooks[hook as usize])));
            }
            _ => {}
        }
    }

    fn add_class(&mut self, id: ClassId) {
        let Program { universe, reach, tables, .. } = self.program;
        let class = &universe[id];
        self.pending.extend(class.display.iter().copied().map(Symbol::Class));
        let mirror = reach.classes[id].mirror.filter(|_| self.mirrors.contains(id));
        self.pending.extend(mirror.map(Symbol::Object));
        if let Shape::Array(_, component) = class.shape {
            self.pending.push(Symbol::Class(component));
        }
        if reach.classes[id].initialized_on_board.is_some() {
            self.pending.extend(class.initializer().map(Symbol::Method));
            self.pending.extend(self.program.prerequisites_on_board(id).map(Symbol::Init));
        }
        let mut methods: Vec<MethodId> = tables.vtables.of(id).iter().flatten().copied().collect();
        for entry in tables.imts.of(id).into_iter().flat_map(|imt| tables.imts.tables[imt]) {
            match entry {
                ImtEntry::Empty => {}
                ImtEntry::Method(method) => methods.push(method),
                ImtEntry::Conflict(table) => {
                    let entries = tables.imts.conflict_tables[table].entries.iter().flatten();
                    methods.extend(entries.map(|&(_, method)| method));
                }
            }
        }
        self.pending.extend(methods.into_iter().map(Symbol::Method));
    }

    fn add_object(&mut self, object: ObjectRef) {
        let Program { universe, snapshot, .. } = self.program;
        let class = snapshot.class_of(object);
        self.pending.extend(
            [Some(class), snapshot.mirrored_class(object)].into_iter().flatten().map(Symbol::Class),
        );
        if let Shape::Array(Kind::Reference, _) = universe[class].shape {
            self.pending
                .extend(objects::references_in(snapshot.memory(), object).map(Symbol::Object));
        }
        if object == self.program.addresses.array {
            self.pending.extend_from_slice(&self.program.addresses.symbols);
        }
        universe.instance_fields(class).for_each(|field| self.add_value(Some(object), field));
    }

    fn add_value(&mut self, object: Option<ObjectRef>, field: FieldId) {
        let program = self.program;
        if program.universe[field].kind == Kind::Reference
            && program.reach.fields[field].read.is_some()
            && !program.known.filled_by_layout().contains(&field)
        {
            self.pending
                .extend(objects::reference(program.field_bits(object, field)).map(Symbol::Object));
        }
    }

    fn compile_wave(&mut self, progress: &(dyn Fn(Progress) + Sync)) -> Result<(), BuildError> {
        let wave: Vec<MethodId> = std::mem::take(&mut self.next_wave).into_iter().collect();
        let before = self.contents.methods.len();
        let compiled = on_all_cores(&wave, |at, method| {
            progress(Progress::Compiling { done: before + at, total: before + wave.len() });
            (method, self.compile(method))
        });
        let compiled: BTreeMap<_, _> = compiled.into_iter().collect();
        for (method, compiled) in compiled {
            let compiled = compiled.map_err(|cause| self.failure(method, cause))?;
            self.pending
                .extend(compiled.code.relocations.iter().map(|relocation| relocation.symbol));
            self.pending.extend(
                compiled.points.iter().filter_map(|point| point.cache).map(Symbol::DispatchStub),
            );
            self.pending.extend(compiled.guards.iter().flat_map(|guard| {
                [Symbol::Class(guard.assumption.class), Symbol::Method(guard.assumption.method)]
            }));
            self.contents.methods.insert(method, compiled);
        }
        Ok(())
    }

    fn compile(&self, method: MethodId) -> Result<CompiledMethod, String> {
        let Some(cache) = self.cache else {
            return record::compile(self.view, method, &self.options);
        };
        let declared = &self.program.universe[method];
        let class = &self.program.universe[declared.class].name;
        let name = format!("{class}.{}{}", declared.name, declared.descriptor);
        cache.compile(self.view, (method, name), &self.options)
    }

    fn failure(&self, method: MethodId, cause: String) -> BuildError {
        let universe = &self.program.universe;
        let replay = replay::file_of(self.view, method, &self.options, universe);
        BuildError::Compiler { method: universe.display_method(method), cause, replay }
    }
}
