//! Carries facts through the bytecode of one method.
//!
//! The unit of work is a *block*: from a branch target or a call up to the next. A block keeps the
//! facts at its start, and runs again whenever they rise or something that it watches does. Calls
//! start blocks so that a callee's first return resumes its callers just where they stopped.

use super::fact::absorb_all;
use super::{Analysis, Fact, Site, Subject, Why};
use ibrik_classfile::{BinaryOp, Code, Condition, Constant, FieldOp, Instruction, Kind};
use ibrik_compiler::view::Helper;
use ibrik_runtime_core::link::Link;
use ibrik_runtime_core::{ClassId, Map, MethodId};

#[derive(Default)]
pub(super) struct Blocks {
    /// By bytecode offset.
    starts: Vec<bool>,
    frames: Map<u32, Frame>,
}

/// A `long` or a `double` takes two entries, each `Any`.
#[derive(Clone)]
pub(super) struct Frame {
    locals: Vec<Fact>,
    stack: Vec<Fact>,
}

impl Frame {
    fn pop(&mut self) -> Fact {
        self.stack.pop().unwrap_or(Fact::Any)
    }

    pub(super) fn pop_slots(&mut self, count: usize) -> Vec<Fact> {
        self.stack.split_off(self.stack.len().saturating_sub(count))
    }

    fn pop_value(&mut self, kind: Kind) -> Fact {
        (0..kind.slots()).fold(Fact::Any, |_, _| self.pop())
    }

    /// Gives `None`, which ends the block, if there is no value.
    pub(super) fn push(&mut self, kind: Kind, fact: Fact) -> Option<()> {
        let slots = std::iter::repeat_n(fact, kind.slots().into());
        (fact != Fact::Nothing).then(|| self.stack.extend(slots))
    }

    /// Copies the top `count` entries to below the `under` entries beneath them.
    fn duplicate(&mut self, count: usize, under: usize) {
        let top = self.stack[self.stack.len().saturating_sub(count)..].to_vec();
        let at = self.stack.len().saturating_sub(count + under);
        self.stack.splice(at..at, top);
    }
}

/// Where the analysis stands.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub block: Site,
    pub site: Site,
}

