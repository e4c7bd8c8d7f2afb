//! `java.lang.Class` objects.
//!
//! A field of a mirror is filled when it is first read, by an initializer or by live code. Were it
//! otherwise, each mirror would load and keep every class that it names. The overlay's `ClassPatch`
//! declares the fields.

use super::{Snapshot, library_class, library_field};
use crate::BuildError;
use ibrik_classfile::{ClassFlags, InnerClass, Kind, Name, descriptor};
use ibrik_image::class::ClassTraits;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::interpreter::Value;
use ibrik_runtime_core::link::{Class, Loader, Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map, Set};

pub(super) struct Mirrors {
    pub class: ClassId,
    array_class: ClassId,
    array_type: FieldId,
    objects: Map<ClassId, ObjectRef>,
    classes: Map<ObjectRef, ClassId>,
    filled: Set<(ClassId, FieldId)>,
}

impl Mirrors {
    pub fn new(universe: &mut Universe) -> Result<Mirrors, BuildError> {
        let class = library_class(universe, "java/lang/Class")?;
        Ok(Mirrors {
            class,
            array_class: library_class(universe, "[Ljava/lang/Class;")?,
            array_type: library_field(universe, class, "arrayType")?,
            objects: Map::default(),
            classes: Map::default(),
            filled: Set::default(),
        })
    }
}

impl Snapshot {
    /// The mirror of an array class becomes the `arrayType` of its component's, so that the board
    /// never makes a second class for it.
    pub fn mirror(&mut self, universe: &Universe, class: ClassId) -> ObjectRef {
        if let Some(&known) = self.mirrors.objects.get(&class) {
            return known;
        }
        let bytes = universe[self.mirrors.class].layout.instance_bytes();
        let mirror = self.heap.new_object(self.mirrors.class, bytes);
        self.mirrors.objects.insert(class, mirror);
        self.mirrors.classes.insert(mirror, class);
        if let Shape::Array(_, component) = universe[class].shape {
            let component = self.mirror(universe, component);
            let offset = universe[self.mirrors.array_type].offset;
            self.heap.set(component, offset, Kind::Reference, mirror.into());
        }
        mirror
    }

    pub fn mirrored_class(&self, object: ObjectRef) -> Option<ClassId> {
        self.mirrors.classes.get(&object).copied()
    }

    /// Gives a field of the mirror of `class` its value, if it is one that describes the class.
    pub fn fill_mirror_field(&mut self, universe: &mut Universe, class: ClassId, field: FieldId) {
        if self.mirrors.filled.insert((class, field))
            && let Some(value) = self.describe(universe, class, &universe[field].name.clone())
        {
            let mirror = self.mirror(universe, class);
            self.heap.set(mirror, universe[field].offset, universe[field].kind, value);
        }
    }

    /// `None` leaves the field as it is. A class that cannot be loaded counts as absent.
    fn describe(&mut self, universe: &mut Universe, id: ClassId, field: &str) -> Option<Value> {
        let class = &universe[id];
        let file = class.file.clone();
        let related = match field {
            "name" => return Some(self.intern(&class.binary_name().into()).into()),
            "simpleName" => return Some(self.intern(&simple_name(class)?.into()).into()),
            "origin" => return self.origin(universe, id),
            "traits" => return Some(Value::Int(traits(class).bits() as i32)),
            "modifiers" => return Some(Value::Int(modifiers(universe, id).bits().into())),
            "isLocalOrAnonymous" => return Some(file.enclosing_method.is_some().into()),
            "hasRecordComponents" => return Some(file.record_components.is_some().into()),
            "isPlatform" => return Some((class.loader == Loader::Platform).into()),
            "isInternal" => return Some((!class.exported).into()),
            "isGenerated" => return Some(class.host.is_some().into()),
            "isComparableToItself" => return Some(is_comparable_to_itself(class).into()),
            "hasAssertionsEnabled" => {
                let enabled = class.loader == Loader::Application
                    && self.assertions.cover(&class.binary_name());
                return Some(enabled.into());
            }
            "interfaces" if !class.is_array() => {
                return Some(self.mirror_array(universe, &class.interfaces));
            }
            "permittedSubclasses" => {
                let names = file.permitted_subclasses.as_ref()?.iter();
                let loaded: Vec<_> = names.filter_map(|name| universe.load(name).ok()).collect();
                return Some(self.mirror_array(universe, &loaded));
            }
            "superclass" if !class.is_interface() => class.superclass?,
            "componentType" => match class.shape {
                Shape::Array(_, component) => component,
                _ => return None,
            },
            "declaringClass" => universe.load(&nesting(class)?.outer.clone()?).ok()?,
            "surroundingClass" => universe.load(&file.enclosing_method.as_ref()?.class).ok()?,
            "nestHost" => universe.nest_host(id),
            _ => return None,
        };
        Some(self.mirror(universe, related).into())
    }

    fn mirror_array(&mut self, universe: &Universe, classes: &[ClassId]) -> Value {
        let mirrors = classes.iter().map(|&class| Some(self.mirror(universe, class)));
        let mirrors: Vec<_> = mirrors.collect();
        self.new_reference_table(self.mirrors.array_class, &mirrors).into()
    }

    /// A read-only array.
    pub fn new_reference_table(
        &mut self,
        class: ClassId,
        elements: &[Option<ObjectRef>],
    ) -> ObjectRef {
        let array = self.new_reference_array(class, elements);
        self.heap.freeze(array);
        array
    }

    /// A read-only array of numbers, from their bytes.
    pub fn new_table(&mut self, class: ClassId, kind: Kind, bytes: &[u8]) -> ObjectRef {
        let array = self.heap.new_array(class, kind, bytes.len() as u32 / kind.size());
        let elements = crate::objects::elements(self.memory(), array, kind);
        self.heap.arena.bytes_mut(elements).copy_from_slice(bytes);
        self.heap.freeze(array);
        array
    }
}

/// The entry in which a nested class describes itself.
fn nesting(class: &Class) -> Option<&InnerClass> {
    class.file.inner_classes.iter().find(|entry| entry.inner == class.name)
}

fn simple_name(class: &Class) -> Option<Name> {
    match nesting(class) {
        _ if class.is_array() => None,
        Some(entry) => Some(entry.simple_name.clone().unwrap_or_default()),
        None => class.name.rsplit('/').next().map(Name::from),
    }
}

fn traits(class: &Class) -> ClassTraits {
    match class.shape {
        Shape::Instance => ClassTraits::empty(),
        Shape::Interface => ClassTraits::INTERFACE,
        Shape::Array(..) => ClassTraits::ARRAY,
        Shape::Primitive(_) => ClassTraits::PRIMITIVE,
    }
}

fn modifiers(universe: &Universe, id: ClassId) -> ClassFlags {
    let class = &universe[id];
    if let Shape::Array(_, component) = class.shape {
        let visibility = ClassFlags::PUBLIC | ClassFlags::PROTECTED | ClassFlags::PRIVATE;
        let inherited = modifiers(universe, component) & visibility;
        return inherited | ClassFlags::FINAL | ClassFlags::ABSTRACT;
    }
    nesting(class).map_or(class.file.flags, |entry| entry.flags) - ClassFlags::SUPER
}

/// Whether the class itself says `implements Comparable<ItsOwnName>`.
fn is_comparable_to_itself(class: &Class) -> bool {
    let wanted = format!("Ljava/lang/Comparable<{}>;", descriptor::of_class(&class.name));
    class.file.interfaces.iter().any(|name| &**name == "java/lang/Comparable")
        && class.file.signature.as_ref().is_some_and(|signature| signature.contains(&wanted))
}
