//! Reads fields (JVMS 4.5) and methods (JVMS 4.6).

use alloc::sync::Arc;

use super::attributes::Attributes;
use super::lookup::Lookup;
use super::{Result, annotations, code, constants, modifiers};
use crate::reader::Reader;
use crate::{ClassFile, Constant, Field, Kind, Method, MethodFlags, Name, Parameter, Version};

/// The most local variables that a method's receiver and parameters may take.
const MAX_ARGUMENT_SLOTS: usize = 255;

/// The shape that fields and methods share: split up, but not yet checked.
pub(super) struct RawMember<'a> {
    flags: u16,
    name: Name,
    descriptor: Name,
    attributes: Attributes<'a>,
}

impl<'a> RawMember<'a> {
    pub fn split(r: &mut Reader<'a>, pool: Lookup, version: Version) -> Result<Self> {
        Ok(RawMember {
            flags: r.u16()?,
            name: pool.expect_name(r.u16()?)?,
            descriptor: pool.expect_name(r.u16()?)?,
            attributes: Attributes::split(r, pool, version)?,
        })
    }

    pub fn to_field(&self, class: &ClassFile, pool: Lookup) -> Result<Field> {
        self.field(class, pool).map_err(|error| error.within(format_args!("field {}", self.name)))
    }

    pub fn to_method(&self, class: &ClassFile, pool: Lookup) -> Result<Method> {
        self.method(class, pool)
            .map_err(|error| error.within(format_args!("method {}{}", self.name, self.descriptor)))
    }

    fn field(&self, class: &ClassFile, pool: Lookup) -> Result<Field> {
        let attributes = &self.attributes;
        constants::check_field(&self.name, &self.descriptor)?;
        let flags = modifiers::field(self.flags, class)?;
        let mut field = Field::new(flags, self.name.clone(), self.descriptor.clone());
        if field.is_static() {
            field.constant_value =
                attributes.one("ConstantValue", |r| constant_value(r.u16()?, &field, pool))?;
        }
        attributes.check_markers()?;
        field.signature = attributes.signature(pool)?;
        field.annotations = attributes.annotations(pool)?;
        field.type_annotations = attributes.type_annotations(pool)?;
        Ok(field)
    }

    fn method(&self, class: &ClassFile, pool: Lookup) -> Result<Method> {
        let attributes = &self.attributes;
        constants::check_method(&self.name, &self.descriptor, class.version)?;
        let flags = modifiers::method(self.flags, &self.name, class)?;
        let code = attributes.one("Code", |r| code::parse(r, class, pool))?.map(Arc::new);
        let mut method = Method::new(flags, self.name.clone(), self.descriptor.clone(), code);

        let slots = method.argument_slots();
        ensure!(slots <= MAX_ARGUMENT_SLOTS, "the parameters take {slots} local variables");
        let needs_code = !flags.intersects(MethodFlags::ABSTRACT | MethodFlags::NATIVE);
        if let Some(code) = &method.code {
            ensure!(needs_code, "it is abstract or native, but has code");
            ensure!(slots <= code.max_locals.into(), "the parameters do not fit in max_locals");
        } else {
            ensure!(!needs_code, "it is neither abstract nor native, but has no code");
        }

        attributes.check_markers()?;
        method.parameters = attributes.one("MethodParameters", |r| {
            let count = r.u8()?;
            let mut parameter = || -> Result<_> {
                Ok(Parameter { name: pool.expect_name(r.u16()?).ok(), flags: r.u16()? })
            };
            (0..count).map(|_| parameter()).collect()
        })?;
        let body = attributes.body("AnnotationDefault")?;
        method.default_value = body.and_then(|body| annotations::default_value(body, pool));
        if let Some(body) = attributes.body("RuntimeVisibleParameterAnnotations")? {
            method.parameter_annotations = annotations::of_parameters(body, pool);
        }
        attributes.body("RuntimeInvisibleParameterAnnotations")?;
        method.exceptions = attributes.table("Exceptions", |r| pool.expect_class(r.u16()?))?;
        method.signature = attributes.signature(pool)?;
        method.annotations = attributes.annotations(pool)?;
        method.type_annotations = attributes.type_annotations(pool)?;
        Ok(method)
    }
}

fn constant_value(index: u16, field: &Field, pool: Lookup) -> Result<Constant> {
    let suits = |constant: &&Constant| match (field.kind().on_stack(), constant) {
        (Kind::Int, Constant::Integer(_))
        | (Kind::Long, Constant::Long(_))
        | (Kind::Float, Constant::Float(_))
        | (Kind::Double, Constant::Double(_)) => true,
        (Kind::Reference, Constant::String(_)) => &*field.descriptor == "Ljava/lang/String;",
        _ => false,
    };
    let constant = pool.get(index).filter(suits).cloned();
    constant.ok_or_else(|| malformed!("constant #{index} is not of the field's type"))
}
