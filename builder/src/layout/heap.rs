//! The snapshot's objects and static fields. A field that nothing reads is left zero.

use super::Writer;
use crate::objects;
use crate::program::Program;
use ibrik_classfile::Kind;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::header::Section;
use ibrik_image::object::status::{TAG_HASH, TAG_MASK};
use ibrik_image::object::{self, CLASS_OFFSET, LENGTH_OFFSET, ObjectRef, STATUS_OFFSET};
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::FieldId;
use ibrik_runtime_core::link::Shape;

impl Writer<'_> {
    pub(super) fn write_heap(&mut self) {
        for &field in &self.contents.statics {
            let kind = self.program.universe[field].kind;
            let section = if kind == Kind::Reference {
                Section::StaticReferences
            } else {
                Section::StaticValues
            };
            let start = self[section].allocate(kind.size(), kind.size());
            if self.program.reach.fields[field].read.is_some() {
                self.write_field(section, start, None, field);
            }
            self.place(Symbol::Static(field), section, start);
        }
        for &object in &self.contents.objects {
            self.write_object(object);
        }
    }

    fn write_object(&mut self, object: ObjectRef) {
        let program = self.program;
        let (memory, class) = (program.snapshot.memory(), program.snapshot.class_of(object));
        let read_only = program.snapshot.is_read_only(object)
            || self.isa.is_thumb() && program.never_writes(object);
        let section = if read_only { Section::ReadOnlyObjects } else { Section::WritableObjects };
        let start = match program.universe[class].shape {
            Shape::Array(kind, _) => self.write_array(section, object, kind),
            _ => {
                let start = self[section].allocate(program.class_size(class), object::ALIGNMENT);
                for field in program.read_fields(class) {
                    self.write_field(
                        section,
                        start + program.universe[field].offset,
                        Some(object),
                        field,
                    );
                }
                start
            }
        };
        let status = match memory.read(object.address() + STATUS_OFFSET) {
            // The board could not store a hash later.
            0 if read_only => object.address().0.wrapping_mul(0x9e37_79b9) & !TAG_MASK | TAG_HASH,
            status => status,
        };
        let record = self.address(Symbol::Class(class));
        self[section].write(start + CLASS_OFFSET, record);
        self[section].write(start + STATUS_OFFSET, status);
        self.place(Symbol::Object(object), section, start);
    }

    fn write_array(&mut self, section: Section, array: ObjectRef, kind: Kind) -> Address {
        let memory = self.program.snapshot.memory();
        let (length, from) =
            (objects::length(memory, array), objects::elements(memory, array, kind));
        let bytes = object::array_bytes(kind.size().ilog2(), length) as u32;
        let start = self[section].allocate(bytes, object::ALIGNMENT);
        self[section].write(start + LENGTH_OFFSET, length);
        let to = Span::new(start + (from.start - array.address()), from.bytes);
        if kind == Kind::Reference {
            let moved: Vec<Address> = from
                .table()
                .iter(memory)
                .map(|element| self.moved(ObjectRef::at(element)))
                .collect();
            self[section].bytes_mut(to).copy_from_slice(bytemuck::cast_slice(&moved));
        } else if array == self.program.addresses.array {
            let symbols = self.program.addresses.symbols.iter();
            let addresses: Vec<Address> = symbols.map(|&symbol| self.address(symbol)).collect();
            self[section].bytes_mut(to).copy_from_slice(bytemuck::cast_slice(&addresses));
        } else {
            self[section].bytes_mut(to).copy_from_slice(memory.bytes(from));
        }
        start
    }

    fn write_field(
        &mut self,
        section: Section,
        at: Address,
        object: Option<ObjectRef>,
        field: FieldId,
    ) {
        let Program { universe, snapshot, known, reach, .. } = self.program;
        let kind = universe[field].kind;
        let mirrored = || object.and_then(|mirror| snapshot.mirrored_class(mirror));
        let bits: u64 = match self.program.field_bits(object, field) {
            _ if field == known.mirror_record => {
                self.address_or_null(mirrored().map(Symbol::Class)).0.into()
            }
            _ if field == known.mirror_array_type => {
                let array = mirrored().and_then(|class| universe[class].array);
                let array = array.and_then(|array| reach.classes[array].mirror);
                let array = array.filter(|array| self.contents.objects.contains(array));
                // A mirror that cannot be written says so by pointing to itself.
                self.moved(array.or(object.filter(|_| section == Section::ReadOnlyObjects)))
                    .0
                    .into()
            }
            bits if kind == Kind::Reference => self.moved(objects::reference(bits)).0.into(),
            bits => bits,
        };
        let bytes = &bits.to_le_bytes()[..kind.size() as usize];
        self[section].bytes_mut(Span::new(at, kind.size())).copy_from_slice(bytes);
    }

    /// Where a snapshot object lies in the image.
    fn moved(&self, object: Option<ObjectRef>) -> Address {
        self.address_or_null(object.map(Symbol::Object))
    }
}
