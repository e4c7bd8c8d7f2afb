//! The devices of `mps2-an500` that every program needs: a timer and UART0. Its clocks are the
//! board controller's business.

use super::{FLASH, MPS2_AN500};
use crate::drivers::cmsdk_uart::CmsdkUart;
use crate::registers::Registers;
use core::marker::PhantomData;
use embedded_hal::delay::DelayNs;
use ibrik_arch::thumb2::{self, CortexM7, Counter, Interrupt, Rates, SysTick, caches, mpu};
use ibrik_arch::{Clock, Region};
use ibrik_kernel::drivers::{self, Drivers, NoDrivers};
use ibrik_kernel::{Board, Uart};

/// Of the core and of every device.
pub(super) const CLOCK_HZ: u32 = 25_000_000;

const TIMER0: Registers<u32> = block(0x4000_0000);
const TIMER_CONTROL: usize = 0x00;
const TIMER_VALUE: usize = 0x04;
const TIMER_RELOAD: usize = 0x08;
const TIMER_ENABLE: u32 = 1;

/// Each has a line for input, and the one after it for output.
pub(super) const UARTS: [u32; 3] = [0x4000_4000, 0x4000_5000, 0x4000_6000];
pub(super) const UART_LINES: u16 = 2 * UARTS.len() as u16;
const CONSOLE_LINE: u16 = 0;

/// For the last byte to leave the UART, which cannot tell when it has.
const BYTE_NS: u32 = 100_000;

#[inline(always)]
pub(super) const fn block(address: u32) -> Registers<u32> {
    // SAFETY: every caller's is a device of the board, and none of those does DMA.
    unsafe { Registers::new(address as usize, 0x1000) }
}

#[inline(always)]
pub(super) fn console_on(unit: u8) -> CmsdkUart<impl Fn(bool)> {
    let set_line = move |is_on| thumb2::set_line(2 * u16::from(unit), is_on);
    CmsdkUart { registers: block(UARTS[usize::from(unit)]), set_line }
}

pub struct Timer0;

impl Counter for Timer0 {
    #[inline(always)]
    fn read() -> u32 {
        !TIMER0.at(TIMER_VALUE).read()
    }
}

pub struct Mps2An500<D = NoDrivers>(PhantomData<D>);

impl<D: Drivers> Board for Mps2An500<D> {
    type Cpu = CortexM7;
    type Drivers = D;

    const DEFAULT_STACK_BYTES: u32 = MPS2_AN500.default_stack_bytes;

    unsafe fn start(_: &[Region]) -> u32 {
        TIMER0.at(TIMER_RELOAD).write(u32::MAX);
        TIMER0.at(TIMER_VALUE).write(u32::MAX);
        TIMER0.at(TIMER_CONTROL).write(TIMER_ENABLE);
        // SAFETY: the memory map has the same flash, and the linker script leaves the guard empty.
        unsafe { mpu::enable(FLASH) };
        caches::enable();
        SysTick::<Timer0>::start(const { Rates::new(CLOCK_HZ, CLOCK_HZ) });
        console_on(0).start(CLOCK_HZ);
        0
    }

    #[inline(always)]
    fn console() -> impl Uart {
        console_on(0)
    }

    #[inline(always)]
    fn clock() -> impl Clock {
        SysTick::<Timer0>::CLOCK
    }

    fn handle_interrupt(on_input: impl FnOnce()) {
        match thumb2::active_interrupt() {
            Interrupt::SysTick => SysTick::<Timer0>::on_interrupt(),
            Interrupt::Line(CONSOLE_LINE) if drivers::is_console_at_home::<Self>() => on_input(),
            Interrupt::Line(line @ ..UART_LINES) => drivers::interrupt::<Self>(line & !1),
            Interrupt::Line(line) => drivers::interrupt::<Self>(line),
        }
    }

    /// It has no other way to end QEMU, and cannot tell that from the real board.
    fn power_off() -> ! {
        Self::clock().delay_ns(BYTE_NS);
        thumb2::reset()
    }
}
