//! Answers the compiler's questions on the board.
//!
//! Ids are addresses: a class is its record, a loaded method its entry, and a method of the image its
//! place in the digest. So most answers are read from memory that never changes. The rest is copied
//! from the linker, whose lock is never held from one question to the next.
//!
//! Every class that an answer names lives at least as long as the method that is being compiled.

mod fields;
mod image;
mod loaded;
mod selectors;

use crate::Host;
use crate::blueprint::Premise;
use crate::digest::{KINDS, class_at, constant_of};
use crate::policy::Obstacle;
use alloc::collections::BTreeMap;
use alloc::{sync::Arc, vec::Vec};
use core::cell::RefCell;
use fields::Fields;
use ibrik_classfile::{Code, Kind};
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::view::*;
use ibrik_image::Address;
use ibrik_image::class::{ClassRecord, ClassTraits, InitRecord, init_state};
use ibrik_image::object::{LENGTH_OFFSET, ObjectRef, elements_offset};
use ibrik_open_world::code::Cell;
use ibrik_open_world::interpret::is_subtype;
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId};
use selectors::Selectors;
use typed_arena::Arena;

/// Holds what answers borrow.
#[derive(Default)]
pub(crate) struct Shelves {
    code: Arena<Arc<Code>>,
    types: Arena<ValueType>,
    receivers: Arena<(ClassId, MethodId)>,
    sites: Arena<Map<u32, Address>>,
}

#[derive(Clone, Copy)]
struct Method<'a> {
    info: MethodInfo<'a>,
    /// Its `MethodRecord`, if it has bytecode.
    names: Address,
    source: Source<'a>,
}

/// Where the answers about a method's instructions come from.
#[derive(Clone, Copy)]
enum Source<'a> {
    Image(crate::digest::Body),
    Loaded(loaded::Body<'a>),
}

pub(crate) struct BoardView<'a, H> {
    host: H,
    shelves: &'a Shelves,
    /// That of the method which is being compiled.
    loader: Loader,
    methods: RefCell<Map<MethodId, Method<'a>>>,
    classes: RefCell<Map<ClassId, ClassInfo<'static>>>,
    fields: RefCell<Fields>,
    selectors: RefCell<Selectors<'a>>,
    /// By their places.
    premises: RefCell<BTreeMap<Address, Premise>>,
    obstacle: RefCell<Option<Obstacle>>,
}

fn record(class: ClassId) -> Address {
    Address(class.0)
}

impl<'a, H: Host> BoardView<'a, H> {
    pub fn new(host: H, shelves: &'a Shelves, entry: Address) -> Self {
        let method = MethodId(host.read::<Cell>(host.firmware().interpreter.cell_of(entry)).method);
        let loader = host.lock(|it| it.linker.universe[it.linker.universe[method].class].loader);
        let (methods, classes, fields, selectors, premises, obstacle) = Default::default();
        BoardView { host, shelves, loader, methods, classes, fields, selectors, premises, obstacle }
    }

    /// If there is one, some answer was made up, and the code is of no use.
    pub fn obstacle(&self) -> Option<Obstacle> {
        self.obstacle.take()
    }

    pub fn premises(&self) -> Vec<Premise> {
        self.premises.take().into_values().collect()
    }

    /// Of a symbol that the compiler has had from this view. A loaded method's is its entry.
    pub fn address(&self, symbol: Symbol) -> Address {
        let kernel = self.host.firmware().kernel;
        match symbol {
            Symbol::Method(method) => self.code_of(method),
            Symbol::Class(class) => record(class),
            Symbol::Init(class) => self.record(class).init,
            Symbol::Object(object) => object.address(),
            Symbol::Static(field) => self.fields.borrow().place_of(field),
            Symbol::Service(service) => kernel.services[service as usize],
            Symbol::Stub(stub) => kernel.stubs[stub as usize],
            Symbol::DispatchStub(_) | Symbol::Own => unreachable!("{symbol:?} lies in the code"),
        }
    }

