//! Makes a dispatched call direct if its receiver can select only one method, and turns one with two
//! small targets into a class test. The tests for null and for the named interface stay.

use super::guard::bind_open_call;
use super::inline::{Appetite, Inliner};
use super::simplify::Findings;
use crate::CompileError;
use crate::ir::*;
use crate::profile::classes_at;
use crate::view::{Coverage, SelectorId, View};
use alloc::vec::Vec;
use ibrik_runtime_core::{ClassId, MethodId};
use smallvec::SmallVec;

/// Class tests pay only if the bodies are inlined and at most this large.
pub const SMALL_TARGET: u32 = 16;
pub const MAX_CLASS_TESTS: usize = 2;

/// A method that the call can run, and the classes that select it.
pub struct Target {
    pub method: MethodId,
    pub classes: SmallVec<[ClassId; 4]>,
    /// Whether it also serves classes that are made on the board: arrays or proxies.
    pub is_open: bool,
}

/// Returns whether it changed anything.
pub fn bind_calls(
    f: &mut Function,
    inliner: &mut Inliner,
    findings: &mut Findings,
    appetite: Appetite,
) -> Result<bool, CompileError> {
    let is_dispatched =
        |&(.., value): &(_, _, Value)| matches!(f[value].op, Op::Java(JavaOp::Invoke(..)));
    let sites: Vec<_> = f.sites().filter(is_dispatched).collect();
    let mut changed = false;
    for (block, index, call) in sites.into_iter().rev() {
        let Op::Java(JavaOp::Invoke(selector, interface)) = f[call].op else { continue };
        let receiver = findings.arguments.get(&call).map_or(Fact::OBJECT, |facts| facts[0]);
        if !are_all_listed(inliner.view, selector, receiver) {
            changed |= bind_open_call(f, inliner, (block, index, call), findings, appetite)?;
            continue;
        }
        let Some(targets) = targets(inliner.view, selector, receiver) else { continue };
        let may_test = appetite == Appetite::Full && inliner.heat.reaches(&f[block]);
        if targets.len() <= 1 || may_test && are_worth_testing(f, call, &targets, inliner)? {
            bind(f, inliner.view, (block, index), interface, &targets, findings);
            changed = true;
        }
    }
    Ok(changed)
}

fn are_all_listed(view: &dyn View, selector: SelectorId, receiver: Fact) -> bool {
    match view.selector(selector).coverage {
        Coverage::Complete => true,
        Coverage::SoFar(_) => receiver.class.is_some_and(|it| view.concrete_subtypes(it).is_some()),
        Coverage::Sample => false,
    }
}

/// The targets, if there are at most two. One that can be told by its classes comes first.
fn targets(view: &dyn View, selector: SelectorId, receiver: Fact) -> Option<SmallVec<[Target; 2]>> {
    let info = view.selector(selector);
    let may_be_open = info.has_array_receivers
        && receiver.class.is_none_or(|class| view.concrete_subtypes(class).is_none());
    let mut targets = SmallVec::<[Target; 2]>::new();
    for &(class, method) in info.receivers {
        let is_open = may_be_open && view.concrete_subtypes(class).is_none();
        let is_possible =
            |known| known == class || !receiver.is_exact && view.is_subtype(class, known);
        if !is_open && !receiver.class.is_none_or(is_possible) {
            continue;
        }
        let index =
            targets.iter().position(|target| target.method == method).unwrap_or(targets.len());
        match index {
            2 => return None,
            _ if index < targets.len() => {}
            _ => targets.push(Target { method, classes: SmallVec::new(), is_open }),
        }
        targets[index].is_open |= is_open;
        if targets[index].classes.len() <= MAX_CLASS_TESTS {
            targets[index].classes.push(class);
        }
    }
    targets.sort_by_key(|target| (target.is_open, target.classes.len()));
    Some(targets)
}

fn are_worth_testing(
    f: &Function,
    call: Value,
    targets: &[Target],
    inliner: &mut Inliner,
) -> Result<bool, CompileError> {
    // Where the profile has met only one of the two, it makes the better test.
    if classes_at(f, inliner.view, f[call].position).len() == 1 {
        return Ok(false);
    }
    for target in targets {
        let body = inliner.body(f, call, target.method, SMALL_TARGET)?;
        if body.is_none_or(|body| body.size > SMALL_TARGET) {
            return Ok(false);
        }
    }
    Ok(!targets[0].is_open && targets[0].classes.len() <= MAX_CLASS_TESTS)
}

pub fn bind(
    f: &mut Function,
    view: &dyn View,
    (block, index): (Block, usize),
    interface: Option<ClassId>,
    targets: &[Target],
    findings: &mut Findings,
) {
    let call = f[block].instructions[index];
    let args = f[call].args.clone();
    let facts = findings.arguments.remove(&call);
    let (mut b, next) = Builder::replacing(f, block, index);
    let mut call_target = |b: &mut Builder, target: &Target| {
        let first_node = Value(b.f.nodes.len() as u32);
        let result = b.call(view, target.method, &args);
        findings.arguments.extend(facts.clone().map(|facts| (first_node, facts)));
        b.jump(next, result.as_slice());
    };
    b.effect(Op::NullCheck, &args[..1]);
    if let [tested, _] = targets {
        let (class, matched) = (b.load(Access::CLASS, &args[..1]), b.f.add_block());
        for &candidate in &tested.classes {
            let record = b.class(candidate);
            b.jump_if(Condition::Eq, [class, record], matched, &[]);
        }
        let other = core::mem::replace(&mut b.block, matched);
        call_target(&mut b, tested);
        b.block = other;
    }
    // The last target needs no test but that of the interface, which its one class may stand for.
    if let Some(interface) = interface {
        let check = match targets {
            [_, Target { classes, is_open: false, .. }] if classes.len() == 1 => {
                let operands = [b.load(Access::CLASS, &args[..1]), b.class(classes[0])];
                Some(b.branch(Condition::Eq, operands))
            }
            _ => None,
        };
        if let Some([matched, other]) = check {
            b.block = other;
            b.effect(Op::Java(JavaOp::CheckInterface(interface)), &args[..1]);
            b.block = matched;
        } else {
            b.effect(Op::Java(JavaOp::CheckInterface(interface)), &args[..1]);
        }
    }
    if let Some(last) = targets.last() {
        call_target(&mut b, last);
    }
}
