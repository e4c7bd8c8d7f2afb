//! The sequences that the shared steps ask for. Delay slots are left to [`super::delay`].

use super::{Mips64, delay, format, reg};
use crate::backend::assembler::{Assembler, Fixup, Kind, Label, Literal, Word};
use crate::backend::mir::{self, Constant, Size};
use crate::backend::output::{RelocationKind, Symbol};
use crate::backend::target::{Branches, Emit};
use crate::ir::Type;
use core::mem::offset_of;
use ibrik_arch::mips64::encode::{
    self as mips, AT, Access, Alu, AluImmediate, FloatUnary, RA, Reg, SCRATCH_A, SCRATCH_B, SP,
    Shift, THREAD, Transfer, ZERO,
};
use ibrik_image::kernel::Stub;
use ibrik_image::object::{ALIGNMENT, elements_offset};
use ibrik_image::thread::ThreadRecord;
use smallvec::SmallVec;

/// The offset that leaves a branch's field zero.
pub const HERE: i32 = 4;

/// An access at any offset. It may destroy `$at`.
pub fn far_access(asm: &mut Assembler, op: Access, t: Reg, mut base: Reg, offset: u32) {
    let (upper, lower) = mips::split(offset);
    if upper != 0 {
        asm.emit(mips::lui(AT, upper));
        asm.emit(mips::alu(Alu::Daddu, AT, AT, base));
        base = AT;
    }
    asm.emit(mips::memory(op, t, base, lower));
}

/// `d = s op value`, for any value. It may destroy `$at`.
fn with_number(
    asm: &mut Assembler,
    (short, long): (AluImmediate, Alu),
    d: Reg,
    s: Reg,
    value: i64,
) {
    if short.fits(value) {
        return asm.emit(mips::alu_immediate(short, d, s, value as i32));
    }
    mips::load_constant(AT, value, &mut |word| asm.emit(word));
    asm.emit(mips::alu(long, d, s, AT));
}

const ADD: (AluImmediate, Alu) = (AluImmediate::Daddiu, Alu::Daddu);

fn thread_field(op: Access, t: Reg, offset: usize) -> u32 {
    mips::memory(op, t, THREAD, offset as i16)
}

pub fn to_symbol(jump: u32, symbol: Symbol) -> Word {
    Word::with(jump, Fixup::Symbol(RelocationKind::Jump26, symbol, 0))
}

fn upper_half(to: Reg, of: Label) -> Word {
    Word::with(mips::lui(to, 0), Fixup::Absolute(RelocationKind::Upper16, of))
}

fn load_lower_half(op: Access, to: Reg, base: Reg, of: Label) -> Word {
    Word::with(mips::memory(op, to, base, 0), Fixup::Absolute(RelocationKind::Lower16, of))
}

impl Emit for Mips64 {
    fn copy(&self, asm: &mut Assembler, to: mir::Reg, from: mir::Reg, ty: Type) {
        asm.emit(match to.is_float() {
            true => mips::float_unary(FloatUnary::Mov, format(ty), reg(to), reg(from)),
            false => mips::mov(reg(to), reg(from)),
        });
    }

    fn stack_slot(&self, asm: &mut Assembler, is_store: bool, t: mir::Reg, offset: u32, ty: Type) {
        let ops = match (t.is_float(), ty) {
            (false, _) => [Access::Ld, Access::Sd],
            (true, Type::Float) => [Access::Lwc1, Access::Swc1],
            (true, _) => [Access::Ldc1, Access::Sdc1],
        };
        far_access(asm, ops[usize::from(is_store)], reg(t), SP, offset);
    }

    fn constant(&self, asm: &mut Assembler, to: mir::Reg, constant: Constant, ty: Type) {
        let d = reg(to);
        let bits = match constant {
            Constant::Bits(bits) => bits,
            Constant::Address(symbol, addend) | Constant::Upper(symbol, addend) => {
                let half = |word, kind| Word::with(word, Fixup::Symbol(kind, symbol, addend));
                asm.emit(half(mips::lui(d, 0), RelocationKind::Upper16));
                if let Constant::Address(..) = constant {
                    let add = mips::alu_immediate(AluImmediate::Addiu, d, d, 0);
                    asm.emit(half(add, RelocationKind::Lower16));
                }
                return;
            }
        };
        let mut words: SmallVec<[u32; 8]> = SmallVec::new();
        if !to.is_float() || bits != 0 {
            mips::load_constant(if to.is_float() { AT } else { d }, bits, &mut |word| {
                words.push(word)
            });
        }
        if to.is_float() {
            let op = if ty == Type::Float { Transfer::Mtc1 } else { Transfer::Dmtc1 };
            words.push(mips::transfer(op, if bits == 0 { ZERO } else { AT }, d));
        }
        if words.len() <= 2 {
            return words.into_iter().for_each(|word| asm.emit(word));
        }
        let (op, literal) = match (to.is_float(), ty) {
            (true, Type::Float) => (Access::Lwc1, Literal::Word(bits as u32)),
            (true, _) => (Access::Ldc1, Literal::Long(bits as u64)),
            (false, _) => (Access::Ld, Literal::Long(bits as u64)),
        };
        let label = asm.literal(literal);
        asm.emit(upper_half(AT, label));
        asm.emit(load_lower_half(op, d, AT, label));
    }

