//! Lowers a call of a `VarHandle` access method, whose descriptor is the caller's to choose.
//!
//! The entry takes the handle and the site's arguments, and calls methods that the overlay adds to
//! `VarHandle`. It has one path for a variable that holds references and one for a primitive, whose
//! values travel as the bits of a `long`. Each converts as `asType` would. Where the handle is a
//! constant, the analysis drops one path and the compiler folds the other's checks.

use alloc::{format, vec::Vec};
use ibrik_classfile::Instruction::{
    Convert, If, IfNull, InstanceOf, IntConst, Ldc, Load, LongConst, NullConst, Pop, Pop2, Return,
    Store, Throw,
};
use ibrik_classfile::{
    Annotation, Assembler, ClassFile, Condition, Instruction, InvokeKind, Kind, Name, descriptor,
};

use super::convert::{box_class, convert};
use super::{OBJECT_TYPE, Result, empty_class, parameter_loads, with_entry};

pub const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const OF_REFERENCE: &str = "ibrik/vm/invoke/Variables$OfReference";
const INLINE: &str = "ibrik/patch/Inline";

const HANDLE: Instruction = Load(Kind::Reference, 0);
const ACCESS_BITS: &str = "(Ljava/lang/Object;IIJJ)J";
const ACCESS_REFERENCE: &str =
    "(Ljava/lang/Object;IILjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";

/// Numbered as in the overlay's `Operation`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    GetPlain,
    SetPlain,
    Get,
    Set,
    CompareAndSet,
    CompareAndExchange,
    GetAndSet,
    GetAndAdd,
    GetAndOr,
    GetAndAnd,
    GetAndXor,
}

impl Access {
    /// What the access method of this name does. Every order but the plain one counts as volatile.
    pub fn named(name: &str) -> Option<Access> {
        let orders = ["Volatile", "Acquire", "Release", "Opaque", "Plain"];
        Some(match orders.iter().find_map(|order| name.strip_suffix(order)).unwrap_or(name) {
            _ if name == "get" => Access::GetPlain,
            _ if name == "set" => Access::SetPlain,
            "get" => Access::Get,
            "set" => Access::Set,
            "compareAndSet" | "weakCompareAndSet" => Access::CompareAndSet,
            "compareAndExchange" => Access::CompareAndExchange,
            "getAndSet" => Access::GetAndSet,
            "getAndAdd" => Access::GetAndAdd,
            "getAndBitwiseOr" => Access::GetAndOr,
            "getAndBitwiseAnd" => Access::GetAndAnd,
            "getAndBitwiseXor" => Access::GetAndXor,
            _ => return None,
        })
    }

    /// How many arguments follow the coordinates.
    fn operands(self) -> usize {
        match self {
            Access::GetPlain | Access::Get => 0,
            Access::CompareAndSet | Access::CompareAndExchange => 2,
            _ => 1,
        }
    }
}

