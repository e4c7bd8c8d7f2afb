//! What passes between Rust and `reset.s`, where a core still runs with its caches off.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use ibrik_image::Address;

pub(super) const CORES: usize = 8;

/// A core may look at its entry before `.bss` has been cleared.
#[unsafe(link_section = ".data.ibrik_stack_tops")]
pub(super) static STACK_TOPS: [AtomicU32; CORES] = [const { AtomicU32::new(0) }; _];

pub(super) static BOOT_ARGUMENT: AtomicU64 = AtomicU64::new(0);

unsafe extern "C" {
    fn _start();
    safe fn ibrik_evict_data(start: *const u8, end: *const u8);
}

/// What the boot loader left in `x0`: by Linux's protocol, the address of a device tree.
pub fn boot_argument() -> u64 {
    BOOT_ARGUMENT.load(Relaxed)
}

/// Where firmware should start a further core. It sleeps there until it has been given a stack and
/// has an interrupt pending, or goes straight on if the stack came first.
pub fn entry() -> u64 {
    _start as *const () as u64
}

/// Lets core `number` leave [`entry`]. The stack's first [`crate::TRAP_STACK_BYTES`] are for traps.
///
/// # Safety
/// The MMU is on, and nothing else uses the stack.
pub unsafe fn give_stack(number: usize, top: Address) {
    STACK_TOPS[number].store(top.0, Relaxed);
    evict(&STACK_TOPS[number]);
}

/// Writes `value` back to memory and drops it from every cache, for the sake of a device, or of a
/// core whose caches are off. Earlier accesses finish before it, and later ones start after it.
pub fn evict<T>(value: *const T) {
    ibrik_evict_data(value.cast(), value.wrapping_add(1).cast());
}

/// Waits until other cores and devices can see all earlier stores.
pub fn finish_stores() {
    // SAFETY: a barrier changes no state.
    unsafe { asm!("dsb st", options(nostack)) };
}

/// Wakes the cores that firmware holds in `wfe`, once they can see all earlier stores.
pub fn send_event() {
    // SAFETY: an event is a hint.
    unsafe { asm!("dsb sy", "sev", options(nostack)) };
}
