//! Calls of the methods that the overlay marks `@LooksUp`, and what each asks for.
//!
//! A lookup whose class is a constant concerns that class. One whose class is not is *wide*: it
//! concerns every class in sight, if the application makes it. The JDK's own wide lookups keep
//! nothing, for they serve features that say what they need in other ways.

use super::super::{Analysis, Fact, Site, Why};
use super::{Lists, Pattern, Scope, shown_fields, shown_methods};
use crate::objects;
use ibrik_classfile::{Constant, Instruction, JavaString, Name, descriptor};
use ibrik_runtime_core::intrinsic::Intrinsic;
use ibrik_runtime_core::link::CallLink;
use ibrik_runtime_core::{ClassId, MethodId};

const LOOKS_UP: &str = "ibrik/patch/LooksUp";
const CALLER_SENSITIVE: &str = "jdk/internal/reflect/CallerSensitive";
const KEEP: &str = "ibrik/vm/Keep";

// The constants of `LooksUp`.
const FIELDS: i32 = 1;
const METHODS: i32 = 2;
const CONSTRUCTORS: i32 = 4;
const CLASSES: i32 = 8;
const INSTANCES: i32 = 16;
const PROXIES: i32 = 32;
const DECLARED: i32 = 64;
const WITHOUT_PARAMETERS: i32 = 128;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Lookup {
    flags: i32,
    /// `None` if it could be any.
    class: Option<ClassId>,
    name: Option<Name>,
}

impl Lookup {
    fn has(&self, flag: i32) -> bool {
        self.flags & flag != 0
    }
}

/// What is known of the first parameter of some type.
enum Argument<T> {
    Absent,
    Unknown,
    Constant(T),
}

impl<T> Argument<T> {
    fn constant(self) -> Option<T> {
        if let Argument::Constant(value) = self { Some(value) } else { None }
    }
}

