//! The FPU's instructions. Register `n` is `d<n>`, or for a `float` its lower half, `s<2n>`.

use super::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single = 0,
    Double = 1 << 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum FloatBinary {
    Vmul = 0xee20_0a00,
    Vadd = 0xee30_0a00,
    Vsub = 0xee30_0a40,
    Vdiv = 0xee80_0a00,
}

pub const fn float_binary(op: FloatBinary, p: Precision, d: Reg, n: Reg, m: Reg) -> u32 {
    op as u32 | p as u32 | n.at(16) | d.at(12) | m.at(0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum FloatUnary {
    Vmov = 0xeeb0_0a40,
    Vabs = 0xeeb0_0ac0,
    Vneg = 0xeeb1_0a40,
    Vsqrt = 0xeeb1_0ac0,
    /// Of `d` with `m`.
    Vcmp = 0xeeb4_0a40,
    /// From the given precision to the other.
    ToOtherPrecision = 0xeeb7_0ac0,
    /// The `int` is in a single's register. Towards it, they cut and saturate, and make 0 of NaN.
    FromInt = 0xeeb8_0ac0,
    ToInt = 0xeebd_0ac0,
    /// These three need FPv5.
    Vrintn = 0xfeb9_0a40,
    Vrintp = 0xfeba_0a40,
    Vrintm = 0xfebb_0a40,
}

pub const fn float_unary(op: FloatUnary, p: Precision, d: Reg, m: Reg) -> u32 {
    op as u32 | p as u32 | d.at(12) | m.at(0)
}

pub const fn float_compare_zero(p: Precision, d: Reg) -> u32 {
    0xeeb5_0a40 | p as u32 | d.at(12)
}

/// `vmrs`: makes the outcome of a comparison the processor's flags.
pub const FLOAT_FLAGS: u32 = 0xeef1_fa10;

/// One instruction that makes the number with these bits, if any does.
pub fn float_immediate(p: Precision, d: Reg, bits: u64) -> Option<u32> {
    let (width, exponent) = if p == Precision::Double { (64, 11) } else { (32, 8) };
    // A sign, an exponent from -3 to 4, and four bits of fraction.
    let unused = width - exponent - 5;
    let power = (bits >> (unused + 4)) as u32 & ((1 << exponent) - 1);
    let bias = (1 << (exponent - 1)) - 1;
    let byte = ((bits >> (width - 1)) as u32) << 7 | (bits >> unused) as u32 & 0x7f;
    (bits.trailing_zeros() >= unused && (bias - 3..=bias + 4).contains(&power))
        .then_some(0xeeb0_0a00 | p as u32 | (byte >> 4) << 16 | d.at(12) | byte & 15)
}

pub const fn float_of_bits(n: Reg, t: Reg) -> u32 {
    0xee00_0a10 | n.at(16) | t.at(12)
}

pub const fn double_of_bits(m: Reg, [low, high]: [Reg; 2]) -> u32 {
    0xec40_0b10 | high.at(16) | low.at(12) | m.at(0)
}

/// The lower or the upper half of `n`.
pub const fn bits_of_float(t: Reg, n: Reg, is_upper: bool) -> u32 {
    0xee10_0a10 | n.at(16) | t.at(12) | (is_upper as u32) << 7
}

pub const fn float_memory_reaches(offset: i32) -> bool {
    offset % 4 == 0 && offset.unsigned_abs() < 1024
}

/// `vldr` or `vstr`, whose address is a multiple of 4.
pub const fn float_memory(is_load: bool, p: Precision, d: Reg, n: Reg, offset: i32) -> u32 {
    let distance = ((offset >= 0) as u32) << 23 | (offset.unsigned_abs() / 4);
    0xed00_0a00 | (is_load as u32) << 20 | p as u32 | n.at(16) | d.at(12) | distance
}
