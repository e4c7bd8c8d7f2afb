//! Links an instruction of a translated method, the first time that it runs.

use super::tables::Dispatch;
use super::{Linker, Outcome, Space, Stop, left_out, require_room};
use crate::catalog::class_traits::EXPOSED;
use crate::code::{self, CATCH, Call, Site, state};
use alloc::format;
use core::mem::offset_of;
use ibrik_classfile::{Code, Instruction};
use ibrik_image::Address;
use ibrik_image::class::ClassRecord;
use ibrik_runtime_core::link::{CallLink, ErrorClass, Link, LinkError, Loader};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

/// What [`code::Link`] and [`Call`] are given.
#[derive(Default)]
pub struct Linked {
    pub state: u32,
    pub target: Address,
    pub init: Address,
    pub interface: Address,
    pub key: u32,
}

impl Linker {
    /// Says whether the site could be linked with no help from Java. That takes none of the thread's
    /// stack or of the Java heap, so it also works in a handler that runs because either is full.
    pub fn link_unaided(&mut self, space: &mut dyn Space, site: Address) -> bool {
        let is_linked = require_room(space, 0).is_ok() && self.link_site(space, site).is_ok();
        self.universe.take_wanted().is_none() && is_linked
    }

    pub(super) fn link_site(&mut self, space: &mut dyn Space, site: Address) -> Outcome<()> {
        let at = site + Site::BYTES;
        let link: code::Link = space.read(at);
        if link.state != state::UNLINKED {
            return Ok(());
        }
        let method = MethodId(link.method);
        let linked = match link.target.non_null() {
            Some(word) => self.link_literal(space, method, link.operand, word)?,
            None => self.link_operand(space, method, link.operand)?,
        };
        space.publish(at.field(offset_of!(code::Link, target)), linked.target.0);
        space.publish(at.field(offset_of!(code::Link, init)), linked.init.0);
        if linked.state >= state::DIRECT {
            let call = at + code::Link::BYTES;
            space.publish(call.field(offset_of!(Call, interface)), linked.interface.0);
            space.publish(call.field(offset_of!(Call, key)), linked.key);
        }
        space.publish(at.field(offset_of!(code::Link, state)), linked.state);
        Ok(())
    }

    fn link_literal(
        &mut self,
        space: &mut dyn Space,
        method: MethodId,
        pc: u32,
        word: Address,
    ) -> Outcome<Linked> {
        let code = self.universe[method].code.clone().expect("it has been translated");
        match code.decode(pc) {
            _ if !space.read::<Address>(word).is_null() => {}
            Ok((Instruction::Ldc(index), _)) if let Some(text) = code.pool.string(index) => {
                return Err(Stop::NeedsString { word, text: text.clone() });
            }
            _ => {
                let class = self.link_operand(space, method, pc)?.target;
                space.publish(word, space.read::<ClassRecord>(class).mirror.0);
            }
        }
        Ok(Linked { state: state::LINKED, target: word, ..Linked::default() })
    }

    /// `operand` is as in [`code::Link`], and names a class, a field or a method.
    pub fn link_operand(
        &mut self,
        space: &mut dyn Space,
        method: MethodId,
        operand: u32,
    ) -> Outcome<Linked> {
        let code = self.universe[method].code.clone().expect("it has an operand");
        let (link, is_new) = match operand.checked_sub(CATCH) {
            Some(index) => {
                let name = code.handlers[index as usize].catch_type.as_deref().unwrap_or_default();
                (
                    Link::Class(self.universe.resolve_class(self.universe[method].class, name)?),
                    false,
                )
            }
            None => {
                let instruction = code.decode(operand).expect("it is verified").0;
                let link = self.universe.link(method, operand);
                let link = link.map_err(|error| self.explain(error, method, &code, instruction))?;
                (link, matches!(instruction, Instruction::New(_)))
            }
        };
        match link {
            Link::Class(class) => Ok(Linked {
                state: state::LINKED,
                target: self.record_of(space, class)?,
                init: self.init_record(space, class, is_new)?,
                ..Linked::default()
            }),
            Link::Field(field) => self.link_field(space, field),
            Link::Call(call) => self.link_call(space, call),
        }
    }

    fn link_field(&mut self, space: &mut dyn Space, id: FieldId) -> Outcome<Linked> {
        let field = &self.universe[id];
        let (class, state) =
            (field.class, if field.is_volatile() { state::VOLATILE } else { state::LINKED });
        let init = self.init_record(space, class, field.is_static())?;
        let missing =
            || self.missing(ErrorClass::NoSuchField, &self.universe.display_field(id), class);
        Ok(Linked {
            state,
            target: self.place_of(id).ok_or_else(missing)?,
            init,
            ..Linked::default()
        })
    }

    fn link_call(&mut self, space: &mut dyn Space, call: CallLink) -> Outcome<Linked> {
        let (class, is_static) =
            (self.universe[call.method].class, self.universe[call.method].is_static());
        let init = self.init_record(space, class, is_static)?;
        let named = match self.universe[call.named].is_array() {
            true => Address::NULL,
            false => self.record_of(space, call.named)?,
        };
        let interface = if call.through_interface { named } else { Address::NULL };
        Ok(match self.dispatch(call).filter(|_| call.is_virtual) {
            Some(Dispatch::Vtable(slot)) => Linked {
                state: state::VTABLE,
                target: Address(slot),
                interface,
                ..Linked::default()
            },
            Some(Dispatch::Imt { slot, key }) => {
                let interface =
                    interface.non_null().map_or_else(|| self.record_of(space, class), Ok)?;
                Linked { state: state::IMT, target: Address(slot), interface, key, init }
            }
            None => {
                let name = || self.universe.display_method(call.method);
                let missing = || self.missing(ErrorClass::NoSuchMethod, &name(), class);
                let target = self.code_of(call.method).ok_or_else(missing)?;
                let state = if is_static { state::LINKED } else { state::DIRECT };
                Linked { state, target, init, interface, key: 0 }
            }
        })
    }

    /// Makes sure that the class has its record either way.
    fn init_record(
        &mut self,
        space: &mut dyn Space,
        class: ClassId,
        is_needed: bool,
    ) -> Outcome<Address> {
        let record = self.record_of(space, class)?;
        Ok(if is_needed { space.read::<ClassRecord>(record).init } else { Address::NULL })
    }

    fn missing(&self, error: ErrorClass, member: &str, class: ClassId) -> LinkError {
        error.with(format!("{member} {}", left_out(&self.universe[class].name)))
    }

    /// A member that is not found may be in the JDK all the same. Then the error names the option.
    fn explain(
        &self,
        error: LinkError,
        method: MethodId,
        code: &Code,
        instruction: Instruction,
    ) -> LinkError {
        let member = match instruction {
            Instruction::Field(_, index) => code.pool.field(index),
            Instruction::Invoke(_, index) => code.pool.method(index),
            _ => None,
        };
        let loader = self.universe[self.universe[method].class].loader;
        let named = member.and_then(|it| self.universe.loaded_by(loader, &it.class));
        let is_closed = |&class: &ClassId| {
            self.universe[class].loader == Loader::Platform
                && self.built_in(class).is_some_and(|entry| !entry.is(EXPOSED))
        };
        match (error.class, named.filter(is_closed)) {
            (ErrorClass::NoSuchField | ErrorClass::NoSuchMethod, Some(class)) => {
                self.missing(error.class, &error.message, class)
            }
            _ => error,
        }
    }
}
