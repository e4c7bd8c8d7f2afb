//! The sequences that the shared steps ask for.

use super::{Aarch64, errata, pairs, reg, width};
use crate::backend::assembler::{Assembler, Fixup, Kind, Label, Literal, Word};
use crate::backend::mir::{self, Constant, Size};
use crate::backend::output::{RelocationKind, Symbol};
use crate::backend::target::{Branches, Emit};
use crate::ir::Type;
use core::mem::offset_of;
use ibrik_arch::aarch64::encode::{
    self as a64, Access, Arith, Bitmask, Cond, Convert, Extend, FloatUnary, LR, Logic, Reg,
    SCRATCH_A, SCRATCH_B, SP, THREAD, UNSHIFTED, Width, Writeback, ZR,
};
use ibrik_image::kernel::Stub;
use ibrik_image::object::{ALIGNMENT, elements_offset};
use ibrik_image::thread::ThreadRecord;
use smallvec::SmallVec;

/// An access can move its base by less than this.
const WRITEBACK_REACH: u32 = 256;

/// An access at any offset. It may destroy `spare`.
pub fn far_access(asm: &mut Assembler, op: Access, t: Reg, (base, offset): (Reg, u32), spare: Reg) {
    if op.reaches(offset as i32) {
        return asm.emit(a64::memory(op, t, base, offset as i32));
    }
    a64::load_constant(spare, offset.into(), |word| asm.emit(word));
    asm.emit(a64::memory_indexed(op, t, base, spare, Extend::Uxtx, false));
}

/// `d = n ± size`, for any size. It may destroy scratch B.
fn arith(asm: &mut Assembler, op: Arith, w: Width, d: Reg, n: Reg, size: u32) {
    if a64::is_arith_immediate(size.into()) {
        return asm.emit(a64::arith_immediate(op, w, d, n, size));
    }
    a64::load_constant(SCRATCH_B, size.into(), |word| asm.emit(word));
    asm.emit(a64::arith_extended(op, w, d, n, SCRATCH_B, (Extend::Uxtw, 0)));
}

/// Compares the stack pointer, or a copy of it, with a field of the thread record.
fn compare_stack(asm: &mut Assembler, pointer: Reg, field: usize) {
    asm.emit(a64::memory(Access::LdrW, SCRATCH_A, THREAD, field as i32));
    asm.emit(a64::arith_extended(Arith::Subs, Width::X, ZR, pointer, SCRATCH_A, (Extend::Uxtx, 0)));
}

fn to_symbol(branch: u32, symbol: Symbol) -> Word {
    Word::with(branch, Fixup::Symbol(RelocationKind::Branch26, symbol, 0))
}

impl Emit for Aarch64 {
    fn copy(&self, asm: &mut Assembler, to: mir::Reg, from: mir::Reg, ty: Type) {
        asm.emit(match to.is_float() {
            true => a64::float_unary(FloatUnary::Fmov, width(ty), reg(to), reg(from)),
            false => a64::mov(Width::X, reg(to), reg(from)),
        });
    }

    fn stack_slot(&self, asm: &mut Assembler, is_store: bool, t: mir::Reg, offset: u32, _: Type) {
        let ops = [[Access::LdrX, Access::StrX], [Access::LdrD, Access::StrD]];
        let op = ops[usize::from(t.is_float())][usize::from(is_store)];
        // A slot this far away is in a frame, which has the return address.
        far_access(asm, op, reg(t), (SP, offset), LR);
    }

    fn constant(&self, asm: &mut Assembler, to: mir::Reg, constant: Constant, ty: Type) {
        let (w, d) = (width(ty), reg(to));
        let literal = match constant {
            Constant::Address(symbol, addend) | Constant::Upper(symbol, addend) => {
                Literal::Address(symbol, addend)
            }
            Constant::Bits(bits) => {
                let bits = bits as u64 & u64::MAX >> (64 - ty.bits());
                let mut words: SmallVec<[u32; 4]> = SmallVec::new();
                match (to.is_float(), bits) {
                    (false, _) => a64::load_constant(d, bits, |word| words.push(word)),
                    (true, 0) => words.push(a64::convert(Convert::FloatOfBits, w, w, d, ZR)),
                    (true, _) => words.extend(a64::fmov_immediate(w, d, bits)),
                }
                match (&words[..], w) {
                    (&[only], _) => return asm.emit(only),
                    (_, Width::W) => Literal::Word(bits as u32),
                    (_, Width::X) => Literal::Long(bits),
                }
            }
        };
        let label = asm.literal(literal);
        asm.emit(Word::with(a64::load_literal(w, to.is_float(), d, 0), Fixup::Relative(label)));
    }

