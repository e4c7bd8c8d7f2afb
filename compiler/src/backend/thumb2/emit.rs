//! The sequences that the shared steps ask for.

use super::{Thumb2, pools, precision, reg, shorten};
use crate::backend::assembler::{Assembler, Fixup, Kind, Label, Literal, Word};
use crate::backend::mir::{self, Constant, Size};
use crate::backend::output::{RelocationKind, Symbol};
use crate::backend::target::{Branches, Emit};
use crate::ir::Type;
use core::mem::offset_of;
use ibrik_arch::thumb2::encode::{
    self as t2, Access, Alu, Branch, Cond, FloatUnary, Immediate, LR, NONE, PC, Reg, SCRATCH_A,
    SCRATCH_B, SETS_FLAGS, SP, Shift, THREAD, UNSHIFTED,
};
use ibrik_image::kernel::Stub;
use ibrik_image::object::{ALIGNMENT, elements_offset};
use ibrik_image::thread::ThreadRecord;

/// An access can move its base by less than this.
const WRITEBACK_REACH: u32 = 256;

/// The slow path takes longer arrays, and negative lengths. So no size wraps.
const INLINE_LENGTH: u32 = 255;

const LIMIT: u32 = offset_of!(ThreadRecord, stack_limit) as u32;
const TOP: u32 = offset_of!(ThreadRecord, allocation_top) as u32;
const _: () = assert!(offset_of!(ThreadRecord, allocation_end) as u32 == TOP + 4);

pub const COMPARE: (Alu, u32) = (Alu::Sub, SETS_FLAGS);

pub fn literal(asm: &mut Assembler, load: u32, literal: Literal) {
    let label = asm.literal(literal);
    asm.emit(Word::with(load, Fixup::Relative(label)));
}

fn number(asm: &mut Assembler, d: Reg, number: u32) {
    match t2::mov_number(d, number) {
        Some(word) => asm.emit(word),
        None => literal(asm, t2::load_literal(d, 0), Literal::Word(number)),
    }
}

/// `d = n op number`, for any number. It may destroy `spare`.
pub fn with_number(
    asm: &mut Assembler,
    (op, flags): (Alu, u32),
    d: Reg,
    (n, operand): (Reg, u32),
    spare: Reg,
) {
    let word = t2::alu_number(op, flags, d, n, operand).unwrap_or_else(|| {
        number(asm, spare, operand);
        t2::alu(op, d, n, spare, UNSHIFTED) | flags
    });
    asm.emit(word);
}

/// An access at any offset. It may destroy `spare`.
pub fn far_access(asm: &mut Assembler, op: Access, t: Reg, (base, offset): (Reg, u32), spare: Reg) {
    if t2::MEMORY_REACH.contains(&(offset as i32)) {
        return asm.emit(t2::memory(op, t, base, offset as i32));
    }
    number(asm, spare, offset);
    asm.emit(t2::memory_indexed(op, t, base, spare, 0));
}

pub fn compare(n: Reg, m: Reg) -> u32 {
    t2::alu(Alu::Sub, NONE, n, m, UNSHIFTED) | SETS_FLAGS
}

pub fn compare_zero(n: Reg) -> u32 {
    t2::alu_immediate(Alu::Sub, NONE, n, Immediate::byte(0)) | SETS_FLAGS
}

pub fn branch(asm: &mut Assembler, cond: Cond, to: Label) {
    asm.branch(Branch::Narrow(Some(cond)).opcode(), to);
}

fn to_symbol(branch: Branch, symbol: Symbol) -> Word {
    Word::with(branch.opcode(), Fixup::Symbol(RelocationKind::Branch24, symbol, 0))
}

pub fn jump_to(asm: &mut Assembler, symbol: Symbol) {
    asm.push(Kind::Leave, to_symbol(Branch::Wide(None), symbol));
}

fn allocate_fixed(asm: &mut Assembler, object: Reg, bytes: u32, slow: Label) {
    let step = |op| t2::alu_number(op, 0, object, object, bytes);
    let Some((up, down)) = step(Alu::Add).zip(step(Alu::Sub)) else { return asm.jump(slow) };
    asm.emit(t2::memory_pair(true, [object, SCRATCH_A], THREAD, TOP));
    asm.emit(up);
    asm.emit(compare(object, SCRATCH_A));
    branch(asm, Cond::Hi, slow);
    asm.emit(t2::memory(Access::Str, object, THREAD, TOP as i32));
    asm.emit(down);
}

