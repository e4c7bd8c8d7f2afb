//! From verified bytecode to the operations of [`crate::code`].
//!
//! Each place on the operand stack has a *home* register. A load moves nothing: the stack only
//! notes which register has the value, and an operation writes its result straight into the local
//! that stores it. So `a = b + c` is one operation. Where paths meet, every value is at home.
//!
//! Nothing is linked here, so no Java runs: a method is translated with its arguments in flight.

mod instructions;
mod liveness;
mod write;

pub use write::{Names, Written};

use crate::code::{Argument, CATCH, LOCALS, MIRROR, NO_TAKEOVER, Opcode, REGISTER_BYTES, transfer};
use alloc::{vec, vec::Vec};
use ibrik_classfile::{Code, Instruction, Kind, MethodFlags, descriptor};
use ibrik_runtime_core::Map;
use ibrik_runtime_core::link::Method;
use liveness::{Listing, Liveness};

/// The offset of a register in the frame.
type Register = u32;

/// What one unit of the operand stack holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Integer,
    Float,
    Reference,
    /// The second unit of a `long` or a `double`. The whole value is in the first.
    Filler,
    /// Where the subroutine at this offset returns to.
    ReturnAddress(u32),
}

#[derive(Clone, Copy)]
struct Operand {
    content: Content,
    /// Its home, a lower operand's, or a local.
    register: Register,
}

/// What is known on the way into an instruction.
#[derive(Clone, Default)]
struct State {
    stack: Vec<Operand>,
    /// Later entries hide earlier ones.
    return_addresses: Vec<ReturnAddress>,
}

/// A local that holds where the subroutine at `start` returns to.
#[derive(Clone, Copy)]
struct ReturnAddress {
    local: u16,
    start: u32,
    /// Whether it was stored before the present subroutine was called.
    is_inherited: bool,
}

#[derive(Default)]
struct Subroutine {
    /// The stack that it leaves and the return addresses that it stores, once that is known.
    effect: Option<State>,
    /// Until then: the instructions that it returns to, each with the state before its call.
    waiting: Vec<(u32, State)>,
}

/// Where registers lie. In a method with subroutines, a local may hold a reference or not depending
/// on the caller. There the references have locals of their own, which always count as live.
#[derive(Clone, Copy)]
struct Frame {
    references: Register,
    lock: Register,
    stack: Register,
}

/// An operand that is an address in the finished method.
#[derive(Clone, Copy)]
enum Word {
    Plain(u32),
    /// The first operation of the instruction at this offset.
    Bytecode(u32),
}

struct Draft {
    opcode: Opcode,
    a: u32,
    b: Word,
    c: Word,
    site: Option<usize>,
}

#[derive(Default)]
struct SiteDraft {
    pc: u32,
    map: usize,
    /// An index into the lists of handlers, or for a site in one, the operation to go on with.
    handler: Option<Landing>,
    operand: Option<u32>,
    literal: Option<u32>,
    /// The stack map during the call, and the arguments.
    call: Option<(usize, Vec<Argument>)>,
}

#[derive(Clone, Copy)]
enum Landing {
    Handlers(usize),
    Op(usize),
}

/// A translated method that has no address yet.
#[derive(Default)]
pub struct Translation {
    ops: Vec<Draft>,
    /// The first is that of the poll on entry.
    sites: Vec<SiteDraft>,
    /// The registers that hold references, ascending.
    maps: Vec<Vec<Register>>,
    literals: u32,
    parameters: Vec<Argument>,
    frame_bytes: u32,
    /// The first operation of each instruction that is jumped to, by offset.
    labels: Map<u32, usize>,
    /// The first operation of each list of handlers.
    landings: Vec<usize>,
}

struct Translator<'a> {
    method: &'a Method,
    code: &'a Code,
    listing: Listing,
    /// `None` if the method has subroutines.
    liveness: Option<Liveness>,
    frame: Frame,
    /// The offsets that are jumped to, and whether each may start a loop.
    targets: Map<u32, bool>,
    pending: Vec<(u32, State)>,
    subroutines: Map<u32, Subroutine>,
    handler_lists: Vec<Vec<usize>>,
    map_indices: Map<Vec<u32>, usize>,
    state: State,
    pc: u32,
    /// Whether the last operation has only just put its result at home, on top of the stack.
    has_fresh_result: bool,
    out: Translation,
}

