//! If-conversion: a branch around next to nothing becomes a select.

use super::cleanup::clean_up;
use crate::ir::*;
use core::mem::take;

/// The most instructions, selects included, that may stand in for the branch.
const MAX_INSTRUCTIONS: usize = 3;
/// A branch that goes one way less often than this is predicted well, and skips work.
const RARE: f32 = 0.1;

pub fn convert_branches(f: &mut Function) {
    loop {
        let mut changed = false;
        for rank in (0..f.layout.len()).rev() {
            changed |= convert(f, f.layout[rank]).is_some();
        }
        if !changed {
            return;
        }
        clean_up(f);
    }
}

fn is_cheap_and_safe(op: Op) -> bool {
    match op {
        Op::Binary(op) => !matches!(op, Binary::Div | Binary::Rem),
        Op::Unary(op) => matches!(op, Unary::Neg | Unary::Abs | Unary::Narrow(_)),
        _ => matches!(op, Op::Select(_)),
    }
}

fn convert(f: &mut Function, block: Block) -> Option<()> {
    let Terminator::Branch(condition, operands, [yes, no]) = f[block].terminator else {
        return None;
    };
    let (Terminator::Jump(merge, if_true), Terminator::Jump(other, if_false)) =
        (&f[yes].terminator, &f[no].terminator)
    else {
        return None;
    };
    let pairs = || if_true.iter().zip(if_false).filter(|(a, b)| a != b);
    // Both sides must be in registers, which takes work for a constant other than 0 or 1.
    let needs_register =
        |&value: &Value| f[value].op.floats() && !matches!(f.as_integer(value), Some(0 | 1));
    let selects: usize =
        pairs().map(|(a, b)| 1 + usize::from(needs_register(a) && needs_register(b))).sum();
    let arms = || f[yes].instructions.iter().chain(&f[no].instructions);
    let is_biased = f[yes].odds.is_some_and(|odds| odds.min(1.0 - odds) < RARE);
    if merge != other
        || arms().count() + selects > if is_biased { 1 } else { MAX_INSTRUCTIONS }
        || pairs().count() > 1
        || !arms().all(|&value| is_cheap_and_safe(f[value].op))
    {
        return None;
    }
    let (merge, if_true, if_false) = (*merge, if_true.clone(), if_false.clone());
    for arm in [yes, no] {
        let instructions = take(&mut f[arm].instructions);
        f[block].instructions.extend(instructions);
    }
    let position = f[block].instructions.last().map_or(PositionId(0), |&last| f[last].position);
    let mut b = Builder::at_end(f, block, position);
    let choose =
        |(&yes, &no)| if yes == no { yes } else { b.select(condition, operands, [yes, no]) };
    let args: Args = if_true.iter().zip(&if_false).map(choose).collect();
    b.jump(merge, &args);
    Some(())
}
