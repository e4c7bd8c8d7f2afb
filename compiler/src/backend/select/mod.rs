//! The shared half of instruction selection: blocks, calls, checks and allocation.
//!
//! Every IR instruction is selected in order. A pattern that folds an operand's instruction into
//! its own simply reads that instruction's operands; what is then unused is swept away at the end.

mod arrange;
mod patterns;
mod words;

use super::mir::{self, Code, Constant, Inst, Overlap, Size, Template, VReg, VRegData};
use super::output::Symbol;
use super::target::Target;
use crate::ir::{
    Access, Block, Callee, Condition, Const, Function, Kind, Op, Terminator, Type, Value,
};
use crate::view::Helper;
use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use arrange::{late_increments, terminator_of};
use ibrik_image::object::array_bytes;
use ibrik_runtime_core::{Map, MethodId};
use smallvec::SmallVec;

/// Names the methods that failed checks call.
pub type Throwers<'a> = &'a dyn Fn(Helper) -> MethodId;

/// Larger arrays are sized as if their length were unknown, which keeps sizes within immediates.
const FIXED_ARRAY_BYTES: u64 = 4088;

/// An [`Access`] with its arguments. A constant index is already part of the offset.
#[derive(Clone, Copy)]
pub struct Place {
    pub base: Base,
    pub offset: i32,
    /// An `Int`, and its shift.
    pub index: Option<(Value, u32)>,
}

#[derive(Clone, Copy)]
pub enum Base {
    Register(VReg),
    Symbol(Symbol),
}

pub struct Selector<'a> {
    pub function: &'a Function,
    target: &'static dyn Target,
    throwers: Throwers<'a>,
    vregs: Vec<VRegData>,
    /// These three are indexed by value.
    results: Vec<Option<VReg>>,
    use_counts: Vec<u32>,
    homes: Vec<Option<Block>>,
    constants: Map<(Constant, Type), VReg>,
    /// What [`Selector::shared`] has computed and may still hand out.
    available: Vec<(Template, SmallVec<[VReg; 2]>, VReg)>,
    /// The comparison of the latest select, and the number of instructions when that was made.
    flags: Option<(Condition, [Value; 2], usize)>,
    block: Block,
    insts: Vec<Inst>,
    position: u32,
}

pub fn select(function: &Function, target: &'static dyn Target, throwers: Throwers<'_>) -> Code {
    let mut selector = Selector::new(function, target, throwers);
    let mut is_reached = vec![false; function.blocks.len()];
    is_reached[Function::ENTRY.index()] = true;
    for &block in &function.layout {
        terminator_of(function, block)
            .successors()
            .iter()
            .for_each(|to| is_reached[to.index()] = true);
    }
    let layout: Vec<_> =
        function.layout.iter().copied().filter(|b| is_reached[b.index()]).collect();
    let mut numbers = vec![0; function.blocks.len()];
    for (number, block) in layout.iter().enumerate() {
        numbers[block.index()] = number;
    }
    let mut blocks = vec![mir::Block::default(); layout.len()];
    for (number, &block) in layout.iter().enumerate() {
        let terminator = terminator_of(function, block);
        for successor in terminator.successors() {
            blocks[number].successors.push(numbers[successor.index()]);
            blocks[numbers[successor.index()]].predecessors.push(number);
        }
        if let Some(pad) = terminator.landing_pad() {
            blocks[numbers[pad.index()]].is_pad = true;
        }
    }
    for (selected, &block) in blocks.iter_mut().zip(&layout) {
        let data = &function[block];
        selected.params = data.params.iter().map(|&param| selector.result(param)).collect();
        let pad = data.terminator.landing_pad().map(|pad| numbers[pad.index()]);
        selected.insts = selector.block(block, pad);
        (selected.frequency, selected.is_cold) = (data.frequency, data.is_cold);
        selected.is_relied_on = data.instructions.iter().any(|&value| {
            matches!(
                function[value].op,
                Op::NewObject { .. } | Op::NewArray { .. } | Op::MarkCard(_)
            )
        });
    }
    let mut code = Code { vregs: selector.vregs, blocks };
    sweep(&mut code);
    code.blocks.iter_mut().for_each(|block| target.schedule(&mut block.insts));
    code
}

/// Removes pure instructions that nothing uses. Uses follow definitions, so one pass finds all.
fn sweep(code: &mut Code) {
    let mut is_used = vec![false; code.vregs.len()];
    for block in code.blocks.iter_mut().rev() {
        block.insts.reverse();
        let mut stays = true;
        block.insts.retain(|inst| {
            let is_needed = if inst.serves_next { stays } else { !inst.is_pure };
            stays = is_needed || inst.def.is_some_and(|def| is_used[def.index()]);
            inst.uses.iter().for_each(|used| is_used[used.index()] |= stays);
            stays
        });
        block.insts.reverse();
    }
}

