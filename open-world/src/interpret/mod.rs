//! Runs the operations of [`crate::code`].
//!
//! A frame lies on its thread's own stack, and a call is a call of Rust. While it runs, the frame is
//! the thread's exit frame. Before anything that is a safepoint, it names the [`Site`] whose stack
//! map describes it, and afterwards every reference is read from the frame again.
//!
//! All that is slow or that makes an exception is a [`Helper`], in Java. So nothing here takes a
//! lock, and an exception only ever comes back as a value.

mod calls;
mod objects;
mod run;

pub use objects::is_subtype;

use crate::catalog::Helper;
use crate::code::{Argument, Body, Cell, ENTRY_FRAME, EXIT_FRAME, Link, MIRROR, Op, Site};
use crate::code::{REGISTER_BYTES, Takeover, state, transfer};
use core::mem::offset_of;
use core::sync::atomic::{Ordering, fence};
use ibrik_image::class::{ClassRecord, InitRecord, init_state};
use ibrik_image::object::ObjectRef;
use ibrik_image::thread::{ExitFrame, ThreadRecord};
use ibrik_image::{Address, Isa, Memory, Span};
use ibrik_runtime_core::machine::Thrown;

/// The board, as one thread sees it.
pub trait Host: Memory + Copy {
    const ISA: Isa;

    fn context(self) -> &'static Context;

    /// The thread's record.
    fn thread(self) -> Address;

    fn stack_pointer(self) -> Address;

    /// Lends `work` that many bytes of the stack, a multiple of 16.
    fn with_stack<T>(self, bytes: u32, work: impl FnOnce(Address) -> T) -> T;

    /// Calls a method with the arguments in a [`transfer`], which then takes the result. It is a
    /// safepoint, and so are the next three.
    fn call(self, code: Address, transfer: Address, stack_arguments: u32) -> Result<(), Thrown>;

    /// Does whatever the thread has been asked to stop for. No handler of the frame sees an exception.
    fn poll(self) -> Result<(), Thrown>;

    fn stack_overflow(self) -> Thrown;

    /// The slow path. It returns false if the thread is not the owner.
    fn exit_monitor(self, object: ObjectRef) -> bool;

    /// Gives the cell its body, unless the method cannot be run.
    fn translate(self, cell: Address) -> Option<Address>;

    /// Offers the compiler a body whose countdown has run out, or that of its loop at `poll`. It is
    /// a safepoint.
    fn heat(self, body: Address, poll: Option<Address>) -> Option<Takeover>;

    fn mark_card(self, address: Address);

    /// See [`crate::linker::Linker::link_unaided`].
    fn link(self, site: Address) -> bool;

    fn compare_exchange(self, address: Address, old: u32, new: u32) -> bool;
}

/// What never changes once the linker has started.
pub struct Context {
    pub helpers: [Address; Helper::COUNT],
    /// Where the entries of loaded methods lie. Each is as far from the start as its [`Cell`] is
    /// from `cells`.
    pub entries: Span,
    pub cells: Address,
    /// A cell's code while its method is interpreted.
    pub adapter: Address,
    /// Where the entry stub goes on when Java returns.
    pub entry_return: Address,
}

impl Context {
    pub fn cell_of(&self, entry: Address) -> Address {
        self.cells + (entry - self.entries.start)
    }

    pub fn entry_of(&self, cell: Address) -> Address {
        self.entries.start + (cell - self.cells)
    }

    /// The shortest way into a method: its compiled code, or else its entry.
    pub fn current_code(&self, memory: &impl Memory, entry: Address) -> Address {
        let Cell { code, .. } = memory.read(self.cell_of(entry));
        if code == self.adapter { entry } else { code }
    }
}

