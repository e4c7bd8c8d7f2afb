//! What the tests run in: booting, memory to play in, and handlers that take notes.

use core::fmt::{self, Write};
use core::panic::PanicInfo;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use ibrik_arch::{Cause, Clock, Cpu, Protection, Region, Trap};
use ibrik_image::{Address, PAGE_BYTES, Span};
use ibrik_kernel::{Board, Uart, console};
use spin::{Mutex, Once};

/// As Rust's harness gives it.
const FAILED: i32 = 101;

/// The runner gives a board no more.
pub(crate) const CORES: usize = 4;

const STACK_BYTES: u32 = 64 << 10;

#[derive(Clone, Copy)]
pub struct Test {
    pub name: &'static str,
    pub run: fn(),
}

/// The address of a symbol of the linker script.
macro_rules! symbol {
    ($name:ident) => {{
        unsafe extern "C" {
            static $name: u8;
        }
        ibrik_image::Address(&raw const $name as usize as u32)
    }};
}
pub(crate) use symbol;

/// The parts of the RAM in which a kernel would have its image.
#[derive(Clone, Copy)]
pub(crate) enum Room {
    Code,
    Data,
    Heap,
    MainStack,
    SideStack,
    /// Further cores have one each from here on.
    CoreStacks,
}

impl Room {
    pub fn span(self) -> Span {
        Span::new(symbol!(__image_start) + self as u32 * STACK_BYTES, STACK_BYTES)
    }
}

pub(crate) struct Run {
    pub board: &'static str,
    pub ram_end: Address,
    own_tests: &'static [Test],
}

pub(crate) static RUN: Once<Run> = Once::new();

pub fn boot<B: Board>(board: &'static str, own_tests: &'static [Test]) -> ! {
    // SAFETY: nothing has run yet.
    let ram_end = unsafe { B::ram_end() }.unwrap_or(symbol!(__ram_end));
    let region = |start, end, protection| Region { span: Span::between(start, end), protection };
    let (constants, data, code) =
        (symbol!(__rodata_start), symbol!(__data_start), Room::Code.span());
    let ram = [
        region(symbol!(__text_start), constants, Protection::Code),
        region(constants, data, Protection::ReadOnly),
        region(data, code.start, Protection::Data),
        region(code.start, code.end(), Protection::Code),
        region(code.end(), ram_end, Protection::Data),
    ];
    // SAFETY: this runs once, the regions cover RAM, and no Rust value lies in a room.
    unsafe {
        B::start(&ram);
        console::start::<B>(board);
        RUN.call_once(|| Run { board, ram_end, own_tests });
        B::Cpu::switch_stack(Room::MainStack.span().end(), run_all::<B>)
    }
}

extern "C" fn run_all<B: Board>() -> ! {
    let run = RUN.wait();
    B::Cpu::enable_interrupts();
    for test in crate::common::<B>().chain(run.own_tests.iter().copied()) {
        print::<B>(format_args!("test {}::{} ... ", run.board, test.name));
        (test.run)();
        print::<B>(format_args!("ok\n"));
    }
    console::exit::<B>(0, &[])
}

pub fn fail<B: Board>(info: &PanicInfo) -> ! {
    print::<B>(format_args!("FAILED\n{info}\n"));
    console::exit::<B>(FAILED, &[])
}

fn print<B: Board>(text: fmt::Arguments) {
    struct Stdout(fn(&[u8]) -> usize);
    impl Write for Stdout {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let mut rest = text.as_bytes();
            while !rest.is_empty() {
                rest = &rest[self.0(rest)..];
            }
            Ok(())
        }
    }
    _ = Stdout(console::some_stdout::<B>).write_fmt(text);
}

pub(crate) fn pointer<B: Board, T>(address: Address) -> *mut T {
    B::Cpu::ISA.widen(address) as *mut T
}

