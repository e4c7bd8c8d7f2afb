//! The resident loader: it stays on a board, takes uploads, and chooses the firmware to boot.
//!
//! A *volume*, which is a flash chip or a partition of a card, has a [`Layout`] and two [`slots`].
//! An upload is gathered and checked in RAM, and only then written, to the slot that the board does
//! not depend on. The new firmware boots once, on *trial*. Unless it confirms itself, through the
//! [`Handoff`] that it is given, the next reset boots the old one. Power may fail at any moment.
//! Once a board has a firmware with a key, it takes only uploads that are signed with that key.
//!
//! This crate knows no processor and no device, so all of it is tested on the host. A board's
//! loader gives [`resident::run`] a serial line, a volume and RAM, and enters what that leaves there.
//! `docs/loader.md` gives the formats, which a loader in the field fixes for ever.

#![no_std]

mod handoff;
mod layout;
mod manifest;
mod memory;
pub mod partition;
pub mod protocol;
pub mod resident;
mod sector;
pub mod slots;
pub mod upload;

pub use handoff::{Handoff, Standing};
pub use layout::{Extent, Layout};
pub use manifest::Manifest;
pub use memory::MemoryVolume;
pub use sector::{SECTOR_BYTES, Sector};
