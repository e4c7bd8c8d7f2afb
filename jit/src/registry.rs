//! All the code that has been compiled on the board: who calls it, what it assumes, and its end.
//!
//! A loaded method is known by its entry, which leads to whatever code it has. Tables, direct calls
//! and inline caches skip the entry once there is compiled code. Any of them may be stale for a
//! while, since code stays right, and stays where it is, until its class is unloaded.
//!
//! The entry of a method that has been redefined leads to the entry of the new version, for good.

use crate::assumptions::Assumption;
use crate::code_space::CodeSpace;
use crate::policy::Task;
use crate::{Event, Locked, Mode, Runner};
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_arch::calls::encode_call;
use ibrik_image::{Address, Span};
use ibrik_open_world::code::{Cell, Takeover};
use ibrik_open_world::interpret::is_subtype;
use ibrik_open_world::linker::Succession;
use ibrik_runtime_core::{Map, MethodId, Set};

pub(crate) struct DirectCall {
    pub site: Address,
    pub entry: Address,
}

/// The result of one compilation.
pub(crate) struct Unit {
    pub task: Task,
    /// The record of the class that it dies with.
    pub class: Address,
    pub code: Span,
    /// Of the kernel's heap. They hold what the next three point to.
    pub blocks: Vec<Span>,
    /// Its `CompiledCode`.
    pub record: Address,
    pub assumptions: Span,
    pub takeover: Takeover,
    pub calls: Vec<DirectCall>,
}

impl Unit {
    pub fn new(task: Task) -> Unit {
        let (class, record, code, assumptions, blocks, takeover, calls) = Default::default();
        Unit { task, class, code, blocks, record, assumptions, takeover, calls }
    }
}

pub struct Registry {
    pub(crate) code_space: CodeSpace,
    units: Vec<Unit>,
    /// The class that each dies with, and the code that is in use; `None` if it has been refused.
    outcomes: Map<Task, (Address, Option<Takeover>)>,
    /// By the start of a method's code.
    entries: Map<Address, Address>,
}

impl Registry {
    pub fn new(code_space: Span) -> Registry {
        let (units, outcomes, entries) = Default::default();
        Registry { code_space: CodeSpace::new(code_space), units, outcomes, entries }
    }

    pub(crate) fn outcome(&self, task: Task) -> Option<Option<Takeover>> {
        self.outcomes.get(&task).map(|outcome| outcome.1)
    }

    /// What a table would hold in the place of `code` if nothing had been compiled.
    pub(crate) fn entry_of(&self, code: Address) -> Address {
        self.entries.get(&code).copied().unwrap_or(code)
    }
}

