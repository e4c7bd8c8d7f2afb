//! One walk down the dominator tree that folds, numbers and forwards all it can.
//!
//! On the way it keeps what the dominating code has shown ([`knowledge`]) and what memory holds
//! ([`memory`]). Each instruction is rewritten by [`arithmetic`], [`compare`] or [`objects`], or
//! replaced by an equal one that dominates it. [`control`] folds branches and threads jumps.
//!
//! The walk assumes nothing of a loop's back edges. What it proves of a value where that is
//! defined stays in its node, for the next walk to start from: no pass moves an instruction up.

mod arithmetic;
mod compare;
mod control;
mod cycles;
mod knowledge;
mod memory;
mod objects;
mod ranges;

pub use arithmetic::fold_integers;
pub use memory::Writes;

use super::cleanup::clean_up;
use crate::ir::*;
use crate::view::View;
use alloc::vec;
use alloc::vec::Vec;
use control::{Arrival, Thread};
use ibrik_runtime_core::Map;
use knowledge::Knowledge;
use memory::Memory;
use smallvec::SmallVec;

#[derive(Default)]
pub struct Findings {
    /// What is known of the arguments at each call.
    pub arguments: Map<Value, SmallVec<[Fact; 4]>>,
    /// Another walk is likely to find more.
    pub is_unsettled: bool,
}

/// What becomes of an instruction.
enum Rewrite {
    Keep,
    Replace(Value),
    /// It has no result, and does nothing.
    Remove,
    /// It always throws.
    Fail,
}

impl From<Option<Value>> for Rewrite {
    fn from(value: Option<Value>) -> Rewrite {
        value.map_or(Rewrite::Keep, Rewrite::Replace)
    }
}

struct Simplifier<'a> {
    f: &'a mut Function,
    view: &'a dyn View,
    cfg: &'a Cfg,
    loops: &'a Loops,
    known: Knowledge,
    memory: Memory,
    replacements: Replacements,
    /// The latest instruction of each shape, and its block.
    numbered: Map<(Op, Args, Option<Type>), (Value, Block)>,
    /// The edges into each block that can be taken, back edges excepted.
    arrivals: Vec<Vec<Arrival>>,
    /// What holds of each parameter on all edges so far.
    incoming: Map<Value, Fact>,
    threads: Vec<Thread>,
    findings: Findings,
    block: Block,
    position: PositionId,
    /// The instructions of the block that stay.
    kept: Vec<Value>,
}

pub fn simplify(f: &mut Function, view: &dyn View) -> Findings {
    let cfg = Cfg::new(f);
    let loops = Loops::new(f, &cfg);
    let order = cfg.dominator_order(f);
    if !loops.all.is_empty() {
        cycles::infer_params(f, view, &cfg);
    }
    let mut simplifier = Simplifier {
        known: Knowledge::default(),
        memory: Memory::default(),
        replacements: Replacements::default(),
        numbered: Map::with_capacity_and_hasher(f.nodes.len() / 4, Default::default()),
        arrivals: vec![Vec::new(); f.blocks.len()],
        incoming: Map::default(),
        threads: Vec::new(),
        findings: Findings::default(),
        block: Function::ENTRY,
        position: PositionId(0),
        kept: Vec::new(),
        f,
        view,
        cfg: &cfg,
        loops: &loops,
    };
    simplifier.walk(&order);
    let Simplifier { threads, mut findings, .. } = simplifier;
    findings.is_unsettled |= control::thread_jumps(f, threads);
    clean_up(f);
    findings
}

