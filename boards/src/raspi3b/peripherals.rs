//! The drivers behind [`DEVICES`](super::devices::DEVICES).

use super::hardware::{self, MAILBOX, PERIPHERALS, Raspi3b};
use crate::data_area;
use crate::drivers::{BAUD, bcm_mailbox::Clock, bcm_rng::BcmRng};
use crate::registers::Registers;
use alloc::boxed::Box;
use core::ops::Range;
use ibrik_arch::aarch64::{self, GenericTimer};
use ibrik_devices::channels::{
    CacheLine, Frame, I2cChannel, MemoryChannel, Pin, PinChannel, Pull, PwmChannel,
    RegistersChannel, Serial, SerialChannel, SpiChannel, WatchdogChannel,
};
use ibrik_devices::drivers::bcm_gpio::{BcmPin, Function};
use ibrik_devices::drivers::{bcm_i2c::BcmI2c, bcm_mini_uart::MiniUart, bcm_pwm::BcmPwm};
use ibrik_devices::drivers::{bcm_spi::BcmSpi, bcm_watchdog::BcmWatchdog, pl011::Pl011};
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_image::{Address, Span};
use ibrik_kernel::drivers::{Drivers, Nap};
use ibrik_kernel::storage::DataArea;
use ibrik_kernel::{SerialConsole, Uart};
use ibrik_loader::Handoff;

pub type WithDrivers = Raspi3b<Peripherals>;

const PWM_CLOCK: u32 = 0x3f10_10a0;
const RNG: u32 = 0x3f10_4000;
const SPI: u32 = 0x3f20_4000;
const I2C: [u32; 2] = [0x3f20_5000, 0x3f80_4000];
const PWM: u32 = 0x3f20_c000;
const AUXILIARY: u32 = 0x3f21_5000;

/// The one that all pins share.
const GPIO_INTERRUPT: Line = 52;

const CRYSTAL_HZ: u32 = 19_200_000;
/// The VideoCore's clock, at which `enable_uart` in `config.txt` holds it.
const USUAL_CORE_HZ: u32 = 250_000_000;
/// Where devices see RAM, past the VideoCore's cache.
const BUS_ADDRESS: u64 = 0xc000_0000;

/// An SPI bus has these before its selects.
const SPI_LINES: usize = 3;

fn block(address: u32, bytes: u32) -> Registers<u32> {
    // SAFETY: every caller's lies in `PERIPHERALS`. DMA is started only by a program that asks for it.
    unsafe { Registers::identity_mapped(Span::new(Address(address), bytes)) }
}

fn pin(number: u8) -> Result<BcmPin<Registers<u32>, GenericTimer>, Error> {
    BcmPin::new(hardware::GPIO.0, number, GenericTimer)
}

fn core_hz() -> u32 {
    MAILBOX.clock_hz(Clock::Core).unwrap_or(USUAL_CORE_HZ)
}

fn mini_uart(clock_hz: u32) -> MiniUart<Registers<u32>> {
    MiniUart::new(block(AUXILIARY, 0x6c), clock_hz)
}

/// Gives the device its pins, by table 6-31 of the manual.
fn connect(entry: &Entry) -> Result<(), Error> {
    let lines = if entry.kind() == Kind::Spi { SPI_LINES } else { usize::MAX };
    for &number in entry.pins().iter().take(lines) {
        let function = match (entry.kind(), entry.unit, number) {
            (Kind::Uart, 0, 14 | 15)
            | (Kind::I2c, 0, 0 | 1 | 28 | 29)
            | (Kind::I2c, 1, 2 | 3)
            | (Kind::Spi, 0, 9..=11 | 37..=39)
            | (Kind::Pwm, 0, 12 | 40)
            | (Kind::Pwm, 1, 13 | 41 | 45) => Function::Alternate0,
            (Kind::Uart, 0, 36 | 37) | (Kind::I2c, 1, 44 | 45) => Function::Alternate2,
            (Kind::Uart, 0, 32 | 33) => Function::Alternate3,
            (Kind::Uart, 1, 14 | 15 | 32 | 33 | 40 | 41)
            | (Kind::Pwm, 0, 18)
            | (Kind::Pwm, 1, 19) => Function::Alternate5,
            _ => return Err(Error::Unsupported),
        };
        let mut pin = pin(number)?;
        // Both rest high, and most pins are pulled down from reset.
        if matches!(entry.kind(), Kind::Uart | Kind::I2c) {
            pin.pull(Pull::Up);
        }
        pin.select(function);
    }
    Ok(())
}

