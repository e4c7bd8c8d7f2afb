//! The two cards that ibrik puts into QEMU's generic machines, which have no watchdog and only one
//! UART of their own. Both have a PCI Express bus on which no boot loader has given out addresses.

use crate::registers::Registers;
use ibrik_devices::channels::{SerialChannel, WatchdogChannel};
use ibrik_devices::drivers::{i6300esb::I6300esb, ns16550::Ns16550, pci};
use ibrik_devices::{Entry, Error, Kind, Opened};

const WATCHDOG_SLOT: u32 = 1;
const SERIAL_SLOT: u32 = 2;
const SERIAL_PORT: u32 = 0x4000;
const SERIAL_CLOCK_HZ: u32 = 1_843_200;

/// Where the processor sees the bus's three spaces. Memory is at the same address on the bus.
pub struct PciCards {
    pub configuration: u32,
    pub ports: u32,
    pub memory: u32,
    /// The registers at a physical address.
    pub block: fn(u32, u32) -> Registers<u8>,
}

impl PciCards {
    /// UART 1, or watchdog 0.
    pub fn open(&self, entry: &Entry) -> Result<Opened, Error> {
        match (entry.kind(), entry.unit, entry.interrupt()) {
            (Kind::Uart, 1, line) => {
                self.enable_serial()?;
                Ok(Opened::new(SerialChannel::new(self.serial(), line.is_some())).on(line))
            }
            (Kind::Watchdog, 0, _) => {
                let (slot, block) = (self.slot(WATCHDOG_SLOT), (self.block)(self.memory, 0x10));
                Ok(Opened::new(WatchdogChannel(I6300esb::new(slot, block, self.memory)?)))
            }
            _ => Err(Error::NoSuchDevice),
        }
    }

    pub fn enable_serial(&self) -> Result<(), Error> {
        pci::enable(&self.slot(SERIAL_SLOT), pci::QEMU_SERIAL, SERIAL_PORT)
    }

    pub fn serial(&self) -> Ns16550<Registers<u8>> {
        Ns16550::new((self.block)(self.ports + SERIAL_PORT, 8), 1, SERIAL_CLOCK_HZ)
    }

    fn slot(&self, slot: u32) -> Registers<u8> {
        (self.block)(self.configuration + pci::configuration_offset(slot), 0x100)
    }
}
