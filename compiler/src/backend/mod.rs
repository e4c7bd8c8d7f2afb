//! From optimized SSA to machine code.
//!
//! select -> allocate registers -> place the frame and the blocks -> emit -> assemble
//!
//! Every step is shared. An instruction set supplies a [`target::Target`]: its patterns, and the
//! few sequences that the shared steps ask for. `docs/back-end.md` gives the reasons.

mod aarch64;
mod assembler;
mod emit;
mod frame;
mod mips64;
mod mir;
mod moves;
pub mod output;
mod placement;
mod regalloc;
mod select;
mod switch;
mod target;
#[cfg(test)]
mod tests;
mod thumb2;

use crate::ir::vector::VectorLoop;
use crate::ir::{Function, Op, Type};
use crate::view::{Helper, MethodTraits, SelectorId, TableSlot, View};
use crate::{CompileError, Goal, Options};
use assembler::Assembler;
use ibrik_image::Isa;
use ibrik_image::class::vtable_offset;
use output::{CompiledMethod, MachineCode};
use select::Throwers;
pub use target::InterfaceCall;
use target::Target;

fn target(isa: Isa) -> &'static dyn Target {
    match isa {
        Isa::Aarch64 => &aarch64::Aarch64,
        Isa::Mips64 => &mips64::Mips64,
        Isa::Thumb2Single => &thumb2::Thumb2 { has_doubles: false },
        Isa::Thumb2Double => &thumb2::Thumb2 { has_doubles: true },
    }
}

/// Whether `op`, one of the optional operations, may be applied to an operand of this type.
pub fn supports(isa: Isa, op: Op, operand: Type) -> bool {
    target(isa).supports(op, operand)
}

pub fn has_vectors(isa: Isa) -> bool {
    target(isa).vectors().is_some()
}

/// How many trips of the loop may run without a poll. `None` if the target cannot run it.
pub fn trips_between_polls(isa: Isa, vector_loop: &VectorLoop) -> Option<u32> {
    /// The tests around it and the scalar loop after it take the rest of a strip.
    const INSTRUCTIONS: u32 = 750;
    let (trips, instructions) = target(isa).vectors()?.cost(vector_loop)?;
    Some(INSTRUCTIONS / instructions * trips)
}

/// Compiles a function that has been expanded and laid out.
pub fn generate(
    function: &Function,
    view: &dyn View,
    options: &Options,
) -> Result<CompiledMethod, CompileError> {
    // Here size costs only calls, which would slow hot code down and distract a debugger.
    let is_spared = MethodTraits::HOT | MethodTraits::DEBUGGABLE;
    let is_spared =
        options.goal == Goal::Size && view.method(function.method).traits.intersects(is_spared);
    let goal = if is_spared { Goal::Speed } else { options.goal };
    generate_with(function, &|helper| view.helper(helper), &Options { goal, ..*options })
}

fn generate_with(
    function: &Function,
    throwers: Throwers<'_>,
    options: &Options,
) -> Result<CompiledMethod, CompileError> {
    let target = target(options.isa);
    let code = select::select(function, target, throwers);
    let allocation = regalloc::allocate(&code, target.registers());
    if options.verify {
        regalloc::check(&code, &allocation, target.registers()).map_err(CompileError::Internal)?;
    }
    let frame = frame::Frame::plan(&code, &allocation, target.registers());
    let assembled = emit::emit(&code, &allocation, &frame, target, options.goal).finish()?;
    Ok(CompiledMethod {
        code: assembled.code,
        frame_bytes: frame.bytes,
        points: assembled.points,
        guards: assembled.guards,
        positions: function.positions.clone(),
        lines: assembled.lines,
        calls: function.calls,
        statements: assembled.statements,
        homes: frame.homes,
    })
}

/// The stub that serves every receiver of a selector. Its first instruction loads the class.
///
/// # Panics
///
/// If the selector has no table slot: calls to such a one are direct.
pub fn dispatch_stub(view: &dyn View, selector: SelectorId, isa: Isa) -> MachineCode {
    match view.selector(selector).table.expect("only a selector with a slot is dispatched") {
        TableSlot::Vtable(slot) => stub(isa, |it, asm| it.vtable_stub(asm, vtable_offset(slot))),
        TableSlot::Imt { interface, slot, key, conflicts } => {
            let call = InterfaceCall {
                interface,
                id: view.class(interface).interface_id,
                slot,
                conflict_key: conflicts.then_some(key),
                thrower: view.helper(Helper::ThrowIncompatibleReceiver),
            };
            interface_stub(&call, isa)
        }
    }
}

pub fn interface_stub(call: &InterfaceCall, isa: Isa) -> MachineCode {
    stub(isa, |it, asm| it.interface_stub(asm, call))
}

fn stub(isa: Isa, write: impl FnOnce(&dyn Target, &mut Assembler)) -> MachineCode {
    let mut asm = Assembler::new(target(isa));
    write(target(isa), &mut asm);
    asm.finish().expect("a stub is a few instructions").code
}
