//! What the registers hold at a block's start, and the moves that make it so on each jump.
//!
//! A join follows its most frequent predecessor. A loop's header is decided before its body is
//! seen, by weighing each value's uses in the loop against the calls that would unseat it.

use super::assign::{Assigner, KEPT_CONSTANT, State};
use super::liveness::{CALL, DEAD, Distance, UNLIKELY};
use super::{Location, Move, Step};
use crate::backend::mir::{Op, Reg, VReg};
use crate::backend::target::class;
use alloc::vec::Vec;
use ibrik_runtime_core::Map;
use smallvec::SmallVec;

/// A path with less than this share of a block's frequency does not sway a decision.
const NEGLIGIBLE: f32 = 0.1;

/// A use this near is all but certain.
const AT_ONCE: Distance = 8;

/// Registers of each class that a block's start leaves free.
const SPARE: u32 = 2;

/// A value that should be in a register.
struct Candidate {
    value: VReg,
    /// Where it arrives on the most frequent way in.
    arrives: Option<Reg>,
    is_dirty: bool,
    /// The greater, the sooner it gets one.
    benefit: f32,
}

/// How a value reaches a block, summed over the frequencies of the ways in.
#[derive(Default)]
struct Arrival {
    primary: Option<Reg>,
    /// In no register.
    missing: f32,
    /// In another than the primary one.
    elsewhere: f32,
    dirty: f32,
}

/// The jumps into a block from those already walked, the most frequent first.
struct Ways {
    block: usize,
    from: SmallVec<[(usize, f32); 4]>,
    total: f32,
}

/// What a loop's warm blocks do, summed over their frequencies.
#[derive(Default)]
struct Body {
    uses: Map<VReg, f32>,
    /// Those that its instructions need in registers, in order of appearance.
    constants: Vec<VReg>,
    calls: f32,
    pressure: [u32; 2],
}

