//! The answers about the image's methods, from the [`digest`].

use super::fields::Field;
use super::{BoardView, Method, Source};
use crate::Host;
use crate::digest::{self, Body, CATCHES_NOTHING, Operand, Type, class_at, field_traits};
use alloc::sync::Arc;
use bytemuck::Pod;
use ibrik_classfile::{Code, Handler, Line};
use ibrik_compiler::view::*;
use ibrik_image::Address;
use ibrik_image::class::text;
use ibrik_image::kernel::Service;
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::{ClassId, MethodId};

/// Whatever the image's own callers were, the method stays in it.
const CALLERS: u32 = 2;

impl<'a, H: Host> BoardView<'a, H> {
    pub(super) fn digested(&self, method: MethodId) -> digest::Method {
        self.host.read(Address(method.0))
    }

    /// The exposed method with this place in the file of the class that has this record.
    pub(super) fn exposed(&self, class: Address, index: u32) -> Option<MethodId> {
        let key = |it: Address| {
            let digest::Method { class, index, .. } = self.host.read(it);
            (class, index)
        };
        let found =
            self.host.firmware().digest.exposed.table().find(&self.host, (class, index), key);
        found.map(|it| MethodId(it.0))
    }

    pub(super) fn image_method(&self, id: MethodId) -> Method<'a> {
        let (host, method) = (&self.host, self.digested(id));
        let body = method.body.non_null().map(|it| host.read::<Body>(it));
        let parameters = method.parameters.table::<Type>().iter(host).filter_map(Type::get);
        let intrinsic = method.intrinsic.non_null().and_then(|names| {
            let names = host.read::<[Address; 3]>(names);
            let [class, name, descriptor] = names.map(|it| str::from_utf8(text(host, it)).ok());
            Intrinsic::of(class?, name?, descriptor?)
        });
        let info = MethodInfo {
            class: ClassId(method.class.0),
            name: "",
            parameters: self.shelves.types.alloc_extend(parameters),
            result: method.result.get(),
            code: body.map(|body| &**self.shelves.code.alloc(Arc::new(self.bytecode(body)))),
            intrinsic,
            service: method.service.checked_sub(1).map(|number| Service::ALL[number as usize]),
            traits: MethodTraits::from_bits_retain(method.traits as u16),
            callers: CALLERS,
        };
        let body = body.unwrap_or_default();
        Method { info, names: body.names, source: Source::Image(body) }
    }

    fn bytecode(&self, body: Body) -> Code {
        let handler = |digest::Handler { start, end, target, .. }| Handler {
            start,
            end,
            target,
            catch_type: None,
        };
        let line = |[pc, line]: [u16; 2]| Line { pc: pc.into(), line };
        Code {
            bytes: body.bytes.table().iter(&self.host).collect(),
            handlers: body.handlers.table().iter(&self.host).map(handler).collect(),
            lines: body.lines.table().iter(&self.host).map(line).collect(),
            ..Code::default()
        }
    }

    fn answer<T: Pod>(&self, body: Body, pc: u32) -> T {
        let operand = body.operands.table().find(&self.host, pc, |it: Operand| it.pc);
        self.host.read(operand.expect("a live instruction has its answer").answer)
    }

    pub(super) fn image_constant(&self, body: Body, pc: u32) -> Constant {
        self.answer::<digest::Value>(body, pc).get().expect("an ldc has a value")
    }

    pub(super) fn image_class(&self, body: Body, pc: u32) -> ClassOperand {
        let digest::Class { class, initialize } = self.answer(body, pc);
        ClassOperand {
            class: ClassId(class.0),
            initialize: self.uninitialized(initialize).is_some(),
        }
    }

    pub(super) fn image_catch(&self, body: Body, index: usize) -> Catch {
        match body.handlers.table::<digest::Handler>().get(&self.host, index as u32).class {
            CATCHES_NOTHING => Catch::Nothing,
            class => class_at(class).map_or(Catch::Everything, Catch::Class),
        }
    }

    pub(super) fn image_field(&self, body: Body, pc: u32) -> FieldAccess {
        let field: digest::Field = self.answer(body, pc);
        let is = |field_trait| field.traits & field_trait != 0;
        let value_type = field.value_type.get().expect("a field has a type");
        let is_static = is(field_traits::STATIC);
        let (id, is_final) = self.fields.borrow_mut().add(Field {
            class: if is_static { Address::NULL } else { field.class },
            place: field.place,
            kind: value_type.kind,
            is_final: is(field_traits::FINAL),
            is_settled: is(field_traits::SETTLED) && !is_static,
            fixed: field.fixed.get(),
        });
        FieldAccess {
            field: id,
            value_type,
            offset: (!is_static).then_some(field.place.0),
            is_volatile: is(field_traits::VOLATILE),
            is_final,
            is_unread: is(field_traits::UNREAD),
            initialize: self.uninitialized(field.initialize),
        }
    }

    pub(super) fn image_call(&self, body: Body, pc: u32) -> Call {
        let call: digest::Call = self.answer(body, pc);
        let method = MethodId(call.method.0);
        Call {
            method,
            result: call.result.get(),
            selector: call.selector.non_null().map(|it| self.image_selector(it, method)),
            interface: class_at(call.interface),
            initialize: self.uninitialized(call.initialize),
        }
    }
}
