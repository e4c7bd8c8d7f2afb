//! The kernel's one lock, and what holding it allows: switching threads and stopping the world.
//!
//! A switch happens with the lock held, and the context that is resumed takes it over. So no other
//! core can pick a thread, or walk its stack, before its registers are saved.
//!
//! Interrupts stay enabled under the lock. No handler takes it, so a lone core has nobody to lock
//! out, and a core that waits for it must still answer [`cores::synchronize`].

use crate::exceptions::or_out_of_memory;
use crate::machine::BoardMachine;
use crate::{Board, cores, dump, heap_dump};
use core::hint::{assert_unchecked, black_box};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;
use ibrik_arch::{Clock, Cpu};
use ibrik_image::Address;
use ibrik_runtime_core::heap::Allocation;
use ibrik_runtime_core::runtime::{OutOfMemory, Runtime};
use ibrik_runtime_core::scheduler::{MAX_CORES, Scheduler, Slot, Thread};
use spin::Once;
use spin::mutex::SpinMutex;

static RUNTIME: Once<SpinMutex<Runtime>> = Once::new();

pub fn install(make: impl FnOnce() -> Runtime) {
    RUNTIME.call_once(|| SpinMutex::new(make()));
}

#[inline(always)]
fn mutex() -> &'static SpinMutex<Runtime> {
    // SAFETY: booting installs the runtime before it starts a thread or a core, or takes the lock.
    unsafe { RUNTIME.get_unchecked() }
}

/// Proof that this core holds the lock. Dropping it delivers the scheduler's kicks. It is never
/// held while Java runs.
pub struct Kernel<B: Board>(PhantomData<B>);

impl<B: Board> Kernel<B> {
    #[inline(always)]
    pub fn lock() -> Self {
        Self::acquire();
        Kernel(PhantomData)
    }

    /// # Safety
    /// The caller is a new context, which a switch has just resumed.
    pub unsafe fn inherit() -> Self {
        cores::remind::<B>();
        Kernel(PhantomData)
    }

    #[inline(always)]
    fn acquire() {
        while !B::Cpu::IS_UNIPROCESSOR && mutex().try_lock().map(core::mem::forget).is_none() {
            B::Cpu::relax();
        }
    }

    #[inline(always)]
    fn release(&mut self) {
        deliver_kicks::<B>(&mut self.scheduler);
        if !B::Cpu::IS_UNIPROCESSOR {
            // SAFETY: this core holds the lock, and its guard was forgotten.
            unsafe { mutex().force_unlock() }
        }
    }

    /// The thread that has called the kernel.
    #[inline(always)]
    pub fn me(&self) -> Slot {
        self.scheduler.running(cores::number::<B>()).expect("an idle core has no thread")
    }

    pub fn thread(&mut self) -> &mut Thread {
        let me = self.me();
        &mut self.scheduler[me]
    }

    /// Runs whatever should run on this core, and returns when that is the caller again. With
    /// `give_way`, threads of the caller's priority go first. It is a safepoint.
    #[inline(always)]
    pub fn schedule(&mut self, give_way: bool) {
        if let Some((save, context)) = choose_context::<B>(black_box(&mut self.scheduler), give_way)
        {
            // SAFETY: the scheduler gives a thread to one core at a time, and only after it has
            // left its last one, which it did under the lock.
            unsafe { B::Cpu::switch_context(save.as_ptr(), context) };
            cores::remind::<B>();
        }
    }

    /// Lets a more urgent thread that the caller has woken run at once. It is a safepoint.
    #[inline(always)]
    pub fn leave(mut self) {
        if self.scheduler.is_kicked(cores::number::<B>()) {
            self.schedule(false);
        }
    }

    /// What a long service does between its steps in place of a poll. It is a safepoint, and
    /// returns where `object` is now.
    #[inline(always)]
    pub fn give_way_holding(&mut self, object: Address) -> Address {
        match cores::has_request::<B>() {
            true => self.give_way(Allocation::finished(object)).object,
            false => object,
        }
    }

    /// Attends to a request. A collection that comes meanwhile finishes `held`, and may move it.
    #[cold]
    #[inline(never)]
    pub fn give_way(&mut self, held: Allocation) -> Allocation {
        self.thread().held = Some(held);
        cores::attend(self);
        self.thread().held.take().expect("only its thread takes it")
    }