impl Locked<'_> {
    /// Makes running code ready for the classes that have been linked since the last call, and
    /// them for compiled code. Likewise for redefined methods. It must come before the lock is released.
    pub fn admit_new_classes<H: Runner>(&mut self, host: H) {
        for id in core::mem::take(&mut self.linker.newcomers) {
            let (class, context) = (self.linker.loaded_class(id), host.firmware().interpreter);
            for &word in &class.table_words {
                self.space.publish(word, context.current_code(&host, host.read(word)).0);
            }
            let record = class.record;
            let mut guards = self.patch(host, host.firmware().digest.assumptions, record);
            for index in 0..self.registry.units.len() {
                let patched = self.patch(host, self.registry.units[index].assumptions, record);
                if patched != 0 && host.firmware().mode != Mode::Off {
                    self.retire(host, index);
                }
                guards += patched;
            }
            if guards != 0 {
                host.synchronize();
            }
            if guards != 0 && host.is_traced() {
                host.report(&self.linker.universe[id].binary_name(), Event::Patched { guards });
            }
        }
        if !self.linker.successions.is_empty() {
            self.move_to_new_versions(host);
        }
    }

    fn move_to_new_versions(&mut self, host: impl Runner) {
        for Succession { old, new } in core::mem::take(&mut self.linker.successions) {
            self.redirect(host, old, new);
            let calls = self.registry.units.iter_mut().flat_map(|unit| &mut unit.calls);
            calls.filter(|call| call.entry == old).for_each(|call| call.entry = new);
        }
        host.synchronize();
    }

    /// Patches the guards of those `assumptions` that `class` breaks, and says how many.
    fn patch(&self, host: impl Runner, assumptions: Span, class: Address) -> u32 {
        let entry_of = |code| self.registry.entry_of(code);
        let all = assumptions.table::<Assumption>().iter(&host);
        let broken = all.filter(|it| it.is_broken_by(&host, class, entry_of));
        let guards = broken.flat_map(|it| it.unpatched_guards(&host));
        guards.map(|guard| host.patch(guard.at, guard.word)).count() as u32
    }

    /// The unit's code has been written, and is about to be used.
    pub(crate) fn register<H: Runner>(&mut self, host: H, unit: Unit) -> Takeover {
        // Classes may have come while it was compiled.
        for class in self.linker.instantiable_classes() {
            self.patch(host, unit.assumptions, class.record);
        }
        for word in host.directory().words(unit.code) {
            self.space.publish(word, unit.record.0);
        }
        host.synchronize();
        let Unit { task, class, takeover, .. } = unit;
        self.registry.units.push(unit);
        self.registry.outcomes.insert(task, (class, Some(takeover)));
        if task.from.is_none() {
            self.registry.entries.insert(takeover.code, task.entry);
            self.redirect(host, task.entry, takeover.code);
        }
        takeover
    }

    /// Sends new calls back to the interpreter, so that the method is compiled again if it stays hot.
    fn retire(&mut self, host: impl Runner, index: usize) {
        let Unit { task, takeover, .. } = self.registry.units[index];
        if self.registry.outcome(task) == Some(Some(takeover)) {
            self.registry.outcomes.remove(&task);
            if task.from.is_none() {
                self.redirect(host, task.entry, task.entry);
            }
        }
    }

    /// Makes all that calls the method at `entry` go to `to`: compiled code, the entry itself, or
    /// that of a new version.
    fn redirect<H: Runner>(&mut self, host: H, entry: Address, to: Address) {
        let context = host.firmware().interpreter;
        let (cell, from) = (context.cell_of(entry), context.current_code(&host, entry));
        if from != entry && context.entries.contains(from) {
            return; // Only the frames that are left of an old version have a use for its code.
        }
        let code = if to == entry { context.adapter } else { to };
        self.space.publish(cell.field(offset_of!(Cell, code)), code.0);

        let owner = host.read::<Cell>(cell).class;
        let heirs = self
            .linker
            .instantiable_classes()
            .filter(|class| is_subtype(&host, class.record, owner));
        let words = heirs.flat_map(|class| &class.table_words);
        words
            .filter(|&&it| host.read::<Address>(it) == from)
            .for_each(|&it| self.space.publish(it, to.0));

        let calls = self.registry.units.iter().flat_map(|unit| &unit.calls);
        for &DirectCall { site, .. } in calls.filter(|call| call.entry == entry) {
            host.patch(site, encode_call(H::ISA, site, to));
        }
        host.forget_target(from);
    }

    pub(crate) fn refuse(&mut self, host: impl Runner, task: Task, cause: &str) {
        let class = host.read::<Cell>(host.firmware().interpreter.cell_of(task.entry)).class;
        self.registry.outcomes.insert(task, (class, None));
        self.report(host, task, Event::Refused(cause));
    }

    pub(crate) fn report(&self, host: impl Runner, task: Task, event: Event) {
        if host.is_traced() {
            let cell: Cell = host.read(host.firmware().interpreter.cell_of(task.entry));
            host.report(&self.linker.universe.display_method(MethodId(cell.method)), event);
        }
    }

    /// Frees the code of the classes with these records. The world is stopped, and no frame has it.
    pub fn free_code(&mut self, host: impl Runner, dead: &Set<Address>) {
        let registry = &mut *self.registry;
        let units: Vec<Unit> =
            registry.units.extract_if(.., |it| dead.contains(&it.class)).collect();
        registry.outcomes.retain(|_, (class, _)| !dead.contains(class));
        units.iter().for_each(|unit| _ = registry.entries.remove(&unit.code.start));
        registry.units.shrink_to_fit();
        registry.outcomes.shrink_to_fit();
        registry.entries.shrink_to_fit();
        for unit in units {
            host.directory().words(unit.code).for_each(|word| self.space.publish(word, 0));
            self.discard(unit);
        }
    }

    pub(crate) fn discard(&mut self, unit: Unit) {
        self.registry.code_space.free(unit.code);
        unit.blocks.into_iter().for_each(|block| self.space.free(block));
    }
}
