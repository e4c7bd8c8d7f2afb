//! Tests for what the profile has seen, ahead of a dispatched call, a cast or a type test.
//!
//! The original instruction stays, for whatever fails the tests, so a wrong profile costs only time.
//! Where nothing ever failed them it is cold, and [`super::detour`] keeps it from rejoining: then a
//! class that was tested once is known to all that follows.

use super::inline::Inliner;
use super::simplify::Findings;
use crate::CompileError;
use crate::ir::*;
use crate::profile::{ENOUGH_RUNS, classes_at};
use crate::view::{SelectorId, TableSlot, View};
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_image::class::{ClassRecord, vtable_offset};
use ibrik_runtime_core::{ClassId, MethodId};

const MAX_GUARDS: usize = 4;
/// A target that more classes select is told by its address in their tables.
const MAX_CLASS_TESTS: usize = 2;
/// The share of the receivers still left that a test must catch, to pay for those that fail it.
const WORTHWHILE: f32 = 0.3;
/// A target that is not inlined gains from its test only if it is nearly the only one.
const DOMINANT: f32 = 0.9;
const INLINED_SIZE: u32 = 120;

/// A method that the call ran, and the receivers that selected it.
struct Guard {
    method: MethodId,
    classes: Vec<(ClassId, u64)>,
}

impl Guard {
    fn count(&self) -> u64 {
        self.classes.iter().map(|class| class.1).sum()
    }
}

/// Returns whether it changed anything.
pub fn speculate(
    f: &mut Function,
    inliner: &mut Inliner,
    findings: &mut Findings,
) -> Result<bool, CompileError> {
    use JavaOp::{CheckCast, InstanceOf, Invoke};
    let is_open = |&(block, _, value): &(Block, usize, Value)| {
        matches!(f[value].op, Op::Java(Invoke(..) | CheckCast(_) | InstanceOf(_)))
            && !f[block].is_cold
    };
    let sites: Vec<_> = f.sites().filter(is_open).collect();
    let mut changed = false;
    for (block, index, value) in sites.into_iter().rev() {
        if !inliner.speculated.insert(f[value].position) {
            continue;
        }
        let met = classes_at(f, inliner.view, f[value].position);
        let runs: u64 = met.iter().map(|it| it.1).sum();
        match (f[value].op, &met[..]) {
            _ if runs < ENOUGH_RUNS => {}
            (Op::Java(Invoke(selector, _)), _) => {
                let receiver = findings.arguments.get(&value).map_or(Fact::OBJECT, |it| it[0]);
                let (guards, runs) = group_by_target(inliner.view, selector, receiver, &met);
                let guards = worthwhile(f, inliner, value, guards, runs)?;
                if !guards.is_empty() {
                    guard_call(f, inliner.view, (block, index), &guards, runs, findings);
                    changed = true;
                }
            }
            (Op::Java(op), &[(Some(class), _)]) => {
                changed |= guard_cast(f, inliner.view, (block, index), op, class);
            }
            _ => {}
        }
    }
    Ok(changed)
}

/// The commonest first, and how many receivers there were. Those that cannot come here are left out.
fn group_by_target(
    view: &dyn View,
    selector: SelectorId,
    receiver: Fact,
    met: &[(Option<ClassId>, u64)],
) -> (Vec<Guard>, u64) {
    let receivers = view.selector(selector).receivers;
    let (mut guards, mut runs) = (Vec::<Guard>::new(), 0);
    for &(class, count) in met {
        if class.zip(receiver.class).is_some_and(|(class, known)| !view.is_subtype(class, known)) {
            continue;
        }
        runs += count;
        // `Object` may be listed only to stand for the arrays.
        let found = receivers.iter().find(|it| Some(it.0) == class && view.class(it.0).depth > 0);
        let Some(&(class, method)) = found else { continue };
        match guards.iter_mut().find(|guard| guard.method == method) {
            Some(guard) => guard.classes.push((class, count)),
            None => guards.push(Guard { method, classes: alloc::vec![(class, count)] }),
        }
    }
    guards.sort_by_key(|guard| core::cmp::Reverse(guard.count()));
    (guards, runs)
}

