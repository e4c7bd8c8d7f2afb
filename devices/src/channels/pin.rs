//! A pin, and the queue of its edges.

use super::queue::Queue;
use super::{Channel, Outcome, UNSUPPORTED, UNTIL_INTERRUPT, done};
use crate::{Error, Operation};
use embedded_hal::digital::{InputPin, OutputPin};

const QUEUED_EDGES: usize = 32;

/// Stands in the queue where edges were dropped. No time is as late.
const GAP: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pull {
    None,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edges {
    pub rising: bool,
    pub falling: bool,
}

pub trait Pin: InputPin<Error: 'static> + OutputPin + Send {
    fn make_input(&mut self, pull: Pull) -> Result<(), Error>;

    fn make_output(&mut self, is_high: bool) -> Result<(), Error>;

    /// Interrupts at these edges from now on, and at none from before.
    fn watch(&mut self, _edges: Edges) -> Result<(), Error> {
        Err(Error::Unsupported)
    }

    /// Withdraws the pin's interrupt, and says whether there was one.
    fn take_edge(&mut self) -> bool {
        false
    }
}

pub struct PinChannel<P: Pin> {
    pin: P,
    watched: Edges,
    /// The level after the last edge.
    was_high: bool,
    edges: Queue<u64, QUEUED_EDGES>,
}

impl<P: Pin> PinChannel<P> {
    pub fn new(pin: P) -> Self {
        PinChannel { pin, watched: Edges::default(), was_high: false, edges: Queue::new(0) }
    }

    fn note(&mut self, now: u64, is_high: bool) {
        self.was_high = is_high;
        // The last place is kept for the gap. Behind a gap, the queue is full until there are two.
        match self.edges.room() {
            2.. => self.edges.push(now << 1 | u64::from(is_high)),
            _ => self.edges.push(GAP),
        };
    }
}

impl<P: Pin> Channel for PinChannel<P> {
    fn call(&mut self, operation: Operation, argument: u64, _: &mut [u8]) -> Outcome {
        match (operation, argument) {
            (Operation::PinInput, 0) => done(self.pin.make_input(Pull::None)),
            (Operation::PinInput, 1) => done(self.pin.make_input(Pull::Up)),
            (Operation::PinInput, 2) => done(self.pin.make_input(Pull::Down)),
            (Operation::PinOutput, level) => done(self.pin.make_output(level != 0)),
            (Operation::PinRead, _) => Ok(self.pin.is_high().map_err(Error::of)?.into()),
            (Operation::PinWrite, level) => {
                done(self.pin.set_state((level != 0).into()).map_err(Error::of))
            }
            (Operation::PinWatch, bits) => {
                let edges = Edges { rising: bits & 1 != 0, falling: bits & 2 != 0 };
                self.was_high = self.pin.is_high().map_err(Error::of)?;
                self.pin.watch(edges)?;
                self.watched = edges;
                self.edges.clear();
                Ok(0)
            }
            (Operation::PinAwaitEdge, _) => match self.edges.pop() {
                None => UNTIL_INTERRUPT,
                Some(GAP) => {
                    while self.edges.peek() == Some(GAP) {
                        self.edges.pop();
                    }
                    Err(Error::Overrun.into())
                }
                Some(edge) => Ok(edge),
            },
            _ => UNSUPPORTED,
        }
    }

    fn wants_interrupt(&self) -> bool {
        self.watched != Edges::default()
    }

    /// Controllers latch that there was an edge, and not which. If both are watched, the level tells.
    fn interrupt(&mut self, now: u64) -> bool {
        if !self.pin.take_edge() {
            return false;
        }
        if self.watched.rising != self.watched.falling {
            self.note(now, self.watched.rising);
            return true;
        }
        let is_high = self.pin.is_high().unwrap_or(!self.was_high);
        if is_high == self.was_high {
            // The pulse was over before the handler ran.
            self.note(now, !is_high);
        }
        self.note(now, is_high);
        true
    }
}

impl<P: Pin> Drop for PinChannel<P> {
    fn drop(&mut self) {
        if self.wants_interrupt() {
            _ = self.pin.watch(Edges::default());
        }
    }
}
