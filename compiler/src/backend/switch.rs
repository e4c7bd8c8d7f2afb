//! A switch becomes a search among its keys, with a table wherever they are dense.

use super::assembler::{Assembler, Label};
use super::mir::Reg;
use super::target::Target;
use alloc::vec::Vec;

/// Fewer cases than this are found sooner by comparing.
const TABLE_CASES: usize = 4;
/// A table has at most this many entries for each case.
const TABLE_SPREAD: i64 = 4;
/// This many cases are compared one after the other.
const LINEAR_CASES: usize = 3;

pub struct Switch<'a> {
    pub target: &'a dyn Target,
    pub key: Reg,
    pub default: Label,
}

impl Switch<'_> {
    /// The keys ascend.
    pub fn search(&self, asm: &mut Assembler, cases: &[(i32, Label)]) {
        if let [(low, _), .., (high, _)] = *cases
            && let entries = i64::from(high) - i64::from(low) + 1
            && cases.len() >= TABLE_CASES
            && entries <= TABLE_SPREAD * cases.len() as i64
        {
            // Starting at zero saves a subtraction.
            let start = if (0..=TABLE_SPREAD as i32).contains(&low) { 0 } else { low };
            let mut table = Vec::from_iter((start..=high).map(|_| self.default));
            cases.iter().for_each(|&(key, label)| table[(key - start) as usize] = label);
            self.target.jump_table(asm, self.key, start, &table, self.default);
        } else if cases.len() <= LINEAR_CASES {
            for &(key, label) in cases {
                self.target.compare_key(asm, self.key, key, label, None);
            }
            asm.jump(self.default);
        } else {
            let (middle, below) = (cases.len() / 2, asm.label());
            self.target.compare_key(asm, self.key, cases[middle].0, cases[middle].1, Some(below));
            self.search(asm, &cases[middle + 1..]);
            asm.bind(below);
            self.search(asm, &cases[..middle]);
        }
    }
}
