//! Conditions, and the instructions that transfer control.

use super::{LR, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

impl Cond {
    pub const fn from_code(code: u32) -> Option<Cond> {
        use Cond::*;
        let all = [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le];
        if (code as usize) < all.len() { Some(all[code as usize]) } else { None }
    }

    pub const fn inverse(self) -> Cond {
        Cond::from_code(self as u32 ^ 1).expect("conditions come in pairs")
    }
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

/// The first condition of an `it`, and how many instructions it governs.
pub fn if_then_of(instruction: u32) -> Option<(Cond, usize)> {
    let cond = Cond::from_code(instruction >> 4 & 15);
    let cond = cond.filter(|_| instruction >> 8 == 0xbf && instruction & 15 != 0)?;
    Some((cond, 4 - instruction.trailing_zeros() as usize))
}

/// A branch to an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    /// `cbz` or, for `true`, `cbnz`, of a low register. It goes only forwards.
    Zero(bool, Reg),
    Narrow(Option<Cond>),
    Wide(Option<Cond>),
    Call,
}

impl Branch {
    pub const fn reaches(self, offset: i32) -> bool {
        let bits = match self {
            Branch::Zero(..) => return offset >= 0 && offset < 128,
            Branch::Narrow(Some(_)) => 8,
            Branch::Narrow(None) => 11,
            Branch::Wide(Some(_)) => 20,
            Branch::Wide(None) | Branch::Call => 24,
        };
        offset >> bits == offset >> 31
    }

    pub const fn encode(self, offset: i32) -> u32 {
        let (bits, sign) = (offset as u32, offset as u32 >> 31);
        match self {
            Branch::Zero(is_nonzero, n) => {
                let distance = (bits >> 6) << 9 | (bits >> 1 & 31) << 3;
                0xb100 | (is_nonzero as u32) << 11 | distance | n.at(0)
            }
            Branch::Narrow(Some(cond)) => 0xd000 | (cond as u32) << 8 | bits >> 1 & 0xff,
            Branch::Narrow(None) => 0xe000 | bits >> 1 & 0x7ff,
            Branch::Wide(Some(cond)) => {
                let upper = sign << 26 | (cond as u32) << 22 | (bits >> 12 & 63) << 16;
                let middle = (bits >> 18 & 1) << 13 | (bits >> 19 & 1) << 11;
                0xf000_8000 | upper | middle | bits >> 1 & 0x7ff
            }
            Branch::Wide(None) | Branch::Call => {
                let upper = sign << 26 | (bits >> 12 & 0x3ff) << 16;
                let middle = (!(bits >> 23 ^ sign) & 1) << 13 | (!(bits >> 22 ^ sign) & 1) << 11;
                self.opcode() | upper | middle | bits >> 1 & 0x7ff
            }
        }
    }

    /// With all the bits of the offset clear, which is not how the longest two say zero.
    pub const fn opcode(self) -> u32 {
        match self {
            Branch::Wide(None) => 0xf000_9000,
            Branch::Call => 0xf000_d000,
            _ => self.encode(0),
        }
    }

    /// What `word` is, and its offset.
    pub fn decode(word: u32) -> Option<(Branch, i32)> {
        let extend = |bits: u32, width: u32| (bits << (32 - width)) as i32 >> (32 - width);
        let bit = |number: u32| word >> number & 1;
        let lower = (word & 0x7ff) << 1;
        Some(match word {
            _ if word & !0xaff == 0xb100 => {
                let offset = bit(9) << 6 | (word >> 3 & 31) << 1;
                (Branch::Zero(bit(11) != 0, Reg(word as u8 & 7)), offset as i32)
            }
            0xd000..0xe000 => {
                (Branch::Narrow(Some(Cond::from_code(word >> 8 & 15)?)), extend(lower, 9))
            }
            0xe000..0xe800 => (Branch::Narrow(None), extend(lower, 12)),
            _ if word & 0xf800_d000 == 0xf000_8000 => {
                let upper = bit(26) << 20 | bit(11) << 19 | bit(13) << 18 | (word >> 16 & 63) << 12;
                (Branch::Wide(Some(Cond::from_code(word >> 22 & 15)?)), extend(upper | lower, 21))
            }
            _ if word & 0xf800_9000 == 0xf000_9000 => {
                let [i1, i2] = [13, 11].map(|number| 1 ^ bit(number) ^ bit(26));
                let upper = bit(26) << 24 | i1 << 23 | i2 << 22 | (word >> 16 & 0x3ff) << 12;
                let branch = if bit(14) != 0 { Branch::Call } else { Branch::Wide(None) };
                (branch, extend(upper | lower, 25))
            }
            _ => return None,
        })
    }
}

pub const fn bl(offset: i32) -> u32 {
    Branch::Call.encode(offset)
}

/// The offset of `word`, if it is a `bl`.
pub fn bl_offset(word: u32) -> Option<i32> {
    Branch::decode(word).and_then(|(branch, offset)| (branch == Branch::Call).then_some(offset))
}

pub const fn bx(m: Reg) -> u32 {
    0x4700 | m.at(3)
}

pub const fn blx(m: Reg) -> u32 {
    0x4780 | m.at(3)
}

pub const RETURN: u32 = bx(LR);

/// `tbb` or `tbh`, whose table of entries of 1 or 2 bytes follows it.
pub const fn table_branch(entry_bytes: u32, index: Reg) -> u32 {
    0xe8df_f000 | (entry_bytes - 1) << 4 | index.at(0)
}
