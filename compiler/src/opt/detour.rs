//! Keeps paths that the profile never saw, or that a guard rules out, from rejoining the usual ones.
//!
//! A merge forgets what only one of its paths knows, so one failed guard, with its unknown call,
//! would cost the usual path its classes, its loads and its confined objects. A JIT leaves for the
//! interpreter there. Here such paths go on in one cold copy of the code that follows.
//!
//! The copy ends where a large loop starts its next trip, so a program that behaves unlike its
//! profile returns to the fast code. Each loop keeps its one entry, except within the copy.

use super::duplicate::{Duplicator, redirect, with_exit_stubs};
use super::guard::is_fallback;
use super::inline::size_of_blocks;
use super::{clean_up, estimate};
use crate::ir::*;
use crate::view::View;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// An innermost loop up to this size is copied whole, so that the original has no such paths left.
const SMALL_LOOP: u32 = 400;

/// Returns whether there were any.
pub fn add_detours(f: &mut Function, view: &dyn View) -> bool {
    let (_, loops) = estimate(f, view);
    let rejoins = find_rejoins(f);
    let is_small = |it: &Loop| it.is_innermost && size_of_blocks(f, &it.blocks) <= SMALL_LOOP;
    let small: Vec<bool> = loops.all.iter().map(is_small).collect();
    // The large loop that a block is directly in.
    let scope = |block| match loops.of(block) {
        Some(index) if small[index] => loops.all[index].parent,
        other => other,
    };
    let starts_trip = |block| scope(block).is_some_and(|index| loops.all[index].header == block);

    let mut regions = BTreeMap::<Option<usize>, Vec<Block>>::new();
    let mut is_copied = vec![false; f.blocks.len()];
    let mut pending: Vec<Block> = rejoins.iter().map(|&(_, to)| to).collect();
    while let Some(block) = pending.pop() {
        if !starts_trip(block) && !core::mem::replace(&mut is_copied[block.index()], true) {
            regions.entry(scope(block)).or_default().push(block);
            let onwards = f[block].terminator.successors().iter();
            pending.extend(onwards.filter(|&&to| scope(to) == scope(block)));
        }
    }
    if regions.is_empty() {
        return false;
    }
    let regions: Vec<_> = regions.values().map(|region| with_exit_stubs(f, region)).collect();
    let mut duplicator = Duplicator::default();
    let copies: Vec<_> = regions.iter().map(|it| duplicator.copy(f, it, |_| false)).collect();
    for (from, to) in rejoins {
        if let Some(&copy) = copies.iter().find_map(|copies| copies.get(&to)) {
            redirect(f, from, copy);
        }
    }
    duplicator.finish(f);
    clean_up(f);
    true
}

/// The jumps by which paths that were never taken come back to warm code. One that only computes
/// other numbers costs too little to be worth a copy.
fn find_rejoins(f: &Function) -> Vec<(Block, Block)> {
    // By block, if such a path leads to it: whether that has done any harm yet.
    let mut unseen: Vec<Option<bool>> = vec![None; f.blocks.len()];
    let mut rejoins = Vec::new();
    for &block in f.layout.iter().filter(|&&block| f[block].is_cold) {
        let BlockData { odds, instructions, terminator, .. } = &f[block];
        let is_start = *odds == Some(0.0) || is_fallback(f, block);
        let Some(before) = unseen[block.index()].or(is_start.then_some(false)) else { continue };
        let is_harmful = before
            || instructions.iter().any(|&it| f[it].op.is_safepoint() || f[it].op.clobbers_memory())
            || matches!(terminator, Terminator::Jump(_, args)
                if args.iter().any(|&arg| f.ty(arg) == Type::Reference));
        for to in terminator.successors() {
            unseen[to.index()] = unseen[to.index()].max(Some(is_harmful));
        }
        match *terminator {
            Terminator::Jump(to, _) if is_harmful && !f[to].is_cold => rejoins.push((block, to)),
            _ => {}
        }
    }
    rejoins
}
