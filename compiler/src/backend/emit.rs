//! Emits allocated code: the blocks in order, then the slow paths.

use super::assembler::{Assembler, Label, Word};
use super::frame::Frame;
use super::mir::{Code, Constant, Inst, Op, Overlap, Reg};
use super::moves;
use super::output::{Point, Symbol};
use super::placement::Placement;
use super::regalloc::{Allocation, Location, Move, Placed, Roots, Step};
use super::switch::Switch;
use super::target::Target;
use crate::Goal;
use crate::ir::{Callee, DebugOp, Type};
use alloc::vec::Vec;
use ibrik_image::frames::PointTraits;
use ibrik_image::kernel::Stub;
use ibrik_runtime_core::MethodId;
use smallvec::SmallVec;

const NO_ROOTS: &Roots = &Roots { registers: 0, slots: Vec::new() };

/// Code that a branch leaves the main line for.
struct SlowPath<'a> {
    start: Label,
    resume: Option<Label>,
    /// The size of the frame at the branch; zero if there is none.
    pushed: u32,
    position: u32,
    work: Work<'a>,
}

enum Work<'a> {
    Poll { roots: Roots },
    Allocate { inst: &'a Inst, placed: &'a Placed },
    Throw { thrower: MethodId, args: &'a [Location] },
}

struct Emitter<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    frame: &'a Frame,
    placement: &'a Placement,
    target: &'static dyn Target,
    asm: Assembler,
    slow_paths: Vec<SlowPath<'a>>,
    goal: Goal,
    /// Whether the block being emitted calls the stubs for what others do in line.
    calls_stubs: bool,
    /// The bytes of frame that the code being emitted runs with.
    pushed: u32,
    /// The block that is emitted after this one.
    next: usize,
}

pub fn emit(
    code: &Code,
    allocation: &Allocation,
    frame: &Frame,
    target: &'static dyn Target,
    goal: Goal,
) -> Assembler {
    let placement = &Placement::plan(code, allocation, frame);
    let mut emitter = Emitter {
        code,
        allocation,
        frame,
        target,
        asm: Assembler::new(target),
        placement,
        slow_paths: Vec::new(),
        goal,
        calls_stubs: false,
        pushed: 0,
        next: 0,
    };
    let count = code.blocks.len();
    // A block's label has its number.
    (0..count).for_each(|_| _ = emitter.asm.label());
    for (index, &block) in placement.order.iter().enumerate() {
        emitter.next = placement.order.get(index + 1).copied().unwrap_or(count);
        emitter.asm.bind(Label(block as u32));
        emitter.block(block, true);
    }
    core::mem::take(&mut emitter.slow_paths).iter().for_each(|path| emitter.slow_path(path));
    emitter.asm
}

impl<'a> Emitter<'a> {
    fn label(&self, block: usize) -> Label {
        Label(self.placement.destinations[block] as u32)
    }

    fn block(&mut self, number: usize, may_copy: bool) {
        self.pushed =
            if self.frame.arrives_framed(self.code, number) { self.frame.bytes } else { 0 };
        let block = &self.code.blocks[number];
        let is_sparing =
            self.goal == Goal::Size && block.frequency <= self.code.blocks[0].frequency;
        self.calls_stubs = self.target.has_quick_stubs() && (is_sparing || block.is_cold);
        let mut steps = &self.allocation.blocks[number].steps[..];
        if self.frame.is_framed[number] && self.pushed == 0 {
            // The first stores come before the poll, where one can join the push.
            let stores = match steps {
                [Step::Moves(moves), rest @ ..]
                    if moves.iter().all(|step| matches!(step.to, Location::Stack(_))) =>
                {
                    steps = rest;
                    &moves[..]
                }
                _ => &[],
            };
            self.push_frame(number, stores);
        }
        for step in steps {
            match step {
                Step::Moves(moves) => self.moves(moves),
                Step::Inst(placed) => self.instruction(number, placed, may_copy),
                Step::Spill(..) => unreachable!("spills have become moves"),
            }
        }
    }