fn allocate_array(asm: &mut Assembler, object: Reg, (length, shift): (Reg, u32), slow: Label) {
    let (top, rounding) = (SCRATCH_A, ALIGNMENT - (1 << shift));
    let with = |op, number: u32| t2::alu_immediate(op, top, top, Immediate::byte(number as u8));
    with_number(asm, COMPARE, NONE, (length, INLINE_LENGTH), top);
    branch(asm, Cond::Hi, slow);
    asm.emit(t2::memory_pair(true, [top, object], THREAD, TOP));
    asm.emit(t2::alu(Alu::Add, top, top, length, (Shift::Lsl, shift)));
    asm.emit(with(Alu::Add, elements_offset(shift) + rounding));
    if rounding != 0 {
        asm.emit(with(Alu::Bic, ALIGNMENT - 1));
    }
    asm.emit(compare(top, object));
    branch(asm, Cond::Hi, slow);
    asm.emit(t2::load_word(object, THREAD, TOP));
    asm.emit(t2::memory(Access::Str, top, THREAD, TOP as i32));
}

impl Emit for Thumb2 {
    fn copy(&self, asm: &mut Assembler, to: mir::Reg, from: mir::Reg, ty: Type) {
        asm.emit(match to.is_float() {
            true => t2::float_unary(FloatUnary::Vmov, precision(ty), reg(to), reg(from)),
            false => t2::mov(reg(to), reg(from)),
        });
    }

    /// A slot that is out of reach is in a frame, which has the return address.
    fn stack_slot(&self, asm: &mut Assembler, is_store: bool, t: mir::Reg, offset: u32, ty: Type) {
        if !t.is_float() {
            let op = if is_store { Access::Str } else { Access::Ldr };
            return far_access(asm, op, reg(t), (SP, offset), LR);
        }
        let access =
            |base, offset| t2::float_memory(!is_store, precision(ty), reg(t), base, offset);
        if t2::float_memory_reaches(offset as i32) {
            return asm.emit(access(SP, offset as i32));
        }
        with_number(asm, (Alu::Add, 0), LR, (SP, offset), LR);
        asm.emit(access(LR, 0));
    }

    fn constant(&self, asm: &mut Assembler, to: mir::Reg, constant: Constant, ty: Type) {
        let (d, p) = (reg(to), precision(ty));
        match constant {
            Constant::Address(symbol, addend) | Constant::Upper(symbol, addend) => {
                literal(asm, t2::load_literal(d, 0), Literal::Address(symbol, addend));
            }
            Constant::Bits(bits) if !to.is_float() => number(asm, d, bits as u32),
            Constant::Bits(bits) => {
                let bits = bits as u64 & u64::MAX >> (64 - ty.bits());
                let data = match ty {
                    Type::Double => Literal::Long(bits),
                    _ => Literal::Word(bits as u32),
                };
                match t2::float_immediate(p, d, bits) {
                    Some(word) => asm.emit(word),
                    None => literal(asm, t2::float_memory(true, p, d, PC, 0), data),
                }
            }
        }
    }

    /// This is a method's start, where scratch B holds nothing.
    fn check_frame(&self, asm: &mut Assembler, bytes: u32) {
        let fits = asm.label();
        asm.emit(t2::load_word(SCRATCH_A, THREAD, offset_of!(ThreadRecord, stack_floor) as u32));
        with_number(asm, (Alu::Add, 0), SCRATCH_A, (SCRATCH_A, bytes), SCRATCH_B);
        asm.emit(t2::compare_any(SP, SCRATCH_A));
        branch(asm, Cond::Hi, fits);
        jump_to(asm, Symbol::Stub(Stub::StackOverflow));
        asm.bind(fits);
    }

    fn push_frame(&self, asm: &mut Assembler, bytes: u32) {
        if bytes < WRITEBACK_REACH {
            return asm.emit(t2::push_over(LR, bytes));
        }
        with_number(asm, (Alu::Sub, 0), SP, (SP, bytes), SCRATCH_A);
        asm.emit(t2::memory(Access::Str, LR, SP, 0));
    }

    fn pop_frame(&self, asm: &mut Assembler, bytes: u32) {
        if bytes < WRITEBACK_REACH {
            return asm.emit(t2::pop_over(LR, bytes));
        }
        asm.emit(t2::load_word(LR, SP, 0));
        with_number(asm, (Alu::Add, 0), SP, (SP, bytes), SCRATCH_A);
    }

    fn poll(&self, asm: &mut Assembler, checks_stack: bool, slow: Label) {
        asm.emit(t2::load_word(SCRATCH_A, THREAD, LIMIT));
        if checks_stack {
            asm.emit(t2::compare_any(SP, SCRATCH_A));
            return branch(asm, Cond::Ls, slow);
        }
        asm.emit(t2::alu_immediate(Alu::And, NONE, SCRATCH_A, Immediate::byte(1)) | SETS_FLAGS);
        branch(asm, Cond::Ne, slow);
    }