impl<'a> Selector<'a> {
    fn new(function: &'a Function, target: &'static dyn Target, throwers: Throwers<'a>) -> Self {
        let mut use_counts = vec![0; function.nodes.len()];
        let mut homes = vec![None; function.nodes.len()];
        for &block in &function.layout {
            let data = &function[block];
            data.instructions.iter().for_each(|value| homes[value.index()] = Some(block));
            let args = data.instructions.iter().flat_map(|&value| &function[value].args);
            args.chain(data.terminator.args()).for_each(|arg| use_counts[arg.index()] += 1);
        }
        Selector {
            function,
            target,
            throwers,
            vregs: vec![VRegData { ty: Type::Int, constant: None }; VReg::PINNED as usize],
            results: vec![None; function.nodes.len()],
            use_counts,
            homes,
            constants: Map::default(),
            available: Vec::new(),
            flags: None,
            block: Function::ENTRY,
            insts: Vec::new(),
            position: 0,
        }
    }

    fn block(&mut self, block: Block, pad: Option<usize>) -> Vec<Inst> {
        let data = &self.function[block];
        self.block = block;
        self.available.clear();
        self.flags = None;
        let mut last_start = 0;
        for value in late_increments(self.function, data) {
            last_start = self.insts.len();
            self.position = self.function[value].position.0;
            self.instruction(value);
        }
        for inst in &mut self.insts[last_start..] {
            if inst.checks_null || inst.is_safepoint() {
                inst.pad = pad;
            }
        }
        let terminator = self.terminator(&terminator_of(self.function, block));
        self.push(terminator);
        core::mem::take(&mut self.insts)
    }

    fn terminator(&mut self, terminator: &Terminator) -> Inst {
        let op = match terminator {
            &Terminator::Branch(condition, [left, _], _)
                if let Op::Guard(assumption) = self.function[left].op =>
            {
                let [never, _] = self.target.idle_branch();
                let word =
                    if condition == Condition::Ne { never } else { self.target.inverse(never) };
                let branch = Inst::new(mir::Op::Branch(Template::of(|[]| word)), None, &[]);
                return Inst { guards: Some(assumption), ..branch };
            }
            &Terminator::Branch(condition, args, _) => {
                return self.target.test(self, condition, args[0], Some(args[1]));
            }
            Terminator::Switch { key, cases, .. } => {
                return Inst::new(mir::Op::Switch(cases.clone()), None, &[self.value(*key)]);
            }
            Terminator::Jump(..) | Terminator::Try(_) => mir::Op::Jump,
            &Terminator::Return(Some(result)) if self.is_split(result) => {
                return Inst::loose(mir::Op::Return, None, &self.values(&self.words(result)));
            }
            Terminator::Return(_) => mir::Op::Return,
            Terminator::Unreachable => mir::Op::Unreachable,
        };
        Inst::loose(op, None, &self.values(terminator.args()))
    }

    fn instruction(&mut self, value: Value) {
        let node = &self.function[value];
        let (args, target) = (&node.args[..], self.target);
        match node.op {
            _ if self.select_in_words(value) => {}
            Op::Split(op) => target.split(self, value, op, [args[0], args[1]]),
            Op::Call(Callee::Vector(index)) => self.vector_loop(value, index),
            Op::Caught | Op::Poll | Op::Call(_) => {
                let op = match node.op {
                    Op::Call(callee) => mir::Op::Call(callee),
                    Op::Poll => mir::Op::Poll,
                    _ => mir::Op::Caught,
                };
                let def = node.ty.map(|_| self.result(value));
                let inst = Inst::loose(op, def, &self.values(args));
                self.push(inst);
            }
            Op::NewObject { bytes } => self.allocate(value, Size::Fixed(bytes)),
            Op::NewArray { shift } => {
                let length = self.function.as_integer(args[1]).and_then(|n| u32::try_from(n).ok());
                let size = match length.map(|length| array_bytes(shift.into(), length)) {
                    Some(bytes @ ..=FIXED_ARRAY_BYTES) => Size::Fixed(bytes as u32),
                    _ => Size::Elements(shift.into()),
                };
                self.allocate(value, size);
            }
            Op::NullCheck => {
                let probe = Access::CLASS;
                let (place, unused) = (self.place(probe, args), self.temporary(Type::Int));
                target.load(self, Access { checks_null: true, ..probe }, place, unused);
            }
            Op::BoundsCheck => {
                // A constant index is the better right-hand operand, too.
                let test = match self.function.as_const(args[0]) {
                    Some(_) => target.test(self, Condition::BelowOrEqual, args[1], Some(args[0])),
                    None => target.test(self, Condition::AboveOrEqual, args[0], Some(args[1])),
                };
                self.check(test, Helper::ThrowIndexOutOfBounds, args);
            }
            Op::ZeroCheck => {
                let test = target.test(self, Condition::Eq, args[0], None);
                self.check(test, Helper::ThrowDivideByZero, &[]);
            }
            Op::Load(access) => {
                let (place, result) = (self.place(access, args), self.result(value));
                target.load(self, access, place, result);
            }
            Op::Store(mut access) => {
                let data = args[access.address_args()];
                if self.is_zero(data) && target.registers().zero.is_some() {
                    access.kind = integer_kind(access.kind);
                }
                let (place, data) = (self.place(access, args), self.bits(self.uncut(data)));
                target.store(self, access, place, data);
            }
            Op::CompareAndSet(access) => {
                let (place, result) = (self.place(access, args), self.result(value));
                let values = [0, 1].map(|at| self.bits(args[access.address_args() + at]));
                target.compare_and_set(self, access, place, result, values);
            }
            Op::MarkCard(access) => {
                let place = self.place(access, args);
                target.mark_card(self, place);
            }
            Op::Debug(op) => {
                let def = node.ty.map(|_| self.result(value));
                let inst = Inst::new(mir::Op::Debug(op, 0), def, &self.values(args));
                self.push(inst);
            }
            Op::Guard(_) => {}
            Op::Fence(order) => target.fence(self, order),
            Op::Unary(op) => target.unary(self, value, op, args[0]),
            Op::Binary(op) => target.binary(self, value, op, [args[0], args[1]]),
            Op::Select(condition) => {
                target.choose(self, value, condition, [args[0], args[1]], [args[2], args[3]]);
                self.flags = Some((condition, [args[0], args[1]], self.insts.len()));
            }
            Op::Param | Op::Const(_) | Op::Thread | Op::Java(_) => {
                unreachable!("{:?} is in no expanded block", node.op)
            }
        }
    }

