//! Frames to and from the resident loader, which gives their payloads a meaning.

use crate::Wire;
use crate::frame::{Decoded, Decoder, Encoder, kind};

pub const MAX_PAYLOAD: usize = crate::frame::MAX_PAYLOAD;

/// Asks a firmware that a loader started to reset the board. It takes no credit.
pub fn request_reset(wire: &mut impl Wire) {
    Encoder::start(wire, kind::RESET).finish();
}

/// Sends `parts`, which together are at most [`MAX_PAYLOAD`] bytes. No terminal sees them.
pub fn request(wire: &mut impl Wire, parts: &[&[u8]]) {
    let frame = Encoder::start(wire, kind::LOADER_REQUEST);
    parts.iter().fold(frame, |frame, part| frame.text(part)).finish();
}

pub fn answer(wire: &mut impl Wire, fixed: &[u8], rest: &[u8]) {
    crate::board::send(wire, kind::LOADER_ANSWER, fixed, rest);
}

/// A firmware says that its trial has ended well.
pub fn confirmed(wire: &mut impl Wire) {
    crate::board::send(wire, kind::CONFIRMED, &[], &[]);
}

/// Picks the host's requests out of whatever arrives.
pub struct Listener(Decoder);

impl Listener {
    pub const fn new() -> Listener {
        Listener(Decoder::new())
    }

    /// Gives the payload of the request that `byte` completes.
    pub fn push(&mut self, byte: u8) -> Option<&[u8]> {
        match self.0.push(byte)? {
            Decoded::Frame { kind: kind::LOADER_REQUEST, payload } => Some(payload),
            _ => None,
        }
    }
}

impl Default for Listener {
    fn default() -> Listener {
        Listener::new()
    }
}
