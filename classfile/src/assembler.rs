//! Builds method bodies in memory, each with a small constant pool of its own.
//!
//! The assembler works out `max_stack` and `max_locals`, but writes no stack map: it serves
//! generated code, which is trusted. Emitting nonsense is the caller's bug, and may panic.

use alloc::{sync::Arc, vec, vec::Vec};

use crate::encode::encode;
use crate::{
    Code, Constant, ConstantPool, FieldOp, Instruction, InvokeKind, JavaString, MemberRef, Name,
    descriptor,
};

/// A place in the code, which branches can name before it is known.
#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the generated method exceeds the limits of a class file")]
pub struct TooLarge;

pub struct Assembler {
    bytes: Vec<u8>,
    pool: ConstantPool,
    /// The units on the operand stack here.
    depth: u32,
    max_stack: u32,
    max_locals: usize,
    labels: Vec<Place>,
    /// The `pc` of each branch, and where it leads.
    branches: Vec<(usize, Label)>,
    is_too_large: bool,
}

#[derive(Default)]
struct Place {
    pc: Option<usize>,
    /// The stack's depth on arrival by a branch.
    depth: Option<u32>,
}

impl Assembler {
    pub fn for_static(descriptor: &str) -> Self {
        Self::new(descriptor::parameter_slots(descriptor))
    }

    pub fn for_instance(descriptor: &str) -> Self {
        Self::new(descriptor::parameter_slots(descriptor) + 1)
    }

    /// A static method without parameters that returns a constant of another class's pool.
    pub fn loading(pool: &Arc<ConstantPool>, index: u16) -> Option<Arc<Code>> {
        let kind = pool.get(index)?.loaded_kind()?;
        let body = [Instruction::Ldc(index), Instruction::Return(Some(kind))];
        let bytes = body.into_iter().flat_map(|it| encode(it, 0, pool)).collect();
        let pool = pool.clone();
        Some(Arc::new(Code { max_stack: kind.slots(), bytes, pool, ..Code::default() }))
    }

    fn new(argument_slots: usize) -> Self {
        Assembler {
            bytes: Vec::new(),
            pool: ConstantPool { constants: vec![Constant::Unusable], ..Default::default() },
            depth: 0,
            max_stack: 0,
            max_locals: argument_slots,
            labels: Vec::new(),
            branches: Vec::new(),
            is_too_large: argument_slots > 255,
        }
    }

    /// Any instruction but a switch. For a branch, see [`branch`](Self::branch).
    pub fn emit(&mut self, instruction: Instruction) -> &mut Self {
        let effect = instruction.stack_effect(&self.pool).filter(|_| !self.is_too_large);
        let Some((popped, pushed)) = effect else {
            self.is_too_large = true;
            return self;
        };
        self.depth = self.depth.strict_sub(popped.into()) + u32::from(pushed);
        self.max_stack = self.max_stack.max(self.depth);
        if let Instruction::Load(kind, local) | Instruction::Store(kind, local) = instruction {
            self.max_locals = self.max_locals.max(usize::from(local) + usize::from(kind.slots()));
        }
        self.bytes.extend(encode(instruction, self.bytes.len() as u32, &self.pool));
        self.is_too_large = self.bytes.len() > u16::MAX.into();
        self
    }

    /// Adds a constant and emits the instruction that `user` makes of its index.
    pub fn with(&mut self, constant: Constant, user: impl FnOnce(u16) -> Instruction) -> &mut Self {
        // A constant costs two bytes of code at least, so the code is full before the pool is.
        let index = self.pool.constants.len() as u16;
        self.pool.constants.push(constant);
        self.emit(user(index))
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        match i16::try_from(value) {
            Ok(_) => self.emit(Instruction::IntConst(value)),
            Err(_) => self.with(Constant::Integer(value), Instruction::Ldc),
        }
    }

    pub fn string(&mut self, value: impl Into<JavaString>) -> &mut Self {
        self.with(Constant::String(value.into()), Instruction::Ldc)
    }

    /// An instruction that names a class: `class("p/C", Instruction::CheckCast)`.
    pub fn class(&mut self, name: impl Into<Name>, user: fn(u16) -> Instruction) -> &mut Self {
        self.with(Constant::Class(name.into()), user)
    }

    pub fn field(&mut self, op: FieldOp, field: MemberRef) -> &mut Self {
        self.with(Constant::Field(field), |index| Instruction::Field(op, index))
    }

    /// Calls a method of a class, or with `InvokeKind::Interface` one of an interface.
    pub fn invoke(
        &mut self,
        kind: InvokeKind,
        class: &str,
        name: &str,
        descriptor: &str,
    ) -> &mut Self {
        let method = MemberRef::new(class, name, descriptor);
        let constant = match kind {
            InvokeKind::Interface => Constant::InterfaceMethod(method),
            _ => Constant::Method(method),
        };
        self.with(constant, |index| Instruction::Invoke(kind, index))
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(Place::default());
        Label(self.labels.len() - 1)
    }

    /// Emits a branch to `label`: `branch(done, |to| Instruction::If(Condition::Eq, to))`.
    pub fn branch(&mut self, label: Label, branch: impl FnOnce(u32) -> Instruction) -> &mut Self {
        self.branches.push((self.bytes.len(), label));
        let instruction = branch(0);
        self.emit(instruction);
        self.labels[label.0].depth = Some(self.depth);
        if let Instruction::Jsr(_) = instruction {
            self.depth = self.depth.saturating_sub(1); // The subroutine takes its return address.
        }
        self
    }

    /// Puts `label` before the next instruction.
    pub fn bind(&mut self, label: Label) -> &mut Self {
        let place = &mut self.labels[label.0];
        place.pc = Some(self.bytes.len());
        self.depth = place.depth.unwrap_or(self.depth);
        self
    }

    pub fn finish(mut self) -> Result<Arc<Code>, TooLarge> {
        if self.is_too_large {
            return Err(TooLarge);
        }
        for (pc, label) in self.branches {
            let target = self.labels[label.0].pc.expect("every label is bound");
            let offset = i16::try_from(target as isize - pc as isize).map_err(|_| TooLarge)?;
            self.bytes[pc + 1..pc + 3].copy_from_slice(&offset.to_be_bytes());
        }
        Ok(Arc::new(Code {
            max_stack: self.max_stack.try_into().map_err(|_| TooLarge)?,
            max_locals: self.max_locals.try_into().map_err(|_| TooLarge)?,
            bytes: self.bytes,
            pool: Arc::new(self.pool),
            ..Code::default()
        }))
    }
}
