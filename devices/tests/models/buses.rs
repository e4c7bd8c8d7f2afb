//! The Pi's I2C and SPI controllers, with a wire that moves only while the driver waits.

use crate::{Model, Plain, Shared};
use embedded_hal::i2c::I2c;
use ibrik_devices::channels::{I2cSetup, SpiChannel};
use ibrik_devices::drivers::{bcm_gpio::BcmPin, bcm_i2c::BcmI2c, bcm_spi::BcmSpi};
use ibrik_devices::{Channel, Error, Operation};
use std::collections::VecDeque;

const FIFO_BYTES: usize = 16;
const DEVICE: u32 = 0x48;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Wire {
    Start { reads: bool },
    Written(u8),
    Stop,
}

#[derive(Default)]
struct Bsc {
    plain: Plain,
    fifo: VecDeque<u8>,
    /// Each is whether it reads, and how many bytes are left.
    asked: Option<(bool, u32)>,
    active: Option<(bool, u32)>,
    /// DONE, ERR and CLKT.
    flags: u32,
    wire: Vec<Wire>,
    next_read: u8,
    bytes_per_wait: usize,
    holds_clock: bool,
    waited_ns: u64,
}

impl Bsc {
    fn step(&mut self) {
        match (self.active, self.asked) {
            (Some(_), _) if self.holds_clock => self.end(1 << 9),
            (None | Some((_, 0)), Some(transfer @ (reads, _))) => {
                (self.active, self.asked) = (Some(transfer), None);
                self.wire.push(Wire::Start { reads });
                if self.plain.load(0x0c) != DEVICE {
                    self.end(1 << 8);
                }
            }
            (Some((_, 0)), None) => self.end(0),
            (Some((true, left)), _) if self.fifo.len() < FIFO_BYTES => {
                self.fifo.push_back(self.next_read);
                (self.next_read, self.active) = (self.next_read + 1, Some((true, left - 1)));
            }
            (Some((false, left)), _) if !self.fifo.is_empty() => {
                self.wire.extend(self.fifo.pop_front().map(Wire::Written));
                self.active = Some((false, left - 1));
            }
            _ => {}
        }
    }

    fn end(&mut self, error: u32) {
        (self.active, self.flags) = (None, self.flags | 2 | error);
        self.wire.push(Wire::Stop);
    }
}

impl Model for Bsc {
    fn load(&mut self, offset: usize) -> u32 {
        let (is_reading, bytes) = (matches!(self.active, Some((true, _))), self.fifo.len());
        match offset {
            0x04 => {
                self.flags
                    | u32::from(self.active.is_some())
                    | u32::from(is_reading && bytes >= 12) << 3
                    | u32::from(bytes < FIFO_BYTES) << 4
                    | u32::from(bytes > 0) << 5
            }
            0x10 => self.fifo.pop_front().expect("the FIFO is not empty").into(),
            _ => self.plain.load(offset),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0x00 if value & 0x8080 == 0x8080 => {
                self.asked = Some((value & 1 != 0, self.plain.load(8)))
            }
            0x00 if value & 0x30 != 0 => (self.fifo, self.active, self.asked) = Default::default(),
            0x04 => self.flags &= !value,
            0x10 => {
                assert!(self.fifo.len() < FIFO_BYTES);
                self.fifo.push_back(value as u8);
            }
            _ => self.plain.store(offset, value),
        }
    }

    fn pass(&mut self, ns: u32) {
        self.waited_ns += u64::from(ns);
        (0..self.bytes_per_wait).for_each(|_| self.step());
    }
}

fn i2c(model: Bsc) -> (Shared<Bsc>, impl I2cSetup<Error = Error>) {
    let model = Shared::new(model);
    let mut bus = BcmI2c::new(model.handle(), 250_000_000, model.handle());
    bus.set_frequency(400_000).unwrap();
    (model, bus)
}

