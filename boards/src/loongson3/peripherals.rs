//! The drivers behind [`DEVICES`](super::devices::DEVICES).

use super::hardware::{self, Loongson3};
use crate::drivers::BAUD;
use crate::pci_cards::PciCards;
use crate::registers::Registers;
use core::ops::Range;
use core::sync::atomic::{Ordering::SeqCst, fence};
use ibrik_devices::channels::{Frame, MemoryChannel, RegistersChannel, Serial, SerialChannel};
use ibrik_devices::drivers::ns16550::Ns16550;
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_kernel::drivers::{Drivers, Nap};
use ibrik_kernel::{SerialConsole, Uart};

pub type WithDrivers = Loongson3<Peripherals>;

/// From the end of low memory to the start of high memory.
const DEVICE_ADDRESSES: Range<u32> = 0x1000_0000..0x8000_0000;

const CARDS: PciCards =
    PciCards { configuration: 0x1a00_0000, ports: 0x1800_0000, memory: 0x4000_0000, block };

fn block(address: u32, bytes: u32) -> Registers<u8> {
    // SAFETY: no caller's is RAM. DMA is started only by a program that asks for it.
    unsafe { Registers::unmapped(address as usize, bytes as usize) }
}

pub struct Peripherals;

impl Drivers for Peripherals {
    const LINES: Range<Line> = 0..32;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let line = entry.interrupt();
        Ok(match (entry.kind(), entry.unit) {
            (Kind::Uart, 0) => {
                let uart = Ns16550::new(hardware::UART.0, 1, hardware::uart_clock_hz());
                Opened::new(SerialChannel::new(uart, line.is_some())).on(line)
            }
            (Kind::Registers, _) if entry.lies_in(DEVICE_ADDRESSES) => {
                Opened::new(RegistersChannel::new(block(entry.address, entry.bytes), entry))
                    .on(line)
            }
            // Devices see the caches. RAM is in kseg0.
            (Kind::Memory, _) => {
                let (nap, physical) = (Nap::<WithDrivers>::default(), |at| at as u64 & 0x1fff_ffff);
                Opened::new(MemoryChannel::new(|_| fence(SeqCst), physical, nap))
            }
            _ => CARDS.open(entry)?,
        })
    }

    fn set_line(line: Line, is_unmasked: bool) {
        hardware::INTERRUPTS.set_input(line.into(), is_unmasked);
    }

    fn start_console(_: &Entry) -> Result<(), Error> {
        CARDS.enable_serial()?;
        CARDS.serial().configure(Frame::plain(BAUD))
    }

    fn console(_: &Entry) -> impl Uart {
        SerialConsole(CARDS.serial())
    }
}
