//! What a lookup keeps of the JDK when it does not name the member.
//!
//! To keep all that could match would be to keep the whole JDK. Listing members is cheap, so that is
//! generous. Code is kept where the application shows an interest, or where libraries that bind data
//! to objects are known to need it. For the rest there is `--keep`, which the error names.

use super::super::Analysis;
use ibrik_classfile::{ClassFlags, FieldFlags};
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

const THROWABLE: &str = "java/lang/Throwable";
const UNSAFE: &str = "sun/misc/Unsafe";
const TRACE_ELEMENT: &str = "java/lang/StackTraceElement";

impl Analysis<'_> {
    /// Whether wide lookups list its members: the application names it, or may hold an instance.
    pub(super) fn is_in_view(&self, class: ClassId) -> bool {
        self.reach.reflection.classes[class].is_named
            || !self.reach.classes[class].concrete.is_empty()
    }

    fn is_api(&self, class: ClassId) -> bool {
        let class = &self.universe[class];
        class.exported && class.file.flags.contains(ClassFlags::PUBLIC)
    }

    fn is_throwable(&self, class: ClassId) -> bool {
        self.universe[class].display.get(1).is_some_and(|&it| &*self.universe[it].name == THROWABLE)
    }

    pub(super) fn may_want_method(&self, id: MethodId, is_wide: bool, has_name: bool) -> bool {
        let method = &self.universe[id];
        match (is_wide, has_name) {
            (false, _) if has_name || method.is_constructor() => true,
            _ if !method.is_public() || !self.is_api(method.class) => false,
            (false, _) | (true, true) => true,
            (true, false) if method.is_constructor() => self.is_likely_constructor(id),
            // One that looks things up would turn a lookup by constants into one of anything.
            (true, false) => self.is_likely_method(id) && self.looks_up(id).is_none(),
        }
    }

    fn is_likely_constructor(&self, id: MethodId) -> bool {
        let (method, hints) = (&self.universe[id], &self.search.hints);
        let is_named = self.reach.reflection.classes[method.class].is_named;
        hints.called.contains(&id)
            || match &*method.descriptor {
                "()V" => is_named || hints.used.contains(&method.class),
                "(Ljava/lang/String;)V" => is_named,
                _ if &*self.universe[method.class].name == TRACE_ELEMENT => true,
                _ => is_named && self.is_throwable(method.class),
            }
    }

    fn is_likely_method(&self, id: MethodId) -> bool {
        let (method, hints) = (&self.universe[id], &self.search.hints);
        let class = method.class;
        let is_familiar =
            self.reach.reflection.classes[class].is_named || hints.used.contains(&class);
        let is_getter = method.descriptor.starts_with("()")
            && !method.is_static()
            && (method.name.starts_with("get") || method.name.starts_with("is"));
        let has_own_subclass = || {
            !self.universe[class].is_interface()
                && self.reach.classes[class].concrete.iter().any(|&it| self.is_application(it))
        };
        let is_bean = || {
            self.is_throwable(class)
                || &*self.universe[class].name == TRACE_ELEMENT
                || has_own_subclass()
        };
        hints.called.contains(&id)
            || is_familiar && hints.words.contains(&method.name)
            || is_getter && is_bean()
            || class == Universe::OBJECT
                && matches!(&*method.name, "equals" | "hashCode" | "toString")
            || &*method.name == "initCause"
    }

    pub(super) fn may_want_field(&self, id: FieldId, is_wide: bool, has_name: bool) -> bool {
        let field = &self.universe[id];
        let is_public = field.flags.contains(FieldFlags::PUBLIC);
        let is_named = self.reach.reflection.classes[field.class].is_named;
        match (is_wide, has_name) {
            // Libraries search that class for its one instance.
            _ if is_named && &*self.universe[field.class].name == UNSAFE => true,
            // `Unsafe` can get at a private one, but never at those of a mirror.
            (false, true) => field.class != self.known.class,
            (false, false) => is_public,
            (true, _) => {
                is_public
                    && self.is_api(field.class)
                    && (has_name
                        || is_named
                        || !field.is_static()
                        || field.flags.contains(FieldFlags::ENUM))
            }
        }
    }
}