/// At most how much memory translating the method takes.
pub fn cost(code: &Code) -> u64 {
    let frame = 4 * (u64::from(code.max_locals) + 2 * u64::from(code.max_stack));
    let handlers = code.handlers.len() as u64;
    code.bytes.len() as u64 * (200 + frame) + handlers * handlers * 200
}

pub fn translate(method: &Method, code: &Code) -> Translation {
    let listing = Listing(code.instructions().flatten().collect());
    let has_subroutines = listing.0.iter().any(|(_, it)| matches!(it, Instruction::Jsr(_)));
    let locals = u32::from(code.max_locals) * REGISTER_BYTES;
    let references = LOCALS + if has_subroutines { locals } else { 0 };
    let lock = references + locals;
    let is_synchronized = method.flags.contains(MethodFlags::SYNCHRONIZED);
    let stack = lock + u32::from(is_synchronized) * REGISTER_BYTES;
    let mut translator = Translator {
        method,
        code,
        liveness: (!has_subroutines).then(|| Liveness::of(code, &listing)),
        frame: Frame { references, lock, stack },
        targets: targets(code, &listing),
        listing,
        pending: Vec::new(),
        subroutines: Map::default(),
        handler_lists: Vec::new(),
        map_indices: Map::default(),
        state: State::default(),
        pc: 0,
        has_fresh_result: false,
        // Even a method without operands needs a register for an exception.
        out: Translation { frame_bytes: stack + REGISTER_BYTES, ..Translation::default() },
    };
    translator.prologue();
    translator.run_from(0);
    while let Some((pc, state)) = translator.pending.pop() {
        if !translator.out.labels.contains_key(&pc) {
            translator.state = state;
            translator.run_from(pc);
        }
    }
    translator.dispatch_exceptions();
    translator.out
}

fn targets(code: &Code, listing: &Listing) -> Map<u32, bool> {
    let mut targets = Map::default();
    let mut add = |from: u32, to: u32| *targets.entry(to).or_default() |= to <= from;
    for (index, &(pc, instruction)) in listing.0.iter().enumerate() {
        instruction.branch_targets(code).for_each(|target| add(pc, target));
        if let (Instruction::Jsr(_), Some(&(next, _))) = (instruction, listing.0.get(index + 1)) {
            add(next, next);
        }
    }
    code.handlers.iter().for_each(|handler| add(handler.end.saturating_sub(1), handler.target));
    targets
}

/// Gives each value its callee's local, and its place in the processor's convention.
fn arguments(operands: &[Operand]) -> Vec<Argument> {
    let mut places = transfer::Places::default();
    let values = (0..).zip(operands).filter(|(_, operand)| operand.content != Content::Filler);
    let place = |(slot, operand): (u32, &Operand)| Argument {
        source: operand.register,
        local: (LOCALS + slot * REGISTER_BYTES) as u16,
        transfer: places.next(operand.content == Content::Float),
    };
    values.map(place).collect()
}

/// The units that a value of this kind takes on the stack.
fn units(kind: Kind, register: Register) -> impl Iterator<Item = Operand> {
    let content = match kind {
        Kind::Reference => Content::Reference,
        Kind::Float | Kind::Double => Content::Float,
        _ => Content::Integer,
    };
    let contents = [content, Content::Filler].into_iter().take(kind.slots().into());
    contents.map(move |content| Operand { content, register })
}

fn references(operands: &[Operand]) -> impl Iterator<Item = Register> + '_ {
    operands.iter().filter(|it| it.content == Content::Reference).map(|it| it.register)
}

