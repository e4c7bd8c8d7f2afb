//! Where a method's counters lie, and how a [`Profile`] is found for an instruction.
//!
//! In a build with counters, a method starts by asking `ibrik.vm.Profiler` for its *record*: one for
//! each chain of calls that leads to it. After its header, a record has a list for each of
//! [`Probes::sites`], then a 64-bit count for each of [`Probes::edges`]. Both follow from the
//! bytecode alone, so the host can name what the board sends.

use crate::ir::{Function, PositionId};
use crate::view::{Profile, View};
use alloc::vec::Vec;
use ibrik_classfile::{Code, Instruction};
use ibrik_runtime_core::{ClassId, MethodId};

/// `Profiler.java` has these three too.
const HEADER_BYTES: usize = 32;
const SLOT_BYTES: usize = 8;
const MAX_SLOTS: usize = 2044;

/// It takes this many runs of an instruction to believe that what it never did is rare.
pub(crate) const ENOUGH_RUNS: u64 = 32;

/// What a method counts. Both lists ascend.
#[derive(Debug, Default)]
pub struct Probes {
    /// The calls, casts and type tests: each lists the methods and classes that it has met.
    pub sites: Vec<u32>,
    /// `(from, to)` for each way out of a branch or a switch.
    pub edges: Vec<(u32, u32)>,
}

impl Probes {
    pub fn of(code: &Code) -> Probes {
        use Instruction::*;
        let (mut probes, mut pc) = (Probes::default(), 0);
        while let Ok((instruction, next)) = code.decode(pc) {
            match instruction {
                Invoke(..) | CheckCast(_) | InstanceOf(_) => probes.sites.push(pc),
                If(..) | IfCompare(..) | IfNull(..) | Switch(_) => {
                    let onwards = instruction.falls_through().then_some(next);
                    let targets = instruction.branch_targets(code).chain(onwards);
                    probes.edges.extend(targets.map(|to| (pc, to)));
                }
                _ => {}
            }
            pc = next;
        }
        probes.edges.sort_unstable();
        probes.edges.dedup();
        // A branch is counted whole or not at all.
        if let Some(&(cut, _)) = probes.edges.get(MAX_SLOTS / 2) {
            probes.edges.retain(|&(from, _)| from < cut);
        }
        probes.sites.truncate(MAX_SLOTS - probes.edges.len());
        probes
    }

    pub(crate) fn site_offset(&self, pc: u32) -> Option<i32> {
        self.sites.binary_search(&pc).ok().map(slot_offset)
    }

    pub(crate) fn edge_offset(&self, edge: (u32, u32)) -> Option<i32> {
        self.edges.binary_search(&edge).ok().map(|index| slot_offset(self.sites.len() + index))
    }
}

fn slot_offset(slot: usize) -> i32 {
    (HEADER_BYTES + slot * SLOT_BYTES) as i32
}

impl Profile {
    /// The share of a branch's runs that went to `to`: 0 only if there were enough to tell.
    pub(crate) fn odds(&self, from: u32, to: u32) -> Option<f32> {
        let first = self.edges.partition_point(|edge| edge.0 < from);
        let ways = self.edges[first..].iter().take_while(|edge| edge.0 == from);
        let runs = ways.clone().fold(0u64, |sum, edge| sum.saturating_add(edge.2));
        let taken = ways.clone().find(|edge| edge.1 == to).map_or(0, |edge| edge.2);
        let doubt = if runs < ENOUGH_RUNS { 0.5 } else { 0.0 };
        (runs > 0).then(|| (taken as f32 + doubt) / (runs as f32 + 2.0 * doubt))
    }
}

/// The calls through which a position is reached, the outermost first and its own instruction last.
/// `None` if the function has no profile.
pub(crate) fn chain(f: &Function, position: PositionId) -> Option<Vec<(MethodId, u32)>> {
    let mut chain = f.context.as_ref()?.callers.clone();
    let outer = chain.len();
    chain.extend(f.frames(position).map(|frame| (frame.method, frame.pc)));
    chain[outer..].reverse();
    Some(chain)
}

/// The classes that a call, a cast or a type test has met, the commonest first.
pub(crate) fn classes_at(
    f: &Function,
    view: &dyn View,
    position: PositionId,
) -> Vec<(Option<ClassId>, u64)> {
    let Some(mut callers) = chain(f, position) else { return Vec::new() };
    let (method, pc) = callers.pop().expect("a position has a frame");
    let met = view.profile(&callers, method).map(|profile| profile.classes).unwrap_or_default();
    let mut classes: Vec<_> = met.iter().filter(|it| it.0 == pc).map(|it| (it.1, it.2)).collect();
    classes.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
    classes
}
