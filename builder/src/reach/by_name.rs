//! The classes that `Class.forName` can find, and the fields that can be looked up by name.
//!
//! A constant argument names one. Once any call has another argument, so does every string constant
//! in the application's live code that is the name of a class.

use super::{Analysis, Fact, Site, Why};
use ibrik_classfile::{JavaString, descriptor};
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, MethodId};
use std::collections::BTreeSet;

#[derive(Default)]
pub(super) struct ByName {
    /// String constants that wait for a call with an unknown argument.
    candidates: Vec<(Site, JavaString)>,
    any_name: bool,
    classes: BTreeSet<ClassId>,
    published: usize,
}

impl Analysis<'_> {
    pub(super) fn note_string(&mut self, site: Site, string: &JavaString) {
        if self.is_application(site) && !self.reach.constants.contains_key(&site) {
            self.by_name.candidates.push((site, string.clone()));
        }
    }

    pub(super) fn note_static_call(&mut self, method: MethodId, arguments: &[Fact], site: Site) {
        let declared = &self.universe[method];
        if declared.class != self.known.class || &*declared.name != "forName" {
            return;
        }
        match arguments.first() {
            Some(&Fact::Object(name, class)) if class == self.known.string => {
                let name = self.snapshot.string_value(name);
                self.offer_by_name(&name, site);
            }
            _ => self.by_name.any_name |= self.is_application(site),
        }
    }

    /// A call that looks a field up by constants makes it one that the board can find.
    pub(super) fn note_field_lookup(&mut self, method: MethodId, arguments: &[Fact]) {
        let declared = &self.universe[method];
        if self.universe[declared.class].loader != Loader::Platform
            || !matches!(&*declared.name, "findVarHandle" | "newUpdater" | "objectFieldOffset")
        {
            return;
        }
        if &*declared.name == "findVarHandle"
            && !matches!(arguments, [_, Fact::Object(..), Fact::Object(..), _])
        {
            self.snapshot_is_stale |= self.snapshot.look_beyond_named_fields();
        }
        let constant = |wanted: ClassId| {
            arguments.iter().find_map(|argument| match *argument {
                Fact::Object(object, class) if class == wanted => Some(object),
                _ => None,
            })
        };
        let holder = constant(self.known.class).and_then(|it| self.snapshot.mirrored_class(it));
        if let Some((holder, name)) = holder.zip(constant(self.known.string)) {
            let name = self.snapshot.string_value(name).to_string();
            self.snapshot_is_stale |= self.snapshot.offer_field(self.universe, holder, &name);
        }
    }

    fn is_application(&self, site: Site) -> bool {
        self.universe[self.universe[site.method].class].loader == Loader::Application
    }

    fn offer_by_name(&mut self, name: &JavaString, site: Site) {
        let Some(name) = name.as_str().map(|name| name.replace('.', "/")) else { return };
        if descriptor::is_class_name(&name)
            && let Ok(class) = self.universe.load(&name)
            && self.universe.prepare(class).is_ok()
            && self.by_name.classes.insert(class)
        {
            self.see_class(class, Why::Code(site));
            if !self.universe[class].is_array() {
                self.initialize(class, Why::Code(site));
            }
        }
    }

    /// Stores the table for the overlay if it has grown, and says whether it had.
    pub(super) fn publish_classes_by_name(&mut self) -> bool {
        if self.by_name.any_name {
            for (site, name) in std::mem::take(&mut self.by_name.candidates) {
                self.offer_by_name(&name, site);
            }
        }
        if self.by_name.published == self.by_name.classes.len() {
            return false;
        }
        self.by_name.published = self.by_name.classes.len();
        let mirrors = self.by_name.classes.iter().map(|&class| self.reach.classes[class].mirror);
        let mirrors: Vec<_> = mirrors.collect();
        let table = self.snapshot.new_reference_array(self.known.class_array, &mirrors);
        self.snapshot.set_static(self.known.classes_by_name, table.address().0.into());
        self.snapshot_is_stale = true;
        true
    }
}
