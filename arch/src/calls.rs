//! The instructions of an inline cache: its call, and the stubs that the call may point to.
//!
//! These are pure functions that build on any host. [`crate::Cpu`] stores and flushes their words.

use crate::{aarch64, mips64, thumb2};
use ibrik_image::{Address, Isa};

/// Where a monomorphic stub lies, what it tests for, and where it goes.
#[derive(Clone, Copy, Debug)]
pub struct Monomorphic {
    pub at: Address,
    pub class: Address,
    pub target: Address,
    /// The first instruction of the target, which the stub may run in its place.
    pub target_word: u32,
    pub miss_handler: Address,
}

/// A few words of code.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    words: [u32; 9],
    length: usize,
}

impl Words {
    pub(crate) fn new<const N: usize>(code: [u32; N]) -> Words {
        let mut words = [0; _];
        words[..N].copy_from_slice(&code);
        Words { words, length: N }
    }

    pub fn as_slice(&self) -> &[u32] {
        &self.words[..self.length]
    }
}

impl Monomorphic {
    /// The only instruction that can trap is the first, the load of the receiver's class.
    #[inline]
    pub fn encode(self, isa: Isa) -> Words {
        match isa {
            Isa::Aarch64 => aarch64::calls::monomorphic(self),
            Isa::Mips64 => mips64::calls::monomorphic(self),
            Isa::Thumb2Single | Isa::Thumb2Double => thumb2::calls::monomorphic(self),
        }
    }
}

/// The call instruction that returns to `return_address`.
pub fn site(isa: Isa, return_address: Address) -> Address {
    match isa {
        Isa::Aarch64 => return_address - 4,
        Isa::Mips64 => return_address - 8, // past the delay slot
        Isa::Thumb2Single | Isa::Thumb2Double => isa.instruction_at(return_address) - 4,
    }
}

#[inline]
pub fn encode_call(isa: Isa, site: Address, target: Address) -> u32 {
    match isa {
        Isa::Aarch64 => aarch64::encode::bl(distance(site, target)),
        Isa::Mips64 => mips64::encode::jal(target.0),
        Isa::Thumb2Single | Isa::Thumb2Double => {
            thumb2::encode::in_memory(thumb2::encode::bl(distance(site + 4, target)))
        }
    }
}

/// Where `word` goes if it lies at `site`; `None` if it is no direct call.
#[inline]
pub fn decode_call(isa: Isa, site: Address, word: u32) -> Option<Address> {
    match isa {
        Isa::Aarch64 => aarch64::encode::bl_offset(word).map(|by| site.0.wrapping_add_signed(by)),
        Isa::Mips64 => mips64::encode::jal_target(word, site.0),
        Isa::Thumb2Single | Isa::Thumb2Double => {
            let offset = thumb2::encode::bl_offset(thumb2::encode::in_memory(word));
            offset.map(|by| (site.0 + 4).wrapping_add_signed(by))
        }
    }
    .map(Address)
}

pub(crate) fn distance(from: Address, to: Address) -> i32 {
    to.0.wrapping_sub(from.0) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_decodes_to_its_target_in_both_directions() {
        for isa in Isa::ALL {
            let low = Address(0x8020_0010);
            let high = Address(if isa.is_thumb() { 0x8112_3456 } else { 0x8712_3454 });
            for (site, target) in [(low, high), (high, low)] {
                assert_eq!(decode_call(isa, site, encode_call(isa, site, target)), Some(target));
            }
        }
    }
}
