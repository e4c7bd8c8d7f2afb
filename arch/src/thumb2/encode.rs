//! Encoders for Thumb-2.
//!
//! An instruction is written as the manual writes it: a narrow one is below `0x1_0000`, and a wide
//! one has its first halfword on top. Offsets count from the instruction's address plus 4.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

pub const THREAD: Reg = Reg(9);
pub const SCRATCH_B: Reg = Reg(11);
pub const SCRATCH_A: Reg = Reg(12);
pub const SP: Reg = Reg(13);
pub const LR: Reg = Reg(14);
pub const PC: Reg = Reg(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Eq,
    Ne,
}

pub const BREAKPOINT: u32 = 0xbe00;

/// The bytes of the instruction that starts with this halfword.
pub const fn length(first: u16) -> u32 {
    if first >> 11 >= 0b11101 { 4 } else { 2 }
}

/// A wide instruction as a little-endian word.
pub const fn in_memory(wide: u32) -> u32 {
    wide.rotate_left(16)
}

pub const fn load_word(t: Reg, n: Reg, offset: u32) -> u32 {
    0xf8d0_0000 | (n.0 as u32) << 16 | (t.0 as u32) << 12 | offset
}

pub const fn load_literal(t: Reg, offset: u32) -> u32 {
    load_word(t, PC, offset)
}

pub const fn compare_any(n: Reg, m: Reg) -> u32 {
    0x4500 | (n.0 as u32 & 8) << 4 | (m.0 as u32) << 3 | n.0 as u32 & 7
}

/// `it`: the next instruction runs if `cond` holds, and each further one if that is as `then` says.
pub const fn if_then(cond: Cond, then: &[bool]) -> u32 {
    let (mut mask, mut at) = (8 >> then.len(), 0);
    while at < then.len() {
        mask |= (cond as u32 & 1 ^ !then[at] as u32) << (3 - at);
        at += 1;
    }
    0xbf00 | (cond as u32) << 4 | mask
}

pub const fn bl(offset: i32) -> u32 {
    let (bits, sign) = (offset as u32, offset as u32 >> 31);
    let (j1, j2) = (!(bits >> 23 ^ sign) & 1, !(bits >> 22 ^ sign) & 1);
    0xf000_d000 | sign << 26 | (bits >> 12 & 0x3ff) << 16 | j1 << 13 | j2 << 11 | bits >> 1 & 0x7ff
}

/// The offset of `word`, if it is a `bl`.
pub const fn bl_offset(word: u32) -> Option<i32> {
    if word & 0xf800_d000 != 0xf000_d000 {
        return None;
    }
    let sign = word >> 26 & 1;
    let (i1, i2) = (!(word >> 13 ^ sign) & 1, !(word >> 11 ^ sign) & 1);
    let bits = sign << 24 | i1 << 23 | i2 << 22 | (word >> 16 & 0x3ff) << 12 | (word & 0x7ff) << 1;
    Some((bits << 7) as i32 >> 7)
}
