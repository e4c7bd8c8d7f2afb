//! The open-world kernel's part: it joins the linker and the interpreter to the board.
//!
//! The linker has a lock and a stack of its own, so it can run however little stack its caller has.
//! That lock comes before the kernel's, and is never held across a safepoint. So it is free whenever
//! the world is stopped, and the collector may take it in the other order.

pub(crate) mod compile;
pub(crate) mod doom;
mod host;
pub(crate) mod requests;
mod signatures;
mod space;

use crate::exceptions::{or_out_of_memory, throw};
use crate::machine::BoardMachine;
use crate::state::{program, symbol};
use crate::{Board, kernel_heap};
use bytemuck::Contiguous;
use host::BoardHost;
use ibrik_arch::{Cpu, adapters};
use ibrik_image::header::Section;
use ibrik_image::{Address, Span};
use ibrik_jit::{Locked, Registry};
use ibrik_open_world::catalog::Catalog;
use ibrik_open_world::code::{Cell, transfer};
use ibrik_open_world::interpret::{self, Context};
use ibrik_open_world::linker::requests::Request;
use ibrik_open_world::linker::{Linker, Space};
use ibrik_runtime_core::frames::EntryStub;
use ibrik_runtime_core::heap::Loaders;
use ibrik_runtime_core::inline_cache::InlineCaches;
use ibrik_runtime_core::runtime::OutOfMemory;
use space::BoardSpace;
use spin::{Mutex, Once};

/// Linking recurses as deeply as a hierarchy is.
const LINKER_STACK_BYTES: u32 = 1 << 20;

const _: () = assert!(Cell::BYTES == adapters::ENTRY_BYTES);

static CONTEXT: Once<Context> = Once::new();
static LINKER_STACK: Once<Span> = Once::new();
static LINKER: Mutex<Option<(Linker, Registry)>> = Mutex::new(None);

/// A stack walk knows one entry stub. In this kernel that is the one which takes any arguments.
pub fn entry_stub() -> EntryStub {
    EntryStub {
        return_address: symbol!(ibrik_call_return),
        landing_pad: symbol!(ibrik_call_landing_pad),
    }
}

fn catalog<B: Board>() -> Catalog {
    let texts = program().header[Section::Names];
    // SAFETY: the section is mapped, and nothing writes it.
    let bytes = unsafe {
        core::slice::from_raw_parts(BoardMachine::<B>::pointer(texts.start), texts.bytes as usize)
    };
    Catalog::new(texts.start, bytes)
}

/// A program that never asks the linker anything pays nothing for it.
fn start<B: Board>() -> Result<(), OutOfMemory> {
    LINKER_STACK.try_call_once(|| kernel_heap::allocate_stack(LINKER_STACK_BYTES))?;
    let context = CONTEXT.try_call_once(|| {
        let entries = program().plan.entries();
        Ok(Context {
            helpers: catalog::<B>().header.helpers,
            entries,
            cells: kernel_heap::allocate_stack(entries.bytes)?.start,
            adapter: symbol!(ibrik_stub_interpret),
            entry_return: entry_stub().return_address,
        })
    });
    context.map(drop)
}

/// It has been started. `work` must not reach a safepoint.
fn with_linker<B: Board, T>(work: impl FnOnce(&mut Linker, &mut dyn Space) -> T) -> T {
    with_lock::<B, _>(|locked| work(locked.linker, locked.space))
}

fn with_lock<B: Board, T>(work: impl FnOnce(&mut Locked) -> T) -> T {
    let (mut work, mut result) = (Some(work), None);
    run_locked::<B>(&mut |locked| result = work.take().map(|work| work(locked)));
    result.expect("the work has been done")
}

#[inline(never)]
fn run_locked<B: Board>(work: &mut dyn FnMut(&mut Locked)) {
    let mut linker = loop {
        match LINKER.try_lock() {
            Some(linker) => break linker,
            None => B::Cpu::relax(),
        }
    };
    let (stack, context) = LINKER_STACK.get().zip(CONTEXT.get()).expect("the linker has started");
    let new = || {
        let (&Context { entries, cells, adapter, .. }, patience) =
            (context, compile::mode().patience());
        let linker = Linker::new(catalog::<B>(), entries, cells, adapter, patience);
        (linker, Registry::new(program().plan.code_space()))
    };
    let work = || {
        let (linker, registry) = linker.get_or_insert_with(new);
        let locked = &mut Locked { linker, space: &mut BoardSpace::<B>::new(), registry };
        work(locked);
        locked.admit_new_classes(BoardHost::<B>::new());
    };
    // SAFETY: the lock guards the stack too.
    unsafe { adapters::on_stack(B::Cpu::ISA, stack.end(), work) }
}

/// The service: gives the address of the reply. Java makes one request at a time.
pub extern "C" fn link<B: Board>(request: u32, a: u32, b: u32, data: u32) -> u64 {
    if let Some(verdict) = signatures::serve::<B>(request, a, b, data) {
        return verdict as u64;
    }
    or_out_of_memory::<B, _>(start::<B>());
    let request = Request::from_integer(request).expect("the overlay knows the requests");
    let reply =
        with_linker::<B, _>(|linker, space| linker.serve(space, request, [a, b, data]).as_ptr());
    B::Cpu::ISA.widen(Address(reply.expose_provenance() as u32))
}

/// The Rust half of the adapter through which compiled code calls an interpreted method.
pub fn interpret<B: Board>(cell: u32, transfer: u32) -> u64 {
    interpret::enter(BoardHost::<B>::new(), Address(cell), Address(transfer))
        .unwrap_or_else(|thrown| throw::<B>(thrown))
}

/// What [`Cpu::call_java`] is in other kernels.
///
/// # Safety
/// As for that.
pub(crate) unsafe fn call_java<B: Board>(code: Address, arguments: [u32; 2]) -> Address {
    let mut registers = [0_u64; transfer::STACK as usize / 8];
    registers[..2].copy_from_slice(&arguments.map(|it| B::Cpu::ISA.widen(Address(it))));
    let (at, context) =
        (registers.as_mut_ptr().expose_provenance(), BoardMachine::<B>::new().context());
    // SAFETY: the caller vouches for `code`.
    unsafe { adapters::call(B::Cpu::ISA, code, Address(at as u32), 0, context) }
}

/// The world is stopped, and the caller holds the kernel's lock.
pub(crate) fn unload<B: Board>(loaders: &mut Loaders, caches: &mut InlineCaches) {
    with_lock::<B, _>(|locked| {
        let records = locked.linker.unload(locked.space, &loaders.take_dead());
        locked.free_code(BoardHost::<B>::new(), &records);
        // A stub's target lives at least as long as its class.
        caches.reclaim(&mut BoardMachine::<B>::new(), |class| records.contains(&class));
    });
}
