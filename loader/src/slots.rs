//! The two slots, and the order of writes that makes a loss of power harmless.
//!
//! ```text
//! | firmware ...            | header | tried | confirmed | header again |
//! ```
//!
//! Each slot tells its own state in its last four sectors, so there is no shared record to tear, and
//! the slot that the board depends on is never written at all. The other goes through these steps:
//!
//! 1. Its first block is erased, so the old contents fail their checksum. A torn erase of the marks
//!    could otherwise make a rejected firmware look new.
//! 2. The rest is erased, and the firmware is written and read back.
//! 3. The header is written, with a higher sequence number than the other slot's: the switch.
//! 4. `tried` is written before the firmware first runs. Any trace of it counts.
//! 5. The firmware writes `confirmed`. Only the whole of it counts.
//!
//! The board's key is in the header of the *guardian*: the newest confirmed slot, or failing that the
//! newest. It counts even if that slot's firmware is damaged. An older slot with another key, or with
//! none, is *retired*: it is neither booted nor kept, so no fallback leads to it. A guardian with a key
//! is overwritten only while the other slot has one too, so a board never loses it.

use crate::protocol::Refusal;
use crate::sector::{self, ERASED, SECTOR_BYTES, Sector};
use crate::{Extent, Handoff, Layout, Manifest, Standing};
use bytemuck::{Pod, Zeroable};
use core::cmp::Reverse;
use embedded_storage::nor_flash::NorFlash;
use ibrik_signature::PublicKey;

const SECTOR: u32 = SECTOR_BYTES as u32;
pub(crate) const TRAILER_BYTES: u32 = 4 * SECTOR;

const TRIED: Sector = sector::mark(b"ibrik.go");
pub(crate) const CONFIRMED: Sector = sector::mark(b"ibrik.ok");

/// How much is erased or written between two reports of progress, unless a block is larger.
const STEP_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    manifest: Manifest,
    sequence: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It has never run.
    New = 1,
    /// It has run, and has not confirmed itself.
    Tried = 2,
    Confirmed = 3,
}

/// A slot that has a header. Its firmware may still be damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub index: usize,
    pub state: State,
    pub sequence: u32,
    pub manifest: Manifest,
}

impl Slot {
    fn is_retired_by(&self, guardian: Option<Slot>) -> bool {
        guardian.is_some_and(|Slot { sequence, manifest, .. }| {
            self.sequence < sequence
                && manifest.key().is_some_and(|key| self.manifest.key() != Some(key))
        })
    }
}

/// The firmware that [`Slots::load`] has chosen.
pub struct Choice {
    pub slot: Slot,
    pub handoff: Handoff,
    /// A newer one that was damaged, or has failed its trial.
    pub passed_over: Option<Slot>,
}

/// The most that a slot of `layout` takes.
pub fn capacity(layout: &Layout) -> u32 {
    layout.slots[0].bytes.min(layout.slots[1].bytes) - TRAILER_BYTES
}

pub struct Slots<V> {
    volume: V,
    layout: Layout,
}

