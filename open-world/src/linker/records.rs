//! The record of a loaded class, with its statics and its init record: one block, in the image's
//! formats. Compiled code cannot tell it from one that the builder wrote.

use super::tables::Tables;
use super::{Linker, LoadedClass, Outcome, Space, Stop, add_roots, push_text};
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_classfile::{Constant, Kind};
use ibrik_image::class::{
    ClassRecord, ClassTraits, DISPLAY_MINIMUM, InitRecord, ReferenceRun, init_state,
};
use ibrik_image::object::REFERENCE_BYTES;
use ibrik_image::{Address, Arena, Memory, Span};
use ibrik_runtime_core::interpreter::Value;
use ibrik_runtime_core::link::{Class, Shape, Universe};
use ibrik_runtime_core::runtime::OutOfMemory;
use ibrik_runtime_core::tables::interface_table;
use ibrik_runtime_core::{ClassId, FieldId};

/// What a record takes from others.
struct Relatives {
    /// The records of the superclasses, from depth 1 down.
    display: Vec<Address>,
    inherited_traits: ClassTraits,
    interface_ids: Vec<u16>,
    interface_id: u32,
    prerequisites: Vec<Address>,
    initializer: Address,
}

struct Written {
    record: Address,
    statics: Vec<Address>,
    static_references: Span,
    table_words: Vec<Address>,
}

impl Linker {
    /// The record of a class, once it has a mirror.
    pub fn record_of(&mut self, space: &mut dyn Space, class: ClassId) -> Outcome<Address> {
        let record = self.bare_record_of(space, class)?;
        match space.read::<ClassRecord>(record).mirror.is_null() {
            true => Err(Stop::NeedsMirror(record)),
            false => Ok(record),
        }
    }

    /// The record of a class, which is made if it has none yet.
    fn bare_record_of(&mut self, space: &mut dyn Space, id: ClassId) -> Outcome<Address> {
        if let Some(record) = self.known_record(id) {
            return Ok(record);
        }
        if let Shape::Array(kind, component) = self.universe[id].shape {
            let component = match kind {
                Kind::Reference => self.record_of(space, component)?.0,
                _ => kind.descriptor().as_bytes()[0].into(),
            };
            return Err(Stop::NeedsArrayClass { array: id, component });
        }
        // A generated class is taken on trust, but the interfaces of a lambda are not.
        if self.universe[id].host.is_some() {
            let interfaces = self.universe[id].interfaces.clone();
            interfaces.into_iter().try_for_each(|it| self.universe.prepare(it))?;
        }
        self.make_record(space, id)
    }

    fn make_record(&mut self, space: &mut dyn Space, id: ClassId) -> Outcome<Address> {
        let mut relatives = self.relatives(space, id)?;
        let (loader, methods) = (self.universe[id].loader, self.universe[id].methods());
        let entries: Vec<Address> =
            methods.map(|_| self.new_entry(space, id)).collect::<Result<_, _>>()?;
        let tables = self.tables(space, id, &entries)?;
        if let Some(initializer) = self.universe[id].initializer() {
            relatives.initializer = entries[self.universe.method_index(initializer)];
        }
        if self.universe[id].is_interface() {
            relatives.interface_id = self.new_interface_id()?;
            relatives.interface_ids.push(relatives.interface_id as u16);
        }

        let (universe, property) = (&self.universe, self.loaders.get_mut(&loader));
        let property = property.expect("a class has its loader");
        let Written { record, statics, static_references, mut table_words } =
            property.place(space, |arena| write(arena, universe, id, &relatives, &tables))?;
        let mirror = record.field(offset_of!(ClassRecord, mirror));
        add_roots(space, loader, Span::new(mirror, REFERENCE_BYTES))?;
        add_roots(space, loader, static_references)?;

        let own = self.universe[id].methods().zip(entries.iter().copied());
        for (method, entry) in own.chain(tables.failing) {
            self.entries.assign(space, entry, method, record);
        }
        table_words.retain(|&word| self.entries.contains(space.read(word)));
        table_words.shrink_to_fit();
        self.newcomers.extend(tables.is_instantiable.then_some(id));
        let class = LoadedClass {
            record,
            is_instantiable: tables.is_instantiable,
            table_words,
            statics,
            entries,
            later_entries: Default::default(),
            vtable: tables.resolved,
            interface_id: relatives.interface_id,
            invokers: Default::default(),
        };
        self.classes.insert(id, class);
        self.by_record.insert(record, id);
        space.report(&self.universe[id].binary_name(), true);
        Ok(record)
    }

    pub(super) fn new_entry(
        &mut self,
        space: &mut dyn Space,
        class: ClassId,
    ) -> Result<Address, OutOfMemory> {
        let entry = self.entries.allocate(space)?;
        self.property(self.universe[class].loader).entries.push(entry);
        Ok(entry)
    }

