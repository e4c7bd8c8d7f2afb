//! The register in which a value would need no move later.

use super::Location;
use crate::backend::mir::{Code, Inst, Op, Overlap, Reg, VReg};
use crate::backend::target::{Registers, class};
use crate::ir::Callee;
use alloc::vec;
use alloc::vec::Vec;
use smallvec::SmallVec;

/// How many parameters a hint is followed through.
const CHAIN: usize = 4;

/// Where a call or a return needs its operands. Empty for other instructions.
pub fn fixed_locations(code: &Code, registers: &Registers, inst: &Inst) -> SmallVec<[Location; 4]> {
    let types = inst.uses.iter().map(|&used| code[used].ty);
    match inst.op {
        Op::Call(Callee::Indirect) => {
            let arguments = registers.place(types.take(inst.uses.len() - 1));
            arguments.chain([Location::Register(registers.callee)]).collect()
        }
        Op::Call(_) => registers.place(types).collect(),
        Op::Return => {
            let place = |(ty, word): (_, u8)| Reg(registers.result[class(ty)].0 + word);
            types.zip(0..).map(place).map(Location::Register).collect()
        }
        _ => SmallVec::new(),
    }
}

#[derive(Clone, Copy, Default)]
struct Hint {
    /// Where its first call or return needs it, unless another call surely comes before.
    fixed: Option<Reg>,
    /// The value that it most often becomes, and how often.
    feeds: Option<(VReg, f32)>,
    /// The register that it was given, or that a value which feeds it was.
    chosen: Option<Reg>,
}

pub struct Hints(Vec<Hint>);

impl Hints {
    pub fn of(code: &Code, registers: &Registers) -> Hints {
        let mut hints = vec![Hint::default(); code.vregs.len()];
        let mut is_past_call = vec![false; code.vregs.len()];
        for block in &code.blocks {
            let mut fresh = block.params.clone();
            for inst in &block.insts {
                let mut feed = |from: VReg, to: VReg| {
                    let feeds = &mut hints[from.index()].feeds;
                    let is_best = feeds.is_none_or(|(_, best)| best < block.frequency);
                    if from != to && is_best && code.is_variable(from) {
                        *feeds = Some((to, block.frequency));
                    }
                };
                if let Op::Jump = inst.op {
                    let params = &code.blocks[block.successors[0]].params;
                    inst.uses.iter().zip(params).for_each(|(&arg, &param)| feed(arg, param));
                } else if let (Overlap::First, Some(def)) = (inst.overlap, inst.def) {
                    feed(inst.uses[0], def);
                }
                let locations = fixed_locations(code, registers, inst);
                for (&used, location) in inst.uses.iter().zip(locations) {
                    let fixed = &mut hints[used.index()].fixed;
                    let is_direct = code.is_variable(used) && !is_past_call[used.index()];
                    if fixed.is_none() && is_direct && !block.is_cold {
                        *fixed = location.register();
                    }
                }
                if inst.is_call() {
                    fresh.drain(..).for_each(|value| is_past_call[value.index()] = true);
                }
                fresh.extend(inst.def);
            }
        }
        Hints(hints)
    }

    /// The best first.
    pub fn for_value(&self, value: VReg) -> impl Iterator<Item = Reg> {
        let next = |hint: &&Hint| Some(&self.0[hint.feeds?.0.index()]);
        let chain = core::iter::successors(Some(&self.0[value.index()]), next).take(CHAIN);
        chain.flat_map(|hint| [hint.chosen, hint.fixed]).flatten()
    }

    /// Notes where a value is defined, or is at the start of a loop.
    pub fn record(&mut self, value: VReg, reg: Reg) {
        self.0[value.index()].chosen = Some(reg);
        if let Some((next, _)) = self.0[value.index()].feeds {
            let next = &mut self.0[next.index()];
            next.chosen = next.chosen.or(Some(reg));
        }
    }
}
