//! The five invocations. Binding a dispatched call is the inliner's job.

use super::{Flow, Result, Translator};
use crate::ir::*;
use crate::view::MethodTraits;
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::intrinsic::Intrinsic;

impl Translator<'_> {
    pub(super) fn invoke(&mut self) -> Result<Flow> {
        let call = match self.view.call(self.method, self.pc) {
            Ok(call) => call,
            Err(failure) => return Ok(self.fail(failure)),
        };
        let callee = self.view.method(call.method);
        let args = self.pop_many(callee.parameters.len())?;
        self.initialize(call.initialize);
        self.note_call();
        let result = if let Some(selector) = call.selector {
            self.note_class(args[0]);
            let op = Op::Java(JavaOp::Invoke(selector, call.interface));
            let value = self.b.emit(op, &args, callee.result.map(|result| result.kind.into()));
            callee.result.map(|_| value)
        } else if callee.traits.contains(MethodTraits::BOXES) {
            let boxed =
                self.b.emit(Op::Java(JavaOp::Box(call.method)), &args, Some(Type::Reference));
            self.b.f[boxed].fact = Fact::exactly(callee.class);
            Some(boxed)
        } else {
            if !callee.traits.contains(MethodTraits::STATIC) {
                self.b.effect(Op::NullCheck, &args[..1]);
            }
            if let Some(interface) = call.interface {
                self.b.effect(Op::Java(JavaOp::CheckInterface(interface)), &args[..1]);
            }
            let built_in = self.built_in(call.method, &args);
            built_in.unwrap_or_else(|| self.b.call(self.view, call.method, &args))
        };
        if let (Some(value), Some(declared)) = (result, call.result) {
            let fact = &mut self.b.f[value].fact;
            *fact = fact.and(self.view, Fact::declared(self.view, declared));
        }
        self.stack.extend(result);
        Ok(Flow::Continues)
    }

    /// If the method is a service, or an intrinsic of this target, does its work and gives its result.
    pub(super) fn built_in(&mut self, method: MethodId, args: &[Value]) -> Option<Option<Value>> {
        let info = self.view.method(method);
        if info.service.is_some() {
            return Some(self.b.call(self.view, method, args));
        }
        if info.intrinsic == Some(Intrinsic::CallCode) {
            let result = info.result.map(|result| result.kind.into());
            let call = self.b.emit(Op::Call(Callee::Indirect), args, result);
            return Some(result.map(|_| call));
        }
        self.intrinsic(info.intrinsic?, args)
    }
}
