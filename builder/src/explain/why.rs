//! Why a class or a method is in the image, and why a class is initialized on the board.

use super::{Explanation, best_matches};
use crate::program::Program;
use crate::reach::Why;
use crate::snapshot::Initialization;
use ibrik_compiler::backend::output::Symbol;
use ibrik_runtime_core::ClassId;
use serde::Serialize;
use std::fmt;

#[derive(Serialize)]
pub struct Reason {
    pub name: String,
    /// Reads on from the name.
    pub state: String,
    /// The first thing that needed it, then what needed that, and so on.
    pub chain: Vec<Step>,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Runtime,
    Code { at: String },
    Dispatch { at: String, receiver: String },
    Class { class: String },
    Static { field: String },
    Object { class: String },
    Lookup { at: String },
    Keep,
}

impl Explanation {
    /// One reason for each class that `query` names, or else for each method.
    pub fn why(&self, query: &str) -> Vec<Reason> {
        let Program { universe, reach, .. } = &self.program;
        let classes = self.classes_named(query);
        if !classes.is_empty() {
            return classes.into_iter().map(|class| self.why_class(class)).collect();
        }
        let reached = reach.methods.iter().filter_map(|(method, it)| Some((method, it.why?)));
        let methods = best_matches(query, reached, |&(method, _)| universe.display_method(method));
        let explain = |(method, why)| {
            let state = match self.places.get(&Symbol::Method(method)) {
                Some((_, code)) => format!("is compiled to {} bytes", code.bytes),
                None => "is reached, but every call of it was inlined or folded".into(),
            };
            Reason { name: universe.display_method(method), state, chain: self.chain(Some(why)) }
        };
        methods.into_iter().map(explain).collect()
    }

    /// For each class that `query` names, where it is initialized and why there.
    pub fn why_initialized(&self, query: &str) -> Vec<Reason> {
        let Program { snapshot, reach, .. } = &self.program;
        let explain = |class: ClassId| {
            let why = reach.classes[class].initialized_on_board;
            let state = match (why, snapshot.initialization(class)) {
                (None, Some(Initialization::Done)) => "was initialized at build time".into(),
                (None, _) => "needs no initialization on the board".into(),
                (_, Some(Initialization::OnBoard(cause))) => {
                    format!("is initialized on the board because {cause}")
                }
                _ => "is initialized on the board".into(),
            };
            Reason { name: self.class_name(class), state, chain: self.chain(why) }
        };
        self.classes_named(query).into_iter().map(explain).collect()
    }

    fn why_class(&self, class: ClassId) -> Reason {
        let Program { universe, reach, .. } = &self.program;
        let of_methods =
            || universe[class].methods().filter_map(|method| reach.methods[method].why);
        let (state, why) = match &reach.classes[class] {
            it if it.instantiated.is_some() => ("has instances", it.instantiated),
            it if it.why.is_some() => ("is used, but has no instances of its own", it.why),
            _ => (
                "has methods that are called",
                of_methods().min_by_key(|&it| reach.chain(it).count()),
            ),
        };
        Reason { name: self.class_name(class), state: state.into(), chain: self.chain(why) }
    }

    fn chain(&self, why: Option<Why>) -> Vec<Step> {
        let Program { universe, snapshot, reach, .. } = &self.program;
        let step = |why| match why {
            Why::Runtime => Step::Runtime,
            Why::Code(site) => Step::Code { at: site.display(universe) },
            Why::Dispatch(site, class) => {
                Step::Dispatch { at: site.display(universe), receiver: self.class_name(class) }
            }
            Why::Lookup(site) => Step::Lookup { at: site.display(universe) },
            Why::Kept => Step::Keep,
            Why::Class(class) => Step::Class { class: self.class_name(class) },
            Why::Static(field) => Step::Static { field: universe.display_field(field) },
            Why::Object(object) => {
                Step::Object { class: self.class_name(snapshot.class_of(object)) }
            }
        };
        let mut steps: Vec<Step> =
            why.into_iter().flat_map(|why| reach.chain(why)).map(step).collect();
        steps.dedup();
        steps
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Runtime => write!(f, "for the runtime"),
            Step::Code { at } => write!(f, "at {at}"),
            Step::Dispatch { at, receiver } => write!(f, "at {at}, for a receiver of {receiver}"),
            Step::Lookup { at } => write!(f, "for reflection at {at}"),
            Step::Keep => write!(f, "for --keep"),
            Step::Class { class } => write!(f, "for the class {class}"),
            Step::Static { field } => write!(f, "in the static field {field}"),
            Step::Object { class } => write!(f, "in a snapshot object of {class}"),
        }
    }
}
