//! Which classes are in the catalog.

use super::super::{Analysis, Why};
use super::mentions::Mentions;
use super::{Lists, Scope, Use};
use ibrik_classfile::{ClassFlags, JavaString, descriptor};
use ibrik_runtime_core::ClassId;
use ibrik_runtime_core::link::{ErrorClass, Shape};

/// A program with one of these can ask it of any `Class` that it holds.
const OF_ANY_CLASS: [Use; 5] = [
    Use::ReadsSignatures,
    Use::ReadsAnnotations,
    Use::FindsEnclosingMethods,
    Use::ListsRecordComponents,
    Use::ListsNestedClasses,
];

impl Analysis<'_> {
    /// Puts the class, or an array's element, into the catalog with its supertypes.
    pub(super) fn expose(&mut self, class: ClassId, why: Why) {
        let class = self.universe.element_class(class);
        if self.exposure(class).why.is_some() {
            return;
        }
        self.exposure(class).why = Some(why);
        self.reach.reflection.exposed.push(class);
        self.search.has_grown = true;
        self.see_class(class, why);
        for above in self.with_supertypes(class) {
            self.expose(above, Why::Class(class));
        }
        if self.is_application(class) {
            self.name_class(class);
        }
    }

    pub(super) fn name_class(&mut self, class: ClassId) {
        let class = self.universe.element_class(class);
        if !self.exposure(class).is_named {
            self.with_supertypes(class)
                .into_iter()
                .for_each(|it| self.exposure(it).is_named = true);
            self.search.has_grown |= self.exposure(class).why.is_some();
        }
    }

    pub(super) fn list(&mut self, class: ClassId, more: Lists, why: Why) {
        self.expose(class, why);
        let lists = &mut self.exposure(class).lists;
        let before = *lists;
        lists.fields |= more.fields;
        lists.methods |= more.methods;
        lists.constructors |= more.constructors;
        self.search.has_grown |= *lists != before;
    }

    /// The class of an internal name. One that exists but does not load is noted as broken.
    fn load_if_present(&mut self, name: &str) -> Option<ClassId> {
        let error = match self.universe.load(name) {
            Ok(class) => return Some(class),
            Err(error) => error,
        };
        if error.class != ErrorClass::NoClassDefFound || &*error.message != name {
            self.reach.reflection.broken.insert(descriptor::binary_name(name), error);
        }
        None
    }

    /// Lets `Class.forName` find this binary name. Gives the class unless it is absent or broken.
    pub(super) fn find_class(&mut self, name: &str, why: Why) -> Option<ClassId> {
        let internal = name.replace('.', "/");
        if name.contains('/') {
            return None;
        }
        if internal.starts_with('[') {
            let element = descriptor::is_field_descriptor(&internal)
                .then(|| descriptor::class_name(internal.trim_start_matches('[')))??;
            let element = self.load_if_present(element)?;
            self.expose(element, why);
            return None;
        }
        let class =
            descriptor::is_class_name(&internal).then(|| self.load_if_present(&internal))??;
        self.expose(class, why);
        self.name_class(class);
        self.initialize_if_sound(class, why).then_some(class)
    }

    /// Says whether the class verifies.
    pub(super) fn is_sound(&mut self, class: ClassId) -> bool {
        let Err(error) = self.universe.prepare(class) else { return true };
        self.reach.reflection.broken.insert(self.universe[class].binary_name(), error);
        false
    }

    pub(super) fn initialize_if_sound(&mut self, class: ClassId, why: Why) -> bool {
        let is_sound = self.is_sound(class);
        if is_sound && matches!(self.universe[class].shape, Shape::Instance | Shape::Interface) {
            self.search.has_grown |= !self.reach.classes[class].initialization_known;
            self.initialize(class, why);
        }
        is_sound
    }

    /// What a name that is computed, or read from a stream of objects, could stand for.
    pub(super) fn find_unnamed_classes(&mut self) {
        let (scope, inventory) = (self.search.options.scope, self.search.inventory);
        let (by_name, by_stream) =
            (self.search.any_name.map(Why::Lookup), self.used(Use::Deserializes));
        let Some(why) = by_name.or(by_stream) else { return };
        if self.reach.reflection.left_out.is_empty() {
            self.note_what_is_left_out();
        }
        if by_name.is_some() && scope > Scope::None {
            for name in std::mem::take(&mut self.search.hints.class_names) {
                self.find_class(&name, why);
            }
        }
        let has_searched = match by_name {
            Some(_) => &mut self.search.has_searched_class_path,
            None => &mut self.search.has_searched_for_serializable,
        };
        if scope < Scope::All || std::mem::replace(has_searched, true) {
            return;
        }
        for name in inventory.application() {
            if by_name.is_some()
                || self.load_if_present(name).is_some_and(|it| self.is_serializable(it))
            {
                self.find_class(&descriptor::binary_name(name), why);
            }
        }
    }

    /// Where size matters, the JDK is listed by its packages alone.
    fn note_what_is_left_out(&mut self) {
        let inventory = self.search.inventory;
        let by_package = self.search.options.scope < Scope::All;
        let platform = inventory.platform().iter().map(|name| match by_package {
            true => &name[..=descriptor::package(name).len()],
            false => name,
        });
        let names = inventory.application().iter().map(String::as_str).chain(platform);
        let hash = |name: &str| JavaString::from(name.replace('/', ".")).hash_code();
        self.reach.reflection.left_out = names.map(hash).collect();
    }

    /// The classes whose `Class` the program can come by without naming them.
    pub(super) fn expose_classes_in_sight(&mut self) {
        let scope = self.search.options.scope;
        let asks = OF_ANY_CLASS.into_iter().find_map(|what| self.used(what));
        let proxies = self.search.any_proxy.map(Why::Lookup);
        let wide = self.search.wide_lookups.first().map(|it| it.1);
        let of_seen = (wide.map(Why::Lookup).or(self.used(Use::Serializes))).or(asks
            .or(proxies)
            .or(self.search.any_name.map(Why::Lookup))
            .filter(|_| scope == Scope::All));
        let of_named = asks.or(proxies).filter(|_| scope > Scope::None);
        let of_running = self.used(Use::AsksForClassesOfFrames);
        for class in self.universe.classes() {
            if self.reach.reflection.classes[class].why.is_some() {
                continue;
            }
            let is_seen = self.reach.classes[class].why.is_some();
            let is_named = is_seen && self.reach.reflection.classes[class].is_named;
            let runs = |_: &Why| {
                let class = &self.universe[class];
                class.host.is_none()
                    && class.methods().any(|it| self.reach.methods[it].why.is_some())
            };
            let why = of_seen.filter(|_| is_seen).or(of_named.filter(|_| is_named));
            if let Some(why) = why.or(of_running.filter(runs)) {
                self.expose(class, why);
            }
        }
        if let Some(why) = self.used(Use::AsksForCaller) {
            for class in std::mem::take(&mut self.search.hints.callers) {
                self.expose(class, why);
            }
        }
    }

    /// Exposes what the description of `class` names, and lists what the JDK will look for there.
    pub(super) fn expose_mentions(&mut self, class: ClassId) {
        let exposure = *self.exposure(class);
        let state = Some((exposure.lists, self.reach.reflection.uses.count(), exposure.is_named));
        if exposure.searched == state {
            return;
        }
        self.exposure(class).searched = state;
        let why = Why::Class(class);
        for name in Mentions::of(self.universe, &self.reach.reflection, class) {
            if let Some(mentioned) = self.load_if_present(&name) {
                self.expose(mentioned, why);
                if self.is_application(class) {
                    self.name_class(mentioned);
                }
            } else {
                self.search.has_grown = true;
            }
        }
        for primitive in ibrik_classfile::Kind::PRIMITIVES.map(Some).into_iter().chain([None]) {
            if exposure.lists != Lists::default()
                || self.reach.reflection.uses.has(Use::ListsRecordComponents)
            {
                self.expose(self.universe.primitive(primitive), why);
            }
        }
        self.list_what_is_implied(class);
    }

    /// An annotation's elements, a record's accessors and an enclosing method are all `Method`s.
    fn list_what_is_implied(&mut self, class: ClassId) {
        let file = self.universe[class].file.clone();
        let methods = Lists { methods: true, ..Lists::default() };
        let mut wanted = Vec::new();
        if let Some(why) = self.used(Use::ReadsAnnotations)
            && file.flags.contains(ClassFlags::ANNOTATION)
        {
            self.list(class, methods, why);
            wanted.extend(self.universe[class].methods().map(|it| (it, why)));
        }
        if let Some((why, components)) =
            self.used(Use::ListsRecordComponents).zip(file.record_components.as_ref())
        {
            self.list(class, methods, why);
            let accessors = components.iter().filter_map(|it| {
                self.universe.declared_method(class, &it.name, &format!("(){}", it.descriptor))
            });
            wanted.extend(accessors.map(|it| (it, why)));
        }
        if let Some((why, enclosing)) =
            self.used(Use::FindsEnclosingMethods).zip(file.enclosing_method.as_ref())
            && enclosing.method.is_some()
            && let Some(holder) = self.universe.loaded(&enclosing.class)
        {
            self.list(holder, Lists { constructors: true, ..methods }, why);
        }
        if self.is_application(class) || self.exposure(class).is_named {
            wanted.into_iter().for_each(|(method, why)| self.want_method(method, why));
        }
    }
}
