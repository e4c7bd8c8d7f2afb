//! The random number generator of the BCM2835 family. The manual leaves it out, so its registers are
//! as Linux's driver uses them.

use crate::registers::Registers;

const CONTROL: usize = 0x0;
const STATUS: usize = 0x4;
const DATA: usize = 0x8;

const ENABLE: u32 = 1;
/// Written to the status: how much of its first output it throws away.
const WARM_UP: u32 = 0x4_0000;
/// The status has the number of words that are ready in its top byte.
const READY_SHIFT: u32 = 24;

pub struct BcmRng(pub Registers<u32>);

impl BcmRng {
    /// Starts it if need be, and gives the number of bytes that were ready.
    pub fn read(&self, room: &mut [u8]) -> usize {
        if self.0.at(CONTROL).read() & ENABLE == 0 {
            self.0.at(STATUS).write(WARM_UP);
            self.0.at(CONTROL).write(ENABLE);
        }
        let mut count = 0;
        for word in room.chunks_mut(4) {
            if self.0.at(STATUS).read() >> READY_SHIFT == 0 {
                break;
            }
            word.copy_from_slice(&self.0.at(DATA).read().to_le_bytes()[..word.len()]);
            count += word.len();
        }
        count
    }
}