impl Analysis<'_> {
    /// Lets the method's current arguments flow into its first block.
    pub(super) fn enter(&mut self, method: MethodId, code: &Code) {
        if self.blocks[method].starts.is_empty() {
            self.blocks[method].starts = block_starts(code);
            self.reach.methods[method].live = vec![false; code.bytes.len()];
        }
        let mut locals = self.reach.methods[method].arguments.clone();
        locals.resize(locals.len().max(code.max_locals.into()), Fact::Nothing);
        self.flow_to(Site { method, pc: 0 }, &Frame { locals, stack: Vec::new() });
    }

    fn flow_to(&mut self, target: Site, frame: &Frame) {
        let frames = &mut self.blocks[target.method].frames;
        let changed = match frames.get_mut(&target.pc) {
            Some(known) => {
                absorb_all(&mut known.locals, &frame.locals)
                    | absorb_all(&mut known.stack, &frame.stack)
            }
            None => frames.insert(target.pc, frame.clone()).is_none(),
        };
        if changed {
            self.enqueue(target);
        }
    }

    pub(super) fn run_block(&mut self, block: Site) {
        let Site { method, mut pc } = block;
        let Some(code) = self.universe[method].code.clone() else { return };
        let mut frame = self.blocks[method].frames[&pc].clone();
        let mut locals_changed = true;
        while let Ok((instruction, next)) = code.decode(pc) {
            let at = Cursor { block, site: Site { method, pc } };
            self.reach.methods[method].live[pc as usize] = true;
            self.flow_to_handlers(at, &code, &frame, locals_changed);
            locals_changed =
                matches!(instruction, Instruction::Store(..) | Instruction::Increment(..));
            if self.run_instruction(at, &code, instruction, next, &mut frame).is_none() {
                return;
            }
            pc = next;
            if self.blocks[method].starts.get(pc as usize) == Some(&true) {
                return self.flow_to(Site { method, pc }, &frame);
            }
        }
    }

    fn flow_to_handlers(&mut self, at: Cursor, code: &Code, frame: &Frame, locals_changed: bool) {
        let Site { method, pc } = at.site;
        for handler in code.handlers_at(pc).filter(|handler| locals_changed || handler.start == pc)
        {
            if let Some(name) = &handler.catch_type {
                let Ok(class) = self.universe.load(name) else { continue };
                if !self.has_instances(class, at.block) {
                    continue;
                }
            }
            let caught = Frame { locals: frame.locals.clone(), stack: vec![Fact::NonNull] };
            self.flow_to(Site { method, pc: handler.target }, &caught);
        }
    }

    /// `None` if, as far as is known, the next instruction does not follow.
    fn run_instruction(
        &mut self,
        at: Cursor,
        code: &Code,
        instruction: Instruction,
        next: u32,
        frame: &mut Frame,
    ) -> Option<()> {
        use Instruction::*;
        let method = at.site.method;
        match instruction {
            NullConst => frame.stack.push(Fact::Null),
            IntConst(value) => frame.stack.push(Fact::Int(value)),
            Ldc(index) => {
                let constant = code.pool.get(index)?;
                frame.push(constant.loaded_kind()?, self.load_constant(at.site, constant)?)?;
            }
            Load(kind, local) => frame.push(kind, *frame.locals.get(usize::from(local))?)?,
            Store(kind, local) => {
                let value = frame.pop_value(kind);
                let first = usize::from(local);
                frame.locals.get_mut(first..first + usize::from(kind.slots()))?.fill(value);
            }
            Increment(local, _) => *frame.locals.get_mut(usize::from(local))? = Fact::Any,
            Dup => frame.duplicate(1, 0),
            DupX1 => frame.duplicate(1, 1),
            DupX2 => frame.duplicate(1, 2),
            Dup2 => frame.duplicate(2, 0),
            Dup2X1 => frame.duplicate(2, 1),
            Dup2X2 => frame.duplicate(2, 2),
            Swap => {
                frame.duplicate(1, 1);
                frame.pop();
            }
            Binary(op, Kind::Int) => {
                let (right, left) = (frame.pop(), frame.pop());
                frame.stack.push(fold(op, left, right));
            }
            If(condition, target) => {
                let taken = compare(condition, Kind::Int, frame.pop(), Fact::Int(0));
                self.branch(taken, Site { method, pc: target }, frame)?;
            }
            IfCompare(condition, kind, target) => {
                let (right, left) = (frame.pop(), frame.pop());
                let taken = compare(condition, kind, left, right);
                self.branch(taken, Site { method, pc: target }, frame)?;
            }
            IfNull(condition, target) => {
                let taken = compare(condition, Kind::Reference, frame.pop(), Fact::Null);
                self.branch(taken, Site { method, pc: target }, frame)?;
            }
            Goto(target) => self.branch(Some(true), Site { method, pc: target }, frame)?,
            Switch(switch) => {
                let targets = match frame.pop() {
                    Fact::Int(key) => vec![switch.target(code, key)],
                    _ => instruction.branch_targets(code).collect(),
                };
                targets.into_iter().for_each(|pc| self.flow_to(Site { method, pc }, frame));
                return None;
            }
            Jsr(target) => {
                // The subroutine is taken to return, having changed everything.
                let mut after = frame.clone();
                after.locals.fill(Fact::Any);
                after.stack.fill(Fact::Any);
                self.flow_to(Site { method, pc: next }, &after);
                frame.stack.push(Fact::Any);
                self.branch(Some(true), Site { method, pc: target }, frame)?;
            }
            Return(kind) => {
                self.give_result(method, kind.map_or(Fact::Any, |kind| frame.pop_value(kind)));
                return None;
            }
            Ret(_) | Throw => return None,
            Field(op, _) => self.access_field(at, op, frame)?,
            Invoke(..) => self.invoke(at, frame)?,
            New(_) => {
                let class = self.link_class(at.site)?;
                self.allocate(class, Why::Code(at.site));
                frame.stack.push(Fact::instance_of(class));
            }
            NewArray(_) | NewReferenceArray(_) | NewMultiArray(..) => {
                let class = self.link_class(at.site)?;
                if let NewMultiArray(..) = instruction {
                    self.call_from_runtime(self.known.helper(Helper::NewMultiArray));
                }
                frame.pop_slots(instruction.stack_effect(&code.pool)?.0.into());
                frame.stack.push(Fact::instance_of(class));
            }
            CheckCast(_) => {
                let value = frame.pop();
                let passed = match self.is_instance(at, value) {
                    Some(false) if value.may_be_null() => Fact::Null,
                    Some(false) => Fact::Nothing,
                    _ => value,
                };
                frame.push(Kind::Reference, passed)?;
            }
            InstanceOf(_) => {
                let value = frame.pop();
                frame.stack.push(match self.is_instance(at, value) {
                    Some(false) => Fact::Int(0),
                    Some(true) if !value.may_be_null() => Fact::Int(1),
                    _ => Fact::Any,
                });
            }
            _ => {
                let (pops, pushes) = instruction.stack_effect(&code.pool)?;
                frame.stack.truncate(frame.stack.len().saturating_sub(pops.into()));
                frame.stack.extend(std::iter::repeat_n(Fact::Any, pushes.into()));
            }
        }
        Some(())
    }

    fn branch(&mut self, taken: Option<bool>, target: Site, frame: &Frame) -> Option<()> {
        if taken != Some(false) {
            self.flow_to(target, frame);
        }
        (taken != Some(true)).then_some(())
    }

    fn load_constant(&mut self, site: Site, constant: &Constant) -> Option<Fact> {
        let object = match constant {
            Constant::Integer(value) => return Some(Fact::Int(*value)),
            Constant::Float(_) | Constant::Long(_) | Constant::Double(_) => return Some(Fact::Any),
            Constant::String(string) => {
                self.note_string(site, string);
                self.snapshot.intern(string)
            }
            _ => {
                let class = self.link_class(site)?;
                self.note_class_literal(site, class);
                self.reach.classes[class].mirror?
            }
        };
        self.reach.constants.insert(site, object);
        Some(self.keep_object(object, Why::Code(site)))
    }

    fn link_class(&mut self, site: Site) -> Option<ClassId> {
        let Link::Class(class) = self.link(site)? else { return None };
        self.see_class(class, Why::Code(site));
        Some(class)
    }

    /// Whether `value`, if it is not null, passes the instruction's type test.
    fn is_instance(&mut self, at: Cursor, value: Fact) -> Option<bool> {
        let Some(class) = self.link_class(at.site) else { return Some(false) };
        match value.exact_class() {
            Some(exact) => Some(self.universe.is_subtype(exact, class)),
            None if value == Fact::Null || !self.has_instances(class, at.block) => Some(false),
            None => None,
        }
    }

    fn has_instances(&mut self, class: ClassId, block: Site) -> bool {
        let found = !self.reach.classes[class].concrete.is_empty()
            || self.reach.open.is_open(class)
            || self.known.admits_arrays(self.universe, class);
        if !found {
            self.watch(Subject::Instances(class), block);
        }
        found
    }

    fn access_field(&mut self, at: Cursor, op: FieldOp, frame: &mut Frame) -> Option<()> {
        let Link::Field(field) = self.link(at.site)? else { return None };
        let (kind, why) = (self.universe[field].kind, Why::Code(at.site));
        let stored = op.is_put().then(|| frame.pop_value(kind));
        if op.is_static() {
            self.initialize(self.universe[field].class, why);
        } else if frame.pop() == Fact::Null {
            return None;
        }
        if let Some(value) = stored {
            self.write_field(field, value.narrowed(kind), at.site.method);
            return Some(());
        }
        self.read_field(field, why);
        let value = self.reach.fields[field].value;
        if value != Fact::Any {
            self.watch(Subject::Field(field), at.block);
        }
        frame.push(kind, value)
    }
}