    fn check_frame(&self, asm: &mut Assembler, bytes: u32) {
        let fits = asm.label();
        with_number(asm, ADD, SCRATCH_A, SP, -i64::from(bytes));
        asm.emit(thread_field(Access::Lw, AT, offset_of!(ThreadRecord, stack_floor)));
        asm.emit(mips::alu(Alu::Slt, AT, AT, SCRATCH_A));
        asm.branch(mips::bne(AT, ZERO, HERE), fits);
        asm.push(Kind::Leave, to_symbol(mips::j(0), Symbol::Stub(Stub::StackOverflow)));
        asm.bind(fits);
    }

    fn push_frame(&self, asm: &mut Assembler, bytes: u32) {
        with_number(asm, ADD, SP, SP, -i64::from(bytes));
        asm.emit(mips::memory(Access::Sd, RA, SP, 0));
    }

    fn pop_frame(&self, asm: &mut Assembler, bytes: u32) {
        asm.emit(mips::memory(Access::Ld, RA, SP, 0));
        with_number(asm, ADD, SP, SP, bytes.into());
    }

    fn poll(&self, asm: &mut Assembler, _: bool, slow: Label) {
        asm.emit(thread_field(Access::Lw, AT, offset_of!(ThreadRecord, stack_limit)));
        asm.emit(mips::alu(Alu::Sltu, AT, AT, SP));
        asm.branch(mips::beq(AT, ZERO, HERE), slow);
    }

    fn allocate(
        &self,
        asm: &mut Assembler,
        object: mir::Reg,
        size: Size,
        length: mir::Reg,
        slow: Label,
    ) {
        let (object, top, end) = (reg(object), SCRATCH_A, SCRATCH_B);
        asm.emit(thread_field(Access::Lw, object, offset_of!(ThreadRecord, allocation_top)));
        asm.emit(thread_field(Access::Lw, end, offset_of!(ThreadRecord, allocation_end)));
        // In 64 signed bits nothing wraps, and a negative length is more than any buffer holds.
        match size {
            Size::Fixed(bytes) => with_number(asm, ADD, top, object, bytes.into()),
            Size::Elements(shift) => {
                asm.emit(mips::dext(top, reg(length), 0, 32));
                if shift != 0 {
                    asm.emit(mips::shift_immediate(Shift::Dsll, top, top, shift));
                }
                asm.emit(mips::alu(Alu::Daddu, top, top, object));
                let rounding = ALIGNMENT - (1 << shift);
                with_number(asm, ADD, top, top, (elements_offset(shift) + rounding).into());
                if rounding != 0 {
                    asm.emit(mips::dins(top, ZERO, 0, ALIGNMENT.ilog2()));
                }
            }
        }
        asm.emit(mips::alu(Alu::Slt, AT, end, top));
        asm.branch(mips::bne(AT, ZERO, HERE), slow);
        asm.emit(thread_field(Access::Sw, top, offset_of!(ThreadRecord, allocation_top)));
    }

    fn call(&self, asm: &mut Assembler, callee: Symbol) {
        asm.push(Kind::Call, to_symbol(mips::jal(0), callee));
    }

    fn call_register(&self, asm: &mut Assembler, callee: mir::Reg) {
        asm.push(Kind::Call, mips::jalr(reg(callee)));
    }

    fn ret(&self, asm: &mut Assembler) {
        asm.push(Kind::Leave, mips::jr(RA));
    }

    fn trap(&self, asm: &mut Assembler) {
        asm.emit(mips::BREAK);
    }

    fn compare_key(
        &self,
        asm: &mut Assembler,
        key: mir::Reg,
        value: i32,
        equal: Label,
        less: Option<Label>,
    ) {
        let other = if value == 0 { ZERO } else { SCRATCH_A };
        if value != 0 {
            mips::load_constant(other, value.into(), &mut |word| asm.emit(word));
        }
        less.inspect(|_| asm.emit(mips::alu(Alu::Slt, AT, reg(key), other)));
        asm.branch(mips::beq(reg(key), other, HERE), equal);
        less.inspect(|&less| asm.branch(mips::bne(AT, ZERO, HERE), less));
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
            with_number(
                asm,
                (AluImmediate::Addiu, Alu::Addu),
                index,
                reg(key),
                low.wrapping_neg().into(),
            );
        }
        with_number(asm, (AluImmediate::Sltiu, Alu::Sltu), AT, index, table.1.into());
        asm.emit(mips::shift_immediate(Shift::Sll, SCRATCH_A, index, 2));
        asm.branch(mips::beq(AT, ZERO, HERE), miss);
        asm.emit(upper_half(AT, table.0));
        asm.emit(mips::alu(Alu::Addu, AT, AT, SCRATCH_A));
        asm.emit(load_lower_half(Access::Lw, AT, AT, table.0));
        asm.push(Kind::Leave, mips::jr(AT));
    }
}

impl Branches for Mips64 {
    fn has_delay_slots(&self) -> bool {
        true
    }

    fn jump(&self) -> u32 {
        mips::beq(ZERO, ZERO, HERE)
    }

    fn far_jump(&self, to: Label) -> Word {
        Word::with(mips::j(0), Fixup::Absolute(RelocationKind::Jump26, to))
    }

    fn inverse(&self, branch: u32) -> u32 {
        // `beq` and `bne`, `blez` and `bgtz` differ in the opcode; the rest in the field `rt`.
        branch ^ if matches!(branch >> 26, 4..=7) { 1 << 26 } else { 1 << 16 }
    }

    fn idle_branch(&self) -> [u32; 2] {
        [self.inverse(self.jump()), mips::NOP]
    }

    fn displaced(&self, word: u32, offset: i32) -> Option<u32> {
        i16::try_from((offset - HERE) >> 2).ok().map(|words| word | u32::from(words as u16))
    }

    fn polish(&self, asm: &mut Assembler) {
        delay::fill(asm);
    }
}
