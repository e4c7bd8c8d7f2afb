//! Reads annotations (JVMS 4.7.16). Format checking exempts them, so a malformed attribute is
//! dropped and the class stays valid.

use alloc::vec::Vec;

use super::Result;
use super::lookup::Lookup;
use crate::reader::Reader;
use crate::{Annotation, Constant, Element, Kind, TypeAnnotation, descriptor};

/// How deep arrays and annotations may nest in an annotation. It bounds the recursion.
const MAX_DEPTH: u32 = 32;

pub(super) fn parse(body: &[u8], pool: Lookup, visible: bool) -> Vec<Annotation> {
    let parser = Parser { pool, visible };
    Reader(body).list(|r| parser.annotation(r, 0)).unwrap_or_default()
}

pub(super) fn of_parameters(body: &[u8], pool: Lookup) -> Vec<Vec<Annotation>> {
    let (parser, mut r) = (Parser { pool, visible: true }, Reader(body));
    let count = r.u8().unwrap_or(0);
    let lists = (0..count).map(|_| r.list(|r| parser.annotation(r, 0)));
    lists.collect::<Result<_>>().unwrap_or_default()
}

pub(super) fn of_types(body: &[u8], pool: Lookup) -> Vec<TypeAnnotation> {
    let parser = Parser { pool, visible: true };
    let one = |r: &mut Reader| -> Result<_> {
        Ok(TypeAnnotation { target: type_target(r)?, annotation: parser.annotation(r, 0)? })
    };
    Reader(body).list(one).unwrap_or_default()
}

pub(super) fn default_value(body: &[u8], pool: Lookup) -> Option<Element> {
    Parser { pool, visible: true }.element(&mut Reader(body), 0).ok()
}

/// JVMS table 4.7.20-A. The targets of table B belong inside a `Code` attribute.
fn type_target(r: &mut Reader) -> Result<Vec<u8>> {
    let start = r.0;
    let info_bytes = match r.u8()? {
        0x13..=0x15 => 0,
        0x00 | 0x01 | 0x16 => 1,
        0x10..=0x12 | 0x17 => 2,
        other => return Err(malformed!("{other} is no target of a declaration's type annotation")),
    };
    r.bytes(info_bytes)?;
    let steps = usize::from(r.u8()?);
    r.bytes(2 * steps)?;
    Ok(start[..start.len() - r.0.len()].to_vec())
}

struct Parser<'a> {
    pool: Lookup<'a>,
    visible: bool,
}

impl Parser<'_> {
    fn annotation(&self, r: &mut Reader, depth: u32) -> Result<Annotation> {
        let descriptor = self.pool.expect_name(r.u16()?)?;
        let type_name = descriptor::class_name(&descriptor)
            .ok_or_else(|| malformed!("{descriptor:?} is not an annotation interface"))?;
        let elements = r.list(|r| -> Result<_> {
            Ok((self.pool.expect_name(r.u16()?)?, self.element(r, depth + 1)?))
        })?;
        Ok(Annotation { type_name: type_name.into(), visible: self.visible, elements })
    }

    fn element(&self, r: &mut Reader, depth: u32) -> Result<Element> {
        ensure!(depth <= MAX_DEPTH, "an annotation nests more than {MAX_DEPTH} deep");
        let pool = self.pool;
        Ok(match r.u8()? {
            b'@' => Element::Annotation(self.annotation(r, depth)?),
            b'[' => Element::Array(r.list(|r| self.element(r, depth + 1))?),
            b'c' => Element::Class(pool.expect_name(r.u16()?)?),
            b's' => Element::String(pool.expect_utf8(r.u16()?)?.clone()),
            b'e' => Element::Enum {
                descriptor: pool.expect_name(r.u16()?)?,
                constant: pool.expect_name(r.u16()?)?,
            },
            tag => match (tag, pool.get(r.u16()?)) {
                (b'Z', Some(&Constant::Integer(value))) => Element::Int(Kind::Boolean, value),
                (b'B', Some(&Constant::Integer(value))) => Element::Int(Kind::Byte, value),
                (b'C', Some(&Constant::Integer(value))) => Element::Int(Kind::Char, value),
                (b'S', Some(&Constant::Integer(value))) => Element::Int(Kind::Short, value),
                (b'I', Some(&Constant::Integer(value))) => Element::Int(Kind::Int, value),
                (b'J', Some(&Constant::Long(value))) => Element::Long(value),
                (b'F', Some(&Constant::Float(value))) => Element::Float(value),
                (b'D', Some(&Constant::Double(value))) => Element::Double(value),
                _ => return Err(malformed!("an element's constant does not suit its tag {tag}")),
            },
        })
    }
}
