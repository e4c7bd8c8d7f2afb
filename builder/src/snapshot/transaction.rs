//! Running initializers so that each happens entirely or not at all.
//!
//! A class of the application has a transaction to itself. If it needs another class, that one is
//! decided first, in an inner transaction that cannot see the outer one's work and so stands
//! whatever becomes of it. Classes of the JDK are tangled, so those that one of them needs join its
//! transaction, and are tried again later if it fails.

use super::heap::Tenure;
use super::{Evaluator, Initialization, Reason};
use ibrik_classfile::{Constant, Kind};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::interpreter::{self, Abrupt, Value};
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, FieldId, Set};

const ON_BOARD: &str = "ibrik/patch/OnBoard";

/// Initializers nest Rust calls.
const MAX_NESTING: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub steps: u64,
    pub allocated_bytes: u64,
    /// A large table is cheaper to make on the board than to carry in the firmware, and there it
    /// counts against the heap's cap.
    pub kept_bytes: u64,
}

const APPLICATION: Budget =
    Budget { steps: 4 << 20, allocated_bytes: 8 << 20, kept_bytes: 256 << 10 };
const PLATFORM: Budget = Budget { steps: 64 << 20, allocated_bytes: 64 << 20, kept_bytes: 4 << 20 };
/// A handler may decode every locale at once.
pub(super) const HANDLER: Budget = Budget { steps: 1 << 32, allocated_bytes: 1 << 29, ..PLATFORM };

/// The arena is never reclaimed, and its addresses have 32 bits.
const MAX_ARENA_BYTES: u64 = 1 << 30;

pub(super) enum State {
    /// Part of an open transaction.
    Tentative,
    Decided(Initialization),
}

pub(super) enum Undo {
    Static(FieldId, Value),
    Memory(ObjectRef, u32, Kind, Value),
}

pub(super) struct Transaction {
    pub is_platform: bool,
    /// The class that opened it, then those that joined.
    pub classes: Vec<ClassId>,
    pub allocated: Vec<ObjectRef>,
    pub undo: Vec<Undo>,
    pub monitors: Vec<ObjectRef>,
    pub budget: Budget,
    pub steps: u64,
    allocated_bytes: u64,
}