/// What the adapter does for a call from compiled code, whose arguments are in a [`transfer`].
pub fn enter<H: Host>(host: H, cell: Address, transfer: Address) -> Result<u64, Thrown> {
    let Cell { body, class, .. } = host.read(cell);
    let Some(body) = body.non_null().or_else(|| host.translate(cell)) else {
        let mirror = host.read::<ClassRecord>(class).mirror;
        return Err(raise(host, Helper::ThrowUnrunnable, [cell.0, mirror.0]));
    };
    let parameters = host.read::<Body>(body).parameters;
    activate(host, body, parameters, |argument| transfer + u32::from(argument.transfer))
}

/// Pushes a frame, and runs it. `source` says where the value of each of the `arguments` is.
#[inline(always)]
fn activate<H: Host>(
    mut host: H,
    body: Address,
    arguments: Span,
    source: impl Fn(Argument) -> Address,
) -> Result<u64, Thrown> {
    let frame_bytes = host.read::<Body>(body).frame_bytes;
    let floor = host.read::<ThreadRecord>(host.thread()).stack_floor;
    if host.stack_pointer() <= floor + frame_bytes {
        return Err(host.stack_overflow());
    }
    host.with_stack(frame_bytes, move |base| {
        for_each_argument(host, arguments, |argument| {
            host.write(base + u32::from(argument.local), host.read::<u64>(source(argument)));
        });
        let Body { start, class, entry, .. } = host.read(body);
        let exit_frame = host.thread().field(offset_of!(ThreadRecord, exit_frame));
        host.write(base, host.context().entry_return);
        host.write(base + ENTRY_FRAME, host.read::<Address>(exit_frame));
        let exit = ExitFrame { sp: base, return_address: entry, registers: Address::NULL };
        host.write(base + EXIT_FRAME, exit);
        host.write(exit_frame, base + EXIT_FRAME);

        let mut frame = Frame { host, base };
        frame.set_word(MIRROR, host.read::<ClassRecord>(class).mirror.0);
        if frame.must_poll()
            && let Err(thrown) = host.poll()
        {
            host.write(exit_frame, host.read::<Address>(base + ENTRY_FRAME));
            return Err(thrown);
        }
        let is_hot = frame.count_down(body.field(offset_of!(Body, countdown)));
        let outcome = is_hot.then(|| frame.hand_over(body, None)).flatten();
        let outcome = outcome.unwrap_or_else(|| run::run(frame, start));
        host.write(exit_frame, host.read::<Address>(base + ENTRY_FRAME));
        outcome
    })
}

#[inline(always)]
fn for_each_argument(host: impl Host, arguments: Span, mut visit: impl FnMut(Argument)) {
    let (mut at, end) = (arguments.start, arguments.end());
    while at != end {
        visit(host.read(at));
        at += Argument::BYTES;
    }
}

#[inline(never)]
pub fn call_helper<H: Host>(
    mut host: H,
    helper: Helper,
    arguments: [u32; 2],
) -> Result<u32, Thrown> {
    host.with_stack(transfer::STACK.next_multiple_of(16), move |at| {
        host.write(at + transfer::INTEGERS, arguments.map(|it| H::ISA.widen(Address(it))));
        host.call(host.context().helpers[helper as usize], at, 0)?;
        Ok(host.read(at + transfer::INTEGERS))
    })
}

#[cold]
fn raise(host: impl Host, helper: Helper, arguments: [u32; 2]) -> Thrown {
    call_helper(host, helper, arguments).expect_err("the helper throws")
}

#[derive(Clone, Copy)]
struct Frame<H> {
    host: H,
    base: Address,
}

impl<H: Host> Frame<H> {
    #[inline(always)]
    fn get<T: bytemuck::Pod>(self, register: u32) -> T {
        self.host.read(self.base + register)
    }

    /// For a value of 64 bits, or a `float`.
    #[inline(always)]
    fn set<T: bytemuck::Pod>(&mut self, register: u32, value: T) {
        self.host.write(self.base + register, value);
    }

    #[inline(always)]
    fn set_word(&mut self, register: u32, value: u32) {
        self.set(register, H::ISA.widen(Address(value)));
    }

