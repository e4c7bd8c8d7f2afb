//! The PC's clock. Its year has two digits, which are taken as 2000 to 2099: every fourth is a leap year.

use super::Block;
use crate::Error;
use crate::channels::Calendar;

const INDEX: usize = 0;
const DATA: usize = 1;

/// Second, minute, hour, day of the month, month and year.
const FIELDS: [u8; 6] = [0, 2, 4, 7, 8, 9];
const WEEKDAY: u8 = 6;
const STATUS: u8 = 0x0a;
const MODE: u8 = 0x0b;
const BATTERY: u8 = 0x0d;

/// While it is clear, no field changes for 244 µs.
const UPDATING: u8 = 0x80;
const HOURS_24: u8 = 0x02;
const BINARY: u8 = 0x04;
const FROZEN: u8 = 0x80;
const TIME_IS_VALID: u8 = 0x80;
const AFTERNOON: u8 = 0x80;

/// An update takes 2 ms, and a read of this bus about 1 µs.
const PATIENCE: u32 = 20_000;

const SECONDS_TO_2000: u64 = 946_684_800;
const DAY: u32 = 86_400;

pub struct Mc146818<B>(pub B);

impl<B: Block> Mc146818<B> {
    #[inline(never)]
    fn get(&self, register: u8) -> u8 {
        self.0.write_byte(INDEX, register);
        self.0.read_byte(DATA)
    }

    fn put(&self, register: u8, value: u8) {
        self.0.write_byte(INDEX, register);
        self.0.write_byte(DATA, value);
    }
}

/// The days from the start of 2000 to the start of a month. Counted from March, months repeat their
/// lengths every five, and the leap day comes last.
fn days_before(year: u32, month: u32) -> u32 {
    let (year, month) = if month > 2 { (year + 4, month - 3) } else { (year + 3, month + 9) };
    year * 1461 / 4 + (153 * month + 2) / 5 - 1401
}

impl<B: Block> Calendar for Mc146818<B> {
    fn now(&mut self) -> Option<u64> {
        (0..PATIENCE).find(|_| self.get(STATUS) & UPDATING == 0)?;
        let mut fields = FIELDS.map(|register| self.get(register));
        let (mode, is_afternoon) = (self.get(MODE), fields[2] & AFTERNOON != 0);
        fields[2] &= !AFTERNOON;
        let decode = |it: u8| if mode & BINARY == 0 { it - it / 16 * 6 } else { it };
        let [second, minute, mut hour, day, month, year] = fields.map(|it| u32::from(decode(it)));
        if mode & HOURS_24 == 0 {
            hour = hour % 12 + 12 * u32::from(is_afternoon);
        }
        let is_date = matches!((day, month, year), (1..=31, 1..=12, ..100));
        (is_date && self.get(BATTERY) & TIME_IS_VALID != 0).then(|| {
            let days = u64::from(days_before(year, month) + day - 1);
            let seconds = u64::from((hour * 60 + minute) * 60 + second);
            (SECONDS_TO_2000 + days * u64::from(DAY) + seconds) * 1000
        })
    }

    fn set(&mut self, ms: u64) -> Result<(), Error> {
        let since = (ms / 1000).checked_sub(SECONDS_TO_2000).and_then(|it| u32::try_from(it).ok());
        let since = since.filter(|it| it / DAY < days_before(100, 1)).ok_or(Error::Unsupported)?;
        let (days, time) = (since / DAY, since % DAY);
        let year = 4 * days / 1461;
        let month = (1..=12).rfind(|&month| days_before(year, month) <= days).unwrap_or(1);
        let day = days - days_before(year, month) + 1;

        let mode = self.get(MODE) & !(BINARY | FROZEN) | HOURS_24;
        self.put(MODE, mode | FROZEN);
        let fields = [time % 60, time / 60 % 60, time / 3600, day, month, year];
        for (register, value) in FIELDS.into_iter().zip(fields) {
            self.put(register, (value + value / 10 * 6) as u8);
        }
        // Sunday is 1, and the year 2000 began on a Saturday.
        self.put(WEEKDAY, ((days + 6) % 7 + 1) as u8);
        self.put(MODE, mode);
        Ok(())
    }
}
