//! Which method a call runs: overriding and selection (JVMS 5.4.5, 5.4.6, and `invokespecial`).

use super::ErrorClass::{AbstractMethod, IllegalAccess, IncompatibleClassChange};
use super::{CallLink, LinkError, Universe};
use crate::{ClassId, MethodId, SignatureId};
use alloc::{format, vec::Vec};
use ibrik_classfile::MethodFlags;

impl Universe {
    /// The method that `call` runs on a receiver of class `receiver`.
    pub fn select(&self, call: CallLink, receiver: ClassId) -> Result<MethodId, LinkError> {
        if call.through_interface && !self.is_subtype(receiver, call.named) {
            return Err(IncompatibleClassChange.with(format!(
                "Class {} does not implement the requested interface {}",
                self[receiver].binary_name(),
                self[call.named].binary_name()
            )));
        }
        if !call.is_virtual {
            return Ok(call.method);
        }
        let selected = match self.overrider(receiver, call.method) {
            Some(method) => method,
            // The JVMS has a conflict throw `IncompatibleClassChangeError`. Through an interface,
            // HotSpot throws its subclass, which suits those who expect either.
            None if call.through_interface => (self.default_method(receiver, call.method))
                .map_err(|error| LinkError { class: AbstractMethod, ..error })?,
            None => self.default_method(receiver, call.method)?,
        };
        if call.through_interface && !self[selected].is_public() {
            return Err(IllegalAccess.with(self.quoted_method(selected)));
        }
        if self[selected].is_abstract() {
            return Err(self.no_implementation(receiver, call.method));
        }
        self.check_body(selected)?;
        Ok(selected)
    }

    /// The lowest method in the superclasses of `receiver` that is or overrides `resolved`.
    pub(super) fn overrider(&self, receiver: ClassId, resolved: MethodId) -> Option<MethodId> {
        let (declaring, signature) = (self[resolved].class, self[resolved].signature);
        let candidates = self
            .ancestry(receiver)
            .filter_map(|class| self.method_with(class, signature))
            .filter(|&method| !self[method].is_static() && !self[method].is_private());
        let is_open = |method: MethodId| {
            self[method].flags.intersects(MethodFlags::PUBLIC | MethodFlags::PROTECTED)
        };
        if is_open(resolved) {
            return { candidates }.next();
        }
        // A package-private method is overridden from its package, and from anywhere below an
        // overrider that widens it.
        let below: Vec<MethodId> = candidates.take_while(|&method| method != resolved).collect();
        let (mut selected, mut widened) = (resolved, false);
        for &method in below.iter().rev() {
            if widened || self.same_package(self[method].class, declaring) {
                selected = method;
                widened |= is_open(method);
            }
        }
        Some(selected)
    }

    /// The one maximally specific superinterface method that has a body.
    fn default_method(&self, class: ClassId, resolved: MethodId) -> Result<MethodId, LinkError> {
        let mut bodies = self.maximally_specific(class, self[resolved].signature);
        bodies.retain(|&method| !self[method].is_abstract());
        match bodies[..] {
            [] => Err(self.no_implementation(class, resolved)),
            [only] => Ok(only),
            [one, other, ..] => Err(IncompatibleClassChange.with(format!(
                "Conflicting default methods: {} and {}",
                self.display_method(one),
                self.display_method(other)
            ))),
        }
    }

    /// JVMS 5.4.3.3: the superinterface methods that no other one of them overrides.
    pub(super) fn maximally_specific(
        &self,
        class: ClassId,
        signature: SignatureId,
    ) -> Vec<MethodId> {
        let declared = self[class].all_interfaces.iter();
        let all: Vec<MethodId> = declared
            .filter_map(|&interface| self.method_with(interface, signature))
            .filter(|&method| !self[method].is_static() && !self[method].is_private())
            .collect();
        let is_overridden = |method: MethodId| {
            let overrides = |&other: &MethodId| {
                other != method && self.is_subtype(self[other].class, self[method].class)
            };
            all.iter().any(overrides)
        };
        all.iter().copied().filter(|&method| !is_overridden(method)).collect()
    }

    /// What an `invokespecial` in the class `from` runs.
    pub(super) fn select_special(
        &self,
        from: ClassId,
        named: ClassId,
        resolved: MethodId,
    ) -> Result<MethodId, LinkError> {
        if self[resolved].is_constructor() {
            return Ok(resolved);
        }
        let names_ancestor =
            named != from && !self[named].is_interface() && self.is_subtype(from, named);
        let start = self[from].superclass.filter(|_| names_ancestor).unwrap_or(named);
        let signature = self[resolved].signature;
        let declared = (self
            .ancestry(start)
            .filter_map(|class| self.method_with(class, signature)))
        .find(|&method| !self[method].is_static())
        .filter(|&method| {
            !self[start].is_interface() || self[method].class == start || self[method].is_public()
        });
        declared.map_or_else(|| self.default_method(start, resolved), Ok)
    }

    fn no_implementation(&self, receiver: ClassId, resolved: MethodId) -> LinkError {
        AbstractMethod.with(format!(
            "Receiver class {} does not define or inherit an implementation of the resolved method {}",
            self[receiver].binary_name(),
            self.quoted_method(resolved)
        ))
    }
}
