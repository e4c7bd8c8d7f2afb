//! Loading and linking, as JVMS 5.3 and 5.4 describe them.
//!
//! A [`Universe`] holds every class loaded so far, and loads more from its [`ClassSource`] when an
//! instruction is linked. Failures are kept too, so a question has the same answer each time it is
//! asked. Only the classes of a program's own [`loaders`] are ever removed.
//!
//! This module knows nothing of reachability, objects or addresses.

mod access;
mod call_site;
mod error;
mod layout;
mod load;
mod loaders;
mod model;
mod redefine;
mod resolve;
mod select;
#[cfg(test)]
mod tests;
mod unload;
mod verify;

pub use error::{ErrorClass, LinkError};
pub use layout::InstanceLayout;
pub use load::{ClassSource, Definition, MAX_HIERARCHY_DEPTH};
pub use loaders::Wanted;
pub use model::{Class, Field, Loader, Method, Shape};
pub use redefine::Revision;
pub use resolve::{CallLink, Link};

use crate::{ClassId, FieldId, Map, MethodId, SignatureId};
use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::ops::Index;
use ibrik_classfile::{Annotation, Name, descriptor};

pub struct Universe {
    source: Box<dyn ClassSource>,
    classes: Vec<Class>,
    methods: Vec<Method>,
    fields: Vec<Field>,
    signatures: Map<(Name, Name), SignatureId>,
    /// The application's loader asks the platform's first, so one name means one class.
    by_name: Map<Name, Result<ClassId, LinkError>>,
    loaders: loaders::Loaders,
    recycling: unload::Recycling,
    /// The classes whose supertypes are being loaded, outermost first.
    loading: Vec<Name>,
    /// Indexed by `Kind`, with `void` in the place of `Reference`.
    primitives: Vec<ClassId>,
    prepared: Map<ClassId, Result<(), LinkError>>,
    links: Map<(MethodId, u32), Result<Link, LinkError>>,
    /// The computed constants, by their class, the address of their pool and their index.
    constants: Map<(ClassId, usize, u16), CallLink>,
}

impl Universe {
    /// The class that [`Universe::new`] loads first.
    pub const OBJECT: ClassId = ClassId(0);

    pub fn classes(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    pub fn method_count(&self) -> usize {
        self.methods.len()
    }

    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    /// The class with this internal name, if it has been loaded.
    pub fn loaded(&self, name: &str) -> Option<ClassId> {
        self.by_name.get(name)?.as_ref().ok().copied()
    }

    /// A method that `class` itself declares.
    pub fn declared_method(
        &self,
        class: ClassId,
        name: &str,
        descriptor: &str,
    ) -> Option<MethodId> {
        self[class].methods().find(|&id| {
            let method = &self[id];
            &*method.name == name && &*method.descriptor == descriptor
        })
    }

    /// The first field of this name that `class` itself declares.
    pub fn declared_field(&self, class: ClassId, name: &str) -> Option<FieldId> {
        self[class].fields().find(|&id| &*self[id].name == name)
    }

    /// `class` and its superclasses, upwards.
    pub fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> + '_ {
        core::iter::successors(Some(class), |&class| self[class].superclass)
    }

    /// The instance fields of `class`, inherited ones included.
    pub fn instance_fields(&self, class: ClassId) -> impl Iterator<Item = FieldId> + '_ {
        let declared = self.ancestry(class).flat_map(|class| self[class].fields());
        declared.filter(|&field| !self[field].is_static())
    }

    /// Whether an instance of `class` can be cast to `target`.
    pub fn is_subtype(&self, class: ClassId, target: ClassId) -> bool {
        match (self[class].shape, self[target].shape) {
            _ if class == target => true,
            (Shape::Primitive(_), _) | (_, Shape::Primitive(_)) => false,
            (Shape::Array(_, own), Shape::Array(_, wanted)) => self.is_subtype(own, wanted),
            (_, Shape::Interface) => self[class].all_interfaces.binary_search(&target).is_ok(),
            _ => self[class].display.get(self[target].depth() as usize) == Some(&target),
        }
    }

    /// What must be initialized before `class`, in order (JVMS 5.5, step 7): its superclass, then
    /// the superinterfaces that declare a method with a body, each after its own.
    pub fn initialization_prerequisites(&self, class: ClassId) -> Vec<ClassId> {
        if self[class].shape != Shape::Instance {
            return Vec::new();
        }
        let mut interfaces = Vec::new();
        self.list_superinterfaces(class, &mut interfaces);
        interfaces.retain(|&interface| {
            let has_body = |id: MethodId| !self[id].is_static() && !self[id].is_abstract();
            self[interface].methods().any(has_body)
        });
        self[class].superclass.into_iter().chain(interfaces).collect()
    }

    fn list_superinterfaces(&self, class: ClassId, list: &mut Vec<ClassId>) {
        for &interface in &self[class].interfaces {
            if !list.contains(&interface) {
                self.list_superinterfaces(interface, list);
                list.push(interface);
            }
        }
    }

    /// The place of a method among those that its class was defined with.
    pub fn method_index(&self, method: MethodId) -> usize {
        (method.0 - self[self[method].class].method_ids.start) as usize
    }

    pub fn field_index(&self, field: FieldId) -> usize {
        (field.0 - self[self[field].class].field_ids.start) as usize
    }

    /// The method as its class file declares it, with its annotations.
    pub fn method_declaration(&self, method: MethodId) -> &ibrik_classfile::Method {
        &self[self[method].class].file.methods[self.method_index(method)]
    }

    /// The field as its class file declares it, with its constant value and annotations.
    pub fn field_declaration(&self, field: FieldId) -> &ibrik_classfile::Field {
        &self[self[field].class].file.fields[self.field_index(field)]
    }

    /// Whether `class` itself declares a finalizer. One that only returns is not worth running.
    pub fn has_finalizer(&self, class: ClassId) -> bool {
        self.declared_method(class, "finalize", "()V").is_some_and(|id| {
            !self[id].is_static() && self[id].code.as_ref().is_some_and(|code| code.bytes.len() > 1)
        })
    }

    pub fn method_has_annotation(&self, method: MethodId, type_name: &str) -> bool {
        Annotation::find(&self.method_declaration(method).annotations, type_name).is_some()
    }

    /// The file that the line numbers of `method` refer to. A patched method has the patch's.
    pub fn source_file(&self, method: MethodId) -> Option<&Name> {
        let own = self[method].code.as_ref().and_then(|code| code.source_file.as_ref());
        own.or(self[self[method].class].file.source_file.as_ref())
    }

    /// For messages: `java.lang.String.indexOf(int, int)`.
    pub fn display_method(&self, method: MethodId) -> String {
        let Method { class, name, descriptor, .. } = &self[method];
        descriptor::display_method(&self[*class].name, name, descriptor)
    }

    /// For messages: `java.lang.String.hash`.
    pub fn display_field(&self, field: FieldId) -> String {
        format!("{}.{}", self[self[field].class].display_name(), self[field].name)
    }
}

impl Index<ClassId> for Universe {
    type Output = Class;
    fn index(&self, id: ClassId) -> &Class {
        &self.classes[id.index()]
    }
}

impl Index<MethodId> for Universe {
    type Output = Method;
    fn index(&self, id: MethodId) -> &Method {
        &self.methods[id.index()]
    }
}

impl Index<FieldId> for Universe {
    type Output = Field;
    fn index(&self, id: FieldId) -> &Field {
        &self.fields[id.index()]
    }
}
