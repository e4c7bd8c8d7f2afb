//! Just enough of PCI to reach a card in a known slot, on a bus that no boot loader has set up.

use super::Block;
use crate::Error;

const IDENTITY: usize = 0x00;
const COMMAND: usize = 0x04;
const FIRST_ADDRESS: usize = 0x10;

/// Both I/O and memory accesses. Its interrupt pin is on unless a bit says otherwise.
const RESPOND: u32 = 0x3;

/// The device's number above the vendor's.
pub const QEMU_SERIAL: u32 = 0x0002_1b36;
pub const I6300ESB: u32 = 0x25ab_8086;

/// Where a slot of bus 0 lies in the configuration space of PCI Express.
pub const fn configuration_offset(slot: u32) -> u32 {
    slot << 15
}

/// Puts a card's first range at `address` of the bus, if it is the card that was expected.
pub fn enable(configuration: &impl Block, identity: u32, address: u32) -> Result<(), Error> {
    if configuration.read(IDENTITY) != identity {
        return Err(Error::NoSuchDevice);
    }
    configuration.write(FIRST_ADDRESS, address);
    configuration.store(COMMAND, 2, RESPOND);
    Ok(())
}
