//! Finds the volume on a card: the first partition of type `DA`, "data that is no file system".

use crate::Sector;
use core::ops::Range;

const TABLE: Range<usize> = 446..510;
const SIGNATURE: [u8; 2] = [0x55, 0xaa];
const RAW_DATA: u8 = 0xda;

/// The sectors of the volume, by the card's master boot record.
pub fn find_volume(boot_record: &Sector) -> Option<Range<u32>> {
    let (entries, _) = boot_record[TABLE].as_chunks::<16>();
    let entry = entries.iter().find(|entry| entry[4] == RAW_DATA)?;
    let (words, _) = entry.as_chunks::<4>();
    let [first, count] = [words[2], words[3]].map(u32::from_le_bytes);
    (boot_record.ends_with(&SIGNATURE) && first > 0).then_some(first..first.checked_add(count)?)
}
