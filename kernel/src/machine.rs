//! The board, as `runtime-core` sees it.
//!
//! This is where addresses become pointers. It is sound as long as the image and the compiled code
//! keep to the ABI, which the verifier and the compiler see to; the type stays in this crate.

use crate::lock::Kernel;
use crate::state::{IBRIK_KERNEL_INFO, program};
use crate::{Board, console, cores, exceptions, trace};
use bytemuck::Pod;
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU32, Ordering};
use ibrik_arch::calls::{self, Monomorphic};
use ibrik_arch::thumb2::calls::cell;
use ibrik_arch::{Clock, Cpu, JavaContext};
use ibrik_image::kernel::{Hook, Stub};
use ibrik_image::launch::LaunchFlags;
use ibrik_image::object::ObjectRef;
use ibrik_image::thread::ThreadRecord;
use ibrik_image::{Address, Memory, Span};
use ibrik_runtime_core::machine::{Event, Machine, Thrown};
use ibrik_runtime_core::scheduler::{Scheduler, Slot, State};

pub struct BoardMachine<B>(PhantomData<B>);

impl<B: Board> BoardMachine<B> {
    pub const fn new() -> Self {
        BoardMachine(PhantomData)
    }

    #[inline(always)]
    pub fn pointer<T>(address: Address) -> *mut T {
        B::Cpu::ISA.widen(address) as *mut T
    }

    pub fn thread(&self) -> ThreadRecord {
        self.read(cores::thread::<B>())
    }

    #[inline(always)]
    pub fn context(&self) -> JavaContext {
        JavaContext { thread: B::Cpu::ISA.widen(cores::thread::<B>()), cards: program().cards }
    }

    /// A word that other cores, or interrupt handlers, also use.
    #[inline(always)]
    pub fn shared(&self, address: Address) -> &AtomicU32 {
        // SAFETY: the word is mapped and aligned, and everyone accesses it whole.
        unsafe { AtomicU32::from_ptr(Self::pointer(address)) }
    }

    pub fn bytes_mut(&mut self, span: Span) -> &mut [u8] {
        // SAFETY: the span is mapped and writable, and no Rust value occupies it.
        unsafe { core::slice::from_raw_parts_mut(Self::pointer(span.start), span.bytes as usize) }
    }

    fn call_java(&mut self, code: Address, arguments: [u32; 2]) -> Result<(), Thrown> {
        #[cfg(not(feature = "open-world"))]
        // SAFETY: the image gives `code` as a hook or an initializer, which take no more than this.
        let exception = unsafe { B::Cpu::call_java(code, arguments, self.context()) };
        #[cfg(feature = "open-world")]
        // SAFETY: as above.
        let exception = unsafe { crate::open::call_java::<B>(code, arguments) };
        ObjectRef::at(exception).map_or(Ok(()), |exception| Err(Thrown(exception)))
    }
}

impl<B: Board> Memory for BoardMachine<B> {
    #[inline(always)]
    fn read<T: Pod>(&self, address: Address) -> T {
        // SAFETY: `Memory`'s addresses are mapped and aligned, and any bytes are a `T`.
        unsafe { Self::pointer::<T>(address).read() }
    }

    #[inline(always)]
    fn write<T: Pod>(&mut self, address: Address, value: T) {
        // SAFETY: as above, and no Rust value lies there.
        unsafe { Self::pointer::<T>(address).write(value) }
    }

    fn bytes(&self, span: Span) -> &[u8] {
        // SAFETY: the span is mapped, and nothing writes it until Java runs again.
        unsafe { core::slice::from_raw_parts(Self::pointer(span.start), span.bytes as usize) }
    }

    fn fill(&mut self, span: Span, byte: u8) {
        self.bytes_mut(span).fill(byte);
    }

    fn copy(&mut self, from: Span, to: Address) {
        // SAFETY: as for `write`.
        unsafe { B::Cpu::copy(from, to) }
    }
}

impl<B: Board> Machine for BoardMachine<B> {
    const ZEROING_STRIP_BYTES: u32 = B::Cpu::ISA.zeroing_strip_bytes();

    #[inline(always)]
    fn has_cards(&self) -> bool {
        B::Cpu::ISA.marks_cards()
    }

    #[inline(always)]
    fn is_lean(&self) -> bool {
        B::IS_LEAN
    }

    fn zero(&mut self, span: Span) {
        // SAFETY: as for `write`; the trait asks for the alignment.
        unsafe { B::Cpu::zero(span) }
    }

