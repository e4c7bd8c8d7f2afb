//! Turns what varies in a trace into steps on lanes of one width.
//!
//! A lane that is narrower than its integer holds the low bits, which is all that a sum, a product or
//! a store needs. A comparison or a right shift needs the whole value, so its range must fit. An
//! `Int` in a wider lane is always extended by its sign.

use super::trace::{Item, Role, Trace};
use crate::ir::vector::{LaneOp, Reduction, Step, VectorLoop};
use crate::ir::*;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_runtime_core::Map;
use smallvec::SmallVec;

/// An argument of the vector loop, and what must be made of it first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Bits(Value),
    /// The count of this shift, on integers as wide as the lanes.
    Count(Value, Binary),
}

pub struct Translation {
    pub vector_loop: VectorLoop,
    /// The array and the index of each stream.
    pub places: Vec<[Value; 2]>,
    pub scalars: Vec<Scalar>,
}

/// How a value depends on the carried one: the operation that has combined it with others, if any
/// has, and the factor on it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Share(Option<Binary>, i32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    Signed,
    Unsigned,
}

struct Translator<'a> {
    f: &'a Function,
    trace: &'a Trace,
    bits: u32,
    out: Translation,
    steps: Map<Value, usize>,
    shares: Map<Value, Share>,
    /// A mask, and how it must be for the trips to go on, that no step has tested yet.
    go_on: Option<(usize, bool)>,
    has_stored: bool,
}

/// `lane` is the base-2 logarithm of a lane's bytes.
pub fn translate(f: &Function, trace: &Trace, lane: u32) -> Option<Translation> {
    let vector_loop = VectorLoop { lane, streams: Vec::new(), steps: Vec::new(), reduction: None };
    let mut t = Translator {
        f,
        trace,
        bits: 8 << lane,
        out: Translation { vector_loop, places: Vec::new(), scalars: Vec::new() },
        steps: Map::default(),
        shares: Map::default(),
        go_on: None,
        has_stored: false,
    };
    let is_varying = |value: Value| trace.role(value) == Role::Varying;
    let mut carried = trace.params.iter().zip(&trace.next).filter(|pair| is_varying(*pair.0));
    let first = carried.next();
    if let Some((&param, _)) = first {
        // Floating-point sums depend on their order.
        require(carried.next().is_none() && f.ty(param).is_integer() && t.fills_lane(param))?;
        let step = t.push(LaneOp::Carried, &[]);
        t.steps.insert(param, step);
        t.shares.insert(param, Share(None, 1));
    }
    for item in &trace.items {
        match *item {
            Item::Instruction { value, ref args } if is_varying(value) => {
                let step = t.instruction(value, args)?;
                t.steps.insert(value, step);
            }
            Item::Test { holds, of } if of.into_iter().any(is_varying) => {
                require(first.is_none() && !t.has_stored)?;
                t.test(holds, of)?;
            }
            _ => {}
        }
    }
    t.stop_if_failed();
    if let Some((&param, next)) = first {
        let Share(op, factor) = *t.shares.get(next)?;
        let (initial, next) = (t.scalar(Scalar::Bits(param)), t.steps[next]);
        t.out.vector_loop.reduction = Some(Reduction { op: op?, factor, initial, next });
    }
    sweep(&mut t.out.vector_loop);
    Some(t.out)
}

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

