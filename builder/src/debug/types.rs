//! Classes as DWARF structures, references as 32-bit pointers to them, and static fields.
//!
//! A field that no code reads is never written, so it is left out: it would show a wrong value.

use super::unit::Unit;
use crate::objects;
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};
use ibrik_classfile::{Kind, descriptor};
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::class::ClassRecord;
use ibrik_image::object::{CLASS_OFFSET, LENGTH_OFFSET, REFERENCE_BYTES, elements_offset};
use ibrik_runtime_core::link::{Loader, Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId};
use std::mem::offset_of;

// `java.py` finds an object's class through these.
const _: () = assert!(CLASS_OFFSET == 0 && offset_of!(ClassRecord, name) == 44);

impl Unit<'_> {
    /// Every class that an object can have, and every class of the application.
    pub fn describe_classes(&mut self) {
        let universe = &self.program.universe;
        for id in universe.classes() {
            let class = &universe[id];
            let is_own = class.loader == Loader::Application && class.host.is_none();
            if !is_own && !self.build.contents.classes.contains(&id) {
                continue;
            }
            if !matches!(class.shape, Shape::Primitive(_)) {
                self.type_of(&descriptor::of_class(&class.name));
            }
            if is_own {
                self.describe_statics(id);
            }
        }
    }

    pub fn type_of(&mut self, descriptor: &str) -> UnitEntryId {
        let entry = self.declare(descriptor);
        // A list, since classes refer to one another in chains of any length.
        while let Some(class) = self.unfinished.pop() {
            self.describe_members(class);
        }
        entry
    }

    fn declare(&mut self, descriptor: &str) -> UnitEntryId {
        if let Some(&entry) = self.types.get(descriptor) {
            return entry;
        }
        let (kind, name) = (Kind::of_descriptor(descriptor), descriptor::display_type(descriptor));
        let entry = if kind == Kind::Reference {
            let class = descriptor::class_name(descriptor);
            let target = match descriptor.strip_prefix('[') {
                Some(element) => self.array(&name, element),
                None => match class.and_then(|name| self.program.universe.loaded(name)) {
                    Some(class) => self.class(class),
                    None => self.class(Universe::OBJECT),
                },
            };
            let pointer = self.add(self.root, gimli::DW_TAG_pointer_type);
            self.set_number(pointer, gimli::DW_AT_byte_size, REFERENCE_BYTES);
            self.set_type(pointer, target);
            pointer
        } else {
            let encoding = match kind {
                Kind::Boolean => gimli::DW_ATE_boolean,
                Kind::Char => gimli::DW_ATE_UTF,
                Kind::Float | Kind::Double => gimli::DW_ATE_float,
                _ => gimli::DW_ATE_signed,
            };
            let base = self.add_named(self.root, gimli::DW_TAG_base_type, &name);
            self.set(base, gimli::DW_AT_encoding, Value::Encoding(encoding));
            self.set_number(base, gimli::DW_AT_byte_size, kind.size());
            base
        };
        self.types.insert(descriptor.into(), entry);
        entry
    }

    /// It has no size, so that a debugger refuses `array[1]` instead of doing C's arithmetic.
    fn array(&mut self, name: &str, element: &str) -> UnitEntryId {
        let (length, element_type) = (self.declare("I"), self.declare(element));
        let elements = self.add(self.root, gimli::DW_TAG_array_type);
        self.set_type(elements, element_type);
        self.add(elements, gimli::DW_TAG_subrange_type);
        let array = self.structure(name, 0);
        self.member(array, "length", length, LENGTH_OFFSET);
        let offset = elements_offset(Kind::of_descriptor(element).size().ilog2());
        self.member(array, "data", elements, offset);
        array
    }

    fn class(&mut self, id: ClassId) -> UnitEntryId {
        if let Some(&entry) = self.classes.get(&id) {
            return entry;
        }
        let class = &self.program.universe[id];
        let entry = self.structure(&class.binary_name(), class.layout.instance_bytes());
        self.classes.insert(id, entry);
        self.unfinished.push(id);
        entry
    }

    fn structure(&mut self, name: &str, bytes: u32) -> UnitEntryId {
        let entry = self.add_named(self.root, gimli::DW_TAG_structure_type, name);
        self.set_number(entry, gimli::DW_AT_byte_size, bytes);
        entry
    }

    fn member(&mut self, parent: UnitEntryId, name: &str, of_type: UnitEntryId, offset: u32) {
        let member = self.add_named(parent, gimli::DW_TAG_member, name);
        self.set_type(member, of_type);
        self.set_number(member, gimli::DW_AT_data_member_location, offset);
    }

    fn describe_members(&mut self, id: ClassId) {
        let (universe, entry) = (&self.program.universe, self.classes[&id]);
        if let Some(superclass) = universe[id].superclass {
            let (superclass, base) =
                (self.class(superclass), self.add(entry, gimli::DW_TAG_inheritance));
            self.set_type(base, superclass);
            self.set_number(base, gimli::DW_AT_data_member_location, 0);
        }
        for id in universe[id].fields() {
            let field = &universe[id];
            if !field.is_static() && self.is_kept(id) {
                let of_type = self.declare(&field.descriptor);
                self.member(entry, &field.name, of_type, field.offset);
            }
        }
    }

    fn is_kept(&self, field: FieldId) -> bool {
        self.program.reach.fields[field].read.is_some()
            || self.program.is_debuggable(self.program.universe[field].class)
    }

    /// Each is a global with its full name, and a member of a global that has the class's simple
    /// name. So `Main.count` means in C what it does in Java.
    fn describe_statics(&mut self, id: ClassId) {
        let universe = &self.program.universe;
        let statics: Vec<_> =
            universe[id].fields().filter(|&it| universe[it].is_static()).collect();
        if statics.is_empty() {
            return;
        }
        let class = universe[id].binary_name();
        let holder = self.structure(&format!("statics of {class}"), 0);
        for field in statics {
            let name = format!("{class}.{}", universe[field].name);
            let of_type = self.type_of(&universe[field].descriptor);
            let location = self.static_location(field);
            self.global(&name, of_type, location);
            let member = self.add_named(holder, gimli::DW_TAG_member, &universe[field].name);
            self.set_type(member, of_type);
            self.set_text(member, gimli::DW_AT_linkage_name, &name);
            self.set(member, gimli::DW_AT_external, Value::FlagPresent);
            self.set(member, gimli::DW_AT_declaration, Value::FlagPresent);
        }
        let mut anywhere = Expression::new();
        anywhere.op_addr(self.address(self.firmware.header().identity.extent.start));
        self.global(class.rsplit('.').next().unwrap_or(&class), holder, Some(anywhere));
    }

    fn global(&mut self, name: &str, of_type: UnitEntryId, location: Option<Expression>) {
        let variable = self.add_named(self.root, gimli::DW_TAG_variable, name);
        self.set_type(variable, of_type);
        self.set(variable, gimli::DW_AT_external, Value::FlagPresent);
        self.set(variable, gimli::DW_AT_location, Value::Exprloc(location.unwrap_or_default()));
    }

    /// A field that is not in the image still has the snapshot's value, unless a store was dropped.
    fn static_location(&self, id: FieldId) -> Option<Expression> {
        let place = |symbol| self.build.places.get(&symbol).map(|(_, span)| span.start);
        let field = &self.program.universe[id];
        let mut location = Expression::new();
        if let Some(address) = place(Symbol::Static(id)) {
            location.op_addr(self.address(address));
            return self.is_kept(id).then_some(location);
        }
        let is_kept_constant = self.is_kept(id) && !self.program.reach.fields[id].changes;
        if !self.program.is_debuggable(field.class) && !is_kept_constant {
            return None;
        }
        // No code has needed the class, so not even its constants have been set.
        self.program.snapshot.initialization(field.class)?;
        let mut bits = self.program.field_bits(None, id);
        if let (Kind::Reference, Some(object)) = (field.kind, objects::reference(bits)) {
            bits = place(Symbol::Object(object))?.0.into();
        }
        location.op_implicit_value(bits.to_le_bytes()[..field.kind.size() as usize].into());
        Some(location)
    }
}
