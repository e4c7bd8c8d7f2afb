//! A board in an arena, for tests: a small image, a thread, and a stack that is built by hand.

use crate::frames::{EntryStub, FrameTable, PointCache};
use crate::machine::{Event, Machine, Thrown};
use crate::plan::MemoryPlan;
use crate::runtime::Runtime;
use crate::scheduler::{NORMAL_PRIORITY, Scheduler, Slot};
use alloc::boxed::Box;
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};
use core::mem::offset_of;
use ibrik_image::frames::{CodeRange, Point, PointWriter, SLOT_BYTES, return_address_slot};
use ibrik_image::header::{Header, Section};
use ibrik_image::kernel::Hook;
use ibrik_image::launch::{Launch, LaunchFlags};
use ibrik_image::object::ObjectRef;
use ibrik_image::thread::{EntryFrame, ExitFrame, ThreadRecord};
use ibrik_image::{Address, Arena, Memory, Span};

pub const ENTRY: EntryStub =
    EntryStub { return_address: Address(0x10), landing_pad: Address(0x20) };
pub const MISS_HANDLER: Address = Address(0x30);
pub const STUB_BYTES: u32 = 8;

const SECTION_BYTES: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Call(Address),
    Raise(Hook, u32),
    Emit { at: Address, target: Address },
    Patch { at: Address, target: Address },
    Flush(Address),
    Synchronize,
}

/// A call instruction is the address that it calls.
pub struct TestBoard {
    pub arena: Arena,
    pub header: Header,
    pub plan: MemoryPlan,
    pub thread: Address,
    pub operations: Vec<Operation>,
    /// A method that throws, and what.
    pub throwing: Option<(Address, ObjectRef)>,
    pub has_cards: bool,
    sp: Address,
    /// Where the innermost frame's callee would return to.
    return_address: Address,
}

impl TestBoard {
    pub fn new(heap_bytes: u32, flags: LaunchFlags) -> TestBoard {
        let mut arena = Arena::new(Address(0x8000_0000));
        let mut header = Header::zeroed();
        for section in &mut header.sections {
            // Starting inside a card, as real sections do.
            section.start = arena.allocate(SECTION_BYTES + 40, 8);
        }
        let launch = Launch { flags, heap_bytes, ..Launch::default() };
        header.identity.launch = arena.push_slice(&[launch]);
        header.identity.extent = arena.span();
        let plan = MemoryPlan::new(arena.span(), Address(0x9000_0000), &launch, 4096).unwrap();

        // RAM starts out holding anything.
        let ram = Span::between(arena.end(), plan.heap.end());
        arena.allocate(ram.bytes, 1);
        arena.fill(ram, 0xc5);
        let thread = arena.push(ThreadRecord::default());
        let (sp, return_address) = (plan.stack.end(), Address::NULL);
        let (operations, throwing, has_cards) = (Vec::new(), None, true);
        TestBoard {
            arena,
            header,
            plan,
            thread,
            operations,
            throwing,
            has_cards,
            sp,
            return_address,
        }
    }

    pub fn runtime(&mut self) -> Runtime {
        let (header, plan) = (self.header, self.plan);
        let frames = FrameTable::new(&header, ENTRY, new_cache());
        let mut runtime = Runtime::new(self, &header, &plan, frames, MISS_HANDLER);
        runtime.scheduler = self.scheduler();
        runtime
    }

    /// One core, which runs the board's thread.
    fn scheduler(&self) -> Scheduler {
        let mut scheduler = Scheduler::default();
        scheduler.add(self.thread, self.plan.stack, Address::NULL, NORMAL_PRIORITY).unwrap();
        scheduler.schedule(0, false, || 0);
        scheduler
    }

    pub fn append<T: Pod>(&mut self, section: Section, value: T) -> Address {
        let at = self.header[section].end();
        self.header[section].bytes += size_of::<T>() as u32;
        assert!(self.header[section].bytes <= SECTION_BYTES);
        self.write(at, value);
        at
    }

    /// Pushes an entry frame, and returns its address.
    pub fn enter(&mut self) -> Address {
        let exit_frame = self.read::<ThreadRecord>(self.thread).exit_frame;
        (self.sp, self.return_address) = (self.sp - 96, ENTRY.return_address);
        self.write(self.sp, EntryFrame { exit_frame });
        self.sp
    }