impl Translator<'_> {
    fn is_synchronized(&self) -> bool {
        self.frame.stack != self.frame.lock
    }

    fn prologue(&mut self) {
        let receiver = (!self.method.is_static()).then_some(Kind::Reference);
        let mut parameters = Vec::new();
        for kind in receiver.into_iter().chain(descriptor::parameter_kinds(&self.method.descriptor))
        {
            let register = LOCALS + parameters.len() as u32 * REGISTER_BYTES;
            parameters.extend(units(kind, register));
        }
        self.out.parameters = arguments(&parameters);
        let map = self.map(references(&parameters).collect());
        self.out.sites.push(SiteDraft { map, ..SiteDraft::default() });

        if self.liveness.is_none() {
            for local in 0..self.code.max_locals {
                let register = self.local(Kind::Reference, local);
                match parameters.get(usize::from(local)) {
                    Some(&Operand { content: Content::Reference, register: given }) => {
                        self.emit(Opcode::Move, [register, given, 0]);
                    }
                    _ => self.emit(Opcode::Constant, [register, 0, 0]),
                }
            }
        }
        if self.is_synchronized() {
            let object = if receiver.is_some() { LOCALS } else { MIRROR };
            self.emit(Opcode::Move, [self.frame.lock, object, 0]);
            let map = self.map_here(&[]);
            let site = SiteDraft { map, ..SiteDraft::default() };
            self.emit_at(site, Opcode::MonitorEnter, [0, self.frame.lock, 0]);
        }
    }

    /// Translates instructions until one does not fall through, or the next is done already.
    fn run_from(&mut self, pc: u32) {
        for index in self.listing.index(pc)..self.listing.0.len() {
            let instruction;
            (self.pc, instruction) = self.listing.0[index];
            if let Some(&starts_loop) = self.targets.get(&self.pc) {
                self.bring_home();
                if self.out.labels.contains_key(&self.pc) {
                    return self.branch(Opcode::Goto, [0, 0], self.pc);
                }
                self.out.labels.insert(self.pc, self.out.ops.len());
                self.has_fresh_result = false;
                if starts_loop {
                    let site = SiteDraft { handler: None, ..self.site() };
                    let is_plain = self.state.stack.is_empty() && self.liveness.is_some();
                    let start = if is_plain { self.pc } else { NO_TAKEOVER };
                    self.emit_at(site, Opcode::Poll, [start, 0, 0]);
                }
            }
            for handler in self.code.handlers_at(self.pc) {
                if !self.pending.iter().any(|&(pc, _)| pc == handler.target)
                    && !self.out.labels.contains_key(&handler.target)
                {
                    let stack = units(Kind::Reference, self.frame.stack).collect();
                    self.pending.push((handler.target, State { stack, ..self.state.clone() }));
                }
            }
            self.instruction(instruction, index);
            if !instruction.falls_through() {
                return;
            }
        }
    }

    /// Each list of handlers becomes a row of tests, which ends by leaving the method.
    fn dispatch_exceptions(&mut self) {
        let exception = self.frame.stack;
        for list in core::mem::take(&mut self.handler_lists) {
            self.out.landings.push(self.out.ops.len());
            let mut live = vec![exception];
            for &index in &list {
                live.extend(self.live_locals(self.code.handlers[index].target));
            }
            live.extend(self.is_synchronized().then_some(self.frame.lock));
            let map = self.map(live);
            for index in list {
                let handler = &self.code.handlers[index];
                self.pc = handler.target;
                if handler.catch_type.is_some() {
                    // If the class cannot be linked, that error is offered to the other handlers.
                    let site = SiteDraft {
                        pc: handler.target,
                        map,
                        handler: Some(Landing::Op(self.out.ops.len() + 1)),
                        operand: Some(CATCH + index as u32),
                        ..SiteDraft::default()
                    };
                    self.emit_at(site, Opcode::Catch, [exception, 0, 0]);
                } else {
                    self.emit(Opcode::Goto, [exception, 0, 0]);
                }
                self.last().c = Word::Bytecode(handler.target);
            }
            self.state.stack = units(Kind::Reference, exception).collect();
            self.unlock(exception);
            let site = SiteDraft { pc: self.pc, map, ..SiteDraft::default() };
            self.emit_at(site, Opcode::Throw, [exception, 0, 0]);
        }
    }

    /// Before a synchronized method ends, with only its outcome still on the stack.
    fn unlock(&mut self, outcome: Register) {
        if self.is_synchronized() {
            let map = self.map(references(&self.state.stack).chain([self.frame.lock]).collect());
            let site = SiteDraft { pc: self.pc, map, ..SiteDraft::default() };
            self.emit_at(site, Opcode::MonitorExit, [outcome, self.frame.lock, 0]);
        }
    }

    fn local(&self, kind: Kind, index: u16) -> Register {
        let first = if kind == Kind::Reference { self.frame.references } else { LOCALS };
        first + u32::from(index) * REGISTER_BYTES
    }

    fn home(&mut self, depth: usize) -> Register {
        let register = self.frame.stack + depth as u32 * REGISTER_BYTES;
        self.out.frame_bytes = self.out.frame_bytes.max(register + REGISTER_BYTES);
        register
    }

    fn bring_home(&mut self) {
        self.bring_home_if(|_| true);
    }

    fn bring_home_if(&mut self, is_chosen: impl Fn(Register) -> bool) {
        for depth in 0..self.state.stack.len() {
            let (Operand { content, register }, home) = (self.state.stack[depth], self.home(depth));
            if register != home && is_chosen(register) {
                if content != Content::Filler {
                    self.emit(Opcode::Move, [home, register, 0]);
                }
                self.state.stack[depth].register = home;
            }
        }
    }

    fn pop(&mut self, kind: Kind) -> Register {
        let depth = self.state.stack.len() - usize::from(kind.slots());
        let register = self.state.stack[depth].register;
        self.state.stack.truncate(depth);
        register
    }

    /// Makes the last operation's result the top of the stack.
    fn push_result(&mut self, kind: Kind) {
        let home = self.home(self.state.stack.len());
        self.state.stack.extend(units(kind, home));
        self.last().a = home;
        self.has_fresh_result = true;
    }

    fn emit(&mut self, opcode: Opcode, [a, b, c]: [u32; 3]) {
        self.out.ops.push(Draft { opcode, a, b: Word::Plain(b), c: Word::Plain(c), site: None });
        self.has_fresh_result = false;
    }

    fn emit_at(&mut self, site: SiteDraft, opcode: Opcode, operands: [u32; 3]) {
        self.emit(opcode, operands);
        self.last().site = Some(self.out.sites.len());
        self.out.sites.push(site);
    }

    fn last(&mut self) -> &mut Draft {
        self.out.ops.last_mut().expect("an operation has just been emitted")
    }

    /// The stack must be at home.
    fn branch(&mut self, opcode: Opcode, [a, b]: [u32; 2], target: u32) {
        self.emit(opcode, [a, b, 0]);
        self.last().c = Word::Bytecode(target);
        if !self.out.labels.contains_key(&target) {
            self.pending.push((target, self.state.clone()));
        }
    }

    /// A site for this instruction, whose operands are still on the stack.
    fn site(&mut self) -> SiteDraft {
        let covering = |&index: &usize| self.code.handlers[index].covers(self.pc);
        let list: Vec<usize> = (0..self.code.handlers.len()).filter(covering).collect();
        let handler = (!list.is_empty() || self.is_synchronized()).then(|| {
            let known = self.handler_lists.iter().rposition(|known| *known == list);
            Landing::Handlers(known.unwrap_or_else(|| {
                self.handler_lists.push(list);
                self.handler_lists.len() - 1
            }))
        });
        let map = self.map_here(&self.state.stack.clone());
        SiteDraft { pc: self.pc, map, handler, ..SiteDraft::default() }
    }

    fn linked_site(&mut self) -> SiteDraft {
        SiteDraft { operand: Some(self.pc), ..self.site() }
    }

    fn live_locals(&self, pc: u32) -> Vec<Register> {
        let register = |local| self.local(Kind::Reference, local);
        match &self.liveness {
            Some(liveness) => liveness.before(self.listing.index(pc)).map(register).collect(),
            None => (0..self.code.max_locals).map(register).collect(),
        }
    }

    fn map_here(&mut self, stack: &[Operand]) -> usize {
        let mut live = self.live_locals(self.pc);
        live.extend(references(stack).chain(self.is_synchronized().then_some(self.frame.lock)));
        self.map(live)
    }

    fn map(&mut self, mut references: Vec<Register>) -> usize {
        references.push(MIRROR);
        references.sort_unstable();
        references.dedup();
        *self.map_indices.entry(references).or_insert_with_key(|references| {
            self.out.maps.push(references.clone());
            self.out.maps.len() - 1
        })
    }
}
