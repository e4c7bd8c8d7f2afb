//! Splits an innermost loop into one checked trip and a fast copy that runs the trips after it.
//!
//! ```text
//! checked:  one trip of the original loop
//!           room = how far the counter can go before any limit fails; at most one strip
//!           while the counter is within the room:  the fast copy
//!           goto checked
//! ```
//!
//! The checked trip has computed all that is invariant and has passed every limit, so the copy needs
//! neither. Nothing is speculated: whatever fails, fails in a checked trip, at its proper time. The
//! one poll comes before a full strip. A loop without a counter is only peeled, and a short loop of
//! known length is unrolled completely.

use super::analysis::{Analysis, Counter, Limit, Test};
use super::{STRIP_INSTRUCTIONS, block_like};
use crate::ir::*;
use crate::lower::routine_instructions;
use crate::opt::duplicate::{Duplicator, redirect, with_exit_stubs};
use crate::opt::inline::size_of_blocks;
use crate::opt::{Heat, clean_up, estimate};
use crate::view::View;
use alloc::vec::Vec;
use ibrik_image::Isa;

/// The largest loops that are copied, in hot and in other methods.
const HOT_SIZE: u32 = 160;
const COOL_SIZE: u32 = 16;
const THRIFTY_SIZE: u32 = 48;
/// The most code that unrolling may make, for all trips or for those of one pass.
const FULLY_UNROLLED_SIZE: u32 = 100;
const UNROLLED_SIZE: u32 = 72;
const UNROLLED_TRIPS: u32 = 4;

enum Shape {
    Unrolled { trips: u32 },
    Peeled,
    Counted { counter: Counter, unrolled: u32 },
}

struct Plan {
    shape: Shape,
    analysis: Analysis,
    header: Block,
    region: Vec<Block>,
    size: u32,
    /// `None` if the whole loop is shorter than a strip.
    poll: Option<Value>,
}

/// Returns whether it copied any.
pub fn split_loops(f: &mut Function, view: &dyn View, heat: Heat, isa: Isa) -> bool {
    let (cfg, loops) = estimate(f, view);
    let mut plans = Vec::new();
    for (index, found) in loops.all.iter().enumerate() {
        let has_inner_cycle = found.blocks[1..].iter().any(|&block| cfg.is_header(block));
        if let Some(analysis) =
            (!has_inner_cycle).then(|| Analysis::new(f, &cfg, &loops, index)).flatten()
        {
            plans.extend(plan(f, &cfg, found, analysis, heat, isa));
        }
    }
    if plans.is_empty() {
        return false;
    }
    plans.iter_mut().for_each(|plan| plan.region = with_exit_stubs(f, &plan.region));
    let mut duplicator = Duplicator::default();
    for plan in &plans {
        match plan.shape {
            Shape::Unrolled { trips } => plan.unroll_completely(f, &mut duplicator, trips),
            Shape::Peeled => plan.peel(f, &mut duplicator),
            Shape::Counted { counter, unrolled } => {
                plan.split(f, &mut duplicator, counter, unrolled)
            }
        }
    }
    duplicator.finish(f);
    clean_up(f);
    true
}

