//! `.debug_frame`: how to find the caller from any instruction of compiled Java.

use super::{ENTRY_RETURN, Machine, Routine, encoding};
use crate::firmware::Firmware;
use crate::program::Program;
use gimli::write::{
    self, CallFrameInstruction as Rule, CommonInformationEntry, Expression, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{DW_OP_minus, DW_OP_xor, Register};
use ibrik_image::thread::{EntryFrame, ExitFrame};
use ibrik_image::{Address, Isa};
use std::mem::offset_of;

pub fn describe(routines: &[Routine], program: &Program, firmware: &Firmware) -> FrameTable {
    let isa = firmware.kernel().isa();
    let machine = Machine::of(isa);
    let (sp, ra) = (Register(machine.stack_pointer), Register(machine.return_address));
    let mut table = FrameTable::default();
    let mut common = CommonInformationEntry::new(encoding(isa), 1, -1, ra);
    common.add_instruction(Rule::Cfa(sp, 0));
    let common = table.add_cie(common);
    let entry = |start: Address, bytes| {
        FrameDescriptionEntry::new(write::Address::Constant(isa.widen(start)), bytes)
    };

    for routine in routines {
        let mut entry = entry(routine.span.start, routine.span.bytes);
        let is_root = routine.is_root(program);
        for (offset, frame) in routine.frames(firmware).0 {
            entry.add_instruction(offset, Rule::CfaOffset(frame.bytes as i32));
            let return_address = match frame.has_return_address {
                _ if is_root => Rule::Undefined(ra),
                true => Rule::Offset(ra, -(frame.bytes as i32)),
                false => Rule::SameValue(ra),
            };
            entry.add_instruction(offset, return_address);
        }
        table.add_fde(common, entry);
    }

    // From Java that the kernel called, such as an initializer, straight to the Java that called it.
    if let Some(address) = firmware.kernel_address(ENTRY_RETURN) {
        let of_exit_frame = |field: usize| {
            let mut expression = Expression::new();
            expression.op_breg(sp, offset_of!(EntryFrame, exit_frame) as i64);
            load_address(&mut expression, isa);
            expression.op_plus_uconst(field as u64);
            load_address(&mut expression, isa);
            expression
        };
        let mut entry = entry(address - 1, 1);
        entry.add_instruction(0, Rule::CfaExpression(of_exit_frame(offset_of!(ExitFrame, sp))));
        let return_address = of_exit_frame(offset_of!(ExitFrame, return_address));
        entry.add_instruction(0, Rule::ValExpression(ra, return_address));
        table.add_fde(common, entry);
    }
    table
}

fn load_address(expression: &mut Expression, isa: Isa) {
    const SIGN: u32 = 1 << 31;
    expression.op_deref_size(size_of::<Address>() as u8);
    if isa.widen(Address(SIGN)) != SIGN.into() {
        for operation in [DW_OP_xor, DW_OP_minus] {
            expression.op_constu(SIGN.into());
            expression.op(operation);
        }
    }
}