    /// Every value is where it is at the start of `block`.
    fn push_frame(&mut self, block: usize, stores: &[Move]) {
        self.asm.position = 0;
        self.pushed = self.frame.bytes;
        let registers = self.target.registers();
        if self.pushed > registers.unchecked_frame_bytes {
            self.target.check_frame(&mut self.asm, self.pushed);
        }
        self.target.push_frame(&mut self.asm, self.pushed);
        self.moves(stores);
        let null = registers.zero.unwrap_or(registers.scratch_a);
        if registers.zero.is_none() && self.frame.reference_homes().next().is_some() {
            self.target.constant(&mut self.asm, null, Constant::Bits(0), Type::Reference);
        }
        for offset in self.frame.reference_homes() {
            self.target.stack_slot(&mut self.asm, true, null, offset, Type::Reference);
        }
        if self.frame.polls_at_push[block] {
            let mut roots = self.allocation.blocks[block].roots.clone();
            let references = stores.iter().filter(|store| store.ty == Type::Reference);
            roots.slots.extend(references.map(|store| store.to));
            self.poll(roots, true);
        }
    }

    fn pop_frame(&mut self) {
        if self.pushed != 0 {
            self.target.pop_frame(&mut self.asm, core::mem::take(&mut self.pushed));
        }
    }

    fn instruction(&mut self, block: usize, placed: &'a Placed, may_copy: bool) {
        let (inst, target) = (&self.code.blocks[block].insts[placed.inst], self.target);
        let successors = &self.code.blocks[block].successors;
        let (operands, loose) = placed.uses.split_at(inst.in_registers.into());
        let mut regs: SmallVec<[Reg; 4]> = placed.def.into_iter().collect();
        regs.extend(operands.iter().filter_map(|operand| operand.register()));
        self.asm.position = inst.position;
        if let (Overlap::First, Some(def)) = (inst.overlap, inst.def) {
            let first = regs.remove(1);
            self.copy(regs[0], first, self.code[def].ty);
        }
        match inst.op {
            Op::Word(word, fixup) => {
                self.asm.emit(Word { bits: word.fill(&regs), fixup });
                if inst.checks_null {
                    self.null_check_point(inst, placed);
                }
            }
            Op::Guarded(guard, word) => {
                [guard, word.fill(&regs)].into_iter().for_each(|word| self.asm.emit(word));
            }
            Op::Sequence(emit, parameter) => emit(&mut self.asm, &regs, parameter),
            Op::Check(branch, thrower) => {
                let start = self.defer(Work::Throw { thrower, args: loose }, None);
                self.asm.branch(branch.fill(&regs), start);
            }
            Op::Allocate(size, _) => {
                let (object, length) = (regs[0], regs[regs.len() - 1]);
                self.try_in_line(Work::Allocate { inst, placed }, self.calls_stubs, |asm, slow| {
                    target.allocate(asm, object, size, length, slow);
                });
            }
            Op::Poll => self.poll(placed.roots.clone(), false),
            Op::Call(callee) => {
                let is_first = || {
                    self.code.blocks[block].insts.iter().position(Inst::is_java_call)
                        == Some(placed.inst)
                };
                if self.frame.polls_at_call[block] && is_first() {
                    self.poll_before_call(inst, placed);
                }
                self.call(callee, inst, placed);
            }
            Op::Vector(ref vector_loop, _) => {
                target.vectors().inspect(|unit| unit.emit(&mut self.asm, vector_loop, &regs));
            }
            Op::Caught | Op::UpperResult => {}
            Op::Debug(DebugOp::Statement, _) => self.asm.statement(),
            Op::Debug(DebugOp::Load(home) | DebugOp::Store(home), within) => {
                let ty = self.code[inst.def.unwrap_or_else(|| inst.uses[0])].ty;
                let offset = self.frame.home_offset(home) + within;
                target.stack_slot(&mut self.asm, inst.def.is_none(), regs[0], offset, ty);
            }
            Op::Jump => self.jump(block, successors[0], may_copy),
            Op::Branch(branch) => {
                let [taken, other] =
                    [0, 1].map(|index| self.placement.destinations[successors[index]]);
                let frequency = |index: usize| self.code.blocks[successors[index]].frequency;
                // If neither comes next, the likelier way takes one instruction and the other two.
                let invert =
                    taken == self.next || (other != self.next && frequency(1) > frequency(0));
                let word = branch.fill(&regs);
                let (word, taken, other) = if invert {
                    (target.inverse(word), other, taken)
                } else {
                    (word, taken, other)
                };
                self.asm.branch(word, self.label(taken));
                inst.guards.inspect(|&assumption| self.asm.guard(assumption));
                self.go_to(other);
            }
            Op::Switch(ref cases) => {
                let label = |index: u32| self.label(successors[index as usize]);
                let cases: Vec<_> = cases.iter().map(|&(key, to)| (key, label(to))).collect();
                let default = label(0);
                Switch { target, key: regs[0], default }.search(&mut self.asm, &cases);
            }
            Op::Return => {
                self.pop_frame();
                target.ret(&mut self.asm);
            }
            Op::Unreachable => target.trap(&mut self.asm),
        }
    }

