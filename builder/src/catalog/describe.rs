//! The description of one class, as `ibrik.vm.reflect.ImageDescription` reads it.
//!
//! ```text
//! section      its length as a number, then its contents
//! parts        sections, each after a byte that is its tag
//! class        a section of parts
//! field        a section: modifiers, name, type, offset or address, parts
//! method       a section: modifiers, name, result, parameters, exceptions, invoker, parts
//! constructor  the same without name and result
//! component    a section: name, type, parts
//! invoker      0, or the addresses of the shape, of the code, and of the code without dispatch
//! type         4 × the class's slot; 4 × its name + 1 if it is missing; 2, then the component
//! ```
//!
//! A name is where its text starts, and an address is an index into the table of them. A list of
//! members that is absent was left out; an empty one is still there.

use super::annotations::Constants;
use super::{Writer, push_number, push_section};
use crate::overlay;
use crate::reach::reflection::{Entry, Use, is_shown, shown_fields, shown_methods};
use ibrik_classfile::{Annotation, ClassFile, Kind, Name, TypeAnnotation, descriptor};
use ibrik_compiler::backend::output::Symbol;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

#[derive(Clone, Copy)]
enum Tag {
    Fields = 1,
    Methods,
    Constructors,
    RecordComponents,
    EnclosingMethod,
    NestedClasses,
    Constants,
    Signature,
    Annotations,
    TypeAnnotations,
    ParameterAnnotations,
    DefaultValue,
    Parameters,
}

const MISSING_TYPE: u32 = 1;
const ARRAY_TYPE: u32 = 2;

/// The contents of a section.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn number(&mut self, number: u32) {
        push_number(&mut self.0, number);
    }

    fn section(&mut self, contents: Bytes) {
        push_section(&mut self.0, &contents.0);
    }

    fn part(&mut self, tag: Tag, contents: Vec<u8>) {
        self.0.push(tag as u8);
        push_section(&mut self.0, &contents);
    }
}

struct Describer<'a, 'b> {
    shared: &'a mut Writer<'b>,
    /// Those that the class's annotations refer to.
    constants: Constants,
}

impl Writer<'_> {
    pub(super) fn describe(&mut self, class: ClassId) -> Vec<u8> {
        let mut whole = Bytes::default();
        whole.section(Describer { shared: self, constants: Constants::default() }.class(class));
        whole.0
    }
}

impl Describer<'_, '_> {
    fn has(&self, what: Use) -> bool {
        self.shared.reach.reflection.uses.has(what)
    }

    fn class(mut self, class: ClassId) -> Bytes {
        let (universe, reflection) = (self.shared.universe, &self.shared.reach.reflection);
        let (file, mut parts) = (&universe[class].file, Bytes::default());
        if reflection.lists_fields(class) {
            let mut all = Bytes::default();
            shown_fields(universe, class).into_iter().for_each(|it| all.section(self.field(it)));
            parts.part(Tag::Fields, all.0);
        }
        for (tag, constructors) in [(Tag::Methods, false), (Tag::Constructors, true)] {
            if reflection.lists_executables(class, constructors) {
                let (mut all, mut methods) = (Bytes::default(), shown_methods(universe, class));
                methods.retain(|&it| universe[it].is_constructor() == constructors);
                methods.into_iter().for_each(|it| all.section(self.method(it)));
                parts.part(tag, all.0);
            }
        }
        if let Some(components) = &file.record_components
            && self.has(Use::ListsRecordComponents)
        {
            let mut all = Bytes::default();
            components.iter().for_each(|it| all.section(self.component(it)));
            parts.part(Tag::RecordComponents, all.0);
        }
        if let Some(enclosing) = &file.enclosing_method
            && self.has(Use::FindsEnclosingMethods)
        {
            let mut part = Bytes::default();
            self.class_type(&mut part, &enclosing.class);
            for text in enclosing.method.iter().flat_map(|(name, descriptor)| [name, descriptor]) {
                part.number(self.shared.text(text.clone()));
            }
            parts.part(Tag::EnclosingMethod, part.0);
        }
        if reflection.lists_nested_classes(class) {
            parts.part(Tag::NestedClasses, self.nested_classes(file).0);
        }
        self.signature(&mut parts, &file.signature);
        self.annotations(&mut parts, &file.annotations, &file.type_annotations);
        if !self.constants.is_empty() {
            parts.part(Tag::Constants, self.constants.into_bytes());
        }
        parts
    }

    /// A section of the member classes, then the members of its nest. Like HotSpot it has the
    /// former in the order of the class file, and leaves out those of the latter that do not load.
    fn nested_classes(&mut self, file: &ClassFile) -> Bytes {
        let (mut members, mut part) = (Bytes::default(), Bytes::default());
        let own = file.inner_classes.iter().filter(|it| it.outer.as_ref() == Some(&file.name));
        self.class_types(&mut members, &own.map(|it| it.inner.clone()).collect::<Vec<_>>());
        part.section(members);
        let mut nest = file.nest_members.clone();
        nest.retain(|name| self.shared.universe.loaded(name).is_some());
        self.class_types(&mut part, &nest);
        part
    }

    fn field(&mut self, id: FieldId) -> Bytes {
        let universe = self.shared.universe;
        let (field, mut bytes) = (universe.field_declaration(id), Bytes::default());
        bytes.number(
            overlay::declared_flags(&field.annotations).unwrap_or(field.flags.bits()).into(),
        );
        bytes.number(self.shared.text(field.name.clone()));
        self.any_type(&mut bytes, &field.descriptor);
        bytes.number(
            match (self.shared.reach.reflection.fields.contains(&id), field.is_static()) {
                (false, _) => 0,
                (true, false) => universe[id].offset,
                (true, true) => self.shared.address(Symbol::Static(id)),
            },
        );
        self.signature(&mut bytes, &field.signature);
        self.annotations(&mut bytes, &field.annotations, &field.type_annotations);
        bytes
    }

