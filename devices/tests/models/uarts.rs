//! Frames, and bytes that are damaged or lost.

use crate::{Model, Plain, Shared};
use ibrik_devices::channels::{Frame, Parity, Serial, SerialChannel};
use ibrik_devices::drivers::{bcm_mini_uart::MiniUart, ns16550::Ns16550, pl011::Pl011};
use ibrik_devices::{Channel, Error, Operation, Refusal};
use std::collections::VecDeque;

/// A 16550's receiver. Each byte has the bits that it sets in the line status when it is next.
#[derive(Default)]
struct Receiver {
    fifo: VecDeque<(u8, u32)>,
    has_overrun: bool,
}

impl Receiver {
    fn receive(&mut self, byte: u8, errors: u32) {
        match self.fifo.len() {
            16 => self.has_overrun = true,
            _ => self.fifo.push_back((byte, errors)),
        }
    }
}

impl Model for Receiver {
    fn load(&mut self, offset: usize) -> u32 {
        if offset == 0 {
            return self.fifo.pop_front().expect("the FIFO is not empty").0.into();
        }
        let head = self.fifo.front_mut().map_or(0, |(_, errors)| 1 | std::mem::take(errors));
        0x60 | head | u32::from(std::mem::take(&mut self.has_overrun)) << 1
    }

    fn store(&mut self, _: usize, _: u32) {}
}

fn read_all(uart: &mut impl Channel) -> Vec<Result<Vec<u8>, Error>> {
    let read = || {
        let mut bytes = [0; 100];
        match uart.call(Operation::UartRead, 0, &mut bytes) {
            Ok(count) => Some(Ok(bytes[..count as usize].into())),
            Err(Refusal::Failed(error)) => Some(Err(error)),
            Err(Refusal::NotYet { .. }) => None,
        }
    };
    std::iter::from_fn(read).collect()
}

#[test]
fn errors_keep_their_place_among_the_bytes() {
    let line = Shared::new(Receiver::default());
    let mut uart = SerialChannel::new(Ns16550::new(line.handle(), 1, 1_843_200), true);
    for (byte, errors) in [(1, 4), (2, 0), (3, 0), (4, 8), (5, 0)] {
        line.get().receive(byte, errors);
    }
    // This reads the status, and so clears the first byte's error.
    uart.call(Operation::UartDrain, 0, &mut []).unwrap();
    assert_eq!(
        read_all(&mut uart),
        [Err(Error::Parity), Ok(vec![2, 3]), Err(Error::Framing), Ok(vec![5])]
    );

    (0..20).for_each(|byte| line.get().receive(byte, 0));
    assert!(uart.interrupt(0));
    line.get().receive(20, 0);
    assert_eq!(read_all(&mut uart), [Ok((0..16).collect()), Err(Error::Overrun), Ok(vec![20])]);
}

#[test]
fn frames_become_the_manuals_bits() {
    let frame = Frame { baud: 19_200, data_bits: 7, parity: Parity::Even, stop_bits: 2 };
    let block = Shared::new(Plain::default());
    let written = || std::mem::take(&mut block.get().writes);

    let mut ns16550 = Ns16550::new(block.handle(), 8, 1_843_200);
    assert_eq!(ns16550.configure(Frame::plain(100_000)), Err(Error::Unsupported));
    ns16550.configure(frame).unwrap();
    assert_eq!(written()[..4], [(24, 0x9e), (0, 6), (8, 0), (24, 0x1e)]);

    Pl011::new(block.handle(), 48_000_000).configure(frame).unwrap();
    assert_eq!(written()[1..5], [(0x30, 0), (0x24, 156), (0x28, 16), (0x2c, 0x5e)]);

    let mut mini = MiniUart::new(block.handle(), 250_000_000);
    assert_eq!(mini.configure(frame), Err(Error::Unsupported));
    mini.configure(Frame::plain(115_200)).unwrap();
    assert_eq!(written()[3..], [(0x4c, 3), (0x68, 270), (0x60, 3)]);
}
