//! All that the running half of this crate asks of the board. Tests stand in for it on the host.

use crate::scheduler::{Scheduler, Slot};
use ibrik_image::kernel::Hook;
use ibrik_image::object::ObjectRef;
use ibrik_image::{Address, Memory, Span};

/// A Java exception on its way through Rust. Like any reference, it is stale after a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown(pub ObjectRef);

pub trait Machine: Memory {
    /// How much is zeroed between two chances to switch threads. A thread's buffer grows by this.
    const ZEROING_STRIP_BYTES: u32 = 8 << 10;

    /// Whether compiled code marks cards. If not there is no nursery, and every collection is full.
    fn has_cards(&self) -> bool {
        true
    }

    /// A lean kernel leaves out `--gc-stress`.
    fn is_lean(&self) -> bool {
        false
    }

    /// Clears a span whose ends are multiples of 8.
    fn zero(&mut self, span: Span);

    /// Reads a word that other cores may be writing.
    fn read_shared(&self, address: Address) -> u32;

    /// Replaces such a word if it holds `old`, and orders memory both ways.
    fn compare_exchange(&mut self, address: Address, old: u32, new: u32) -> bool;

    /// Runs `work` for the calling thread, under the kernel's lock. If that blocks the thread, this
    /// returns once it runs again; only then is it a safepoint.
    fn with_scheduler<T>(&mut self, work: impl FnOnce(&mut Self, &mut Scheduler, Slot) -> T) -> T;

    /// Nanoseconds since reset.
    fn now(&mut self) -> u64;

    /// Calls a static Java method that takes and returns nothing. It is a safepoint.
    fn call(&mut self, code: Address) -> Result<(), Thrown>;

    /// Calls a hook that throws, and returns what it threw. It is a safepoint.
    fn raise(&mut self, hook: Hook, arguments: [u32; 2]) -> Thrown;

    /// Fails with a `StackOverflowError` if the stack is used up. Recursive Rust asks at each level.
    fn check_stack(&mut self) -> Result<(), Thrown>;

    /// Writes, at the start of `room`, a stub that goes to `target` if the receiver's class is
    /// `class`, and else to the miss handler. Returns its size, or `None` if it does not fit.
    fn emit_stub(&mut self, room: Span, class: Address, target: Address) -> Option<u32>;

    /// What a call of the code at `instruction` goes through.
    fn code_pointer(&self, instruction: Address) -> Address {
        instruction
    }

    /// Where the call that returns to `return_address` goes.
    fn call_target(&self, return_address: Address) -> Address;

    /// Redirects that call with one store, and returns the bytes that it wrote.
    fn patch_call(&mut self, return_address: Address, target: Address) -> Span;

    /// Makes what was written to `code` reach instruction fetch, and drops every cached copy.
    fn flush_code(&mut self, code: Span);

    /// Returns once every core has discarded the instructions that it had fetched ahead.
    fn synchronize_cores(&mut self);

    fn report(&mut self, event: Event);

    /// Frees the classes of the loaders that have died, and cleans the caches that know them.
    #[cfg(feature = "open-world")]
    fn unload(&mut self, _: &mut crate::heap::Loaders, _: &mut crate::inline_cache::InlineCaches) {}
}

/// What `--trace` shows. Classes are the addresses of their records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The inline cache that returns to `site` changed state on meeting a receiver of `class`.
    Cache {
        site: Address,
        selector: Address,
        class: Address,
        transition: Transition,
    },
    Initialization {
        class: Address,
        step: InitializationStep,
    },
    Collection {
        number: u32,
        is_full: bool,
        bytes_before: u32,
        bytes_after: u32,
        pause_ns: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transition {
    CleanToMonomorphic,
    MonomorphicToMegamorphic,
    /// There was no room for a stub.
    CleanToMegamorphic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitializationStep {
    Started,
    RunningInitializer,
    Finished,
    PrerequisiteFailed,
    InitializerThrew,
    AlreadyErroneous,
}
