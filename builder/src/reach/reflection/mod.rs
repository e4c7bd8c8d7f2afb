//! What the program can meet by reflection. `docs/reflection.md` gives the policy.
//!
//! Two things decide it. A call that looks something up says *which* classes and members are wanted
//! ([`lookups`]), and the overlay's live code says *what for* ([`uses`]). A member is kept only when
//! it is both wanted and usable ([`members`]), and is then called or accessed with nothing known of
//! its arguments or its value. A class in the catalog brings with it whatever its description names.
//!
//! All of this runs in rounds, each when the rest of the analysis has come to a stop. So whatever
//! plain code reaches has plain code as its reason.

mod classes;
mod generated;
mod lookups;
mod members;
mod mentions;
mod open;
mod options;
mod platform;
mod proxies;
mod serialization;
mod uses;

pub use mentions::{is_shown, shown_fields, shown_methods};
pub use options::{Inventory, Options, Pattern, Scope};
pub use uses::{Use, Uses};

use super::{Analysis, Site, Why};
use crate::BuildError;
use crate::side_table::SideTable;
use ibrik_classfile::{JavaString, Name};
use ibrik_compiler::view::SelectorId;
use ibrik_runtime_core::link::{LinkError, Loader, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId, Set, SignatureId};
use lookups::Lookup;
use std::collections::{BTreeMap, BTreeSet};

/// What goes into the catalog.
#[derive(Default)]
pub struct Reflection {
    pub uses: Uses,
    /// The classes of the catalog.
    pub exposed: Vec<ClassId>,
    pub classes: SideTable<ClassId, Exposure>,
    pub methods: BTreeMap<MethodId, Callable>,
    /// Those whose values can be got.
    pub fields: BTreeSet<FieldId>,
    /// The classes that exist but do not link, by binary name.
    pub broken: BTreeMap<String, LinkError>,
    /// The hash codes of the names that are no class's of the catalog, and yet some class's.
    pub left_out: BTreeSet<i32>,
    /// What every proxy class extends, if there can be one.
    pub proxy_parent: Option<ClassId>,
    /// The patterns of `--keep` that match nothing.
    pub idle_patterns: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// `None` if the class is not in the catalog.
    pub why: Option<Why>,
    pub lists: Lists,
    pub is_proxyable: bool,
    /// The application names its `Class`: by a literal, in a declaration, or to `--keep`.
    pub is_named: bool,
    /// How many of the lookups of any class have been applied to it.
    lookups_applied: usize,
    /// What had been asked for when its description was last searched for other classes.
    searched: Option<(Lists, usize, bool)>,
    /// What [`Uses::count`] gave when it was last readied for serialization.
    serialized: usize,
}

/// Which of its members a class's description lists.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Lists {
    pub fields: bool,
    pub methods: bool,
    pub constructors: bool,
}

/// How reflection runs a method or a constructor.
#[derive(Clone, Copy)]
pub struct Callable {
    /// The generated method that makes calls of this shape.
    pub shape: MethodId,
    pub entry: Option<Entry>,
    /// Whether it can also be called whatever overrides it.
    pub directly: bool,
}

#[derive(Clone, Copy)]
pub enum Entry {
    Direct,
    Dispatched(SelectorId),
}

/// The state of the search.
pub(super) struct Search<'a> {
    options: &'a Options,
    inventory: &'a Inventory<'a>,
    markers: Vec<MethodId>,
    /// The tables of `Catalog`, in the order of [`crate::catalog::TABLES`].
    tables: Vec<FieldId>,
    /// Whether this round has found anything.
    has_grown: bool,
    known_lookups: Set<Lookup>,
    new_lookups: Vec<(Lookup, Site)>,
    /// Those whose class is not a constant.
    wide_lookups: Vec<(Lookup, Site)>,
    new_patterns: Vec<(Pattern, Why)>,
    /// Where the application first asks for a class whose name is not a constant.
    any_name: Option<Site>,
    /// Where it first asks for a proxy.
    any_proxy: Option<Site>,
    has_searched_class_path: bool,
    has_searched_for_serializable: bool,
    hints: Hints,
    wanted: members::Wanted,
    shapes: Map<String, Option<MethodId>>,
    forwarders: Map<SignatureId, MethodId>,
}