impl Assigner<'_> {
    pub fn entry_state(&mut self, number: usize) -> State {
        let block = &self.code.blocks[number];
        if number == 0 {
            return self.method_entry();
        } else if let Some(from) = block.continues() {
            return self.exits[from].clone();
        } else if block.is_pad {
            return State::EMPTY;
        }
        let walked = block.predecessors.iter().filter(|&&from| from < number);
        let from = walked.map(|&from| (from, self.code.blocks[from].frequency.max(1e-9)));
        let mut ways = Ways { block: number, from: from.collect(), total: 0.0 };
        ways.from.sort_by(|a, b| b.1.total_cmp(&a.1));
        ways.total = ways.from.iter().map(|way| way.1).sum();

        let loop_end = self.code.loop_end(number);
        let candidates = match loop_end {
            Some(end) => self.loop_candidates(&ways, self.survey(number, end)),
            None => self.join_candidates(&ways),
        };
        let state = self.seat(number, candidates, loop_end);
        self.blocks[number].params = self.param_locations(number, &state);
        state
    }

    fn method_entry(&mut self) -> State {
        let (mut state, params) = (State::EMPTY, &self.code.blocks[0].params);
        let locations = self.registers.place(params.iter().map(|&param| self.code[param].ty));
        for (&param, location) in params.iter().zip(locations) {
            if let Location::Register(reg) = location {
                state.set(reg, param, true);
            }
        }
        self.blocks[0].params = self.param_locations(0, &state);
        state
    }

    fn param_locations(&self, block: usize, state: &State) -> Vec<Option<Location>> {
        let locate = |&param: &VReg| {
            let is_used = self.liveness.distance(block, param) != DEAD;
            is_used.then(|| self.location_given(param, state.find(param)))
        };
        self.code.blocks[block].params.iter().map(locate).collect()
    }

    fn arrival(&self, ways: &Ways, value: VReg) -> Arrival {
        let params = &self.code.blocks[ways.block].params;
        let is_param = self.liveness.is_param_of(ways.block, value);
        let index = is_param.then(|| params.iter().position(|&param| param == value)).flatten();
        let mut arrival = Arrival::default();
        for &(from, frequency) in &ways.from {
            let source = index.map_or(value, |at| self.code.blocks[from].terminator().uses[at]);
            let Some(reg) = self.exits[from].find(source) else {
                arrival.missing += frequency;
                continue;
            };
            if *arrival.primary.get_or_insert(reg) != reg {
                arrival.elsewhere += frequency;
            }
            if self.exits[from].is_dirty(reg) {
                arrival.dirty += frequency;
            }
        }
        arrival
    }

    fn candidate(&self, ways: &Ways, value: VReg, arrival: &Arrival, benefit: f32) -> Candidate {
        let is_param = self.liveness.is_param_of(ways.block, value);
        let is_dirty = is_param || arrival.dirty > NEGLIGIBLE * ways.total;
        Candidate { value, arrives: arrival.primary, is_dirty, benefit }
    }

    fn join_candidates(&self, ways: &Ways) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for &(value, distance) in &self.liveness.live_in[ways.block] {
            let arrival = self.arrival(ways, value);
            let wanted = if self.liveness.is_param_of(ways.block, value) {
                distance < CALL
            } else if distance >= CALL {
                // It is stored sooner or later. Later is better, as not every path may do it.
                arrival.missing + arrival.elsewhere <= NEGLIGIBLE * ways.total
                    && arrival.dirty > 0.0
            } else {
                // A load on the ways that lack it is wasted only if the value goes unused.
                let share = match distance {
                    ..AT_ONCE => 0.999,
                    AT_ONCE..UNLIKELY => 0.75,
                    _ => NEGLIGIBLE,
                };
                arrival.missing <= (share * ways.total).max(arrival.dirty)
            };
            if wanted {
                candidates.push(self.candidate(ways, value, &arrival, -(distance as f32)));
            }
        }
        // A way that has lost one of its loop's constants must not make the others lose it too.
        let held = ways.from.iter().flat_map(|way| self.exits[way.0].iter()).map(|held| held.1);
        let mut constants: Vec<_> = held.filter(|&value| !self.code.is_variable(value)).collect();
        constants.sort_unstable();
        constants.dedup();
        for value in constants {
            let arrival = self.arrival(ways, value);
            let is_used_later = self.last_block[value.index()] as usize >= ways.block;
            if self.is_kept(value, ways.block) {
                candidates.push(self.candidate(ways, value, &arrival, -(KEPT_CONSTANT as f32)));
            } else if is_used_later && arrival.missing + arrival.elsewhere == 0.0 {
                candidates.push(self.candidate(ways, value, &arrival, f32::MIN));
            }
        }
        candidates
    }

    fn survey(&self, header: usize, end: usize) -> Body {
        let (code, mut body) = (self.code, Body::default());
        for number in header..=end {
            let (block, peak) = (&code.blocks[number], self.liveness.pressure[number]);
            body.pressure = [0, 1].map(|class| peak[class].max(body.pressure[class]));
            if block.insts.iter().any(|inst| inst.is_call() && !inst.is_leaf_call()) {
                body.calls += block.frequency;
            }
            for inst in &block.insts {
                // Loose operands are only copied, and a constant is as cheaply made anew.
                let (needed, loose) = inst.uses.split_at(inst.in_registers.into());
                let is_copied = matches!(inst.op, Op::Call(_) | Op::Jump);
                let loose = loose.iter().filter(|&&used| is_copied && code.is_variable(used));
                for &used in needed.iter().chain(loose) {
                    if code[used].constant.is_some() && !body.uses.contains_key(&used) {
                        body.constants.push(used);
                    }
                    *body.uses.entry(used).or_default() += block.frequency;
                }
            }
        }
        body
    }

    fn loop_candidates(&self, ways: &Ways, body: Body) -> Vec<Candidate> {
        let (code, header, mut pressure) = (self.code, ways.block, body.pressure);
        let mut candidates = Vec::new();
        let is_quiet = body.calls < 0.3 * code.blocks[header].frequency;
        let constants = body.constants.iter().map(|&constant| (constant, 0));
        for (value, distance) in self.liveness.live_in[header].iter().copied().chain(constants) {
            let arrival = self.arrival(ways, value);
            let uses = body.uses.get(&value).copied().unwrap_or(0.0);
            let is_param = self.liveness.is_param_of(header, value);
            // In a register it saves a load for each use, and a store if it changes or is dirty.
            // It costs a load after each call, and one before the loop if it is in none yet.
            let saved = uses + if is_param { uses } else { arrival.dirty };
            let benefit = saved - body.calls - arrival.missing;
            let wanted = match code.is_variable(value) {
                true => distance < CALL && (is_param || benefit >= 0.0),
                false => is_quiet && benefit > 0.0,
            };
            let pressure = &mut pressure[class(code[value].ty)];
            match (wanted, code.is_variable(value)) {
                (true, false) => *pressure += 1,
                (false, true) if uses == 0.0 => *pressure = pressure.saturating_sub(1),
                _ => {}
            }
            if wanted {
                candidates.push(self.candidate(ways, value, &arrival, benefit));
            }
        }

        // What the body would evict is better left out, or every turn would load it again.
        candidates.sort_by(|a, b| a.benefit.total_cmp(&b.benefit));
        candidates.retain(|candidate| {
            let class = class(code[candidate.value].ty);
            let is_crowded = pressure[class] >= self.registers.of_class(class).count_ones();
            let goes = is_crowded && !self.liveness.is_param_of(header, candidate.value);
            pressure[class] -= u32::from(goes);
            !goes
        });
        candidates
    }

    /// Gives registers to the best candidates: the one that each arrives in, where it can.
    fn seat(
        &mut self,
        block: usize,
        mut candidates: Vec<Candidate>,
        loop_end: Option<usize>,
    ) -> State {
        let mut room = [0, 1].map(|class| self.registers.of_class(class).count_ones() - SPARE);
        candidates.sort_by(|a, b| b.benefit.total_cmp(&a.benefit));
        candidates.retain(|candidate| {
            let room = &mut room[class(self.code[candidate.value].ty)];
            room.checked_sub(1).map(|left| *room = left).is_some()
        });
        // A parameter yields to its own argument, if that lives on.
        candidates.sort_by_key(|candidate| self.liveness.is_param_of(block, candidate.value));

        let mut state = State::EMPTY;
        candidates.retain(|&Candidate { value, arrives, is_dirty, .. }| {
            let stays = arrives.filter(|reg| state.occupied & reg.bit() == 0);
            stays.map(|reg| state.set(reg, value, is_dirty)).is_none()
        });
        for Candidate { value, is_dirty, .. } in candidates {
            let free = self.registers.of_class(class(self.code[value].ty)) & !state.occupied;
            state.set(self.prefer(value, free).expect("there is room for each"), value, is_dirty);
        }
        for (reg, value) in state.iter() {
            if loop_end.is_some() || self.liveness.is_param_of(block, value) {
                self.hints.record(value, reg);
            }
            if let Some(end) = loop_end.filter(|_| !self.code.is_variable(value)) {
                self.kept_until[value.index()] = self.kept_until[value.index()].max(end as u32 + 1);
            }
        }
        self.loops.extend(loop_end.map(|end| (end, state.occupied)));
        state
    }

    /// If the block jumps to a join, puts every value where the join expects it.
    pub fn connect(&mut self, from: usize) {
        let (code, jump) = (self.code, self.code.blocks[from].terminator());
        let Op::Jump = jump.op else { return };
        let to = code.blocks[from].successors[0];
        if code.blocks[to].continues().is_some() {
            return;
        }
        let (exit, entry) = (&self.exits[from], &self.entries[to]);
        let is_param = |value| self.liveness.is_param_of(to, value);
        let mut steps = Vec::new();
        for (reg, value) in
            exit.iter().filter(|&(reg, value)| exit.is_dirty(reg) && !is_param(value))
        {
            let may_be_dirty = entry.find(value).is_some_and(|reg| entry.is_dirty(reg));
            if !may_be_dirty && self.liveness.distance(to, value) != DEAD {
                steps.push(Step::Spill(value, reg));
            }
        }
        let passing = entry.iter().filter(|&(_, value)| !is_param(value));
        let passing = passing.map(|(reg, value)| (Location::Register(reg), value));
        let params = self.blocks[to].params.iter().zip(&jump.uses);
        let params = params.filter_map(|(&location, &arg)| Some((location?, arg)));
        let moves = passing.chain(params).map(|(to, value)| Move {
            to,
            from: self.location_given(value, exit.find(value)),
            ty: code[value].ty,
        });
        steps.push(Step::Moves(moves.filter(|step| step.to != step.from).collect()));
        let before_jump = self.blocks[from].steps.len() - 1;
        self.blocks[from].steps.splice(before_jump..before_jump, steps);
    }
}
