//! Proves an allocation right by running it on names instead of values.
//!
//! A *fact* says that a location holds a value. The facts at a join are those true on every way in.
//! Each operand must be where its instruction reads it. At a safepoint, each root must hold a
//! reference, and every other copy of a reference is forgotten, as the collector would leave it stale.

use super::{Allocation, Location, Placed, Roots, Step};
use crate::backend::mir::{Code, Inst, Op, Overlap, Reg, VReg};
use crate::backend::target::{Registers, class};
use crate::ir::Type;
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

type Facts = Vec<(Location, VReg)>;

struct Checker<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    registers: &'a Registers,
    /// Sorted. `None` until a block is reached.
    entries: Vec<Option<Facts>>,
    is_stale: Vec<bool>,
}

pub fn check(code: &Code, allocation: &Allocation, registers: &Registers) -> Result<(), String> {
    let count = code.blocks.len();
    let (entries, is_stale) = (vec![None; count], vec![false; count]);
    let mut checker = Checker { code, allocation, registers, entries, is_stale };
    let params = &code.blocks[0].params;
    let arrivals = registers.place(params.iter().map(|&param| code[param].ty)).map(|at| match at {
        Location::Outgoing(index) => Location::Incoming(index),
        _ => at,
    });
    checker.reach(0, arrivals.zip(params.iter().copied()).collect());
    // Facts are only ever lost, so what fails before the fixed point would fail there too.
    while checker.is_stale.contains(&true) {
        for block in 0..count {
            if core::mem::take(&mut checker.is_stale[block]) {
                checker.run(block).map_err(|why| format!("registers of block {block}: {why}"))?;
            }
        }
    }
    Ok(())
}

fn held(facts: &Facts, location: Location) -> impl Iterator<Item = VReg> {
    let itself = match location {
        Location::Constant(constant) => Some(constant),
        Location::Register(reg) if !reg.is_float() => Some(VReg::pin(reg.0)),
        _ => None,
    };
    facts.iter().filter(move |fact| fact.0 == location).map(|fact| fact.1).chain(itself)
}

fn expect(facts: &Facts, location: Location, value: VReg) -> Result<(), String> {
    match held(facts, location).any(|held| held == value) {
        true => Ok(()),
        false => Err(format!("{location:?} does not hold {value:?}")),
    }
}

impl Checker<'_> {
    fn reach(&mut self, block: usize, mut facts: Facts) {
        facts.sort_unstable();
        facts.dedup();
        if let Some(known) = &self.entries[block] {
            facts.retain(|fact| known.binary_search(fact).is_ok());
            if facts.len() == known.len() {
                return;
            }
        }
        self.entries[block] = Some(facts);
        self.is_stale[block] = true;
    }

    fn run(&mut self, number: usize) -> Result<(), String> {
        let (block, allocated) = (&self.code.blocks[number], &self.allocation.blocks[number]);
        let mut facts = self.entries[number].clone().unwrap_or_default();
        self.collect(&mut facts, &allocated.roots)?; // a prologue may poll here
        for step in &allocated.steps {
            match step {
                Step::Spill(..) => return Err("a spill is left".into()),
                Step::Moves(moves) => {
                    let moved = moves.iter().flat_map(|m| held(&facts, m.from).map(|v| (m.to, v)));
                    let moved: Facts = moved.collect();
                    facts.retain(|fact| moves.iter().all(|m| m.to != fact.0));
                    facts.extend(moved);
                }
                Step::Inst(placed) => {
                    let inst = &block.insts[placed.inst];
                    let outcome = self.instruction(&mut facts, inst, placed);
                    outcome.map_err(|why| format!("{why} at {inst:?}"))?;
                }
            }
        }
        for &successor in block.successors.iter().filter(|&&to| !self.code.blocks[to].is_pad) {
            let (params, mut facts) = (&self.code.blocks[successor].params, facts.clone());
            let mut renamed = Facts::new();
            let passed = params.iter().zip(&block.terminator().uses);
            for ((&param, &arg), &location) in passed.zip(&self.allocation.blocks[successor].params)
            {
                // One that is not filled fails where it is read, if it ever is.
                let filled = location.filter(|&location| expect(&facts, location, arg).is_ok());
                renamed.extend(filled.map(|location| (location, param)));
            }
            facts.retain(|fact| !params.contains(&fact.1));
            facts.extend(renamed);
            self.reach(successor, facts);
        }
        Ok(())
    }

    fn instruction(
        &mut self,
        facts: &mut Facts,
        inst: &Inst,
        placed: &Placed,
    ) -> Result<(), String> {
        let def = placed.def.map(Location::Register);
        for (index, (&used, &location)) in inst.uses.iter().zip(&placed.uses).enumerate() {
            expect(facts, location, used)?;
            let may_overlap = match inst.overlap {
                Overlap::Any => true,
                Overlap::None => false,
                Overlap::First => location == placed.uses[0],
            };
            let is_misplaced = index < inst.in_registers.into() && location.register().is_none();
            if is_misplaced || (Some(location) == def && !may_overlap) {
                return Err(format!("{used:?} may not be in {location:?}"));
            }
        }
        if placed.uses.len() != inst.uses.len() && !matches!(inst.op, Op::Jump) {
            return Err("operands have no location".into());
        }
        facts.retain(|fact| Some(fact.0) != def);
        facts.retain(|fact| fact.0.register().is_none_or(|reg| inst.destroyed() & reg.bit() == 0));
        if inst.is_call() {
            let kept = if inst.is_leaf_call() { self.registers.kept_by_leaves } else { 0 };
            facts.retain(|fact| match fact.0 {
                Location::Register(reg) => kept & reg.bit() != 0,
                location => !matches!(location, Location::Outgoing(_)),
            });
        }
        if inst.is_safepoint() {
            self.collect(facts, &placed.roots)?;
        }
        if let Some(pad) = inst.pad {
            let mut left = facts.clone();
            left.retain(|fact| fact.0.register().is_none());
            self.collect(&mut left, &Roots { registers: 0, ..placed.roots.clone() })?;
            self.reach(pad, left);
        }
        if let (Some(value), Some(reg)) = (inst.def, placed.def) {
            if self.registers.of_class(class(self.code[value].ty)) & reg.bit() == 0 {
                return Err(format!("{value:?} may not be in {reg:?}"));
            }
            facts.retain(|fact| fact.1 != value);
            facts.push((Location::Register(reg), value));
        }
        Ok(())
    }

    fn collect(&self, facts: &mut Facts, roots: &Roots) -> Result<(), String> {
        let registers = Reg::each(roots.registers.into()).map(Location::Register);
        let roots: Vec<_> = registers.chain(roots.slots.iter().copied()).collect();
        for &root in &roots {
            if !held(facts, root).any(|value| self.code[value].ty == Type::Reference) {
                return Err(format!("the root {root:?} holds no reference"));
            }
        }
        facts.retain(|fact| !self.code.is_movable(fact.1) || roots.contains(&fact.0));
        Ok(())
    }
}
