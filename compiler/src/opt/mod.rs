//! The optimizer: the passes over the IR, and their order.
//!
//! Passes keep Java's semantics exactly, with one licence: an allocation may be late or vanish, and
//! with it the place where memory runs out.

mod binding;
mod cleanup;
mod detour;
mod duplicate;
mod escape;
mod guard;
mod inline;
mod locks;
mod loops;
mod select;
mod simplify;
mod sink;
mod speculate;
#[cfg(test)]
mod tests;

pub(crate) use cleanup::clean_up;
pub(crate) use simplify::fold_integers;

use crate::ir::{BlockData, Cfg, Function, Loops, estimate_frequencies, verify};
use crate::vector::vectorize;
use crate::view::{MethodTraits, View};
use crate::{CompileError, Goal, Options, lower};
use alloc::format;
use ibrik_image::Isa;
use inline::{Appetite, Inliner};
use simplify::{Findings, simplify};

/// How often objects that others held are given their own chance to go.
const ESCAPE_ROUNDS: u32 = 5;

/// Where in a method speed is worth code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heat {
    /// Nowhere, not even a little.
    Frugal,
    /// A little, in loops and for small methods that are called often.
    Thrifty,
    Cool,
    InLoops,
    Hot,
    /// Hot, and the profile tells where.
    Profiled,
}

impl Heat {
    fn of(f: &Function, traits: MethodTraits, options: &Options) -> Heat {
        // On a microcontroller size is the default goal, and most of the code is the library's.
        let is_own = options.isa.is_thumb() && !traits.contains(MethodTraits::PLATFORM);
        match (traits.contains(MethodTraits::HOT), &f.context) {
            _ if traits.contains(MethodTraits::COUNTED) => Heat::Frugal,
            _ if options.goal == Goal::Size && is_own => Heat::Thrifty,
            _ if options.goal == Goal::Size => Heat::Frugal,
            _ if traits.contains(MethodTraits::DEBUGGABLE) => Heat::Cool,
            (true, Some(_)) => Heat::Profiled,
            (true, None) => Heat::Hot,
            (false, None) if !traits.contains(MethodTraits::PLATFORM) => Heat::InLoops,
            (false, _) => Heat::Cool,
        }
    }

    fn reaches(self, block: &BlockData) -> bool {
        !block.is_cold && (self >= Heat::Hot || self == Heat::InLoops && block.loop_depth > 0)
    }

    /// How many levels of calls are inlined, at most.
    fn rounds(self) -> u32 {
        match self {
            Heat::Frugal => 2,
            Heat::Thrifty | Heat::Cool => 3,
            Heat::InLoops | Heat::Hot => 10,
            Heat::Profiled => 24,
        }
    }
}

struct Pipeline<'a> {
    f: &'a mut Function,
    view: &'a dyn View,
    options: &'a Options,
    inliner: Inliner<'a>,
}

/// Takes a function from the front end to the form that a back end expects.
pub fn optimize(f: &mut Function, view: &dyn View, options: &Options) -> Result<(), CompileError> {
    let traits = view.method(f.method).traits;
    let heat = Heat::of(f, traits, options);
    let mut pipeline =
        Pipeline { f, view, options, inliner: Inliner::new(view, options, traits, heat) };
    pipeline.pass("translation", |f, _| tidy_translation(f))?;
    if traits.contains(MethodTraits::DEBUGGABLE) {
        pipeline.inline_required()?;
    } else {
        pipeline.inline(heat.rounds())?;
        pipeline.remove_objects(heat)?;
    }

    let has_loops = pipeline.pass("poll placement", |f, _| loops::place_polls(f))?;
    if traits.contains(MethodTraits::STOPPABLE) {
        pipeline.pass("poll attribution", loops::attribute_polls)?;
    }
    if has_loops
        && heat > Heat::Cool
        && pipeline.pass("vectorization", |f, view| {
            vectorize(f, view, options.isa, |it| heat.reaches(it))
        })?
    {
        pipeline.simplify()?;
    }
    if has_loops
        && pipeline
            .pass("loop splitting", |f, view| loops::split_loops(f, view, heat, options.isa))?
    {
        pipeline.settle()?;
    }
    let mut changed = heat > Heat::Cool
        && pipeline.pass("division", |f, view| divide(f, view, heat, options.isa))?;
    changed |= pipeline.expand()?;
    if has_loops && heat > Heat::Frugal {
        changed |= pipeline.pass("rotation", loops::rotate_loops)?;
    }
    if changed {
        pipeline.settle()?;
    }
    pipeline.pass("if-conversion", |f, _| select::convert_branches(f))?;
    pipeline.pass("lowering", |f, view| lower::finish(f, view, options.isa))
}

