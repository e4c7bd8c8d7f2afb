//! The board, as the interpreter sees it.

use super::{CONTEXT, with_linker};
use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::PROGRAM;
use crate::{Board, cores, exceptions, services};
use bytemuck::Pod;
use core::marker::PhantomData;
use ibrik_arch::{Cpu, JavaContext, adapters};
use ibrik_image::object::{CARD_DIRTY, CARD_SHIFT, ObjectRef};
use ibrik_image::{Address, Isa, Memory, Span};
use ibrik_open_world::code::Takeover;
use ibrik_open_world::interpret::{Context, Host};
use ibrik_runtime_core::machine::{Machine, Thrown};

/// It belongs to the thread that made it, whichever core runs that.
pub struct BoardHost<B>(Address, PhantomData<B>);

impl<B> Clone for BoardHost<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for BoardHost<B> {}

impl<B: Board> BoardHost<B> {
    const MACHINE: BoardMachine<B> = BoardMachine::new();

    #[inline(always)]
    pub fn new() -> Self {
        BoardHost(cores::thread::<B>(), PhantomData)
    }

    /// A poll that never throws.
    pub fn give_way(self) {
        // The limit goes back before requests are read, so one that comes meanwhile sets it again.
        cores::restore_limit::<B>();
        if cores::has_request::<B>() {
            cores::attend(&mut Kernel::<B>::lock());
        }
    }

    #[inline(always)]
    fn cards(self) -> u64 {
        // SAFETY: there is a thread, so the board has booted.
        unsafe { PROGRAM.get_unchecked() }.cards
    }
}

impl<B: Board> Memory for BoardHost<B> {
    #[inline(always)]
    fn read<T: Pod>(&self, address: Address) -> T {
        Self::MACHINE.read(address)
    }

    #[inline(always)]
    fn write<T: Pod>(&mut self, address: Address, value: T) {
        BoardMachine::<B>::new().write(address, value);
    }

    fn bytes(&self, span: Span) -> &[u8] {
        // SAFETY: as for the machine.
        unsafe {
            core::slice::from_raw_parts(BoardMachine::<B>::pointer(span.start), span.bytes as usize)
        }
    }

    fn fill(&mut self, span: Span, byte: u8) {
        BoardMachine::<B>::new().fill(span, byte);
    }

    fn copy(&mut self, from: Span, to: Address) {
        BoardMachine::<B>::new().copy(from, to);
    }
}

impl<B: Board> Host for BoardHost<B> {
    const ISA: Isa = B::Cpu::ISA;

    #[inline(always)]
    fn context(self) -> &'static Context {
        // SAFETY: a method is being interpreted, so the linker has started.
        unsafe { CONTEXT.get_unchecked() }
    }

    #[inline(always)]
    fn thread(self) -> Address {
        self.0
    }

    #[inline(always)]
    fn stack_pointer(self) -> Address {
        B::Cpu::stack_pointer()
    }

    #[inline(always)]
    fn with_stack<T>(self, bytes: u32, work: impl FnOnce(Address) -> T) -> T {
        // SAFETY: the interpreter has compared a frame with the floor, and the reserve below that
        // holds the largest transfer.
        unsafe { adapters::with_stack(bytes, work) }
    }

    #[inline(always)]
    fn call(self, code: Address, transfer: Address, stack_arguments: u32) -> Result<(), Thrown> {
        let context = JavaContext { thread: Self::ISA.widen(self.0), cards: self.cards() };
        // SAFETY: the verifier and the linker have matched the arguments with the method.
        let exception =
            unsafe { adapters::call(Self::ISA, code, transfer, stack_arguments, context) };
        ObjectRef::at(exception).map_or(Ok(()), |exception| Err(Thrown(exception)))
    }

    #[cold]
    #[inline(never)]
    fn poll(self) -> Result<(), Thrown> {
        self.give_way();
        Ok(())
    }

    #[cold]
    fn stack_overflow(self) -> Thrown {
        exceptions::stack_overflow::<B>()
    }

    fn exit_monitor(self, object: ObjectRef) -> bool {
        services::monitor_exit::<B>(object) != 0
    }

    #[cold]
    #[inline(never)]
    fn translate(self, cell: Address) -> Option<Address> {
        with_linker::<B, _>(|linker, space| linker.translate(space, cell).ok())
    }

    fn heat(self, body: Address, poll: Option<Address>) -> Option<Takeover> {
        ibrik_jit::heat(self, body, poll)
    }

    #[inline(always)]
    fn mark_card(self, address: Address) {
        let card = self.cards().wrapping_add((address.0 >> CARD_SHIFT).into());
        // SAFETY: the address lies in an object that may be written, so it has a card.
        unsafe { (card as *mut u8).write(CARD_DIRTY) }
    }

    fn link(self, site: Address) -> bool {
        with_linker::<B, _>(|linker, space| linker.link_unaided(space, site))
    }

    #[inline(always)]
    fn compare_exchange(self, address: Address, old: u32, new: u32) -> bool {
        BoardMachine::<B>::new().compare_exchange(address, old, new)
    }
}
