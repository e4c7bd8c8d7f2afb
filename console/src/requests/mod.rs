//! Requests of any size from the host to a running firmware, and their answers.
//!
//! The host drives each exchange, and may repeat any frame. A *ticket* names the exchange, so a
//! request is carried out at most once. The host sends no more frames than the board's [`Inbox`]
//! holds before it asks how far they have got, so none is lost to a board that is merely busy.
//!
//! What a request means is not known here.

mod board;
mod host;
#[cfg(test)]
mod tests;

pub use board::{Desk, Inbox, Letter};
pub use host::Exchange;

use crate::frame::MAX_PAYLOAD;

/// A payload starts with the ticket and one of these.
mod tag {
    /// From the host, with the request's length.
    pub const BEGIN: u8 = b'B';
    /// With an offset, and bytes that are taken only if the request has got exactly that far.
    pub const DATA: u8 = b'D';
    /// With how much of the answer the host has.
    pub const QUERY: u8 = b'?';

    /// From the board, with how much of the request has come.
    pub const COUNT: u8 = b'c';
    pub const WORKING: u8 = b'w';
    /// With the answer's length, an offset, and bytes.
    pub const ANSWER: u8 = b'a';
    /// With a [`Refusal`](super::Refusal).
    pub const NO: u8 = b'n';
}

/// The ticket, the tag and a number.
const HEAD_BYTES: usize = 9;
const REQUEST_PIECE_BYTES: usize = MAX_PAYLOAD - HEAD_BYTES;

/// How many frames may be on their way at once.
const WINDOW: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The board has dropped the request, or has been reset since.
    Unknown = 1,
    NoRoom,
    /// It is carrying out another.
    Busy,
}

/// What every payload is made of.
struct Message<'a> {
    ticket: u32,
    tag: u8,
    number: u32,
    rest: &'a [u8],
}

impl Message<'_> {
    fn parse(payload: &[u8]) -> Option<Message<'_>> {
        let (&ticket, payload) = payload.split_first_chunk()?;
        let (&tag, payload) = payload.split_first()?;
        let (&number, rest) = payload.split_first_chunk()?;
        let [ticket, number] = [ticket, number].map(u32::from_le_bytes);
        Some(Message { ticket, tag, number, rest })
    }
}

fn head(ticket: u32, tag: u8, number: u32) -> [u8; HEAD_BYTES] {
    let ([a, b, c, d], [e, f, g, h]) = (ticket.to_le_bytes(), number.to_le_bytes());
    [a, b, c, d, tag, e, f, g, h]
}
