//! The board's memory, as the linker sees it.

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::state::program;
use crate::{Board, console, cores, kernel_heap};
use core::sync::atomic::Ordering::Release;
use ibrik_arch::{Cpu, adapters};
use ibrik_image::launch::LaunchFlags;
use ibrik_image::{Address, Memory, Span};
use ibrik_open_world::linker::Space;
use ibrik_runtime_core::runtime::OutOfMemory;

pub struct BoardSpace<B>(BoardMachine<B>);

impl<B: Board> BoardSpace<B> {
    pub fn new() -> Self {
        BoardSpace(BoardMachine::new())
    }
}

impl<B: Board> Space for BoardSpace<B> {
    fn allocate(&mut self, bytes: u32) -> Result<Span, OutOfMemory> {
        kernel_heap::allocate_stack(bytes.max(1))
    }

    fn free(&mut self, block: Span) {
        // SAFETY: the linker frees each of its blocks once, when nothing can reach it.
        unsafe { kernel_heap::free_stack(BoardMachine::<B>::pointer(block.start), block.bytes) }
    }

    fn used_bytes(&self) -> u64 {
        kernel_heap::used_bytes()
    }

    fn free_bytes(&self) -> u64 {
        kernel_heap::free_bytes()
    }

    fn bytes(&self, span: Span) -> &[u8] {
        self.0.bytes(span)
    }

    fn write(&mut self, at: Address, bytes: &[u8]) {
        self.0.bytes_mut(Span::new(at, bytes.len() as u32)).copy_from_slice(bytes);
    }

    fn publish(&mut self, at: Address, word: u32) {
        self.0.shared(at).store(word, Release);
    }

    fn add_roots(&mut self, loader: Address, words: Span) -> Result<(), OutOfMemory> {
        Kernel::<B>::lock().heap.loaders.add(loader, words)
    }

    fn write_entries(&mut self, entries: Span, cells: Address) {
        for offset in (0..entries.bytes).step_by(adapters::ENTRY_BYTES as usize) {
            for (index, word) in (0..).zip(adapters::entry(B::Cpu::ISA, cells + offset)) {
                // SAFETY: it is a part of the code space that nothing points to yet.
                unsafe { B::Cpu::write_code(entries.start + offset + 4 * index, word) };
            }
        }
        B::Cpu::flush_code(entries);
        let _kernel = Kernel::<B>::lock();
        cores::synchronize::<B>();
    }

    fn report(&mut self, class: &str, is_loaded: bool) {
        if program().launch.flags.contains(LaunchFlags::TRACE_LOAD) {
            #[allow(clippy::if_same_then_else, reason = "the texts are in symbol names")]
            let event =
                if is_loaded { defmt::intern!("loaded") } else { defmt::intern!("unloaded") };
            console::exclusively::<B, _>(|| {
                defmt::println!("[load] {=str}: {=istr}", class, event)
            });
        }
    }
}
