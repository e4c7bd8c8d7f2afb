//! The MIPS64 release 2 target.
//!
//! An `Int` or a reference is always sign-extended in its register, as the 32-bit instructions
//! require. So comparisons and logic are the same for both widths, and widening is free.

mod arithmetic;
mod conditions;
mod delay;
mod emit;
mod memory;

use super::assembler::{Assembler, Kind};
use super::mir::{self, Constant, Inst, Template, VReg};
use super::output::Symbol;
use super::select::{Place, Selector};
use super::target::{Emit, InterfaceCall, Pair, Registers, Select, Target};
use crate::ir::{self, Binary, Condition, MemoryOrder, Op, Type, Unary, Value};
use core::mem::offset_of;
use ibrik_arch::mips64::encode::{self as mips, Access, Alu, AluImmediate, Format, Reg};
use ibrik_image::class::ClassRecord;
use ibrik_image::dispatch::{CONFLICT_TAG, ConflictEntry};
use ibrik_image::object::CLASS_OFFSET;
use ibrik_image::thread::UNCHECKED_FRAME_BYTES;

pub struct Mips64;

const REGISTERS: Registers = Registers {
    word_bytes: 8,
    unchecked_frame_bytes: UNCHECKED_FRAME_BYTES,
    // $2-$21, $28, $30; $f0-$f30.
    allocatable: 0x7fff_ffff_503f_fffc,
    compact: 0,
    arguments: [4..12, 44..52],
    result: [mir::Reg(2), mir::Reg(32)],
    // $16-$23, $28, $30; $f24-$f31.
    kept_by_leaves: 0xff00_0000_50ff_0000,
    callee: mir::Reg(3),
    scratch_a: mir::Reg(mips::SCRATCH_A.0),
    scratch_b: mir::Reg(mips::SCRATCH_B.0),
    spare: [mir::Reg(mips::SCRATCH_B.0), mir::Reg(63)],
    shuttle: mir::Reg(mips::SCRATCH_A.0),
    zero: Some(mir::Reg(mips::ZERO.0)),
    thread: mir::Reg(mips::THREAD.0),
};

const ZERO: VReg = VReg::pin(mips::ZERO.0);
const RECEIVER: Reg = Reg(4);

fn reg(reg: mir::Reg) -> Reg {
    Reg(reg.number())
}

fn format(ty: Type) -> Format {
    match ty {
        Type::Float => Format::S,
        Type::Double => Format::D,
        Type::Long => Format::L,
        Type::Int | Type::Reference => Format::W,
    }
}

fn word<const N: usize>(encode: impl Fn([Reg; N]) -> u32) -> Template {
    Template::of(|numbers| encode(numbers.map(Reg)))
}

fn alu(op: Alu) -> Template {
    word(|[d, s, t]| mips::alu(op, d, s, t))
}

/// `None` if the value does not fit.
fn alu_immediate(op: AluImmediate, value: i64) -> Option<Template> {
    op.fits(value).then(|| word(|[t, s]| mips::alu_immediate(op, t, s, value as i32)))
}

impl Select for Mips64 {
    fn supports(&self, op: Op, _: Type) -> bool {
        use Unary::*;
        !matches!(
            op,
            Op::Unary(Floor | Ceil | Rint | BitCount) | Op::Binary(Binary::Min | Binary::Max)
        )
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
        if access.order != MemoryOrder::Plain {
            self.fence(s, MemoryOrder::Acquire);
        }
    }

    fn store(&self, s: &mut Selector<'_>, access: ir::Access, place: Place, data: VReg) {
        self.fence(s, access.order);
        memory::store(s, access, place, data);
        if access.order == MemoryOrder::Volatile {
            self.fence(s, access.order);
        }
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
        if order != MemoryOrder::Plain {
            s.effect(word(|[]| mips::SYNC), None, &[]);
        }
    }
}

impl Target for Mips64 {
    fn registers(&self) -> &'static Registers {
        &REGISTERS
    }

    fn vtable_stub(&self, asm: &mut Assembler, offset: u32) {
        let table = mips::SCRATCH_A;
        asm.emit(mips::memory(Access::Lw, table, RECEIVER, CLASS_OFFSET as i16));
        emit::far_access(asm, Access::Lw, table, table, offset);
        asm.push(Kind::Leave, mips::jr(table));
    }

    fn interface_stub(&self, asm: &mut Assembler, call: &InterfaceCall) {
        let (class, entry, found, wanted) =
            (mips::SCRATCH_A, mips::SCRATCH_A, mips::SCRATCH_B, mips::AT);
        let load = |to, base, offset: usize| mips::memory(Access::Lw, to, base, offset as i16);
        let (lacking, conflict, search) = (asm.label(), asm.label(), asm.label());
        let id = call.id as i32;
        asm.emit(load(class, RECEIVER, CLASS_OFFSET as usize));
        asm.emit(load(wanted, class, offset_of!(ClassRecord, interface_mask)));
        asm.emit(load(found, class, offset_of!(ClassRecord, interfaces)));
        asm.emit(mips::alu_immediate(AluImmediate::Andi, wanted, wanted, id));
        asm.emit(mips::alu(Alu::Addu, found, found, wanted));
        asm.emit(mips::memory(Access::Lhu, found, found, 0));
        asm.emit(mips::alu_immediate(AluImmediate::Ori, wanted, mips::ZERO, id));
        asm.emit(load(entry, class, offset_of!(ClassRecord, imt)));
        asm.branch(mips::bne(found, wanted, emit::HERE), lacking);
        asm.emit(load(entry, entry, 4 * call.slot as usize));
        if call.conflict_key.is_some() {
            asm.emit(mips::alu_immediate(AluImmediate::Andi, found, entry, CONFLICT_TAG as i32));
            asm.branch(mips::bne(found, mips::ZERO, emit::HERE), conflict);
        }
        asm.push(Kind::Leave, mips::jr(entry));

        if let Some(key) = call.conflict_key {
            // `entry` keeps its tag, so the mask is at -2, and the first key at +2.
            let (tag, step) = (CONFLICT_TAG as i16, ConflictEntry::BYTES as i16);
            asm.bind(conflict);
            asm.emit(mips::memory(Access::Lw, found, entry, -tag));
            mips::load_constant(wanted, (key as i32).into(), &mut |word| asm.emit(word));
            asm.emit(mips::alu(Alu::And, found, found, wanted));
            asm.emit(mips::alu(Alu::Addu, entry, entry, found));
            asm.bind(search);
            asm.emit(mips::memory(Access::Lw, found, entry, 4 - tag));
            asm.emit(mips::alu_immediate(AluImmediate::Addiu, entry, entry, step.into()));
            asm.branch(mips::bne(found, wanted, emit::HERE), search);
            asm.emit(mips::memory(Access::Lw, entry, entry, 8 - tag - step));
            asm.push(Kind::Leave, mips::jr(entry));
        }

        asm.bind(lacking);
        let interface = Constant::Address(Symbol::Class(call.interface), 0);
        self.constant(asm, mir::Reg(RECEIVER.0 + 1), interface, Type::Int);
        asm.push(Kind::Leave, emit::to_symbol(mips::j(0), Symbol::Method(call.thrower)));
    }
}
