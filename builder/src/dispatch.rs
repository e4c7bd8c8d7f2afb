//! Gives a place in a table to each call that has more than one target.

use crate::reach::reflection::Entry;
use crate::reach::{Binding, Reach};
use ibrik_compiler::view::{SelectorId, TableSlot};
use ibrik_image::dispatch::{ConflictEntry, imt_slot};
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::tables::{ImtBuilder, Imts, Vtables};
use ibrik_runtime_core::{Map, Set};

pub struct DispatchTables {
    pub vtables: Vtables,
    pub imts: Imts,
    slots: Map<SelectorId, TableSlot>,
}

impl DispatchTables {
    pub fn new(universe: &Universe, reach: &Reach) -> DispatchTables {
        let selector = |id: SelectorId| &reach.selectors[id.index()];
        let mut polymorphic: Vec<SelectorId> = (reach.calls.values())
            .filter_map(
                |&binding| if let Binding::Dispatched(id) = binding { Some(id) } else { None },
            )
            .chain(reach.open.selectors.iter().copied())
            .collect();
        polymorphic.extend(reach.reflection.methods.values().filter_map(|it| match it.entry? {
            Entry::Dispatched(id) => Some(id),
            Entry::Direct => None,
        }));
        polymorphic.sort_by_key(|&id| (universe[selector(id).link.named].depth(), id));
        polymorphic.dedup();
        let is_open = |id| reach.open.is_open(selector(id).link.named);
        // Loaded code finds every exposed method through a table.
        let exposed: Set<SelectorId> = reach.open.selectors.iter().copied().collect();
        polymorphic.retain(|&id| {
            let mut pairs = selector(id).receivers.windows(2);
            is_open(id) || exposed.contains(&id) || pairs.any(|two| two[0].1 != two[1].1)
        });

        let (mut vtables, mut imts) = (Vtables::default(), ImtBuilder::default());
        let (mut slots, mut keys, mut reserved) = (Map::default(), Map::default(), Vec::new());
        for id in polymorphic {
            let (link, receivers) = (selector(id).link, &selector(id).receivers);
            let slot = if link.through_interface {
                let method = &universe[link.method];
                let next_key = (keys.len() as u32 + 1) * ConflictEntry::BYTES;
                let key = *keys.entry(method.signature).or_insert(next_key);
                let slot = imt_slot(&method.name, &method.descriptor);
                imts.add(slot, key, receivers);
                TableSlot::Imt { interface: link.named, slot, key, conflicts: false }
            } else {
                // An abstract class must leave the slot free for its loaded subclasses.
                let abstract_classes = reach.open.lacking_methods(id).iter();
                let placeholders = abstract_classes.clone().map(|&class| (class, link.method));
                let slot =
                    vtables.add(&Vec::from_iter(receivers.iter().copied().chain(placeholders)));
                reserved.extend(abstract_classes.map(|&class| (class, slot)));
                TableSlot::Vtable(slot)
            };
            slots.insert(id, slot);
        }
        reserved.into_iter().for_each(|(class, slot)| vtables.vacate(class, slot));
        let imts = imts.finish();
        for (&id, slot) in &mut slots {
            if let TableSlot::Imt { slot, conflicts, .. } = slot {
                let receivers = &selector(id).receivers;
                *conflicts =
                    is_open(id) || receivers.iter().any(|&(class, _)| imts.conflicts(class, *slot));
            }
        }
        DispatchTables { vtables, imts, slots }
    }

    pub fn slot(&self, selector: SelectorId) -> Option<TableSlot> {
        self.slots.get(&selector).copied()
    }
}
