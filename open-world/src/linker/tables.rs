//! The vtable and the IMT of a loaded class, and the slots through which calls find their target.
//!
//! The image's slots belong to its calls, which the catalog lists. A loaded class fills those of its
//! supertypes, and then gives a slot to each further method that a call on it can resolve to.

use super::{Linker, Outcome, Space};
use crate::catalog::SelectorEntry;
use alloc::{vec, vec::Vec};
use core::mem::offset_of;
use ibrik_classfile::{ClassFlags, MethodFlags};
use ibrik_image::class::vtable_offset;
use ibrik_image::dispatch::{CONFLICT_TAG, ConflictEntry, IMT_SLOTS, imt_slot};
use ibrik_image::{Address, Arena};
use ibrik_runtime_core::link::CallLink;
use ibrik_runtime_core::tables::{ImtBuilder, ImtEntry, Imts};
use ibrik_runtime_core::{ClassId, MethodId};

/// How a call on a receiver finds its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Vtable(u32),
    Imt { slot: u32, key: u32 },
}

pub(super) struct Tables {
    pub is_instantiable: bool,
    pub resolved: Vec<Option<MethodId>>,
    /// Empty, like the IMT, if the class can have no instances.
    pub vtable: Vec<Address>,
    /// In these a method is an index into `imt_code`.
    imts: Imts,
    imt_code: Vec<Address>,
    /// The entries that throw in place of a method.
    pub failing: Vec<(MethodId, Address)>,
}

impl Linker {
    /// `None` for a method of the image that nothing can override, or that is not exposed.
    pub fn dispatch(&self, call: CallLink) -> Option<Dispatch> {
        let declaring = self.universe[call.method].class;
        if let Some(named) = self.classes.get(&call.named).filter(|_| !call.through_interface) {
            return self.slot_for(&named.vtable, call.method).map(Dispatch::Vtable);
        }
        let Some(entry) = self.built_in(declaring) else {
            return Some(self.interface_dispatch(call.method));
        };
        let index = self.universe.method_index(call.method) as u32;
        let selectors = self.catalog.list::<SelectorEntry>(entry.selectors);
        selectors.iter().find(|it| it.class == entry.name && it.method == index).map(dispatch_of)
    }

    /// The keys of loaded methods follow the image's.
    pub fn key_of(&self, method: MethodId) -> u32 {
        self.catalog.header.last_key + (method.0 + 1) * ConflictEntry::BYTES
    }

    fn interface_dispatch(&self, method: MethodId) -> Dispatch {
        let (key, method) = (self.key_of(method), &self.universe[method]);
        Dispatch::Imt { slot: imt_slot(&method.name, &method.descriptor), key }
    }

    /// Two methods with one signature select alike, unless either is private to its package.
    fn slot_for(&self, resolved: &[Option<MethodId>], method: MethodId) -> Option<u32> {
        let (universe, open) = (&self.universe, MethodFlags::PUBLIC | MethodFlags::PROTECTED);
        let selects_alike = |other: MethodId| {
            other == method
                || universe[other].signature == universe[method].signature
                    && [other, method].iter().all(|&it| universe[it].flags.intersects(open))
        };
        resolved.iter().position(|other| other.is_some_and(selects_alike)).map(|slot| slot as u32)
    }

    /// The calls that name `class` itself and go through a table, if it is the image's or is an
    /// interface.
    fn selectors(&self, class: ClassId) -> Vec<(MethodId, Dispatch)> {
        let Some(entry) = self.built_in(class) else {
            let methods =
                self.universe[class].methods().filter(|&it| self.universe[it].is_virtual());
            return methods.map(|method| (method, self.interface_dispatch(method))).collect();
        };
        let resolve = |selector: &SelectorEntry| {
            let declaring = self.universe.loaded(self.catalog.text(selector.class))?;
            let method = self.universe[declaring].methods().nth(selector.method as usize)?;
            Some((method, dispatch_of(selector)))
        };
        self.catalog.list(entry.selectors).iter().filter_map(resolve).collect()
    }

