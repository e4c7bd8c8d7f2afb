//! The Thumb-2 target, for ARMv7E-M.
//!
//! Everything is selected and emitted in its wide form, which takes any register and keeps the flags.
//! Only then are neighbours merged and instructions narrowed ([`shorten`]), and literals and tables
//! placed within reach ([`pools`]). No `Long` is left but where `lower::split` says.

mod arithmetic;
mod conditions;
mod emit;
mod memory;
mod pools;
mod shorten;
mod stubs;

use super::assembler::Assembler;
use super::mir::{self, Inst, Template, VReg};
use super::select::{Place, Selector};
use super::target::{InterfaceCall, Pair, Registers, Select, Target};
use crate::ir::{Access, Binary, Condition, MemoryOrder, Op, Split, Type, Unary, Value};
use ibrik_arch::thumb2::encode::{self as t2, Precision, Reg};

pub struct Thumb2 {
    pub has_doubles: bool,
}

const REGISTERS: Registers = Registers {
    word_bytes: 4,
    unchecked_frame_bytes: 128,
    // r0-r8, r10, r11; d0-d13.
    allocatable: 0x3fff_0000_0dff,
    compact: 0xff,
    arguments: [0..8, 32..40],
    result: [mir::Reg(0), mir::Reg(32)],
    // r5-r11; d8-d15.
    kept_by_leaves: 0xff00_0000_0fe0,
    callee: mir::Reg(8),
    scratch_a: mir::Reg(t2::SCRATCH_A.0),
    scratch_b: mir::Reg(t2::SCRATCH_B.0),
    spare: [mir::Reg(t2::SCRATCH_A.0), mir::Reg(47)],
    shuttle: mir::Reg(46),
    zero: None,
    thread: mir::Reg(t2::THREAD.0),
};

fn reg(reg: mir::Reg) -> Reg {
    Reg(reg.number())
}

fn precision(ty: Type) -> Precision {
    if ty == Type::Double { Precision::Double } else { Precision::Single }
}

fn word<const N: usize>(encode: impl Fn([Reg; N]) -> u32) -> Template {
    Template::of(|numbers| encode(numbers.map(Reg)))
}

impl Select for Thumb2 {
    fn supports(&self, op: Op, _: Type) -> bool {
        match op {
            Op::Unary(Unary::Floor | Unary::Ceil | Unary::Rint) => self.has_doubles,
            // `vminnm` and `vmaxnm` ignore a NaN.
            Op::Unary(Unary::BitCount) | Op::Binary(Binary::Min | Binary::Max) => false,
            _ => true,
        }
    }

    fn unary(&self, s: &mut Selector<'_>, value: Value, op: Unary, arg: Value) {
        if s.is_split(value) || s.is_split(arg) {
            return arithmetic::cast_words(s, value, arg);
        }
        let (template, uses) = arithmetic::unary(s, value, op, arg);
        s.define(value, template, &uses);
    }

    fn binary(&self, s: &mut Selector<'_>, value: Value, op: Binary, args: Pair) {
        if s.is_split(value) {
            return arithmetic::sum_words(s, value, op, args);
        }
        let (template, uses) = arithmetic::binary(s, op, args);
        s.define(value, template, &uses);
    }

    fn split(&self, s: &mut Selector<'_>, value: Value, op: Split, args: Pair) {
        arithmetic::split(s, value, op, args);
    }

    fn choose(&self, s: &mut Selector<'_>, value: Value, when: Condition, of: Pair, arms: Pair) {
        conditions::choose(s, value, when, of, arms);
    }

    fn test(
        &self,
        s: &mut Selector<'_>,
        when: Condition,
        left: Value,
        right: Option<Value>,
    ) -> Inst {
        conditions::test(s, when, left, right)
    }

    fn load(&self, s: &mut Selector<'_>, access: Access, place: Place, result: VReg) {
        memory::transfer(s, access, place, Some(result), None);
    }

    fn store(&self, s: &mut Selector<'_>, access: Access, place: Place, data: VReg) {
        memory::transfer(s, access, place, None, Some(data));
    }

    fn compare_and_set(
        &self,
        s: &mut Selector<'_>,
        _: Access,
        place: Place,
        result: VReg,
        values: [VReg; 2],
    ) {
        memory::compare_and_set(s, place, result, values);
    }

    fn mark_card(&self, _: &mut Selector<'_>, _: Place) {
        unreachable!("this target has no cards")
    }

    /// There is one core, which sees its own accesses in order.
    fn fence(&self, _: &mut Selector<'_>, _: MemoryOrder) {}
}

impl Target for Thumb2 {
    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn vtable_stub(&self, asm: &mut Assembler, offset: u32) {
        stubs::vtable(asm, offset);
    }

    fn interface_stub(&self, asm: &mut Assembler, call: &InterfaceCall) {
        stubs::interface(asm, call);
    }
}
