//! The closed world: what the program can ever run, allocate and read.
//!
//! The analysis is optimistic. It starts from the kernel's hooks with nothing else live, and carries
//! [`Fact`]s (constants, nullness, exact classes) through bytecode, parameters, results and fields
//! until none changes. So a branch that is never taken, or a test for a class that is never
//! instantiated, keeps nothing alive. Class initializers run as their classes are met, and the
//! objects they leave are followed through the fields that live code reads.
//!
//! Everything kept remembers [`Why`].

mod by_name;
mod calls;
mod demand;
mod fact;
mod failures;
mod flow;
mod heap;
mod open;
pub mod reflection;
mod why;

pub use fact::Fact;
pub use open::Openness;
pub use why::Why;

use crate::side_table::SideTable;
use crate::snapshot::Snapshot;
use crate::well_known::WellKnown;
use crate::{BuildError, Progress};
use ibrik_compiler::view::{Failure, Helper, SelectorId};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::{CallLink, LinkError, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId, Set};
use std::collections::{BTreeMap, VecDeque};

/// One instruction of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub method: MethodId,
    pub pc: u32,
}

/// What the analysis found.
#[derive(Default)]
pub struct Reach {
    pub methods: SideTable<MethodId, MethodReach>,
    pub classes: SideTable<ClassId, ClassReach>,
    pub fields: SideTable<FieldId, FieldReach>,
    pub objects: Map<ObjectRef, Why>,
    /// Indexed by [`SelectorId`].
    pub selectors: Vec<SelectorReach>,
    /// How each live call that links is bound.
    pub calls: Map<Site, Binding>,
    /// The object that each live `ldc` of a string or a class loads.
    pub constants: Map<Site, ObjectRef>,
    pub failures: Map<LinkError, Failure>,
    /// Each link error of the application's code, with the first place that meets it.
    pub problems: BTreeMap<LinkError, Site>,
    pub reflection: reflection::Reflection,
    pub open: Openness,
}

#[derive(Default)]
pub struct MethodReach {
    /// `None` if it never runs.
    pub why: Option<Why>,
    /// By local variable, the receiver first.
    pub arguments: Vec<Fact>,
    /// `Nothing` if it never returns.
    pub result: Fact,
    /// By bytecode offset.
    pub live: Vec<bool>,
    /// The selectors that can select it.
    selectors: Vec<SelectorId>,
}

#[derive(Default)]
pub struct ClassReach {
    /// `None` if the running program never sees the class.
    pub why: Option<Why>,
    pub mirror: Option<ObjectRef>,
    /// Why it has instances, if it does.
    pub instantiated: Option<Why>,
    /// Why it must be initialized on the board, if it must.
    pub initialized_on_board: Option<Why>,
    /// The instantiated classes among itself and its subtypes, without arrays.
    pub concrete: Vec<ClassId>,
    /// Whether the program sees a proper subtype.
    pub has_subtypes: bool,
    /// Whether a proxy can be an instance of it. Then `concrete` does not tell the whole story.
    pub has_proxies: bool,
    pub initialization_known: bool,
    /// Whether the board makes instances, whose fields start out as zero.
    pub allocated: bool,
    /// The selectors that name it.
    selectors: Vec<SelectorId>,
    /// The live snapshot objects that have its fields.
    objects: Vec<ObjectRef>,
}

#[derive(Default)]
pub struct FieldReach {
    /// `None` if nothing reads it. Its value in the snapshot is then dropped.
    pub read: Option<Why>,
    /// Whether a value in the snapshot can change.
    pub changes: bool,
    /// Whether anything but its class's constructors or initializer writes it.
    pub written_late: bool,
    pub value: Fact,
}

pub struct SelectorReach {
    pub link: CallLink,
    pub first_site: Site,
    /// Why reflection needs it, if it did before any call.
    reflective: Option<Why>,
    pub receivers: Vec<(ClassId, MethodId)>,
    pub result: Fact,
    arguments: Vec<Fact>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The receiver is null, or lacks the interface.
    Throws,
    /// `proved` if the receiver is known to implement any interface that the call names.
    Direct {
        target: MethodId,
        proved: bool,
    },
    Dispatched(SelectorId),
}

/// Something that a stretch of bytecode depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Field(FieldId),
    Result(MethodId),
    Selector(SelectorId),
    Instances(ClassId),
}

