//! The answers about loaded methods, from the linker and the interpreter's sites.
//!
//! Compiled code cannot go back to the interpreter, so an instruction that has never run is linked
//! now, as JVMS 5.4 allows. If that fails for good, the code throws the error when it gets there.

use super::fields::Field;
use super::selectors::Slot;
use super::{BoardView, Method, Source};
use crate::blueprint::Premise;
use crate::digest::class_at;
use crate::policy::Obstacle;
use crate::sites::{self, Unlinked};
use crate::{Host, Locked};
use alloc::vec::Vec;
use ibrik_classfile::{self as classfile, CONSTRUCTOR, Code, INITIALIZER, Instruction, Kind};
use ibrik_classfile::{MethodFlags, descriptor};
use ibrik_compiler::view::*;
use ibrik_image::Address;
use ibrik_image::class::{ClassRecord, ClassTraits, InitRecord};
use ibrik_image::object::{LENGTH_OFFSET, ObjectRef};
use ibrik_open_world::code::{self, CATCH, Cell, Site, state};
use ibrik_open_world::linker::Linker;
use ibrik_runtime_core::link::{Link, Loader, Universe};
use ibrik_runtime_core::{ClassId, Map, MethodId};

/// From this version on, only an initializer may write a final field.
const STRICT_ABOUT_FINALS: u16 = 53;

/// A method that has been called less often is inlined only if it is small.
const FEW_CALLS: i32 = 4;
const SMALL_BYTES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    /// The linker's id.
    method: MethodId,
    code: Option<&'a Code>,
    /// The record of its class, if the method is static: the caller has seen to that class.
    initialized: Address,
    /// By operand.
    sites: &'a Map<u32, Address>,
}

impl<'a, H: Host> BoardView<'a, H> {
    pub(super) fn loaded_method(&self, id: MethodId) -> Method<'a> {
        let host = self.host;
        let cell: Cell = host.read(host.firmware().interpreter.cell_of(Address(id.0)));
        // A method that has never run is not worth inlining, and may not even be verified.
        let body = cell.body.non_null().map(|it| host.read::<code::Body>(it));
        let sites = cell.body.non_null().into_iter().flat_map(|it| sites::of_body(&host, it));
        let sites = self.shelves.sites.alloc(sites.collect());

        let (firmware, patience) = (host.firmware(), host.firmware().mode.patience());
        let is_seldom_called = cell.code == firmware.interpreter.adapter
            && body.is_some_and(|it| (1..FEW_CALLS).contains(&(patience.calls - it.countdown)));

