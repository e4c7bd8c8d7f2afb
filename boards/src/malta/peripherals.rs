//! The drivers behind [`DEVICES`](super::devices::DEVICES).

use super::hardware::{self, Malta};
use crate::data_area;
use crate::drivers::BAUD;
use crate::entropy::BOOT_SEED;
use crate::registers::Registers;
use alloc::boxed::Box;
use core::ops::Range;
use ibrik_arch::mips64;
use ibrik_devices::channels::{
    CacheLine, Frame, I2cChannel, MemoryChannel, PinChannel, RegistersChannel, Serial,
    SerialChannel, WatchdogChannel,
};
use ibrik_devices::drivers::{ib700::Ib700, latch::LatchPin};
use ibrik_devices::drivers::{ns16550::Ns16550, piix4_smbus::Piix4Smbus};
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_kernel::drivers::{Drivers, Nap};
use ibrik_kernel::storage::DataArea;
use ibrik_kernel::{SerialConsole, Uart};
use ibrik_loader::Handoff;

pub type WithDrivers = Malta<Peripherals>;

/// All of kseg1 that is not RAM.
const DEVICE_ADDRESSES: Range<u32> = 0x1000_0000..0x2000_0000;

/// The ports of PCI and ISA. The boot monitor gives the SMBus its own.
const PORTS: u32 = 0x1800_0000;
const SMBUS: u32 = PORTS + 0x1100;
const WATCHDOG: u32 = PORTS + 0x441;
const LED_BAR: u32 = 0x1f00_0408;

fn block(address: u32, bytes: u32) -> Registers<u8> {
    // SAFETY: no caller's is RAM. DMA is started only by a program that asks for it.
    unsafe { Registers::unmapped(address as usize, bytes as usize) }
}

/// The first two are in the Super I/O chip, and the third is on the board's own bus.
fn uart(unit: u8) -> Ns16550<Registers<u8>> {
    match unit {
        0 => Ns16550::new(hardware::UART.0, 1, hardware::uart_clock_hz()),
        1 => Ns16550::new(block(PORTS + 0x2f8, 8), 1, hardware::uart_clock_hz()),
        _ => Ns16550::new(block(0x1f00_0900, 0x40), 8, 3_686_400),
    }
}

pub struct Peripherals;

impl Drivers for Peripherals {
    /// Those of the first i8259.
    const LINES: Range<Line> = 0..8;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let (line, delay) = (entry.interrupt(), Nap::<WithDrivers>::default());
        Ok(match (entry.kind(), entry.unit) {
            (Kind::Pin, bit) => {
                Opened::new(PinChannel::new(LatchPin::new(block(LED_BAR, 4), bit, 8)?))
            }
            (Kind::Uart, unit @ 0..=2) => {
                Opened::new(SerialChannel::new(uart(unit), line.is_some())).on(line)
            }
            (Kind::I2c, 0) => Opened::new(I2cChannel(Piix4Smbus { block: block(SMBUS, 8), delay })),
            (Kind::Watchdog, 0) => Opened::new(WatchdogChannel(Ib700::new(block(WATCHDOG, 3)))),
            (Kind::Registers, _) if entry.lies_in(DEVICE_ADDRESSES) => {
                Opened::new(RegistersChannel::new(block(entry.address, entry.bytes), entry))
                    .on(line)
            }
            // RAM is in kseg0.
            (Kind::Memory, _) => {
                Opened::new(MemoryChannel::new(mips64::evict, |at| at as u64 & 0x1fff_ffff, delay))
            }
            _ => return Err(Error::NoSuchDevice),
        })
    }

    fn data_area(handoff: Option<&Handoff>) -> Option<Box<dyn DataArea>> {
        let volume = || hardware::take_volume(handoff, Nap::<WithDrivers>::default());
        data_area::open(&super::MALTA, handoff, volume)
    }

    fn entropy(room: &mut [u8]) -> Option<usize> {
        BOOT_SEED.take(room)
    }

    fn write_back(line: &CacheLine) {
        mips64::evict(line);
    }

    fn set_line(line: Line, is_unmasked: bool) {
        hardware::PIC.set_line(line as u8, is_unmasked);
    }

    fn start_console(entry: &Entry) -> Result<(), Error> {
        uart(entry.unit).configure(Frame::plain(BAUD))
    }

    fn console(entry: &Entry) -> impl Uart {
        SerialConsole(uart(entry.unit))
    }
}
