//! What QEMU cannot show of the MPS2: its pins, and an I2C bus that is held low.

use crate::{Model, Plain, Shared};
use embedded_hal::i2c::I2c;
use ibrik_devices::Error;
use ibrik_devices::channels::{Edges, Pin};
use ibrik_devices::drivers::{cmsdk::CmsdkPin, sbcon::Sbcon};

#[test]
fn a_pin_that_watches_both_edges_waits_for_the_level_that_it_lacks() {
    let port = Shared::new(Plain::default());
    let mut pin = CmsdkPin::new(port.handle(), 3);
    pin.watch(Edges { rising: true, falling: true }).unwrap();
    assert_eq!(port.get().writes, [(0x24, 8), (0x28, 8), (0x30, 8), (0x38, 8), (0x20, 8)]);
    port.get().values.insert(0x00, 8);
    assert!(pin.take_edge());
    assert_eq!(port.get().writes[5..], [(0x38, 8), (0x34, 8)]);
}

/// The levels that the two lines are stuck at.
struct Lines(u32);

impl Model for Lines {
    fn load(&mut self, _: usize) -> u32 {
        self.0
    }

    fn store(&mut self, _: usize, _: u32) {}
}

#[test]
fn a_line_that_is_held_low_is_not_taken_for_an_answer() {
    for (levels, error) in
        [(0b01, Error::TimedOut), (0b10, Error::TimedOut), (0b11, Error::NoAcknowledge)]
    {
        let lines = Shared::new(Lines(levels));
        assert_eq!(Sbcon::new(lines.handle(), lines).read(0x48, &mut [0]), Err(error));
    }
}
