//! The intrinsics that have no bytecode and need no addresses. The world must take the others.

use super::{Fault, Interpreter, Outcome, Place, Value, World, arithmetic};
use crate::MethodId;
use crate::intrinsic::Intrinsic;
use crate::link::ErrorClass;
use ibrik_classfile::Kind;

impl<W: World> Interpreter<'_, W> {
    pub(super) fn run_intrinsic(&mut self, method: MethodId) -> Outcome<Option<Value>, W> {
        let first = self.arguments.first().copied().unwrap_or(Value::Top);
        Ok(Some(match self.world.universe()[method].intrinsic {
            Some(Intrinsic::Get(kind, _) | Intrinsic::GetUnaligned(kind)) => {
                self.raw_place(kind).and_then(|place| self.world.read(place))?
            }
            Some(Intrinsic::Put(kind, _) | Intrinsic::PutUnaligned(kind)) => {
                let place = self.raw_place(kind)?;
                return self.world.write(place, self.arguments[2]).map(|()| None);
            }
            Some(Intrinsic::CompareAndSet(kind)) => {
                let place = self.raw_place(kind)?;
                let matches = self.world.read(place)? == self.arguments[2];
                if matches {
                    self.world.write(place, self.arguments[3])?;
                }
                matches.into()
            }
            Some(Intrinsic::Fence(_)) => return Ok(None),
            Some(Intrinsic::IsBelow) => (first.bits() < self.arguments[1].bits()).into(),
            Some(Intrinsic::GetClass) => {
                let object = self.non_null(first)?;
                self.world.mirror(self.world.class_of(object)).into()
            }
            Some(Intrinsic::BitCast(from)) => first.narrowed(match from {
                Kind::Int => Kind::Float,
                Kind::Float => Kind::Int,
                Kind::Long => Kind::Double,
                _ => Kind::Long,
            }),
            Some(Intrinsic::Sqrt) => arithmetic::double(libm::sqrt(f64::from_bits(first.bits()))),
            _ => {
                let name = self.world.universe().display_method(method);
                return Err(self.world.raise(Fault::Link(ErrorClass::UnsatisfiedLink.with(name))));
            }
        }))
    }

    /// What the arguments `(base, offset)` name.
    fn raw_place(&mut self, kind: Kind) -> Outcome<Place, W> {
        let base = self.non_null(self.arguments[0])?;
        Ok(Place::Inside(base, self.arguments[1].int() as u32, kind))
    }
}
