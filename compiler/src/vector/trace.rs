//! One trip of a loop as a straight line, and how each of its values moves from trip to trip.
//!
//! A check, or a branch out of the loop, becomes a test that must hold. A branch whose arms only
//! compute becomes selects, which are in no block.

use crate::ir::*;
use alloc::vec::Vec;
use ibrik_runtime_core::Map;

/// Longer loops do not fit the vector registers anyway.
const MAX_ITEMS: usize = 96;
/// Larger steps are not worth reasoning about, and so no product of them overflows.
const MAX_STEP: i64 = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The same on every trip.
    Fixed,
    /// An `Int` to which each trip adds this.
    Stepping(i64),
    /// It depends on an element that the trip loads, or on what the trips accumulate.
    Varying,
}

pub enum Item {
    Instruction { value: Value, args: Args },
    Test { holds: Condition, of: [Value; 2] },
}

pub struct Trace {
    pub items: Vec<Item>,
    /// The header's parameters, and what the trip passes for them.
    pub params: Vec<Value>,
    pub next: Args,
    pub poll: Option<Value>,
    roles: Map<Value, Role>,
    /// What the line passes for the parameters of the blocks on it.
    passed: Map<Value, Value>,
}

impl Trace {
    /// `None` unless the loop is such a line, and all of its values have a role.
    pub fn new(f: &mut Function, found: &Loop) -> Option<Trace> {
        let mut trace = Trace {
            items: Vec::new(),
            params: f[found.header].params.clone(),
            next: Args::new(),
            poll: None,
            roles: Map::default(),
            passed: Map::default(),
        };
        trace.follow(f, found)?;
        trace.find_counters(f);
        for index in 0..trace.items.len() {
            if let Item::Instruction { value, ref args } = trace.items[index] {
                trace.roles.insert(value, trace.classify(f, f[value].op, args)?);
            }
        }
        Some(trace)
    }

    pub fn role(&self, value: Value) -> Role {
        self.roles.get(&value).copied().unwrap_or(Role::Fixed)
    }

