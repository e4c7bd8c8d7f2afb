//! Moves the members of patches into their target. Members keep their places, and added ones go last.

use std::sync::Arc;

use ibrik_classfile::{
    Annotation, ClassFile, Constant, Element, Field, FieldFlags, FieldOp, INITIALIZER, Instruction,
    Kind, Method, MethodFlags, Replaced, descriptor,
};

use super::patch::{FieldRule, MethodRule, Patch};
use super::{OverlayError, Result, display_member};

/// Why a rule does not fit. It continues a sentence about the patch's member.
type Fit<T = ()> = std::result::Result<T, &'static str>;

// Marks by which reflection shows a class as the JDK has it.
pub const ADDED: &str = "ibrik/patch/Add";
const DECLARED_FLAGS: &str = "ibrik/patch/DeclaredFlags";

const MISSING: &str = "matches nothing in";
const PRESENT: &str = "is already in";
const OTHER_STATICNESS: &str = "is static on one side only, in the patch or in";

/// The order in which rules apply. Stores to fixed fields go while every body is still the JDK's,
/// and old bodies are saved before they are replaced.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Fields,
    Originals,
    Bodies,
    /// Last, so that one patch can shadow what another adds.
    Shadows,
}

pub(super) fn merge(patches: &[Patch], class: &mut ClassFile) -> Result<()> {
    for patch in patches {
        // Calls of a class's methods and of an interface's are different instructions.
        if patch.is_interface != class.is_interface() && !patch.methods.is_empty() {
            return Err(OverlayError::Invalid {
                subject: descriptor::display_class(&patch.source),
                cause: "has methods, so it must be an interface exactly if its target is".into(),
            });
        }
        class.annotations.extend_from_slice(&patch.annotations);
    }
    for phase in [Phase::Fields, Phase::Originals, Phase::Bodies, Phase::Shadows] {
        patches.iter().try_for_each(|patch| merge_phase(patch, phase, class))?;
    }
    Ok(())
}

fn merge_phase(patch: &Patch, phase: Phase, class: &mut ClassFile) -> Result<()> {
    let target = class.name.clone();
    let mismatch = |name: &str, descriptor: &str, cause: &str| OverlayError::Mismatch {
        subject: display_member(&patch.source, name, descriptor),
        cause: format!("{cause} {}", descriptor::display_class(&target)),
    };
    for (rule, field) in &patch.fields {
        match (phase, rule) {
            (Phase::Fields, FieldRule::Add) => add_field(class, field),
            (Phase::Fields, FieldRule::Value) => fix_field(class, field),
            (Phase::Shadows, &FieldRule::Shadow { is_written }) => {
                find_field(class, field).map(|own| {
                    if is_written {
                        make_writable(own)
                    }
                })
            }
            _ => Ok(()),
        }
        .map_err(|cause| mismatch(&field.name, &field.descriptor, cause))?;
    }
    for (rule, method) in &patch.methods {
        match (phase, rule) {
            (Phase::Originals, MethodRule::Original(name)) => save_original(class, name, method),
            (Phase::Bodies, MethodRule::Add) => add_method(class, method),
            (Phase::Bodies, MethodRule::Replace) => replace(class, method),
            (Phase::Shadows, MethodRule::Shadow) => find_method(class, method).map(drop),
            _ => Ok(()),
        }
        .map_err(|cause| mismatch(&method.name, &method.descriptor, cause))?;
    }
    Ok(())
}

fn make_writable(field: &mut Field) {
    if field.flags.contains(FieldFlags::FINAL) {
        field.annotations.push(mark(DECLARED_FLAGS, Some(field.flags.bits())));
        field.flags -= FieldFlags::FINAL;
    }
}

fn mark(type_name: &str, value: Option<u16>) -> Annotation {
    let value = value.map(|value| ("value".into(), Element::Int(Kind::Int, value.into())));
    Annotation {
        type_name: type_name.into(),
        visible: false,
        elements: value.into_iter().collect(),
    }
}

/// The flags that the JDK gives a member with these annotations, if a patch has changed them.
pub fn declared_flags(annotations: &[Annotation]) -> Option<u16> {
    Annotation::find(annotations, DECLARED_FLAGS)?.int("value").map(|flags| flags as u16)
}

