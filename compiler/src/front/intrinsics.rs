//! Methods that become an instruction or two.

use super::Translator;
use crate::backend::supports;
use crate::ir::*;
use core::mem::offset_of;
use ibrik_image::class::ClassRecord;
use ibrik_runtime_core::intrinsic::Intrinsic;

impl Translator<'_> {
    /// Gives the result, if there is one. `None` if the target lacks the instruction.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Value],
    ) -> Option<Option<Value>> {
        use Intrinsic::*;
        let b = &mut self.b;
        let raw = |kind, alias| Access::plain(kind, 0, alias);
        let in_object = |kind, order| Access { shift: Some(0), order, ..raw(kind, Alias::Any) };
        let unaligned = |kind| Access { is_unaligned: true, ..in_object(kind, MemoryOrder::Plain) };
        let (effect, args) = match intrinsic {
            Put(kind, order) => (Op::Store(in_object(kind, order)), args),
            PutUnaligned(kind) => (Op::Store(unaligned(kind)), args),
            Poke(kind) => (Op::Store(raw(kind, Alias::Any)), args),
            Fence(order) => (Op::Fence(order), args),
            Get(kind, order) => return Some(Some(b.load(in_object(kind, order), args))),
            GetUnaligned(kind) => return Some(Some(b.load(unaligned(kind), args))),
            Peek(kind) => return Some(Some(b.load(raw(kind, Alias::Any), args))),
            PeekConstant(kind) => return Some(Some(b.load(raw(kind, Alias::Immutable), args))),
            CompareAndSet(kind) => {
                let op = Op::CompareAndSet(in_object(kind, MemoryOrder::Volatile));
                return Some(Some(b.emit(op, args, Some(Type::Int))));
            }
            _ => return self.computation(intrinsic, args).map(Some),
        };
        b.effect(effect, args);
        Some(None)
    }

    fn computation(&mut self, intrinsic: Intrinsic, args: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let b = &mut self.b;
        let (op, result) = match intrinsic {
            Intrinsic::ClassRecord => return Some(b.load(Access::CLASS, args)),
            ThreadRecord => return Some(b.f.thread()),
            GetClass => return Some(self.get_class(args[0])),
            NewReferenceArray => {
                let shift = Kind::Reference.size().trailing_zeros() as u8;
                return Some(b.emit(Op::NewArray { shift }, args, Some(Type::Reference)));
            }
            IsBelow => {
                let results = [b.int(1), b.int(0)];
                return Some(b.select(Condition::Below, [args[0], args[1]], results));
            }
            Min(Kind::Int | Kind::Long) | Max(Kind::Int | Kind::Long) => {
                let condition =
                    if matches!(intrinsic, Min(_)) { Condition::Lt } else { Condition::Gt };
                return Some(b.select(condition, [args[0], args[1]], [args[0], args[1]]));
            }
            Abs(kind @ (Kind::Int | Kind::Long)) => {
                let (zero, negated) =
                    (b.zero(kind.into()), b.unary(Unary::Neg, args[0], kind.into()));
                return Some(b.select(Condition::Lt, [args[0], zero], [negated, args[0]]));
            }
            RotateLeft(kind) | RotateRight(kind) => {
                if !supports(self.isa, Op::Binary(Binary::RotateRight), kind.into()) {
                    return None;
                }
                let is_left = matches!(intrinsic, RotateLeft(_));
                let count = if is_left { b.unary(Unary::Neg, args[1], Type::Int) } else { args[1] };
                return Some(b.binary(Binary::RotateRight, args[0], count));
            }
            BitCast(from) => {
                let to = match from {
                    Kind::Int => Type::Float,
                    Kind::Float => Type::Int,
                    Kind::Long => Type::Double,
                    _ => Type::Long,
                };
                return Some(b.unary(Unary::BitCast, args[0], to));
            }
            Sqrt => return Some(b.unary(Unary::Sqrt, args[0], Type::Double)),
            Abs(kind) => return Some(b.unary(Unary::Abs, args[0], kind.into())),
            MultiplyHigh => return Some(b.binary(Binary::MulHigh, args[0], args[1])),
            MultiplyHighUnsigned => {
                return Some(b.binary(Binary::MulHighUnsigned, args[0], args[1]));
            }
            Floor => (Op::Unary(Unary::Floor), Type::Double),
            Ceil => (Op::Unary(Unary::Ceil), Type::Double),
            Rint => (Op::Unary(Unary::Rint), Type::Double),
            Min(kind) => (Op::Binary(Binary::Min), kind.into()),
            Max(kind) => (Op::Binary(Binary::Max), kind.into()),
            LeadingZeros(_) => (Op::Unary(Unary::LeadingZeros), Type::Int),
            TrailingZeros(_) => (Op::Unary(Unary::TrailingZeros), Type::Int),
            BitCount(_) => (Op::Unary(Unary::BitCount), Type::Int),
            ReverseBytes(kind) => (Op::Unary(Unary::ReverseBytes), kind.into()),
            _ => return None,
        };
        supports(self.isa, op, b.f.ty(args[0])).then(|| b.emit(op, args, Some(result)))
    }

    fn get_class(&mut self, object: Value) -> Value {
        let record = self.b.load(Access::CLASS, &[object]);
        self.mirror_in(record)
    }

    pub(super) fn mirror_in(&mut self, record: Value) -> Value {
        let offset = offset_of!(ClassRecord, mirror) as i32;
        let mirror =
            self.b.load(Access::plain(Kind::Reference, offset, Alias::Immutable), &[record]);
        self.b.f[mirror].fact = Fact::OBJECT;
        mirror
    }
}
