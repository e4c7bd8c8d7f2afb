//! The drivers behind [`DEVICES`](super::devices::DEVICES).

use super::devices::FIRST_LED;
use super::hardware::{self, CLOCK_HZ, Mps2An500, UART_LINES, UARTS, block};
use crate::registers::Registers;
use core::ops::Range;
use ibrik_arch::thumb2::{self, caches};
use ibrik_devices::channels::{
    CacheLine, I2cChannel, MemoryChannel, Pin, PinChannel, RegistersChannel, SerialChannel,
    SpiChannel, WatchdogChannel,
};
use ibrik_devices::drivers::cmsdk::{CmsdkPin, CmsdkUart, CmsdkWatchdog};
use ibrik_devices::drivers::{
    Raise, bytewise::Bytewise, latch::LatchPin, pl022::Pl022, sbcon::Sbcon,
};
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_kernel::Uart;
use ibrik_kernel::drivers::{Drivers, Nap};

pub type WithDrivers = Mps2An500<Peripherals>;

const WATCHDOG: u32 = 0x4000_8000;
/// Four ports of sixteen pins, each with one line for all of them.
const GPIO: u32 = 0x4001_0000;
const GPIO_LINES: [Line; 4] = [6, 7, 16, 17];
const SPIS: [u32; 2] = [0x4002_7000, 0x4002_6000];
const LEDS: u32 = 0x4002_8000;
const I2C: u32 = 0x4002_a000;

const ALL_REGISTERS: Range<u32> = 0x4000_0000..0x4003_0000;

/// An SPI bus has these before its selects.
const SPI_LINES: usize = 3;

fn pin(number: u8) -> CmsdkPin<Registers<u32>> {
    CmsdkPin::new(block(GPIO + 0x1000 * u32::from(number / 16)), number % 16)
}

pub struct Peripherals;

impl Drivers for Peripherals {
    const LINES: Range<Line> = 0..32;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let (line, nap) = (entry.interrupt(), Nap::<WithDrivers>::default());
        let clock_hz = CLOCK_HZ;
        if entry.kind() != Kind::Pin {
            entry.pins().iter().take(SPI_LINES).for_each(|&number| pin(number).connect());
        }
        Ok(match (entry.kind(), usize::from(entry.unit)) {
            (Kind::Pin, _) if entry.unit >= FIRST_LED => {
                Opened::new(PinChannel::new(LatchPin::new(block(LEDS), entry.unit - FIRST_LED, 2)?))
            }
            (Kind::Pin, number) => {
                Opened::new(PinChannel::new(pin(entry.unit))).on(Some(GPIO_LINES[number / 16]))
            }
            (Kind::Uart, unit @ 0..=2) => {
                let raise = Raise { line, with: thumb2::raise_line };
                let uart = CmsdkUart { block: block(UARTS[unit]), clock_hz, raise };
                Opened::new(SerialChannel::new(uart, line.is_some())).on(line)
            }
            (Kind::I2c, 0) => Opened::new(I2cChannel(Sbcon::new(block(I2C), nap))),
            (Kind::Spi, unit @ 0..=1) => {
                let select = |&number| {
                    let mut pin = pin(number);
                    pin.make_output(true).map(|()| pin)
                };
                let selects =
                    entry.pins().iter().skip(SPI_LINES).map(select).collect::<Result<_, _>>()?;
                let bus = Bytewise::new(Pl022 { block: block(SPIS[unit]), clock_hz }, nap);
                Opened::new(SpiChannel { bus, selects })
            }
            (Kind::Watchdog, 0) => {
                Opened::new(WatchdogChannel(CmsdkWatchdog { block: block(WATCHDOG), clock_hz }))
            }
            (Kind::Registers, _) if entry.lies_in(ALL_REGISTERS) => {
                // SAFETY: they are a device's, and none of those does DMA.
                let block =
                    unsafe { Registers::<u32>::new(entry.address as usize, entry.bytes as usize) };
                Opened::new(RegistersChannel::new(block, entry)).on(line)
            }
            (Kind::Memory, _) => {
                Opened::new(MemoryChannel::new(caches::evict, |address| address as u64, nap))
            }
            _ => return Err(Error::NoSuchDevice),
        })
    }

    fn write_back(line: &CacheLine) {
        caches::evict(&raw const *line);
    }

    fn set_line(line: Line, is_unmasked: bool) {
        thumb2::set_line(line, is_unmasked);
        if line < UART_LINES {
            thumb2::set_line(line | 1, is_unmasked);
        }
    }

    fn start_console(entry: &Entry) -> Result<(), Error> {
        hardware::console_on(entry.unit).start(CLOCK_HZ);
        Ok(())
    }

    fn console(entry: &Entry) -> impl Uart {
        hardware::console_on(entry.unit)
    }
}
