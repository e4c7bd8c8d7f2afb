//! What a loader has to know of an upload. It is sent ahead of the bytes and stored behind them.
//!
//! A signature covers the whole manifest up to itself, and then the upload. So the board, the address,
//! the place of the handoff and the next key are as much signed as the code is.

use crate::Handoff;
use crate::protocol::Refusal;
use bytemuck::{Pod, Zeroable};
use core::mem::offset_of;
use ibrik_image::Address;
use ibrik_image::header::BoardName;
use ibrik_signature::{PrivateKey, PublicKey, Purpose, Signature};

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
    /// Where in the upload the [`Handoff`] goes.
    handoff_offset: u32,
    /// Zero. A loader refuses anything else, since it cannot know what that asks of it.
    reserved: [u32; 4],
    /// The key that the firmware was built with, and its own signature. Each is zeros if absent.
    key: PublicKey,
    signature: Signature,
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
            handoff_offset: Handoff::find_place(firmware)? as u32,
            reserved: [0; _],
            key: PublicKey::zeroed(),
            signature: Signature::zeroed(),
        })
    }

    pub fn with_keys(self, key: Option<PublicKey>, signature: Option<Signature>) -> Manifest {
        let (key, signature) = (key.unwrap_or(self.key), signature.unwrap_or(self.signature));
        Manifest { key, signature, ..self }
    }

    /// What later uploads have to be signed with, once a board has this firmware.
    pub fn key(&self) -> Option<PublicKey> {
        self.key.unless_zero()
    }

    /// Whose signature this claims to have.
    pub fn signer(&self) -> Option<PublicKey> {
        self.signature.signer.unless_zero()
    }

    /// The signature of this manifest and the `firmware` that it describes.
    pub fn sign(&self, key: &PrivateKey, firmware: &[u8]) -> Signature {
        key.sign(Purpose::Firmware, &[self.signed_part(), firmware])
    }

    /// Checks all that a board with `key` can know before the firmware has come.
    pub(crate) fn check_claims(&self, key: PublicKey) -> Result<(), Refusal> {
        match self.signer() {
            None => Err(Refusal::Unsigned),
            Some(signer) if signer != key => Err(Refusal::OtherKey),
            Some(_) => self.key().map(drop).ok_or(Refusal::Keyless),
        }
    }

    /// Checks the signature itself. `firmware` may come in pieces.
    pub fn verify<'a>(
        &'a self,
        key: PublicKey,
        firmware: impl IntoIterator<Item = &'a [u8]>,
    ) -> Result<(), Refusal> {
        let message = [self.signed_part()].into_iter().chain(firmware);
        key.verify(Purpose::Firmware, message, &self.signature).map_err(|_| Refusal::WrongSignature)
    }

    fn signed_part(&self) -> &[u8] {
        &bytemuck::bytes_of(self)[..offset_of!(Manifest, signature)]
    }

    /// Checks that this is firmware for `board`, whose loader has `room` bytes from `address` on.
    pub fn check(&self, board: BoardName, address: Address, room: usize) -> Result<(), Refusal> {
        let known = (MAGIC, VERSION, FIRMWARE, [0; _]);
        let handoff_end = u64::from(self.handoff_offset) + size_of::<Handoff>() as u64;
        if (self.magic, self.version, self.kind, self.reserved) != known
            || handoff_end > self.bytes.into()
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
