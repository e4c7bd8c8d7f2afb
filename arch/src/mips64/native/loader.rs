//! The two ends of a resident loader: its entry, and its jump to a firmware.
//!
//! A boot monitor has set up RAM and the caches, and enters by any unmapped address. A kernel's link
//! drops the entry.

use super::{Mips64, Status};
use crate::Cpu;
use core::arch::{asm, global_asm};
use ibrik_image::Span;

global_asm!(
    r#"
.set push; .set mips64r2; .set noreorder; .set noat
.pushsection .loader_entry, "ax"
.globl ibrik_loader_start
ibrik_loader_start:                     # $7 is kept for Rust
    bal     2f
     nop
2:  daddiu  $8, $31, -8                 # where this is stored
    mtc0    $0, $13                     # Cause: the counter runs
    li      $12, {status}
    mtc0    $12, $12
    ehb
    mfc0    $12, $15, 1                 # EBase has the core's number; only core 0 goes on
    andi    $12, $12, 0x3ff
2:  bnez    $12, 2b
     lui    $9, %hi(__loader_start)

    daddiu  $9, $9, %lo(__loader_start)
    lui     $10, %hi(__loader_end)
    daddiu  $10, $10, %lo(__loader_end)
2:  lw      $12, 0($8)
    sw      $12, 0($9)
    synci   0($9)
    daddiu  $9, $9, 4
    bne     $9, $10, 2b
     daddiu $8, $8, 4
    sync

    lui     $sp, %hi(__loader_stack_top)
    daddiu  $sp, $sp, %lo(__loader_stack_top)
    lui     $25, %hi(ibrik_loader)
    daddiu  $25, $25, %lo(ibrik_loader)
    jr.hb   $25
     move   $4, $7
.popsection
.set pop
"#,
    status = const Status::RUNNING.union(Status::BEV).bits(),
);

/// Runs `firmware` from its first byte, with `argument` in `a3` and no environment.
///
/// # Safety
/// The span holds a firmware for this board.
pub unsafe fn enter(firmware: Span, argument: u64) -> ! {
    Mips64::flush_code(firmware);
    // SAFETY: the caches agree, and `jr.hb` discards what has been fetched.
    unsafe {
        asm!(
            ".set noat; .set noreorder",
            "jr.hb $25",
            "nop",
            in("$6") 0u64,
            in("$7") argument,
            in("$25") super::wide(firmware.start),
            options(noreturn),
        )
    }
}
