//! `--heap-dump`: sends the live heap to the host, the first time that an allocation fails.
//!
//! It allocates nothing, and leaves out zeros, since the link is slow.

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, console, names};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ibrik_console::heap::{HeapRecord, MAX_BYTES};
use ibrik_image::class::ClassRecord;
use ibrik_image::launch::LaunchFlags;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::frames::Cursor;
use ibrik_runtime_core::heap::for_each_object;
use ibrik_runtime_core::runtime::Runtime;

/// It is a safepoint.
#[cold]
#[inline(never)]
pub fn on_out_of_memory<B: Board>(kernel: &mut Kernel<B>) {
    static IS_SENT: AtomicBool = AtomicBool::new(false);
    let is_wanted = !B::IS_LEAN && program().launch.flags.contains(LaunchFlags::HEAP_DUMP);
    if !is_wanted || IS_SENT.swap(true, Relaxed) {
        return;
    }
    kernel.with_world_stopped(|runtime| {
        let (machine, header) = (&mut BoardMachine::<B>::new(), program().header);
        runtime.collect(machine);
        send_memory(machine, header.writable());
        send_memory(machine, runtime.heap.old_space());
        send_array_classes(machine, runtime.heap.old_space());
        send_threads(machine, runtime);
        console::heap::<B>(HeapRecord::End);
    });
}

fn send_memory<B: Board>(machine: &BoardMachine<B>, region: Span) {
    console::heap::<B>(HeapRecord::Region { address: region.start.0, bytes: region.bytes });
    let addresses = (region.start.0..).step_by(MAX_BYTES);
    for (address, bytes) in addresses.zip(machine.bytes(region).chunks(MAX_BYTES)) {
        if let Some(last) = bytes.iter().rposition(|&byte| byte != 0) {
            console::heap::<B>(HeapRecord::Memory { address, bytes: &bytes[..=last] });
        }
    }
}

fn send_array_classes<B: Board>(machine: &mut BoardMachine<B>, objects: Span) {
    let mut last = Address::NULL;
    for_each_object(machine, objects, |machine, object| {
        let record: Address = machine.read(object);
        if !program().header.identity.extent.contains(record) && record != last {
            last = record;
            let (mirror, name) =
                (machine.read::<ClassRecord>(record).mirror.0, names::class(machine, record));
            console::heap::<B>(HeapRecord::ArrayClass {
                record: record.0,
                mirror,
                name: name.0.as_bytes(),
            });
        }
    });
}

fn send_threads<B: Board>(machine: &mut BoardMachine<B>, runtime: &mut Runtime) {
    for (_, thread) in runtime.scheduler.threads() {
        let object = machine.read::<ThreadRecord>(thread.record).java_thread.0;
        console::heap::<B>(HeapRecord::Thread { object });
        let Some(mut cursor) = Cursor::at_exit(machine, thread.record) else { continue };
        while let Some(frame) = runtime.frames.next(machine, &mut cursor) {
            console::heap::<B>(HeapRecord::Frame { position: frame.position.0 });
            frame.for_each_slot(machine, |machine, slot| {
                console::heap::<B>(HeapRecord::Local { object: machine.read(slot) });
            });
        }
    }
}
