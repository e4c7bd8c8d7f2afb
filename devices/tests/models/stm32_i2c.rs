//! The STM32's I2C controller, against a model that runs as far ahead of the driver as it can.

use crate::{Model, Shared};
use embedded_hal::i2c::I2c;
use ibrik_devices::Error;
use ibrik_devices::channels::I2cSetup;
use ibrik_devices::drivers::stm32::i2c::Stm32I2c;
use std::collections::VecDeque;

const DEVICE: u8 = 0x48;

const START: u32 = 1 << 8;
const STOP: u32 = 1 << 9;
const ACK: u32 = 1 << 10;
const POS: u32 = 1 << 11;

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Idle,
    Started,
    Addressed {
        reads: bool,
    },
    Refused,
    Sending,
    Receiving {
        count: u8,
        has_ended: bool,
    },
}

#[derive(Default)]
struct Controller {
    state: State,
    control: u32,
    timing: [u32; 2],
    outgoing: Option<u8>,
    /// The data register, and the shift register behind it.
    incoming: VecDeque<u8>,
    is_stuck: bool,
    /// `S`, `P`, and each byte with `+` or `-` for its acknowledgement.
    wire: Vec<String>,
}

impl Controller {
    fn see(&mut self, byte: u8, is_acknowledged: bool) {
        self.wire.push(format!("{byte:02x}{}", if is_acknowledged { '+' } else { '-' }));
    }

    fn step(&mut self) {
        match (self.state, self.outgoing.take()) {
            (State::Started, Some(byte)) => {
                let is_there = byte >> 1 == DEVICE;
                self.see(byte, is_there);
                self.state = if is_there {
                    State::Addressed { reads: byte & 1 != 0 }
                } else {
                    State::Refused
                };
            }
            (State::Sending, Some(byte)) => self.see(byte, true),
            (State::Receiving { count, has_ended }, _)
                if count == 0 || self.control & STOP == 0 && self.incoming.len() < 2 =>
            {
                assert!(!has_ended, "it reads on after a byte that it has refused");
                // With `POS`, the first byte gets the acknowledgement that was set before.
                let acknowledges = self.control & ACK != 0 || self.control & POS != 0 && count == 0;
                self.see(0xa0 + count, acknowledges);
                self.incoming.push_back(0xa0 + count);
                self.state = State::Receiving { count: count + 1, has_ended: !acknowledges };
            }
            _ if self.control & (START | STOP) != 0 => {
                let is_start = self.control & START != 0;
                self.wire.push(if is_start { "S" } else { "P" }.into());
                self.state = if is_start { State::Started } else { State::Idle };
                self.control &= !(START | STOP);
            }
            _ => {}
        }
    }
}

impl Model for Controller {
    fn load(&mut self, offset: usize) -> u32 {
        match (offset, self.state) {
            (0x00, _) => self.control,
            (0x10, _) => self.incoming.pop_front().expect("nothing has come").into(),
            (0x14, State::Started) => self.outgoing.is_none().into(),
            (0x14, State::Addressed { .. }) => 1 << 1,
            (0x14, State::Refused) => 1 << 10,
            (0x14, State::Sending) => u32::from(self.outgoing.is_none()) * 0x84,
            (0x14, _) => [0, 0x40, 0x44][self.incoming.len()],
            (0x18, State::Addressed { reads }) => {
                self.state = if reads {
                    State::Receiving { count: 0, has_ended: false }
                } else {
                    State::Sending
                };
                3
            }
            _ => panic!("a read of {offset:#x}"),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0x00 if value & 1 << 15 != 0 => (self.state, self.control) = (State::Idle, 0),
            0x00 => self.control = value,
            0x04 => assert_eq!(value, 42),
            0x10 => assert!(self.outgoing.replace(value as u8).is_none()),
            _ => {
                assert_eq!(self.control & 1, 0, "its timing is set while it is on");
                self.timing[(offset - 0x1c) / 4] = value;
            }
        }
    }

    fn pass(&mut self, _: u32) {
        (0..4 * u32::from(!self.is_stuck)).for_each(|_| self.step());
    }
}

fn bus() -> (Shared<Controller>, Stm32I2c<Shared<Controller>, Shared<Controller>>) {
    let model = Shared::new(Controller::default());
    let bus = Stm32I2c::new(model.handle(), 42_000_000, model.handle()).unwrap();
    (model, bus)
}

fn wire(model: &Shared<Controller>) -> String {
    std::mem::take(&mut model.get().wire).join(" ")
}

#[test]
fn only_the_last_byte_of_a_read_is_refused_whatever_its_length() {
    let (model, mut bus) = bus();
    for count in 1..=6 {
        let mut bytes = vec![0; count];
        bus.write_read(DEVICE, &[5, 6], &mut bytes).unwrap();
        assert_eq!(bytes, Vec::from_iter((0xa0..).take(count)));
        let read = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join("+ ");
        assert_eq!(wire(&model), format!("S 90+ 05+ 06+ S 91+ {read}- P"));
    }
}

#[test]
fn the_bus_works_again_after_a_missing_device_and_after_being_stuck() {
    let (model, mut bus) = bus();
    assert_eq!(bus.write(0x23, &[1]), Err(Error::NoAcknowledge));
    assert_eq!(wire(&model), "S 46- P");
    model.get().is_stuck = true;
    assert_eq!(bus.write(DEVICE, &[1]), Err(Error::TimedOut));
    model.get().is_stuck = false;
    bus.write(DEVICE, &[]).unwrap();
    assert_eq!(wire(&model), "S 90+ P");
}

#[test]
fn both_modes_have_the_manuals_timing() {
    let (model, mut bus) = bus();
    assert_eq!(model.get().timing, [210, 43]);
    bus.set_frequency(1_000_000).unwrap();
    assert_eq!(model.get().timing, [0x8000 | 35, 13]);
    assert_eq!(bus.set_frequency(1000), Err(Error::Unsupported));
}
