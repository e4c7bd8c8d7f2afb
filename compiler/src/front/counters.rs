//! Counts what a method does, in a build with counters; marks the odds, in a build with a profile.

use super::Translator;
use crate::ir::*;
use crate::profile::Probes;
use crate::view::{Helper, MethodTraits};
use core::mem::offset_of;
use ibrik_image::thread::ThreadRecord;

pub struct Counters {
    /// The address of the method's record.
    record: Value,
    probes: Probes,
}

impl Translator<'_> {
    pub(super) fn start_counting(&mut self) {
        if self.info.traits.contains(MethodTraits::COUNTED) {
            let probes = Probes::of(self.code);
            let shape = [self.method.index(), probes.sites.len(), probes.edges.len()];
            let args = shape.map(|number| self.b.int(number as i32));
            let record = self.call_helper(Helper::CountCall, &args);
            self.counters = record.map(|record| Counters { record, probes });
        }
    }

    /// The current block is where the current branch goes on its way to `to`.
    pub(super) fn note_edge(&mut self, to: u32) {
        let block = self.b.block;
        self.b.f[block].odds = self.profile.as_ref().and_then(|it| it.odds(self.pc, to));
        if let Some(Counters { record, probes }) = &self.counters
            && let Some(offset) = probes.edge_offset((self.pc, to))
        {
            let access = Access::plain(Kind::Long, offset, Alias::Runtime);
            let (count, one) = (self.b.load(access, &[*record]), self.b.f.constant(Const::Long(1)));
            let count = self.b.binary(Binary::Add, count, one);
            self.b.effect(Op::Store(access), &[*record, count]);
        }
    }

    /// Counts the class of a receiver, or of what is cast or tested.
    pub(super) fn note_class(&mut self, object: Value) {
        if let Some(site) = self.site() {
            self.call_helper(Helper::CountClass, &[site, object]);
        }
    }

    /// Tells the method that is about to be called where it is counted.
    pub(super) fn note_call(&mut self) {
        if let Some(site) = self.site() {
            let offset = offset_of!(ThreadRecord, profile_site) as i32;
            let (access, thread) =
                (Access::plain(Kind::Int, offset, Alias::Runtime), self.b.f.thread());
            self.b.effect(Op::Store(access), &[thread, site]);
        }
    }

    fn site(&mut self) -> Option<Value> {
        let Counters { record, probes } = self.counters.as_ref()?;
        Some(self.b.binary_int(Binary::Add, *record, probes.site_offset(self.pc)?))
    }
}
