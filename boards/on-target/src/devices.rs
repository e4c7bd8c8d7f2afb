//! The clock, the UART, the interrupt controller and the other cores. The runner counts instructions,
//! so times repeat; a wait that never ends meets its time-out.

use crate::rig::{CORES, INTERRUPTS, RECEIVED, RUN, Room};
use core::sync::atomic::{AtomicU32, Ordering::*};
use embedded_hal::delay::DelayNs;
use ibrik_arch::{Clock, Cpu};
use ibrik_kernel::{Board, Uart, console};

/// The runner sends the eight bytes of such a statistic back.
const ECHO: &str = "echo";

fn sleep_until<B: Board>(mut has_happened: impl FnMut() -> bool) {
    B::Cpu::without_interrupts(|| {
        while !has_happened() {
            B::Cpu::wait_for_interrupt();
        }
    });
}

pub fn an_alarm_ends_a_sleep_on_time<B: Board>() {
    // The last is longer than any 32-bit counter runs.
    for ns in [1_000, 1_000_000, 100_000_000_000] {
        let (deadline, before) = (B::clock().now() + ns, INTERRUPTS[0].load(SeqCst));
        sleep_until::<B>(|| {
            B::clock().set_alarm(deadline);
            B::clock().now() >= deadline
        });
        let (late, interrupts) = (B::clock().now() - deadline, INTERRUPTS[0].load(SeqCst) - before);
        assert!(
            late < 100_000 && interrupts < 100,
            "{ns}: {late} ns late, {interrupts} interrupts"
        );
    }
    B::clock().set_alarm(u64::MAX);
}

pub fn a_delay_is_never_short<B: Board>() {
    for ns in [1, 17, 1_000, 123_456] {
        let start = B::clock().now();
        B::clock().delay_ns(ns);
        assert!((ns.into()..u64::from(ns) + 10_000).contains(&(B::clock().now() - start)), "{ns}");
    }
}

pub fn every_byte_comes_back_through_the_uart<B: Board>() {
    let sent: [u8; 256] = core::array::from_fn(|index| index as u8);
    B::console().set_receive_interrupt(true);
    for &bytes in sent.as_chunks().0 {
        console::statistic::<B>(ECHO, u64::from_le_bytes(bytes));
    }
    sleep_until::<B>(|| RECEIVED.lock().1 == sent.len());
    B::console().set_receive_interrupt(false);
    assert_eq!(B::Cpu::without_interrupts(|| RECEIVED.lock().0), sent);
}

const ROUNDS: u32 = 500;
static ARRIVED: AtomicU32 = AtomicU32::new(0);
static TOTAL: AtomicU32 = AtomicU32::new(0);

/// Adds to the total in two steps, which only the console's lock makes one.
pub fn take_part<B: Board>() {
    for _ in 0..ROUNDS {
        console::exclusively::<B, _>(|| {
            let total = TOTAL.load(Relaxed);
            B::Cpu::relax();
            TOTAL.store(total + 1, Relaxed);
        });
    }
    ARRIVED.fetch_or(1 << B::Cpu::core_number(), SeqCst);
}

pub fn each_further_core_starts_shares_memory_and_takes_interrupts<B: Board>() {
    let board = ibrik_boards::find(RUN.wait().board).expect("the binary is named after its board");
    let (cores, stack) = (CORES.min(board.max_cores as usize), Room::CoreStacks.span());
    for core in 1..=cores {
        // SAFETY: each is started once, on a stack of its own.
        let has_started = unsafe { B::start_core(core, stack.start + core as u32 * stack.bytes) };
        assert_eq!(has_started, core < cores, "core {core}");
    }
    take_part::<B>();
    while ARRIVED.load(SeqCst) != (1 << cores) - 1 {
        B::Cpu::relax();
    }
    assert_eq!(TOTAL.load(SeqCst), cores as u32 * ROUNDS);

    let counts = || INTERRUPTS.each_ref().map(|count| count.load(SeqCst));
    for core in (1..cores).chain(1..cores) {
        let mut expected = counts();
        expected[core] += 1;
        B::interrupt_cores(1 << core);
        while counts()[core] < expected[core] {
            B::Cpu::relax();
        }
        assert_eq!(counts()[1..], expected[1..]);
    }
}
