//! Verification (JVMS 5.4.1): the verifier's view of the universe, and its verdict as a Java error.

use super::ErrorClass::{ClassFormat, NoClassDefFound, Verify};
use super::{LinkError, Universe};
use crate::ClassId;
use alloc::sync::Arc;
use ibrik_classfile::ClassFile;
use ibrik_classfile::verify::{self, Hierarchy, VerifyError};

impl Universe {
    pub(super) fn verify(&mut self, class: ClassId) -> Result<(), LinkError> {
        if self[class].is_trusted() {
            return Ok(());
        }
        self.verify_file(class, &self[class].file.clone())
    }

    /// `file` is that of `class`, or one of the same shape.
    pub(super) fn verify_file(
        &mut self,
        class: ClassId,
        file: &ClassFile,
    ) -> Result<(), LinkError> {
        let verdict = verify::verify(file, &mut SeenFrom { universe: self, class });
        verdict.map_err(|error| match error {
            VerifyError::Rejected(cause) => Verify.with(cause),
            VerifyError::Malformed(cause) | VerifyError::UnreadableStackMap(cause) => {
                ClassFormat.with(cause)
            }
            // The universe remembers why.
            VerifyError::Unloadable(name) => {
                self.load_for(class, &name).err().unwrap_or_else(|| NoClassDefFound.with(&*name))
            }
        })
    }
}

struct SeenFrom<'a> {
    universe: &'a mut Universe,
    class: ClassId,
}

impl Hierarchy for SeenFrom<'_> {
    fn load(&mut self, name: &str) -> Option<Arc<ClassFile>> {
        let class = self.universe.load_for(self.class, name).ok()?;
        Some(self.universe[class].file.clone())
    }

    fn has_same_loader(&self, name: &str) -> bool {
        let (universe, loader) = (&*self.universe, self.universe[self.class].loader);
        universe.loaded_by(loader, name).is_some_and(|class| universe[class].loader == loader)
    }
}
