//! The kernel's side of a board crate: its `native` methods, and the devices that they open.
//!
//! A native method is called like a slow device: with no lock, on a copy of its arguments. It opens
//! devices in the same hub as Java, so each still has one owner.

use crate::Board;
use crate::drivers::{self, with_hub};
use crate::lock::Kernel;
use ibrik_devices::{Entry, Error, Handle, Kind, Operation, Refusal};

/// It reads its arguments from the frame that `ibrik.vm.NativeCall` has made, and answers in it.
pub type Native = fn(&mut [u8]) -> u64;

unsafe extern "Rust" {
    /// [`firmware!`](crate::firmware) defines it.
    pub(super) safe fn ibrik_native(index: u32) -> Option<Native>;
}

pub fn open_device<B: Board>(kind: Kind, name: &str) -> Result<Handle, Error> {
    let is_wanted = |entry: &Entry| entry.kind() == kind && entry.name() == name.as_bytes();
    let entry = (0..).map_while(drivers::entry::<B>).find(is_wanted).ok_or(Error::NoSuchDevice)?;
    super::devices::open::<B>(&entry, &mut [])
}

/// For operations that never wait for an interrupt.
pub fn call_device<B: Board>(
    handle: Handle,
    operation: Operation,
    argument: u64,
    data: &mut [u8],
) -> Result<u64, Error> {
    let outcome = match with_hub::<B, _>(|hub| hub.lend(handle)) {
        Some(mut channel) => {
            let outcome = channel.call(operation, argument, data);
            with_hub::<B, _>(|hub| hub.give_back(handle, channel));
            outcome
        }
        None => {
            let caller = Kernel::<B>::lock().thread().id.0;
            with_hub::<B, _>(|hub| hub.call(handle, caller, (operation, argument), data))
        }
    };
    outcome.map_err(|refusal| match refusal {
        Refusal::Failed(error) => error,
        Refusal::NotYet { .. } => Error::Unsupported,
    })
}

pub fn close_device<B: Board>(handle: Handle) {
    with_hub::<B, _>(|hub| hub.close(handle));
}