    fn has_quick_stubs(&self) -> bool {
        true
    }

    fn allocate(
        &self,
        asm: &mut Assembler,
        object: mir::Reg,
        size: Size,
        length: mir::Reg,
        slow: Label,
    ) {
        match size {
            Size::Fixed(bytes) => allocate_fixed(asm, reg(object), bytes, slow),
            Size::Elements(shift) => allocate_array(asm, reg(object), (reg(length), shift), slow),
        }
    }

    fn call(&self, asm: &mut Assembler, callee: Symbol) {
        asm.push(Kind::Call, to_symbol(Branch::Call, callee));
    }

    fn call_register(&self, asm: &mut Assembler, callee: mir::Reg) {
        asm.push(Kind::Call, t2::blx(reg(callee)));
    }

    fn ret(&self, asm: &mut Assembler) {
        asm.push(Kind::Leave, t2::RETURN);
    }

    fn trap(&self, asm: &mut Assembler) {
        asm.push(Kind::Leave, t2::UNDEFINED);
    }

    fn idle(&self, asm: &mut Assembler, _: mir::Reg) {
        asm.emit(t2::NOP);
    }

    fn compare_key(
        &self,
        asm: &mut Assembler,
        key: mir::Reg,
        value: i32,
        equal: Label,
        less: Option<Label>,
    ) {
        with_number(asm, COMPARE, NONE, (reg(key), value as u32), SCRATCH_A);
        branch(asm, Cond::Eq, equal);
        less.inspect(|&less| branch(asm, Cond::Lt, less));
    }

    fn jump_table(
        &self,
        asm: &mut Assembler,
        key: mir::Reg,
        low: i32,
        table: &[Label],
        miss: Label,
    ) {
        let index = if low == 0 { reg(key) } else { SCRATCH_A };
        if low != 0 {
            with_number(asm, (Alu::Sub, 0), index, (reg(key), low as u32), SCRATCH_A);
        }
        // There is no register for the length, so the table grows to one that fits the instruction.
        let bounded =
            |length| Some((length, t2::alu_number(Alu::Sub, SETS_FLAGS, NONE, index, length)?));
        let (length, compare) = (table.len() as u32..).find_map(bounded).expect("one in 128 fits");
        asm.emit(compare);
        branch(asm, Cond::Hs, miss);
        asm.push(Kind::Leave, t2::table_branch(2, index));
        for at in 0..length as usize {
            asm.push(Kind::Case(table.get(at).copied().unwrap_or(miss)), 2);
        }
    }
}

impl Branches for Thumb2 {
    fn in_memory(&self, word: u32) -> (u32, u32) {
        if t2::is_wide(word) { (t2::in_memory(word), 4) } else { (word, 2) }
    }

    fn has_delay_slots(&self) -> bool {
        false
    }

    fn jump(&self) -> u32 {
        Branch::Narrow(None).opcode()
    }

    fn far_jump(&self, to: Label) -> Word {
        Word::with(Branch::Wide(None).opcode(), Fixup::Relative(to))
    }

    fn inverse(&self, branch: u32) -> u32 {
        match Branch::decode(branch) {
            Some((Branch::Narrow(Some(cond)) | Branch::Wide(Some(cond)), _)) => {
                Branch::Narrow(Some(cond.inverse())).opcode()
            }
            _ => unreachable!("{branch:#x} tests no flags"),
        }
    }

    fn lengthened(&self, branch: u32) -> Option<(Option<u32>, u32)> {
        match Branch::decode(branch)?.0 {
            Branch::Zero(is_nonzero, n) => {
                let cond = if is_nonzero { Cond::Ne } else { Cond::Eq };
                let compare = t2::narrow(compare_zero(n), t2::Flags::Live);
                Some((compare, Branch::Narrow(Some(cond)).opcode()))
            }
            Branch::Narrow(cond) => Some((None, Branch::Wide(cond).opcode())),
            _ => None,
        }
    }

    fn displaced(&self, word: u32, offset: i32) -> Option<u32> {
        if let Some((branch, _)) = Branch::decode(word) {
            return branch.reaches(offset - 4).then(|| branch.encode(offset - 4));
        }
        // A literal is aligned, and its load counts from the last multiple of 4 up to 4 past itself.
        let distance = u32::try_from(offset - 2).ok().filter(|&it| it < pools::REACH)? & !3;
        let counts_bytes = word & !0xf000 == t2::load_literal(Reg(0), 0);
        Some(word | if counts_bytes { distance } else { distance / 4 })
    }

    fn polish(&self, asm: &mut Assembler) {
        shorten::shorten(&mut asm.items);
        pools::place(asm);
    }
}
