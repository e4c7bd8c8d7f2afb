//! What a method does, in a form that does not depend on its lines or on the order of its pool.

use super::lambdas;
use ibrik_classfile::Instruction::*;
use ibrik_classfile::{Code, Constant, ConstantPool, Instruction, Method};

/// Equal for two methods with the same code. It has no lambda's number.
pub fn of(method: &Method) -> Vec<String> {
    let Some(code) = &method.code else { return Vec::new() };
    let instructions = code.instructions().flatten().map(|(_, it)| instruction(code, it));
    instructions.chain(code.handlers.iter().map(|handler| format!("{handler:?}"))).collect()
}

fn instruction(code: &Code, instruction: Instruction) -> String {
    let (bare, index) = match instruction {
        Ldc(index) => (Ldc(0), index),
        Field(op, index) => (Field(op, 0), index),
        Invoke(kind, index) => (Invoke(kind, 0), index),
        New(index) => (New(0), index),
        NewReferenceArray(index) => (NewReferenceArray(0), index),
        NewMultiArray(index, lengths) => (NewMultiArray(0, lengths), index),
        CheckCast(index) => (CheckCast(0), index),
        InstanceOf(index) => (InstanceOf(0), index),
        Switch(switch) => return format!("{switch:?} {:?}", Vec::from_iter(switch.cases(code))),
        _ => return format!("{instruction:?}"),
    };
    match code.pool.get(index) {
        Some(Constant::InvokeDynamic(site) | Constant::Dynamic(site)) => {
            let bootstrap = code.pool.bootstrap_method(site).map(|bootstrap| {
                let arguments = bootstrap.arguments.iter().map(|&it| argument(&code.pool, it));
                (&bootstrap.method, Vec::from_iter(arguments))
            });
            format!("{bare:?} {} {} {bootstrap:?}", site.name, site.descriptor)
        }
        constant => format!("{bare:?} {constant:?}"),
    }
}

fn argument(pool: &ConstantPool, index: u16) -> String {
    match pool.get(index) {
        Some(Constant::MethodHandle(handle))
            if let Some(stem) = lambdas::stem(&handle.member.name) =>
        {
            format!("{stem} {}", handle.member.descriptor)
        }
        constant => format!("{constant:?}"),
    }
}
