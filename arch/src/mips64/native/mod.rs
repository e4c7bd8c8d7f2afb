//! Running on a MIPS64 release 2 core in kernel mode.
//!
//! Everything lies in kseg0, which bypasses the TLB. So nothing is protected and code is patched in
//! place, but no access ever misses. The TLB holds no valid entry, so any low address traps.
//!
//! The target's `sym32` makes an address two instructions instead of six. It needs `long-calls`,
//! without which LLVM cannot call `memcpy`.
//!
//! The compiler keeps live values in `$1`, also across `asm!`, and `$1` cannot be named as
//! clobbered. Each `asm!` here is therefore real instructions only; all else is in the `.s` files.
//!
//! The first Loongson-3 cores get `di` and `ei` wrong, so Status is read and written instead. That
//! needs no atomicity: a handler leaves the register as it found it.

mod caches;
pub mod loader;
mod timer;

pub use caches::evict;
pub use timer::CountTimer;

use crate::{Cause, Cpu, JavaContext, Trap};
use bitflags::bitflags;
use core::arch::{asm, global_asm};
use core::mem::offset_of;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use ibrik_image::object::CARD_SHIFT;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Isa, Span};

global_asm!(
    // `global_asm!` does not get the target's instruction set level.
    ".set push; .set mips64r2; .set noreorder; .set noat",
    include_str!("registers.s"),
    include_str!("boot.s"),
    include_str!("stubs.s"),
    include_str!("copy.s"),
    ".set pop",
    status = const Status::RUNNING.bits(),
    boot_vectors = const Status::BEV.bits(),
    boot_arguments = sym BOOT_ARGUMENTS,
    exit_frame = const offset_of!(ThreadRecord, exit_frame),
    card_shift = const CARD_SHIFT,
);

#[cfg(feature = "open-world")]
global_asm!(
    ".set push; .set mips64r2; .set noreorder; .set noat",
    include_str!("adapters.s"),
    ".set pop",
    exit_frame = const offset_of!(ThreadRecord, exit_frame),
);

/// Defines the assembler macro `exit_to HANDLER`: a service that enters through the exit stub.
#[macro_export]
macro_rules! define_exit_to {
    () => {
        r".macro exit_to handler
            .set push; .set noreorder
            lui $25, %hi(\handler); j ibrik_exit; daddiu $25, $25, %lo(\handler)
            .set pop
        .endm"
    };
}

unsafe extern "C" {
    fn ibrik_switch_stack(top: u64, next: extern "C" fn() -> !) -> !;
    fn ibrik_new_context(top: u64, entry: extern "C" fn() -> !) -> u32;
    fn ibrik_switch_context(save: *mut Address, next: u64);
    fn ibrik_entry(first: u64, second: u64, code: u64, thread: u64, cards: u64) -> u32;
    fn ibrik_copy_memory(from: u64, from_offset: u64, to: u64, to_offset: u64, bytes: u64);
    fn ibrik_zero(start: u64, end: u64);
    safe fn ibrik_wait_for_interrupt();
    safe fn ibrik_clear_hazards();
}

bitflags! {
    /// Coprocessor 0's register 12.
    #[derive(Clone, Copy)]
    struct Status: u32 {
        const INTERRUPTS_ENABLED = 1 << 0;
        /// UX, SX and KX.
        const WIDE_ADDRESSES = 7 << 5;
        /// The lines that the board's interrupt controller and the timer are on.
        const IM2 = 1 << 10;
        const IM7 = 1 << 15;
        const BEV = 1 << 22;
        /// Thirty-two floating-point registers of 64 bits.
        const FR = 1 << 26;
        const CU1 = 1 << 29;
    }
}

impl Status {
    const RUNNING: Status =
        Status::all().difference(Status::BEV).difference(Status::INTERRUPTS_ENABLED);

    fn read() -> Status {
        let bits;
        // SAFETY: the read changes nothing.
        unsafe { asm!(".set noat", "mfc0 {}, $12", out(reg) bits, options(nostack)) };
        Status::from_bits_retain(bits)
    }

    /// # Safety
    /// It differs from the register at most in `INTERRUPTS_ENABLED`.
    unsafe fn write(self) {
        // SAFETY: the vectors are in place from reset on, and masking only delays handlers.
        unsafe { asm!(".set noat", "mtc0 {}, $12", "ehb", in(reg) self.bits(), options(nostack)) };
    }
}

static BOOT_ARGUMENTS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// What the boot loader left in `a3`: by YAMON's protocol, the size of RAM.
pub fn boot_argument() -> u64 {
    BOOT_ARGUMENTS[0].load(Relaxed)
}