    /// The record and the line for an instruction that the compiler has translated.
    pub fn source_of(&self, method: MethodId, pc: u32) -> (Address, u16) {
        let Method { info, names, .. } = self.described(method);
        (names, info.code.and_then(|code| code.line_at(pc)).unwrap_or(0))
    }

    fn is_loaded(&self, method: MethodId) -> bool {
        self.host.firmware().interpreter.entries.contains(Address(method.0))
    }

    fn code_of(&self, method: MethodId) -> Address {
        if self.is_loaded(method) { Address(method.0) } else { self.digested(method).code }
    }

    fn described(&self, id: MethodId) -> Method<'a> {
        if let Some(&known) = self.methods.borrow().get(&id) {
            return known;
        }
        let method =
            if self.is_loaded(id) { self.loaded_method(id) } else { self.image_method(id) };
        *self.methods.borrow_mut().entry(id).or_insert(method)
    }

    fn record(&self, class: ClassId) -> ClassRecord {
        self.host.read(record(class))
    }

    fn never_moves(&self, object: Address) -> bool {
        self.host.firmware().image.contains(object)
    }

    /// The class with this record, unless it is null or has been initialized.
    fn uninitialized(&self, class: Address) -> Option<ClassId> {
        let init = self.record(class_at(class)?).init.non_null()?;
        class_at(class)
            .filter(|_| self.host.read::<InitRecord>(init).state != init_state::INITIALIZED)
    }

    fn value_at(&self, address: Address, kind: Kind) -> Constant {
        let bits = match kind.size() {
            1 => self.host.read::<u8>(address).into(),
            2 => self.host.read::<u16>(address).into(),
            4 => self.host.read::<u32>(address).into(),
            _ => self.host.read(address),
        };
        constant_of(kind, bits)
    }

    fn describe_class(&self, class: ClassId) -> ClassInfo<'static> {
        let ClassRecord { traits, size, depth, interface_id, component, .. } = self.record(class);
        let digest = &self.host.firmware().digest;
        let component = class_at(component).filter(|_| traits.contains(ClassTraits::ARRAY));
        let kind = digest.arrays.iter().position(|&it| it == record(class));
        let is_leaf = match component {
            Some(component) => self.class(component).is_leaf,
            None if traits.contains(ClassTraits::PRIMITIVE) => true,
            None if self.host.forecast().is_some_and(|it| it.leaves.contains(&record(class))) => {
                true
            }
            None if traits.contains(ClassTraits::LOADED) => self.host.lock(|it| {
                it.linker
                    .loaded_at(record(class))
                    .is_some_and(|id| it.linker.universe[id].is_final())
            }),
            None => {
                digest.leaves.table().find(&self.host, record(class), |it: Address| it).is_some()
            }
        };
        let component = component.map(|it| (kind.map_or(Kind::Reference, |at| KINDS[at]), it));
        let is_foreseen = traits.contains(ClassTraits::LOADED) && self.host.forecast().is_some();
        let interface_id = if is_foreseen { 0 } else { interface_id };
        ClassInfo { name: "", traits, size, depth, interface_id, component, is_leaf }
    }
}

