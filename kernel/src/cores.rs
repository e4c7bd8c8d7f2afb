//! What each core knows without the lock, and how an interrupt reaches the scheduler.
//!
//! Every interrupt, whether from the timer, the console or another core, only leaves a *request*
//! and raises the running thread's stack limit. The thread's next poll, or the idle loop, then
//! takes the lock and [`attend`]s to all that there is. Only a core and its own handlers use its
//! request, so compiler fences order it.

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::wide::Wide;
use crate::{Board, console, drivers, dump, kernel_heap, trial};
use core::mem::offset_of;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::*, compiler_fence};
use ibrik_arch::{Clock, Cpu, TRAP_STACK_BYTES};
use ibrik_image::Address;
use ibrik_image::thread::ThreadRecord;
use ibrik_runtime_core::IS_MICROCONTROLLER;
use ibrik_runtime_core::runtime::OutOfMemory;
use ibrik_runtime_core::scheduler::MAX_CORES;

/// No deadline is this early, so the timer is set again.
const ALARM_UNKNOWN: u64 = 0;

/// One to a cache line. Debuggers and the sampler read the first field.
#[repr(C)]
#[cfg_attr(target_pointer_width = "64", repr(align(64)))]
struct Core {
    /// The record of the running thread; null while idle. Written under the lock.
    thread: AtomicU32,
    idle_context: AtomicU32,
    has_request: AtomicBool,
    interrupts: AtomicU32,
    /// What the timer is set to.
    alarm: Wide,
}

#[unsafe(export_name = "IBRIK_CORES")]
static CORES: [Core; MAX_CORES] = [const {
    Core {
        thread: AtomicU32::new(0),
        idle_context: AtomicU32::new(0),
        has_request: AtomicBool::new(false),
        interrupts: AtomicU32::new(0),
        alarm: Wide::new(ALARM_UNKNOWN),
    }
}; _];

/// It changes whenever the caller may have scheduled.
#[inline(always)]
#[allow(clippy::modulo_one, reason = "a microcontroller has one core")]
pub(crate) fn number<B: Board>() -> usize {
    B::Cpu::core_number() % MAX_CORES
}

#[inline(always)]
fn this<B: Board>() -> &'static Core {
    &CORES[number::<B>()]
}

/// The record of the running thread.
#[inline(always)]
pub(crate) fn thread<B: Board>() -> Address {
    Address(this::<B>().thread.load(Relaxed))
}

#[inline(always)]
pub(crate) fn set_thread(core: usize, record: Address) {
    CORES[core].thread.store(record.0, Relaxed);
}

#[inline(always)]
pub(crate) fn idle_context(core: usize) -> NonNull<Address> {
    NonNull::from(&CORES[core].idle_context).cast()
}

#[inline(always)]
pub(crate) fn set_alarm<B: Board>(core: usize, deadline: u64) {
    if CORES[core].alarm.get() != deadline {
        move_alarm::<B>(core, deadline);
    }
}

#[cold]
#[inline(never)]
fn move_alarm<B: Board>(core: usize, deadline: u64) {
    CORES[core].alarm.set(deadline);
    B::clock().set_alarm(deadline.min(trial::deadline()));
}

/// How many interrupts the core has taken. It wraps.
pub(crate) fn interrupts(core: usize) -> u32 {
    CORES[core].interrupts.load(Acquire)
}

/// Ends every interrupt handler.
pub(crate) fn interrupted<B: Board>() {
    this::<B>().interrupts.fetch_add(1, Release);
    request::<B>();
}

fn request<B: Board>() {
    this::<B>().has_request.store(true, Relaxed);
    remind::<B>();
}

#[inline(always)]
pub(crate) fn has_request<B: Board>() -> bool {
    compiler_fence(SeqCst);
    this::<B>().has_request.load(Relaxed)
}

/// If there is a request, makes the running thread stop at its next poll.
#[inline(always)]
pub(crate) fn remind<B: Board>() {
    if has_request::<B>() && !thread::<B>().is_null() {
        set_limit::<B>(u32::MAX);
    }
}

pub(crate) fn restore_limit<B: Board>() {
    set_limit::<B>(BoardMachine::<B>::new().thread().stack_floor.0);
}

#[inline(always)]
fn set_limit<B: Board>(limit: u32) {
    let field = thread::<B>().field(offset_of!(ThreadRecord, stack_limit));
    BoardMachine::<B>::new().shared(field).store(limit, Relaxed);
}

