//! What a target's patterns work with: questions about the IR, and ways to make instructions.

use super::{Base, Selector};
use crate::backend::mir::{self, Constant, Inst, Template, VReg, VRegData};
use crate::ir::{Binary, Condition, Const, Node, Op, Type, Unary, Value};
use smallvec::SmallVec;

/// How many of the latest address parts an access looks at. Older ones would crowd the registers.
const SHARED_REACH: usize = 8;

/// What patterns ask about the IR.
impl Selector<'_> {
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// The value of an integer constant; null counts as 0.
    pub fn integer(&self, value: Value) -> Option<i64> {
        let null = (self.function.as_const(value) == Some(Const::Null)).then_some(0);
        null.or(self.function.as_integer(value))
    }

    /// Whether it is a constant with no bit set.
    pub fn is_zero(&self, value: Value) -> bool {
        self.function.as_const(value) == Some(Const::zero(self.ty(value)))
    }

    /// The operands of `value`, if it is such an operation in this block. Folding one from another
    /// block could move work into a loop, or keep its operands alive for long.
    pub fn local(&self, value: Value, op: Binary) -> Option<[Value; 2]> {
        let node = &self.function[value];
        let matches = node.op == Op::Binary(op) && self.is_local(value);
        matches.then(|| [node.args[0], node.args[1]])
    }

    /// Like [`Selector::local`], if nothing else uses the value.
    pub fn sole(&self, value: Value, op: Binary) -> Option<[Value; 2]> {
        self.local(value, op).filter(|_| self.use_counts[value.index()] == 1)
    }

    /// Like [`Selector::local`], if the right-hand operand is a constant. A count is reduced.
    pub fn with_constant(&self, value: Value, op: Binary) -> Option<(Value, i64)> {
        let [left, right] = self.local(value, op)?;
        let mask = if op.is_shift() { i64::from(self.ty(value).bits()) - 1 } else { -1 };
        Some((left, self.integer(right)? & mask))
    }

    /// The operand of `value`, if it is such an operation in this block.
    pub fn local_unary(&self, value: Value, op: Unary) -> Option<Value> {
        let node = &self.function[value];
        (node.op == Op::Unary(op) && self.is_local(value)).then(|| node.args[0])
    }

    /// A shift count without a mask that the shift would apply anyway.
    pub fn shift_count(&self, count: Value, bits: u32) -> Value {
        let masked = self.with_constant(count, Binary::And);
        masked
            .filter(|&(_, mask)| !mask & i64::from(bits - 1) == 0)
            .map_or(count, |(count, _)| count)
    }

    /// An index and an offset, with a small constant term of the index moved to the offset. Then
    /// `a[i]` and `a[i + 1]` share their sum. The new index may be a little below zero.
    pub fn split_index(&mut self, index: Value, shift: u32, offset: i32) -> (VReg, i32) {
        let term =
            self.with_constant(index, Binary::Add).filter(|(_, term)| term.unsigned_abs() < 32);
        let (index, term) = term.unwrap_or((index, 0));
        (self.value(index), offset.wrapping_add((term as i32) << shift))
    }

    /// Whether it is the result of a compare-and-set that is the latest instruction.
    pub fn is_latest_exchange(&self, value: Value) -> bool {
        matches!(self.function[value].op, Op::CompareAndSet(_))
            && self.insts.last().is_some_and(|inst| inst.def == self.results[value.index()])
    }

    /// Whether the latest instruction is a select by this very comparison.
    pub fn has_flags_of(&self, when: Condition, of: [Value; 2]) -> bool {
        self.flags == Some((when, of, self.insts.len()))
    }

    /// The condition and the operands of a select between 1 and 0 that nothing else uses.
    pub fn sole_flag(&self, value: Value) -> Option<(Condition, [Value; 2])> {
        let Node { op: Op::Select(when), args, .. } = &self.function[value] else { return None };
        let is_flag = [args[2], args[3]].map(|arm| self.integer(arm)) == [Some(1), Some(0)];
        let is_sole = self.use_counts[value.index()] == 1 && self.is_local(value);
        (is_flag && is_sole).then_some((*when, [args[0], args[1]]))
    }

    pub fn is_used_once(&self, value: Value) -> bool {
        self.use_counts[value.index()] == 1 && !self.function[value].op.floats()
    }

    fn is_local(&self, value: Value) -> bool {
        self.homes[value.index()] == Some(self.block)
    }

    /// Whether it is an integer that is never negative.
    pub fn is_natural(&self, value: Value) -> bool {
        self.integer(value).unwrap_or(self.function[value].fact.low) >= 0
    }

    /// The `Int` of which this `Long` is the sign extension.
    pub fn widened(&self, value: Value) -> Option<Value> {
        let source = self.local_unary(value, Unary::Convert)?;
        (self.ty(value) == Type::Long && self.ty(source) == Type::Int).then_some(source)
    }
}

