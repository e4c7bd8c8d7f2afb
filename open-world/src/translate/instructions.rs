//! What each instruction becomes.

use super::{Content, Operand, Register, ReturnAddress, SiteDraft, State, Subroutine};
use super::{Translator, Word, arguments, units};
use crate::code::Opcode;
use alloc::vec::Vec;
use ibrik_classfile::{
    BinaryOp, Constant, FieldOp, Instruction, InvokeKind, Kind, NanOrder, Switch, descriptor,
};

const VERIFIED: &str = "verified code has operands of the right type";

impl Translator<'_> {
    /// `index` is the instruction's place in the listing.
    pub(super) fn instruction(&mut self, instruction: Instruction, index: usize) {
        use Instruction::*;
        match instruction {
            Nop => {}
            NullConst => self.constant(Kind::Reference, 0),
            IntConst(int) => self.constant(Kind::Int, (int as u32).into()),
            LongConst(long) => self.constant(Kind::Long, long as u64),
            FloatConst(float) => self.constant(Kind::Float, float.to_bits().into()),
            DoubleConst(double) => self.constant(Kind::Double, double.to_bits()),
            Ldc(constant) => self.load_constant(constant),

            Load(kind, local) => {
                let register = self.local(kind, local);
                self.state.stack.extend(units(kind, register));
            }
            Store(kind, local) => self.store(kind, local),
            Increment(local, amount) => {
                let register = self.local(Kind::Int, local);
                self.bring_home_if(|it| it == register);
                self.emit(Opcode::Increment, [register, register, i32::from(amount) as u32]);
            }
            ArrayLoad(kind) => {
                let site = self.site();
                let (index, array) = (self.pop(Kind::Int), self.pop(Kind::Reference));
                self.emit_at(site, Opcode::LoadByte.plus(load_variant(kind)), [0, array, index]);
                self.push_result(kind);
            }
            ArrayStore(kind) => {
                let (site, value) = (self.site(), self.pop(kind));
                let (index, array) = (self.pop(Kind::Int), self.pop(Kind::Reference));
                self.emit_at(
                    site,
                    Opcode::StoreByte.plus(store_variant(kind)),
                    [value, array, index],
                );
            }

            Pop => _ = self.pop(Kind::Int),
            Pop2 => _ = self.pop(Kind::Long),
            Dup => self.state.stack.extend_from_within(self.state.stack.len() - 1..),
            Dup2 => self.state.stack.extend_from_within(self.state.stack.len() - 2..),
            DupX1 => self.rearrange(2, &[1, 0, 1]),
            DupX2 => self.rearrange(3, &[2, 0, 1, 2]),
            Dup2X1 => self.rearrange(3, &[1, 2, 0, 1, 2]),
            Dup2X2 => self.rearrange(4, &[2, 3, 0, 1, 2, 3]),
            Swap => self.rearrange(2, &[1, 0]),

            Binary(op, kind) => self.binary(op, kind),
            Negate(kind) => self.unary(Opcode::NegateInt.plus(number_variant(kind)), kind, kind),
            Convert(from, to) => self.unary(conversion(from, to), from, to),
            Compare(kind, nan) => {
                let opcode = match kind {
                    Kind::Long => Opcode::CompareLong,
                    Kind::Float => Opcode::CompareFloatLess,
                    _ => Opcode::CompareDoubleLess,
                };
                let (right, left) = (self.pop(kind), self.pop(kind));
                self.emit(opcode.plus((nan == NanOrder::Greater).into()), [0, left, right]);
                self.push_result(Kind::Int);
            }

            If(condition, target) | IfNull(condition, target) => {
                let operand = self.pop(Kind::Int);
                self.bring_home();
                self.branch(Opcode::IfZero.plus(condition as u32), [operand, 0], target);
            }
            IfCompare(condition, kind, target) => {
                let (right, left) = (self.pop(kind), self.pop(kind));
                self.bring_home();
                self.branch(Opcode::IfEq.plus(condition as u32), [left, right], target);
            }
            Goto(target) => {
                self.bring_home();
                self.branch(Opcode::Goto, [0, 0], target);
            }
            Jsr(target) => self.call_subroutine(target, index),
            Ret(local) => self.end_subroutine(local),
            Switch(switch) => self.switch(switch),
            Return(kind) => self.leave(kind),
            Throw => {
                let (site, exception) = (self.site(), self.pop(Kind::Reference));
                self.emit_at(site, Opcode::Throw, [exception, 0, 0]);
            }

            Field(op, constant) => self.access_field(op, constant),
            Invoke(kind, constant) => self.invoke(instruction, kind, constant),
            New(_) => {
                let site = self.linked_site();
                self.emit_at(site, Opcode::New, [0; 3]);
                self.push_result(Kind::Reference);
            }
            NewArray(_) | NewReferenceArray(_) => {
                let (site, length) = (self.linked_site(), self.pop(Kind::Int));
                self.emit_at(site, Opcode::NewArray, [0, length, 0]);
                self.push_result(Kind::Reference);
            }
            NewMultiArray(_, dimensions) => {
                self.bring_home();
                let site = self.linked_site();
                let first = (0..dimensions).fold(0, |_, _| self.pop(Kind::Int));
                self.emit_at(site, Opcode::NewMultiArray, [0, first, dimensions.into()]);
                self.push_result(Kind::Reference);
            }
            ArrayLength => {
                let (site, array) = (self.site(), self.pop(Kind::Reference));
                self.emit_at(site, Opcode::ArrayLength, [0, array, 0]);
                self.push_result(Kind::Int);
            }
            CheckCast(_) => {
                let (site, object) = (self.linked_site(), self.top(Kind::Reference));
                self.emit_at(site, Opcode::CheckCast, [0, object, 0]);
            }
            InstanceOf(_) => {
                let (site, object) = (self.linked_site(), self.pop(Kind::Reference));
                self.emit_at(site, Opcode::InstanceOf, [0, object, 0]);
                self.push_result(Kind::Int);
            }
            MonitorEnter | MonitorExit => {
                let opcode = Opcode::MonitorEnter.plus((instruction == MonitorExit).into());
                let (site, object) = (self.site(), self.pop(Kind::Reference));
                self.emit_at(site, opcode, [0, object, 0]);
            }
        }
    }

    fn top(&self, kind: Kind) -> Register {
        self.state.stack[self.state.stack.len() - usize::from(kind.slots())].register
    }

    fn constant(&mut self, kind: Kind, bits: u64) {
        let opcode = if kind.slots() == 2 { Opcode::WideConstant } else { Opcode::Constant };
        self.emit(opcode, [0, bits as u32, (bits >> 32) as u32]);
        self.push_result(kind);
    }

    fn load_constant(&mut self, index: u16) {
        match *self.code.pool.get(index).expect(VERIFIED) {
            Constant::Integer(int) => self.constant(Kind::Int, (int as u32).into()),
            Constant::Long(long) => self.constant(Kind::Long, long as u64),
            Constant::Float(float) => self.constant(Kind::Float, float.to_bits().into()),
            Constant::Double(double) => self.constant(Kind::Double, double.to_bits()),
            ref constant => {
                let literal = self.out.literals;
                self.out.literals += 1;
                let site = SiteDraft { literal: Some(literal), ..self.linked_site() };
                self.emit_at(site, Opcode::Literal, [0; 3]);
                self.push_result(constant.loaded_kind().expect(VERIFIED));
            }
        }
    }

    fn store(&mut self, mut kind: Kind, local: u16) {
        self.state.return_addresses.retain(|known| known.local != local);
        if let Some(&Operand { content: Content::ReturnAddress(start), .. }) =
            self.state.stack.last()
        {
            self.state.return_addresses.push(ReturnAddress { local, start, is_inherited: false });
            kind = Kind::Int;
        }
        let (value, register) = (self.pop(kind), self.local(kind, local));
        self.bring_home_if(|it| it == register);
        let home = self.home(self.state.stack.len());
        if self.has_fresh_result && value == home && self.last().a == home {
            self.last().a = register;
            self.has_fresh_result = false;
        } else {
            self.emit(Opcode::Move, [register, value, 0]);
        }
    }

    /// Replaces the top `count` units by those of them that `order` lists, through spare registers.
    fn rearrange(&mut self, count: usize, order: &[usize]) {
        let first = self.state.stack.len() - count;
        let mut taken = self.state.stack.split_off(first);
        for (index, operand) in taken.iter_mut().enumerate() {
            let spare = self.home(first + order.len() + index);
            self.copy(operand, spare);
        }
        for &index in order {
            let (mut operand, home) = (taken[index], self.home(self.state.stack.len()));
            self.copy(&mut operand, home);
            self.state.stack.push(operand);
        }
    }

    fn copy(&mut self, operand: &mut Operand, to: Register) {
        if operand.content != Content::Filler {
            self.emit(Opcode::Move, [to, operand.register, 0]);
        }
        operand.register = to;
    }

    fn unary(&mut self, opcode: Opcode, from: Kind, to: Kind) {
        let operand = self.pop(from);
        self.emit(opcode, [0, operand, 0]);
        self.push_result(to);
    }

    fn binary(&mut self, op: BinaryOp, kind: Kind) {
        let family = [Opcode::AddInt, Opcode::AddLong, Opcode::AddFloat, Opcode::AddDouble];
        let opcode = family[number_variant(kind) as usize].plus(op as u32);
        let may_throw =
            matches!((op, kind), (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long));
        let site = may_throw.then(|| self.site());
        let right = self.pop(if op.is_shift() { Kind::Int } else { kind });
        let operands = [0, self.pop(kind), right];
        match site {
            Some(site) => self.emit_at(site, opcode, operands),
            None => self.emit(opcode, operands),
        }
        self.push_result(kind);
    }

    fn switch(&mut self, switch: Switch) {
        let (key, cases) = (self.pop(Kind::Int), switch.cases(self.code));
        self.bring_home();
        let mut steps = cases.clone().zip(cases.clone().skip(1));
        let is_dense = cases.len() != 0 && steps.all(|((one, _), (next, _))| next - 1 == one);
        let opcode = if is_dense { Opcode::TableSwitch } else { Opcode::LookupSwitch };
        self.branch(opcode, [key, cases.len() as u32], switch.default);
        for (key, target) in cases {
            self.branch(Opcode::Goto, [key as u32, 0], target);
        }
    }

    fn call_subroutine(&mut self, start: u32, index: usize) {
        self.bring_home();
        let (before, register) = (self.state.clone(), self.home(self.state.stack.len()));
        self.state.stack.push(Operand { content: Content::ReturnAddress(start), register });
        self.state.return_addresses.iter_mut().for_each(|it| it.is_inherited = true);
        self.branch(Opcode::Subroutine, [register, 0], start);
        if let Some(&(next, _)) = self.listing.0.get(index + 1) {
            self.last().b = Word::Bytecode(next);
            self.subroutines.entry(start).or_default().waiting.push((next, before));
            self.resume_callers(start);
        }
    }

    fn end_subroutine(&mut self, local: u16) {
        self.bring_home();
        self.emit(Opcode::EndSubroutine, [self.local(Kind::Int, local), 0, 0]);
        let mut effect = core::mem::take(&mut self.state);
        let start =
            effect.return_addresses.iter().rfind(|it| it.local == local).expect(VERIFIED).start;
        effect.return_addresses.retain(|it| !it.is_inherited);
        self.subroutines.entry(start).or_default().effect = Some(effect);
        self.resume_callers(start);
    }

    fn resume_callers(&mut self, start: u32) {
        if let Some(Subroutine { effect: Some(effect), waiting }) = self.subroutines.get_mut(&start)
        {
            for (pc, State { mut return_addresses, .. }) in waiting.drain(..) {
                return_addresses.extend(&effect.return_addresses);
                self.pending.push((pc, State { stack: effect.stack.clone(), return_addresses }));
            }
        }
    }

    /// Makes the top of the stack fit a variable of this kind.
    fn narrow(&mut self, kind: Kind) {
        if kind.on_stack() != kind {
            self.unary(conversion(Kind::Int, kind), Kind::Int, Kind::Int);
        }
    }

    fn leave(&mut self, kind: Option<Kind>) {
        descriptor::result_kind(&self.method.descriptor).into_iter().for_each(|it| self.narrow(it));
        // Without a result, any register will do.
        let result = kind.map_or(crate::code::MIRROR, |kind| self.top(kind));
        if self.method.is_constructor() {
            self.emit(Opcode::Publish, [0; 3]);
        }
        self.unlock(result);
        self.emit(Opcode::Return, [result, 0, 0]);
    }

    fn access_field(&mut self, op: FieldOp, constant: u16) {
        let kind = Kind::of_descriptor(&self.code.pool.field(constant).expect(VERIFIED).descriptor);
        if op.is_put() && kind == Kind::Boolean {
            self.narrow(kind);
        }
        let site = self.linked_site();
        let value = if op.is_put() { self.pop(kind) } else { 0 };
        let object = if op.is_static() { 0 } else { self.pop(Kind::Reference) };
        let opcode = match op {
            FieldOp::GetField => Opcode::GetByte.plus(load_variant(kind)),
            FieldOp::GetStatic => Opcode::GetStaticByte.plus(load_variant(kind)),
            FieldOp::PutField => Opcode::PutByte.plus(store_variant(kind)),
            // Statics are roots, and need no card.
            FieldOp::PutStatic if kind == Kind::Reference => Opcode::PutStaticWord,
            FieldOp::PutStatic => Opcode::PutStaticByte.plus(store_variant(kind)),
        };
        self.emit_at(site, opcode, [value, object, 0]);
        if !op.is_put() {
            self.push_result(kind);
        }
    }

    fn invoke(&mut self, instruction: Instruction, kind: InvokeKind, constant: u16) {
        let pool = &self.code.pool;
        let result = match kind {
            InvokeKind::Constant => pool.get(constant).expect(VERIFIED).loaded_kind(),
            InvokeKind::Dynamic => {
                descriptor::result_kind(&pool.invoke_dynamic(constant).expect(VERIFIED).descriptor)
            }
            _ => descriptor::result_kind(&pool.method(constant).expect(VERIFIED).descriptor),
        };
        let count = usize::from(instruction.stack_effect(pool).expect(VERIFIED).0);
        let site = self.linked_site();
        let passed: Vec<Operand> = self.state.stack.split_off(self.state.stack.len() - count);
        let call = Some((self.map_here(&self.state.stack.clone()), arguments(&passed)));
        let is_float = matches!(result, Some(Kind::Float | Kind::Double));
        // A result that does not exist goes to a register that nothing reads.
        let operands =
            [self.home(self.state.stack.len()), passed.first().map_or(0, |it| it.register), 0];
        self.emit_at(SiteDraft { call, ..site }, Opcode::Invoke.plus(is_float.into()), operands);
        if let Some(kind) = result {
            self.push_result(kind);
        }
    }
}

/// The place of a kind in the families of arithmetic, of loads and of stores.
fn number_variant(kind: Kind) -> u32 {
    kind as u32 - Kind::Int as u32
}

fn load_variant(kind: Kind) -> u32 {
    match kind {
        Kind::Boolean | Kind::Byte => 0,
        Kind::Char => 1,
        Kind::Short => 2,
        Kind::Int | Kind::Float | Kind::Reference => 3,
        Kind::Long | Kind::Double => 4,
    }
}

fn store_variant(kind: Kind) -> u32 {
    if kind == Kind::Reference { 4 } else { kind.size().ilog2() }
}

/// Each family lists the other kinds in their order.
fn conversion(from: Kind, to: Kind) -> Opcode {
    let (family, first) = match from {
        Kind::Long => (Opcode::LongToInt, Kind::Int),
        Kind::Float => (Opcode::FloatToInt, Kind::Int),
        Kind::Double => (Opcode::DoubleToInt, Kind::Int),
        _ => (Opcode::IntToBoolean, Kind::Boolean),
    };
    family.plus(to as u32 - first as u32 - u32::from(to > from))
}
