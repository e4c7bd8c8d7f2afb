//! Class records, with their displays, vtables, IMTs and init records.

use super::Writer;
use crate::program::Program;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::class::{ClassRecord, DISPLAY_MINIMUM, InitRecord, ReferenceRun, init_state};
use ibrik_image::dispatch::{CONFLICT_TAG, ConflictEntry};
use ibrik_image::header::Section;
use ibrik_image::{Address, Span};
use ibrik_runtime_core::link::Shape;
use ibrik_runtime_core::tables::{ImtEntry, interface_table};
use ibrik_runtime_core::{ClassId, Map};

/// What has been written once, for every class that needs the same.
#[derive(Default)]
struct Shared {
    imts: Map<usize, Address>,
    conflict_tables: Map<usize, Address>,
    reference_maps: Map<Vec<(u32, u32)>, Address>,
    interface_tables: Map<Vec<u16>, Span>,
}

impl Writer<'_> {
    pub(super) fn write_classes(&mut self) {
        let mut shared = Shared::default();
        for &class in &self.contents.classes {
            self.write_class(class, &mut shared);
        }
    }

    fn write_class(&mut self, id: ClassId, shared: &mut Shared) {
        let program = self.program;
        let Program { universe, reach, tables, interface_ids, .. } = program;
        let class = &universe[id];
        let interfaces = self.interface_table(id, shared);
        let component = if let Shape::Array(_, of) = class.shape { Some(of) } else { None };
        let imt = tables.imts.of(program.dispatch_class(id));
        let mirror = reach.classes[id].mirror.filter(|it| self.contents.objects.contains(it));
        let record = ClassRecord {
            size: program.class_size(id),
            traits: program.class_traits(id),
            depth: class.depth(),
            interface_mask: interfaces.bytes - 2,
            interfaces: interfaces.start,
            interface_id: interface_ids[id].into(),
            imt: imt.map_or(Address::NULL, |imt| self.imt(imt, shared)),
            reference_map: self.reference_map(id, shared),
            component: self.address_or_null(component.map(Symbol::Class)),
            mirror: self.address_or_null(mirror.map(Symbol::Object)),
            init: self.init_record(id),
            name: self.text(&class.binary_name()),
        };
        for depth in (1..=class.depth().max(DISPLAY_MINIMUM)).rev() {
            let above = class.display.get(depth as usize).copied();
            let entry = self.address_or_null(above.map(Symbol::Class));
            self[Section::Classes].push(entry);
        }
        let start = self[Section::Classes].push(record);
        for &method in tables.vtables.of(program.dispatch_class(id)) {
            let entry = self.address_or_null(method.map(Symbol::Method));
            self[Section::Classes].push(entry);
        }
        self.place(Symbol::Class(id), Section::Classes, start);
    }

    fn interface_table(&mut self, id: ClassId, shared: &mut Shared) -> Span {
        let Program { universe, interface_ids, .. } = self.program;
        let supertypes = universe[id].all_interfaces.iter().chain([&id]);
        let ids: Vec<u16> = supertypes.map(|&it| interface_ids[it]).filter(|&id| id != 0).collect();
        let write = |ids: &Vec<u16>| self[Section::Classes].push_slice(&interface_table(ids));
        *shared.interface_tables.entry(ids).or_insert_with_key(write)
    }

    fn reference_map(&mut self, id: ClassId, shared: &mut Shared) -> Address {
        let runs = &self.program.universe[id].layout.references;
        let key = runs.iter().map(|run| (run.offset, run.count)).collect();
        *shared.reference_maps.entry(key).or_insert_with(|| {
            self[Section::Classes]
                .push_slice(&[runs, &[ReferenceRun::default()][..]].concat())
                .start
        })
    }

    fn imt(&mut self, index: usize, shared: &mut Shared) -> Address {
        *shared.imts.entry(index).or_insert_with(|| {
            let entries = self.program.tables.imts.tables[index].map(|entry| match entry {
                ImtEntry::Empty => Address::NULL,
                ImtEntry::Method(method) => self.address(Symbol::Method(method)),
                ImtEntry::Conflict(table) => {
                    let written = shared.conflict_tables.entry(table);
                    *written.or_insert_with(|| self.conflict_table(table)) + CONFLICT_TAG
                }
            });
            self[Section::Imts].push(entries)
        })
    }

    fn conflict_table(&mut self, index: usize) -> Address {
        let table = &self.program.tables.imts.conflict_tables[index];
        let start = self[Section::ConflictTables].push(table.mask);
        for entry in &table.entries {
            let entry = entry.map_or(ConflictEntry::default(), |(key, method)| ConflictEntry {
                key,
                code: self.address(Symbol::Method(method)),
            });
            self[Section::ConflictTables].push(entry);
        }
        start
    }

    fn init_record(&mut self, class: ClassId) -> Address {
        let program = self.program;
        if program.reach.classes[class].initialized_on_board.is_none() {
            return Address::NULL;
        }
        let prerequisites: Vec<Address> = program
            .prerequisites_on_board(class)
            .map(|it| self.address(Symbol::Init(it)))
            .collect();
        let record = InitRecord {
            state: init_state::UNINITIALIZED,
            owner: Address::NULL,
            class: self.address(Symbol::Class(class)),
            initializer: self
                .address_or_null(program.universe[class].initializer().map(Symbol::Method)),
            prerequisites: self[Section::Classes].push_slice(&prerequisites),
        };
        let start = self[Section::StaticValues].push(record);
        self.place(Symbol::Init(class), Section::StaticValues, start);
        start
    }
}
