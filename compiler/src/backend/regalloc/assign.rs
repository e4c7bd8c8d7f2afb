//! The walk through each block, which gives values registers as its instructions need them.
//!
//! When none is free, the value whose next use is furthest away gives up its own. Constants stay in
//! registers that nothing else wants, and are made again rather than stored.

use super::hints::{Hints, fixed_locations};
use super::liveness::{self, DEAD, Distance, Liveness, UNLIKELY};
use super::{AllocatedBlock, Allocation, Location, Move, Moves, Placed, Roots, Step};
use crate::backend::mir::{Code, Inst, Op, Overlap, Reg, VReg};
use crate::backend::target::{Registers, class};
use alloc::vec;
use alloc::vec::Vec;
use smallvec::SmallVec;

/// How far away the next use of a constant that a loop keeps is taken to be.
pub const KEPT_CONSTANT: Distance = UNLIKELY / 2;

/// How many instructions ahead values are loaded, while more than this many registers are free.
const LOOK_AHEAD: usize = 8;
const ABUNDANT: u32 = 8;

/// What the registers hold at some place.
#[derive(Clone)]
pub struct State {
    values: [VReg; Reg::COUNT],
    pub occupied: u64,
    /// The registers whose values may not be in their homes.
    dirty: u64,
}

impl State {
    pub const EMPTY: State = State { values: [VReg(0); Reg::COUNT], occupied: 0, dirty: 0 };

    pub fn iter(&self) -> impl Iterator<Item = (Reg, VReg)> {
        Reg::each(self.occupied).map(|reg| (reg, self.values[reg.index()]))
    }

    pub fn find(&self, value: VReg) -> Option<Reg> {
        self.iter().find(|entry| entry.1 == value).map(|entry| entry.0)
    }

    pub fn set(&mut self, reg: Reg, value: VReg, is_dirty: bool) {
        self.values[reg.index()] = value;
        self.occupied |= reg.bit();
        self.dirty = self.dirty & !reg.bit() | u64::from(is_dirty) << reg.0;
    }

    pub fn is_dirty(&self, reg: Reg) -> bool {
        self.dirty & reg.bit() != 0
    }

    fn references(&self, code: &Code) -> u32 {
        let movable = self.iter().filter(|&(_, value)| code.is_movable(value));
        movable.fold(0, |mask, (reg, _)| mask | 1 << reg.0)
    }
}

pub struct Assigner<'a> {
    pub code: &'a Code,
    pub registers: &'a Registers,
    pub liveness: &'a Liveness,
    pub hints: Hints,
    pub blocks: Vec<AllocatedBlock>,
    /// The states at the start and the end of the blocks walked so far.
    pub entries: Vec<State>,
    pub exits: Vec<State>,
    /// For each constant, the last warm block that uses it, and the block after the loop that keeps it.
    pub last_block: Vec<u32>,
    pub kept_until: Vec<u32>,
    /// The enclosing loops: where each ends, and the registers that its header fills.
    pub loops: Vec<(usize, u64)>,

    block: usize,
    state: State,
    steps: Vec<Step>,
    /// By value: its register, and its next use, counted from the block's start.
    reg_of: Vec<Option<Reg>>,
    next_use: Vec<Distance>,
    /// What `next_use` becomes after each operand and result of the block, the last first.
    later_uses: Vec<Distance>,
    at: Distance,
    /// Where the block's remaining calls are, the last first.
    calls: Vec<Distance>,
    /// The registers that arguments and results travel in.
    fixed: u64,
    /// The registers that the latest check's slow path reads. An instruction that leaves them alone
    /// can fill the check's delay slot.
    checked: u64,
    outgoing_slots: u32,
}

