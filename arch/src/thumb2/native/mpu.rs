//! The memory protection unit.
//!
//! It translates nothing. A region is an aligned power of two, the one with the highest number wins
//! where two overlap, and what no region covers keeps the default memory map. Two are enough: the
//! flash, which cannot be written, and the guard at address 0, which cannot be touched at all.

use super::system::{MPU_CTRL, MPU_RASR, MPU_RBAR, barrier};
use ibrik_image::object::NULL_GUARD_BYTES;
use ibrik_image::{Address, Span};

/// In `MPU_RBAR`: the low bits choose the region.
const VALID: u32 = 1 << 4;

// `MPU_RASR`.
const ENABLE: u32 = 1 << 0;
/// `TEX` 0, `C` and not `B`: normal memory, written through, as the default map has it for code.
const WRITE_THROUGH: u32 = 1 << 17;
const NO_ACCESS: u32 = 0b000 << 24;
const READ_ONLY: u32 = 0b110 << 24;
const EXECUTE_NEVER: u32 = 1 << 28;

/// In `MPU_CTRL`: the default map serves where no region does.
const PRIVDEFENA: u32 = 1 << 2;

/// # Safety
/// `flash` is an aligned power of two that nothing needs to write, and nothing but the vector
/// table lies below [`NULL_GUARD_BYTES`].
#[inline(always)]
pub unsafe fn enable(flash: Span) {
    set_region(0, flash, READ_ONLY | WRITE_THROUGH);
    set_region(1, Span::new(Address::NULL, NULL_GUARD_BYTES), NO_ACCESS | EXECUTE_NEVER);
    MPU_CTRL.write(PRIVDEFENA | ENABLE);
    barrier();
}

#[inline(always)]
fn set_region(number: u32, span: Span, attributes: u32) {
    MPU_RBAR.write(span.start.0 | VALID | number);
    MPU_RASR.write(attributes | (span.bytes.ilog2() - 1) << 1 | ENABLE);
}
