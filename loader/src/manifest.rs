//! What a loader has to know of an upload. It is sent ahead of the bytes and stored behind them.

use crate::Handoff;
use crate::protocol::Refusal;
use bytemuck::{Pod, Zeroable};
use ibrik_image::Address;
use ibrik_image::header::BoardName;

const MAGIC: [u8; 8] = *b"ibrik.up";
const VERSION: u32 = 1;

/// The bytes of memory, entered at the first. A loader refuses every other kind.
const FIRMWARE: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Manifest {
    magic: [u8; 8],
    version: u32,
    kind: u32,
    pub board: BoardName,
    pub build_id: [u8; 16],
    pub address: Address,
    /// The size of the upload, and its CRC-32.
    pub bytes: u32,
    pub checksum: u32,
    /// How many of the last bytes are a signature. This loader keeps one, and does not check it.
    signature_bytes: u32,
    /// Where in the upload the [`Handoff`] goes.
    handoff_offset: u32,
    /// Zero. A loader refuses anything else, since it cannot know what that asks of it.
    reserved: [u32; 3],
}

impl Manifest {
    /// Describes `firmware`, unless its kernel has no place for a [`Handoff`].
    pub fn of_firmware(
        board: BoardName,
        build_id: [u8; 16],
        address: Address,
        firmware: &[u8],
    ) -> Option<Manifest> {
        Some(Manifest {
            magic: MAGIC,
            version: VERSION,
            kind: FIRMWARE,
            board,
            build_id,
            address,
            bytes: firmware.len().try_into().ok()?,
            checksum: crc32fast::hash(firmware),
            signature_bytes: 0,
            handoff_offset: Handoff::find_place(firmware)? as u32,
            reserved: [0; _],
        })
    }

    /// Checks that this is firmware for `board`, whose loader has `room` bytes from `address` on.
    pub fn check(&self, board: BoardName, address: Address, room: usize) -> Result<(), Refusal> {
        let known = (MAGIC, VERSION, FIRMWARE, [0; _]);
        let handoff_end = u64::from(self.handoff_offset) + size_of::<Handoff>() as u64;
        if (self.magic, self.version, self.kind, self.reserved) != known
            || handoff_end + u64::from(self.signature_bytes) > self.bytes.into()
        {
            Err(Refusal::UnknownFormat)
        } else if self.board != board {
            Err(Refusal::OtherBoard)
        } else if self.address != address {
            Err(Refusal::OtherAddress)
        } else if self.bytes as usize > room {
            Err(Refusal::TooLarge)
        } else {
            Ok(())
        }
    }

    /// `firmware` is what this manifest, which has passed its check, describes.
    pub(crate) fn hand_off(&self, firmware: &mut [u8], handoff: &Handoff) {
        firmware[self.handoff_offset as usize..][..size_of::<Handoff>()]
            .copy_from_slice(bytemuck::bytes_of(handoff));
    }
}
