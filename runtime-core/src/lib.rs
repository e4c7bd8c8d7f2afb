//! Classes, linking, initialization, dispatch and the Java heap.

#![no_std]

extern crate alloc;

pub mod frames;
pub mod heap;
mod ids;
pub mod initialize;
pub mod inline_cache;
pub mod interpreter;
pub mod intrinsic;
pub mod link;
pub mod lower;
pub mod machine;
pub mod math;
pub mod monitors;
pub mod plan;
pub mod roots;
pub mod runtime;
pub mod scheduler;
pub mod tables;
#[cfg(test)]
mod testing;

pub use ids::{ClassId, FieldId, MethodId, SignatureId};
pub use plan::{MemoryPlan, Reserve, Shortfall};

/// Whether this is built for a microcontroller, which has one core and counts its bytes of RAM.
pub const IS_MICROCONTROLLER: bool = usize::BITS == 32;

/// A hash map whose order depends on nothing but its keys and their history.
pub type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
pub type Set<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;