        let info = host.lock(|Locked { linker, .. }| {
            let universe = &linker.universe;
            let method = &universe[MethodId(cell.method)];
            let (class, owner) = (&universe[method.class], linker.known_record(method.class));
            let declared = |it| self.declared(linker, class.loader, it);
            let receiver = (!method.is_static()).then(|| ValueType {
                class: owner.filter(|_| !class.is_interface()).and_then(class_at),
                ..declared("L;")
            });
            let parameters = descriptor::parameters(&method.descriptor).map(declared);
            let parameters: Vec<ValueType> = receiver.into_iter().chain(parameters).collect();
            let (forecast, entry, mut traits) =
                (host.forecast(), Address(id.0), MethodTraits::STOPPABLE);
            traits.set(MethodTraits::HOT, forecast.is_none_or(|it| it.hot.contains(&entry)));
            let is_small = method.code.as_ref().is_none_or(|it| it.bytes.len() <= SMALL_BYTES);
            let may_change = linker.is_redefinable(method.class);
            traits.set(MethodTraits::NEVER_INLINE, may_change || is_seldom_called && !is_small);
            traits.set(MethodTraits::STATIC, method.is_static());
            traits
                .set(MethodTraits::SYNCHRONIZED, method.flags.contains(MethodFlags::SYNCHRONIZED));
            let code = method.code.clone().filter(|_| body.is_some());
            // The compiler that made such a method made its one call, too.
            let is_outlined = method.flags.contains(MethodFlags::SYNTHETIC | MethodFlags::PRIVATE);
            let is_called_once =
                is_outlined || forecast.is_some_and(|it| it.called_once.contains(&entry));
            MethodInfo {
                class: ClassId(owner.unwrap_or(cell.class).0),
                name: "",
                parameters: self.shelves.types.alloc_extend(parameters),
                result: Some(descriptor::result(&method.descriptor))
                    .filter(|&it| it != "V")
                    .map(declared),
                code: code.map(|code| &**self.shelves.code.alloc(code)),
                intrinsic: None,
                service: None,
                traits,
                callers: if is_called_once { 1 } else { 2 },
            }
        });
        let names = cell.body.non_null().map_or(Address::NULL, |it| sites::source_of(&host, it));
        let is_static = info.traits.contains(MethodTraits::STATIC);
        let initialized = if is_static { cell.class } else { Address::NULL };
        let body = Body { method: MethodId(cell.method), code: info.code, initialized, sites };
        Method { info, names, source: Source::Loaded(body) }
    }

    /// What a declaration in a class of `loader` proves, as far as that loader has said.
    fn declared(&self, linker: &Linker, loader: Loader, declared: &str) -> ValueType {
        let universe = &linker.universe;
        let class = match declared.as_bytes() {
            [b'[', _] => Some(self.array_class(Kind::of_descriptor(&declared[1..]))),
            [b'[' | b'L', ..] => known_type(universe, loader, declared)
                .filter(|&it| !universe[universe.element_class(it)].is_interface())
                .and_then(|it| class_at(linker.known_record(it)?)),
            _ => None,
        };
        ValueType {
            kind: Kind::of_descriptor(declared),
            class,
            is_exact: false,
            is_non_null: false,
        }
    }

    /// The link of an operand, and its site.
    fn link(&self, body: Body, operand: u32) -> Result<(code::Link, Address), Failure> {
        let Some(&site) = body.sites.get(&operand) else {
            return Err(self.give_up(Obstacle::Lasting("a subroutine of it never returns".into())));
        };
        sites::link(self.host, site).map(|link| (link, site)).map_err(|why| match why {
            Unlinked::ForGood => self.failure(site),
            Unlinked::ForNow => self.give_up(Obstacle::Passing),
        })
    }

    /// The thrower takes the site for an `int`. As a constant it is in no stack map.
    fn failure(&self, site: Address) -> Failure {
        let message = ObjectRef::at(site).expect("a site has an address");
        Failure { thrower: MethodId(self.host.firmware().digest.link.0), message }
    }

    fn give_up(&self, obstacle: Obstacle) -> Failure {
        self.obstacle.borrow_mut().get_or_insert(obstacle);
        self.failure(self.host.firmware().interpreter.adapter)
    }

    fn initialization_check(&self, body: Body, init: Address) -> Option<ClassId> {
        let class = self.host.read::<InitRecord>(init.non_null()?).class;
        self.uninitialized(class).filter(|_| class != body.initialized)
    }

    pub(super) fn loaded_constant(&self, body: Body, pc: u32) -> Result<Constant, Failure> {
        let code = body.code.expect("it is being translated");
        let Ok((Instruction::Ldc(index), _)) = code.decode(pc) else {
            unreachable!("only an ldc has a constant")
        };
        Ok(match code.pool.get(index) {
            Some(&classfile::Constant::Integer(value)) => Constant::Int(value),
            Some(&classfile::Constant::Long(value)) => Constant::Long(value),
            Some(&classfile::Constant::Float(value)) => Constant::Float(value.to_bits()),
            Some(&classfile::Constant::Double(value)) => Constant::Double(value.to_bits()),
            _ => self.fixed_static(self.link(body, pc)?.0.target, Kind::Reference),
        })
    }

    /// The value of a word that never changes again, except that the collector may move its object.
    fn fixed_static(&self, place: Address, kind: Kind) -> Constant {
        let class = Address::NULL;
        let field = Field { class, place, kind, is_final: false, is_settled: false, fixed: None };
        let id = self.fields.borrow_mut().add(field).0;
        let value = self.host.lock(|_| match self.value_at(place, kind) {
            Constant::Object(object) if !self.never_moves(object.address()) => {
                let class: Address = self.host.read(object.address());
                let is_array =
                    self.host.read::<ClassRecord>(class).traits.contains(ClassTraits::ARRAY);
                let length = is_array.then(|| self.host.read(object.address() + LENGTH_OFFSET));
                Constant::Held(id, ClassId(class.0), length)
            }
            value => value,
        });
        self.fields.borrow_mut().fix(id, Some(value));
        value
    }

    /// For a static final field of an initialized class. A value that is only foreseen is a premise.
    fn take_for_constant(&self, place: Address, kind: Kind) {
        if let Some(forecast) = self.host.forecast() {
            if forecast.unknown_statics.contains(&place) {
                return;
            }
            let bytes = if kind == Kind::Reference { 0 } else { kind.size() };
            self.premises.borrow_mut().insert(place, Premise::at(self.host, place, bytes));
        }
        self.fixed_static(place, kind);
    }

    pub(super) fn loaded_class(&self, body: Body, pc: u32) -> Result<ClassOperand, Failure> {
        let (link, _) = self.link(body, pc)?;
        let initialize = self.initialization_check(body, link.init).is_some();
        Ok(ClassOperand { class: ClassId(link.target.0), initialize })
    }

    pub(super) fn loaded_catch(&self, body: Body, index: usize) -> Catch {
        let (handler, operand) =
            (body.code.map(|code| &code.handlers[index]), CATCH + index as u32);
        match handler.and_then(|handler| handler.catch_type.as_ref()) {
            None => Catch::Everything,
            // Nothing that it covers can throw.
            Some(_) if !body.sites.contains_key(&operand) => Catch::Nothing,
            Some(_) => match self.link(body, operand) {
                Ok((link, _)) => Catch::Class(ClassId(link.target.0)),
                Err(_) => {
                    self.give_up(Obstacle::Lasting("it catches a class that is missing".into()));
                    Catch::Nothing
                }
            },
        }
    }

    pub(super) fn loaded_field(&self, body: Body, pc: u32) -> Result<FieldAccess, Failure> {
        let (link, _) = self.link(body, pc)?;
        let (class, is_static, is_final, value_type) =
            self.host.lock(|Locked { linker, .. }| {
                let Ok(Link::Field(id)) = linker.universe.link(body.method, pc) else {
                    unreachable!("it has been linked to a field")
                };
                let (universe, field) = (&linker.universe, &linker.universe[id]);
                let loader = universe[field.class].loader;
                // The library changes some of its own final fields.
                let is_final = field.is_final() && loader.is_custom() && {
                    let known = &mut self.fields.borrow_mut().is_orderly;
                    *known.entry(field.class).or_insert_with(|| is_orderly(universe, field.class))
                };
                let class = linker.known_record(field.class).expect("linking has made it");
                (
                    class,
                    field.is_static(),
                    is_final,
                    self.declared(linker, loader, &field.descriptor),
                )
            });
        if is_static && is_final && self.uninitialized(class).is_none() {
            self.take_for_constant(link.target, value_type.kind);
        }
        let (field, is_final) = self.fields.borrow_mut().add(Field {
            class: if is_static { Address::NULL } else { class },
            place: link.target,
            kind: value_type.kind,
            is_final,
            is_settled: false,
            fixed: None,
        });
        Ok(FieldAccess {
            field,
            value_type,
            offset: (!is_static).then_some(link.target.0),
            is_volatile: link.state == state::VOLATILE,
            is_final,
            is_unread: false,
            initialize: self.initialization_check(body, link.init),
        })
    }

    pub(super) fn loaded_call(&self, body: Body, pc: u32) -> Result<Call, Failure> {
        let (link, site) = self.link(body, pc)?;
        let call: code::Call = self.host.read(site + Site::BYTES + code::Link::BYTES);
        let (method, named) = self.host.lock(|Locked { linker, .. }| {
            let Ok(Link::Call(call)) = linker.universe.link(body.method, pc) else {
                unreachable!("it has been linked to a method")
            };
            let class = linker.universe[call.method].class;
            let method = match linker.built_in(class) {
                Some(class) => {
                    self.exposed(class.record, linker.universe.method_index(call.method) as u32)
                }
                None => linker.code_of(call.method).map(|entry| MethodId(entry.0)),
            };
            let named = if linker.universe[call.named].is_array() { class } else { call.named };
            (method, linker.known_record(named))
        });
        let (method, named) = method.zip(named).ok_or_else(|| {
            self.give_up(Obstacle::Lasting(
                "it calls a method that the image does not describe".into(),
            ))
        })?;
        let selector = (link.state >= state::VTABLE).then(|| {
            let named = if link.state == state::IMT { call.interface } else { named };
            let image =
                if self.is_loaded(method) { Address::NULL } else { self.digested(method).selector };
            let slot = Slot { named, index: link.target.0, key: call.key, image, resolved: method };
            self.open_selector(slot, call.receivers)
        });
        Ok(Call {
            method,
            result: self.method(method).result,
            selector,
            interface: class_at(call.interface),
            initialize: self.initialization_check(body, link.init),
        })
    }
}

