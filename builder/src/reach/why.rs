//! Why something is in the image: the first thing that needed it, and so on back to the runtime.

use super::{Reach, Site};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, FieldId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Why {
    /// The kernel or the compiler needs it.
    Runtime,
    /// A live instruction names it.
    Code(Site),
    /// A call selects it for a receiver of this class.
    Dispatch(Site, ClassId),
    /// The record or the initialization of this class needs it.
    Class(ClassId),
    /// It is the snapshot's value of this static field.
    Static(FieldId),
    /// This snapshot object refers to it, or is an instance of it.
    Object(ObjectRef),
    /// This call could find it by reflection.
    Lookup(Site),
    /// `--keep` names it.
    Kept,
}

impl Reach {
    /// `why`, the reason for that, and so on. Each was known before the one it explains, so the
    /// chain ends.
    pub fn chain(&self, why: Why) -> impl Iterator<Item = Why> + '_ {
        std::iter::successors(Some(why), |&why| match why {
            Why::Runtime | Why::Kept => None,
            Why::Code(site) | Why::Dispatch(site, _) | Why::Lookup(site) => {
                self.methods[site.method].why
            }
            Why::Class(class) => self.classes[class].why,
            Why::Static(field) => self.fields[field].read,
            Why::Object(object) => self.objects.get(&object).copied(),
        })
    }

    /// One warning for each link error of the application's code. Code that is kept only in case
    /// reflection asks for it gets none: a library is full of what needs optional libraries.
    pub fn warnings(&self, universe: &Universe) -> Vec<String> {
        let describe = |(error, &site)| {
            let sites = self.chain(Why::Code(site)).filter_map(|why| match why {
                Why::Code(site) | Why::Dispatch(site, _) => Some(site),
                _ => None,
            });
            let shown = sites.filter(|site| !universe[universe[site.method].class].is_trusted());
            let mut steps: Vec<String> = shown.map(|site| site.display(universe)).collect();
            steps.reverse();
            if steps.is_empty() {
                steps.push(site.display(universe));
            }
            let (steps, note) = (steps.join(" -> "), crate::newer_api::note(universe, error, site));
            let note = note.unwrap_or_default();
            format!("if this path runs, it throws {error}\n  reached by: {steps}{note}")
        };
        let is_certain = |(_, site): &(_, &Site)| {
            !self.chain(Why::Code(**site)).any(|why| matches!(why, Why::Lookup(_)))
        };
        let idle = self.reflection.idle_patterns.iter().map(|pattern| {
            format!(
                "--keep {pattern} matches nothing\n  help: a nested class is written Outer$Inner"
            )
        });
        self.problems.iter().filter(is_certain).map(describe).chain(idle).collect()
    }
}

impl Site {
    /// As in a stack trace: `Main.report(Main.java:31)`.
    pub fn display(self, universe: &Universe) -> String {
        let method = &universe[self.method];
        let line = method.code.as_ref().and_then(|code| code.line_at(self.pc));
        let place = match (universe.source_file(self.method), line) {
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.to_string(),
            (None, _) => "Unknown Source".into(),
        };
        format!("{}.{}({place})", universe[method.class].binary_name(), method.name)
    }
}