/// How patterns make instructions.
impl Selector<'_> {
    pub fn temporary(&mut self, ty: Type) -> VReg {
        self.vregs.push(VRegData { ty, constant: None });
        VReg(self.vregs.len() as u32 - 1)
    }

    pub fn constant(&mut self, constant: Constant, ty: Type) -> VReg {
        *self.constants.entry((constant, ty)).or_insert_with(|| {
            self.vregs.push(VRegData { ty, constant: Some(constant) });
            VReg(self.vregs.len() as u32 - 1)
        })
    }

    /// The register that the instruction `value` must define.
    pub fn result(&mut self, value: Value) -> VReg {
        let result = self.temporary(self.ty(value));
        self.alias(value, result);
        result
    }

    /// Says that `value` needs no instruction, since `vreg` already holds it.
    pub fn alias(&mut self, value: Value, vreg: VReg) {
        self.results[value.index()] = Some(vreg);
    }

    pub fn value(&mut self, value: Value) -> VReg {
        let constant = match self.function[value].op {
            Op::Thread => return VReg::pin(self.target.registers().thread.0),
            Op::Const(Const::Int(int)) => Constant::Bits(int.into()),
            Op::Const(Const::Long(long)) => Constant::Bits(long),
            Op::Const(Const::Float(bits)) => Constant::Bits((bits as i32).into()),
            Op::Const(Const::Double(bits)) => Constant::Bits(bits as i64),
            Op::Const(Const::Null) => Constant::Bits(0),
            Op::Const(Const::Symbol(symbol)) => Constant::Address(symbol, 0),
            _ => return self.results[value.index()].expect("a block follows its dominator"),
        };
        self.constant(constant, self.ty(value))
    }

    /// Like [`Selector::value`], but a zero is the general zero register, if there is one.
    pub fn bits(&mut self, value: Value) -> VReg {
        match self.target.registers().zero {
            Some(zero) if self.is_zero(value) => VReg::pin(zero.0),
            _ => self.value(value),
        }
    }

    /// Like [`Selector::value`], for an instruction that ignores all but the low 32 bits of an `Int`.
    pub fn operand(&mut self, value: Value) -> VReg {
        self.value(self.uncut(value))
    }

    /// The `Long` of which this `Int` is the low word, or else the value itself.
    pub fn uncut(&self, value: Value) -> Value {
        let source = self.local_unary(value, Unary::Convert);
        source
            .filter(|&it| (self.ty(it), self.ty(value)) == (Type::Long, Type::Int))
            .unwrap_or(value)
    }

    pub fn base(&mut self, base: Base) -> VReg {
        match base {
            Base::Register(vreg) => vreg,
            Base::Symbol(symbol) => {
                self.constant(Constant::Address(symbol, 0), Const::Symbol(symbol).ty())
            }
        }
    }

    pub fn push(&mut self, mut inst: Inst) -> &mut Inst {
        if inst.is_safepoint() {
            self.available.clear();
        }
        inst.position = self.position;
        self.insts.push_mut(inst)
    }

    /// Says that the next pure instruction reads the flags that the latest one set. If that goes for
    /// want of a use, so does this.
    pub fn sets_flags_for_next(&mut self) {
        self.insts.last_mut().into_iter().for_each(|inst| inst.serves_next = true);
    }

    /// An instruction that stays even if its result is unused.
    pub fn effect(&mut self, word: Template, def: Option<VReg>, uses: &[VReg]) -> &mut Inst {
        self.push(Inst::new(mir::Op::Word(word, None), def, uses))
    }

    pub fn pure(&mut self, word: Template, def: VReg, uses: &[VReg]) -> &mut Inst {
        let inst = self.effect(word, Some(def), uses);
        inst.is_pure = true;
        inst
    }

    /// A pure instruction that defines `value`.
    pub fn define(&mut self, value: Value, word: Template, uses: &[VReg]) -> &mut Inst {
        let result = self.result(value);
        self.pure(word, result, uses)
    }

    /// A pure instruction that defines a new register.
    pub fn compute(&mut self, ty: Type, word: Template, uses: &[VReg]) -> VReg {
        let result = self.temporary(ty);
        self.pure(word, result, uses);
        result
    }

    /// A part of an address, which accesses share. It may point into an object, so it is forgotten
    /// at safepoints, and at the end of the block, where a prologue may poll.
    pub fn shared(&mut self, word: Template, uses: &[VReg]) -> VReg {
        let recent = self.available.iter().rev().take(SHARED_REACH);
        let mut same = recent.filter(|entry| entry.0 == word && entry.1[..] == *uses);
        if let Some(&(_, _, result)) = same.next() {
            return result;
        }
        let ty = if self.target.registers().word_bytes == 8 { Type::Long } else { Type::Int };
        let result = self.compute(ty, word, uses);
        self.available.push((word, SmallVec::from_slice(uses), result));
        result
    }
}
