//! NOR flash with Intel's command set, on a 32-bit bus: one chip, or two or four side by side.
//!
//! Each chip has a lane of the bus and a state machine of its own, so a command is repeated in every
//! lane, and is done when every lane says so. While one runs, the whole chip shows its status in
//! place of its data, so the caller's code must not lie in this flash. The geometry comes from the
//! chip's own table, the Common Flash Interface (JESD68).

use crate::registers::Registers;
use embedded_hal::delay::DelayNs;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

const WORD: usize = size_of::<u32>();

const ERASE_BLOCK: u32 = 0x20;
const CLEAR_STATUS: u32 = 0x50;
const CHANGE_LOCK: u32 = 0x60;
const QUERY: u32 = 0x98;
/// Also "unlock", after [`CHANGE_LOCK`].
const CONFIRM: u32 = 0xd0;
const WRITE_TO_BUFFER: u32 = 0xe8;
const READ_ARRAY: u32 = 0xff;

const READY: u32 = 1 << 7;
/// Erasing failed, programming failed, the voltage was low, the block is locked.
const FAILURES: u32 = 1 << 5 | 1 << 4 | 1 << 3 | 1 << 1;

/// Places in the query table, in words.
const QUERY_ADDRESS: usize = 0x55;
const SIGNATURE: usize = 0x10;
const COMMAND_SET: usize = 0x13;
const EXTENDED_TABLE: usize = 0x15;
const LOG2_CHIP_BYTES: usize = 0x27;
const LOG2_BUFFER_BYTES: usize = 0x2a;
const REGION_COUNT: usize = 0x2c;
const BLOCK_UNITS: usize = 0x2f;
/// From the start of the extended table.
const FEATURES: usize = 5;

const INTEL_EXTENDED: u32 = 1;
/// Such blocks are all locked at power-up. On other chips "unlock" would clear every block's lock.
const INSTANT_LOCKING: u32 = 1 << 5;

/// Data sheets allow a block about 5 s to erase, and a buffer far less to program.
const POLL_US: u32 = 10;
const POLLS: u32 = 1_000_000;

#[derive(Clone, Copy)]
struct Geometry {
    /// A one at the bottom of each chip's lane.
    lanes: u32,
    buffer_bytes: u16,
    starts_locked: bool,
    block_bytes: u32,
}

/// `BLOCK` is what users erase at once: a multiple of the block of any chip that the board may have.
pub struct Cfi<D, const BLOCK: usize> {
    array: Registers<u32>,
    bytes: usize,
    geometry: Geometry,
    delay: D,
}

impl<D: DelayNs, const BLOCK: usize> Cfi<D, BLOCK> {
    /// Gives nothing unless there are `bytes` of flash with a write buffer and blocks of one size.
    pub fn probe(array: Registers<u32>, bytes: usize, delay: D) -> Option<Self> {
        const EVERY_LANE: u32 = 0x0101_0101;
        array.at(QUERY_ADDRESS * WORD).write(QUERY * EVERY_LANE);
        let geometry = Self::read_table(array, bytes);
        array.at(QUERY_ADDRESS * WORD).write(READ_ARRAY * EVERY_LANE);
        Some(Cfi { array, bytes, geometry: geometry?, delay })
    }

    fn read_table(array: Registers<u32>, bytes: usize) -> Option<Geometry> {
        let byte = |at: usize| array.at(at * WORD).read() & 0xff;
        let pair = |at: usize| byte(at) | byte(at + 1) << 8;
        let is_signed = |lanes: &u32| {
            let mut letters = (SIGNATURE..).zip(*b"QRY");
            letters.all(|(at, letter)| array.at(at * WORD).read() == lanes * u32::from(letter))
        };
        let lanes = [1, 0x0001_0001, 0x0101_0101].into_iter().find(is_signed)?;
        let chips = lanes.count_ones();
        let geometry = Geometry {
            lanes,
            // The count of words has to fit in a lane of eight bits.
            buffer_bytes: (chips << pair(LOG2_BUFFER_BYTES).min(10)).min(1024) as u16,
            starts_locked: byte(pair(EXTENDED_TABLE) as usize + FEATURES) & INSTANT_LOCKING != 0,
            block_bytes: chips * pair(BLOCK_UNITS) * 256,
        };
        (pair(COMMAND_SET) == INTEL_EXTENDED
            && pair(LOG2_BUFFER_BYTES) >= 2
            && byte(REGION_COUNT) == 1
            && (BLOCK as u32).is_multiple_of(geometry.block_bytes)
            && u64::from(chips) << byte(LOG2_CHIP_BYTES).min(32) >= bytes as u64)
            .then_some(geometry)
    }

