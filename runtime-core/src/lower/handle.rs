//! Method handles: the calls of one, and the constants that are one or a method type.
//!
//! On the board a handle's work is a `Body`, which takes an array of boxed arguments and gives a
//! boxed result. So a call packs its arguments, and a constant is a `Body` that unpacks them and
//! uses its member as bytecode would: it needs no reflection.

use alloc::{format, string::String};

use ibrik_classfile::Instruction::{
    ArrayLoad, ArrayStore, Dup, Invoke, Ldc, Load, New, NewReferenceArray, NullConst, Pop, Return,
};
use ibrik_classfile::{
    Assembler, CONSTRUCTOR, ClassFile, Constant, FieldOp, HandleKind, InvokeKind, Kind, MemberRef,
    MethodFlags, MethodHandle, Name, OBJECT, descriptor,
};

use super::convert::{cast, convert};
use super::{
    OBJECT_TYPE, Result, add_method, add_static, empty_class, parameter_loads, with_entry,
};

pub const METHOD_HANDLE: &str = "java/lang/invoke/MethodHandle";
const METHOD_TYPE: &str = "java/lang/invoke/MethodType";
const LOOKUP: &str = "java/lang/invoke/MethodHandles$Lookup";

pub(super) const RUN: &str = "([Ljava/lang/Object;)Ljava/lang/Object;";
const CALL: &str = "(Ljava/lang/invoke/MethodType;[Ljava/lang/Object;)Ljava/lang/Object;";
const MAKE_CONSTANT: &str = "(Librik/vm/invoke/Body;Ljava/lang/invoke/MethodType;ILjava/lang/Class;\
    Ljava/lang/String;Ljava/lang/Object;I)Ljava/lang/invoke/MethodHandle;";

/// `MethodHandles.lookup()`, which thus need not search the stack for its caller.
pub fn lookup(host: &str, class_name: Name) -> Result<ClassFile> {
    let mut code = Assembler::for_static("()V");
    code.class(LOOKUP, New).emit(Dup).class(host, Ldc);
    code.invoke(InvokeKind::Special, LOOKUP, CONSTRUCTOR, "(Ljava/lang/Class;)V");
    code.emit(Return(Some(Kind::Reference)));
    with_entry(empty_class(class_name), &format!("()L{LOOKUP};"), code)
}

/// A call of `invokeExact` or `invoke`. The entry takes the handle first.
pub fn invocation(is_exact: bool, site: &str, class_name: Name) -> Result<ClassFile> {
    let mut class = empty_class(class_name);
    let site_type = add_static(&mut class, METHOD_TYPE, |code| push_type(code, site))?;
    let entry = format!("(L{METHOD_HANDLE};{}", &site[1..]);
    let mut code = Assembler::for_static(&entry);
    code.emit(Load(Kind::Reference, 0)).field(FieldOp::GetStatic, site_type);
    pack_parameters(&mut code, site, 1)?;
    let name = if is_exact { "callExactly" } else { "callConverting" };
    code.invoke(InvokeKind::Virtual, METHOD_HANDLE, name, CALL);
    return_unboxed(&mut code, descriptor::result(site))?;
    with_entry(class, &entry, code)
}

/// A `MethodType` constant.
pub fn type_constant(method: &str, class_name: Name) -> Result<ClassFile> {
    constant(empty_class(class_name), METHOD_TYPE, |code| push_type(code, method))
}

/// What resolving a `MethodHandle` constant has found.
pub struct Target {
    pub declaring_class: Name,
    pub is_in_interface: bool,
    pub modifiers: u16,
    /// The named class, or the host if that may use the member only on its own instances.
    pub receiver: Name,
}

/// A `MethodHandle` constant.
pub fn handle_constant(
    handle: &MethodHandle,
    target: &Target,
    class_name: Name,
) -> Result<ClassFile> {
    let (member, own_type) = (&handle.member, type_of(handle, &target.receiver));
    let mut class = empty_class(class_name.clone());
    class.interfaces.push("ibrik/vm/invoke/Body".into());
    add_method(&mut class, MethodFlags::PUBLIC, "run", RUN, body(handle, target, &own_type)?)?;
    constant(class, METHOD_HANDLE, |code| {
        code.class(class_name, New).emit(Dup);
        code.invoke(InvokeKind::Special, OBJECT, CONSTRUCTOR, "()V");
        push_type(code, &own_type);
        code.int(handle.kind as i32).class(target.declaring_class.clone(), Ldc);
        code.string(member.name.clone());
        let push = if member.descriptor.starts_with('(') { push_type } else { push_class };
        push(code, &member.descriptor);
        code.int(target.modifiers.into());
        code.invoke(InvokeKind::Static, "ibrik/vm/invoke/Direct", "constant", MAKE_CONSTANT);
    })
}

/// JVMS table 5.4.3.5-B.
fn type_of(MethodHandle { kind, member, .. }: &MethodHandle, receiver: &str) -> String {
    let (own, receiver) = (&*member.descriptor, descriptor::of_class(receiver));
    match kind {
        HandleKind::GetField => format!("({receiver}){own}"),
        HandleKind::GetStatic => format!("(){own}"),
        HandleKind::PutField => format!("({receiver}{own})V"),
        HandleKind::PutStatic => format!("({own})V"),
        HandleKind::InvokeStatic => own.into(),
        HandleKind::NewInvokeSpecial => {
            format!("({}){receiver}", descriptor::parameters(own).collect::<String>())
        }
        _ => format!("({receiver}{}", &own[1..]),
    }
}