    fn check(&mut self, mut test: Inst, thrower: Helper, args: &[Value]) {
        if let mir::Op::Branch(branch) = test.op {
            test.op = mir::Op::Check(branch, (self.throwers)(thrower));
        }
        test.uses.extend(self.values(args));
        self.push(test);
    }

    /// The header is written by ordinary stores, which the slow path rejoins.
    fn allocate(&mut self, value: Value, size: Size) {
        let (object, args) = (self.result(value), self.values(&self.function[value].args));
        let registers = self.target.registers();
        let destroyed = if args.len() > 1 { registers.scratch_b.bit() } else { 0 };
        let op = mir::Op::Allocate(size, destroyed & registers.allocatable);
        let mut inst = Inst::loose(op, Some(object), &args);
        inst.overlap = Overlap::None;
        if let Size::Elements(_) = size {
            inst.uses.insert(0, args[1]);
            inst.in_registers = 1;
        }
        self.push(inst);
        for (data, access) in args.into_iter().zip([Access::CLASS, Access::LENGTH]) {
            let place = Place { base: Base::Register(object), offset: access.offset, index: None };
            self.target.store(self, access, place, data);
        }
    }

    fn vector_loop(&mut self, value: Value, index: u32) {
        let (node, vector_loop) =
            (&self.function[value], &self.function.vector_loops[index as usize]);
        let unit = self.target.vectors().expect("only such a target gets vector loops");
        let (places, scalars) = node.args[1..].split_at(2 * vector_loop.streams.len());
        let trips = self.value(node.args[0]);
        let mut uses = vec![unit.counter(self, trips)];
        for (&access, args) in vector_loop.streams.iter().zip(places.chunks(2)) {
            let place = self.place(access, args);
            uses.push(unit.cursor(self, place));
        }
        uses.extend(scalars.iter().map(|&scalar| self.bits(scalar)));
        let op = mir::Op::Vector(Box::new(vector_loop.clone()), unit.destroyed(vector_loop));
        let def = node.ty.map(|_| self.result(value));
        self.push(Inst::new(op, def, &uses));
    }

    fn place(&mut self, access: Access, args: &[Value]) -> Place {
        let base = match self.function.as_const(args[0]) {
            Some(Const::Symbol(symbol)) => Base::Symbol(symbol),
            _ => Base::Register(self.value(args[0])),
        };
        let index = access.shift.map(|shift| (args[1], u32::from(shift)));
        let fixed = index.and_then(|(index, shift)| {
            i32::try_from((self.integer(index)? << shift) + i64::from(access.offset)).ok()
        });
        Place {
            base,
            offset: fixed.unwrap_or(access.offset),
            index: index.filter(|_| fixed.is_none()),
        }
    }

    fn values(&mut self, values: &[Value]) -> SmallVec<[VReg; 4]> {
        values.iter().map(|&value| self.value(value)).collect()
    }
}

/// The integer kind of the same width.
pub fn integer_kind(kind: Kind) -> Kind {
    match kind {
        Kind::Float => Kind::Int,
        Kind::Double => Kind::Long,
        _ => kind,
    }
}
