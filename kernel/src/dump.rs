//! Thread dumps and deadlock reports, on standard error.

use crate::backtrace::print_frames;
use crate::console::{self, print};
use crate::machine::BoardMachine;
use crate::text::{Decimal, Hex, Text};
use crate::{Board, names};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use ibrik_image::class::InitRecord;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::frames::Cursor;
use ibrik_runtime_core::runtime::Runtime;
use ibrik_runtime_core::scheduler::{Blocker, Slot, State};

/// The world is stopped.
#[cold]
pub fn all_threads<B: Board>(runtime: &mut Runtime) {
    static DUMPS: AtomicU32 = AtomicU32::new(0);
    console::exclusively::<B, _>(|| {
        print::<B>(format_args!("Thread dump:\n"));
        for index in 0.. {
            let Some((thread, _)) = runtime.scheduler.threads().nth(index) else { break };
            print_thread::<B>(runtime, thread);
        }
        // It tells the host that the dump is whole.
        console::statistic::<B>("thread_dumps", u64::from(DUMPS.fetch_add(1, Relaxed)) + 1);
    });
}

/// `first` has just closed a cycle, so none of its threads will run again.
#[cold]
pub fn deadlock<B: Board>(runtime: &mut Runtime, first: Slot) {
    console::exclusively::<B, _>(|| {
        print::<B>(format_args!("ibrik: deadlock: these threads wait for each other\n"));
        let mut next = Some(first);
        while let Some(thread) = next {
            print_thread::<B>(runtime, thread);
            next = runtime.holder(&BoardMachine::<B>::new(), thread).filter(|&next| next != first);
        }
    });
}

fn print_thread<B: Board>(runtime: &mut Runtime, slot: Slot) {
    let (memory, thread) = (&BoardMachine::<B>::new(), &runtime.scheduler[slot]);
    let (name, base, priority) = (names::thread(thread), thread.base_priority(), thread.priority());
    print::<B>(format_args!("\"{name}\", priority {}", Decimal(base.into())));
    if priority != base {
        print::<B>(format_args!(" raised to {}", Decimal(priority.into())));
    }
    let say = |text: &str| print::<B>(format_args!(": {}", Text(text)));
    let say_of_monitor = |text, monitor| {
        let object = runtime.monitors.describe(monitor).0.map_or(Address::NULL, |it| it.address());
        let class = names::class(memory, memory.read(object));
        print::<B>(format_args!(": {} a {class} at {}", Text(text), Hex(object.0.into(), 8)));
    };
    match thread.state() {
        State::Ready | State::Running | State::Ended => say("runnable"),
        State::Blocked(Blocker::Park) => say("parked"),
        State::Blocked(Blocker::Sleep) => say("sleeping"),
        State::Blocked(Blocker::Input) => say("reading standard input"),
        State::Blocked(Blocker::Notification(monitor)) => say_of_monitor("waiting on", monitor),
        State::Blocked(Blocker::Monitor(monitor)) => say_of_monitor("waiting to lock", monitor),
        State::Blocked(Blocker::Initializer(record)) => {
            let class = names::class(memory, memory.read::<InitRecord>(record).class);
            print::<B>(format_args!(": waiting for the initialization of {class}"));
        }
    }
    match runtime.holder(memory, slot).map(|holder| names::thread(&runtime.scheduler[holder])) {
        Some(holder) => print::<B>(format_args!(", held by \"{holder}\"\n")),
        None => print::<B>(format_args!("\n")),
    }
    if let Some(cursor) = Cursor::at_exit(memory, thread.record) {
        print_frames::<B>(&mut runtime.frames, cursor, false);
    }
}
