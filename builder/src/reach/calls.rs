//! Calls: which methods they reach, and the facts that pass in and out.

use super::fact::absorb_all;
use super::flow::{Cursor, Frame};
use super::{Analysis, Binding, Fact, SelectorReach, Site, Subject, Why};
use ibrik_classfile::descriptor;
use ibrik_compiler::view::SelectorId;
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::link::{CallLink, Link, Universe};
use ibrik_runtime_core::{ClassId, MethodId};

impl Analysis<'_> {
    pub(super) fn invoke(&mut self, at: Cursor, frame: &mut Frame) -> Option<()> {
        let Link::Call(link) = self.link(at.site)? else { return None };
        let mut arguments =
            frame.pop_slots(self.universe.method_declaration(link.method).argument_slots());
        self.note_field_lookup(link.method, &arguments);
        self.note_demand(link.method, &arguments, at.site);
        let binding = if self.universe[link.method].is_static() {
            self.initialize(self.universe[link.method].class, Why::Code(at.site));
            Binding::Direct { target: link.method, proved: true }
        } else {
            let receiver = arguments.first_mut()?;
            *receiver = receiver.without_null();
            self.bind(link, *receiver, at.site)
        };
        self.reach.calls.insert(at.site, binding);
        let (subject, result) = match binding {
            Binding::Throws => return None,
            Binding::Direct { target, .. } => {
                self.call(target, &arguments, Why::Code(at.site));
                (Subject::Result(target), self.reach.methods[target].result)
            }
            Binding::Dispatched(selector) => {
                self.dispatch(selector, &arguments);
                (Subject::Selector(selector), self.selector(selector).result)
            }
        };
        if result != Fact::Any {
            self.watch(subject, at.block);
        }
        let result = match self.note_call(link, &arguments, at.site) {
            Some(class) if result != Fact::Nothing => {
                self.mirror_fact(class, Why::Code(at.site))?
            }
            _ => result,
        };
        match descriptor::result_kind(&self.universe[link.method].descriptor) {
            Some(kind) => frame.push(kind, result),
            None => (result != Fact::Nothing).then_some(()),
        }
    }

    fn mirror_fact(&mut self, class: ClassId, why: Why) -> Option<Fact> {
        self.see_class(class, why);
        Some(Fact::Object(self.reach.classes[class].mirror?, self.known.class))
    }

    fn bind(&mut self, link: CallLink, receiver: Fact, site: Site) -> Binding {
        if link.through_interface {
            self.see_class(link.named, Why::Code(site));
        }
        match receiver.exact_class() {
            _ if receiver == Fact::Nothing => Binding::Throws,
            Some(class) if !self.universe.is_subtype(class, link.named) => Binding::Throws,
            Some(class) => {
                Binding::Direct { target: self.select(link, class, Some(site)), proved: true }
            }
            None if link.is_virtual => Binding::Dispatched(self.selector_for(link, site, None)),
            None => Binding::Direct { target: link.method, proved: false },
        }
    }

    /// Reaches a static method that the kernel or the compiler calls.
    pub(super) fn call_from_runtime(&mut self, method: MethodId) {
        let slots = self.universe.method_declaration(method).argument_slots();
        self.call(method, &vec![Fact::Any; slots], Why::Runtime);
    }

    pub(super) fn call(&mut self, method: MethodId, arguments: &[Fact], why: Why) {
        let reached = &mut self.reach.methods[method];
        if reached.why.is_none() {
            reached.why = Some(why);
            reached.arguments = arguments.to_vec();
            self.methods_reached += 1;
        } else if !absorb_all(&mut reached.arguments, arguments) {
            return;
        }
        let declared = &self.universe[method];
        match (declared.code.clone(), declared.intrinsic, declared.service) {
            (Some(code), ..) => self.enter(method, &code),
            (_, _, Some(service)) if service.never_returns() => {}
            (_, Some(Intrinsic::GetClass | Intrinsic::NewReferenceArray), _) => {
                self.give_result(method, Fact::NonNull);
            }
            _ => self.give_result(method, Fact::Any),
        }
    }

    pub(super) fn give_result(&mut self, method: MethodId, value: Fact) {
        let kind = descriptor::result_kind(&self.universe[method].descriptor);
        let value = kind.map_or(value, |kind| value.narrowed(kind));
        if self.reach.methods[method].result.absorb(value) {
            self.notify(Subject::Result(method));
            for selector in self.reach.methods[method].selectors.clone() {
                self.give_selector_result(selector, value);
            }
        }
    }

    fn give_selector_result(&mut self, selector: SelectorId, value: Fact) {
        if self.selector(selector).result.absorb(value) {
            self.notify(Subject::Selector(selector));
        }
    }

    fn selector(&mut self, selector: SelectorId) -> &mut SelectorReach {
        &mut self.reach.selectors[selector.index()]
    }

    pub(super) fn selector_for(
        &mut self,
        link: CallLink,
        first_site: Site,
        reflective: Option<Why>,
    ) -> SelectorId {
        let next = SelectorId(self.reach.selectors.len() as u32);
        let id = *self.selector_ids.entry(link).or_insert(next);
        if id == next {
            let (receivers, arguments) = (Vec::new(), Vec::new());
            let result =
                if self.reach.open.is_open(link.named) { Fact::Any } else { Fact::Nothing };
            self.reach.selectors.push(SelectorReach {
                link,
                first_site,
                reflective,
                receivers,
                result,
                arguments,
            });
        }
        id
    }

    /// Passes `arguments` to every receiver's method, and to those of receivers still to come.
    pub(super) fn dispatch(&mut self, id: SelectorId, arguments: &[Fact]) {
        let selector = self.selector(id);
        if selector.arguments.is_empty() {
            selector.arguments = arguments.to_vec();
            let named = selector.link.named;
            self.reach.classes[named].selectors.push(id);
            for class in self.reach.classes[named].concrete.clone() {
                self.add_receiver(id, class);
            }
            if named != Universe::OBJECT && self.known.admits_arrays(self.universe, named) {
                self.add_receiver(id, Universe::OBJECT);
            }
        } else if absorb_all(&mut selector.arguments, arguments) {
            for (class, target) in selector.receivers.clone() {
                self.call_receiver(id, class, target);
            }
        }
    }

    pub(super) fn add_receiver(&mut self, id: SelectorId, class: ClassId) {
        let SelectorReach { mut link, first_site, reflective, .. } = *self.selector(id);
        link.through_interface &= class != Universe::OBJECT; // it stands for the arrays
        if self.leaves_to_subclasses(id, class) {
            return;
        }
        let site = reflective.is_none().then_some(first_site);
        let target =
            self.select_for_proxy(link, class).unwrap_or_else(|| self.select(link, class, site));
        self.selector(id).receivers.push((class, target));
        let selectors = &mut self.reach.methods[target].selectors;
        if !selectors.contains(&id) {
            selectors.push(id);
        }
        self.call_receiver(id, class, target);
        self.give_selector_result(id, self.reach.methods[target].result);
    }

    fn call_receiver(&mut self, id: SelectorId, class: ClassId, target: MethodId) {
        let selector = self.selector(id);
        let mut arguments = selector.arguments.clone();
        let why = selector.reflective.unwrap_or(Why::Dispatch(selector.first_site, class));
        // These stand for classes that are made or loaded on the board.
        let is_exact = class != Universe::OBJECT
            && self.reach.reflection.proxy_parent != Some(class)
            && !self.reach.open.is_open(class);
        arguments[0] = if is_exact { Fact::instance_of(class) } else { Fact::NonNull };
        self.call(target, &arguments, why);
    }
}