    fn go_to(&mut self, block: usize) {
        if self.placement.destinations[block] != self.next {
            self.asm.jump(self.label(block));
        }
    }

    fn jump(&mut self, from: usize, to: usize, may_copy: bool) {
        match self.frame.arrives_framed(self.code, to) {
            true if self.pushed == 0 => self.push_frame(to, &[]),
            true => {}
            false => self.pop_frame(),
        }
        let (to, is_warm) = (self.placement.destinations[to], !self.code.blocks[from].is_cold);
        if may_copy && to != self.next && is_warm && self.placement.is_copyable[to] {
            self.block(to, false);
        } else {
            self.go_to(to);
        }
    }

    fn call(&mut self, callee: Callee, inst: &Inst, placed: &Placed) {
        let symbol = match callee {
            Callee::Method(method) | Callee::Routine(method) => Some(Symbol::Method(method)),
            Callee::Service(service) => Some(Symbol::Service(service)),
            Callee::Cache(_) => Some(Symbol::Stub(Stub::CacheMiss)),
            Callee::Stub(selector) => Some(Symbol::DispatchStub(selector)),
            Callee::Indirect => None,
            Callee::Vector(_) => unreachable!("it is selected as an instruction of its own"),
        };
        match symbol {
            Some(symbol) => self.target.call(&mut self.asm, symbol),
            None => self.target.call_register(&mut self.asm, self.target.registers().callee),
        }
        if inst.is_safepoint() {
            let cache = if let Callee::Cache(selector) = callee { Some(selector) } else { None };
            let point = Point { cache, ..self.point(&placed.roots, self.pushed) };
            self.asm.point(point, inst.pad.map(|pad| self.label(pad)));
        }
    }

    fn point(&self, roots: &Roots, frame_bytes: u32) -> Point {
        let mut slots: Vec<_> =
            roots.slots.iter().map(|&at| self.frame.offset(at, frame_bytes)).collect();
        slots.extend(self.frame.reference_homes());
        slots.sort_unstable();
        slots.dedup();
        Point {
            offset: 0,
            frame_bytes,
            traits: PointTraits::empty(),
            reference_registers: roots.registers,
            reference_slots: slots,
            position: self.asm.position,
            handler: None,
            cache: None,
        }
    }

    fn null_check_point(&mut self, inst: &Inst, placed: &Placed) {
        let frame_bytes = self.pushed.max(self.target.registers().minimal_frame_bytes());
        let mut point = self.point(&placed.roots, frame_bytes);
        point.traits = PointTraits::NULL_CHECK;
        point.traits.set(PointTraits::FRAMELESS, self.pushed == 0);
        self.asm.point(point, inst.pad.map(|pad| self.label(pad)));
    }

    fn poll(&mut self, roots: Roots, checks_stack: bool) {
        // The stub checks the stack, which a loop may not: it has no landing pad for an overflow.
        let (target, only_calls) = (self.target, self.calls_stubs && checks_stack);
        self.try_in_line(Work::Poll { roots }, only_calls, |asm, slow| {
            target.poll(asm, checks_stack, slow);
        });
    }

    /// Emits a fast path that may branch to the work, or else the work alone.
    fn try_in_line(
        &mut self,
        work: Work<'a>,
        only_calls: bool,
        fast_path: impl FnOnce(&mut Assembler, Label),
    ) {
        if only_calls {
            return self.work(&work);
        }
        let resume = self.asm.label();
        let slow = self.defer(work, Some(resume));
        fast_path(&mut self.asm, slow);
        self.asm.bind(resume);
    }

    /// The arguments are in place, and still the caller's to name.
    fn poll_before_call(&mut self, inst: &Inst, placed: &Placed) {
        let mut roots = placed.roots.clone();
        let arguments = inst.uses.iter().zip(&placed.uses);
        for (_, &location) in arguments.filter(|&(&used, _)| self.code.is_movable(used)) {
            match location {
                Location::Register(reg) => roots.registers |= 1 << reg.0,
                _ => roots.slots.push(location),
            }
        }
        self.poll(roots, true);
    }

