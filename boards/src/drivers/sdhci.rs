//! An SD card behind a standard host controller, polled, without DMA.
//!
//! The registers are those of the SD Host Controller Specification 3.00, and the commands those of
//! the Physical Layer Specification. The controller of the BCM2835 family adds two rules: every
//! access is a whole word, and a write may be lost if it follows another within two card clocks.
//!
//! A [`Partition`] behaves as flash does, so that one kind of store serves both.

use crate::registers::Registers;
use core::ops::Range;
use embedded_hal::delay::DelayNs;
use embedded_storage::nor_flash::{
    ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};

const SECTOR_BYTES: usize = 512;
type Sector = [u8; SECTOR_BYTES];
type Result<T> = core::result::Result<T, NorFlashErrorKind>;

const BLOCK_SIZE_AND_COUNT: usize = 0x04;
const ARGUMENT: usize = 0x08;
const COMMAND: usize = 0x0c;
const RESPONSE: usize = 0x10;
const DATA: usize = 0x20;
const PRESENT_STATE: usize = 0x24;
const HOST_CONTROL: usize = 0x28;
const CLOCK_CONTROL: usize = 0x2c;
const EVENTS: usize = 0x30;
const EVENTS_ENABLED: usize = 0x34;
const INTERRUPTS_ENABLED: usize = 0x38;

/// In `PRESENT_STATE`: the command line or the data lines are in use.
const BUSY: u32 = 0b11;

/// In `HOST_CONTROL`.
const FOUR_LINES: u32 = 1 << 1;
const POWER_AT_3V3: u32 = 0xf << 8;

/// In `CLOCK_CONTROL`.
const INTERNAL_CLOCK: u32 = 1 << 0;
const CLOCK_STABLE: u32 = 1 << 1;
const CARD_CLOCK: u32 = 1 << 2;
const LONGEST_DATA_TIMEOUT: u32 = 0xe << 16;
const RESET_ALL: u32 = 1 << 24;
const RESET_LINES: u32 = 0b11 << 25;

/// In `EVENTS`.
const COMMAND_DONE: u32 = 1 << 0;
const TRANSFER_DONE: u32 = 1 << 1;
const CAN_WRITE: u32 = 1 << 4;
const CAN_READ: u32 = 1 << 5;
const ERRORS: u32 = 0xffff << 16;

/// In `COMMAND`, below the command's number: the kinds of response, with the checks that each has.
const R1: u32 = 2 << 16 | 1 << 19 | 1 << 20;
const R1_BUSY: u32 = R1 | 1 << 16;
const R2: u32 = 1 << 16 | 1 << 19;
const R3: u32 = 2 << 16;
/// Counted sectors, which the controller ends with `STOP_TRANSMISSION`.
const SECTORS: u32 = 1 << 21 | 1 << 5 | 1 << 2 | 1 << 1;
const FROM_CARD: u32 = 1 << 4;

const GO_IDLE_STATE: u32 = 0;
const ALL_SEND_CID: u32 = 2 << 24 | R2;
const SEND_RELATIVE_ADDR: u32 = 3 << 24 | R1;
const SELECT_CARD: u32 = 7 << 24 | R1_BUSY;
const SEND_IF_COND: u32 = 8 << 24 | R1;
const STOP_TRANSMISSION: u32 = 12 << 24 | R1_BUSY;
const SEND_STATUS: u32 = 13 << 24 | R1;
const SET_BLOCKLEN: u32 = 16 << 24 | R1;
const READ_MULTIPLE_BLOCK: u32 = 18 << 24 | R1 | SECTORS | FROM_CARD;
const WRITE_MULTIPLE_BLOCK: u32 = 25 << 24 | R1 | SECTORS;
const APP_CMD: u32 = 55 << 24 | R1;
/// These two follow an `APP_CMD`.
const SET_BUS_WIDTH: u32 = 6 << 24 | R1;
const SD_SEND_OP_COND: u32 = 41 << 24 | R3;

/// 2.7 to 3.6 V, and a pattern that the card echoes.
const INTERFACE_CONDITION: u32 = 0x1aa;
/// In the card's operating conditions.
const AROUND_3V3: u32 = 0b11 << 20;
const HIGH_CAPACITY: u32 = 1 << 30;
const POWERED_UP: u32 = 1 << 31;
/// In its status: a bad address or length, write protection, and its own failures.
const CARD_ERRORS: u32 = 0xe438_0000;

const IDENTIFICATION_HZ: u32 = 400_000;
const DEFAULT_SPEED_HZ: u32 = 25_000_000;
/// Two clocks at the slower of those.
const WRITE_GAP_US: u32 = 6;

/// A card may take 1 s to power up, and 500 ms to write.
const POLL_US: u32 = 10;
const POLLS: u32 = 200_000;
const MAX_SECTORS_AT_ONCE: usize = 1024;

