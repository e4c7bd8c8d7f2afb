//! Finds the classes that the board may initialize before the app starts, and what they then hold.
//!
//! They are those that a firmware's build would have initialized itself, so no program can tell. Their
//! code needs no checks, and has their static final fields for constants. The objects stay here: the
//! board runs the initializers again, and refuses a method if a value turns out otherwise.

use super::calls::Calls;
use super::live::Live;
use super::load::{App, Loaded};
use crate::app_image::Request;
use crate::snapshot::{Includes, Initialization, Inputs, Snapshot};
use crate::source::Sources;
use crate::{Assertions, BuildError};
use ibrik_classfile::descriptor;
use ibrik_image::class::{InitRecord, init_state};
use ibrik_image::object::LENGTH_OFFSET;
use ibrik_image::{Address, Memory};
use ibrik_jit::Forecast;
use ibrik_runtime_core::interpreter::Value;
use ibrik_runtime_core::link::{ClassSource, Definition, LinkError, Loader, Universe};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};
use std::collections::BTreeSet;
use std::mem::offset_of;

/// Marks those classes as initialized in the model.
pub fn foresee(
    app: &mut App,
    request: &Request,
    (calls, live): (&Calls, &Live),
    forecast: &mut Forecast,
) -> Result<(), BuildError> {
    let mut rehearsal = Rehearsal::new(request, app.files.keys().cloned().collect())?;
    // Supertypes come first.
    for index in 0..app.classes.len() {
        let Loaded { id, record, origin } = app.classes[index];
        let (class, init) = (&app.linker.universe[id], app.record(record).init);
        let prerequisites = app.ram.get::<InitRecord>(init).prerequisites.table::<Address>();
        let is_done = |it| app.ram.get::<InitRecord>(it).state == init_state::INITIALIZED;
        let can_run = origin.is_some() || app.linker.universe.is_prepared(id);
        if !can_run || !prerequisites.iter(app.ram.part(init)).all(is_done) {
            continue;
        }
        let source = match class.initializer() {
            None => Source::Constants,
            Some(initializer)
                if calls.doomed.contains(&initializer) || !live.contains(&initializer) =>
            {
                continue;
            }
            Some(initializer) if origin.is_some() && keeps_to_itself(app, initializer, record) => {
                Source::Itself
            }
            Some(_) => match rehearsal.initialize(&class.name).filter(|_| origin.is_none()) {
                Some(twin) => Source::Twin(twin),
                None => continue,
            },
        };
        app.ram.heap().write(init.field(offset_of!(InitRecord, state)), init_state::INITIALIZED);
        for (index, field) in app.linker.universe[id].fields().enumerate() {
            let (kind, is_static) =
                (app.linker.universe[field].kind, app.linker.universe[field].is_static());
            let Some(place) = app.linker.place_of(field).filter(|_| is_static) else { continue };
            let value = match source {
                Source::Constants => None,
                Source::Itself => Some(app.ram.object(record, 0).0.into()),
                Source::Twin(twin) => {
                    let field = rehearsal.universe[twin].fields().nth(index);
                    field.and_then(|it| rehearsal.value_for(app, it))
                }
            };
            match value {
                Some(bits) => Value::from_bits(kind, bits).store(app.ram.heap(), place, kind),
                None => _ = forecast.unknown_statics.insert(place),
            }
        }
    }
    Ok(())
}

/// Where the values of a class's statics come from.
#[derive(Clone, Copy)]
enum Source {
    Constants,
    /// It is a lambda's class, whose one static holds its one instance.
    Itself,
    /// The same class in the rehearsal.
    Twin(ClassId),
}

/// Whether a generated initializer does no more than to make an instance of its own class.
fn keeps_to_itself(app: &App, initializer: MethodId, record: Address) -> bool {
    let class = &app.linker.universe[app.linker.universe[initializer].class];
    let is_own = |target| {
        target == record
            || app.cell(target).is_some_and(|cell| cell.class == record)
            || class.fields().any(|field| app.linker.place_of(field) == Some(target))
    };
    let links = app.links(initializer);
    links.iter().any(|(_, link)| link.target == record)
        && links.iter().all(|(_, link)| is_own(link.target))
}

/// The builder's own run of the initializers, with the JDK at hand.
struct Rehearsal {
    universe: Universe,
    snapshot: Snapshot,
}

impl Rehearsal {
    fn new(request: &Request, own: BTreeSet<String>) -> Result<Rehearsal, BuildError> {
        let (jdk, class_path) = (request.jdk.clone(), request.class_path.clone());
        let sources = Sources::new(&jdk, class_path.clone(), "")?;
        let modules = sources.modules();
        let mut universe = Universe::new(Box::new(OwnClasses { sources, own }))
            .map_err(|error| BuildError::Library(error.to_string()))?;
        let mut snapshot = Snapshot::new(&mut universe)?;
        let (isa, includes) = (request.firmware.kernel().isa(), Includes::default());
        snapshot.set_inputs(&mut universe, Inputs { isa, jdk, modules, class_path, includes });
        snapshot.set_assertions(Assertions::from_switches(
            request.assertions.iter().map(String::as_str),
        ));
        Ok(Rehearsal { universe, snapshot })
    }

    fn initialize(&mut self, name: &str) -> Option<ClassId> {
        let class = self.universe.load(name).ok()?;
        let is_own = self.universe[class].loader == Loader::Application;
        (is_own && self.snapshot.initialize(&mut self.universe, class) == Initialization::Done)
            .then_some(class)
    }

    /// The bits of a static. An object gets a stand-in with its class and its length.
    fn value_for(&self, app: &mut App, field: FieldId) -> Option<u64> {
        let bits = self.snapshot.static_bits(field);
        let Value::Reference(Some(object)) = Value::from_bits(self.universe[field].kind, bits)
        else {
            return Some(bits);
        };
        let class = &self.universe[self.snapshot.class_of(object)];
        let record =
            app.type_named(&descriptor::of_class(&class.name)).filter(|_| class.host.is_none())?;
        let length = || self.snapshot.memory().read(object.address() + LENGTH_OFFSET);
        Some(app.ram.object(record, if class.is_array() { length() } else { 0 }).0.into())
    }
}

/// Hides the classes of the class path that the app takes from the firmware, whose own may differ.
struct OwnClasses {
    sources: Sources,
    own: BTreeSet<String>,
}

impl ClassSource for OwnClasses {
    fn find(&mut self, name: &str) -> Result<Option<Definition>, LinkError> {
        Ok(self
            .sources
            .find(name)?
            .filter(|it| it.loader == Loader::Platform || self.own.contains(name)))
    }
}
