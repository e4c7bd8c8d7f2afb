//! A loaded method as the interpreter runs it: operations on the registers of a frame.
//!
//! ```text
//!  0  the entry stub's return address  \  so a stack walk takes the frame for a compiled one that
//!  4  EntryFrame                       /  the kernel has called, and that has called the kernel
//!  8  ExitFrame, whose return address is the Point of the operation that is running
//! 24  registers of 8 bytes: the class's mirror, the locals, the lock, the operand stack
//! ```
//!
//! A register holds what the processor's would: a 32-bit value is extended as the ABI says.
//! Operations name registers by their offset in the frame.

use ibrik_image::{Address, Span, record};

pub const ENTRY_FRAME: u32 = 4;
pub const EXIT_FRAME: u32 = 8;
pub const MIRROR: u32 = 24;
pub const LOCALS: u32 = 32;
pub const REGISTER_BYTES: u32 = 8;

/// Arguments on their way to or from compiled code, 8 bytes each. Results take the first of a kind.
pub mod transfer {
    pub const INTEGERS: u32 = 0;
    pub const FLOATS: u32 = 64;
    /// Each kind has this many registers.
    pub const REGISTERS: u32 = 8;
    /// Those on the stack follow the word at which a calling frame starts.
    pub const STACK: u32 = 136;

    /// Gives each argument of a call its place, in their order.
    #[derive(Default)]
    pub struct Places {
        taken: [u32; 2],
        on_stack: u32,
    }

    impl Places {
        pub fn next(&mut self, is_float: bool) -> u16 {
            let kind = usize::from(is_float);
            let (first, count) = match self.taken[kind] < REGISTERS {
                true => ([INTEGERS, FLOATS][kind], &mut self.taken[kind]),
                false => (STACK, &mut self.on_stack),
            };
            *count += 1;
            (first + (*count - 1) * super::REGISTER_BYTES) as u16
        }
    }
}

record! {
    /// What a loaded method's *entry* jumps through. The entry is a stub that never changes, and
    /// is what tables, inline caches and direct calls point to.
    pub struct Cell {
        /// The adapter to the interpreter, or compiled code.
        pub code: Address,
        /// The [`Body`]; null until the first call.
        pub body: Address,
        /// A [`ibrik_runtime_core::MethodId`].
        pub method: u32,
        /// The record of the class that it dies with.
        pub class: Address,
    }
}

record! {
    pub struct Body {
        /// A multiple of 16.
        pub frame_bytes: u32,
        /// The first [`Op`].
        pub start: Address,
        pub class: Address,
        /// The [`Site`] of the poll on entry.
        pub entry: Address,
        /// [`Argument`]s.
        pub parameters: Span,
        /// How many calls are left before the method is offered to the compiler.
        pub countdown: i32,
        pub cell: Address,
        /// The addresses of the [`Site`]s that have a [`Link`].
        pub links: Span,
    }
}

/// What the countdowns of a method, and of each of its loops, start at.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub calls: i32,
    pub trips: i32,
}

/// A countdown of calls that is this or less has not started: an app image may have the code.
pub const PRECOMPILED: i32 = i32::MIN / 2;

/// In the place of a loop's offset, if the frame there is more than its locals.
pub const NO_TAKEOVER: u32 = u32::MAX;

record! {
    /// Compiled code that does the rest of a frame's work.
    pub struct Takeover {
        pub code: Address,
        /// As in a [`Call`].
        pub arguments: Span,
        pub stack_arguments: u32,
        /// Where the [`transfer`] has the result.
        pub result: u32,
    }
}

record! {
    /// A place where a frame can be seen. `ibrik_runtime_core::frames` reads it.
    pub struct Point {
        /// Its own, which is how a stack walk knows it.
        pub address: Address,
        /// As in [`ibrik_image::frames::Point`]. The word before the method's record is its class.
        pub slots: Address,
        pub position: Address,
    }
}

record! {
    /// By convention `a` is the result, `b` and `c` are operands, and `c` is a branch's target.
    pub struct Op {
        pub opcode: u32,
        pub a: u32,
        pub b: u32,
        pub c: u32,
        /// Null unless the operation can throw or call.
        pub site: Address,
    }
}

record! {
    pub struct Site {
        pub point: Point,
        /// The operation that an exception goes to, in its register `a`. Null leaves the method.
        pub handler: Address,
    }
}

record! {
    /// Follows the [`Site`] of an operation that has a symbolic operand. The linker fills it in
    /// once, and `state` last.
    pub struct Link {
        pub state: u32,
        /// A class record, a field's offset, a static's address, the word of a literal, code, or a
        /// slot in a table.
        pub target: Address,
        /// The init record of a class that must be initialized first, or null.
        pub init: Address,
        pub method: u32,
        /// The instruction's offset, or [`CATCH`] plus the index of an exception handler.
        pub operand: u32,
    }
}

