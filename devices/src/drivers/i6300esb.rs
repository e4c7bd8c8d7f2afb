//! The watchdog of Intel's 6300ESB. It runs through two stages, and resets after the second.

use super::{Block, pci};
use crate::Error;
use crate::channels::Watchdog;

// In the configuration space.
const SETTINGS: usize = 0x60;
const SWITCH: usize = 0x68;
/// A reset at the end, the slow clock, and no interrupt after the first stage.
const SILENT_FIRST_STAGE: u32 = 0x3;
const ENABLE: u8 = 1 << 1;

// In memory.
const STAGES: [usize; 2] = [0x00, 0x04];
const RELOAD: usize = 0x0c;
/// Each write to memory must follow these two.
const UNLOCK: [u32; 2] = [0x80, 0x86];
const FEED: u32 = 1 << 8;
const HAS_FIRED: u32 = 1 << 9;

/// 2^15 cycles of PCI's 30 ns.
const TICK_NS: u64 = 30 << 15;
const MOST_TICKS: u64 = 0xf_ffff;

pub struct I6300esb<B> {
    configuration: B,
    block: B,
    has_fired: bool,
}

impl<B: Block> I6300esb<B> {
    /// `block` is what lies at `address` of the bus.
    pub fn new(configuration: B, block: B, address: u32) -> Result<Self, Error> {
        pci::enable(&configuration, pci::I6300ESB, address)?;
        let has_fired = block.load(RELOAD, 2) & HAS_FIRED != 0;
        let watchdog = I6300esb { configuration, block, has_fired };
        // Or the next boot would see it too, whatever its cause.
        watchdog.store(RELOAD, 2, HAS_FIRED);
        Ok(watchdog)
    }

    fn store(&self, offset: usize, width: usize, value: u32) {
        UNLOCK.into_iter().for_each(|key| self.block.store(RELOAD, 2, key));
        self.block.store(offset, width, value);
    }
}

impl<B: Block> Watchdog for I6300esb<B> {
    fn start(&mut self, ns: u64) -> Result<(), Error> {
        let ticks = ns.div_ceil(2 * TICK_NS);
        if ticks > MOST_TICKS {
            return Err(Error::Unsupported);
        }
        self.configuration.store(SETTINGS, 2, SILENT_FIRST_STAGE);
        STAGES.into_iter().for_each(|stage| self.store(stage, 4, ticks as u32));
        self.feed();
        self.configuration.write_byte(SWITCH, ENABLE);
        Ok(())
    }

    fn feed(&mut self) {
        self.store(RELOAD, 2, FEED);
    }

    /// It fails if a boot loader has locked the switch.
    fn stop(&mut self) -> Result<(), Error> {
        self.feed();
        self.configuration.write_byte(SWITCH, 0);
        if self.configuration.read_byte(SWITCH) & ENABLE == 0 {
            Ok(())
        } else {
            Err(Error::Unsupported)
        }
    }

    fn caused_reset(&mut self) -> Result<bool, Error> {
        Ok(self.has_fired)
    }
}