    fn defer(&mut self, work: Work<'a>, resume: Option<Label>) -> Label {
        let start = self.asm.label();
        self.slow_paths.push(SlowPath {
            start,
            resume,
            pushed: self.pushed,
            position: self.asm.position,
            work,
        });
        start
    }

    fn slow_path(&mut self, path: &SlowPath<'a>) {
        self.asm.bind(path.start);
        (self.asm.position, self.pushed) = (path.position, path.pushed);
        self.work(&path.work);
        path.resume.inspect(|&resume| self.asm.jump(resume));
    }

    /// Where there is no frame, it pushes one for the call.
    fn work(&mut self, work: &Work<'a>) {
        let (registers, is_frameless) = (self.target.registers(), self.pushed == 0);
        if is_frameless {
            self.pushed = registers.minimal_frame_bytes();
            self.target.push_frame(&mut self.asm, self.pushed);
        }
        let int = |to, &from: &Location| Move { to, from, ty: Type::Int };
        match *work {
            Work::Throw { thrower, args } => {
                let places = registers.place(args.iter().map(|_| Type::Int));
                let moves: SmallVec<[Move; 2]> =
                    places.zip(args).map(|(to, from)| int(to, from)).collect();
                self.moves(&moves);
                return self.slow_call(Symbol::Method(thrower), NO_ROOTS, None);
            }
            Work::Poll { ref roots } => self.slow_call(Symbol::Stub(Stub::Poll), roots, None),
            Work::Allocate { inst, placed } => {
                let args = &placed.uses[inst.in_registers.into()..];
                for (to, from) in [registers.scratch_a, registers.scratch_b].into_iter().zip(args) {
                    self.single_move(int(Location::Register(to), from));
                }
                let stub = if args.len() == 1 { Stub::NewObject } else { Stub::NewArray };
                self.slow_call(Symbol::Stub(stub), &placed.roots, inst.pad);
                placed.def.inspect(|&def| self.copy(def, registers.scratch_a, Type::Reference));
            }
        }
        if is_frameless {
            self.pop_frame();
        }
    }

    fn slow_call(&mut self, callee: Symbol, roots: &Roots, pad: Option<usize>) {
        self.target.call(&mut self.asm, callee);
        self.asm.point(self.point(roots, self.pushed), pad.map(|pad| self.label(pad)));
    }

    fn moves(&mut self, parallel: &[Move]) {
        let registers = self.target.registers();
        let needed: SmallVec<[Move; 8]> =
            parallel.iter().copied().filter(|m| m.to != m.from).collect();
        moves::sequence(&needed, registers.spare, |step| self.single_move(step));
    }

    fn copy(&mut self, to: Reg, from: Reg, ty: Type) {
        if to != from {
            self.target.copy(&mut self.asm, to, from, ty);
        }
    }

    fn single_move(&mut self, Move { to, from, ty }: Move) {
        let (target, registers) = (self.target, self.target.registers());
        let constant = match from {
            Location::Constant(vreg) => self.code[vreg].constant,
            _ => None,
        };
        match (to.register(), from.register(), constant) {
            (Some(to), Some(from), _) => self.copy(to, from, ty),
            (Some(to), _, Some(constant)) => target.constant(&mut self.asm, to, constant, ty),
            (Some(to), None, None) => self.stack_slot(false, to, from, ty),
            (None, Some(from), _) => self.stack_slot(true, from, to, ty),
            (None, _, Some(Constant::Bits(0))) if let Some(zero) = registers.zero => {
                self.stack_slot(true, zero, to, ty);
            }
            (None, None, _) => {
                // A constant is part of no cycle, so it does not need to keep off the spares.
                let is_word = constant.is_some() && registers.words(ty) == 1;
                let way = if is_word { registers.scratch_a } else { registers.shuttle };
                self.single_move(Move { to: Location::Register(way), from, ty });
                self.stack_slot(true, way, to, ty);
            }
        }
    }

    fn stack_slot(&mut self, is_store: bool, reg: Reg, slot: Location, ty: Type) {
        let offset = self.frame.offset(slot, self.pushed);
        self.target.stack_slot(&mut self.asm, is_store, reg, offset, ty);
    }
}
