//! Estimates how often each block runs: by the profile's odds, or else from the shape of the code.
//!
//! An edge is *unlikely* if it goes to a landing pad, or if the profile never took it. So is one from
//! which every path ends in a throw, or that leads straight to a cold call, unless the profile took it
//! often. A block is cold if it cannot be reached without such an edge.

use super::{Block, Callee, Cfg, Condition, Function, JavaOp, Loop, Loops, Op, Terminator};
use crate::view::{MethodTraits, View};
use alloc::vec;
use alloc::vec::Vec;
use ibrik_image::kernel::Service;
use smallvec::SmallVec;

/// How many times a loop is taken to run.
const TRIPS: f32 = 8.0;
const MAX_TRIPS: f32 = 1e5;
const UNLIKELY: f32 = 1.0 / 1024.0;
const NEVER_SEEN: f32 = 1e-5;
const OFTEN: f32 = 0.02;
/// Things that are compared are more often different than equal.
const EQUAL: f32 = 0.6;

struct Edge {
    to: Block,
    /// Of the runs of its source.
    share: f32,
    is_unlikely: bool,
}

struct Estimator<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    avoided: Vec<bool>,
    /// By header: how often it runs for each entry.
    trips: Vec<f32>,
    arriving: Vec<f32>,
}

/// Sets every reachable block's `is_cold`, `frequency` and `loop_depth`.
pub fn estimate_frequencies(f: &mut Function, view: &dyn View, cfg: &Cfg, loops: &Loops) {
    let (avoided, count) = (find_avoided(f, view, cfg), f.blocks.len());
    let mut estimator =
        Estimator { cfg, loops, avoided, trips: vec![TRIPS; count], arriving: vec![0.0; count] };
    // Inner loops first.
    loops.all.iter().rev().for_each(|found| estimator.count_trips(f, found));
    let mut is_warm = vec![false; count];
    estimator.arriving.fill(0.0);
    (estimator.arriving[0], is_warm[0]) = (1.0, true);
    for rank in 0..f.layout.len() {
        let block = f.layout[rank];
        let frequency = estimator.frequency(block).clamp(1e-6, 1e9);
        for edge in estimator.edges(f, block).iter().filter(|edge| !cfg.retreats(block, edge.to)) {
            estimator.arriving[edge.to.index()] += frequency * edge.share;
            is_warm[edge.to.index()] |= is_warm[block.index()] && !edge.is_unlikely;
        }
        let data = &mut f[block];
        (data.frequency, data.is_cold) = (frequency, !is_warm[block.index()]);
        data.loop_depth = loops.depth(block);
    }
}

impl Estimator<'_> {
    fn frequency(&self, block: Block) -> f32 {
        let repeats = if self.cfg.is_header(block) { self.trips[block.index()] } else { 1.0 };
        self.arriving[block.index()] * repeats
    }

    /// If the profile has odds in a loop, follows one trip to see how likely another is.
    fn count_trips(&mut self, f: &Function, Loop { header, blocks, .. }: &Loop) {
        if blocks[1..].iter().all(|&block| f[block].odds.is_none()) {
            return;
        }
        blocks.iter().for_each(|block| self.arriving[block.index()] = 0.0);
        let mut returning = 0.0;
        for &block in blocks {
            let frequency = if block == *header { 1.0 } else { self.frequency(block) };
            for Edge { to, share, is_unlikely } in self.edges(f, block) {
                // Guessed rarities would add up, and make a long loop look short.
                let is_lost = is_unlikely && self.loops.exits(block, to);
                if to == *header || is_lost && share < 2.0 * UNLIKELY {
                    returning += frequency * share;
                } else if !self.cfg.retreats(block, to) {
                    self.arriving[to.index()] += frequency * share;
                }
            }
        }
        self.trips[header.index()] = 1.0 / (1.0 - returning).max(1.0 / MAX_TRIPS);
    }

    fn edges(&self, f: &Function, block: Block) -> SmallVec<[Edge; 2]> {
        let terminator = &f[block].terminator;
        let successors = terminator.successors();
        let has_choice = successors.iter().any(|to| !self.avoided[to.index()]);
        let has_odds = matches!(terminator, Terminator::Branch(..) | Terminator::Switch { .. })
            && successors.iter().any(|&to| f[to].odds.is_some_and(|odds| odds > 0.0));
        let weigh = |(index, &to): (usize, &Block)| {
            let is_avoided = has_choice && self.avoided[to.index()];
            let (share, is_unlikely) = match (terminator, f[to].odds.filter(|_| has_odds)) {
                (_, Some(odds)) => {
                    (odds.max(NEVER_SEEN), odds == 0.0 || is_avoided && odds < OFTEN)
                }
                (Terminator::Try(_), _) => [(1.0, false), (UNLIKELY, true)][index],
                _ if is_avoided => (UNLIKELY, true),
                _ if self.loops.exits(block, to) => (1.0 / (TRIPS - 1.0), false),
                (Terminator::Branch(Condition::Eq, ..), _) if index == 0 => (EQUAL, false),
                (Terminator::Branch(Condition::Ne, ..), _) if index == 1 => (EQUAL, false),
                _ => (1.0, false),
            };
            Edge { to, share, is_unlikely }
        };
        let mut edges: SmallVec<[Edge; 2]> = successors.iter().enumerate().map(weigh).collect();
        let total: f32 = edges.iter().map(|edge| edge.share).sum();
        edges.iter_mut().for_each(|edge| edge.share /= total);
        edges
    }
}

/// The blocks that a branch does not go to if it can help it.
fn find_avoided(f: &Function, view: &dyn View, cfg: &Cfg) -> Vec<bool> {
    let is_cold = |op: Op| match op {
        Op::Call(Callee::Method(method)) => view.method(method).traits.contains(MethodTraits::COLD),
        Op::Call(Callee::Service(service)) => matches!(
            service,
            Service::Initialize
                | Service::MonitorEnter
                | Service::MonitorExit
                | Service::IdentityHash
        ),
        _ => op == Op::Java(JavaOp::Seldom),
    };
    let mut avoided = vec![false; f.blocks.len()];
    let mut throws = avoided.clone();
    for &block in f.layout.iter().rev() {
        let data = &f[block];
        let onwards = match &data.terminator {
            Terminator::Try(targets) => &targets[..1],
            other => other.successors(),
        };
        throws[block.index()] = !matches!(data.terminator, Terminator::Return(_))
            && onwards.iter().all(|to| throws[to.index()]);
        let leads_to_cold = |to: &Block| avoided[to.index()] && cfg.predecessors(*to).len() == 1;
        avoided[block.index()] = throws[block.index()]
            || !onwards.is_empty() && onwards.iter().all(leads_to_cold)
            || data.instructions.iter().any(|&value| is_cold(f[value].op));
    }
    avoided
}
