//! A program whose world is closed: everything that compiling and laying out need to know.

use crate::dispatch::DispatchTables;
use crate::jdk::Modules;
use crate::open::OpenWorld;
use crate::profile::{Feedback, Profiling};
use crate::reach::reflection::Inventory;
use crate::reach::{self, Openness, Reach};
use crate::side_table::SideTable;
use crate::snapshot::{Inputs, Snapshot};
use crate::well_known::WellKnown;
use crate::{BuildError, Request, catalog, objects};
use ibrik_image::class::ClassTraits;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::{Loader, Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId};
use std::sync::Arc;

pub struct Program {
    pub universe: Universe,
    pub snapshot: Snapshot,
    pub known: WellKnown,
    pub reach: Reach,
    pub tables: DispatchTables,
    pub addresses: catalog::Addresses,
    /// Zero unless the class is an interface that the program sees.
    pub interface_ids: SideTable<ClassId, u16>,
    pub debuggable: bool,
    /// Whether its methods count what they do, for a profile.
    pub has_counters: bool,
    pub feedback: Option<Feedback>,
}

impl Program {
    pub fn analyze(
        mut universe: Universe,
        modules: Arc<Modules>,
        request: &Request,
        open: Option<OpenWorld>,
    ) -> Result<Program, BuildError> {
        let Request { assertions, debuggable, progress, .. } = *request;
        let has_counters = matches!(request.profiling, Profiling::Count);
        let known = WellKnown::find(&mut universe)?;
        let mut snapshot = Snapshot::new(&mut universe)?;
        let (jdk, class_path) = (request.jdk.clone(), request.class_path.clone());
        let includes = request.includes.clone();
        let isa = request.kernel.isa();
        snapshot.set_inputs(&mut universe, Inputs { isa, jdk, modules, class_path, includes });
        snapshot.check_inputs()?;
        snapshot.set_assertions(assertions.clone());
        if debuggable {
            snapshot.defer_application();
        }
        let open = open.map(|it| Openness::new(&mut universe, it)).transpose()?.unwrap_or_default();
        let reflection = (request.reflection, &Inventory::new(&request.class_path, request.jdk));
        let reach = reach::analyze(
            &mut universe,
            &mut snapshot,
            &known,
            open,
            (has_counters, debuggable),
            reflection,
            progress,
        )?;
        snapshot.check_inputs()?;
        let tables = DispatchTables::new(&universe, &reach);
        let addresses = catalog::write(&mut universe, &mut snapshot, &known, &reach, &tables)?;

        let mut interface_ids = SideTable::default();
        let mut ids = (2..=u16::MAX).step_by(2);
        for class in universe.classes() {
            if universe[class].is_interface() && reach.classes[class].why.is_some() {
                let too_many =
                    || BuildError::TooLarge("it uses more than 32,767 interfaces".into());
                interface_ids[class] = ids.next().ok_or_else(too_many)?;
            }
        }
        Ok(Program {
            universe,
            snapshot,
            known,
            reach,
            tables,
            addresses,
            interface_ids,
            debuggable,
            has_counters,
            feedback: None,
        })
    }

    /// Takes in the profile, if there is one that fits. Returns any warning about it.
    pub fn follow(&mut self, profiling: Profiling) -> Option<String> {
        let Profiling::Use { recording, origin } = profiling else { return None };
        let feedback = Feedback::new(self, recording);
        let warning = feedback.warning(origin);
        self.feedback = (!feedback.is_foreign()).then_some(feedback);
        warning
    }

    /// The internal names of the classes that were loaded from the class path.
    pub fn application_classes(&self) -> impl Iterator<Item = &str> {
        let classes = self.universe.classes().map(|class| &self.universe[class]);
        let loaded = classes.filter(|class| !class.is_trusted() && !class.is_array());
        loaded.map(|class| &*class.name)
    }

    /// Whether the class's code and fields are kept as a debugger expects them.
    pub fn is_debuggable(&self, class: ClassId) -> bool {
        let class = &self.universe[class];
        self.debuggable && class.loader == Loader::Application && class.host.is_none()
    }

    pub fn class_traits(&self, class: ClassId) -> ClassTraits {
        let mut traits = match self.universe[class].shape {
            Shape::Instance => (self.known.reference_kinds.into_iter())
                .find_map(|(kind, traits)| self.universe.is_subtype(class, kind).then_some(traits))
                .unwrap_or_default(),
            Shape::Interface => ClassTraits::INTERFACE,
            Shape::Primitive(_) => ClassTraits::PRIMITIVE,
            Shape::Array(ibrik_classfile::Kind::Reference, _) => {
                ClassTraits::ARRAY | ClassTraits::REFERENCE_ARRAY
            }
            Shape::Array(..) => ClassTraits::ARRAY,
        };
        let element = &self.universe[self.universe.element_class(class)];
        let in_display = !element.is_interface() && traits != ClassTraits::PRIMITIVE;
        traits.set(ClassTraits::IN_DISPLAY, in_display);
        traits
    }

    /// The `size` of the class's record.
    pub fn class_size(&self, class: ClassId) -> u32 {
        match self.universe[class].shape {
            Shape::Array(element, _) => element.size().ilog2(),
            _ => self.universe[class].layout.instance_bytes(),
        }
    }

    /// The class whose vtable and IMT an instance of `class` uses.
    pub fn dispatch_class(&self, class: ClassId) -> ClassId {
        if self.universe[class].is_array() { Universe::OBJECT } else { class }
    }

    /// What the board must initialize before `class`, in order.
    pub fn prerequisites_on_board(&self, class: ClassId) -> impl Iterator<Item = ClassId> + '_ {
        let all = self.universe.initialization_prerequisites(class).into_iter();
        all.filter(|&before| self.reach.classes[before].initialized_on_board.is_some())
    }

    /// What the snapshot holds in a field. A static has no object.
    pub fn field_bits(&self, object: Option<ObjectRef>, field: FieldId) -> u64 {
        match object {
            Some(object) => {
                objects::field_bits(self.snapshot.memory(), object, &self.universe[field])
            }
            None => self.snapshot.static_bits(field),
        }
    }

    /// The instance fields of `class` that live code reads.
    pub fn read_fields(&self, class: ClassId) -> impl Iterator<Item = FieldId> + '_ {
        self.universe
            .instance_fields(class)
            .filter(|&field| self.reach.fields[field].read.is_some())
    }
}