/// The first page of [`Room::Data`].
///
/// # Safety
/// The last result is no longer in use.
pub(crate) unsafe fn page<B: Board>() -> &'static mut [u8; PAGE_BYTES as usize] {
    // SAFETY: the room is writable, and the caller has it alone.
    unsafe { &mut *pointer::<B, _>(Room::Data.span().start) }
}

/// How many interrupts each core has taken.
pub(crate) static INTERRUPTS: [AtomicU32; CORES] = [const { AtomicU32::new(0) }; _];

/// While it is not zero, each interrupt asks for another after this many nanoseconds.
pub(crate) static TICK_NS: AtomicU32 = AtomicU32::new(0);

/// What the UART has received, and how much. Taken only with interrupts masked.
pub(crate) static RECEIVED: Mutex<([u8; 256], usize)> = Mutex::new(([0; _], 0));

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault {
    pub cause: Cause,
    pub pc: Address,
    pub address: Address,
}

static IS_ASIDE: AtomicBool = AtomicBool::new(false);
static FAULT: Mutex<Option<Fault>> = Mutex::new(None);
static MAIN_CONTEXT: AtomicU32 = AtomicU32::new(0);
static SIDE_CONTEXT: AtomicU32 = AtomicU32::new(0);

pub fn trap<B: Board>(trap: &mut Trap) {
    let cause = B::Cpu::cause(trap);
    if cause == Cause::Interrupt {
        B::handle_interrupt(|| {
            let (bytes, count) = &mut *RECEIVED.lock();
            while let Some(byte) = B::console().receive() {
                bytes[*count] = byte;
                *count += 1;
            }
        });
        if let ns @ 1.. = TICK_NS.load(SeqCst) {
            let now = B::clock().now();
            B::clock().set_alarm(now + u64::from(ns));
        }
        INTERRUPTS[B::Cpu::core_number()].fetch_add(1, SeqCst);
        return;
    }
    assert!(IS_ASIDE.load(SeqCst), "{cause:?}: {trap:#x?}");
    let (pc, address) = (Address(trap.pc as u32), Address(trap.address as u32));
    *FAULT.lock() = Some(Fault { cause, pc, address });
    trap.pc = leave::<B> as *const () as u64;
}

/// Runs the code at `entry` on a stack of its own, until it [`step_back`]s or faults.
///
/// # Safety
/// That code never returns, and does no harm before it faults.
pub(crate) unsafe fn run_aside<B: Board>(entry: *const ()) -> Option<Fault> {
    // SAFETY: the caller vouches for the code, and whatever had the stack is never resumed.
    unsafe {
        let entry = core::mem::transmute::<*const (), extern "C" fn() -> !>(entry);
        SIDE_CONTEXT.store(B::Cpu::new_context(Room::SideStack.span().end(), entry).0, SeqCst);
        resume_aside::<B>()
    }
}

/// # Safety
/// What was run aside has called [`step_back`] since it was last resumed.
pub(crate) unsafe fn resume_aside<B: Board>() -> Option<Fault> {
    IS_ASIDE.store(true, SeqCst);
    // SAFETY: the context is fresh.
    unsafe {
        B::Cpu::switch_context(MAIN_CONTEXT.as_ptr().cast(), Address(SIDE_CONTEXT.load(SeqCst)))
    };
    FAULT.lock().take()
}

pub(crate) fn step_back<B: Board>() {
    assert!(IS_ASIDE.swap(false, SeqCst));
    // SAFETY: the main context was saved on the way here.
    unsafe {
        B::Cpu::switch_context(SIDE_CONTEXT.as_ptr().cast(), Address(MAIN_CONTEXT.load(SeqCst)))
    }
}

pub(crate) extern "C" fn leave<B: Board>() -> ! {
    step_back::<B>();
    unreachable!("an ended context was resumed")
}

pub fn start_core<B: Board>() -> ! {
    B::join_core();
    B::Cpu::enable_interrupts();
    crate::devices::take_part::<B>();
    loop {
        B::Cpu::without_interrupts(B::Cpu::wait_for_interrupt);
    }
}
