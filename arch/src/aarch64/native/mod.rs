//! Running on an ARMv8-A core at EL1.
//!
//! Threads run on `SP_EL0`, so the hardware itself moves to `SP_EL1`, the trap stack, on a trap.
//! A trap therefore never writes below a thread's stack pointer, and a fault on a ruined stack can
//! still be reported.
//!
//! Instruction fetch is not coherent with stores. The Arm ARM's section "Concurrent modification
//! and execution of instructions" gives the cure (clean to the point of unification, invalidate,
//! then `isb` on each core), and lists `bl` among the few instructions that may be replaced while
//! another core runs them. That is why an inline cache is a `bl` and nothing else.

mod cores;
pub mod loader;
pub mod mmu;
mod psci;
mod timer;

pub use cores::{boot_argument, entry, evict, finish_stores, give_stack, send_event};
pub use psci::Psci;
pub use timer::GenericTimer;

use crate::{Cause, Cpu, JavaContext, TRAP_STACK_BYTES, Trap};
use core::arch::{asm, global_asm};
use core::mem::offset_of;
use ibrik_image::object::CARD_SHIFT;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Isa, Span};

global_asm!(
    include_str!("registers.s"),
    include_str!("reset.s"),
    include_str!("traps.s"),
    include_str!("stubs.s"),
    include_str!("copy.s"),
    mair = const mmu::MAIR,
    tcr = const mmu::TCR,
    root = sym mmu::ROOT,
    sctlr_off = const mmu::SCTLR_OFF,
    sctlr_on = const mmu::SCTLR_ON,
    cores = const cores::CORES,
    stack_tops = sym cores::STACK_TOPS,
    boot_argument = sym cores::BOOT_ARGUMENT,
    trap_stack_bytes = const TRAP_STACK_BYTES,
    interrupt = const INTERRUPT as i64,
    exit_frame = const offset_of!(ThreadRecord, exit_frame),
    card_shift = const CARD_SHIFT,
);

#[cfg(feature = "open-world")]
global_asm!(include_str!("adapters.s"), exit_frame = const offset_of!(ThreadRecord, exit_frame));

/// Defines the assembler macro `exit_to HANDLER`: a service that enters through the exit stub.
#[macro_export]
macro_rules! define_exit_to {
    () => {
        ".macro exit_to handler\n adr x17, \\handler\n b ibrik_exit\n.endm"
    };
}

unsafe extern "C" {
    fn ibrik_enable_mmu();
    fn ibrik_switch_stack(top: u64, next: extern "C" fn() -> !) -> !;
    fn ibrik_new_context(top: u64, entry: extern "C" fn() -> !) -> u32;
    fn ibrik_switch_context(save: *mut Address, next: u64);
    fn ibrik_entry(first: u64, second: u64, code: u64, thread: u64, cards: u64) -> u32;
    fn ibrik_copy_memory(from: u64, from_offset: u64, to: u64, to_offset: u64, bytes: u64);
}

/// Stands for the syndrome, which an interrupt does not have.
const INTERRUPT: u64 = u64::MAX;

/// In `DAIF`: interrupts are masked.
const DAIF_I: u64 = 1 << 7;

/// `DCZID_EL0` when `dc zva` is allowed and clears 64 bytes.
const ZERO_BLOCK_64: u64 = 4;

/// Reads a system register that has no effect when read.
macro_rules! read_register {
    ($name:literal) => {{
        let value: u64;
        // SAFETY: the read changes nothing.
        unsafe { core::arch::asm!(concat!("mrs {}, ", $name), out(reg) value, options(nostack)) };
        value
    }};
}
use read_register;

fn wide(address: Address) -> u64 {
    Isa::Aarch64.widen(address)
}

pub struct Aarch64;

impl Cpu for Aarch64 {
    const ISA: Isa = Isa::Aarch64;

    fn core_number() -> usize {
        // Affinity level 0 of the one cluster.
        read_register!("mpidr_el1") as u8 as usize
    }

