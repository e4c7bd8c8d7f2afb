//! For a 32-bit target: each `Long` becomes two `Int`s, and so does each `Double` if the FPU lacks it.
//!
//! Parameters, arguments and most arithmetic then know only words, and a word that nothing needs goes.
//! What is better done whole keeps its type: accesses, sums, ordered comparisons, results of calls.
//! Such an instruction takes each `Long` from a [`Split::Join`], and gives one only to [`Split::Low`]
//! and [`Split::High`]. Those three cost nothing, and stand just before their users.

mod doubles;
mod longs;

use crate::ir::*;
use crate::view::{Helper, View};
use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;
use ibrik_image::Isa;
use ibrik_image::kernel::Service;

/// The lower word, and the upper.
type Words = [Value; 2];

/// What stands for a value from now on.
#[derive(Clone, Copy)]
enum Form {
    /// The value itself; if it is split, its `Low` and `High`.
    Same,
    Other(Value),
    Words(Words),
}

struct Splitter<'a> {
    b: Builder<'a>,
    view: &'a dyn View,
    has_doubles: bool,
    /// By value, for those that the function came with.
    forms: Vec<Form>,
    /// The method is one of the routines that stand in for instructions.
    is_routine: bool,
}

/// The function needs a clean-up afterwards.
pub fn split(f: &mut Function, view: &dyn View, isa: Isa) {
    let routines = view.method(view.helper(Helper::Divide)).class;
    let mut splitter = Splitter {
        is_routine: view.method(f.method).class == routines,
        forms: vec![Form::Same; f.nodes.len()],
        b: Builder::at_end(f, Function::ENTRY, PositionId(0)),
        view,
        has_doubles: isa == Isa::Thumb2Double,
    };
    splitter.b.f.layout.clone().into_iter().for_each(|block| splitter.block(block));
    if !splitter.has_doubles {
        let doubles = f.nodes.iter_mut().filter(|node| node.ty == Some(Type::Double));
        doubles.filter(|node| !node.op.floats()).for_each(|node| node.ty = Some(Type::Long));
    }
}

/// Roughly how many instructions the routines take that these blocks will call.
pub fn routine_instructions(f: &Function, blocks: &[Block], isa: Isa) -> u32 {
    let is_soft = |ty| ty == Some(Type::Double) && isa == Isa::Thumb2Single;
    let cost = |&value: &Value| {
        let Node { op, args, ty, .. } = &f[value];
        let types = [*ty, args.first().and_then(|&arg| f[arg].ty)];
        let [is_long, is_soft] =
            [types.contains(&Some(Type::Long)), types.into_iter().any(is_soft)];
        match op {
            Op::Unary(Unary::Sqrt) if is_soft => 1000,
            Op::Unary(Unary::Convert)
                if is_long && types.into_iter().flatten().any(Type::is_float) =>
            {
                100
            }
            Op::Binary(Binary::Div | Binary::Rem) if is_long => 100,
            Op::Unary(Unary::Convert) | Op::Binary(_) if is_soft => 100,
            _ => 0,
        }
    };
    let instructions = blocks.iter().flat_map(|&block| &f[block].instructions);
    if isa.word_bytes() == 4 { instructions.map(cost).sum() } else { 0 }
}