/// A card that is selected and ready for transfers.
pub struct Card<D> {
    registers: Registers<u32>,
    delay: D,
    /// In the upper half, as commands take it.
    relative_address: u32,
    /// Such a card is addressed in sectors, and an older one in bytes.
    is_high_capacity: bool,
}

impl<D: DelayNs> Card<D> {
    /// Resets the controller, whose clock has that rate, and whatever card it has.
    pub fn start(registers: Registers<u32>, base_clock_hz: u32, delay: D) -> Result<Self> {
        let mut card = Card { registers, delay, relative_address: 0, is_high_capacity: false };
        card.set(CLOCK_CONTROL, RESET_ALL);
        card.wait(CLOCK_CONTROL, |control| control & RESET_ALL == 0)?;
        card.set(HOST_CONTROL, POWER_AT_3V3);
        card.set(INTERRUPTS_ENABLED, 0);
        card.set(EVENTS_ENABLED, COMMAND_DONE | TRANSFER_DONE | CAN_WRITE | CAN_READ | ERRORS);
        card.set_clock(base_clock_hz, IDENTIFICATION_HZ)?;
        card.is_high_capacity = card.power_up()? & HIGH_CAPACITY != 0;

        card.command(ALL_SEND_CID, 0)?;
        card.relative_address = card.command(SEND_RELATIVE_ADDR, 0)? & 0xffff_0000;
        card.set_clock(base_clock_hz, DEFAULT_SPEED_HZ)?;
        card.command(SELECT_CARD, card.relative_address)?;
        card.command(SET_BLOCKLEN, SECTOR_BYTES as u32)?;
        card.command(APP_CMD, card.relative_address)?;
        card.command(SET_BUS_WIDTH, 0b10)?;
        card.set(HOST_CONTROL, POWER_AT_3V3 | FOUR_LINES);
        Ok(card)
    }

    /// Gives the card's operating conditions.
    fn power_up(&mut self) -> Result<u32> {
        self.command(GO_IDLE_STATE, 0)?;
        // A card of version 1 does not answer, and must not be offered a high capacity.
        let offer = match self.command(SEND_IF_COND, INTERFACE_CONDITION) {
            Ok(echo) if echo & 0xfff == INTERFACE_CONDITION => AROUND_3V3 | HIGH_CAPACITY,
            Ok(_) => return Err(NorFlashErrorKind::Other),
            Err(_) => AROUND_3V3,
        };
        for _ in 0..200 {
            self.command(APP_CMD, 0)?;
            let conditions = self.command(SD_SEND_OP_COND, offer)?;
            if conditions & POWERED_UP != 0 {
                return Ok(conditions);
            }
            self.delay.delay_ms(10);
        }
        Err(NorFlashErrorKind::Other)
    }

    fn set_clock(&mut self, base_hz: u32, most_hz: u32) -> Result<()> {
        // The clock is divided by twice this, whose two top bits lie below the other eight.
        let half = base_hz.div_ceil(2 * most_hz).min(0x3ff);
        let control = LONGEST_DATA_TIMEOUT | (half & 0xff) << 8 | (half >> 8) << 6 | INTERNAL_CLOCK;
        self.set(CLOCK_CONTROL, self.registers.at(CLOCK_CONTROL).read() & !CARD_CLOCK);
        self.set(CLOCK_CONTROL, control);
        self.wait(CLOCK_CONTROL, |control| control & CLOCK_STABLE != 0)?;
        self.set(CLOCK_CONTROL, control | CARD_CLOCK);
        // A card wants 1 ms and 74 clocks before its first command.
        self.delay.delay_ms(2);
        Ok(())
    }

    pub fn read(&mut self, first: u32, sectors: &mut [Sector]) -> Result<()> {
        self.transfer(READ_MULTIPLE_BLOCK, first, sectors.len(), |data, index| {
            sectors[index].as_chunks_mut().0.fill_with(|| data.at(DATA).read().to_le_bytes());
        })
    }