    fn check_frame(&self, asm: &mut Assembler, bytes: u32) {
        let fits = asm.label();
        arith(asm, Arith::Sub, Width::X, SCRATCH_B, SP, bytes);
        compare_stack(asm, SCRATCH_B, offset_of!(ThreadRecord, stack_floor));
        asm.branch(a64::b_cond(Cond::Gt, 0), fits);
        asm.push(Kind::Leave, to_symbol(a64::b(0), Symbol::Stub(Stub::StackOverflow)));
        asm.bind(fits);
    }

    fn push_frame(&self, asm: &mut Assembler, bytes: u32) {
        if bytes < WRITEBACK_REACH {
            let offset = -(bytes as i32);
            return asm.emit(a64::memory_writeback(
                Access::StrX,
                LR,
                SP,
                offset,
                Writeback::Before,
            ));
        }
        arith(asm, Arith::Sub, Width::X, SP, SP, bytes);
        asm.emit(a64::memory(Access::StrX, LR, SP, 0));
    }

    fn pop_frame(&self, asm: &mut Assembler, bytes: u32) {
        if bytes < WRITEBACK_REACH {
            let offset = bytes as i32;
            return asm.emit(a64::memory_writeback(Access::LdrX, LR, SP, offset, Writeback::After));
        }
        asm.emit(a64::memory(Access::LdrX, LR, SP, 0));
        arith(asm, Arith::Add, Width::X, SP, SP, bytes);
    }

    fn poll(&self, asm: &mut Assembler, checks_stack: bool, slow: Label) {
        let limit = offset_of!(ThreadRecord, stack_limit);
        if checks_stack {
            compare_stack(asm, SP, limit);
            return asm.branch(a64::b_cond(Cond::Ls, 0), slow);
        }
        asm.emit(a64::memory(Access::LdrW, SCRATCH_A, THREAD, limit as i32));
        asm.branch(a64::tbz(true, SCRATCH_A, 0, 0), slow);
    }

    fn allocate(
        &self,
        asm: &mut Assembler,
        object: mir::Reg,
        size: Size,
        length: mir::Reg,
        slow: Label,
    ) {
        const TOP: i32 = offset_of!(ThreadRecord, allocation_top) as i32;
        const { assert!(offset_of!(ThreadRecord, allocation_end) as i32 == TOP + 4) };
        let (object, top, end) = (reg(object), SCRATCH_A, SCRATCH_B);
        asm.emit(a64::memory_pair(Access::LdrW, [object, end], THREAD, TOP, Writeback::Never));
        // In 64 bits nothing wraps, and a negative length is more than any buffer holds.
        let add = |from, bytes| a64::arith_immediate(Arith::Add, Width::X, top, from, bytes);
        match size {
            Size::Fixed(bytes) if a64::is_arith_immediate(bytes.into()) => {
                asm.emit(add(object, bytes))
            }
            Size::Fixed(bytes) => {
                a64::load_constant(top, bytes.into(), |word| asm.emit(word));
                asm.emit(a64::arith(Arith::Add, Width::X, top, top, object, UNSHIFTED));
            }
            Size::Elements(shift) => {
                let by = (Extend::Uxtw, shift);
                asm.emit(a64::arith_extended(Arith::Add, Width::X, top, object, reg(length), by));
                let rounding = ALIGNMENT - (1 << shift);
                asm.emit(add(top, elements_offset(shift) + rounding));
                if let (1.., Some(mask)) =
                    (rounding, Bitmask::new(Width::X, !u64::from(ALIGNMENT - 1)))
                {
                    asm.emit(a64::logic_immediate(Logic::And, Width::X, top, top, mask));
                }
            }
        }
        asm.emit(a64::arith(Arith::Subs, Width::X, ZR, top, end, UNSHIFTED));
        asm.branch(a64::b_cond(Cond::Hi, 0), slow);
        asm.emit(a64::memory(Access::StrW, top, THREAD, TOP));
    }

