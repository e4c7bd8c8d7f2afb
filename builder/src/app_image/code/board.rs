//! A model of a board that has just booted, as far as its linker and its compiler can tell.
//!
//! It has the firmware's image, and above that the entries and the kernel's heap. No Java runs, so the
//! few objects that the linker asks for are mere headers.

use crate::firmware::Firmware;
use crate::record::catching_panics;
use bytemuck::Pod;
use ibrik_image::header::Section;
use ibrik_image::kernel::ABI_HASH;
use ibrik_image::{Address, Arena, Isa, Memory, PAGE_BYTES, Span};
use ibrik_jit::{Blueprint, Forecast, Host, Locked, Mode, Registry};
use ibrik_open_world::catalog::Catalog;
use ibrik_open_world::interpret::Context;
use ibrik_open_world::linker::{Linker, Space};
use ibrik_runtime_core::runtime::OutOfMemory;
use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

const ENTRY_SPACE_BYTES: u32 = 4 << 20;
const HEAP_BYTES: u32 = 1 << 30;

/// What never changes. A kernel holds these for ever, so they are never freed here either.
pub struct Board {
    image: &'static Arena,
    pub catalog: Catalog,
    pub firmware: &'static ibrik_jit::Firmware,
}

impl Board {
    /// `None` if another revision has built the firmware.
    pub fn of(firmware: &Firmware) -> Option<Board> {
        let (kernel, header) = (firmware.kernel().info(), firmware.header());
        if kernel.abi_hash != ABI_HASH {
            return None;
        }
        let (extent, texts) = (header.identity.extent, header[Section::Names]);
        let image: &Arena =
            Box::leak(Arena::from_bytes(extent.start, firmware.image().into()).into());
        if image.read::<u32>(texts.start) != ibrik_jit::app::REVISION {
            return None;
        }
        let catalog = Catalog::new(texts.start, image.bytes(texts));
        let entries = Span::new(extent.end().align_up(PAGE_BYTES), ENTRY_SPACE_BYTES);
        let interpreter = Context {
            helpers: catalog.header.helpers,
            entries,
            cells: entries.end(),
            adapter: entries.end(),
            entry_return: Address::NULL,
        };
        let firmware = ibrik_jit::Firmware {
            kernel: Box::leak(Box::new(*kernel)),
            interpreter: Box::leak(interpreter.into()),
            digest: image.read(catalog.header.digest),
            image: extent,
            read_only_objects: header[Section::ReadOnlyObjects],
            mode: Mode::Hot,
        };
        Some(Board { image, catalog, firmware: Box::leak(firmware.into()) })
    }

    pub fn boot(&self) -> (Linker, Ram<'static>) {
        let &Context { entries, cells, adapter, .. } = self.firmware.interpreter;
        let mut heap = Arena::new(cells);
        heap.allocate(entries.bytes, 8);
        let linker = Linker::new(self.catalog, entries, cells, adapter, Mode::Hot.patience());
        (linker, Ram { image: self.image, heap: Cow::Owned(heap) })
    }
}

pub struct Ram<'a> {
    image: &'static Arena,
    heap: Cow<'a, Arena>,
}

impl Ram<'_> {
    /// Whether it is in the firmware: the kernel or the image.
    pub fn is_fixed(&self, address: Address) -> bool {
        address < self.image.end()
    }

    pub fn heap(&mut self) -> &mut Arena {
        self.heap.to_mut()
    }

    /// The one that has the address.
    pub fn part(&self, address: Address) -> &Arena {
        if self.is_fixed(address) { self.image } else { &self.heap }
    }

    pub fn get<T: Pod>(&self, address: Address) -> T {
        self.part(address).read(address)
    }

    /// The length counts only for an array.
    pub fn object(&mut self, class: Address, length: u32) -> Address {
        let object = self.heap().allocate(0, 8);
        self.heap().push([class.0, 0, length]);
        object
    }
}

impl Space for Ram<'_> {
    fn allocate(&mut self, bytes: u32) -> Result<Span, OutOfMemory> {
        let fits = u64::from(bytes) < self.free_bytes();
        fits.then(|| Span::new(self.heap().allocate(bytes.max(1), 8), bytes)).ok_or(OutOfMemory)
    }

    fn free(&mut self, _: Span) {}

    fn used_bytes(&self) -> u64 {
        self.heap.span().bytes.into()
    }

    fn free_bytes(&self) -> u64 {
        u64::from(HEAP_BYTES).saturating_sub(self.used_bytes())
    }

    fn bytes(&self, span: Span) -> &[u8] {
        self.part(span.start).bytes(span)
    }

    fn write(&mut self, at: Address, bytes: &[u8]) {
        self.heap().bytes_mut(Span::new(at, bytes.len() as u32)).copy_from_slice(bytes);
    }

    fn publish(&mut self, at: Address, word: u32) {
        self.heap().write(at, word);
    }

    fn add_roots(&mut self, _: Address, _: Span) -> Result<(), OutOfMemory> {
        Ok(())
    }

    fn write_entries(&mut self, _: Span, _: Address) {}

    fn report(&mut self, _: &str, _: bool) {}
}

/// The board once all is linked that can be. Compiling changes nothing, so many threads may do it.
pub struct Bench<'a> {
    board: &'a Board,
    ram: &'a Ram<'a>,
    forecast: &'a Forecast,
    locked: Mutex<(&'a mut Linker, Ram<'a>, Registry)>,
}

impl<'a> Bench<'a> {
    pub fn new(
        board: &'a Board,
        linker: &'a mut Linker,
        ram: &'a Ram,
        forecast: &'a Forecast,
    ) -> Self {
        let space = Ram { image: ram.image, heap: Cow::Borrowed(&ram.heap) };
        let locked = Mutex::new((linker, space, Registry::new(Span::default())));
        Bench { board, ram, forecast, locked }
    }

    pub fn compile(&self, isa: Isa, entry: Address) -> Result<Blueprint, String> {
        catching_panics(|| ibrik_jit::precompile(self, entry, isa, cfg!(debug_assertions)))
    }
}

const READ_ONLY: &str = "compiling for an app image installs nothing";

impl Memory for &Bench<'_> {
    fn read<T: Pod>(&self, address: Address) -> T {
        self.ram.get(address)
    }

    fn bytes(&self, span: Span) -> &[u8] {
        self.ram.bytes(span)
    }

    fn write<T: Pod>(&mut self, _: Address, _: T) {
        unreachable!("{READ_ONLY}")
    }

    fn fill(&mut self, _: Span, _: u8) {
        unreachable!("{READ_ONLY}")
    }

    fn copy(&mut self, _: Span, _: Address) {
        unreachable!("{READ_ONLY}")
    }
}

impl Host for &Bench<'_> {
    fn firmware(self) -> &'static ibrik_jit::Firmware {
        self.board.firmware
    }

    fn forecast(&self) -> Option<&Forecast> {
        Some(self.forecast)
    }

    fn lock<T>(self, work: impl FnOnce(&mut Locked) -> T) -> T {
        let (linker, space, registry) =
            &mut *self.locked.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut Locked { linker, space, registry })
    }

    /// Each site has had its try.
    fn link(self, _: Address) {}
}