/// The class for a site with this descriptor. A site that `is_trusted` is known to pass references
/// only to a variable that holds them, and primitives only to one that does not.
pub fn var_handle_site(
    access: Access,
    site: &str,
    is_trusted: bool,
    class_name: Name,
) -> Result<ClassFile> {
    let entry = format!("(L{VAR_HANDLE};{}", &site[1..]);
    let mut code = Assembler::for_static(&entry);
    let parameters: Vec<_> = parameter_loads(site, 1).collect();
    let count = parameters.len().checked_sub(access.operands());
    let (coordinates, operands) = parameters.split_at(count.unwrap_or_default());
    let fits = match *coordinates {
        [] => count.is_some(),
        [(base, _)] => is_reference(base),
        [(base, _), (index, _)] => is_reference(base) && !matches!(index, "Z" | "J" | "F" | "D"),
        _ => false,
    };
    // No handle has -1 coordinates.
    code.emit(HANDLE).int(access as i32).int(if fits { coordinates.len() as i32 } else { -1 });
    if is_trusted {
        code.emit(NullConst)
    } else {
        code.string(site)
    };
    call(&mut code, "admit", "(IILjava/lang/String;)V");

    let (result, scratch) = (descriptor::result(site), descriptor::parameter_slots(&entry) as u16);
    let site = Site { access, coordinates, operands, result, scratch };
    let mut values = operands.iter().map(|it| it.0).chain(site.found_as()).map(is_reference);
    let (first, primitive) = (values.next(), code.label());
    match first.map(|first| first || values.any(|it| it)).filter(|_| is_trusted) {
        _ if !fits => _ = code.emit(NullConst).emit(Throw),
        Some(true) => site.on_reference(&mut code)?,
        Some(false) => site.on_primitive(&mut code)?,
        None => {
            code.emit(HANDLE).class(OF_REFERENCE, InstanceOf);
            site.on_reference(code.branch(primitive, |to| If(Condition::Eq, to)))?;
            site.on_primitive(code.bind(primitive))?;
        }
    }
    // Even in cold code: for a constant handle the call would be the larger part.
    let mut class = with_entry(empty_class(class_name), &entry, code)?;
    let inline = Annotation { type_name: INLINE.into(), visible: false, elements: Vec::new() };
    class.methods[0].annotations.push(inline);
    Ok(class)
}

struct Site<'a> {
    access: Access,
    /// Each with its type, and the instruction that loads it.
    coordinates: &'a [(&'a str, Instruction)],
    operands: &'a [(&'a str, Instruction)],
    result: &'a str,
    /// The first unused local.
    scratch: u16,
}

impl Site<'_> {
    /// The type that the site wants the variable's value in, if it wants it.
    fn found_as(&self) -> Option<&str> {
        use Access::*;
        Some(self.result)
            .filter(|&it| it != "V" && !matches!(self.access, SetPlain | Set | CompareAndSet))
    }

    fn on_reference(&self, code: &mut Assembler) -> Result<()> {
        let found_as = self.found_as();
        if let Some(primitive) = found_as.filter(|it| !is_reference(it)) {
            call(code.emit(HANDLE).int(letter(primitive)), "admitUnboxing", "(C)V");
        }
        self.push_place(code)?;
        for &(operand, load) in self.operands {
            if !is_reference(operand) {
                code.emit(HANDLE).class(box_class(Kind::of_descriptor(operand)), Ldc);
                call(code, "admitBox", "(Ljava/lang/Class;)V");
            }
            convert(code.emit(load), operand, OBJECT_TYPE)?;
        }
        for _ in self.operands.len()..2 {
            code.emit(NullConst);
        }
        call(code, "accessReference", ACCESS_REFERENCE);
        match found_as {
            Some(primitive) if !is_reference(primitive) => {
                unbox(code.int(letter(primitive)));
                from_bits(code, Kind::of_descriptor(primitive));
                self.give(code, primitive)
            }
            None if self.access == Access::CompareAndSet => {
                let failed = code.label();
                code.branch(failed, |to| IfNull(Condition::Eq, to));
                self.give(code.emit(IntConst(1)), "Z")?;
                self.give(code.bind(failed).emit(IntConst(0)), "Z")
            }
            _ => self.give(code, OBJECT_TYPE),
        }
    }

    fn on_primitive(&self, code: &mut Assembler) -> Result<()> {
        let found_as = self.found_as();
        match found_as.map(|it| (it, descriptor::class_name(it))) {
            None | Some((OBJECT_TYPE, _)) => {}
            Some((_, Some(class))) => {
                call(code.emit(HANDLE).class(class, Ldc), "admitBoxing", "(Ljava/lang/Class;)V");
            }
            Some((wider, None)) => {
                call(code.emit(HANDLE).int(letter(wider)), "admitWidening", "(C)V")
            }
        }
        self.push_place(code)?;
        for &(operand, load) in self.operands {
            code.emit(HANDLE).emit(load);
            if is_reference(operand) {
                call(code, "fromBox", "(Ljava/lang/Object;)J");
            } else {
                to_bits(code, Kind::of_descriptor(operand));
                call(code.int(letter(operand)), "fromPrimitive", "(JC)J");
            }
        }
        for _ in self.operands.len()..2 {
            code.emit(LongConst(0));
        }
        call(code, "accessBits", ACCESS_BITS);
        let Some(wanted) = found_as else {
            from_bits(code, Kind::Boolean);
            return self.give(code, "Z");
        };
        code.emit(Store(Kind::Long, self.scratch))
            .emit(HANDLE)
            .emit(Load(Kind::Long, self.scratch));
        if is_reference(wanted) {
            call(code, "toBox", "(J)Ljava/lang/Object;");
            return self.give(code, OBJECT_TYPE);
        }
        call(code.int(letter(wanted)), "toPrimitive", "(JC)J");
        from_bits(code, Kind::of_descriptor(wanted));
        self.give(code, wanted)
    }

    /// Pushes the handle, the object, the index and the operation.
    fn push_place(&self, code: &mut Assembler) -> Result<()> {
        code.emit(HANDLE).emit(self.coordinates.first().map_or(NullConst, |&(_, load)| load));
        match self.coordinates.get(1) {
            Some(&(index, load)) if is_reference(index) => {
                unbox(code.emit(load).int(letter("I")));
                from_bits(code, Kind::Int);
            }
            Some(&(index, load)) => convert(code.emit(load), index, "I")?,
            None => _ = code.emit(IntConst(0)),
        }
        code.int(self.access as i32);
        Ok(())
    }

    /// Returns the value on the stack as the site's result, or drops it.
    fn give(&self, code: &mut Assembler, from: &str) -> Result<()> {
        let result = Kind::of_result(self.result);
        match result {
            None if Kind::of_descriptor(from).slots() == 2 => _ = code.emit(Pop2),
            None => _ = code.emit(Pop),
            Some(_) => convert(code, from, self.result)?,
        }
        code.emit(Return(result.map(Kind::on_stack)));
        Ok(())
    }
}

