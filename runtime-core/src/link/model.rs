//! Loaded classes and their members.

use super::InstanceLayout;
use crate::intrinsic::Intrinsic;
use crate::{ClassId, FieldId, MethodId, SignatureId};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::ops::Range;
use ibrik_classfile::{
    CONSTRUCTOR, ClassFile, ClassFlags, Code, FieldFlags, InnerClass, Kind, MethodFlags, Name,
    descriptor,
};
use ibrik_image::kernel::Service;

/// The defining loader of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Loader {
    /// The JDK and the overlay. They are trusted: neither verified nor checked for access.
    Platform,
    /// The user's class path.
    Application,
    /// One that the running program has made, by a number that no other has meanwhile.
    Custom(u32),
}

impl Loader {
    pub fn is_custom(self) -> bool {
        matches!(self, Loader::Custom(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Instance,
    Interface,
    /// The kind of the elements, and their class.
    Array(Kind, ClassId),
    /// `None` is `void`.
    Primitive(Option<Kind>),
}

#[derive(Debug)]
pub struct Class {
    /// The internal name: `java/lang/String`, `[I`, or a primitive's keyword.
    pub name: Name,
    /// An array or a primitive has one without members.
    pub file: Arc<ClassFile>,
    pub loader: Loader,
    pub shape: Shape,
    /// `Object` for an interface or an array.
    pub superclass: Option<ClassId>,
    /// Those that it names itself.
    pub interfaces: Vec<ClassId>,
    /// Inherited ones too, sorted.
    pub all_interfaces: Vec<ClassId>,
    /// From `Object` down to the class itself. An array's follows that of its element.
    pub display: Vec<ClassId>,
    pub layout: InstanceLayout,
    /// The class of arrays of this one, once it exists.
    pub array: Option<ClassId>,
    /// For a class that ibrik made up, such as a lambda's: the class that it serves.
    pub host: Option<ClassId>,
    /// Whether the application may name it, if it is public.
    pub exported: bool,
    pub(super) synthetic_classes: u32,
    pub(super) method_ids: Range<u32>,
    /// Those that redefinition has added, oldest first.
    pub(super) later_methods: Vec<MethodId>,
    pub(super) field_ids: Range<u32>,
}

impl Class {
    pub fn methods(&self) -> impl Iterator<Item = MethodId> + use<> {
        self.method_ids.clone().map(MethodId)
    }

    pub(super) fn all_methods(&self) -> impl Iterator<Item = MethodId> + Clone {
        self.method_ids.clone().map(MethodId).chain(self.later_methods.iter().copied())
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> + use<> {
        self.field_ids.clone().map(FieldId)
    }

    pub fn initializer(&self) -> Option<MethodId> {
        let is_initializer = |method: &ibrik_classfile::Method| {
            method.is(ibrik_classfile::INITIALIZER, "()V") && method.code.is_some()
        };
        self.methods().nth(self.file.methods.iter().position(is_initializer)?)
    }

    pub fn depth(&self) -> u32 {
        self.display.len() as u32 - 1
    }

    pub fn is_interface(&self) -> bool {
        self.shape == Shape::Interface
    }

    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::Array(..))
    }

    pub fn is_final(&self) -> bool {
        self.file.flags.contains(ClassFlags::FINAL)
    }

    /// Whether its code is linked without verification and access checks.
    pub fn is_trusted(&self) -> bool {
        self.loader == Loader::Platform || self.host.is_some()
    }

    /// What `Class.getName` gives.
    pub fn binary_name(&self) -> String {
        descriptor::binary_name(&self.name)
    }

    /// As in Java source: `int[]`, `java.util.Map$Entry`.
    pub fn display_name(&self) -> String {
        descriptor::display_class(&self.name)
    }

    /// The entry in which a nested class describes itself.
    pub fn nesting(&self) -> Option<&InnerClass> {
        self.file.inner_classes.iter().find(|entry| entry.inner == self.name)
    }

    /// What `Class.getSimpleName` gives, unless it is an array.
    pub fn simple_name(&self) -> Name {
        match self.nesting() {
            Some(entry) => entry.simple_name.clone().unwrap_or_default(),
            None => self.name.rsplit('/').next().unwrap_or_default().into(),
        }
    }

    /// What `Class.getModifiers` gives, likewise.
    pub fn modifiers(&self) -> ClassFlags {
        self.nesting().map_or(self.file.flags, |entry| entry.flags) - ClassFlags::SUPER
    }

    /// Whether the class itself says `implements Comparable<ItsOwnName>`.
    pub fn is_comparable_to_itself(&self) -> bool {
        let wanted = format!("Ljava/lang/Comparable<{}>;", descriptor::of_class(&self.name));
        self.file.interfaces.iter().any(|name| &**name == "java/lang/Comparable")
            && self.file.signature.as_ref().is_some_and(|signature| signature.contains(&wanted))
    }
}

#[derive(Debug)]
pub struct Method {
    pub class: ClassId,
    pub name: Name,
    pub descriptor: Name,
    pub signature: SignatureId,
    pub flags: MethodFlags,
    pub code: Option<Arc<Code>>,
    pub intrinsic: Option<Intrinsic>,
    pub service: Option<Service>,
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    pub fn is_private(&self) -> bool {
        self.flags.contains(MethodFlags::PRIVATE)
    }

    pub fn is_public(&self) -> bool {
        self.flags.contains(MethodFlags::PUBLIC)
    }

    pub fn is_abstract(&self) -> bool {
        self.flags.contains(MethodFlags::ABSTRACT)
    }

    pub fn is_constructor(&self) -> bool {
        &*self.name == CONSTRUCTOR
    }

    /// Whether a call of it may select another.
    pub fn is_virtual(&self) -> bool {
        !self.is_static() && !self.is_private() && !self.is_constructor()
    }

    /// A native method that neither the compiler nor the kernel implements.
    pub fn is_unsatisfied_native(&self) -> bool {
        self.flags.contains(MethodFlags::NATIVE)
            && self.intrinsic.is_none()
            && self.service.is_none()
    }
}

#[derive(Debug)]
pub struct Field {
    pub class: ClassId,
    pub name: Name,
    pub descriptor: Name,
    pub flags: FieldFlags,
    pub kind: Kind,
    /// From the start of the object; zero for a static.
    pub offset: u32,
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.flags.contains(FieldFlags::FINAL)
    }

    pub fn is_volatile(&self) -> bool {
        self.flags.contains(FieldFlags::VOLATILE)
    }
}
