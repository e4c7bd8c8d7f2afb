//! Holds code that has come over the console link against the key that ends the launch section.
//!
//! `ibrik.vm.Signatures` asks through the linker's service, so that closed worlds need none for it.

use super::{start, with_linker};
use crate::Board;
use crate::exceptions::or_out_of_memory;
use crate::machine::BoardMachine;
use crate::state::program;
use ibrik_image::object::elements_offset;
use ibrik_image::{Address, Span};
use ibrik_signature::{PublicKey, Purpose, Rejection};

const CHECK_APP: i32 = -2;
const CHECK_REDEFINITION: i32 = -3;

/// Gives nothing for a request that is the linker's, and zero if the firmware takes the bytes.
pub fn serve<B: Board>(request: u32, offset: u32, length: u32, array: u32) -> Option<i32> {
    let purpose = match request as i32 {
        CHECK_APP => Purpose::App,
        CHECK_REDEFINITION => Purpose::Redefinition,
        _ => return None,
    };
    let Some(key) = key::<B>() else { return Some(0) };
    or_out_of_memory::<B, _>(start::<B>());
    // The linker's stack has room for the arithmetic, and nothing moves the array meanwhile.
    let verdict = with_linker::<B, _>(|_, space| {
        let file = space.bytes(Span::new(Address(array) + elements_offset(0) + offset, length));
        key.open(purpose, file).map(drop)
    });
    Some(match verdict {
        Ok(()) => 0,
        Err(Rejection::Unsigned) => -1,
        Err(Rejection::OtherKey) => -2,
        Err(Rejection::Mismatch) => -3,
        Err(Rejection::UnknownVersion(_)) => -4,
    })
}

fn key<B: Board>() -> Option<PublicKey> {
    let Span { start, bytes } = program().header.identity.launch;
    // SAFETY: the section is mapped, and nothing writes it.
    let launch =
        unsafe { core::slice::from_raw_parts(BoardMachine::<B>::pointer(start), bytes as usize) };
    PublicKey::split(launch).1
}
