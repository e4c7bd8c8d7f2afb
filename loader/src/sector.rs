//! The sector: the unit in which the loader reads and writes, on any medium.
//!
//! Every record has a sector to itself, which is written once between erases. That is all that a
//! card can do, and all that flash with error correction allows.

use bytemuck::Pod;
use embedded_storage::nor_flash::ReadNorFlash;

pub const SECTOR_BYTES: usize = 512;

pub type Sector = [u8; SECTOR_BYTES];

pub(crate) const ERASED: Sector = [0xff; _];

pub(crate) fn read<V: ReadNorFlash>(volume: &mut V, offset: u32) -> Result<Sector, V::Error> {
    let mut sector = ERASED;
    volume.read(offset, &mut sector).map(|()| sector)
}

/// The record, its CRC-32, and erased bytes.
pub(crate) fn seal<T: Pod>(record: &T) -> Sector {
    let (mut sector, bytes) = (ERASED, bytemuck::bytes_of(record));
    sector[..bytes.len()].copy_from_slice(bytes);
    sector[bytes.len()..][..4].copy_from_slice(&crc32fast::hash(bytes).to_le_bytes());
    sector
}

pub(crate) fn unseal<T: Pod>(sector: &Sector) -> Option<T> {
    let (bytes, rest) = sector.split_at(size_of::<T>());
    rest.starts_with(&crc32fast::hash(bytes).to_le_bytes())
        .then(|| bytemuck::pod_read_unaligned(bytes))
}

/// A sector that says one thing by being there: `word`, over and over.
pub(crate) const fn mark(word: &[u8; 8]) -> Sector {
    let (mut sector, mut at) = (ERASED, 0);
    while at < SECTOR_BYTES {
        sector[at] = word[at % word.len()];
        at += 1;
    }
    sector
}