impl Analysis<'_> {
    /// Gives the call's result, if that can only be one `Class`.
    pub(in super::super) fn note_call(
        &mut self,
        link: CallLink,
        arguments: &[Fact],
        site: Site,
    ) -> Option<ClassId> {
        let (method, caller) = (&self.universe[link.method], self.universe[site.method].class);
        if self.is_application(method.class) {
            return None;
        }
        if method.intrinsic == Some(Intrinsic::GetClass) {
            return arguments[0].exact_class();
        }
        let is_application = self.is_application(caller);
        if is_application {
            self.search.hints.called.insert(link.method);
            self.search.hints.used.extend([method.class, link.named]);
            if self.universe.method_has_annotation(link.method, CALLER_SENSITIVE) {
                self.search.hints.callers.insert(self.universe[caller].host.unwrap_or(caller));
            }
        }
        if &*self.universe[method.class].name == KEEP {
            match self.constant_string(link.method, arguments) {
                Argument::Constant(pattern) => self.keep_matching(&pattern, Why::Lookup(site)),
                _ => self.search.any_proxy = self.search.any_proxy.or(Some(site)),
            }
            return None;
        }
        let mut flags = self.looks_up(link.method)?;
        if self.passes_no_parameter_types(link.method, arguments, site) {
            flags |= WITHOUT_PARAMETERS;
        }
        let found = self.note_lookup(link.method, flags, arguments, site, is_application);
        // Another method, or another loader, might answer otherwise.
        let method = &self.universe[link.method];
        found.filter(|_| method.class == self.known.class && arguments.len() == 1)
    }

    /// A method that is called by reflection could be asked for anything.
    pub(super) fn note_reflective_call(
        &mut self,
        method: MethodId,
        arguments: &[Fact],
        site: Site,
    ) {
        if let Some(flags) = self.looks_up(method) {
            self.note_lookup(method, flags, arguments, site, true);
        }
    }

    pub(super) fn looks_up(&self, method: MethodId) -> Option<i32> {
        let mark = self.universe.method_declaration(method).annotation(LOOKS_UP)?;
        mark.int("value").filter(|_| !self.is_application(self.universe[method].class))
    }

    /// Gives the class that it finds, if it asks for one by a constant.
    fn note_lookup(
        &mut self,
        method: MethodId,
        flags: i32,
        arguments: &[Fact],
        site: Site,
        is_application: bool,
    ) -> Option<ClassId> {
        let name = self.constant_string(method, arguments);
        let is_heeded = !is_application || self.search.options.scope > Scope::None;
        if flags & PROXIES != 0 {
            self.search.any_proxy = self.search.any_proxy.or(is_application.then_some(site));
            return None;
        }
        let name = match name {
            Argument::Constant(name) if flags & CLASSES != 0 && is_heeded => {
                return self.find_class(&name, Why::Code(site));
            }
            Argument::Constant(_) | Argument::Unknown if flags & CLASSES != 0 => {
                self.search.any_name = self.search.any_name.or(is_application.then_some(site));
                return None;
            }
            name => name.constant(),
        };
        let class = self.argument(method, arguments, "Ljava/lang/Class;").constant();
        let class = class.and_then(|mirror| self.snapshot.mirrored_class(mirror));
        let needed = if name.is_some() { Scope::Named } else { Scope::All };
        let may_be_wide = is_application && self.search.options.scope >= needed;
        let lookup = Lookup { flags, class, name };
        if is_heeded
            && (class.is_some() || may_be_wide)
            && self.search.known_lookups.insert(lookup.clone())
        {
            self.search.new_lookups.push((lookup, site));
        }
        None
    }

    fn argument(
        &self,
        method: MethodId,
        arguments: &[Fact],
        wanted: &str,
    ) -> Argument<ibrik_image::object::ObjectRef> {
        let method = &self.universe[method];
        let receiver =
            (!method.is_static()).then(|| descriptor::of_class(&self.universe[method.class].name));
        let mut slot = 0;
        for declared in
            receiver.as_deref().into_iter().chain(descriptor::parameters(&method.descriptor))
        {
            match arguments[slot] {
                Fact::Object(object, _) if declared == wanted => return Argument::Constant(object),
                _ if declared == wanted => return Argument::Unknown,
                _ => slot += usize::from(ibrik_classfile::Kind::of_descriptor(declared).slots()),
            }
        }
        Argument::Absent
    }

    fn constant_string(&self, method: MethodId, arguments: &[Fact]) -> Argument<Name> {
        match self.argument(method, arguments, "Ljava/lang/String;") {
            Argument::Constant(text) => {
                Argument::Constant(self.snapshot.string_value(text).to_name())
            }
            Argument::Unknown => Argument::Unknown,
            Argument::Absent => Argument::Absent,
        }
    }

    /// Whether the last argument is the types of the parameters, and sure to be empty.
    fn passes_no_parameter_types(&self, method: MethodId, arguments: &[Fact], site: Site) -> bool {
        let last = descriptor::parameters(&self.universe[method].descriptor).last();
        match arguments.last().filter(|_| last == Some("[Ljava/lang/Class;")) {
            None => false,
            Some(Fact::Null) => true,
            Some(&Fact::Object(array, _)) => objects::length(self.snapshot.memory(), array) == 0,
            Some(_) => self.follows_empty_array(site),
        }
    }

    /// Whether the only way to the instruction is through `iconst_0; anewarray`.
    fn follows_empty_array(&self, site: Site) -> bool {
        let Some(code) = &self.universe[site.method].code else { return false };
        let all: Vec<(u32, Instruction)> = code.instructions().flatten().collect();
        let Some(index) = all.iter().position(|it| it.0 == site.pc) else { return false };
        let [.., (_, Instruction::IntConst(0)), (made, Instruction::NewReferenceArray(_))] =
            all[..index]
        else {
            return false;
        };
        let mut targets = all.iter().flat_map(|it| it.1.branch_targets(code));
        !targets.any(|target| target == made || target == site.pc)
    }

    /// Notes a constant of live code.
    pub(in super::super) fn note_string(&mut self, site: Site, string: &JavaString) {
        if self.is_application(self.universe[site.method].class)
            && !self.reach.constants.contains_key(&site)
        {
            self.search.hints.new_strings.push(string.clone());
        }
    }

    pub(in super::super) fn note_class_literal(&mut self, site: Site, class: ClassId) {
        if self.is_application(self.universe[site.method].class) {
            self.name_class(class);
        }
    }

    /// Notes a class whose initializer the analysis will not see, because it has run already.
    pub(in super::super) fn note_initialized(&mut self, class: ClassId) {
        if self.is_application(class) {
            self.search.hints.initializers.extend(self.universe[class].initializer());
        }
    }

    pub(super) fn read_hints(&mut self) {
        for initializer in std::mem::take(&mut self.search.hints.initializers) {
            let Some(code) = self.universe[initializer].code.clone() else { continue };
            for (_, instruction) in code.instructions().flatten() {
                let Instruction::Ldc(index) = instruction else { continue };
                match code.pool.get(index) {
                    Some(Constant::String(text)) => {
                        self.search.hints.new_strings.push(text.clone())
                    }
                    Some(Constant::Class(name)) => {
                        self.universe.load(name).into_iter().for_each(|it| self.name_class(it));
                    }
                    _ => {}
                }
            }
        }
        let hints = &mut self.search.hints;
        for word in hints.new_strings.drain(..).map(|text| text.to_name()) {
            if !word.contains(' ') && hints.words.insert(word.clone()) {
                hints.class_names.push(word);
            }
        }
    }

    /// Keeps what `--keep` would. A pattern that is malformed matches nothing.
    pub(in super::super) fn keep_matching(&mut self, pattern: &str, why: Why) {
        let key = Lookup { flags: 0, class: None, name: Some(pattern.into()) };
        if self.search.known_lookups.insert(key) {
            self.search.new_patterns.extend(pattern.parse().map(|pattern| (pattern, why)));
            self.search.has_grown = true;
        }
    }

    pub(super) fn apply_pattern(&mut self, pattern: &Pattern, why: Why) {
        let mut has_matched = false;
        for name in pattern.candidates(self.search.inventory) {
            let Some(class) = self.find_class(&name.replace('/', "."), why) else { continue };
            has_matched |= !pattern.has_members() || pattern.has_every_member();
            if !pattern.has_members() {
                continue;
            }
            let all = Lists { fields: true, methods: true, constructors: true };
            self.with_supertypes(class).into_iter().for_each(|it| self.list(it, all, why));
            for method in shown_methods(self.universe, class) {
                let declared = &self.universe[method];
                if pattern.matches_member(&declared.name)
                    && (!pattern.without_parameters || declared.descriptor.starts_with("()"))
                {
                    self.want_method(method, why);
                    has_matched = true;
                }
            }
            for field in shown_fields(self.universe, class) {
                if pattern.matches_member(&self.universe[field].name) && !pattern.without_parameters
                {
                    self.want_field(field, why);
                    has_matched = true;
                }
            }
            if pattern.has_every_member() {
                self.want_instances(class, why);
            }
        }
        if !has_matched && why == Why::Kept {
            self.reach.reflection.idle_patterns.push(pattern.to_string());
        }
    }

    pub(super) fn apply_lookup(&mut self, lookup: Lookup, site: Site) {
        let Some(class) = lookup.class else {
            self.search.has_grown = true;
            return self.search.wide_lookups.push((lookup, site));
        };
        self.name_class(class);
        self.apply_to(class, &lookup, site);
        if !lookup.has(DECLARED) {
            let inherited = Lookup { flags: lookup.flags & (FIELDS | METHODS), ..lookup };
            for above in self.with_supertypes(class).into_iter().skip(1) {
                self.apply_to(above, &inherited, site);
            }
        }
    }

    pub(super) fn apply_wide_lookups(&mut self, class: ClassId) {
        let is_platform = !self.is_application(class);
        if is_platform && !self.is_in_view(class) {
            return;
        }
        let count = self.search.wide_lookups.len();
        let applied = std::mem::replace(&mut self.exposure(class).lookups_applied, count);
        for index in 0..count {
            // What one without a name keeps of the JDK depends on the hints, which grow.
            if index >= applied || is_platform && self.search.wide_lookups[index].0.name.is_none() {
                let (lookup, site) = self.search.wide_lookups[index].clone();
                self.apply_to(class, &lookup, site);
            }
        }
    }

    fn apply_to(&mut self, class: ClassId, lookup: &Lookup, site: Site) {
        let why = Why::Lookup(site);
        let lists = Lists {
            fields: lookup.has(FIELDS),
            methods: lookup.has(METHODS),
            constructors: lookup.has(CONSTRUCTORS),
        };
        self.list(class, lists, why);
        let is_platform = !self.is_application(class);
        let (is_wide, has_name) = (lookup.class.is_none(), lookup.name.is_some());
        let is_called = |name: &Name| lookup.name.as_ref().is_none_or(|wanted| wanted == name);
        if lists.methods || lists.constructors {
            for method in self.universe[class].methods() {
                let declared = &self.universe[method];
                let is_asked_for = match declared.is_constructor() {
                    true => lists.constructors,
                    false => lists.methods && is_called(&declared.name),
                };
                if is_asked_for
                    && (!lookup.has(WITHOUT_PARAMETERS) || declared.descriptor.starts_with("()"))
                    && (!is_platform || self.may_want_method(method, is_wide, has_name))
                {
                    self.want_method(method, why);
                }
            }
        }
        for field in self.universe[class].fields().filter(|_| lists.fields) {
            if is_called(&self.universe[field].name)
                && (!is_platform || self.may_want_field(field, is_wide, has_name))
            {
                self.want_field(field, why);
            }
        }
        if !(is_platform && is_wide) {
            if lookup.has(INSTANCES) {
                self.want_instances(class, why);
            }
            if lookup.has(CLASSES) {
                self.initialize_if_sound(class, why);
            }
        }
    }
}