    fn call(&self, asm: &mut Assembler, callee: Symbol) {
        asm.push(Kind::Call, to_symbol(a64::bl(0), callee));
    }

    fn call_register(&self, asm: &mut Assembler, callee: mir::Reg) {
        asm.push(Kind::Call, a64::blr(reg(callee)));
    }

    fn ret(&self, asm: &mut Assembler) {
        asm.push(Kind::Leave, a64::RET);
    }

    fn trap(&self, asm: &mut Assembler) {
        asm.emit(a64::brk(0));
    }

    fn compare_key(
        &self,
        asm: &mut Assembler,
        key: mir::Reg,
        value: i32,
        equal: Label,
        less: Option<Label>,
    ) {
        if value == 0 && less.is_none() {
            return asm.branch(a64::cbz(false, Width::W, reg(key), 0), equal);
        }
        arith(asm, Arith::Subs, Width::W, ZR, reg(key), value as u32);
        asm.branch(a64::b_cond(Cond::Eq, 0), equal);
        less.inspect(|&less| asm.branch(a64::b_cond(Cond::Lt, 0), less));
    }

    fn jump_table(
        &self,
        asm: &mut Assembler,
        key: mir::Reg,
        low: i32,
        table: &[Label],
        miss: Label,
    ) {
        let table = (asm.address_table(table), table.len() as u32);
        let index = if low == 0 { reg(key) } else { SCRATCH_A };
        if low != 0 {
            let op = if low < 0 { Arith::Add } else { Arith::Sub };
            arith(asm, op, Width::W, index, reg(key), low.unsigned_abs());
        }
        arith(asm, Arith::Subs, Width::W, ZR, index, table.1);
        asm.branch(a64::b_cond(Cond::Hs, 0), miss);
        asm.emit(Word::with(a64::adr(SCRATCH_B, 0), Fixup::Relative(table.0)));
        asm.emit(a64::memory_indexed(
            Access::LdrW,
            SCRATCH_A,
            SCRATCH_B,
            index,
            Extend::Uxtw,
            true,
        ));
        asm.push(Kind::Leave, a64::br(SCRATCH_A));
    }
}

impl Branches for Aarch64 {
    fn has_delay_slots(&self) -> bool {
        false
    }

    fn jump(&self) -> u32 {
        a64::b(0)
    }

    fn far_jump(&self, to: Label) -> Word {
        Word::with(a64::b(0), Fixup::Relative(to))
    }

    fn inverse(&self, branch: u32) -> u32 {
        let tests_flags = branch >> 24 == a64::b_cond(Cond::Eq, 0) >> 24;
        branch ^ if tests_flags { 1 } else { 1 << 24 }
    }

    fn idle_branch(&self) -> [u32; 2] {
        [a64::cbz(true, Width::W, ZR, 0), a64::NOP]
    }

    fn displaced(&self, word: u32, offset: i32) -> Option<u32> {
        // The offset counts words, even in `adr`, whose two lowest bits lie elsewhere.
        let (bits, at) = match word >> 24 & 0x7e {
            0x14 => (26, 0),
            0x36 => (14, 5),
            _ => (19, 5),
        };
        let words = offset >> 2;
        let fits = words << (32 - bits) >> (32 - bits) == words;
        fits.then_some(word | (words as u32 & ((1 << bits) - 1)) << at)
    }

    fn load_in_place_of_address(&self, adr: u32) -> u32 {
        a64::load_literal(Width::W, false, Reg(adr as u8 & 31), 0)
    }

    fn polish(&self, asm: &mut Assembler) {
        pairs::join(&mut asm.items);
        errata::part_accumulations(&mut asm.items);
    }
}
