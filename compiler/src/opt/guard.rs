//! Binds calls whose receivers cannot all be listed, because classes may still be loaded.
//!
//! The direct call sits behind a test, and the dispatched call stays for all that fail it. If every
//! receiver so far selects one method, the test is an [`Op::Guard`]: a no-op, until a class that
//! selects another is loaded. Otherwise it compares classes.
//!
//! A guard is patched before the class that breaks it can have an instance. So one that has let an
//! object pass was right about that object for good, and nothing need be undone in running frames.
//! That is why it has the receiver as its argument: it may move as far as any pure instruction, and
//! never to before the receiver is known. It shows nothing of any other value.

use super::Heat;
use super::binding::{MAX_CLASS_TESTS, SMALL_TARGET, Target, bind};
use super::inline::{Appetite, Inliner, TRIVIAL};
use super::simplify::Findings;
use crate::CompileError;
use crate::ir::*;
use crate::view::{Assumption, Coverage, SelectorId, View};
use ibrik_image::class::ClassTraits;
use ibrik_runtime_core::{ClassId, MethodId};
use smallvec::{SmallVec, smallvec};

enum Test {
    Guard(Assumption),
    Classes(SmallVec<[ClassId; 4]>),
}

/// Each direct call, with what leads to it.
type Plan = SmallVec<[(Test, MethodId); 2]>;

/// Whether the block makes the dispatched call that failed tests lead to.
pub fn is_fallback(f: &Function, block: Block) -> bool {
    f[block].instructions.windows(2).any(|pair| {
        f[pair[0]].op == Op::Java(JavaOp::Seldom)
            && matches!(f[pair[1]].op, Op::Java(JavaOp::Invoke(..)))
    })
}

/// Returns whether it changed anything.
pub fn bind_open_call(
    f: &mut Function,
    inliner: &mut Inliner,
    (block, index, call): (Block, usize, Value),
    findings: &mut Findings,
    appetite: Appetite,
) -> Result<bool, CompileError> {
    let Op::Java(JavaOp::Invoke(selector, interface)) = f[call].op else { return Ok(false) };
    let view = inliner.view;
    let receiver = findings.arguments.get(&call).map_or(Fact::OBJECT, |facts| facts[0]);
    if let Some(class) = receiver.exact_class() {
        let Some(method) = view.select(selector, class) else { return Ok(false) };
        let target = Target { method, classes: smallvec![class], is_open: false };
        bind(f, view, (block, index), interface, &[target], findings);
        return Ok(true);
    }
    // A body that is being prepared for inlining may yet learn its receiver's class.
    let may_test = appetite == Appetite::Full && inliner.heat > Heat::Frugal;
    if !may_test || f[block].is_cold || is_fallback(f, block) {
        return Ok(false);
    }
    let plan = plan(view, selector, interface, receiver);
    // An inline cache serves a method that is not inlined nearly as well, in less code.
    let largest = match (inliner.heat.reaches(&f[block]), plan.len()) {
        (_, 0) | (false, 2..) => return Ok(false),
        (false, _) => Some(TRIVIAL),
        (true, 1) => None,
        (true, _) => interface.is_none().then_some(SMALL_TARGET),
    };
    for (largest, &(_, method)) in plan.iter().filter_map(|way| Some((largest?, way))) {
        if inliner.body(f, call, method, largest)?.is_none_or(|body| body.size > largest) {
            return Ok(false);
        }
    }
    put_tests_before(f, view, (block, index), &plan, findings);
    Ok(true)
}

/// Empty if there is nothing to test for.
fn plan(view: &dyn View, selector: SelectorId, interface: Option<ClassId>, receiver: Fact) -> Plan {
    let info = view.selector(selector);
    // An assumption is checked in the tables of every subtype, so they must all have the slot.
    let bound = match (info.coverage, receiver.class) {
        (Coverage::SoFar(named), Some(known)) if interface.is_none() => {
            Some(if view.is_subtype(known, named) { known } else { named })
        }
        (Coverage::SoFar(named), None) => Some(named),
        (_, known) => known,
    };
    let is_possible = |class| bound.is_none_or(|bound| view.is_subtype(class, bound));
    let mut targets = SmallVec::<[(MethodId, SmallVec<[ClassId; 4]>); 2]>::new();
    for &(class, method) in info.receivers.iter().filter(|it| is_possible(it.0)) {
        match targets.iter().position(|target| target.0 == method) {
            Some(known) if targets[known].1.len() > MAX_CLASS_TESTS => {}
            Some(known) => targets[known].1.push(class),
            None if targets.len() == 2 => return Plan::new(),
            None => targets.push((method, smallvec![class])),
        }
    }
    let are_few = targets.iter().all(|target| target.1.len() <= MAX_CLASS_TESTS);
    if let (Coverage::SoFar(_), Some(class), &[(method, _)]) = (info.coverage, bound, &targets[..])
    {
        // Arrays and proxies are made without a look at the assumptions.
        let bound = view.class(class);
        let is_plain = bound.depth > 0
            && !bound.traits.intersects(ClassTraits::INTERFACE | ClassTraits::ARRAY);
        let is_watched =
            !info.has_array_receivers || is_plain || info.receivers.iter().all(|it| it.1 == method);
        // A test of the class spares the longer one for the interface.
        let is_checked = interface.is_none_or(|it| receiver.is_instance(view, it) == Some(true));
        if is_watched && (is_checked || !are_few) {
            return smallvec![(Test::Guard(Assumption { selector, class, method }), method)];
        }
    }
    let tested = targets.into_iter().filter(|_| are_few);
    tested.map(|(method, classes)| (Test::Classes(classes), method)).collect()
}

fn put_tests_before(
    f: &mut Function,
    view: &dyn View,
    (block, index): (Block, usize),
    plan: &Plan,
    findings: &mut Findings,
) {
    let call = f[block].instructions[index];
    let Node { op, args, ty, fact, .. } = f[call].clone();
    let facts = findings.arguments.remove(&call);
    let (mut b, next) = Builder::replacing(f, block, index);
    b.effect(Op::NullCheck, &args[..1]);
    for (test, method) in plan {
        let matched = b.f.add_block();
        match test {
            &Test::Guard(assumption) => {
                if let Op::Java(JavaOp::Invoke(_, Some(interface))) = op {
                    b.effect(Op::Java(JavaOp::CheckInterface(interface)), &args[..1]);
                }
                let is_broken = b.emit(Op::Guard(assumption), &args[..1], Some(Type::Int));
                let no = b.int(0);
                b.jump_if(Condition::Eq, [is_broken, no], matched, &[]);
            }
            Test::Classes(classes) => classes.iter().for_each(|&class| {
                let operands = [b.load(Access::CLASS, &args[..1]), b.class(class)];
                b.jump_if(Condition::Eq, operands, matched, &[]);
            }),
        }
        let missed = core::mem::replace(&mut b.block, matched);
        let direct = Value(b.f.nodes.len() as u32);
        let result = b.call(view, *method, &args);
        findings.arguments.extend(facts.clone().map(|facts| (direct, facts)));
        b.jump(next, result.as_slice());
        b.block = missed;
    }
    b.effect(Op::Java(JavaOp::Seldom), &[]);
    let dispatched = b.emit(op, &args, ty);
    b.f[dispatched].fact = fact;
    b.jump(next, ty.map(|_| dispatched).as_slice());
}