    #[inline(always)]
    fn read_shared(&self, address: Address) -> u32 {
        self.shared(address).load(Ordering::Relaxed)
    }

    #[inline(always)]
    fn compare_exchange(&mut self, address: Address, old: u32, new: u32) -> bool {
        self.shared(address).compare_exchange(old, new, Ordering::AcqRel, Ordering::Relaxed).is_ok()
    }

    fn with_scheduler<T>(&mut self, work: impl FnOnce(&mut Self, &mut Scheduler, Slot) -> T) -> T {
        let mut kernel = Kernel::<B>::lock();
        let me = kernel.me();
        let result = work(self, &mut kernel.scheduler, me);
        if kernel.scheduler[me].state() != State::Running {
            kernel.wait_for_holder();
        }
        result
    }

    fn now(&mut self) -> u64 {
        B::clock().now()
    }

    fn call(&mut self, code: Address) -> Result<(), Thrown> {
        self.call_java(code, [0, 0])
    }

    fn raise(&mut self, hook: Hook, arguments: [u32; 2]) -> Thrown {
        match self.call_java(program().header[hook], arguments) {
            Ok(()) => panic!("the hook {} returned", hook.java_name()),
            Err(thrown) => thrown,
        }
    }

    fn check_stack(&mut self) -> Result<(), Thrown> {
        if B::Cpu::stack_pointer() > self.thread().stack_floor {
            return Ok(());
        }
        Err(exceptions::stack_overflow::<B>())
    }

    fn emit_stub(&mut self, room: Span, class: Address, target: Address) -> Option<u32> {
        let miss_handler = IBRIK_KERNEL_INFO.stubs[Stub::CacheMiss as usize];
        let target_word = self.read(B::Cpu::ISA.instruction_at(target));
        let stub = Monomorphic { at: room.start, class, target, target_word, miss_handler };
        let code = stub.encode(B::Cpu::ISA);
        let bytes =
            Some(size_of_val(code.as_slice()) as u32).filter(|&bytes| bytes <= room.bytes)?;
        for (index, &word) in (0..).zip(code.as_slice()) {
            // SAFETY: the room is the part of the stub space that nothing points to yet.
            unsafe { B::Cpu::write_code(room.start + 4 * index, word) };
        }
        Some(bytes)
    }

    fn call_target(&self, return_address: Address) -> Address {
        if B::Cpu::ISA.is_thumb() {
            return self.read(cell(self, return_address));
        }
        let site = calls::site(B::Cpu::ISA, return_address);
        calls::decode_call(B::Cpu::ISA, site, self.read(site)).expect("a call site holds no call")
    }

    fn patch_call(&mut self, return_address: Address, target: Address) -> Span {
        if B::Cpu::ISA.is_thumb() {
            let cell = cell(self, return_address);
            self.write(cell, target);
            return Span::new(cell, 0); // it is no code, so there is nothing to flush
        }
        let site = calls::site(B::Cpu::ISA, return_address);
        // SAFETY: the site is in the image's table, so it is an aligned call. Each state of an
        // inline cache is right for every receiver, and its stub has been flushed.
        unsafe { B::Cpu::write_code(site, calls::encode_call(B::Cpu::ISA, site, target)) };
        if site + 4 != return_address {
            // QEMU may have translated the delay slot apart, with the old target built in.
            // SAFETY: the word stays what it was.
            unsafe { B::Cpu::write_code(site + 4, self.read(site + 4)) };
        }
        Span::new(site, 4)
    }

    fn code_pointer(&self, instruction: Address) -> Address {
        B::Cpu::ISA.code_pointer(instruction)
    }

    fn flush_code(&mut self, code: Span) {
        B::Cpu::flush_code(code);
    }

    fn synchronize_cores(&mut self) {
        cores::synchronize::<B>();
    }

    #[cfg(feature = "open-world")]
    fn unload(
        &mut self,
        loaders: &mut ibrik_runtime_core::heap::Loaders,
        caches: &mut ibrik_runtime_core::inline_cache::InlineCaches,
    ) {
        crate::open::unload::<B>(loaders, caches);
    }

    fn report(&mut self, event: Event) {
        if !B::IS_LEAN && !(program().launch.flags - LaunchFlags::OPEN_WORLD).is_empty() {
            console::exclusively::<B, _>(|| trace::report(self, event));
        }
    }
}
