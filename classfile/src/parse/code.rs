//! Reads a `Code` attribute (JVMS 4.7.3) and its tables, but not the bytecode in it.

use alloc::vec::Vec;

use super::attributes::Attributes;
use super::constants;
use super::lookup::{Lookup, optional};
use super::{Result, find_duplicate};
use crate::reader::Reader;
use crate::{ClassFile, Code, Handler, Kind, Line, LocalVariable, descriptor};

pub(super) fn parse(r: &mut Reader, class: &ClassFile, pool: Lookup) -> Result<Code> {
    let (max_stack, max_locals, length) = (r.u16()?, r.u16()?, r.u32()?);
    ensure!((1..=0xFFFF).contains(&length), "the code has {length} bytes, not 1 to 65535");
    let bytes = r.bytes(length as usize)?.to_vec();

    let handlers = r.list(|r| {
        let (start, end, target) = (r.u16()?.into(), r.u16()?.into(), r.u16()?.into());
        ensure!(start < end && end <= length, "a handler covers the bad range {start}..{end}");
        ensure!(target < length, "the handler at {target} lies outside the code");
        let catch_type = optional(r.u16()?, |index| pool.expect_class(index))?;
        Ok(Handler { start, end, target, catch_type })
    })?;

    let attributes = Attributes::split(r, pool, class.version)?;
    let mut lines = attributes.table("LineNumberTable", |r| {
        let (pc, line) = (r.u16()?.into(), r.u16()?);
        ensure!(pc < length, "line {line} starts outside the code");
        Ok(Line { pc, line })
    })?;
    lines.sort_by_key(|line| line.pc);

    Ok(Code {
        max_stack,
        max_locals,
        bytes,
        handlers,
        lines,
        source_file: None,
        replaced: None,
        variables: variables(&attributes, class, pool, length, max_locals)?,
        stack_map: attributes.body("StackMapTable")?.map(<[u8]>::to_vec),
        pool: class.pool.clone(),
    })
}

fn variables(
    attributes: &Attributes,
    class: &ClassFile,
    pool: Lookup,
    length: u32,
    max_locals: u16,
) -> Result<Vec<LocalVariable>> {
    let row = |r: &mut Reader| {
        let start = u32::from(r.u16()?);
        let end = start + u32::from(r.u16()?);
        let name = pool.expect_name(r.u16()?)?;
        let descriptor = pool.expect_name(r.u16()?)?;
        let index = r.u16()?;
        ensure!(start < length && end <= length, "variable {name} lives outside the code");
        ensure!(index < max_locals, "variable {name} lies beyond max_locals");
        Ok(LocalVariable { start, end, index, name, descriptor })
    };
    let variables = attributes.table("LocalVariableTable", |r| {
        let variable = row(r)?;
        constants::check_field(&variable.name, &variable.descriptor)?;
        let fits = Kind::of_descriptor(&variable.descriptor).slots() <= max_locals - variable.index;
        ensure!(fits, "variable {} lies beyond max_locals", variable.name);
        Ok(variable)
    })?;
    let generic = attributes.table("LocalVariableTypeTable", |r| {
        let variable = row(r)?;
        ensure!(descriptor::is_field_name(&variable.name), "{:?} is not a name", variable.name);
        Ok(variable)
    })?;

    if class.version.major >= 49 && !variables.is_empty() {
        for table in [&variables, &generic] {
            if let Some((.., name)) = find_duplicate(table.iter().map(identity)) {
                return Err(malformed!("variable {name} is described twice"));
            }
        }
        let mut known: Vec<_> = variables.iter().map(identity).collect();
        known.sort_unstable();
        for variable in &generic {
            let is_known = known.binary_search(&identity(variable)).is_ok();
            ensure!(is_known, "variable {} has a generic type but no plain one", variable.name);
        }
    }
    Ok(variables)
}

fn identity(variable: &LocalVariable) -> (u32, u32, u16, &str) {
    (variable.start, variable.end, variable.index, &variable.name)
}