impl Splitter<'_> {
    fn is_split(&self, ty: Type) -> bool {
        ty == Type::Long || ty == Type::Double && !self.has_doubles
    }

    fn is_wide(&self, value: Value) -> bool {
        self.b.f[value].ty.is_some_and(|ty| self.is_split(ty))
    }

    fn block(&mut self, block: Block) {
        self.b.block = block;
        for param in take(&mut self.b.f[block].params) {
            if self.is_wide(param) {
                let words = [(); 2].map(|()| self.b.f.add_param(block, Type::Int));
                self.forms[param.index()] = Form::Words(words);
            } else {
                self.b.f[block].params.push(param);
            }
        }
        for value in take(&mut self.b.f[block].instructions) {
            self.b.position = self.b.f[value].position;
            self.forms[value.index()] = self.instruction(value);
        }
        let mut terminator = take(&mut self.b.f[block].terminator);
        match &mut terminator {
            Terminator::Jump(_, args) => *args = self.flatten(args),
            Terminator::Branch(when, args, _) => (*when, *args) = self.comparison(*when, *args),
            other => other.args_mut().iter_mut().for_each(|arg| *arg = self.whole(*arg)),
        }
        self.b.end(terminator);
    }

    fn instruction(&mut self, value: Value) -> Form {
        let Node { op, args, ty, .. } = self.b.f[value].clone();
        let is_wide = self.is_wide(value) || args.iter().any(|&arg| self.is_wide(arg));
        let (op, args) = match op {
            Op::Poll if self.is_routine => return Form::Same,
            Op::Call(Callee::Method(method)) if self.is_routine => {
                (Op::Call(Callee::Routine(method)), self.flatten(&args))
            }
            Op::Call(Callee::Service(service)) => return self.call_kernel(value, service),
            Op::Call(_) => (op, self.flatten(&args)),
            _ if !is_wide => (op, args.iter().map(|&arg| self.whole(arg)).collect()),
            Op::Unary(op) if let Some(ty) = ty => return self.unary(op, args[0], ty),
            Op::Binary(op) => return Form::Words(self.binary(op, args[0], args[1])),
            Op::Select(when) => return self.select(when, [args[0], args[1]], [args[2], args[3]]),
            Op::CompareAndSet(access) => return Form::Other(self.compare_and_set(access, &args)),
            Op::ZeroCheck => {
                let [low, high] = self.words(args[0]);
                (op, Args::from_slice(&[self.int(Binary::Or, low, high)]))
            }
            _ => (op, args.iter().map(|&arg| self.whole(arg)).collect()),
        };
        let op = match op {
            Op::Load(access) if is_wide => Op::Load(Access { kind: Kind::Long, ..access }),
            Op::Store(access) if is_wide => Op::Store(Access { kind: Kind::Long, ..access }),
            _ => op,
        };
        (self.b.f[value].op, self.b.f[value].args) = (op, args);
        self.b.append(value);
        Form::Same
    }

    /// The words of a value that is split.
    fn words(&mut self, value: Value) -> Words {
        let bits = match self.b.f.as_const(value) {
            Some(Const::Long(long)) => Some(long),
            Some(Const::Double(bits)) => Some(bits as i64),
            _ => None,
        };
        let [low, high] = match (bits, self.forms[value.index()]) {
            (Some(bits), _) => return self.constant(bits),
            (_, Form::Words(words)) => words,
            _ => self.halves(value),
        };
        // What is known of the whole may spare the upper word.
        match self.b.f[value].fact {
            fact if fact.is_within(Fact::range(0, u32::MAX.into())) => [low, self.b.int(0)],
            fact if fact.is_within(Fact::of_kind(Kind::Int)) => self.extended(low),
            _ => [low, high],
        }
    }

    fn constant(&mut self, bits: i64) -> Words {
        [bits, bits >> 32].map(|word| self.b.int(word as i32))
    }

    /// The words of a `Long` that an instruction gives whole.
    fn halves(&mut self, long: Value) -> Words {
        [Split::Low, Split::High].map(|half| self.b.emit(Op::Split(half), &[long], Some(Type::Int)))
    }

    fn join(&mut self, words: Words) -> Value {
        self.b.emit(Op::Split(Split::Join), &words, Some(Type::Long))
    }

    /// What an instruction that takes the value whole is given.
    fn whole(&mut self, value: Value) -> Value {
        match self.forms[value.index()] {
            Form::Other(other) => other,
            _ if self.is_wide(value) => {
                let words = self.words(value);
                self.join(words)
            }
            _ => value,
        }
    }

    fn flatten(&mut self, values: &[Value]) -> Args {
        let mut flat = Args::new();
        for &value in values {
            match self.is_wide(value) {
                true => flat.extend(self.words(value)),
                false => flat.push(self.whole(value)),
            }
        }
        flat
    }

    /// The kernel takes and gives everything in general registers, and 64 bits from an even one on.
    fn call_kernel(&mut self, call: Value, service: Service) -> Form {
        let (Node { args, ty, .. }, mut flat) = (self.b.f[call].clone(), Args::new());
        for arg in args {
            if self.b.f.ty(arg).bits() == 64 {
                flat.extend((flat.len() % 2 == 1).then(|| self.b.int(0)));
                flat.extend(self.bits_of(arg));
            } else {
                let whole = self.whole(arg);
                let is_float = self.b.f.ty(whole) == Type::Float;
                flat.push(if is_float { self.bits_of_float(whole) } else { whole });
            }
        }
        let op = Op::Call(Callee::Service(service));
        match ty {
            Some(Type::Float) => {
                let bits = self.b.emit(op, &flat, Some(Type::Int));
                Form::Other(self.b.unary(Unary::BitCast, bits, Type::Float))
            }
            Some(Type::Double) => {
                let bits = self.b.emit(op, &flat, Some(Type::Long));
                let words = self.halves(bits);
                self.double_of(words)
            }
            _ => {
                self.b.f[call].args = flat;
                self.b.append(call);
                Form::Same
            }
        }
    }

    fn call_for_int(&mut self, routine: Helper, args: &[Value]) -> Value {
        let op = Op::Call(Callee::Routine(self.view.helper(routine)));
        self.b.emit(op, args, Some(Type::Int))
    }

    fn call_for_words(&mut self, routine: Helper, args: &[Value]) -> Words {
        let op = Op::Call(Callee::Routine(self.view.helper(routine)));
        let result = self.b.emit(op, args, Some(Type::Long));
        self.halves(result)
    }

    fn unary(&mut self, op: Unary, arg: Value, to: Type) -> Form {
        if self.b.f.ty(arg).is_float() || to.is_float() {
            return self.float_unary(op, arg, to);
        }
        if !self.is_wide(arg) {
            let (int, is_natural) = (self.whole(arg), self.b.f[arg].fact.low >= 0);
            return Form::Words(if is_natural { [int, self.b.int(0)] } else { self.extended(int) });
        }
        let words = self.words(arg);
        self.long_unary(op, words)
    }

    fn binary(&mut self, op: Binary, left: Value, right: Value) -> Words {
        let a = self.words(left);
        if op.is_shift() {
            let count = self.whole(right);
            return self.shift(op, a, count);
        }
        let b = self.words(right);
        match self.b.f.ty(left) {
            Type::Double => self.double_binary(op, a, b),
            _ => self.long_binary(op, a, b),
        }
    }

    fn comparison(
        &mut self,
        when: Condition,
        [left, right]: [Value; 2],
    ) -> (Condition, [Value; 2]) {
        if !self.is_wide(left) {
            return (when, [self.whole(left), self.whole(right)]);
        }
        let (a, b) = (self.words(left), self.words(right));
        match self.b.f.ty(left) {
            Type::Double => self.compare_doubles(when, a, b),
            _ => self.compare_longs(when, a, b),
        }
    }

    fn select(&mut self, when: Condition, of: [Value; 2], arms: [Value; 2]) -> Form {
        let (when, of) = self.comparison(when, of);
        if !self.is_wide(arms[0]) {
            let arms = arms.map(|arm| self.whole(arm));
            return Form::Other(self.b.select(when, of, arms));
        }
        let [yes, no] = arms.map(|arm| self.words(arm));
        Form::Words(self.select_words(when, of, yes, no))
    }

    fn select_words(&mut self, when: Condition, of: [Value; 2], yes: Words, no: Words) -> Words {
        let mut word = |yes, no| if yes == no { yes } else { self.b.select(when, of, [yes, no]) };
        [word(yes[0], no[0]), word(yes[1], no[1])]
    }

    /// No other thread runs before the next poll. If the comparison fails, the old value is stored.
    fn compare_and_set(&mut self, access: Access, args: &[Value]) -> Value {
        let (address, operands) = args.split_at(access.address_args());
        let mut address = self.flatten(address);
        let held = self.b.load(access, &address);
        let (held, expected) = (self.halves(held), self.words(operands[0]));
        let (when, of) = self.compare_longs(Condition::Eq, held, expected);
        let new = self.words(operands[1]);
        let stored = self.select_words(when, of, new, held);
        let outcomes = [self.b.int(1), self.b.int(0)];
        let result = self.b.select(when, of, outcomes);
        address.push(self.join(stored));
        self.b.effect(Op::Store(access), &address);
        result
    }
}
