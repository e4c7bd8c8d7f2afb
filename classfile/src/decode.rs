//! The one decoder from bytecode to [`Instruction`].
//!
//! It checks only what it needs in order to decode. Whether an operand makes sense, or a target
//! lies on an instruction, is the verifier's business.

use crate::reader::{Reader, Truncated};
use crate::{
    BinaryOp, Code, Condition, Constant, FieldOp, Instruction, InvokeKind, Kind, NanOrder, Switch,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends in the middle of an instruction")]
    Truncated,
    #[error("{0:#04x} is not an opcode")]
    UnknownOpcode(u8),
    #[error("opcode {0:#04x} has no wide form")]
    NoWideForm(u8),
    #[error("{0} is not an element type for newarray")]
    UnknownArrayType(u8),
    #[error("a switch has a negative number of cases")]
    NegativeSwitch,
}

impl From<Truncated> for DecodeError {
    fn from(_: Truncated) -> Self {
        DecodeError::Truncated
    }
}

/// The order of the `i`, `l`, `f`, `d`, `a`, `b`, `c` and `s` forms of an opcode.
pub(crate) const TYPED: [Kind; 8] = {
    use Kind::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};

/// From `i2l` to `i2s`.
pub(crate) const CONVERSIONS: [(Kind, Kind); 15] = {
    use Kind::*;
    [
        (Int, Long),
        (Int, Float),
        (Int, Double),
        (Long, Int),
        (Long, Float),
        (Long, Double),
        (Float, Int),
        (Float, Long),
        (Float, Double),
        (Double, Int),
        (Double, Long),
        (Double, Float),
        (Int, Byte),
        (Int, Char),
        (Int, Short),
    ]
};

/// The operands 4 to 11 of `newarray`.
pub(crate) const ARRAY_TYPES: [Kind; 8] = {
    use Kind::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};

impl Code {
    /// The instruction at `pc`, and the `pc` of the next.
    pub fn decode(&self, pc: u32) -> Result<(Instruction, u32), DecodeError> {
        let mut reader = Reader(self.bytes.get(pc as usize..).ok_or(Truncated)?);
        let instruction = match decode(&mut reader, pc)? {
            Instruction::Ldc(index) if self.pool.get(index).is_some_and(Constant::is_computed) => {
                Instruction::Invoke(InvokeKind::Constant, index)
            }
            other => other,
        };
        Ok((instruction, (self.bytes.len() - reader.0.len()) as u32))
    }

    /// Every instruction with its `pc`, in order. Stops after an error.
    pub fn instructions(&self) -> Instructions<'_> {
        Instructions { code: self, pc: 0 }
    }
}

/// The iterator behind [`Code::instructions`].
#[derive(Clone)]
pub struct Instructions<'a> {
    code: &'a Code,
    pc: u32,
}

impl Iterator for Instructions<'_> {
    type Item = Result<(u32, Instruction), DecodeError>;

    fn next(&mut self) -> Option<Self::Item> {
        let pc = self.pc;
        if pc as usize >= self.code.bytes.len() {
            return None;
        }
        let decoded = self.code.decode(pc);
        self.pc = decoded.map_or(u32::MAX, |(_, next)| next);
        Some(decoded.map(|(instruction, _)| (pc, instruction)))
    }
}

