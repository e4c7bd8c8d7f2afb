//! What the kernel's reports print. `core`'s own strings and numbers can be padded and cut, and the
//! code for that would be a sixth of a microcontroller's kernel.

use core::fmt::{self, Display, Formatter, Write};
use core::iter::successors;

#[derive(Clone, Copy)]
pub struct Text<'a>(pub &'a str);

pub struct Decimal(pub u32);

/// With `0x`, and at least so many digits.
pub struct Hex(pub u64, pub u32);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Display for Decimal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let places = successors(Some(10u32.pow(self.0.max(1).ilog10())), |place| Some(place / 10));
        places.take_while(|&place| place != 0).try_for_each(|place| digit(f, self.0 / place % 10))
    }
}

impl Display for Hex {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Hex(value, least) = *self;
        f.write_str("0x")?;
        let digits = (u64::BITS - value.leading_zeros()).div_ceil(4).max(least);
        (0..digits).rev().try_for_each(|place| digit(f, (value >> (4 * place)) as u32 % 16))
    }
}

fn digit(f: &mut Formatter<'_>, value: u32) -> fmt::Result {
    f.write_char(b"0123456789abcdef"[value as usize].into())
}