impl Translator<'_> {
    fn push(&mut self, op: LaneOp, args: &[usize]) -> usize {
        self.out.vector_loop.steps.push(Step { op, args: SmallVec::from_slice(args) });
        self.out.vector_loop.steps.len() - 1
    }

    fn scalar(&mut self, scalar: Scalar) -> usize {
        let scalars = &mut self.out.scalars;
        scalars.iter().position(|&known| known == scalar).unwrap_or_else(|| {
            scalars.push(scalar);
            scalars.len() - 1
        })
    }

    fn broadcast(&mut self, scalar: Scalar) -> usize {
        let op = LaneOp::Broadcast(self.scalar(scalar));
        let known = self.out.vector_loop.steps.iter().position(|step| step.op == op);
        known.unwrap_or_else(|| self.push(op, &[]))
    }

    fn lanes(&mut self, value: Value) -> Option<usize> {
        let ty = self.f.ty(value);
        require(ty.is_integer() || ty.is_float() && self.fills_lane(value))?;
        match self.trace.role(value) {
            Role::Fixed => Some(self.broadcast(Scalar::Bits(value))),
            Role::Varying => Some(self.steps[&value]),
            Role::Stepping(_) => None,
        }
    }

    fn apply(&mut self, op: LaneOp, args: &[Value]) -> Option<usize> {
        let args: Option<SmallVec<[usize; 3]>> = args.iter().map(|&arg| self.lanes(arg)).collect();
        Some(self.push(op, &args?))
    }

    fn fills_lane(&self, value: Value) -> bool {
        self.f.ty(value).bits() == self.bits
    }

    /// Whether the value's lanes, read in this way, hold the value itself.
    fn fits(&self, value: Value, reading: Reading) -> bool {
        let (Fact { low, high, .. }, span) = (self.f[value].fact, 1i128 << self.bits);
        let (low, high) = self.f.as_integer(value).map_or((low, high), |number| (number, number));
        let least = if reading == Reading::Signed { -span / 2 } else { 0 };
        least <= low.into() && i128::from(high) < least + span
    }

    /// Extends the low `bits` of each lane over the rest of it.
    fn extend(&mut self, step: usize, bits: u32, shift: Binary) -> usize {
        let Some(spare @ 1..) = self.bits.checked_sub(bits) else { return step };
        let raised = self.push(LaneOp::Shift(Binary::Shl, spare), &[step]);
        self.push(LaneOp::Shift(shift, spare), &[raised])
    }

    /// Makes the result of an operation that may overflow wrap as its type does.
    fn wrap(&mut self, step: usize, value: Value) -> usize {
        self.extend(step, self.f.ty(value).bits(), Binary::Shr)
    }

    fn instruction(&mut self, value: Value, args: &[Value]) -> Option<usize> {
        let op = self.f[value].op;
        if args.iter().any(|arg| self.shares.contains_key(arg)) {
            let share = self.share(op, args)?;
            self.shares.insert(value, share);
            if op == Op::Binary(Binary::Mul) {
                return self.apply(LaneOp::Scale, &args[..1]);
            }
        }
        match op {
            Op::Load(access) => {
                let stream = self.stream(access, args)?;
                Some(self.push(LaneOp::Load(stream), &[]))
            }
            Op::Store(access) => self.store(access, args),
            Op::Unary(op) => self.unary(value, op, args[0]),
            Op::Binary(op) if self.f.ty(value).is_float() => self.apply(LaneOp::Float(op), args),
            Op::Binary(op) if op.is_shift() => self.shift(value, op, args[0], args[1]),
            Op::Binary(op) => self.binary(value, op, args[0], args[1]),
            Op::Select(condition) => self.select(value, condition, args),
            _ => None,
        }
    }

    /// `None` unless every lane can keep a share of its own, for one operation to combine at the end.
    fn share(&self, op: Op, args: &[Value]) -> Option<Share> {
        let shares: SmallVec<[_; 4]> = args.iter().map(|arg| self.shares.get(arg)).collect();
        let combine = |Share(old, factor), new| {
            require(old.is_none_or(|old| old == new)).map(|()| Share(Some(new), factor))
        };
        match (op, &shares[..]) {
            (Op::Binary(Binary::Mul), [Some(Share(None, _)), None]) => {
                let Const::Int(factor) = self.f.as_const(args[1])? else { return None };
                Some(Share(Some(Binary::Add), factor))
            }
            (Op::Binary(Binary::Sub), &[Some(&share), None]) => combine(share, Binary::Add),
            (
                Op::Binary(op @ (Binary::Add | Binary::And | Binary::Or | Binary::Xor)),
                &[Some(&share), None] | &[None, Some(&share)],
            ) => combine(share, op),
            (Op::Select(_), &[None, None, Some(&yes), Some(&no)]) if yes.1 == no.1 => {
                no.0.map_or(Some(yes), |op| combine(yes, op))
            }
            (Op::Select(condition), &[Some(&share), None, ..] | &[None, Some(&share), ..]) => {
                combine(share, extremum(condition, args)?)
            }
            _ => None,
        }
    }

    fn stream(&mut self, access: Access, args: &[Value]) -> Option<usize> {
        require(8 * access.kind.size() <= self.bits)?;
        self.out.vector_loop.streams.push(access);
        self.out.places.push([args[0], args[1]]);
        Some(self.out.places.len() - 1)
    }

    fn store(&mut self, access: Access, args: &[Value]) -> Option<usize> {
        self.stop_if_failed();
        self.has_stored = true;
        let data = match &self.f[args[2]] {
            Node { op: Op::Unary(Unary::Narrow(kind)), args: whole, .. }
                if kind.size() >= access.kind.size() && self.steps.contains_key(&whole[0]) =>
            {
                whole[0]
            }
            _ => args[2],
        };
        let stream = self.stream(access, args)?;
        self.apply(LaneOp::Store(stream), &[data])
    }

    fn unary(&mut self, value: Value, op: Unary, arg: Value) -> Option<usize> {
        let (from, to, source) = (self.f.ty(arg), self.f.ty(value), self.lanes(arg)?);
        require(self.fills_lane(value) || !from.is_float() && !to.is_float())?;
        let lane_op = match (op, from.is_float(), to.is_float()) {
            (Unary::BitCast, ..) => return Some(source),
            (Unary::Narrow(kind), ..) => {
                let is_signed = matches!(kind, Kind::Byte | Kind::Short);
                let shift = if is_signed { Binary::Shr } else { Binary::Ushr };
                return Some(self.extend(source, 8 * kind.size(), shift));
            }
            (Unary::Convert, false, false) => return Some(self.wrap(source, value)),
            (Unary::Convert, true, true) => return None,
            (_, true, _) => LaneOp::FloatUnary(op),
            (Unary::Neg, ..) => LaneOp::IntegerUnary(op),
            (Unary::Abs | Unary::Convert, ..) if self.fits(arg, Reading::Signed) => {
                LaneOp::IntegerUnary(op)
            }
            _ => return None,
        };
        let step = self.push(lane_op, &[source]);
        Some(self.wrap(step, value))
    }

    fn binary(&mut self, value: Value, op: Binary, left: Value, right: Value) -> Option<usize> {
        match (op, self.f.as_integer(right)) {
            (Binary::And, Some(mask))
                if mask.trailing_ones() >= self.bits || self.load_unsigned(left, mask) =>
            {
                self.lanes(left)
            }
            (Binary::Xor, Some(-1)) => self.apply(LaneOp::Not, &[left]),
            (Binary::And | Binary::Or | Binary::Xor, _) => {
                self.apply(LaneOp::Integer(op), &[left, right])
            }
            (Binary::Add | Binary::Sub | Binary::Mul, _) => {
                let step = self.apply(LaneOp::Integer(op), &[left, right])?;
                Some(self.wrap(step, value))
            }
            _ => None,
        }
    }

    /// Makes a load do the masking that is its only use, if it can.
    fn load_unsigned(&mut self, load: Value, mask: i64) -> bool {
        let uses = self.trace.items.iter().flat_map(|item| match item {
            Item::Instruction { args, .. } => &args[..],
            Item::Test { of, .. } => of,
        });
        let is_sole = uses.filter(|&&used| used == load).count() == 1;
        let step = self.steps.get(&load).filter(|_| matches!(self.f[load].op, Op::Load(_)));
        let VectorLoop { steps, streams, .. } = &mut self.out.vector_loop;
        let Some(LaneOp::Load(stream)) = step.map(|&step| steps[step].op) else { return false };
        streams[stream].kind = match (streams[stream].kind, mask) {
            (Kind::Byte, 0xff) if is_sole => Kind::Boolean,
            (Kind::Short, 0xffff) if is_sole => Kind::Char,
            _ => return false,
        };
        true
    }

    fn shift(&mut self, value: Value, op: Binary, left: Value, count: Value) -> Option<usize> {
        require(op != Binary::RotateRight)?;
        let source = self.lanes(left)?;
        let Some(count) = self.f.as_integer(count) else {
            require(self.trace.role(count) == Role::Fixed && self.fills_lane(value))?;
            let count = self.broadcast(Scalar::Count(count, op));
            return Some(self.push(LaneOp::Integer(op), &[source, count]));
        };
        let count = count as u32 % self.f.ty(value).bits();
        require((1..self.bits).contains(&count))?;
        let lane_op = match op {
            _ if op == Binary::Shl || self.fills_lane(value) => op,
            _ if self.fits(left, Reading::Unsigned) => Binary::Ushr,
            Binary::Shr if self.fits(left, Reading::Signed) => op,
            _ => return None,
        };
        let step = self.push(LaneOp::Shift(lane_op, count), &[source]);
        Some(if op == Binary::Shl { self.wrap(step, value) } else { step })
    }

    fn select(&mut self, value: Value, condition: Condition, args: &[Value]) -> Option<usize> {
        let &[left, right, yes, no] = args else { return None };
        let is_signed = |value| self.f.ty(value).is_integer() && self.fits(value, Reading::Signed);
        if is_signed(left) && is_signed(right) {
            if let Some(op) = extremum(condition, args).filter(|_| self.bits < 64) {
                return self.apply(LaneOp::Integer(op), &[left, right]);
            }
            let negates = self.f[yes].op == Op::Unary(Unary::Neg) && self.f[yes].args[0] == left;
            if condition == Condition::Lt
                && self.f.as_integer(right) == Some(0)
                && negates
                && no == left
            {
                return self.unary(value, Unary::Abs, left);
            }
        }
        let (mask, is_set) = self.compare(condition, [left, right])?;
        let (yes, no) = (self.lanes(yes)?, self.lanes(no)?);
        Some(self.push(LaneOp::Choose, &if is_set { [mask, yes, no] } else { [mask, no, yes] }))
    }

    /// A mask, and whether the condition holds where it is set or where it is clear.
    fn compare(&mut self, condition: Condition, mut of: [Value; 2]) -> Option<(usize, bool)> {
        use Condition::*;
        let (ty, is_set) =
            (self.f.ty(of[0]), !matches!(condition, Ne | NotLt | NotLe | NotGt | NotGe));
        let mut test = if is_set { condition } else { condition.negated(ty.is_float()) };
        if matches!(test, Lt | Le | Below | BelowOrEqual) {
            (test, of) = (test.swapped(), [of[1], of[0]]);
        }
        let both_fit = |reading| of.iter().all(|&value| self.fits(value, reading));
        let op = match test {
            _ if ty.is_float() => LaneOp::FloatCompare(test),
            // Extending by the sign keeps the unsigned order too.
            _ if both_fit(Reading::Signed) => LaneOp::Compare(test),
            _ if !both_fit(Reading::Unsigned) => return None,
            Gt => LaneOp::Compare(Above),
            Ge => LaneOp::Compare(AboveOrEqual),
            _ => LaneOp::Compare(test),
        };
        Some((self.apply(op, &of)?, is_set))
    }

    fn test(&mut self, holds: Condition, of: [Value; 2]) -> Option<()> {
        let new = self.compare(holds, of)?;
        self.go_on = Some(self.go_on.map_or(new, |old| {
            let mut when_set = |(mask, is_set)| match is_set {
                true => mask,
                false => self.push(LaneOp::Not, &[mask]),
            };
            let masks = [when_set(old), when_set(new)];
            (self.push(LaneOp::Integer(Binary::And), &masks), true)
        }));
        Some(())
    }

    fn stop_if_failed(&mut self) {
        if let Some((mask, is_set)) = self.go_on.take() {
            self.push(LaneOp::GoOnWhile { is_set }, &[mask]);
        }
    }
}