fn worthwhile(
    f: &Function,
    inliner: &mut Inliner,
    call: Value,
    guards: Vec<Guard>,
    mut left: u64,
) -> Result<Vec<Guard>, CompileError> {
    let Op::Java(JavaOp::Invoke(selector, _)) = f[call].op else { return Ok(Vec::new()) };
    let table = inliner.view.selector(selector).table;
    let mut chosen = Vec::new();
    for mut guard in guards.into_iter().take(MAX_GUARDS) {
        if matches!(table, None | Some(TableSlot::Imt { conflicts: true, .. })) {
            guard.classes.truncate(MAX_CLASS_TESTS);
        }
        let share = guard.count() as f32 / left as f32;
        if share < WORTHWHILE {
            break;
        }
        let body = inliner.body(f, call, guard.method, INLINED_SIZE)?;
        let is_inlined = body.is_some_and(|body| body.size <= INLINED_SIZE);
        // An interface's stub costs as much as several tests.
        let is_cheaper = guard.classes.len() == 1
            && (share >= DOMINANT || matches!(table, Some(TableSlot::Imt { .. })));
        if is_inlined || is_cheaper {
            left -= guard.count();
            chosen.push(guard);
        }
    }
    Ok(chosen)
}

fn guard_call(
    f: &mut Function,
    view: &dyn View,
    (block, index): (Block, usize),
    guards: &[Guard],
    mut left: u64,
    findings: &mut Findings,
) {
    let call = f[block].instructions[index];
    let Node { op, args, ty, fact, .. } = f[call].clone();
    let Op::Java(JavaOp::Invoke(selector, interface)) = op else { return };
    let facts = findings.arguments.remove(&call);
    let (mut b, next) = Builder::replacing(f, block, index);
    b.effect(Op::NullCheck, &args[..1]);
    let class = b.load(Access::CLASS, &args[..1]);
    for guard in guards {
        let matched = b.f.add_block();
        let mut test = |b: &mut Builder, operands, count: u64| {
            b.jump_with_odds(Condition::Eq, operands, matched, count as f32 / left as f32);
            left -= count;
        };
        match view.selector(selector).table {
            Some(slot) if guard.classes.len() > MAX_CLASS_TESTS => {
                if let Some(interface) = interface {
                    b.effect(Op::Java(JavaOp::CheckInterface(interface)), &args[..1]);
                }
                let code = selected_code(&mut b, class, slot);
                let expected = b.symbol(Symbol::Method(guard.method));
                test(&mut b, [code, expected], guard.count());
            }
            _ => guard.classes.iter().for_each(|&(expected, count)| {
                let expected = b.class(expected);
                test(&mut b, [class, expected], count);
            }),
        }
        let missed = core::mem::replace(&mut b.block, matched);
        let direct = Value(b.f.nodes.len() as u32);
        let result = b.call(view, guard.method, &args);
        findings.arguments.extend(facts.clone().map(|facts| (direct, facts)));
        b.jump(next, result.as_slice());
        b.block = missed;
    }
    let dispatched = b.emit(op, &args, ty);
    b.f[dispatched].fact = fact;
    b.jump(next, ty.map(|_| dispatched).as_slice());
}

/// What a class has in a slot that holds no conflict table.
fn selected_code(b: &mut Builder, class: Value, slot: TableSlot) -> Value {
    let word = |offset: u32| Access::plain(Kind::Int, offset as i32, Alias::Immutable);
    match slot {
        TableSlot::Vtable(slot) => b.load(word(vtable_offset(slot)), &[class]),
        TableSlot::Imt { slot, .. } => {
            let table = b.load(word(offset_of!(ClassRecord, imt) as u32), &[class]);
            b.load(word(4 * slot), &[table])
        }
    }
}

/// Puts a test for the one class that it ever met before a cast or a type test, unless that is one
/// comparison anyway.
fn guard_cast(
    f: &mut Function,
    view: &dyn View,
    (block, index): (Block, usize),
    op: JavaOp,
    met: ClassId,
) -> bool {
    let (JavaOp::CheckCast(wanted) | JavaOp::InstanceOf(wanted)) = op else { return false };
    // A stale profile may name a class that has no record.
    let has_instances = view.concrete_subtypes(met).is_some_and(|classes| classes.contains(&met));
    if !has_instances || !view.is_subtype(met, wanted) || Fact::instance(view, wanted).is_exact {
        return false;
    }
    let Node { args, ty, .. } = f[f[block].instructions[index]].clone();
    let (mut b, next) = Builder::replacing(f, block, index);
    let (null, other) = (b.zero(Type::Reference), b.f.add_block());
    b.jump_with_odds(Condition::Eq, [args[0], null], other, 0.0);
    let operands = [b.load(Access::CLASS, &args), b.class(met)];
    b.jump_with_odds(Condition::Ne, operands, other, 0.0);
    let yes = ty.map(|_| b.int(1));
    b.jump(next, yes.as_slice());
    b.block = other;
    let tested = b.emit(Op::Java(op), &args, ty);
    b.jump(next, ty.map(|_| tested).as_slice());
    true
}
