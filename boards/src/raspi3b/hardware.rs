//! The devices of the Raspberry Pi 3.
//!
//! Its boot code enters a raw file at EL2 on core 0, and keeps the other cores spinning on a table in
//! page 0. QEMU enters an ELF file at EL3 on all four. Booting moves the others from the table to the
//! kernel's entry, so that both cases are then the same, and page 0 can be left unmapped.

use super::RASPI3B;
use crate::device_tree::DeviceTree;
use crate::drivers::bcm_gpio::{BcmGpio, Function, Pull};
use crate::drivers::bcm_interrupts::{BcmInterrupts, Sources};
use crate::drivers::bcm_mailbox::{self, BcmMailbox};
use crate::drivers::sdhci::{Card, Partition};
use crate::drivers::{bcm_power::BcmPower, pl011::Pl011};
use crate::{facts, registers::Registers};
use core::marker::PhantomData;
use core::ops::Range;
use embedded_hal::delay::DelayNs;
use ibrik_arch::aarch64::{self, Aarch64, GenericTimer, mmu};
use ibrik_arch::{Clock, Cpu, Region};
use ibrik_image::{Address, Span};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};
use ibrik_loader::{Handoff, partition};

const CORES: usize = RASPI3B.max_cores as usize;

/// They hide the last 16 MiB of RAM.
pub(super) const PERIPHERALS: Span = Span::new(Address(0x3f00_0000), 16 << 20);
const LOCAL_PERIPHERALS: Span = Span::new(Address(0x4000_0000), 0x100);

const UART_INTERRUPT: usize = 57;
/// What the boot code sets unless it is told otherwise.
pub(super) const USUAL_UART_CLOCK_HZ: u32 = 48_000_000;

/// Pins 8 and 10 of the header.
const TRANSMIT_PIN: usize = 14;
const RECEIVE_PIN: usize = 15;
/// The boot code gives the same UART to the Bluetooth chip, on these.
const BLUETOOTH_PINS: [usize; 2] = [32, 33];

/// The boot code gives the card to a controller of Broadcom's own, and the standard one to Wi-Fi.
const CARD_PINS: Range<usize> = 48..54;
const WIFI_PINS: Range<usize> = 34..40;
/// If the VideoCore does not tell, the highest that it sets: the card then runs slowly, but runs.
const HIGHEST_EMMC_CLOCK_HZ: u32 = 250_000_000;

pub(super) const INTERRUPTS: BcmInterrupts = BcmInterrupts {
    // SAFETY: `start` maps them, and they do no DMA.
    local: unsafe { Registers::identity_mapped(LOCAL_PERIPHERALS) },
    shared: peripheral(0xb200, 0x28),
};
pub const MAILBOX: BcmMailbox =
    BcmMailbox { registers: peripheral(0xb880, 0x40), evict: aarch64::evict };
pub const POWER: BcmPower = BcmPower(peripheral(0x10_0000, 0x28));
pub const GPIO: BcmGpio = BcmGpio(peripheral(0x20_0000, 0xa0));
pub const UART: Pl011 = Pl011(peripheral(0x20_1000, 0x90));
const EMMC: Registers<u32> = peripheral(0x30_0000, 0x100);

pub type Volume<D = GenericTimer> = Partition<D>;

const fn peripheral(offset: u32, bytes: u32) -> Registers<u32> {
    let device = Span::new(Address(PERIPHERALS.start.0 + offset), bytes);
    // SAFETY: `start` maps them all. Only the mailbox changes memory: what its driver has lent it.
    unsafe { Registers::identity_mapped(device) }
}

/// It needs nothing else of the board, and works with the MMU on or off. It also starts the clock.
pub fn start_console() {
    INTERRUPTS.start_counter();
    // With nothing plugged in, the line then reads as idle and not as noise.
    GPIO.pull(RECEIVE_PIN, Pull::Up, &mut GenericTimer);
    UART.start(MAILBOX.clock_hz(bcm_mailbox::Clock::Uart).unwrap_or(USUAL_UART_CLOCK_HZ));
    for pin in BLUETOOTH_PINS {
        GPIO.select(pin, Function::Input);
    }
    for pin in [TRANSMIT_PIN, RECEIVE_PIN] {
        GPIO.select(pin, Function::Alternate0);
    }
}

/// For the loader, after [`start_console`]. It gives the driver's state too.
pub fn start_volume() -> Option<(Volume, [u32; 3])> {
    let volume = take_volume(None, GenericTimer)?;
    let state = volume.state();
    Some((volume, state))
}

