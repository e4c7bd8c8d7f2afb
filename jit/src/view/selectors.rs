//! The receivers of dispatched calls: all that there are so far, or those that a site has met.

use super::{BoardView, record};
use crate::assumptions;
use crate::digest::{self, Receiver, selector_traits};
use crate::{Host, Locked};
use alloc::vec::Vec;
use core::ops::Index;
use ibrik_compiler::view::*;
use ibrik_image::class::{ClassRecord, ClassTraits};
use ibrik_image::{Address, Table, dispatch};
use ibrik_open_world::code::MANY_RECEIVERS;
use ibrik_open_world::interpret::is_subtype;
use ibrik_runtime_core::{ClassId, Map, MethodId};

/// A longer list of receivers is not worth making.
const MAX_LISTED: usize = 32;

type Receivers = Vec<(ClassId, MethodId)>;

/// What a call asks of its receiver.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub named: Address,
    /// In the vtable if the key is zero, and else in the IMT.
    pub index: u32,
    pub key: u32,
    /// A [`digest::Selector`] that lists the image's receivers, or null if there are none.
    pub image: Address,
    pub resolved: MethodId,
}

impl Slot {
    fn interface(self) -> Address {
        if self.key == 0 { Address::NULL } else { self.named }
    }

    fn table(self) -> TableSlot {
        let (interface, slot, key) = (ClassId(self.named.0), self.index, self.key);
        if key == 0 {
            TableSlot::Vtable(slot)
        } else {
            TableSlot::Imt { interface, slot, key, conflicts: true }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Selector<'a> {
    pub slot: Slot,
    pub info: SelectorInfo<'a>,
}

#[derive(Default)]
pub(super) struct Selectors<'a> {
    all: Vec<Selector<'a>>,
    ids: Map<(Slot, [Address; 2]), SelectorId>,
}

impl<'a> Index<SelectorId> for Selectors<'a> {
    type Output = Selector<'a>;
    fn index(&self, id: SelectorId) -> &Selector<'a> {
        &self.all[id.index()]
    }
}

impl<'a, H: Host> BoardView<'a, H> {
    /// It takes no lock.
    pub fn place(&self, assumption: Assumption) -> assumptions::Assumption {
        let slot = self.selectors.borrow()[assumption.selector].slot;
        assumptions::Assumption {
            class: record(assumption.class),
            interface: slot.interface(),
            slot: slot.index,
            key: slot.key,
            target: self.code_of(assumption.method),
            guards: Default::default(),
        }
    }

    fn intern(
        &self,
        key: (Slot, [Address; 2]),
        make: impl FnOnce() -> SelectorInfo<'a>,
    ) -> SelectorId {
        if let Some(&known) = self.selectors.borrow().ids.get(&key) {
            return known;
        }
        let info = make();
        let Selectors { all, ids } = &mut *self.selectors.borrow_mut();
        all.push(Selector { slot: key.0, info });
        *ids.entry(key).or_insert(SelectorId(all.len() as u32 - 1))
    }

    pub(super) fn image_selector(&self, image: Address, resolved: MethodId) -> SelectorId {
        let digest::Selector { named, slot, key, traits, receivers } = self.host.read(image);
        let slot = Slot { named, index: slot, key, image, resolved };
        let has_table = traits & selector_traits::HAS_TABLE != 0;
        if has_table && traits & (selector_traits::OPEN | selector_traits::ARRAYS) != 0 {
            return self.open_selector(slot, Default::default());
        }
        self.intern((slot, Default::default()), || {
            let receivers = receivers.table().iter(&self.host).map(ids_of);
            SelectorInfo {
                receivers: self.shelves.receivers.alloc_extend(receivers),
                has_array_receivers: traits & selector_traits::ARRAYS != 0,
                table: has_table.then(|| slot.table()),
                coverage: Coverage::Complete,
            }
        })
    }

    /// `met` is what the interpreter has noted at the call.
    pub(super) fn open_selector(&self, slot: Slot, met: [Address; 2]) -> SelectorId {
        self.intern((slot, met), || {
            let (receivers, coverage) = self.host.lock(|locked| self.receivers(locked, slot, met));
            SelectorInfo {
                receivers: self.shelves.receivers.alloc_extend(receivers),
                has_array_receivers: false,
                table: Some(slot.table()),
                coverage,
            }
        })
    }

