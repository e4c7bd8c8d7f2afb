//! Accesses, checks and type tests.

use super::{Rewrite, Simplifier};
use crate::ir::*;
use crate::view::{Assumption, Constant};
use core::mem::offset_of;
use ibrik_image::class::ClassRecord;
use ibrik_image::object::elements_offset;
use ibrik_runtime_core::ClassId;

/// A constant index, or a constant part of one, moves into the offset if it is smaller than this.
const SMALL_INDEX: i64 = 256;

impl Simplifier<'_> {
    /// The object whose class the value is.
    pub(super) fn class_owner(&self, value: Value) -> Option<Value> {
        let node = &self.f[value];
        let base = (node.op == Op::Load(Access::CLASS)).then(|| node.args[0])?;
        (self.f.ty(base) == Type::Reference).then_some(base)
    }

    /// Whether two references, or two addresses, are known to differ.
    pub(super) fn are_distinct(&self, a: Value, b: Value) -> bool {
        let (x, y) = (self.f[a].op, self.f[b].op);
        match (x, y) {
            _ if a == b => false,
            (Op::Const(Const::Symbol(_)), Op::Const(Const::Symbol(_) | Const::Int(0))) => true,
            _ if self.f.ty(a) == Type::Reference => {
                let (p, q) = (self.fact(a), self.fact(b));
                let is_unique = |op: Op| op.is_allocation() || op.floats();
                let excludes = |p: Fact, q: Fact| {
                    p.low == 1
                        && p.exact_class().is_some_and(|class| !self.may_be_exactly(q, class))
                };
                p.high < q.low
                    || q.high < p.low
                    || is_unique(x) && is_unique(y)
                    || excludes(p, q)
                    || excludes(q, p)
            }
            (_, Op::Const(Const::Symbol(Symbol::Class(class)))) => self
                .class_owner(a)
                .is_some_and(|object| !self.may_be_exactly(self.fact(object), class)),
            _ => false,
        }
    }

    fn may_be_exactly(&self, fact: Fact, class: ClassId) -> bool {
        fact.class.is_none_or(|known| {
            known == class || !fact.is_exact && self.view.is_subtype(class, known)
        })
    }

    /// Moves what is constant in an index into the offset, and returns the access.
    fn fold_index(&mut self, value: Value) -> Access {
        let (Op::Load(mut access) | Op::Store(mut access)) = self.f[value].op else {
            unreachable!("only loads and stores have their indices folded")
        };
        let is_small = |constant: &i64| constant.abs() < SMALL_INDEX;
        if let Some((base, constant)) = self.with_constant(self.f[value].args[0], Binary::Add)
            && is_small(&constant)
        {
            self.f[value].args[0] = base;
            access.offset += constant as i32;
        }
        if let Some(shift) = access.shift {
            let index = self.f[value].args[1];
            if let Some(constant) = self.f.as_integer(index).filter(is_small) {
                self.f[value].args.remove(1);
                access.offset += (constant as i32) << shift;
                access.shift = None;
            } else if let Some((rest, constant)) = self.split_sum(index)
                && is_small(&constant)
                && self.fact(rest).low >= 0
            {
                self.f[value].args[1] = rest;
                access.offset += (constant as i32) << shift;
            }
        }
        if let Op::Load(_) = self.f[value].op
            && access == (Access { alias: Alias::Any, ..Access::LENGTH })
            && self
                .fact(self.f[value].args[0])
                .class
                .is_some_and(|class| self.view.class(class).component.is_some())
        {
            // A raw read of what is known to be an array's length.
            (access, self.f[value].fact) = (Access::LENGTH, Fact::NATURAL);
        }
        if let Op::Load(old) | Op::Store(old) = &mut self.f[value].op {
            *old = access;
        }
        access
    }

    /// The value as a sum of a constant and a value that is already computed.
    fn split_sum(&self, value: Value) -> Option<(Value, i64)> {
        let (a, b) = self.operands(value, Binary::Add)?;
        let regrouped = |x: Value, y: Value| {
            let (rest, constant) = self.with_constant(x, Binary::Add)?;
            let key = (
                Op::Binary(Binary::Add),
                Args::from_slice(&[rest.min(y), rest.max(y)]),
                Some(Type::Int),
            );
            let &(sum, home) = self.numbered.get(&key)?;
            self.cfg.dominates(home, self.block).then_some((sum, constant))
        };
        self.with_constant(value, Binary::Add)
            .or_else(|| regrouped(a, b))
            .or_else(|| regrouped(b, a))
    }

    pub(super) fn load(&mut self, value: Value) -> Option<Value> {
        let access = self.fold_index(value);
        let base = self.f[value].args[0];
        if access.order == MemoryOrder::Plain
            && let Some(constant) = self.fixed_value(value, access, base)
        {
            return Some(self.f.constant(constant));
        }
        if access == Access::LENGTH && matches!(self.f[base].op, Op::NewArray { .. }) {
            return Some(self.f[base].args[1]);
        }
        let boxed =
            matches!((self.f[base].op, access.alias), (Op::Java(JavaOp::Box(_)), Alias::Final(_)))
                .then(|| self.f[base].args[0])
                .filter(|&number| self.f.ty(number) == access.kind.into());
        let held = boxed.or_else(|| self.memory.held(self.f, value))?;
        let held = self.resolve(held);
        Some(match access.kind {
            // A store kept only the low bits.
            Kind::Byte | Kind::Char | Kind::Short => {
                self.emit(Op::Unary(Unary::Narrow(access.kind)), &[held], Type::Int)
            }
            _ => {
                self.learn(held, self.f[value].fact);
                held
            }
        })
    }

    fn fixed_value(&self, load: Value, access: Access, base: Value) -> Option<Const> {
        if self.class_owner(load).is_some() {
            return self.fact(base).exact_class().map(|class| Const::Symbol(Symbol::Class(class)));
        }
        if let (Op::Load(holder), Access::LENGTH) = (self.f[base].op, access)
            && holder.alias == Alias::Immutable
            && let Const::Symbol(Symbol::Static(word)) = self.f.as_const(self.f[base].args[0])?
            && let Constant::Held(.., length) = self.view.fixed_field(None, word)?
        {
            return length.map(|length| Const::Int(length as i32));
        }
        let Const::Symbol(symbol) = self.f.as_const(base)? else { return None };
        match (symbol, access.alias) {
            (Symbol::Object(object), Alias::Field(field) | Alias::Final(field)) => {
                self.view.fixed_field(Some(object), field).and_then(Const::of)
            }
            (Symbol::Object(array), _) if access == Access::LENGTH => {
                self.view.array_length(array).map(|length| Const::Int(length as i32))
            }
            (Symbol::Object(array), Alias::Element(kind)) => {
                let shift = kind.size().trailing_zeros();
                let rest =
                    access.shift.map_or(Some(0), |_| self.f.as_integer(self.f[load].args[1]))?;
                let index =
                    rest + i64::from((access.offset - elements_offset(shift) as i32) >> shift);
                self.view.fixed_element(array, index.try_into().ok()?).and_then(Const::of)
            }
            (Symbol::Class(class), Alias::Immutable) if access.kind.size() == 4 => self
                .record_field(class, access.offset)
                .filter(|field| field.ty() == access.kind.into()),
            _ => None,
        }
    }

    fn record_field(&self, class: ClassId, offset: i32) -> Option<Const> {
        const SIZE: usize = offset_of!(ClassRecord, size);
        const TRAITS: usize = offset_of!(ClassRecord, traits);
        const DEPTH: usize = offset_of!(ClassRecord, depth);
        const COMPONENT: usize = offset_of!(ClassRecord, component);
        const MIRROR: usize = offset_of!(ClassRecord, mirror);
        let info = self.view.class(class);
        Some(match usize::try_from(offset).ok()? {
            SIZE => Const::Int(info.size as i32),
            TRAITS => Const::Int(info.traits.bits() as i32),
            DEPTH => Const::Int(info.depth as i32),
            COMPONENT => Const::Symbol(Symbol::Class(info.component?.1)),
            MIRROR => Const::Symbol(Symbol::Object(self.view.mirror(class)?)),
            _ => return None,
        })
    }

    pub(super) fn store(&mut self, value: Value) -> Rewrite {
        let access = self.fold_index(value);
        let last = access.address_args();
        let mut stored = self.f[value].args[last];
        if let Op::Unary(Unary::Narrow(kind)) = self.f[stored].op
            && kind.size() >= access.kind.size()
            && access.kind != Kind::Boolean
        {
            stored = self.f[stored].args[0];
            self.f[value].args[last] = stored;
        }
        if self.memory.held(self.f, value) == Some(stored) {
            Rewrite::Remove
        } else {
            Rewrite::Keep
        }
    }

    pub(super) fn guard(&mut self, assumption: Assumption, receiver: Value) -> Option<Value> {
        // The result of an equal guard is not worth keeping, except to know that it has held.
        let shape = (Op::Guard(assumption), Args::from_slice(&[receiver]), Some(Type::Int));
        if self.numbered.get(&shape).is_some_and(|it| self.fact(it.0).single() != Some(0)) {
            self.numbered.remove(&shape);
        }
        let selected = self.view.select(assumption.selector, self.fact(receiver).exact_class()?)?;
        Some(self.integer((selected != assumption.method).into(), Type::Int))
    }

    /// Checks and `instanceof`.
    pub(super) fn test(&mut self, value: Value) -> Rewrite {
        let Some(&subject) = self.f[value].args.first() else { return Rewrite::Keep };
        let fact = self.fact(subject);
        let passes = match self.f[value].op {
            Op::NullCheck | Op::ZeroCheck if fact.excludes_zero() => Some(true),
            Op::NullCheck | Op::ZeroCheck => (fact.single() == Some(0)).then_some(false),
            Op::BoundsCheck => self.decide(Condition::Below, [subject, self.f[value].args[1]]),
            Op::Java(JavaOp::CheckCast(_)) if fact.high == 0 => Some(true),
            Op::Java(JavaOp::CheckCast(class) | JavaOp::CheckInterface(class)) => {
                fact.is_instance(self.view, class).filter(|&passes| passes || fact.low == 1)
            }
            Op::Java(JavaOp::CheckStore) => {
                self.can_hold(subject, self.f[value].args[1]).then_some(true)
            }
            Op::Java(JavaOp::InstanceOf(class)) => return self.instance_of(subject, class).into(),
            _ => None,
        };
        match passes {
            Some(true) => Rewrite::Remove,
            Some(false) => Rewrite::Fail,
            None if self.f[value].op == Op::NullCheck => self.check_before_cast(value, subject),
            None => Rewrite::Keep,
        }
    }

    fn instance_of(&mut self, object: Value, class: ClassId) -> Option<Value> {
        let fact = self.fact(object);
        let is_instance = fact.high > 0 && fact.is_instance(self.view, class)?;
        let [no, yes] = [0, is_instance.into()].map(|answer| self.integer(answer, Type::Int));
        let null = self.f.constant(Const::Null);
        Some(self.emit(Op::Select(Condition::Ne), &[object, null, yes, no], Type::Int))
    }

    fn can_hold(&self, array: Value, element: Value) -> bool {
        let (holder, held) = (self.fact(array), self.fact(element));
        let is_own_element = matches!(self.f[element].op, Op::Load(access)
            if matches!(access.alias, Alias::Element(_)) && self.f[element].args[0] == array);
        let fits = |class: ClassId| match self.view.class(class).component {
            _ if class == self.view.array_class(Kind::Reference) => true,
            Some((_, component)) => held.is_instance(self.view, component) == Some(true),
            None => false,
        };
        held.high == 0 || is_own_element || holder.exact_class().is_some_and(fits)
    }

    /// Null passes a cast, so a null check may as well come first. Then the cast needs no test for
    /// null, and its load of the class makes the check.
    fn check_before_cast(&mut self, check: Value, object: Value) -> Rewrite {
        let before = self.kept.iter().rposition(|&value| !self.f[value].op.is_pure());
        match before {
            Some(at)
                if matches!(self.f[self.kept[at]].op, Op::Java(JavaOp::CheckCast(_)))
                    && self.f[self.kept[at]].args[0] == object
                    && self.f[self.block].terminator.landing_pad().is_none() =>
            {
                self.kept.insert(at, check);
                self.learn(object, Fact::OBJECT);
                Rewrite::Remove
            }
            _ => Rewrite::Keep,
        }
    }

    /// Notes what it shows that an instruction did not throw.
    pub(super) fn learn_from_completion(&mut self, value: Value) {
        let Node { op, args, .. } = &self.f[value];
        match (*op, &args[..]) {
            (Op::NullCheck, &[object]) => self.learn(object, Fact::OBJECT),
            (Op::BoundsCheck, &[index, length]) => self.assume(Condition::Below, [index, length]),
            (Op::Load(access) | Op::Store(access), &[_, index, ..]) if access.shift.is_some() => {
                self.learn(index, Fact::NATURAL);
            }
            (Op::NewArray { .. }, &[_, length]) => self.learn(length, Fact::NATURAL),
            (Op::Java(JavaOp::CheckCast(class) | JavaOp::CheckInterface(class)), &[object]) => {
                self.learn(object, Fact::instance(self.view, class));
            }
            (
                Op::Java(JavaOp::Invoke(..)) | Op::Call(Callee::Cache(_) | Callee::Stub(_)),
                &[receiver, ..],
            ) => {
                self.learn(receiver, Fact::OBJECT);
            }
            _ => {}
        }
    }
}
