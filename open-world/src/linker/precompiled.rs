//! The linker's part in running the code of an app image. `jit/src/app` has the rest.

use super::{Linker, Outcome, Space};
use crate::code::{Body, Cell, PRECOMPILED};
use core::mem::offset_of;
use ibrik_image::Address;
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, MethodId};

impl Linker {
    /// Gives the loader a copy of a code section. From now on its methods ask for their code when
    /// they are next called.
    pub(super) fn attach(
        &mut self,
        space: &mut dyn Space,
        loader: Loader,
        section: &[u8],
    ) -> Outcome<()> {
        let block = space.allocate(section.len() as u32)?;
        space.write(block.start, section);
        let property = self.loaders.get_mut(&loader).expect("a loader that is in use is alive");
        property.blocks.push(block);
        property.code_section = Some(block.start);
        for &entry in &property.entries {
            if let Some(body) = space.read::<Cell>(self.entries.cell(entry)).body.non_null() {
                space.publish(body.field(offset_of!(Body, countdown)), PRECOMPILED as u32);
            }
        }
        Ok(())
    }

    /// That of a loaded method's loader.
    pub fn code_section(&self, method: MethodId) -> Option<Address> {
        self.loaders[&self.universe[self.universe[method].class].loader].code_section
    }

    /// The record of the class that stands for an instruction.
    pub(super) fn generated_for(
        &mut self,
        space: &mut dyn Space,
        class: ClassId,
        (index, pc): (usize, u32),
    ) -> Outcome<Address> {
        let method = self.universe[class].methods().nth(index).expect("the image has listed it");
        let entry = self.link_operand(space, method, pc)?.target;
        Ok(space.read::<Cell>(self.entries.cell(entry)).class)
    }
}
