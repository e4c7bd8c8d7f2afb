//! Turns the memory that a board sent into an HPROF file, with the names that the builder knows.
//!
//! As in HotSpot's files, an object is known by its address and a class by that of its `Class`
//! object. A static that the compiler folded away is shown with the value that it was folded to.

mod capture;
mod hprof;

pub use capture::HeapCapture;

use super::Explanation;
use crate::firmware::Firmware;
use crate::objects;
use crate::program::Program;
use capture::{BoardMemory, Thread};
use hprof::{Id, StackFrame, Value, Writer};
use ibrik_classfile::Kind;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::header::Section;
use ibrik_image::object::{ALIGNMENT, LENGTH_OFFSET, array_bytes, elements_offset};
use ibrik_image::positions::{MethodRecord, Position};
use ibrik_image::{Address, Span};
use ibrik_runtime_core::link::{Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map};
use std::collections::BTreeMap;

/// What a class record says of the objects that point to it.
#[derive(Clone, Copy)]
enum Form {
    Instance(ClassId),
    Array(Kind, Id),
}

struct Converter<'a> {
    explanation: &'a Explanation,
    memory: BoardMemory,
    forms: Map<Address, Form>,
    /// Every object and class, and whether anything refers to it.
    referred: BTreeMap<Id, bool>,
    file: Writer,
}

impl Explanation {
    /// `capture` comes from a board that ran `firmware`, which this explains. Gives `None` if its
    /// objects cannot be walked.
    pub fn to_hprof(&self, firmware: &Firmware, capture: HeapCapture) -> Option<Vec<u8>> {
        let HeapCapture { regions, array_classes, threads } = capture;
        let (header, heap) = (firmware.header(), regions.last()?.span());
        let memory = BoardMemory::new(firmware, regions);
        let (forms, referred, file) = Default::default();
        let mut converter = Converter { explanation: self, memory, forms, referred, file };

        let classes: Vec<ClassId> =
            self.program.universe.classes().filter(|&it| self.is_dumped(it)).collect();
        classes.iter().for_each(|&class| converter.name_class(class));
        for (&record, (mirror, name)) in &array_classes {
            let id = mirror.non_null().unwrap_or(record).0;
            converter.forms.insert(record, Form::Array(Kind::Reference, id));
            converter.referred.insert(id, true);
            converter.file.name_class(id, &name.replace('.', "/"));
            converter.file.class(id, self.class_id(Universe::OBJECT), 0, &[], &[]);
        }
        converter.supply_reference_classes();
        let mut objects = Vec::new();
        for span in [header[Section::ReadOnlyObjects], header[Section::WritableObjects], heap] {
            converter.list_objects(span, &mut objects)?;
        }

        classes.iter().try_for_each(|&class| converter.write_class(class))?;
        objects.iter().try_for_each(|&(object, form)| converter.write_object(object, form))?;
        threads
            .iter()
            .zip(1..)
            .try_for_each(|(thread, serial)| converter.write_thread(thread, serial))?;
        // The image's code holds these, or the kernel does.
        let Converter { referred, mut file, .. } = converter;
        referred
            .iter()
            .filter(|&(_, &is_referred)| !is_referred)
            .for_each(|(&id, _)| file.root(id));
        Some(file.finish())
    }

    /// Every class that was loaded, since any may have a frame or a static. A primitive is none.
    fn is_dumped(&self, class: ClassId) -> bool {
        !matches!(self.program.universe[class].shape, Shape::Primitive(_))
    }

    fn class_id(&self, class: ClassId) -> Id {
        let mirror = self.program.reach.classes[class].mirror;
        mirror.and_then(|it| self.address(Symbol::Object(it))).map_or(spare_id(class.0), |it| it.0)
    }
}

/// For a class with no `Class` object: a number below every address.
fn spare_id(index: u32) -> Id {
    (index + 1) * ALIGNMENT
}

