//! Orders an object's initialization before its publication (JLS 17.5).
//!
//! A thread that gets a reference through a data race must still see the object's class, its length,
//! and whatever its final fields lead to. Its own loads depend on the reference, so only the writer
//! needs a fence. That comes as late as it can, so that one serves many objects and their constructors.

use crate::ir::*;
use alloc::vec;
use alloc::vec::Vec;
use ibrik_image::kernel::Service;
use smallvec::SmallVec;

#[derive(Clone, Default)]
struct Unfenced {
    /// There has been an allocation, or a store to a final field, since the last fence.
    is_pending: bool,
    /// Objects allocated since then. No other thread has them, so a store into one publishes nothing.
    objects: SmallVec<[Value; 4]>,
}

pub fn fence_publications(f: &mut Function) {
    let cfg = Cfg::without_dominators(f);
    let mut at_end = vec![Unfenced::default(); f.blocks.len()];
    for rank in 0..f.layout.len() {
        let block = f.layout[rank];
        // A back edge has not been visited, but it always comes with nothing pending.
        let mut paths = cfg.predecessors(block).iter().map(|from| &at_end[from.index()]);
        let mut state = paths.next().cloned().unwrap_or_default();
        for path in paths {
            state.is_pending |= path.is_pending;
            state.objects.retain(|object| path.objects.contains(object));
        }
        let mut instructions = Vec::with_capacity(f[block].instructions.len());
        for value in core::mem::take(&mut f[block].instructions) {
            if may_publish(f, value, &state) {
                instructions.extend(state.fence(f, f[value].position));
            }
            instructions.push(value);
            state.note(&f[value], value);
        }
        let must_settle = match f[block].terminator {
            Terminator::Return(_) => true,
            // Neither what precedes a loop nor a slow path may burden the code that it joins.
            Terminator::Jump(to, _) => cfg.is_header(to) || f[block].is_cold && !f[to].is_cold,
            _ => false,
        };
        if must_settle {
            let position = instructions.last().map_or(PositionId(0), |&last| f[last].position);
            instructions.extend(state.fence(f, position));
        }
        f[block].instructions = instructions;
        at_end[block.index()] = state;
    }
}

fn may_publish(f: &Function, value: Value, state: &Unfenced) -> bool {
    let Node { op, args, .. } = &f[value];
    let is_object = |&arg: &Value| f.ty(arg) == Type::Reference && !f[arg].op.floats();
    match op {
        Op::Store(_) | Op::CompareAndSet(_) => {
            args.last().is_some_and(is_object) && !state.objects.contains(&args[0])
        }
        Op::Call(Callee::Service(Service::CopyMemory)) => false,
        Op::Call(_) => args.iter().any(is_object),
        _ => false,
    }
}

impl Unfenced {
    fn note(&mut self, node: &Node, value: Value) {
        if node.op.is_allocation() {
            self.objects.push(value);
        }
        self.is_pending |= node.op.is_allocation()
            || matches!(node.op, Op::Store(Access { alias: Alias::Final(_), .. }));
    }

    fn fence(&mut self, f: &mut Function, position: PositionId) -> Option<Value> {
        let was_pending = core::mem::take(self).is_pending;
        was_pending.then(|| f.add_node(Op::Fence(MemoryOrder::Release), &[], None, position))
    }
}
