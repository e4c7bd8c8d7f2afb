//! Class loaders that the running program makes (JVMS 5.3.2, 5.3.4).
//!
//! Such a loader is Java code, which the linker never calls. An operation that needs a class which
//! its loader has not supplied yet notes it as [`Wanted`], fails, and remembers nothing. Its caller
//! asks the loader, reports the answer, and starts the operation again. So no lock is held, and no
//! part of the universe is borrowed, while Java runs.

use super::ErrorClass::{Linkage, NoClassDefFound};
use super::{CallLink, Definition, LinkError, Loader, Universe};
use crate::{ClassId, Map, MethodId};
use alloc::{format, vec, vec::Vec};
use ibrik_classfile::{ClassFile, Name, descriptor};

/// No loader may define a class below either, so each such name means one class.
const PLATFORM: &str = "java/";
const RUNTIME: &str = "ibrik/vm/";

/// A class that a loader must be asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub loader: Loader,
    pub name: Name,
    /// The class that refers to it. `None` if it is a supertype of one that is being defined.
    pub referrer: Option<ClassId>,
}

/// Loaders that must agree on a name, and the class that they agree on once one has loaded it.
pub(super) struct Constraint {
    pub loaders: Vec<Loader>,
    pub class: Option<ClassId>,
}

#[derive(Default)]
pub(super) struct Loaders {
    /// The classes of which each is an initiating loader.
    pub tables: Map<Loader, Map<Name, ClassId>>,
    pub constraints: Map<Name, Vec<Constraint>>,
    /// By referrer: a resolution that has failed fails the same way for ever (JVMS 5.4.3).
    pub failures: Map<(ClassId, Name), LinkError>,
    pub wanted: Option<Wanted>,
}

impl Universe {
    /// Whether only the built-in loaders may define a class of this name.
    pub fn is_reserved(name: &str) -> bool {
        name.starts_with(PLATFORM) || name.starts_with(RUNTIME)
    }

    /// If there is one, the outcome of the last operation means nothing.
    pub fn take_wanted(&mut self) -> Option<Wanted> {
        self.loaders.wanted.take()
    }

    /// The class with this internal name, if `loader` has supplied one.
    pub fn loaded_by(&self, loader: Loader, name: &str) -> Option<ClassId> {
        match loader {
            Loader::Custom(_) => self.loaders.tables.get(&loader)?.get(name).copied(),
            _ => self.loaded(name),
        }
    }

    /// The class or array class that the code of `referrer` means by this internal name.
    pub fn load_for(&mut self, referrer: ClassId, name: &str) -> Result<ClassId, LinkError> {
        self.load_through(self[referrer].loader, name, Some(referrer))
    }

    pub fn load_through(
        &mut self,
        loader: Loader,
        name: &str,
        referrer: Option<ClassId>,
    ) -> Result<ClassId, LinkError> {
        // What generated code takes from the platform is no business of the loader's.
        let is_generated = referrer.is_some_and(|class| self[class].host.is_some());
        if !loader.is_custom() || is_generated && Universe::is_reserved(name) {
            return self.load(name);
        }
        if let Some(component) = name.strip_prefix('[') {
            let component = match descriptor::class_name(component) {
                Some(name) => self.load_through(loader, name, referrer)?,
                None => self.load_type(component)?,
            };
            return self.array_of(component);
        }
        let name = Name::from(name);
        if let Some(error) = referrer.and_then(|it| self.loaders.failures.get(&(it, name.clone())))
        {
            return Err(error.clone());
        }
        self.loaded_by(loader, &name).ok_or_else(|| {
            let error = NoClassDefFound.with(&*name);
            self.loaders.wanted.get_or_insert(Wanted { loader, name, referrer });
            error
        })
    }

    /// A supertype of a class that is being defined, which may be generated for `host`.
    pub(super) fn load_supertype(
        &mut self,
        loader: Loader,
        name: &str,
        host: Option<ClassId>,
    ) -> Result<ClassId, LinkError> {
        match host {
            Some(_) if Universe::is_reserved(name) => self.load(name),
            _ => self.load_through(loader, name, host),
        }
    }

    /// JVMS 5.3.5, for a custom loader.
    pub fn define_in(&mut self, loader: Loader, file: ClassFile) -> Result<ClassId, LinkError> {
        self.check_initiation(loader, &file.name, None)?;
        let class = self.define(Definition { file, loader, exported: true }, None)?;
        self.enter(loader, class);
        Ok(class)
    }

    /// Notes that a custom loader has answered a request with `class`.
    pub fn initiate(&mut self, loader: Loader, class: ClassId) -> Result<(), LinkError> {
        self.check_initiation(loader, &self[class].name, Some(class))?;
        self.enter(loader, class);
        Ok(())
    }

    /// Notes that the loader of `referrer` has answered a request with an error.
    pub fn fail_to_load(&mut self, referrer: ClassId, name: Name, error: LinkError) {
        self.loaders.failures.entry((referrer, name)).or_insert(error);
    }

