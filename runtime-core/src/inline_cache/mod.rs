//! Inline caches: clean -> monomorphic -> megamorphic, and back to clean when a class dies.
//!
//! A site's whole state is one word, its call or its cell, which points to immutable code. A core racing
//! with a transition runs the old target or the new one, and both are right, so none needs a
//! safepoint. What makes that true is the order in [`InlineCaches::stub_for`] and [`redirect`]:
//! write, flush, synchronize, and only then publish. QEMU forgives any order; `model` does not.
//!
//! A stub tests for one exact class, and a site gets it only after its own selector has accepted
//! that class. So sharing a stub never lets an interface call skip the test of its interface.
//!
//! This module picks the next state. Encoding and cache maintenance belong to `arch`.

#[cfg(test)]
mod model;
#[cfg(test)]
mod tests;

use crate::machine::{Event, Machine, Transition};
use alloc::vec::Vec;
use ibrik_image::dispatch::{CallSite, Selector};
use ibrik_image::{Address, Span, Table};

/// The receiver lacks the interface, whose record this is, that the call names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IncompatibleReceiver(pub Address);

#[derive(Clone, Copy)]
struct Stub {
    class: Address,
    target: Address,
    entry: Address,
}

pub struct InlineCaches {
    sites: Table<CallSite>,
    /// Where a clean site points.
    miss_handler: Address,
    /// All of the stub space.
    #[cfg(feature = "open-world")]
    space: Span,
    /// What is left of it.
    room: Span,
    /// Sorted by class and target.
    stubs: Vec<Stub>,
    pub monomorphic_transitions: u32,
    pub megamorphic_transitions: u32,
}

impl InlineCaches {
    pub fn new(sites: Span, stub_space: Span, miss_handler: Address) -> InlineCaches {
        InlineCaches {
            sites: sites.table(),
            miss_handler,
            #[cfg(feature = "open-world")]
            space: stub_space,
            room: stub_space,
            stubs: Vec::new(),
            monomorphic_transitions: 0,
            megamorphic_transitions: 0,
        }
    }

    /// Handles a miss of the site that returns to `site`, and returns the method to run.
    pub fn miss(
        &mut self,
        machine: &mut impl Machine,
        site: Address,
        class: Address,
    ) -> Result<Address, IncompatibleReceiver> {
        let Some(call) = self.sites.find(machine, site, |call| call.return_address) else {
            panic!("a cache missed at {site:?}, where there is none")
        };
        let selector: Selector = machine.read(call.selector);
        let target = selector.target(machine, class);
        let target = target.ok_or(IncompatibleReceiver(selector.interface))?;

        // The caller may have run an old word, so only the present one decides.
        let state = machine.call_target(site);
        let is_served = |stub: usize| self.stubs[stub].entry == state;
        let (next, transition) = if state == self.miss_handler {
            match self.stub_for(machine, class, target) {
                Some(stub) => (stub, Transition::CleanToMonomorphic),
                None => (selector.megamorphic_stub, Transition::CleanToMegamorphic),
            }
        } else if state == selector.megamorphic_stub
            || self.find(class, target).is_ok_and(is_served)
        {
            return Ok(target);
        } else {
            (selector.megamorphic_stub, Transition::MonomorphicToMegamorphic)
        };

        redirect(machine, site, next);
        match transition {
            Transition::CleanToMonomorphic => self.monomorphic_transitions += 1,
            _ => self.megamorphic_transitions += 1,
        }
        machine.report(Event::Cache { site, selector: call.selector, class, transition });
        Ok(target)
    }

    /// Forgets the stubs whose class or target `is_dead`, and makes their sites clean. Afterwards
    /// no core can enter one of them. Their space is not used again.
    pub fn clean(&mut self, machine: &mut impl Machine, is_dead: impl Fn(Address) -> bool) {
        let dead = self.stubs.extract_if(.., |stub| is_dead(stub.class) || is_dead(stub.target));
        let mut entries: Vec<Address> = dead.map(|stub| stub.entry).collect();
        entries.sort_unstable();
        for index in 0..self.sites.len() {
            let site = self.sites.get(machine, index).return_address;
            if entries.binary_search(&machine.call_target(site)).is_ok() {
                redirect(machine, site, self.miss_handler);
            }
        }
        machine.synchronize_cores();
    }

    /// Cleans the sites that test for a class which `is_dead`. Once half of the stub space is used
    /// up it cleans them all and starts that afresh, so no thread may be running.
    #[cfg(feature = "open-world")]
    pub fn reclaim(&mut self, machine: &mut impl Machine, is_dead: impl Fn(Address) -> bool) {
        if !self.stubs.iter().any(|stub| is_dead(stub.class)) {
            return;
        }
        let starts_afresh = self.room.bytes < self.space.bytes / 2;
        self.clean(machine, |address| starts_afresh || is_dead(address));
        self.stubs.shrink_to_fit();
        if starts_afresh {
            self.room = self.space;
        }
    }

    /// Cleans the sites that lead to `code`, so that they look for their target again.
    #[cfg(feature = "open-world")]
    pub fn forget_target(&mut self, machine: &mut impl Machine, code: Address) {
        if self.stubs.iter().any(|stub| stub.target == code) {
            self.clean(machine, |address| address == code);
        }
    }

    fn find(&self, class: Address, target: Address) -> Result<usize, usize> {
        self.stubs.binary_search_by_key(&(class, target), |stub| (stub.class, stub.target))
    }

    /// A stub that every core can run, or `None` if there is no room for a new one.
    fn stub_for(
        &mut self,
        machine: &mut impl Machine,
        class: Address,
        target: Address,
    ) -> Option<Address> {
        let place = match self.find(class, target) {
            Ok(known) => return Some(self.stubs[known].entry),
            Err(place) => place,
        };
        self.stubs.try_reserve(1).ok()?;
        let code = Span::new(self.room.start, machine.emit_stub(self.room, class, target)?);
        machine.flush_code(code);
        machine.synchronize_cores();
        self.room = Span::between(code.end(), self.room.end());
        let entry = machine.code_pointer(code.start);
        self.stubs.insert(place, Stub { class, target, entry });
        Some(entry)
    }
}

fn redirect(machine: &mut impl Machine, site: Address, target: Address) {
    let word = machine.patch_call(site, target);
    machine.flush_code(word);
}