impl<H: Host> View for BoardView<'_, H> {
    fn method(&self, method: MethodId) -> MethodInfo<'_> {
        self.described(method).info
    }

    fn class(&self, class: ClassId) -> ClassInfo<'_> {
        if let Some(&known) = self.classes.borrow().get(&class) {
            return known;
        }
        let info = self.describe_class(class);
        *self.classes.borrow_mut().entry(class).or_insert(info)
    }

    fn helper(&self, helper: Helper) -> MethodId {
        MethodId(self.host.firmware().digest.helpers[helper as usize].0)
    }

    fn has_threads(&self) -> bool {
        true
    }

    fn observes_locks(&self) -> bool {
        true
    }

    fn profile(&self, _: &[(MethodId, u32)], _: MethodId) -> Option<Profile> {
        None
    }

    fn is_live(&self, method: MethodId, pc: u32) -> bool {
        match self.described(method).source {
            Source::Image(body) => {
                self.host.read::<u8>(body.live.start + pc / 8) >> (pc % 8) & 1 != 0
            }
            Source::Loaded(_) => true,
        }
    }

    fn constant(&self, method: MethodId, pc: u32) -> Result<Constant, Failure> {
        match self.described(method).source {
            Source::Image(body) => Ok(self.image_constant(body, pc)),
            Source::Loaded(body) => self.loaded_constant(body, pc),
        }
    }

    fn class_operand(&self, method: MethodId, pc: u32) -> Result<ClassOperand, Failure> {
        match self.described(method).source {
            Source::Image(body) => Ok(self.image_class(body, pc)),
            Source::Loaded(body) => self.loaded_class(body, pc),
        }
    }

    fn catches(&self, method: MethodId, index: usize) -> Catch {
        match self.described(method).source {
            Source::Image(body) => self.image_catch(body, index),
            Source::Loaded(body) => self.loaded_catch(body, index),
        }
    }

    fn field_access(&self, method: MethodId, pc: u32) -> Result<FieldAccess, Failure> {
        match self.described(method).source {
            Source::Image(body) => Ok(self.image_field(body, pc)),
            Source::Loaded(body) => self.loaded_field(body, pc),
        }
    }

    fn call(&self, method: MethodId, pc: u32) -> Result<Call, Failure> {
        match self.described(method).source {
            Source::Image(body) => Ok(self.image_call(body, pc)),
            Source::Loaded(body) => self.loaded_call(body, pc),
        }
    }

    fn selector(&self, selector: SelectorId) -> SelectorInfo<'_> {
        self.selectors.borrow()[selector].info
    }

    fn select(&self, selector: SelectorId, class: ClassId) -> Option<MethodId> {
        let slot = self.selectors.borrow()[selector].slot;
        self.host.lock(|locked| self.target(locked, slot, record(class)))
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        is_subtype(&self.host, record(class), record(of))
    }

    fn concrete_subtypes(&self, _: ClassId) -> Option<&[ClassId]> {
        None
    }

    fn array_class(&self, element: Kind) -> ClassId {
        ClassId(self.host.firmware().digest.arrays[element as usize].0)
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectRef> {
        ObjectRef::at(self.record(class).mirror).filter(|it| self.never_moves(it.address()))
    }

    fn class_of(&self, object: ObjectRef) -> ClassId {
        match self.never_moves(object.address()) {
            true => ClassId(self.host.read(object.address())),
            // It is the site that a failure hands to its thrower, and nothing looks into it.
            false => ClassId(self.record(self.array_class(Kind::Reference)).component.0),
        }
    }

    fn fixed_field(&self, object: Option<ObjectRef>, field: FieldId) -> Option<Constant> {
        let field = self.fields.borrow()[field];
        let has_field = |object: &ObjectRef| {
            field.is_settled
                && is_subtype(&self.host, self.host.read(object.address()), field.class)
        };
        let settled = object.filter(has_field).map(|it| it.address() + field.place.0);
        settled.map(|address| self.value_at(address, field.kind)).or(field.fixed)
    }

    fn array_length(&self, array: ObjectRef) -> Option<u32> {
        let is_array = self.record(self.class_of(array)).traits.contains(ClassTraits::ARRAY);
        is_array.then(|| self.host.read(array.address() + LENGTH_OFFSET))
    }

    fn fixed_element(&self, array: ObjectRef, index: u32) -> Option<Constant> {
        let (kind, _) = self.class(self.class_of(array)).component?;
        let is_fixed = self.host.firmware().read_only_objects.contains(array.address())
            && index < self.array_length(array)?;
        let shift = kind.size().ilog2();
        is_fixed.then(|| {
            self.value_at(array.address() + elements_offset(shift) + (index << shift), kind)
        })
    }
}
