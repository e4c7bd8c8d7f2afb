//! Advanced SIMD instructions as words, by the encoding classes of the Arm ARM, section C4.1.
//!
//! All work on whole 128-bit registers unless they say otherwise. `lane` is the base-2 logarithm of
//! the bytes in an element.

use super::encode::Reg;

/// The values hold the fields `U` and `opcode`. There is no `Mul`, `Smax` or `Smin` of 64-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Integer {
    Cmgt = 0x06, Cmge = 0x07, Sshl = 0x08, Smax = 0x0c, Smin = 0x0d, Add = 0x10, Mul = 0x13,
    Cmhi = 0x26, Cmhs = 0x27, Ushl = 0x28, Sub = 0x30, Cmeq = 0x31,
}

/// The values hold `U` and `size`. `Bsl` takes bits of `n` where `d` has ones, else of `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Bitwise { And = 0, Bic = 1, Orr = 2, Eor = 4, Bsl = 5 }

/// The values hold the upper bit of `size`, `U` and `opcode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Float {
    Fadd = 0x1a, Fcmeq = 0x1c, Fmax = 0x1e, Fmul = 0x3b, Fcmge = 0x3c, Fdiv = 0x3f, Fsub = 0x5a,
    Fmin = 0x5e, Fcmgt = 0x7c,
}

/// `Not` is for bytes only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum IntegerUnary { Abs = 0x0b, Not = 0x25, Neg = 0x2b }

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum FloatUnary {
    Frintn = 0x18, Frintm = 0x19, Scvtf = 0x1d, Fabs = 0x4f, Frintp = 0x58, Fcvtzs = 0x5b,
    Fneg = 0x6f, Fsqrt = 0x7f,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Shift { Sshr = 0x00, Shl = 0x0a, Ushr = 0x20 }

/// From all lanes to the first. There are none for 64-bit lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Across { Smaxv = 0x0a, Sminv = 0x1a, Addv = 0x1b }

const Q: u32 = 1 << 30;
const NONE: Reg = Reg(0);

const fn registers(d: Reg, n: Reg, m: Reg) -> u32 {
    d.0 as u32 | (n.0 as u32) << 5 | (m.0 as u32) << 16
}

/// Spreads the value of an operation over its fields, with `opcode` from bit `at`.
const fn opcode(op: u32, at: u32) -> u32 {
    (op >> 6) << 23 | (op >> 5 & 1) << 29 | (op & 31) << at
}

const fn size(lane: u32) -> u32 {
    assert!(lane <= 3);
    lane << 22
}

const fn float_size(lane: u32) -> u32 {
    assert!(lane == 2 || lane == 3);
    (lane & 1) << 22
}

pub const fn integer(op: Integer, lane: u32, d: Reg, n: Reg, m: Reg) -> u32 {
    assert!(lane < 3 || !matches!(op, Integer::Mul | Integer::Smax | Integer::Smin));
    0x4e20_0400 | opcode(op as u32, 11) | size(lane) | registers(d, n, m)
}

pub const fn bitwise(op: Bitwise, d: Reg, n: Reg, m: Reg) -> u32 {
    0x4e20_1c00 | (op as u32 >> 2) << 29 | size(op as u32 & 3) | registers(d, n, m)
}

pub const fn mov(d: Reg, n: Reg) -> u32 {
    bitwise(Bitwise::Orr, d, n, n)
}

pub const fn float(op: Float, lane: u32, d: Reg, n: Reg, m: Reg) -> u32 {
    0x4e20_0400 | opcode(op as u32, 11) | float_size(lane) | registers(d, n, m)
}

pub const fn integer_unary(op: IntegerUnary, lane: u32, d: Reg, n: Reg) -> u32 {
    assert!(lane == 0 || !matches!(op, IntegerUnary::Not));
    0x4e20_0800 | opcode(op as u32, 12) | size(lane) | registers(d, n, NONE)
}

pub const fn float_unary(op: FloatUnary, lane: u32, d: Reg, n: Reg) -> u32 {
    0x4e20_0800 | opcode(op as u32, 12) | float_size(lane) | registers(d, n, NONE)
}

/// The amount is above zero, and below the bits of a lane.
pub const fn shift(op: Shift, lane: u32, d: Reg, n: Reg, amount: u32) -> u32 {
    let bits = 8 << lane;
    assert!(amount > 0 && amount < bits);
    let field = if matches!(op, Shift::Shl) { bits + amount } else { 2 * bits - amount };
    0x4f00_0400 | opcode(op as u32, 11) | field << 16 | registers(d, n, NONE)
}

/// `sxtl` or `uxtl`: the lower or the upper half of `n`, in lanes twice as wide.
pub const fn widen(is_signed: bool, is_upper: bool, lane: u32, d: Reg, n: Reg) -> u32 {
    assert!(lane < 3);
    let variant = (is_upper as u32) << 30 | (!is_signed as u32) << 29;
    0x0f00_a400 | variant | 8 << lane << 16 | registers(d, n, NONE)
}

/// `uzp1`: the even lanes of `n`, then those of `m`. So it narrows lanes that are twice as wide.
pub const fn even_lanes(lane: u32, d: Reg, n: Reg, m: Reg) -> u32 {
    0x4e00_1800 | size(lane) | registers(d, n, m)
}

/// `shrn d.8b, n.8h, 4`: four bits of each byte, so that a mask fits a general register.
pub const fn nibbles(d: Reg, n: Reg) -> u32 {
    0x0f0c_8400 | registers(d, n, NONE)
}

pub const fn across(op: Across, lane: u32, d: Reg, n: Reg) -> u32 {
    assert!(lane < 3);
    0x4e30_0800 | opcode(op as u32, 12) | size(lane) | registers(d, n, NONE)
}

const fn element(lane: u32, index: u32) -> u32 {
    assert!(index < 16 >> lane);
    (2 * index + 1) << lane << 16
}

/// `dup`: the general register `n` in every lane.
pub const fn broadcast(lane: u32, d: Reg, n: Reg) -> u32 {
    0x4e00_0c00 | element(lane, 0) | registers(d, n, NONE)
}

/// `ins`: the general register `n` in one lane.
pub const fn insert(lane: u32, d: Reg, index: u32, n: Reg) -> u32 {
    0x4e00_1c00 | element(lane, index) | registers(d, n, NONE)
}

/// `umov`: one lane in the general register `d`.
pub const fn extract(lane: u32, d: Reg, n: Reg, index: u32) -> u32 {
    0x0e00_3c00 | if lane == 3 { Q } else { 0 } | element(lane, index) | registers(d, n, NONE)
}

/// Moves a power of two of bytes, up to 64, between the registers from `t` on and the address in
/// `base`, which then moves past them.
pub const fn stream(is_load: bool, bytes: u32, t: Reg, base: Reg) -> u32 {
    let form = match bytes {
        1 | 2 | 4 | 8 => 0x3c00_0400 | bytes.ilog2() << 30 | bytes << 12,
        16 => 0x4c9f_7000,
        32 => 0x4c9f_a000,
        64 => 0x4c9f_2000,
        _ => panic!("no instruction moves that many bytes"),
    };
    form | (is_load as u32) << 22 | registers(t, base, NONE)
}

/// `stp qt, qt, [base], 32`.
pub const fn store_twice(t: Reg, base: Reg) -> u32 {
    0xac81_0000 | (t.0 as u32) << 10 | registers(t, base, NONE)
}
