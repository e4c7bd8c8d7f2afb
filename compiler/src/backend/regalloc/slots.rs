//! Gives each home a stack slot, and finds the slots that hold references at each point.
//!
//! A home is live from a store to the last load that the store reaches. That is exactly when the
//! collector must update it, and when no other home may share its slot.

use super::bits::Bits;
use super::{AllocatedBlock, Allocation, Location, Move, Step};
use crate::backend::mir::{Block, Code, VReg};
use crate::backend::target::Registers;
use alloc::vec;
use alloc::vec::Vec;

/// The values that have homes, numbered densely.
struct Homes {
    numbers: Vec<Option<u32>>,
    values: Vec<VReg>,
}

impl Homes {
    fn add(&mut self, location: Location) {
        if let Location::Home(value) = location
            && self.numbers[value.index()].is_none()
        {
            self.numbers[value.index()] = Some(self.values.len() as u32);
            self.values.push(value);
        }
    }

    fn number(&self, location: Location) -> Option<usize> {
        let Location::Home(value) = location else { return None };
        self.numbers[value.index()].map(|number| number as usize)
    }

    /// Turns the homes that are live after a step into those live before it.
    fn step_back(&self, block: &Block, step: &Step, live_in: &[Bits], live: &mut Bits) {
        match step {
            Step::Moves(moves) => {
                moves.iter().filter_map(|m| self.number(m.to)).for_each(|home| live.remove(home));
                moves.iter().filter_map(|m| self.number(m.from)).for_each(|home| live.insert(home));
            }
            Step::Inst(placed) => {
                block.insts[placed.inst].pad.inspect(|&pad| live.add_all(&live_in[pad]));
                let read = placed.uses.iter().filter_map(|&at| self.number(at));
                read.for_each(|home| live.insert(home));
            }
            Step::Spill(..) => unreachable!("spills have become moves"),
        }
    }

    fn live_out(&self, code: &Code, block: &Block, live_in: &[Bits]) -> Bits {
        let mut live = Bits::new(self.values.len());
        let normal = block.successors.iter().filter(|&&successor| !code.blocks[successor].is_pad);
        normal.for_each(|&successor| live.add_all(&live_in[successor]));
        live
    }

    fn live_in(&self, code: &Code, blocks: &[AllocatedBlock]) -> Vec<Bits> {
        let mut live_in = vec![Bits::new(self.values.len()); blocks.len()];
        let mut is_stale = vec![true; blocks.len()];
        while is_stale.contains(&true) {
            for (number, block) in code.blocks.iter().enumerate().rev() {
                if core::mem::take(&mut is_stale[number]) {
                    let mut live = self.live_out(code, block, &live_in);
                    for step in blocks[number].steps.iter().rev() {
                        self.step_back(block, step, &live_in, &mut live);
                    }
                    if live != live_in[number] {
                        live_in[number] = live;
                        block.predecessors.iter().for_each(|&from| is_stale[from] = true);
                    }
                }
            }
        }
        live_in
    }

    fn references(&self, code: &Code, live: &Bits) -> Vec<Location> {
        let values = live.iter().map(|home| self.values[home]);
        values.filter(|&value| code.is_movable(value)).map(Location::Home).collect()
    }
}

/// Which homes may not share a slot, and which had better.
struct Sharing {
    conflicts: Vec<Bits>,
    /// How often one home is copied to another.
    copies: Vec<(f32, usize, usize)>,
}

impl Sharing {
    /// `live` is what is live after the moves.
    fn note(&mut self, homes: &Homes, moves: &[Move], live: &Bits, frequency: f32) {
        for step in moves {
            let (Some(to), from) = (homes.number(step.to), homes.number(step.from)) else {
                continue;
            };
            let equal = from.filter(|_| moves.iter().all(|other| other.to != step.from));
            for other in live.iter().filter(|&other| other != to && Some(other) != equal) {
                self.conflicts[to].insert(other);
                self.conflicts[other].insert(to);
            }
            self.copies.extend(from.map(|from| (frequency, to, from)));
        }
    }

