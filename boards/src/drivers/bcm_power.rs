//! The power manager of the BCM2835 family, whose watchdog is the only way to reset or to stop.

use crate::registers::Registers;

const RESET_CONTROL: usize = 0x1c;
const RESET_STATUS: usize = 0x20;
const WATCHDOG: usize = 0x24;

/// A write without it in the top byte is ignored.
const PASSWORD: u32 = 0x5a << 24;
const RESET_KIND: u32 = 0x30;
const FULL_RESET: u32 = 0x20;
/// Partition 63, in every other bit. The boot code takes it as the order to boot nothing.
const NO_PARTITION: u32 = 0x555;
/// Of 15 µs each.
const WATCHDOG_TICKS: u32 = 10;

pub struct BcmPower(pub Registers<u32>);

impl BcmPower {
    pub fn reset(&self) -> ! {
        self.0.at(WATCHDOG).write(PASSWORD | WATCHDOG_TICKS);
        self.0.at(RESET_CONTROL).update(|control| PASSWORD | control & !RESET_KIND | FULL_RESET);
        loop {
            core::hint::spin_loop();
        }
    }

    /// Stops until the power is cycled.
    pub fn halt(&self) -> ! {
        self.0.at(RESET_STATUS).update(|status| PASSWORD | status & !0xfff | NO_PARTITION);
        self.reset()
    }
}
