//! Stack traces: an `int[]` of the positions of a thread's frames, innermost first.

use super::result;
use crate::exceptions::or_out_of_memory;
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::{Board, cores, stubs};
use ibrik_image::object::elements_offset;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::frames::Cursor;
use ibrik_runtime_core::scheduler::ThreadId;

/// A trace keeps this many of the innermost frames.
const TRACE_FRAMES: u32 = 1024 + HIDDEN_FRAMES;
/// The runtime's own frames at the top of a stack are captured, but not shown.
const HIDDEN_FRAMES: u32 = 8;

/// A thread's own frames stay as they are, so it can give way between any two.
pub extern "C" fn capture_stack<B: Board>(class: Address) -> u64 {
    let innermost = Cursor::at_exit(&BoardMachine::<B>::new(), cores::thread::<B>());
    let give_way = |kernel: &mut Kernel<B>, array| kernel.give_way_holding(array);
    let (_, count) = walk(&mut Kernel::<B>::lock(), innermost, Address::NULL, give_way);
    let array = Address(stubs::new_array::<B>(class.0, count as i32) as u32);
    result::<B>(walk(&mut Kernel::<B>::lock(), innermost, array, give_way).0.0)
}

pub extern "C" fn capture_stack_of<B: Board>(id: ThreadId, class: Address) -> u64 {
    let (mut kernel, machine) = (Kernel::<B>::lock(), &mut BoardMachine::<B>::new());
    let me = kernel.me();
    let trace = kernel.with_world_stopped(|kernel| {
        let record = kernel.scheduler.find(id).map(|thread| kernel.scheduler[thread].record);
        let innermost = record.and_then(|record| Cursor::at_exit(machine, record));
        let go_on = |_: &mut Kernel<B>, array| array;
        let (_, count) = walk(kernel, innermost, Address::NULL, go_on);
        let array = kernel.new_array(machine, me, class, count)?;
        Ok(walk(kernel, innermost, array, go_on).0)
    });
    drop(kernel);
    result::<B>(or_out_of_memory::<B, _>(trace).0)
}

/// Counts frames, and fills `array` unless it is null. `pause` says where the array is after it.
#[inline(always)]
fn walk<B: Board>(
    kernel: &mut Kernel<B>,
    innermost: Option<Cursor>,
    mut array: Address,
    pause: impl Fn(&mut Kernel<B>, Address) -> Address,
) -> (Address, u32) {
    let (mut machine, mut count) = (BoardMachine::<B>::new(), 0);
    let Some(mut cursor) = innermost else { return (array, 0) };
    while count < TRACE_FRAMES
        && let Some(frame) = kernel.frames.next(&machine, &mut cursor)
    {
        if !array.is_null() {
            machine.write(array + elements_offset(2) + 4 * count, frame.position);
        }
        (array, count) = (pause(kernel, array), count + 1);
    }
    (array, count)
}
