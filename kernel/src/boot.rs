//! From the first Rust to the first Java. Nothing here takes time in proportion to the heap.

use crate::lock::{self, Kernel};
use crate::machine::BoardMachine;
use crate::state::{IBRIK_KERNEL_INFO, PROGRAM, Program, entry_stub, program, symbol};
use crate::text::Text;
use crate::{Board, console, cores, crash, drivers, fault, kernel_heap, threads, trace};
use ibrik_arch::{Cpu, Protection, Region};
use ibrik_image::header::{Header, Section};
use ibrik_image::kernel::{Hook, Stub};
use ibrik_image::launch::Launch;
use ibrik_image::object::CARD_SHIFT;
use ibrik_image::{Address, Memory, PAGE_BYTES, Span};
use ibrik_runtime_core::frames::{FrameTable, PointCache};
use ibrik_runtime_core::machine::Machine;
use ibrik_runtime_core::runtime::Runtime;
use ibrik_runtime_core::{IS_MICROCONTROLLER, MemoryPlan};
use spin::mutex::{SpinMutex, SpinMutexGuard};

pub fn boot<B: Board>() -> ! {
    let (info, mut machine) = (&IBRIK_KERNEL_INFO, BoardMachine::<B>::new());
    // SAFETY: the address is aligned RAM that nothing writes, and any bytes are a `Header`.
    let header: &Header = unsafe { &*BoardMachine::<B>::pointer(info.image_start) };
    // SAFETY: nothing has run yet.
    let ram_end = unsafe { B::ram_end() }.unwrap_or(info.ram_end).max(info.image_start);
    let usable_end = crash::usable_end::<B>(ram_end);

    // Locks need the MMU and the MMU needs the plan, so a refusal has to wait for both.
    let launched = header.identity.check_for(info.board, info.image_start).map(|()| {
        let launch: Launch = machine.read(header[Section::Launch].start);
        let stack_bytes = B::DEFAULT_STACK_BYTES;
        let plan = match IS_MICROCONTROLLER {
            true => MemoryPlan::in_place(header, usable_end, &launch, stack_bytes, B::RESERVE),
            false => MemoryPlan::new(header.identity.extent, usable_end, &launch, stack_bytes),
        };
        (launch, plan)
    });
    let planned = launched.as_ref().ok().and_then(|(_, plan)| plan.as_ref().ok());
    // SAFETY: this runs once, and `regions` goes from the kernel's start to the end of RAM.
    let table_bytes = unsafe { B::start(&regions(header, planned, ram_end)) };
    launched.iter().for_each(|(launch, _)| drivers::start::<B>(launch));
    console::start::<B>(info.board.as_bytes());
    B::warning().into_iter().for_each(|warning| console::stderr::<B>(warning.as_bytes()));
    let (launch, plan) = match launched {
        Ok((launch, Ok(plan))) => (launch, plan),
        // The tool refuses both with their figures, which here would take a formatter.
        Ok((_, Err(_))) | Err(_) if B::IS_LEAN => {
            let cause = Text("its image is missing, or is for another board");
            fault::refuse::<B>(&cause, "make a new one with `ibrik build`")
        }
        Ok((_, Err(shortfall))) => fault::refuse::<B>(&shortfall, "lower --heap or --stack"),
        Err(error) => fault::refuse::<B>(&error, "make a new one with `ibrik build`"),
    };

    if IS_MICROCONTROLLER && let Some(copy) = header.writable_copy() {
        machine.copy(Span::new(copy, header.writable().bytes), header.writable().start);
    }

    // SAFETY: the plan gives this memory to nothing else.
    unsafe {
        kernel_heap::start(
            BoardMachine::<B>::pointer(plan.kernel_heap.start),
            plan.kernel_heap.bytes,
        )
    };
    // SAFETY: this runs once, and the plan ends there.
    unsafe { crash::adopt::<B>(usable_end) };
    let first_card = u64::from(info.image_start.0 >> CARD_SHIFT);
    let cards = B::Cpu::ISA.widen(plan.cards.start).wrapping_sub(first_card);
    let kernel_bytes = symbol!(__kernel_ram_end) - symbol!(__kernel_ram_start);
    let image_bytes = match IS_MICROCONTROLLER {
        true => plan.stubs.start - header.writable().start,
        false => header.identity.extent.end() - header.writable().start,
    };
    PROGRAM.call_once(|| Program {
        header,
        launch,
        plan,
        cards,
        ram_bytes: table_bytes + kernel_bytes + image_bytes + plan.overhead_bytes(),
    });
    // SAFETY: the plan gives the stack to nothing else, and all that is kept is in statics.
    unsafe { B::Cpu::switch_stack(threads::record_on(plan.stack), run_main_thread::<B>) }
}

/// All of RAM from the kernel on. Without a plan, nothing above the kernel is code.
fn regions(header: &Header, plan: Option<&MemoryPlan>, end: Address) -> [Region; 8] {
    let image = IBRIK_KERNEL_INFO.image_start;
    let (code, writable, stubs) = match plan {
        Some(plan) => {
            (header[Section::Code].start, header[Section::DispatchStubs].end(), plan.stubs)
        }
        None => (image, image, Span::new(image, 0)),
    };
    let starts = [
        (symbol!(__text_start), Protection::Code),
        (symbol!(__rodata_start), Protection::ReadOnly),
        (symbol!(__data_start), Protection::Data),
        (image, Protection::ReadOnly),
        (code, Protection::Code),
        (writable.align_up(PAGE_BYTES), Protection::Data),
        (stubs.start, Protection::Code),
        (stubs.end(), Protection::Data),
    ];
    core::array::from_fn(|index| {
        let (start, protection) = starts[index];
        let end = starts.get(index + 1).map_or(end, |next| next.0);
        Region { span: Span::between(start, end), protection }
    })
}

extern "C" fn run_main_thread<B: Board>() -> ! {
    start_runtime::<B>();
    console::take_input::<B>();
    B::Cpu::enable_interrupts();
    match BoardMachine::<B>::new().call(program().header[Hook::Start]) {
        Ok(()) => panic!("the start hook returned"),
        Err(thrown) => fault::uncaught::<B>(thrown),
    }
}

/// Not inlined, so that the copies of the runtime that it makes do not stay on the stack.
#[inline(never)]
fn start_runtime<B: Board>() {
    let Program { header, plan, launch, .. } = program();
    let miss_handler = IBRIK_KERNEL_INFO.stubs[Stub::CacheMiss as usize];
    let memory = &mut BoardMachine::<B>::new();
    static CACHE: SpinMutex<PointCache> = SpinMutex::new(PointCache::EMPTY);
    let frames = FrameTable::new(header, entry_stub(), SpinMutexGuard::leak(CACHE.lock()));
    lock::install(|| Runtime::new(memory, header, plan, frames, miss_handler));
    if !B::IS_LEAN {
        trace::load();
    }

    let mut kernel = Kernel::<B>::lock();
    let started =
        threads::adopt_main(&mut kernel).and_then(|()| cores::start(&mut kernel, launch.cores));
    if started.is_err() {
        fault::refuse::<B>(&Text("there is no room for the stacks of its cores"), "lower --heap");
    }
}
