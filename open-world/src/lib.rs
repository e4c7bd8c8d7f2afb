//! Classes that arrive while the board runs: `--open-world`. `docs/open-world.md` is the map.
//!
//! The [`linker`] gives them class records like the image's, whose classes it knows from the
//! [`catalog`]. On its first call a method is [`translate`]d into [`code`] for the [`interpret`]er.
//!
//! Like `runtime-core`, this crate has no `unsafe` and knows no processor. Only the open-world
//! kernel links it; the builder takes the catalog's records from it.

#![no_std]

extern crate alloc;

pub mod catalog;
pub mod code;
pub mod interpret;
pub mod linker;
pub mod translate;
