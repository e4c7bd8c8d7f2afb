//! The STM32F405. Names of registers and bits are those of its reference manual, RM0090.
//!
//! ST's own crates give each peripheral and each pin a type of its own and wait without a bound.
//! Here pins come from a table at run time, and no wait may hang.

pub mod adc;
pub mod clocks;
pub mod functions;
pub mod gpio;
pub mod i2c;
pub mod pwm;
pub mod rng;
pub mod spi;
pub mod usart;
pub mod watchdog;

use super::Block;

/// Replaces the `width` bits from `shift` on.
#[inline]
fn set_field(block: &impl Block, offset: usize, (shift, width): (u32, u32), value: u32) {
    let mask = ((1 << width) - 1) << shift;
    block.write(offset, block.read(offset) & !mask | value << shift);
}

/// Whether the bits of `mask` come to read as `wanted` within so many looks.
#[inline]
fn settles(block: &impl Block, offset: usize, (mask, wanted): (u32, u32), looks: u32) -> bool {
    (0..looks).any(|_| block.read(offset) & mask == wanted)
}