    fn new_interface_id(&mut self) -> Result<u32, OutOfMemory> {
        self.free_interface_ids.pop().map(Ok).unwrap_or_else(|| {
            let next = Some(self.last_interface_id + 2).filter(|&id| id <= u16::MAX.into());
            self.last_interface_id = next.ok_or(OutOfMemory)?;
            Ok(self.last_interface_id)
        })
    }

    fn relatives(&mut self, space: &mut dyn Space, id: ClassId) -> Outcome<Relatives> {
        let Class { display, all_interfaces, .. } = &self.universe[id];
        let above = display[1..display.len() - 1].to_vec();
        let lists = [above, all_interfaces.clone(), self.universe.initialization_prerequisites(id)];
        let [display, interfaces, prerequisites] = lists.map(|classes| {
            let records = classes.into_iter().map(|class| self.bare_record_of(space, class));
            records.collect::<Outcome<Vec<Address>>>()
        });
        let (display, read) = (display?, |record: &Address| space.read::<ClassRecord>(*record));
        Ok(Relatives {
            inherited_traits: display.last().map_or_else(ClassTraits::empty, |it| read(it).traits),
            display,
            interface_ids: interfaces?.iter().map(|it| read(it).interface_id as u16).collect(),
            interface_id: 0,
            prerequisites: prerequisites?
                .iter()
                .filter_map(|it| read(it).init.non_null())
                .collect(),
            initializer: Address::NULL,
        })
    }
}

fn write(
    arena: &mut Arena,
    universe: &Universe,
    id: ClassId,
    relatives: &Relatives,
    tables: &Tables,
) -> Written {
    let class = &universe[id];
    let (statics, static_references) = write_statics(arena, universe, class);
    let interfaces = arena.push_slice(&interface_table(&relatives.interface_ids));
    let reference_map = arena.allocate(0, 4);
    arena.push_slice(&class.layout.references);
    arena.push(ReferenceRun::default());
    let prerequisites = arena.push_slice(&relatives.prerequisites);
    let own_trait =
        if class.is_interface() { ClassTraits::INTERFACE } else { ClassTraits::IN_DISPLAY };
    let mut table_words = Vec::new();
    let record = ClassRecord {
        size: class.layout.instance_bytes(),
        traits: relatives.inherited_traits & ClassTraits::ANY_REFERENCE
            | own_trait
            | ClassTraits::LOADED,
        depth: class.depth(),
        interface_mask: interfaces.bytes - 2,
        interfaces: interfaces.start,
        interface_id: relatives.interface_id,
        imt: tables.write_imt(arena, &mut table_words),
        reference_map,
        component: Address::NULL,
        mirror: Address::NULL,
        name: push_text(arena, &class.binary_name()),
        init: arena.allocate(InitRecord::BYTES, 4),
    };

    arena.allocate(4 * class.depth().max(DISPLAY_MINIMUM), 4);
    let start = arena.push(record);
    table_words.extend(tables.vtable.iter().map(|&code| arena.push(code)));
    for (depth, &ancestor) in (1..).zip(relatives.display.iter().chain([&start])) {
        arena.write(start - 4 * depth, ancestor);
    }
    let init = InitRecord {
        state: init_state::UNINITIALIZED,
        owner: Address::NULL,
        class: start,
        initializer: relatives.initializer,
        prerequisites,
    };
    arena.write(record.init, init);
    Written { record: start, statics, static_references, table_words }
}

/// Gives each static's address, and the span of those that are references. Java sets the strings
/// among the constant values, as it makes the mirror.
fn write_statics(arena: &mut Arena, universe: &Universe, class: &Class) -> (Vec<Address>, Span) {
    let is_reference =
        |&field: &FieldId| universe[field].is_static() && universe[field].kind == Kind::Reference;
    let bytes = class.fields().filter(is_reference).count() as u32 * REFERENCE_BYTES;
    let references = Span::new(arena.allocate(bytes, REFERENCE_BYTES), bytes);
    let mut next_reference = references.start;
    let place = |id: FieldId| match &universe[id] {
        field if !field.is_static() => Address::NULL,
        field if field.kind == Kind::Reference => {
            next_reference += REFERENCE_BYTES;
            next_reference - REFERENCE_BYTES
        }
        field => {
            let value = match universe.field_declaration(id).constant_value {
                Some(Constant::Integer(int)) => Value::Int(int),
                Some(Constant::Long(long)) => Value::Long(long),
                Some(Constant::Float(float)) => Value::Float(float),
                Some(Constant::Double(double)) => Value::Double(double),
                _ => Value::Int(0),
            };
            let address = arena.allocate(field.kind.size(), field.kind.size());
            value.store(arena, address, field.kind);
            address
        }
    };
    (class.fields().map(place).collect(), references)
}