fn body(handle: &MethodHandle, target: &Target, own_type: &str) -> Result<Assembler> {
    let member = handle.member.clone();
    let mut code = Assembler::for_instance(RUN);
    if handle.kind == HandleKind::NewInvokeSpecial {
        code.class(member.class.clone(), New).emit(Dup);
    }
    for (index, parameter) in (0..).zip(descriptor::parameters(own_type)) {
        code.emit(Load(Kind::Reference, 1)).int(index).emit(ArrayLoad(Kind::Reference));
        unbox(&mut code, parameter)?;
    }
    let call = |code: &mut Assembler, kind, member, is_interface| {
        let constant = if is_interface { Constant::InterfaceMethod } else { Constant::Method };
        code.with(constant(member), |index| Invoke(kind, index));
    };
    let access = |code: &mut Assembler, op| {
        code.field(op, handle.member.clone());
    };
    match handle.kind {
        HandleKind::GetField => access(&mut code, FieldOp::GetField),
        HandleKind::GetStatic => access(&mut code, FieldOp::GetStatic),
        HandleKind::PutField => access(&mut code, FieldOp::PutField),
        HandleKind::PutStatic => access(&mut code, FieldOp::PutStatic),
        HandleKind::InvokeVirtual => call(&mut code, InvokeKind::Virtual, member, false),
        HandleKind::InvokeInterface => call(&mut code, InvokeKind::Interface, member, true),
        HandleKind::InvokeStatic => {
            call(&mut code, InvokeKind::Static, member, handle.is_interface)
        }
        // Which method this is depends on the caller, so the choice has been made for the host.
        HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => {
            let selected = MemberRef { class: target.declaring_class.clone(), ..member };
            call(&mut code, InvokeKind::Special, selected, target.is_in_interface);
        }
    }
    match descriptor::result(own_type) {
        "V" => _ = code.emit(NullConst),
        result => convert(&mut code, result, OBJECT_TYPE)?,
    }
    code.emit(Return(Some(Kind::Reference)));
    Ok(code)
}

/// Completes a class whose entry gives what `push` has pushed once.
fn constant(
    mut class: ClassFile,
    value_class: &str,
    push: impl FnOnce(&mut Assembler),
) -> Result<ClassFile> {
    let value = add_static(&mut class, value_class, push)?;
    let mut code = Assembler::for_static("()V");
    code.field(FieldOp::GetStatic, value).emit(Return(Some(Kind::Reference)));
    with_entry(class, &format!("()L{value_class};"), code)
}

/// Pushes the `Class` of a field or return descriptor.
pub(super) fn push_class(code: &mut Assembler, of: &str) {
    match descriptor::class_name(of) {
        Some(class) => code.class(class, Ldc),
        None => {
            let class = Kind::of_result(of).and_then(Kind::box_class).unwrap_or("java/lang/Void");
            code.field(FieldOp::GetStatic, MemberRef::new(class, "TYPE", "Ljava/lang/Class;"))
        }
    };
}

/// Pushes the `MethodType` of a method descriptor.
pub(super) fn push_type(code: &mut Assembler, method: &str) {
    push_class(code, descriptor::result(method));
    let count = descriptor::parameters(method).count();
    code.int(count as i32).class("java/lang/Class", NewReferenceArray);
    for (index, parameter) in (0..).zip(descriptor::parameters(method)) {
        push_class(code.emit(Dup).int(index), parameter);
        code.emit(ArrayStore(Kind::Reference));
    }
    let factory = "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;";
    code.invoke(InvokeKind::Static, METHOD_TYPE, "methodType", factory);
}

/// Pushes an array of the boxed parameters. `first` is the first's local.
pub(super) fn pack_parameters(code: &mut Assembler, method: &str, first: u16) -> Result<()> {
    code.int(descriptor::parameters(method).count() as i32).class(OBJECT, NewReferenceArray);
    for (index, (parameter, load)) in (0..).zip(parameter_loads(method, first)) {
        convert(code.emit(Dup).int(index).emit(load), parameter, OBJECT_TYPE)?;
        code.emit(ArrayStore(Kind::Reference));
    }
    Ok(())
}

/// Returns the object on the stack as a value of the type `result`.
pub(super) fn return_unboxed(code: &mut Assembler, result: &str) -> Result<()> {
    match result {
        "V" => _ = code.emit(Pop),
        _ => unbox(code, result)?,
    }
    code.emit(Return(Kind::of_result(result).map(Kind::on_stack)));
    Ok(())
}

/// The object on the stack is of the type `to`, or its very box.
fn unbox(code: &mut Assembler, to: &str) -> Result<()> {
    let boxed = Kind::of_descriptor(to).box_class().map_or(to.into(), descriptor::of_class);
    cast(code, OBJECT_TYPE, &boxed);
    convert(code, &boxed, to)
}
