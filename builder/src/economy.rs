//! What the image can do without, or keep in flash, given all that the program can do.

use crate::objects;
use crate::program::Program;
use crate::reach::Fact;
use ibrik_classfile::MethodFlags;
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::kernel::{Hook, Service, Stub};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::{ClassId, FieldId};

/// The kernel's entry without which it never calls `hook`, if there is one such.
pub fn entry_that_calls(hook: Hook) -> Option<Symbol> {
    match hook {
        Hook::RunThread => Some(Symbol::Service(Service::StartThread)),
        Hook::InitializerFailed | Hook::ErroneousClass => {
            Some(Symbol::Service(Service::Initialize))
        }
        Hook::IncompatibleReceiver => Some(Symbol::Stub(Stub::CacheMiss)),
        _ => None,
    }
}

/// The mirrors to which a program can get from a class record. Others are kept only if it names them.
#[derive(Clone, Copy, PartialEq)]
pub enum MirrorsFound {
    None,
    Of(ClassId),
    All,
}

impl MirrorsFound {
    pub fn contains(self, class: ClassId) -> bool {
        self == MirrorsFound::All || self == MirrorsFound::Of(class)
    }
}

impl Program {
    pub fn mirrors_found(&self) -> MirrorsFound {
        let mut found = MirrorsFound::None;
        for (id, reached) in self.reach.methods.iter().filter(|(_, reached)| reached.why.is_some())
        {
            let method = &self.universe[id];
            if (&*self.universe[method.class].name, &*method.name) == ("ibrik/vm/Records", "mirror")
            {
                return MirrorsFound::All;
            }
            if method.intrinsic == Some(Intrinsic::GetClass) {
                match reached.arguments.first() {
                    Some(&(Fact::Object(_, class) | Fact::Exact { class, .. })) => {
                        found = MirrorsFound::Of(class);
                    }
                    _ => return MirrorsFound::All,
                }
            }
        }
        found
    }

    /// Whether an object that the snapshot has not frozen can lie in flash all the same.
    ///
    /// It can still be locked there, but slowly. So what is likely to be a lock stays in RAM.
    pub fn never_writes(&self, object: ObjectRef) -> bool {
        let Program { universe, snapshot, known, .. } = self;
        let (class, mirrored) = (snapshot.class_of(object), snapshot.mirrored_class(object));
        if universe[class].is_array() {
            return objects::length(snapshot.memory(), object) == 0;
        }
        let is_lock = match mirrored {
            Some(mirrored) => self.has_synchronized_method(mirrored, true),
            None => {
                let mut classes = universe[class].display.iter();
                universe[class].superclass.is_none()
                    || classes.any(|&it| self.has_synchronized_method(it, false))
            }
        };
        // The layout fills these in, and `ArrayClasses` keeps a later array type elsewhere.
        let is_written = |field: FieldId| match mirrored {
            Some(_) if known.filled_by_layout().contains(&field) => false,
            Some(class) if self.is_kept_for_enums(field) && !self.is_enum(class) => false,
            _ => {
                self.reach.fields[field].written_late || known.written_by_collector.contains(&field)
            }
        };
        !is_lock && !universe.instance_fields(class).any(is_written)
    }

    fn has_synchronized_method(&self, class: ClassId, is_static: bool) -> bool {
        self.universe[class].methods().any(|id| {
            let method = &self.universe[id];
            self.reach.methods[id].why.is_some()
                && method.is_static() == is_static
                && method.flags.contains(MethodFlags::SYNCHRONIZED)
        })
    }

    fn is_kept_for_enums(&self, field: FieldId) -> bool {
        field == self.known.mirror_enum_constants || &*self.universe[field].name == "enumConstants"
    }

    fn is_enum(&self, class: ClassId) -> bool {
        self.universe[class].display.iter().any(|&it| &*self.universe[it].name == "java/lang/Enum")
    }
}
