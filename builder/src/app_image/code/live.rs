//! Which of an app's methods get machine code: those that its own classes can reach.
//!
//! A jar of libraries has many times more, and the line to the board is slow. This is only a rapid type
//! analysis, blind to reflection. What it misses is interpreted, and compiled on the board if it is hot.

use super::calls::Calls;
use super::load::{App, supertypes};
use ibrik_classfile::descriptor;
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, Map, MethodId, Set};

pub type Live = Set<MethodId>;

/// The app's own classes are those in the package of its main class, and below that.
pub fn is_own(class: &str, main_class: &str) -> bool {
    let below = descriptor::package(class).strip_prefix(descriptor::package(main_class));
    below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn methods(app: &App, calls: &Calls, main_class: &str) -> Live {
    let universe = &app.linker.universe;
    let mut search = Search {
        universe,
        calls,
        pending: Vec::new(),
        waiting: Map::default(),
        made: Set::default(),
    };
    for class in app.classes.iter().filter(|it| is_own(&universe[it.id].name, main_class)) {
        search.pending.extend(universe[class.id].methods());
        search.make(class.id);
    }
    let mut live = Live::default();
    while let Some(method) = search.pending.pop() {
        if app.has(method) && live.insert(method) {
            search.follow(method);
        }
    }
    live
}

struct Search<'a> {
    universe: &'a Universe,
    calls: &'a Calls,
    pending: Vec<MethodId>,
    /// The targets of dispatched calls, until their class has an instance.
    waiting: Map<ClassId, Set<MethodId>>,
    /// The types that have instances.
    made: Set<ClassId>,
}

impl Search<'_> {
    fn follow(&mut self, method: MethodId) {
        let universe = self.universe;
        let ancestry = universe.ancestry(universe[method].class);
        self.pending.extend(ancestry.filter_map(|it| universe[it].initializer()));
        let Some(uses) = self.calls.uses.get(&method) else { return };
        self.pending.extend(&uses.direct);
        uses.made.iter().for_each(|&class| self.make(class));
        for &target in &uses.dispatched {
            match universe[target].class {
                class if self.made.contains(&class) => self.pending.push(target),
                class => _ = self.waiting.entry(class).or_default().insert(target),
            }
        }
    }

    fn make(&mut self, class: ClassId) {
        let universe = self.universe;
        for class in supertypes(universe, class) {
            if self.made.insert(class) {
                self.pending.extend(self.waiting.remove(&class).unwrap_or_default());
                self.pending.extend(
                    universe[class].methods().filter(|it| self.calls.callbacks.contains(it)),
                );
            }
        }
    }
}

#[test]
fn own_classes_are_those_of_the_main_class_s_package_and_below() {
    let own = |main| ["A", "com/acme/A", "com/acme/io/A", "com/acmes/A"].map(|it| is_own(it, main));
    assert_eq!(own("com/acme/Main"), [false, true, true, false]);
    assert_eq!(own("Main"), [true, false, false, false]);
}
