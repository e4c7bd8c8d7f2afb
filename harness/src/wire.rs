//! The packets between a test and `ibrik harness`; `docs/harness-protocol.md` is the format.
//!
//! The agent's messages have the same frame, a length and a kind, and travel inside packets unread.

use std::io::{self, ErrorKind, Read};

/// The same as in `Message.java`.
pub const VERSION: u32 = 1;

/// More than any transfer, so that noise is not taken for a length.
const MAX_BYTES: usize = 1 << 26;

const LENGTH_BYTES: usize = size_of::<u32>();

/// The first byte of a packet. The test sends upper case.
pub mod kind {
    pub const BEGIN: u8 = b'N';
    pub const POWER_ON: u8 = b'P';
    pub const POWER_OFF: u8 = b'O';
    pub const DUMP_THREADS: u8 = b'T';
    pub const TO_AGENT: u8 = b'A';

    pub const READY: u8 = b'r';
    pub const FROM_AGENT: u8 = b'a';
    pub const LOG: u8 = b'l';
    pub const EXITED: u8 = b'x';
    pub const DONE: u8 = b'd';
}

pub struct Packet {
    pub kind: u8,
    pub payload: Vec<u8>,
}

impl Packet {
    /// `None` at the end of the input.
    pub fn read(input: &mut impl Read) -> io::Result<Option<Packet>> {
        let mut head = [0; LENGTH_BYTES + 1];
        match input.read_exact(&mut head) {
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => return Ok(None),
            result => result?,
        }
        let [length @ .., kind] = head;
        let mut payload = vec![0; body_bytes(length)? - 1];
        input.read_exact(&mut payload)?;
        Ok(Some(Packet { kind, payload }))
    }
}

pub fn encode(kind: u8, payload: &[u8]) -> Vec<u8> {
    [&(1 + payload.len() as u32).to_le_bytes()[..], &[kind], payload].concat()
}

fn body_bytes(length: [u8; LENGTH_BYTES]) -> io::Result<usize> {
    match u32::from_le_bytes(length) as usize {
        bytes @ 1..=MAX_BYTES => Ok(bytes),
        _ => Err(io::Error::new(ErrorKind::InvalidData, "that is not a message of the harness")),
    }
}

/// The payload of [`kind::POWER_ON`].
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Start {
    /// Nanoseconds since the test began.
    pub time: u64,
    pub properties: Vec<String>,
    pub arguments: Vec<String>,
}

impl Start {
    pub fn parse(payload: &[u8]) -> Option<Start> {
        let mut words = str::from_utf8(payload).ok()?.split('\0');
        let mut start = Start { time: words.next()?.parse().ok()?, ..Start::default() };
        for word in words.filter(|word| !word.is_empty()) {
            match word.split_at_checked(1)? {
                ("D", property) => start.properties.push(property.into()),
                ("A", argument) => start.arguments.push(argument.into()),
                _ => return None,
            }
        }
        Some(start)
    }
}

/// Cuts what an agent writes into its messages.
#[derive(Default)]
pub struct Splitter(Vec<u8>);

#[derive(Debug, PartialEq, Eq)]
pub enum Message {
    /// A line of `--trace hal`.
    Trace(Vec<u8>),
    /// Whole, with its length.
    ForTest(Vec<u8>),
}

impl Splitter {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn take(&mut self) -> io::Result<Option<Message>> {
        const TRACE: u8 = b't';
        const DATA_OFFSET: usize = LENGTH_BYTES + 20;
        let Some(&length) = self.0.first_chunk() else { return Ok(None) };
        let end = LENGTH_BYTES + body_bytes(length)?;
        if self.0.len() < end {
            return Ok(None);
        }
        let message: Vec<u8> = self.0.drain(..end).collect();
        Ok(Some(match (message[LENGTH_BYTES], message.get(DATA_OFFSET..end - 1)) {
            (TRACE, Some(line)) => Message::Trace(line.into()),
            _ => Message::ForTest(message),
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_found_however_the_stream_is_cut() {
        let trace = encode(b't', &[&[0; 19][..], b"line\n", &[0]].concat());
        let idle = encode(b'i', &[7; 20]);
        for size in 1..60 {
            let (mut splitter, mut found) = (Splitter::default(), Vec::new());
            for piece in [&trace[..], &idle].concat().chunks(size) {
                splitter.push(piece);
                found.extend(std::iter::from_fn(|| splitter.take().unwrap()));
            }
            assert_eq!(found, [Message::Trace(b"line\n".into()), Message::ForTest(idle.clone())]);
        }
    }

    #[test]
    fn text_is_no_message() {
        let mut splitter = Splitter::default();
        splitter.push(b"Hello");
        assert!(splitter.take().is_err());
        assert!(Packet::read(&mut &b"Hello"[..]).is_err());
        assert_eq!(Start::parse(b"1\0Xy"), None);
    }
}
