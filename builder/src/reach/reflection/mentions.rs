//! What reflection shows of a class, and the other classes that it names in doing so.

use super::{Reflection, Use};
use crate::overlay;
use crate::source::MAIN_ENTRY;
use ibrik_classfile::{Annotation, Element, INITIALIZER, Name, TypeAnnotation, descriptor};
use ibrik_runtime_core::link::{Class, Loader, Universe};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

/// The JDK's annotations for its JVM, and the overlay's for the builder.
const PRIVATE_ANNOTATIONS: [&str; 2] = ["jdk/internal/", "ibrik/patch/"];
/// These describe the random number generators to their factory.
const READ_BY_THE_JDK: &str = "jdk/internal/util/random/";

pub fn is_shown(annotation: &Annotation) -> bool {
    let is_in = |package: &str| annotation.type_name.starts_with(package);
    annotation.visible && (is_in(READ_BY_THE_JDK) || !PRIVATE_ANNOTATIONS.into_iter().any(is_in))
}

/// Whether a member is of ibrik's making.
fn is_hidden(class: &Class, is_static: bool, annotations: &[Annotation]) -> bool {
    class.host.is_some() && is_static
        || class.loader == Loader::Platform
            && Annotation::find(annotations, overlay::ADDED).is_some()
}

pub(super) fn shows_method(universe: &Universe, id: MethodId) -> bool {
    let method = universe.method_declaration(id);
    !matches!(&*method.name, INITIALIZER | MAIN_ENTRY)
        && !is_hidden(&universe[universe[id].class], method.is_static(), &method.annotations)
}

pub(super) fn shows_field(universe: &Universe, id: FieldId) -> bool {
    let field = universe.field_declaration(id);
    !is_hidden(&universe[universe[id].class], field.is_static(), &field.annotations)
}

/// Constructors too.
pub fn shown_methods(universe: &Universe, class: ClassId) -> Vec<MethodId> {
    universe[class].methods().filter(|&method| shows_method(universe, method)).collect()
}

pub fn shown_fields(universe: &Universe, class: ClassId) -> Vec<FieldId> {
    universe[class].fields().filter(|&field| shows_field(universe, field)).collect()
}

impl Reflection {
    pub fn lists_fields(&self, class: ClassId) -> bool {
        self.classes[class].lists.fields && self.uses.has(Use::ListsFields)
    }

    /// The methods, or else the constructors.
    pub fn lists_executables(&self, class: ClassId, constructors: bool) -> bool {
        let lists = self.classes[class].lists;
        match constructors {
            true => lists.constructors && self.uses.has(Use::ListsConstructors),
            false => lists.methods && self.uses.has(Use::ListsMethods),
        }
    }

    pub fn lists_nested_classes(&self, class: ClassId) -> bool {
        self.classes[class].is_named && self.uses.has(Use::ListsNestedClasses)
    }
}

/// Internal names, of no arrays.
pub(super) struct Mentions {
    names: Vec<Name>,
    has_signatures: bool,
    has_annotations: bool,
}

impl Mentions {
    pub(super) fn of(universe: &Universe, reflection: &Reflection, class: ClassId) -> Vec<Name> {
        let (file, uses) = (&universe[class].file, &reflection.uses);
        let mut found = Mentions {
            names: Vec::new(),
            has_signatures: uses.has(Use::ReadsSignatures),
            has_annotations: uses.has(Use::ReadsAnnotations),
        };
        found.declaration(&file.signature, &file.annotations, &file.type_annotations);
        for id in
            shown_fields(universe, class).into_iter().filter(|_| reflection.lists_fields(class))
        {
            let field = universe.field_declaration(id);
            found.types(&field.descriptor);
            found.declaration(&field.signature, &field.annotations, &field.type_annotations);
        }
        for id in shown_methods(universe, class) {
            if reflection.lists_executables(class, universe[id].is_constructor()) {
                found.method(universe.method_declaration(id));
            }
        }
        let components = file.record_components.iter().flatten();
        for it in components.filter(|_| uses.has(Use::ListsRecordComponents)) {
            found.types(&it.descriptor);
            found.declaration(&it.signature, &it.annotations, &it.type_annotations);
        }
        if let Some(enclosing) = &file.enclosing_method
            && uses.has(Use::FindsEnclosingMethods)
        {
            found.names.push(enclosing.class.clone());
        }
        if reflection.lists_nested_classes(class) {
            let members =
                file.inner_classes.iter().filter(|it| it.outer.as_ref() == Some(&file.name));
            found.names.extend(members.map(|it| it.inner.clone()).chain(file.nest_members.clone()));
        }
        found.names.sort_unstable();
        found.names.dedup();
        found.names.retain(|name| descriptor::is_class_name(name));
        found.names
    }

