//! The requests of the device service for what outlasts a boot: `ibrik.vm.DataArea` and
//! `ibrik.vm.Recorder` make them.

use super::devices::{Data, slowly};
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, crash, storage};
use core::ops::RangeInclusive;
use ibrik_devices::Error;
use ibrik_devices::channels::Outcome;
use ibrik_image::header::Section;

pub(super) const REQUESTS: RangeInclusive<u32> = STORAGE_GEOMETRY..=CRASH_RESTART;

/// The data becomes a [`storage::Geometry`].
const STORAGE_GEOMETRY: u32 = 80;
/// The argument of these two is the offset.
const STORAGE_READ: u32 = 81;
const STORAGE_WRITE: u32 = 82;
/// The argument has the length above the offset.
const STORAGE_ERASE: u32 = 83;
/// The data becomes the build id, and the spans of the image's positions and methods.
const CRASH_BUILD: u32 = 84;
/// The data becomes the record. The result is its length, or zero.
const CRASH_EXPORT: u32 = 85;
const CRASH_FORGET: u32 = 86;
/// The argument says whether to restart.
const CRASH_START: u32 = 87;
/// The data is positions and a message. The argument has the frames to skip above where those meet.
const CRASH_UNCAUGHT: u32 = 88;
const CRASH_RESTART: u32 = 89;

pub(super) fn serve<B: Board>(request: u32, argument: u64, data: Data) -> Outcome {
    let (low, high) = (argument as u32, (argument >> 32) as u32);
    let machine = &mut BoardMachine::<B>::new();
    match request {
        STORAGE_GEOMETRY..=STORAGE_ERASE => {
            return slowly::<B>(data, request <= STORAGE_READ, |bytes| {
                let mut turn = storage::await_turn::<B>();
                let area = turn.area::<B>()?;
                match request {
                    STORAGE_GEOMETRY => _ = fill(bytes, bytemuck::bytes_of(&area.geometry()))?,
                    STORAGE_READ => area.read(low, bytes)?,
                    STORAGE_WRITE => area.write(low, bytes)?,
                    _ => area.erase(low, high)?,
                }
                Ok(0)
            });
        }
        CRASH_BUILD => {
            let header = program().header;
            let rest = fill(data.bytes(machine), &header.identity.build_id)?;
            fill(rest, bytemuck::bytes_of(&header[Section::Names]))?;
        }
        CRASH_EXPORT => {
            let record = crash::export::<B>().unwrap_or_default();
            fill(data.bytes(machine), &record)?;
            return Ok(record.len() as u64);
        }
        CRASH_FORGET => crash::forget::<B>(),
        CRASH_START => crash::start::<B>(low != 0),
        CRASH_UNCAUGHT => {
            let parts = data.bytes(machine).split_at_checked(low as usize);
            let (positions, message) = parts.ok_or(Error::Unsupported)?;
            crash::uncaught::<B>(positions, high, message);
        }
        _ => {
            let _turn = storage::await_turn::<B>();
            crash::restart_if_wanted::<B>();
        }
    }
    Ok(0)
}

/// Gives what is left of `room`.
fn fill<'a>(room: &'a mut [u8], bytes: &[u8]) -> Result<&'a mut [u8], Error> {
    let (place, rest) = room.split_at_mut_checked(bytes.len()).ok_or(Error::Unsupported)?;
    place.copy_from_slice(bytes);
    Ok(rest)
}
