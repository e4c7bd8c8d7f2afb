//! The clock tree: from an oscillator through the PLL to the core and its two buses.
//!
//! ```text
//! crystal or internal 16 MHz ─ /M ─ *N ─┬─ /P ─ core ─┬─ /1..4 ─ APB1
//!                                       └─ /Q ─ USB   └─ /1..2 ─ APB2
//! ```
//!
//! The host finds the factors, and so can refuse a clock that cannot be made. The board only
//! writes them, and if the crystal or the PLL does not start, stays on the internal oscillator.

use super::settles;
use crate::drivers::Block;
use core::fmt;
use core::ops::RangeInclusive;

const MHZ: u32 = 1_000_000;

pub const INTERNAL_HZ: u32 = 16 * MHZ;
pub const CRYSTAL_HZ: RangeInclusive<u32> = 4 * MHZ..=26 * MHZ;
pub const CORE_HZ: RangeInclusive<u32> = 24 * MHZ..=168 * MHZ;
const VCO_HZ: RangeInclusive<u64> = 100_000_000..=432_000_000;
const USB_HZ: u32 = 48 * MHZ;
const FASTEST_APB1_HZ: u32 = 42 * MHZ;
const FASTEST_APB2_HZ: u32 = 84 * MHZ;
/// What the flash manages with each wait state, from 2.7 V up.
const HZ_PER_WAIT_STATE: u32 = 30 * MHZ;

const CR: usize = 0x00;
const PLLCFGR: usize = 0x04;
const CFGR: usize = 0x08;
const AHB1ENR: usize = 0x30;
const AHB2ENR: usize = 0x34;
const APB1ENR: usize = 0x40;
const APB2ENR: usize = 0x44;
const CSR: usize = 0x74;

const HSION: u32 = 1 << 0;
const HSEON: u32 = 1 << 16;
const HSERDY: u32 = 1 << 17;
const PLLON: u32 = 1 << 24;
const PLLRDY: u32 = 1 << 25;
const PLLSRC_HSE: u32 = 1 << 22;
/// Reserved, and set at reset.
const PLLCFGR_KEPT: u32 = 1 << 29;
const SW_PLL: u32 = 0b10;
const SWS: u32 = 0b11 << 2;
const RMVF: u32 = 1 << 24;
const IWDGRSTF: u32 = 1 << 29;

const FLASH_ACR: usize = 0x00;
const LATENCY: u32 = 0b111;
/// Prefetching, and the caches of instructions and of data.
const ACCELERATOR: u32 = 0b111 << 8;

/// A look takes at least four cycles of the internal oscillator, so this is 100 ms or more. A
/// crystal needs about 2 ms.
const LOOKS: u32 = 400_000;

/// What the PLL is set to, and the rate that this gives the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pll {
    pub factors: u32,
    pub core_hz: u32,
}

/// No factors give the rate. These are the nearest whole numbers of megahertz that some do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Impossible {
    pub below_hz: Option<u32>,
    pub above_hz: Option<u32>,
}

impl Pll {
    /// The fastest clock with no crystal, which suits every board.
    pub const DEFAULT: Pll = Pll::of((8, 168, 2, 7), false, 168 * MHZ);

    const fn of((m, n, p, q): (u32, u32, u32, u32), has_crystal: bool, core_hz: u32) -> Pll {
        let source = if has_crystal { PLLSRC_HSE } else { 0 };
        Pll { factors: PLLCFGR_KEPT | q << 24 | source | (p / 2 - 1) << 16 | n << 6 | m, core_hz }
    }

    /// The rates lie in [`CRYSTAL_HZ`] and [`CORE_HZ`].
    pub fn solve(crystal_hz: Option<u32>, core_hz: u32) -> Result<Pll, Impossible> {
        let whole =
            || CORE_HZ.step_by(MHZ as usize).filter(|&hz| Pll::find(crystal_hz, hz).is_some());
        Pll::find(crystal_hz, core_hz).ok_or_else(|| Impossible {
            below_hz: whole().take_while(|&hz| hz < core_hz).last(),
            above_hz: whole().find(|&hz| hz > core_hz),
        })
    }

    /// The PLL's input must be 1 to 2 MHz, and jitters least at the upper end.
    fn find(crystal_hz: Option<u32>, core_hz: u32) -> Option<Pll> {
        let source_hz = crystal_hz.unwrap_or(INTERNAL_HZ);
        let dividers = source_hz.div_ceil(2 * MHZ)..=source_hz / MHZ;
        dividers.flat_map(|m| [2, 4, 6, 8].map(|p| (m, p))).find_map(|(m, p)| {
            let (vco_hz, source_hz) = (u64::from(core_hz) * u64::from(p), u64::from(source_hz));
            let product = vco_hz * u64::from(m);
            (VCO_HZ.contains(&vco_hz) && product.is_multiple_of(source_hz)).then(|| {
                let (n, q) = ((product / source_hz) as u32, (vco_hz as u32).div_ceil(USB_HZ));
                Pll::of((m, n, p, q), crystal_hz.is_some(), core_hz)
            })
        })
    }

