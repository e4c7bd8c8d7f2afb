//! The AArch64 target.
//!
//! An `Int` or a reference is always zero-extended in its register, so it can serve as a base or
//! an index as it is. Addresses and awkward constants come from literals, in one instruction.

mod arithmetic;
mod conditions;
mod emit;
mod errata;
mod memory;
mod pairs;
mod schedule;
mod vectors;

use super::assembler::{Assembler, Fixup, Kind, Word};
use super::mir::{self, Constant, Inst, Template, VReg};
use super::output::{RelocationKind, Symbol};
use super::select::{Place, Selector};
use super::target::{Emit, InterfaceCall, Pair, Registers, Select, Target, Vectors};
use crate::ir::{self, Binary, Condition, MemoryOrder, Op, Type, Unary, Value};
use core::mem::offset_of;
use ibrik_arch::aarch64::encode::{
    self as a64, Access, Arith, Bitmask, Cond, Logic, Reg, Width, Writeback,
};
use ibrik_image::class::ClassRecord;
use ibrik_image::dispatch::{CONFLICT_TAG, ConflictEntry};
use ibrik_image::object::CLASS_OFFSET;
use ibrik_image::thread::UNCHECKED_FRAME_BYTES;

pub struct Aarch64;

const REGISTERS: Registers = Registers {
    word_bytes: 8,
    unchecked_frame_bytes: UNCHECKED_FRAME_BYTES,
    // x0-x15, x18-x26, x29; v0-v30.
    allocatable: 0x7fff_ffff_27fc_ffff,
    compact: 0,
    arguments: [0..8, 32..40],
    result: [mir::Reg(0), mir::Reg(32)],
    // x19-x29; v8-v15.
    kept_by_leaves: 0x0000_ff00_3ff8_0000,
    callee: mir::Reg(8),
    scratch_a: mir::Reg(a64::SCRATCH_A.0),
    scratch_b: mir::Reg(a64::SCRATCH_B.0),
    spare: [mir::Reg(a64::SCRATCH_B.0), mir::Reg(63)],
    shuttle: mir::Reg(a64::SCRATCH_A.0),
    zero: Some(mir::Reg(a64::ZR.0)),
    thread: mir::Reg(a64::THREAD.0),
};

const ZERO: VReg = VReg::pin(a64::ZR.0);

fn reg(reg: mir::Reg) -> Reg {
    Reg(reg.number())
}

fn width(ty: Type) -> Width {
    if ty.bits() == 64 { Width::X } else { Width::W }
}

fn word<const N: usize>(encode: impl Fn([Reg; N]) -> u32) -> Template {
    Template::of(|numbers| encode(numbers.map(Reg)))
}

impl Select for Aarch64 {
    fn supports(&self, _: Op, _: Type) -> bool {
        true
    }

    fn unary(&self, s: &mut Selector<'_>, value: Value, op: Unary, arg: Value) {
        arithmetic::unary(s, value, op, arg);
    }

    fn binary(&self, s: &mut Selector<'_>, value: Value, op: Binary, args: Pair) {
        arithmetic::binary(s, value, op, args);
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

    fn load(&self, s: &mut Selector<'_>, access: ir::Access, place: Place, result: VReg) {
        memory::load(s, access, place, result);
    }

    fn store(&self, s: &mut Selector<'_>, access: ir::Access, place: Place, data: VReg) {
        memory::store(s, access, place, data);
    }

    fn compare_and_set(
        &self,
        s: &mut Selector<'_>,
        access: ir::Access,
        place: Place,
        result: VReg,
        values: [VReg; 2],
    ) {
        memory::compare_and_set(s, access, place, result, values);
    }

    fn mark_card(&self, s: &mut Selector<'_>, place: Place) {
        memory::mark_card(s, place);
    }

    fn fence(&self, s: &mut Selector<'_>, order: MemoryOrder) {
        let barrier = match order {
            MemoryOrder::Plain => return,
            MemoryOrder::Acquire => a64::Barrier::Loads,
            MemoryOrder::Release | MemoryOrder::Volatile => a64::Barrier::All,
        };
        s.effect(word(|[]| a64::dmb(barrier)), None, &[]).memory = mir::Memory::Barrier;
    }

    fn schedule(&self, insts: &mut [Inst]) {
        schedule::gather_neighbours(insts);
    }
}

impl Target for Aarch64 {
    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn vectors(&self) -> Option<&dyn Vectors> {
        Some(self)
    }