fn decode(r: &mut Reader, pc: u32) -> Result<Instruction, DecodeError> {
    use {BinaryOp::*, Condition::*, Instruction::*};
    const CONDITIONS: [Condition; 6] = [Eq, Ne, Lt, Ge, Gt, Le];

    let opcode = r.u8()?;
    // Opcodes come in runs; this is the position in the run that starts with `first`.
    let from = |first: u8| usize::from(opcode - first);
    let target = |r: &mut Reader| r.i16().map(|offset| pc.wrapping_add_signed(offset.into()));
    Ok(match opcode {
        0x00 => Nop,
        0x01 => NullConst,
        0x02..=0x08 => IntConst(i32::from(opcode) - 0x03),
        0x09..=0x0A => LongConst((opcode - 0x09).into()),
        0x0B..=0x0D => FloatConst((opcode - 0x0B).into()),
        0x0E..=0x0F => DoubleConst((opcode - 0x0E).into()),
        0x10 => IntConst(r.u8()?.cast_signed().into()),
        0x11 => IntConst(r.i16()?.into()),
        0x12 => Ldc(r.u8()?.into()),
        0x13 | 0x14 => Ldc(r.u16()?),
        0x15..=0x19 => Load(TYPED[from(0x15)], r.u8()?.into()),
        0x1A..=0x2D => Load(TYPED[from(0x1A) / 4], from(0x1A) as u16 % 4),
        0x2E..=0x35 => ArrayLoad(TYPED[from(0x2E)]),
        0x36..=0x3A => Store(TYPED[from(0x36)], r.u8()?.into()),
        0x3B..=0x4E => Store(TYPED[from(0x3B) / 4], from(0x3B) as u16 % 4),
        0x4F..=0x56 => ArrayStore(TYPED[from(0x4F)]),
        0x57..=0x5F => [Pop, Pop2, Dup, DupX1, DupX2, Dup2, Dup2X1, Dup2X2, Swap][from(0x57)],
        0x60..=0x73 => Binary([Add, Sub, Mul, Div, Rem][from(0x60) / 4], TYPED[from(0x60) % 4]),
        0x74..=0x77 => Negate(TYPED[from(0x74)]),
        0x78..=0x83 => {
            Binary([Shl, Shr, Ushr, And, Or, Xor][from(0x78) / 2], TYPED[from(0x78) % 2])
        }
        0x84 => Increment(r.u8()?.into(), r.u8()?.cast_signed().into()),
        0x85..=0x93 => Convert(CONVERSIONS[from(0x85)].0, CONVERSIONS[from(0x85)].1),
        0x94 => Compare(Kind::Long, NanOrder::Less),
        0x95 => Compare(Kind::Float, NanOrder::Less),
        0x96 => Compare(Kind::Float, NanOrder::Greater),
        0x97 => Compare(Kind::Double, NanOrder::Less),
        0x98 => Compare(Kind::Double, NanOrder::Greater),
        0x99..=0x9E => If(CONDITIONS[from(0x99)], target(r)?),
        0x9F..=0xA4 => IfCompare(CONDITIONS[from(0x9F)], Kind::Int, target(r)?),
        0xA5..=0xA6 => IfCompare(CONDITIONS[from(0xA5)], Kind::Reference, target(r)?),
        0xA7 => Goto(target(r)?),
        0xA8 => Jsr(target(r)?),
        0xA9 => Ret(r.u8()?.into()),
        0xAA | 0xAB => Switch(decode_switch(r, pc, opcode == 0xAA)?),
        0xAC..=0xB0 => Return(Some(TYPED[from(0xAC)])),
        0xB1 => Return(None),
        0xB2 => Field(FieldOp::GetStatic, r.u16()?),
        0xB3 => Field(FieldOp::PutStatic, r.u16()?),
        0xB4 => Field(FieldOp::GetField, r.u16()?),
        0xB5 => Field(FieldOp::PutField, r.u16()?),
        0xB6 => Invoke(InvokeKind::Virtual, r.u16()?),
        0xB7 => Invoke(InvokeKind::Special, r.u16()?),
        0xB8 => Invoke(InvokeKind::Static, r.u16()?),
        // The last two bytes of these two are redundant.
        0xB9 => Invoke(InvokeKind::Interface, (r.u32()? >> 16) as u16),
        0xBA => Invoke(InvokeKind::Dynamic, (r.u32()? >> 16) as u16),
        0xBB => New(r.u16()?),
        0xBC => match r.u8()? {
            element @ 4..=11 => NewArray(ARRAY_TYPES[usize::from(element - 4)]),
            other => return Err(DecodeError::UnknownArrayType(other)),
        },
        0xBD => NewReferenceArray(r.u16()?),
        0xBE => ArrayLength,
        0xBF => Throw,
        0xC0 => CheckCast(r.u16()?),
        0xC1 => InstanceOf(r.u16()?),
        0xC2 => MonitorEnter,
        0xC3 => MonitorExit,
        0xC4 => decode_wide(r)?,
        0xC5 => NewMultiArray(r.u16()?, r.u8()?),
        0xC6..=0xC7 => IfNull(CONDITIONS[from(0xC6)], target(r)?),
        0xC8 => Goto(pc.wrapping_add_signed(r.i32()?)),
        0xC9 => Jsr(pc.wrapping_add_signed(r.i32()?)),
        _ => return Err(DecodeError::UnknownOpcode(opcode)),
    })
}

fn decode_wide(r: &mut Reader) -> Result<Instruction, DecodeError> {
    let (opcode, local) = (r.u8()?, r.u16()?);
    Ok(match opcode {
        0x15..=0x19 => Instruction::Load(TYPED[usize::from(opcode - 0x15)], local),
        0x36..=0x3A => Instruction::Store(TYPED[usize::from(opcode - 0x36)], local),
        0x84 => Instruction::Increment(local, r.i16()?),
        0xA9 => Instruction::Ret(local),
        _ => return Err(DecodeError::NoWideForm(opcode)),
    })
}

fn decode_switch(r: &mut Reader, pc: u32, is_table: bool) -> Result<Switch, DecodeError> {
    let padding = 3 - pc % 4;
    r.bytes(padding as usize)?;
    let default = pc.wrapping_add_signed(r.i32()?);
    let (low, count, header_size, case_size) = if is_table {
        let (low, high) = (r.i32()?, r.i32()?);
        let count = if low <= high { i64::from(high) - i64::from(low) + 1 } else { -1 };
        (Some(low), count, 12, 4)
    } else {
        (None, i64::from(r.i32()?), 8, 8)
    };
    if count < 0 {
        return Err(DecodeError::NegativeSwitch);
    }
    r.bytes(usize::try_from(count * case_size).map_err(|_| Truncated)?)?;
    Ok(Switch { default, pc, table: pc + 1 + padding + header_size, count: count as u32, low })
}
