//! The Goldfish clock: 64 bits of nanoseconds, and one alarm.

use crate::registers::Registers;

/// Reading the low half of the time latches the high half.
const TIME_LOW: usize = 0x00;
const TIME_HIGH: usize = 0x04;
/// Writing the low half of the alarm sets it.
const ALARM_LOW: usize = 0x08;
const ALARM_HIGH: usize = 0x0c;
const INTERRUPT_ENABLE: usize = 0x10;
const INTERRUPT_CLEAR: usize = 0x1c;

pub struct GoldfishRtc(pub Registers<u32>);

impl GoldfishRtc {
    /// Withdraws the interrupt, and asks for the next.
    pub fn interrupt_in(&self, ns: u32) {
        let [low, high] = [TIME_LOW, TIME_HIGH].map(|half| u64::from(self.0.at(half).read()));
        let alarm = (high << 32 | low) + u64::from(ns);
        self.0.at(INTERRUPT_CLEAR).write(1);
        self.0.at(INTERRUPT_ENABLE).write(1);
        self.0.at(ALARM_HIGH).write((alarm >> 32) as u32);
        self.0.at(ALARM_LOW).write(alarm as u32);
    }
}