    /// Runs the core from the PLL, from whatever state a boot loader has left.
    #[inline]
    pub fn start(self, rcc: &impl Block, flash: &impl Block) -> Result<Clocks, Failure> {
        let is = |offset, mask, wanted| settles(rcc, offset, (mask, wanted), LOOKS);
        if is_absent(rcc) {
            return Err(Failure::NoController);
        }
        rcc.change(CR, HSION, true);
        rcc.write(CFGR, 0);
        let is_stopped = is(CFGR, SWS, 0) && {
            rcc.change(CR, PLLON, false);
            is(CR, PLLRDY, 0)
        };
        if self.factors & PLLSRC_HSE != 0 {
            rcc.change(CR, HSEON, true);
            if !is(CR, HSERDY, HSERDY) {
                rcc.change(CR, HSEON, false);
                return Err(Failure::Crystal);
            }
        }
        let (clocks, wait_states) = (Clocks(self.core_hz), (self.core_hz - 1) / HZ_PER_WAIT_STATE);
        let field = |shift: u32| if shift == 0 { 0 } else { 0b011 + shift };
        let dividers = field(clocks.apb1_shift()) << 10 | field(clocks.apb2_shift()) << 13;
        rcc.write(PLLCFGR, self.factors);
        rcc.change(CR, PLLON, true);
        // The flash and the buses slow down before the core speeds up.
        flash.write(FLASH_ACR, ACCELERATOR | wait_states);
        if is_stopped && flash.read(FLASH_ACR) & LATENCY == wait_states && is(CR, PLLRDY, PLLRDY) {
            rcc.write(CFGR, dividers);
            rcc.write(CFGR, dividers | SW_PLL);
            if is(CFGR, SWS, SW_PLL << 2) {
                return Ok(clocks);
            }
        }
        rcc.write(CFGR, 0);
        Err(Failure::Pll)
    }
}

/// After any of these but the first, the chip runs at [`INTERNAL_HZ`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Its registers read as zero, as they do under QEMU.
    NoController,
    Crystal,
    Pll,
}

impl fmt::Display for Impossible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.below_hz, self.above_hz) {
            (Some(below), Some(above)) => write!(f, "it can make {below} and {above}"),
            (Some(one), None) | (None, Some(one)) => write!(f, "it can make {one}"),
            (None, None) => write!(f, "the rate must be the crystal's times N, over M and P"),
        }
    }
}

/// The core's rate. Each bus is as fast as it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clocks(pub u32);

impl Clocks {
    #[inline]
    fn apb1_shift(self) -> u32 {
        u32::from(self.0 > FASTEST_APB1_HZ) + u32::from(self.0 > 2 * FASTEST_APB1_HZ)
    }

    #[inline]
    fn apb2_shift(self) -> u32 {
        u32::from(self.0 > FASTEST_APB2_HZ)
    }

    #[inline]
    pub fn hz_of(self, gate: Gate) -> u32 {
        match gate {
            Gate::Ahb1(_) | Gate::Ahb2(_) => self.0,
            Gate::Apb1(_) => self.0 >> self.apb1_shift(),
            Gate::Apb2(_) => self.0 >> self.apb2_shift(),
        }
    }

    /// TIM2 to TIM5 run at twice the rate of a bus that is divided.
    #[inline]
    pub fn timer_hz(self) -> u32 {
        self.0 >> self.apb1_shift().saturating_sub(1)
    }
}

/// The bus of a peripheral, and the bit that gives it its clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gate {
    Ahb1(u8),
    Ahb2(u8),
    Apb1(u8),
    Apb2(u8),
}

impl Gate {
    #[inline]
    pub fn open(self, rcc: &impl Block) {
        let (offset, bit) = match self {
            Gate::Ahb1(bit) => (AHB1ENR, bit),
            Gate::Ahb2(bit) => (AHB2ENR, bit),
            Gate::Apb1(bit) => (APB1ENR, bit),
            Gate::Apb2(bit) => (APB2ENR, bit),
        };
        rcc.change(offset, 1 << bit, true);
        // The clock arrives a few cycles later, and until then the peripheral ignores stores.
        rcc.read(offset);
    }
}

/// A core that runs has an oscillator that is on, unless it is QEMU's.
#[inline]
pub fn is_absent(rcc: &impl Block) -> bool {
    rcc.read(CR) == 0
}

/// Whether the watchdog caused the last reset. The causes add up until they are taken.
pub fn take_watchdog_reset(rcc: &impl Block) -> bool {
    let causes = rcc.read(CSR);
    rcc.write(CSR, causes | RMVF);
    causes & IWDGRSTF != 0
}
