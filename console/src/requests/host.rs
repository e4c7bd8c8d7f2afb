//! The host's end of one exchange. Its owner keeps the time.

use super::{Message, REQUEST_PIECE_BYTES, Refusal, WINDOW, head, tag};
use crate::Wire;
use crate::frame::{Encoder, kind};
use alloc::vec::Vec;

pub struct Exchange<'a> {
    ticket: u32,
    request: &'a [u8],
    /// How much of it the board has. `None` until it has heard of it.
    delivered: Option<usize>,
    /// Only after a prompt does a count that is no news make it send again. Else each reply that
    /// came late would double the traffic.
    has_prompted: bool,
    answer: Vec<u8>,
}

impl<'a> Exchange<'a> {
    /// `ticket` differs from that of the board's last exchange. `request` is not empty, and shorter
    /// than 4 GiB.
    pub fn new(ticket: u32, request: &'a [u8]) -> Exchange<'a> {
        Exchange { ticket, request, delivered: None, has_prompted: false, answer: Vec::new() }
    }

    /// Call it first, and then whenever the board has been silent for a while.
    pub fn prompt(&mut self, wire: &mut impl Wire) {
        self.has_prompted = true;
        match self.delivered {
            None => self.send(wire, tag::BEGIN, self.request.len(), &[]),
            Some(_) => self.query(wire),
        }
    }

    /// Takes the payload of an [`Event::Reply`](crate::host::Event::Reply), and in the end gives
    /// the outcome.
    pub fn hear(
        &mut self,
        wire: &mut impl Wire,
        payload: &[u8],
    ) -> Option<Result<Vec<u8>, Refusal>> {
        let message = Message::parse(payload).filter(|it| it.ticket == self.ticket)?;
        let number = message.number as usize;
        match message.tag {
            tag::COUNT if Some(number) > self.delivered || self.has_prompted => {
                self.send_window(wire, number.max(self.delivered()));
            }
            tag::WORKING => self.delivered = Some(self.request.len()),
            tag::ANSWER => return self.gather(wire, number, message.rest).map(Ok),
            tag::NO => {
                let mut known = [Refusal::NoRoom, Refusal::Busy].into_iter();
                let refusal = known.find(|&it| it as usize == number);
                return Some(Err(refusal.unwrap_or(Refusal::Unknown)));
            }
            _ => {}
        }
        None
    }

    /// How many bytes of the request the board is known to have.
    pub fn delivered(&self) -> usize {
        self.delivered.unwrap_or(0)
    }

    fn send_window(&mut self, wire: &mut impl Wire, start: usize) {
        (self.delivered, self.has_prompted) = (Some(start), false);
        let pieces = self.request.get(start..).unwrap_or_default().chunks(REQUEST_PIECE_BYTES);
        // The query takes a place too, and so may a prompt.
        for (index, piece) in pieces.take(WINDOW - 2).enumerate() {
            self.send(wire, tag::DATA, start + index * REQUEST_PIECE_BYTES, piece);
        }
        self.query(wire);
    }

    fn gather(&mut self, wire: &mut impl Wire, length: usize, rest: &[u8]) -> Option<Vec<u8>> {
        let (&offset, piece) = rest.split_first_chunk()?;
        self.delivered = Some(self.request.len());
        if u32::from_le_bytes(offset) as usize == self.answer.len() {
            self.answer.extend_from_slice(piece);
            if self.answer.len() >= length {
                return Some(core::mem::take(&mut self.answer));
            }
            self.query(wire);
        }
        None
    }

    fn query(&self, wire: &mut impl Wire) {
        self.send(wire, tag::QUERY, self.answer.len(), &[]);
    }

    fn send(&self, wire: &mut impl Wire, tag: u8, number: usize, rest: &[u8]) {
        let frame = Encoder::start(wire, kind::REQUEST);
        frame.data(&head(self.ticket, tag, number as u32)).text(rest).finish();
    }
}
