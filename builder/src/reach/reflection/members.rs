//! Keeps the members that are wanted, once the program has a use for them.

use super::super::{Analysis, Fact, Why};
use super::mentions::{shows_field, shows_method};
use super::{Callable, Entry, Use};
use ibrik_classfile::{ClassFlags, MethodFlags};
use ibrik_runtime_core::link::{CallLink, Shape};
use ibrik_runtime_core::{ClassId, FieldId, MethodId, Set};
use std::mem::take;

/// Each list is what waits for one use.
#[derive(Default)]
pub(super) struct Wanted {
    methods: Set<MethodId>,
    fields: Set<FieldId>,
    classes: Set<ClassId>,
    to_invoke: Vec<(MethodId, Why)>,
    to_invoke_directly: Vec<(MethodId, Why)>,
    to_construct: Vec<(MethodId, Why)>,
    to_allocate: Vec<(ClassId, Why)>,
    to_read: Vec<(FieldId, Why)>,
    to_write: Vec<FieldId>,
    constants_to_write: Vec<FieldId>,
}

/// Empties the list if its use has come.
fn due<T>(list: &mut Vec<T>, is_used: bool, has_grown: &mut bool) -> Vec<T> {
    *has_grown |= is_used && !list.is_empty();
    if is_used { take(list) } else { Vec::new() }
}

impl Analysis<'_> {
    /// A method or a constructor.
    pub(super) fn want_method(&mut self, id: MethodId, why: Why) {
        if !self.search.wanted.methods.insert(id) || !shows_method(self.universe, id) {
            return;
        }
        let (method, wanted) = (&self.universe[id], &mut self.search.wanted);
        let class = &self.universe[method.class];
        if !method.is_constructor() {
            wanted.to_invoke.push((id, why));
            if !method.is_static() && !method.is_abstract() {
                wanted.to_invoke_directly.push((id, why));
            }
        } else if class.host.is_none() && !class.file.flags.contains(ClassFlags::ENUM) {
            wanted.to_construct.push((id, why));
        }
    }

    pub(super) fn want_field(&mut self, field: FieldId, why: Why) {
        if self.search.wanted.fields.insert(field) && shows_field(self.universe, field) {
            self.search.wanted.to_read.push((field, why));
        }
    }

    /// Instances on which no constructor of the class has run.
    pub(super) fn want_instances(&mut self, class: ClassId, why: Why) {
        if self.search.wanted.classes.insert(class) {
            self.search.wanted.to_allocate.push((class, why));
        }
    }

    pub(super) fn keep_wanted_members(&mut self) {
        let has = |analysis: &Self, what| analysis.reach.reflection.uses.has(what);
        macro_rules! due {
            ($list:ident, $what:ident) => {{
                let is_used = has(self, Use::$what);
                due(&mut self.search.wanted.$list, is_used, &mut self.search.has_grown)
            }};
        }
        due!(to_invoke, Invokes).into_iter().for_each(|(it, why)| self.keep_method(it, why));
        for (constructor, why) in due!(to_construct, Constructs) {
            if self.keep_directly(constructor, Some(Entry::Direct), why) {
                self.keep_allocatable(self.universe[constructor].class, why);
            }
        }
        due!(to_allocate, Allocates)
            .into_iter()
            .for_each(|(it, why)| self.keep_allocatable(it, why));
        due!(to_read, ReadsFields).into_iter().for_each(|(it, why)| self.keep_field(it, why));
        due!(to_write, WritesFields).into_iter().for_each(|it| self.write_unknown(it));
        due!(constants_to_write, WritesConstants).into_iter().for_each(|it| self.write_unknown(it));
        if has(self, Use::InvokesDirectly) {
            for (method, why) in take(&mut self.search.wanted.to_invoke_directly) {
                if self.reach.classes[self.universe[method].class].concrete.is_empty() {
                    self.search.wanted.to_invoke_directly.push((method, why));
                } else if self.keep_directly(method, None, why) {
                    self.callable(method).into_iter().for_each(|it| it.directly = true);
                    self.search.has_grown = true;
                }
            }
        }
    }

    /// Nothing is known of the arguments, but that a receiver is not null.
    fn unknown_arguments(&self, method: MethodId) -> Vec<Fact> {
        let declaration = self.universe.method_declaration(method);
        let mut arguments = vec![Fact::Any; declaration.argument_slots()];
        if !declaration.is_static() {
            arguments[0] = Fact::NonNull;
        }
        arguments
    }

    /// `None` if the method cannot run, or has too many parameters.
    fn callable(&mut self, method: MethodId) -> Option<&mut Callable> {
        if self.universe[method].is_unsatisfied_native()
            || !self.is_sound(self.universe[method].class)
        {
            return None;
        }
        let callable = Callable { shape: self.shape_of(method)?, entry: None, directly: false };
        Some(self.reach.reflection.methods.entry(method).or_insert(callable))
    }

    fn keep_directly(&mut self, method: MethodId, entry: Option<Entry>, why: Why) -> bool {
        let Some(callable) = self.callable(method) else { return false };
        callable.entry = entry.or(callable.entry);
        self.call(method, &self.unknown_arguments(method), why);
        true
    }

    /// An instance method gets a selector, so it costs nothing until some class has instances.
    fn keep_method(&mut self, method: MethodId, why: Why) {
        let Some(site) = self.reach.reflection.uses.site(Use::Invokes) else { return };
        let (declared, arguments) = (&self.universe[method], self.unknown_arguments(method));
        let named = declared.class;
        let is_virtual = !declared.flags.intersects(MethodFlags::PRIVATE | MethodFlags::FINAL);
        if declared.is_static() {
            if self.keep_directly(method, Some(Entry::Direct), why) {
                self.initialize(named, why);
            }
        } else if self.callable(method).is_some() {
            let through_interface = is_virtual && self.universe[named].is_interface();
            let link = CallLink { method, named, is_virtual, through_interface };
            let selector = self.selector_for(link, site, Some(why));
            self.callable(method)
                .into_iter()
                .for_each(|it| it.entry = Some(Entry::Dispatched(selector)));
            self.dispatch(selector, &arguments);
        }
        self.note_reflective_call(
            method,
            &arguments,
            if let Why::Lookup(at) = why { at } else { site },
        );
    }

    fn keep_allocatable(&mut self, id: ClassId, why: Why) {
        let class = &self.universe[id];
        if class.shape == Shape::Instance
            && class.host.is_none()
            && id != self.known.class
            && !class.file.flags.intersects(ClassFlags::ABSTRACT | ClassFlags::ENUM)
            && self.is_sound(id)
        {
            self.allocate(id, why);
        }
    }

    fn keep_field(&mut self, id: FieldId, why: Why) {
        let field = &self.universe[id];
        let (is_static, is_final, class) = (field.is_static(), field.is_final(), field.class);
        if is_static && !self.initialize_if_sound(class, why) {
            return;
        }
        self.reach.reflection.fields.insert(id);
        self.read_field(id, why);
        let class = &self.universe[class];
        match (is_final, is_static) {
            (true, true) => self.search.wanted.constants_to_write.push(id),
            (true, false) if class.host.is_some() || class.file.record_components.is_some() => {}
            _ => self.search.wanted.to_write.push(id),
        }
    }
}
