//! A UART, with a queue each way that its interrupt serves.
//!
//! Damaged and lost bytes keep their place among the good ones. While the input queue is full the
//! receiver's interrupt is off, so it is the UART that overruns, and reports it.

use super::queue::Queue;
use super::{Channel, Outcome, Refusal, UNSUPPORTED};
use crate::{Error, Operation};
use embedded_io::{Read, ReadReady, Write, WriteReady};

/// Each way. It holds the longest frame of Modbus.
const QUEUED_BYTES: usize = 256;

/// How many bytes one call or interrupt moves, since interrupts are masked meanwhile.
const STRIP: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parity {
    None,
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub baud: u32,
    /// 5 to 8.
    pub data_bits: u8,
    pub parity: Parity,
    /// 1 or 2.
    pub stop_bits: u8,
}

impl Frame {
    /// Eight data bits, no parity and one stop bit.
    pub const fn plain(baud: u32) -> Frame {
        Frame { baud, data_bits: 8, parity: Parity::None, stop_bits: 1 }
    }

    /// The divisor that brings `hz` to the baud rate, if one up to `largest` comes within 3%.
    pub fn divisor(&self, hz: u32, largest: u32) -> Result<u32, Error> {
        let (hz, baud) = (u64::from(hz), u64::from(self.baud));
        let divisor = (hz + baud / 2) / baud;
        let is_close = (divisor * baud).abs_diff(hz) * 100 <= 3 * divisor * baud;
        let fits = (1..=largest.into()).contains(&divisor);
        if is_close && fits { Ok(divisor as u32) } else { Err(Error::Unsupported) }
    }

    fn unpack(argument: u64) -> Option<Frame> {
        let (baud, [.., data_bits, parity, stop_bits, _]) =
            (argument as u32, argument.to_le_bytes());
        let parity = *[Parity::None, Parity::Even, Parity::Odd].get(usize::from(parity))?;
        (baud != 0 && matches!((data_bits, stop_bits), (5..=8, 1..=2))).then_some(Frame {
            baud,
            data_bits,
            parity,
            stop_bits,
        })
    }
}

/// It is read and written only when it is ready. A read that fails has dropped the damaged byte.
pub trait Serial: Read<Error: 'static> + ReadReady + Write + WriteReady + Send {
    /// Switches it on, with no interrupts.
    fn configure(&mut self, frame: Frame) -> Result<(), Error>;

    /// Whether to interrupt while there is input, and while there is room for output.
    fn listen(&mut self, for_input: bool, for_room: bool);

    /// Whether the last stop bit has left.
    fn is_idle(&mut self) -> bool;
}

pub struct SerialChannel<S: Serial> {
    serial: S,
    /// Without one, waiting threads look every few bytes, and output is not queued.
    has_interrupt: bool,
    bit_ns: u32,
    input: Queue<Result<u8, Error>, QUEUED_BYTES>,
    output: Queue<u8, QUEUED_BYTES>,
}

impl<S: Serial> SerialChannel<S> {
    pub fn new(serial: S, has_interrupt: bool) -> Self {
        let (input, output) = (Queue::new(Ok(0)), Queue::new(0));
        SerialChannel { serial, has_interrupt, bit_ns: 0, input, output }
    }

    /// Moves bytes between the queues and the UART. Its interrupt is off meanwhile, so that what is
    /// left to do makes a new edge.
    fn pump(&mut self) {
        self.serial.listen(false, false);
        for _ in 0..STRIP.min(self.input.room()) {
            if !self.serial.read_ready().unwrap_or(true) {
                break;
            }
            let mut byte = [0];
            self.input.push(self.serial.read(&mut byte).map(|_| byte[0]).map_err(Error::of));
        }
        for _ in 0..STRIP {
            match self.output.peek() {
                Some(byte) if self.send(&[byte]) == 1 => self.output.pop(),
                _ => break,
            };
        }
        if self.has_interrupt {
            self.serial.listen(self.input.room() != 0, self.output.len() != 0);
        }
    }

    fn send(&mut self, bytes: &[u8]) -> usize {
        match self.serial.write_ready() {
            Ok(true) => self.serial.write(bytes).unwrap_or(0),
            _ => 0,
        }
    }

    fn read(&mut self, data: &mut [u8]) -> Outcome {
        self.pump();
        if let Some(Err(error)) = self.input.peek() {
            self.input.pop();
            self.pump();
            return Err(error.into());
        }
        let was_full = self.input.room() == 0;
        let mut count = 0;
        while let (Some(Ok(byte)), Some(place)) = (self.input.peek(), data.get_mut(count)) {
            *place = byte;
            self.input.pop();
            count += 1;
        }
        if was_full {
            self.pump();
        }
        self.progress(count)
    }

    fn write(&mut self, data: &[u8]) -> Outcome {
        let count = match self.has_interrupt {
            true => data.iter().take_while(|&&byte| self.output.push(byte)).count(),
            false => self.send(data),
        };
        self.pump();
        self.progress(count)
    }

    fn progress(&self, count: usize) -> Outcome {
        let four_bytes = self.bit_ns.saturating_mul(40);
        match count {
            0 => Err(Refusal::NotYet { nap: (!self.has_interrupt).then_some(four_bytes) }),
            _ => Ok(count as u64),
        }
    }
}

impl<S: Serial> Channel for SerialChannel<S> {
    fn call(&mut self, operation: Operation, argument: u64, data: &mut [u8]) -> Outcome {
        match operation {
            Operation::UartConfigure => {
                let frame = Frame::unpack(argument).ok_or(Error::Unsupported)?;
                self.serial.configure(frame)?;
                self.bit_ns = 1_000_000_000_u32.div_ceil(frame.baud);
                self.pump();
                Ok(0)
            }
            Operation::UartRead => self.read(data),
            Operation::UartWrite => self.write(data),
            Operation::UartDrain if self.output.len() != 0 => self.progress(0),
            Operation::UartDrain if self.serial.is_idle() => Ok(0),
            // No interrupt tells of the last bit, and an RS-485 driver must let go soon after it.
            Operation::UartDrain => {
                Err(Refusal::NotYet { nap: Some(self.bit_ns.saturating_mul(4)) })
            }
            Operation::UartAvailable => {
                self.pump();
                Ok(self.input.len() as u64)
            }
            _ => UNSUPPORTED,
        }
    }

    fn wants_interrupt(&self) -> bool {
        self.has_interrupt
    }

    fn interrupt(&mut self, _: u64) -> bool {
        let before = (self.input.len(), self.output.len());
        self.pump();
        before != (self.input.len(), self.output.len())
    }
}

impl<S: Serial> Drop for SerialChannel<S> {
    fn drop(&mut self) {
        self.serial.listen(false, false);
    }
}
