//! The seed that a boot loader leaves for a board with no generator of its own.
//!
//! It is new at each reset, and is given out once. Java stretches it (`ibrik.security.Entropy`).

use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};

/// A shorter seed is no seed.
pub const SEED_BYTES: usize = 32;

pub struct BootSeed {
    bytes: [AtomicU8; SEED_BYTES],
    is_present: AtomicBool,
}

/// It is kept before the caches are on, so with plain stores. Java's lock orders those who take it.
pub static BOOT_SEED: BootSeed = BootSeed::none();

impl BootSeed {
    const fn none() -> BootSeed {
        BootSeed {
            bytes: [const { AtomicU8::new(0) }; SEED_BYTES],
            is_present: AtomicBool::new(false),
        }
    }

    /// Zeros are what is left of a seed that an earlier stage has taken.
    pub fn keep(&self, seed: &[u8]) {
        if let Some(seed) = seed.first_chunk::<SEED_BYTES>().filter(|it| it.iter().any(|&b| b != 0))
        {
            self.bytes.iter().zip(seed).for_each(|(place, &byte)| place.store(byte, Relaxed));
            self.is_present.store(true, Relaxed);
        }
    }

    /// As `Drivers::entropy`. No copy stays behind.
    pub fn take(&self, room: &mut [u8]) -> Option<usize> {
        let room = room.get_mut(..SEED_BYTES).filter(|_| self.is_present.load(Relaxed))?;
        self.is_present.store(false, Relaxed);
        for (place, byte) in room.iter_mut().zip(&self.bytes) {
            *place = byte.load(Relaxed);
            byte.store(0, Relaxed);
        }
        Some(SEED_BYTES)
    }
}

/// The variable `rngseed` of a YAMON environment, whose `table` has the addresses of names and values
/// by turns, up to a null. All lie in `memory`, which starts at `base`. A false table gives `None`.
pub fn in_environment(memory: &[u8], base: u32, table: u32) -> Option<[u8; SEED_BYTES]> {
    let from = |address: u32| memory.get(address.checked_sub(base)? as usize..);
    let words = from(table)?.as_chunks().0.iter();
    let mut texts = words.map_while(|&word| from(u32::from_le_bytes(word)));
    let mut variables = core::iter::from_fn(|| texts.next().zip(texts.next()));
    let (_, value) = variables.find(|(name, _)| name.starts_with(b"rngseed\0"))?;
    let mut digits = value.iter().map_while(|&digit| char::from(digit).to_digit(16));
    let mut seed = [0; SEED_BYTES];
    for byte in &mut seed {
        *byte = (digits.next()? << 4 | digits.next()?) as u8;
    }
    Some(seed)
}

#[cfg(test)]
mod tests {
    extern crate std;
    use super::*;
    use std::vec::Vec;

    #[test]
    fn a_seed_is_given_once_and_a_poor_one_never() {
        let (seed, mut room) = (BootSeed::none(), [0; 40]);
        seed.keep(&[7; SEED_BYTES - 1]);
        seed.keep(&[0; SEED_BYTES]);
        assert_eq!(seed.take(&mut room), None);
        seed.keep(&[7; 64]);
        assert_eq!((seed.take(&mut room), room[31], room[32]), (Some(SEED_BYTES), 7, 0));
        assert_eq!(seed.take(&mut room), None);
    }

    #[test]
    fn only_a_whole_seed_in_a_sound_environment_counts() {
        let table = [120u32, 128, 132, 140, 0].map(u32::to_le_bytes);
        let mut memory = Vec::from(table.as_flattened());
        memory.extend(b"memsize\0all\0rngseed\0");
        memory.extend(b"a5".repeat(SEED_BYTES));
        assert_eq!(in_environment(&memory, 100, 100), Some([0xa5; SEED_BYTES]));
        assert_eq!(in_environment(&memory[..memory.len() - 1], 100, 100), None);
        for table in [0, 101, 104, 116, u32::MAX] {
            assert_eq!(in_environment(&memory, 100, table), None);
        }
    }
}
