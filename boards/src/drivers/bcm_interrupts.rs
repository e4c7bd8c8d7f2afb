//! The two interrupt controllers of the BCM2836 and BCM2837.
//!
//! The *local* one has each core's timer and doorbell, which Broadcom calls a mailbox. It also passes
//! the one output of the *shared* one, which has the devices, to core 0. All are levels, and nothing
//! is acknowledged but at its source.

use crate::registers::Registers;
use bitflags::bitflags;

const COUNTER_CONTROL: usize = 0x00;
const COUNTER_PRESCALER: usize = 0x08;
const DEVICE_ROUTING: usize = 0x0c;
// A word for each core.
const TIMER_ENABLE: usize = 0x40;
const DOORBELL_ENABLE: usize = 0x50;
const SOURCES: usize = 0x60;
// Four words for each core, of which the first is used.
const DOORBELL_SET: usize = 0x80;
const DOORBELL_CLEAR: usize = 0xc0;

const FIQ_CONTROL: usize = 0x0c;
const PENDING: usize = 0x04;
const ENABLE: usize = 0x10;
/// Two words for the devices, and one for the processor's own.
const DISABLE: [usize; 3] = [0x1c, 0x20, 0x24];

const UNDIVIDED: u32 = 1 << 31;

bitflags! {
    pub struct Sources: u32 {
        const VIRTUAL_TIMER = 1 << 3;
        const DOORBELL = 1 << 4;
        const DEVICE = 1 << 8;
    }
}

pub struct BcmInterrupts {
    pub local: Registers<u32>,
    pub shared: Registers<u32>,
}

impl BcmInterrupts {
    /// Makes the generic timer count the crystal's cycles. From reset it stands still.
    pub fn start_counter(&self) {
        self.local.at(COUNTER_CONTROL).write(0);
        self.local.at(COUNTER_PRESCALER).write(UNDIVIDED);
    }

    /// Sends a device's interrupt to core 0, and silences those that a boot loader has left on.
    pub fn start(&self, device: usize) {
        self.shared.at(FIQ_CONTROL).write(0);
        DISABLE.into_iter().for_each(|register| self.shared.at(register).write(!0));
        self.local.at(DEVICE_ROUTING).write(0);
        self.set_device(device, true);
    }

    pub fn set_device(&self, device: usize, is_enabled: bool) {
        let register = if is_enabled { ENABLE } else { DISABLE[0] };
        self.shared.at(register + device / 32 * 4).write(1 << (device % 32));
    }

    /// Only an enabled device can be pending. Any others interrupt again.
    pub fn first_pending(&self) -> Option<usize> {
        let [low, high] = [0, 4].map(|word| u64::from(self.shared.at(PENDING + word).read()));
        Some((high << 32 | low).trailing_zeros() as usize).filter(|&device| device < 64)
    }

    /// Lets the timer and the doorbell of `core` interrupt it.
    pub fn connect(&self, core: usize) {
        self.local.at(TIMER_ENABLE + 4 * core).write(Sources::VIRTUAL_TIMER.bits());
        self.local.at(DOORBELL_ENABLE + 4 * core).write(1);
    }

    pub fn ring(&self, core: usize) {
        self.local.at(DOORBELL_SET + 16 * core).write(1);
    }

    pub fn silence_doorbell(&self, core: usize) {
        self.local.at(DOORBELL_CLEAR + 16 * core).write(!0);
    }

    pub fn sources(&self, core: usize) -> Sources {
        Sources::from_bits_retain(self.local.at(SOURCES + 4 * core).read())
    }
}