    /// What [`Cfi::resume`] needs. Loaders in the field give it, so its form never changes.
    pub fn state(&self) -> [u32; 3] {
        let Geometry { lanes, buffer_bytes, starts_locked, block_bytes } = self.geometry;
        [lanes, u32::from(buffer_bytes) | u32::from(starts_locked) << 16, block_bytes]
    }

    /// Takes over from the loader. It needs no access to the start of the chip, which has the table.
    pub fn resume(array: Registers<u32>, bytes: usize, delay: D, state: [u32; 3]) -> Self {
        let [lanes, buffer, block_bytes] = state;
        let (buffer_bytes, starts_locked) = (buffer as u16, buffer >> 16 != 0);
        Cfi {
            array,
            bytes,
            geometry: Geometry { lanes, buffer_bytes, starts_locked, block_bytes },
            delay,
        }
    }

    fn command(&self, at: usize, value: u32) {
        self.array.at(at).write(value * self.geometry.lanes);
    }

    /// Waits until every chip is ready, and looks at how it has gone.
    fn finish(&mut self, at: usize) -> Result<(), NorFlashErrorKind> {
        let lanes = self.geometry.lanes;
        for _ in 0..POLLS {
            let status = self.array.at(at).read();
            if status & (READY * lanes) == READY * lanes {
                return (status & (FAILURES * lanes) == 0)
                    .then_some(())
                    .ok_or(NorFlashErrorKind::Other);
            }
            self.delay.delay_us(POLL_US);
        }
        Err(NorFlashErrorKind::Other)
    }

    fn unlock(&mut self, at: usize) {
        if self.geometry.starts_locked {
            self.command(at, CHANGE_LOCK);
            self.command(at, CONFIRM);
        }
    }

    /// Runs `steps`, and leaves the flash readable whatever comes of them.
    fn change(
        &mut self,
        at: usize,
        steps: impl FnOnce(&mut Self) -> Result<(), NorFlashErrorKind>,
    ) -> Result<(), NorFlashErrorKind> {
        self.command(at, CLEAR_STATUS);
        let result = steps(self);
        self.command(at, READ_ARRAY);
        result
    }

    /// `words` lie within one buffer's range of addresses.
    fn program(&mut self, at: usize, words: &[[u8; WORD]]) -> Result<(), NorFlashErrorKind> {
        self.unlock(at);
        // The last operation has ended, so the buffer is free at the first request.
        self.command(at, WRITE_TO_BUFFER);
        self.finish(at)?;
        self.command(at, words.len() as u32 - 1);
        for (index, &word) in words.iter().enumerate() {
            self.array.at(at + index * WORD).write(u32::from_ne_bytes(word));
        }
        self.command(at, CONFIRM);
        self.finish(at)
    }
}

impl<D, const BLOCK: usize> ErrorType for Cfi<D, BLOCK> {
    type Error = NorFlashErrorKind;
}

impl<D, const BLOCK: usize> ReadNorFlash for Cfi<D, BLOCK> {
    const READ_SIZE: usize = WORD;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len())?;
        for (index, word) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            *word = self.array.at(offset as usize + index * WORD).read().to_ne_bytes();
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.bytes
    }
}

impl<D: DelayNs, const BLOCK: usize> NorFlash for Cfi<D, BLOCK> {
    const WRITE_SIZE: usize = WORD;
    const ERASE_SIZE: usize = BLOCK;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to)?;
        (from as usize..to as usize).step_by(self.geometry.block_bytes as usize).try_for_each(
            |at| {
                self.change(at, |flash| {
                    flash.unlock(at);
                    flash.command(at, ERASE_BLOCK);
                    flash.command(at, CONFIRM);
                    flash.finish(at)
                })
            },
        )
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len())?;
        let (mut at, mut words) = (offset as usize, bytes.as_chunks().0);
        if words.is_empty() {
            return Ok(());
        }
        let buffer_bytes = usize::from(self.geometry.buffer_bytes);
        self.change(at, |flash| {
            while !words.is_empty() {
                let room = (buffer_bytes - at % buffer_bytes) / WORD;
                let (now, later) = words.split_at(room.min(words.len()));
                flash.program(at, now)?;
                (at, words) = (at + now.len() * WORD, later);
            }
            Ok(())
        })
    }
}
