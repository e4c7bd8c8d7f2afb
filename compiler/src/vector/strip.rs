//! The code around a vector loop: it proves that a strip of trips can run at once, and runs it.

use super::lanes::{Scalar, Translation};
use super::trace::{Item, Role, Trace};
use super::{MIN_TRIPS, Plan};
use crate::ir::vector::MAX_VECTORS;
use crate::ir::*;
use alloc::vec::Vec;
use ibrik_runtime_core::Map;

/// A test between a value that steps and one that is fixed, which fails once they meet.
struct Limit {
    /// The greater and the less.
    ends: [Value; 2],
    /// The base-2 logarithm of how much closer each trip brings them.
    pace: u32,
    may_be_equal: bool,
}

impl Limit {
    fn of(trace: &Trace, holds: Condition, [left, right]: [Value; 2]) -> Option<Limit> {
        use Condition::*;
        let (holds, moving, step, bound) = match (trace.role(left), trace.role(right)) {
            (Role::Stepping(step), Role::Fixed) => (holds, left, step, right),
            (Role::Fixed, Role::Stepping(step)) => (holds.swapped(), right, step, left),
            _ => return None,
        };
        let ends = match (holds, step.signum()) {
            (Lt | Le | Below | BelowOrEqual | Ne, 1) => [bound, moving],
            (Gt | Ge | Above | AboveOrEqual | Ne, -1) => [moving, bound],
            _ => return None,
        };
        let may_be_equal = matches!(holds, Le | BelowOrEqual | Ge | AboveOrEqual);
        let pace = step.unsigned_abs().is_power_of_two().then(|| step.trailing_zeros())?;
        Some(Limit { ends, pace, may_be_equal })
    }
}

/// Whether the loop has a limit, and all that [`build`] must prove can be tested.
pub fn can_guard(f: &Function, trace: &Trace) -> bool {
    let steps = |value: Value| matches!(trace.role(value), Role::Stepping(_));
    let mut limits = trace.items.iter().filter_map(|item| match *item {
        Item::Test { holds, of } if of.into_iter().any(steps) => Some(Limit::of(trace, holds, of)),
        _ => None,
    });
    let accesses = trace.accesses(f);
    let mut stores = accesses.clone().filter(|&(value, ..)| f[value].ty.is_none());
    limits.next().is_some_and(|first| first.is_some() && limits.all(|limit| limit.is_some()))
        && stores.all(|(_, store, place)| {
            accesses.clone().all(|(value, load, from)| {
                let is_fixed = trace.role(value) == Role::Fixed;
                let is_apart = f.ty(from[0]) == Type::Reference && from[0] != place[0];
                !is_fixed || !may_alias(store, load) || is_apart
            })
        })
}

fn may_alias(a: Access, b: Access) -> bool {
    match (a.alias, b.alias) {
        (Alias::Immutable, _) | (_, Alias::Immutable) => false,
        (Alias::Any, _) | (_, Alias::Any) => true,
        // One instruction serves arrays of bytes and of booleans.
        (Alias::Element(a), Alias::Element(b)) => a == b || a.size() + b.size() == 2,
        _ => false,
    }
}

struct Strip<'a> {
    b: Builder<'a>,
    trace: &'a Trace,
    /// The values of the strip's first trip.
    copies: Map<Value, Value>,
    start: Args,
    /// The way into the scalar loop.
    scalar: Block,
}

/// `entry` is the block that jumps into the loop.
pub fn build(f: &mut Function, entry: Block, header: Block, plan: Plan) {
    let Plan { trace, translation, strip: most } = plan;
    let [before, top, scalar] = [(); 3].map(|()| f.add_block());
    let [entering, start, leaving] = [before, top, scalar].map(|block| {
        let like = |&model: &Value| {
            let param = f.add_param(block, f.ty(model));
            f[param].fact = f[model].fact;
            param
        };
        trace.params.iter().map(like).collect::<Args>()
    });
    f[entry].terminator.successors_mut()[0] = before;
    f[before].terminator = Terminator::Jump(top, entering);
    f[scalar].terminator = Terminator::Jump(header, leaving);
    let position = trace.poll.map_or(PositionId(0), |poll| f[poll].position);
    let mut strip = Strip {
        b: Builder::at_end(f, top, position),
        trace: &trace,
        copies: trace.params.iter().copied().zip(start.iter().copied()).collect(),
        start,
        scalar,
    };
    let lanes = translation.vector_loop.lanes();
    let room = strip.first_trip();
    strip.rule_out_overlaps(lanes * MAX_VECTORS);
    let most = strip.b.int(most as i32);
    let capped = strip.b.select(Condition::Below, [room, most], [room, most]);
    let trips = strip.b.binary_int(Binary::And, capped, -(lanes as i32));
    let (done, next) = strip.run(translation, trips);
    strip.b.jump_if(Condition::Ne, [done, most], scalar, &next);
    strip.b.effect(Op::Java(JavaOp::Seldom), &[]);
    strip.b.effect(Op::Poll, &[]);
    strip.b.jump(top, &next);
}

