//! The ways to end badly. Each prints its cause on standard error and sends an exit status.
//!
//! The state may be anything here, so nothing waits for the kernel's lock, and a fault in the report only cuts
//! the report short.

use crate::backtrace::{print_frames, print_method};
use crate::console::{self, print};
use crate::crash::{self, Fault};
use crate::machine::BoardMachine;
use crate::state::{PROGRAM, Program, entry_stub};
use crate::text::{Hex, Text};
use crate::{Board, cores, names};
use core::fmt::{self, Display};
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ibrik_arch::{Cause, Cpu, Trap};
use ibrik_image::frames::return_address_slot;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::frames::{Cursor, FrameTable, PointCache};
use ibrik_runtime_core::machine::Thrown;

/// What a shell reports of a JVM that has crashed.
const FAULT_STATUS: i32 = 134;
const ERROR_STATUS: i32 = 1;

pub(crate) fn refuse<B: Board>(cause: &dyn Display, remedy: &str) -> ! {
    let remedy = Text(remedy);
    print::<B>(format_args!("error: this firmware cannot run: {cause}\n  help: {remedy}\n"));
    console::exit::<B>(ERROR_STATUS, &[])
}

/// The library reports uncaught exceptions. This one came from the report, or from before it.
pub(crate) fn uncaught<B: Board>(Thrown(exception): Thrown) -> ! {
    let memory = BoardMachine::<B>::new();
    let class = names::class(&memory, memory.read(exception.address()));
    print::<B>(format_args!("Exception in thread \"main\" {class}\n"));
    console::exit::<B>(ERROR_STATUS, &[])
}

pub fn panic<B: Board>(info: &PanicInfo) -> ! {
    match B::IS_LEAN {
        true => die::<B>(format_args!("the kernel panicked; with --trace load it says why"), None),
        false => die::<B>(format_args!("the kernel {info}"), None),
    }
}

pub(crate) fn trap<B: Board>(trap: &Trap, cause: Cause) -> ! {
    let [pc, address, syndrome] = [trap.pc, trap.address, trap.syndrome].map(|it| Hex(it, 1));
    let cause: &dyn Display = match cause {
        Cause::Other(cause) => &Text(cause),
        _ => &format_args!("forbidden access to address {address}"),
    };
    die::<B>(format_args!("{cause} at pc {pc} (syndrome {syndrome})"), Some(trap))
}

fn die<B: Board>(cause: fmt::Arguments, trap: Option<&Trap>) -> ! {
    static IS_DYING: AtomicBool = AtomicBool::new(false);
    B::Cpu::mask_interrupts();
    console::exclusively::<B, _>(|| {
        if !IS_DYING.swap(true, Relaxed) {
            let record = crash::fault::<B>(cause);
            print::<B>(format_args!("ibrik: fatal: {cause}\n"));
            if let (Some(program), Some(thread)) = (PROGRAM.get(), cores::thread::<B>().non_null())
            {
                // Narrowed here, they are out of reach of the fault in cli/build/sign_extensions.rs.
                let trap = trap.map(|it| [it.pc, it.sp, it.return_address]);
                let trap = trap.map(|all| all.map(|it| Address(it as u32)));
                print_stack::<B>(program, thread, trap, record.as_ref());
            }
        }
        crash::restart_if_wanted::<B>();
        console::exit::<B>(FAULT_STATUS, &[])
    })
}

#[inline(never)]
fn print_stack<B: Board>(
    program: &Program,
    thread: Address,
    trap: Option<[Address; 3]>,
    record: Option<&Fault>,
) {
    let mut cache = PointCache::EMPTY;
    let frames = &mut FrameTable::new(program.header, entry_stub(), &mut cache);
    let cursor = Cursor::at_exit(&BoardMachine::<B>::new(), thread);
    if let Some(cursor) = cursor.or_else(|| leave_method::<B>(program, frames, trap?, record)) {
        record.inspect(|record| record.add_stack::<B>(frames, cursor));
        print_frames::<B>(frames, cursor, true);
    }
}

/// Prints the method that trapped between two points, and finds its caller.
fn leave_method<B: Board>(
    program: &Program,
    frames: &FrameTable,
    [pc, sp, link]: [Address; 3],
    record: Option<&Fault>,
) -> Option<Cursor> {
    let memory = &BoardMachine::<B>::new();
    let in_caller = frames.knows(memory, link).then(|| Cursor::new(sp, link));
    let is_java = |address| program.is_compiled_java(memory, address);
    // Stubs and leaves have no frame that Java knows of.
    let pc = match (is_java(pc), in_caller) {
        (true, _) => pc,
        (false, None) if is_java(link) => link,
        (false, _) => return in_caller,
    };
    let range_of = |address| program.tables_at(memory, address).0.range_at(memory, address);
    let (frame_bytes, method) = range_of(pc).map(|it| (it.frame_bytes(memory), it.method))?;
    record.inspect(|record| record.add_method::<B>(method));
    print_method::<B>(method, 0);

    // Nothing says whether the frame is pushed here. It is if the method has made a call, which has
    // changed the link, or if the slot has the link; otherwise the slot is the caller's.
    let has_called = in_caller.is_none() || range_of(link).is_some_and(|it| it.method == method);
    let saved = (frame_bytes != 0).then(|| memory.read(return_address_slot(sp)));
    let saved = saved.filter(|&saved| saved == link || has_called && frames.knows(memory, saved));
    saved.map(|saved| Cursor::new(sp + frame_bytes, saved)).or(in_caller)
}
