//! The optimizer: the passes over the IR, and their order.
//!
//! Passes keep Java's semantics exactly, with one licence: an allocation may be late or vanish, and
//! with it the place where memory runs out.

mod binding;
mod cleanup;
mod duplicate;
mod escape;
mod inline;
mod loops;
mod select;
mod simplify;
mod sink;

pub(crate) use cleanup::clean_up;

use crate::ir::{BlockData, Cfg, Function, Loops, estimate_frequencies, verify};
use crate::vector::vectorize;
use crate::view::{MethodTraits, View};
use crate::{CompileError, Options, lower};
use alloc::format;
use inline::{Appetite, Inliner};
use simplify::{Findings, simplify};

/// How many levels of calls are inlined, at most.
const HOT_ROUNDS: u32 = 10;
const COOL_ROUNDS: u32 = 3;

/// Where in a method speed is worth code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heat {
    Cool,
    InLoops,
    Hot,
}

impl Heat {
    fn of(traits: MethodTraits) -> Heat {
        if traits.contains(MethodTraits::HOT) {
            Heat::Hot
        } else if traits.contains(MethodTraits::PLATFORM) {
            Heat::Cool
        } else {
            Heat::InLoops
        }
    }

    fn reaches(self, block: &BlockData) -> bool {
        !block.is_cold && (self == Heat::Hot || self == Heat::InLoops && block.loop_depth > 0)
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
    let heat = Heat::of(view.method(f.method).traits);
    let is_hot = heat != Heat::Cool;
    let mut pipeline = Pipeline { f, view, options, inliner: Inliner::new(view, options, heat) };
    pipeline.pass("translation", |f, _| tidy_translation(f))?;
    if view.method(pipeline.f.method).traits.contains(MethodTraits::DEBUGGABLE) {
        pipeline.inline_required()?;
    } else {
        pipeline.inline(if is_hot { HOT_ROUNDS } else { COOL_ROUNDS })?;
    }

    let has_loops = pipeline.pass("poll placement", |f, _| loops::place_polls(f))?;
    if has_loops
        && is_hot
        && pipeline.pass("vectorization", |f, view| {
            vectorize(f, view, options.isa, |it| heat.reaches(it))
        })?
    {
        pipeline.simplify()?;
    }
    if has_loops
        && pipeline.pass("loop splitting", |f, view| loops::split_loops(f, view, is_hot))?
    {
        pipeline.settle()?;
    }
    let mut changed = pipeline.expand()?;
    if has_loops {
        changed |= pipeline.pass("rotation", loops::rotate_loops)?;
    }
    if changed {
        pipeline.settle()?;
    }
    pipeline.pass("if-conversion", |f, _| select::convert_branches(f))?;
    pipeline.pass("lowering", lower::finish)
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

    fn inline_required(&mut self) -> Result<(), CompileError> {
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