struct Analysis<'a> {
    universe: &'a mut Universe,
    snapshot: &'a mut Snapshot,
    known: &'a WellKnown,
    reach: Reach,
    blocks: SideTable<MethodId, flow::Blocks>,
    /// Blocks to run again, and the same as a set.
    queue: VecDeque<Site>,
    queued: Set<Site>,
    watchers: Map<Subject, Vec<Site>>,
    unscanned: Vec<ObjectRef>,
    /// An initializer has run since the whole snapshot was last read.
    snapshot_is_stale: bool,
    selector_ids: Map<CallLink, SelectorId>,
    /// What stands in for a method whose selection fails, by error and resolved method.
    throwers: Map<(LinkError, MethodId), MethodId>,
    search: reflection::Search<'a>,
    demands: demand::Demands,
    methods_reached: usize,
}

pub fn analyze(
    universe: &mut Universe,
    snapshot: &mut Snapshot,
    known: &WellKnown,
    open: Openness,
    (has_counters, debuggable): (bool, bool),
    (options, inventory): (&reflection::Options, &reflection::Inventory),
    progress: &dyn Fn(Progress),
) -> Result<Reach, BuildError> {
    let search = reflection::Search::new(universe, options, inventory)?;
    let mut analysis = Analysis {
        universe,
        snapshot,
        known,
        reach: Reach { open, ..Reach::default() },
        blocks: SideTable::default(),
        queue: VecDeque::new(),
        queued: Set::default(),
        watchers: Map::default(),
        unscanned: Vec::new(),
        snapshot_is_stale: true,
        selector_ids: Map::default(),
        throwers: Map::default(),
        search,
        demands: demand::Demands::default(),
        methods_reached: 0,
    };
    analysis.add_roots(has_counters);
    if debuggable {
        analysis.keep_what_debuggers_print();
    }
    analysis.open_world();
    let mut reported = 0;
    while analysis.step() {
        if analysis.methods_reached >= reported + 100 {
            reported = analysis.methods_reached;
            progress(Progress::Analyzing { methods: reported });
        }
    }
    inventory.check().map(|()| analysis.reach)
}

impl Analysis<'_> {
    fn add_roots(&mut self, has_counters: bool) {
        let known = self.known;
        // `Object` stands for the arrays among receivers.
        self.instantiate(Universe::OBJECT, Why::Runtime);
        for class in known.arrays.into_iter().chain([known.string_array]) {
            self.see_class(class, Why::Runtime);
        }
        for field in known.filled_by_layout().into_iter().chain(known.written_by_collector) {
            self.write_unknown(field);
        }
        self.read_field(known.spare_out_of_memory_error, Why::Runtime);
        let helpers = Helper::ALL.into_iter().filter(|helper| match helper {
            Helper::NewMultiArray => false,
            Helper::CountCall | Helper::CountClass => has_counters,
            _ => true,
        });
        for method in known.hooks.into_iter().chain(helpers.map(|helper| known.helper(helper))) {
            self.call_from_runtime(method);
        }
    }

    /// A box is shown as its value, and an enum's constant as its name.
    fn keep_what_debuggers_print(&mut self) {
        let boxes = ["Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double"];
        for (class, name) in boxes.map(|it| (it, "value")).into_iter().chain([("Enum", "name")]) {
            let class = self.universe.load(&format!("java/lang/{class}")).ok();
            if let Some(field) = class.and_then(|class| self.universe.declared_field(class, name)) {
                self.read_field(field, Why::Runtime);
            }
        }
    }

    /// Does one piece of work, and says whether there was any.
    fn step(&mut self) -> bool {
        if let Some(object) = self.unscanned.pop() {
            self.scan_object(object);
        } else if let Some(block) = self.queue.pop_front() {
            self.queued.remove(&block);
            self.run_block(block);
        } else if std::mem::take(&mut self.snapshot_is_stale) {
            self.rescan_snapshot();
        } else {
            return self.meet_demands() || self.grow_reflection();
        }
        true
    }

    fn enqueue(&mut self, block: Site) {
        if self.queued.insert(block) {
            self.queue.push_back(block);
        }
    }

    /// Runs `block` again after the next change of `subject`.
    fn watch(&mut self, subject: Subject, block: Site) {
        let watchers = self.watchers.entry(subject).or_default();
        if watchers.last() != Some(&block) {
            watchers.push(block);
        }
    }

    fn notify(&mut self, subject: Subject) {
        for block in self.watchers.remove(&subject).unwrap_or_default() {
            self.enqueue(block);
        }
    }
}
