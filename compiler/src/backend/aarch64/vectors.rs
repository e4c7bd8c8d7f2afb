//! Vector loops, on NEON.
//!
//! Each becomes a wide loop, in which a value is a *group* of up to four consecutive registers so
//! that one instruction loads or stores it, and then a loop of single vectors for what is left.
//! Registers are taken from `v0` upwards, and the allocator prefers the other end.

use super::{Aarch64, REGISTERS, memory, reg, word};
use crate::backend::assembler::{Assembler, Label};
use crate::backend::mir::{self, VReg};
use crate::backend::select::{Place, Selector};
use crate::backend::target::Vectors;
use crate::ir::vector::{LaneOp, MAX_VECTORS, Reduction, VECTOR_BYTES, VectorLoop};
use crate::ir::{Binary, Condition, Kind, Type, Unary};
use alloc::vec::Vec;
use ibrik_arch::aarch64::encode::{
    self as a64, Arith, Cond, Logic, Multiply, Reg, SCRATCH_A, SCRATCH_B, UNSHIFTED, Width, ZR,
};
use ibrik_arch::aarch64::vector::{
    self as neon, Bitwise, Float, FloatUnary, Integer, IntegerUnary,
};

const SCRATCH: Reg = Reg(REGISTERS.spare[1].number());

impl Vectors for Aarch64 {
    fn cost(&self, vector_loop: &VectorLoop) -> Option<(u32, u32)> {
        let (mut asm, regs) = (Assembler::new(&Aarch64), [Reg(0); 32]);
        let (stop, layout) = (asm.label(), Layout::widest(vector_loop)?);
        Body { asm: &mut asm, vector_loop, layout: &layout, streams: &regs }.emit(stop)?;
        Some((layout.width * vector_loop.lanes(), asm.items.len() as u32 + 2))
    }

    fn destroyed(&self, vector_loop: &VectorLoop) -> u64 {
        Layout::widest(vector_loop).map_or(0, |layout| ((1 << layout.end) - 1) << 32)
    }

    fn cursor(&self, s: &mut Selector<'_>, place: Place) -> VReg {
        memory::own_address(s, place)
    }

    fn counter(&self, s: &mut Selector<'_>, trips: VReg) -> VReg {
        s.compute(Type::Int, word(|[d, m]| a64::mov(Width::W, d, m)), &[trips])
    }

    fn emit(&self, asm: &mut Assembler, vector_loop: &VectorLoop, regs: &[mir::Reg]) {
        let regs: Vec<Reg> = regs.iter().copied().map(reg).collect();
        emit(asm, vector_loop, &regs).expect("it has a cost, so it can be encoded");
    }
}

/// The registers of one of the two loops: the factor if there is one, the broadcasts, then the groups.
/// The carried value's group is the first.
struct Layout {
    /// The registers in a group.
    width: u32,
    /// For each step: its first register, and how far on the next one is.
    homes: Vec<(u8, u8)>,
    carried: u8,
    end: u8,
}

const FACTOR: Reg = Reg(0);

impl Layout {
    fn widest(vector_loop: &VectorLoop) -> Option<Layout> {
        let widths = (0..=MAX_VECTORS.ilog2()).rev().map(|log| 1 << log);
        widths.map(|width| Layout::new(vector_loop, width)).find(|layout| layout.end <= SCRATCH.0)
    }

    fn new(vector_loop: &VectorLoop, width: u32) -> Layout {
        let VectorLoop { steps, reduction, .. } = vector_loop;
        let is_broadcast = |at: usize| matches!(steps[at].op, LaneOp::Broadcast(_));
        let mut broadcasts = u8::from(steps.iter().any(|step| step.op == LaneOp::Scale))..;
        let carried =
            broadcasts.start + (0..steps.len()).filter(|&at| is_broadcast(at)).count() as u8;
        let next = reduction.map(|reduction| reduction.next);
        let is_needed_after = |value: usize, at: usize| {
            next == Some(value) || steps[at + 1..].iter().any(|step| step.args.contains(&value))
        };
        // The step that each group holds.
        let (mut holders, mut homes) = (Vec::<usize>::new(), Vec::new());
        for (at, step) in steps.iter().enumerate() {
            if is_broadcast(at) {
                homes.extend(broadcasts.next().map(|register| (register, 0)));
                continue;
            }
            // A choice starts as a copy of its mask, which must not overwrite its arms.
            let is_arm =
                |value: usize| step.op == LaneOp::Choose && step.args[1..].contains(&value);
            let is_free = |&value: &usize| !is_needed_after(value, at) && !is_arm(value);
            let first = holders.iter().position(|it| step.args.first() == Some(it) && is_free(it));
            let lowest = holders.iter().position(is_free);
            let group = if next == Some(at) { lowest } else { first.or(lowest) };
            let group = group.unwrap_or(holders.len());
            holders.resize(holders.len().max(group + 1), at);
            holders[group] = at;
            homes.push((carried.saturating_add((group as u8).saturating_mul(width as u8)), 1));
        }
        let end = carried.saturating_add((holders.len() as u8).saturating_mul(width as u8));
        Layout { width, homes, carried, end }
    }

