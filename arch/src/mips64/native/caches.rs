//! The data cache, for devices that do not see it.

use core::arch::asm;

/// The shortest line of any core that ibrik runs on.
const LINE_BYTES: usize = 32;

/// Writes `value` back to memory and drops it from the primary cache. Earlier accesses finish before
/// it, and later ones start after it.
pub fn evict<T>(value: *const T) {
    let (start, end) = (value.addr() & !(LINE_BYTES - 1), value.addr() + size_of::<T>());
    // SAFETY: neither a barrier nor Hit Writeback Invalidate changes what a load gives.
    unsafe {
        asm!(".set noat", "sync", options(nostack));
        for line in (start..end).step_by(LINE_BYTES) {
            asm!(".set noat", "cache 0x15, 0({})", in(reg) line, options(nostack));
        }
        asm!(".set noat", "sync", options(nostack));
    }
}
