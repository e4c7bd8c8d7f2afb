//! Leaves guards only as the operands of branches, which become the words that are patched.
//!
//! Such a branch may come long after its guard, and then only gives a later answer. Any other use
//! takes the assumption to be broken, which is never wrong.

use crate::ir::*;

pub fn settle_guards(f: &mut Function) {
    let is_guard = |f: &Function, value: Value| matches!(f[value].op, Op::Guard(_));
    if !f.sites().any(|(.., value)| is_guard(f, value)) {
        return;
    }
    let broken = f.constant(Const::Int(1));
    for block in f.layout.clone() {
        for value in f[block].instructions.clone() {
            let args = f[value].args.iter().filter(|_| !is_guard(f, value));
            f[value].args = args.map(|&arg| if is_guard(f, arg) { broken } else { arg }).collect();
        }
        let mut terminator = core::mem::take(&mut f[block].terminator);
        if !matches!(terminator, Terminator::Branch(Condition::Eq | Condition::Ne, [_, right], _)
            if f.as_integer(right) == Some(0))
        {
            let guards = terminator.args_mut().iter_mut().filter(|arg| is_guard(f, **arg));
            guards.for_each(|arg| *arg = broken);
        }
        f[block].terminator = terminator;
    }
}