    fn register(&self, step: usize, part: u32) -> Reg {
        let (first, stride) = self.homes[step];
        Reg(first + stride * part as u8)
    }
}

/// `regs` has the result if there is one, the trips, the streams' addresses, and the scalars.
fn emit(asm: &mut Assembler, vector_loop: &VectorLoop, regs: &[Reg]) -> Option<()> {
    let VectorLoop { lane, reduction, .. } = *vector_loop;
    let (result, operands) = regs.split_at((reduction.is_some() || vector_loop.can_stop()).into());
    let (left, (streams, scalars)) =
        (operands[0], operands[1..].split_at(vector_loop.streams.len()));
    let (wide, single) = (Layout::widest(vector_loop)?, Layout::new(vector_loop, 1));
    let (lanes, at_once) = (vector_loop.lanes(), vector_loop.lanes() * wide.width);
    let count = |op, trips| a64::arith_immediate(op, Width::W, left, left, trips);
    let share = |part: u32| Reg(wide.carried + part as u8);
    let [wide_loop, rest, single_loop, stopped, done] = [(); 5].map(|()| asm.label());

    for (at, step) in vector_loop.steps.iter().enumerate() {
        if let LaneOp::Broadcast(scalar) = step.op {
            asm.emit(neon::broadcast(lane, wide.register(at, 0), scalars[scalar]));
        }
    }
    if let Some(Reduction { op, initial, factor, .. }) = reduction {
        // What may be counted only once belongs to the trip before the first: the last lane's.
        let is_once = matches!(op, Binary::Add | Binary::Xor);
        let filling = if is_once { ZR } else { scalars[initial] };
        (0..wide.width).for_each(|part| asm.emit(neon::broadcast(lane, share(part), filling)));
        if is_once {
            asm.emit(neon::insert(lane, share(wide.width - 1), lanes - 1, scalars[initial]));
        }
        set_factor(asm, factor, at_once);
    }

    asm.emit(count(Arith::Subs, at_once));
    asm.branch(a64::b_cond(Cond::Lo, 0), rest);
    asm.bind(wide_loop);
    Body { asm, vector_loop, layout: &wide, streams }.emit(stopped)?;
    asm.emit(count(Arith::Subs, at_once));
    asm.branch(a64::b_cond(Cond::Hs, 0), wide_loop);
    asm.bind(rest);
    if let Some(Reduction { op, factor, .. }) = reduction {
        set_factor(asm, factor, lanes);
        for part in 1..wide.width {
            if factor != 1 {
                asm.emit(integer(Binary::Mul, lane, share(0), share(0), FACTOR)?);
            }
            asm.emit(integer(op, lane, share(0), share(0), share(part))?);
        }
    }
    asm.emit(count(Arith::Adds, at_once));
    asm.branch(a64::b_cond(Cond::Eq, 0), done);
    asm.bind(single_loop);
    Body { asm, vector_loop, layout: &single, streams }.emit(done)?;
    asm.emit(count(Arith::Subs, lanes));
    asm.branch(a64::b_cond(Cond::Ne, 0), single_loop);
    if vector_loop.can_stop() {
        asm.jump(done);
        asm.bind(stopped);
        asm.emit(count(Arith::Add, at_once));
    }
    asm.bind(done);
    match (reduction, result) {
        (Some(reduction), &[result]) => combine_lanes(asm, reduction, lane, result, share(0)),
        (None, &[result]) if result != left => asm.emit(a64::mov(Width::W, result, left)),
        _ => {}
    }
    Some(())
}

fn set_factor(asm: &mut Assembler, factor: i32, trips: u32) {
    if factor != 1 {
        let power = factor.wrapping_pow(trips) as u32;
        a64::load_constant(SCRATCH_A, power.into(), |word| asm.emit(word));
        asm.emit(neon::broadcast(2, FACTOR, SCRATCH_A));
    }
}

