//! Framing, which is the same in both directions: `START kind payload checksum END`.
//!
//! `START` and `END` appear on the wire only as delimiters, so a receiver finds the next frame
//! whatever noise came before it.

use crate::Wire;

const ESCAPE: u8 = 0xfd;
const START: u8 = 0xfe;
const END: u8 = 0xff;
/// What an escaped byte is XORed with.
const FLIP: u8 = 0x40;

pub const MAX_PAYLOAD: usize = 256;
const MAX_BODY: usize = 1 + MAX_PAYLOAD + size_of::<u16>();

/// A terminal shows nothing between these: ECMA-48's application program command and its
/// terminator. The board wraps its frames in them.
pub const HIDE: [u8; 2] = *b"\x1b_";
pub const SHOW: [u8; 2] = *b"\x1b\\";

/// The first byte of a frame. The board sends lower case, the host upper case.
pub mod kind {
    pub const GREETING: u8 = b'g';
    pub const STDERR: u8 = b'e';
    pub const LOG: u8 = b'l';
    pub const STATISTIC: u8 = b's';
    pub const CREDIT: u8 = b'c';
    pub const INPUT_DAMAGED: u8 = b'd';
    pub const HEAP: u8 = b'h';
    pub const PROFILE: u8 = b'p';
    pub const EXIT: u8 = b'x';
    pub const CONFIRMED: u8 = b'k';
    pub const LOADER_ANSWER: u8 = b'u';
    pub const REPLY: u8 = b'q';

    pub const INPUT: u8 = b'I';
    pub const DUMP_THREADS: u8 = b'T';
    pub const END_OF_INPUT: u8 = b'Z';
    pub const RESET: u8 = b'R';
    pub const LOADER_REQUEST: u8 = b'U';
    pub const REQUEST: u8 = b'Q';
}

/// CRC-16/IBM-3740, a byte at a time without a table.
#[derive(Clone, Copy)]
struct Checksum(u16);

impl Checksum {
    const EMPTY: Checksum = Checksum(0xffff);

    fn add(self, byte: u8) -> Checksum {
        let high = (self.0 >> 8) as u8 ^ byte;
        let high = u16::from(high ^ (high >> 4));
        Checksum((self.0 << 8) ^ (high << 12) ^ (high << 5) ^ high)
    }
}

/// Sends a byte that is not a delimiter.
pub fn put_plain(wire: &mut impl Wire, byte: u8) {
    if byte >= ESCAPE { put_escaped(wire, byte) } else { wire.put(byte) }
}

fn put_escaped(wire: &mut impl Wire, byte: u8) {
    wire.put(ESCAPE);
    wire.put(byte ^ FLIP);
}

/// A frame on its way out. The caller keeps its payload within [`MAX_PAYLOAD`].
#[must_use]
pub struct Encoder<'a, W> {
    wire: &'a mut W,
    checksum: Checksum,
}

impl<'a, W: Wire> Encoder<'a, W> {
    pub fn start(wire: &'a mut W, kind: u8) -> Self {
        wire.put(START);
        Encoder { wire, checksum: Checksum::EMPTY }.data(&[kind])
    }

    /// Adds bytes that a terminal must not act on: control characters are escaped too.
    pub fn data(mut self, bytes: &[u8]) -> Self {
        for &byte in bytes {
            self.checksum = self.checksum.add(byte);
            let is_control = byte & 0x7f < 0x20;
            if is_control { put_escaped(self.wire, byte) } else { put_plain(self.wire, byte) }
        }
        self
    }

    /// Adds bytes that a terminal should see as they are.
    pub fn text(mut self, bytes: &[u8]) -> Self {
        for &byte in bytes {
            self.checksum = self.checksum.add(byte);
            put_plain(self.wire, byte);
        }
        self
    }

    pub fn finish(self) {
        let checksum = self.checksum.0.to_be_bytes();
        self.data(&checksum).wire.put(END);
    }
}

pub enum Decoded<'a> {
    Plain(u8),
    /// A frame has begun.
    Start,
    Frame {
        kind: u8,
        payload: &'a [u8],
    },
    /// A frame was too long, unfinished, or failed its checksum.
    Damaged,
}

/// Splits a stream into plain bytes and frames.
pub struct Decoder {
    body: [u8; MAX_BODY],
    length: usize,
    in_frame: bool,
    escaped: bool,
}

impl Decoder {
    pub const fn new() -> Decoder {
        Decoder { body: [0; MAX_BODY], length: 0, in_frame: false, escaped: false }
    }

    pub fn push(&mut self, byte: u8) -> Option<Decoded<'_>> {
        let escaped = core::mem::replace(&mut self.escaped, byte == ESCAPE);
        match byte {
            ESCAPE => None,
            START => {
                self.length = 0;
                let unfinished = core::mem::replace(&mut self.in_frame, true);
                Some(if unfinished { Decoded::Damaged } else { Decoded::Start })
            }
            END => Some(self.finish().unwrap_or(Decoded::Damaged)),
            _ => self.accept(if escaped { byte ^ FLIP } else { byte }),
        }
    }

    fn accept(&mut self, byte: u8) -> Option<Decoded<'_>> {
        if !self.in_frame {
            return Some(Decoded::Plain(byte));
        }
        let Some(slot) = self.body.get_mut(self.length) else {
            self.in_frame = false;
            return Some(Decoded::Damaged);
        };
        *slot = byte;
        self.length += 1;
        None
    }

    fn finish(&mut self) -> Option<Decoded<'_>> {
        if !core::mem::take(&mut self.in_frame) {
            return None;
        }
        let (checked, &expected) = self.body.get(..self.length)?.split_last_chunk()?;
        let (&kind, payload) = checked.split_first()?;
        let found = checked.iter().copied().fold(Checksum::EMPTY, Checksum::add);
        (found.0 == u16::from_be_bytes(expected)).then_some(Decoded::Frame { kind, payload })
    }
}

#[cfg(test)]
mod tests {
    use super::Checksum;

    #[test]
    fn checksum_has_the_catalogued_check_value() {
        assert_eq!(b"123456789".iter().copied().fold(Checksum::EMPTY, Checksum::add).0, 0x29b1);
    }
}
