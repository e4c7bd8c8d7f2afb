//! Annotations on classes and members (JVMS 4.7.16).

use alloc::vec::Vec;

use crate::{JavaString, Kind, Name};

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// The internal name of the annotation interface: `java/lang/Deprecated`.
    pub type_name: Name,
    /// Whether reflection sees it.
    pub visible: bool,
    /// Only the elements that were written: defaults live in the annotation interface.
    pub elements: Vec<(Name, Element)>,
}

/// A visible annotation on a type in a declaration (JVMS 4.7.20).
#[derive(Clone, Debug, PartialEq)]
pub struct TypeAnnotation {
    /// `target_type`, `target_info` and `type_path`, as in the class file. They name no constants.
    pub target: Vec<u8>,
    pub annotation: Annotation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// A `boolean`, `byte`, `char`, `short` or `int`.
    Int(Kind, i32),
    Long(i64),
    Float(f32),
    Double(f64),
    String(JavaString),
    /// A return descriptor: `Ljava/lang/String;`, `I`, `V`.
    Class(Name),
    Enum {
        descriptor: Name,
        constant: Name,
    },
    Annotation(Annotation),
    Array(Vec<Element>),
}

impl Annotation {
    /// The annotation of the given type among `annotations`.
    pub fn find<'a>(annotations: &'a [Annotation], type_name: &str) -> Option<&'a Annotation> {
        annotations.iter().find(|annotation| &*annotation.type_name == type_name)
    }

    pub fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|(own, _)| &**own == name).map(|(_, element)| element)
    }

    /// The element `name`, if it is a string.
    pub fn string(&self, name: &str) -> Option<&str> {
        match self.element(name)? {
            Element::String(string) => string.as_str(),
            _ => None,
        }
    }

    /// The element `name`, if it is an `int` or narrower.
    pub fn int(&self, name: &str) -> Option<i32> {
        match self.element(name)? {
            Element::Int(_, value) => Some(*value),
            _ => None,
        }
    }
}
