//! The intermediate representation: SSA with block parameters.
//!
//! A [`Value`] names an instruction and its result, if it has one. Constants and the thread record
//! *float*: they are in no block, exist once per function, and can be made anywhere. Every other
//! instruction runs where its block lists it.
//!
//! # Rules
//!
//! - A definition dominates its uses. The entry block's parameters are the method's.
//! - Only a [`Terminator::Jump`] passes arguments, and only jumps meet: the target of a branch, of a
//!   switch, or of a `Try`'s normal edge has one predecessor. So no edge needs splitting, and many
//!   blocks are empty.
//! - An instruction that throws leaves the method, unless it is the last of a block that ends in
//!   [`Terminator::Try`]. Then it goes to that *landing pad*, where its own result does not exist.
//!   A pad has no parameters, starts with [`Op::Caught`], and is reached only so. Until the layout
//!   is made it has one predecessor; then equal pads are shared.
//! - There are no interior pointers: an access names its object. A raw address is an `Int`, and a
//!   `Long` is a type of its own, which the last step splits for a 32-bit target.
//!
//! # What a back end sees
//!
//! Expansion removes every [`Op::Java`]; all other operations survive, and [`Op`] defines them. Of the
//! optional ones, only those that `backend::supports` accepts are used. After expansion:
//!
//! - [`Function::layout`] lists the reachable blocks in the order to emit them. A block follows its
//!   dominator, a loop's warm blocks are together, and cold blocks come last.
//! - No instruction is dead, and constants are the right-hand operands where the order is free.
//! - Null checks are already folded into accesses ([`Access::checks_null`]) and dispatched calls.
//! - [`Op::BoundsCheck`] and [`Op::ZeroCheck`] have no landing pad: those that need one are branches.
//! - Loops have their polls. The prologue's is the back end's, and its position is the first.

mod builder;
mod cfg;
mod condition;
mod fact;
mod frequency;
mod function;
mod loops;
mod op;
mod parse;
mod print;
mod ssa;
pub mod vector;
mod verify;

pub use builder::Builder;
pub use cfg::Cfg;
pub use fact::Fact;
pub use frequency::estimate_frequencies;
pub use loops::{Loop, Loops};
pub use ssa::{Replacements, Variable, Variables};
pub use verify::verify;

pub use condition::Condition;
pub use function::{
    Args, Block, BlockData, Context, Function, Node, PositionId, Terminator, Value,
};
pub use op::{Access, Alias, Binary, Callee, Const, DebugOp, JavaOp, Op, Split, Type, Unary};

pub use crate::backend::output::Symbol;
pub use ibrik_classfile::Kind;
pub use ibrik_runtime_core::intrinsic::MemoryOrder;
