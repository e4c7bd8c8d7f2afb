//! The board's end of the link.
//!
//! Nothing here waits for the host, so a board with none attached runs the same. Each function
//! sends whole frames: the caller only has to keep two of them from using the wire at once.

use crate::frame::{self, Decoded, Decoder, Encoder, HIDE, MAX_PAYLOAD, SHOW, kind};
use crate::heap::HeapRecord;
use crate::{VERSION, Wire};

/// The first thing that a board sends, once its receiver is on.
pub fn greet(wire: &mut impl Wire, board: impl AsRef<[u8]>) {
    send(wire, kind::GREETING, &[VERSION], board.as_ref());
}

pub fn stdout(wire: &mut impl Wire, bytes: &[u8]) {
    bytes.iter().for_each(|&byte| frame::put_plain(wire, byte));
}

/// Sends text that a terminal shows, inside frames that it does not.
pub fn stderr(wire: &mut impl Wire, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        bytes = &bytes[stderr_frame(wire, bytes, || false)..];
    }
}

/// Sends characters until one frame is full or it `must_end`, and at least one. Returns how many
/// bytes they were.
pub fn stderr_frame(wire: &mut impl Wire, bytes: &[u8], must_end: impl Fn() -> bool) -> usize {
    const MAX_TEXT: usize = MAX_PAYLOAD - SHOW.len() - HIDE.len();
    const MAX_CHARACTER: usize = 4;
    let mut sent = 0;
    hidden(wire, |wire| {
        let mut frame = Encoder::start(wire, kind::STDERR).text(&SHOW);
        for &byte in bytes.iter().take(MAX_TEXT) {
            // A terminal could not put together a character that two frames share.
            let starts_character = byte & 0xc0 != 0x80;
            if starts_character && sent > 0 && (sent + MAX_CHARACTER > MAX_TEXT || must_end()) {
                break;
            }
            (frame, sent) = (frame.text(&[byte]), sent + 1);
        }
        frame.text(&HIDE).finish();
    });
    sent
}

/// Reports one figure for `--stats`. A later value for the same key replaces this one.
pub fn statistic(wire: &mut impl Wire, key: &str, value: u64) {
    send(wire, kind::STATISTIC, &value.to_le_bytes(), key.as_bytes());
}

/// Only a host asks for a heap dump, so no time is spent on keeping it from a terminal.
pub fn heap(wire: &mut impl Wire, record: HeapRecord) {
    let (fixed, rest) = record.encode();
    let rest = &rest[..rest.len().min(MAX_PAYLOAD - fixed.len())];
    hidden(wire, |wire| Encoder::start(wire, kind::HEAP).text(&fixed).text(rest).finish());
}

/// Sends as many of a profile's bytes as one frame holds, and says how many that was.
pub fn profile(wire: &mut impl Wire, bytes: &[u8]) -> usize {
    send(wire, kind::PROFILE, &[], bytes);
    bytes.len().min(MAX_PAYLOAD)
}

/// The last thing that a board sends.
pub fn exit(wire: &mut impl Wire, status: i32) {
    send(wire, kind::EXIT, &status.to_le_bytes(), &[]);
}

/// Sends a frame of a few fixed bytes and as much of `rest` as fits.
pub(crate) fn send<W: Wire>(wire: &mut W, kind: u8, fixed: &[u8], rest: &[u8]) {
    let rest = &rest[..rest.len().min(MAX_PAYLOAD - fixed.len())];
    hidden(wire, |wire| Encoder::start(wire, kind).data(fixed).data(rest).finish());
}

pub(crate) fn hidden<W: Wire>(wire: &mut W, send_frame: impl FnOnce(&mut W)) {
    HIDE.into_iter().for_each(|byte| wire.put(byte));
    send_frame(wire);
    SHOW.into_iter().for_each(|byte| wire.put(byte));
}

/// Gathers `defmt`'s encoded stream, which comes a few bytes at a time, into frames.
pub struct Log {
    pending: [u8; 64],
    length: usize,
}

impl Log {
    pub const fn new() -> Log {
        Log { pending: [0; _], length: 0 }
    }

    pub fn write(&mut self, wire: &mut impl Wire, bytes: &[u8]) {
        for &byte in bytes {
            if self.length == self.pending.len() {
                self.flush(wire);
            }
            self.pending[self.length] = byte;
            self.length += 1;
        }
    }

    /// Call it at the end of each record.
    pub fn flush(&mut self, wire: &mut impl Wire) {
        if self.length > 0 {
            send(wire, kind::LOG, &[], &self.pending[..self.length]);
            self.length = 0;
        }
    }
}

impl Default for Log {
    fn default() -> Log {
        Log::new()
    }
}

/// Where [`Input`] leaves the frames of the host's requests. A closed world has `()`, and ignores them.
pub trait Mailbox {
    const EMPTY: Self;

    fn deliver(&mut self, _payload: &[u8]) {}

    /// Whether bytes outside frames are noise just now.
    fn is_deaf(&self) -> bool {
        false
    }
}

impl Mailbox for () {
    const EMPTY: () = ();
}

