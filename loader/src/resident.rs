//! The loader's life, from reset to a firmware in RAM.
//!
//! It listens for a moment after every reset, so a host can reach it whatever the slots hold. Once
//! a host has spoken it stays, until that host lets it go or falls silent.
//!
//! An upload is stored or run only through `checked`, which holds it against the board's key.

use crate::protocol::{self, Answer, Description, PAGE_BYTES, Refusal, Request, SlotSummary};
use crate::slots::{self, Choice, Slots, State};
use crate::{Extent, Handoff, Manifest, Standing};
use bytemuck::Zeroable;
use core::ops::Range;
use embedded_storage::nor_flash::NorFlash;
use ibrik_console::loader::Listener;
use ibrik_console::{Wire, board as console};
use ibrik_image::Address;
use ibrik_image::header::BoardName;
use ibrik_signature::PublicKey;

/// How long the loader waits for a host's first word, and for each later one.
pub const WINDOW_MS: u64 = 200;
pub const PATIENCE_MS: u64 = 5000;

/// How much of an upload is hashed between two signs of life. The data cache may be off.
const HASHING_STEP_BYTES: usize = 64 << 10;

/// The board's serial line, and a clock to listen by.
pub trait Line: Wire {
    fn receive(&mut self) -> Option<u8>;

    fn milliseconds(&mut self) -> u64;
}

/// What a board gives its loader.
pub struct Board<'a, L, V> {
    pub name: BoardName,
    pub line: L,
    /// Without them the loader takes no upload, since it cannot know whether the board has a key.
    pub slots: Option<Slots<V>>,
    /// For [`Handoff::driver`].
    pub driver: [u32; 3],
    /// Where firmware runs, and the memory that is there.
    pub address: Address,
    pub ram: &'a mut [u8],
}

/// Returns the size of the firmware that is then at the start of `board.ram`, ready to be entered.
pub fn run<L: Line, V: NorFlash>(board: &mut Board<L, V>) -> usize {
    let mut patience_ms = WINDOW_MS;
    let (manifest, mut handoff) = loop {
        if let Some(firmware) = board.serve_host(patience_ms).or_else(|| board.load_slot()) {
            break firmware;
        }
        board.say("ibrik: the loader has no firmware to start, and waits for `ibrik flash`\n");
        patience_ms = u64::MAX;
    };
    handoff.driver = board.driver;
    manifest.hand_off(board.ram, &handoff);
    manifest.bytes as usize
}

struct Upload {
    manifest: Manifest,
    received: u32,
    /// The board's key, until the upload has been found to have its signature.
    owed_to: Option<PublicKey>,
    /// The slot that it is in, so that a repeated request does not write it twice.
    stored: Option<u32>,
}