    fn receivers(&self, locked: &Locked, slot: Slot, met: [Address; 2]) -> (Receivers, Coverage) {
        let mut sample = Vec::new();
        for class in met.into_iter().filter(|&it| !it.is_null() && met[1] != MANY_RECEIVERS) {
            // The class may have been unloaded since, and its address be another's or nobody's.
            if self.never_moves(class) || self.outlives(locked, class) {
                sample.extend(self.target(locked, slot, class).map(|it| (ClassId(class.0), it)));
            }
        }
        let all = self.all_receivers(locked, slot);
        let has_one_target = |all: &Receivers| all.windows(2).all(|two| two[0].1 == two[1].1);
        // Proxies of the image's interfaces are made without a look at the assumptions.
        let traits = self.host.read::<ClassRecord>(slot.named).traits;
        let is_watched =
            traits.contains(ClassTraits::LOADED) || !traits.contains(ClassTraits::INTERFACE);
        match all.filter(|all| sample.is_empty() || is_watched && has_one_target(all)) {
            Some(all) if is_watched => (all, Coverage::SoFar(ClassId(slot.named.0))),
            Some(all) => (all, Coverage::Sample),
            None => (sample, Coverage::Sample),
        }
    }

    /// `None` if they are many, or not all known.
    fn all_receivers(&self, locked: &Locked, slot: Slot) -> Option<Receivers> {
        let named: ClassRecord = self.host.read(slot.named);
        let is_receiver = |class: Address| is_subtype(&self.host, class, slot.named);
        let mut all = Vec::new();
        if named.depth == 0 {
            return None;
        } else if !named.traits.contains(ClassTraits::LOADED) {
            let listed = self.image_receivers(slot)?.iter(&self.host);
            all.extend(listed.filter(|it| is_receiver(it.class)).take(MAX_LISTED + 1).map(ids_of));
        }
        let mut passing = Vec::new();
        let loaded = locked.linker.instantiable_classes().map(|class| class.record);
        for class in loaded.filter(|&class| is_receiver(class)).take(MAX_LISTED + 1) {
            let list = if self.outlives(locked, class) { &mut all } else { &mut passing };
            list.push((ClassId(class.0), self.target(locked, slot, class)?));
        }
        // The code may not name a class that can die before it, but need not if it selects alike.
        let selects_alike = |it: &(_, MethodId)| all.iter().all(|known| known.1 == it.1);
        let is_whole = all.len() + passing.len() <= MAX_LISTED && passing.iter().all(selects_alike);
        all.sort_unstable();
        (is_whole && !all.is_empty()).then_some(all)
    }

    fn image_receivers(&self, slot: Slot) -> Option<Table<Receiver>> {
        Some(self.host.read::<digest::Selector>(slot.image.non_null()?).receivers.table())
    }

    /// Whether it is a loaded class, and lives as long as the method that is being compiled.
    fn outlives(&self, Locked { linker, .. }: &Locked, class: Address) -> bool {
        linker.loaded_at(class).is_some_and(|it| linker.keeps_alive(self.loader, it))
    }

    /// What a receiver of this very class selects, if it can be one and the view can tell.
    pub(super) fn target(&self, locked: &Locked, slot: Slot, class: Address) -> Option<MethodId> {
        if !is_subtype(&self.host, class, slot.named) {
            return None;
        }
        if self.never_moves(class) {
            let found = self.image_receivers(slot)?.find(&self.host, class, |it| it.class);
            return found.map(|it| ids_of(it).1);
        }
        locked
            .linker
            .loaded_at(class)
            .filter(|&it| locked.linker.loaded_class(it).is_instantiable)?;
        let (interface, key) = (slot.interface(), slot.key);
        let selector =
            dispatch::Selector { interface, slot: slot.index, key, ..Default::default() };
        let code = locked.registry.entry_of(selector.target(&self.host, class)?.non_null()?);
        if self.is_loaded(MethodId(code.0)) {
            return Some(MethodId(code.0));
        }
        let listed = self.image_receivers(slot).into_iter().flat_map(|it| it.iter(&self.host));
        let is_inherited = |&method: &MethodId| {
            !self.is_loaded(method)
                && self.digested(method).code == code
                && is_subtype(&self.host, class, self.digested(method).class)
        };
        [slot.resolved].into_iter().chain(listed.map(|it| ids_of(it).1)).find(is_inherited)
    }
}

fn ids_of(Receiver { class, method }: Receiver) -> (ClassId, MethodId) {
    (ClassId(class.0), MethodId(method.0))
}