pub fn assign(code: &Code, registers: &Registers, liveness: &Liveness) -> Allocation {
    let count = code.vregs.len();
    let mut last_block = vec![0; count];
    for (number, block) in (0..).zip(&code.blocks).filter(|(_, block)| !block.is_cold) {
        let uses = block.insts.iter().flat_map(|inst| &inst.uses);
        uses.for_each(|used| last_block[used.index()] = number);
    }
    let arguments = registers.arguments.clone().into_iter().flatten().map(Reg);
    let fixed = arguments.chain(registers.result).chain([registers.callee]);
    let mut assigner = Assigner {
        code,
        registers,
        liveness,
        hints: Hints::of(code, registers),
        blocks: vec![AllocatedBlock::default(); code.blocks.len()],
        entries: Vec::with_capacity(code.blocks.len()),
        exits: Vec::with_capacity(code.blocks.len()),
        last_block,
        kept_until: vec![0; count],
        loops: Vec::new(),
        block: 0,
        state: State::EMPTY,
        steps: Vec::new(),
        reg_of: vec![None; count],
        next_use: vec![DEAD; count],
        later_uses: Vec::new(),
        at: 0,
        calls: Vec::new(),
        fixed: fixed.fold(0, |mask, reg| mask | reg.bit()),
        checked: 0,
        outgoing_slots: 0,
    };
    (0..code.blocks.len()).for_each(|block| assigner.walk(block));
    (0..code.blocks.len()).for_each(|block| assigner.connect(block));
    Allocation { blocks: assigner.blocks, stack_slots: 0, outgoing_slots: assigner.outgoing_slots }
}

