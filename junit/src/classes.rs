//! Every class of the class path, parsed, and the questions that reflection would be asked.

use crate::Error;
use ibrik_builder::classpath::ClassPath;
use ibrik_classfile::{
    Annotation, ClassFile, ClassFlags, Element, InnerClass, Method, MethodFlags, descriptor,
};
use std::collections::BTreeMap;

/// JUnit's own packages, which hold no tests of the user's.
const JUNIT_PACKAGES: [&str; 2] = ["org/junit/", "junit/"];
const JDK_PACKAGES: [&str; 4] = ["java/", "javax/", "jdk/", "sun/"];

/// No real hierarchy is deeper, and a circular one must end somewhere.
pub const MAX_DEPTH: usize = 64;

pub struct Classes {
    files: BTreeMap<String, ClassFile>,
    /// The text of `junit-platform.properties`.
    pub configuration: String,
}

/// A method, with the class that declares it.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub class: &'a ClassFile,
    pub method: &'a Method,
}

impl Classes {
    pub fn read(class_path: &ClassPath) -> Result<Classes, Error> {
        let mut files = BTreeMap::new();
        for name in class_path.class_names()? {
            let Some(found) = class_path.read_class(&name)? else { continue };
            match ClassFile::parse(&found.bytes) {
                Ok(file) if *file.name == *name => drop(files.insert(name, file)),
                // It lies below another entry, such as `out` when this one is `.`.
                Ok(_) => {}
                Err(cause) if !is_junit(&name) && mentions_junit(&found.bytes) => {
                    return Err(Error::BrokenClass {
                        origin: found.origin,
                        cause: cause.to_string(),
                    });
                }
                Err(_) => {}
            }
        }
        let configuration = class_path.read_file("junit-platform.properties")?;
        let configuration = configuration.map(|it| String::from_utf8_lossy(&it.bytes).into());
        Ok(Classes { files, configuration: configuration.unwrap_or_default() })
    }

    pub fn get(&self, name: &str) -> Option<&ClassFile> {
        self.files.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &ClassFile> {
        self.files.values()
    }

    /// The classes that could be test classes, by name.
    pub fn candidates(&self) -> impl Iterator<Item = &ClassFile> {
        self.all().filter(|class| {
            !is_junit(&class.name)
                && !class.flags.contains(ClassFlags::ABSTRACT)
                && class.enclosing_method.is_none()
        })
    }

    /// `class`, and then its superclasses, as far as the class path has them.
    pub fn ancestry<'a>(&'a self, class: &'a ClassFile) -> impl Iterator<Item = &'a ClassFile> {
        std::iter::successors(Some(class), |it| self.get(it.super_name.as_deref()?)).take(MAX_DEPTH)
    }

    /// `class` and every supertype, each before its own interfaces and then its superclass.
    pub fn supertypes<'a>(&'a self, class: &'a ClassFile) -> Vec<&'a ClassFile> {
        let (mut found, mut pending) = (Vec::<&ClassFile>::new(), vec![class]);
        while let Some(next) = pending.pop() {
            if !found.iter().any(|it| it.name == next.name) {
                found.push(next);
                let parents = next.interfaces.iter().chain(&next.super_name).rev();
                pending.extend(parents.filter_map(|name| self.get(name)));
            }
        }
        found
    }

    /// A superclass that is neither on the class path nor the JDK's. It may have tests or fixtures.
    pub fn missing_superclass<'a>(&'a self, class: &'a ClassFile) -> Option<&'a str> {
        let name = self.ancestry(class).last()?.super_name.as_deref()?;
        (!JDK_PACKAGES.iter().any(|it| name.starts_with(it))).then_some(name)
    }
}

impl Member<'_> {
    pub fn parameters(&self) -> impl Iterator<Item = &str> {
        descriptor::parameters(&self.method.descriptor)
    }

    pub fn has_signature_of(&self, other: &Member) -> bool {
        self.method.name == other.method.name && self.parameters().eq(other.parameters())
    }

    pub fn is(&self, flag: MethodFlags) -> bool {
        self.method.flags.contains(flag)
    }

    pub fn returns_void(&self) -> bool {
        descriptor::result(&self.method.descriptor) == "V"
    }

    /// As JUnit 5 shows it: `adds(int, String)`.
    pub fn signature(&self) -> String {
        let simple = |it| descriptor::display_type(it).rsplit(['.', '$']).next().map(String::from);
        let types: Vec<String> = self.parameters().filter_map(simple).collect();
        format!("{}({})", self.method.name, types.join(", "))
    }
}

/// The methods written in `class`, in the order of both JUnits: by the hash of the name.
pub fn declared_methods(class: &ClassFile) -> Vec<Member<'_>> {
    let is_written =
        |it: &&Method| !it.flags.contains(MethodFlags::SYNTHETIC) && !it.name.starts_with('<');
    let mut members: Vec<_> =
        class.methods.iter().filter(is_written).map(|method| Member { class, method }).collect();
    members.sort_by_cached_key(|it| {
        let hash = ibrik_classfile::JavaString::from(&*it.method.name).hash_code();
        (hash, it.method.name.clone(), it.signature())
    });
    members
}

pub fn constructors(class: &ClassFile) -> Vec<Member<'_>> {
    let is_written = |it: &&Method| {
        &*it.name == ibrik_classfile::CONSTRUCTOR && !it.flags.contains(MethodFlags::SYNTHETIC)
    };
    class.methods.iter().filter(is_written).map(|method| Member { class, method }).collect()
}

/// How `class` is declared, if that is inside another.
pub fn nesting(class: &ClassFile) -> Option<&InnerClass> {
    class.inner_classes.iter().find(|it| it.inner == class.name)
}

/// Whether its instances belong to one of an enclosing class.
pub fn is_inner(class: &ClassFile) -> bool {
    nesting(class).is_some_and(|it| !it.flags.contains(ClassFlags::STATIC))
}

/// `org/example/Outer$Inner` is `Inner`.
pub fn simple_name(class: &str) -> &str {
    class.rsplit(['/', '$']).next().unwrap_or(class)
}

/// The values of an element that is an array, or none if it was not written.
pub fn array<'a>(annotation: &'a Annotation, name: &str) -> &'a [Element] {
    match annotation.element(name) {
        Some(Element::Array(elements)) => elements,
        _ => &[],
    }
}

pub fn strings(annotation: &Annotation, name: &str) -> Vec<String> {
    let text =
        |it: &Element| if let Element::String(text) = it { Some(text.to_string()) } else { None };
    array(annotation, name).iter().filter_map(text).collect()
}

pub fn long(annotation: &Annotation, name: &str) -> Option<i64> {
    if let Element::Long(value) = annotation.element(name)? { Some(*value) } else { None }
}

pub fn enum_constant<'a>(annotation: &'a Annotation, name: &str) -> Option<&'a str> {
    if let Element::Enum { constant, .. } = annotation.element(name)? {
        Some(constant)
    } else {
        None
    }
}

/// The internal name that a class literal stands for.
pub fn class_literal(element: &Element) -> Option<&str> {
    if let Element::Class(literal) = element { descriptor::class_name(literal) } else { None }
}

pub fn is_junit(class: &str) -> bool {
    JUNIT_PACKAGES.iter().any(|it| class.starts_with(it))
}

fn mentions_junit(bytes: &[u8]) -> bool {
    bytes.windows(JUNIT_PACKAGES[0].len()).any(|it| it == JUNIT_PACKAGES[0].as_bytes())
}
