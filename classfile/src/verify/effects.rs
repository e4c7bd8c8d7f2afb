//! What each instruction needs of a frame, and what it makes of it (JVMS 4.10.1.9).
//!
//! Where control goes next is the drivers' business.

use super::frame::Frame;
use super::types::{THROWABLE, Type, component};
use super::{Algorithm, Result, Verifier};
use crate::{Constant, Instruction, Kind, OBJECT, descriptor};

impl Verifier<'_, '_> {
    /// The instruction has passed [`check_operands`](Self::check_operands).
    pub(super) fn execute(
        &mut self,
        pc: u32,
        instruction: Instruction,
        frame: &mut Frame,
    ) -> Result<()> {
        use Instruction::*;
        use Kind::{Double, Float, Int, Long, Reference};
        self.types.spend(1)?;
        match instruction {
            Nop | Goto(_) | Ret(_) => {}
            NullConst => frame.push(Type::Null),
            IntConst(_) => self.compute(frame, &[], Some(Int))?,
            LongConst(_) => self.compute(frame, &[], Some(Long))?,
            FloatConst(_) => self.compute(frame, &[], Some(Float))?,
            DoubleConst(_) => self.compute(frame, &[], Some(Double))?,
            Ldc(index) | Invoke(crate::InvokeKind::Constant, index) => {
                frame.push(self.constant_type(index))
            }
            Jsr(target) => frame.push(Type::ReturnAddress(target)),

            Load(kind, local) => frame.push(self.load(frame, kind, local.into())?),
            Store(kind, local) => self.store(frame, kind, local.into())?,
            Increment(local, _) => drop(self.load(frame, Int, local.into())?),
            ArrayLoad(kind) => {
                self.pop_kind(frame, Int)?;
                let element = self.pop_array(frame, Some(kind))?;
                frame.push(element);
            }
            ArrayStore(kind) => {
                self.compute(frame, &[Int, kind], None)?;
                self.pop_array(frame, Some(kind))?;
            }
            ArrayLength => {
                self.pop_array(frame, None)?;
                frame.push(Type::Int);
            }

            Pop => frame.stack.truncate(frame.boundary(1)?),
            Pop2 => frame.stack.truncate(frame.boundary(2)?),
            Dup => duplicate(frame, 1, 0)?,
            DupX1 => duplicate(frame, 1, 1)?,
            DupX2 => duplicate(frame, 1, 2)?,
            Dup2 => duplicate(frame, 2, 0)?,
            Dup2X1 => duplicate(frame, 2, 1)?,
            Dup2X2 => duplicate(frame, 2, 2)?,
            Swap => {
                let (upper, lower) = (frame.boundary(1)?, frame.boundary(2)?);
                frame.stack.swap(upper, lower);
            }

            Binary(op, kind) if op.is_shift() => self.compute(frame, &[kind, Int], Some(kind))?,
            Binary(_, kind) => self.compute(frame, &[kind, kind], Some(kind))?,
            Negate(kind) => self.compute(frame, &[kind], Some(kind))?,
            Convert(from, to) => self.compute(frame, &[from], Some(to))?,
            Compare(kind, _) => self.compute(frame, &[kind, kind], Some(Int))?,

            If(..) | Switch(_) => self.compute(frame, &[Int], None)?,
            IfCompare(_, Reference, _) => (0..2).try_for_each(|_| self.pop_identity(frame))?,
            IfCompare(..) => self.compute(frame, &[Int, Int], None)?,
            IfNull(..) => self.pop_any_reference(frame).map(drop)?,
            MonitorEnter | MonitorExit => self.pop_identity(frame)?,
            Return(kind) => self.leave(frame, kind)?,
            Throw => self.pop_class(frame, THROWABLE).map(drop)?,

            Field(op, index) => self.access_field(frame, op, self.field_operand(index)?)?,
            Invoke(kind, index) => self.invoke(frame, kind, index)?,

            New(_) => {
                // An object of an earlier round would share this one's type, and its constructor.
                let made = Type::Uninitialized(pc);
                self.types.spend(frame.steps_to_visit())?;
                require!(
                    !frame.stack.contains(&made),
                    "the last object made here is unconstructed"
                );
                frame.replace(made, Type::Top);
                frame.push(made);
            }
            NewArray(kind) => self.new_array(frame, 1, &["[", kind.descriptor()].concat())?,
            NewReferenceArray(index) => {
                self.new_array(frame, 1, &descriptor::array_of(self.class_operand(index)?))?;
            }
            NewMultiArray(index, lengths) => {
                self.new_array(frame, lengths, self.class_operand(index)?)?;
            }
            CheckCast(index) => {
                self.pop_kind(frame, Reference)?;
                frame.push(self.types.reference(self.class_operand(index)?));
            }
            InstanceOf(_) => self.compute(frame, &[Reference], Some(Int))?,
        }
        self.check_depth(frame.stack.len())
    }

    pub(super) fn check_depth(&self, depth: usize) -> Result<()> {
        let limit = self.code.max_stack;
        require!(depth <= limit.into(), "the operand stack outgrows max_stack, which is {limit}");
        Ok(())
    }

    /// Pops a value that can be used as `wanted`, and returns its own type.
    pub(super) fn pop(&mut self, frame: &mut Frame, wanted: Type) -> Result<Type> {
        let found = frame.pop()?;
        self.types.expect(found, wanted, "an operand")?;
        Ok(found)
    }

