//! Copies blocks: the common ground of jump threading, and of rotating, peeling and unrolling loops.
//!
//! A pass makes copies and redirects jumps as it likes. Until [`Duplicator::finish`] the function is
//! not in SSA form: a use names the original value, and means whichever copy ran last.

use crate::ir::*;
use alloc::vec::Vec;
use ibrik_runtime_core::{Map, Set};

#[derive(Default)]
pub struct Duplicator {
    variables: Variables,
    copied: Set<Value>,
}

impl Duplicator {
    /// Copies the region, without the instructions that `omit` accepts: their uses get the value of an
    /// earlier run. Edges within the region stay within the copy. Only jumps may leave it: see
    /// [`with_exit_stubs`].
    pub fn copy(
        &mut self,
        f: &mut Function,
        region: &[Block],
        omit: impl Fn(Value) -> bool,
    ) -> Map<Block, Block> {
        let copies: Map<Block, Block> =
            region.iter().map(|&block| (block, f.add_block())).collect();
        let mut local = Map::<Value, Value>::default();
        for &block in region {
            let copy = copies[&block];
            f[copy] = f[block].clone();
            f.retain(copy, |value| !omit(value));
            let mut data = core::mem::take(&mut f[copy]);
            // Uses in the defining block need no search.
            local.clear();
            let use_local = |local: &Map<Value, Value>, args: &mut [Value]| {
                args.iter_mut().for_each(|arg| *arg = local.get(arg).copied().unwrap_or(*arg));
            };
            for value in data.params.iter_mut().chain(&mut data.instructions) {
                let (original, mut node) = (*value, f[*value].clone());
                use_local(&local, &mut node.args);
                *value = Value(f.nodes.len() as u32);
                if let Some(ty) = node.ty {
                    self.variables.assign(block, Variable(original.0, ty), original);
                    self.variables.assign(copy, Variable(original.0, ty), *value);
                    self.copied.insert(original);
                    local.insert(original, *value);
                }
                f.nodes.push(node);
            }
            use_local(&local, data.terminator.args_mut());
            for to in data.terminator.successors_mut() {
                *to = copies.get(to).copied().unwrap_or(*to);
            }
            f[copy] = data;
        }
        copies
    }

    /// Restores SSA form.
    pub fn finish(mut self, f: &mut Function) {
        f.order_blocks();
        let mut args = Args::new();
        for rank in 0..f.layout.len() {
            let block = f.layout[rank];
            for index in 0..f[block].instructions.len() {
                let value = f[block].instructions[index];
                args.clone_from(&f[value].args);
                self.read_all(f, block, &mut args);
                f[value].args.copy_from_slice(&args);
            }
            args = Args::from_slice(f[block].terminator.args());
            self.read_all(f, block, &mut args);
            f[block].terminator.args_mut().copy_from_slice(&args);
        }
        self.variables.finish(f, Replacements::default());
    }

    fn read_all(&mut self, f: &mut Function, block: Block, args: &mut [Value]) {
        for arg in args.iter_mut().filter(|arg| self.copied.contains(*arg)) {
            *arg = self.variables.read(f, block, Variable(arg.0, f.ty(*arg)));
        }
    }
}

/// The region, and for each edge that leaves it without a jump a stub that makes one. Such an edge
/// cannot be shared, so its stub is copied along. Call this before anything is copied.
pub fn with_exit_stubs(f: &mut Function, region: &[Block]) -> Vec<Block> {
    let mut all = region.to_vec();
    for &block in region {
        if matches!(f[block].terminator, Terminator::Jump(..)) {
            continue;
        }
        let pad = f[block].terminator.landing_pad();
        for index in 0..f[block].terminator.successors().len() {
            let exit = f[block].terminator.successors()[index];
            if !region.contains(&exit) {
                let stub = f.add_block();
                f[stub].terminator = Terminator::Jump(exit, Args::new());
                f[stub].odds = f[exit].odds.take();
                if pad == Some(exit) {
                    let caught = f[exit].instructions.remove(0);
                    f[stub].instructions.push(caught);
                }
                f[block].terminator.successors_mut()[index] = stub;
                all.push(stub);
            }
        }
    }
    all
}

/// Makes the jump that ends `from` go to `to` instead.
pub fn redirect(f: &mut Function, from: Block, to: Block) {
    f[from].terminator.successors_mut()[0] = to;
}
