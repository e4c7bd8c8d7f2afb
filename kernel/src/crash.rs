//! Keeps a crash [`Recorder`] up to date, in the last page of RAM, once the program has asked for it.
//!
//! Only the kernel that has drivers sets that page aside; in the other, all of this folds away. Each
//! change is written back from the caches, which a reset may empty. The recorder's lock is taken
//! with interrupts masked, and only the allocator's comes after it.

use crate::drivers::Drivers;
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::wire::Wire;
use crate::{Board, Uart, cores};
use alloc::vec::Vec;
use core::fmt;
use core::sync::atomic::{AtomicBool, AtomicU8, Ordering::Relaxed};
use ibrik_arch::{Clock, Cpu};
use ibrik_devices::Operation;
use ibrik_devices::channels::CacheLine;
use ibrik_devices::crash::{Cause, MOST_FRAMES, Recorder};
use ibrik_image::{Address, PAGE_BYTES};
use ibrik_runtime_core::frames::{Cursor, FrameTable};
use spin::Mutex;

const OFF: u8 = 0;
const HALTS: u8 = 1;
const RESTARTS: u8 = 2;

/// A fault may have come while its own core held the lock, so nobody waits for that for ever.
const LOCK_ATTEMPTS: u32 = 1 << 20;

static MODE: AtomicU8 = AtomicU8::new(OFF);
static RECORDER: Mutex<Option<&'static mut Recorder>> = Mutex::new(None);

/// Where the memory that is left to the program ends.
#[inline(always)]
pub(crate) fn usable_end<B: Board>(ram_end: Address) -> Address {
    const { assert!(size_of::<Recorder>() <= PAGE_BYTES as usize) };
    match B::Drivers::ARE_PRESENT {
        true => Address((ram_end.0 & !(PAGE_BYTES - 1)) - PAGE_BYTES),
        false => ram_end,
    }
}

/// # Safety
/// It is called once, with what [`usable_end`] gave, which is above all that the plan uses.
#[inline(always)]
pub(crate) unsafe fn adopt<B: Board>(page: Address) {
    if B::Drivers::ARE_PRESENT {
        // SAFETY: the page is aligned RAM that nothing else uses, and any bytes are a `Recorder`.
        *RECORDER.lock() = Some(unsafe { &mut *BoardMachine::<B>::pointer(page) });
    }
}

#[inline(always)]
fn is_on<B: Board>() -> bool {
    B::Drivers::ARE_PRESENT && MODE.load(Relaxed) != OFF
}

fn with_recorder<B: Board, T>(work: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
    B::Cpu::without_interrupts(|| {
        let mut guard = (0..LOCK_ATTEMPTS).find_map(|_| RECORDER.try_lock())?;
        let recorder = guard.as_deref_mut()?;
        let result = work(recorder);
        let lines: &[CacheLine] = bytemuck::cast_slice(bytemuck::bytes_of(recorder));
        lines.iter().for_each(B::Drivers::write_back);
        Some(result)
    })
}

#[inline(always)]
fn before_any_crash<B: Board>(work: impl FnOnce(&mut Recorder)) -> bool {
    let unless_crashed = |it: &mut Recorder| (!it.has_crashed()).then(|| work(it));
    is_on::<B>() && with_recorder::<B, _>(unless_crashed).flatten().is_some()
}

fn uptime_ms<B: Board>() -> u64 {
    B::clock().now() / 1_000_000
}

/// The last boot's record until [`start`], and from then on this one's.
pub(crate) fn export<B: Board>() -> Option<Vec<u8>> {
    with_recorder::<B, _>(|recorder| recorder.export())?
}

/// Drops the last boot's record.
pub(crate) fn forget<B: Board>() {
    if !is_on::<B>() {
        with_recorder::<B, _>(|recorder| recorder.start(program().header.identity.build_id));
    }
}

pub(crate) fn start<B: Board>(restarts: bool) {
    forget::<B>();
    MODE.store(if restarts { RESTARTS } else { HALTS }, Relaxed);
}

#[inline(always)]
pub(crate) fn log<B: Board>(bytes: &[u8]) {
    before_any_crash::<B>(|recorder| recorder.log(bytes));
}

/// The reset that may follow is no watchdog's.
#[inline(always)]
pub(crate) fn expect_reset<B: Board>() {
    before_any_crash::<B>(|recorder| recorder.blame(None, 0));
}

/// Follows an operation that has succeeded. While a watchdog runs, a reset is put down to it.
pub(crate) fn follow<B: Board>(operation: Operation) {
    static IS_RUNNING: AtomicBool = AtomicBool::new(false);
    match operation {
        Operation::WatchdogStart => IS_RUNNING.store(true, Relaxed),
        Operation::WatchdogFeed => {}
        Operation::WatchdogStop => {
            IS_RUNNING.store(false, Relaxed);
            return expect_reset::<B>();
        }
        _ => return,
    }
    if is_on::<B>() && IS_RUNNING.load(Relaxed) {
        let cursor = Cursor::at_exit(&BoardMachine::<B>::new(), cores::thread::<B>());
        let stack = cursor.map(|cursor| positions::<B>(&mut Kernel::<B>::lock().frames, cursor));
        before_any_crash::<B>(|recorder| {
            recorder.blame(Some(Cause::Watchdog), uptime_ms::<B>());
            recorder.set_stack(stack.into_iter().flatten(), 0);
        });
    }
}

/// `positions` are little-endian words.
pub(crate) fn uncaught<B: Board>(positions: &[u8], skipped: u32, message: &[u8]) {
    before_any_crash::<B>(|recorder| {
        recorder.blame(Some(Cause::UncaughtException), uptime_ms::<B>());
        let positions = positions.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        recorder.set_stack(positions, skipped);
        recorder.add_to_message(message);
    });
}

/// The right to add a stack to the record of a fault.
pub(crate) struct Fault(());

#[inline(always)]
pub(crate) fn fault<B: Board>(cause: fmt::Arguments) -> Option<Fault> {
    let is_first = before_any_crash::<B>(|recorder| {
        recorder.blame(Some(Cause::KernelFault), uptime_ms::<B>());
        _ = fmt::write(recorder, cause);
    });
    is_first.then_some(Fault(()))
}

impl Fault {
    #[inline(always)]
    pub fn add_method<B: Board>(&self, method: Address) {
        if B::Drivers::ARE_PRESENT {
            with_recorder::<B, _>(|recorder| recorder.set_method(method.0));
        }
    }

    #[inline(always)]
    pub fn add_stack<B: Board>(&self, frames: &mut FrameTable, cursor: Cursor) {
        if B::Drivers::ARE_PRESENT {
            let stack = positions::<B>(frames, cursor);
            with_recorder::<B, _>(|recorder| recorder.set_stack(stack, 0));
        }
    }
}

/// Walks the stack now, so that nothing can fault while the recorder is locked.
fn positions<B: Board>(
    frames: &mut FrameTable,
    mut cursor: Cursor,
) -> impl Iterator<Item = u32> + use<B> {
    let (memory, mut found) = (&BoardMachine::<B>::new(), [0; MOST_FRAMES]);
    let walk = core::iter::from_fn(|| frames.next(memory, &mut cursor));
    let count = found.iter_mut().zip(walk).map(|(place, frame)| *place = frame.position.0).count();
    found.into_iter().take(count)
}

/// It returns if the program has not asked for a restart.
#[inline(always)]
pub(crate) fn restart_if_wanted<B: Board>() {
    if B::Drivers::ARE_PRESENT && MODE.load(Relaxed) == RESTARTS {
        Wire::<B>::new().flush();
        B::reset();
    }
}
