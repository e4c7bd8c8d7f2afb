//! Forgets the classes of dead loaders, and gives their ids to later classes.

use super::{Loader, Universe};
use crate::{ClassId, Set};
use alloc::vec::Vec;
use core::ops::Range;

/// The ids in a table that nothing has, as sorted ranges that do not touch.
#[derive(Default)]
pub(super) struct Vacancies(Vec<Range<u32>>);

impl Vacancies {
    /// The first of `count` vacant ids in a row, which are no longer vacant.
    pub fn take(&mut self, count: u32) -> Option<u32> {
        let at = self.0.iter().position(|range| range.end - range.start >= count)?;
        let start = self.0[at].start;
        self.0[at].start += count;
        if self.0[at].is_empty() {
            self.0.remove(at);
        }
        Some(start)
    }

    /// Moves the entries of `table` from `first` on into a vacancy, if there is one. Gives their ids.
    pub fn fill<T>(&mut self, table: &mut Vec<T>, first: u32) -> Range<u32> {
        let count = table.len() as u32 - first;
        let Some(start) = (count != 0).then(|| self.take(count)).flatten() else {
            return first..first + count;
        };
        for index in (start..start + count).rev() {
            table.swap_remove(index as usize);
        }
        start..start + count
    }

    /// Adds `freed`, and cuts `table` short if its end is vacant.
    fn add<T>(&mut self, table: &mut Vec<T>, freed: impl Iterator<Item = Range<u32>>) {
        self.0.extend(freed.filter(|range| !range.is_empty()));
        self.0.sort_unstable_by_key(|range| range.start);
        self.0.dedup_by(|next, previous| {
            let touches = previous.end == next.start;
            if touches {
                previous.end = next.end;
            }
            touches
        });
        if let Some(last) = self.0.pop_if(|last| last.end as usize == table.len()) {
            table.truncate(last.start as usize);
            table.shrink_to_fit();
        }
        self.0.shrink_to_fit();
    }
}

#[derive(Default)]
pub(super) struct Recycling {
    pub classes: Vacancies,
    pub methods: Vacancies,
    pub fields: Vacancies,
    /// No id of a signature is used twice.
    pub signatures_made: u32,
    /// How many there were when the unused ones last went.
    signatures_kept: usize,
}

impl Universe {
    /// Removes custom loaders with the classes that they defined, and gives those. No loader that
    /// stays may have been given one of them.
    pub fn unload(&mut self, dead: &Set<Loader>) -> Set<ClassId> {
        let classes: Set<ClassId> =
            self.classes().filter(|&class| dead.contains(&self[class].loader)).collect();
        let Universe { links, constants, prepared, loaders, methods, .. } = self;
        links.retain(|(method, _), _| !classes.contains(&methods[method.index()].class));
        constants.retain(|(host, ..), _| !classes.contains(host));
        prepared.retain(|class, _| !classes.contains(class));
        loaders.tables.retain(|loader, _| !dead.contains(loader));
        loaders.failures.retain(|(referrer, _), _| !classes.contains(referrer));
        loaders.constraints.retain(|_, constraints| {
            constraints.retain_mut(|constraint| {
                constraint.loaders.retain(|loader| !dead.contains(loader));
                constraint.class = constraint.class.filter(|class| !classes.contains(class));
                constraint.loaders.len() > 1
            });
            !constraints.is_empty()
        });
        links.shrink_to_fit();
        prepared.shrink_to_fit();
        loaders.tables.shrink_to_fit();

        // What is left in a vacancy holds no class file, and belongs to no loader that can die.
        let empty = self[self.primitive(None)].file.clone();
        for &id in &classes {
            let class = &mut self.classes[id.index()];
            (class.file, class.loader) = (empty.clone(), Loader::Platform);
            class.all_methods().for_each(|method| self.methods[method.index()].code = None);
        }
        let (recycling, table) = (&mut self.recycling, &self.classes);
        let dying = || classes.iter().map(|class| &table[class.index()]);
        let later = dying().flat_map(|class| &class.later_methods).map(|it| it.0..it.0 + 1);
        let methods = dying().map(|class| class.method_ids.clone()).chain(later);
        recycling.methods.add(&mut self.methods, methods);
        recycling.fields.add(&mut self.fields, dying().map(|class| class.field_ids.clone()));
        recycling.classes.add(&mut self.classes, classes.iter().map(|class| class.0..class.0 + 1));

        if self.signatures.len() > 2 * self.recycling.signatures_kept {
            let used: Set<_> = self.methods.iter().map(|method| method.signature).collect();
            self.signatures.retain(|_, signature| used.contains(signature));
            self.recycling.signatures_kept = self.signatures.len();
        }
        classes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec;

    #[test]
    fn new_entries_move_into_vacancies_in_their_order() {
        let (mut vacancies, mut table) = (Vacancies::default(), vec!['a', 'b', 'c', 'd', 'e']);
        vacancies.add(&mut table, [2..3, 1..2].into_iter());
        table.extend(['x', 'y', 'z']);
        assert_eq!(vacancies.fill(&mut table, 5), 5..8);
        table.extend(['p', 'q']);
        assert_eq!(vacancies.fill(&mut table, 8), 1..3);
        assert_eq!(table, ['a', 'p', 'q', 'd', 'e', 'x', 'y', 'z']);

        vacancies.add(&mut table, [5..8, 4..5].into_iter());
        assert_eq!((table.len(), vacancies.take(1)), (4, None));
    }
}
