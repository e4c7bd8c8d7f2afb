//! Scalar replacement: an object that is only read, written and locked is never allocated, and its
//! fields become values. That serves a small array too, if all its indices are constant.
//!
//! [`merges`] and [`partial`] rewrite other objects until they are so confined.

mod merges;
mod partial;

pub use merges::split_merges;
pub use partial::delay_allocations;

use super::cleanup::clean_up;
use crate::ir::*;
use crate::view::{MethodTraits, View};
use ibrik_runtime_core::{Map, Set};

const MAX_ARRAY_LENGTH: i64 = 16;

/// Returns whether it replaced any.
pub fn replace_scalars(f: &mut Function) -> bool {
    let confined = find_confined(f);
    if confined.is_empty() {
        return false;
    }
    let mut fields = Map::<(Value, i32), Variable>::default();
    for (.., value) in f.sites() {
        if let (Op::Load(access) | Op::Store(access), Some(&base)) =
            (f[value].op, f[value].args.first())
            && confined.contains(&base)
        {
            let variable = Variable(fields.len() as u32, access.kind.into());
            fields.entry((base, access.offset)).or_insert(variable);
        }
    }
    let (mut variables, mut replacements) = (Variables::default(), Replacements::default());
    for rank in 0..f.layout.len() {
        let block = f.layout[rank];
        let mut gone = Set::default();
        for index in 0..f[block].instructions.len() {
            let value = f[block].instructions[index];
            if confined.contains(&value) {
                for (_, &variable) in fields.iter().filter(|(field, _)| field.0 == value) {
                    variables.assign(block, variable, f.constant(Const::zero(variable.1)));
                }
            } else if let Some(&base) =
                f[value].args.first().filter(|base| confined.contains(*base))
            {
                match f[value].op {
                    Op::Store(access) => {
                        variables.assign(block, fields[&(base, access.offset)], f[value].args[1])
                    }
                    Op::Load(access) => {
                        let held = variables.read(f, block, fields[&(base, access.offset)]);
                        if matches!(access.kind, Kind::Byte | Kind::Char | Kind::Short) {
                            (f[value].op, f[value].args[0]) =
                                (Op::Unary(Unary::Narrow(access.kind)), held);
                            continue;
                        }
                        replacements.set(value, held);
                    }
                    _ => {}
                }
            } else {
                continue;
            }
            gone.insert(value);
        }
        f.retain(block, |value| !gone.contains(&value));
    }
    variables.finish(f, replacements);
    clean_up(f);
    true
}

/// Lets the boxes that are still needed be made, by calls like any other. Returns how many
/// there are.
pub fn make_boxes(f: &mut Function) -> u32 {
    let boxes = f.sites().filter_map(|(.., value)| match f[value].op {
        Op::Java(JavaOp::Box(method)) => Some((value, method)),
        _ => None,
    });
    let boxes: alloc::vec::Vec<_> = boxes.collect();
    boxes.iter().for_each(|&(value, method)| f[value].op = Op::Call(Callee::Method(method)));
    boxes.len() as u32
}

/// Whether it makes an object that could be done without.
fn is_candidate(f: &Function, value: Value) -> bool {
    match f[value].op {
        Op::NewObject { .. } | Op::Java(JavaOp::Box(_)) => true,
        Op::NewArray { .. } => f
            .as_integer(f[value].args[1])
            .is_some_and(|length| (0..=MAX_ARRAY_LENGTH).contains(&length)),
        _ => false,
    }
}

/// The arguments of which an instruction needs the very object.
fn escaping_args(f: &Function, value: Value) -> &[Value] {
    let Node { op, args, .. } = &f[value];
    let keeps_base = match op {
        Op::Load(access) | Op::Store(access) => {
            access.shift.is_none()
                && matches!(access.alias, Alias::Field(_) | Alias::Final(_) | Alias::Element(_))
        }
        _ => matches!(op, Op::Java(JavaOp::MonitorEnter | JavaOp::MonitorExit)),
    };
    // A box may come from a cache, so its lock is not its own; loads from it fold.
    &args[usize::from(keeps_base && !matches!(f[args[0]].op, Op::Java(JavaOp::Box(_))))..]
}

/// Whether it lies outside every `try` and every lock. Only past such instructions may an allocation
/// move: it has no handler, and its failure must not skip one.
fn is_unprotected(f: &Function, view: &dyn View, value: Value) -> bool {
    f.frames(f[value].position).all(|frame| {
        let info = view.method(frame.method);
        !info.traits.contains(MethodTraits::SYNCHRONIZED)
            && info.code.is_none_or(|code| code.handlers_at(frame.pc).next().is_none())
    })
}

/// The allocations that nothing else can come to see.
fn find_confined(f: &Function) -> Set<Value> {
    let all = f.sites().map(|(.., value)| value);
    let mut confined: Set<Value> = all.filter(|&value| is_candidate(f, value)).collect();
    for &block in &f.layout {
        if confined.is_empty() {
            break;
        }
        let escaping = f[block].instructions.iter().flat_map(|&value| escaping_args(f, value));
        for value in escaping.chain(f[block].terminator.args()) {
            confined.remove(value);
        }
    }
    confined
}
