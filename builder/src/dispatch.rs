//! Gives a place in a table to each call that has more than one target.

use crate::reach::reflection::Entry;
use crate::reach::{Binding, Reach};
use ibrik_compiler::view::{SelectorId, TableSlot};
use ibrik_image::dispatch::{ConflictEntry, imt_slot};
use ibrik_runtime_core::Map;
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::tables::{ImtBuilder, Imts, Vtables};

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
            .collect();
        polymorphic.extend(reach.reflection.methods.values().filter_map(|it| match it.entry? {
            Entry::Dispatched(id) => Some(id),
            Entry::Direct => None,
        }));
        polymorphic.sort_by_key(|&id| (universe[selector(id).link.named].depth(), id));
        polymorphic.dedup();
        polymorphic.retain(|&id| selector(id).receivers.windows(2).any(|two| two[0].1 != two[1].1));

        let (mut vtables, mut imts) = (Vtables::default(), ImtBuilder::default());
        let (mut slots, mut keys) = (Map::default(), Map::default());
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
                TableSlot::Vtable(vtables.add(receivers))
            };
            slots.insert(id, slot);
        }
        let imts = imts.finish();
        for (&id, slot) in &mut slots {
            if let TableSlot::Imt { slot, conflicts, .. } = slot {
                let receivers = &selector(id).receivers;
                *conflicts = receivers.iter().any(|&(class, _)| imts.conflicts(class, *slot));
            }
        }
        DispatchTables { vtables, imts, slots }
    }

    pub fn slot(&self, selector: SelectorId) -> Option<TableSlot> {
        self.slots.get(&selector).copied()
    }
}