impl<V: NorFlash> Slots<V> {
    /// Gives nothing unless the volume has a sound layout at `layout_offset`.
    pub fn open(mut volume: V, layout_offset: u32) -> Option<Slots<V>> {
        const {
            assert!(SECTOR_BYTES.is_multiple_of(V::READ_SIZE));
            assert!(SECTOR_BYTES.is_multiple_of(V::WRITE_SIZE));
            assert!(V::ERASE_SIZE.is_power_of_two() && V::ERASE_SIZE >= SECTOR_BYTES);
        }
        let layout = Layout::read(&mut volume, layout_offset)?;
        Some(Slots { volume, layout })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// What the slots' last sectors say. One that cannot be read is as good as empty.
    pub fn survey(&mut self) -> [Option<Slot>; 2] {
        [0, 1].map(|index| self.slot(index).unwrap_or(None))
    }

    /// The key that uploads have to be signed with. A slot that cannot be read might have one.
    pub fn key(&mut self) -> Result<Option<PublicKey>, Refusal> {
        Ok(guardian([self.slot(0)?, self.slot(1)?]).and_then(|slot| slot.manifest.key()))
    }

    /// Writes `firmware`, which is what `manifest` describes, so that the next boot tries it.
    /// `report` is told how far that is, in thousandths. Gives the index of the slot.
    pub fn store(
        &mut self,
        manifest: &Manifest,
        firmware: &[u8],
        mut report: impl FnMut(u32),
    ) -> Result<usize, Refusal> {
        if manifest.bytes > capacity(&self.layout) {
            return Err(Refusal::TooLarge);
        }
        let slots = self.survey();
        let intact = by_worth(in_service(slots)).into_iter().flatten().find(|slot| {
            self.is_intact(self.layout.slots[slot.index], &slot.manifest, &mut || report(0))
        });
        let kept = intact.or(guardian(slots));
        let index = kept.map_or(0, |kept| 1 - kept.index);
        let sequence = slots.iter().flatten().map(|slot| slot.sequence).max().unwrap_or(0) + 1;

        let (extent, [header_offset, _, _, copy_offset]) =
            (self.layout.slots[index], self.trailer(index));
        self.erase(extent, manifest.bytes, |share| report(share / 2))
            .and_then(|()| self.write(extent, firmware, |share| report(500 + share / 2)))
            .map_err(|_| Refusal::StorageFailed)?;
        let header = sector::seal(&Header { manifest: *manifest, sequence });
        let is_stored = self.is_intact(extent, manifest, &mut || report(1000))
            && self.volume.write(header_offset, &header).is_ok()
            && self.volume.write(copy_offset, &header).is_ok()
            && self.survey()[index]
                == Some(Slot { index, state: State::New, sequence, manifest: *manifest });
        is_stored.then_some(index).ok_or(Refusal::StorageFailed)
    }

    /// Copies the firmware that is to run to `ram`: the newest that is intact, that `can_run`, and
    /// that has not failed its trial. One that has is still better than none.
    pub fn load(&mut self, ram: &mut [u8], can_run: impl Fn(&Manifest) -> bool) -> Option<Choice> {
        let slots = self.erase_retired();
        let [first, second] = ranked(slots, |slot| slot.state != State::Tried);
        let has_fallback = second.is_some_and(|slot| slot.state != State::Tried);
        [(first, has_fallback), (second, false)].into_iter().find_map(|(slot, has_fallback)| {
            let slot = slot.filter(|it| can_run(&it.manifest) && self.copy(it, ram))?;
            let [_, tried, confirmation, _] = self.trailer(slot.index);
            let is_recorded = slot.state != State::New || self.mark_tried(tried);
            let standing = match slot.state {
                State::Confirmed => Standing::Confirmed,
                _ if !has_fallback => Standing::OnTrialWithoutFallback,
                _ if is_recorded => Standing::OnTrial,
                // A trial that leaves no record would be held again at every reset.
                _ => return None,
            };
            let passed_over = slots[1 - slot.index].filter(|it| it.sequence > slot.sequence);
            let handoff = Handoff::new(standing, confirmation, self.layout.data);
            Some(Choice { slot, handoff, passed_over })
        })
    }

    /// Fills `page` from `offset` of whichever slot has bytes with that checksum there, if one does.
    pub fn find_page(&mut self, offset: u32, checksum: u32, page: &mut [u8]) -> bool {
        offset.is_multiple_of(SECTOR)
            && offset as usize + page.len() <= capacity(&self.layout) as usize
            && self.layout.slots.iter().any(|slot| {
                self.volume.read(slot.start + offset, page).is_ok()
                    && crc32fast::hash(page) == checksum
            })
    }

    /// Either copy of the header will do, so that no one sector's decay loses the key.
    fn slot(&mut self, index: usize) -> Result<Option<Slot>, Refusal> {
        let [header, tried, confirmed, copy] =
            self.trailer(index).map(|offset| sector::read(&mut self.volume, offset).ok());
        header.or(copy).ok_or(Refusal::StorageFailed)?;
        let state = match () {
            () if confirmed == Some(CONFIRMED) => State::Confirmed,
            () if tried == Some(ERASED) => State::New,
            () => State::Tried,
        };
        let header = [header, copy].iter().flatten().find_map(sector::unseal::<Header>);
        let header = header.filter(|it| it.manifest.bytes <= capacity(&self.layout));
        Ok(header.map(|Header { manifest, sequence }| Slot { index, state, sequence, manifest }))
    }

    /// Gives the other slots. A retired one would be back in service if the guardian's mark decayed.
    fn erase_retired(&mut self) -> [Option<Slot>; 2] {
        let slots = self.survey();
        for slot in slots.iter().flatten().filter(|slot| slot.is_retired_by(guardian(slots))) {
            // If this fails it is still not booted, and the next reset tries again.
            let _ = self.erase(self.layout.slots[slot.index], 1, |_| ());
        }
        in_service(slots)
    }

    /// The offsets of a slot's header, of its two marks, and of the header's copy.
    fn trailer(&self, index: usize) -> [u32; 4] {
        [0, 1, 2, 3].map(|sector| self.layout.slots[index].end() - TRAILER_BYTES + sector * SECTOR)
    }

    fn mark_tried(&mut self, offset: u32) -> bool {
        self.volume.write(offset, &TRIED).is_ok()
            && sector::read(&mut self.volume, offset).is_ok_and(|found| found == TRIED)
    }

    /// Erases room for `bytes` and for the trailer, from the lowest block up.
    fn erase(
        &mut self,
        slot: Extent,
        bytes: u32,
        mut report: impl FnMut(u32),
    ) -> Result<(), V::Error> {
        let (block, step) = (V::ERASE_SIZE as u32, V::ERASE_SIZE.max(STEP_BYTES));
        let (body, tail) = (bytes.next_multiple_of(block), TRAILER_BYTES.next_multiple_of(block));
        // A driver may erase the blocks of one call in any order, so the trailer has its own.
        let body = body.min(slot.bytes - tail);
        for done in (0..body).step_by(step) {
            report(thousandths(done as usize, body as usize));
            self.volume.erase(slot.start + done, slot.start + body.min(done + step as u32))?;
        }
        self.volume.erase(slot.end() - tail, slot.end())
    }

    fn write(
        &mut self,
        slot: Extent,
        bytes: &[u8],
        mut report: impl FnMut(u32),
    ) -> Result<(), V::Error> {
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % SECTOR_BYTES);
        for (done, step) in (0..).step_by(STEP_BYTES).zip(whole.chunks(STEP_BYTES)) {
            report(thousandths(done, bytes.len()));
            self.volume.write(slot.start + done as u32, step)?;
        }
        if rest.is_empty() {
            return Ok(());
        }
        let mut last = ERASED;
        last[..rest.len()].copy_from_slice(rest);
        self.volume.write(slot.start + whole.len() as u32, &last)
    }

