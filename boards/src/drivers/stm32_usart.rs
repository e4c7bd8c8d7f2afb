//! A USART of an STM32, as the console.
//!
//! It always asks for an interrupt when it holds a byte. Its line is what is masked.

use super::BAUD;
use crate::registers::Registers;
use ibrik_kernel::Uart;

const SR: usize = 0x00;
const DR: usize = 0x04;
const BRR: usize = 0x08;
const CR1: usize = 0x0c;

/// It interrupts too, and is cleared in the same way.
const ORE: u32 = 1 << 3;
const RXNE: u32 = 1 << 5;
const TC: u32 = 1 << 6;
const TXE: u32 = 1 << 7;

/// `UE`, `RXNEIE`, `TE` and `RE`, for 8N1.
const ON: u32 = 1 << 13 | 1 << 5 | 1 << 3 | 1 << 2;

pub struct Stm32Usart<F> {
    pub registers: Registers<u32>,
    pub set_line: F,
}

impl<F> Stm32Usart<F> {
    #[inline]
    pub fn start(&self, clock_hz: u32) {
        self.registers.at(BRR).write((clock_hz + BAUD / 2) / BAUD);
        self.registers.at(CR1).write(ON);
    }

    #[inline(always)]
    fn is(&self, bits: u32) -> bool {
        self.registers.at(SR).read() & bits != 0
    }
}

impl<F: Fn(bool)> Uart for Stm32Usart<F> {
    #[inline(always)]
    fn send(&mut self, byte: u8) {
        while !self.is(TXE) {}
        self.registers.at(DR).write(byte.into());
    }

    #[inline(always)]
    fn flush(&mut self) {
        while !self.is(TC) {}
    }

    #[inline(always)]
    fn receive(&mut self) -> Option<u8> {
        self.is(RXNE | ORE).then(|| self.registers.at(DR).read() as u8)
    }

    #[inline(always)]
    fn set_receive_interrupt(&mut self, enabled: bool) {
        (self.set_line)(enabled);
    }
}