/// What the application's live code shows of the JDK's parts that it might reflect on.
#[derive(Default)]
struct Hints {
    /// Its string constants that have yet to be entered in `words`.
    new_strings: Vec<JavaString>,
    words: Set<Name>,
    /// Those that have yet to be tried as the names of classes.
    class_names: Vec<Name>,
    /// Initializers that ran at build time, whose constants the analysis has not met.
    initializers: Vec<MethodId>,
    called: Set<MethodId>,
    /// The classes that declare those methods, or that the calls name.
    used: Set<ClassId>,
    /// Its own classes that call a caller-sensitive method.
    callers: BTreeSet<ClassId>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        universe: &mut Universe,
        options: &'a Options,
        inventory: &'a Inventory<'a>,
    ) -> Result<Self, BuildError> {
        Ok(Search {
            options,
            inventory,
            markers: uses::markers(universe)?,
            tables: crate::catalog::tables(universe)?,
            has_grown: false,
            known_lookups: Set::default(),
            new_lookups: Vec::new(),
            wide_lookups: Vec::new(),
            new_patterns: options.keep.iter().map(|it| (it.clone(), Why::Kept)).collect(),
            any_name: None,
            any_proxy: None,
            has_searched_class_path: false,
            has_searched_for_serializable: false,
            hints: Hints::default(),
            wanted: members::Wanted::default(),
            shapes: Map::default(),
            forwarders: Map::default(),
        })
    }
}

impl Analysis<'_> {
    /// One round. Says whether it found anything.
    pub(super) fn grow_reflection(&mut self) -> bool {
        self.note_uses();
        for (pattern, why) in std::mem::take(&mut self.search.new_patterns) {
            self.apply_pattern(&pattern, why);
        }
        for (lookup, site) in std::mem::take(&mut self.search.new_lookups) {
            self.apply_lookup(lookup, site);
        }
        if self.reach.reflection.uses.count() > 0 || self.search.any_name.is_some() {
            self.read_hints();
            self.find_unnamed_classes();
            self.expose_classes_in_sight();
            self.ready_serializable_classes();
        }
        // The list grows meanwhile, as one description leads to the next.
        let mut next = 0;
        while let Some(&class) = self.reach.reflection.exposed.get(next) {
            self.apply_wide_lookups(class);
            self.ready_for_proxies(class);
            self.expose_mentions(class);
            next += 1;
        }
        self.keep_wanted_members();
        self.open_tables();
        std::mem::take(&mut self.search.has_grown)
    }

    /// A table that will not be null must not be taken for it.
    fn open_tables(&mut self) {
        let filled = crate::catalog::filled_tables(&self.reach.reflection);
        for (field, _) in self.search.tables.clone().into_iter().zip(filled).filter(|it| it.1) {
            if !self.reach.fields[field].written_late {
                self.write_unknown(field);
                self.see_class(self.known.class_array, Why::Runtime);
                self.search.has_grown = true;
            }
        }
    }

    fn is_application(&self, class: ClassId) -> bool {
        self.universe[class].loader == Loader::Application
    }

    fn exposure(&mut self, class: ClassId) -> &mut Exposure {
        &mut self.reach.reflection.classes[class]
    }

    /// The reason that a use gives, if the program has that use.
    fn used(&self, what: Use) -> Option<Why> {
        self.reach.reflection.uses.site(what).map(Why::Lookup)
    }

    /// The class itself, then its superclasses and all its interfaces.
    fn with_supertypes(&self, class: ClassId) -> Vec<ClassId> {
        let interfaces = self.universe[class].all_interfaces.iter().copied();
        self.universe.ancestry(class).chain(interfaces).collect()
    }
}