    pub(super) fn pop_class(&mut self, frame: &mut Frame, class: &str) -> Result<Type> {
        let wanted = self.types.reference(class);
        self.pop(frame, wanted)
    }

    /// A reference must be null or constructed.
    fn pop_kind(&mut self, frame: &mut Frame, kind: Kind) -> Result<Type> {
        match Type::primitive(kind) {
            Some(primitive) => self.pop(frame, primitive),
            None => self.pop_class(frame, OBJECT),
        }
    }

    fn pop_any_reference(&mut self, frame: &mut Frame) -> Result<Type> {
        match frame.pop()? {
            found if found.is_reference() => Ok(found),
            found => Err(self.types.mismatch("an operand", found, "a reference")),
        }
    }

    /// A reference to compare or lock. Only type checking lets it be unconstructed.
    fn pop_identity(&mut self, frame: &mut Frame) -> Result<()> {
        match self.algorithm {
            Algorithm::Checking => self.pop_any_reference(frame).map(drop),
            Algorithm::Inference => self.pop_kind(frame, Kind::Reference).map(drop),
        }
    }

    /// Pops null or an array, of `kind` if one is given. Returns the type of its elements.
    fn pop_array(&mut self, frame: &mut Frame, kind: Option<Kind>) -> Result<Type> {
        let found = frame.pop()?;
        if found == Type::Null {
            return Ok(kind.and_then(Type::primitive).unwrap_or(Type::Null));
        }
        let name = self.types.name(found).unwrap_or_default();
        let own = match name.strip_prefix('[').map(Kind::of_descriptor) {
            Some(Kind::Boolean) => Some(Kind::Byte),
            own => own,
        };
        match (own, kind) {
            (Some(own), _) if kind.is_none_or(|kind| kind == own) => Ok(Type::primitive(own)
                .unwrap_or_else(|| self.types.reference(component(&name).unwrap_or(OBJECT)))),
            (_, Some(kind)) => {
                Err(self.types.mismatch("an operand", found, format_args!("an array of {kind}s")))
            }
            (_, None) => Err(self.types.mismatch("an operand", found, "an array")),
        }
    }

    /// Replaces `operands`, the last on top, with a primitive `result`.
    fn compute(
        &mut self,
        frame: &mut Frame,
        operands: &[Kind],
        result: Option<Kind>,
    ) -> Result<()> {
        for &operand in operands.iter().rev() {
            self.pop_kind(frame, operand)?;
        }
        if let Some(result) = result.and_then(Type::primitive) {
            frame.push(result);
        }
        Ok(())
    }

    fn constant_type(&mut self, index: u16) -> Type {
        match self.code.pool.get(index) {
            Some(Constant::String(_)) => self.types.reference("java/lang/String"),
            Some(Constant::Class(_)) => self.types.reference("java/lang/Class"),
            Some(Constant::MethodType(_)) => self.types.reference("java/lang/invoke/MethodType"),
            Some(Constant::MethodHandle(_)) => {
                self.types.reference("java/lang/invoke/MethodHandle")
            }
            Some(Constant::Dynamic(constant)) => self.types.of_descriptor(&constant.descriptor),
            number => number
                .and_then(Constant::loaded_kind)
                .and_then(Type::primitive)
                .unwrap_or(Type::Top),
        }
    }

    fn load(&self, frame: &Frame, kind: Kind, local: usize) -> Result<Type> {
        let found = frame.local(local);
        let suits = Type::primitive(kind).map_or(found.is_reference(), |wanted| found == wanted);
        if !suits {
            return Err(self.types.mismatch(format_args!("local {local}"), found, kind));
        }
        let is_whole = !found.is_wide() || frame.local(local + 1) == Type::SecondHalf;
        require!(is_whole, "half of the {kind} in local {local} has been overwritten");
        Ok(found)
    }

    fn store(&mut self, frame: &mut Frame, kind: Kind, local: usize) -> Result<()> {
        let value = match (kind, frame.stack.last()) {
            (Kind::Reference, Some(Type::ReturnAddress(_))) => frame.pop()?,
            (Kind::Reference, _) => self.pop_any_reference(frame)?,
            _ => self.pop_kind(frame, kind)?,
        };
        self.types.spend(local.saturating_sub(frame.locals.len()))?;
        frame.store(local, value);
        Ok(())
    }

    fn new_array(&mut self, frame: &mut Frame, lengths: u8, class: &str) -> Result<()> {
        for _ in 0..lengths {
            self.pop(frame, Type::Int)?;
        }
        frame.push(self.types.reference(class));
        Ok(())
    }

    fn leave(&mut self, frame: &mut Frame, kind: Option<Kind>) -> Result<()> {
        let result = descriptor::result(&self.method.descriptor);
        self.types.spend(self.method.descriptor.len())?;
        require!(
            kind == Kind::of_result(result).map(Kind::on_stack),
            "the method must return {}",
            descriptor::display_type(result)
        );
        if kind.is_some() {
            let wanted = self.types.of_descriptor(result);
            self.types.expect(frame.pop()?, wanted, "the result")?;
        }
        require!(!frame.this_uninitialized, "the constructor calls neither super() nor this()");
        Ok(())
    }
}

/// Copies the top `slots` of the stack to below the `skipped` slots under them.
fn duplicate(frame: &mut Frame, slots: usize, skipped: usize) -> Result<()> {
    let (from, to) = (frame.boundary(slots)?, frame.boundary(slots + skipped)?);
    frame.stack.extend_from_within(from..);
    frame.stack[to..].rotate_right(slots);
    Ok(())
}