fn block_starts(code: &Code) -> Vec<bool> {
    let mut starts = vec![false; code.bytes.len()];
    let mut mark = |pc: u32| starts.get_mut(pc as usize).into_iter().for_each(|it| *it = true);
    code.handlers.iter().for_each(|handler| mark(handler.target));
    let mut pc = 0;
    while let Ok((instruction, next)) = code.decode(pc) {
        instruction.branch_targets(code).for_each(&mut mark);
        match instruction {
            Instruction::Invoke(..) => mark(pc),
            Instruction::Jsr(_) => mark(next),
            _ => {}
        }
        pc = next;
    }
    starts
}

/// Folds the operations that flags and options are made of.
fn fold(op: BinaryOp, left: Fact, right: Fact) -> Fact {
    match (op, left, right) {
        (BinaryOp::And, Fact::Int(0), _) | (BinaryOp::And, _, Fact::Int(0)) => Fact::Int(0),
        (BinaryOp::And, Fact::Int(a), Fact::Int(b)) => Fact::Int(a & b),
        (BinaryOp::Or, Fact::Int(a), Fact::Int(b)) => Fact::Int(a | b),
        (BinaryOp::Xor, Fact::Int(a), Fact::Int(b)) => Fact::Int(a ^ b),
        _ => Fact::Any,
    }
}

fn compare(condition: Condition, kind: Kind, left: Fact, right: Fact) -> Option<bool> {
    match (kind, left, right) {
        (Kind::Reference, ..) => left.is_same(right).map(|same| condition.holds(same, true)),
        (_, Fact::Int(left), Fact::Int(right)) => Some(condition.holds(left, right)),
        _ => None,
    }
}
