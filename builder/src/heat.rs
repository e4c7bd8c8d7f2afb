//! Without a profile, guesses which methods run often, so that time and code go only to those.
//!
//! Heat is the logarithm of a method's calls. It starts at zero in the application, rises
//! through loops and recursion, and falls through conditions and calls with many targets. A method
//! is as hot as the hottest path to it. A wrong guess costs speed or size, never correctness.
//!
//! An open world has no path from the code that it will load, so a fixed part of its library is hot.

use crate::program::Program;
use crate::reach::{Binding, Site};
use crate::side_table::SideTable;
use ibrik_classfile::{Code, Instruction};
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::link::{Loader, Universe};
use std::collections::BinaryHeap;

const HOT: i32 = 2;
const HOTTEST: i32 = 9;
/// What a loop adds. Most of the library's are short.
pub const APPLICATION_LOOP: i32 = 4;
const PLATFORM_LOOP: i32 = 2;
/// Each condition takes away one, up to this many.
const MAX_CONDITIONS: usize = 2;
/// In an open world the library has a receiver for every call, though the program makes few of them.
/// So a call with more targets than this in the library says nothing of any.
const MAX_OPEN_TARGETS: usize = 8;

/// Where programs spend their time in the library. A `$` stands for the nested classes.
const EVERYDAY_CLASSES: &[&str] = &[
    "ibrik/vm/ArrayCopy",
    "ibrik/vm/Utf8",
    "ibrik/vm/Words",
    "java/lang/AbstractStringBuilder",
    "java/lang/Integer",
    "java/lang/Long",
    "java/lang/String",
    "java/lang/StringCoding",
    "java/lang/StringLatin1",
    "java/lang/StringUTF16",
    "java/math/BigDecimal",
    "java/math/BigInteger",
    "java/math/MutableBigInteger",
    "java/util/ArrayDeque",
    "java/util/ArrayList",
    "java/util/Arrays",
    "java/util/Base64$",
    "java/util/BitSet",
    "java/util/ComparableTimSort",
    "java/util/DualPivotQuicksort",
    "java/util/HashMap",
    "java/util/LinkedHashMap",
    "java/util/PriorityQueue",
    "java/util/TimSort",
    "java/util/TreeMap",
    "java/util/concurrent/ConcurrentHashMap",
    "java/util/regex/Matcher",
    "java/util/regex/Pattern$",
    "jdk/internal/util/ArraysSupport",
];

pub fn hot_methods(program: &Program) -> SideTable<MethodId, bool> {
    let Program { universe, reach, .. } = program;
    let reached = reach.methods.iter().filter(|(_, reached)| reached.why.is_some());
    let reached = Vec::from_iter(reached.map(|(method, _)| method));
    let own = reached.iter().filter(|&&method| !is_platform(universe, method));
    let mut is_hot = spread(universe, own.map(|&method| (0, method)).collect(), |site| {
        let mut targets = match reach.calls.get(&site) {
            Some(&Binding::Direct { target, .. }) => vec![target],
            Some(Binding::Dispatched(selector)) => {
                reach.selectors[selector.index()].receivers.iter().map(|it| it.1).collect()
            }
            _ => Vec::new(),
        };
        targets.sort_unstable();
        targets.dedup();
        let in_library = targets.iter().filter(|&&it| is_platform(universe, it)).count();
        if reach.open.is_on() && in_library > MAX_OPEN_TARGETS {
            targets.retain(|&it| !is_platform(universe, it));
        }
        targets
    });
    for method in reached.into_iter().filter(|_| reach.open.is_on()) {
        is_hot[method] |= is_everyday(&universe[universe[method].class].name);
    }
    is_hot
}

fn is_platform(universe: &Universe, method: MethodId) -> bool {
    universe[universe[method].class].loader == Loader::Platform
}

/// Which methods are hot, if the `pending` ones have at least that heat. `targets_of` gives each
/// target once.
pub fn spread(
    universe: &Universe,
    mut pending: BinaryHeap<(i32, MethodId)>,
    targets_of: impl Fn(Site) -> Vec<MethodId>,
) -> SideTable<MethodId, bool> {
    let mut heats = SideTable::<MethodId, Option<i32>>::default();
    let mut is_hot = SideTable::default();
    while let Some((heat, method)) = pending.pop() {
        let Some(code) = universe[method].code.as_deref().filter(|_| heats[method] < Some(heat))
        else {
            continue;
        };
        (heats[method], is_hot[method]) = (Some(heat), heat >= HOT);
        let per_loop = if is_platform(universe, method) { PLATFORM_LOOP } else { APPLICATION_LOOP };
        for call in warm_calls(code) {
            let targets = targets_of(Site { method, pc: call.pc });
            let spread = (targets.len() / 4).checked_ilog2().unwrap_or(0) as i32;
            for target in targets {
                let loops = call.loops + i32::from(target == method);
                let heat = (heat + per_loop * loops - call.conditions - spread).min(HOTTEST);
                if heat >= 0 && !universe.method_has_annotation(target, "ibrik/patch/Cold") {
                    pending.push((heat, target));
                }
            }
        }
    }
    is_hot
}

fn is_everyday(class: &str) -> bool {
    class.split_inclusive('$').next().is_some_and(|it| EVERYDAY_CLASSES.contains(&it))
}

struct Call {
    pc: u32,
    /// How many loops it is in, and how many branches skip it.
    loops: i32,
    conditions: i32,
}

/// The calls that do not lead straight to a throw.
fn warm_calls(code: &Code) -> Vec<Call> {
    let (mut calls, mut branches, mut straight_from) = (Vec::new(), Vec::new(), 0);
    for (pc, instruction) in code.instructions().map_while(Result::ok) {
        match instruction {
            Instruction::Invoke(..) => calls.push(pc),
            Instruction::Throw => calls.truncate(straight_from),
            _ => {}
        }
        let before = branches.len();
        branches.extend(instruction.branch_targets(code).take(1).map(|target| (pc, target)));
        if branches.len() > before || !instruction.falls_through() {
            straight_from = calls.len();
        }
    }
    let describe = |pc: u32| {
        let around = branches.iter().filter(|&&(from, to)| (to..from).contains(&pc));
        let mut headers: Vec<u32> = around.map(|&(_, to)| to).collect();
        headers.sort_unstable();
        headers.dedup();
        // Each loop's own test skips the call too.
        let skips = branches.iter().filter(|&&(from, to)| (from..to).contains(&pc)).count();
        let conditions = skips.saturating_sub(headers.len()).min(MAX_CONDITIONS);
        Call { pc, loops: headers.len() as i32, conditions: conditions as i32 }
    };
    calls.into_iter().map(describe).collect()
}
