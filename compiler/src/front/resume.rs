//! Code that starts in the middle of a method, to take over from an interpreter.
//!
//! Its parameters are the locals that it reads. Which those are shows only once it is translated, so
//! it starts with one for each slot and kind that any instruction loads.

use super::{Result, Translator};
use crate::Local;
use crate::ir::*;
use crate::opt::clean_up;
use crate::view::MethodTraits;
use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use ibrik_classfile::Instruction;

impl Translator<'_> {
    /// Gives what each parameter stands for. The operand stack is empty at `pc`.
    pub(super) fn resume(&mut self, pc: u32) -> Result<Vec<Local>> {
        let loaded = |(_, instruction)| match instruction {
            Instruction::Load(kind, slot) => Some((slot, kind as usize, kind)),
            Instruction::Increment(slot, _) => Some((slot, Kind::Int as usize, Kind::Int)),
            _ => None,
        };
        let (mut locals, mut seen) = (Vec::new(), BTreeSet::new());
        for (slot, order, kind) in self.code.instructions().flatten().filter_map(loaded) {
            if seen.insert((slot, order)) {
                let param = self.b.f.add_param(Function::ENTRY, kind.into());
                self.store_local(slot, param);
                locals.push(Local::Slot(slot, kind));
            }
        }
        if self.info.traits.contains(MethodTraits::SYNCHRONIZED) {
            let object = self.b.f.add_param(Function::ENTRY, Type::Reference);
            self.b.f[object].fact = Fact::OBJECT;
            self.unlock_at_the_end(object);
            locals.push(Local::Lock);
        }
        self.translate_from(pc).map(|()| locals)
    }
}

/// A slot that is not read may hold anything, so the collector must not take it for a reference.
pub(super) fn drop_unread(f: &mut Function, locals: Vec<Local>) -> Vec<Local> {
    clean_up(f);
    let uses = f.count_uses();
    let all = core::mem::take(&mut f[Function::ENTRY].params).into_iter().zip(locals);
    let (params, locals) = all.filter(|(param, _)| uses[param.index()] > 0).unzip();
    f[Function::ENTRY].params = params;
    locals
}
