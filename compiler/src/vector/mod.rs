//! The vectorizer: it puts a [vector loop](crate::ir::vector) in front of a loop over arrays.
//!
//! ```text
//! strip:   what is fixed, and one trip's tests      ──fails──┐
//!          room = how many trips will pass them     ──few────┤
//!          a store reaches a later trip's elements  ──yes────┤
//!          the vector loop, for at most one strip            │
//!          after a full strip: poll, goto strip              │
//! scalar:  the loop as it was  ◄─────────────────────────────┘
//! ```
//!
//! The new code never throws. The last few trips, those that fail and those that overlap are all left
//! to the scalar loop, so whatever happens, happens in Java's order.

mod lanes;
mod strip;
mod trace;

use crate::backend;
use crate::ir::*;
use crate::opt::{clean_up, estimate};
use crate::view::View;
use ibrik_image::Isa;
use lanes::Translation;
use trace::{Item, Role, Trace};

/// Fewer trips than this do not pay for the tests. No vector has more lanes.
const MIN_TRIPS: i32 = 16;
/// Only a profile gives estimates beyond these two.
const FEW_TRIPS: f32 = 5.0;
const MANY_TRIPS: f32 = 100.0;
/// The general registers that a vector loop may take for its streams and scalars.
const MAX_OPERANDS: usize = 16;

struct Plan {
    trace: Trace,
    translation: Translation,
    /// The most trips between two polls: a multiple of the lanes.
    strip: u32,
}

/// Vectorizes the loops whose headers `is_hot` accepts, and returns whether there were any. Each loop
/// must have one entry, and a poll.
pub fn vectorize(
    f: &mut Function,
    view: &dyn View,
    isa: Isa,
    is_hot: impl Fn(&BlockData) -> bool,
) -> bool {
    if !backend::has_vectors(isa) {
        return false;
    }
    let (cfg, loops) = estimate(f, view);
    let mut changed = false;
    for found in loops.all.iter().filter(|found| found.is_innermost) {
        if let &[entry, _] = cfg.predecessors(found.header)
            && is_hot(&f[found.header])
            && let trips = f[found.header].frequency / f[entry].frequency
            && let Some(plan) = plan(f, found, trips, isa)
        {
            strip::build(f, entry, found.header, plan);
            changed = true;
        }
    }
    if changed {
        clean_up(f);
    }
    changed
}

/// `trips` is an estimate, for each time that the loop is entered.
fn plan(f: &mut Function, found: &Loop, trips: f32, isa: Isa) -> Option<Plan> {
    let trace = Trace::new(f, found).filter(|_| trips > FEW_TRIPS)?;
    if trace.poll.is_none() || is_short(f, &trace) || !strip::can_guard(f, &trace) {
        return None;
    }
    let translation = (0..4).find_map(|lane| lanes::translate(f, &trace, lane))?;
    let Translation { vector_loop, places, scalars } = &translation;
    let is_fit = !places.is_empty()
        && places.len() + scalars.len() <= MAX_OPERANDS
        && (!vector_loop.can_stop()
            || is_sound_search(f, &trace) && (trips > MANY_TRIPS || is_long_search(f, &trace)));
    let strip = backend::trips_between_polls(isa, vector_loop).filter(|_| is_fit)?;
    (strip >= MIN_TRIPS as u32).then_some(Plan { trace, translation, strip })
}

fn is_short(f: &Function, trace: &Trace) -> bool {
    trace.params.iter().any(|&param| match (trace.role(param), f[param].fact) {
        (Role::Stepping(step), Fact { low, high, .. }) => {
            high - low < step.abs() * i64::from(MIN_TRIPS)
        }
        _ => false,
    })
}

/// A test of an element against a fixed value bounds that value, and a later check may have been
/// removed for that reason. So nothing that needs a check may run ahead of such a test.
fn is_sound_search(f: &Function, trace: &Trace) -> bool {
    let varies = |values: &[Value]| values.iter().any(|&it| trace.role(it) == Role::Varying);
    let has_unknown = |values: &[Value]| {
        values.iter().any(|&it| trace.role(it) == Role::Fixed && !f[it].op.floats())
    };
    let (mut has_mixed, mut has_learnt) = (false, false);
    trace.items.iter().all(|item| match item {
        Item::Test { of, .. } => {
            has_mixed |= varies(of) && has_unknown(of);
            has_learnt |= varies(of) && has_mixed;
            true
        }
        Item::Instruction { value, args } => match f[*value].op {
            Op::Load(_) | Op::Store(_) | Op::Binary(Binary::Div | Binary::Rem) => !has_learnt,
            _ => {
                has_mixed |= varies(args) && has_unknown(args);
                true
            }
        },
    })
}

/// Most searches end within a few elements, when vectors would cost more than they save. Those that
/// copy, or that read raw memory as the library's bulk operations do, tend to go on.
fn is_long_search(f: &Function, trace: &Trace) -> bool {
    trace.accesses(f).any(|(value, access, _)| f[value].ty.is_none() || access.alias == Alias::Any)
}
