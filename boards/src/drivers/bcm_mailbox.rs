//! Questions to the VideoCore, which owns a Raspberry Pi's clocks and divides its memory.
//!
//! A question is a record in RAM, which the VideoCore answers in place. It sees none of the
//! processor's caches, so the record has whole lines to itself, and is evicted before and after.

use crate::registers::Registers;
use core::ptr;

const READ: usize = 0x00;
const READ_STATUS: usize = 0x18;
const WRITE: usize = 0x20;
const WRITE_STATUS: usize = 0x38;

const FULL: u32 = 1 << 31;
const EMPTY: u32 = 1 << 30;

const PROPERTY_CHANNEL: u32 = 8;
/// Where the VideoCore sees RAM, past its own cache.
const BUS_ADDRESS: u32 = 0xc000_0000;
const ANSWERED: u32 = 1 << 31;

const GET_ARM_MEMORY: u32 = 0x0001_0005;
const GET_CLOCK_RATE: u32 = 0x0003_0002;

/// Seconds of waiting, where an answer takes microseconds.
const PATIENCE: u32 = 20_000_000;

#[derive(Clone, Copy)]
pub enum Clock {
    Emmc = 1,
    Uart = 2,
    Core = 4,
}

/// A message of one tag.
#[repr(C, align(64))]
struct Message {
    bytes: u32,
    status: u32,
    tag: u32,
    value_bytes: u32,
    tag_status: u32,
    value: [u32; 2],
    end_tag: u32,
}

pub struct BcmMailbox {
    pub registers: Registers<u32>,
    /// Writes back and invalidates the lines of a message, between two full barriers.
    pub evict: fn(*const [u8; 64]),
}

impl BcmMailbox {
    /// The end of the processor's share of RAM.
    pub fn ram_end(&self) -> Option<u32> {
        self.ask(GET_ARM_MEMORY, 0).and_then(|[start, bytes]| start.checked_add(bytes))
    }

    pub fn clock_hz(&self, clock: Clock) -> Option<u32> {
        self.ask(GET_CLOCK_RATE, clock as u32).map(|[_, hz]| hz).filter(|&hz| hz != 0)
    }

    fn ask(&self, tag: u32, argument: u32) -> Option<[u32; 2]> {
        let mut message = Message {
            bytes: size_of::<Message>() as u32,
            status: 0,
            tag,
            value_bytes: 8,
            tag_status: 0,
            value: [argument, 0],
            end_tag: 0,
        };
        let shared = &raw mut message;
        let letter = shared.expose_provenance() as u32 | BUS_ADDRESS | PROPERTY_CHANNEL;
        let at = |register| self.registers.at(register);

        (self.evict)(shared.cast());
        (0..PATIENCE).find(|_| at(WRITE_STATUS).read() & FULL == 0)?;
        at(WRITE).write(letter);
        (0..PATIENCE).find(|_| at(READ_STATUS).read() & EMPTY == 0 && at(READ).read() == letter)?;
        (self.evict)(shared.cast());

        // SAFETY: the message is still there, and the VideoCore has done with it.
        let Message { status, tag_status, value, .. } = unsafe { ptr::read_volatile(shared) };
        (status == ANSWERED && tag_status & ANSWERED != 0).then_some(value)
    }
}