impl Evaluator<'_> {
    pub(super) fn transaction(&mut self) -> &mut Transaction {
        self.snapshot.transactions.last_mut().expect("code runs only in a transaction")
    }

    /// The tenure of the objects that the innermost transaction makes.
    pub(super) fn fresh(&self) -> Tenure {
        Tenure::Fresh(self.snapshot.transactions.len() as u8)
    }

    /// Opens a transaction for a class that is in none, unless it has been decided.
    pub(super) fn decide(&mut self, class: ClassId) -> Initialization {
        if let Some(known) = self.snapshot.initialization(class) {
            return known.clone();
        }
        self.set_constants(class);
        let is_deferred = self.snapshot.defers_application && !self.universe[class].is_trusted();
        let initialization = match self.universe[class].initializer() {
            Some(_) if is_deferred => {
                self.universe.prepare(class).map_err(Reason::Link).and(Err(Reason::Debugged))
            }
            Some(_) => self.transact(class),
            None => self.require_prerequisites(class),
        };
        let initialization =
            initialization.err().map_or(Initialization::Done, Initialization::OnBoard);
        self.snapshot.states.insert(class, State::Decided(initialization.clone()));
        initialization
    }

    /// Fails unless the code that is running may take `class` as initialized.
    pub(super) fn require(&mut self, class: ClassId) -> Result<(), Reason> {
        let open = self.snapshot.transactions.last();
        let declared = &self.universe[class];
        match self.snapshot.states.get(&class) {
            Some(State::Decided(Initialization::Done)) => return Ok(()),
            Some(State::Decided(_)) => return Err(Reason::Needs(declared.display_name())),
            Some(State::Tentative) if open.is_some_and(|open| open.classes.contains(&class)) => {
                return Ok(());
            }
            Some(State::Tentative) => return Err(Reason::Cycle(declared.display_name())),
            None => {}
        }
        if open.is_some_and(|open| open.is_platform) {
            return match declared.loader {
                Loader::Platform => self.join(class),
                _ => Err(Reason::Needs(declared.display_name())),
            };
        }
        // A class with nothing to run, or a lambda's, is as ready as its supertypes. So it is no
        // cycle when an enum or an interface makes an instance of its own subtype.
        if open.is_some() && (declared.initializer().is_none() || declared.host.is_some()) {
            self.require_prerequisites(class)?;
            let mut prerequisites = self.universe.initialization_prerequisites(class).into_iter();
            if prerequisites.any(|above| self.snapshot.initialization(above).is_none()) {
                return self.join(class);
            }
        }
        self.decide(class);
        self.require(class)
    }

    fn require_prerequisites(&mut self, class: ClassId) -> Result<(), Reason> {
        self.universe.prepare(class).map_err(Reason::Link)?;
        if self.universe[class].file.annotation(ON_BOARD).is_some() {
            return Err(Reason::Marked);
        }
        if self.snapshot.nesting == MAX_NESTING {
            return Err(Reason::TooDeep);
        }
        self.snapshot.nesting += 1;
        let prerequisites = self.universe.initialization_prerequisites(class);
        let outcome = prerequisites.into_iter().try_for_each(|class| self.require(class));
        self.snapshot.nesting -= 1;
        outcome
    }

    /// Initializes `class` as part of the innermost transaction.
    fn join(&mut self, class: ClassId) -> Result<(), Reason> {
        self.set_constants(class);
        let Some(initializer) = self.universe[class].initializer() else {
            // Afterwards, so that the initializer of a supertype finds it untouched.
            self.require_prerequisites(class)?;
            if !self.snapshot.states.contains_key(&class) {
                self.enlist(class);
            }
            return Ok(());
        };
        self.enlist(class);
        self.require_prerequisites(class)?;
        self.snapshot.nesting += 1;
        let outcome = interpreter::call(self, initializer, &[]);
        self.snapshot.nesting -= 1;
        outcome.map(drop).map_err(|abrupt| match abrupt {
            Abrupt::Stop(reason) => reason,
            Abrupt::Throw(exception) => Reason::Throws(self.describe_exception(exception)),
        })
    }

    /// As `Throwable.toString` would, unless it is overridden.
    pub(super) fn describe_exception(&self, exception: ObjectRef) -> String {
        let class = self.snapshot.class_of(exception);
        let fields = self.universe.instance_fields(class).map(|field| &self.universe[field]);
        let message = (fields.filter(|field| &*field.name == "detailMessage").last())
            .and_then(|field| self.snapshot.heap.get(exception, field.offset, field.kind).object());
        let name = self.universe[class].display_name();
        match message {
            Some(message) => format!("{name}: {}", self.snapshot.string_value(message)),
            None => name,
        }
    }

    fn enlist(&mut self, class: ClassId) {
        self.snapshot.states.insert(class, State::Tentative);
        self.transaction().classes.push(class);
    }

    fn transact(&mut self, class: ClassId) -> Result<(), Reason> {
        let is_platform = self.universe[class].loader == Loader::Platform;
        self.in_transaction(is_platform, |evaluator| evaluator.join(class))
    }

    pub(super) fn in_transaction(
        &mut self,
        is_platform: bool,
        work: impl FnOnce(&mut Self) -> Result<(), Reason>,
    ) -> Result<(), Reason> {
        self.snapshot.transactions.push(Transaction {
            is_platform,
            classes: Vec::new(),
            allocated: Vec::new(),
            undo: Vec::new(),
            monitors: Vec::new(),
            budget: if is_platform { PLATFORM } else { APPLICATION },
            steps: 0,
            allocated_bytes: 0,
        });
        let outcome = work(self).and_then(|()| self.check_remains());
        if let Some(transaction) = self.snapshot.transactions.pop() {
            match outcome {
                Ok(()) => self.commit(transaction),
                Err(_) => self.roll_back(transaction),
            }
        }
        outcome
    }

    /// Charges the innermost transaction for an object of this size.
    pub(super) fn reserve(&mut self, bytes: u64) -> Result<(), Reason> {
        let arena_bytes = u64::from(self.snapshot.heap.arena.span().bytes);
        let transaction = self.transaction();
        transaction.allocated_bytes += bytes;
        let limit = transaction.budget.allocated_bytes;
        if transaction.allocated_bytes > limit || arena_bytes + bytes > MAX_ARENA_BYTES {
            return Err(Reason::TooWasteful(limit));
        }
        Ok(())
    }

    pub(super) fn adopt(&mut self, object: ObjectRef) -> ObjectRef {
        self.snapshot.heap.set_tenure(object, self.fresh());
        self.transaction().allocated.push(object);
        object
    }

    fn check_remains(&mut self) -> Result<(), Reason> {
        if !self.transaction().monitors.is_empty() {
            return Err(Reason::Monitors);
        }
        let (fresh, limit) = (self.fresh(), self.transaction().budget.kept_bytes);
        if self.transaction().allocated_bytes <= limit {
            return Ok(());
        }
        let classes = self.transaction().classes.clone();
        let roots: Vec<_> = self.static_objects(&classes).map(|(_, object)| object).collect();
        let (mut kept, mut bytes) = (Set::default(), 0);
        self.snapshot.heap.trace(self.universe, roots, |heap, object| {
            let counts = heap.tenure(object) == fresh && kept.insert(object);
            bytes += if counts { u64::from(heap.size_of(self.universe, object)) } else { 0 };
            counts
        });
        if bytes > limit { Err(Reason::TooLarge(limit)) } else { Ok(()) }
    }

    /// The static fields of these classes that hold an object.
    pub(super) fn static_objects(
        &self,
        classes: &[ClassId],
    ) -> impl Iterator<Item = (FieldId, ObjectRef)> {
        let fields = classes.iter().flat_map(|&class| self.universe[class].fields());
        fields.filter_map(|field| Some((field, self.snapshot.statics.get(&field)?.object()?)))
    }

    fn commit(&mut self, transaction: Transaction) {
        let snapshot = &mut *self.snapshot;
        for &object in &transaction.allocated {
            if snapshot.heap.tenure(object) != Tenure::Frozen {
                snapshot.heap.set_tenure(object, Tenure::Shared);
            }
        }
        for &object in &transaction.allocated {
            if snapshot.heap.class_of(object) == snapshot.strings.class {
                snapshot.strings.freeze(&mut snapshot.heap, object);
            }
        }
        for &class in &transaction.classes {
            snapshot.states.insert(class, State::Decided(Initialization::Done));
        }
        self.freeze_tables(&transaction.classes);
    }

    /// The objects stay in the arena, where nothing leads to them.
    fn roll_back(&mut self, transaction: Transaction) {
        for undo in transaction.undo.into_iter().rev() {
            match undo {
                Undo::Static(field, value) => drop(self.snapshot.statics.insert(field, value)),
                Undo::Memory(object, offset, kind, value) => {
                    self.snapshot.heap.set(object, offset, kind, value);
                }
            }
        }
        for class in transaction.classes {
            self.snapshot.states.remove(&class);
        }
    }

    fn set_constants(&mut self, class: ClassId) {
        for field in self.universe[class].fields() {
            let value = match self.universe.field_declaration(field).constant_value.as_ref() {
                Some(&Constant::Integer(int)) => Value::Int(int),
                Some(&Constant::Long(long)) => Value::Long(long),
                Some(&Constant::Float(float)) => Value::Float(float),
                Some(&Constant::Double(double)) => Value::Double(double),
                Some(Constant::String(string)) => self.snapshot.intern(string).into(),
                _ => continue,
            };
            self.snapshot.statics.insert(field, value.narrowed(self.universe[field].kind));
        }
    }
}
