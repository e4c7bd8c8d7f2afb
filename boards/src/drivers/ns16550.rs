//! The 16550 UART.

use super::BAUD;
use crate::registers::Registers;
use bitflags::bitflags;
use ibrik_kernel::Uart;

const DATA: usize = 0;
const INTERRUPT_ENABLE: usize = 1;
const FIFO_CONTROL: usize = 2;
const LINE_CONTROL: usize = 3;
const MODEM_CONTROL: usize = 4;
const LINE_STATUS: usize = 5;

/// With no parity and one stop bit.
const EIGHT_BITS: u8 = 3;
/// Puts the divisor's two bytes in place of the first two registers.
const DIVISOR_LATCH: u8 = 0x80;
const INTERRUPT_ON_RECEIVE: u8 = 1;
/// Enabled, with an interrupt at 14 bytes or after a pause.
const FIFOS_ON: u8 = 0xc1;

bitflags! {
    struct ModemControl: u8 {
        const TERMINAL_READY = 1 << 0;
        const REQUEST_TO_SEND = 1 << 1;
        /// On a PC's chip set, this connects the interrupt line.
        const OUT2 = 1 << 3;
    }

    struct LineStatus: u8 {
        const DATA_READY = 1 << 0;
        const HOLDING_REGISTER_EMPTY = 1 << 5;
        const TRANSMITTER_EMPTY = 1 << 6;
    }
}

pub struct Ns16550(pub Registers<u8>);

impl Ns16550 {
    /// Sets the line to [`BAUD`] and 8N1, once a boot loader's last words have left.
    pub fn start(&self, clock_hz: u32) {
        while !self.is(LineStatus::TRANSMITTER_EMPTY) {}
        let [low, high, ..] = ((clock_hz + 8 * BAUD) / (16 * BAUD)).to_le_bytes();
        self.0.at(LINE_CONTROL).write(EIGHT_BITS | DIVISOR_LATCH);
        self.0.at(DATA).write(low);
        self.0.at(INTERRUPT_ENABLE).write(high);
        self.0.at(LINE_CONTROL).write(EIGHT_BITS);
        self.0.at(INTERRUPT_ENABLE).write(0);
        self.0.at(MODEM_CONTROL).write(ModemControl::all().bits());
        // Turning the FIFOs on would drop a byte that has come early.
        if !self.is(LineStatus::DATA_READY) {
            self.0.at(FIFO_CONTROL).write(FIFOS_ON);
        }
    }

    fn is(&self, status: LineStatus) -> bool {
        LineStatus::from_bits_retain(self.0.at(LINE_STATUS).read()).contains(status)
    }
}

impl Uart for Ns16550 {
    fn send(&mut self, byte: u8) {
        while !self.is(LineStatus::HOLDING_REGISTER_EMPTY) {}
        self.0.at(DATA).write(byte);
    }

    fn flush(&mut self) {
        while !self.is(LineStatus::TRANSMITTER_EMPTY) {}
    }

    fn receive(&mut self) -> Option<u8> {
        self.is(LineStatus::DATA_READY).then(|| self.0.at(DATA).read())
    }

    fn set_receive_interrupt(&mut self, enabled: bool) {
        self.0.at(INTERRUPT_ENABLE).write(if enabled { INTERRUPT_ON_RECEIVE } else { 0 });
    }
}