    #[inline(always)]
    fn must_poll(self) -> bool {
        // The limit is all ones or even, and the stack's depth has been checked.
        self.host.read::<ThreadRecord>(self.host.thread()).stack_limit.0 & 1 != 0
    }

    /// Says whether the count has run out. Threads may lose each other's steps.
    #[inline(always)]
    fn count_down(mut self, counter: Address) -> bool {
        let left = self.host.read::<i32>(counter).wrapping_sub(1);
        self.host.write(counter, left);
        left <= 0
    }

    /// If there is compiled code for the rest of the frame's work, that takes its place on the stack.
    #[cold]
    #[inline(never)]
    fn hand_over(self, body: Address, poll: Option<Address>) -> Option<Result<u64, Thrown>> {
        let mut host = self.host;
        let Takeover { code, arguments, stack_arguments, result } = host.heat(body, poll)?;
        let bytes = (transfer::STACK + stack_arguments * REGISTER_BYTES).next_multiple_of(16);
        Some(host.with_stack(bytes, move |at| {
            for_each_argument(host, arguments, |argument| {
                host.write(at + u32::from(argument.transfer), self.get::<u64>(argument.source));
            });
            let exit_frame = host.thread().field(offset_of!(ThreadRecord, exit_frame));
            host.write(exit_frame, self.get::<Address>(ENTRY_FRAME));
            host.call(code, at, stack_arguments)?;
            Ok(host.read(at + result))
        }))
    }

    #[inline(always)]
    fn site(self, op: Address) -> Address {
        self.host.read::<Op>(op).site
    }

    /// Says where the frame is, for a safepoint.
    #[inline(always)]
    fn stop_at(&mut self, point: Address) {
        self.set(EXIT_FRAME + offset_of!(ExitFrame, return_address) as u32, point);
    }

    #[inline(always)]
    fn help(mut self, op: Address, helper: Helper, arguments: [u32; 2]) -> Result<u32, Thrown> {
        self.stop_at(self.site(op));
        call_helper(self.host, helper, arguments)
    }

    #[cold]
    #[inline(never)]
    fn raise(mut self, op: Address, helper: Helper, arguments: [u32; 2]) -> Thrown {
        self.stop_at(self.site(op));
        raise(self.host, helper, arguments)
    }

    #[inline(always)]
    fn object(self, op: Address, register: u32) -> Result<Address, Thrown> {
        let object = self.get::<Address>(register).non_null();
        object.ok_or_else(|| self.raise(op, Helper::ThrowNullPointer, [0, 0]))
    }

    /// The operation's operand. Linking it is a safepoint.
    #[inline(always)]
    fn link(self, op: Address) -> Result<Link, Thrown> {
        let site = self.site(op);
        if self.host.read::<Link>(site + Site::BYTES).state == state::UNLINKED {
            self.resolve(op)?;
        }
        fence(Ordering::Acquire);
        Ok(self.host.read(site + Site::BYTES))
    }

    #[cold]
    #[inline(never)]
    fn resolve(self, op: Address) -> Result<(), Thrown> {
        if !self.host.link(self.site(op)) {
            self.help(op, Helper::Link, [self.site(op).0, 0])?;
        }
        Ok(())
    }

    /// JVMS 5.5, which is a safepoint. Says whether no thread need ever ask again.
    #[inline(always)]
    fn initialize(self, op: Address, init: Address) -> Result<bool, Thrown> {
        let Some(init) = init.non_null() else { return Ok(true) };
        if self.host.read::<InitRecord>(init).state == init_state::INITIALIZED {
            fence(Ordering::Acquire);
            return Ok(true);
        }
        core::hint::cold_path();
        if self.host.read::<InitRecord>(init).owner != self.host.thread() {
            self.help(op, Helper::Initialize, [init.0, 0])?;
        }
        Ok(false)
    }
}
