//! The host's end of the link: a [`Receiver`] that turns bytes into [`Event`]s, and a [`Sender`]
//! that keeps input within the board's credit.

use crate::Wire;
use crate::frame::{Decoded, Decoder, Encoder, HIDE, MAX_PAYLOAD, SHOW, kind};
use crate::heap::HeapRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    Greeting {
        version: u8,
        board: &'a str,
    },
    Stdout(&'a [u8]),
    Stderr(&'a [u8]),
    /// A piece of `defmt`'s stream.
    Log(&'a [u8]),
    Statistic {
        key: &'a str,
        value: u64,
    },
    Heap(HeapRecord<'a>),
    /// A piece of the counts that a build with counters sends as it exits.
    Profile(&'a [u8]),
    /// For [`Sender::grant`].
    Credit(u32),
    Exit(i32),
    /// The firmware has passed its trial.
    Confirmed,
    LoaderAnswer(&'a [u8]),
    /// For the exchange that a request to an open world has begun.
    Reply(&'a [u8]),
    /// A frame was damaged on its way here.
    Damaged,
    /// A frame was damaged on its way to the board.
    InputDamaged,
}

pub struct Receiver {
    decoder: Decoder,
    /// How much of [`HIDE`] has just come. Only the next byte tells whether it is output.
    held: usize,
    /// What is still to come of the [`SHOW`] after a frame.
    trailer: &'static [u8],
}

impl Receiver {
    pub const fn new() -> Receiver {
        Receiver { decoder: Decoder::new(), held: 0, trailer: &[] }
    }

    pub fn receive(&mut self, bytes: &[u8], mut handle: impl FnMut(Event<'_>)) {
        for &byte in bytes {
            match self.decoder.push(byte) {
                None => {}
                Some(Decoded::Plain(byte)) => self.plain(byte, &mut handle),
                Some(Decoded::Start) => self.held = 0,
                Some(Decoded::Damaged) => {
                    self.trailer = &SHOW;
                    handle(Event::Damaged);
                }
                Some(Decoded::Frame { kind, payload }) => {
                    self.trailer = &SHOW;
                    parse(kind, payload).into_iter().for_each(&mut handle);
                }
            }
        }
    }

    /// Gives up the output that was held back. Call it when the stream ends.
    pub fn flush(&mut self, mut handle: impl FnMut(Event<'_>)) {
        if self.held > 0 {
            handle(Event::Stdout(&HIDE[..core::mem::take(&mut self.held)]));
        }
    }

    fn plain(&mut self, byte: u8, handle: &mut impl FnMut(Event<'_>)) {
        if let Some(rest) = core::mem::take(&mut self.trailer).strip_prefix(&[byte]) {
            self.trailer = rest;
            return;
        }
        if HIDE.get(self.held) != Some(&byte) {
            self.flush(&mut *handle);
        }
        if HIDE[self.held] == byte { self.held += 1 } else { handle(Event::Stdout(&[byte])) }
    }
}

impl Default for Receiver {
    fn default() -> Receiver {
        Receiver::new()
    }
}

/// Gives nothing for a kind of frame that a later version added.
fn parse(kind: u8, payload: &[u8]) -> Option<Event<'_>> {
    let event = match kind {
        kind::GREETING => payload.split_first().and_then(|(&version, board)| {
            Some(Event::Greeting { version, board: str::from_utf8(board).ok()? })
        }),
        kind::STDERR => {
            payload.strip_prefix(&SHOW).and_then(|text| text.strip_suffix(&HIDE)).map(Event::Stderr)
        }
        kind::HEAP => HeapRecord::parse(payload).map(Event::Heap),
        kind::PROFILE => Some(Event::Profile(payload)),
        kind::LOG => Some(Event::Log(payload)),
        kind::STATISTIC => payload.split_first_chunk().and_then(|(&value, key)| {
            let key = str::from_utf8(key).ok()?;
            Some(Event::Statistic { key, value: u64::from_le_bytes(value) })
        }),
        kind::CREDIT => {
            payload.first_chunk().map(|&limit| Event::Credit(u32::from_le_bytes(limit)))
        }
        kind::EXIT => payload.first_chunk().map(|&status| Event::Exit(i32::from_le_bytes(status))),
        kind::CONFIRMED => Some(Event::Confirmed),
        kind::LOADER_ANSWER => Some(Event::LoaderAnswer(payload)),
        kind::REPLY => Some(Event::Reply(payload)),
        kind::INPUT_DAMAGED => Some(Event::InputDamaged),
        _ => return None,
    };
    Some(event.unwrap_or(Event::Damaged))
}

/// Sends input as a terminal does: without credit, and whatever the board has had so far.
pub fn type_in(wire: &mut impl Wire, bytes: &[u8]) {
    bytes.iter().for_each(|&byte| crate::frame::put_plain(wire, byte));
}

/// Asks for a thread dump. It takes no credit, and may follow the end of input.
pub fn request_dump(wire: &mut impl Wire) {
    Encoder::start(wire, kind::DUMP_THREADS).finish();
}

/// Standard input on its way to the board.
#[derive(Default)]
pub struct Sender {
    /// How many bytes have been sent in all, and how many may be. Both wrap.
    sent: u32,
    granted: u32,
}

impl Sender {
    pub fn grant(&mut self, limit: u32) {
        self.granted = limit;
    }

    /// How many bytes may be sent now.
    pub fn credit(&self) -> usize {
        self.granted.wrapping_sub(self.sent) as usize
    }

    /// Sends as much of `bytes` as the credit allows, and says how much that was.
    pub fn send(&mut self, wire: &mut impl Wire, bytes: &[u8]) -> usize {
        let count = bytes.len().min(self.credit());
        for chunk in bytes[..count].chunks(MAX_PAYLOAD - size_of::<u32>()) {
            Encoder::start(wire, kind::INPUT).data(&self.sent.to_le_bytes()).text(chunk).finish();
            self.sent = self.sent.wrapping_add(chunk.len() as u32);
        }
        count
    }

    pub fn end(self, wire: &mut impl Wire) {
        Encoder::start(wire, kind::END_OF_INPUT).data(&self.sent.to_le_bytes()).finish();
    }
}
