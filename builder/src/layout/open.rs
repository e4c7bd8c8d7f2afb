//! The catalog of an open-world image, which [`ibrik_open_world::catalog`] describes.

use super::Writer;
use crate::program::Program;
use ibrik_classfile::MethodFlags;
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::view::{SelectorId, TableSlot};
use ibrik_image::header::Section;
use ibrik_image::{Address, Memory, Span};
use ibrik_open_world::catalog::{ClassEntry, Header, MemberEntry, SelectorEntry, class_traits};
use ibrik_runtime_core::link::{Loader, Shape};
use ibrik_runtime_core::{ClassId, Map};

impl Writer<'_> {
    /// It comes before any other text.
    pub(super) fn write_open_world(&mut self) {
        let Program { universe, reach, tables, interface_ids, .. } = self.program;
        if !reach.open.is_on() {
            return;
        }
        let start = self[Section::Names].push(Header::default());
        let (mut selectors, mut last_key) = (Map::<ClassId, Vec<SelectorEntry>>::default(), 0);
        for (id, selector) in (0..).map(SelectorId).zip(&reach.selectors) {
            let (slot, key) = match tables.slot(id) {
                Some(TableSlot::Vtable(slot)) => (slot, 0),
                Some(TableSlot::Imt { slot, key, .. }) => (slot, key),
                None => continue,
            };
            last_key = last_key.max(key);
            if reach.open.exposed.contains(&selector.link.named) {
                let class = self.text(&universe[universe[selector.link.method].class].name);
                let method = universe.method_index(selector.link.method) as u32;
                let entry = SelectorEntry { class, method, slot, key };
                selectors.entry(selector.link.named).or_default().push(entry);
            }
        }

        let has_name = |&class: &ClassId| {
            matches!(universe[class].shape, Shape::Instance | Shape::Interface)
                && universe[class].host.is_none()
        };
        let mut classes: Vec<ClassId> =
            self.contents.classes.iter().copied().filter(has_name).collect();
        classes.sort_by_key(|&class| &universe[class].name);
        let classes: Vec<ClassEntry> = (classes.into_iter())
            .map(|class| self.class_entry(class, &selectors.remove(&class).unwrap_or_default()))
            .collect();
        let header = Header {
            revision: ibrik_jit::app::REVISION,
            classes: self[Section::Names].push_slice(&classes),
            packages_left_out: self
                .text_list(reach.open.packages_left_out.iter().map(String::as_str)),
            last_interface_id: interface_ids.iter().map(|(_, &id)| id.into()).max().unwrap_or(0),
            last_key,
            helpers: std::array::from_fn(|at| self.address(Symbol::Method(reach.open.helpers[at]))),
            digest: Address::NULL,
        };
        self[Section::Names].write(start, header);
    }

    fn class_entry(&mut self, id: ClassId, selectors: &[SelectorEntry]) -> ClassEntry {
        let (Program { universe, reach, .. }, contents) = (self.program, self.contents);
        let (class, is_exposed) = (&universe[id], reach.open.exposed.contains(&id));
        let traits = [
            (class.loader == Loader::Application, class_traits::APPLICATION),
            (class.exported, class_traits::EXPORTED),
            (class.file.permitted_subclasses.is_some(), class_traits::SEALED),
            (is_exposed, class_traits::EXPOSED),
            (reach.open.extensible.contains(&id), class_traits::EXTENSIBLE),
            (universe.has_finalizer(id), class_traits::HAS_FINALIZER),
        ];
        // The interfaces through which another class has its further ones may have been dropped.
        let interfaces = if is_exposed { &class.interfaces } else { &class.all_interfaces };
        let interfaces = interfaces.iter().filter(|it| contents.classes.contains(it));
        let (fields, methods) =
            if is_exposed { self.member_entries(id) } else { Default::default() };
        ClassEntry {
            name: self.text(&class.name),
            record: self.address(Symbol::Class(id)),
            flags: class.file.flags.bits().into(),
            traits: traits.iter().filter(|(holds, _)| *holds).map(|(_, bit)| bit).sum(),
            super_name: class.superclass.map_or(Address::NULL, |it| self.text(&universe[it].name)),
            interfaces: self.text_list(interfaces.map(|&it| &*universe[it].name)),
            fields,
            methods,
            selectors: self[Section::Names].push_slice(selectors),
        }
    }

    fn member_entries(&mut self, class: ClassId) -> (Span, Span) {
        let Program { universe, reach, .. } = self.program;
        let fields = Vec::from_iter(universe[class].fields().map(|id| MemberEntry {
            name: self.text(&universe[id].name),
            descriptor: self.text(&universe[id].descriptor),
            flags: universe[id].flags.bits().into(),
            place: match reach.open.fields.contains(&id) {
                true if universe[id].is_static() => self.address(Symbol::Static(id)),
                true => Address(universe[id].offset),
                false => Address::NULL,
            },
        }));
        let methods = Vec::from_iter(universe[class].methods().map(|id| {
            let mut flags = universe[id].flags;
            flags.set(MethodFlags::NATIVE, universe[id].is_unsatisfied_native());
            let code = reach.open.methods.contains(&id).then_some(Symbol::Method(id));
            MemberEntry {
                name: self.text(&universe[id].name),
                descriptor: self.text(&universe[id].descriptor),
                flags: flags.bits().into(),
                place: self.address_or_null(code),
            }
        }));
        (self[Section::Names].push_slice(&fields), self[Section::Names].push_slice(&methods))
    }

    fn text_list<'a>(&mut self, texts: impl Iterator<Item = &'a str>) -> Span {
        let addresses: Vec<Address> = texts.map(|text| self.text(text)).collect();
        self[Section::Names].push_slice(&addresses)
    }
}
