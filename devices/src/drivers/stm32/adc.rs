//! One channel of ADC1.
//!
//! A conversion takes under 50 µs and is waited for without giving way, so no other channel's can
//! come between choosing the input and reading the result.

use super::settles;
use crate::Error;
use crate::channels::Adc;
use crate::drivers::Block;
use embedded_hal::delay::DelayNs;

const SR: usize = 0x00;
const CR2: usize = 0x08;
const SMPR1: usize = 0x0c;
const SMPR2: usize = 0x10;
const SQR3: usize = 0x34;
const DR: usize = 0x4c;
/// What the three converters have in common.
const CCR: usize = 0x304;

const EOC: u32 = 1 << 1;
const ADON: u32 = 1 << 0;
const SWSTART: u32 = 1 << 30;
/// A quarter of the bus's rate is within the converter's 36 MHz.
const ADCPRE_4: u32 = 0b01 << 16;
/// 144 cycles for each channel, which suits a source of some tens of kilohms.
const SAMPLING: u32 = 0o666_666_666;

const POWER_UP_NS: u32 = 3000;
/// A conversion is 624 cycles of the bus, and a look at least two.
const LOOKS: u32 = 10_000;
/// The reference is the analog supply, which is taken to be this.
const MICROVOLTS: u32 = 3_300_000;

pub struct Stm32Adc<B> {
    block: B,
    channel: u8,
}

impl<B: Block> Stm32Adc<B> {
    pub fn new(block: B, channel: u8, delay: &mut impl DelayNs) -> Self {
        block.write(CCR, ADCPRE_4);
        block.write(SMPR1, SAMPLING);
        block.write(SMPR2, SAMPLING << 3 | SAMPLING & 7);
        block.write(CR2, ADON);
        delay.delay_ns(POWER_UP_NS);
        Stm32Adc { block, channel }
    }
}

impl<B: Block> Adc for Stm32Adc<B> {
    fn read(&mut self) -> Result<u32, Error> {
        self.block.write(SQR3, self.channel.into());
        self.block.write(SR, 0);
        self.block.write(CR2, ADON | SWSTART);
        let is_done = settles(&self.block, SR, (EOC, EOC), LOOKS);
        is_done.then(|| self.block.read(DR) & 0xfff).ok_or(Error::TimedOut)
    }

    fn range(&self) -> (u32, u32) {
        (0xfff, MICROVOLTS)
    }
}
