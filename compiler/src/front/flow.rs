//! Branches, subroutines, returns and exception handlers.

use super::{Flow, Result, Translator};
use crate::ir::*;
use crate::view::{Catch, MethodTraits};
use alloc::vec;
use alloc::vec::Vec;
use ibrik_classfile::Instruction;
use ibrik_image::kernel::Service;
use ibrik_runtime_core::Map;

impl Translator<'_> {
    pub(super) fn find_labels(&mut self) -> Result<()> {
        let mut pc = 0;
        while (pc as usize) < self.code.bytes.len() {
            let (instruction, next) = self.decode(pc)?;
            self.labels.extend(instruction.branch_targets(self.code).map(|target| (target, None)));
            pc = next;
        }
        self.labels.extend(self.code.handlers.iter().map(|handler| (handler.target, None)));
        Ok(())
    }

    /// Ends the block with a jump that carries the operand stack.
    pub(super) fn goto(&mut self, pc: u32) -> Result<()> {
        let f = &mut *self.b.f;
        let target = *self.labels.entry(pc).or_default().get_or_insert_with(|| {
            let block = f.add_block();
            for &value in &self.stack {
                f.add_param(block, f.ty(value));
            }
            self.pending.push((pc, block));
            block
        });
        if !self.fits_stack(target) {
            return Err(self.malformed("paths that meet have different operand stacks"));
        }
        self.b.jump(target, &self.stack);
        Ok(())
    }

    fn fits_stack(&self, block: Block) -> bool {
        let ty = |&value: &Value| self.b.f.ty(value);
        self.b.f[block].params.iter().map(ty).eq(self.stack.iter().map(ty))
    }

    pub(super) fn branch(
        &mut self,
        condition: Condition,
        operands: [Value; 2],
        target: u32,
        next: u32,
    ) -> Result<Flow> {
        if !self.view.is_live(self.method, next) {
            self.goto(target)?;
            return Ok(Flow::Ends);
        }
        if self.view.is_live(self.method, target) {
            // Negated, so that the blocks start out in the order of the source.
            let [onwards, taken] = self.b.branch(condition.negated(false), operands);
            self.b.block = taken;
            self.note_edge(target);
            self.goto(target)?;
            self.b.block = onwards;
            self.note_edge(next);
        }
        Ok(Flow::Continues)
    }

    /// An instruction that does not fall through.
    pub(super) fn transfer(&mut self, instruction: Instruction, next: u32) -> Result<()> {
        match instruction {
            Instruction::Goto(target) => self.goto(target),
            Instruction::Jsr(target) => {
                self.push_constant(Const::Int(next as i32));
                self.goto(target)
            }
            Instruction::Ret(slot) => self.return_from_subroutine(slot),
            Instruction::Switch(switch) => {
                let key = self.pop()?;
                self.switch(key, switch.cases(self.code), switch.default)
            }
            Instruction::Return(_) => self.return_from_method(),
            _ => {
                let exception = self.pop()?;
                self.b.effect(Op::NullCheck, &[exception]);
                self.throw(exception);
                Ok(())
            }
        }
    }

    fn switch(
        &mut self,
        key: Value,
        all: impl Iterator<Item = (i32, u32)>,
        default: u32,
    ) -> Result<()> {
        let mut pcs = vec![default];
        let mut indices = Map::<u32, u32>::default();
        let mut cases = Vec::new();
        for (key, pc) in all.filter(|&(_, pc)| pc != default && self.view.is_live(self.method, pc))
        {
            let index = *indices.entry(pc).or_insert_with(|| {
                pcs.push(pc);
                pcs.len() as u32 - 1
            });
            cases.push((key, index));
        }
        let targets: Vec<Block> = pcs.iter().map(|_| self.b.f.add_block()).collect();
        self.b.end(Terminator::Switch { key, cases, targets: targets.clone() });
        pcs.into_iter().zip(targets).try_for_each(|(pc, block)| {
            self.b.block = block;
            self.note_edge(pc);
            self.goto(pc)
        })
    }

    /// A return address is an `int`, so `ret` is a switch over the places after each `jsr`. Too many
    /// cases do no harm, as long as their operand stacks fit.
    fn return_from_subroutine(&mut self, slot: u16) -> Result<()> {
        let mut sites = Vec::new();
        let mut pc = 0;
        while (pc as usize) < self.code.bytes.len() {
            let (instruction, next) = self.decode(pc)?;
            if let Instruction::Jsr(start) = instruction
                && self.view.is_live(self.method, next)
                && self
                    .labels
                    .get(&next)
                    .copied()
                    .flatten()
                    .is_none_or(|site| self.fits_stack(site))
                && self.can_return_through(start, slot)?
            {
                sites.push(next);
            }
            pc = next;
        }
        let Some(&first) = sites.first() else { return Ok(()) };
        let address = self.load_local(slot, Type::Int);
        self.switch(address, sites.iter().map(|&site| (site as i32, site)), first)
    }

    /// Whether the current `ret` may end the subroutine at `start`.
    fn can_return_through(&self, start: u32, slot: u16) -> Result<bool> {
        if matches!(self.decode(start)?.0, Instruction::Store(_, kept_in) if kept_in != slot) {
            return Ok(false);
        }
        let mut seen = vec![false; self.code.bytes.len()];
        let mut pending = vec![start];
        while let Some(pc) = pending.pop() {
            if seen.get_mut(pc as usize).is_some_and(|seen| !core::mem::replace(seen, true)) {
                let (instruction, next) = self.decode(pc)?;
                pending.extend(instruction.branch_targets(self.code));
                pending.extend(self.code.handlers_at(pc).map(|handler| handler.target));
                if instruction.falls_through() || matches!(instruction, Instruction::Jsr(_)) {
                    pending.push(next);
                }
            }
        }
        Ok(seen[self.pc as usize])
    }

    fn return_from_method(&mut self) -> Result<()> {
        let result = match self.info.result {
            Some(declared) => Some(self.pop().map(|value| self.narrow(value, declared.kind))?),
            None => None,
        };
        if let Some((object, _)) = self.monitor {
            self.b.handler = None;
            self.b.effect(Op::Java(JavaOp::MonitorExit), &[object]);
        }
        self.b.end(Terminator::Return(result));
        Ok(())
    }

    fn throw(&mut self, exception: Value) {
        self.b.effect(Op::Call(Callee::Service(Service::Throw)), &[exception]);
    }

    pub(super) fn lock_method(&mut self, params: &[Value]) {
        let object = if !self.info.traits.contains(MethodTraits::STATIC) {
            params[0]
        } else if let Some(mirror) = self.view.mirror(self.info.class) {
            self.b.symbol(Symbol::Object(mirror))
        } else {
            let record = self.b.class(self.info.class);
            self.mirror_in(record)
        };
        self.b.effect(Op::Java(JavaOp::MonitorEnter), &[object]);
        self.unlock_at_the_end(object);
    }

    /// Makes returns release a synchronized method's lock, and a handler of last resort.
    pub(super) fn unlock_at_the_end(&mut self, object: Value) {
        let (resume, (unlock, exception)) = (self.b.block, self.begin_handler());
        self.b.effect(Op::Java(JavaOp::MonitorExit), &[object]);
        self.throw(exception);
        self.b.block = resume;
        self.monitor = Some((object, unlock));
    }

    /// Switches to a new block whose parameter is an exception.
    fn begin_handler(&mut self) -> (Block, Value) {
        (self.b.block, self.b.handler) = (self.b.f.add_block(), None);
        (self.b.block, self.b.f.add_param(self.b.block, Type::Reference))
    }

    /// Where an exception of the current instruction goes.
    pub(super) fn handler(&mut self) -> Result<Option<Block>> {
        let last_resort = self.monitor.map(|(_, unlock)| unlock);
        let applies = |&index: &usize| {
            let entry = &self.code.handlers[index];
            entry.covers(self.pc) && self.view.is_live(self.method, entry.target)
        };
        let entries: Vec<usize> = (0..self.code.handlers.len()).filter(applies).collect();
        if entries.is_empty() {
            return Ok(last_resort);
        }
        if let Some(&dispatcher) = self.dispatchers.get(&entries) {
            return Ok(Some(dispatcher));
        }
        let (resume, (dispatcher, exception)) = (self.b.block, self.begin_handler());
        let stack = core::mem::replace(&mut self.stack, vec![exception]);
        self.dispatch(&entries, exception, last_resort)?;
        (self.b.block, self.stack) = (resume, stack);
        self.dispatchers.insert(entries, dispatcher);
        Ok(Some(dispatcher))
    }

    fn dispatch(&mut self, entries: &[usize], exception: Value, last: Option<Block>) -> Result<()> {
        for &index in entries {
            let target = self.code.handlers[index].target;
            match self.view.catches(self.method, index) {
                Catch::Everything => return self.goto(target),
                Catch::Class(class) => {
                    let test = Op::Java(JavaOp::InstanceOf(class));
                    let operands =
                        [self.b.emit(test, &[exception], Some(Type::Int)), self.b.int(0)];
                    let [caught, missed] = self.b.branch(Condition::Ne, operands);
                    self.b.block = caught;
                    self.goto(target)?;
                    self.b.block = missed;
                }
                Catch::Nothing => {}
            }
        }
        match last {
            Some(unlock) => self.b.jump(unlock, &[exception]),
            None => self.throw(exception),
        }
        Ok(())
    }
}
