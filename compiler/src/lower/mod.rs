//! From Java's operations to those of a machine.
//!
//! [`expand`] comes while there is still optimizing to do. [`finish`] comes last, because what it makes
//! breaks the optimizer's assumptions: accesses that throw, and landing pads that are shared.

mod barriers;
mod checks;
mod dead_stores;
mod division;
mod expand;
mod guards;
mod layout;
mod peephole;
mod publication;
mod split;

pub use division::multiply_by_reciprocals;
pub use expand::expand;
pub use split::routine_instructions;

use crate::ir::*;
use crate::opt::{clean_up, estimate};
use crate::view::{TableSlot, View};
use alloc::vec;
use alloc::vec::Vec;
use ibrik_image::Isa;

pub fn finish(f: &mut Function, view: &dyn View, isa: Isa) {
    guards::settle_guards(f);
    dead_stores::remove_dead_stores(f);
    peephole::rewrite(f);
    if view.has_threads() {
        estimate(f, view);
        publication::fence_publications(f);
    }
    if isa.marks_cards() {
        barriers::mark_cards(f);
    }
    checks::lower_checks(f, view);
    layout::share_landing_pads(f);
    clean_up(f);
    if isa.word_bytes() == 4 {
        split::split(f, view, isa);
        clean_up(f);
    }
    layout::lay_out(f, view);
    for block in f.layout.clone() {
        let Function { nodes, blocks, .. } = f;
        blocks[block.index()]
            .instructions
            .retain(|value| nodes[value.index()].op != Op::Java(JavaOp::Seldom));
    }
    count_calls(f, view);
    drop_unused_positions(f);
}

fn count_calls(f: &mut Function, view: &dyn View) {
    let mut calls = f.calls;
    for (.., value) in f.sites() {
        match f[value].op {
            Op::Call(Callee::Method(_)) => calls.direct += 1,
            Op::Call(Callee::Cache(_)) => calls.cached += 1,
            Op::Call(Callee::Indirect) => calls.vtable += 1,
            Op::Call(Callee::Stub(selector)) => match view.selector(selector).table {
                Some(TableSlot::Vtable(_)) => calls.vtable += 1,
                _ => calls.imt += 1,
            },
            _ => {}
        }
    }
    f.calls = calls;
}

fn drop_unused_positions(f: &mut Function) {
    let mut is_used = vec![false; f.positions.len()];
    is_used[0] = true;
    f.sites().for_each(|(.., value)| is_used[f[value].position.index()] = true);
    for index in (0..f.positions.len()).rev() {
        if let Some(caller) = f.positions[index].caller.filter(|_| is_used[index]) {
            is_used[caller as usize] = true;
        }
    }
    let mut renumbered = vec![0; f.positions.len()];
    let mut kept = Vec::new();
    for (index, mut position) in
        f.positions.drain(..).enumerate().filter(|&(index, _)| is_used[index])
    {
        renumbered[index] = kept.len() as u32;
        position.caller = position.caller.map(|caller| renumbered[caller as usize]);
        kept.push(position);
    }
    f.positions = kept;
    f.nodes.iter_mut().for_each(|node| node.position.0 = renumbered[node.position.index()]);
}
