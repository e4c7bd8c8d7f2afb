//! Reads the `ClassFile` structure (JVMS 4.1) and the attributes of the class itself.

use alloc::{sync::Arc, vec::Vec};
use core::cell::Cell;

use super::attributes::Attributes;
use super::constants;
use super::lookup::{Lookup, optional};
use super::members::RawMember;
use super::{Result, find_duplicate, modifiers};
use crate::reader::Reader;
use crate::{
    BootstrapMethod, ClassFile, ClassFlags, Constant, EnclosingMethod, InnerClass, OBJECT,
    RecordComponent, Version,
};

/// Everything after the version.
pub(super) fn parse(mut r: Reader, version: Version) -> Result<ClassFile> {
    let name_bytes = &Cell::new(0);
    let mut constants = constants::parse(&mut r, version, name_bytes)?;
    let pool = Lookup { pool: &constants, name_bytes };
    let mut class = header(&mut r, pool, version)?;

    // Method bodies share the finished pool, whose last part lies at the end of the file.
    let fields = r.list(|r| RawMember::split(r, pool, version))?;
    let methods = r.list(|r| RawMember::split(r, pool, version))?;
    let attributes = Attributes::split(&mut r, pool, version)?;
    ensure!(r.0.is_empty(), "{} bytes follow the end of the class", r.0.len());
    constants.bootstrap_methods = bootstrap_methods(&attributes, pool)?;
    let constants = Arc::new(constants);
    class.pool = constants.clone();
    let pool = Lookup { pool: &constants, name_bytes };

    class.fields = fields.iter().map(|raw| raw.to_field(&class, pool)).collect::<Result<_>>()?;
    class.methods = methods.iter().map(|raw| raw.to_method(&class, pool)).collect::<Result<_>>()?;
    if let Some((name, _)) = find_duplicate(class.fields.iter().map(|f| (&f.name, &f.descriptor))) {
        return Err(malformed!("field {name} is declared twice"));
    }
    if let Some((name, descriptor)) =
        find_duplicate(class.methods.iter().map(|method| (&method.name, &method.descriptor)))
    {
        return Err(malformed!("method {name}{descriptor} is declared twice"));
    }
    read_attributes(&attributes, &mut class, pool)?;
    Ok(class)
}

fn header(r: &mut Reader, pool: Lookup, version: Version) -> Result<ClassFile> {
    let only_for_inner = ClassFlags::PRIVATE | ClassFlags::PROTECTED | ClassFlags::STATIC;
    let flags = modifiers::class(r.u16()?, version)? - only_for_inner;
    let name = pool.expect_declared_class(r.u16()?)?;
    let super_name = optional(r.u16()?, |index| pool.expect_declared_class(index))?;
    ensure!(super_name.is_some() || &*name == OBJECT, "the class has no superclass");

    let mut class = ClassFile::new(flags, name, super_name);
    class.version = version;
    let extends_object = class.super_name.as_deref() == Some(OBJECT);
    ensure!(extends_object || !class.is_interface(), "an interface's superclass must be Object");
    class.interfaces = r.list(|r| pool.expect_declared_class(r.u16()?))?;
    if let Some(name) = find_duplicate(class.interfaces.iter()) {
        return Err(malformed!("interface {name} is listed twice"));
    }
    Ok(class)
}

fn bootstrap_methods(attributes: &Attributes, pool: Lookup) -> Result<Vec<BootstrapMethod>> {
    let argument = |r: &mut Reader| {
        let index = r.u16()?;
        let is_loadable = pool.get(index).and_then(Constant::loaded_kind).is_some();
        ensure!(is_loadable, "constant #{index} cannot be an argument");
        Ok(index)
    };
    let method = |r: &mut Reader| -> Result<_> {
        let index = r.u16()?;
        let method = pool.method_handle(index).cloned();
        let method =
            method.ok_or_else(|| malformed!("constant #{index} is not a method handle"))?;
        Ok(BootstrapMethod { method, arguments: r.list(argument)? })
    };
    let methods = attributes.one("BootstrapMethods", |r| r.list(method))?.unwrap_or_default();
    for (index, constant) in pool.constants.iter().enumerate() {
        if let Constant::Dynamic(dynamic) | Constant::InvokeDynamic(dynamic) = constant {
            let exists = usize::from(dynamic.bootstrap) < methods.len();
            ensure!(exists, "constant #{index} names a bootstrap method that does not exist");
        }
    }
    Ok(methods)
}

fn read_attributes(attributes: &Attributes, class: &mut ClassFile, pool: Lookup) -> Result<()> {
    let version = class.version;
    attributes.check_markers()?;
    attributes.body("SourceDebugExtension")?;
    class.source_file = attributes.one("SourceFile", |r| pool.expect_name(r.u16()?))?;
    class.signature = attributes.signature(pool)?;
    class.annotations = attributes.annotations(pool)?;
    class.type_annotations = attributes.type_annotations(pool)?;
    class.inner_classes =
        attributes.one("InnerClasses", |r| inner_classes(r, pool, version))?.unwrap_or_default();
    class.enclosing_method = attributes.one("EnclosingMethod", |r| {
        let class = pool.expect_class(r.u16()?)?;
        let method = optional(r.u16()?, |index| pool.expect_name_and_type(index))?;
        Ok(EnclosingMethod { class, method })
    })?;

    class.nest_host = attributes.one("NestHost", |r| pool.expect_class(r.u16()?))?;
    if let Some(members) = attributes.one("NestMembers", |r| pool.expect_classes(r))? {
        ensure!(class.nest_host.is_none(), "the class has both a nest host and nest members");
        class.nest_members = members;
    }

    class.permitted_subclasses = attributes.one("PermittedSubclasses", |r| {
        ensure!(!class.flags.contains(ClassFlags::FINAL), "a final class cannot be sealed");
        pool.expect_classes(r)
    })?;
    class.record_components =
        attributes.one("Record", |r| r.list(|r| record_component(r, pool, version)))?;
    Ok(())
}

fn inner_classes(r: &mut Reader, pool: Lookup, version: Version) -> Result<Vec<InnerClass>> {
    let classes = r.list(|r| {
        let (inner, outer) = (r.u16()?, r.u16()?);
        ensure!(inner != outer, "a class is nested in itself");
        Ok(InnerClass {
            inner: pool.expect_class(inner)?,
            outer: optional(outer, |index| pool.expect_declared_class(index))?,
            simple_name: optional(r.u16()?, |index| pool.expect_name(index))?,
            flags: modifiers::class(r.u16()?, version)?,
        })
    })?;
    let entries = classes.iter().map(|c| (&c.inner, &c.outer, &c.simple_name, c.flags.bits()));
    if version.major < 49 {
        r.0 = &[]; // Old compilers misstated this attribute's length.
    } else if let Some((name, ..)) = find_duplicate(entries) {
        return Err(malformed!("{name} is listed twice"));
    }
    Ok(classes)
}

fn record_component(r: &mut Reader, pool: Lookup, version: Version) -> Result<RecordComponent> {
    let (name, descriptor) = (pool.expect_name(r.u16()?)?, pool.expect_name(r.u16()?)?);
    constants::check_field(&name, &descriptor)?;
    let attributes = Attributes::split(r, pool, version)?;
    let (signature, annotations) = (attributes.signature(pool)?, attributes.annotations(pool)?);
    let type_annotations = attributes.type_annotations(pool)?;
    Ok(RecordComponent { name, descriptor, signature, annotations, type_annotations })
}
