//! The drivers behind [`DEVICES`](super::devices::DEVICES).
//!
//! Which devices the machine has depends on how QEMU was started, and touching one that is missing
//! is a fault. So the device tree is asked first.

use super::hardware::{self, Virt};
use crate::data_area;
use crate::device_tree::DeviceTree;
use crate::drivers::BAUD;
use crate::entropy::BOOT_SEED;
use crate::pci_cards::PciCards;
use crate::registers::Registers;
use alloc::boxed::Box;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ibrik_arch::aarch64;
use ibrik_devices::channels::{
    CacheLine, Frame, MemoryChannel, PinChannel, RegistersChannel, Serial, SerialChannel,
};
use ibrik_devices::drivers::{pl011::Pl011, pl061::Pl061Pin};
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_image::{Address, Span};
use ibrik_kernel::drivers::{Drivers, Nap};
use ibrik_kernel::storage::DataArea;
use ibrik_kernel::{SerialConsole, Uart};
use ibrik_loader::Handoff;

pub type WithDrivers = Virt<Peripherals>;

/// The board's own devices, and the start of PCI's memory.
const PLATFORM: Span = Span::new(Address(0x0900_0000), 0x0720_0000);
/// The end of that memory, PCI's ports, and the configuration space of its first bus.
const PCI: Span = Span::new(Address(0x3ee0_0000), 4 << 20);
pub(super) const MAPPED: [Span; 2] = [PLATFORM, PCI];

const GPIO: u32 = 0x0903_0000;
const GPIO_INTERRUPT: Line = 39;

const CARDS: PciCards =
    PciCards { configuration: 0x3f00_0000, ports: 0x3eff_0000, memory: 0x1000_0000, block };

static HAS_GPIO: AtomicBool = AtomicBool::new(false);
static HAS_PCI: AtomicBool = AtomicBool::new(false);

pub(super) fn look_in(tree: DeviceTree) {
    HAS_GPIO.store(tree.address_of("pl061") == Some(GPIO.into()), Relaxed);
    HAS_PCI.store(tree.address_of("pcie") == Some(CARDS.configuration.into()), Relaxed);
    BOOT_SEED.keep(tree.seed().unwrap_or_default());
}

fn require(device: &AtomicBool) -> Result<(), Error> {
    device.load(Relaxed).then_some(()).ok_or(Error::NoSuchDevice)
}

fn block(address: u32, bytes: u32) -> Registers<u8> {
    // SAFETY: every caller's lies in `MAPPED`. DMA is started only by a program that asks for it.
    unsafe { Registers::identity_mapped(Span::new(Address(address), bytes)) }
}

pub struct Peripherals;

impl Drivers for Peripherals {
    const LINES: Range<Line> = 32..288;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let line = entry.interrupt();
        Ok(match (entry.kind(), entry.unit) {
            (Kind::Pin, number) => {
                require(&HAS_GPIO)?;
                let pin = Pl061Pin::new(block(GPIO, 0x1000), number)?;
                Opened::new(PinChannel::new(pin)).on(Some(GPIO_INTERRUPT))
            }
            (Kind::Uart, 0) => {
                let uart = Pl011::new(hardware::UART.0, hardware::uart_clock_hz());
                Opened::new(SerialChannel::new(uart, line.is_some())).on(line)
            }
            (Kind::Uart | Kind::Watchdog, _) => {
                require(&HAS_PCI).and_then(|()| CARDS.open(entry))?
            }
            (Kind::Registers, _)
                if MAPPED.iter().any(|&span| entry.lies_in(span.start.0..span.end().0)) =>
            {
                Opened::new(RegistersChannel::new(block(entry.address, entry.bytes), entry))
                    .on(line)
            }
            (Kind::Memory, _) => {
                let nap = Nap::<WithDrivers>::default();
                Opened::new(MemoryChannel::new(aarch64::evict, |address| address as u64, nap))
            }
            _ => return Err(Error::NoSuchDevice),
        })
    }

    fn data_area(handoff: Option<&Handoff>) -> Option<Box<dyn DataArea>> {
        let volume = || hardware::take_volume(handoff, Nap::<WithDrivers>::default());
        data_area::open(&super::VIRT, handoff, volume)
    }

    fn entropy(room: &mut [u8]) -> Option<usize> {
        BOOT_SEED.take(room)
    }

    fn write_back(line: &CacheLine) {
        aarch64::evict(line);
    }

    fn set_line(line: Line, is_unmasked: bool) {
        hardware::GIC.set_device(line.into(), is_unmasked);
    }

    fn start_console(_: &Entry) -> Result<(), Error> {
        require(&HAS_PCI)?;
        CARDS.enable_serial()?;
        CARDS.serial().configure(Frame::plain(BAUD))
    }

    fn console(_: &Entry) -> impl Uart {
        SerialConsole(CARDS.serial())
    }
}