    /// The loads and stores, in their order, each with its arguments.
    pub fn accesses<'a>(
        &'a self,
        f: &'a Function,
    ) -> impl Iterator<Item = (Value, Access, &'a [Value])> + Clone {
        self.items.iter().filter_map(|item| match item {
            Item::Instruction { value, args } => match f[*value].op {
                Op::Load(access) | Op::Store(access) => Some((*value, access, &args[..])),
                _ => None,
            },
            Item::Test { .. } => None,
        })
    }

    fn follow(&mut self, f: &mut Function, found: &Loop) -> Option<()> {
        let mut block = found.header;
        // Each turn passes a block, so a cycle that avoids the header runs out of turns.
        for _ in &found.blocks {
            for value in f[block].instructions.clone() {
                self.instruction(f, value)?;
            }
            let (to, args) = match f[block].terminator {
                Terminator::Try([next, _]) => (next, Args::new()),
                Terminator::Branch(condition, operands, [yes, no]) => {
                    let of = operands.map(|operand| self.resolve(operand));
                    let (holds, to) = match [yes, no].map(|to| found.blocks.contains(&to)) {
                        [true, false] => (Some(condition), yes),
                        [false, true] => (Some(condition.negated(f.ty(of[0]).is_float())), no),
                        _ => (None, block),
                    };
                    self.items.extend(holds.map(|holds| Item::Test { holds, of }));
                    if holds.is_some() { (to, Args::new()) } else { self.converge(f, block)? }
                }
                _ => self.converge(f, block)?,
            };
            if to == found.header {
                self.next = args;
                return Some(());
            }
            self.passed.extend(f[to].params.iter().copied().zip(args));
            block = found.blocks.contains(&to).then_some(to)?;
        }
        None
    }

    /// The block to which every way on from this one jumps, and the arguments that it gets.
    fn converge(&mut self, f: &mut Function, block: Block) -> Option<(Block, Args)> {
        let (condition, operands, arms) = match f[block].terminator {
            Terminator::Jump(to, ref args) => return Some((to, self.resolve_all(args))),
            Terminator::Branch(condition, operands, arms) => (condition, operands, arms),
            _ => return None,
        };
        let [yes, no] = arms.map(|arm| {
            for value in f[arm].instructions.clone() {
                is_harmless(f, value).then(|| self.instruction(f, value))??;
            }
            self.converge(f, arm)
        });
        let ((merge, yes), (_, no)) = yes.zip(no).filter(|(yes, no)| yes.0 == no.0)?;
        let [left, right] = operands.map(|operand| self.resolve(operand));
        let choose = |(yes, no)| {
            if yes == no {
                return yes;
            }
            let args = Args::from([left, right, yes, no]);
            let value = f.add_node(Op::Select(condition), &args, f[yes].ty, PositionId(0));
            self.items.push(Item::Instruction { value, args });
            value
        };
        Some((merge, yes.into_iter().zip(no).map(choose).collect()))
    }

    fn instruction(&mut self, f: &mut Function, value: Value) -> Option<()> {
        let args = self.resolve_all(&f[value].args);
        let item = match f[value].op {
            Op::Poll => {
                self.poll = Some(value);
                return Some(());
            }
            Op::BoundsCheck => Item::Test { holds: Condition::Below, of: [args[0], args[1]] },
            Op::NullCheck | Op::ZeroCheck => {
                let zero = f.constant(Const::zero(f.ty(args[0])));
                Item::Test { holds: Condition::Ne, of: [args[0], zero] }
            }
            Op::Load(access) | Op::Store(access) if access.order != MemoryOrder::Plain => {
                return None;
            }
            Op::Load(_) | Op::Store(_) | Op::Unary(_) | Op::Binary(_) | Op::Select(_) => {
                Item::Instruction { value, args }
            }
            _ => return None,
        };
        self.items.push(item);
        (self.items.len() <= MAX_ITEMS).then_some(())
    }

    fn resolve(&self, value: Value) -> Value {
        self.passed.get(&value).copied().unwrap_or(value)
    }

    fn resolve_all(&self, values: &[Value]) -> Args {
        values.iter().map(|&value| self.resolve(value)).collect()
    }

    fn find_counters(&mut self, f: &Function) {
        for (&param, &next) in self.params.iter().zip(&self.next) {
            let step = match (f[next].op, &f[next].args[..]) {
                (Op::Binary(Binary::Add), &[left, right]) if left == param => f.as_integer(right),
                _ => None,
            };
            let step = step.filter(|step| f.ty(param) == Type::Int && step.abs() <= MAX_STEP);
            self.roles.insert(param, step.map_or(Role::Varying, Role::Stepping));
        }
    }

    fn classify(&self, f: &Function, op: Op, args: &[Value]) -> Option<Role> {
        let has = |role: fn(Role) -> bool| args.iter().any(|&arg| role(self.role(arg)));
        let steps = has(|role| matches!(role, Role::Stepping(_)));
        let varies = has(|role| role == Role::Varying);
        match op {
            Op::Load(_) if !steps && !varies => Some(Role::Fixed),
            Op::Load(access) | Op::Store(access) => {
                let Role::Stepping(step) = self.role(*args.get(1)?) else { return None };
                let is_stream = access.kind != Kind::Reference
                    && self.role(args[0]) == Role::Fixed
                    && step << access.shift? == i64::from(access.kind.size());
                is_stream.then_some(Role::Varying)
            }
            _ if varies => Some(Role::Varying),
            _ if !steps => Some(Role::Fixed),
            Op::Binary(op) => {
                let [left, right] = [args[0], args[1]].map(|arg| match self.role(arg) {
                    Role::Stepping(step) => step,
                    _ => 0,
                });
                let step = match op {
                    _ if f.ty(args[0]) != Type::Int => return None,
                    Binary::Add => left + right,
                    Binary::Sub => left - right,
                    Binary::Mul => left * f.as_integer(args[1])?,
                    Binary::Shl => left << (f.as_integer(args[1])? & 31),
                    _ => return None,
                };
                (step.abs() <= MAX_STEP).then_some(Role::Stepping(step))
            }
            _ => None,
        }
    }
}

/// Whether it may run on a trip that would have branched around it.
fn is_harmless(f: &Function, value: Value) -> bool {
    match f[value].op {
        Op::Binary(Binary::Div | Binary::Rem) => f.ty(value).is_float(),
        op => matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Select(_)),
    }
}