/// `Min` or `Max`, if that is what a select with these arguments gives.
fn extremum(condition: Condition, args: &[Value]) -> Option<Binary> {
    let takes_less = match condition {
        Condition::Lt | Condition::Le => true,
        Condition::Gt | Condition::Ge => false,
        _ => return None,
    };
    let is_straight = args[..2] == args[2..];
    require(is_straight || [args[1], args[0]] == args[2..])?;
    Some(if takes_less == is_straight { Binary::Min } else { Binary::Max })
}

/// Removes the steps that nothing uses. Loads stay, since each stream has its step.
fn sweep(vector_loop: &mut VectorLoop) {
    use LaneOp::*;
    let VectorLoop { steps, reduction, .. } = vector_loop;
    let mut is_used = vec![false; steps.len()];
    reduction.inspect(|reduction| is_used[reduction.next] = true);
    for (index, step) in steps.iter().enumerate().rev() {
        is_used[index] |= matches!(step.op, Load(_) | Store(_) | GoOnWhile { .. });
        let stays = is_used[index];
        step.args.iter().for_each(|&arg| is_used[arg] |= stays);
    }
    let renumber = |index: &mut usize| *index = is_used[..*index].iter().filter(|&&it| it).count();
    steps.iter_mut().flat_map(|step| &mut step.args).for_each(renumber);
    reduction.iter_mut().for_each(|reduction| renumber(&mut reduction.next));
    let mut stays = is_used.iter();
    steps.retain(|_| stays.next() == Some(&true));
}
