//! Binds dispatched calls, and replaces calls with the bodies of their callees.
//!
//! A callee is translated and simplified on its own first, so what is weighed is the code that is
//! really left of it. Each round inlines one level: what the simplifier then learns, such as the
//! class of a lambda, serves the next.

use super::binding::bind_calls;
use super::simplify::{Findings, simplify};
use super::speculate::speculate;
use super::{Heat, clean_up, estimate, tidy_translation};
use crate::backend::output::Position;
use crate::front::translate;
use crate::ir::*;
use crate::profile::chain;
use crate::view::{MethodInfo, MethodTraits, View};
use crate::{CompileError, Options};
use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_runtime_core::{Map, MethodId, Set};

/// A body of this size costs no more than its call.
pub const TRIVIAL: u32 = 7;
/// The largest method that is inlined into itself.
const RECURSIVE: u32 = 56;
/// How much a method may grow by bodies that are not trivial. Small ones have a budget of their own,
/// since later rounds find them inside the large.
const PROFILED_BUDGET: Budget = Budget { large: 2400, small: 1500 };
const APPLICATION_BUDGET: Budget = Budget { large: 1500, small: 1500 };
/// Much of the library that is guessed to be hot is not.
const PLATFORM_BUDGET: Budget = Budget { large: 500, small: 400 };
const COOL_BUDGET: Budget = Budget { large: 60, small: 50 };
const THRIFTY_BUDGET: Budget = Budget { large: 150, small: 80 };
const SMALL: u32 = 24;
/// No body is smaller than its bytecode divided by this, often enough to skip looking.
const BYTES_PER_INSTRUCTION: u32 = 5;
/// How deep inlined frames nest, and how deep bodies are prepared for one another.
const MAX_DEPTH: usize = 16;
const MAX_PROFILED_DEPTH: usize = 32;
const MAX_PREPARING: usize = 4;
/// A call is lost in the work of a callee that makes this many calls and branches each time.
const LONG_RUNNING: u64 = 60;
/// The largest body that is copied so as to be compiled for what it does here alone.
const SPECIALIZED: u32 = 250;

type Callers = Vec<(MethodId, u32)>;

struct Budget {
    large: u32,
    small: u32,
}

/// A callee, ready to be copied.
pub struct Body {
    function: Function,
    pub size: u32,
    has_loop: bool,
}

pub struct Inliner<'a> {
    pub view: &'a dyn View,
    options: &'a Options,
    /// By method, and by the calls that choose its part of the profile.
    bodies: Map<(MethodId, Option<Callers>), Rc<Body>>,
    preparing: Vec<MethodId>,
    /// The instructions whose profile has been acted on.
    pub speculated: Set<PositionId>,
    pub heat: Heat,
    budget: Budget,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    /// Only what must be inlined.
    Required,
    Trivial,
    Full,
}

struct Candidate {
    block: Block,
    index: usize,
    body: Rc<Body>,
    /// What is saved for each instruction that is added.
    worth: f32,
    /// It costs nothing, or the budget has paid for it.
    is_chosen: bool,
}