impl Simplifier<'_> {
    fn walk(&mut self, order: &[Block]) {
        // The blocks that dominate the current one, and what was known before each.
        let mut path = Vec::new();
        for &block in order {
            while let Some(&(above, mark)) = path.last()
                && !self.cfg.dominates(above, block)
            {
                self.known.forget(mark);
                path.pop();
            }
            let is_dominator_live =
                path.last().is_none_or(|&(above, _)| above == self.cfg.dominator(block));
            let mark = self.known.mark();
            self.block = block;
            if is_dominator_live && self.enter() {
                path.push((block, mark));
                self.visit_instructions();
                self.leave();
            }
        }
        self.settle_loop_params(order);
    }

    fn visit_instructions(&mut self) {
        let block = self.block;
        let mut instructions = core::mem::take(&mut self.f[block].instructions);
        for (index, &value) in instructions.iter().enumerate() {
            self.position = self.f[value].position;
            let rewrite = self.visit(value);
            let tried = match self.f[block].terminator {
                Terminator::Try(targets) if index + 1 == instructions.len() => Some(targets),
                _ => None,
            };
            match (rewrite, tried) {
                (Rewrite::Keep, None) => self.learn_from_completion(value),
                (Rewrite::Keep, Some(_)) | (Rewrite::Remove | Rewrite::Replace(_), None) => {}
                (Rewrite::Remove | Rewrite::Replace(_), Some([next, _])) => {
                    self.f[block].terminator = Terminator::Jump(next, Args::new());
                    self.findings.is_unsettled = true;
                }
                (Rewrite::Fail, Some([next, _])) => self.f[next] = BlockData::default(),
                (Rewrite::Fail, None) => {
                    self.f[block].terminator = Terminator::Unreachable;
                    break;
                }
            }
        }
        instructions.clear();
        self.f[block].instructions = core::mem::replace(&mut self.kept, instructions);
    }

    fn visit(&mut self, value: Value) -> Rewrite {
        for index in 0..self.f[value].args.len() {
            self.f[value].args[index] = self.resolve(self.f[value].args[index]);
        }
        let mut rewrite = self.rewrite(value);
        if let Rewrite::Keep = rewrite {
            rewrite = self.number(value);
        }
        match rewrite {
            Rewrite::Keep | Rewrite::Fail => self.kept.push(value),
            Rewrite::Replace(other) => self.replacements.set(value, other),
            Rewrite::Remove => {}
        }
        rewrite
    }

    fn rewrite(&mut self, value: Value) -> Rewrite {
        let Node { op, args, ty, .. } = &self.f[value];
        match (*op, &args[..], *ty) {
            (Op::Unary(op), &[operand], Some(ty)) => self.unary(op, operand, ty).into(),
            (Op::Binary(op), &[left, right], _) => self.binary(value, op, left, right).into(),
            (Op::Select(condition), &[left, right, yes, no], _) => {
                self.select(value, condition, [left, right], [yes, no]).into()
            }
            (Op::Java(JavaOp::Compare(nan)), &[left, right], _) => {
                self.three_way(nan, left, right).into()
            }
            (Op::Guard(assumption), &[receiver], _) => self.guard(assumption, receiver).into(),
            (Op::Load(_), ..) => self.load(value).into(),
            (Op::Store(_), ..) => self.store(value),
            (op, ..) if op.is_check() || op.is_pure() => self.test(value),
            _ => Rewrite::Keep,
        }
    }

    /// Looks for an equal instruction. If there is none, notes what this one shows.
    fn number(&mut self, value: Value) -> Rewrite {
        let Node { op, ty, .. } = self.f[value];
        let mut fact = self.infer(value);
        if op.is_pure()
            && let Some(constant) = self.constant_of(value, fact)
        {
            return Rewrite::Replace(constant);
        }
        // What a check proves is mostly kept as knowledge, but a class may give way to another.
        if op.is_pure() || op.is_check() && op != Op::NullCheck {
            let this = (value, self.block);
            let equal = self.numbered.entry((op, self.f[value].args.clone(), ty)).or_insert(this);
            // In the landing pad of a check, the check has failed.
            let holds_from = match self.f[equal.1].terminator {
                Terminator::Try([next, _])
                    if self.f[equal.1].instructions.last() == Some(&equal.0) =>
                {
                    next
                }
                _ => equal.1,
            };
            if *equal != this && self.cfg.dominates(holds_from, self.block) {
                return if ty.is_some() { Rewrite::Replace(equal.0) } else { Rewrite::Remove };
            }
            *equal = this;
        }
        if ty.is_some() {
            fact = self.f[value].fact.and(self.view, fact);
            self.known.define(value, fact);
            self.f[value].fact = fact;
        }
        if matches!(op, Op::Call(Callee::Method(_)) | Op::Java(JavaOp::Invoke(..))) {
            let facts = self.f[value].args.iter().map(|&arg| self.fact(arg)).collect();
            self.findings.arguments.insert(value, facts);
        }
        self.memory.run(self.f, value);
        Rewrite::Keep
    }

    /// What stands for the value here.
    fn resolve(&mut self, value: Value) -> Value {
        let value = self.replacements.get(value);
        if self.f[value].op.floats() {
            return value;
        }
        self.constant_of(value, self.fact(value)).unwrap_or(value)
    }

    fn constant_of(&mut self, value: Value, fact: Fact) -> Option<Value> {
        match (fact.single()?, self.f[value].ty?) {
            (0, Type::Reference) => Some(self.f.constant(Const::Null)),
            (number, ty) if ty.is_integer() => Some(self.integer(number, ty)),
            _ => None,
        }
    }

    /// An `Int` keeps the low half of `number`.
    fn integer(&mut self, number: i64, ty: Type) -> Value {
        self.f.constant(if ty == Type::Int {
            Const::Int(number as i32)
        } else {
            Const::Long(number)
        })
    }

    /// Adds a pure instruction before the current one.
    fn emit(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let value = self.f.add_node(op, args, Some(ty), self.position);
        self.visit(value);
        self.replacements.get(value)
    }

    /// The arguments of `value`, if it is this operation.
    fn operands(&self, value: Value, op: Binary) -> Option<(Value, Value)> {
        let node = &self.f[value];
        (node.op == Op::Binary(op)).then(|| (node.args[0], node.args[1]))
    }

    /// Likewise, if the right one is a constant.
    fn with_constant(&self, value: Value, op: Binary) -> Option<(Value, i64)> {
        let (left, right) = self.operands(value, op)?;
        Some((left, self.f.as_integer(right)?))
    }
}
