//! Crash records: the RAM in which one is gathered, and the format in which it is kept.
//!
//! No code runs when a watchdog resets a board, so a [`Recorder`] is always up to date, in RAM that a
//! reset leaves alone. The next boot turns it into a [`Record`]. `docs/crashes.md` gives that format.

use alloc::vec::Vec;
use bytemuck::{Contiguous, Pod, Zeroable};
use core::fmt;

pub const MAGIC: [u8; 8] = *b"ibrik.cr";
pub const VERSION: u32 = 1;

pub const MOST_FRAMES: usize = 32;
const MESSAGE_BYTES: usize = 256;
const LOG_BYTES: usize = 1024;

/// The next boot may be another firmware's, so it changes whenever the fields of [`Recorder`] do.
const RECORDER_MAGIC: [u8; 8] = *b"ibrik.r1";

/// One more than the ordinal of `ibrik.crash.CrashRecord.Cause`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Contiguous)]
#[repr(u32)]
pub enum Cause {
    UncaughtException = 1,
    KernelFault,
    Watchdog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    magic: [u8; 8],
    version: u32,
    cause: u32,
    pub build_id: [u8; 16],
    pub uptime_ms: u64,
    /// The record of a method that trapped at no known position, above all frames; or zero.
    pub method: u32,
    /// How many of the innermost visible frames were only making the exception.
    pub skipped: u32,
    frames: u32,
    message_bytes: u32,
    /// In a recorder, it goes on counting up to twice the ring's size.
    log_bytes: u32,
    reserved: u32,
}

/// Any bytes are one, since that is what RAM holds at power-up.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Recorder {
    summary: Summary,
    positions: [u32; MOST_FRAMES],
    message: [u8; MESSAGE_BYTES],
    log: [u8; LOG_BYTES],
}

impl Recorder {
    pub fn start(&mut self, build_id: [u8; 16]) {
        self.summary = Summary { magic: RECORDER_MAGIC, build_id, ..Summary::zeroed() };
    }

    /// The first crash stands, and nothing that follows from it is logged.
    pub fn has_crashed(&self) -> bool {
        matches!(self.summary.cause(), Some(Cause::UncaughtException | Cause::KernelFault))
    }

    /// Says what a reset from now on means. Text that is written afterwards is its message.
    pub fn blame(&mut self, cause: Option<Cause>, uptime_ms: u64) {
        let cause = cause.map_or(0, Cause::into_integer);
        let Summary { magic, build_id, log_bytes, .. } = self.summary;
        self.summary =
            Summary { magic, cause, build_id, uptime_ms, log_bytes, ..Summary::zeroed() };
    }

    pub fn set_method(&mut self, method: u32) {
        self.summary.method = method;
    }

    pub fn set_stack(&mut self, positions: impl Iterator<Item = u32>, skipped: u32) {
        let filled = self.positions.iter_mut().zip(positions).map(|(place, it)| *place = it);
        (self.summary.frames, self.summary.skipped) = (filled.count() as u32, skipped);
    }

    pub fn add_to_message(&mut self, text: &[u8]) {
        let room = self.message.iter_mut().skip(self.summary.message_bytes as usize);
        self.summary.message_bytes += room.zip(text).map(|(place, &it)| *place = it).count() as u32;
    }

    pub fn log(&mut self, bytes: &[u8]) {
        let mut end = self.summary.log_bytes as usize;
        for &byte in &bytes[bytes.len().saturating_sub(LOG_BYTES)..] {
            self.log[end % LOG_BYTES] = byte;
            end = if end + 1 == 2 * LOG_BYTES { LOG_BYTES } else { end + 1 };
        }
        self.summary.log_bytes = end as u32;
    }

    /// The bytes of a [`Record`], if this holds a crash.
    pub fn export(&self) -> Option<Vec<u8>> {
        self.summary.cause().filter(|_| self.summary.magic == RECORDER_MAGIC)?;
        let positions = self.positions.get(..self.summary.frames as usize)?;
        let message = self.message.get(..self.summary.message_bytes as usize)?;
        let end = self.summary.log_bytes as usize;
        let (newer, older) = self.log.split_at(end % LOG_BYTES);
        let older = if end < LOG_BYTES { &[] } else { older };
        let log_bytes = end.min(LOG_BYTES) as u32;
        let summary = Summary { magic: MAGIC, version: VERSION, log_bytes, ..self.summary };
        let parts = [bytemuck::bytes_of(&summary), bytemuck::cast_slice(positions), message];
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size_of::<Recorder>() + 4).ok()?;
        parts.into_iter().chain([older, newer]).for_each(|part| bytes.extend(part));
        bytes.extend(crc32(&bytes).to_le_bytes());
        Some(bytes)
    }
}

/// A bit at a time: it runs once in a boot, and tables would take 16 KiB of flash.
fn crc32(bytes: &[u8]) -> u32 {
    let step = |crc: u32, _| crc >> 1 ^ if crc & 1 != 0 { 0xedb8_8320 } else { 0 };
    !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))
}

impl fmt::Write for Recorder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.add_to_message(text.as_bytes());
        Ok(())
    }
}

impl Summary {
    fn cause(&self) -> Option<Cause> {
        Cause::from_integer(self.cause)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Record<'a> {
    pub cause: Cause,
    pub summary: Summary,
    /// Of the compiled frames, innermost first: addresses in the image of that build.
    pub positions: Vec<u32>,
    pub message: &'a [u8],
    pub log: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Version(u32),
    Damaged,
}

impl<'a> Record<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Unreadable> {
        let (body, checksum) = bytes.split_last_chunk().ok_or(Unreadable::Damaged)?;
        let is_whole = crc32(body) == u32::from_le_bytes(*checksum);
        let version = body.strip_prefix(&MAGIC).and_then(<[u8]>::first_chunk).filter(|_| is_whole);
        match u32::from_le_bytes(*version.ok_or(Unreadable::Damaged)?) {
            VERSION => Self::split(body).ok_or(Unreadable::Damaged),
            other => Err(Unreadable::Version(other)),
        }
    }

    fn split(body: &'a [u8]) -> Option<Self> {
        let (summary, rest) = body.split_at_checked(size_of::<Summary>())?;
        let summary: Summary = bytemuck::pod_read_unaligned(summary);
        let (positions, rest) = rest.split_at_checked((summary.frames as usize).checked_mul(4)?)?;
        let (message, log) = rest.split_at_checked(summary.message_bytes as usize)?;
        let positions = positions.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
        let cause = summary.cause().filter(|_| log.len() == summary.log_bytes as usize)?;
        Some(Record { cause, summary, positions, message, log })
    }
}