impl<'a> Inliner<'a> {
    pub fn new(
        view: &'a dyn View,
        options: &'a Options,
        traits: MethodTraits,
        heat: Heat,
    ) -> Inliner<'a> {
        let budget = match heat {
            Heat::Frugal | Heat::Cool => COOL_BUDGET,
            Heat::Thrifty => THRIFTY_BUDGET,
            Heat::Hot if traits.contains(MethodTraits::PLATFORM) => PLATFORM_BUDGET,
            Heat::InLoops | Heat::Hot => APPLICATION_BUDGET,
            Heat::Profiled => PROFILED_BUDGET,
        };
        let (bodies, preparing, speculated) = Default::default();
        Inliner { view, options, bodies, preparing, speculated, heat, budget }
    }

    /// Makes room for this many more small bodies.
    pub fn allow(&mut self, bodies: u32) {
        self.budget.small += bodies * SMALL;
    }

    /// Returns whether anything changed. Then the function needs a clean-up.
    pub fn round(
        &mut self,
        f: &mut Function,
        findings: &mut Findings,
        appetite: Appetite,
    ) -> Result<bool, CompileError> {
        let is_call = |op| matches!(op, Op::Call(Callee::Method(_)) | Op::Java(JavaOp::Invoke(..)));
        let speculates = appetite == Appetite::Full && self.heat == Heat::Profiled;
        if !speculates && !f.sites().any(|(.., value)| is_call(f[value].op)) {
            return Ok(false);
        }
        estimate(f, self.view);
        let mut has_bound =
            appetite != Appetite::Required && bind_calls(f, self, findings, appetite)?;
        if has_bound {
            estimate(f, self.view);
        }
        if speculates && speculate(f, self, findings)? {
            estimate(f, self.view);
            has_bound = true;
        }
        let mut candidates = Vec::new();
        for (block, index, call) in f.sites() {
            if let Op::Call(Callee::Method(callee)) = f[call].op {
                let facts = findings.arguments.get(&call).map_or(&[][..], |facts| facts);
                candidates.extend(self.consider(
                    f,
                    (block, index, call),
                    callee,
                    facts,
                    appetite,
                )?);
            }
        }
        let mut by_worth: Vec<&mut Candidate> =
            candidates.iter_mut().filter(|c| !c.is_chosen).collect();
        by_worth.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        for candidate in by_worth {
            let Budget { large, small } = &mut self.budget;
            let size = candidate.body.size;
            let budget = if size <= SMALL && size <= *small { small } else { large };
            if let Some(rest) = budget.checked_sub(size) {
                (*budget, candidate.is_chosen) = (rest, true);
            }
        }
        candidates.retain(|candidate| candidate.is_chosen);
        for candidate in candidates.iter().rev() {
            splice(f, candidate.block, candidate.index, &candidate.body.function);
        }
        Ok(has_bound || !candidates.is_empty())
    }

    fn consider(
        &mut self,
        f: &Function,
        (block, index, call): (Block, usize, Value),
        callee: MethodId,
        facts: &[Fact],
        appetite: Appetite,
    ) -> Result<Option<Candidate>, CompileError> {
        let info = self.view.method(callee);
        let frames = || f.frames(f[call].position);
        // A method goes into itself once: that halves its calls, and spares those that end the recursion.
        let recursions = frames().filter(|frame| frame.method == callee).count();
        let may_recur = appetite == Appetite::Full && self.heat >= Heat::Hot;
        let max_depth = if self.heat == Heat::Profiled { MAX_PROFILED_DEPTH } else { MAX_DEPTH };
        if recursions > may_recur.into() || info.parameters.len() != f[call].args.len() {
            return Ok(None);
        }
        let is_required = info.traits.contains(MethodTraits::ALWAYS_INLINE);
        let limit = match appetite {
            _ if is_required => u32::MAX,
            _ if f[block].is_cold || frames().count() >= max_depth => return Ok(None),
            Appetite::Required => return Ok(None),
            Appetite::Trivial => TRIVIAL,
            Appetite::Full if recursions > 0 => RECURSIVE,
            Appetite::Full => self.limit(f, &f[block], (call, callee), &info, facts),
        };
        let Some(body) = self.body(f, call, callee, limit)? else { return Ok(None) };
        // A loop dwarfs the cost of the call, so its body gains less from being here.
        let size = if body.has_loop && !is_required { body.size * 3 / 2 } else { body.size };
        let worth = f[block].frequency / size.max(1) as f32;
        let is_chosen = is_required || size <= TRIVIAL;
        Ok((size <= limit).then_some(Candidate { block, index, body, worth, is_chosen }))
    }

    /// The largest body that is worth inlining at a call.
    fn limit(
        &self,
        f: &Function,
        block: &BlockData,
        (call, callee): (Value, MethodId),
        info: &MethodInfo,
        facts: &[Fact],
    ) -> u32 {
        // If this is the only call, the method itself is left out of the image.
        let is_only_call =
            info.callers == 1 && f.positions[f[call].position.index()].caller.is_none();
        match self.heat {
            Heat::Frugal | Heat::Thrifty if is_only_call => return COOL_BUDGET.large,
            Heat::Thrifty if block.loop_depth > 0 => return 32,
            Heat::Thrifty if info.traits.contains(MethodTraits::HOT) => return 12,
            Heat::Frugal | Heat::Thrifty => return 3 + f[call].args.len() as u32,
            _ => {}
        }
        let is_hot = self.heat.reaches(block);
        let profiled = self.profiled_limit(f, block, call, callee);
        let base = profiled.unwrap_or(match (is_hot, block.frequency) {
            (true, 2.5..) => 90,
            (true, 0.2..) => 45,
            (true, 0.03..) => 20,
            (false, 2.5..) => 20,
            (false, 0.4..) => 10,
            _ => TRIVIAL,
        });
        // Arguments that are constant, new or of an unexpectedly exact class let the body shrink.
        let is_telling = |((&arg, fact), declared): ((&Value, &Fact), &crate::view::ValueType)| {
            let declared = || Fact::declared(self.view, *declared);
            f[arg].op.floats() || f[arg].op.is_allocation() || fact.is_exact && !declared().is_exact
        };
        let telling =
            f[call].args.iter().zip(facts).zip(info.parameters).filter(|&a| is_telling(a)).count();
        let limit = base + base * telling.min(3) as u32 / 2;
        if is_only_call && is_hot && profiled.is_none() { 3 * limit } else { limit }
    }

    fn profiled_limit(
        &self,
        f: &Function,
        block: &BlockData,
        call: Value,
        callee: MethodId,
    ) -> Option<u32> {
        let context = f.context.as_ref().filter(|_| self.heat == Heat::Profiled)?;
        let heat = block.frequency * context.heat;
        let profile = self.view.profile(&chain(f, f[call].position)?, callee).unwrap_or_default();
        let is_long = profile.work / LONG_RUNNING > profile.calls;
        // Compiled on its own, it would have to serve callers that it does other things for.
        let is_shared = profile.work < profile.work_everywhere / 10 * 9;
        // What sets up a new object for a hot loop runs seldom, but tells the loop its fields.
        let is_hot = |&block: &Block| f[block].frequency * context.heat >= 16.0;
        let sets_up_a_loop = || {
            f[call].args.first().is_some_and(|&receiver| f[receiver].op.is_allocation())
                && f.layout.iter().any(is_hot)
        };
        Some(match heat {
            _ if is_long && is_shared && profile.work / 500 > profile.hot_count => SPECIALIZED,
            _ if block.frequency < 0.01 => TRIVIAL,
            1.0.. if is_long || block.frequency < 0.1 => 40,
            16.0.. => 160,
            1.0.. => 70,
            _ if sets_up_a_loop() => 45,
            0.1.. => 20,
            _ => TRIVIAL,
        })
    }

    /// The body of a method, unless it is not to be inlined or is plainly larger than `limit`.
    pub fn body(
        &mut self,
        f: &Function,
        call: Value,
        method: MethodId,
        limit: u32,
    ) -> Result<Option<Rc<Body>>, CompileError> {
        let callers = (self.heat == Heat::Profiled).then(|| chain(f, f[call].position)).flatten();
        let key = (method, callers);
        if self.bodies.contains_key(&key) || self.preparing.contains(&method) {
            return Ok(self.bodies.get(&key).cloned());
        }
        let info = self.view.method(method);
        let is_required = info.traits.contains(MethodTraits::ALWAYS_INLINE);
        let unwanted =
            MethodTraits::NEVER_INLINE | MethodTraits::COLD | MethodTraits::NEVER_RETURNS;
        let Some(code) = info.code else { return Ok(None) };
        if !is_required
            && (info.traits.intersects(unwanted)
                || code.bytes.len() as u32 / BYTES_PER_INSTRUCTION > limit
                || self.preparing.len() >= MAX_PREPARING)
        {
            return Ok(None);
        }
        let mut function = translate(self.view, self.options.isa, method, key.1.as_deref())?;
        tidy_translation(&mut function);
        self.preparing.push(method);
        let mut findings = simplify(&mut function, self.view);
        if self.round(&mut function, &mut findings, Appetite::Trivial)? || findings.is_unsettled {
            clean_up(&mut function);
            simplify(&mut function, self.view);
        }
        self.preparing.pop();
        let has_loop = !estimate(&mut function, self.view).1.all.is_empty();
        let body =
            Rc::new(Body { size: size_of_blocks(&function, &function.layout), function, has_loop });
        self.bodies.insert(key, body.clone());
        Ok(Some(body))
    }
}

