//! What the host and a loader say to each other, inside frames of the console link.
//!
//! The host asks, and the loader answers with the request's *ticket*, so a late answer is never
//! taken for another's. Every request may be repeated, which is all the recovery there is. The
//! loader polls a small FIFO, so the two never talk at once: data is not answered, and the host asks
//! after each burst how much has arrived.

use crate::Manifest;
use crate::slots::{Slot, State};
use bytemuck::{Pod, Zeroable, bytes_of};
use ibrik_console::Wire;
use ibrik_console::loader as link;
use ibrik_image::header::BoardName;
use ibrik_signature::PublicKey;

/// New requests and longer answers do not change it.
pub const VERSION: u32 = 1;

/// The most that one [`Request::Data`] carries.
pub const MAX_DATA_BYTES: usize = link::MAX_PAYLOAD - 2 - size_of::<u32>();

/// The unit of [`Request::Reuse`].
pub const PAGE_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "the loader has no heap, and one request at a time")]
pub enum Request<'a> {
    Describe,
    /// Forgets any earlier upload.
    Begin(Manifest),
    /// Ignored unless `offset` is where the upload has got to.
    Data {
        offset: u32,
        bytes: &'a [u8],
    },
    CountReceived,
    /// The CRC-32 of each page from `offset` on. The upload goes on for as long as a slot has such a
    /// page in the same place. The answer is that of [`Request::CountReceived`].
    Reuse {
        offset: u32,
        checksums: &'a [[u8; 4]],
    },
    /// Checks the upload, and writes it to a slot.
    Store,
    /// Checks the upload, and runs it where it is.
    Run,
    /// Goes on as after a reset.
    Boot,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Description(Description),
    Received(u32),
    /// Thousandths of a [`Request::Store`], or zero during checks. Another answer follows.
    Progress(u32),
    /// The index of the slot.
    Stored(u32),
    Done,
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Description {
    pub version: u32,
    pub board: BoardName,
    /// The largest upload that can be run, and that can be stored: zero without a volume.
    pub ram_bytes: u32,
    pub slot_bytes: u32,
    pub slots: [SlotSummary; 2],
    /// What uploads have to be signed with, or zeros.
    pub key: PublicKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct SlotSummary {
    state: u32,
    pub sequence: u32,
    pub bytes: u32,
    pub build_id: [u8; 16],
}

impl SlotSummary {
    pub(crate) fn of(slot: Option<Slot>) -> SlotSummary {
        slot.map_or(SlotSummary::zeroed(), |Slot { state, sequence, manifest, .. }| SlotSummary {
            state: state as u32,
            sequence,
            bytes: manifest.bytes,
            build_id: manifest.build_id,
        })
    }

    /// Nothing for an empty slot.
    pub fn state(&self) -> Option<State> {
        [State::New, State::Tried, State::Confirmed].into_iter().find(|&it| it as u32 == self.state)
    }
}

/// Each reads on from "the loader refused: ".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("it gave a reason that this ibrik does not know")]
    Other = 0,
    #[error("it does not know this request, or this kind of upload")]
    UnknownFormat = 1,
    #[error("the firmware is for another board")]
    OtherBoard = 2,
    #[error("the firmware is linked for another address")]
    OtherAddress = 3,
    #[error("the firmware is too large")]
    TooLarge = 4,
    #[error("it has no whole upload")]
    Incomplete = 5,
    #[error("the upload's checksum is wrong")]
    Damaged = 6,
    #[error("it finds no slots in the board's flash or on its card")]
    NoVolume = 7,
    #[error("the board's flash or card does not keep what is written to it")]
    StorageFailed = 8,
    #[error("the board takes only signed firmware, and this is not signed")]
    Unsigned = 9,
    #[error("the firmware is signed with another key than the board's")]
    OtherKey = 10,
    #[error("the firmware has no key of its own, and would leave the board open")]
    Keyless = 11,
    #[error("the firmware's signature does not fit it")]
    WrongSignature = 12,
}

impl Refusal {
    fn from_code(code: u32) -> Refusal {
        use Refusal::*;
        [
            UnknownFormat,
            OtherBoard,
            OtherAddress,
            TooLarge,
            Incomplete,
            Damaged,
            NoVolume,
            StorageFailed,
            Unsigned,
            OtherKey,
            Keyless,
            WrongSignature,
        ]
        .into_iter()
        .find(|&refusal| refusal as u32 == code)
        .unwrap_or(Other)
    }
}

impl<'a> Request<'a> {
    pub fn send(&self, wire: &mut impl Wire, ticket: u8) {
        let (tag, fixed, rest): (u8, &[u8], &[u8]) = match self {
            Request::Describe => (b'?', &[], &[]),
            Request::Begin(manifest) => (b'B', bytes_of(manifest), &[]),
            Request::Data { offset, bytes } => (b'D', bytes_of(offset), bytes),
            Request::CountReceived => (b'C', &[], &[]),
            Request::Reuse { offset, checksums } => {
                (b'K', bytes_of(offset), checksums.as_flattened())
            }
            Request::Store => (b'S', &[], &[]),
            Request::Run => (b'R', &[], &[]),
            Request::Boot => (b'G', &[], &[]),
            Request::Unknown => (0, &[], &[]),
        };
        link::request(wire, &[&[ticket, tag], fixed, rest]);
    }

    /// Gives the ticket too.
    pub fn parse(payload: &'a [u8]) -> Option<(u8, Request<'a>)> {
        let (&[ticket, tag], body) = payload.split_first_chunk()?;
        let request = match tag {
            b'?' => Some(Request::Describe),
            b'B' => leading(body).map(Request::Begin),
            b'D' => leading(body).map(|offset| Request::Data { offset, bytes: &body[4..] }),
            b'C' => Some(Request::CountReceived),
            b'K' => leading(body)
                .map(|offset| Request::Reuse { offset, checksums: body[4..].as_chunks().0 }),
            b'S' => Some(Request::Store),
            b'R' => Some(Request::Run),
            b'G' => Some(Request::Boot),
            _ => None,
        };
        Some((ticket, request.unwrap_or(Request::Unknown)))
    }
}

impl Answer {
    pub fn send(&self, wire: &mut impl Wire, ticket: u8) {
        let (tag, body): (u8, &[u8]) = match self {
            Answer::Description(description) => (b'?', bytes_of(description)),
            Answer::Received(bytes) => (b'c', bytes_of(bytes)),
            Answer::Progress(share) => (b'p', bytes_of(share)),
            Answer::Stored(slot) => (b's', bytes_of(slot)),
            Answer::Done => (b'y', &[]),
            Answer::Refused(refusal) => (b'n', &(*refusal as u32).to_le_bytes()),
        };
        link::answer(wire, &[ticket, tag], body);
    }

    /// Gives the ticket too.
    pub fn parse(payload: &[u8]) -> Option<(u8, Answer)> {
        let (&[ticket, tag], body) = payload.split_first_chunk()?;
        let answer = match tag {
            b'?' => Answer::Description(leading(body)?),
            b'c' => Answer::Received(leading(body)?),
            b'p' => Answer::Progress(leading(body)?),
            b's' => Answer::Stored(leading(body)?),
            b'y' => Answer::Done,
            b'n' => Answer::Refused(Refusal::from_code(leading(body)?)),
            _ => return None,
        };
        Some((ticket, answer))
    }
}

fn leading<T: Pod>(bytes: &[u8]) -> Option<T> {
    bytes.get(..size_of::<T>()).map(bytemuck::pod_read_unaligned)
}