/// What it left in `a2`: by the same protocol, the address of its environment.
pub fn boot_environment() -> u32 {
    BOOT_ARGUMENTS[1].load(Relaxed) as u32
}

fn wide(address: Address) -> u64 {
    Isa::Mips64.widen(address)
}

pub struct Mips64;

impl Cpu for Mips64 {
    const ISA: Isa = Isa::Mips64;
    const IS_UNIPROCESSOR: bool = true;

    /// The others stay in the reset code.
    fn core_number() -> usize {
        0
    }

    fn relax() {}

    unsafe fn new_context(top: Address, entry: extern "C" fn() -> !) -> Address {
        // SAFETY: the caller's duties are those of the assembly.
        Address(unsafe { ibrik_new_context(wide(top), entry) })
    }

    unsafe fn switch_context(save: *mut Address, next: Address) {
        // SAFETY: as above.
        unsafe { ibrik_switch_context(save, wide(next)) }
    }

    fn stack_pointer() -> Address {
        let sp: u64;
        // SAFETY: it only reads a register.
        unsafe { asm!(".set noat", "move {}, $sp", out(reg) sp, options(nomem, nostack)) };
        Address(sp as u32)
    }

    unsafe fn switch_stack(top: Address, next: extern "C" fn() -> !) -> ! {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_switch_stack(wide(top), next) }
    }

    unsafe fn call_java(code: Address, arguments: [u32; 2], context: JavaContext) -> Address {
        let [a, b] = arguments.map(|argument| argument as i32 as u64);
        // SAFETY: the stub keeps the C convention; the caller vouches for `code`.
        Address(unsafe { ibrik_entry(a, b, wide(code), context.thread, context.cards) })
    }

    #[inline(always)]
    unsafe fn land(sp: Address, pad: Address, exception: Address, context: JavaContext) -> ! {
        // SAFETY: these are all the registers that a landing pad expects.
        unsafe {
            asm!(
                ".set noat; .set noreorder",
                "jr $25",
                "move $sp, $24",
                in("$2") wide(exception),
                in("$22") context.cards,
                in("$23") context.thread,
                in("$24") wide(sp),
                in("$25") wide(pad),
                options(noreturn),
            )
        }
    }

    fn cause(trap: &Trap) -> Cause {
        // The ExcCode field of the Cause register.
        match trap.syndrome >> 2 & 0x1f {
            0 => Cause::Interrupt,
            2 | 4 if trap.address == trap.pc => {
                Cause::Other("jump to an address that holds no code")
            }
            1..=3 => Cause::DataAccess,
            4 | 5 => Cause::Other("unaligned or impossible address"),
            6 | 7 => Cause::Other("bus error"),
            9 | 13 => Cause::Other("breakpoint"),
            10 => Cause::Other("reserved instruction"),
            15 => Cause::Other("floating-point exception"),
            _ => Cause::Other("unexpected exception"),
        }
    }

    fn mask_interrupts() -> bool {
        let before = Status::read();
        // SAFETY: only that bit changes.
        unsafe { before.difference(Status::INTERRUPTS_ENABLED).write() };
        before.contains(Status::INTERRUPTS_ENABLED)
    }

    fn enable_interrupts() {
        // SAFETY: as above.
        unsafe { Status::read().union(Status::INTERRUPTS_ENABLED).write() };
    }

    fn wait_for_interrupt() {
        ibrik_wait_for_interrupt();
    }

    unsafe fn zero(span: Span) {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_zero(wide(span.start), wide(span.end())) }
    }

    unsafe fn copy(from: Span, to: Address) {
        // SAFETY: as above.
        unsafe { ibrik_copy_memory(wide(from.start), 0, wide(to), 0, from.bytes.into()) }
    }

    unsafe fn write_code(at: Address, word: u32) {
        // SAFETY: kseg0 is writable, and an aligned store is atomic.
        unsafe { (wide(at) as *mut u32).write_volatile(word) }
    }

    /// The sequence that the manual gives under `synci`, up to its `jr.hb`.
    fn flush_code(code: Span) {
        let step: u64;
        // SAFETY: `synci` writes back and invalidates, which loses no data.
        unsafe {
            asm!(".set noat", "rdhwr {}, $1", out(reg) step, options(nomem, nostack));
            // A step of zero means that no cache needs it.
            if step != 0 {
                for line in
                    (wide(code.start) & !(step - 1)..wide(code.end())).step_by(step as usize)
                {
                    asm!(".set noat", "synci 0({})", in(reg) line, options(nostack));
                }
            }
            asm!("sync", options(nostack));
        }
    }

    fn synchronize() {
        ibrik_clear_hazards();
    }
}
