//! Builds vtables, interface method tables (IMTs), conflict tables and interface tables.
//!
//! They are made from the calls that need them, not from what classes declare: a method that every
//! caller can bind directly takes no slot. `ibrik_image::dispatch` says how they are read.

use crate::{ClassId, Map, MethodId};
use alloc::{collections::BTreeMap, vec, vec::Vec};
use core::hash::Hash;
use ibrik_image::dispatch::{ConflictEntry, IMT_SLOTS};

/// Each class that a call's receiver can have, with the method that it selects.
pub type Receivers<'a> = &'a [(ClassId, MethodId)];

#[derive(Default)]
pub struct Vtables {
    tables: Map<ClassId, Vec<Option<MethodId>>>,
}

impl Vtables {
    /// Gives a call the lowest slot that is free, or already right, in all its receivers. Adding
    /// calls on superclasses first leaves no gaps.
    pub fn add(&mut self, receivers: Receivers) -> u32 {
        let mut slot = 0;
        let clashes = |slot: usize, &(class, method): &(ClassId, MethodId)| {
            self.of(class).get(slot).is_some_and(|entry| entry.is_some_and(|own| own != method))
        };
        while receivers.iter().any(|receiver| clashes(slot, receiver)) {
            slot += 1;
        }
        for &(class, method) in receivers {
            let table = self.tables.entry(class).or_default();
            table.resize(table.len().max(slot + 1), None);
            table[slot] = Some(method);
        }
        slot as u32
    }

    /// Empties a slot that a class had only so that no other call would take it.
    pub fn vacate(&mut self, class: ClassId, slot: u32) {
        self.tables.entry(class).and_modify(|table| table[slot as usize] = None);
    }

    pub fn of(&self, class: ClassId) -> &[Option<MethodId>] {
        self.tables.get(&class).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ImtEntry {
    #[default]
    Empty,
    Method(MethodId),
    /// An index into [`Imts::conflict_tables`].
    Conflict(usize),
}

pub type Imt = [ImtEntry; IMT_SLOTS as usize];

/// Collects the interface methods of every class, by slot and key.
#[derive(Default)]
pub struct ImtBuilder {
    methods: BTreeMap<ClassId, BTreeMap<u32, BTreeMap<u32, MethodId>>>,
}

impl ImtBuilder {
    /// Calls through different interfaces may have the same key: they select the same methods.
    pub fn add(&mut self, slot: u32, key: u32, receivers: Receivers) {
        for &(class, method) in receivers {
            let colliding = self.methods.entry(class).or_default().entry(slot).or_default();
            colliding.entry(key).or_insert(method);
        }
    }

    pub fn finish(self) -> Imts {
        let (mut tables, mut conflict_tables) = (Shared::default(), Shared::default());
        let mut by_class = Map::default();
        for (class, slots) in self.methods {
            let mut imt = Imt::default();
            for (slot, colliding) in slots {
                imt[slot as usize] = match colliding.values().collect::<Vec<_>>()[..] {
                    [&only] => ImtEntry::Method(only),
                    _ => ImtEntry::Conflict(conflict_tables.add(ConflictTable::new(&colliding))),
                };
            }
            by_class.insert(class, tables.add(imt));
        }
        Imts { tables: tables.values, conflict_tables: conflict_tables.values, by_class }
    }
}

/// No two tables are equal.
pub struct Imts {
    pub tables: Vec<Imt>,
    pub conflict_tables: Vec<ConflictTable>,
    by_class: Map<ClassId, usize>,
}

impl Imts {
    /// An index into `tables`; `None` if no interface call can reach the class.
    pub fn of(&self, class: ClassId) -> Option<usize> {
        self.by_class.get(&class).copied()
    }

    pub fn conflicts(&self, class: ClassId, slot: u32) -> bool {
        let entry = self.of(class).map(|imt| self.tables[imt][slot as usize]);
        matches!(entry, Some(ImtEntry::Conflict(_)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConflictTable {
    pub mask: u32,
    pub entries: Vec<Option<(u32, MethodId)>>,
}

impl ConflictTable {
    /// At most half full, so a search takes one or two steps however many methods collide.
    fn new(methods: &BTreeMap<u32, MethodId>) -> ConflictTable {
        let mask = ((2 * methods.len() as u32).next_power_of_two() - 1) * ConflictEntry::BYTES;
        let mut entries = Vec::new();
        for (&key, &method) in methods {
            let mut at = ((key & mask) / ConflictEntry::BYTES) as usize;
            while entries.get(at).is_some_and(Option::is_some) {
                at += 1;
            }
            entries.resize(entries.len().max(at + 1), None);
            entries[at] = Some((key, method));
        }
        ConflictTable { mask, entries }
    }
}

/// The smallest table in which `id & mask` is a different byte offset for each id.
pub fn interface_table(ids: &[u16]) -> Vec<u16> {
    let mut size = ids.len().next_power_of_two();
    loop {
        let mut table = vec![0; size];
        let mut place =
            |id: u16| core::mem::replace(&mut table[usize::from(id / 2) % size], id) == 0;
        if ids.iter().all(|&id| place(id)) {
            return table;
        }
        size *= 2;
    }
}

/// A list that holds each value once.
struct Shared<T> {
    values: Vec<T>,
    indices: Map<T, usize>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Shared { values: Vec::new(), indices: Map::default() }
    }
}

impl<T: Clone + Eq + Hash> Shared<T> {
    fn add(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: ClassId = ClassId(1);
    const B: ClassId = ClassId(2);
    const C: ClassId = ClassId(3);

    #[test]
    fn a_call_on_a_subclass_shares_the_slot_of_the_method_it_overrides() {
        let mut vtables = Vtables::default();
        let all = [(A, MethodId(1)), (B, MethodId(2)), (C, MethodId(3))];
        assert_eq!(vtables.add(&all), 0);
        assert_eq!(vtables.add(&all[1..]), 0);
        assert_eq!(vtables.add(&[(B, MethodId(4)), (C, MethodId(5))]), 1);
        assert_eq!(vtables.of(A), [Some(MethodId(1))]);
        assert_eq!(vtables.of(C), [Some(MethodId(3)), Some(MethodId(5))]);
    }

    #[test]
    fn classes_with_equal_imts_share_one() {
        let mut builder = ImtBuilder::default();
        builder.add(5, 8, &[(A, MethodId(1)), (B, MethodId(1)), (C, MethodId(2))]);
        let imts = builder.finish();
        assert_eq!(imts.tables.len(), 2);
        assert_eq!(imts.of(A), imts.of(B));
        assert_eq!(imts.of(ClassId(9)), None);
        assert!(!imts.conflicts(A, 5));
    }

    #[test]
    fn hundreds_of_colliding_methods_are_found_in_a_step_or_two() {
        let mut builder = ImtBuilder::default();
        let keys = || (1..=500).map(|n| n * 3 * ConflictEntry::BYTES);
        keys().for_each(|key| builder.add(7, key, &[(A, MethodId(key))]));
        let imts = builder.finish();
        assert!(imts.conflicts(A, 7));
        let ConflictTable { mask, entries } = &imts.conflict_tables[0];
        for key in keys() {
            let from = &entries[((key & mask) / ConflictEntry::BYTES) as usize..];
            assert!(from.iter().take(2).any(|&entry| entry == Some((key, MethodId(key)))));
        }
    }

    #[test]
    fn an_interface_table_has_no_collisions() {
        assert_eq!(interface_table(&[]), [0]);
        assert_eq!(interface_table(&[2, 4]), [4, 2]);
        assert_eq!(interface_table(&[2, 6]), [0, 2, 0, 6]);
    }
}
