//! The requests of the device service that only an open world has: `ibrik.vm.Requests` and
//! `ibrik.vm.app` make them.

use super::devices::Data;
use crate::Board;
use crate::machine::BoardMachine;
use crate::open::{doom, requests};
use crate::state::program;
use core::ops::RangeInclusive;
use ibrik_image::Span;
use ibrik_runtime_core::scheduler::ThreadId;

pub(super) const REQUESTS: RangeInclusive<u32> = TAKE_REQUEST..=DOOM;

/// These two give a length, or zero if there is nothing. Data of that length becomes the bytes.
const TAKE_REQUEST: u32 = 100;
const LAUNCHED_APP: u32 = 101;
/// The data is the answer.
const ANSWER: u32 = 102;
/// The argument is a thread's id.
const DOOM: u32 = 103;

pub(super) fn serve<B: Board>(request: u32, argument: u64, data: Data) -> u64 {
    let (machine, source) = (&mut BoardMachine::<B>::new(), &mut BoardMachine::<B>::new());
    let bytes = data.bytes(machine);
    match request {
        TAKE_REQUEST => return requests::take::<B>(bytes) as u64,
        LAUNCHED_APP => {
            let launch = &program().launch;
            let app = Span::between(launch.devices.end(), launch.arguments.start);
            if bytes.len() == app.bytes as usize {
                bytes.copy_from_slice(ibrik_image::Memory::bytes(source, app));
            }
            return app.bytes.into();
        }
        ANSWER => requests::answer::<B>(bytes),
        _ => doom::pronounce::<B>(ThreadId(argument as u32)),
    }
    0
}
