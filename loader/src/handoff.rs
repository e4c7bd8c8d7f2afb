//! What the loader tells the firmware that it starts.
//!
//! A kernel has a [`Handoff::NONE`] among its data. The loader overwrites it in RAM, so no register
//! or fixed address is needed, and a firmware that something else has started finds it unchanged.

use crate::{Extent, slots};
use bytemuck::{Pod, Zeroable};
use embedded_storage::nor_flash::NorFlash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No loader started this firmware.
    Alone = 0,
    /// It was uploaded to RAM, and is gone at the next reset.
    Visiting = 1,
    Confirmed = 2,
    /// Unless it confirms itself, the next reset boots the other slot.
    OnTrial = 3,
    /// It has not confirmed itself yet, but the board has nothing else.
    OnTrialWithoutFallback = 4,
}

/// Its size never changes. A later version can only give a meaning to what is reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Handoff {
    magic: [u8; 8],
    version: u32,
    standing: u32,
    /// Where in the volume this firmware's confirmation goes.
    confirmation: u32,
    /// The volume's data area.
    pub data: Extent,
    /// What the board's driver needs to take the volume over without starting it again.
    pub driver: [u32; 3],
    reserved: [u32; 6],
}

impl Handoff {
    pub const NONE: Handoff = Handoff {
        magic: *b"ibrik.ho",
        version: 1,
        standing: Standing::Alone as u32,
        confirmation: 0,
        data: Extent::of(0..0),
        driver: [0; _],
        reserved: [0; _],
    };

    pub(crate) fn new(standing: Standing, confirmation: u32, data: Extent) -> Handoff {
        Handoff { standing: standing as u32, confirmation, data, ..Handoff::NONE }
    }

    /// The kernel comes first in a firmware, so no bytes of the program can be taken for its place.
    pub(crate) fn find_place(firmware: &[u8]) -> Option<usize> {
        let mut places = (0..firmware.len()).step_by(align_of::<Handoff>());
        places.find(|&at| firmware[at..].starts_with(bytemuck::bytes_of(&Handoff::NONE)))
    }

    pub fn standing(&self) -> Standing {
        use Standing::*;
        let mut known = [Visiting, Confirmed, OnTrial, OnTrialWithoutFallback].into_iter();
        known.find(|&standing| standing as u32 == self.standing).unwrap_or(Alone)
    }

    /// Ends the trial of this firmware, which has to be on one.
    pub fn confirm<V: NorFlash>(&self, volume: &mut V) -> Result<(), V::Error> {
        volume.write(self.confirmation, &slots::CONFIRMED)
    }
}
