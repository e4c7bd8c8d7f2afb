//! Removes locking that cannot matter: of an object that the method has locked already, and of any
//! object in a program that can neither start a thread nor ask about a lock.
//!
//! Bytecode need not pair its locks, so nothing is removed unless all paths agree on the pairs.
//! The locks of confined objects go with the objects: see [`super::escape`].

use super::clean_up;
use crate::ir::*;
use crate::view::View;
use alloc::vec;
use ibrik_runtime_core::Set;
use smallvec::SmallVec;

/// The objects that are locked, the latest last.
type Held = SmallVec<[Value; 4]>;

/// Returns whether it removed any.
pub fn elide_locks(f: &mut Function, view: &dyn View) -> bool {
    if !f.sites().any(|(.., value)| f[value].op == Op::Java(JavaOp::MonitorEnter)) {
        return false;
    }
    let Some(needless) = find_needless(f, view).filter(|it| !it.is_empty()) else { return false };
    for block in f.layout.clone() {
        f.retain(block, |value| !needless.contains(&value));
    }
    clean_up(f);
    true
}

fn find_needless(f: &Function, view: &dyn View) -> Option<Set<Value>> {
    let mut needless = Set::default();
    let mut at_start: vec::Vec<Option<Held>> = vec![None; f.blocks.len()];
    let mut pending = vec![(Function::ENTRY, Held::new())];
    while let Some((block, mut held)) = pending.pop() {
        if let Some(known) = at_start[block.index()].replace(held.clone()) {
            (known == held).then_some(())?;
            continue;
        }
        for (index, &value) in f[block].instructions.iter().enumerate() {
            let Node { op, args, .. } = &f[value];
            let pad = f[block].terminator.landing_pad().filter(|_| f.has_landing_pad(block, index));
            // An exit that has its pair never throws.
            if *op != Op::Java(JavaOp::MonitorExit) {
                pending.extend(pad.map(|pad| (pad, held.clone())));
            }
            let is_nested = match op {
                Op::Java(JavaOp::MonitorEnter) => {
                    held.push(args[0]);
                    held[..held.len() - 1].contains(&args[0])
                }
                Op::Java(JavaOp::MonitorExit) => {
                    held.pop().filter(|&object| object == args[0])?;
                    held.contains(&args[0])
                }
                _ if op.can_throw() && pad.is_none() && !held.is_empty() => return None,
                _ => continue,
            };
            needless.extend((is_nested || !view.observes_locks()).then_some(value));
        }
        let onwards = match &f[block].terminator {
            Terminator::Return(_) if !held.is_empty() => return None,
            Terminator::Try(targets) => &targets[..1],
            other => other.successors(),
        };
        pending.extend(onwards.iter().map(|&to| (to, held.clone())));
    }
    Some(needless)
}
