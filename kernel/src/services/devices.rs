//! The one service behind `ibrik.hal`, whose Java side is `ibrik.vm.Drivers`.
//!
//! It never waits for the outside world: it says "not yet", and Java parks. A slow device's call does
//! take its time, holding no lock. Its data is then in the kernel's heap, since the array may move.

use super::{byte_range, keeping};
use crate::drivers::{self, Drivers, with_hub};
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::{Board, crash, stubs};
use alloc::vec::Vec;
use bytemuck::Contiguous;
use ibrik_arch::Cpu;
use ibrik_devices::channels::{Calendar, CalendarChannel, Outcome};
use ibrik_devices::{Entry, Error, Handle, Kind, Opened, Operation, Refusal};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::IS_MICROCONTROLLER;
use ibrik_runtime_core::scheduler::ThreadId;

/// The requests that are no [`Operation`]. The first two take the index of an entry as the argument.
/// This one gives the entry's kind, and its name as the data.
const DESCRIBE: u32 = 64;
/// It gives a handle. If the device is in use, the data is its holder's name; the console's is empty.
const OPEN: u32 = 65;
const CLOSE: u32 = 66;
/// The caller has stopped waiting.
const FORGET: u32 = 67;
/// Calls the board crate's function whose number is the handle, with the data as its frame.
const NATIVE: u32 = 96;
/// Fills the start of the data from the board's entropy source, and gives the number of bytes.
const ENTROPY: u32 = 97;

/// Plus the nanoseconds after which to call again, if no interrupt will tell.
const NOT_YET: u64 = 1 << 63;

/// What a request may take, which is more than a microcontroller's reserve: a driver is put together
/// on the stack, queues and all.
const STACK_BYTES: u32 = 3328;

const STRIP_BYTES: usize = 1024;

/// A failure is the complement of its [`Error`].
pub extern "C" fn device<B: Board>(
    handle: Handle,
    request: u32,
    argument: u64,
    array: ObjectRef,
    offset: u32,
    length: u32,
) -> u64 {
    if IS_MICROCONTROLLER && B::Drivers::ARE_PRESENT {
        let stack = Kernel::<B>::lock().thread().stack;
        if B::Cpu::stack_pointer() - stack.start < STACK_BYTES {
            stubs::stack_overflow::<B>();
        }
    }
    let outcome = match B::Drivers::ARE_PRESENT {
        true => serve::<B>(handle, request, argument, Data { array, offset, length }),
        false => Err(Error::NoSuchDevice.into()),
    };
    match outcome {
        Ok(result) => result,
        Err(Refusal::Failed(error)) => !(error as u64),
        Err(Refusal::NotYet { nap }) => NOT_YET + u64::from(nap.unwrap_or(0)),
    }
}

pub extern "C" fn calendar<B: Board>() -> u64 {
    B::calendar().now().unwrap_or(0)
}

pub(super) struct Data {
    array: ObjectRef,
    offset: u32,
    length: u32,
}

impl Data {
    pub fn bytes<'a, B: Board>(&self, machine: &'a mut BoardMachine<B>) -> &'a mut [u8] {
        machine.bytes_mut(byte_range(self.array, self.offset, self.length))
    }

    /// Gives `work` each strip and where it starts. It is a safepoint.
    fn in_strips<B: Board>(&mut self, mut work: impl FnMut(usize, &mut [u8])) {
        for start in (0..self.length as usize).step_by(STRIP_BYTES) {
            let end = (start + STRIP_BYTES).min(self.length as usize);
            work(start, &mut self.bytes(&mut BoardMachine::<B>::new())[start..end]);
            let moved = Kernel::<B>::lock().give_way_holding(self.array.address());
            self.array = ObjectRef::at(moved).expect("a held object stays");
        }
    }
}