fn call(code: &mut Assembler, name: &str, descriptor: &str) {
    code.invoke(InvokeKind::Virtual, VAR_HANDLE, name, descriptor);
}

/// From a box and the letter of a kind to the bits of that kind.
fn unbox(code: &mut Assembler) {
    code.invoke(InvokeKind::Static, "ibrik/vm/invoke/Bits", "unbox", "(Ljava/lang/Object;C)J");
}

fn is_reference(field: &str) -> bool {
    Kind::of_descriptor(field) == Kind::Reference
}

fn letter(primitive: &str) -> i32 {
    primitive.as_bytes()[0].into()
}

fn to_bits(code: &mut Assembler, from: Kind) {
    match from {
        Kind::Float => {
            code.invoke(InvokeKind::Static, box_class(from), "floatToRawIntBits", "(F)I")
        }
        Kind::Double => {
            code.invoke(InvokeKind::Static, box_class(from), "doubleToRawLongBits", "(D)J")
        }
        _ => code,
    };
    if from.slots() == 1 {
        code.emit(Convert(Kind::Int, Kind::Long));
    }
}

fn from_bits(code: &mut Assembler, to: Kind) {
    if to.slots() == 1 {
        code.emit(Convert(Kind::Long, Kind::Int));
    }
    match to {
        Kind::Float => code.invoke(InvokeKind::Static, box_class(to), "intBitsToFloat", "(I)F"),
        Kind::Double => code.invoke(InvokeKind::Static, box_class(to), "longBitsToDouble", "(J)D"),
        Kind::Byte | Kind::Char | Kind::Short => code.emit(Convert(Kind::Int, to)),
        _ => code,
    };
}
