//! Which locals hold a reference that the method may still read.
//!
//! In verified code such a local holds a reference on every path, so this is all that a stack map
//! needs. Subroutines break that rule, and their methods do without: see [`super::Frame`].

use alloc::{vec, vec::Vec};
use ibrik_classfile::{Code, Instruction, Kind};

/// A method's instructions, each with its offset.
pub struct Listing(pub Vec<(u32, Instruction)>);

impl Listing {
    pub fn index(&self, pc: u32) -> usize {
        self.0.partition_point(|&(start, _)| start < pc)
    }
}

/// A set of locals for the start of each instruction.
pub struct Liveness {
    words: usize,
    bits: Vec<u32>,
}

impl Liveness {
    pub fn of(code: &Code, listing: &Listing) -> Liveness {
        let words = usize::from(code.max_locals).div_ceil(32);
        let mut live = Liveness { words, bits: vec![0; words * listing.0.len()] };
        let (mut set, mut has_changed) = (vec![0; words], true);
        while core::mem::take(&mut has_changed) {
            for (index, &(pc, instruction)) in listing.0.iter().enumerate().rev() {
                set.fill(0);
                let next = Some(index + 1).filter(|_| instruction.falls_through());
                let targets = instruction.branch_targets(code).map(|pc| listing.index(pc));
                next.into_iter().chain(targets).for_each(|it| live.add_to(&mut set, it));
                match instruction {
                    Instruction::Load(Kind::Reference, local) => {
                        set[usize::from(local / 32)] |= 1 << (local % 32);
                    }
                    Instruction::Store(kind, first) => {
                        for local in
                            usize::from(first)..usize::from(first) + usize::from(kind.slots())
                        {
                            set[local / 32] &= !(1 << (local % 32));
                        }
                    }
                    _ => {}
                }
                for handler in code.handlers_at(pc) {
                    live.add_to(&mut set, listing.index(handler.target));
                }
                let known = &mut live.bits[index * words..][..words];
                has_changed |= *known != *set;
                known.copy_from_slice(&set);
            }
        }
        live
    }

    /// The locals that are live before the instruction at `index`.
    pub fn before(&self, index: usize) -> impl Iterator<Item = u16> + '_ {
        (0..).step_by(32).zip(self.row(index)).flat_map(|(first, &word): (u32, _)| {
            let rest = core::iter::successors(Some(word), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0)
                .map(move |bits| (first + bits.trailing_zeros()) as u16)
        })
    }

    /// Code that nothing reaches may run off the end.
    fn row(&self, index: usize) -> &[u32] {
        self.bits.get(index * self.words..(index + 1) * self.words).unwrap_or_default()
    }

    fn add_to(&self, set: &mut [u32], index: usize) {
        set.iter_mut().zip(self.row(index)).for_each(|(own, other)| *own |= other);
    }
}
