//! What a debugger needs of a method: a stop at each line, locals that it can find, and no traps.

use super::Translator;
use crate::backend::output::{Home, Position};
use crate::ir::*;
use crate::view::{Helper, MethodTraits, View};
use alloc::vec::Vec;

impl Translator<'_> {
    pub(super) fn is_debuggable(&self) -> bool {
        self.info.traits.contains(MethodTraits::DEBUGGABLE)
    }

    /// Gives the current instruction a position, and a stop if a line starts with it.
    pub(super) fn mark_statement(&mut self) {
        let pc = self.pc;
        self.b.position = PositionId(self.b.f.positions.len() as u32);
        self.b.f.positions.push(Position { method: self.method, pc, caller: None });
        if pc == 0 || self.code.lines.binary_search_by_key(&pc, |line| line.pc).is_ok() {
            self.b.effect(Op::Debug(DebugOp::Statement), &[]);
        }
    }

    pub(super) fn load_from_home(&mut self, slot: u16, ty: Type) -> Value {
        self.b.emit(Op::Debug(DebugOp::Load(home(slot, ty))), &[], Some(ty))
    }

    pub(super) fn store_in_home(&mut self, slot: u16, value: Value) {
        self.b.effect(Op::Debug(DebugOp::Store(home(slot, self.b.f.ty(value)))), &[value]);
    }
}

fn home(slot: u16, ty: Type) -> Home {
    Home { slot, is_reference: ty == Type::Reference }
}

/// Turns null checks into branches. A step into a trap would leave the debugger in the kernel's
/// vectors, with no way to tell where it came from.
pub fn spell_out_null_checks(f: &mut Function, view: &dyn View) {
    f.order_blocks();
    let traps = |op| matches!(op, Op::NullCheck | Op::Java(JavaOp::Invoke(..)));
    let sites: Vec<_> = f.sites().filter(|&(.., value)| traps(f[value].op)).collect();
    for (block, index, value) in sites.into_iter().rev() {
        let Node { op, args, ty, .. } = f[value].clone();
        let (mut b, next) = Builder::replacing(f, block, index);
        let null = b.zero(Type::Reference);
        let [is_null, is_object] = b.branch(Condition::Eq, [args[0], null]);
        b.block = is_null;
        b.call(view, view.helper(Helper::ThrowNullPointer), &[]);
        b.block = is_object;
        let result = (op != Op::NullCheck).then(|| b.emit(op, &args, ty));
        b.jump(next, result.filter(|_| ty.is_some()).as_slice());
    }
    f.order_blocks();
}
