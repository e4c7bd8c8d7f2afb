//! The Rust half of each [`Stub`](ibrik_image::kernel::Stub). The assembly has saved the registers
//! and recorded the exit frame. A result is a register's full width.

use crate::exceptions::{self, throw, throw_from_hook};
use crate::lock::{Kernel, allocate};
use crate::machine::BoardMachine;
use crate::{Board, cores};
use ibrik_arch::Cpu;
use ibrik_image::kernel::Hook;
use ibrik_image::thread::ExitFrame;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::inline_cache::IncompatibleReceiver;

pub fn poll<B: Board>() {
    // The limit goes back before requests are read, so one that comes meanwhile sets it again.
    cores::restore_limit::<B>();
    if cores::has_request::<B>() {
        cores::attend(&mut Kernel::<B>::lock());
    }
    let machine = BoardMachine::<B>::new();
    let thread = machine.thread();
    if machine.read::<ExitFrame>(thread.exit_frame).sp <= thread.stack_floor {
        stack_overflow::<B>();
    }
    #[cfg(feature = "open-world")]
    crate::open::doom::poll::<B>().unwrap_or_else(|thrown| throw::<B>(thrown));
}

pub fn stack_overflow<B: Board>() -> ! {
    throw::<B>(exceptions::stack_overflow::<B>())
}

pub fn new_object<B: Board>(class: u32) -> u64 {
    let object =
        allocate::<B, _>(|runtime, machine, me| runtime.new_object(machine, me, Address(class)));
    B::Cpu::ISA.widen(object)
}

pub fn new_array<B: Board>(class: u32, length: i32) -> u64 {
    if length < 0 {
        throw_from_hook::<B>(Hook::NegativeArraySize, [length as u32, 0]);
    }
    let mut array = allocate::<B, _>(|runtime, machine, me| {
        runtime.begin_array(machine, me, Address(class), length as u32)
    });
    // No collection can start while this core runs a thread, so zeroing needs no lock.
    while !array.is_finished() {
        if cores::has_request::<B>() {
            array = Kernel::<B>::lock().give_way(array);
        } else {
            array.zero_strip(&mut BoardMachine::<B>::new());
        }
    }
    B::Cpu::ISA.widen(array.object)
}

/// Returns the method to go on to. Unless it throws, nothing moves: no stack map names the
/// arguments.
pub fn cache_miss<B: Board>(receiver: u32) -> u64 {
    if receiver == 0 {
        throw_from_hook::<B>(Hook::NullPointer, [0, 0]);
    }
    let machine = &mut BoardMachine::<B>::new();
    let site = machine.read::<ExitFrame>(machine.thread().exit_frame).return_address;
    let class = machine.read(Address(receiver));
    let found = Kernel::<B>::lock().caches.miss(machine, site, class);
    match found {
        Ok(method) => B::Cpu::ISA.widen(method),
        Err(IncompatibleReceiver(interface)) => {
            throw_from_hook::<B>(Hook::IncompatibleReceiver, [receiver, interface.0])
        }
    }
}
