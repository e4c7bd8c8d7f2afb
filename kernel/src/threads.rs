//! A thread's life in the kernel. Its stack, its reserve and its record are one block of memory:
//!
//! ```text
//! reserve | frames, growing downwards | ThreadRecord
//! ```

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, cores, exceptions, fault, kernel_heap};
use ibrik_arch::Cpu;
use ibrik_image::kernel::Hook;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::IS_MICROCONTROLLER;
use ibrik_runtime_core::machine::Machine;
use ibrik_runtime_core::plan::{self, SMALLEST_DEFAULT_STACK_BYTES};
use ibrik_runtime_core::runtime::OutOfMemory;
use ibrik_runtime_core::scheduler::{NORMAL_PRIORITY, Name, Slot};
use spin::Mutex;

/// For threads other than the main one, unless the program or `--stack` says otherwise.
fn default_stack_bytes<B: Board>() -> u32 {
    match IS_MICROCONTROLLER {
        true => (B::DEFAULT_STACK_BYTES / 4).max(SMALLEST_DEFAULT_STACK_BYTES),
        false => 256 << 10,
    }
}

/// What a program asks for is only a hint.
const SMALLEST_STACK_BYTES: u32 =
    if IS_MICROCONTROLLER { plan::SMALLEST_STACK_BYTES } else { 16 << 10 };

/// The stack of the thread that ended last, which could not free what it was standing on.
static LAST_STACK: Mutex<Option<Span>> = Mutex::new(None);

/// Where a stack's record lies, and so where its frames start.
pub fn record_on(stack: Span) -> Address {
    stack.end() - ThreadRecord::BYTES.next_multiple_of(16)
}

/// Makes the caller, which is on the main stack, the first thread.
pub fn adopt_main<B: Board>(kernel: &mut Kernel<B>) -> Result<(), OutOfMemory> {
    let main = add(kernel, program().plan.stack, Address::NULL, Address::NULL, NORMAL_PRIORITY)?;
    kernel.scheduler[main].name = Name::new(b"main");
    kernel.scheduler.schedule(0, false, || 0);
    cores::set_thread(0, kernel.scheduler[main].record);
    Ok(())
}

/// `stack_bytes` is zero for the default. With a null `java_thread` it serves the host's requests.
pub fn start<B: Board>(
    kernel: &mut Kernel<B>,
    java_thread: Address,
    stack_bytes: u32,
    priority: u8,
) -> Result<Slot, OutOfMemory> {
    free_last_stack::<B>(None);
    let bytes = match (stack_bytes, program().launch.stack_bytes) {
        (0, 0) => default_stack_bytes::<B>(),
        (0, launched) => launched,
        (asked, _) => asked.clamp(SMALLEST_STACK_BYTES, 1 << 30),
    };
    let bytes = bytes.next_multiple_of(16) + B::RESERVE.bytes();
    if !kernel_heap::has_room_for_stack(bytes) {
        return Err(OutOfMemory);
    }
    let stack = kernel_heap::allocate_stack(bytes)?;
    // SAFETY: the stack is new.
    let context = unsafe { B::Cpu::new_context(record_on(stack), run::<B>) };
    add(kernel, stack, context, java_thread, priority)
        .inspect_err(|_| free_last_stack::<B>(Some(stack)))
}

fn add<B: Board>(
    kernel: &mut Kernel<B>,
    stack: Span,
    context: Address,
    java_thread: Address,
    priority: u8,
) -> Result<Slot, OutOfMemory> {
    let slot = kernel.scheduler.add(record_on(stack), stack, context, priority)?;
    let floor = exceptions::stack_floor::<B>(stack);
    let record = ThreadRecord {
        stack_limit: floor,
        stack_floor: floor,
        lock_word: slot.lock_word(),
        java_thread,
        ..ThreadRecord::default()
    };
    BoardMachine::<B>::new().write(record_on(stack), record);
    Ok(slot)
}

extern "C" fn run<B: Board>() -> ! {
    // SAFETY: this is a context's entry.
    drop(unsafe { Kernel::<B>::inherit() });
    let machine = &mut BoardMachine::<B>::new();
    if let Err(thrown) = machine.call(program().header[Hook::RunThread]) {
        fault::uncaught::<B>(thrown);
    }

    let mut kernel = Kernel::<B>::lock();
    #[cfg(feature = "open-world")]
    crate::open::doom::bury(&mut kernel);
    let me = kernel.me();
    kernel.heap.retire_buffer(machine, cores::thread::<B>());
    free_last_stack::<B>(Some(kernel.scheduler[me].stack));
    kernel.scheduler.end(me);
    kernel.schedule(false);
    unreachable!("an ended thread was resumed")
}

/// The caller holds the kernel's lock. `next` is freed by the next call.
fn free_last_stack<B: Board>(next: Option<Span>) {
    if let Some(stack) = core::mem::replace(&mut *LAST_STACK.lock(), next) {
        // SAFETY: its thread switched away before the lock could pass to the caller.
        unsafe { kernel_heap::free_stack(BoardMachine::<B>::pointer(stack.start), stack.bytes) }
    }
}
