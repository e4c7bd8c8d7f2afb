//! Numbers of seven bits a byte, the lowest first. The top bit says that another byte follows.

use crate::{Address, Memory};

const MORE: u8 = 0x80;
pub const BITS: u32 = 7;
pub const MAX_BYTES: usize = 5;

pub fn encode(mut value: u32, mut put: impl FnMut(u8)) {
    while value >= MORE.into() {
        put(value as u8 | MORE);
        value >>= BITS;
    }
    put(value as u8);
}

/// A set of small numbers, ascending, as one number of any length.
pub fn encode_set(members: impl IntoIterator<Item = u32>, mut put: impl FnMut(u8)) {
    let (mut byte, mut first) = (0, 0);
    for member in members {
        while member >= first + BITS {
            put(byte | MORE);
            (byte, first) = (0, first + BITS);
        }
        byte |= 1 << (member - first);
    }
    put(byte);
}

/// Interleaves negative numbers with the others, so that both are short near zero.
pub const fn fold_sign(value: i32) -> u32 {
    (value << 1 ^ value >> 31) as u32
}

pub const fn unfold_sign(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

/// Where the next number starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reader(pub Address);

impl Reader {
    /// Seven bits, and whether more follow.
    #[inline(always)]
    pub fn group(&mut self, memory: &impl Memory) -> (u32, bool) {
        let byte: u8 = memory.read(self.0);
        self.0 += 1;
        ((byte & !MORE).into(), byte & MORE != 0)
    }

    /// Bits beyond 32 are passed over.
    pub fn next(&mut self, memory: &impl Memory) -> u32 {
        let (mut value, mut shift) = (0, 0);
        loop {
            let (bits, has_more) = self.group(memory);
            value |= bits.unbounded_shl(shift);
            shift += BITS;
            if !has_more {
                return value;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Arena;

    #[test]
    fn numbers_of_every_length_come_back() {
        for value in (0..32).flat_map(|bit| [1 << bit, (1 << bit) - 1, !0 << bit]) {
            let mut memory = Arena::new(Address(8));
            encode(value, |byte| _ = memory.push(byte));
            let mut reader = Reader(Address(8));
            assert_eq!((reader.next(&memory), reader.0), (value, memory.end()));
            assert!(memory.span().bytes as usize <= MAX_BYTES);
            assert_eq!(unfold_sign(fold_sign(value as i32)), value as i32);
        }
    }
}