impl Converter<'_> {
    fn name_class(&mut self, class: ClassId) {
        let (id, declared) =
            (self.explanation.class_id(class), &self.explanation.program.universe[class]);
        self.file.name_class(id, &declared.name);
        self.referred.insert(id, true);
        if let Some(record) = self.explanation.address(Symbol::Class(class)) {
            let form = if let Shape::Array(kind, _) = declared.shape {
                Form::Array(kind, id)
            } else {
                Form::Instance(class)
            };
            self.forms.insert(record, form);
        }
    }

    /// VisualVM follows no path in a dump that lacks one of these classes.
    fn supply_reference_classes(&mut self) {
        let (explanation, universe) = (self.explanation, &self.explanation.program.universe);
        let mut spare_ids = (universe.classes().len() as u32..).map(spare_id);
        let mut supply = |strength: &str, superclass: Id, fields: &[(&str, Kind)]| {
            let name = format!("java/lang/ref/{strength}Reference");
            if let Some(class) = universe.loaded(&name) {
                return explanation.class_id(class);
            }
            let id = spare_ids.next().unwrap_or_default();
            self.file.name_class(id, &name);
            self.file.class(id, superclass, Kind::Reference.size(), &[], fields);
            id
        };
        let base =
            supply("", explanation.class_id(Universe::OBJECT), &[("referent", Kind::Reference)]);
        for strength in ["Soft", "Weak", "Final", "Phantom"] {
            supply(strength, base, &[]);
        }
    }

    /// Leaves out the `Class` objects, which are written as classes.
    fn list_objects(&mut self, span: Span, objects: &mut Vec<(Address, Form)>) -> Option<()> {
        let mut object = span.start;
        while span.contains(object) {
            let form = *self.forms.get(&self.memory.read::<Address>(object)?)?;
            if !*self.referred.entry(object.0).or_insert(false) {
                objects.push((object, form));
            }
            let bytes = match form {
                Form::Instance(class) => self.explanation.program.class_size(class).into(),
                Form::Array(kind, _) => {
                    array_bytes(kind.size().ilog2(), self.memory.read(object + LENGTH_OFFSET)?)
                }
            };
            object = Address(u32::try_from(u64::from(object.0) + bytes).ok()?);
        }
        Some(())
    }

    fn write_class(&mut self, class: ClassId) -> Option<()> {
        let explanation = self.explanation;
        let Program { universe, reach, .. } = &explanation.program;
        let (mut statics, mut fields) = (Vec::new(), Vec::new());
        for field in universe[class].fields() {
            if !universe[field].is_static() {
                fields.push((&*universe[field].name, universe[field].kind));
            } else if reach.fields[field].read.is_some()
                || explanation.address(Symbol::Static(field)).is_some()
            {
                statics.push((&*universe[field].name, self.static_value(field)?));
            }
        }
        let superclass = universe[class].superclass.map_or(0, |it| explanation.class_id(it));
        let bytes = universe.instance_fields(class).map(|field| universe[field].kind.size()).sum();
        self.file.class(explanation.class_id(class), superclass, bytes, &statics, &fields);
        Some(())
    }

    fn static_value(&mut self, field: FieldId) -> Option<Value> {
        let explanation = self.explanation;
        let kind = explanation.program.universe[field].kind;
        if let Some(address) = explanation.address(Symbol::Static(field)) {
            return self.value(address, kind);
        }
        let mut bits = explanation.program.field_bits(None, field);
        if kind == Kind::Reference {
            let object =
                objects::reference(bits).and_then(|it| explanation.address(Symbol::Object(it)));
            bits = self.refer(object.unwrap_or_default().0).into();
        }
        Some(Value { kind, bits })
    }

    fn write_object(&mut self, object: Address, form: Form) -> Option<()> {
        let universe = &self.explanation.program.universe;
        match form {
            Form::Instance(class) => {
                let fields = universe.instance_fields(class).map(|field| &universe[field]);
                let values: Vec<Value> = fields
                    .map(|it| self.value(object + it.offset, it.kind))
                    .collect::<Option<_>>()?;
                self.file.instance(object.0, self.explanation.class_id(class), &values);
            }
            Form::Array(kind, class) => {
                let length: u32 = self.memory.read(object + LENGTH_OFFSET)?;
                let elements = Span::new(
                    object + elements_offset(kind.size().ilog2()),
                    length.checked_mul(kind.size())?,
                );
                let elements = self.memory.bytes(elements)?;
                if kind == Kind::Reference {
                    let words: Vec<Id> =
                        elements.as_chunks().0.iter().copied().map(Id::from_le_bytes).collect();
                    let ids: Vec<Id> = words.into_iter().map(|word| self.refer(word)).collect();
                    self.file.reference_array(object.0, class, &ids);
                } else {
                    self.file.primitive_array(object.0, kind, elements);
                }
            }
        }
        Some(())
    }

    fn write_thread(&mut self, thread: &Thread, serial: u32) -> Option<()> {
        let (object, mut frames) = (self.refer(thread.object), Vec::new());
        for frame in &thread.frames {
            let mut inner = frame.position;
            while !inner.is_null() {
                let Position { method, line, caller } =
                    Position::read(&self.memory.packed(inner)?, inner);
                let MethodRecord { class_name, name, file, .. } =
                    MethodRecord::read(&self.memory.packed(method)?, method);
                let [class, method, file] = [class_name, name, file].map(|it| self.memory.text(it));
                frames.push(StackFrame { class: class.replace('.', "/"), method, file, line });
                inner = caller;
            }
            // A program that never asks for its thread has none to hang its locals on.
            for &local in frame.locals.iter().filter(|_| object != 0) {
                if let local @ 1.. = self.refer(local) {
                    self.file.local(local, serial, frames.len().saturating_sub(1) as u32);
                }
            }
        }
        if object != 0 {
            self.file.thread(object, serial, &frames);
        }
        Some(())
    }

    fn value(&mut self, address: Address, kind: Kind) -> Option<Value> {
        let bytes = self.memory.bytes(Span::new(address, kind.size()))?;
        let bits = bytes.iter().rev().fold(0, |high, &low| high << 8 | u64::from(low));
        Some(Value {
            kind,
            bits: if kind == Kind::Reference { self.refer(bits as Id).into() } else { bits },
        })
    }

    /// Notes a reference. A word that names no object, such as a link of the collector's, is null.
    fn refer(&mut self, id: Id) -> Id {
        self.referred.get_mut(&id).map_or(0, |is_referred| {
            *is_referred = true;
            id
        })
    }
}