impl Assigner<'_> {
    fn walk(&mut self, number: usize) {
        let (code, block) = (self.code, &self.code.blocks[number]);
        self.block = number;
        self.loops.retain(|&(end, _)| end >= number);
        self.look_ahead();
        let entry = self.entry_state(number);
        for (reg, value) in entry.iter() {
            if self.next_use[value.index()] != DEAD || !code.is_variable(value) {
                self.occupy(reg, value, entry.is_dirty(reg));
            }
        }
        self.blocks[number].roots.registers = self.state.references(code);
        self.entries.push(self.state.clone());

        self.at = 0;
        for (index, inst) in block.insts.iter().enumerate() {
            self.instruction(index, inst);
            self.at = liveness::add(self.at, liveness::length(block, inst));
        }

        self.blocks[number].steps = core::mem::take(&mut self.steps);
        self.exits.push(self.state.clone());
        Reg::each(self.state.occupied).for_each(|reg| self.release(reg));
        for (value, _) in self.liveness.live_out(code, number) {
            self.next_use[value.index()] = DEAD;
        }
    }

    /// Fills `later_uses`, and leaves `next_use` as it is at the block's start.
    fn look_ahead(&mut self) {
        let block = &self.code.blocks[self.block];
        let mut starts: SmallVec<[Distance; 32]> = SmallVec::new();
        let end = block.insts.iter().fold(0, |at, inst| {
            starts.push(at);
            liveness::add(at, liveness::length(block, inst))
        });
        for (value, distance) in self.liveness.live_out(self.code, self.block) {
            let next = &mut self.next_use[value.index()];
            *next = liveness::add(end, distance).min(*next);
        }
        for (inst, &at) in block.insts.iter().zip(&starts).rev() {
            self.calls.extend(inst.is_call().then_some(at));
            if let Some(def) = inst.def {
                self.later_uses.push(core::mem::replace(&mut self.next_use[def.index()], DEAD));
            }
            self.later_uses.extend(inst.uses.iter().rev().map(|used| self.next_use[used.index()]));
            inst.uses.iter().for_each(|used| self.next_use[used.index()] = at);
        }
    }

    fn advance(&mut self, value: VReg) {
        self.next_use[value.index()] = self.later_uses.pop().expect("one for each operand");
    }

    fn instruction(&mut self, index: usize, inst: &Inst) {
        let mut placed =
            Placed { inst: index, def: None, uses: SmallVec::new(), roots: Roots::default() };
        match inst.op {
            // `connect` fills the parameters, once it knows where they are.
            Op::Jump => inst.uses.iter().for_each(|&used| self.advance(used)),
            Op::Call(_) | Op::UpperResult | Op::Return | Op::Caught => {
                self.fixed_instruction(inst, &mut placed)
            }
            _ => self.free_instruction(inst, &mut placed),
        }
        self.steps.push(Step::Inst(placed));
    }

    /// An instruction whose operands and result are where the ABI says.
    fn fixed_instruction(&mut self, inst: &Inst, placed: &mut Placed) {
        placed.uses = fixed_locations(self.code, self.registers, inst);
        let moves = inst.uses.iter().zip(&placed.uses);
        let moves = moves.map(|(&used, &to)| self.move_to(to, used)).collect();
        let stacked = inst.uses.iter().zip(&placed.uses).filter(|(_, at)| at.is_in_frame());
        let stacked = stacked.map(|(&used, _)| self.registers.words(self.code[used].ty)).sum();
        self.outgoing_slots = self.outgoing_slots.max(stacked);
        inst.uses.iter().for_each(|&used| self.advance(used));
        let is_upper = matches!(inst.op, Op::UpperResult);
        let kept = if inst.is_leaf_call() { self.registers.kept_by_leaves } else { 0 };
        if !is_upper {
            Reg::each(self.state.occupied & !kept).for_each(|reg| self.evict(reg));
        }
        inst.uses.iter().for_each(|&used| self.release_if_dead(used));
        self.calls.pop_if(|_| inst.is_call());
        self.steps.push(Step::Moves(moves));
        if let Some(def) = inst.def {
            let reg = Reg(self.registers.result[class(self.code[def].ty)].0 + u8::from(is_upper));
            self.advance(def);
            self.define(def, reg);
            placed.def = Some(reg);
        }
    }

    fn free_instruction(&mut self, inst: &Inst, placed: &mut Placed) {
        let (mut operands, mut loads) = (self.mask_of(&inst.uses), Moves::new());
        for &used in &inst.uses[..inst.in_registers.into()] {
            if self.location(used).register().is_none() {
                let reg = self.take_register(used, None, 0, operands);
                loads.push(self.load(reg, used));
                operands |= reg.bit();
            }
        }
        if loads.iter().any(|load| matches!(load.from, Location::Home(_))) {
            self.load_ahead(placed.inst + 1, &mut loads);
        }
        self.steps.extend((!loads.is_empty()).then_some(Step::Moves(loads)));
        placed.uses = inst.uses.iter().map(|&used| self.location(used)).collect();
        if let Some(pad) = inst.pad {
            for reg in Reg::each(self.state.dirty) {
                if self.liveness.distance(pad, self.state.values[reg.index()]) != DEAD {
                    self.store(reg);
                }
            }
        }
        Reg::each(self.state.occupied & inst.destroyed()).for_each(|reg| self.evict(reg));
        if let Op::Check(..) = inst.op {
            self.checked = self.mask_of(&inst.uses[inst.in_registers.into()..]);
        }
        let forbidden = match inst.overlap {
            Overlap::Any => 0,
            Overlap::None => operands,
            Overlap::First => operands & !self.mask_of(&inst.uses[..1]),
        };
        for &used in &inst.uses {
            self.advance(used);
            self.release_if_dead(used);
        }
        if let Some(def) = inst.def {
            self.advance(def);
            let first = (inst.overlap == Overlap::First).then(|| placed.uses[0].register());
            placed.def = Some(self.take_register(def, first.flatten(), operands, forbidden));
        }
        if inst.is_safepoint() {
            placed.roots.registers = self.state.references(self.code);
        }
        if let (Some(def), Some(reg)) = (inst.def, placed.def) {
            self.define(def, reg);
        }
    }

    fn load(&mut self, reg: Reg, value: VReg) -> Move {
        let load = self.move_to(Location::Register(reg), value);
        self.occupy(reg, value, false);
        load
    }

    /// Also loads what the next instructions will, while registers abound: loads that stand
    /// together can be paired, and have time to finish.
    fn load_ahead(&mut self, from: usize, loads: &mut Moves) {
        let code = self.code;
        for inst in code.blocks[self.block].insts[from..].iter().take(LOOK_AHEAD) {
            let fixed = fixed_locations(code, self.registers, inst);
            for (index, &used) in inst.uses.iter().enumerate() {
                if self.location(used) != Location::Home(used)
                    || self.next_use[used.index()] == DEAD
                {
                    continue;
                }
                let free = self.registers.of_class(class(code[used].ty)) & !self.state.occupied;
                let reg = match fixed.get(index) {
                    Some(location) => location.register().filter(|reg| free & reg.bit() != 0),
                    None if index < inst.in_registers.into() && free.count_ones() > ABUNDANT => {
                        self.prefer(used, free)
                    }
                    None => None,
                };
                loads.extend(reg.map(|reg| self.load(reg, used)));
            }
            if inst.is_call() {
                break;
            }
        }
    }

    fn release_if_dead(&mut self, value: VReg) {
        if self.next_use[value.index()] == DEAD && self.code.is_variable(value) {
            self.reg_of[value.index()].into_iter().for_each(|reg| self.release(reg));
        }
    }

    /// Whether a call will empty the register before its value is used again.
    fn is_doomed(&self, reg: Reg) -> bool {
        let next = self.next_use[self.state.values[reg.index()].index()];
        self.calls.last().is_some_and(|&call| next > call)
    }

    fn mask_of(&self, values: &[VReg]) -> u64 {
        let held = values.iter().filter_map(|value| self.reg_of[value.index()]);
        held.fold(0, |mask, reg| mask | reg.bit())
    }

    fn location(&self, value: VReg) -> Location {
        self.location_given(value, self.reg_of[value.index()])
    }

    /// Where a live value is, if `reg` is the register that holds it.
    pub fn location_given(&self, value: VReg, reg: Option<Reg>) -> Location {
        match reg.or(value.pinned()) {
            Some(reg) => Location::Register(reg),
            None if self.code.is_variable(value) => Location::Home(value),
            None => Location::Constant(value),
        }
    }

    fn move_to(&self, to: Location, value: VReg) -> Move {
        Move { to, from: self.location(value), ty: self.code[value].ty }
    }

    /// How long the value in a register can do without it.
    fn idleness(&self, reg: Reg) -> Distance {
        let value = self.state.values[reg.index()];
        match self.next_use[value.index()] {
            DEAD if self.is_kept(value, self.block) => KEPT_CONSTANT,
            DEAD => DEAD,
            next => next.saturating_sub(self.at),
        }
    }

    /// Whether it is a constant that a loop around `block` keeps in a register.
    pub fn is_kept(&self, value: VReg, block: usize) -> bool {
        self.kept_until[value.index()] as usize > block
    }

    /// One of `free`: a hinted register, or else one that nothing is likely to ask for.
    pub fn prefer(&self, value: VReg, free: u64) -> Option<Reg> {
        let hinted = self.hints.for_value(value).find(|reg| free & reg.bit() != 0);
        let looping = self.loops.last().map_or(0, |&(_, filled)| filled);
        let unwanted = free & !self.fixed & !looping;
        let compact = free & self.registers.compact & !looping;
        let choices = [compact, unwanted & !self.checked, unwanted, free & !looping, free];
        // Arguments fill registers from the lowest, so the highest are the least wanted.
        let highest = choices.into_iter().find_map(u64::checked_ilog2);
        hinted.or(highest.map(|number| Reg(number as u8)))
    }

    /// Empties a register for `value`. A short instruction may need it to be that of an operand.
    fn take_register(
        &mut self,
        value: VReg,
        first_choice: Option<Reg>,
        operands: u64,
        forbidden: u64,
    ) -> Reg {
        let usable = self.registers.of_class(class(self.code[value].ty)) & !forbidden;
        let is_spare = |reg: &Reg| {
            usable & reg.bit() != 0
                && (self.state.occupied & reg.bit() == 0
                    || self.idleness(*reg) == DEAD
                    || self.is_doomed(*reg))
        };
        let wanted = first_choice.into_iter().chain(self.hints.for_value(value)).find(is_spare);
        let free = usable & !self.state.occupied;
        let reg = wanted
            .or_else(|| self.prefer(value, free & operands & self.registers.compact))
            .or_else(|| self.prefer(value, free))
            .or_else(|| Reg::each(usable).max_by_key(|&reg| self.idleness(reg)))
            .expect("no instruction needs every register");
        if self.state.is_dirty(reg) && self.is_doomed(reg) {
            // Its fellows would follow at the call, and stores that stand together can be paired.
            let fellows = self.state.dirty & !self.registers.kept_by_leaves;
            for fellow in Reg::each(fellows) {
                if self.is_doomed(fellow) {
                    self.store(fellow);
                }
            }
        }
        if self.state.occupied & reg.bit() != 0 {
            self.evict(reg);
        }
        reg
    }

    fn define(&mut self, value: VReg, reg: Reg) {
        if self.next_use[value.index()] != DEAD {
            self.occupy(reg, value, true);
            self.hints.record(value, reg);
        }
    }

    fn occupy(&mut self, reg: Reg, value: VReg, is_dirty: bool) {
        self.state.set(reg, value, is_dirty);
        self.reg_of[value.index()] = Some(reg);
    }

    fn store(&mut self, reg: Reg) {
        self.steps.push(Step::Spill(self.state.values[reg.index()], reg));
        self.state.dirty &= !reg.bit();
    }

    fn evict(&mut self, reg: Reg) {
        let value = self.state.values[reg.index()];
        if self.state.is_dirty(reg) && self.next_use[value.index()] != DEAD {
            self.store(reg);
        }
        self.release(reg);
    }

    fn release(&mut self, reg: Reg) {
        self.reg_of[self.state.values[reg.index()].index()] = None;
        self.state.occupied &= !reg.bit();
        self.state.dirty &= !reg.bit();
    }
}