/// The target's counterpart of `field`, which gains its marks.
fn find_field<'a>(class: &'a mut ClassFile, field: &Field) -> Fit<&'a mut Field> {
    let own = class.fields.iter_mut().find(|own| own.is(&field.name, &field.descriptor));
    let own = own.ok_or(MISSING)?;
    own.annotations.extend_from_slice(&field.annotations);
    if own.is_static() == field.is_static() { Ok(own) } else { Err(OTHER_STATICNESS) }
}

/// The target's counterpart of `method`, which gains its marks.
fn find_method<'a>(class: &'a mut ClassFile, method: &Method) -> Fit<&'a mut Method> {
    let own = class.methods.iter_mut().find(|own| own.is(&method.name, &method.descriptor));
    let own = own.ok_or(MISSING)?;
    own.annotations.extend_from_slice(&method.annotations);
    if own.is_static() == method.is_static() { Ok(own) } else { Err(OTHER_STATICNESS) }
}

fn add_field(class: &mut ClassFile, field: &Field) -> Fit {
    if class.fields.iter().any(|own| own.name == field.name) {
        return Err(PRESENT);
    }
    let mut field = field.clone();
    field.annotations.push(mark(ADDED, None));
    class.fields.push(field);
    Ok(())
}

fn fix_field(class: &mut ClassFile, field: &Field) -> Fit {
    let zero = match field.kind().on_stack() {
        Kind::Int => Some(Constant::Integer(0)),
        Kind::Long => Some(Constant::Long(0)),
        Kind::Float => Some(Constant::Float(0.0)),
        Kind::Double => Some(Constant::Double(0.0)),
        _ => None,
    };
    find_field(class, field)?.constant_value = field.constant_value.clone().or(zero);

    let discard = if field.kind().slots() == 2 { Instruction::Pop2 } else { Instruction::Pop };
    for code in class.methods.iter_mut().flat_map(|method| &mut method.code) {
        let is_store = |instruction| match instruction {
            Instruction::Field(FieldOp::PutStatic, index) => (code.pool.field(index))
                .is_some_and(|it| it.class == class.name && field.is(&it.name, &it.descriptor)),
            _ => false,
        };
        let stores: Vec<_> =
            code.instructions().flatten().filter(|&(_, it)| is_store(it)).collect();
        for (pc, _) in stores {
            Arc::make_mut(code).overwrite(pc, discard);
        }
    }
    Ok(())
}

fn add_method(class: &mut ClassFile, method: &Method) -> Fit {
    if class.method(&method.name, &method.descriptor).is_some() {
        return Err(PRESENT);
    }
    let mut method = method.clone();
    method.annotations.push(mark(ADDED, None));
    class.methods.push(method);
    Ok(())
}

/// Copies the body of the target's method `name` to the private method that `method` declares.
fn save_original(class: &mut ClassFile, name: &str, method: &Method) -> Fit {
    let old = class.method(name, &method.descriptor).ok_or(MISSING)?;
    if old.is_static() != method.is_static() {
        return Err(OTHER_STATICNESS);
    }
    let kept = old.flags & (MethodFlags::STATIC | MethodFlags::SYNCHRONIZED);
    let copy = Method {
        flags: kept | MethodFlags::PRIVATE | MethodFlags::SYNTHETIC,
        code: Some(old.code.clone().ok_or("finds no body to call in")?),
        ..method.clone()
    };
    add_method(class, &copy)
}

fn replace(class: &mut ClassFile, method: &Method) -> Fit {
    if method.is(INITIALIZER, "()V") && class.initializer().is_none() {
        let name = method.name.clone();
        class.methods.push(Method::new(MethodFlags::STATIC, name, "()V".into(), None));
    }
    let own = find_method(class, method)?;
    let replaced = match own.flags.contains(MethodFlags::NATIVE) {
        true => Replaced::Native,
        false => Replaced::Bytecode(own.code.as_ref().and_then(|code| code.line_at(0))),
    };
    let of_the_body = MethodFlags::SYNCHRONIZED | MethodFlags::NATIVE | MethodFlags::ABSTRACT;
    let declared = own.flags;
    own.flags = (declared - of_the_body) | (method.flags & of_the_body);
    if own.flags != declared {
        own.annotations.push(mark(DECLARED_FLAGS, Some(declared.bits())));
    }
    own.code = method.code.clone();
    if let Some(code) = &mut own.code {
        Arc::make_mut(code).replaced = Some(replaced);
    }
    Ok(())
}