    fn relax() {
        // SAFETY: it is a hint.
        unsafe { asm!("yield", options(nomem, nostack)) };
    }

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
        unsafe { asm!("mov {}, sp", out(reg) sp, options(nomem, nostack)) };
        Address(sp as u32)
    }

    unsafe fn switch_stack(top: Address, next: extern "C" fn() -> !) -> ! {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_switch_stack(wide(top), next) }
    }

    unsafe fn call_java(code: Address, [a, b]: [u32; 2], context: JavaContext) -> Address {
        // SAFETY: the stub keeps the C convention; the caller vouches for `code`.
        Address(unsafe {
            ibrik_entry(a.into(), b.into(), wide(code), context.thread, context.cards)
        })
    }

    #[inline(always)]
    unsafe fn land(sp: Address, pad: Address, exception: Address, context: JavaContext) -> ! {
        // SAFETY: these are all the registers that a landing pad expects.
        unsafe {
            asm!(
                "mov sp, x1",
                "br x2",
                in("x0") wide(exception),
                in("x1") wide(sp),
                in("x2") wide(pad),
                in("x27") context.cards,
                in("x28") context.thread,
                options(noreturn),
            )
        }
    }

    fn cause(trap: &Trap) -> Cause {
        // The exception class and the fault status code of `ESR_EL1`.
        match (trap.syndrome >> 26, trap.syndrome & 0x3f) {
            _ if trap.syndrome == INTERRUPT => Cause::Interrupt,
            (0x25, 0x21) => Cause::Other("unaligned access"),
            (0x25, _) => Cause::DataAccess,
            (0x21 | 0x22, _) => Cause::Other("jump to an address that holds no code"),
            (0x00, _) => Cause::Other("undefined instruction"),
            (0x26, _) => Cause::Other("unaligned stack pointer"),
            (0x2f, _) => Cause::Other("system error"),
            (0x3c, _) => Cause::Other("breakpoint"),
            _ => Cause::Other("unexpected exception"),
        }
    }

    fn mask_interrupts() -> bool {
        let before = read_register!("daif");
        // SAFETY: masking only delays handlers.
        unsafe { asm!("msr daifset, 2", options(nostack)) };
        before & DAIF_I == 0
    }

    fn enable_interrupts() {
        // SAFETY: the vectors are in place from reset on.
        unsafe { asm!("msr daifclr, 2", options(nostack)) };
    }

    fn wait_for_interrupt() {
        // SAFETY: as above. A masked interrupt ends `wfi` too, and is taken in the gap after it.
        unsafe {
            asm!("dsb sy", "wfi", "msr daifclr, 2", "isb", "msr daifset, 2", options(nostack))
        };
    }

    unsafe fn zero(span: Span) {
        let (mut at, end) = (wide(span.start), wide(span.end()));
        let clear_words = |at: &mut u64, end: u64| {
            while *at < end {
                // SAFETY: the word is in the span.
                unsafe { asm!("str xzr, [{}], 8", inout(reg) * at, options(nostack)) };
            }
        };
        if read_register!("dczid_el0") == ZERO_BLOCK_64 {
            let aligned = end.min(at.next_multiple_of(64));
            clear_words(&mut at, aligned);
            for _ in 0..(end - at) / 512 {
                // SAFETY: the eight blocks are in the span, which is normal memory.
                unsafe {
                    asm!(".rept 8", "dc zva, {0}", "add {0}, {0}, 64", ".endr", inout(reg) at, options(nostack));
                }
            }
        }
        clear_words(&mut at, end);
    }

    unsafe fn copy(from: Span, to: Address) {
        // SAFETY: the caller's duties are those of the assembly.
        unsafe { ibrik_copy_memory(wide(from.start), 0, wide(to), 0, from.bytes.into()) }
    }

    unsafe fn write_code(at: Address, word: u32) {
        // SAFETY: every code region has its writable alias, and an aligned store is atomic.
        unsafe { ((wide(at) + mmu::CODE_ALIAS) as *mut u32).write_volatile(word) }
    }

    fn flush_code(code: Span) {
        let lines = |log2_words: u64| {
            let line_bytes = 4 << (log2_words & 0xf);
            (wide(code.start) & !(line_bytes - 1)..wide(code.end())).step_by(line_bytes as usize)
        };
        let geometry = read_register!("ctr_el0");
        // SAFETY: cleaning and invalidating lose no data. Data caches behave as if physically
        // indexed, so cleaning by this address covers what was written through the alias.
        unsafe {
            lines(geometry >> 16)
                .for_each(|line| asm!("dc cvau, {}", in(reg) line, options(nostack)));
            asm!("dsb ish", options(nostack));
            lines(geometry).for_each(|line| asm!("ic ivau, {}", in(reg) line, options(nostack)));
            asm!("dsb ish", options(nostack));
        }
    }

    fn synchronize() {
        // SAFETY: a barrier changes no state.
        unsafe { asm!("isb", options(nostack)) };
    }
}
