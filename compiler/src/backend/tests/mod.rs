//! Tests of the back end alone, on functions that are built by hand or at random.

mod random;
mod sequences;
mod thumb2;

use super::output::CompiledMethod;
use crate::ir::{Block, Builder, Function, PositionId, Type, Value};
use crate::{Dispatch, Options};
use alloc::vec::Vec;
use ibrik_image::Isa;
use ibrik_runtime_core::MethodId;

const THROWER: MethodId = MethodId(1);
const CALLEE: MethodId = MethodId(2);

/// Compiles a function under the allocation checker. Its blocks are laid out as they were added.
fn compile(
    isa: Isa,
    params: &[Type],
    build: impl Fn(&mut Builder<'_>, &[Value]),
) -> CompiledMethod {
    let mut function = Function::new(MethodId(0));
    let params: Vec<_> = params.iter().map(|&ty| function.add_param(Function::ENTRY, ty)).collect();
    function[Function::ENTRY].frequency = 1.0;
    build(&mut Builder::at_end(&mut function, Function::ENTRY, PositionId(0)), &params);
    if function.layout.len() == 1 {
        function.layout = (0..function.blocks.len() as u32).map(Block).collect();
    }
    let options =
        Options { isa, dispatch: Dispatch::Caches, goal: Default::default(), verify: true };
    super::generate_with(&function, &|_| THROWER, &options).unwrap()
}

/// A block that is cold if it runs less than once in a hundred calls.
fn block(b: &mut Builder<'_>, frequency: f32) -> Block {
    let block = b.f.add_block();
    (b.f[block].frequency, b.f[block].is_cold) = (frequency, frequency < 0.01);
    block
}
