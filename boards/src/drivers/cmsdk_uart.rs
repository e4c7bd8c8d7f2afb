//! The UART of Arm's Cortex-M System Design Kit, as the console.
//!
//! It interrupts as a byte arrives, and would not do so later for one that it holds already. So that
//! stays on, and its line is what is masked.

use super::BAUD;
use crate::registers::Registers;
use ibrik_kernel::Uart;

const DATA: usize = 0x00;
const STATE: usize = 0x04;
const CONTROL: usize = 0x08;
const INTERRUPTS: usize = 0x0c;
const DIVISOR: usize = 0x10;

const TRANSMITTER_FULL: u32 = 1 << 0;
/// In `STATE` and in `INTERRUPTS`.
const RECEIVED: u32 = 1 << 1;

/// Both ways, with an interrupt on input.
const ON: u32 = 0b1011;

pub struct CmsdkUart<F> {
    pub registers: Registers<u32>,
    pub set_line: F,
}

impl<F> CmsdkUart<F> {
    #[inline]
    pub fn start(&self, clock_hz: u32) {
        self.registers.at(DIVISOR).write((clock_hz + BAUD / 2) / BAUD);
        self.registers.at(CONTROL).write(ON);
        // QEMU offers input only after a read.
        if !self.is(RECEIVED) {
            _ = self.registers.at(DATA).read();
        }
    }

    #[inline(always)]
    fn is(&self, bit: u32) -> bool {
        self.registers.at(STATE).read() & bit != 0
    }
}

impl<F: Fn(bool)> Uart for CmsdkUart<F> {
    #[inline(always)]
    fn send(&mut self, byte: u8) {
        self.flush();
        self.registers.at(DATA).write(byte.into());
    }

    /// It tells only that the last byte has begun to leave.
    #[inline(always)]
    fn flush(&mut self) {
        while self.is(TRANSMITTER_FULL) {}
    }

    #[inline(always)]
    fn receive(&mut self) -> Option<u8> {
        self.registers.at(INTERRUPTS).write(RECEIVED);
        self.is(RECEIVED).then(|| self.registers.at(DATA).read() as u8)
    }

    #[inline(always)]
    fn set_receive_interrupt(&mut self, enabled: bool) {
        (self.set_line)(enabled);
    }
}
