//! Binds `native` methods to the Rust functions of a board crate.
//!
//! The crate's kernel lists them, a line for each, such as `com.example.Crc.of([BI)I`. There `[b` is
//! a `byte[]` that the function may change. A bound method is an ordinary one from then on: its body
//! hands the arguments and the number of its line to `ibrik.vm.NativeCall`.

use crate::BuildError;
use ibrik_classfile::{
    Assembler, ClassFile, Code, Instruction, InvokeKind, Kind, MethodFlags, descriptor,
};
use std::sync::Arc;

/// The one class of the runtime that the application's code may name.
pub const CALL_CLASS: &str = "ibrik/vm/NativeCall";

const LENT_ARRAY: &str = "[b";

/// Binds what `list` has for `class`.
pub fn bind(list: &str, class: &mut ClassFile) -> Result<(), BuildError> {
    for (number, line) in list.lines().enumerate() {
        let (path, signature) = line.split_at(line.rfind('(').unwrap_or(0));
        let Some((_, name)) =
            path.rsplit_once('.').filter(|(owner, _)| owner.replace('.', "/") == *class.name)
        else {
            continue;
        };
        let wanted = signature.replace(LENT_ARRAY, "[B");
        let flags = MethodFlags::STATIC | MethodFlags::NATIVE;
        match class.methods.iter_mut().find(|it| it.is(name, &wanted) && it.flags.contains(flags)) {
            Some(method) => {
                method.flags -= MethodFlags::NATIVE;
                method.code = Some(body(number, signature, &wanted));
            }
            None => return Err(mismatch(class, name, &wanted)),
        }
    }
    Ok(())
}

fn body(number: usize, signature: &str, method: &str) -> Arc<Code> {
    let (mut body, mut local) = (Assembler::for_static(method), 0);
    body.int(descriptor::parameters(method).count() as i32);
    body.invoke(InvokeKind::Static, CALL_CLASS, "begin", &format!("(I)L{CALL_CLASS};"));
    let mut codes = &signature[1..];
    for parameter in descriptor::parameters(method) {
        let (kind, passed) = match parameter {
            "Z" | "B" | "C" | "S" => (Kind::Int, "I"),
            _ => (Kind::of_descriptor(parameter), parameter),
        };
        let name = if codes.starts_with(LENT_ARRAY) { "lend" } else { "pass" };
        body.emit(Instruction::Load(kind, local));
        body.invoke(InvokeKind::Virtual, CALL_CLASS, name, &format!("({passed})L{CALL_CLASS};"));
        (codes, local) = (&codes[parameter.len()..], local + kind.slots());
    }
    body.int(number as i32).invoke(InvokeKind::Virtual, CALL_CLASS, "call", "(I)J");
    let (narrow, call) = (Instruction::Convert(Kind::Long, Kind::Int), InvokeKind::Static);
    let returns = |kind| Instruction::Return(Some(kind));
    match descriptor::result(method) {
        "V" => body.emit(Instruction::Pop2).emit(Instruction::Return(None)),
        "J" => body.emit(returns(Kind::Long)),
        "D" => body
            .invoke(call, "java/lang/Double", "longBitsToDouble", "(J)D")
            .emit(returns(Kind::Double)),
        "F" => body
            .emit(narrow)
            .invoke(call, "java/lang/Float", "intBitsToFloat", "(I)F")
            .emit(returns(Kind::Float)),
        _ => body.emit(narrow).emit(returns(Kind::Int)),
    };
    body.finish().expect("a class file has declared these parameters")
}

fn mismatch(class: &ClassFile, name: &str, wanted: &str) -> BuildError {
    let declaration = |flags: MethodFlags, method: &str| {
        let word = |flag, word| if flags.contains(flag) { word } else { "" };
        let parameters: Vec<_> =
            descriptor::parameters(method).map(descriptor::display_type).collect();
        let result = match descriptor::result(method) {
            "V" => "void".into(),
            result => descriptor::display_type(result),
        };
        let (is_static, is_native) =
            (word(MethodFlags::STATIC, "static "), word(MethodFlags::NATIVE, "native "));
        format!("`{is_static}{is_native}{result} {name}({})`", parameters.join(", "))
    };
    let namesakes = class.methods.iter().filter(|it| &*it.name == name);
    let found: Vec<_> = namesakes.map(|it| declaration(it.flags, &it.descriptor)).collect();
    BuildError::Native {
        class: descriptor::binary_name(&class.name),
        rust: declaration(MethodFlags::STATIC | MethodFlags::NATIVE, wanted),
        java: if found.is_empty() { "no method of that name".into() } else { found.join(" and ") },
    }
}
