//! The frame's size, and the blocks that run inside it.
//!
//! ```text
//! sp ->  return address | stack arguments of calls | slots | a debuggable method's locals | padding
//! ```
//!
//! A frame is pushed on the edge into the code that needs one, and popped again where a seldom
//! taken path rejoins code that does not. So a fast path pays nothing for its slow path's calls.
//!
//! A push that leads to a Java call is followed by a poll, which is a safepoint that the IR does not
//! show. Where that could matter, the poll waits until just before the call.

use super::mir::{Block, Code, Inst, Op};
use super::output::Home;
use super::regalloc::{AllocatedBlock, Allocation, Location, Step};
use super::target::Registers;
use crate::ir::DebugOp;
use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

/// A debuggable method's local may be of any type.
const HOME_BYTES: u32 = 8;

/// If more than this share of calls would push the frame, at more than this many places, all push
/// it at the start.
const USUALLY: f32 = 0.9;
const FEW_PUSHES: usize = 2;

/// A way into a block with less than this share of its frequency pops the frame, if others have none.
const SELDOM: f32 = 0.25;

pub struct Frame {
    /// Zero if no block is framed.
    pub bytes: u32,
    pub is_framed: Vec<bool>,
    /// Whether a push on the way into the block polls.
    pub polls_at_push: Vec<bool>,
    /// Whether the block polls before its first Java call.
    pub polls_at_call: Vec<bool>,
    /// Sorted, each with its offset.
    pub homes: Vec<(Home, u32)>,
    outgoing_slots: u32,
    slot_bytes: u32,
}

impl Frame {
    pub fn plan(code: &Code, allocation: &Allocation, registers: &Registers) -> Frame {
        let slot_bytes = registers.word_bytes;
        let slots_end = slot_bytes * (1 + allocation.outgoing_slots + allocation.stack_slots);
        let homes = place_homes(code, slots_end);
        let bytes = (slots_end + HOME_BYTES * homes.len() as u32)
            .next_multiple_of(registers.minimal_frame_bytes());
        let needs = code.blocks.iter().zip(&allocation.blocks).map(|(a, b)| needs_frame(a, b));
        let mut is_framed = spread(code, needs.collect());

        // An overflow at a late push would pass by the handlers that are already in force.
        let has_handlers = code.blocks.iter().any(|block| block.is_pad);
        let pushes = code.blocks.iter().enumerate().filter(|&(to, _)| is_framed[to]);
        let pushes = pushes.flat_map(|(_, to)| {
            let unframed = to.predecessors.iter().filter(|&&from| !is_framed[from]);
            unframed.map(|&from| code.blocks[from].frequency.min(to.frequency))
        });
        let (places, frequency) = pushes.fold((0, 0.0), |(n, sum), push| (n + 1, sum + push));
        let is_usual = places > FEW_PUSHES && frequency > USUALLY * code.blocks[0].frequency;
        if is_framed[0]
            || !homes.is_empty()
            || has_handlers
            || is_usual
            || bytes > registers.unchecked_frame_bytes
        {
            is_framed = vec![true; code.blocks.len()];
        }
        let (polls_at_push, polls_at_call) = place_polls(code, &is_framed);
        Frame {
            bytes: if is_framed.contains(&true) { bytes } else { 0 },
            polls_at_push,
            polls_at_call,
            is_framed,
            homes,
            outgoing_slots: allocation.outgoing_slots,
            slot_bytes,
        }
    }

    /// Whether the frame is there when control reaches the block's label.
    pub fn arrives_framed(&self, code: &Code, block: usize) -> bool {
        block != 0 && self.is_framed[code.blocks[block].continues().unwrap_or(block)]
    }

    pub fn home_offset(&self, home: Home) -> u32 {
        self.homes[self.homes.partition_point(|&(other, _)| other < home)].1
    }

    pub fn reference_homes(&self) -> impl Iterator<Item = u32> {
        self.homes.iter().filter(|(home, _)| home.is_reference).map(|&(_, offset)| offset)
    }

