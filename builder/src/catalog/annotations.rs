//! Annotations in the format of a class file (JVMS 4.7.16), for the JDK's own parser.
//!
//! Their constants are words in a table of the class's own: a number, or where a text starts. A
//! `long` or a `double` takes two. No class file has more constants than 16 bits can count, and
//! these are only some of its own.

use super::Writer;
use crate::reach::reflection::is_shown;
use ibrik_classfile::{Annotation, Element, JavaString, TypeAnnotation, descriptor};
use ibrik_runtime_core::Map;

#[derive(Default)]
pub(super) struct Constants {
    words: Vec<u32>,
    indices: Map<Vec<u32>, u16>,
}

struct Encoder<'a, 'b> {
    constants: &'a mut Constants,
    shared: &'a mut Writer<'b>,
    bytes: Vec<u8>,
}

impl Constants {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub fn of_declaration(&mut self, shared: &mut Writer, annotations: &[Annotation]) -> Vec<u8> {
        self.encode(shared, |encoder| encoder.list(annotations))
    }

    pub fn of_parameters(&mut self, shared: &mut Writer, lists: &[Vec<Annotation>]) -> Vec<u8> {
        self.encode(shared, |encoder| {
            encoder.bytes.push(lists.len() as u8);
            lists.iter().for_each(|annotations| encoder.list(annotations));
        })
    }

    pub fn of_types(&mut self, shared: &mut Writer, annotations: &[TypeAnnotation]) -> Vec<u8> {
        self.encode(shared, |encoder| {
            encoder.count(annotations.len());
            for TypeAnnotation { target, annotation } in annotations {
                encoder.bytes.extend_from_slice(target);
                encoder.annotation(annotation);
            }
        })
    }

    pub fn of_value(&mut self, shared: &mut Writer, value: &Element) -> Vec<u8> {
        self.encode(shared, |encoder| encoder.element(value))
    }

    fn encode(&mut self, shared: &mut Writer, write: impl FnOnce(&mut Encoder)) -> Vec<u8> {
        let mut encoder = Encoder { constants: self, shared, bytes: Vec::new() };
        write(&mut encoder);
        encoder.bytes
    }
}

impl Encoder<'_, '_> {
    fn count(&mut self, count: usize) {
        self.bytes.extend((count as u16).to_be_bytes());
    }

    fn constant(&mut self, words: &[u32]) {
        let Constants { words: table, indices } = self.constants;
        let index = *indices.entry(words.into()).or_insert_with(|| {
            table.extend_from_slice(words);
            (table.len() - words.len()) as u16
        });
        self.count(index.into());
    }

    fn text(&mut self, text: impl Into<JavaString>) {
        let start = self.shared.text(text);
        self.constant(&[start]);
    }

    fn list(&mut self, annotations: &[Annotation]) {
        let shown = annotations.iter().filter(|it| is_shown(it));
        self.count(shown.clone().count());
        shown.for_each(|annotation| self.annotation(annotation));
    }

    fn annotation(&mut self, annotation: &Annotation) {
        self.text(descriptor::of_class(&annotation.type_name));
        self.count(annotation.elements.len());
        for (name, element) in &annotation.elements {
            self.text(name.clone());
            self.element(element);
        }
    }

    fn tag(&mut self, tag: u8) -> &mut Self {
        self.bytes.push(tag);
        self
    }

    fn element(&mut self, element: &Element) {
        let halves = |bits: u64| [bits as u32, (bits >> 32) as u32];
        match element {
            &Element::Int(kind, value) => {
                self.tag(kind.descriptor().as_bytes()[0]).constant(&[value as u32])
            }
            &Element::Long(value) => self.tag(b'J').constant(&halves(value as u64)),
            Element::Float(value) => self.tag(b'F').constant(&[value.to_bits()]),
            Element::Double(value) => self.tag(b'D').constant(&halves(value.to_bits())),
            Element::String(text) => self.tag(b's').text(text.clone()),
            Element::Class(descriptor) => self.tag(b'c').text(descriptor.clone()),
            Element::Enum { descriptor, constant } => {
                self.tag(b'e').text(descriptor.clone());
                self.text(constant.clone());
            }
            Element::Annotation(annotation) => self.tag(b'@').annotation(annotation),
            Element::Array(elements) => {
                self.tag(b'[').count(elements.len());
                elements.iter().for_each(|it| self.element(it));
            }
        }
    }
}
