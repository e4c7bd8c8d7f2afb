//! From an [`Instruction`] to its shortest bytecode: the inverse of [`crate::Code::decode`].

use alloc::{vec, vec::Vec};

use crate::decode::{ARRAY_TYPES, CONVERSIONS, TYPED};
use crate::{BinaryOp, Constant, ConstantPool, Instruction, InvokeKind, Kind, NanOrder};

/// The bytes of `instruction` at `pc`. A branch gets a 16-bit offset, whose range the caller checks.
///
/// # Panics
/// For a switch, and for what no opcode expresses, such as `LongConst(2)`.
pub(crate) fn encode(instruction: Instruction, pc: u32, pool: &ConstantPool) -> Vec<u8> {
    use Instruction::*;
    let with_u16 = |opcode: u8, operand: u16| vec![opcode, (operand >> 8) as u8, operand as u8];
    let branch = |opcode: u8, target: u32| with_u16(opcode, target.wrapping_sub(pc) as u16);
    let with_local = |opcode: u8, local: u16| match u8::try_from(local) {
        Ok(local) => vec![opcode, local],
        Err(_) => [vec![WIDE], with_u16(opcode, local)].concat(),
    };
    let typed = |kind: Kind| position(&TYPED, kind.on_stack());
    let element = |kind| position(&TYPED, if kind == Kind::Boolean { Kind::Byte } else { kind });
    let is_wide =
        |index| pool.get(index).and_then(Constant::loaded_kind).map(Kind::slots) == Some(2);

    match instruction {
        Nop => vec![0x00],
        NullConst => vec![0x01],
        IntConst(value @ -1..=5) => vec![(0x03 + value) as u8],
        IntConst(value @ -0x80..0x80) => vec![0x10, value as u8],
        IntConst(value) => with_u16(0x11, i16::try_from(value).expect("fits sipush") as u16),
        LongConst(value) => vec![0x09 + position(&[0, 1], value)],
        FloatConst(value) => {
            vec![0x0B + position(&[0., 1., 2.].map(f32::to_bits), value.to_bits())]
        }
        DoubleConst(value) => vec![0x0E + position(&[0., 1.].map(f64::to_bits), value.to_bits())],
        Ldc(index) if is_wide(index) => with_u16(0x14, index),
        Ldc(index @ ..0x100) => vec![0x12, index as u8],
        Ldc(index) => with_u16(0x13, index),
        Load(kind, local @ ..4) => vec![0x1A + 4 * typed(kind) + local as u8],
        Load(kind, local) => with_local(0x15 + typed(kind), local),
        Store(kind, local @ ..4) => vec![0x3B + 4 * typed(kind) + local as u8],
        Store(kind, local) => with_local(0x36 + typed(kind), local),
        Increment(local @ ..0x100, by @ -0x80..0x80) => vec![0x84, local as u8, by as u8],
        Increment(local, by) => [[WIDE, 0x84], local.to_be_bytes(), by.to_be_bytes()].concat(),
        ArrayLoad(kind) => vec![0x2E + element(kind)],
        ArrayStore(kind) => vec![0x4F + element(kind)],
        Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => {
            let family = [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap];
            vec![0x57 + position(&family, instruction)]
        }
        Binary(op, kind) => match (op as u8).checked_sub(BinaryOp::Shl as u8) {
            None => vec![0x60 + 4 * op as u8 + typed(kind)],
            Some(bitwise) => vec![0x78 + 2 * bitwise + typed(kind)],
        },
        Negate(kind) => vec![0x74 + typed(kind)],
        Convert(from, to) => vec![0x85 + position(&CONVERSIONS, (from, to))],
        Compare(Kind::Long, _) => vec![0x94],
        Compare(kind, order) => {
            let first = 0x95 + 2 * position(&[Kind::Float, Kind::Double], kind);
            vec![first + u8::from(order == NanOrder::Greater)]
        }
        If(condition, target) => branch(0x99 + condition as u8, target),
        IfCompare(condition, Kind::Reference, target) => branch(0xA5 + condition as u8, target),
        IfCompare(condition, _, target) => branch(0x9F + condition as u8, target),
        IfNull(condition, target) => branch(0xC6 + condition as u8, target),
        Goto(target) => branch(0xA7, target),
        Jsr(target) => branch(0xA8, target),
        Ret(local) => with_local(0xA9, local),
        Switch(_) => panic!("a switch does not hold its own cases"),
        Return(Some(kind)) => vec![0xAC + typed(kind)],
        Return(None) => vec![0xB1],
        Throw => vec![0xBF],
        Field(op, index) => with_u16(0xB2 + op as u8, index),
        Invoke(InvokeKind::Interface, index) => {
            let (count, _) = instruction.stack_effect(pool).expect("the constant is a method");
            [with_u16(0xB9, index), vec![count as u8, 0]].concat()
        }
        Invoke(InvokeKind::Dynamic, index) => [with_u16(0xBA, index), vec![0, 0]].concat(),
        Invoke(InvokeKind::Constant, index) => encode(Ldc(index), pc, pool),
        Invoke(kind, index) => with_u16(0xB6 + kind as u8, index),
        New(index) => with_u16(0xBB, index),
        NewArray(kind) => vec![0xBC, 4 + position(&ARRAY_TYPES, kind)],
        NewReferenceArray(index) => with_u16(0xBD, index),
        NewMultiArray(index, lengths) => [with_u16(0xC5, index), vec![lengths]].concat(),
        ArrayLength => vec![0xBE],
        CheckCast(index) => with_u16(0xC0, index),
        InstanceOf(index) => with_u16(0xC1, index),
        MonitorEnter => vec![0xC2],
        MonitorExit => vec![0xC3],
    }
}

const WIDE: u8 = 0xC4;

fn position<T: PartialEq>(run: &[T], operand: T) -> u8 {
    run.iter().position(|it| *it == operand).expect("an opcode exists for the operand") as u8
}
