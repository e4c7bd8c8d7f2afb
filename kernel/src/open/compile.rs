//! The board, as its compiler sees it.
//!
//! The compiler runs in the thread that needs the code, one method at a time, on a stack of its own.
//! It holds no lock there and no reference, and it allocates all the time. So every allocation on that
//! stack is a poll, at which it gives way to other threads and to the collector.
//! Whatever may stop the thread or run Java goes back to the thread's own stack first.

use super::host::BoardHost;
use super::{CONTEXT, catalog, with_lock};
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::{IBRIK_KERNEL_INFO, program};
use crate::{Board, console, cores, kernel_heap};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32};
use defmt::println;
use ibrik_arch::{Cpu, adapters};
use ibrik_image::directory::CodeDirectory;
use ibrik_image::header::Section;
use ibrik_image::launch::LaunchFlags;
use ibrik_image::{Address, Isa, Memory, Span};
use ibrik_jit::{Event, Firmware, Locked, Mode};
use ibrik_open_world::catalog::Helper;
use ibrik_open_world::interpret::call_helper;
use spin::Once;

/// The benchmarks' methods take 20 KiB.
const STACK_BYTES: u32 = 256 << 10;

/// More than the thread's stack grows by between [`compile`] and the switch to the compiler's.
const SWITCH_BYTES: u32 = 256;

struct Workshop {
    stack: Span,
    directory: CodeDirectory,
    poll: fn(),
}

static FIRMWARE: Once<Firmware> = Once::new();
static WORKSHOP: Once<Workshop> = Once::new();
static IS_BUSY: AtomicBool = AtomicBool::new(false);
/// Where the stack of the thread that is compiling is free.
static HOME: AtomicU32 = AtomicU32::new(0);

pub(super) fn mode() -> Mode {
    match program().launch.flags {
        flags if flags.contains(LaunchFlags::JIT_OFF) => Mode::Off,
        flags if flags.contains(LaunchFlags::JIT_ALWAYS) => Mode::Always,
        _ => Mode::Hot,
    }
}

/// `None` until something is compiled.
pub(crate) fn directory() -> Option<CodeDirectory> {
    WORKSHOP.get().map(|workshop| workshop.directory)
}

/// The kernel's heap calls it before each allocation.
#[inline(always)]
pub(crate) fn poll_if_compiling() {
    let here = 0_u8;
    let here = Address((&raw const here).addr() as u32);
    if let Some(workshop) = WORKSHOP.get().filter(|workshop| workshop.stack.contains(here)) {
        (workshop.poll)();
    }
}

fn poll<B: Board>() {
    if cores::has_request::<B>() {
        at_home::<B>(&mut || BoardHost::<B>::new().give_way());
    }
}

/// For the thread that is on the compiler's stack.
fn at_home<B: Board>(work: &mut dyn FnMut()) {
    // SAFETY: the thread has nothing on its own stack below that address.
    unsafe { adapters::on_stack(B::Cpu::ISA, Address(HOME.load(Relaxed)), work) }
}

fn set_up<B: Board>() -> Option<Workshop> {
    let space = program().plan.code_space();
    let block =
        kernel_heap::allocate_stack(STACK_BYTES + CodeDirectory::table_bytes(space)).ok()?;
    let stack = Span::new(block.start, STACK_BYTES);
    BoardMachine::<B>::new().fill(Span::between(stack.end(), block.end()), 0);
    let directory = CodeDirectory { space, table: stack.end() };
    Kernel::<B>::lock().frames.directory = directory;
    Some(Workshop { stack, directory, poll: poll::<B> })
}

