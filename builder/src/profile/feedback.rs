//! Matches a [`Recording`] with the program that is being built, and answers the compiler from it.
//!
//! A method that is gone, or whose bytecode has changed, has no counts. What it called keeps them.

use super::Recording;
use super::capture::add_up;
use super::names::{Names, fingerprint};
use crate::program::Program;
use ibrik_compiler::view::Profile;
use ibrik_runtime_core::{ClassId, Map, MethodId};
use std::collections::BTreeMap;

/// Code is hot if it ran once for this many of the run's calls and branches, within these bounds.
const HOT_SHARE: u64 = 100_000;
const HOT_COUNTS: (u64, u64) = (100, 5000);
/// A method is hot too if it and its callees did one part in this many of the work.
const HOT_WORK_SHARE: u64 = 100;
/// No run counts further, and no sum of such counts overflows.
const MAX_COUNT: f64 = (1u64 << 44) as f64;

pub struct Feedback {
    recording: Recording,
    classes: Vec<Option<ClassId>>,
    /// The index of each method that is as it was.
    methods: Map<MethodId, usize>,
    /// By the index of a method.
    contexts: Vec<Vec<usize>>,
    /// By context: those of its callees, and the work that it did with them.
    callees: Vec<Vec<usize>>,
    work: Vec<u64>,
    total_work: u64,
    /// The application's methods, and the platform's, that are gone or have changed.
    stale: [Vec<String>; 2],
}

/// Contexts, each with the share of its counts that belongs to the chain of calls in question.
type Blend = BTreeMap<usize, f64>;

impl Feedback {
    pub fn new(program: &Program, recording: &Recording) -> Feedback {
        let (universe, names) = (&program.universe, Names::new(program));
        let classes: Map<String, ClassId> =
            universe.classes().map(|class| (names.class(class), class)).collect();
        let reached = program.reach.methods.iter().filter(|(_, reached)| reached.why.is_some());
        let by_name: Map<String, MethodId> =
            reached.map(|(id, _)| (names.method(id), id)).collect();

        let (mut methods, mut stale) = (Map::default(), [Vec::new(), Vec::new()]);
        for (index, method) in recording.methods.iter().enumerate() {
            let found = by_name.get(&method.name).copied();
            match found.and_then(|id| Some((id, fingerprint(universe[id].code.as_ref()?)))) {
                Some((id, print)) if print == method.fingerprint => drop(methods.insert(id, index)),
                // Options such as -ea decide how much of the library is reached.
                None if method.is_platform => {}
                _ => stale[usize::from(method.is_platform)].push(method.name.clone()),
            }
        }
        let mut contexts = vec![Vec::new(); recording.methods.len()];
        let mut callees = vec![Vec::new(); recording.contexts.len()];
        let (work, mut total_work) = (recording.work(), 0u64);
        for (index, context) in recording.contexts.iter().enumerate() {
            contexts[context.method].push(index);
            match context.caller {
                Some((caller, _)) => callees[caller].push(index),
                None => total_work = total_work.saturating_add(work[index]),
            }
        }
        let classes = recording.classes.iter().map(|name| classes.get(name).copied()).collect();
        let recording = recording.clone();
        Feedback { recording, classes, methods, contexts, callees, work, total_work, stale }
    }

    /// Whether it was made of another program. It is of no use then.
    pub fn is_foreign(&self) -> bool {
        let methods = &self.recording.methods;
        let own = self.methods.values().map(|&index| &methods[index]).filter(|it| !it.is_platform);
        // Any two programs have a constructor that does nothing, or the same way into `main`.
        let mut telling = own.filter(|it| !it.name.ends_with("()V"));
        !self.stale[0].is_empty() && telling.next().is_none()
    }

    /// Whether every method that ran is as it was.
    pub fn is_fresh(&self) -> bool {
        self.stale.iter().all(Vec::is_empty)
    }

