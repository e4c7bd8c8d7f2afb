//! Threads, and waits that involve no monitor.

use super::{deadline, result};
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::{Board, threads};
use embedded_hal::delay::DelayNs;
use ibrik_arch::Cpu;
use ibrik_image::Memory;
use ibrik_image::object::{LENGTH_OFFSET, ObjectRef};
use ibrik_runtime_core::runtime::Runtime;
use ibrik_runtime_core::scheduler::{Blocker, Name, State, ThreadId};

/// A shorter sleep is over before two thread switches would be.
const SHORTEST_BLOCKING_SLEEP_NS: i64 = 1000;

/// `java.lang.Thread.State`, by ordinal.
enum JavaState {
    Runnable = 1,
    Blocked,
    Waiting,
    TimedWaiting,
    Terminated,
}

pub extern "C" fn start_thread<B: Board>(
    thread: ObjectRef,
    stack_bytes: u32,
    priority: u32,
) -> u64 {
    let mut kernel = Kernel::<B>::lock();
    let started = threads::start(&mut kernel, thread.address(), stack_bytes, priority as u8);
    let id = started.map_or(0, |slot| kernel.scheduler[slot].id.0);
    kernel.leave();
    result::<B>(id)
}

pub extern "C" fn current_thread_id<B: Board>() -> u64 {
    result::<B>(Kernel::<B>::lock().thread().id.0)
}

pub extern "C" fn name_thread<B: Board>(id: ThreadId, utf8: ObjectRef) {
    let (mut kernel, machine) = (Kernel::<B>::lock(), BoardMachine::<B>::new());
    if let Some(thread) = kernel.scheduler.find(id) {
        let bytes = super::byte_range(utf8, 0, machine.read(utf8.address() + LENGTH_OFFSET));
        kernel.scheduler[thread].name = Name::new(machine.bytes(bytes));
    }
}

pub extern "C" fn set_priority<B: Board>(id: ThreadId, priority: u32) {
    let mut kernel = Kernel::<B>::lock();
    let Runtime { monitors, scheduler, .. } = &mut *kernel;
    if let Some(thread) = scheduler.find(id) {
        monitors.set_base_priority(scheduler, thread, priority as u8);
    }
    kernel.leave();
}

pub extern "C" fn yield_thread<B: Board>() {
    Kernel::<B>::lock().schedule(true);
    // A thread that yields is most likely waiting for one on another core.
    B::Cpu::relax();
}

pub extern "C" fn thread_state<B: Board>(id: ThreadId) -> u64 {
    let kernel = Kernel::<B>::lock();
    let Some(thread) = kernel.scheduler.find(id).map(|slot| &kernel.scheduler[slot]) else {
        return JavaState::Terminated as u64;
    };
    let state = match thread.state() {
        State::Blocked(Blocker::Monitor(_)) => JavaState::Blocked,
        State::Blocked(Blocker::Sleep) => JavaState::TimedWaiting,
        State::Blocked(_) if thread.has_deadline() => JavaState::TimedWaiting,
        State::Blocked(Blocker::Park | Blocker::Notification(_)) => JavaState::Waiting,
        // HotSpot too calls a thread runnable that waits for input or for an initializer.
        _ => JavaState::Runnable,
    };
    state as u64
}

pub extern "C" fn cores<B: Board>() -> u64 {
    Kernel::<B>::lock().scheduler.core_count() as u64
}

pub extern "C" fn sleep<B: Board>(nanoseconds: i64) {
    match nanoseconds {
        ..SHORTEST_BLOCKING_SLEEP_NS => B::clock().delay_ns(nanoseconds.max(0) as u32),
        _ => block::<B>(Blocker::Sleep, nanoseconds),
    }
}

pub extern "C" fn park<B: Board>(nanoseconds: i64) {
    if nanoseconds > 0 {
        return block::<B>(Blocker::Park, nanoseconds);
    }
    let mut kernel = Kernel::<B>::lock();
    let me = kernel.me();
    kernel.scheduler.clear_permit(me);
}

#[inline(always)]
fn block<B: Board>(blocker: Blocker, nanoseconds: i64) {
    let (deadline, mut kernel) = (deadline::<B>(nanoseconds), Kernel::<B>::lock());
    let me = kernel.me();
    kernel.scheduler.block(me, blocker, deadline);
    kernel.schedule(false);
}

pub extern "C" fn unpark<B: Board>(id: ThreadId) {
    let mut kernel = Kernel::<B>::lock();
    kernel.scheduler.unpark(id);
    kernel.leave();
}

pub extern "C" fn interrupt<B: Board>(id: ThreadId) {
    let mut kernel = Kernel::<B>::lock();
    kernel.scheduler.interrupt(id);
    kernel.leave();
}

pub extern "C" fn clear_interrupt<B: Board>() {
    let mut kernel = Kernel::<B>::lock();
    let me = kernel.me();
    kernel.scheduler.clear_interrupt(me);
}