pub const CATCH: u32 = 1 << 16;

record! {
    /// Follows the [`Link`] of a call.
    pub struct Call {
        /// The site's, but without the arguments: they are the callee's to keep alive.
        pub point: Point,
        /// The interface that the receiver must have, or null.
        pub interface: Address,
        /// As in [`ibrik_image::dispatch::Selector`].
        pub key: u32,
        /// [`Argument`]s, and how many of them compiled code takes on the stack.
        pub arguments: Span,
        pub stack_arguments: u32,
        /// The first two classes that it has dispatched on. They may have been unloaded since.
        pub receivers: [Address; 2],
    }
}

/// In the place of a call's second receiver, once it has met a third.
pub const MANY_RECEIVERS: Address = Address(1);

/// The values of [`Link::state`].
pub mod state {
    pub const UNLINKED: u32 = 0;
    /// Also a static call.
    pub const LINKED: u32 = 1;
    pub const VOLATILE: u32 = 2;
    /// The three ways to find the target of a call that has a receiver.
    pub const DIRECT: u32 = 3;
    pub const VTABLE: u32 = 4;
    pub const IMT: u32 = 5;
}

record! {
    pub struct Argument {
        /// The caller's register.
        pub source: u32,
        /// The callee's, if it is interpreted.
        pub local: u16,
        /// Its place in a [`transfer`].
        pub transfer: u16,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[repr(u32)]
#[rustfmt::skip]
pub enum Opcode {
    Move,
    /// `b` is the value, and for a wide one `c` its upper half.
    Constant, WideConstant,
    /// A string or a mirror, which the link's target holds.
    Literal,

    /// `c` is the amount.
    Increment,
    AddInt, SubInt, MulInt, DivInt, RemInt, ShlInt, ShrInt, UshrInt, AndInt, OrInt, XorInt,
    AddLong, SubLong, MulLong, DivLong, RemLong, ShlLong, ShrLong, UshrLong, AndLong, OrLong, XorLong,
    AddFloat, SubFloat, MulFloat, DivFloat, RemFloat,
    AddDouble, SubDouble, MulDouble, DivDouble, RemDouble,
    NegateInt, NegateLong, NegateFloat, NegateDouble,
    IntToBoolean, IntToByte, IntToChar, IntToShort, IntToLong, IntToFloat, IntToDouble,
    LongToInt, LongToFloat, LongToDouble,
    FloatToInt, FloatToLong, FloatToDouble,
    DoubleToInt, DoubleToLong, DoubleToFloat,
    /// The names say what a NaN gives.
    CompareLong, CompareFloatLess, CompareFloatGreater, CompareDoubleLess, CompareDoubleGreater,

    /// Compare `a` with `b`, and with zero. References compare as their addresses.
    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    IfZero, IfNotZero, IfNegative, IfNotNegative, IfPositive, IfNotPositive,
    Goto,
    /// `jsr` leaves the operation `b` in `a`, and `ret` goes there.
    Subroutine, EndSubroutine,
    /// `b` operations follow, each with a key in `a` and a target. The keys ascend, without gaps
    /// in the first kind.
    TableSwitch, LookupSwitch,
    /// Starts every loop. `a` is its offset, `b` the [`Body`] and `c` a countdown of its trips.
    Poll,
    Return, Throw,
    /// Goes to `c` if `a` is an instance of the linked class.
    Catch,
    /// For a result that compiled code gives in an integer register, or none; and for the others.
    Invoke, InvokeFloat,

    /// `a` is the value and `b` the object. The interpreter sets `c` to the offset once the access
    /// needs no more than that; until then it is zero.
    GetByte, GetChar, GetShort, GetWord, GetWide,
    PutByte, PutShort, PutWord, PutWide, PutReference,
    /// Likewise, with the address in `c`.
    GetStaticByte, GetStaticChar, GetStaticShort, GetStaticWord, GetStaticWide,
    PutStaticByte, PutStaticShort, PutStaticWord, PutStaticWide,
    /// `a` is the value, `b` the array and `c` the index.
    LoadByte, LoadChar, LoadShort, LoadWord, LoadWide,
    StoreByte, StoreShort, StoreWord, StoreWide, StoreReference,

    New, NewArray,
    /// The lengths are in `c` registers from `b` on.
    NewMultiArray,
    ArrayLength, CheckCast, InstanceOf, MonitorEnter, MonitorExit,
    /// Ends a constructor, so that other cores see its final fields.
    Publish,
}

impl Opcode {
    /// The one that is declared `distance` after this.
    pub(crate) fn plus(self, distance: u32) -> Opcode {
        bytemuck::Contiguous::from_integer(self as u32 + distance)
            .expect("the family is that large")
    }
}
