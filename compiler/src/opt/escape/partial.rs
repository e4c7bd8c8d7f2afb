//! An object that escapes on only some paths is allocated on only those.
//!
//! At each first escape, and on each edge to code where it may have escaped already, a copy takes its
//! place. That leaves the original confined, for scalar replacement to remove.

use super::{escaping_args, is_candidate, is_unprotected};
use crate::ir::*;
use crate::opt::{Heat, estimate};
use crate::view::View;
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// The copies may run at most this often, for each time that the original did.
const WORTHWHILE: f32 = 0.75;
/// How many instructions all copies of one object may take.
const MAX_SIZE: usize = 400;
const ALLOCATION_SIZE: usize = 7;

struct Object {
    home: Block,
    /// The blocks that use it, and those of them where it escapes.
    users: Vec<Block>,
    escapes: Vec<Block>,
    /// What is stored in it, by offset.
    fields: BTreeMap<i32, Access>,
    is_locked: bool,
}

/// Returns whether it moved any.
pub fn delay_allocations(f: &mut Function, view: &dyn View, heat: Heat) -> bool {
    if !f.sites().any(|(.., value)| is_candidate(f, value)) {
        return false;
    }
    let (cfg, _) = estimate(f, view);
    let (mut variables, mut changed) = (Variables::default(), false);
    for (value, object) in find_objects(f, heat) {
        if let Some(plan) = Plan::new(f, view, &cfg, value, &object) {
            plan.apply(f, &mut variables, value, &object);
            changed = true;
        }
    }
    if changed {
        variables.finish(f, Replacements::default());
    }
    changed
}

/// Those that escape, but not in the block that allocates them.
fn find_objects(f: &Function, heat: Heat) -> BTreeMap<Value, Object> {
    let mut objects = BTreeMap::<Value, Object>::new();
    for (block, _, value) in f.sites() {
        if heat.reaches(&f[block]) && is_candidate(f, value) {
            let (users, escapes, fields) = Default::default();
            objects.insert(value, Object { home: block, users, escapes, fields, is_locked: false });
        }
    }
    for &block in &f.layout {
        let ending = f[block].terminator.args();
        let describe = |&it: &Value| (&f[it].args[..], escaping_args(f, it), Some(f[it].op));
        let uses = f[block].instructions.iter().map(describe).chain([(ending, ending, None)]);
        for (args, escaping, op) in uses {
            for arg in args {
                let Some(object) = objects.get_mut(arg) else { continue };
                object.users.push(block);
                match op {
                    _ if escaping.contains(arg) => object.escapes.push(block),
                    Some(Op::Store(access)) => {
                        let plain = Access { order: MemoryOrder::Plain, ..access };
                        object.fields.insert(access.offset, plain);
                    }
                    Some(Op::Java(_)) => object.is_locked = true,
                    _ => {}
                }
            }
        }
    }
    objects.retain(|_, it| !it.is_locked && it.escapes.first().is_some_and(|&at| at != it.home));
    objects
}

struct Plan {
    /// By block: whether the object may have escaped before it, and is still needed.
    has_escaped: Vec<bool>,
    /// The blocks that make a copy: before their first escape, or else at their end.
    copiers: Vec<Block>,
}

impl Plan {
    fn new(f: &Function, view: &dyn View, cfg: &Cfg, value: Value, it: &Object) -> Option<Plan> {
        let mut is_live = vec![false; f.blocks.len()];
        let mut pending = it.users.clone();
        while let Some(block) = pending.pop() {
            if block != it.home && !core::mem::replace(&mut is_live[block.index()], true) {
                pending.extend(cfg.predecessors(block));
            }
        }
        let mut has_escaped = vec![false; f.blocks.len()];
        pending.clone_from(&it.escapes);
        while let Some(block) = pending.pop() {
            for &to in f[block].terminator.successors().iter().filter(|to| is_live[to.index()]) {
                pending.extend(
                    (!core::mem::replace(&mut has_escaped[to.index()], true)).then_some(to),
                );
            }
        }
        let is_delayed = |block: &&Block| {
            **block == it.home || is_live[block.index()] && !has_escaped[block.index()]
        };
        let delayed = || f.layout.iter().filter(is_delayed).copied();
        let onwards = |block: Block| f[block].terminator.successors().iter().copied();
        let copies = |&block: &Block| {
            it.escapes.contains(&block) || onwards(block).any(|to| has_escaped[to.index()])
        };
        let copiers: Vec<Block> = delayed().filter(copies).collect();
        let frequency: f32 = copiers.iter().map(|&block| f[block].frequency).sum();
        let edges = copiers.iter().filter(|block| !it.escapes.contains(block));
        let mut passed = delayed().chain(edges.flat_map(|&block| onwards(block)));
        let is_safe = |block: Block| {
            let is_earlier = |&&other: &&Value| block == it.home && other != value;
            let mut later = f[block].instructions.iter().skip_while(is_earlier);
            later.all(|&other| is_unprotected(f, view, other))
        };
        (frequency <= WORTHWHILE * f[it.home].frequency
            && copiers.len() * (ALLOCATION_SIZE + it.fields.len()) <= MAX_SIZE
            && passed.all(is_safe))
        .then_some(Plan { has_escaped, copiers })
    }

    fn apply(&self, f: &mut Function, variables: &mut Variables, value: Value, object: &Object) {
        let variable = Variable(value.0, Type::Reference);
        let mut blocks = object.users.clone();
        blocks.retain(|block| self.has_escaped[block.index()]);
        blocks.extend(&self.copiers);
        blocks.sort_unstable();
        blocks.dedup();
        for block in blocks {
            let mut rest = core::mem::take(&mut f[block].instructions);
            if !self.has_escaped[block.index()] {
                let first = rest.iter().position(|&it| escaping_args(f, it).contains(&value));
                f[block].instructions = rest.drain(..first.unwrap_or(rest.len())).collect();
                variables.assign(block, variable, copy(f, block, value, object));
            }
            let copy = variables.read(f, block, variable);
            let substitute = |args: &mut [Value]| {
                args.iter_mut().filter(|arg| **arg == value).for_each(|arg| *arg = copy);
            };
            rest.iter().for_each(|&it| substitute(&mut f[it].args));
            substitute(f[block].terminator.args_mut());
            f[block].instructions.extend(rest);
        }
    }
}

fn copy(f: &mut Function, block: Block, original: Value, object: &Object) -> Value {
    let Node { op, args, ty, position, fact } = f[original].clone();
    let mut b = Builder::at_end(f, block, position);
    let copy = b.emit(op, &args, ty);
    b.f[copy].fact = fact;
    for &field in object.fields.values() {
        let held = b.load(field, &[original]);
        b.effect(Op::Store(field), &[copy, held]);
    }
    copy
}
