//! The generator of true random numbers. It needs the PLL's 48 MHz output.

use crate::drivers::Block;

const CR: usize = 0x00;
const SR: usize = 0x04;
const DR: usize = 0x08;

const RNGEN: u32 = 1 << 2;
const DRDY: u32 = 1 << 0;
/// `CECS` and `SECS`: its clock is too slow, or its noise has stuck.
const BROKEN: u32 = 0b110;

/// Fills as much of `room` as is ready, and says how much. `None` if the generator does not work.
pub fn read(block: &impl Block, room: &mut [u8]) -> Option<usize> {
    block.write(CR, RNGEN);
    let mut count = 0;
    for place in room.chunks_mut(4) {
        match block.read(SR) {
            status if status & BROKEN != 0 || block.read(CR) & RNGEN == 0 => {
                // Switching it off and on again is the cure for stuck noise.
                block.write(CR, 0);
                return None;
            }
            status if status & DRDY == 0 => break,
            _ => place.copy_from_slice(&block.read(DR).to_le_bytes()[..place.len()]),
        }
        count += place.len();
    }
    Some(count)
}