fn combine_lanes(asm: &mut Assembler, reduction: Reduction, lane: u32, result: Reg, shares: Reg) {
    let across = match reduction.op {
        Binary::Add if lane < 3 && reduction.factor == 1 => Some(neon::Across::Addv),
        Binary::Min => Some(neon::Across::Sminv),
        Binary::Max => Some(neon::Across::Smaxv),
        _ => None,
    };
    if let Some(across) = across {
        asm.emit(neon::across(across, lane, shares, shares));
        return asm.emit(neon::extract(lane, result, shares, 0));
    }
    let (w, next) = (if lane == 3 { Width::X } else { Width::W }, SCRATCH_A);
    let logic = |op| a64::logic(op, w, result, result, next, UNSHIFTED);
    let combine = match reduction.op {
        Binary::And => logic(Logic::And),
        Binary::Or => logic(Logic::Orr),
        Binary::Xor => logic(Logic::Eor),
        _ => {
            a64::load_constant(SCRATCH_B, (reduction.factor as u32).into(), |word| asm.emit(word));
            a64::multiply(Multiply::Madd, w, result, result, SCRATCH_B, next)
        }
    };
    asm.emit(neon::extract(lane, result, shares, 0));
    for index in 1..VECTOR_BYTES >> lane {
        asm.emit(neon::extract(lane, next, shares, index));
        asm.emit(combine);
    }
}

/// One turn of one of the two loops.
struct Body<'a> {
    asm: &'a mut Assembler,
    vector_loop: &'a VectorLoop,
    layout: &'a Layout,
    streams: &'a [Reg],
}

impl Body<'_> {
    /// `None` if NEON lacks an operation.
    fn emit(&mut self, stop: Label) -> Option<()> {
        let Body { vector_loop, layout, .. } = *self;
        for (at, step) in vector_loop.steps.iter().enumerate() {
            match step.op {
                LaneOp::Broadcast(_) | LaneOp::Carried => {}
                LaneOp::Load(stream) => self.load(at, stream),
                LaneOp::Store(stream) => self.store(at, stream, step.args[0]),
                LaneOp::GoOnWhile { is_set } => self.go_on_while(step.args[0], is_set, stop),
                op => {
                    for part in 0..layout.width {
                        let arg =
                            |index| layout.register(*step.args.get(index).unwrap_or(&at), part);
                        let (d, args) = (layout.register(at, part), [0, 1, 2].map(arg));
                        if op == LaneOp::Choose && d != args[0] {
                            self.asm.emit(neon::mov(d, args[0]));
                        }
                        self.asm.emit(computation(op, vector_loop.lane, d, args)?);
                    }
                }
            }
        }
        if let Some(Reduction { op, next, .. }) = vector_loop.reduction {
            // The shares are combined with this operation, so it must exist.
            integer(op, vector_loop.lane, SCRATCH, SCRATCH, SCRATCH)?;
            for part in (0..layout.width).filter(|_| layout.homes[next].0 != layout.carried) {
                self.asm
                    .emit(neon::mov(Reg(layout.carried + part as u8), layout.register(next, part)));
            }
        }
        Some(())
    }

    /// The bytes of one turn's values, if each takes `1 << size`.
    fn bytes(&self, size: u32) -> u32 {
        (self.layout.width * self.vector_loop.lanes()) << size
    }

    fn load(&mut self, at: usize, stream: usize) {
        let (kind, layout) = (self.vector_loop.streams[stream].kind, self.layout);
        let (size, is_signed) = (kind.size().ilog2(), !matches!(kind, Kind::Boolean | Kind::Char));
        let part = |part| layout.register(at, part);
        self.asm.emit(neon::stream(true, self.bytes(size), part(0), self.streams[stream]));
        for size in size..self.vector_loop.lane {
            // From the last, so that each register is read before it is written.
            for to in (0..self.bytes(size + 1).div_ceil(VECTOR_BYTES)).rev() {
                self.asm.emit(neon::widen(is_signed, to % 2 == 1, size, part(to), part(to / 2)));
            }
        }
    }

    /// What must be narrowed is narrowed into the store's own group.
    fn store(&mut self, at: usize, stream: usize, mut data: usize) {
        let (size, layout) = (self.vector_loop.streams[stream].kind.size().ilog2(), self.layout);
        for size in (size..self.vector_loop.lane).rev() {
            let has_pairs = self.bytes(size) >= VECTOR_BYTES;
            for to in 0..self.bytes(size).div_ceil(VECTOR_BYTES) {
                let [low, high] =
                    [0, has_pairs.into()].map(|it| layout.register(data, 2 * to + it));
                self.asm.emit(neon::even_lanes(size, layout.register(at, to), low, high));
            }
            data = at;
        }
        let (first, bytes, address) =
            (layout.register(data, 0), self.bytes(size), self.streams[stream]);
        if bytes > VECTOR_BYTES && layout.register(data, 1) == first {
            let pairs = 0..bytes / VECTOR_BYTES / 2;
            return pairs.for_each(|_| self.asm.emit(neon::store_twice(first, address)));
        }
        self.asm.emit(neon::stream(false, bytes, first, address));
    }

    fn go_on_while(&mut self, mask: usize, is_set: bool, stop: Label) {
        let (op, mut all) =
            (if is_set { Bitwise::And } else { Bitwise::Orr }, self.layout.register(mask, 0));
        for part in 1..self.layout.width {
            self.asm.emit(neon::bitwise(op, SCRATCH, all, self.layout.register(mask, part)));
            all = SCRATCH;
        }
        self.asm.emit(neon::nibbles(SCRATCH, all));
        self.asm.emit(neon::extract(3, SCRATCH_A, SCRATCH, 0));
        if is_set {
            self.asm.emit(a64::logic(Logic::Orn, Width::X, SCRATCH_A, ZR, SCRATCH_A, UNSHIFTED));
        }
        self.asm.branch(a64::cbz(true, Width::X, SCRATCH_A, 0), stop);
    }
}