impl Strip<'_> {
    fn copy_of(&self, value: Value) -> Value {
        self.copies.get(&value).copied().unwrap_or(value)
    }

    fn give_up_if(&mut self, condition: Condition, operands: [Value; 2]) {
        self.b.jump_if(condition, operands, self.scalar, &self.start);
    }

    /// Makes the first trip, but for what varies. Returns how many trips pass every limit.
    fn first_trip(&mut self) -> Value {
        let (trace, few) = (self.trace, self.b.int(MIN_TRIPS));
        let (mut least, mut limits) = (None, 0);
        for item in &trace.items {
            match *item {
                Item::Instruction { value, ref args } if trace.role(value) != Role::Varying => {
                    let args: Args = args.iter().map(|&arg| self.copy_of(arg)).collect();
                    let Node { op, ty, .. } = self.b.f[value];
                    let copy = self.b.emit(op, &args, ty);
                    self.copies.insert(value, copy);
                }
                Item::Test { holds, of }
                    if of.iter().all(|&it| trace.role(it) != Role::Varying) =>
                {
                    let fails = holds.negated(self.b.f.ty(of[0]).is_float());
                    self.give_up_if(fails, of.map(|value| self.copy_of(value)));
                    let Some(limit) = Limit::of(trace, holds, of) else { continue };
                    let room = self.room(&limit);
                    limits += 1;
                    least = Some(match least {
                        Some(other) => {
                            self.b.select(Condition::Below, [room, other], [room, other])
                        }
                        None => {
                            // Most short loops show here, before much is spent on them.
                            self.give_up_if(Condition::Below, [room, few]);
                            room
                        }
                    });
                }
                _ => {}
            }
        }
        let room = least.expect("the loop has a limit");
        if limits > 1 {
            self.give_up_if(Condition::Below, [room, few]);
        }
        room
    }

    /// The test has passed, so the difference is exact as an unsigned number. Where the rest
    /// rounds or wraps, it only gives too few trips.
    fn room(&mut self, limit: &Limit) -> Value {
        let [greater, less] = limit.ends.map(|end| self.copy_of(end));
        let gap = self.b.binary(Binary::Sub, greater, less);
        let gap = self.b.binary_int(Binary::Add, gap, limit.may_be_equal.into());
        self.b.binary_int(Binary::Ushr, gap, limit.pace as i32)
    }

    /// In a vector, an access runs for all its trips before the next runs for any. That matters only
    /// if the later access is a little ahead of the earlier one, in the same array.
    fn rule_out_overlaps(&mut self, trips_at_once: u32) {
        let trace = self.trace;
        let accesses: Vec<_> = (trace.accesses(self.b.f))
            .map(|(value, access, args)| (value, access, Args::from_slice(args)))
            .collect();
        for (at, (later, access, place)) in accesses.iter().enumerate() {
            for (earlier, other, other_place) in &accesses[..at] {
                let f = &*self.b.f;
                let arrays = [place[0], other_place[0]].map(|array| self.copy_of(array));
                let is_unique =
                    |&array: &Value| f[array].op.is_allocation() || f[array].op.floats();
                if f[*later].ty.is_some() && f[*earlier].ty.is_some()
                    || !may_alias(*access, *other)
                    || arrays[0] != arrays[1] && arrays.iter().all(is_unique)
                {
                    continue;
                }
                let are_streams =
                    [later, earlier].iter().all(|&&it| trace.role(it) == Role::Varying);
                if !are_streams || access.kind.size() != other.kind.size() {
                    self.give_up_if(Condition::Eq, arrays);
                    continue;
                }
                let apart = self.b.f.add_block();
                self.b.jump_if(Condition::Ne, arrays, apart, &[]);
                let [to, from] = [(access, place), (other, other_place)].map(|(access, place)| {
                    let shift = access.shift.unwrap_or(0).into();
                    self.b.binary_int(Binary::Shl, self.copy_of(place[1]), shift)
                });
                let lead = self.b.binary(Binary::Sub, to, from);
                let lead = self.b.binary_int(Binary::Add, lead, access.offset - other.offset - 1);
                let reach = self.b.int((trips_at_once * access.kind.size()) as i32 - 1);
                self.give_up_if(Condition::Below, [lead, reach]);
                self.b.jump(apart, &[]);
                self.b.block = apart;
            }
        }
    }

    /// Returns how many trips it has made, and the header's arguments after them.
    fn run(&mut self, translation: Translation, trips: Value) -> (Value, Args) {
        let Translation { vector_loop, places, scalars } = translation;
        let mut args = Args::from_slice(&[trips]);
        args.extend(places.iter().flatten().map(|&value| self.copy_of(value)));
        args.extend(scalars.iter().map(|&scalar| self.scalar(scalar, 8 << vector_loop.lane)));

        let (trace, can_stop) = (self.trace, vector_loop.can_stop());
        let carried = trace.params.iter().find(|&&param| trace.role(param) == Role::Varying);
        let ty = carried.map(|&param| self.b.f.ty(param)).or(can_stop.then_some(Type::Int));
        let callee = Callee::Vector(self.b.f.vector_loops.len() as u32);
        self.b.f.vector_loops.push(vector_loop);
        let result = self.b.emit(Op::Call(callee), &args, ty);
        let done = if can_stop { self.b.binary(Binary::Sub, trips, result) } else { trips };
        let advance = |(&param, start)| match trace.role(param) {
            Role::Stepping(step) => {
                let distance = self.b.binary_int(Binary::Mul, done, step as i32);
                self.b.binary(Binary::Add, start, distance)
            }
            _ => result,
        };
        (done, trace.params.iter().zip(self.start.clone()).map(advance).collect())
    }

    /// As an integer that fills a lane.
    fn scalar(&mut self, scalar: Scalar, lane_bits: u32) -> Value {
        let (Scalar::Bits(value) | Scalar::Count(value, _)) = scalar;
        let value = self.copy_of(value);
        let ty = if lane_bits == 64 { Type::Long } else { Type::Int };
        match scalar {
            Scalar::Count(_, op) => {
                let count = self.b.binary_int(Binary::And, value, lane_bits as i32 - 1);
                if op == Binary::Shl { count } else { self.b.unary(Unary::Neg, count, Type::Int) }
            }
            _ if self.b.f.ty(value).is_float() => self.b.unary(Unary::BitCast, value, ty),
            _ if self.b.f.ty(value) != ty => self.b.unary(Unary::Convert, value, ty),
            _ => value,
        }
    }
}