#[inline(never)]
fn compile<B: Board>(room: u64, work: &mut dyn FnMut()) {
    if kernel_heap::free_bytes() < room || IS_BUSY.swap(true, Acquire) {
        return;
    }
    if let Ok(workshop) = WORKSHOP.try_call_once(|| set_up::<B>().ok_or(())) {
        HOME.store((B::Cpu::stack_pointer().0 - SWITCH_BYTES) & !15, Relaxed);
        // SAFETY: the flag keeps every other thread off that stack.
        unsafe { adapters::on_stack(B::Cpu::ISA, workshop.stack.end(), work) }
    }
    IS_BUSY.store(false, Release);
}

impl<B: Board> ibrik_jit::Host for BoardHost<B> {
    fn firmware(self) -> &'static Firmware {
        FIRMWARE.call_once(|| Firmware {
            kernel: &IBRIK_KERNEL_INFO,
            interpreter: CONTEXT.get().expect("the linker has started"),
            digest: self.read(catalog::<B>().header.digest),
            image: program().header.identity.extent,
            read_only_objects: program().header[Section::ReadOnlyObjects],
            mode: mode(),
        })
    }

    fn lock<T>(self, work: impl FnOnce(&mut Locked) -> T) -> T {
        with_lock::<B, _>(work)
    }

    fn link(self, site: Address) {
        at_home::<B>(&mut || _ = call_helper(self, Helper::Link, [site.0, 0]));
    }
}

impl<B: Board> ibrik_jit::Runner for BoardHost<B> {
    const ISA: Isa = B::Cpu::ISA;

    fn compile<T>(self, room: u64, work: impl FnOnce() -> T) -> Option<T> {
        let (mut work, mut result) = (Some(work), None);
        compile::<B>(room, &mut || result = work.take().map(|work| work()));
        result
    }

    fn directory(self) -> CodeDirectory {
        directory().expect("something has been compiled")
    }

    fn write_code(self, at: Address, bytes: &[u8]) {
        for (offset, &word) in (0..).step_by(4).zip(bytes.as_chunks().0) {
            // SAFETY: it is a part of the code space that nothing points to yet.
            unsafe { B::Cpu::write_code(at + offset, u32::from_le_bytes(word)) };
        }
        B::Cpu::flush_code(Span::new(at, bytes.len() as u32));
    }

    fn patch(self, at: Address, word: u32) {
        // SAFETY: it is a guard or a call, and either word is right for whoever runs it now.
        unsafe { B::Cpu::write_code(at, word) };
        if ibrik_arch::calls::site(B::Cpu::ISA, at + 8) == at {
            // QEMU may have translated the delay slot apart, with the old target built in.
            // SAFETY: the word stays what it was.
            unsafe { B::Cpu::write_code(at + 4, self.read(at + 4)) };
        }
        B::Cpu::flush_code(Span::new(at, 4));
    }

    fn synchronize(self) {
        let _kernel = Kernel::<B>::lock();
        cores::synchronize::<B>();
    }

    fn forget_target(self, code: Address) {
        Kernel::<B>::lock().caches.forget_target(&mut BoardMachine::<B>::new(), code);
    }

    fn is_traced(self) -> bool {
        program().launch.flags.contains(LaunchFlags::TRACE_JIT)
    }

    fn report(self, subject: &str, event: Event) {
        console::exclusively::<B, _>(|| match event {
            Event::Compiled { bytes, inlined, from_line: None } => {
                println!(
                    "[jit] {=str}: {=u32} bytes, {=u32} calls inlined",
                    subject, bytes, inlined
                )
            }
            Event::Compiled { bytes, inlined, from_line: Some(line) } => println!(
                "[jit] {=str} from line {=u16}: {=u32} bytes, {=u32} calls inlined",
                subject, line, bytes, inlined
            ),
            Event::Mapped { bytes } => {
                println!("[jit] {=str}: {=u32} bytes from its app image", subject, bytes)
            }
            Event::Refused(cause) => println!("[jit] {=str}: not compiled: {=str}", subject, cause),
            Event::Patched { guards } => {
                println!("[jit] {=str}: loading it patched {=u32} guards", subject, guards)
            }
        });
    }
}
