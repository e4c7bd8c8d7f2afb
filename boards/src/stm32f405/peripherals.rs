//! The drivers behind [`DEVICES`](super::devices::DEVICES).

use super::hardware::{self, Peripheral, RCC, Stm32f405, Tim2, USART1, clocks, port};
use crate::registers::Registers;
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;
use ibrik_arch::thumb2::{self, SysTick};
use ibrik_devices::channels::{
    AdcChannel, I2cChannel, MemoryChannel, Pin, PinChannel, Pull, PwmChannel, RegistersChannel,
    SerialChannel, SpiChannel, WatchdogChannel,
};
use ibrik_devices::drivers::stm32::functions::{self, ROUTES};
use ibrik_devices::drivers::stm32::gpio::{Pad, Stm32Pin};
use ibrik_devices::drivers::stm32::{adc::Stm32Adc, clocks::Gate, i2c::Stm32I2c, pwm::Stm32Pwm};
use ibrik_devices::drivers::stm32::{rng, spi::Stm32Spi, usart::Usart, watchdog::Iwdg};
use ibrik_devices::drivers::{Raise, bytewise::Bytewise};
use ibrik_devices::{Entry, Error, Kind, Line, Opened};
use ibrik_kernel::Uart;
use ibrik_kernel::drivers::{Drivers, Nap};

pub type WithDrivers = Stm32f405<Peripherals>;

type Gated = (Peripheral, Gate);

const fn on_apb1(address: u32, bit: u8) -> Gated {
    (Peripheral(address), Gate::Apb1(bit))
}

const fn on_apb2(address: u32, bit: u8) -> Gated {
    (Peripheral(address), Gate::Apb2(bit))
}

// By unit.
const USARTS: [Gated; 6] = [
    USART1,
    on_apb1(0x4000_4400, 17),
    on_apb1(0x4000_4800, 18),
    on_apb1(0x4000_4c00, 19),
    on_apb1(0x4000_5000, 20),
    on_apb2(0x4001_1400, 5),
];
const I2CS: [Gated; 3] =
    [on_apb1(0x4000_5400, 21), on_apb1(0x4000_5800, 22), on_apb1(0x4000_5c00, 23)];
const SPIS: [Gated; 3] =
    [on_apb2(0x4001_3000, 12), on_apb1(0x4000_3800, 14), on_apb1(0x4000_3c00, 15)];
const TIMERS: [Gated; 3] =
    [on_apb1(0x4000_0400, 1), on_apb1(0x4000_0800, 2), on_apb1(0x4000_0c00, 3)];

const ADC1: Gated = on_apb2(0x4001_2000, 8);
const SYSCFG: Gated = on_apb2(0x4001_3800, 14);
const RNG: Gated = (Peripheral(0x5006_0800), Gate::Ahb2(6));
const EXTI: Peripheral = Peripheral(0x4001_3c00);
const IWDG: Peripheral = Peripheral(0x4000_3000);

const ALL_REGISTERS: Range<u32> = 0x4000_0000..0x5006_0c00;

/// An SPI bus has these before its selects.
const SPI_LINES: usize = 3;

/// Gives a peripheral its clock, and says how fast that is.
fn switch_on((peripheral, gate): Gated) -> (Peripheral, u32) {
    gate.open(&RCC);
    (peripheral, clocks().hz_of(gate))
}

fn unit_of(all: &[Gated], entry: &Entry) -> Result<(Peripheral, u32), Error> {
    all.get(usize::from(entry.unit)).copied().map(switch_on).ok_or(Error::NoSuchDevice)
}

fn pin(number: u8) -> Stm32Pin<Peripheral> {
    Stm32Pin::new(port(number), number, switch_on(SYSCFG).0, EXTI)
}

/// Gives a device its pins. It is set up already, so that they start at its levels.
fn connect(entry: &Entry) -> Result<(), Error> {
    let (kind, unit) = (entry.kind(), entry.unit);
    let Some((.., choices)) = ROUTES.iter().find(|it| (it.0, it.1) == (kind, unit)) else {
        return Ok(());
    };
    for (&number, choices) in entry.pins().iter().zip(*choices) {
        if !choices.contains(&number) {
            return Err(Error::Unsupported);
        }
        let pull = if matches!(kind, Kind::Uart | Kind::I2c) { Pull::Up } else { Pull::None };
        let function = functions::alternate(kind, unit);
        Pad::new(port(number), number).connect(function, pull, kind == Kind::I2c);
    }
    Ok(())
}

