//! Loops: their polls, and the shapes that make them fast.
//!
//! [`place_polls`] gives every cycle a poll, in a *latch* through which all its back edges go. Later
//! passes may only remove a poll where the work between polls stays bounded.

mod analysis;
mod rotate;
mod split;

pub use rotate::rotate_loops;
pub use split::split_loops;

use super::clean_up;
use super::duplicate::redirect;
use crate::backend::output::Position;
use crate::ir::*;
use crate::view::View;
use alloc::vec::Vec;
use ibrik_classfile::Code;

/// About how many instructions may run between polls.
const STRIP_INSTRUCTIONS: u32 = 1000;

/// Returns whether there is any cycle.
pub fn place_polls(f: &mut Function) -> bool {
    let cfg = Cfg::without_dominators(f);
    let mut has_cycles = false;
    for rank in 0..f.layout.len() {
        let header = f.layout[rank];
        if cfg.is_header(header) {
            let from = cfg.predecessors(header);
            let (entries, back) =
                from.split_at(from.partition_point(|&from| !cfg.retreats(from, header)));
            let position =
                f[header].instructions.first().map_or(PositionId(0), |&first| f[first].position);
            let latch = funnel(f, back, header);
            Builder::at_end(f, latch, position).effect(Op::Poll, &[]);
            funnel(f, entries, header);
            has_cycles = true;
        }
    }
    if has_cycles {
        clean_up(f);
    }
    has_cycles
}

/// Moves each poll's position out to the method that has the loop, whatever is inlined into that.
pub fn attribute_polls(f: &mut Function, view: &dyn View) {
    let polls = Vec::from_iter(f.sites().filter(|&(.., value)| f[value].op == Op::Poll));
    for (block, index, poll) in polls {
        // A header without instructions has given it none.
        let mut position = match (f[poll].position, index.checked_sub(1)) {
            (PositionId(0), Some(before)) => f[f[block].instructions[before]].position,
            (position, _) => position,
        };
        while let Position { method, pc, caller: Some(caller) } = f.positions[position.index()]
            && !view.method(method).code.is_some_and(|code| is_in_loop(code, pc))
        {
            position = PositionId(caller);
        }
        f[poll].position = position;
    }
}

fn is_in_loop(code: &Code, pc: u32) -> bool {
    let mut later = code.instructions().flatten().filter(|&(at, _)| at >= pc);
    later.any(|(_, instruction)| instruction.branch_targets(code).any(|target| target <= pc))
}

/// Routes the jumps to `header` that end these blocks through one new block.
fn funnel(f: &mut Function, sources: &[Block], header: Block) -> Block {
    let (block, params) = block_like(f, header);
    f[block].terminator = Terminator::Jump(header, params);
    sources.iter().for_each(|&from| redirect(f, from, block));
    block
}

/// A new block for values that are on their way to `model`, and its parameters.
fn block_like(f: &mut Function, model: Block) -> (Block, Args) {
    let block = f.add_block();
    for original in f[model].params.clone() {
        let param = f.add_param(block, f.ty(original));
        f[param].fact = f[original].fact;
    }
    (block, Args::from_slice(&f[block].params))
}