    /// Whether `loader` may come to mean `class` by `name`. `None` is a class yet to be made.
    fn check_initiation(
        &self,
        loader: Loader,
        name: &str,
        class: Option<ClassId>,
    ) -> Result<(), LinkError> {
        let differs = |known: Option<ClassId>| known.is_some() && known != class;
        let shown = || descriptor::binary_name(name);
        if differs(self.loaded_by(loader, name)) {
            return Err(
                Linkage.with(format!("attempted duplicate class definition for {}", shown()))
            );
        }
        let mut constraints = self.loaders.constraints.get(name).into_iter().flatten();
        if constraints.any(|it| it.loaders.contains(&loader) && differs(it.class)) {
            return Err(Linkage.with(format!(
                "loader constraint violation: a loader wants to load the class {0}, \
                 and must agree with a loader that has another {0}",
                shown()
            )));
        }
        Ok(())
    }

    pub(super) fn enter(&mut self, loader: Loader, class: ClassId) {
        let name = self[class].name.clone();
        if !loader.is_custom() {
            self.by_name.insert(name, Ok(class));
            return;
        }
        let constraints = self.loaders.constraints.get_mut(&name).into_iter().flatten();
        constraints.filter(|it| it.loaders.contains(&loader)).for_each(|it| it.class = Some(class));
        self.loaders.tables.entry(loader).or_default().insert(name, class);
    }

    /// Makes the loaders of two classes agree on each type in a field's or a method's descriptor.
    pub(super) fn constrain(
        &mut self,
        classes: [ClassId; 2],
        member: &str,
    ) -> Result<(), LinkError> {
        // The built-in loaders share their names.
        let loaders = classes.map(|class| match self[class].loader {
            Loader::Platform => Loader::Application,
            loader => loader,
        });
        if loaders[0] == loaders[1] {
            return Ok(());
        }
        for name in ambiguous_names(member) {
            if !self.agree(loaders, name) {
                let [one, other] = classes.map(|class| self[class].binary_name());
                return Err(Linkage.with(format!(
                    "loader constraint violation: the loaders of {one} and {other} have different \
                     Class objects for the type {}",
                    descriptor::binary_name(name)
                )));
            }
        }
        Ok(())
    }

    fn agree(&mut self, loaders: [Loader; 2], name: &str) -> bool {
        // A built-in class is never loaded later on: it is there from the start, or never.
        let known = loaders.map(|loader| match loader {
            Loader::Custom(_) => self.loaded_by(loader, name),
            _ => self.source.has(name).then(|| self.load(name).ok()).flatten(),
        });
        let constraints = self.loaders.constraints.entry(name.into()).or_default();
        let is_involved = |it: &Constraint| loaders.iter().any(|own| it.loaders.contains(own));
        let involved = constraints.iter().filter(|it| is_involved(it));
        let mut classes = involved.map(|it| it.class).chain(known).flatten();
        let class = classes.next();
        if classes.any(|other| Some(other) != class) {
            return false;
        }
        let mut merged = Constraint { loaders: vec![], class };
        for constraint in constraints.extract_if(.., |it| is_involved(it)) {
            merged
                .loaders
                .extend(constraint.loaders.into_iter().filter(|it| !loaders.contains(it)));
        }
        merged.loaders.extend(loaders);
        constraints.push(merged);
        true
    }

    /// JVMS 5.4.2: a method and the one that `class` selects for it must agree on their types.
    pub(super) fn constrain_overrides(&mut self, class: ClassId) -> Result<(), LinkError> {
        if !self[class].loader.is_custom() {
            return Ok(());
        }
        let supertypes = self.ancestry(class).skip(1).chain(self[class].all_interfaces.clone());
        let needs_check = |&method: &MethodId| {
            self[method].is_virtual() && ambiguous_names(&self[method].descriptor).next().is_some()
        };
        let methods: Vec<MethodId> =
            supertypes.flat_map(|it| self[it].methods()).filter(needs_check).collect();
        for method in methods {
            // An abstract overrider counts too: a call can name it, and select a third.
            let selected = self.overrider(class, method).or_else(|| {
                let call =
                    CallLink { method, named: class, is_virtual: true, through_interface: false };
                self.select(call, class).ok()
            });
            if let Some(selected) = selected {
                let member = self[method].descriptor.clone();
                self.constrain([self[selected].class, self[method].class], &member)?;
            }
        }
        Ok(())
    }
}

/// The classes in a descriptor that two loaders could disagree on.
fn ambiguous_names(member: &str) -> impl Iterator<Item = &str> {
    let (parameters, last) = match member.starts_with('(') {
        true => (descriptor::parameters(member), descriptor::result(member)),
        false => (descriptor::parameters(""), member),
    };
    let elements = parameters.chain([last]).map(|it| it.trim_start_matches('['));
    elements.filter_map(descriptor::class_name).filter(|name| !Universe::is_reserved(name))
}
