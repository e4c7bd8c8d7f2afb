//! Running on an ARMv7E-M core: a Cortex-M4F or a Cortex-M7.
//!
//! # Two stacks
//!
//! The core has a *process* stack pointer and a *main* one. Threads run on the first, privileged.
//! On an exception the hardware pushes eight words onto the stack in use, and runs the handler, an
//! ordinary C function, on the main stack. So an interrupt costs a thread 36 bytes of its reserve,
//! whatever the handler does. Every exception has the same priority, so no handler interrupts
//! another, and `PRIMASK` is the one mask.
//!
//! # No PendSV
//!
//! Most kernels for these cores switch threads in the PendSV exception, because they must be able
//! to leave a thread at any instruction. This one cannot use that: the collector needs every
//! thread to stand at a point that has a stack map. An interrupt only makes the running thread's
//! next poll fail, and the switch is then a call that saves nine registers. The cost is latency, of
//! up to the longest stretch between two polls.
//!
//! # The FPU is Java's alone
//!
//! Rust is compiled for software floating point, so no handler and no service touches a register
//! of the FPU. That lets reset turn off the hardware's saving of them (`FPCCR.ASPEN`), which would
//! make an exception's frame 104 bytes and its timing uneven. Only the stubs that may switch
//! threads in the middle of a method save them. The cost is that the kernel's own `Math.sin` and
//! its like do not use an M7's FPU.
//!
//! # Null
//!
//! Address 0 holds the vector table, or a mirror of it, so a read through null would succeed. The
//! MPU forbids it. Vector fetches do not go through the MPU, so exceptions still find their way.
//!
//! Names of registers and fields are those of the ARMv7-M Architecture Reference Manual.

pub mod caches;
mod exceptions;
pub mod mpu;
mod system;
mod timer;

pub use exceptions::{Interrupt, active_interrupt, raise_line, set_line};
pub use system::{halt, reset};
pub use timer::{Counter, Rates, SysTick};

use crate::{Cause, Cpu, JavaContext, Trap};
use core::arch::{asm, global_asm};
use core::mem::offset_of;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Isa, Span};

global_asm!(
    include_str!("reset.s"),
    include_str!("stubs.s"),
    include_str!("copy.s"),
    lines = const exceptions::LINES,
    on_exception = sym exceptions::on_exception,
    reset = sym system::reset,
    exit_frame = const offset_of!(ThreadRecord, exit_frame),
    stack_limit = const offset_of!(ThreadRecord, stack_limit),
    allocation_top = const offset_of!(ThreadRecord, allocation_top),
    class_size = const offset_of!(ibrik_image::class::ClassRecord, size),
    array_header = const ibrik_image::object::elements_offset(0),
);

/// Defines the assembler macro `exit_to HANDLER`: a service that enters through the exit stub.
#[macro_export]
macro_rules! define_exit_to {
    () => {
        ".macro exit_to handler\n ldr.w r12, [pc, #4]\n b.w ibrik_exit\n .4byte \\handler\n.endm"
    };
}

unsafe extern "C" {
    fn ibrik_switch_stack(top: Address, next: extern "C" fn() -> !) -> !;
    fn ibrik_switch_context(save: *mut Address, next: Address);
    fn ibrik_entry(first: u32, second: u32, code: Address, thread: u32) -> Address;
    fn ibrik_zero(start: Address, bytes: u32);
    fn __aeabi_memmove(to: Address, from: Address, bytes: u32);
}

/// `r4` to `r11`, and last the address to go on at.
const CONTEXT_BYTES: u32 = 9 * 4;

/// An M7 has caches, and an FPU for `double` too.
pub struct CortexM<const IS_M7: bool>;

pub type CortexM4 = CortexM<false>;
pub type CortexM7 = CortexM<true>;

impl<const IS_M7: bool> Cpu for CortexM<IS_M7> {
    const ISA: Isa = if IS_M7 { Isa::Thumb2Double } else { Isa::Thumb2Single };
    const IS_UNIPROCESSOR: bool = true;

    #[inline(always)]
    fn core_number() -> usize {
        0
    }

    #[inline(always)]
    fn relax() {}

    unsafe fn new_context(top: Address, entry: extern "C" fn() -> !) -> Address {
        // SAFETY: the word is in the stack, which nothing else uses.
        unsafe { ((top.0 - 4) as *mut extern "C" fn() -> !).write(entry) };
        top - CONTEXT_BYTES
    }

    #[inline(always)]
    unsafe fn switch_context(save: *mut Address, next: Address) {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_switch_context(save, next) }
    }

    #[inline(always)]
    fn stack_pointer() -> Address {
        let sp: u32;
        // SAFETY: it only reads a register.
        unsafe { asm!("mov {}, sp", out(reg) sp, options(nomem, nostack, preserves_flags)) };
        Address(sp)
    }

    unsafe fn switch_stack(top: Address, next: extern "C" fn() -> !) -> ! {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_switch_stack(top, next) }
    }

    unsafe fn call_java(code: Address, [a, b]: [u32; 2], context: JavaContext) -> Address {
        // SAFETY: the stub keeps the C convention; the caller vouches for `code`.
        unsafe { ibrik_entry(a, b, code, context.thread as u32) }
    }

    #[inline(always)]
    unsafe fn land(sp: Address, pad: Address, exception: Address, context: JavaContext) -> ! {
        // SAFETY: these are all the registers that a landing pad expects.
        unsafe {
            asm!(
                "mov r9, r3",
                "mov sp, r1",
                "bx r2",
                in("r0") exception.0,
                in("r1") sp.0,
                in("r2") pad.0,
                in("r3") context.thread as u32,
                options(noreturn),
            )
        }
    }

    #[inline(always)]
    fn cause(trap: &Trap) -> Cause {
        exceptions::cause(trap.syndrome as u32)
    }

    #[inline(always)]
    fn mask_interrupts() -> bool {
        let primask: u32;
        // SAFETY: masking only delays handlers.
        unsafe { asm!("mrs {}, primask", "cpsid i", out(reg) primask, options(nostack)) };
        primask == 0
    }

    #[inline(always)]
    fn enable_interrupts() {
        // SAFETY: the vectors are in place from reset on.
        unsafe { asm!("cpsie i", options(nostack)) };
    }

    fn wait_for_interrupt() {
        timer::prepare_to_sleep();
        // SAFETY: as above. An interrupt that only `PRIMASK` holds back ends `wfi` too, and is taken
        // in the gap after it.
        unsafe { asm!("dsb", "wfi", "cpsie i", "isb", "cpsid i", options(nostack)) };
    }

    #[inline(always)]
    unsafe fn zero(span: Span) {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_zero(span.start, span.bytes) }
    }

    #[inline(always)]
    unsafe fn copy(from: Span, to: Address) {
        // SAFETY: as above.
        unsafe { __aeabi_memmove(to, from.start, from.bytes) }
    }

    unsafe fn write_code(at: Address, word: u32) {
        // SAFETY: code that is written lies in RAM, which the default memory map lets run.
        unsafe { (at.0 as *mut u32).write_volatile(word) }
    }

    fn flush_code(code: Span) {
        if IS_M7 {
            caches::publish_code(code);
        }
        system::barrier();
    }

    #[inline(always)]
    fn synchronize() {
        // SAFETY: a barrier changes no state.
        unsafe { asm!("isb", options(nostack, preserves_flags)) };
    }
}
