//! Putting firmware on a board: through its resident loader, or with the loader, the first time.

pub mod disk;
pub mod image;
pub mod tools;
mod visit;
pub mod watch;

pub use visit::Visit;

use anyhow::{Context, Result, anyhow};
use ibrik_boards::{ALL, Description, Storage};
use ibrik_builder::firmware::{Firmware, Size};
use ibrik_image::Address;
use ibrik_loader::Manifest;
use ibrik_signature::{PrivateKey, PublicKey, Signature};

/// A firmware in the form that a loader takes.
pub struct Upload {
    manifest: Manifest,
    bytes: Vec<u8>,
}

impl Upload {
    pub fn of(firmware: &Firmware) -> Result<Upload> {
        let (identity, bytes) = (firmware.header().identity, firmware.to_raw());
        let address = Address(identity.extent.end().0 - bytes.len() as u32);
        let manifest = Manifest::of_firmware(identity.board, identity.build_id, address, &bytes);
        let manifest = manifest.context(
            "the firmware was built by an ibrik that had no loader\n  help: build it again",
        )?;
        Ok(Upload {
            manifest: manifest.with_keys(firmware.launch().key, firmware.signature),
            bytes,
        })
    }

    pub fn sign(&self, key: &PrivateKey) -> Signature {
        self.manifest.sign(key, &self.bytes)
    }

    /// The key that has signed it, if the signature fits.
    pub fn true_signer(&self) -> Option<PublicKey> {
        self.manifest.signer().filter(|&key| self.manifest.verify(key, [&*self.bytes]).is_ok())
    }

    /// The key that it was built with.
    pub fn key(&self) -> Option<PublicKey> {
        self.manifest.key()
    }

    pub fn size(&self) -> Size {
        Size(self.bytes.len() as u64)
    }

    /// `place` finishes "and ... holds".
    fn check_fit(&self, place: &str, room: u32) -> Result<()> {
        let (size, over) = (self.size(), self.manifest.bytes.saturating_sub(room));
        anyhow::ensure!(
            over == 0,
            "the firmware is {size}, and {place} holds {}: {over} bytes too many\n  \
             help: `ibrik size` shows where the bytes go",
            Size(room.into())
        );
        Ok(())
    }
}

pub fn storage(board: &Description) -> Result<Storage> {
    anyhow::ensure!(
        board.chip.is_none(),
        "the board {} runs from its flash, and has no resident loader\n  \
         help: `ibrik flash --monitor` writes a program to it and shows its output",
        board.name
    );
    let least = crate::boards::LOADER_RAM_BYTES;
    anyhow::ensure!(
        board.ram_bytes >= least,
        "the board {} has too little RAM for the loader, which needs {}\n  \
         help: give `ibrik build`'s file to its boot monitor",
        board.name,
        Size(least.into())
    );
    board.storage.ok_or_else(|| {
        let others = ALL.iter().filter(|it| it.storage.is_some()).map(|it| it.name);
        anyhow!(
            "the board {} has no flash and no card, so it cannot keep a loader or a firmware\n  \
             help: give `ibrik build`'s ELF file to its boot monitor; the boards with a loader are {}",
            board.name,
            Vec::from_iter(others).join(", ")
        )
    })
}
