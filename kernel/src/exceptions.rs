//! Throwing from the kernel, and the two errors that are made when their resource has run out.
//!
//! Inside Rust an exception is a [`Thrown`] value. Only the outermost function of a service turns
//! one into a jump, with no lock held and nothing left to drop.

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, cores};
use core::mem::offset_of;
use ibrik_arch::Cpu;
use ibrik_image::kernel::Hook;
use ibrik_image::object::ObjectRef;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::frames::Cursor;
use ibrik_runtime_core::machine::{Machine, Thrown};
use ibrik_runtime_core::runtime::OutOfMemory;

/// Throws in the Java frame that called the kernel. It is a safepoint.
#[inline]
pub fn throw<B: Board>(Thrown(exception): Thrown) -> ! {
    let (mut machine, thread) = (BoardMachine::<B>::new(), cores::thread::<B>());
    let mut cursor = Cursor::at_exit(&machine, thread).expect("no Java called the kernel");
    let (mut kernel, mut exception) = (Kernel::<B>::lock(), exception.address());
    let landing = loop {
        match kernel.frames.unwind(&machine, &mut cursor) {
            Some(landing) => break landing,
            None => exception = kernel.give_way_holding(exception),
        }
    };
    drop(kernel);
    machine.write(thread.field(offset_of!(ThreadRecord, exit_frame)), Address::NULL);
    tell_debugger(landing.sp.0, B::Cpu::ISA.instruction_at(landing.pad).0);
    // SAFETY: the unwinder found the pad for that frame, and stopped before any Rust frame but those
    // of this service.
    unsafe { B::Cpu::land(landing.sp, landing.pad, exception, machine.context()) }
}

/// gdb watches a function of this name, so that a step that throws ends at the handler.
#[unsafe(export_name = "_Unwind_DebugHook")]
#[inline(never)]
extern "C" fn tell_debugger(frame: u32, handler: u32) {
    core::hint::black_box((frame, handler));
}

#[cold]
pub fn throw_from_hook<B: Board>(hook: Hook, arguments: [u32; 2]) -> ! {
    throw::<B>(BoardMachine::<B>::new().raise(hook, arguments))
}

#[inline(always)]
pub fn or_out_of_memory<B: Board, T>(result: Result<T, OutOfMemory>) -> T {
    result.unwrap_or_else(|OutOfMemory| throw_out_of_memory::<B>())
}

#[cold]
fn throw_out_of_memory<B: Board>() -> ! {
    let set_flag =
        |value| core::mem::replace(&mut Kernel::<B>::lock().thread().is_out_of_memory, value);
    if set_flag(true) {
        throw::<B>(spare_error());
    }
    let thrown = BoardMachine::<B>::new().raise(Hook::OutOfMemory, [0, 0]);
    set_flag(false);
    throw::<B>(thrown)
}

fn spare_error() -> Thrown {
    let error = ObjectRef::at(program().header.spare_out_of_memory_error);
    Thrown(error.expect("the image has no spare OutOfMemoryError"))
}

/// The lowest that Java's stack pointer may ordinarily be.
pub fn stack_floor<B: Board>(stack: Span) -> Address {
    stack.start + B::RESERVE.bytes()
}

/// Makes a `StackOverflowError`, with the floor lowered meanwhile. The floor is back before any
/// handler runs, so the error can be caught any number of times.
#[cold]
pub fn stack_overflow<B: Board>() -> Thrown {
    let (mut machine, floor) =
        (BoardMachine::<B>::new(), stack_floor::<B>(Kernel::<B>::lock().thread().stack));
    if machine.thread().stack_floor != floor {
        // The reserve ran out too. This error at least needs no stack.
        return spare_error();
    }
    set_floor::<B>(floor - B::RESERVE.overflow);
    let thrown = machine.raise(Hook::StackOverflow, [0, 0]);
    set_floor::<B>(floor);
    thrown
}

fn set_floor<B: Board>(floor: Address) {
    let field = cores::thread::<B>().field(offset_of!(ThreadRecord, stack_floor));
    BoardMachine::<B>::new().write(field, floor);
    cores::restore_limit::<B>();
    cores::remind::<B>();
}