/// A thousand bytes in one wait is a driver that other threads have kept from running.
#[test]
fn i2c_repeats_its_start_however_late_the_driver_is() {
    for bytes_per_wait in [1, 5, 1000] {
        for (writes, reads) in [(0, 0), (1, 0), (0, 1), (1, 2), (16, 16), (17, 13), (40, 200)] {
            let (model, mut bus) = i2c(Bsc { bytes_per_wait, ..Bsc::default() });
            let (written, mut read) = (Vec::from_iter(100..100 + writes), vec![0; reads.into()]);
            bus.write_read(DEVICE as u8, &written, &mut read).unwrap();

            let mut wire = Vec::new();
            wire.extend((writes != 0 || reads == 0).then_some(Wire::Start { reads: false }));
            wire.extend(written.into_iter().map(Wire::Written));
            wire.extend((reads != 0).then_some(Wire::Start { reads: true }));
            wire.push(Wire::Stop);
            assert_eq!((&model.get().wire, read), (&wire, Vec::from_iter(0..reads)));
        }
    }
}

#[test]
fn i2c_says_why_it_failed_and_recovers() {
    let (model, mut bus) = i2c(Bsc { bytes_per_wait: 1, ..Bsc::default() });
    assert_eq!(model.get().load(0x14), 626);
    assert_eq!(bus.set_frequency(1000), Err(Error::Unsupported));
    assert_eq!(bus.write(0x49, &[1]), Err(Error::NoAcknowledge));
    model.get().holds_clock = true;
    assert_eq!(bus.write(0x48, &[1]), Err(Error::TimedOut));
    model.get().holds_clock = false;
    model.get().bytes_per_wait = 0;
    assert_eq!(bus.write(0x48, &[1]), Err(Error::TimedOut));
    assert_eq!(model.get().waited_ns / 1_000_000, 100);
    model.get().bytes_per_wait = 1;
    assert_eq!(bus.write(0x48, &[1]), Ok(()));
}

/// The chip on it answers each byte with its complement.
#[derive(Default)]
struct Spi {
    control: u32,
    divider: u32,
    outgoing: VecDeque<u8>,
    incoming: VecDeque<u8>,
    bytes_per_wait: usize,
}

impl Model for Spi {
    fn load(&mut self, offset: usize) -> u32 {
        match offset {
            0 => {
                self.control
                    | u32::from(self.outgoing.is_empty()) << 16
                    | u32::from(!self.incoming.is_empty()) << 17
                    | u32::from(self.outgoing.len() < FIFO_BYTES) << 18
            }
            _ => self.incoming.pop_front().expect("the FIFO is not empty").into(),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0 => self.control = value & !0x30,
            4 if self.control & 0x80 != 0 => self.outgoing.push_back(value as u8),
            8 => self.divider = value,
            _ => panic!("{value:#x} was written at {offset:#x}"),
        }
    }

    fn pass(&mut self, _: u32) {
        let bytes = self.bytes_per_wait.min(self.outgoing.len());
        self.incoming.extend(self.outgoing.drain(..bytes).map(|byte| !byte));
        assert!(self.incoming.len() <= FIFO_BYTES);
    }
}

#[test]
fn spi_exchanges_in_place_and_always_lets_go_of_the_chip() {
    for bytes_per_wait in [0, 1, 1000] {
        let (spi, gpio) =
            (Shared::new(Spi { bytes_per_wait, ..Spi::default() }), Shared::new(Plain::default()));
        let selects =
            [8, 7].map(|pin| BcmPin::new(gpio.handle(), pin, gpio.handle()).unwrap()).into();
        let mut bus =
            SpiChannel { bus: BcmSpi::new(spi.handle(), 250_000_000, spi.handle()), selects };
        let mut data = Vec::from_iter(0..200);
        let result = bus.call(Operation::SpiTransfer, 1 << 40 | 2 << 32 | 3_000_000, &mut data);
        if bytes_per_wait == 0 {
            assert_eq!(result, Err(Error::TimedOut.into()));
        } else {
            assert_eq!((result, data), (Ok(0), (0..200).map(|byte: u8| !byte).collect()));
        }
        let Spi { control, divider, .. } = *spi.get();
        assert_eq!((control, divider), (1 << 3, 84));
        assert_eq!(gpio.get().writes, [(0x28, 1 << 7), (0x1c, 1 << 7)]);
        let no_such_select = bus.call(Operation::SpiTransfer, 2 << 40 | 3_000_000, &mut []);
        assert_eq!(no_such_select, Err(Error::Unsupported.into()));
    }
}