    fn slots(&self, id: ClassId) -> Vec<Option<MethodId>> {
        let (universe, class) = (&self.universe, &self.universe[id]);
        let mut resolved = Vec::new();
        match class.superclass.and_then(|parent| self.classes.get(&parent)) {
            _ if class.is_interface() => return resolved,
            Some(parent) => resolved.clone_from(&parent.vtable),
            None => {
                for (method, dispatch) in
                    universe.ancestry(id).skip(1).flat_map(|it| self.selectors(it))
                {
                    if let Dispatch::Vtable(slot) = dispatch {
                        resolved.resize(resolved.len().max(slot as usize + 1), None);
                        resolved[slot as usize] = Some(method);
                    }
                }
            }
        }
        let inherited = class.all_interfaces.iter().flat_map(|&it| universe[it].methods());
        for method in class.methods().chain(inherited) {
            let declared = &universe[method];
            if declared.is_virtual()
                && !declared.flags.contains(MethodFlags::FINAL)
                && self.slot_for(&resolved, method).is_none()
            {
                resolved.push(Some(method));
            }
        }
        resolved
    }

    /// `entries` are those of the class's own methods.
    pub(super) fn tables(
        &mut self,
        space: &mut dyn Space,
        id: ClassId,
        entries: &[Address],
    ) -> Outcome<Tables> {
        let (resolved, mut failing) = (self.slots(id), Vec::new());
        let (mut vtable, mut imts, mut imt_code) = (vec![], ImtBuilder::default(), vec![]);
        let class = &self.universe[id];
        let is_instantiable =
            !class.is_interface() && !class.file.flags.contains(ClassFlags::ABSTRACT);
        if is_instantiable {
            let base = self.universe.ancestry(id).find_map(|it| self.built_in(it));
            let base = base.expect("Object is built in").record;
            let interfaces = class.all_interfaces.clone();
            let mut select = |linker: &mut Linker, space: &mut dyn Space, call: CallLink| {
                Outcome::Ok(match linker.universe.select(call, id) {
                    Ok(method) if linker.universe[method].class == id => {
                        Some(entries[linker.universe.method_index(method)])
                    }
                    Ok(method) => linker.code_of(method),
                    Err(error) => {
                        let entry = linker.new_entry(space, id)?;
                        linker.failing.insert(linker.entries.cell(entry), error);
                        failing.push((call.method, entry));
                        Some(entry)
                    }
                })
            };
            for (slot, &method) in (0..).zip(&resolved) {
                let call = |method| CallLink {
                    method,
                    named: id,
                    is_virtual: true,
                    through_interface: false,
                };
                vtable.push(match method.map(|it| select(self, space, call(it))).transpose()? {
                    Some(Some(code)) => code,
                    // It is private to a package of the image, whose own tables have it.
                    Some(None) => space.read(base + vtable_offset(slot)),
                    None => Address::NULL,
                });
            }
            for named in interfaces {
                for (method, dispatch) in self.selectors(named) {
                    let Dispatch::Imt { slot, key } = dispatch else { continue };
                    let call =
                        CallLink { method, named, is_virtual: true, through_interface: true };
                    let code = select(self, space, call)?.expect("public methods are exposed");
                    imts.add(slot, key, &[(id, MethodId(imt_code.len() as u32))]);
                    imt_code.push(code);
                }
            }
        }
        Ok(Tables { is_instantiable, resolved, vtable, imts: imts.finish(), imt_code, failing })
    }
}

fn dispatch_of(&SelectorEntry { slot, key, .. }: &SelectorEntry) -> Dispatch {
    if key == 0 { Dispatch::Vtable(slot) } else { Dispatch::Imt { slot, key } }
}

impl Tables {
    /// Null if the class has no IMT. `words` is given all that may hold code.
    pub fn write_imt(&self, arena: &mut Arena, words: &mut Vec<Address>) -> Address {
        let code = |index: MethodId| self.imt_code[index.index()];
        let Some(imt) = self.imts.tables.first() else { return Address::NULL };
        let entries = imt.map(|entry| match entry {
            ImtEntry::Empty => Address::NULL,
            ImtEntry::Method(index) => code(index),
            ImtEntry::Conflict(table) => {
                let table = &self.imts.conflict_tables[table];
                let start = arena.push(table.mask);
                for entry in &table.entries {
                    let entry = entry.map(|(key, index)| ConflictEntry { key, code: code(index) });
                    words.push(
                        arena
                            .push(entry.unwrap_or_default())
                            .field(offset_of!(ConflictEntry, code)),
                    );
                }
                start + CONFLICT_TAG
            }
        });
        let start = arena.push(entries);
        words.extend((0..IMT_SLOTS).map(|slot| start + 4 * slot));
        start
    }
}