    /// The offset of a stack location from the stack pointer, while `pushed` bytes are pushed.
    pub fn offset(&self, location: Location, pushed: u32) -> u32 {
        match location {
            Location::Outgoing(index) => self.slot_bytes * (1 + index),
            Location::Stack(index) => self.slot_bytes * (1 + self.outgoing_slots + index),
            Location::Incoming(index) => pushed + self.slot_bytes * (1 + index),
            _ => unreachable!("{location:?} is not on the stack"),
        }
    }
}

fn place_homes(code: &Code, first: u32) -> Vec<(Home, u32)> {
    let insts = code.blocks.iter().flat_map(|block| &block.insts);
    let homes = insts.filter_map(|inst| match inst.op {
        Op::Debug(DebugOp::Load(home) | DebugOp::Store(home), _) => Some(home),
        _ => None,
    });
    BTreeSet::from_iter(homes).into_iter().zip((first..).step_by(HOME_BYTES as usize)).collect()
}

fn needs_frame(block: &Block, allocated: &AllocatedBlock) -> bool {
    let stores = |step: &Step| match step {
        Step::Moves(moves) => moves.iter().any(|step| step.to.is_in_frame()),
        _ => false,
    };
    allocated.inherits_slots
        || block.insts.iter().any(|inst| inst.is_call())
        || allocated.steps.iter().any(stores)
}

/// Adds the blocks where going without the frame would mean popping and pushing it often.
fn spread(code: &Code, mut is_framed: Vec<bool>) -> Vec<bool> {
    for (number, block) in code.blocks.iter().enumerate() {
        let (mut framed, mut all) = (0.0, 0.0);
        for &from in block.predecessors.iter().filter(|&&from| from < number) {
            all += code.blocks[from].frequency;
            framed += if is_framed[from] { code.blocks[from].frequency } else { 0.0 };
        }
        if let Some(end) = code.loop_end(number) {
            let inside = (number..=end).filter(|&inside| is_framed[inside]);
            framed += inside.map(|inside| code.blocks[inside].frequency).sum::<f32>();
        }
        is_framed[number] |= match block.continues() {
            Some(from) => is_framed[from],
            None => framed > SELDOM * all,
        };
    }
    is_framed
}

fn place_polls(code: &Code, is_framed: &[bool]) -> (Vec<bool>, Vec<bool>) {
    let blocks = &code.blocks;
    let all = || 0..blocks.len();
    let calls_java: Vec<_> =
        blocks.iter().map(|b| b.insts.iter().any(Inst::is_java_call)).collect();
    let leads_to_call = closure(blocks.len(), all().filter(|&b| calls_java[b]), |block| {
        blocks[block].predecessors.iter().copied().filter(|&from| is_framed[from])
    });
    let successors = |block: usize| blocks[block].successors.iter().copied();
    let relied_on = all().filter(|&block| blocks[block].is_relied_on);
    let is_delicate = closure(blocks.len(), relied_on.flat_map(successors), successors);

    let is_pushed_into =
        |to: usize| is_framed[to] && blocks[to].predecessors.iter().any(|&from| !is_framed[from]);
    let unpolled = all().filter(|&block| is_delicate[block] && is_pushed_into(block));
    let at_call = closure(blocks.len(), unpolled, |block| {
        let has_polled = calls_java[block];
        successors(block).filter(move |&to| is_framed[to] && !has_polled)
    });
    (all().map(|block| leads_to_call[block] && !is_delicate[block]).collect(), at_call)
}

/// Which of `count` blocks are among the seeds, or follow from one.
fn closure<I: Iterator<Item = usize>>(
    count: usize,
    seeds: impl Iterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<bool> {
    let (mut is_in, mut pending) = (vec![false; count], seeds.collect::<Vec<_>>());
    while let Some(block) = pending.pop() {
        if !core::mem::replace(&mut is_in[block], true) {
            pending.extend(next(block));
        }
    }
    is_in
}
