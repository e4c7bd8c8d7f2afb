//! The devices of an STM32F405 that every program needs: its clocks, TIM2 and USART1.

use super::{FLASH, STM32F405};
use crate::drivers::stm32_usart::Stm32Usart;
use crate::{facts, registers::Registers};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use ibrik_arch::thumb2::{self, CortexM4, Counter, Interrupt, Rates, SysTick, mpu};
use ibrik_arch::{Clock, Region};
use ibrik_devices::channels::Pull;
use ibrik_devices::drivers::Block;
use ibrik_devices::drivers::stm32::clocks::{self, Clocks, Failure, Gate, INTERNAL_HZ};
use ibrik_devices::drivers::stm32::{functions::pa, gpio::Pad};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};

/// The 1 KiB of a peripheral, whose registers are all words.
#[derive(Clone, Copy)]
pub(super) struct Peripheral(pub u32);

impl Peripheral {
    pub const fn registers(self) -> Registers<u32> {
        // SAFETY: every `Peripheral` is one of the chip's, and no driver here starts DMA.
        unsafe { Registers::new(self.0 as usize, 0x400) }
    }
}

impl Block for Peripheral {
    #[inline(always)]
    fn load(&self, offset: usize, _: usize) -> u32 {
        // SAFETY: as above, and the drivers' offsets are those of its registers.
        unsafe { ((self.0 as usize + offset) as *const u32).read_volatile() }
    }

    #[inline(always)]
    fn store(&self, offset: usize, _: usize, value: u32) {
        // SAFETY: as above.
        unsafe { ((self.0 as usize + offset) as *mut u32).write_volatile(value) }
    }
}

pub(super) const RCC: Peripheral = Peripheral(0x4002_3800);
const FLASH_INTERFACE: Peripheral = Peripheral(0x4002_3c00);
const GPIOA: Peripheral = Peripheral(0x4002_0000);

const TIM2: Peripheral = Peripheral(0x4000_0000);
const TIM2_GATE: Gate = Gate::Apb1(0);
const TIM_CR1: usize = 0x00;
const TIM_CNT: usize = 0x24;
const TIM_CEN: u32 = 1;

pub(super) const USART1: (Peripheral, Gate) = (Peripheral(0x4001_1000), Gate::Apb2(4));
const USART1_LINE: u16 = 37;
const USART1_FUNCTION: u8 = 7;

/// What QEMU's machine runs at, which has no clock controller.
const QEMU_CORE_HZ: u32 = 168_000_000;
const QEMU_TIMER_HZ: u32 = 1_000_000_000;

static CORE_HZ: AtomicU32 = AtomicU32::new(0);
pub(super) static IS_SLOW: AtomicBool = AtomicBool::new(false);
pub(super) static HAD_WATCHDOG_RESET: AtomicBool = AtomicBool::new(false);

pub(super) fn clocks() -> Clocks {
    Clocks(CORE_HZ.load(Relaxed))
}

/// The port of a pin, with its clock on.
pub(super) fn port(pin: u8) -> Peripheral {
    Gate::Ahb1(pin / 16).open(&RCC);
    Peripheral(GPIOA.0 + 0x400 * u32::from(pin / 16))
}

#[inline(always)]
pub(super) fn console_on(usart: Peripheral, line: u16) -> Stm32Usart<impl Fn(bool)> {
    Stm32Usart {
        registers: usart.registers(),
        set_line: move |is_on| thumb2::set_line(line, is_on),
    }
}

/// It counts all of its 32 bits from reset on.
pub struct Tim2;

impl Counter for Tim2 {
    #[inline(always)]
    fn read() -> u32 {
        TIM2.read(TIM_CNT)
    }
}

pub struct Stm32f405<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Stm32f405<D> {
    type Cpu = CortexM4;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = STM32F405.default_stack_bytes;

    unsafe fn start(_: &[Region]) -> u32 {
        // SAFETY: the memory map has the same flash, and only its mirror lies at 0.
        unsafe { mpu::enable(FLASH) };
        let (clocks, timer_hz) = match facts::pll().start(&RCC, &FLASH_INTERFACE) {
            Ok(clocks) => (clocks, clocks.timer_hz()),
            Err(Failure::NoController) => (Clocks(QEMU_CORE_HZ), QEMU_TIMER_HZ),
            Err(Failure::Crystal | Failure::Pll) => {
                IS_SLOW.store(true, Relaxed);
                (Clocks(INTERNAL_HZ), INTERNAL_HZ)
            }
        };
        TIM2_GATE.open(&RCC);
        TIM2.write(TIM_CR1, TIM_CEN);
        SysTick::<Tim2>::start(Rates::new(timer_hz, clocks.0));
        if D::ARE_PRESENT {
            CORE_HZ.store(clocks.0, Relaxed);
            HAD_WATCHDOG_RESET.store(clocks::take_watchdog_reset(&RCC), Relaxed);
        }

        let (usart, gate) = USART1;
        gate.open(&RCC);
        console_on(usart, USART1_LINE).start(clocks.hz_of(gate));
        for pin in pa(9)..=pa(10) {
            Pad::new(port(pin), pin).connect(USART1_FUNCTION, Pull::Up, false);
        }
        0
    }

    fn warning() -> Option<&'static str> {
        let text = "ibrik: the crystal or the PLL did not start, so the core runs at 16 MHz\n";
        IS_SLOW.load(Relaxed).then_some(text)
    }

    #[inline(always)]
    fn console() -> impl Uart {
        console_on(USART1.0, USART1_LINE)
    }

    #[inline(always)]
    fn clock() -> impl Clock {
        SysTick::<Tim2>::CLOCK
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        match thumb2::active_interrupt() {
            Interrupt::SysTick => SysTick::<Tim2>::on_interrupt(),
            Interrupt::Line(USART1_LINE) if drivers::is_console_at_home::<Self>() => on_input(),
            Interrupt::Line(line) => drivers::interrupt::<Self>(line),
        }
    }

    /// A chip cannot switch itself off, and a reset would run the program again. But that is the one
    /// way to end QEMU.
    fn power_off() -> ! {
        if clocks::is_absent(&RCC) { thumb2::reset() } else { thumb2::halt() }
    }

    fn reset() -> ! {
        thumb2::reset()
    }
}
