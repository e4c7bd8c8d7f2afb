//! All that the shared steps ask of an instruction set.

use super::assembler::{Assembler, Kind, Label, Word};
use super::mir::{Constant, Inst, Reg, Size, VReg};
use super::output::Symbol;
use super::regalloc::Location;
use super::select::{Place, Selector};
use crate::ir::vector::VectorLoop;
use crate::ir::{Access, Binary, Condition, MemoryOrder, Op, Split, Type, Unary, Value};
use core::ops::Range;
use ibrik_runtime_core::{ClassId, MethodId};

/// The registers of `docs/abi.md`. Pairs are indexed by [`class`].
pub struct Registers {
    /// The width of a general register. Stack slots and stack arguments are counted in these.
    pub word_bytes: u32,
    /// A larger frame is compared with the stack's floor before it is pushed.
    pub unchecked_frame_bytes: u32,
    /// One bit for each [`Reg`].
    pub allocatable: u64,
    /// Those that make instructions shorter.
    pub compact: u64,
    pub arguments: [Range<u8>; 2],
    /// The first also brings the exception to a landing pad. An upper word comes in the next.
    pub result: [Reg; 2],
    /// What a leaf service keeps.
    pub kept_by_leaves: u64,
    /// Holds the address of an indirect call. It is allocatable, and no argument.
    pub callee: Reg,
    pub scratch_a: Reg,
    /// If it is allocatable, only the allocation of an array destroys it.
    pub scratch_b: Reg,
    /// These break cycles of moves.
    pub spare: [Reg; 2],
    /// Carries a value from one stack slot to another.
    pub shuttle: Reg,
    pub zero: Option<Reg>,
    pub thread: Reg,
}

/// 0 for the general registers, 1 for floating point.
pub fn class(ty: Type) -> usize {
    ty.is_float().into()
}

impl Registers {
    pub fn of_class(&self, class: usize) -> u64 {
        self.allocatable & 0xffff_ffff << (32 * class)
    }

    /// How many words of the stack a value takes.
    pub fn words(&self, ty: Type) -> u32 {
        ty.bits().div_ceil(8 * self.word_bytes)
    }

    pub fn minimal_frame_bytes(&self) -> u32 {
        2 * self.word_bytes
    }

    /// Where a caller puts arguments of these types.
    pub fn place(&self, types: impl Iterator<Item = Type>) -> impl Iterator<Item = Location> {
        let (mut left, mut stacked) = (self.arguments.clone(), 0);
        types.map(move |ty| match left[class(ty)].next() {
            Some(number) => Location::Register(Reg(number)),
            None => {
                stacked += self.words(ty);
                Location::Outgoing(stacked - self.words(ty))
            }
        })
    }
}

/// What the megamorphic stub of an interface method must know.
pub struct InterfaceCall {
    pub interface: ClassId,
    pub id: u32,
    pub slot: u32,
    /// `None` if no receiver has a conflict table in the slot.
    pub conflict_key: Option<u32>,
    pub thrower: MethodId,
}

pub trait Target: Select + Emit + Branches {
    fn registers(&self) -> &'static Registers;
    fn vtable_stub(&self, asm: &mut Assembler, offset: u32);
    fn interface_stub(&self, asm: &mut Assembler, call: &InterfaceCall);

    fn vectors(&self) -> Option<&dyn Vectors> {
        None
    }
}

