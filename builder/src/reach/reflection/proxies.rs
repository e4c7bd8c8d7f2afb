//! Proxies. To the analysis there is one proxy class, `ProxyInstance`, which counts among the
//! instantiated classes of each interface that a proxy could implement. The classes that are made
//! on the board extend it, and each has only some of those interfaces. So no value is ever known to
//! be exactly of that class, and the compiler is not told that the list of classes is complete.

use super::super::{Analysis, Subject, Why};
use super::{Lists, Scope, Use};
use ibrik_classfile::ClassFlags;
use ibrik_runtime_core::link::{CallLink, Universe};
use ibrik_runtime_core::{ClassId, MethodId};

pub(super) const PARENT: &str = "ibrik/vm/reflect/ProxyInstance";

const METHODS: Lists = Lists { fields: false, methods: true, constructors: false };

impl Analysis<'_> {
    pub(super) fn ready_for_proxies(&mut self, class: ClassId) {
        let Some(why) = self.used(Use::MakesProxies) else { return };
        if !self.exposure(class).is_proxyable && self.may_be_proxied(class) {
            let Some(parent) = self.proxy_parent(why) else { return };
            for interface in [&[class], &self.universe[class].all_interfaces[..]].concat() {
                self.add_to_proxies(interface, parent, why);
            }
        }
        // A handler may pass the call on to another object.
        if let Some(site) = self.search.any_proxy
            && (self.exposure(class).is_proxyable || class == Universe::OBJECT)
        {
            for id in self.universe[class].methods() {
                let method = &self.universe[id];
                let is_forwarded = match class {
                    Universe::OBJECT => matches!(&*method.name, "equals" | "hashCode" | "toString"),
                    _ => self.search.forwarders.contains_key(&method.signature),
                };
                if is_forwarded && !method.is_static() {
                    self.want_method(id, Why::Lookup(site));
                }
            }
        }
    }

    fn may_be_proxied(&self, id: ClassId) -> bool {
        let (class, exposure) = (&self.universe[id], &self.reach.reflection.classes[id]);
        let is_annotation = class.file.flags.contains(ClassFlags::ANNOTATION);
        let is_marker =
            class.exported && class.file.methods.is_empty() && class.interfaces.is_empty();
        let is_used =
            self.search.options.scope == Scope::All && self.search.hints.used.contains(&id);
        class.is_interface()
            && class.file.permitted_subclasses.is_none()
            && (is_annotation && self.reach.reflection.uses.has(Use::ReadsAnnotations)
                || self.search.any_proxy.is_some() && (exposure.is_named || is_used || is_marker))
    }

    fn proxy_parent(&mut self, why: Why) -> Option<ClassId> {
        if self.reach.reflection.proxy_parent.is_none() {
            let parent = self.universe.load(PARENT).ok()?;
            self.reach.reflection.proxy_parent = Some(parent);
            self.reach.classes[parent].has_subtypes = true;
            for class in self.with_supertypes(parent) {
                self.reach.classes[class].has_proxies = true;
            }
            self.allocate(parent, why);
            self.list(Universe::OBJECT, METHODS, why);
        }
        self.reach.reflection.proxy_parent
    }

    fn add_to_proxies(&mut self, interface: ClassId, parent: ClassId, why: Why) {
        self.exposure(interface).is_proxyable = true;
        self.search.has_grown = true;
        self.list(interface, METHODS, why);
        if std::mem::replace(&mut self.reach.classes[interface].has_proxies, true) {
            return;
        }
        self.reach.classes[interface].concrete.push(parent);
        self.notify(Subject::Instances(interface));
        for selector in self.reach.classes[interface].selectors.clone() {
            self.add_receiver(selector, parent);
        }
    }

    /// What `link` runs on a proxy, if that is not for the linker to say.
    pub(in super::super) fn select_for_proxy(
        &mut self,
        link: CallLink,
        class: ClassId,
    ) -> Option<MethodId> {
        if self.reach.reflection.proxy_parent != Some(class)
            || !self.universe[link.named].is_interface()
        {
            return None;
        }
        if !link.is_virtual {
            return Some(link.method);
        }
        let signature = self.universe[link.method].signature;
        if let Some(&known) = self.search.forwarders.get(&signature) {
            return Some(known);
        }
        let forwarder = self.define_forwarder(link.method, class)?;
        self.search.forwarders.insert(signature, forwarder);
        Some(forwarder)
    }
}
