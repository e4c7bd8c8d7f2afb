//! Attribute tables (JVMS 4.7), and the attributes that classes and their members share.
//!
//! An attribute that nobody asks for is ignored, as the specification requires. So is one that is
//! newer than the class file's version.

use alloc::vec::Vec;

use super::lookup::Lookup;
use super::{Result, annotations};
use crate::reader::Reader;
use crate::{Annotation, JavaString, Name, ParseError, TypeAnnotation, Version};

/// The attributes of one class, member or method body: split up, but not yet read.
pub(super) struct Attributes<'a>(Vec<(JavaString, &'a [u8])>);

/// The first major version in which an attribute means something (JVMS table 4.7-B).
fn introduced_in(attribute: &str) -> u16 {
    match attribute {
        "Signature" | "EnclosingMethod" | "LocalVariableTypeTable" | "AnnotationDefault" => 49,
        _ if attribute.starts_with("Runtime") => 49,
        "StackMapTable" => 50,
        "BootstrapMethods" => 51,
        "NestHost" | "NestMembers" => 55,
        "Record" => 60,
        "PermittedSubclasses" => 61,
        _ => 45,
    }
}

impl<'a> Attributes<'a> {
    pub fn split(r: &mut Reader<'a>, pool: Lookup, version: Version) -> Result<Self> {
        let mut attributes = r.list(|r| -> Result<_> {
            let name = pool.expect_utf8(r.u16()?).map_err(|e| e.within("an attribute's name"))?;
            let length = r.u32()? as usize;
            Ok((name.clone(), r.bytes(length)?))
        })?;
        if version < Version::JAVA_17 {
            attributes.retain(|(name, _)| {
                name.as_str().is_some_and(|name| introduced_in(name) <= version.major)
            });
        }
        Ok(Attributes(attributes))
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter(move |(own, _)| own.as_str() == Some(name)).map(|&(_, body)| body)
    }

    /// The body of an attribute that may occur once.
    pub fn body(&self, name: &str) -> Result<Option<&'a [u8]>> {
        let mut bodies = self.named(name);
        let first = bodies.next();
        ensure!(bodies.next().is_none(), "there is more than one {name} attribute");
        Ok(first)
    }

    /// Reads an attribute that may occur once.
    pub fn one<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.body(name)?.map(|body| read_exactly(name, body, read)).transpose()
    }

    /// Reads a table that may be spread over several attributes.
    pub fn table<T>(
        &self,
        name: &str,
        mut row: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for body in self.named(name) {
            let more = read_exactly(name, body, |r| r.list(&mut row))?;
            if rows.is_empty() { rows = more } else { rows.extend(more) }
        }
        Ok(rows)
    }

    pub fn signature(&self, pool: Lookup) -> Result<Option<Name>> {
        self.one("Signature", |r| pool.expect_name(r.u16()?))
    }

    pub fn type_annotations(&self, pool: Lookup) -> Result<Vec<TypeAnnotation>> {
        let body = self.body("RuntimeVisibleTypeAnnotations")?;
        self.body("RuntimeInvisibleTypeAnnotations")?;
        Ok(body.map(|body| annotations::of_types(body, pool)).unwrap_or_default())
    }

    pub fn annotations(&self, pool: Lookup) -> Result<Vec<Annotation>> {
        let mut all = Vec::new();
        for (name, visible) in
            [("RuntimeVisibleAnnotations", true), ("RuntimeInvisibleAnnotations", false)]
        {
            if let Some(body) = self.body(name)? {
                all.extend(annotations::parse(body, pool, visible));
            }
        }
        Ok(all)
    }

    /// Checks the attributes that only mark a class or a member.
    pub fn check_markers(&self) -> Result<()> {
        for name in ["Synthetic", "Deprecated"] {
            ensure!(self.named(name).all(<[u8]>::is_empty), "the {name} attribute is not empty");
        }
        Ok(())
    }
}

fn read_exactly<'a, T>(
    name: &str,
    body: &'a [u8],
    read: impl FnOnce(&mut Reader<'a>) -> Result<T>,
) -> Result<T> {
    let mut reader = Reader(body);
    match read(&mut reader) {
        Ok(value) if reader.0.is_empty() => Ok(value),
        Ok(_) => Err(malformed!("the {name} attribute is longer than its contents")),
        Err(ParseError::Truncated) => {
            Err(malformed!("the {name} attribute is shorter than its contents"))
        }
        Err(error) => Err(error.within(format_args!("{name} attribute"))),
    }
}