/// Also removes the poll of a loop that is too short to need it.
fn plan(
    f: &mut Function,
    cfg: &Cfg,
    found: &Loop,
    analysis: Analysis,
    heat: Heat,
    isa: Isa,
) -> Option<Plan> {
    let is_hot = heat > Heat::Cool;
    let (header, size) = (found.header, size_of_blocks(f, &found.blocks).max(1));
    // What is cold only by the profile may run on every trip, and the polls must still suffice.
    let is_profiled = found.blocks[1..].iter().any(|&block| f[block].odds.is_some());
    let is_doubted = found.blocks[1..].iter().any(|&block| f[block].odds == Some(0.0));
    let cold = found.blocks.iter().copied().filter(|&block| is_doubted && f[block].is_cold);
    let longest = size
        + 3 * size_of_blocks(f, &cold.collect::<Vec<_>>())
        + routine_instructions(f, &found.blocks, isa);
    let trips = analysis.max_trips(f, header);
    let total_size = trips.map_or(u32::MAX, |trips| trips.saturating_mul(longest));
    let mut poll =
        f[analysis.latch].instructions.iter().copied().rfind(|&value| f[value].op == Op::Poll);
    // A call may be long, and need not poll. It also dwarfs what splitting would save.
    let is_slow = |&value: &Value| {
        matches!(f[value].op, Op::Call(_)) && !f[value].op.is_pure()
            || f[value].op.is_safepoint()
                && f[value].op.clobbers_memory()
                && !analysis.invariant.contains(&value)
    };
    let may_run = |&&block: &&Block| is_doubted || f[header].is_cold || !f[block].is_cold;
    let warm = found.blocks.iter().filter(may_run);
    if warm.flat_map(|&block| &f[block].instructions).any(is_slow) {
        return None;
    }
    if total_size <= STRIP_INSTRUCTIONS * 3 / 2 {
        f.retain(analysis.latch, |value| Some(value) != poll);
        poll = None;
    }
    let largest = match heat {
        Heat::Frugal => 0,
        Heat::Thrifty => THRIFTY_SIZE,
        Heat::Cool => COOL_SIZE,
        _ => HOT_SIZE,
    };
    if f[header].is_cold || size > largest {
        return None;
    }

    let initial = f[cfg.predecessors(header)[0]].terminator.args();
    let starts_known = |counter: &Counter| f[initial[counter.index]].op.floats();
    let saved =
        analysis.invariant.iter().filter(|&&value| f[value].op != Op::NullCheck).count() as u32;
    let spared =
        saved + 2 * analysis.limits.len().saturating_sub(1) as u32 + 3 * u32::from(poll.is_some());
    let counter = analysis.counters.iter().copied().min_by_key(|counter| counter.step.abs());
    let seen = is_profiled.then(|| f[header].frequency / f[cfg.predecessors(header)[0]].frequency);
    let usual_trips = trips.into_iter().chain(seen.map(|trips| trips as u32)).min();
    let shape = match (counter, trips) {
        (_, Some(trips))
            if is_hot
                && total_size <= FULLY_UNROLLED_SIZE
                && analysis.counters.iter().any(starts_known) =>
        {
            Shape::Unrolled { trips }
        }
        _ if usual_trips.is_some_and(|trips| trips <= 6) => return None,
        _ if heat == Heat::Thrifty && 4 * spared < size => return None,
        (Some(counter), _) if !analysis.limits.is_empty() => {
            let fast_size = size.saturating_sub(saved + 2 * analysis.limits.len() as u32);
            let pays = is_hot
                && fast_size * UNROLLED_TRIPS <= UNROLLED_SIZE
                && usual_trips.is_none_or(|trips| trips > 16);
            Shape::Counted { counter, unrolled: if pays { UNROLLED_TRIPS } else { 1 } }
        }
        _ if is_hot && saved > size / 24 => Shape::Peeled,
        _ => return None,
    };
    Some(Plan { shape, analysis, header, region: found.blocks.clone(), size: longest, poll })
}

/// How far the counter moves while the limit's value moves by `room`, or less.
fn in_units_of(b: &mut Builder, room: Value, limit: &Limit, counter: Counter) -> Value {
    /// Little enough to be signed and multiplied, yet more than a strip of the largest steps.
    const MAX_ROOM: i32 = 1 << 20;
    let (fast, slow) = (limit.step.abs() as i32, counter.step.abs() as i32);
    if fast % slow == 0 && (fast / slow).count_ones() == 1 {
        return b.binary_int(Binary::Ushr, room, (fast / slow).trailing_zeros() as i32);
    }
    let most = b.int(MAX_ROOM);
    let room = b.select(Condition::Below, [room, most], [room, most]);
    b.f[room].fact = Fact::range(0, MAX_ROOM.into());
    let trips = b.binary_int(Binary::Div, room, fast);
    b.binary_int(Binary::Mul, trips, slow)
}

impl Plan {
    /// Makes `count` copies, each of which goes on to the next. Returns the first header and the last
    /// latch.
    fn chain(
        &self,
        f: &mut Function,
        duplicator: &mut Duplicator,
        count: u32,
        is_fast: bool,
    ) -> Option<(Block, Block)> {
        let limits = || self.analysis.limits.iter().map(|limit| limit.test).filter(|_| is_fast);
        let omit = |value| {
            self.analysis.invariant.contains(&value)
                || is_fast && Some(value) == self.poll
                || limits().any(|test| test == Test::BoundsCheck(value))
        };
        let mut ends = None;
        for _ in 0..count {
            let copies = duplicator.copy(f, &self.region, omit);
            for test in limits() {
                if let Test::Exit(block, onwards) = test {
                    f[copies[&block]].terminator = Terminator::Jump(copies[&onwards], Args::new());
                }
            }
            let (header, latch) = (copies[&self.header], copies[&self.analysis.latch]);
            let (first, previous) = ends.unwrap_or((header, latch));
            redirect(f, previous, header);
            ends = Some((first, latch));
        }
        ends
    }

