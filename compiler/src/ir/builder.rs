//! Appends instructions to a function, and gives those that throw their landing pads.

use super::*;
use crate::view::{MethodTraits, View};
use ibrik_runtime_core::{ClassId, MethodId};

pub struct Builder<'f> {
    pub f: &'f mut Function,
    pub block: Block,
    pub position: PositionId,
    /// Where exceptions go: a block whose one parameter is the exception.
    pub handler: Option<Block>,
}

impl<'f> Builder<'f> {
    pub fn at_end(f: &'f mut Function, block: Block, position: PositionId) -> Builder<'f> {
        Builder { f, block, position, handler: None }
    }

    /// Takes out an instruction so that code can be built in its place, under its handler. That code
    /// must jump to the returned block, whose parameter is the result if there is one. Earlier
    /// instructions of the block keep their indices.
    pub fn replacing(f: &'f mut Function, block: Block, index: usize) -> (Builder<'f>, Block) {
        let handler = f.has_landing_pad(block, index).then(|| {
            let (next, pad) =
                (f[block].terminator.successors()[0], f[block].terminator.successors()[1]);
            f[block].terminator = Terminator::Jump(next, Args::new());
            let caught = f[pad].instructions.remove(0);
            f[caught].op = Op::Param;
            f[pad].params.push(caught);
            pad
        });
        let next = f.split(block, index + 1);
        let value = f[block].instructions.remove(index);
        if f[value].ty.is_some() {
            (f[value].op, f[value].args) = (Op::Param, Args::new());
            f[next].params.push(value);
        }
        let position = f[value].position;
        (Builder { f, block, position, handler }, next)
    }

    pub fn emit(&mut self, op: Op, args: &[Value], ty: Option<Type>) -> Value {
        let value = self.f.add_node(op, args, ty, self.position);
        self.append(value);
        value
    }

    /// Places an instruction that is in no block.
    pub fn append(&mut self, value: Value) {
        self.f[self.block].instructions.push(value);
        if let Some(handler) = self.handler.filter(|_| self.f[value].op.can_throw()) {
            let (next, pad) = (self.f.add_block(), self.f.add_block());
            let caught = self.f.add_node(Op::Caught, &[], Some(Type::Reference), self.position);
            self.f[pad].instructions.push(caught);
            self.f[pad].terminator = Terminator::Jump(handler, Args::from_slice(&[caught]));
            self.end(Terminator::Try([next, pad]));
            self.block = next;
        }
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.f.constant(Const::Int(value))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.f.constant(Const::zero(ty))
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Value {
        self.f.constant(Const::Symbol(symbol))
    }

    pub fn class(&mut self, class: ClassId) -> Value {
        self.symbol(Symbol::Class(class))
    }

    pub fn unary(&mut self, op: Unary, operand: Value, result: Type) -> Value {
        self.emit(Op::Unary(op), &[operand], Some(result))
    }

    pub fn binary(&mut self, op: Binary, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op), &[left, right], Some(self.f.ty(left)))
    }

    pub fn binary_int(&mut self, op: Binary, left: Value, right: i32) -> Value {
        let right = self.int(right);
        self.binary(op, left, right)
    }

    pub fn select(&mut self, test: Condition, [a, b]: [Value; 2], [yes, no]: [Value; 2]) -> Value {
        self.emit(Op::Select(test), &[a, b, yes, no], Some(self.f.ty(yes)))
    }

    pub fn load(&mut self, access: Access, address: &[Value]) -> Value {
        self.emit(Op::Load(access), address, Some(access.kind.into()))
    }

    /// An instruction without a result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.emit(op, args, None);
    }

    /// A direct call, and its result. Whatever follows one that never returns is unreachable.
    pub fn call(&mut self, view: &dyn View, method: MethodId, args: &[Value]) -> Option<Value> {
        let info = view.method(method);
        let callee = info.service.map_or(Callee::Method(method), Callee::Service);
        let call = self.emit(Op::Call(callee), args, info.result.map(|result| result.kind.into()));
        if info.traits.contains(MethodTraits::NEVER_RETURNS)
            || info.service.is_some_and(|service| service.never_returns())
        {
            self.block = self.f.add_block();
        }
        self.f[call].fact = Fact::declared(view, info.result?);
        Some(call)
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.f[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, target: Block, args: &[Value]) {
        self.end(Terminator::Jump(target, Args::from_slice(args)));
    }

    /// Ends the block with a branch to two new ones.
    pub fn branch(&mut self, condition: Condition, args: [Value; 2]) -> [Block; 2] {
        let targets = [self.f.add_block(), self.f.add_block()];
        self.end(Terminator::Branch(condition, args, targets));
        targets
    }

    /// Jumps to `target` if the condition holds, and otherwise goes on.
    pub fn jump_if(
        &mut self,
        test: Condition,
        operands: [Value; 2],
        target: Block,
        args: &[Value],
    ) {
        let [taken, next] = self.branch(test, operands);
        self.f[taken].terminator = Terminator::Jump(target, Args::from_slice(args));
        self.block = next;
    }

    /// Likewise, where the profile tells how often it holds.
    pub fn jump_with_odds(&mut self, test: Condition, operands: [Value; 2], to: Block, odds: f32) {
        let [taken, next] = self.branch(test, operands);
        self.f[taken].terminator = Terminator::Jump(to, Args::new());
        (self.f[taken].odds, self.f[next].odds) = (Some(odds), Some(1.0 - odds));
        self.block = next;
    }
}
