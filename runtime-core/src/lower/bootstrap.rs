//! Call sites and dynamic constants whose bootstrap method runs on the board (JVMS 5.4.3.6).
//!
//! The class keeps the outcome in a `Resolution` of the overlay, and hands it the bootstrap method
//! with its arguments for as long as there is none.

use alloc::{format, sync::Arc};

use ibrik_classfile::Instruction::{ArrayStore, Dup, If, Ldc, New, NewReferenceArray};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, ClassFile, Condition, Constant, ConstantPool, DynamicRef, FieldOp,
    InvokeKind, Kind, MemberRef, Method, MethodFlags, Name, OBJECT, descriptor,
};

use super::convert::convert;
use super::handle::{RUN, pack_parameters, push_class, push_type, return_unboxed};
use super::{OBJECT_TYPE, Result, Site, add_static, malformed, with_entry};

const RESOLUTION: &str = "ibrik/vm/invoke/Resolution";
const RESOLVE: &str = "(Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;Ljava/lang/String;\
    Ljava/lang/Object;[Ljava/lang/Object;)V";

pub(super) fn call_site(site: &mut Site) -> Result<Assembler> {
    let mut code = Assembler::for_static(site.descriptor);
    push_resolution(site, &mut code, push_type)?;
    pack_parameters(&mut code, site.descriptor, 0)?;
    code.invoke(InvokeKind::Virtual, RESOLUTION, "call", RUN);
    return_unboxed(&mut code, descriptor::result(site.descriptor))?;
    Ok(code)
}

/// Makes the class `class_name`, whose entry gives the value of a constant in the pool of `host`.
pub fn dynamic_constant(
    host: &str,
    pool: &Arc<ConstantPool>,
    constant: &DynamicRef,
    class_name: Name,
) -> Result<ClassFile> {
    let mut site = Site::new(host, pool, constant, class_name)?;
    let mut code = Assembler::for_static("()V");
    if let Some(holder) = holder_of_field(&site) {
        code.string(format!("{}#{}", descriptor::binary_name(holder), site.name));
        code.invoke(InvokeKind::Static, "ibrik/vm/Keep", "matching", "(Ljava/lang/String;)V");
    }
    push_resolution(&mut site, &mut code, push_class)?;
    code.invoke(InvokeKind::Virtual, RESOLUTION, "value", "()Ljava/lang/Object;");
    return_unboxed(&mut code, site.descriptor)?;
    with_entry(site.class, &format!("(){}", site.descriptor), code)
}

/// The class in which the JDK's bootstrap method will look for a field, which must thus be kept.
fn holder_of_field<'a>(site: &Site<'a>) -> Option<&'a str> {
    let MemberRef { class, name, .. } = &site.bootstrap.member;
    let looks_up = matches!(&**name, "getStaticFinal" | "fieldVarHandle" | "staticFieldVarHandle");
    let holder = match site.arguments.indices.as_slice().first() {
        Some(&index) => site.arguments.pool.class(index).map(|it| &**it),
        None => Kind::of_descriptor(site.descriptor)
            .box_class()
            .or(descriptor::class_name(site.descriptor)),
    };
    holder.filter(|_| looks_up && &**class == "java/lang/invoke/ConstantBootstraps")
}

/// Pushes the class's `Resolution`, once that has an outcome.
fn push_resolution(
    site: &mut Site,
    code: &mut Assembler,
    push_own_type: fn(&mut Assembler, &str),
) -> Result<()> {
    let resolution = add_static(&mut site.class, RESOLUTION, |code| {
        code.class(RESOLUTION, New).emit(Dup);
        code.invoke(InvokeKind::Special, RESOLUTION, CONSTRUCTOR, "()V");
    })?;
    let resolved = code.label();
    code.field(FieldOp::GetStatic, resolution).emit(Dup);
    code.invoke(InvokeKind::Virtual, RESOLUTION, "isPending", "()Z");
    code.branch(resolved, |to| If(Condition::Eq, to));

    code.emit(Dup).class(site.host, Ldc);
    code.with(Constant::MethodHandle(site.bootstrap.clone()), Ldc).string(site.name);
    push_own_type(code, site.descriptor);
    let indices = site.arguments.indices.as_slice();
    code.int(indices.len() as i32).class(OBJECT, NewReferenceArray);
    for (position, &index) in (0..).zip(indices) {
        push_argument(site, code.emit(Dup).int(position), index)?;
        code.emit(ArrayStore(Kind::Reference));
    }
    code.invoke(InvokeKind::Virtual, RESOLUTION, "resolve", RESOLVE).bind(resolved);
    Ok(())
}

/// Pushes the constant at `index` of the host's pool, boxed.
fn push_argument(site: &mut Site, code: &mut Assembler, index: u16) -> Result<()> {
    let pool = site.arguments.pool;
    let Some((constant, kind)) = pool.get(index).and_then(|it| Some((it, it.loaded_kind()?)))
    else {
        return malformed(format!("constant #{index} cannot be an argument"));
    };
    let Constant::Dynamic(DynamicRef { descriptor, .. }) = constant else {
        return convert(code.with(constant.clone(), Ldc), kind.descriptor(), OBJECT_TYPE);
    };
    // All its users must see one value, so it is loaded from the host's own pool.
    let (name, getter) = (format!("constant-{index}"), format!("(){descriptor}"));
    if site.class.method(&name, &getter).is_none() {
        let (name, getter, body) =
            ((*name).into(), (*getter).into(), Assembler::loading(pool, index));
        site.class.methods.push(Method::new(MethodFlags::STATIC, name, getter, body));
    }
    code.invoke(InvokeKind::Static, &site.class.name, &name, &getter);
    convert(code, descriptor, OBJECT_TYPE)
}
