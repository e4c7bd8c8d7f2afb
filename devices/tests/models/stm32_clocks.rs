//! The STM32's clock tree, against a model that works out every rate after every store.

use crate::{Model, Shared};
use ibrik_devices::drivers::stm32::clocks::{Clocks, Failure, Gate, Impossible, Pll};

const MHZ: u32 = 1_000_000;

/// The clock controller, with the flash interface's one register at [`ACR`].
struct Chip {
    crystal_hz: Option<u32>,
    pll_locks: bool,
    cr: u32,
    pllcfgr: u32,
    cfgr: u32,
    acr: u32,
    looks: u32,
}

const ACR: usize = 0x400;

impl Chip {
    fn new(crystal_hz: Option<u32>) -> Chip {
        Chip {
            crystal_hz,
            pll_locks: true,
            cr: 0x83,
            pllcfgr: 0x2400_3010,
            cfgr: 0,
            acr: 0,
            looks: 0,
        }
    }

    fn has_crystal(&self) -> bool {
        self.cr & 1 << 16 != 0 && self.crystal_hz.is_some()
    }

    /// Its output, if it runs. Each limit is the data sheet's.
    fn pll_hz(&self) -> Option<f64> {
        let field = |shift: u32, bits: u32| f64::from(self.pllcfgr >> shift & ((1 << bits) - 1));
        let source = match self.pllcfgr & 1 << 22 {
            0 => 16 * MHZ,
            _ => self.crystal_hz.filter(|_| self.has_crystal())?,
        };
        if self.cr & 1 << 24 == 0 || !self.pll_locks {
            return None;
        }
        let input = f64::from(source) / field(0, 6);
        let vco = input * field(6, 9);
        assert!((1e6..=2e6).contains(&input) && field(0, 6) >= 2.0, "{input}");
        assert!((100e6..=432.000_001e6).contains(&vco) && (50.0..=432.0).contains(&field(6, 9)));
        assert!(field(24, 4) >= 2.0 && vco / field(24, 4) <= 48.000_001e6);
        Some(vco / (2.0 * field(16, 2) + 2.0))
    }

    /// Of the core, of APB1 and of APB2.
    fn rates(&self) -> [u32; 3] {
        let core = match self.cfgr >> 2 & 3 {
            2 => self.pll_hz().expect("the core's clock has stopped").round() as u32,
            _ => 16 * MHZ,
        };
        let bus = |shift: u32| core >> (self.cfgr >> shift & 7).saturating_sub(3);
        [core, bus(10), bus(13)]
    }
}

impl Model for Chip {
    fn load(&mut self, offset: usize) -> u32 {
        self.looks += 1;
        match offset {
            0x00 => {
                self.cr
                    | u32::from(self.has_crystal()) << 17
                    | u32::from(self.pll_hz().is_some()) << 25
            }
            0x08 => self.cfgr,
            ACR => self.acr,
            _ => panic!("a read of {offset:#x}"),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0x00 => self.cr = value & !(1 << 17 | 1 << 25),
            0x04 => {
                assert_eq!(self.cr & 1 << 24, 0, "the PLL is changed while it is on");
                assert_eq!(value & 0xf0bc_8000, 0x2000_0000, "reserved bits");
                self.pllcfgr = value;
            }
            0x08 => {
                let source = if value & 3 == 2 && self.pll_hz().is_some() { 2 } else { 0 };
                self.cfgr = value & !0xc | source << 2;
            }
            ACR => self.acr = value,
            _ => panic!("a store to {offset:#x}"),
        }
        let [core, apb1, apb2] = self.rates();
        assert!(core <= 168 * MHZ && apb1 <= 42 * MHZ && apb2 <= 84 * MHZ);
        assert!(core <= 30 * MHZ * ((self.acr & 7) + 1), "too few wait states for {core} Hz");
    }
}

struct Flash(Shared<Chip>);

impl Model for Flash {
    fn load(&mut self, offset: usize) -> u32 {
        self.0.get().load(ACR + offset)
    }

    fn store(&mut self, offset: usize, value: u32) {
        self.0.get().store(ACR + offset, value);
    }
}

fn start(pll: Pll, chip: &Shared<Chip>) -> Result<Clocks, Failure> {
    pll.start(chip, &Shared::new(Flash(chip.handle())))
}

#[test]
fn every_clock_that_is_accepted_is_reached_within_every_limit() {
    let crystals = [4_000_000, 7_372_800, 8_000_000, 12_000_000, 25_000_000, 26_000_000];
    let mut reached = 0;
    for crystal in crystals.map(Some).into_iter().chain([None]) {
        // The second start is that after a boot loader which has left the PLL on.
        let chip = Shared::new(Chip::new(crystal));
        for hz in (24..=168).map(|it| it * MHZ).chain([73_728_000, 147_456_000]) {
            let Ok(pll) = Pll::solve(crystal, hz) else { continue };
            let clocks = start(pll, &chip).unwrap();
            let told = [Gate::Ahb1(0), Gate::Apb1(0), Gate::Apb2(0)].map(|it| clocks.hz_of(it));
            assert_eq!((chip.get().rates(), told[0]), (told, hz));
            assert_eq!(clocks.timer_hz(), if told[1] == hz { hz } else { 2 * told[1] });
            reached += 1;
        }
    }
    assert!(reached > 6 * 145, "{reached}");
}

#[test]
fn the_default_needs_no_crystal() {
    assert_eq!(Pll::solve(None, 168 * MHZ), Ok(Pll::DEFAULT));
}

#[test]
fn an_impossible_clock_comes_with_its_neighbours() {
    let nearest = Impossible { below_hz: Some(100 * MHZ), above_hz: Some(101 * MHZ) };
    assert_eq!(Pll::solve(Some(8 * MHZ), 100_000_001), Err(nearest));
}

#[test]
fn what_does_not_start_leaves_the_chip_on_its_own_oscillator() {
    let pll = Pll::solve(Some(8 * MHZ), 168 * MHZ).unwrap();
    let broken_pll = Chip { pll_locks: false, ..Chip::new(Some(8 * MHZ)) };
    for (chip, failure) in [(Chip::new(None), Failure::Crystal), (broken_pll, Failure::Pll)] {
        let chip = Shared::new(chip);
        assert_eq!(start(pll, &chip), Err(failure));
        assert_eq!(chip.get().rates(), [16 * MHZ; 3]);
        assert!((100_000..1_000_000).contains(&chip.get().looks));
    }
}

#[test]
fn registers_that_read_as_zero_are_not_waited_for() {
    let chip = Shared::new(Chip { cr: 0, ..Chip::new(None) });
    assert_eq!(start(Pll::DEFAULT, &chip), Err(Failure::NoController));
    assert_eq!(chip.get().looks, 1);
}