fn computation(op: LaneOp, lane: u32, d: Reg, [n, m, other]: [Reg; 3]) -> Option<u32> {
    let float = |op| neon::float(op, lane, d, n, m);
    let compare = |op| neon::integer(op, lane, d, n, m);
    let float_unary = |op| neon::float_unary(op, lane, d, n);
    let shift = |op, count| neon::shift(op, lane, d, n, count);
    Some(match op {
        LaneOp::Scale => integer(Binary::Mul, lane, d, n, FACTOR)?,
        LaneOp::Integer(op) => integer(op, lane, d, n, m)?,
        LaneOp::IntegerUnary(Unary::Neg) => neon::integer_unary(IntegerUnary::Neg, lane, d, n),
        LaneOp::IntegerUnary(Unary::Abs) => neon::integer_unary(IntegerUnary::Abs, lane, d, n),
        LaneOp::IntegerUnary(Unary::Convert) => float_unary(FloatUnary::Scvtf),
        LaneOp::Not => neon::integer_unary(IntegerUnary::Not, 0, d, n),
        LaneOp::Shift(Binary::Shl, count) => shift(neon::Shift::Shl, count),
        LaneOp::Shift(Binary::Shr, count) => shift(neon::Shift::Sshr, count),
        LaneOp::Shift(Binary::Ushr, count) => shift(neon::Shift::Ushr, count),
        LaneOp::Float(Binary::Add) => float(Float::Fadd),
        LaneOp::Float(Binary::Sub) => float(Float::Fsub),
        LaneOp::Float(Binary::Mul) => float(Float::Fmul),
        LaneOp::Float(Binary::Div) => float(Float::Fdiv),
        LaneOp::Float(Binary::Min) => float(Float::Fmin),
        LaneOp::Float(Binary::Max) => float(Float::Fmax),
        LaneOp::FloatUnary(Unary::Neg) => float_unary(FloatUnary::Fneg),
        LaneOp::FloatUnary(Unary::Abs) => float_unary(FloatUnary::Fabs),
        LaneOp::FloatUnary(Unary::Sqrt) => float_unary(FloatUnary::Fsqrt),
        LaneOp::FloatUnary(Unary::Floor) => float_unary(FloatUnary::Frintm),
        LaneOp::FloatUnary(Unary::Ceil) => float_unary(FloatUnary::Frintp),
        LaneOp::FloatUnary(Unary::Rint) => float_unary(FloatUnary::Frintn),
        LaneOp::FloatUnary(Unary::Convert) => float_unary(FloatUnary::Fcvtzs),
        LaneOp::Compare(Condition::Eq) => compare(Integer::Cmeq),
        LaneOp::Compare(Condition::Gt) => compare(Integer::Cmgt),
        LaneOp::Compare(Condition::Ge) => compare(Integer::Cmge),
        LaneOp::Compare(Condition::Above) => compare(Integer::Cmhi),
        LaneOp::Compare(Condition::AboveOrEqual) => compare(Integer::Cmhs),
        LaneOp::FloatCompare(Condition::Eq) => float(Float::Fcmeq),
        LaneOp::FloatCompare(Condition::Gt) => float(Float::Fcmgt),
        LaneOp::FloatCompare(Condition::Ge) => float(Float::Fcmge),
        LaneOp::Choose => neon::bitwise(Bitwise::Bsl, d, m, other),
        _ => return None,
    })
}

fn integer(op: Binary, lane: u32, d: Reg, n: Reg, m: Reg) -> Option<u32> {
    let op = match op {
        Binary::And => return Some(neon::bitwise(Bitwise::And, d, n, m)),
        Binary::Or => return Some(neon::bitwise(Bitwise::Orr, d, n, m)),
        Binary::Xor => return Some(neon::bitwise(Bitwise::Eor, d, n, m)),
        Binary::Add => Integer::Add,
        Binary::Sub => Integer::Sub,
        Binary::Shl | Binary::Ushr => Integer::Ushl,
        Binary::Shr => Integer::Sshl,
        Binary::Mul if lane < 3 => Integer::Mul,
        Binary::Min if lane < 3 => Integer::Smin,
        Binary::Max if lane < 3 => Integer::Smax,
        _ => return None,
    };
    Some(neon::integer(op, lane, d, n, m))
}
