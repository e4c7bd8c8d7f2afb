//! From an exception to the kernel and back, and the interrupt controller.
//!
//! The non-maskable interrupt is a watchdog's, and resets the chip. Every other vector but reset
//! leads to [`on_exception`], which tells them apart by their numbers.

use super::system::{BFAR, CFSR, MMFAR, NVIC_ICER, NVIC_ISER, NVIC_ISPR, barrier};
use crate::{Cause, Trap};
use core::arch::asm;

/// The vector table has room for this many. An STM32F405 has 82.
pub(super) const LINES: u16 = 96;

/// Exception numbers. Those below are faults, and the chip's own lines follow.
const SYSTICK: u32 = 15;
const FIRST_LINE: u32 = 16;

/// Stands for the syndrome, which is `CFSR` otherwise. These bits are never all set.
const INTERRUPT: u32 = u32::MAX;

// `CFSR`.
const IACCVIOL: u32 = 1 << 0;
const DACCVIOL: u32 = 1 << 1;
const MMARVALID: u32 = 1 << 7;
const IBUSERR: u32 = 1 << 8;
const PRECISERR: u32 = 1 << 9;
const UNDEFINSTR: u32 = 1 << 16;
const INVSTATE: u32 = 1 << 17;
const UNALIGNED: u32 = 1 << 24;

// A stacked `xPSR`.
const THUMB: u32 = 1 << 24;
/// The hardware has skipped a word to align the frame.
const REALIGNED: u32 = 1 << 9;

/// What the hardware pushes. With `FPCCR.ASPEN` off, it never has the FPU's registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Frame {
    scratch: [u32; 5],
    lr: u32,
    pc: u32,
    xpsr: u32,
}

const FRAME_BYTES: u32 = size_of::<Frame>() as u32;

unsafe extern "C" {
    safe fn ibrik_trap(trap: &mut Trap);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interrupt {
    SysTick,
    Line(u16),
}

#[inline(always)]
fn exception_number() -> u32 {
    let ipsr: u32;
    // SAFETY: it only reads a register.
    unsafe { asm!("mrs {}, ipsr", out(reg) ipsr, options(nomem, nostack, preserves_flags)) };
    ipsr
}

/// What the handler that calls it was entered for.
#[inline(always)]
pub fn active_interrupt() -> Interrupt {
    match exception_number() {
        SYSTICK => Interrupt::SysTick,
        number => Interrupt::Line((number - FIRST_LINE) as u16),
    }
}

#[inline]
pub fn set_line(line: u16, is_unmasked: bool) {
    let registers = if is_unmasked { NVIC_ISER } else { NVIC_ICER };
    if line < LINES {
        registers.nth(usize::from(line / 32)).write(1 << (line % 32));
        barrier();
    }
}

/// Makes the line pending, as if its device had raised it.
pub fn raise_line(line: u16) {
    if line < LINES {
        NVIC_ISPR.nth(usize::from(line / 32)).write(1 << (line % 32));
    }
}

/// # Safety
/// `pushed` is the frame of this exception. A fault is resumed only if it came from a thread.
pub(super) unsafe extern "C" fn on_exception(pushed: *mut Frame) {
    // SAFETY: the hardware has just written it. It is copied, since the kernel may write there.
    let frame = unsafe { pushed.read() };
    let is_interrupt = exception_number() >= SYSTICK;
    let status = if is_interrupt { INTERRUPT } else { CFSR.read() };
    let sp = pushed as u32 + FRAME_BYTES + if frame.xpsr & REALIGNED != 0 { 4 } else { 0 };
    let mut trap = Trap {
        pc: frame.pc.into(),
        sp: sp.into(),
        return_address: frame.lr.into(),
        syndrome: status.into(),
        address: if status & MMARVALID != 0 { MMFAR } else { BFAR }.read().into(),
    };
    ibrik_trap(&mut trap);
    if is_interrupt {
        return;
    }

    // Returning pops a frame, so to resume with another stack pointer is to push one below it.
    CFSR.write(status);
    let below = (trap.sp as u32 - FRAME_BYTES) as *mut Frame;
    let (lr, pc) = (trap.return_address as u32, trap.pc as u32 & !1);
    // SAFETY: that is free stack, in the reserve at worst, and handlers do not run on it.
    unsafe {
        below.write(Frame { lr, pc, xpsr: THUMB, ..frame });
        asm!("msr psp, {}", in(reg) below, options(nostack, preserves_flags));
    }
}

#[inline(always)]
pub(super) fn cause(status: u32) -> Cause {
    let has = |bits: u32| status & bits != 0;
    match status {
        INTERRUPT => Cause::Interrupt,
        _ if has(DACCVIOL | PRECISERR) => Cause::DataAccess,
        _ if has(IACCVIOL | IBUSERR | INVSTATE) => {
            Cause::Other("jump to an address that holds no code")
        }
        _ if has(UNDEFINSTR) => Cause::Other("undefined instruction"),
        _ if has(UNALIGNED) => Cause::Other("unaligned access"),
        _ => Cause::Other("unexpected exception"),
    }
}
