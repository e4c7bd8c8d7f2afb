//! Translates one method's bytecode into SSA.
//!
//! The operand stack is simulated, and crosses merges as block parameters. Locals are
//! [`Variables`], one for each slot and type, so neither liveness nor the shape of the control flow
//! matters here. Nothing is optimized, except that what the view calls dead is never looked at.

mod calls;
mod counters;
mod debugging;
mod flow;
mod intrinsics;
mod objects;
mod resume;
mod stack;

use crate::ir::*;
use crate::view::{Helper, MethodInfo, MethodTraits, Profile, View};
use crate::{CompileError, Local, backend::output::Position};
use alloc::vec::Vec;
use ibrik_classfile::{BinaryOp, Code, Instruction};
use ibrik_image::Isa;
use ibrik_image::kernel::Service;
use ibrik_runtime_core::{Map, MethodId};

type Result<T> = core::result::Result<T, CompileError>;

/// Whether the next instruction runs after this one.
#[derive(PartialEq, Eq)]
enum Flow {
    Continues,
    Ends,
}

struct Translator<'a> {
    b: Builder<'a>,
    view: &'a dyn View,
    isa: Isa,
    method: MethodId,
    info: MethodInfo<'a>,
    code: &'a Code,
    pc: u32,
    /// A `long` or a `double` takes one entry.
    stack: Vec<Value>,
    locals: Variables,
    /// The offsets that are jumped to, and the block of each once an edge has reached it.
    labels: Map<u32, Option<Block>>,
    /// Labels whose blocks are still to be filled.
    pending: Vec<(u32, Block)>,
    /// The block that picks among these entries of the exception table.
    dispatchers: Map<Vec<usize>, Block>,
    /// What a synchronized method has locked, and the handler that unlocks it.
    monitor: Option<(Value, Block)>,
    counters: Option<counters::Counters>,
    profile: Option<Profile>,
}

/// `callers` chooses the part of the profile to follow, if there is one.
pub fn translate(
    view: &dyn View,
    isa: Isa,
    method: MethodId,
    callers: Option<&[(MethodId, u32)]>,
) -> Result<Function> {
    let mut f = Function::new(method);
    let profile = callers.and_then(|callers| view.profile(callers, method));
    f.context = callers.zip(profile.as_ref()).map(|(callers, profile)| Context {
        callers: callers.into(),
        heat: profile.calls as f32 / profile.hot_count as f32,
    });
    let info = view.method(method);
    for (index, &declared) in info.parameters.iter().enumerate() {
        let param = f.add_param(Function::ENTRY, declared.kind.into());
        // Bytecode may pass any `int` as a smaller type, so only references are trusted.
        if declared.kind == Kind::Reference {
            f[param].fact = Fact::declared(view, declared);
        }
        if index == 0 && !info.traits.contains(MethodTraits::STATIC) {
            f[param].fact.low = 1;
        }
    }
    Translator::fill(&mut f, view, isa, profile, |translator| translator.body())?;
    if info.traits.contains(MethodTraits::DEBUGGABLE) {
        debugging::spell_out_null_checks(&mut f, view);
    }
    Ok(f)
}

/// The rest of a method from `pc` on, and what its parameters stand for.
pub fn translate_rest(
    view: &dyn View,
    isa: Isa,
    method: MethodId,
    pc: u32,
) -> Result<(Function, Vec<Local>)> {
    let mut f = Function::new(method);
    let locals = Translator::fill(&mut f, view, isa, None, |translator| translator.resume(pc))?;
    let locals = resume::drop_unread(&mut f, locals);
    Ok((f, locals))
}