    pub fn warning(&self, origin: &str) -> Option<String> {
        let first = self.stale.iter().flatten().next()?;
        let trouble = match self.stale.iter().flatten().count() - 1 {
            _ if self.is_foreign() => {
                "is of another program, or of a very different version, and is ignored".into()
            }
            0 => format!("is stale: {first} has changed or is gone, so its counts are ignored"),
            others => format!(
                "is stale: {first} and {others} more of its methods have changed or are gone, \
                 so their counts are ignored"
            ),
        };
        Some(format!(
            "the profile {origin} {trouble}\n  help: record it again with `ibrik run --profile-out`"
        ))
    }

    fn hot_count(&self) -> u64 {
        (self.total_work / HOT_SHARE).clamp(HOT_COUNTS.0, HOT_COUNTS.1)
    }

    pub fn is_hot(&self, method: MethodId) -> bool {
        self.profile(&[], method).is_some_and(
            |Profile { calls, edges, work, hot_count, .. }| {
                let busiest = edges.iter().map(|edge| edge.2).fold(calls, u64::max);
                busiest >= hot_count
                    || work >= (self.total_work / HOT_WORK_SHARE).max(100 * hot_count)
            },
        )
    }

    /// As much of `callers` counts as the run went through, from the innermost on.
    pub fn profile(&self, callers: &[(MethodId, u32)], method: MethodId) -> Option<Profile> {
        let everywhere = self.everywhere(method)?;
        let blend = (0..=callers.len()).find_map(|outer| self.blend(&callers[outer..], method))?;
        let scaled = |count: u64, share: f64| (count as f64 * share).ceil().min(MAX_COUNT) as u64;
        let total = |blend: &Blend, count: &dyn Fn(usize) -> u64| {
            blend
                .iter()
                .fold(0u64, |sum, (&at, &share)| sum.saturating_add(scaled(count(at), share)))
        };
        let mut profile = Profile {
            calls: total(&blend, &|at| self.recording.contexts[at].calls),
            work: total(&blend, &|at| self.work[at]),
            work_everywhere: total(&everywhere, &|at| self.work[at]),
            hot_count: self.hot_count(),
            edges: Vec::new(),
            classes: Vec::new(),
        };
        for (&index, &share) in &blend {
            let context = &self.recording.contexts[index];
            let edges = context.edges.iter();
            profile.edges.extend(edges.map(|&(from, to, count)| (from, to, scaled(count, share))));
            profile.classes.extend(context.classes.iter().map(|&(pc, class, count)| {
                (pc, class.and_then(|class| self.classes[class]), scaled(count, share))
            }));
        }
        add_up(&mut profile.edges);
        add_up(&mut profile.classes);
        profile.classes.retain(|class| class.2 > 0);
        profile.classes.iter_mut().for_each(|class| class.2 = scaled(class.2, 1.0));
        Some(profile)
    }

    fn everywhere(&self, method: MethodId) -> Option<Blend> {
        Some(self.contexts[*self.methods.get(&method)?].iter().map(|&index| (index, 1.0)).collect())
    }

    fn blend(&self, callers: &[(MethodId, u32)], method: MethodId) -> Option<Blend> {
        let mut methods = callers.iter().map(|caller| caller.0).chain([method]);
        let mut blend = self.everywhere(methods.next()?)?;
        for (&(_, pc), callee) in callers.iter().zip(methods) {
            blend = self.called_at(&blend, pc, *self.methods.get(&callee)?);
        }
        (!blend.is_empty()).then_some(blend)
    }

    fn called_at(&self, callers: &Blend, pc: u32, method: usize) -> Blend {
        let contexts = &self.recording.contexts;
        let mut blend = Blend::new();
        for (&caller, &share) in callers {
            let is_wanted = |&&callee: &&usize| {
                (contexts[callee].method, contexts[callee].caller) == (method, Some((caller, pc)))
            };
            blend.extend(self.callees[caller].iter().filter(is_wanted).map(|&it| (it, share)));
            let shared = contexts[caller].shared_calls.iter();
            for &(.., calls) in shared.filter(|call| (call.0, call.1) == (pc, method)) {
                for &root in
                    self.contexts[method].iter().filter(|&&it| contexts[it].caller.is_none())
                {
                    let part = share * calls as f64 / contexts[root].calls.max(1) as f64;
                    blend.entry(root).and_modify(|it| *it += part).or_insert(part);
                }
            }
        }
        blend
    }
}