impl Pipeline<'_> {
    fn pass<T>(
        &mut self,
        name: &str,
        run: impl FnOnce(&mut Function, &dyn View) -> T,
    ) -> Result<T, CompileError> {
        let result = run(self.f, self.view);
        self.check(name).map(|()| result)
    }

    fn check(&self, pass: &str) -> Result<(), CompileError> {
        match self.options.verify.then(|| verify(self.f)) {
            Some(Err(errors)) => {
                let mut shown = self.f.clone();
                shown.order_blocks();
                Err(CompileError::Internal(format!("after {pass}:\n{errors}\n{shown}")))
            }
            _ => Ok(()),
        }
    }

    fn simplify(&mut self) -> Result<Findings, CompileError> {
        self.pass("simplification", simplify)
    }

    /// Simplifies again while that is likely to help.
    fn settle(&mut self) -> Result<(), CompileError> {
        for _ in 0..3 {
            if !self.simplify()?.is_unsettled {
                break;
            }
        }
        Ok(())
    }

    fn inline_once(
        &mut self,
        findings: &mut Findings,
        appetite: Appetite,
    ) -> Result<bool, CompileError> {
        let changed = self.inliner.round(self.f, findings, appetite)?;
        if changed {
            self.pass("inlining", |f, _| clean_up(f))?;
        }
        Ok(changed)
    }

    fn inline(&mut self, rounds: u32) -> Result<(), CompileError> {
        for _ in 0..rounds {
            let mut findings = self.simplify()?;
            let mut changed = self.inline_once(&mut findings, Appetite::Full)?;
            changed |= self.pass("scalar replacement", |f, _| escape::replace_scalars(f))?;
            if !changed && !findings.is_unsettled {
                return Ok(());
            }
        }
        self.settle()
    }

    /// What must wait until the calls that will be inlined are: an object is not known to escape before.
    fn remove_objects(&mut self, heat: Heat) -> Result<(), CompileError> {
        if self.pass("lock elision", locks::elide_locks)? {
            self.settle()?;
        }
        let has_fallbacks = |f: &Function| f.layout.iter().any(|&it| guard::is_fallback(f, it));
        let wants_detours = heat == Heat::Profiled || heat > Heat::Cool && has_fallbacks(self.f);
        if wants_detours && self.pass("detours", detour::add_detours)? {
            self.inline(Heat::Cool.rounds())?;
        }
        for _ in (0..ESCAPE_ROUNDS).filter(|_| heat > Heat::Cool) {
            let mut changed = self.pass("merged objects", escape::split_merges)?;
            changed |=
                self.pass("late allocation", |f, view| escape::delay_allocations(f, view, heat))?;
            if !changed {
                break;
            }
            self.pass("scalar replacement", |f, _| escape::replace_scalars(f))?;
            self.inline(Heat::Frugal.rounds())?;
        }
        let boxes = self.pass("boxing", |f, _| escape::make_boxes(f))?;
        if boxes > 0 && heat > Heat::Cool {
            self.inliner.allow(boxes);
            self.inline(1)?;
        }
        Ok(())
    }

    /// A call with one target is still bound, since it has no table.
    fn inline_required(&mut self) -> Result<(), CompileError> {
        let findings = &mut Findings::default();
        binding::bind_calls(self.f, &mut self.inliner, findings, Appetite::Trivial)?;
        self.pass("binding", |f, _| clean_up(f))?;
        while self.inline_once(&mut Findings::default(), Appetite::Required)? {}
        self.settle()
    }

    /// Returns whether the result is worth simplifying.
    fn expand(&mut self) -> Result<bool, CompileError> {
        let mut changed = false;
        // The helpers that expansion calls are Java, and may bring more to expand.
        while lower::expand(self.f, self.view, self.options.dispatch)? {
            self.pass("expansion", |f, _| clean_up(f))?;
            while self.inline_once(&mut Findings::default(), Appetite::Required)? {}
            changed = true;
        }
        Ok(changed)
    }
}

fn divide(f: &mut Function, view: &dyn View, heat: Heat, isa: Isa) -> bool {
    estimate(f, view);
    let changed = lower::multiply_by_reciprocals(f, isa, |block| heat.reaches(block));
    if changed {
        clean_up(f);
    }
    changed
}

/// What must be done while a method is still as its bytecode has it.
fn tidy_translation(f: &mut Function) {
    clean_up(f);
    sink::sink_allocations(f);
}

/// Analyses the control flow, and sets the blocks' frequencies.
pub(crate) fn estimate(f: &mut Function, view: &dyn View) -> (Cfg, Loops) {
    let cfg = Cfg::new(f);
    let loops = Loops::new(f, &cfg);
    estimate_frequencies(f, view, &cfg, &loops);
    (cfg, loops)
}