    fn vtable_stub(&self, asm: &mut Assembler, offset: u32) {
        let table = a64::SCRATCH_A;
        asm.emit(a64::memory(Access::LdrW, table, Reg(0), CLASS_OFFSET as i32));
        emit::far_access(asm, Access::LdrW, table, (table, offset), a64::SCRATCH_B);
        asm.push(Kind::Leave, a64::br(table));
    }

    fn interface_stub(&self, asm: &mut Assembler, call: &InterfaceCall) {
        let (class, entry, wanted, mask, found) =
            (a64::SCRATCH_A, a64::SCRATCH_A, Reg(9), Reg(10), Reg(11));
        let load = |to, base, offset: usize| a64::memory(Access::LdrW, to, base, offset as i32);
        // Masks with a number, and returns the comparison of `found` with it.
        let mask_with =
            |asm: &mut Assembler, number: u32| match Bitmask::new(Width::W, number.into()) {
                Some(bits) if a64::is_arith_immediate(number.into()) => {
                    asm.emit(a64::logic_immediate(Logic::And, Width::W, mask, mask, bits));
                    a64::arith_immediate(Arith::Subs, Width::W, a64::ZR, found, number)
                }
                _ => {
                    self.constant(
                        asm,
                        mir::Reg(wanted.0),
                        Constant::Bits(number.into()),
                        Type::Int,
                    );
                    asm.emit(a64::logic(Logic::And, Width::W, mask, mask, wanted, a64::UNSHIFTED));
                    a64::arith(Arith::Subs, Width::W, a64::ZR, found, wanted, a64::UNSHIFTED)
                }
            };
        let (lacking, conflict, search) = (asm.label(), asm.label(), asm.label());

        const MASK: usize = offset_of!(ClassRecord, interface_mask);
        const { assert!(offset_of!(ClassRecord, interfaces) == MASK + 4) };
        asm.emit(load(class, Reg(0), CLASS_OFFSET as usize));
        asm.emit(a64::memory_pair(
            Access::LdrW,
            [mask, found],
            class,
            MASK as i32,
            Writeback::Never,
        ));
        let compare = mask_with(asm, call.id);
        asm.emit(a64::memory_indexed(Access::Ldrh, found, found, mask, a64::Extend::Uxtx, false));
        asm.emit(compare);
        asm.branch(a64::b_cond(Cond::Ne, 0), lacking);
        asm.emit(load(entry, class, offset_of!(ClassRecord, imt)));
        asm.emit(load(entry, entry, 4 * call.slot as usize));
        if call.conflict_key.is_some() {
            asm.branch(a64::tbz(true, entry, CONFLICT_TAG.ilog2(), 0), conflict);
        }
        asm.push(Kind::Leave, a64::br(entry));

        if let Some(key) = call.conflict_key {
            // `entry` keeps its tag, so the mask is at -2, and the first key at +2.
            let tag = CONFLICT_TAG as i32;
            asm.bind(conflict);
            asm.emit(a64::memory(Access::LdrW, mask, entry, -tag));
            let compare = mask_with(asm, key);
            asm.emit(a64::arith(Arith::Add, Width::W, entry, entry, mask, a64::UNSHIFTED));
            asm.emit(a64::arith_immediate(Arith::Add, Width::W, entry, entry, 4 - CONFLICT_TAG));
            asm.bind(search);
            let (step, code) = (ConflictEntry::BYTES as i32, a64::SCRATCH_B);
            asm.emit(a64::memory_pair(Access::LdrW, [found, code], entry, step, Writeback::After));
            asm.emit(compare);
            asm.branch(a64::b_cond(Cond::Ne, 0), search);
            asm.push(Kind::Leave, a64::br(code));
        }

        asm.bind(lacking);
        let interface = Constant::Address(Symbol::Class(call.interface), 0);
        self.constant(asm, mir::Reg(1), interface, Type::Int);
        let thrower = Fixup::Symbol(RelocationKind::Branch26, Symbol::Method(call.thrower), 0);
        asm.push(Kind::Leave, Word::with(a64::b(0), thrower));
    }
}