    /// Fills in the slots that are still open, and returns how many words they take.
    fn colour(mut self, slots: &mut [Option<Location>], words: impl Fn(usize) -> u32) -> u32 {
        let (count, conflicts) = (slots.len(), &mut self.conflicts);
        let mut leaders: Vec<usize> = (0..count).collect();
        let mut members = vec![Bits::new(count); count];
        members.iter_mut().enumerate().for_each(|(home, members)| members.insert(home));
        self.copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        for &(_, to, from) in &self.copies {
            let (leader, other) = (leaders[to].min(leaders[from]), leaders[to].max(leaders[from]));
            let is_open = slots[leader].is_none() && slots[other].is_none();
            if leader != other && is_open && !conflicts[leader].meets(&members[other]) {
                let (joining, their_conflicts) = (members[other].clone(), conflicts[other].clone());
                joining.iter().for_each(|home| leaders[home] = leader);
                members[leader].add_all(&joining);
                conflicts[leader].add_all(&their_conflicts);
            }
        }
        // For each slot: where it starts, its words, and the homes in it.
        let (mut made, mut end) = (Vec::<(u32, u32, Bits)>::new(), 0);
        for home in 0..count {
            if leaders[home] == home && slots[home].is_none() {
                let free = made.iter().position(|(_, size, tenants)| {
                    *size >= words(home) && !tenants.meets(&conflicts[home])
                });
                let slot = free.unwrap_or_else(|| {
                    made.push((end, words(home), Bits::new(count)));
                    end += words(home);
                    made.len() - 1
                });
                made[slot].2.add_all(&members[home]);
                slots[home] = Some(Location::Stack(made[slot].0));
            }
            slots[home] = slots[leaders[home]];
        }
        end
    }
}

pub fn assign(code: &Code, registers: &Registers, allocation: &mut Allocation) {
    let mut homes = Homes { numbers: vec![None; code.vregs.len()], values: Vec::new() };
    // Homes that are stored together get neighbouring slots, if they are numbered in this order.
    for block in &mut allocation.blocks {
        visit_locations(block, &mut |location| homes.add(*location));
    }
    let count = homes.values.len();
    let live_in = homes.live_in(code, &allocation.blocks);

    let mut sharing = Sharing { conflicts: vec![Bits::new(count); count], copies: Vec::new() };
    for (block, allocated) in code.blocks.iter().zip(&mut allocation.blocks) {
        let mut live = homes.live_out(code, block, &live_in);
        for step in allocated.steps.iter_mut().rev() {
            match step {
                Step::Moves(moves) => {
                    let is_dead = |to| homes.number(to).is_some_and(|home| !live.contains(home));
                    moves.retain(|m| !is_dead(m.to) || m.from.register().is_none());
                    sharing.note(&homes, moves, &live, block.frequency);
                }
                Step::Inst(placed) => {
                    let inst = &block.insts[placed.inst];
                    let mut needed =
                        if inst.is_safepoint() { live.clone() } else { Bits::new(count) };
                    inst.pad.inspect(|&pad| needed.add_all(&live_in[pad]));
                    placed.roots.slots = homes.references(code, &needed);
                }
                Step::Spill(..) => {}
            }
            homes.step_back(block, step, &live_in, &mut live);
        }
        allocated.roots.slots = homes.references(code, &live);
    }

    let mut slots = vec![None; count];
    let params = &code.blocks[0].params;
    let places = registers.place(params.iter().map(|&param| code[param].ty));
    for (&param, place) in params.iter().zip(places) {
        if let (Location::Outgoing(index), Some(home)) =
            (place, homes.number(Location::Home(param)))
        {
            slots[home] = Some(Location::Incoming(index));
        }
    }
    allocation.stack_slots =
        sharing.colour(&mut slots, |home| registers.words(code[homes.values[home]].ty));

    for (block, live) in allocation.blocks.iter_mut().zip(&live_in) {
        block.inherits_slots =
            live.iter().any(|home| slots[home].is_some_and(Location::is_in_frame));
        visit_locations(block, &mut |location| {
            *location = homes.number(*location).and_then(|home| slots[home]).unwrap_or(*location);
        });
        block.steps.retain_mut(|step| {
            let Step::Moves(moves) = step else { return true };
            moves.retain(|step| step.to != step.from);
            !moves.is_empty()
        });
    }
}

fn visit_locations(block: &mut AllocatedBlock, visit: &mut impl FnMut(&mut Location)) {
    block.params.iter_mut().flatten().chain(&mut block.roots.slots).for_each(&mut *visit);
    for step in &mut block.steps {
        match step {
            Step::Moves(moves) => {
                moves.iter_mut().flat_map(|m| [&mut m.to, &mut m.from]).for_each(&mut *visit);
            }
            Step::Inst(placed) => {
                placed.uses.iter_mut().chain(&mut placed.roots.slots).for_each(&mut *visit);
            }
            Step::Spill(..) => {}
        }
    }
}