impl Translator<'_> {
    /// Lets `work` translate into a function that has only its entry block.
    fn fill<T>(
        f: &mut Function,
        view: &dyn View,
        isa: Isa,
        profile: Option<Profile>,
        work: impl FnOnce(&mut Translator) -> Result<T>,
    ) -> Result<T> {
        let (method, info) = (f.method, view.method(f.method));
        let no_code = info.code.is_none().then(Code::default);
        let mut translator = Translator {
            b: Builder::at_end(f, Function::ENTRY, PositionId(0)),
            view,
            isa,
            method,
            info,
            code: info.code.or(no_code.as_ref()).expect("one of the two exists"),
            pc: 0,
            stack: Vec::new(),
            locals: Variables::default(),
            labels: Map::default(),
            pending: Vec::new(),
            dispatchers: Map::default(),
            monitor: None,
            counters: None,
            profile,
        };
        let result = work(&mut translator)?;
        let locals = translator.locals;
        locals.finish(f, Replacements::default());
        Ok(result)
    }

    fn malformed(&self, cause: &'static str) -> CompileError {
        CompileError::Bytecode { pc: self.pc, cause }
    }

    fn body(&mut self) -> Result<()> {
        let params = self.b.f[Function::ENTRY].params.clone();
        if let Some(result) = self.built_in(self.method, &params) {
            self.b.end(Terminator::Return(result));
            return Ok(());
        }
        if self.info.code.is_none() {
            return Err(self.malformed("the method has no code"));
        }
        self.start_counting();
        let mut slot = 0;
        for (&param, declared) in params.iter().zip(self.info.parameters) {
            self.store_local(slot, param);
            slot += declared.kind.slots();
        }
        if self.info.traits.contains(MethodTraits::SYNCHRONIZED) {
            self.lock_method(&params);
        }
        self.translate_from(0)
    }

    fn translate_from(&mut self, pc: u32) -> Result<()> {
        self.find_labels()?;
        self.goto(pc)?;
        while let Some((pc, block)) = self.pending.pop() {
            self.b.block = block;
            self.stack.clone_from(&self.b.f[block].params);
            self.run(pc)?;
        }
        Ok(())
    }

    /// Translates from `pc` up to the next label.
    fn run(&mut self, mut pc: u32) -> Result<()> {
        while self.view.is_live(self.method, pc) {
            self.pc = pc;
            if self.is_debuggable() {
                self.mark_statement();
            }
            let (instruction, next) = self.decode(pc)?;
            if !self.shuffle(instruction)? {
                self.b.position = PositionId(self.b.f.positions.len() as u32);
                self.b.f.positions.push(Position { method: self.method, pc, caller: None });
                self.b.handler = self.handler()?;
                if self.instruction(instruction, next)? == Flow::Ends {
                    break;
                }
            }
            if self.labels.contains_key(&next) {
                return self.goto(next);
            }
            pc = next;
        }
        Ok(())
    }

    fn decode(&self, pc: u32) -> Result<(Instruction, u32)> {
        let cause = "there is no valid instruction";
        self.code.decode(pc).map_err(|_| CompileError::Bytecode { pc, cause })
    }

    /// Translates what [`Self::shuffle`] leaves.
    fn instruction(&mut self, instruction: Instruction, next: u32) -> Result<Flow> {
        use Instruction as I;
        let result = match instruction {
            I::Increment(slot, by) => {
                let old = self.load_local(slot, Type::Int);
                let new = self.b.binary_int(Binary::Add, old, by.into());
                self.store_local(slot, new);
                return Ok(Flow::Continues);
            }
            I::Binary(op, _) => {
                let [left, right] = self.pop_array()?;
                self.arithmetic(op, left, right)
            }
            I::Negate(kind) => {
                let operand = self.pop()?;
                self.b.unary(Unary::Neg, operand, kind.into())
            }
            I::Convert(_, to) => {
                let operand = self.pop()?;
                let op = if to == to.on_stack() { Unary::Convert } else { Unary::Narrow(to) };
                self.b.unary(op, operand, to.into())
            }
            I::Compare(_, nan) => {
                let operands: [Value; 2] = self.pop_array()?;
                self.b.emit(Op::Java(JavaOp::Compare(nan)), &operands, Some(Type::Int))
            }
            I::If(condition, target) | I::IfNull(condition, target) => {
                let operand = self.pop()?;
                let zero = self.b.zero(self.b.f.ty(operand));
                return self.branch(condition.into(), [operand, zero], target, next);
            }
            I::IfCompare(condition, _, target) => {
                let operands = self.pop_array()?;
                return self.branch(condition.into(), operands, target, next);
            }
            I::Goto(_) | I::Jsr(_) | I::Ret(_) | I::Switch(_) | I::Return(_) | I::Throw => {
                self.transfer(instruction, next)?;
                return Ok(Flow::Ends);
            }
            I::Invoke(..) => return self.invoke(),
            _ => return self.object_instruction(instruction),
        };
        self.stack.push(result);
        Ok(Flow::Continues)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let ty = self.b.f.ty(left);
        if op == BinaryOp::Rem && ty.is_float() {
            let service =
                if ty == Type::Float { Service::FloatRemainder } else { Service::DoubleRemainder };
            return self.b.emit(Op::Call(Callee::Service(service)), &[left, right], Some(ty));
        }
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && ty.is_integer() {
            self.b.effect(Op::ZeroCheck, &[right]);
        }
        let op = match op {
            BinaryOp::Add => Binary::Add,
            BinaryOp::Sub => Binary::Sub,
            BinaryOp::Mul => Binary::Mul,
            BinaryOp::Div => Binary::Div,
            BinaryOp::Rem => Binary::Rem,
            BinaryOp::Shl => Binary::Shl,
            BinaryOp::Shr => Binary::Shr,
            BinaryOp::Ushr => Binary::Ushr,
            BinaryOp::And => Binary::And,
            BinaryOp::Or => Binary::Or,
            BinaryOp::Xor => Binary::Xor,
        };
        self.b.binary(op, left, right)
    }

    /// What is left of an `int` that is returned or stored as `kind` (JVMS 6.5, `ireturn`).
    fn narrow(&mut self, value: Value, kind: Kind) -> Value {
        match kind {
            Kind::Boolean => self.b.binary_int(Binary::And, value, 1),
            Kind::Byte | Kind::Char | Kind::Short => {
                self.b.unary(Unary::Narrow(kind), value, Type::Int)
            }
            _ => value,
        }
    }

    fn call_helper(&mut self, helper: Helper, args: &[Value]) -> Option<Value> {
        self.b.call(self.view, self.view.helper(helper), args)
    }
}