#[inline(never)]
fn serve<B: Board>(handle: Handle, request: u32, argument: u64, data: Data) -> Outcome {
    let machine = &mut BoardMachine::<B>::new();
    let entry = || drivers::entry::<B>(argument as u32).ok_or(Error::NoSuchDevice);
    let caller = || Kernel::<B>::lock().thread().id.0;
    match request {
        DESCRIBE => {
            let entry = entry()?;
            tell_name(entry.name(), data.bytes(machine));
            Ok(entry.kind() as u64)
        }
        OPEN => Ok(open::<B>(&entry()?, data.bytes(machine))?.into()),
        CLOSE => {
            let mut kernel = Kernel::<B>::lock();
            for waiter in with_hub::<B, _>(|hub| hub.close(handle)) {
                kernel.scheduler.unpark(ThreadId(waiter));
            }
            kernel.leave();
            Ok(0)
        }
        NATIVE => {
            let native = super::natives::ibrik_native(handle).ok_or(Error::Unsupported)?;
            slowly::<B>(data, true, |frame| Ok(native(frame)))
        }
        ENTROPY => Ok(B::Drivers::entropy(data.bytes(machine)).ok_or(Error::NoSuchDevice)? as u64),
        FORGET => {
            let caller = caller();
            with_hub::<B, _>(|hub| hub.forget(handle, caller));
            Ok(0)
        }
        #[cfg(feature = "open-world")]
        _ if super::open_world::REQUESTS.contains(&request) => {
            Ok(super::open_world::serve::<B>(request, argument, data))
        }
        _ if keeping::REQUESTS.contains(&request) => keeping::serve::<B>(request, argument, data),
        _ => {
            let operation = Operation::from_integer(request as u8).ok_or(Error::Unsupported)?;
            let Some(mut channel) = with_hub::<B, _>(|hub| hub.lend(handle)) else {
                let (caller, bytes) = (caller(), data.bytes(machine));
                let outcome =
                    with_hub::<B, _>(|hub| hub.call(handle, caller, (operation, argument), bytes));
                return outcome.inspect(|_| crash::follow::<B>(operation));
            };
            let receives = operation != Operation::MemoryWrite;
            let outcome =
                slowly::<B>(data, receives, |copy| channel.call(operation, argument, copy));
            with_hub::<B, _>(|hub| hub.give_back(handle, channel));
            outcome
        }
    }
}

/// What is left of `room` becomes zeros.
fn tell_name(name: &[u8], room: &mut [u8]) {
    room.fill(0);
    room.iter_mut().zip(name).for_each(|(place, &byte)| *place = byte);
}

pub(super) fn open<B: Board>(entry: &Entry, holder: &mut [u8]) -> Result<Handle, Error> {
    if drivers::console_entry::<B>().is_some_and(|console| console.excludes(entry)) {
        holder.fill(0);
        return Err(Error::InUse);
    }
    if entry.interrupt().is_some_and(|line| !B::Drivers::LINES.contains(&line)) {
        return Err(Error::Unsupported);
    }
    with_hub::<B, _>(|hub| {
        hub.holder(entry).into_iter().for_each(|other| tell_name(other.name(), holder));
        hub.open(entry, || match entry.kind() {
            Kind::Clock => Ok(Opened::new(CalendarChannel(B::calendar()))),
            _ => B::Drivers::open(entry),
        })
    })
}

/// Gives `work` a copy of the data, so that it may let other threads run.
pub(super) fn slowly<B: Board>(
    mut data: Data,
    receives: bool,
    work: impl FnOnce(&mut [u8]) -> Outcome,
) -> Outcome {
    let mut copy = Vec::new();
    copy.try_reserve_exact(data.length as usize).map_err(|_| Error::NoMemory)?;
    data.in_strips::<B>(|_, strip| copy.extend_from_slice(strip));
    let held = Kernel::<B>::lock().globals.hold(data.array).map_err(|_| Error::NoMemory)?;
    let outcome = work(&mut copy);
    data.array = Kernel::<B>::lock().globals.release(held);
    // What is only sent may be a constant, in memory that cannot be written.
    if outcome.is_ok() && receives {
        data.in_strips::<B>(|start, strip| strip.copy_from_slice(&copy[start..][..strip.len()]));
    }
    outcome
}
