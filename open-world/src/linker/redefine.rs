//! Swaps the bodies of loaded methods, for `ibrik run --watch`.
//!
//! A new body gets an entry and a cell of its own, and the old cell is made to jump to that entry.
//! Nothing else of the old version changes, so its frames finish in it, and can even be compiled.
//!
//! A new body runs only once it has been translated, which takes the linker's lock. So none of a
//! batch runs before all of it is in place.

use super::{Linker, Outcome, Space, require_room};
use alloc::{format, vec::Vec};
use ibrik_classfile::{ClassFile, descriptor};
use ibrik_image::Address;
use ibrik_runtime_core::ClassId;
use ibrik_runtime_core::link::{ErrorClass, Loader, Revision};

/// The entry of a method, and that of the version which takes its place.
#[derive(Clone, Copy)]
pub struct Succession {
    pub old: Address,
    pub new: Address,
}

impl Linker {
    /// If so, its methods must not be inlined.
    pub fn is_redefinable(&self, class: ClassId) -> bool {
        let class = &self.universe[class];
        class.host.is_none() && self.loaders.get(&class.loader).is_some_and(|it| it.is_redefinable)
    }

    /// Gives classes of `loader` the code in the parsed files that have these tokens: all, or none.
    pub(super) fn redefine(
        &mut self,
        space: &mut dyn Space,
        loader: Loader,
        tokens: &[u32],
    ) -> Outcome<()> {
        let mut batch = Vec::new();
        for token in tokens {
            let file = self.property(loader).parsed[token].clone();
            let class = self.redefinable(loader, &file)?;
            self.universe.check_redefinition(class, &file)?;
            batch.push((class, self.record_of(space, class)?, file));
        }
        require_room(space, 0)?;
        let mut entries = Vec::new();
        for (class, _, file) in &batch {
            for _ in file.methods.iter().filter(|method| method.code.is_some()) {
                entries.push(self.new_entry(space, *class)?);
            }
        }

        for (class, record, file) in batch {
            for Revision { resolved, version } in self.universe.redefine(class, &file) {
                let new = entries.pop().expect("each body has been given one");
                self.entries.assign(space, new, version, record);
                let old = (resolved != version).then(|| self.code_of(resolved)).flatten();
                self.successions.extend(old.map(|old| Succession { old, new }));
                let class = self.classes.get_mut(&class).expect("it has its record");
                class.later_entries.insert(resolved, new);
            }
        }
        Ok(())
    }

    fn redefinable(&self, loader: Loader, file: &ClassFile) -> Outcome<ClassId> {
        let class = self.universe.loaded_by(loader, &file.name);
        let class =
            class.filter(|&it| self.universe[it].loader == loader && self.is_redefinable(it));
        class.ok_or_else(|| {
            let name = descriptor::binary_name(&file.name);
            ErrorClass::Linkage.with(format!("{name} is a part of the firmware")).into()
        })
    }
}