    fn method(&mut self, id: MethodId) -> Bytes {
        let universe = self.shared.universe;
        let (method, mut bytes) = (universe.method_declaration(id), Bytes::default());
        bytes.number(
            overlay::declared_flags(&method.annotations).unwrap_or(method.flags.bits()).into(),
        );
        if !universe[id].is_constructor() {
            bytes.number(self.shared.text(method.name.clone()));
            self.any_type(&mut bytes, descriptor::result(&method.descriptor));
        }
        bytes.number(descriptor::parameters(&method.descriptor).count() as u32);
        descriptor::parameters(&method.descriptor).for_each(|it| self.any_type(&mut bytes, it));
        self.class_types(&mut bytes, &method.exceptions);
        self.invoker(&mut bytes, id);
        self.signature(&mut bytes, &method.signature);
        self.annotations(&mut bytes, &method.annotations, &method.type_annotations);
        if self.has(Use::ReadsAnnotations) {
            if !method.parameter_annotations.is_empty() {
                let part = self.constants.of_parameters(self.shared, &method.parameter_annotations);
                bytes.part(Tag::ParameterAnnotations, part);
            }
            if let Some(value) = &method.default_value {
                bytes.part(Tag::DefaultValue, self.constants.of_value(self.shared, value));
            }
        }
        if let Some(parameters) =
            method.parameters.as_ref().filter(|_| self.has(Use::ListsParameters))
        {
            let mut part = Bytes::default();
            part.number(parameters.len() as u32);
            for parameter in parameters {
                part.number(self.shared.text(parameter.name.clone().unwrap_or_default()));
                part.number(parameter.flags.into());
            }
            bytes.part(Tag::Parameters, part.0);
        }
        bytes
    }

    fn invoker(&mut self, bytes: &mut Bytes, method: MethodId) {
        let Writer { reach, dispatch, .. } = *self.shared;
        let Some(callable) = reach.reflection.methods.get(&method) else { return bytes.number(0) };
        let code = callable.entry.and_then(|entry| match entry {
            Entry::Direct => Some(Symbol::Method(method)),
            Entry::Dispatched(id) if dispatch.slot(id).is_some() => Some(Symbol::DispatchStub(id)),
            Entry::Dispatched(id) => {
                reach.selectors[id.index()].receivers.first().map(|it| Symbol::Method(it.1))
            }
        });
        let direct = callable.directly.then_some(Symbol::Method(method));
        if code.or(direct).is_none() {
            return bytes.number(0);
        }
        for symbol in [Some(Symbol::Method(callable.shape)), code, direct] {
            bytes.number(symbol.map_or(0, |symbol| self.shared.address(symbol)));
        }
    }

    fn component(&mut self, component: &ibrik_classfile::RecordComponent) -> Bytes {
        let mut bytes = Bytes::default();
        bytes.number(self.shared.text(component.name.clone()));
        self.any_type(&mut bytes, &component.descriptor);
        // It can be asked for as it is, without any reading of signatures.
        self.text_part(&mut bytes, Tag::Signature, component.signature.as_ref());
        self.annotations(&mut bytes, &component.annotations, &component.type_annotations);
        bytes
    }

    fn signature(&mut self, bytes: &mut Bytes, signature: &Option<Name>) {
        let signature = signature.as_ref().filter(|_| self.has(Use::ReadsSignatures));
        self.text_part(bytes, Tag::Signature, signature);
    }

    fn text_part(&mut self, bytes: &mut Bytes, tag: Tag, text: Option<&Name>) {
        if let Some(text) = text {
            let mut part = Bytes::default();
            part.number(self.shared.text(text.clone()));
            bytes.part(tag, part.0);
        }
    }

    fn annotations(&mut self, bytes: &mut Bytes, own: &[Annotation], on_types: &[TypeAnnotation]) {
        if !self.has(Use::ReadsAnnotations) {
            return;
        }
        if own.iter().any(is_shown) {
            bytes.part(Tag::Annotations, self.constants.of_declaration(self.shared, own));
        }
        if !on_types.is_empty() {
            bytes.part(Tag::TypeAnnotations, self.constants.of_types(self.shared, on_types));
        }
    }

    fn class_types(&mut self, bytes: &mut Bytes, names: &[Name]) {
        bytes.number(names.len() as u32);
        names.iter().for_each(|name| self.class_type(bytes, name));
    }

    fn class_type(&mut self, bytes: &mut Bytes, name: &str) {
        let slot =
            self.shared.universe.loaded(name).and_then(|it| self.shared.slots.get(&it).copied());
        let missing = || self.shared.text(descriptor::binary_name(name)) << 2 | MISSING_TYPE;
        bytes.number(slot.map_or_else(missing, |slot| slot << 2));
    }

    fn any_type(&mut self, bytes: &mut Bytes, declared: &str) {
        let element = declared.trim_start_matches('[');
        (element.len()..declared.len()).for_each(|_| bytes.number(ARRAY_TYPE));
        match descriptor::class_name(element) {
            Some(name) => self.class_type(bytes, name),
            None => {
                let primitive = self.shared.universe.primitive(Kind::of_result(element));
                bytes.number(self.shared.slots[&primitive] << 2);
            }
        }
    }
}
