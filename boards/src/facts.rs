//! What a board file changes in a prebuilt kernel or loader.
//!
//! Each has one [`Facts`] among its constants. The host finds it by its bytes, which are
//! [`Facts::UNCHANGED`], and overwrites it. So it holds from the first instruction on.

use ibrik_devices::drivers::stm32::clocks::Pll;
#[cfg(feature = "firmware")]
use ibrik_image::Address;
use ibrik_loader::Extent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Facts {
    pub magic: [u8; 8],
    /// The timer's period, in nanoseconds with 32 bits of fraction. Zero is the board's own.
    pub tick: u64,
    /// The clock of the first UART. Zero is the board's own.
    pub uart_hz: u32,
    /// No RAM from here on is used, whatever a boot loader says.
    pub ram_end: u32,
    /// The data area, for a firmware that no resident loader has started. Empty is the board's own.
    pub data: Extent,
    /// For a chip that has one.
    pub pll: Pll,
}

impl Facts {
    pub const UNCHANGED: Facts = Facts {
        magic: *b"ibrik.bd",
        tick: 0,
        uart_hz: 0,
        ram_end: u32::MAX,
        data: Extent::of(0..0),
        pll: Pll::DEFAULT,
    };

    pub const fn tick_at(hz: u32) -> u64 {
        (1_000_000_000 << 32) / hz as u64
    }
}

/// Every read is volatile, since the value that the compiler sees is not the one that counts.
#[cfg(feature = "firmware")]
#[used]
#[unsafe(no_mangle)]
static IBRIK_BOARD_FACTS: Facts = Facts::UNCHANGED;

#[cfg(feature = "firmware")]
fn read<T: Copy>(fact: &'static T) -> T {
    // SAFETY: a reference can be read.
    unsafe { core::ptr::read_volatile(fact) }
}

#[cfg(feature = "firmware")]
pub fn tick_or(usual_nanoseconds: u32) -> u64 {
    match read(&IBRIK_BOARD_FACTS.tick) {
        0 => u64::from(usual_nanoseconds) << 32,
        tick => tick,
    }
}

#[cfg(feature = "firmware")]
pub fn uart_hz_or(usual: u32) -> u32 {
    match read(&IBRIK_BOARD_FACTS.uart_hz) {
        0 => usual,
        hz => hz,
    }
}

#[cfg(feature = "firmware")]
pub fn pll() -> Pll {
    read(&IBRIK_BOARD_FACTS.pll)
}

#[cfg(feature = "firmware")]
pub fn limit_ram(found_end: Address) -> Address {
    found_end.min(Address(read(&IBRIK_BOARD_FACTS.ram_end)))
}

#[cfg(feature = "firmware")]
pub fn data_area_or(usual: Extent) -> Extent {
    Some(read(&IBRIK_BOARD_FACTS.data)).filter(|area| area.bytes != 0).unwrap_or(usual)
}
