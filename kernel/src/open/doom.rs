//! Ending the threads of an app that will not end by themselves.
//!
//! A *doomed* thread takes the slow path of every poll. At one that lies in loaded code it calls
//! Java, which throws if that code is the app's own. So the library and the firmware are never left
//! halfway, except by an exception out of a call, which they must expect anyway.
//!
//! A poll has no handlers, so the frame that it throws from keeps its monitors. They are released
//! when the thread ends. A doomed thread has no console: its input has ended, and its output is lost.

use super::CONTEXT;
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, cores};
use alloc::vec::Vec;
use core::mem::offset_of;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ibrik_image::header::Section;
use ibrik_image::object::ObjectRef;
use ibrik_image::thread::{ExitFrame, ThreadRecord};
use ibrik_image::{Address, Memory};
use ibrik_open_world::catalog::Helper;
use ibrik_runtime_core::heap::for_each_object;
use ibrik_runtime_core::machine::{Machine, Thrown};
use ibrik_runtime_core::runtime::Runtime;
use ibrik_runtime_core::scheduler::ThreadId;
use spin::Mutex;

struct Doomed {
    record: Address,
    /// Whether a poll has thrown.
    may_hold_monitors: bool,
}

/// This lock comes after the kernel's.
static DOOMED: Mutex<Vec<Doomed>> = Mutex::new(Vec::new());
static ARE_ANY_DOOMED: AtomicBool = AtomicBool::new(false);

/// A thread on another core may miss it, so the caller repeats it until the thread has ended.
pub(crate) fn pronounce<B: Board>(thread: ThreadId) {
    let mut kernel = Kernel::<B>::lock();
    let Some(record) = kernel.scheduler.find(thread).map(|it| kernel.scheduler[it].record) else {
        return;
    };
    let mut doomed = DOOMED.lock();
    if !doomed.iter().any(|it| it.record == record) && doomed.try_reserve(1).is_ok() {
        doomed.push(Doomed { record, may_hold_monitors: false });
        ARE_ANY_DOOMED.store(true, Relaxed);
    }
    stop_at_next_poll::<B>(record);
    kernel.scheduler.wake_readers();
}

/// Of the running thread.
#[inline(always)]
pub(crate) fn is_doomed<B: Board>() -> bool {
    ARE_ANY_DOOMED.load(Relaxed) && with_own::<B>(|_| ()).is_some()
}

/// Ends the slow path of a poll. It is a safepoint.
#[inline(always)]
pub(crate) fn poll<B: Board>() -> Result<(), Thrown> {
    if is_doomed::<B>() { poll_doomed::<B>() } else { Ok(()) }
}

#[cold]
fn poll_doomed<B: Board>() -> Result<(), Thrown> {
    let mut machine = BoardMachine::<B>::new();
    let point = machine.read::<ExitFrame>(machine.thread().exit_frame).return_address;
    let outcome = match CONTEXT.get().filter(|_| point > program().header.identity.extent.end()) {
        Some(context) => machine.call(context.helpers[Helper::ThrowIfInApp as usize]),
        None => Ok(()),
    };
    with_own::<B>(|doomed| doomed.may_hold_monitors |= outcome.is_err());
    stop_at_next_poll::<B>(cores::thread::<B>());
    outcome
}

/// The running thread has left Java for good. It is a safepoint.
pub(crate) fn bury<B: Board>(kernel: &mut Kernel<B>) {
    let mut may_hold_monitors = false;
    with_own::<B>(|doomed| may_hold_monitors = doomed.may_hold_monitors);
    if may_hold_monitors {
        kernel.with_world_stopped(release_monitors);
    }
    let mut doomed = DOOMED.lock();
    doomed.retain(|it| it.record != cores::thread::<B>());
    ARE_ANY_DOOMED.store(!doomed.is_empty(), Relaxed);
}

/// Nothing lists a thread's thin locks, so it looks at every object.
fn release_monitors<B: Board>(kernel: &mut Kernel<B>) {
    let (me, machine, header) = (kernel.me(), &mut BoardMachine::<B>::new(), program().header);
    kernel.collect(machine);
    let Runtime { heap, monitors, scheduler, .. } = &mut **kernel;
    let of_image = [Section::ReadOnlyObjects, Section::WritableObjects].map(|it| header[it]);
    for objects in of_image.into_iter().chain([heap.old_space()]) {
        for_each_object(machine, objects, |machine, object| {
            let object = ObjectRef::at(object).expect("no space starts at zero");
            while monitors.exit(machine, scheduler, me, object).is_ok() {}
        });
    }
}

fn with_own<B: Board>(work: impl FnOnce(&mut Doomed)) -> Option<()> {
    DOOMED.lock().iter_mut().find(|it| it.record == cores::thread::<B>()).map(work)
}

fn stop_at_next_poll<B: Board>(record: Address) {
    let limit = record.field(offset_of!(ThreadRecord, stack_limit));
    BoardMachine::<B>::new().shared(limit).store(u32::MAX, Relaxed);
}