/// For a target that can run a [`VectorLoop`].
pub trait Vectors {
    /// The trips that its widest turn makes, and the instructions that this takes.
    fn cost(&self, vector_loop: &VectorLoop) -> Option<(u32, u32)>;
    /// The floating-point registers that it changes.
    fn destroyed(&self, vector_loop: &VectorLoop) -> u64;
    /// These two make an address and a count that nothing else uses, so that the loop may move them.
    fn cursor(&self, s: &mut Selector<'_>, place: Place) -> VReg;
    fn counter(&self, s: &mut Selector<'_>, trips: VReg) -> VReg;
    /// The registers are those of the result, the counter, the cursors and the scalars.
    fn emit(&self, asm: &mut Assembler, vector_loop: &VectorLoop, regs: &[Reg]);
}

/// Instruction selection.
pub trait Select {
    fn supports(&self, op: Op, operand: Type) -> bool;

    fn unary(&self, s: &mut Selector<'_>, value: Value, op: Unary, arg: Value);
    fn binary(&self, s: &mut Selector<'_>, value: Value, op: Binary, args: Pair);
    /// An [`Op::Select`].
    fn choose(&self, s: &mut Selector<'_>, value: Value, when: Condition, of: Pair, arms: Pair);

    /// A [`super::mir::Op::Branch`] that is taken if the condition holds; without `right`, of zero.
    /// It may rely on flags that were just set: nothing that the allocator inserts changes them.
    fn test(
        &self,
        s: &mut Selector<'_>,
        when: Condition,
        left: Value,
        right: Option<Value>,
    ) -> Inst;

    fn load(&self, s: &mut Selector<'_>, access: Access, place: Place, result: VReg);
    fn store(&self, s: &mut Selector<'_>, access: Access, place: Place, data: VReg);
    fn compare_and_set(
        &self,
        s: &mut Selector<'_>,
        access: Access,
        place: Place,
        result: VReg,
        expected_and_new: [VReg; 2],
    );
    fn mark_card(&self, s: &mut Selector<'_>, place: Place);
    fn fence(&self, s: &mut Selector<'_>, order: MemoryOrder);

    /// Any but `Join`, `Low` and `High`.
    fn split(&self, _: &mut Selector<'_>, _: Value, op: Split, _: Pair) {
        unreachable!("{op:?} is for 32-bit targets")
    }

    /// Reorders the selected instructions of a block.
    fn schedule(&self, _: &mut [Inst]) {}
}

pub type Pair = [Value; 2];

/// Sequences for after register allocation. They may destroy the scratch registers, except that
/// the first three keep scratch A and B, and the condition flags.
pub trait Emit {
    fn copy(&self, asm: &mut Assembler, to: Reg, from: Reg, ty: Type);
    /// Loads or stores the stack slot at `offset`. A general register moves whole.
    fn stack_slot(&self, asm: &mut Assembler, is_store: bool, reg: Reg, offset: u32, ty: Type);
    fn constant(&self, asm: &mut Assembler, to: Reg, constant: Constant, ty: Type);

    /// Jumps to the `StackOverflow` stub unless a frame of this size fits.
    fn check_frame(&self, asm: &mut Assembler, bytes: u32);
    fn push_frame(&self, asm: &mut Assembler, bytes: u32);
    fn pop_frame(&self, asm: &mut Assembler, bytes: u32);
    /// Branches to `slow` if the thread is asked to stop or, if `checks_stack`, its stack is full.
    fn poll(&self, asm: &mut Assembler, checks_stack: bool, slow: Label);
    /// Whether the stubs for polls and allocation start with the fast path, so that a call is enough.
    fn has_quick_stubs(&self) -> bool {
        false
    }
    /// Takes memory from the allocation buffer, or branches to `slow`.
    fn allocate(&self, asm: &mut Assembler, object: Reg, size: Size, length: Reg, slow: Label);

    fn call(&self, asm: &mut Assembler, callee: Symbol);
    fn call_register(&self, asm: &mut Assembler, callee: Reg);
    fn ret(&self, asm: &mut Assembler);
    fn trap(&self, asm: &mut Assembler);
    /// An instruction that does nothing, and that [`Branches::polish`] neither moves nor passes.
    fn idle(&self, asm: &mut Assembler, scratch: Reg) {
        self.copy(asm, scratch, scratch, Type::Int);
        asm.items.last_mut().expect("the copy was emitted").kind = Kind::Data;
    }

    /// Branches to `equal` if the `Int` in `key` is `value`, else to `less` if it is less.
    fn compare_key(
        &self,
        asm: &mut Assembler,
        key: Reg,
        value: i32,
        equal: Label,
        less: Option<Label>,
    );
    /// Jumps through the table's entry for `key - low`, or to `miss` if it has no such entry.
    fn jump_table(&self, asm: &mut Assembler, key: Reg, low: i32, table: &[Label], miss: Label);
}

/// What the assembler must know. Branches are words whose offset is still zero.
pub trait Branches {
    /// An instruction's bytes as a little-endian number, and how many they are.
    fn in_memory(&self, word: u32) -> (u32, u32) {
        (word, 4)
    }
    fn has_delay_slots(&self) -> bool;
    /// The branch that is always taken.
    fn jump(&self) -> u32;
    /// A jump that reaches all of any method.
    fn far_jump(&self, to: Label) -> Word;
    fn inverse(&self, branch: u32) -> u32;
    /// For guards: a conditional branch that is never taken, and the no-op that stands for it.
    fn idle_branch(&self) -> [u32; 2] {
        unreachable!("this target loads no classes")
    }
    /// A form of the branch that reaches further, and any instruction that must then come before it.
    fn lengthened(&self, _branch: u32) -> Option<(Option<u32>, u32)> {
        None
    }
    /// A branch, or another instruction relative to its own address, with its offset filled in.
    /// `None` if it does not reach that far.
    fn displaced(&self, word: u32, offset: i32) -> Option<u32>;
    /// For an instruction that takes an address relative to its own: one that loads the 32 bits there.
    fn load_in_place_of_address(&self, _: u32) -> u32 {
        unreachable!("this target takes no such address")
    }
    /// The last improvements, on the finished instructions.
    fn polish(&self, asm: &mut Assembler);
}