pub(super) fn take_volume<D: DelayNs>(handoff: Option<&Handoff>, delay: D) -> Option<Volume<D>> {
    if let Some(handoff) = handoff {
        return Some(Volume::resume(EMMC, delay, handoff.driver));
    }
    WIFI_PINS.for_each(|pin| GPIO.select(pin, Function::Input));
    // All but the first, which is the clock, are driven from both ends.
    CARD_PINS.skip(1).for_each(|pin| GPIO.pull(pin, Pull::Up, &mut GenericTimer));
    CARD_PINS.for_each(|pin| GPIO.select(pin, Function::Alternate3));
    let clock_hz = MAILBOX.clock_hz(bcm_mailbox::Clock::Emmc).unwrap_or(HIGHEST_EMMC_CLOCK_HZ);
    let (mut card, mut boot_record) = (Card::start(EMMC, clock_hz, delay).ok()?, [[0; _]]);
    card.read(0, &mut boot_record).ok()?;
    Some(Volume::new(card, partition::find_volume(&boot_record[0])?))
}

/// # Safety
/// The MMU is still off.
unsafe fn call_cores_from_spin_table() {
    // SAFETY: with the MMU off it is as good as a device, and it is no memory of Rust's.
    let table = unsafe { Registers::<u64>::new(0xd8, 8 * CORES) };
    (1..CORES).for_each(|core| table.at(8 * core).write(aarch64::entry()));
    aarch64::send_event();
}

pub struct Raspi3b<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Raspi3b<D> {
    type Cpu = Aarch64;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = RASPI3B.default_stack_bytes;

    /// A card need not hold a device tree.
    unsafe fn ram_end() -> Option<Address> {
        // SAFETY: the boot protocol gives a tree, other readable tags, or null; `start` comes later.
        let tree = unsafe { DeviceTree::at(aarch64::boot_argument() as usize) };
        let end =
            tree.and_then(|tree| tree.ram_end(0)).or_else(|| MAILBOX.ram_end().map(u64::from))?;
        Some(facts::limit_ram(Address(end.min(PERIPHERALS.start.0.into()) as u32)))
    }

    unsafe fn start(ram: &[Region]) -> u32 {
        // SAFETY: the MMU is off at reset, the memory map keeps the pool free, and the kernel
        // vouches for the regions.
        let table_bytes = unsafe {
            call_cores_from_spin_table();
            mmu::enable(ram, &[PERIPHERALS, LOCAL_PERIPHERALS])
        };
        start_console();
        INTERRUPTS.start(UART_INTERRUPT);
        INTERRUPTS.connect(0);
        table_bytes
    }

    fn console() -> impl Uart {
        UART
    }

    fn clock() -> impl Clock {
        GenericTimer
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        let core = Aarch64::core_number();
        let sources = INTERRUPTS.sources(core);
        if sources.contains(Sources::DOORBELL) {
            INTERRUPTS.silence_doorbell(core);
            // Or this could take effect late, and swallow the ring that answers what comes next.
            aarch64::finish_stores();
        }
        if sources.contains(Sources::VIRTUAL_TIMER) {
            GenericTimer.stop();
        }
        match sources.contains(Sources::DEVICE).then(|| INTERRUPTS.first_pending()).flatten() {
            Some(UART_INTERRUPT) if drivers::is_console_at_home::<Self>() => on_input(),
            Some(line) => drivers::interrupt::<Self>(line as _),
            None => {}
        }
    }

    unsafe fn start_core(number: usize, stack_top: Address) -> bool {
        let exists = number < CORES;
        if exists {
            // SAFETY: `start` has turned the MMU on, and the caller vouches for the stack.
            unsafe { aarch64::give_stack(number, stack_top) };
            INTERRUPTS.connect(number);
            INTERRUPTS.ring(number);
        }
        exists
    }

    fn interrupt_cores(cores: u32) {
        aarch64::finish_stores();
        (0..CORES).filter(|core| cores & 1 << core != 0).for_each(|core| INTERRUPTS.ring(core));
    }

    fn power_off() -> ! {
        POWER.halt()
    }

    fn reset() -> ! {
        POWER.reset()
    }

    fn confirm(handoff: &Handoff) -> bool {
        handoff.confirm(&mut Volume::resume(EMMC, GenericTimer, handoff.driver)).is_ok()
    }
}
