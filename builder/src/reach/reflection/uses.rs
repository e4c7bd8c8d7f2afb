//! What the program can do by reflection: the methods of `ibrik.vm.reflect.Uses` that are live.

use super::super::{Analysis, Site, Why};
use crate::BuildError;
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::link::Universe;

const CLASS: &str = "ibrik/vm/reflect/Uses";

macro_rules! uses {
    ($($variant:ident = $method:literal,)*) => {
        #[derive(Clone, Copy)]
        pub enum Use { $($variant),* }

        const METHODS: &[&str] = &[$($method),*];
    };
}

uses! {
    ListsFields = "listsFields",
    ListsMethods = "listsMethods",
    ListsConstructors = "listsConstructors",
    ListsRecordComponents = "listsRecordComponents",
    ListsNestedClasses = "listsNestedClasses",
    ListsParameters = "listsParameters",
    FindsEnclosingMethods = "findsEnclosingMethods",
    ReadsSignatures = "readsSignatures",
    ReadsAnnotations = "readsAnnotations",
    ReadsFields = "readsFields",
    WritesFields = "writesFields",
    WritesConstants = "writesConstants",
    Invokes = "invokes",
    InvokesDirectly = "invokesDirectly",
    Constructs = "constructs",
    Allocates = "allocates",
    MakesProxies = "makesProxies",
    AsksForCaller = "asksForCaller",
    AsksForClassesOfFrames = "asksForClassesOfFrames",
    Serializes = "serializes",
    Deserializes = "deserializes",
}

/// For each use, the first call of its method.
#[derive(Default)]
pub struct Uses([Option<Site>; METHODS.len()]);

impl Uses {
    pub fn has(&self, what: Use) -> bool {
        self.site(what).is_some()
    }

    pub(super) fn site(&self, what: Use) -> Option<Site> {
        self.0[what as usize]
    }

    /// It only ever rises, so it tells whether anything has changed.
    pub(super) fn count(&self) -> usize {
        self.0.iter().flatten().count()
    }
}

pub(super) fn markers(universe: &mut Universe) -> Result<Vec<MethodId>, BuildError> {
    let class = universe.load(CLASS).map_err(|error| BuildError::Library(error.to_string()))?;
    let find = |name: &&str| {
        let missing = || BuildError::Library(format!("{CLASS} has no {name}"));
        universe.declared_method(class, name, "()V").ok_or_else(missing)
    };
    METHODS.iter().map(find).collect()
}

impl Analysis<'_> {
    pub(super) fn note_uses(&mut self) {
        for (site, &marker) in self.reach.reflection.uses.0.iter_mut().zip(&self.search.markers) {
            if let Some(Why::Code(call)) = self.reach.methods[marker].why {
                *site = Some(call);
            }
        }
    }
}
