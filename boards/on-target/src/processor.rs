//! Traps, patching and switching.

use crate::rig::{self, INTERRUPTS, Room, TICK_NS};
use core::hint::black_box;
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::SeqCst};
use embedded_hal::delay::DelayNs;
use ibrik_arch::{Cause, Clock, Cpu, aarch64, calls, mips64};
use ibrik_image::{Address, Isa, Span};
use ibrik_kernel::Board;

/// Puts one instruction at `at`, and after it what a delay slot may hold.
fn plant<B: Board>(at: Address, word: u32) {
    // SAFETY: the room is code, and nothing is running it.
    unsafe {
        B::Cpu::write_code(at, word);
        B::Cpu::write_code(at + 4, mips64::encode::NOP);
    }
    B::Cpu::flush_code(Span::new(at, 8));
    B::Cpu::synchronize();
}

pub fn a_breakpoint_traps_at_its_own_address<B: Board>() {
    let at = Room::Code.span().start;
    let breakpoint = match B::Cpu::ISA {
        Isa::Aarch64 => aarch64::encode::brk(0),
        Isa::Mips64 => mips64::encode::BREAK,
        Isa::Thumb2Single | Isa::Thumb2Double => ibrik_arch::thumb2::encode::BREAKPOINT,
    };
    plant::<B>(at, breakpoint);
    // SAFETY: it faults at once.
    let fault = unsafe { rig::run_aside::<B>(rig::pointer::<B, ()>(at)) };
    assert_eq!(fault.map(|it| (it.cause, it.pc)), Some((Cause::Other("breakpoint"), at)));
}

pub fn a_patched_call_goes_to_its_new_target<B: Board>() {
    static REACHED: AtomicU32 = AtomicU32::new(0);
    extern "C" fn target<B: Board, const NUMBER: u32>() -> ! {
        REACHED.store(NUMBER, SeqCst);
        rig::leave::<B>()
    }
    // The two words lie in two cache lines.
    let site = Room::Code.span().start + 124;
    let targets = [(1, target::<B, 1> as *const ()), (2, target::<B, 2> as *const ())];
    for (number, target) in targets.into_iter().cycle().take(6) {
        plant::<B>(site, calls::encode_call(B::Cpu::ISA, site, Address(target as u32)));
        // SAFETY: either target leaves.
        let fault = unsafe { rig::run_aside::<B>(rig::pointer::<B, ()>(site)) };
        assert_eq!((fault, REACHED.load(SeqCst)), (None, number));
    }
}

/// Keeps more integers and floats alive across `between` than any processor has registers for.
#[inline(always)]
fn churn(seed: u64, rounds: u32, mut between: impl FnMut()) -> u64 {
    let mut integers: [u64; 32] = black_box(core::array::from_fn(|index| seed + index as u64));
    let mut floats = integers.map(|it| it as f64);
    // Written out, so that each element is a variable of its own.
    macro_rules! mix {
        ($($index:literal)*) => {$(
            integers[$index] = integers[$index].wrapping_mul(seed) ^ integers[($index + 1) % 32] >> 3;
            floats[$index] -= floats[($index + 1) % 32] / 1e6;
        )*};
    }
    for _ in 0..rounds {
        mix!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        between();
    }
    integers.into_iter().chain(floats.map(f64::to_bits)).fold(0, |sum, it| sum.rotate_left(1) ^ it)
}

pub fn a_switch_keeps_each_contexts_registers<B: Board>() {
    static RESULT: AtomicU64 = AtomicU64::new(0);
    extern "C" fn partner<B: Board>() -> ! {
        RESULT.store(churn(black_box(5), 10, rig::step_back::<B>), SeqCst);
        rig::leave::<B>()
    }
    // SAFETY: the partner steps back as often as it is resumed, and then leaves.
    let own = unsafe {
        rig::run_aside::<B>(partner::<B> as *const ());
        churn(black_box(3), 10, || assert_eq!(rig::resume_aside::<B>(), None))
    };
    assert_eq!([own, RESULT.load(SeqCst)], [3, 5].map(|seed| churn(black_box(seed), 10, || ())));
}

pub fn an_interrupt_keeps_the_registers<B: Board>() {
    let work = || churn(black_box(7), 200, || ());
    let (expected, before) = (B::Cpu::without_interrupts(work), INTERRUPTS[0].load(SeqCst));
    TICK_NS.store(5_000, SeqCst);
    B::clock().set_alarm(0);
    while INTERRUPTS[0].load(SeqCst) - before < 200 {
        assert_eq!(work(), expected);
    }
    TICK_NS.store(0, SeqCst);
}

pub fn a_masked_interrupt_waits<B: Board>() {
    let count = || INTERRUPTS[0].load(SeqCst);
    assert!(B::Cpu::mask_interrupts() && !B::Cpu::mask_interrupts());
    let before = count();
    B::clock().set_alarm(0);
    B::clock().delay_us(100);
    assert_eq!(count(), before);
    B::Cpu::wait_for_interrupt();
    assert!(count() > before && !B::Cpu::mask_interrupts());
    B::Cpu::enable_interrupts();
}