pub struct Peripherals;

impl Drivers for Peripherals {
    const LINES: Range<Line> = 0..64;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let (line, nap) = (entry.interrupt(), Nap::<WithDrivers>::default());
        if entry.kind() != Kind::Pin {
            connect(entry)?;
        }
        Ok(match (entry.kind(), entry.unit) {
            (Kind::Pin, number) => {
                Opened::new(PinChannel::new(pin(number)?)).on(Some(GPIO_INTERRUPT))
            }
            (Kind::Uart, 0) => {
                let clock_hz =
                    MAILBOX.clock_hz(Clock::Uart).unwrap_or(hardware::USUAL_UART_CLOCK_HZ);
                Opened::new(SerialChannel::new(
                    Pl011::new(hardware::UART.0, clock_hz),
                    line.is_some(),
                ))
                .on(line)
            }
            (Kind::Uart, 1) => {
                Opened::new(SerialChannel::new(mini_uart(core_hz()), line.is_some())).on(line)
            }
            (Kind::I2c, unit @ 0..=1) => Opened::new(I2cChannel(BcmI2c::new(
                block(I2C[usize::from(unit)], 0x20),
                core_hz(),
                nap,
            ))),
            (Kind::Spi, 0) => {
                let select =
                    |&number| pin(number).and_then(|mut it| it.make_output(true).map(|()| it));
                let selects =
                    entry.pins().iter().skip(SPI_LINES).map(select).collect::<Result<_, _>>()?;
                Opened::new(SpiChannel {
                    bus: BcmSpi::new(block(SPI, 0x18), core_hz(), nap),
                    selects,
                })
            }
            (Kind::Pwm, channel) => {
                let pwm = BcmPwm::new(block(PWM, 0x28), block(PWM_CLOCK, 8), CRYSTAL_HZ, channel)?;
                Opened::new(PwmChannel::new(pwm))
            }
            (Kind::Watchdog, 0) => {
                Opened::new(WatchdogChannel(BcmWatchdog::new(hardware::POWER.0)))
            }
            (Kind::Registers, _) if entry.lies_in(PERIPHERALS.start.0..PERIPHERALS.end().0) => {
                Opened::new(RegistersChannel::new(block(entry.address, entry.bytes), entry))
                    .on(line)
            }
            (Kind::Memory, _) => {
                Opened::new(MemoryChannel::new(aarch64::evict, |at| at as u64 | BUS_ADDRESS, nap))
            }
            _ => return Err(Error::NoSuchDevice),
        })
    }

    fn data_area(handoff: Option<&Handoff>) -> Option<Box<dyn DataArea>> {
        let volume = || hardware::take_volume(handoff, Nap::<WithDrivers>::default());
        data_area::open(&super::RASPI3B, handoff, volume)
    }

    fn entropy(room: &mut [u8]) -> Option<usize> {
        Some(BcmRng(block(RNG, 0x10)).read(room))
    }

    fn write_back(line: &CacheLine) {
        aarch64::evict(line);
    }

    fn set_line(line: Line, is_unmasked: bool) {
        hardware::INTERRUPTS.set_device(line.into(), is_unmasked);
    }

    fn start_console(entry: &Entry) -> Result<(), Error> {
        mini_uart(core_hz()).configure(Frame::plain(BAUD))?;
        connect(entry)
    }

    /// The clock matters only for setting it up.
    fn console(_: &Entry) -> impl Uart {
        SerialConsole(mini_uart(USUAL_CORE_HZ))
    }
}