fn driver(entry: &Entry) -> Result<Opened, Error> {
    let (line, nap) = (entry.interrupt(), Nap::<WithDrivers>::default());
    let first_pin = || entry.pins().first().copied().ok_or(Error::Unsupported);
    Ok(match entry.kind() {
        Kind::Pin => {
            let pin = pin(entry.unit);
            let line = pin.line();
            Opened::new(PinChannel::new(pin)).on(Some(line))
        }
        Kind::Uart => {
            let (block, hz) = unit_of(&USARTS, entry)?;
            let usart = Usart::new(block, hz, Raise { line, with: thumb2::raise_line });
            Opened::new(SerialChannel::new(usart, line.is_some())).on(line)
        }
        Kind::I2c => {
            let (block, hz) = unit_of(&I2CS, entry)?;
            Opened::new(I2cChannel(Stm32I2c::new(block, hz, nap)?))
        }
        Kind::Spi => {
            let (block, clock_hz) = unit_of(&SPIS, entry)?;
            let select = |&number| {
                let mut pin = pin(number);
                pin.make_output(true).map(|()| pin)
            };
            let selects =
                entry.pins().iter().skip(SPI_LINES).map(select).collect::<Result<_, _>>()?;
            Opened::new(SpiChannel {
                bus: Bytewise::new(Stm32Spi { block, clock_hz }, nap),
                selects,
            })
        }
        Kind::Pwm => {
            let (block, channel) =
                (unit_of(&TIMERS, entry)?.0, functions::timer_channel(first_pin()?));
            Opened::new(PwmChannel::new(Stm32Pwm::new(block, clocks().timer_hz(), channel)))
        }
        Kind::Adc => {
            let (number, mut clock) = (first_pin()?, SysTick::<Tim2>::CLOCK);
            Pad::new(port(number), number).make_analog();
            Opened::new(AdcChannel(Stm32Adc::new(switch_on(ADC1).0, entry.unit, &mut clock)))
        }
        Kind::Watchdog => {
            let has_caused_reset = hardware::HAD_WATCHDOG_RESET.load(Relaxed);
            Opened::new(WatchdogChannel(Iwdg { block: IWDG, has_caused_reset }))
        }
        Kind::Registers if entry.lies_in(ALL_REGISTERS) => {
            // SAFETY: they are a peripheral's. DMA is started only by a program that asks for it.
            let block =
                unsafe { Registers::<u8>::new(entry.address as usize, entry.bytes as usize) };
            Opened::new(RegistersChannel::new(block, entry)).on(line)
        }
        Kind::Memory => Opened::new(MemoryChannel::new(|_| {}, |address| address as u64, nap)),
        _ => return Err(Error::NoSuchDevice),
    })
}

pub struct Peripherals;

impl Drivers for Peripherals {
    const LINES: Range<Line> = 0..82;

    fn open(entry: &Entry) -> Result<Opened, Error> {
        let opened = driver(entry)?;
        connect(entry).map(|()| opened)
    }

    fn entropy(room: &mut [u8]) -> Option<usize> {
        let has_pll = !hardware::IS_SLOW.load(Relaxed);
        has_pll.then(|| rng::read(&switch_on(RNG).0, room))?
    }

    fn set_line(line: Line, is_unmasked: bool) {
        thumb2::set_line(line, is_unmasked);
    }

    fn start_console(entry: &Entry) -> Result<(), Error> {
        let (usart, hz) = unit_of(&USARTS, entry)?;
        hardware::console_on(usart, entry.interrupt().ok_or(Error::Unsupported)?).start(hz);
        connect(entry)
    }

    fn console(entry: &Entry) -> impl Uart {
        hardware::console_on(
            USARTS[usize::from(entry.unit)].0,
            entry.interrupt().unwrap_or(Line::MAX),
        )
    }
}