/// Roughly how many machine instructions the blocks take. Cold code counts a quarter.
pub fn size_of_blocks(f: &Function, blocks: &[Block]) -> u32 {
    let cost = |&value: &Value| match f[value].op {
        Op::NullCheck | Op::Caught | Op::Java(JavaOp::Seldom) => 0,
        Op::BoundsCheck | Op::Select(_) => 2,
        Op::Call(_) | Op::Java(JavaOp::Invoke(..)) => 2 + f[value].args.len() as u32 / 2,
        Op::Java(JavaOp::MonitorEnter | JavaOp::MonitorExit) => 8,
        Op::NewObject { .. } | Op::NewArray { .. } | Op::Java(JavaOp::Box(_)) => 7,
        Op::Java(_) => 4,
        _ => 1,
    };
    let quarters = blocks.iter().map(|&block| {
        let data = &f[block];
        let ending = match &data.terminator {
            Terminator::Branch(..) => 2,
            Terminator::Switch { targets, .. } => 3 + targets.len() as u32,
            _ => 0,
        };
        (data.instructions.iter().map(cost).sum::<u32>() + ending)
            * if data.is_cold { 1 } else { 4 }
    });
    quarters.sum::<u32>() / 4
}

/// Puts a copy of `body` in the place of a call.
fn splice(f: &mut Function, block: Block, index: usize, body: &Function) {
    let call = f[block].instructions[index];
    let mut values = vec![None; body.nodes.len()];
    for (param, &arg) in body[Function::ENTRY].params.iter().zip(&f[call].args) {
        values[param.index()] = Some(arg);
    }
    let (mut b, next) = Builder::replacing(f, block, index);
    let (site, handler, first_position) = (b.position.0, b.handler, b.f.positions.len() as u32);
    b.f.positions.extend(body.positions.iter().map(|position| Position {
        caller: Some(position.caller.map_or(site, |caller| first_position + caller)),
        ..*position
    }));
    b.f.calls.inlined += 1 + body.calls.inlined;

    let mut blocks = vec![block; body.blocks.len()];
    for original in &body.layout[1..] {
        let copy = b.f.add_block();
        (blocks[original.index()], b.f[copy].odds) = (copy, body[*original].odds);
    }
    // In reverse postorder every definition comes before its uses.
    let mut copy = |f: &mut Function, value: Value| {
        if let Some(copy) = values[value.index()] {
            return copy;
        }
        let copy = match body[value].op {
            Op::Const(constant) => f.constant(constant),
            Op::Thread => f.thread(),
            _ => {
                let position = PositionId(first_position + body[value].position.0);
                f.nodes.push(Node { position, ..body[value].clone() });
                Value(f.nodes.len() as u32 - 1)
            }
        };
        *values[value.index()].insert(copy)
    };
    for &original in &body.layout {
        b.block = blocks[original.index()];
        if original != Function::ENTRY {
            b.f[b.block].params =
                body[original].params.iter().map(|&param| copy(b.f, param)).collect();
        }
        for (index, &value) in body[original].instructions.iter().enumerate() {
            let instruction = copy(b.f, value);
            b.f[instruction].args = body[value].args.iter().map(|&arg| copy(b.f, arg)).collect();
            b.handler = handler.filter(|_| !body.has_landing_pad(original, index));
            b.append(instruction);
        }
        let mut terminator = body[original].terminator.clone();
        terminator.args_mut().iter_mut().for_each(|arg| *arg = copy(b.f, *arg));
        terminator.successors_mut().iter_mut().for_each(|to| *to = blocks[to.index()]);
        match terminator {
            Terminator::Return(result) => b.jump(next, result.as_slice()),
            other => b.end(other),
        }
    }
}
