//! Arm's PL011 UART.

use super::BAUD;
use crate::registers::Registers;
use bitflags::bitflags;
use ibrik_kernel::Uart;

const DATA: usize = 0x00;
const FLAGS: usize = 0x18;
const INTEGER_DIVISOR: usize = 0x24;
const FRACTIONAL_DIVISOR: usize = 0x28;
const LINE_CONTROL: usize = 0x2c;
const CONTROL: usize = 0x30;
const INTERRUPT_MASK: usize = 0x38;

const ENABLE_FIFOS: u32 = 1 << 4;
/// With no parity and one stop bit.
const EIGHT_BITS: u32 = 3 << 5;

bitflags! {
    struct Flags: u32 {
        const BUSY = 1 << 3;
        const RECEIVER_EMPTY = 1 << 4;
        const TRANSMITTER_FULL = 1 << 5;
    }

    struct Control: u32 {
        const ENABLE = 1 << 0;
        const TRANSMIT = 1 << 8;
        const RECEIVE = 1 << 9;
    }

    struct Interrupts: u32 {
        const RECEIVED = 1 << 4;
        /// Bytes below the FIFO's trigger level have waited a while.
        const RECEIVE_TIMEOUT = 1 << 6;
    }
}

pub struct Pl011(pub Registers<u32>);

impl Pl011 {
    /// Sets the line to [`BAUD`] and 8N1, in the order that the manual gives.
    pub fn start(&self, clock_hz: u32) {
        self.0.at(INTERRUPT_MASK).write(0);
        // A boot loader's last words may still be leaving, unless it has stopped the transmitter.
        let control = Control::from_bits_retain(self.0.at(CONTROL).read());
        while control.contains(Control::ENABLE | Control::TRANSMIT) && self.is(Flags::BUSY) {}
        self.0.at(CONTROL).write(0);

        // A bit takes 16 cycles, and the divisor has 6 bits of fraction.
        let divisor = (clock_hz + BAUD / 8) / (BAUD / 4);
        self.0.at(INTEGER_DIVISOR).write(divisor >> 6);
        self.0.at(FRACTIONAL_DIVISOR).write(divisor & 0x3f);
        // This write is what loads the divisor. Turning the FIFOs on would drop an early byte.
        self.0.at(LINE_CONTROL).update(|line| {
            EIGHT_BITS
                | if self.is(Flags::RECEIVER_EMPTY) { ENABLE_FIFOS } else { line & ENABLE_FIFOS }
        });
        self.0.at(CONTROL).write(Control::all().bits());
    }

    fn is(&self, flag: Flags) -> bool {
        Flags::from_bits_retain(self.0.at(FLAGS).read()).contains(flag)
    }
}

impl Uart for Pl011 {
    fn send(&mut self, byte: u8) {
        while self.is(Flags::TRANSMITTER_FULL) {}
        self.0.at(DATA).write(byte.into());
    }

    fn flush(&mut self) {
        while self.is(Flags::BUSY) {}
    }

    fn receive(&mut self) -> Option<u8> {
        (!self.is(Flags::RECEIVER_EMPTY)).then(|| self.0.at(DATA).read() as u8)
    }

    fn set_receive_interrupt(&mut self, enabled: bool) {
        self.0.at(INTERRUPT_MASK).write(if enabled { Interrupts::all().bits() } else { 0 });
    }
}
