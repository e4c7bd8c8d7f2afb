//! The PC's clock against a calendar that is counted day by day.

use crate::{Model, Shared};
use ibrik_devices::Error;
use ibrik_devices::channels::Calendar;
use ibrik_devices::drivers::mc146818::Mc146818;

const START_OF_2000: u64 = 946_684_800_000;
const DAY: u64 = 86_400_000;

struct Cmos {
    index: usize,
    bytes: [u8; 14],
}

impl Model for Cmos {
    fn load(&mut self, _: usize) -> u32 {
        self.bytes[self.index].into()
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0 => self.index = value as usize,
            _ => self.bytes[self.index] = value as u8,
        }
    }
}

#[test]
fn every_day_of_the_century_is_written_and_read() {
    let cmos = Shared::new(Cmos { index: 0, bytes: [0; _] });
    let mut clock = Mc146818(cmos.handle());
    assert_eq!(clock.now(), None);
    cmos.get().bytes[13] = 0x80;

    let bcd = |number: u8| number / 10 * 16 + number % 10;
    let mut time = START_OF_2000 + DAY - 2000;
    for (year, month) in (0..100).flat_map(|year| (1..=12).map(move |month| (year, month))) {
        let february = if year % 4 == 0 { 29 } else { 28 };
        for day in 1..=[31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month as usize - 1] {
            clock.set(time).unwrap();
            let fields = [0, 2, 4, 7, 8, 9].map(|index| cmos.get().bytes[index]);
            assert_eq!(fields, [58, 59, 23, day, month, year].map(bcd));
            assert_eq!(clock.now(), Some(time));
            time += DAY;
        }
    }
    assert_eq!(clock.set(time), Err(Error::Unsupported));
    assert_eq!(clock.set(START_OF_2000 - 1000), Err(Error::Unsupported));

    // Binary and twelve hours: a quarter past noon on the second day.
    cmos.get().bytes = [0, 0, 15, 0, 0x8c, 0, 1, 2, 1, 0, 0, 0x04, 0, 0x80];
    assert_eq!(clock.now(), Some(START_OF_2000 + DAY + (12 * 60 + 15) * 60_000));
}
