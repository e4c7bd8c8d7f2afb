//! Interrupts, implicit null checks, and everything else, which is a fault.

use crate::machine::BoardMachine;
use crate::state::{PROGRAM, Program};
use crate::{Board, console, cores, fault};
use ibrik_arch::{Cause, Cpu, Trap, thumb2};
use ibrik_image::frames::{Point, PointTraits, return_address_slot};
use ibrik_image::kernel::Hook;
use ibrik_image::object::NULL_GUARD_BYTES;
use ibrik_image::{Address, Memory};

pub fn trap<B: Board>(trap: &mut Trap) {
    match (B::Cpu::cause(trap), PROGRAM.get()) {
        (Cause::Interrupt, _) => {
            B::handle_interrupt(console::take_input::<B>);
            cores::interrupted::<B>();
        }
        (Cause::DataAccess, Some(program)) if throws_null_pointer::<B>(trap, program) => {}
        (cause, _) => fault::trap::<B>(trap, cause),
    }
}

/// If the trap is a null check, makes it look like a call of the hook.
fn throws_null_pointer<B: Board>(trap: &mut Trap, program: &Program) -> bool {
    let (mut memory, header, pc) =
        (BoardMachine::<B>::new(), program.header, Address(trap.pc as u32));
    let isa = B::Cpu::ISA;
    if trap.address >= NULL_GUARD_BYTES.into() {
        return false;
    }
    // A stub has no frame and keeps the return address, so there it is the site that calls.
    let (ranges, stubs) = program.tables_at(&memory, pc);
    if !stubs.contains(pc) && !program.plan.cache_stubs().contains(pc) {
        let length = if isa.is_thumb() { thumb2::encode::length(memory.read(pc)) } else { 4 };
        let next = isa.code_pointer(pc + length);
        let Some(point @ Point { traits, .. }) = ranges.point_at(&memory, next) else {
            return false;
        };
        if !traits.contains(PointTraits::NULL_CHECK) {
            return false;
        }
        if traits.contains(PointTraits::FRAMELESS) {
            trap.sp -= u64::from(isa.minimal_frame_bytes());
            let slot = return_address_slot(Address(trap.sp as u32));
            memory.write(slot, trap.return_address as usize);
        }
        trap.return_address = isa.widen(point.address);
    }
    trap.pc = isa.widen(header[Hook::NullPointer]);
    true
}
