//! A buffer for DMA: whole cache lines of the kernel's heap.
//!
//! Both directions evict it. On the way to a device that writes it back. On the way from one, no line
//! is dirty, so it only drops what the processor has fetched ahead.

use super::{Channel, Outcome, UNSUPPORTED};
use crate::{Error, Operation};
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use embedded_hal::delay::DelayNs;

/// Other threads get their turn after so many.
const STRIP_LINES: usize = 16;

/// As long as the longest line of any board.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct CacheLine([u8; 64]);

pub struct MemoryChannel<D> {
    lines: Vec<CacheLine>,
    /// Writes a line back and drops it from the caches, between two barriers.
    evict: fn(*const CacheLine),
    /// Where devices see what the processor has at an address.
    bus_address: fn(usize) -> u64,
    delay: D,
}

impl<D: DelayNs> MemoryChannel<D> {
    pub fn new(evict: fn(*const CacheLine), bus_address: fn(usize) -> u64, delay: D) -> Self {
        MemoryChannel { lines: Vec::new(), evict, bus_address, delay }
    }

    fn allocate(&mut self, bytes: u64) -> Outcome {
        let bytes = usize::try_from(bytes).map_err(|_| Error::NoMemory)?;
        let count = bytes.div_ceil(size_of::<CacheLine>());
        self.lines.try_reserve_exact(count).map_err(|_| Error::NoMemory)?;
        while self.lines.len() < count {
            self.lines.resize(count.min(self.lines.len() + STRIP_LINES), CacheLine::zeroed());
            self.delay.delay_ns(0);
        }
        Ok((self.bus_address)(self.lines.as_mut_ptr().expose_provenance()))
    }
}

impl<D: DelayNs + Send> Channel for MemoryChannel<D> {
    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Outcome {
        match operation {
            Operation::MemoryAllocate if self.lines.is_empty() => return self.allocate(argument),
            Operation::MemoryRead | Operation::MemoryWrite => {
                const STRIP: usize = STRIP_LINES * size_of::<CacheLine>();
                let all: &mut [u8] = bytemuck::cast_slice_mut(&mut self.lines);
                let part = all.get_mut(argument as usize..).and_then(|it| it.get_mut(..data.len()));
                let part = part.ok_or(Error::Unsupported)?;
                for (ours, theirs) in part.chunks_mut(STRIP).zip(data.chunks_mut(STRIP)) {
                    match operation {
                        Operation::MemoryRead => theirs.copy_from_slice(ours),
                        _ => ours.copy_from_slice(theirs),
                    }
                    self.delay.delay_ns(0);
                }
            }
            Operation::MemoryToDevice | Operation::MemoryFromDevice => {
                for strip in self.lines.chunks(STRIP_LINES) {
                    strip.iter().for_each(|line| (self.evict)(line));
                    self.delay.delay_ns(0);
                }
            }
            _ => return UNSUPPORTED,
        }
        Ok(0)
    }
}
