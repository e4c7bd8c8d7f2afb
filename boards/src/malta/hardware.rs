//! The devices of `malta`. The boot monitor has set up the caches and the system controller.

use super::{FLASH_BYTES, MALTA};
use crate::drivers::{cfi::Cfi, i8259::I8259, ns16550::Ns16550};
use crate::{entropy, facts, registers::Registers};
use core::marker::PhantomData;
use embedded_hal::delay::DelayNs;
use ibrik_arch::mips64::{self, CountTimer, Mips64};
use ibrik_arch::{Clock, Region};
use ibrik_devices::{channels::Calendar, drivers::mc146818::Mc146818};
use ibrik_image::{Address, Isa, Span};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};
use ibrik_loader::Handoff;

const RAM_START: Address = Address(0x8000_0000);
/// What the memory map leaves to the boot monitor, but for its exception vectors.
const MONITOR_RAM: Span = Span::new(Address(0x8000_1000), (2 << 20) - 0x1000);

pub(super) const PIC: I8259 = I8259(registers(0x1800_0020, 2));
pub const UART: Ns16550 = Ns16550(registers(0x1800_03f8, 8));
const RTC: Registers<u8> = registers(0x1800_0070, 2);
const SOFTWARE_RESET: Registers<u32> = registers(0x1f00_0500, 4);
const FLASH: Registers<u32> = registers(0x1e00_0000, FLASH_BYTES as usize);

/// The board has two chips with blocks of 64 KiB side by side, and QEMU has one.
pub type Volume<D = CountTimer> = Cfi<D, { 128 << 10 }>;

pub(super) fn uart_clock_hz() -> u32 {
    facts::uart_hz_or(1_843_200)
}

const UART_INTERRUPT: u8 = 4;
const GO_RESET: u32 = 0x42;

/// Count runs at the rate that QEMU gives it, unless a board file knows better.
fn timer() -> CountTimer {
    CountTimer { tick: facts::tick_or(6) }
}

const fn registers<T: Copy>(physical: usize, bytes: usize) -> Registers<T> {
    // SAFETY: none of these devices does DMA.
    unsafe { Registers::unmapped(physical, bytes) }
}

/// It needs nothing else of the board.
pub fn start_console() {
    UART.start(uart_clock_hz());
}

/// For the loader. It gives the driver's state too.
pub fn start_volume() -> Option<(Volume, [u32; 3])> {
    let flash = Volume::probe(FLASH, FLASH_BYTES as usize, timer())?;
    let state = flash.state();
    Some((flash, state))
}

pub(super) fn take_volume<D: DelayNs>(handoff: Option<&Handoff>, delay: D) -> Option<Volume<D>> {
    match handoff {
        Some(handoff) => Some(Volume::resume(FLASH, FLASH_BYTES as usize, delay, handoff.driver)),
        None => Volume::probe(FLASH, FLASH_BYTES as usize, delay),
    }
}

/// QEMU's stand-in for the boot monitor has a seed in its environment.
fn keep_seed() {
    let Span { start, bytes } = MONITOR_RAM;
    // SAFETY: it is RAM, which nothing writes once the monitor has gone.
    let memory = unsafe {
        core::slice::from_raw_parts(Isa::Mips64.widen(start) as *const u8, bytes as usize)
    };
    if let Some(seed) = entropy::in_environment(memory, start.0, mips64::boot_environment()) {
        entropy::BOOT_SEED.keep(&seed);
    }
}

pub struct Malta<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Malta<D> {
    type Cpu = Mips64;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = MALTA.default_stack_bytes;

    /// When QEMU counts instructions, an idle core's clock jumps to the next alarm, and here there
    /// is always one. Keeping it near keeps a wait for input from looking like hours.
    const INPUT_NAP_NS: Option<u64> = Some(500_000);

    /// A monitor's plain `go` command leaves anything in the register, so only a likely size counts.
    unsafe fn ram_end() -> Option<Address> {
        let bytes = u32::try_from(mips64::boot_argument()).ok()?;
        let is_likely =
            bytes.is_multiple_of(1 << 20) && (3 << 20..=MALTA.ram_bytes).contains(&bytes);
        is_likely.then(|| facts::limit_ram(RAM_START + bytes))
    }

    /// RAM is in kseg0, where nothing can be protected.
    unsafe fn start(_: &[Region]) -> u32 {
        start_console();
        PIC.start(1 << UART_INTERRUPT);
        timer().keep_time();
        if D::ARE_PRESENT {
            keep_seed();
        }
        0
    }

    fn console() -> impl Uart {
        UART
    }

    fn clock() -> impl Clock {
        timer()
    }

    fn calendar() -> impl Calendar {
        Mc146818(RTC)
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        timer().keep_time();
        match PIC.acknowledge() {
            Some(UART_INTERRUPT) if drivers::is_console_at_home::<Self>() => on_input(),
            Some(line) => drivers::interrupt::<Self>(line.into()),
            None => {}
        }
    }

    /// The board has no switch. A reset ends a QEMU that runs with `-no-reboot`.
    fn power_off() -> ! {
        Self::reset()
    }

    fn reset() -> ! {
        loop {
            SOFTWARE_RESET.at(0).write(GO_RESET);
        }
    }

    fn confirm(handoff: &Handoff) -> bool {
        let flash = &mut Volume::resume(FLASH, FLASH_BYTES as usize, timer(), handoff.driver);
        handoff.confirm(flash).is_ok()
    }
}
