//! Encoders for Thumb-2.
//!
//! An instruction is written as the manual writes it: a narrow one is below `0x1_0000`, and a wide
//! one has its first halfword on top. Where there is a choice these make the wide form, which takes
//! any register and leaves the flags alone; [`narrow`] finds the other. Offsets count from the
//! instruction's address plus 4.

mod branch;
mod float;
mod narrow;

pub use branch::*;
pub use float::*;
pub use narrow::{Flags, narrow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

impl Reg {
    const fn at(self, bit: u32) -> u32 {
        (self.0 as u32) << bit
    }
}

pub const THREAD: Reg = Reg(9);
pub const SCRATCH_B: Reg = Reg(11);
pub const SCRATCH_A: Reg = Reg(12);
pub const SP: Reg = Reg(13);
pub const LR: Reg = Reg(14);
pub const PC: Reg = Reg(15);

/// In the place of a result, it makes a comparison; of a first operand or a sum, a move or a product.
pub const NONE: Reg = PC;

pub const BREAKPOINT: u32 = 0xbe00;
pub const UNDEFINED: u32 = 0xde00;
pub const NOP: u32 = 0xbf00;

/// Added to an [`Alu`] instruction or a [`shift`], it makes that set the flags.
pub const SETS_FLAGS: u32 = 1 << 20;

/// The bytes of the instruction that starts with this halfword.
pub const fn length(first: u16) -> u32 {
    if first >> 11 >= 0b11101 { 4 } else { 2 }
}

pub const fn is_wide(instruction: u32) -> bool {
    instruction > 0xffff
}

/// A wide instruction as a little-endian word.
pub const fn in_memory(wide: u32) -> u32 {
    wide.rotate_left(16)
}

/// The register whose number starts at this bit of a wide instruction.
pub const fn register_at(wide: u32, bit: u32) -> Reg {
    Reg((wide >> bit & 15) as u8)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    And = 0,
    Bic = 1,
    Orr = 2,
    Orn = 3,
    Eor = 4,
    Add = 8,
    Adc = 10,
    Sbc = 11,
    Sub = 13,
    Rsb = 14,
}

impl Alu {
    /// The operation, if `wide` is an [`alu`] or an [`alu_immediate`].
    pub fn of(wide: u32) -> Option<Alu> {
        use Alu::*;
        let is_alu = wide & 0xfe00_8000 == 0xea00_0000 || wide & 0xfa00_8000 == 0xf000_0000;
        let all = [And, Bic, Orr, Orn, Eor, Add, Adc, Sbc, Sub, Rsb];
        all.into_iter().find(|&op| is_alu && op as u32 == wide >> 21 & 15)
    }

    /// The operation and the number that give the same result as this one does with `number`. The
    /// flags of a sum are the same too, unless the number is 0 or `MIN`.
    pub const fn opposite(self, number: u32) -> Option<(Alu, u32)> {
        Some(match self {
            Alu::Add => (Alu::Sub, number.wrapping_neg()),
            Alu::Sub => (Alu::Add, number.wrapping_neg()),
            Alu::And => (Alu::Bic, !number),
            Alu::Bic => (Alu::And, !number),
            Alu::Orr => (Alu::Orn, !number),
            Alu::Orn => (Alu::Orr, !number),
            Alu::Adc => (Alu::Sbc, !number),
            Alu::Sbc => (Alu::Adc, !number),
            Alu::Eor | Alu::Rsb => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
    Ror,
}

pub const UNSHIFTED: (Shift, u32) = (Shift::Lsl, 0);

/// A number that an instruction can hold: a byte at any place, or one that repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Immediate(u32);

impl Immediate {
    pub const fn byte(number: u8) -> Immediate {
        Immediate(number as u32)
    }

    pub const fn new(number: u32) -> Option<Immediate> {
        let (first, second) = (number & 0xff, number >> 8 & 0xff);
        let rotation = number.leading_zeros() + 8;
        Some(Immediate(if number == first {
            first
        } else if number == first * 0x0001_0001 {
            0x100 | first
        } else if number == second * 0x0100_0100 {
            0x200 | second
        } else if number == first * 0x0101_0101 {
            0x300 | first
        } else if number.trailing_zeros() + rotation >= 32 {
            rotation << 7 | number.rotate_left(rotation) & 0x7f
        } else {
            return None;
        }))
    }

    /// The number in an [`alu_immediate`].
    pub const fn number_in(wide: u32) -> u32 {
        let bits = gather(wide);
        match bits >> 8 {
            0 => bits,
            1 => (bits & 0xff) * 0x0001_0001,
            2 => (bits & 0xff) * 0x0100_0100,
            3 => (bits & 0xff) * 0x0101_0101,
            _ => (bits & 0x7f | 0x80).rotate_right(bits >> 7),
        }
    }
}

/// Twelve bits, in the three places where an instruction keeps them.
const fn scatter(bits: u32) -> u32 {
    (bits >> 11 & 1) << 26 | (bits >> 8 & 7) << 12 | bits & 0xff
}

const fn gather(wide: u32) -> u32 {
    (wide >> 26 & 1) << 11 | (wide >> 12 & 7) << 8 | wide & 0xff
}

/// Five bits, in their two places.
const fn bit_number(count: u32) -> u32 {
    (count >> 2) << 12 | (count & 3) << 6
}

/// `d = n op (m shifted)`. A shift other than to the left is by 1 to 31.
pub const fn alu(op: Alu, d: Reg, n: Reg, m: Reg, (shift, count): (Shift, u32)) -> u32 {
    let operand = bit_number(count) | (shift as u32) << 4 | m.at(0);
    0xea00_0000 | (op as u32) << 21 | n.at(16) | d.at(8) | operand
}

pub const fn alu_immediate(op: Alu, d: Reg, n: Reg, number: Immediate) -> u32 {
    0xf000_0000 | (op as u32) << 21 | n.at(16) | d.at(8) | scatter(number.0)
}

/// One instruction that does `d = n op number`, if any does. `flags` is [`SETS_FLAGS`] or 0.
pub fn alu_number(op: Alu, flags: u32, d: Reg, n: Reg, number: u32) -> Option<u32> {
    let mut both = [Some((op, number)), op.opposite(number)];
    // Only a small number has a narrow form.
    if matches!(op, Alu::Add | Alu::Sub) && (number as i32) < 0 && number != 1 << 31 {
        both.reverse();
    }
    let forms = || both.into_iter().flatten();
    let modified = |(op, number)| Some(alu_immediate(op, d, n, Immediate::new(number)?) | flags);
    let plain = |(op, number): (Alu, u32)| match op {
        _ if flags != 0 || number > 0xfff => None,
        Alu::Add => Some(0xf200_0000 | n.at(16) | d.at(8) | scatter(number)),
        Alu::Sub => Some(0xf2a0_0000 | n.at(16) | d.at(8) | scatter(number)),
        _ => None,
    };
    forms().find_map(modified).or_else(|| forms().find_map(plain))
}

pub const fn mov(d: Reg, m: Reg) -> u32 {
    alu(Alu::Orr, d, NONE, m, UNSHIFTED)
}

/// One instruction that makes the number, if any does.
pub fn mov_number(d: Reg, number: u32) -> Option<u32> {
    let movw = 0xf240_0000 | (number >> 12 & 15) << 16 | d.at(8) | scatter(number);
    alu_number(Alu::Orr, 0, d, NONE, number).or((number <= 0xffff).then_some(movw))
}

/// A narrow comparison of any two registers, if they are not both low.
pub const fn compare_any(n: Reg, m: Reg) -> u32 {
    0x4500 | (n.0 as u32 & 8) << 4 | m.at(3) | n.0 as u32 & 7
}

/// The count is the low byte of `m`.
pub const fn shift(shift: Shift, d: Reg, n: Reg, m: Reg) -> u32 {
    0xfa00_f000 | (shift as u32) << 21 | n.at(16) | d.at(8) | m.at(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Extend {
    Sxth = 0xfa0f_f080,
    Uxth = 0xfa1f_f080,
    Sxtb = 0xfa4f_f080,
    Uxtb = 0xfa5f_f080,
}

pub const fn extend(op: Extend, d: Reg, m: Reg) -> u32 {
    op as u32 | d.at(8) | m.at(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum OneSource {
    Rev = 0xfa90_f080,
    Rbit = 0xfa90_f0a0,
    Clz = 0xfab0_f080,
}

pub const fn one_source(op: OneSource, d: Reg, m: Reg) -> u32 {
    op as u32 | m.at(16) | d.at(8) | m.at(0)
}

/// `sbfx` or `ubfx`.
pub const fn extract(is_signed: bool, d: Reg, n: Reg, lowest: u32, width: u32) -> u32 {
    0xf340_0000 | (!is_signed as u32) << 23 | n.at(16) | d.at(8) | bit_number(lowest) | (width - 1)
}

/// `d = a ± n * m`.
pub const fn multiply(subtracts: bool, d: Reg, n: Reg, m: Reg, a: Reg) -> u32 {
    0xfb00_0000 | n.at(16) | a.at(12) | d.at(8) | (subtracts as u32) << 4 | m.at(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum MultiplyLong {
    Smull = 0xfb80_0000,
    Umull = 0xfba0_0000,
    Smlal = 0xfbc0_0000,
    Umlal = 0xfbe0_0000,
}

pub const fn multiply_long(op: MultiplyLong, [low, high]: [Reg; 2], n: Reg, m: Reg) -> u32 {
    op as u32 | n.at(16) | low.at(12) | high.at(8) | m.at(0)
}

/// `sdiv` or `udiv`.
pub const fn divide(is_signed: bool, d: Reg, n: Reg, m: Reg) -> u32 {
    0xfb90_f0f0 | (!is_signed as u32) << 21 | n.at(16) | d.at(8) | m.at(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Access {
    Strb = 0xf800_0000,
    Ldrb = 0xf810_0000,
    Strh = 0xf820_0000,
    Ldrh = 0xf830_0000,
    Str = 0xf840_0000,
    Ldr = 0xf850_0000,
    Ldrsb = 0xf910_0000,
    Ldrsh = 0xf930_0000,
}

/// The offsets of a [`memory`].
pub const MEMORY_REACH: core::ops::RangeInclusive<i32> = -255..=4095;

pub const fn memory(op: Access, t: Reg, n: Reg, offset: i32) -> u32 {
    let form = if offset < 0 { 0xc00 } else { 1 << 23 };
    op as u32 | n.at(16) | t.at(12) | form | offset.unsigned_abs()
}

/// The index is shifted left by at most 3.
pub const fn memory_indexed(op: Access, t: Reg, n: Reg, m: Reg, shift: u32) -> u32 {
    op as u32 | n.at(16) | t.at(12) | shift << 4 | m.at(0)
}

/// `str t, [sp, #-bytes]!`, for fewer than 256.
pub const fn push_over(t: Reg, bytes: u32) -> u32 {
    Access::Str as u32 | SP.at(16) | t.at(12) | 0xd00 | bytes
}

/// `ldr t, [sp], #bytes`, likewise.
pub const fn pop_over(t: Reg, bytes: u32) -> u32 {
    Access::Ldr as u32 | SP.at(16) | t.at(12) | 0xb00 | bytes
}

pub const fn load_word(t: Reg, n: Reg, offset: u32) -> u32 {
    memory(Access::Ldr, t, n, offset as i32)
}

/// The offset counts from a multiple of 4.
pub const fn load_literal(t: Reg, offset: u32) -> u32 {
    load_word(t, PC, offset)
}

/// `ldrd` or `strd`, at a multiple of 4 up to 1020 above an address that is one too.
pub const fn memory_pair(is_load: bool, [t, u]: [Reg; 2], n: Reg, offset: u32) -> u32 {
    0xe9c0_0000 | (is_load as u32) << 20 | n.at(16) | t.at(12) | u.at(8) | (offset / 4)
}

/// `ldrd t, u, [n], #8`.
pub const fn load_next_pair([t, u]: [Reg; 2], n: Reg) -> u32 {
    0xe8f0_0002 | n.at(16) | t.at(12) | u.at(8)
}

/// The offset is a multiple of 4, up to 1020.
pub const fn load_exclusive(t: Reg, n: Reg, offset: u32) -> u32 {
    0xe850_0f00 | n.at(16) | t.at(12) | (offset / 4)
}

/// `failed` becomes 0 if it stored.
pub const fn store_exclusive(failed: Reg, t: Reg, n: Reg, offset: u32) -> u32 {
    0xe840_0000 | n.at(16) | t.at(12) | failed.at(8) | (offset / 4)
}
