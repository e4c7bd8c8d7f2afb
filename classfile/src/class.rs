//! A class and its members (JVMS 4.1, 4.5, 4.6), with their attributes as plain fields.

use alloc::{sync::Arc, vec::Vec};
use core::fmt;

use crate::{
    Annotation, ClassFlags, Code, Constant, ConstantPool, Element, FieldFlags, INITIALIZER, Kind,
    MethodFlags, Name, TypeAnnotation, descriptor,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// Java 1.0.
    pub const OLDEST: Version = Version { major: 45, minor: 0 };
    /// That of the class library. No later version has added to the format.
    pub const JAVA_17: Version = Version { major: 61, minor: 0 };
    /// Java 25.
    pub const NEWEST: Version = Version { major: 69, minor: 0 };

    /// The Java release that introduced this version; 1 to 4 stand for 1.1 to 1.4.
    pub const fn java_release(self) -> u16 {
        self.major.saturating_sub(44)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Debug)]
pub struct ClassFile {
    pub version: Version,
    pub flags: ClassFlags,
    pub name: Name,
    /// `None` only for `java/lang/Object`.
    pub super_name: Option<Name>,
    pub interfaces: Vec<Name>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub source_file: Option<Name>,
    /// The generic signature, unchecked.
    pub signature: Option<Name>,
    pub inner_classes: Vec<InnerClass>,
    pub enclosing_method: Option<EnclosingMethod>,
    pub nest_host: Option<Name>,
    pub nest_members: Vec<Name>,
    /// `Some` for a sealed class.
    pub permitted_subclasses: Option<Vec<Name>>,
    /// `Some` for a record.
    pub record_components: Option<Vec<RecordComponent>>,
    pub annotations: Vec<Annotation>,
    pub type_annotations: Vec<TypeAnnotation>,
    /// The pool that the class was parsed with. Bytecode refers to [`Code::pool`] instead.
    pub pool: Arc<ConstantPool>,
}

impl ClassFile {
    /// A class of Java 17, with no members.
    pub fn new(flags: ClassFlags, name: Name, super_name: Option<Name>) -> Self {
        ClassFile {
            version: Version::JAVA_17,
            flags,
            name,
            super_name,
            interfaces: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
            source_file: None,
            signature: None,
            inner_classes: Vec::new(),
            enclosing_method: None,
            nest_host: None,
            nest_members: Vec::new(),
            permitted_subclasses: None,
            record_components: None,
            annotations: Vec::new(),
            type_annotations: Vec::new(),
            pool: Arc::default(),
        }
    }

    pub fn is_interface(&self) -> bool {
        self.flags.contains(ClassFlags::INTERFACE)
    }

    pub fn field(&self, name: &str, descriptor: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.is(name, descriptor))
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.is(name, descriptor))
    }

    /// The static initializer.
    pub fn initializer(&self) -> Option<&Method> {
        self.method(INITIALIZER, "()V")
    }

    pub fn annotation(&self, type_name: &str) -> Option<&Annotation> {
        Annotation::find(&self.annotations, type_name)
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub flags: FieldFlags,
    pub name: Name,
    pub descriptor: Name,
    /// Of a static field only: an `Integer`, `Long`, `Float`, `Double` or `String` of its type.
    pub constant_value: Option<Constant>,
    /// The generic signature, unchecked.
    pub signature: Option<Name>,
    pub annotations: Vec<Annotation>,
    pub type_annotations: Vec<TypeAnnotation>,
}

impl Field {
    pub fn new(flags: FieldFlags, name: Name, descriptor: Name) -> Self {
        Field {
            flags,
            name,
            descriptor,
            constant_value: None,
            signature: None,
            annotations: Vec::new(),
            type_annotations: Vec::new(),
        }
    }

    pub fn is(&self, name: &str, descriptor: &str) -> bool {
        &*self.name == name && &*self.descriptor == descriptor
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(FieldFlags::STATIC)
    }

    pub fn kind(&self) -> Kind {
        Kind::of_descriptor(&self.descriptor)
    }

    pub fn annotation(&self, type_name: &str) -> Option<&Annotation> {
        Annotation::find(&self.annotations, type_name)
    }
}

#[derive(Clone, Debug)]
pub struct Method {
    pub flags: MethodFlags,
    pub name: Name,
    pub descriptor: Name,
    /// `None` exactly if the method is abstract or native.
    pub code: Option<Arc<Code>>,
    /// The `throws` clause.
    pub exceptions: Vec<Name>,
    /// The generic signature, unchecked.
    pub signature: Option<Name>,
    pub annotations: Vec<Annotation>,
    pub type_annotations: Vec<TypeAnnotation>,
    /// The visible ones. There may be fewer lists than parameters, or none.
    pub parameter_annotations: Vec<Vec<Annotation>>,
    /// Of an element of an annotation interface.
    pub default_value: Option<Element>,
    /// What `javac -parameters` records, unchecked.
    pub parameters: Option<Vec<Parameter>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Option<Name>,
    pub flags: u16,
}

impl Method {
    pub fn new(flags: MethodFlags, name: Name, descriptor: Name, code: Option<Arc<Code>>) -> Self {
        Method {
            flags,
            name,
            descriptor,
            code,
            exceptions: Vec::new(),
            signature: None,
            annotations: Vec::new(),
            type_annotations: Vec::new(),
            parameter_annotations: Vec::new(),
            default_value: None,
            parameters: None,
        }
    }

    pub fn is(&self, name: &str, descriptor: &str) -> bool {
        &*self.name == name && &*self.descriptor == descriptor
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodFlags::STATIC)
    }

    /// The local variables that the receiver and the parameters take.
    pub fn argument_slots(&self) -> usize {
        descriptor::parameter_slots(&self.descriptor) + usize::from(!self.is_static())
    }

    pub fn annotation(&self, type_name: &str) -> Option<&Annotation> {
        Annotation::find(&self.annotations, type_name)
    }
}

/// One nested class that this class is, declares or mentions (JVMS 4.7.6).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerClass {
    pub inner: Name,
    /// `None` for a local or anonymous class.
    pub outer: Option<Name>,
    /// `None` for an anonymous class.
    pub simple_name: Option<Name>,
    /// The modifiers as written in the source.
    pub flags: ClassFlags,
}

/// Where a local or anonymous class is declared (JVMS 4.7.7).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnclosingMethod {
    pub class: Name,
    /// Name and descriptor; `None` in an initializer.
    pub method: Option<(Name, Name)>,
}

#[derive(Clone, Debug)]
pub struct RecordComponent {
    pub name: Name,
    pub descriptor: Name,
    pub signature: Option<Name>,
    pub annotations: Vec<Annotation>,
    pub type_annotations: Vec<TypeAnnotation>,
}
