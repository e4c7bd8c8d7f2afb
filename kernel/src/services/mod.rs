//! Each [`Service`](ibrik_image::kernel::Service) that enters through the exit stub.
//!
//! The library has checked the arguments: references are not null, and ranges lie in their arrays.
//! A result is a register's full width, since C leaves the upper half of a narrow one undefined.
//! A reference stays valid until the service collects or schedules: until then this core is not
//! idle, so no other can stop the world.

mod devices;
mod keeping;
mod memory;
mod monitors;
pub mod natives;
#[cfg(feature = "open-world")]
mod open_world;
mod threads;
mod traces;
mod trial;

pub use {devices::*, memory::*, monitors::*, threads::*, traces::*, trial::*};

use crate::exceptions::{or_out_of_memory, throw};
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::{BOOT_NS, program};
use crate::{Board, console, crash, kernel_heap, storage};
use ibrik_arch::{Clock, Cpu};
use ibrik_image::header::Section;
use ibrik_image::object::{ObjectRef, elements_offset};
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::machine::Thrown;
use ibrik_runtime_core::scheduler::{Blocker, NEVER};

const STANDARD_ERROR: i32 = 2;
const PROFILE: i32 = 3;

/// An `int` or a reference, as a register holds it.
fn result<B: Board>(value: u32) -> u64 {
    B::Cpu::ISA.widen(Address(value))
}

fn byte_range(array: ObjectRef, offset: u32, length: u32) -> Span {
    Span::new(array.address() + elements_offset(0) + offset, length)
}

#[inline(always)]
fn deadline<B: Board>(nanoseconds: i64) -> u64 {
    match nanoseconds {
        i64::MAX => NEVER,
        _ => B::clock().now() + nanoseconds.max(1) as u64,
    }
}

pub extern "C" fn unwind<B: Board>(exception: ObjectRef) -> ! {
    throw::<B>(Thrown(exception))
}

pub extern "C" fn initialize<B: Board>(record: Address) {
    let (machine, thread) = (&mut BoardMachine::<B>::new(), crate::cores::thread::<B>());
    if let Err(thrown) = ibrik_runtime_core::initialize::initialize(machine, thread, record) {
        throw::<B>(thrown);
    }
}

pub extern "C" fn write<B: Board>(stream: i32, array: ObjectRef, offset: u32, length: u32) -> u64 {
    #[cfg(feature = "open-world")]
    if crate::open::doom::is_doomed::<B>() {
        return length.into();
    }
    let machine = BoardMachine::<B>::new();
    let bytes = machine.bytes(byte_range(array, offset, length));
    let count = match stream {
        STANDARD_ERROR => console::some_stderr::<B>(bytes),
        PROFILE => console::some_profile::<B>(bytes),
        _ => console::some_stdout::<B>(bytes),
    };
    if stream != PROFILE {
        crash::log::<B>(&bytes[..count.min(bytes.len())]);
    }
    count as u64
}

pub extern "C" fn read<B: Board>(mut array: ObjectRef, offset: u32, length: u32) -> u64 {
    let (mut kernel, mut machine) = (Kernel::<B>::lock(), BoardMachine::<B>::new());
    let count = loop {
        #[cfg(feature = "open-world")]
        if crate::open::doom::is_doomed::<B>() {
            break Ok(-1);
        }
        match console::read::<B>(machine.bytes_mut(byte_range(array, offset, length))) {
            _ if length == 0 => break Ok(0),
            Some(0) => break Ok(-1),
            Some(count) => break Ok(count as i32),
            None => {}
        }
        // Input that comes from here on leaves a request, which is attended to under the lock.
        let (me, handle) = match kernel.globals.hold(array) {
            Ok(handle) => (kernel.me(), handle),
            Err(error) => break Err(error),
        };
        kernel.scheduler.block(me, Blocker::Input, NEVER);
        kernel.schedule(false);
        array = kernel.globals.release(handle);
    };
    drop(kernel);
    result::<B>(or_out_of_memory::<B, _>(count) as u32)
}

pub extern "C" fn available<B: Board>() -> u64 {
    console::available::<B>() as u64
}

pub extern "C" fn nano_time<B: Board>() -> u64 {
    B::clock().now()
}

pub extern "C" fn launch_record<B: Board>() -> u64 {
    result::<B>(program().header[Section::Launch].start.0)
}

pub extern "C" fn enter_main<B: Board>() {
    let now = B::clock().now();
    BOOT_NS.set(now);
    crate::trial::enter_main::<B>(now);
}

pub extern "C" fn exit<B: Board>(status: i32) -> ! {
    let _turn = storage::await_turn::<B>();
    let (exit_ns, kernel) = (B::clock().now(), Kernel::<B>::lock());
    let statistics = [
        ("boot_ns", BOOT_NS.get()),
        ("exit_ns", exit_ns),
        ("ram_bytes", u64::from(program().ram_bytes) + kernel_heap::peak_bytes()),
        ("heap_bytes", kernel.heap.capacity().into()),
        ("kernel_heap_used_bytes", kernel_heap::used_bytes()),
        ("ic_monomorphic", kernel.caches.monomorphic_transitions.into()),
        ("ic_megamorphic", kernel.caches.megamorphic_transitions.into()),
        ("gc_collections", kernel.heap.collections.into()),
        ("gc_max_pause_ns", kernel.heap.longest_pause_ns),
        ("gc_total_pause_ns", kernel.heap.total_pause_ns),
        ("thread_switches", kernel.scheduler.switches),
    ];
    console::exit::<B>(status, &statistics)
}
