//! A NOR flash whose power fails in the middle of a chosen operation.

use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use fastrand::Rng;
use ibrik_loader::Layout;
use ibrik_loader::slots::Slots;

/// What one program operation covers, like a chip's write buffer.
const PAGE_BYTES: usize = 256;

pub const LAYOUT: Layout = Layout::new(4096, 3 * 4096, 8 * 4096);

/// What is left of the operation during which the power fails.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    Nothing,
    Everything,
    FirstHalf,
    /// In the block of a trailer, this spares the header and hits the marks.
    LastThreeSectors,
    SomeBits,
    /// As a card may leave a sector.
    Garbage,
}

impl Tear {
    pub const ALL: [Tear; 6] = {
        use Tear::*;
        [Nothing, Everything, FirstHalf, LastThreeSectors, SomeBits, Garbage]
    };
}

#[derive(Clone)]
pub struct Flash<const BLOCK: usize> {
    pub bytes: Vec<u8>,
    /// How many more operations end well, and how the one after them does.
    fuse: Option<(usize, Tear)>,
    is_off: bool,
    /// Writes are accepted and forgotten, as by a worn-out card.
    pub is_worn_out: bool,
}

impl<const BLOCK: usize> Flash<BLOCK> {
    pub fn new() -> Self {
        let mut bytes = vec![0xff; LAYOUT.data.end() as usize];
        bytes[..512].copy_from_slice(&LAYOUT.to_sector());
        bytes[LAYOUT.data.start as usize..].fill(0x5a);
        Flash { bytes, fuse: None, is_off: false, is_worn_out: false }
    }

    pub fn slots(&mut self) -> Option<Slots<&mut Self>> {
        Slots::open(self, 0)
    }

    pub fn fail_after(&mut self, operations: usize, tear: Tear) {
        self.fuse = Some((operations, tear));
    }

    /// Says whether it had failed.
    pub fn restore_power(&mut self) -> bool {
        self.fuse = None;
        std::mem::take(&mut self.is_off)
    }

    fn operate(&mut self, start: usize, goal: &[u8]) -> Result<(), NorFlashErrorKind> {
        assert!((4096..LAYOUT.data.start as usize).contains(&start), "{start} is in no slot");
        let tear = match &mut self.fuse {
            _ if self.is_off || self.is_worn_out => Tear::Nothing,
            Some((0, tear)) => {
                self.is_off = true;
                *tear
            }
            fuse => {
                fuse.iter_mut().for_each(|(left, _)| *left -= 1);
                Tear::Everything
            }
        };
        let mut rng = Rng::with_seed(start as u64);
        for (at, (cell, &new)) in self.bytes[start..].iter_mut().zip(goal).enumerate() {
            *cell = match tear {
                Tear::Everything => new,
                Tear::FirstHalf if at < goal.len() / 2 => new,
                Tear::LastThreeSectors if at + 3 * 512 >= goal.len() => new,
                Tear::SomeBits => *cell ^ ((*cell ^ new) & rng.u8(..)),
                Tear::Garbage => rng.u8(..),
                _ => *cell,
            };
        }
        if self.is_off { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

impl<const BLOCK: usize> ErrorType for Flash<BLOCK> {
    type Error = NorFlashErrorKind;
}

impl<const BLOCK: usize> ReadNorFlash for Flash<BLOCK> {
    const READ_SIZE: usize = 512;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).unwrap();
        bytes.copy_from_slice(&self.bytes[offset as usize..][..bytes.len()]);
        if self.is_off { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }

    fn capacity(&self) -> usize {
        self.bytes.len()
    }
}

impl<const BLOCK: usize> NorFlash for Flash<BLOCK> {
    const WRITE_SIZE: usize = 512;
    const ERASE_SIZE: usize = BLOCK;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).unwrap();
        // The trait promises no order, and this is the dangerous one.
        let mut blocks = (from as usize..to as usize).step_by(BLOCK).rev();
        blocks.try_for_each(|block| self.operate(block, &[0xff; BLOCK]))
    }

    /// Programming can only clear bits.
    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).unwrap();
        let mut pages = (offset as usize..).step_by(PAGE_BYTES).zip(bytes.chunks(PAGE_BYTES));
        pages.try_for_each(|(start, page)| {
            let goal: Vec<u8> = page.iter().zip(&self.bytes[start..]).map(|(a, b)| a & b).collect();
            self.operate(start, &goal)
        })
    }
}
