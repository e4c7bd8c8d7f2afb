//! The board's end: an [`Inbox`] that an interrupt handler fills, and a [`Desk`] that works it off.

use super::{Message, REQUEST_PIECE_BYTES, Refusal, WINDOW, head, tag};
use crate::Wire;
use crate::board::{Mailbox, hidden, send};
use crate::frame::{Encoder, MAX_PAYLOAD, kind};
use alloc::vec::Vec;

/// A request that has stood half done for this long is dropped.
const PATIENCE_NS: u64 = 10_000_000_000;

/// For this long after a piece of a long request, no byte is taken for typed input.
const DEAF_NS: u64 = 2_000_000_000;

/// The sender waits for the UART, so a piece is kept short.
const ANSWER_PIECE_BYTES: usize = 96;

/// The payload of one frame.
#[derive(Clone, Copy)]
pub struct Letter {
    bytes: [u8; MAX_PAYLOAD],
    length: usize,
}

/// The frames that have come and have not been looked at. It allocates nothing.
pub struct Inbox {
    letters: [Letter; WINDOW],
    first: usize,
    count: usize,
    /// Its owner keeps this up to date, and takes the other from [`Desk::deaf_until`].
    pub now: u64,
    pub deaf_until: u64,
}

impl Inbox {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn take(&mut self) -> Option<Letter> {
        self.count = self.count.checked_sub(1)?;
        let letter = self.letters[self.first];
        self.first = (self.first + 1) % WINDOW;
        Some(letter)
    }
}

impl Mailbox for Inbox {
    const EMPTY: Inbox = Inbox {
        letters: [Letter { bytes: [0; _], length: 0 }; _],
        first: 0,
        count: 0,
        now: 0,
        deaf_until: 0,
    };

    fn deliver(&mut self, payload: &[u8]) {
        if self.count < WINDOW {
            let letter = &mut self.letters[(self.first + self.count) % WINDOW];
            letter.bytes[..payload.len()].copy_from_slice(payload);
            letter.length = payload.len();
            self.count += 1;
        }
    }

    fn is_deaf(&self) -> bool {
        self.now < self.deaf_until
    }
}

enum Stage {
    Idle,
    Receiving {
        request: Vec<u8>,
        length: usize,
    },
    /// It has all come, and nobody has taken it yet.
    Waiting(Vec<u8>),
    Working,
    Answered(Vec<u8>),
    Refused(Refusal),
}

/// The one exchange that the board has in hand. Times are nanoseconds.
pub struct Desk {
    ticket: u32,
    stage: Stage,
    last_heard: u64,
}

impl Desk {
    pub const fn new() -> Desk {
        Desk { ticket: 0, stage: Stage::Idle, last_heard: 0 }
    }

    /// `room` is the most that a new request may take.
    pub fn read(&mut self, wire: &mut impl Wire, letter: &Letter, now: u64, room: usize) {
        let Some(message) = Message::parse(&letter.bytes[..letter.length]) else { return };
        let is_known = message.ticket == self.ticket && !matches!(self.stage, Stage::Idle);
        let is_busy = matches!(self.stage, Stage::Waiting(_) | Stage::Working);
        match message.tag {
            tag::BEGIN if !is_known && is_busy => {
                return refuse(wire, message.ticket, Refusal::Busy);
            }
            tag::BEGIN => {
                if !is_known {
                    self.begin(message.ticket, message.number as usize, room);
                }
                self.report(wire, 0);
            }
            tag::DATA if is_known => self.append(message.number as usize, message.rest),
            tag::QUERY if is_known => self.report(wire, message.number as usize),
            tag::QUERY => return refuse(wire, message.ticket, Refusal::Unknown),
            _ => return,
        }
        self.last_heard = now;
    }

    /// Drops a request that has been cut short.
    pub fn tidy(&mut self, now: u64) {
        if self.is_receiving() && now >= self.last_heard + PATIENCE_NS {
            self.stage = Stage::Idle;
        }
    }

    pub fn is_receiving(&self) -> bool {
        matches!(self.stage, Stage::Receiving { .. })
    }

    /// Noise can turn the inside of a frame into plain bytes, which the program must not read.
    pub fn deaf_until(&self) -> u64 {
        match self.stage {
            Stage::Receiving { length, .. } if length > REQUEST_PIECE_BYTES => {
                self.last_heard + DEAF_NS
            }
            _ => 0,
        }
    }

    /// The request that has come whole, and has not been taken. It is never empty.
    pub fn waiting(&self) -> Option<&[u8]> {
        if let Stage::Waiting(request) = &self.stage { Some(request) } else { None }
    }

    /// Somebody has a copy of that request, and will answer it.
    pub fn take(&mut self) {
        self.stage = Stage::Working;
    }

    pub fn answer(&mut self, wire: &mut impl Wire, answer: Result<Vec<u8>, Refusal>) {
        self.stage = answer.map_or_else(Stage::Refused, Stage::Answered);
        self.report(wire, 0);
    }

    fn begin(&mut self, ticket: u32, length: usize, room: usize) {
        (self.ticket, self.stage) = (ticket, Stage::Refused(Refusal::NoRoom));
        let mut request = Vec::new();
        if (1..=room).contains(&length) && request.try_reserve_exact(length).is_ok() {
            self.stage = Stage::Receiving { request, length };
        }
    }

    fn append(&mut self, offset: usize, bytes: &[u8]) {
        if let Stage::Receiving { request, length } = &mut self.stage
            && offset == request.len()
            && bytes.len() <= *length - offset
        {
            request.extend_from_slice(bytes);
            if request.len() == *length {
                self.stage = Stage::Waiting(core::mem::take(request));
            }
        }
    }

    /// `offset` is how much of the answer the host has.
    fn report(&self, wire: &mut impl Wire, offset: usize) {
        let head = |tag, number: usize| head(self.ticket, tag, number as u32);
        match &self.stage {
            Stage::Idle => {}
            Stage::Receiving { request, .. } => {
                send(wire, kind::REPLY, &head(tag::COUNT, request.len()), &[]);
            }
            Stage::Waiting(_) | Stage::Working => {
                send(wire, kind::REPLY, &head(tag::WORKING, 0), &[]);
            }
            Stage::Answered(answer) => hidden(wire, |wire| {
                let rest = answer.get(offset..).unwrap_or_default();
                Encoder::start(wire, kind::REPLY)
                    .data(&head(tag::ANSWER, answer.len()))
                    .data(&(offset as u32).to_le_bytes())
                    .data(&rest[..rest.len().min(ANSWER_PIECE_BYTES)])
                    .finish();
            }),
            Stage::Refused(refusal) => refuse(wire, self.ticket, *refusal),
        }
    }
}

impl Default for Desk {
    fn default() -> Desk {
        Desk::new()
    }
}

fn refuse(wire: &mut impl Wire, ticket: u32, refusal: Refusal) {
    send(wire, kind::REPLY, &head(ticket, tag::NO, refusal as u32), &[]);
}
