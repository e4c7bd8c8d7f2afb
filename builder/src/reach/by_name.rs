//! The fields that `Unsafe`, a `VarHandle` or a field updater can look up without reflection.

use super::{Analysis, Fact};
use ibrik_runtime_core::link::Loader;
use ibrik_runtime_core::{ClassId, MethodId};

impl Analysis<'_> {
    /// A call that looks a field up by constants makes it one that the board can find.
    pub(super) fn note_field_lookup(&mut self, method: MethodId, arguments: &[Fact]) {
        let declared = &self.universe[method];
        if self.universe[declared.class].loader != Loader::Platform
            || !matches!(&*declared.name, "findVarHandle" | "newUpdater" | "objectFieldOffset")
        {
            return;
        }
        if &*declared.name == "findVarHandle"
            && !matches!(arguments, [_, Fact::Object(..), Fact::Object(..), _])
        {
            self.snapshot_is_stale |= self.snapshot.look_beyond_named_fields();
        }
        let constant = |wanted: ClassId| {
            arguments.iter().find_map(|argument| match *argument {
                Fact::Object(object, class) if class == wanted => Some(object),
                _ => None,
            })
        };
        let holder = constant(self.known.class).and_then(|it| self.snapshot.mirrored_class(it));
        if let Some((holder, name)) = holder.zip(constant(self.known.string)) {
            let name = self.snapshot.string_value(name).to_string();
            self.snapshot_is_stale |= self.snapshot.offer_field(self.universe, holder, &name);
        }
    }
}
