//! Answers questions about a finished build, for `ibrik inspect`, `size`, `why`, `disasm` and
//! `--heap-dump`.
//!
//! Each answer is plain data in Java's names; its field names are the keys of `--json`. Nothing
//! here affects the image.

mod class;
mod heap_dump;
mod ir;
mod names;
mod replay;
mod size;
mod why;

pub use class::ClassReport;
pub use heap_dump::HeapCapture;
pub use names::best_matches;
pub use size::{Item, SectionSize, items, sections};
pub use why::{Reason, Step};

use crate::contents::Contents;
use crate::layout::Places;
use crate::profile::{self, Recording};
use crate::program::Program;
use crate::reach::Site;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::Address;
use ibrik_runtime_core::{ClassId, MethodId};
use std::collections::BTreeSet;

/// What the builder knew when it had finished.
pub struct Explanation {
    pub(crate) program: Program,
    pub(crate) contents: Contents,
    pub(crate) places: Places,
    pub(crate) options: ibrik_compiler::Options,
}

impl Explanation {
    /// What a build with counters sent as it exited, and whether it had room for every count.
    /// `None` if that is malformed.
    pub fn profile(&self, counts: &[u8]) -> Option<(Recording, bool)> {
        profile::capture(&self.program, &self.places, counts)
    }

    /// For the method whose code begins at `start`: each address at which the source position
    /// changes, with the frames there, innermost first.
    pub fn positions(&self, start: Address) -> Vec<(Address, Vec<String>)> {
        let mut methods = self.contents.methods.iter();
        let found = methods.find(|&(&id, _)| self.address(Symbol::Method(id)) == Some(start));
        let Some((_, compiled)) = found else { return Vec::new() };
        let frames = |index: u32| {
            let position = |index: u32| compiled.positions[index as usize];
            std::iter::successors(Some(position(index)), |inner| inner.caller.map(position))
                .map(|it| Site { method: it.method, pc: it.pc }.display(&self.program.universe))
                .collect()
        };
        let mut changes: Vec<_> =
            compiled.lines.iter().map(|&(offset, index)| (start + offset, frames(index))).collect();
        changes.dedup_by(|later, earlier| later.1 == earlier.1);
        changes
    }

    /// Where the compiled methods begin that hold an inlined copy of a method that `query` names.
    pub fn inliners(&self, query: &str) -> Vec<Address> {
        let universe = &self.program.universe;
        let methods = || self.contents.methods.iter();
        let bodies: BTreeSet<MethodId> =
            methods().flat_map(|(_, it)| &it.positions).map(|it| it.method).collect();
        let wanted = best_matches(query, bodies, |&method| universe.display_method(method));
        let hosts = methods().filter(|(_, compiled)| {
            compiled.positions.iter().any(|it| wanted.contains(&it.method))
        });
        hosts.filter_map(|(&host, _)| self.address(Symbol::Method(host))).collect()
    }

    fn address(&self, symbol: Symbol) -> Option<Address> {
        self.places.get(&symbol).map(|(_, span)| span.start)
    }

    fn class_name(&self, class: ClassId) -> String {
        self.program.universe[class].display_name()
    }

    /// The classes that `query` names, among those that the program reaches.
    fn classes_named(&self, query: &str) -> Vec<ClassId> {
        let Program { universe, reach, .. } = &self.program;
        let is_reached = |&class: &ClassId| {
            reach.classes[class].why.is_some()
                || universe[class].methods().any(|it| reach.methods[it].why.is_some())
        };
        best_matches(query, universe.classes().filter(is_reached), |&class| self.class_name(class))
    }
}