/// Makes the cores whose bits are set attend.
#[cold]
pub(crate) fn kick<B: Board>(cores: u32) {
    let own = 1 << number::<B>();
    if cores & own != 0 {
        request::<B>();
    }
    if cores & !own != 0 {
        B::interrupt_cores(cores & !own);
    }
}

/// Does all that a request may stand for. It is a safepoint.
pub(crate) fn attend<B: Board>(kernel: &mut Kernel<B>) {
    this::<B>().has_request.store(false, Relaxed);
    this::<B>().alarm.set(ALARM_UNKNOWN);
    compiler_fence(SeqCst);
    if console::take_new_input() {
        kernel.scheduler.wake_readers();
    }
    drivers::attend(kernel);
    #[cfg(feature = "open-world")]
    crate::open::requests::attend(kernel);
    // A request for a dump is kept while the world stops: starting it kicks every core.
    if !kernel.scheduler.is_stopping() && console::take_dump_request() {
        kernel.with_world_stopped(|kernel| dump::all_threads::<B>(kernel));
    }
    let now = B::clock().now();
    if !IS_MICROCONTROLLER && now >= trial::deadline() {
        trial::expire::<B>();
    }
    let is_slice_over = kernel.scheduler.tick(number::<B>(), now);
    kernel.schedule(is_slice_over);
}

/// Sleeps until an interrupt, unless what that would bring about `has_happened`.
pub(crate) fn wait_unless<B: Board>(has_happened: impl FnOnce() -> bool) {
    B::Cpu::without_interrupts(|| {
        if !has_happened() {
            B::Cpu::wait_for_interrupt();
        }
    });
}

/// Returns once every core has discarded the instructions that it had fetched ahead, as returning
/// from an interrupt does. The caller holds the lock, so an idle core stays idle, and does it itself.
pub(crate) fn synchronize<B: Board>() {
    B::Cpu::synchronize();
    for core in (0..MAX_CORES).filter(|&core| core != number::<B>()) {
        if CORES[core].thread.load(Relaxed) != 0 {
            let before = interrupts(core);
            B::interrupt_cores(1 << core);
            while interrupts(core) == before {
                B::Cpu::relax();
            }
        }
    }
}

/// Makes the other cores that run a thread wait for the lock, which the caller never gives back.
pub(crate) fn stop_others<B: Board>() {
    let is_busy = |&core: &usize| core != number::<B>() && CORES[core].thread.load(Relaxed) != 0;
    kick::<B>((0..MAX_CORES).filter(is_busy).map(|core| 1 << core).sum());
}

/// Gives the booting core its idle context, and starts others until there are `count` or no more.
pub(crate) fn start<B: Board>(kernel: &mut Kernel<B>, count: u32) -> Result<(), OutOfMemory> {
    let stack = kernel_heap::allocate_stack(B::RESERVE.idle)?;
    // SAFETY: the stack is new.
    let context = unsafe { B::Cpu::new_context(stack.end(), begin_idling::<B>) };
    CORES[0].idle_context.store(context.0, Relaxed);
    for core in 1..MAX_CORES.min(count as usize) {
        let stack = kernel_heap::allocate_stack(TRAP_STACK_BYTES + B::RESERVE.idle)?;
        // SAFETY: each core is started once, on a new stack.
        if !unsafe { B::start_core(core, stack.end()) } {
            break;
        }
        kernel.scheduler.add_core();
    }
    Ok(())
}

/// The first Rust on a further core.
pub fn start_core<B: Board>() -> ! {
    B::join_core();
    B::Cpu::enable_interrupts();
    idle(Kernel::<B>::lock())
}

extern "C" fn begin_idling<B: Board>() -> ! {
    // SAFETY: this is a context's entry.
    idle(unsafe { Kernel::<B>::inherit() })
}

fn idle<B: Board>(mut kernel: Kernel<B>) -> ! {
    loop {
        B::Cpu::synchronize();
        attend(&mut kernel);
        if let Some(nap) = B::INPUT_NAP_NS.filter(|_| kernel.scheduler.has_readers()) {
            let core = number::<B>();
            set_alarm::<B>(core, kernel.scheduler.alarm(core).min(B::clock().now() + nap));
        }
        drop(kernel);
        wait_unless::<B>(has_request::<B>);
        kernel = Kernel::lock();
    }
}
