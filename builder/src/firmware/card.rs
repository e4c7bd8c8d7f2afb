//! The image of a memory card: a partition table, a FAT partition of files, and maybe one of raw bytes.
//!
//! The same input gives the same bytes. The whole is a power of two, as QEMU wants of a card.

use fatfs::{FatType, FileSystem, FormatVolumeOptions, FsOptions};
use std::io::{self, Cursor, Read, Write};
use std::ops::Range;

const SECTOR: usize = 512;
/// Partitions start on a card's erase blocks.
const ALIGNMENT: usize = 4 << 20;
/// With the gap before it, 32 MiB.
const SMALLEST_FAT_BYTES: usize = 28 << 20;
const LARGEST_CARD_BYTES: usize = 2 << 30;

// Places in the master boot record.
const DISK_ID: usize = 440;
const PARTITION_TABLE: usize = 446;
const SIGNATURE: usize = 510;

const FAT16_BY_SECTOR_NUMBER: u8 = 0x0e;
/// "Data that is no file system", which operating systems leave alone.
pub const RAW_PARTITION_TYPE: u8 = 0xda;

#[derive(Debug, thiserror::Error)]
pub enum CardError {
    #[error("a card image holds at most 2 GiB")]
    TooLarge,
    #[error("cannot make the card's file system: {0}")]
    FileSystem(#[from] io::Error),
}

/// `files` go in the root folder of partition 1. Partition 2 starts with `raw`, unless that is empty.
pub fn lay_out(files: &[(String, Vec<u8>)], raw: &[u8]) -> Result<Vec<u8>, CardError> {
    // This is more than the tables and the ends of clusters take.
    let needed: usize = files.iter().map(|(_, bytes)| bytes.len() + (64 << 10)).sum();
    let fat_bytes = (needed + (1 << 20)).next_multiple_of(ALIGNMENT).max(SMALLEST_FAT_BYTES);
    let fat = ALIGNMENT..ALIGNMENT + fat_bytes;
    let rest = fat.end..fat.end + raw.len().next_multiple_of(SECTOR);
    if rest.end > LARGEST_CARD_BYTES {
        return Err(CardError::TooLarge);
    }

    let mut card = vec![0; rest.end.next_power_of_two()];
    let mut id = crc32fast::Hasher::new();
    files.iter().for_each(|(_, bytes)| id.update(bytes));
    let id = id.finalize();
    card[DISK_ID..][..4].copy_from_slice(&id.to_le_bytes());
    card[SIGNATURE..SECTOR].copy_from_slice(&[0x55, 0xaa]);
    card[PARTITION_TABLE..][..16].copy_from_slice(&entry(FAT16_BY_SECTOR_NUMBER, &fat));
    if !raw.is_empty() {
        card[PARTITION_TABLE + 16..][..16].copy_from_slice(&entry(RAW_PARTITION_TYPE, &rest));
        card[rest.start..][..raw.len()].copy_from_slice(raw);
    }

    let volume = FormatVolumeOptions::new().fat_type(FatType::Fat16).volume_id(id);
    fatfs::format_volume(
        Cursor::new(&mut card[fat.clone()]),
        volume.volume_label(*b"IBRIK      "),
    )?;
    // Built without its clock, `fatfs` dates every file 1980.
    let file_system = FileSystem::new(Cursor::new(&mut card[fat]), FsOptions::new())?;
    for (name, bytes) in files {
        file_system.root_dir().create_file(name)?.write_all(bytes)?;
    }
    file_system.unmount()?;
    Ok(card)
}

fn entry(kind: u8, bytes: &Range<usize>) -> [u8; 16] {
    /// The cylinder, head and sector that mean "see the sector number".
    const BEYOND: [u8; 3] = [0xfe, 0xff, 0xff];
    let sectors = |bytes: usize| ((bytes / SECTOR) as u32).to_le_bytes();
    let fields =
        [&[0][..], &BEYOND, &[kind], &BEYOND, &sectors(bytes.start), &sectors(bytes.len())];
    fields.concat().try_into().expect("an entry has 16 bytes")
}

pub fn is_card(file: &[u8]) -> bool {
    file.get(SIGNATURE..SECTOR) == Some(&[0x55, 0xaa])
        && file[PARTITION_TABLE + 4] == FAT16_BY_SECTOR_NUMBER
}

/// A file in the root folder of partition 1.
pub fn read_file(card: &[u8], name: &str) -> Option<Vec<u8>> {
    let start = u32::from_le_bytes(*card.get(PARTITION_TABLE + 8..)?.first_chunk()?) as usize;
    // `fatfs` wants to be able to write.
    let volume = Cursor::new(card.get(start * SECTOR..)?.to_vec());
    let file_system = FileSystem::new(volume, FsOptions::new()).ok()?;
    let (file, mut bytes) = (file_system.root_dir().open_file(name).ok()?, Vec::new());
    file.take(card.len() as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_grows_with_its_files_and_keeps_raw_bytes_where_its_table_says() {
        for (file_bytes, card_bytes) in [(0, 64 << 20), (27 << 20, 64 << 20), (60 << 20, 128 << 20)]
        {
            let files = [("a.bin".into(), vec![7; file_bytes]), ("b.txt".into(), b"b".into())];
            let card = lay_out(&files, b"slots").unwrap();
            assert!(is_card(&card) && card.len() == card_bytes);
            for (name, bytes) in &files {
                assert!(read_file(&card, name).as_ref() == Some(bytes));
            }
            let entry = &card[PARTITION_TABLE + 16..];
            let start = u32::from_le_bytes(*entry[8..].first_chunk().unwrap()) as usize * SECTOR;
            assert_eq!((entry[4], start % ALIGNMENT), (RAW_PARTITION_TYPE, 0));
            assert!(card[start..].starts_with(b"slots"));
        }
    }
}