    fn method(&mut self, method: &ibrik_classfile::Method) {
        self.types(&method.descriptor);
        self.names.extend_from_slice(&method.exceptions);
        self.declaration(&method.signature, &method.annotations, &method.type_annotations);
        if self.has_annotations {
            method.parameter_annotations.iter().flatten().for_each(|it| self.annotation(it));
            method.default_value.iter().for_each(|it| self.element(it));
        }
    }

    fn declaration(
        &mut self,
        signature: &Option<Name>,
        own: &[Annotation],
        on_types: &[TypeAnnotation],
    ) {
        if let Some(signature) = signature.as_ref().filter(|_| self.has_signatures) {
            self.types(signature);
        }
        if self.has_annotations {
            let all = own.iter().chain(on_types.iter().map(|it| &it.annotation));
            all.filter(|it| is_shown(it)).for_each(|it| self.annotation(it));
        }
    }

    fn annotation(&mut self, annotation: &Annotation) {
        self.names.push(annotation.type_name.clone());
        annotation.elements.iter().for_each(|(_, element)| self.element(element));
    }

    fn element(&mut self, element: &Element) {
        match element {
            Element::Class(descriptor) | Element::Enum { descriptor, .. } => self.types(descriptor),
            Element::Annotation(annotation) => self.annotation(annotation),
            Element::Array(elements) => elements.iter().for_each(|it| self.element(it)),
            _ => {}
        }
    }

    /// The classes in a descriptor or a signature (JVMS 4.7.9.1), which may be malformed.
    fn types(&mut self, signature: &str) {
        let mut rest = signature;
        let mut in_formals = rest.starts_with('<');
        // The classes whose type arguments are being read, and the one whose name or arguments just were.
        let (mut open, mut last): (Vec<String>, String) = Default::default();
        rest = &rest[usize::from(in_formals)..];
        let mut follows_colon = false;
        while let Some(first) = rest.chars().next() {
            let after = &rest[first.len_utf8()..];
            let end = after.find([';', '<', '.']).unwrap_or(after.len());
            let is_between_formals =
                in_formals && open.is_empty() && last.is_empty() && !follows_colon;
            follows_colon = first == ':' || first == '[' && follows_colon;
            rest = match first {
                ':' => after,
                '>' if is_between_formals => {
                    in_formals = false;
                    after
                }
                _ if is_between_formals => &after[after.find(':').unwrap_or(after.len())..],
                'L' | '.' => {
                    last = if first == 'L' {
                        after[..end].into()
                    } else {
                        format!("{last}${}", &after[..end])
                    };
                    self.names.push(last.as_str().into());
                    &after[end..]
                }
                'T' => after.get(end + 1..).unwrap_or_default(),
                '<' => {
                    open.push(std::mem::take(&mut last));
                    after
                }
                '>' | ';' => {
                    last =
                        if first == '>' { open.pop().unwrap_or_default() } else { String::new() };
                    after
                }
                _ => after,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes_in(signature: &str) -> String {
        let mut found = Mentions { names: Vec::new(), has_signatures: true, has_annotations: true };
        found.types(signature);
        found.names.join(" ")
    }

    #[test]
    fn type_variables_are_not_taken_for_classes() {
        assert_eq!(classes_in("(I[La/B;J)LLost;"), "a/B Lost");
        assert_eq!(classes_in("<LEFT:La;T::Lb<TT;>;:Lc;U:TLEFT;>(TU;)V^Ld;"), "a b c d");
        assert_eq!(classes_in("La<+[Lb<*>;TL;>.In<Lc;>.Most;Ld;"), "a b a$In c a$In$Most d");
    }

    #[test]
    fn a_malformed_signature_is_read_to_its_end() {
        for signature in ["<", "L", "T", "<é", ">>;.é", "La<<<"] {
            assert!(classes_in(signature).len() <= signature.len());
        }
    }
}
