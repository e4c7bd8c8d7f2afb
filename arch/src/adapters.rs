//! Between compiled code and the interpreter of an open-world kernel.
//!
//! Arguments travel in a *transfer*: the eight integer registers, the eight floating-point ones, a
//! gap, and then those on the stack, 8 bytes each. The assembly is each processor's `adapters.s`:
//!
//! | Symbol | Does |
//! |---|---|
//! | `ibrik_call` | Is the entry stub of this kernel: it takes any arguments, and gives the result |
//! | `ibrik_stub_interpret` | Is an exit stub that calls `ibrik_interpret(cell, transfer) -> u64` |
//! | `ibrik_with_stack`, `ibrik_on_stack` | Call Rust with some of the stack, or on another |

use crate::JavaContext;
use core::mem::{ManuallyDrop, MaybeUninit};
use ibrik_image::{Address, Isa};

/// The size of a loaded method's entry.
pub const ENTRY_BYTES: u32 = 16;

/// A stub that jumps to the address in the first word of `cell`, with `cell` in scratch A.
pub fn entry(isa: Isa, cell: Address) -> [u32; 4] {
    match isa {
        Isa::Aarch64 => crate::aarch64::calls::entry(cell.0),
        _ => crate::mips64::calls::entry(cell.0),
    }
}

type Callback = unsafe extern "C" fn(room: u64, task: *mut ());

unsafe extern "C" {
    fn ibrik_call(transfer: u64, stack_arguments: u64, code: u64, thread: u64, cards: u64) -> u32;
    fn ibrik_with_stack(bytes: u64, task: *mut (), callback: Callback);
    fn ibrik_on_stack(top: u64, task: *mut (), callback: Callback);
}

/// Returns the exception that `code` threw, or null. Its result is in the first register of its kind.
///
/// # Safety
/// `code` is a method that takes what the transfer holds, and the transfer is writable.
#[inline(always)]
pub unsafe fn call(
    isa: Isa,
    code: Address,
    transfer: Address,
    stack_arguments: u32,
    context: JavaContext,
) -> Address {
    let ([code, transfer], JavaContext { thread, cards }) =
        ([code, transfer].map(|it| isa.widen(it)), context);
    // SAFETY: the stub keeps the C convention; the caller vouches for `code`.
    Address(unsafe { ibrik_call(transfer, stack_arguments.into(), code, thread, cards) })
}

/// Lends `work` some of the stack.
///
/// # Safety
/// `bytes` is a multiple of 16, and the stack has room for them.
#[inline(always)]
pub unsafe fn with_stack<T>(bytes: u32, work: impl FnOnce(Address) -> T) -> T {
    // SAFETY: the assembly calls back once.
    unsafe { run(work, |task, callback| ibrik_with_stack(bytes.into(), task, callback)) }
}

/// Runs `work` on the stack that ends at `top`.
///
/// # Safety
/// `top` is a multiple of 16, and nothing else uses that stack meanwhile.
pub unsafe fn on_stack<T>(isa: Isa, top: Address, work: impl FnOnce() -> T) -> T {
    // SAFETY: as above.
    unsafe { run(|_| work(), |task, callback| ibrik_on_stack(isa.widen(top), task, callback)) }
}

/// # Safety
/// `start` calls the callback exactly once, with the task.
#[inline(always)]
unsafe fn run<T, F: FnOnce(Address) -> T>(work: F, start: impl FnOnce(*mut (), Callback)) -> T {
    type Task<F, T> = (ManuallyDrop<F>, MaybeUninit<T>);

    unsafe extern "C" fn callback<T, F: FnOnce(Address) -> T>(room: u64, task: *mut ()) {
        // SAFETY: it is the task below, whose work has not been taken.
        let (work, result) = unsafe { &mut *task.cast::<Task<F, T>>() };
        // SAFETY: likewise.
        result.write(unsafe { ManuallyDrop::take(work) }(Address(room as u32)));
    }

    let mut task: Task<F, T> = (ManuallyDrop::new(work), MaybeUninit::uninit());
    start((&raw mut task).cast(), callback::<T, F>);
    // SAFETY: the callback has written it.
    unsafe { task.1.assume_init() }
}
