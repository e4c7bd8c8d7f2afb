//! The heap snapshot: what class initializers leave behind when they run at build time.
//!
//! Objects lie in an arena in the target's layout, except that an object's first word is its
//! [`ClassId`]. Nothing is ever freed; the image takes only what is reachable.
//!
//! No program can tell that a class was initialized early. `transaction` runs each initializer and
//! undoes it if it fails, `rules` says what one may read and write, and `natives` answers for the
//! board. Nothing here looks at the build machine.

mod heap;
mod inputs;
mod mirror;
mod named_fields;
mod natives;
mod reason;
mod rules;
mod strings;
#[cfg(test)]
mod tests;
mod transaction;
mod world;

pub use inputs::{Includes, Inputs};
pub use reason::Reason;

use crate::{Assertions, BuildError};
use heap::{Heap, Tenure};
use ibrik_classfile::{JavaString, Kind};
use ibrik_image::Arena;
use ibrik_image::kernel::HOOK_CLASS;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::interpreter::{Value, element_offset};
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId};
use mirror::Mirrors;
use named_fields::NamedFields;
use natives::Native;
use rules::Constancy;
use std::sync::Arc;
use strings::Strings;
use transaction::{State, Transaction};

/// What the board's start-up code takes for granted, in the order in which it is initialized.
const START_UP: [&str; 5] =
    ["java/lang/String", "java/lang/Class", "java/lang/System", HOOK_CLASS, "ibrik/vm/Threads"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Initialization {
    Done,
    OnBoard(Reason),
}

pub struct Snapshot {
    heap: Heap,
    statics: Map<FieldId, Value>,
    strings: Strings,
    mirrors: Mirrors,
    states: Map<ClassId, State>,
    /// Those that are open, outermost first.
    transactions: Vec<Transaction>,
    /// How many initializers are running.
    nesting: usize,
    named_fields: NamedFields,
    inputs: Option<Arc<Inputs>>,
    failure: Option<BuildError>,
    assertions: Assertions,
    defers_application: bool,
    // What each member means to the builder, worked out once.
    natives: Map<MethodId, Option<Native>>,
    constancies: Map<FieldId, Constancy>,
}

/// A snapshot at work, with the classes that it may load.
struct Evaluator<'a> {
    snapshot: &'a mut Snapshot,
    universe: &'a mut Universe,
}

impl Snapshot {
    /// Sets up the class library.
    pub fn new(universe: &mut Universe) -> Result<Snapshot, BuildError> {
        let mut snapshot = Snapshot {
            heap: Heap::new(),
            statics: Map::default(),
            strings: Strings::new(universe)?,
            mirrors: Mirrors::new(universe)?,
            states: Map::default(),
            transactions: Vec::new(),
            nesting: 0,
            named_fields: NamedFields::new(universe)?,
            inputs: None,
            failure: None,
            assertions: Assertions::default(),
            defers_application: false,
            natives: Map::default(),
            constancies: Map::default(),
        };
        for name in START_UP {
            let class = library_class(universe, name)?;
            if let Initialization::OnBoard(reason) = snapshot.initialize(universe, class) {
                return Err(BuildError::Library(format!("{name} cannot be set up: {reason}")));
            }
        }
        Ok(snapshot)
    }

    /// It must precede the initialization of any class of the application.
    pub fn set_assertions(&mut self, assertions: Assertions) {
        self.assertions = assertions;
    }

    /// Leaves every initializer of the application to the board, where a debugger can watch it.
    pub fn defer_application(&mut self) {
        self.defers_application = true;
    }

    /// Initializes `class` if that can be done at build time. The answer is final, and the statics
    /// that have a `ConstantValue` are set either way.
    ///
    /// An initializer of the JDK may change any object or static of the JDK.
    pub fn initialize(&mut self, universe: &mut Universe, class: ClassId) -> Initialization {
        Evaluator { snapshot: self, universe }.decide(class)
    }

    /// `None` if nothing has needed the class yet.
    pub fn initialization(&self, class: ClassId) -> Option<&Initialization> {
        match self.states.get(&class)? {
            State::Decided(initialization) => Some(initialization),
            State::Tentative => None,
        }
    }

    /// As [`Value::bits`] gives them.
    pub fn static_bits(&self, field: FieldId) -> u64 {
        self.statics.get(&field).map_or(0, |value| value.bits())
    }

    pub fn set_static(&mut self, field: FieldId, bits: u64) {
        self.statics.insert(field, Value::Long(bits as i64));
    }

    pub fn memory(&self) -> &Arena {
        &self.heap.arena
    }

    pub fn class_of(&self, object: ObjectRef) -> ClassId {
        self.heap.class_of(object)
    }

    /// Whether nothing will ever write the object: a string, its bytes, an enum's table of
    /// constants, or part of a `@ReadOnly` graph. Each has its identity hash already.
    pub fn is_read_only(&self, object: ObjectRef) -> bool {
        self.heap.tenure(object) == Tenure::Frozen
    }

    pub fn new_reference_array(
        &mut self,
        class: ClassId,
        elements: &[Option<ObjectRef>],
    ) -> ObjectRef {
        let array = self.heap.new_array(class, Kind::Reference, elements.len() as u32);
        for (index, &element) in (0..).zip(elements) {
            let offset = element_offset(Kind::Reference, index);
            self.heap.set(array, offset, Kind::Reference, Value::Reference(element));
        }
        array
    }

    pub fn intern(&mut self, string: &JavaString) -> ObjectRef {
        self.strings.intern(&mut self.heap, string)
    }

    pub fn is_interned(&self, object: ObjectRef) -> bool {
        self.strings.is_interned(&self.heap, object)
    }

    /// The text of a `String`.
    pub fn string_value(&self, string: ObjectRef) -> JavaString {
        self.strings.text(&self.heap, string)
    }
}

fn library_class(universe: &mut Universe, name: &str) -> Result<ClassId, BuildError> {
    universe.load(name).map_err(|error| BuildError::Library(error.to_string()))
}

fn library_field(universe: &Universe, class: ClassId, name: &str) -> Result<FieldId, BuildError> {
    let missing = || BuildError::Library(format!("{} has no field {name}", universe[class].name));
    universe.declared_field(class, name).ok_or_else(missing)
}
