//! The devices of `virt`. It is entered at EL1 or EL2, below firmware that speaks PSCI.

use super::{FLASH_BYTES, VIRT, peripherals};
use crate::device_tree::DeviceTree;
use crate::drivers::{cfi::Cfi, gic::Gic, pl011::Pl011};
use crate::{facts, registers::Registers};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use embedded_hal::delay::DelayNs;
use ibrik_arch::aarch64::{self, Aarch64, GenericTimer, Psci, mmu};
use ibrik_arch::{Clock, Region};
use ibrik_devices::{channels::Calendar, drivers::pl031::Pl031};
use ibrik_image::{Address, Span};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};
use ibrik_loader::Handoff;

/// As much as is ever used. QEMU leaves the device tree at its start for an ELF file.
const RAM: Span = Span::new(Address(0x4000_0000), 1 << 30);

const GIC_DISTRIBUTOR: Span = Span::new(Address(0x0800_0000), 0x1000);
const GIC_CPU_INTERFACE: Span = Span::new(Address(0x0801_0000), 0x1000);
const PL011: Span = Span::new(Address(0x0900_0000), 0x1000);
/// It is mapped along with the UART.
const PL031: Span = Span::new(Address(0x0901_0000), 0x1000);
/// All but the part that has the loader, and address 0.
const SLOTS: Span = Span::new(Address(2 << 20), FLASH_BYTES - (2 << 20));
/// The same and the second bank, which follows.
const BOTH_BANKS: Span = Span::new(SLOTS.start, SLOTS.bytes + FLASH_BYTES);
const DEVICES: [Span; 4] = [SLOTS, GIC_DISTRIBUTOR, GIC_CPU_INTERFACE, PL011];
const ALL_DEVICES: [Span; 5] = [
    BOTH_BANKS,
    GIC_DISTRIBUTOR,
    GIC_CPU_INTERFACE,
    peripherals::MAPPED[0],
    peripherals::MAPPED[1],
];

pub(super) fn uart_clock_hz() -> u32 {
    facts::uart_hz_or(24_000_000)
}

const CORE_INTERRUPT: u32 = 0;
const TIMER_INTERRUPT: u32 = 27;
const UART_INTERRUPT: u32 = 33;

pub(super) const GIC: Gic =
    Gic { distributor: registers(GIC_DISTRIBUTOR), cpu: registers(GIC_CPU_INTERFACE) };
pub const UART: Pl011 = Pl011(registers(PL011));
const FLASH: Registers<u32> = registers(Span::new(Address(0), FLASH_BYTES));
const SECOND_FLASH: Registers<u32> = registers(Span::new(Address(FLASH_BYTES), FLASH_BYTES));

pub type Volume<D = GenericTimer> = Cfi<D, { 256 << 10 }>;

const fn registers(device: Span) -> Registers<u32> {
    // SAFETY: `start` maps each of `DEVICES`, and none of them does DMA.
    unsafe { Registers::identity_mapped(device) }
}

/// It needs nothing else of the board, and works with the MMU on or off.
pub fn start_console() {
    UART.start(uart_clock_hz());
}

/// For the loader, which has the MMU off. It gives the driver's state too.
pub fn start_volume() -> Option<(Volume, [u32; 3])> {
    let flash = Volume::probe(FLASH, FLASH_BYTES as usize, GenericTimer)?;
    let state = flash.state();
    Some((flash, state))
}

/// Without a loader it is the second bank: QEMU would boot from an image in the first.
pub(super) fn take_volume<D: DelayNs>(handoff: Option<&Handoff>, delay: D) -> Option<Volume<D>> {
    match handoff {
        Some(handoff) => Some(Volume::resume(FLASH, FLASH_BYTES as usize, delay, handoff.driver)),
        None => Volume::probe(SECOND_FLASH, FLASH_BYTES as usize, delay),
    }
}

/// # Safety
/// The MMU is still off, and nothing above the image has been written.
unsafe fn device_tree() -> Option<DeviceTree<'static>> {
    let address = match aarch64::boot_argument() {
        0 => RAM.start.0 as usize,
        address => address as usize,
    };
    // SAFETY: that is where the boot protocol has it.
    unsafe { DeviceTree::at(address) }
}

static PSCI_TAKES_SMC: AtomicBool = AtomicBool::new(false);

fn psci() -> Psci {
    if PSCI_TAKES_SMC.load(Relaxed) { Psci::Smc } else { Psci::Hvc }
}

pub struct Virt<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Virt<D> {
    type Cpu = Aarch64;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = VIRT.default_stack_bytes;

    unsafe fn ram_end() -> Option<Address> {
        // SAFETY: `start` has not been called.
        let end = unsafe { device_tree() }?.ram_end(RAM.start.0.into())?;
        Some(facts::limit_ram(Address(end.min(RAM.end().0.into()) as u32)))
    }

    unsafe fn start(ram: &[Region]) -> u32 {
        // SAFETY: the MMU is off at reset, the memory map keeps the pool free, and the kernel
        // vouches for the regions.
        let table_bytes = unsafe {
            let takes_smc = device_tree().is_some_and(|tree| tree.says("psci", "method", "smc"));
            PSCI_TAKES_SMC.store(takes_smc, Relaxed);
            if D::ARE_PRESENT {
                device_tree().into_iter().for_each(peripherals::look_in);
                mmu::enable(ram, &ALL_DEVICES)
            } else {
                mmu::enable(ram, &DEVICES)
            }
        };
        start_console();
        GIC.start(UART_INTERRUPT);
        Self::join_core();
        table_bytes
    }

    fn console() -> impl Uart {
        UART
    }

    fn clock() -> impl Clock {
        GenericTimer
    }

    fn calendar() -> impl Calendar {
        Pl031(registers(PL031))
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        GIC.handle(|interrupt| match interrupt {
            TIMER_INTERRUPT => GenericTimer.stop(),
            UART_INTERRUPT if drivers::is_console_at_home::<Self>() => on_input(),
            CORE_INTERRUPT => {}
            line => drivers::interrupt::<Self>(line as _),
        });
    }

    unsafe fn start_core(number: usize, stack_top: Address) -> bool {
        // SAFETY: `start` has turned the MMU on, and the caller vouches for the stack.
        unsafe { aarch64::give_stack(number, stack_top) };
        psci().start_core(number)
    }

    fn join_core() {
        GIC.join(&[CORE_INTERRUPT, TIMER_INTERRUPT]);
    }

    fn interrupt_cores(cores: u32) {
        aarch64::finish_stores();
        GIC.send(CORE_INTERRUPT, cores);
    }

    fn power_off() -> ! {
        psci().power_off()
    }

    fn reset() -> ! {
        psci().reset()
    }

    fn confirm(handoff: &Handoff) -> bool {
        let flash = &mut Volume::resume(FLASH, FLASH_BYTES as usize, GenericTimer, handoff.driver);
        handoff.confirm(flash).is_ok()
    }
}
