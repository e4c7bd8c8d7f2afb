//! The host's requests: the kernel gathers each one, and `ibrik.vm.Requests` carries it out.
//!
//! Frames are worked off whenever a core attends, so the host hears from the board whatever Java is
//! doing. The thread for Java's part is started by the first request that has come whole.

use crate::lock::Kernel;
use crate::{Board, console, kernel_heap, threads};
use alloc::vec::Vec;
use ibrik_arch::Clock;
use ibrik_console::requests::{Desk, Refusal};
use ibrik_image::Address;
use ibrik_runtime_core::scheduler::ThreadId;
use spin::Mutex;

/// The highest, so that no program can shut the host out.
const PRIORITY: u8 = 10;

/// It loads classes, whatever `--stack` says.
const STACK_BYTES: u32 = 512 << 10;

/// Taken only under the kernel's lock.
static OFFICE: Mutex<(Desk, Option<ThreadId>)> = Mutex::new((Desk::new(), None));

pub(crate) fn attend<B: Board>(kernel: &mut Kernel<B>) {
    let (desk, clerk) = &mut *OFFICE.lock();
    if !desk.is_receiving() && !console::has_mail() {
        return;
    }
    let now = B::clock().now();
    desk.tidy(now);
    while let Some(letter) = console::next_letter::<B>(desk.deaf_until()) {
        // The linker and the compiler need the rest.
        let room = (kernel_heap::free_bytes() / 2) as usize;
        console::framing::<B>(|mut wire| desk.read(&mut wire, &letter, now, room));
    }
    if desk.waiting().is_none() {
        return;
    }
    if clerk.is_none() {
        let started = threads::start(kernel, Address::NULL, STACK_BYTES, PRIORITY);
        *clerk = started.ok().map(|slot| kernel.scheduler[slot].id);
    }
    match *clerk {
        Some(clerk) => kernel.scheduler.unpark(clerk),
        None => console::framing::<B>(|mut wire| desk.answer(&mut wire, Err(Refusal::NoRoom))),
    }
}

/// Gives the length of the request that waits, or zero. If that is `room`'s, it moves there.
pub(crate) fn take<B: Board>(room: &mut [u8]) -> usize {
    let _kernel = Kernel::<B>::lock();
    let desk = &mut OFFICE.lock().0;
    let Some(request) = desk.waiting() else { return 0 };
    let length = request.len();
    if length == room.len() {
        room.copy_from_slice(request);
        desk.take();
    }
    length
}

/// An empty answer says that the Java heap had no room for the request.
pub(crate) fn answer<B: Board>(bytes: &[u8]) {
    let mut copy = Vec::new();
    let answer = match bytes.is_empty() || copy.try_reserve_exact(bytes.len()).is_err() {
        true => Err(Refusal::NoRoom),
        false => {
            copy.extend_from_slice(bytes);
            Ok(copy)
        }
    };
    let _kernel = Kernel::<B>::lock();
    console::framing::<B>(|mut wire| OFFICE.lock().0.answer(&mut wire, answer));
}
