//! The two caches of a Cortex-M7.
//!
//! They are off at reset and hold anything, so each is invalidated before it is turned on. Neither
//! sees the other, nor what a device does by DMA. Maintenance is a store of an address to a register.

use super::system::{CCR, CCSIDR, CSSELR, DCCIMVAC, DCCMVAU, DCISW, ICIALLU, ICIMVAU};
use super::system::{Register, barrier};
use ibrik_image::{Address, Span};

const LINE_BYTES: u32 = 32;

// `CCR`.
const DATA_CACHE: u32 = 1 << 16;
const INSTRUCTION_CACHE: u32 = 1 << 17;

/// In `CSSELR`.
const FIRST_DATA_CACHE: u32 = 0;

/// The data cache always has four ways, whose number `DCISW` takes in its top bits.
const WAYS: u32 = 4;

pub fn enable() {
    // A boot loader may have turned it on, and then invalidating would lose what has been written.
    if CCR.read() & DATA_CACHE == 0 {
        CSSELR.write(FIRST_DATA_CACHE);
        barrier();
        let sets = (CCSIDR.read() >> 13 & 0x7fff) + 1;
        for line in 0..sets * WAYS {
            DCISW.write((line % WAYS) << 30 | (line / WAYS * LINE_BYTES));
        }
    }
    ICIALLU.write(0);
    barrier();
    CCR.write(CCR.read() | DATA_CACHE | INSTRUCTION_CACHE);
    barrier();
}

/// Writes `value` back to memory and drops it from the cache: before a device reads it, after one
/// has written it, and so that it outlasts a reset.
pub fn evict<T>(value: *const T) {
    each_line(DCCIMVAC, Span::new(Address(value as u32), size_of::<T>() as u32));
}

pub(super) fn publish_code(code: Span) {
    each_line(DCCMVAU, code);
    each_line(ICIMVAU, code);
}

fn each_line(operation: Register, span: Span) {
    barrier();
    let lines = (span.start.0 & !(LINE_BYTES - 1)..span.end().0).step_by(LINE_BYTES as usize);
    lines.for_each(|line| operation.write(line));
    barrier();
}