    fn unroll_completely(&self, f: &mut Function, duplicator: &mut Duplicator, trips: u32) {
        let mut last = self.analysis.latch;
        if let Some((header, latch)) = self.chain(f, duplicator, trips - 1, false) {
            redirect(f, last, header);
            last = latch;
        }
        f[last].terminator = Terminator::Unreachable;
    }

    fn peel(&self, f: &mut Function, duplicator: &mut Duplicator) {
        if let Some((header, _)) = self.chain(f, duplicator, 1, false) {
            redirect(f, self.analysis.latch, header);
            f.retain(self.analysis.latch, |value| Some(value) != self.poll);
        }
    }

    fn split(
        &self,
        f: &mut Function,
        duplicator: &mut Duplicator,
        counter: Counter,
        unrolled: u32,
    ) {
        let passes = [unrolled, 1];
        let passes = &passes[usize::from(unrolled == 1)..];
        let copies: Vec<_> =
            passes.iter().filter_map(|&trips| self.chain(f, duplicator, trips, true)).collect();

        let latch = self.analysis.latch;
        let position = self.poll.map_or(PositionId(0), |poll| f[poll].position);
        f.retain(latch, |value| Some(value) != self.poll);
        let mut args = Args::from_slice(f[latch].terminator.args());
        let start = args[counter.index];
        let mut b = Builder::at_end(f, latch, position);
        let room = self.room(&mut b, counter);
        // These come first: after a copy has run, `start` would mean that copy's.
        let end_of = |&trips: &u32| {
            let stride = counter.step.abs() as i32 * trips as i32;
            let distance = if stride.count_ones() == 1 {
                b.binary_int(Binary::And, room, -stride)
            } else {
                let excess = b.binary_int(Binary::Rem, room, stride);
                b.binary(Binary::Sub, room, excess)
            };
            b.binary(if counter.step > 0 { Binary::Add } else { Binary::Sub }, start, distance)
        };
        let ends: Args = passes.iter().map(end_of).collect();
        for (end, (first, last)) in ends.into_iter().zip(copies) {
            let (test, params) = block_like(b.f, self.header);
            b.jump(test, &args);
            redirect(b.f, last, test);
            (b.block, args) = (test, params);
            b.jump_if(Condition::Ne, [args[counter.index], end], first, &args);
        }
        b.jump(self.header, &args);
    }

    /// How far the counter may still move, after the trip that has just passed every limit.
    fn room(&self, b: &mut Builder, counter: Counter) -> Value {
        let mut least = None;
        for limit in &self.analysis.limits {
            // The difference is exact as an unsigned number, since the test has passed.
            let mut room = match limit.bound {
                Some(bound) if limit.step > 0 => b.binary(Binary::Sub, bound, limit.moving),
                Some(bound) => b.binary(Binary::Sub, limit.moving, bound),
                None => limit.moving,
            };
            room = b.binary_int(Binary::Sub, room, limit.is_strict.into());
            room = in_units_of(b, room, limit, counter);
            least =
                Some(least.map_or(room, |other| {
                    b.select(Condition::Below, [room, other], [room, other])
                }));
        }
        let room = least.expect("a counted loop has a limit");
        // A remainder needs the room capped too: it is taken as if signed.
        if self.poll.is_none() && counter.step.abs().count_ones() == 1 {
            return room;
        }
        let trips = (STRIP_INSTRUCTIONS / self.size).max(8).next_multiple_of(UNROLLED_TRIPS);
        let strip = b.int(trips as i32 * counter.step.abs() as i32);
        let capped = b.f.add_block();
        b.jump_if(Condition::BelowOrEqual, [room, strip], capped, &[room]);
        b.effect(Op::Java(JavaOp::Seldom), &[]);
        b.effect(Op::Poll, &[]);
        b.jump(capped, &[strip]);
        b.block = capped;
        b.f.add_param(capped, Type::Int)
    }
}