    /// Checks a slot without the RAM of the firmware, which holds the upload.
    fn is_intact(&mut self, slot: Extent, manifest: &Manifest, tick: &mut impl FnMut()) -> bool {
        let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), [0; 16 * SECTOR_BYTES]);
        let bytes = manifest.bytes as usize;
        for done in (0..bytes).step_by(buffer.len()) {
            if done.is_multiple_of(8 * STEP_BYTES) {
                tick();
            }
            let count = buffer.len().min(bytes - done);
            let sectors = &mut buffer[..count.next_multiple_of(SECTOR_BYTES)];
            if self.volume.read(slot.start + done as u32, sectors).is_err() {
                return false;
            }
            hasher.update(&buffer[..count]);
        }
        hasher.finalize() == manifest.checksum
    }

    /// Checks the copy and not the slot, so what runs is what was checked.
    fn copy(&mut self, slot: &Slot, ram: &mut [u8]) -> bool {
        let (start, bytes) = (self.layout.slots[slot.index].start, slot.manifest.bytes as usize);
        ram.get_mut(..bytes.next_multiple_of(SECTOR_BYTES)).is_some_and(|sectors| {
            self.volume.read(start, sectors).is_ok()
                && crc32fast::hash(&sectors[..bytes]) == slot.manifest.checksum
        })
    }
}

/// The preferred slots first, and among equals the newer.
fn ranked(mut slots: [Option<Slot>; 2], is_preferred: fn(&Slot) -> bool) -> [Option<Slot>; 2] {
    slots.sort_unstable_by_key(|slot| Reverse(slot.map(|it| (is_preferred(&it), it.sequence))));
    slots
}

fn by_worth(slots: [Option<Slot>; 2]) -> [Option<Slot>; 2] {
    ranked(slots, |slot| slot.state == State::Confirmed)
}

fn guardian(slots: [Option<Slot>; 2]) -> Option<Slot> {
    by_worth(slots)[0]
}

fn in_service(slots: [Option<Slot>; 2]) -> [Option<Slot>; 2] {
    slots.map(|slot| slot.filter(|slot| !slot.is_retired_by(guardian(slots))))
}

fn thousandths(done: usize, total: usize) -> u32 {
    (done as u64 * 1000 / total as u64) as u32
}