impl<L: Line, V: NorFlash> Board<'_, L, V> {
    /// Gives an upload that the host wants run, or nothing when it is time to boot a slot.
    fn serve_host(&mut self, patience_ms: u64) -> Option<(Manifest, Handoff)> {
        let (mut listener, mut upload) = (Listener::new(), None);
        let mut deadline = self.line.milliseconds().saturating_add(patience_ms);
        while self.line.milliseconds() < deadline {
            let payload = self.line.receive().and_then(|byte| listener.push(byte));
            let Some((ticket, request)) = payload.and_then(Request::parse) else { continue };
            let answer = self.perform(request, ticket, &mut upload);
            if let Some(answer) = answer.unwrap_or_else(|why| Some(Answer::Refused(why))) {
                answer.send(&mut self.line, ticket);
            }
            match (request, &upload) {
                (Request::Boot, _) => break,
                (Request::Run, Some(upload)) if answer.is_ok() => {
                    let data = self.slots.as_ref().map_or(Extent::of(0..0), |it| it.layout().data);
                    return Some((upload.manifest, Handoff::new(Standing::Visiting, 0, data)));
                }
                _ => deadline = self.line.milliseconds() + PATIENCE_MS,
            }
        }
        None
    }

    fn perform(
        &mut self,
        request: Request,
        ticket: u8,
        upload: &mut Option<Upload>,
    ) -> Result<Option<Answer>, Refusal> {
        let answer = match request {
            Request::Describe => Answer::Description(self.describe()),
            Request::Begin(manifest) => {
                *upload = None;
                manifest.check(self.name, self.address, self.ram.len())?;
                let owed_to = self.slots.as_mut().ok_or(Refusal::NoVolume)?.key()?;
                owed_to.map_or(Ok(()), |key| manifest.check_claims(key))?;
                *upload = Some(Upload { manifest, received: 0, owed_to, stored: None });
                Answer::Done
            }
            Request::Data { offset, bytes } => {
                if let Some(Upload { manifest, received, .. }) = upload
                    && offset == *received
                    && bytes.len() as u32 <= manifest.bytes - offset
                {
                    self.ram[offset as usize..][..bytes.len()].copy_from_slice(bytes);
                    *received += bytes.len() as u32;
                }
                return Ok(None);
            }
            Request::CountReceived => {
                Answer::Received(upload.as_ref().ok_or(Refusal::Incomplete)?.received)
            }
            Request::Reuse { offset, checksums } => {
                let upload = upload.as_mut().ok_or(Refusal::Incomplete)?;
                if offset == upload.received {
                    upload.received += self.reuse(offset..upload.manifest.bytes, checksums);
                }
                Answer::Received(upload.received)
            }
            Request::Store => {
                let upload = self.checked(upload, ticket)?;
                Answer::Stored(self.store(upload, ticket)?)
            }
            Request::Run => self.checked(upload, ticket).map(|_| Answer::Done)?,
            Request::Boot => Answer::Done,
            Request::Unknown => return Err(Refusal::UnknownFormat),
        };
        Ok(Some(answer))
    }

    /// Gives how many of the `missing` bytes it has found in the slots.
    fn reuse(&mut self, missing: Range<u32>, checksums: &[[u8; 4]]) -> u32 {
        let Some(slots) = &mut self.slots else { return 0 };
        let pages =
            self.ram[missing.start as usize..missing.end as usize].chunks_exact_mut(PAGE_BYTES);
        let found = pages.zip(checksums).zip(missing.step_by(PAGE_BYTES)).map(
            |((page, &checksum), offset)| {
                slots.find_page(offset, u32::from_le_bytes(checksum), page)
            },
        );
        (found.take_while(|&is_there| is_there).count() * PAGE_BYTES) as u32
    }

    fn describe(&mut self) -> Description {
        let key = self.slots.as_mut().and_then(|slots| slots.key().ok()?);
        Description {
            version: protocol::VERSION,
            board: self.name,
            ram_bytes: self.ram.len() as u32,
            slot_bytes: self.slots.as_ref().map_or(0, |it| slots::capacity(it.layout())),
            slots: self.slots.as_mut().map_or([None; 2], Slots::survey).map(SlotSummary::of),
            key: key.unwrap_or(PublicKey::zeroed()),
        }
    }

    /// No request changes an upload that is whole, so what has passed once stays good.
    fn checked<'u>(
        &mut self,
        upload: &'u mut Option<Upload>,
        ticket: u8,
    ) -> Result<&'u mut Upload, Refusal> {
        let upload = upload.as_mut().filter(|it| it.received == it.manifest.bytes);
        let upload = upload.ok_or(Refusal::Incomplete)?;
        let firmware = &self.ram[..upload.received as usize];
        if crc32fast::hash(firmware) != upload.manifest.checksum {
            return Err(Refusal::Damaged);
        }
        if let Some(key) = upload.owed_to {
            let steps = firmware.chunks(HASHING_STEP_BYTES);
            let steps = steps.inspect(|_| Answer::Progress(0).send(&mut self.line, ticket));
            upload.manifest.verify(key, steps)?;
            upload.owed_to = None;
        }
        Ok(upload)
    }

    fn store(&mut self, upload: &mut Upload, ticket: u8) -> Result<u32, Refusal> {
        if let Some(slot) = upload.stored {
            return Ok(slot);
        }
        let slots = self.slots.as_mut().ok_or(Refusal::NoVolume)?;
        let report = |share| Answer::Progress(share).send(&mut self.line, ticket);
        let slot = slots.store(&upload.manifest, &self.ram[..upload.received as usize], report)?;
        Ok(*upload.stored.insert(slot as u32))
    }

    fn load_slot(&mut self) -> Option<(Manifest, Handoff)> {
        let (name, address, room) = (self.name, self.address, self.ram.len());
        let can_run = |manifest: &Manifest| manifest.check(name, address, room).is_ok();
        let Choice { slot, handoff, passed_over } = self.slots.as_mut()?.load(self.ram, can_run)?;
        match passed_over.map(|newer| newer.state) {
            Some(State::Tried) => {
                self.say(
                    "ibrik: the newest firmware did not confirm itself; starting the old one\n",
                );
            }
            Some(_) => self.say("ibrik: the newest firmware is damaged; starting the old one\n"),
            None => {}
        }
        Some((slot.manifest, handoff))
    }

    fn say(&mut self, line: &str) {
        console::stderr(&mut self.line, line.as_bytes());
    }
}
