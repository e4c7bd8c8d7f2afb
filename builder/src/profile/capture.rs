//! Makes a [`Recording`] of what `ibrik.vm.Profiler` sends, which describes the stream.
//!
//! A context that did next to nothing is merged into its method's context without a caller. That
//! keeps every count, and most of the file's size is saved.

use super::names::{Names, fingerprint};
use super::{Context, Method, Recording};
use crate::layout::Places;
use crate::program::Program;
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::profile::Probes;
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, Map, MethodId};
use std::collections::BTreeMap;

/// A context is kept if it did this many calls and branches, with all that it called, or was
/// called this often.
const NOTABLE_WORK: u64 = 1000;
const NOTABLE_CALLS: u64 = 32;
/// More than the board ever nests.
const MAX_DEPTH: u32 = 256;

const END: u64 = 0;
const SHARED: u64 = 1;
const OWN: u64 = 3;

struct Reader<'a> {
    bytes: std::slice::Iter<'a, u8>,
    program: &'a Program,
    names: Names<'a>,
    records: Map<u64, ClassId>,
    methods: Map<MethodId, usize>,
    classes: Map<ClassId, usize>,
    recording: Recording,
}

/// Also whether the board had room for every count. `None` if the stream is malformed.
pub fn capture(program: &Program, places: &Places, bytes: &[u8]) -> Option<(Recording, bool)> {
    let records = places.iter().filter_map(|(&symbol, &(_, span))| match symbol {
        Symbol::Class(class) if !program.universe[class].is_array() => {
            Some((span.start.0.into(), class))
        }
        _ => None,
    });
    let mut reader = Reader {
        bytes: bytes.iter(),
        program,
        names: Names::new(program),
        records: records.collect(),
        methods: Map::default(),
        classes: Map::default(),
        recording: Recording::default(),
    };
    let is_complete = reader.number()? == 0;
    while let key @ 1.. = reader.number()? {
        let calls = reader.number()?;
        reader.context(key, calls, None, 0)?;
    }
    reader.bytes.next().is_none().then(|| (pruned(reader.recording), is_complete))
}

impl Reader<'_> {
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.next()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn method(&mut self, key: u64) -> Option<(usize, Probes)> {
        let (id, universe) = (MethodId((key >> 2).try_into().ok()?), &self.program.universe);
        let code = (id.index() < universe.method_count()).then(|| universe[id].code.as_ref())??;
        let index = *self.methods.entry(id).or_insert_with(|| {
            self.recording.methods.push(Method {
                name: self.names.method(id),
                fingerprint: fingerprint(code),
                is_platform: universe[universe[id].class].loader == Loader::Platform,
            });
            self.recording.methods.len() - 1
        });
        Some((index, Probes::of(code)))
    }

    fn class(&mut self, record: u64) -> Option<usize> {
        let class = *self.records.get(&record)?;
        Some(*self.classes.entry(class).or_insert_with(|| {
            self.recording.classes.push(self.names.class(class));
            self.recording.classes.len() - 1
        }))
    }

    fn context(
        &mut self,
        key: u64,
        calls: u64,
        caller: Option<(usize, u32)>,
        depth: u32,
    ) -> Option<()> {
        let (method, probes) = self.method(key).filter(|_| depth < MAX_DEPTH)?;
        let mut context = Context { method, caller, calls, ..Context::default() };
        for (from, to) in probes.edges {
            let count = self.number()?;
            context.edges.extend((count > 0).then_some((from, to, count)));
        }
        let index = self.recording.contexts.len();
        self.recording.contexts.push(Context::default());
        for pc in probes.sites {
            loop {
                let key = self.number()?;
                if key == END {
                    break;
                }
                let count = self.number()?;
                match key & 3 {
                    OWN => self.context(key, count, Some((index, pc)), depth + 1)?,
                    SHARED => context.shared_calls.push((pc, self.method(key)?.0, count)),
                    _ => context.classes.push((pc, self.class(key), count)),
                }
            }
        }
        self.recording.contexts[index] = context;
        Some(())
    }
}

/// Leaves one context for each caller, call and method, and none that is not notable.
fn pruned(recording: Recording) -> Recording {
    let work = recording.work();
    let mut kept = Vec::<Context>::new();
    let (mut places, mut moved_to) = (BTreeMap::new(), Vec::new());
    for (old, work) in recording.contexts.into_iter().zip(work) {
        let mut caller = old.caller.map(|(caller, pc)| (moved_to[caller], pc));
        if let Some((caller, pc)) =
            caller.take_if(|_| work < NOTABLE_WORK && old.calls < NOTABLE_CALLS)
        {
            let caller: &mut Context = &mut kept[caller];
            caller.shared_calls.push((pc, old.method, old.calls));
        }
        let place = *places.entry((caller, old.method)).or_insert_with(|| {
            kept.push(Context { method: old.method, caller, ..Context::default() });
            kept.len() - 1
        });
        moved_to.push(place);
        let context = &mut kept[place];
        context.calls = context.calls.saturating_add(old.calls);
        context.edges.extend(old.edges);
        context.classes.extend(old.classes);
        context.shared_calls.extend(old.shared_calls);
    }
    for context in &mut kept {
        add_up(&mut context.edges);
        add_up(&mut context.classes);
        add_up(&mut context.shared_calls);
    }
    Recording { contexts: kept, ..recording }
}

/// Sorts the counts, and makes one of those that are of the same thing.
pub(super) fn add_up<T: Ord + Copy>(counts: &mut Vec<(u32, T, u64)>) {
    counts.sort_unstable();
    counts.dedup_by(|later, earlier| {
        let is_same = (later.0, later.1) == (earlier.0, earlier.1);
        earlier.2 = earlier.2.saturating_add(if is_same { later.2 } else { 0 });
        is_same
    });
}