    /// Pushes a Java frame whose numbered slots and registers hold references, and returns its address.
    pub fn push_frame(
        &mut self,
        bytes: u32,
        slots: &[u32],
        registers: u32,
        handles: bool,
    ) -> Address {
        self.sp = self.sp - bytes;
        self.write(return_address_slot(self.sp), self.return_address);
        let start = self.append(Section::Code, 0u32);
        let address = start + 4;
        let mut slots = Vec::from_iter(slots.iter().map(|slot| slot * SLOT_BYTES));
        slots.sort();
        let point = Point {
            address,
            frame_bytes: bytes,
            registers,
            slots: &slots[..],
            position: self.sp,
            landing_pad: if handles { start } else { Address::NULL },
            ..Point::default()
        };
        let [mut ranges, mut points] =
            [Section::CodeRanges, Section::Points].map(|it| Arena::new(self.header[it].end()));
        let mut writer = PointWriter { ranges: &mut ranges, points: &mut points };
        writer.write_method(start, Address::NULL, bytes, &[point]);
        self.append::<CodeRange>(Section::CodeRanges, ranges.read(ranges.span().start));
        points.into_bytes().into_iter().for_each(|byte| _ = self.append(Section::Points, byte));
        self.return_address = address;
        self.sp
    }

    /// Pushes an exit frame.
    pub fn exit(&mut self, registers: Address) {
        let frame = ExitFrame { sp: self.sp, return_address: self.return_address, registers };
        self.sp = self.sp - 16;
        self.write(self.sp, frame);
        self.write(self.thread.field(offset_of!(ThreadRecord, exit_frame)), self.sp);
    }
}

impl Memory for TestBoard {
    fn read<T: Pod>(&self, address: Address) -> T {
        self.arena.read(address)
    }

    fn write<T: Pod>(&mut self, address: Address, value: T) {
        self.arena.write(address, value);
    }

    fn bytes(&self, span: Span) -> &[u8] {
        self.arena.bytes(span)
    }

    fn fill(&mut self, span: Span, byte: u8) {
        self.arena.fill(span, byte);
    }

    fn copy(&mut self, from: Span, to: Address) {
        self.arena.copy(from, to);
    }
}

impl Machine for TestBoard {
    fn has_cards(&self) -> bool {
        self.has_cards
    }

    fn zero(&mut self, span: Span) {
        assert!((span.start.0 | span.bytes).is_multiple_of(8));
        self.fill(span, 0);
    }

    fn read_shared(&self, address: Address) -> u32 {
        self.read(address)
    }

    fn compare_exchange(&mut self, address: Address, old: u32, new: u32) -> bool {
        (self.read::<u32>(address) == old).then(|| self.write(address, new)).is_some()
    }

    fn with_scheduler<T>(&mut self, work: impl FnOnce(&mut Self, &mut Scheduler, Slot) -> T) -> T {
        work(self, &mut self.scheduler(), Slot::MAIN)
    }

    fn now(&mut self) -> u64 {
        0
    }

    fn call(&mut self, code: Address) -> Result<(), Thrown> {
        self.operations.push(Operation::Call(code));
        match self.throwing {
            Some((thrower, exception)) if thrower == code => Err(Thrown(exception)),
            _ => Ok(()),
        }
    }

    fn raise(&mut self, hook: Hook, arguments: [u32; 2]) -> Thrown {
        self.operations.push(Operation::Raise(hook, arguments[0]));
        Thrown(ObjectRef::at(self.plan.heap.start).unwrap())
    }

    fn check_stack(&mut self) -> Result<(), Thrown> {
        Ok(())
    }

    fn emit_stub(&mut self, room: Span, _: Address, target: Address) -> Option<u32> {
        (room.bytes >= STUB_BYTES).then(|| {
            self.operations.push(Operation::Emit { at: room.start, target });
            STUB_BYTES
        })
    }

    fn call_target(&self, return_address: Address) -> Address {
        self.read(return_address - 4)
    }

    fn patch_call(&mut self, return_address: Address, target: Address) -> Span {
        let at = return_address - 4;
        self.operations.push(Operation::Patch { at, target });
        self.write(at, target);
        Span::new(at, 4)
    }

    fn flush_code(&mut self, code: Span) {
        self.operations.push(Operation::Flush(code.start));
    }

    fn synchronize_cores(&mut self) {
        self.operations.push(Operation::Synchronize);
    }

    fn report(&mut self, _: Event) {}
}

pub fn new_cache() -> &'static mut PointCache {
    Box::leak(Box::new(PointCache::EMPTY))
}

/// A seeded linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as u32 % bound
    }
}
