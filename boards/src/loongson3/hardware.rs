//! The devices of `loongson3`. The boot monitor has set up the caches and the memory controller.

use super::LOONGSON3;
use crate::drivers::{goldfish_rtc::GoldfishRtc, liointc::Liointc, ns16550::Ns16550};
use crate::{facts, registers::Registers};
use core::marker::PhantomData;
use ibrik_arch::mips64::{CountTimer, Mips64};
use ibrik_arch::{Clock, Region};
use ibrik_devices::{channels::Calendar, drivers::goldfish_rtc::GoldfishTime};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};

pub(super) const INTERRUPTS: Liointc =
    Liointc { routes: registers(0x3ff0_1400, 0x20), words: registers(0x3ff0_1400, 0x30) };
pub const UART: Ns16550 = Ns16550(registers(0x1fe0_01e0, 8));
const RTC: GoldfishRtc = GoldfishRtc(registers(0x1008_1000, 0x20));
const POWER: Registers<u8> = registers(0x1008_0010, 1);

/// The processor's UART runs on the PCI clock.
pub(super) fn uart_clock_hz() -> u32 {
    facts::uart_hz_or(33_000_000)
}

const UART_INTERRUPT: usize = 0;
const RTC_INTERRUPT: usize = 1;
const SHUT_DOWN: u8 = 0xff;

/// When Count reaches Compare, QEMU 7.2 sets its timer a whole wrap ahead, and only then raises the
/// interrupt. If it is counting instructions, the core is in `wait` and no other timer is nearer, it
/// skips that wrap at once and hangs. So the clock's alarm is always set, less than a wrap ahead.
const HEARTBEAT_NS: u32 = 4_000_000_000;

/// Count runs at half the processor's clock, here of 1 GHz.
fn timer() -> CountTimer {
    CountTimer { tick: facts::tick_or(2) }
}

const fn registers<T: Copy>(physical: usize, bytes: usize) -> Registers<T> {
    // SAFETY: none of these devices does DMA.
    unsafe { Registers::unmapped(physical, bytes) }
}

/// It needs nothing else of the board.
pub fn start_console() {
    UART.start(uart_clock_hz());
}

pub struct Loongson3<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Loongson3<D> {
    type Cpu = Mips64;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = LOONGSON3.default_stack_bytes;

    /// Count wraps, so an alarm is always set, and QEMU skips to it when it counts instructions.
    const INPUT_NAP_NS: Option<u64> = Some(500_000);

    /// RAM is in kseg0, where nothing can be protected.
    unsafe fn start(_: &[Region]) -> u32 {
        start_console();
        INTERRUPTS.start(&[UART_INTERRUPT, RTC_INTERRUPT]);
        RTC.interrupt_in(HEARTBEAT_NS);
        timer().keep_time();
        0
    }

    fn console() -> impl Uart {
        UART
    }

    fn clock() -> impl Clock {
        timer()
    }

    fn calendar() -> impl Calendar {
        GoldfishTime(RTC.0)
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        timer().keep_time();
        if INTERRUPTS.is_pending(RTC_INTERRUPT) {
            RTC.interrupt_in(HEARTBEAT_NS);
        }
        match INTERRUPTS.first_pending() {
            Some(UART_INTERRUPT) if drivers::is_console_at_home::<Self>() => on_input(),
            Some(line) => drivers::interrupt::<Self>(line as _),
            None => {}
        }
    }

    fn power_off() -> ! {
        loop {
            POWER.at(0).write(SHUT_DOWN);
        }
    }
}