    /// Schedules, for a thread that is blocked by another one.
    pub fn wait_for_holder(&mut self) {
        let me = self.me();
        if self.is_deadlocked(&BoardMachine::<B>::new(), me) {
            dump::deadlock::<B>(self, me);
        }
        self.schedule(false);
    }

    /// Runs `work` while no other core runs a thread. It is a safepoint. An idle core may call it
    /// only if the world is not already stopping.
    #[cold]
    pub fn with_world_stopped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if MAX_CORES == 1 {
            return work(self);
        }
        while self.scheduler.is_stopping() {
            self.schedule(false);
        }
        let core = cores::number::<B>();
        self.scheduler.stop_world(core);
        while !self.scheduler.is_alone(core) {
            let interrupts = cores::interrupts(core);
            self.release();
            cores::wait_unless::<B>(|| cores::interrupts(core) != interrupts);
            Self::acquire();
        }
        let result = work(self);
        self.scheduler.start_world();
        result
    }
}

#[inline(always)]
fn deliver_kicks<B: Board>(scheduler: &mut Scheduler) {
    if let kicks @ 1.. = scheduler.take_kicks() {
        cores::kick::<B>(kicks);
    }
}

/// If this core should switch: where to save its context, and the one to resume.
///
/// It is out of line, and is not told that `scheduler` is a static. So the compiler knows that no
/// store to a thread changes it, and does not load its fields again and again.
#[inline(never)]
fn choose_context<B: Board>(
    scheduler: &mut Scheduler,
    give_way: bool,
) -> Option<(NonNull<Address>, Address)> {
    if B::Cpu::IS_UNIPROCESSOR {
        // SAFETY: no other core starts, and one that has stopped the world does not schedule.
        unsafe { assert_unchecked(scheduler.core_count() == 1 && !scheduler.is_stopping()) };
    }
    let core = cores::number::<B>();
    let previous = scheduler.running(core);
    let next = scheduler.schedule(core, give_way, || B::clock().now());
    let switch = (next != previous).then(|| hand_over(scheduler, core, previous, next));
    if !B::Cpu::IS_UNIPROCESSOR {
        deliver_kicks::<B>(scheduler);
    }
    cores::set_alarm::<B>(core, scheduler.alarm(core));
    switch
}

#[inline(always)]
fn hand_over(
    scheduler: &mut Scheduler,
    core: usize,
    previous: Option<Slot>,
    next: Option<Slot>,
) -> (NonNull<Address>, Address) {
    let idle = cores::idle_context(core);
    // SAFETY: the lock guards the idle context too.
    let (context, record) = next.map_or_else(
        || (unsafe { idle.read() }, Address::NULL),
        |next| (scheduler[next].context, scheduler[next].record),
    );
    cores::set_thread(core, record);
    (previous.map_or(idle, |previous| (&mut scheduler[previous].context).into()), context)
}

impl<B: Board> Drop for Kernel<B> {
    #[inline(always)]
    fn drop(&mut self) {
        self.release();
    }
}

impl<B: Board> Deref for Kernel<B> {
    type Target = Runtime;
    #[inline(always)]
    fn deref(&self) -> &Runtime {
        // SAFETY: the lock is held. Whatever passes it on takes `&mut self`, so no borrow survives.
        unsafe { &*mutex().as_mut_ptr() }
    }
}

impl<B: Board> DerefMut for Kernel<B> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Runtime {
        // SAFETY: as above.
        unsafe { &mut *mutex().as_mut_ptr() }
    }
}

/// Makes an object, if need be with the world stopped, or throws.
#[inline(always)]
pub fn allocate<B: Board, T>(
    make: impl Fn(&mut Runtime, &mut BoardMachine<B>, Slot) -> Result<T, OutOfMemory>,
) -> T {
    let (mut kernel, machine) = (Kernel::<B>::lock(), &mut BoardMachine::<B>::new());
    let me = kernel.me();
    let mut object = make(&mut kernel, machine, me);
    if object.is_err() && !kernel.scheduler.is_alone(cores::number::<B>()) {
        object = kernel.with_world_stopped(|runtime| make(runtime, machine, me));
    }
    if object.is_err() {
        heap_dump::on_out_of_memory(&mut kernel);
    }
    // No collection can move it before Java has it: this core will not idle until then.
    drop(kernel);
    or_out_of_memory::<B, _>(object)
}
