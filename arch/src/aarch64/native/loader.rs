//! The two ends of a resident loader: its entry, and its jump to a firmware.
//!
//! It stays at the exception level that it is entered at, with the MMU and the data cache off, so the
//! firmware finds the core as the board's boot code leaves it. A kernel's link drops the entry.

use core::arch::{asm, global_asm};
use ibrik_image::Span;

global_asm!(
    r#"
.pushsection .loader_entry, "ax"
.globl ibrik_loader_start
ibrik_loader_start:                     // at any address; x0 is kept for Rust
    msr     daifset, 0xf
    mrs     x9, mpidr_el1
    tst     x9, 0xffffff
    b.eq    3f
2:  wfi
    b       2b

3:  adr     x9, ibrik_loader_start
    ldr     x10, =__loader_start
    ldr     x11, =__loader_end
2:  ldp     x12, x13, [x9], 16
    stp     x12, x13, [x10], 16
    cmp     x10, x11
    b.lo    2b
    dsb     sy
    ic      iallu
    dsb     sy

    // Rust uses the vector registers, and checksums want the instruction cache (SCTLR.I).
    mrs     x9, CurrentEL
    cmp     x9, 2 << 2
    b.eq    2f
    mov     x9, 3 << 20
    msr     cpacr_el1, x9
    mrs     x9, sctlr_el1
    orr     x9, x9, 1 << 12
    msr     sctlr_el1, x9
    b       3f
2:  mov     x9, 0x33ff
    msr     cptr_el2, x9
    mrs     x9, sctlr_el2
    orr     x9, x9, 1 << 12
    msr     sctlr_el2, x9
3:  isb

    ldr     x9, =__loader_stack_top
    mov     sp, x9
    ldr     x9, =ibrik_loader
    br      x9
.ltorg
.popsection
"#
);

/// Runs `firmware` from its first byte, with `argument` in `x0`.
///
/// # Safety
/// The span holds a firmware for this board, and the MMU is off.
pub unsafe fn enter(firmware: Span, argument: u64) -> ! {
    // SAFETY: the stores went past the data cache, so only fetched instructions can be stale.
    unsafe {
        asm!(
            "dsb sy",
            "ic iallu",
            "dsb sy",
            "isb",
            "br x4",
            in("x0") argument,
            in("x4") super::wide(firmware.start),
            options(noreturn),
        )
    }
}