    /// Returns once the card has stored them.
    fn write<'a>(
        &mut self,
        first: u32,
        count: usize,
        sector: impl Fn(usize) -> &'a Sector,
    ) -> Result<()> {
        self.transfer(WRITE_MULTIPLE_BLOCK, first, count, |data, index| {
            let (words, _) = sector(index).as_chunks();
            words.iter().for_each(|&word| data.at(DATA).write(u32::from_le_bytes(word)));
        })?;
        self.checked_command(SEND_STATUS, self.relative_address)
    }

    /// `move_sector` empties or fills the controller's buffer.
    fn transfer(
        &mut self,
        command: u32,
        first: u32,
        count: usize,
        mut move_sector: impl FnMut(Registers<u32>, usize),
    ) -> Result<()> {
        let buffer_ready = if command & FROM_CARD != 0 { CAN_READ } else { CAN_WRITE };
        let unit = if self.is_high_capacity { 1 } else { SECTOR_BYTES as u32 };
        let result = (0..count).step_by(MAX_SECTORS_AT_ONCE).try_for_each(|done| {
            let now = MAX_SECTORS_AT_ONCE.min(count - done);
            let address = (first + done as u32).checked_mul(unit);
            self.wait(PRESENT_STATE, |state| state & BUSY == 0)?;
            self.set(BLOCK_SIZE_AND_COUNT, (now << 16 | SECTOR_BYTES) as u32);
            self.checked_command(command, address.ok_or(NorFlashErrorKind::OutOfBounds)?)?;
            for index in done..done + now {
                self.take_event(buffer_ready)?;
                move_sector(self.registers, index);
            }
            self.take_event(TRANSFER_DONE)
        });
        // Or the card would stay in the middle of it, and refuse the next.
        result.inspect_err(|_| {
            self.reset_lines();
            let _ = self.command(STOP_TRANSMISSION, 0);
        })
    }

    fn checked_command(&mut self, command: u32, argument: u32) -> Result<()> {
        let status = self.command(command, argument)?;
        (status & CARD_ERRORS == 0).then_some(()).ok_or(NorFlashErrorKind::Other)
    }

    /// Gives the first word of the response.
    fn command(&mut self, command: u32, argument: u32) -> Result<u32> {
        self.wait(PRESENT_STATE, |state| state & BUSY == 0)?;
        self.set(EVENTS, !0);
        self.set(ARGUMENT, argument);
        self.set(COMMAND, command);
        self.take_event(COMMAND_DONE).inspect_err(|_| self.reset_lines())?;
        Ok(self.registers.at(RESPONSE).read())
    }

    fn take_event(&mut self, event: u32) -> Result<()> {
        let events = self.wait(EVENTS, |events| events & (event | ERRORS) != 0)?;
        self.set(EVENTS, event);
        (events & ERRORS == 0).then_some(()).ok_or(NorFlashErrorKind::Other)
    }

    fn reset_lines(&mut self) {
        self.set(CLOCK_CONTROL, self.registers.at(CLOCK_CONTROL).read() | RESET_LINES);
        let _ = self.wait(CLOCK_CONTROL, |control| control & RESET_LINES == 0);
    }

    fn set(&mut self, register: usize, value: u32) {
        self.registers.at(register).write(value);
        self.delay.delay_us(WRITE_GAP_US);
    }

    fn wait(&mut self, register: usize, is_done: impl Fn(u32) -> bool) -> Result<u32> {
        for _ in 0..POLLS {
            let value = self.registers.at(register).read();
            if is_done(value) {
                return Ok(value);
            }
            self.delay.delay_us(POLL_US);
        }
        Err(NorFlashErrorKind::Other)
    }
}

/// Some sectors of a card. To erase is to write ones, since what cards erase to varies.
pub struct Partition<D> {
    card: Card<D>,
    sectors: Range<u32>,
}

impl<D: DelayNs> Partition<D> {
    pub fn new(card: Card<D>, sectors: Range<u32>) -> Self {
        Partition { card, sectors }
    }

    /// What [`Partition::resume`] needs. Loaders in the field give it, so its form never changes.
    pub fn state(&self) -> [u32; 3] {
        let card = self.card.relative_address | u32::from(self.card.is_high_capacity);
        [card, self.sectors.start, self.sectors.end]
    }

    /// Takes over from the loader, which saves the second that a card may need to start.
    pub fn resume(registers: Registers<u32>, delay: D, [card, start, end]: [u32; 3]) -> Self {
        let (relative_address, is_high_capacity) = (card & 0xffff_0000, card & 1 != 0);
        Partition::new(Card { registers, delay, relative_address, is_high_capacity }, start..end)
    }

    fn sector(&self, offset: u32) -> u32 {
        self.sectors.start + offset / SECTOR_BYTES as u32
    }
}

impl<D> ErrorType for Partition<D> {
    type Error = NorFlashErrorKind;
}

impl<D: DelayNs> ReadNorFlash for Partition<D> {
    const READ_SIZE: usize = SECTOR_BYTES;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<()> {
        check_read(self, offset, bytes.len())?;
        self.card.read(self.sector(offset), bytes.as_chunks_mut().0)
    }

    fn capacity(&self) -> usize {
        self.sectors.len() * SECTOR_BYTES
    }
}

impl<D: DelayNs> NorFlash for Partition<D> {
    const WRITE_SIZE: usize = SECTOR_BYTES;
    const ERASE_SIZE: usize = SECTOR_BYTES;

    fn erase(&mut self, from: u32, to: u32) -> Result<()> {
        check_erase(self, from, to)?;
        self.card.write(self.sector(from), (to - from) as usize / SECTOR_BYTES, |_| &[0xff; _])
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<()> {
        check_write(self, offset, bytes.len())?;
        let (sectors, _) = bytes.as_chunks();
        self.card.write(self.sector(offset), sectors.len(), |index| &sectors[index])
    }
}