/// Standard input, with a buffer of `N` bytes: a power of two.
///
/// The host sends only as much as [`Input::request`] has granted, so the buffer cannot overflow,
/// and a program that never reads takes nothing from the host's input. Bytes outside frames are
/// input too: that is someone typing at a terminal. To read:
///
/// ```
/// # let mut input = ibrik_console::board::Input::<1024>::new();
/// # let (mut wire, mut buffer, mut uart) = (|_| (), [0; 8], b"hi".iter().copied());
/// let count = loop {
///     input.request(&mut wire);
///     input.poll(|| uart.next());
///     if let Some(count) = input.read(&mut buffer) {
///         break count;
///     }
/// };
/// assert_eq!(&buffer[..count], b"hi");
/// ```
pub struct Input<const N: usize, M = ()> {
    pub mailbox: M,
    decoder: Decoder,
    queue: Queue<N>,
    /// How many bytes the host has sent in all, and how many it may. Both wrap.
    received: u32,
    granted: u32,
    ended: bool,
    damaged: bool,
    wants_dump: bool,
    wants_reset: bool,
}

impl<const N: usize, M: Mailbox> Input<N, M> {
    pub const fn new() -> Self {
        const { assert!(N.is_power_of_two()) };
        let queue = Queue { bytes: [0; N], first: 0, length: 0 };
        Input {
            mailbox: M::EMPTY,
            decoder: Decoder::new(),
            queue,
            received: 0,
            granted: 0,
            ended: false,
            damaged: false,
            wants_dump: false,
            wants_reset: false,
        }
    }

    /// Grants the host the free part of the buffer, once that is worth a frame.
    pub fn request(&mut self, wire: &mut impl Wire) {
        if core::mem::take(&mut self.damaged) {
            send(wire, kind::INPUT_DAMAGED, &[], &[]);
        }
        let promised = self.granted.wrapping_sub(self.received) as usize;
        // One byte stays free, so that polling goes on and the host's other frames get through.
        let unpromised = self.queue.room().saturating_sub(promised + 1);
        if !self.ended && unpromised > N / 2 {
            self.granted = self.granted.wrapping_add(unpromised as u32);
            send(wire, kind::CREDIT, &self.granted.to_le_bytes(), &[]);
        }
    }

    /// Takes bytes from the UART until it has no more or the buffer is full.
    pub fn poll(&mut self, mut uart: impl FnMut() -> Option<u8>) {
        while self.queue.room() > 0
            && let Some(byte) = uart()
        {
            self.receive(byte);
        }
    }

    /// Takes one byte from the UART. A typed byte is lost if the buffer is full.
    pub fn receive(&mut self, byte: u8) {
        match self.decoder.push(byte) {
            Some(Decoded::Plain(_)) if self.mailbox.is_deaf() => {}
            Some(Decoded::Plain(typed)) => self.queue.push(typed),
            Some(Decoded::Frame { kind: kind @ (kind::INPUT | kind::END_OF_INPUT), payload }) => {
                match payload.split_first_chunk() {
                    Some((&offset, bytes)) if u32::from_le_bytes(offset) == self.received => {
                        bytes.iter().for_each(|&byte| self.queue.push(byte));
                        self.received = self.received.wrapping_add(bytes.len() as u32);
                        self.ended |= kind == kind::END_OF_INPUT;
                    }
                    _ => self.damaged = true,
                }
            }
            Some(Decoded::Frame { kind: kind::DUMP_THREADS, .. }) => self.wants_dump = true,
            Some(Decoded::Frame { kind: kind::RESET, .. }) => self.wants_reset = true,
            Some(Decoded::Frame { kind: kind::REQUEST, payload }) => self.mailbox.deliver(payload),
            Some(Decoded::Damaged) => self.damaged = true,
            Some(Decoded::Start | Decoded::Frame { .. }) | None => {}
        }
    }

    /// How many bytes [`Input::read`] would give now.
    pub fn available(&self) -> usize {
        self.queue.length
    }

    /// Whether the host has asked for a thread dump since the last call.
    pub fn take_dump_request(&mut self) -> bool {
        core::mem::take(&mut self.wants_dump)
    }

    /// Whether the host has ever asked for a reset.
    pub fn wants_reset(&self) -> bool {
        self.wants_reset
    }

    /// Moves buffered bytes into `buffer`, which is not empty. Gives `Some(0)` at the end of input
    /// and `None` if nothing has arrived yet.
    pub fn read(&mut self, buffer: &mut [u8]) -> Option<usize> {
        let count = buffer.len().min(self.queue.length);
        buffer[..count].fill_with(|| self.queue.pop());
        (count > 0 || self.ended).then_some(count)
    }
}

impl<const N: usize, M: Mailbox> Default for Input<N, M> {
    fn default() -> Self {
        Input::new()
    }
}

struct Queue<const N: usize> {
    bytes: [u8; N],
    first: usize,
    length: usize,
}

impl<const N: usize> Queue<N> {
    fn room(&self) -> usize {
        N - self.length
    }

    fn push(&mut self, byte: u8) {
        if self.room() > 0 {
            self.bytes[(self.first + self.length) % N] = byte;
            self.length += 1;
        }
    }

    fn pop(&mut self) -> u8 {
        let byte = self.bytes[self.first % N];
        self.first = (self.first + 1) % N;
        self.length -= 1;
        byte
    }
}
