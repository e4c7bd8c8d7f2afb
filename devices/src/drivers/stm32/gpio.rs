//! Pins, and their edges.
//!
//! There are sixteen edge detectors, and the pins with the same place in their ports share one. So
//! PA3 and PB3 cannot both be watched.

use super::set_field;
use crate::channels::{Edges, Pin, Pull};
use crate::drivers::{Block, digital_pin};
use crate::{Error, Line};

const MODER: usize = 0x00;
const OTYPER: usize = 0x04;
const OSPEEDR: usize = 0x08;
const PUPDR: usize = 0x0c;
const IDR: usize = 0x10;
const BSRR: usize = 0x18;
const AFR: usize = 0x20;

const INPUT: u32 = 0;
const OUTPUT: u32 = 1;
const ALTERNATE: u32 = 2;
const ANALOG: u32 = 3;
/// Up to 50 MHz, which serves every bus.
const HIGH_SPEED: u32 = 2;

const SYSCFG_EXTICR: usize = 0x08;

const EXTI_IMR: usize = 0x00;
const EXTI_RTSR: usize = 0x08;
const EXTI_FTSR: usize = 0x0c;
const EXTI_PR: usize = 0x14;

/// One pin of a port whose clock is on. Its mode is set last, so that it never drives a wrong level.
pub struct Pad<B> {
    port: B,
    place: u32,
}

impl<B: Block> Pad<B> {
    #[inline]
    pub fn new(port: B, pin: u8) -> Self {
        Pad { port, place: u32::from(pin % 16) }
    }

    fn set_pair(&self, offset: usize, value: u32) {
        set_field(&self.port, offset, (2 * self.place, 2), value);
    }

    fn pull(&self, pull: Pull) {
        let bits = match pull {
            Pull::None => 0,
            Pull::Up => 1,
            Pull::Down => 2,
        };
        self.set_pair(PUPDR, bits);
    }

    pub fn connect(&self, function: u8, pull: Pull, is_open_drain: bool) {
        self.pull(pull);
        self.port.change(OTYPER, 1 << self.place, is_open_drain);
        self.set_pair(OSPEEDR, HIGH_SPEED);
        let register = AFR + 4 * (self.place / 8) as usize;
        set_field(&self.port, register, (4 * (self.place % 8), 4), function.into());
        self.set_pair(MODER, ALTERNATE);
    }

    pub fn make_analog(&self) {
        self.pull(Pull::None);
        self.set_pair(MODER, ANALOG);
    }
}

pub struct Stm32Pin<B> {
    pad: Pad<B>,
    port_number: u32,
    syscfg: B,
    exti: B,
    has_detector: bool,
}

impl<B: Block> Stm32Pin<B> {
    pub fn new(port: B, pin: u8, syscfg: B, exti: B) -> Self {
        let (pad, port_number) = (Pad::new(port, pin), u32::from(pin / 16));
        Stm32Pin { pad, port_number, syscfg, exti, has_detector: false }
    }

    pub fn line(&self) -> Line {
        match self.pad.place {
            place @ 0..=4 => 6 + place as Line,
            5..=9 => 23,
            _ => 40,
        }
    }

    fn mask(&self) -> u32 {
        1 << self.pad.place
    }

    fn level(&self) -> bool {
        self.pad.port.read(IDR) & self.mask() != 0
    }

    fn drive(&self, is_high: bool) {
        self.pad.port.write(BSRR, self.mask() << if is_high { 0 } else { 16 });
    }
}

digital_pin!(Stm32Pin<B: Block>);

impl<B: Block> Pin for Stm32Pin<B> {
    fn make_input(&mut self, pull: Pull) -> Result<(), Error> {
        self.pad.pull(pull);
        self.pad.set_pair(MODER, INPUT);
        Ok(())
    }

    fn make_output(&mut self, is_high: bool) -> Result<(), Error> {
        self.drive(is_high);
        self.pad.pull(Pull::None);
        self.pad.port.change(OTYPER, self.mask(), false);
        self.pad.set_pair(MODER, OUTPUT);
        Ok(())
    }

    fn watch(&mut self, edges: Edges) -> Result<(), Error> {
        let (mask, place, is_wanted) = (self.mask(), self.pad.place, edges != Edges::default());
        if !self.has_detector && self.exti.read(EXTI_IMR) & mask != 0 {
            return if is_wanted { Err(Error::InUse) } else { Ok(()) };
        }
        let register = SYSCFG_EXTICR + 4 * (place / 4) as usize;
        set_field(&self.syscfg, register, (4 * (place % 4), 4), self.port_number);
        self.exti.change(EXTI_RTSR, mask, edges.rising);
        self.exti.change(EXTI_FTSR, mask, edges.falling);
        self.exti.write(EXTI_PR, mask);
        self.exti.change(EXTI_IMR, mask, is_wanted);
        self.has_detector = is_wanted;
        Ok(())
    }

    fn take_edge(&mut self) -> bool {
        let has_edge = self.has_detector && self.exti.read(EXTI_PR) & self.mask() != 0;
        if has_edge {
            self.exti.write(EXTI_PR, self.mask());
        }
        has_edge
    }
}