fn known_type(universe: &Universe, loader: Loader, declared: &str) -> Option<ClassId> {
    match (declared.strip_prefix('['), descriptor::class_name(declared)) {
        (Some(component), _) => universe[known_type(universe, loader, component)?].array,
        (_, Some(name)) if Universe::is_reserved(name) => universe.loaded(name),
        (_, Some(name)) => universe.loaded_by(loader, name),
        _ => Some(universe.primitive(Some(Kind::of_descriptor(declared)))),
    }
}

/// Whether only the class's initializers write its final fields.
fn is_orderly(universe: &Universe, id: ClassId) -> bool {
    let class = &universe[id];
    let is_final = |name: &str| {
        class.fields().any(|it| universe[it].is_final() && &*universe[it].name == name)
    };
    let writes_late = |method: MethodId| {
        let (name, Some(code)) = (&*universe[method].name, &universe[method].code) else {
            return false;
        };
        code.instructions().flatten().any(|(_, instruction)| {
            matches!(instruction, Instruction::Field(op, index) if op.is_put()
                && name != if op.is_static() { INITIALIZER } else { CONSTRUCTOR }
                && code.pool.field(index).is_some_and(|field| is_final(&field.name)))
        })
    };
    class.file.version.major >= STRICT_ABOUT_FINALS || !class.methods().any(writes_late)
}
