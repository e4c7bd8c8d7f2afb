//! A loop that runs many trips at once, one in each lane of a vector.
//!
//! To the rest of the IR it is one call, to [`super::Callee::Vector`], that neither throws nor is a
//! safepoint. So vectors, and the pointers that walk through arrays, exist only inside it.
//!
//! Its arguments are the number of trips, which is a multiple of the lanes and not zero; an array
//! and an index for each stream; and then its *scalars*, which are integers.

use super::{Access, Binary, Condition, Unary};
use alloc::vec::Vec;
use smallvec::SmallVec;

pub const VECTOR_BYTES: u32 = 16;
/// A target may run this many vectors at once: all their loads may precede all their stores.
pub const MAX_VECTORS: u32 = 4;

#[derive(Clone, Debug)]
pub struct VectorLoop {
    /// The base-2 logarithm of the bytes in a lane. No stream's elements are wider.
    pub lane: u32,
    /// Where the first trip loads or stores. Each stream belongs to one step.
    pub streams: Vec<Access>,
    pub steps: Vec<Step>,
    /// If there is one, it gives the result. Otherwise a loop that can stop gives the trips that it
    /// has left undone.
    pub reduction: Option<Reduction>,
}

/// An operation on each lane. Its arguments index earlier steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub op: LaneOp,
    pub args: SmallVec<[usize; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneOp {
    /// The scalar with this index.
    Broadcast(usize),
    /// The lane's share of the reduction so far.
    Carried,
    /// `(carried)`: times the reduction's factor, once for each trip that runs at the same time.
    Scale,
    /// From the stream with this index, extended as its kind says.
    Load(usize),
    /// `(value)`: cut to the size of the stream's elements.
    Store(usize),
    /// `Min` and `Max` are signed. A shift's count is for the left, so it is negative to shift right.
    Integer(Binary),
    /// `Neg`, `Abs`, or `Convert` to floating point.
    IntegerUnary(Unary),
    Not,
    /// By more than zero bits, and fewer than a lane has.
    Shift(Binary, u32),
    Float(Binary),
    /// Here `Convert` is to an integer.
    FloatUnary(Unary),
    /// A mask of ones where `Eq`, `Gt`, `Ge`, `Above` or `AboveOrEqual` holds.
    Compare(Condition),
    FloatCompare(Condition),
    /// `(mask, if_set, if_clear)`.
    Choose,
    /// `(mask)`: unless all lanes are as given, the loop ends before these trips. No store precedes it.
    GoOnWhile {
        is_set: bool,
    },
}

/// How the lanes' shares make one value.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    /// `Add`, `And`, `Or`, `Xor`, `Min` or `Max`.
    pub op: Binary,
    /// What each trip multiplies a sum by before it adds to it, as in a hash.
    pub factor: i32,
    /// The scalar that it starts from.
    pub initial: usize,
    /// The step that the next trips carry.
    pub next: usize,
}

impl VectorLoop {
    pub fn lanes(&self) -> u32 {
        VECTOR_BYTES >> self.lane
    }

    pub fn can_stop(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.op, LaneOp::GoOnWhile { .. }))
    }
}
