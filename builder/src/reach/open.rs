//! What loaded code can do to an open world: call and write all that it may name, with any values,
//! and make instances of subtypes that the analysis never sees. `docs/open-world.md` has the terms.

use super::{Analysis, Fact, Site, Why};
use crate::BuildError;
use crate::open::OpenWorld;
use ibrik_classfile::{ClassFlags, FieldFlags, INITIALIZER, MethodFlags};
use ibrik_compiler::backend::output::Symbol;
use ibrik_compiler::view::{self, SelectorId};
use ibrik_open_world::catalog::{HELPER_CLASS, Helper};
use ibrik_runtime_core::link::{CallLink, Loader, Method, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId, Set};
use std::collections::BTreeSet;

/// The classes that generated code uses, each with how the names of the methods start that it uses
/// whether or not they are public. It may also implement the interfaces among them.
const FOR_GENERATED_CODE: &[(&str, &str)] = &[
    ("ibrik/vm/Finalizer", "register"),
    ("ibrik/vm/invoke/Bits", "unbox"),
    ("ibrik/vm/invoke/Body", ""),
    ("ibrik/vm/invoke/Direct", "constant"),
    ("ibrik/vm/invoke/Resolution", ""),
    ("ibrik/vm/invoke/Switches", "is"),
    ("ibrik/vm/invoke/Variables$OfReference", "access"),
    ("ibrik/vm/reflect/Boxes", "to"),
    ("java/lang/String", "plus"),
    ("java/lang/invoke/MethodHandle", ""),
    ("java/lang/invoke/MethodHandles$Lookup", "<init>"),
    ("java/lang/invoke/MethodType", "methodType"),
    ("java/lang/invoke/VarHandle", ""),
    ("java/util/Objects", "equals"),
];

/// All is empty in a closed world.
#[derive(Default)]
pub struct Openness {
    /// Indexed by [`Helper`].
    pub helpers: Vec<MethodId>,
    pub packages_left_out: BTreeSet<String>,
    /// Every class of the application that can be linked.
    application: Vec<ClassId>,
    pub exposed: BTreeSet<ClassId>,
    pub extensible: Set<ClassId>,
    open: Set<ClassId>,
    /// The exposed members, but for methods that have no code.
    pub methods: BTreeSet<MethodId>,
    pub fields: BTreeSet<FieldId>,
    /// One for each exposed method that can be overridden.
    pub selectors: Vec<SelectorId>,
    /// For each selector, the abstract classes that have no method for it.
    lacking: Map<SelectorId, Vec<ClassId>>,
    for_generated_code: Vec<(ClassId, &'static str)>,
}

impl Openness {
    pub fn new(universe: &mut Universe, world: OpenWorld) -> Result<Openness, BuildError> {
        let broken = |error: &dyn ToString| BuildError::Library(error.to_string());
        let mut openness =
            Openness { packages_left_out: world.packages_left_out, ..Openness::default() };
        let helpers = universe.load(HELPER_CLASS).map_err(|error| broken(&error))?;
        for helper in Helper::ALL {
            let method = universe.declared_method(helpers, helper.java_name(), helper.descriptor());
            let missing = || broken(&format!("{HELPER_CLASS} has no {}", helper.java_name()));
            openness.helpers.push(method.ok_or_else(missing)?);
        }

        let mut offered = Vec::new();
        for &(name, members) in FOR_GENERATED_CODE {
            offered.push(universe.load(name).map_err(|error| broken(&error))?);
            openness.for_generated_code.extend(offered.last().map(|&class| (class, members)));
        }
        for name in world.library.iter().chain(&world.application) {
            let Ok(class) = universe.load(name).and_then(|it| universe.prepare(it).map(|()| it))
            else {
                continue;
            };
            openness
                .application
                .extend((universe[class].loader == Loader::Application).then_some(class));
            offered.extend(universe[class].is_visible_everywhere().then_some(class));
        }
        let supertypes = |class: ClassId| {
            [&universe[class].display, &universe[class].all_interfaces].into_iter().flatten()
        };
        openness.exposed = offered.into_iter().flat_map(supertypes).copied().collect();
        openness.extensible =
            openness.exposed.iter().copied().filter(|&it| is_extensible(universe, it)).collect();
        let interfaces = openness
            .for_generated_code
            .iter()
            .map(|it| it.0)
            .filter(|&it| universe[it].is_interface());
        openness.extensible.extend(interfaces);
        openness.open = openness.extensible.iter().copied().flat_map(supertypes).copied().collect();
        Ok(openness)
    }

    pub fn is_on(&self) -> bool {
        !self.helpers.is_empty()
    }

    /// Whether a loaded class can be a subtype of this one.
    pub fn is_open(&self, class: ClassId) -> bool {
        self.open.contains(&class)
    }

    pub fn lacking_methods(&self, selector: SelectorId) -> &[ClassId] {
        self.lacking.get(&selector).map_or(&[], Vec::as_slice)
    }

    /// What the image must hold, whether or not its own code refers to it.
    pub fn roots<'a>(&'a self, universe: &'a Universe) -> impl Iterator<Item = Symbol> + 'a {
        let classes = self.exposed.iter().chain(&self.application).copied().map(Symbol::Class);
        let methods = self.helpers.iter().chain(&self.methods).copied().map(Symbol::Method);
        let statics = self.fields.iter().copied().filter(|&field| universe[field].is_static());
        classes.chain(methods).chain(statics.map(Symbol::Static))
    }

    pub(super) fn exposes(&self, Method { class, name, flags, .. }: &Method) -> bool {
        let is_listed = |(it, start): &(ClassId, &str)| it == class && name.starts_with(start);
        &**name != INITIALIZER
            && (is_inherited_everywhere(*flags) || self.for_generated_code.iter().any(is_listed))
    }
}

fn is_inherited_everywhere(flags: MethodFlags) -> bool {
    flags.intersects(MethodFlags::PUBLIC | MethodFlags::PROTECTED)
}

fn is_extensible(universe: &Universe, id: ClassId) -> bool {
    let class = &universe[id];
    let is_constructor =
        |it: MethodId| universe[it].is_constructor() && is_inherited_everywhere(universe[it].flags);
    class.is_visible_everywhere()
        && !class.is_final()
        && class.file.permitted_subclasses.is_none()
        && (class.is_interface() || class.methods().any(is_constructor))
}

impl Analysis<'_> {
    pub(super) fn open_world(&mut self) {
        for helper in self.reach.open.helpers.clone() {
            self.initialize(self.universe[helper].class, Why::Runtime);
            self.call_from_runtime(helper);
        }
        self.call_from_runtime(self.known.helper(view::Helper::NewMultiArray));
        let (exposed, application) =
            (self.reach.open.exposed.clone(), self.reach.open.application.clone());
        for &class in exposed.iter().chain(&application) {
            self.see_class(class, Why::Runtime);
            self.initialize(class, Why::Runtime);
        }
        for &class in &exposed {
            self.universe[class].fields().for_each(|field| self.expose_field(field));
            self.universe[class].methods().for_each(|method| self.expose_method(method));
        }
        for class in exposed.into_iter().chain(application) {
            self.offer_to_reflection(class, Site { method: self.reach.open.helpers[0], pc: 0 });
        }
    }

    fn expose_field(&mut self, id: FieldId) {
        let field = &self.universe[id];
        if field.flags.intersects(FieldFlags::PUBLIC | FieldFlags::PROTECTED) {
            if !field.is_final() {
                self.write_unknown(id);
            }
            self.read_field(id, Why::Runtime);
            self.reach.open.fields.insert(id);
        }
    }

    fn expose_method(&mut self, id: MethodId) {
        let method = &self.universe[id];
        let (named, class) = (method.class, &self.universe[method.class]);
        if !self.reach.open.exposes(method) {
            return;
        }
        let is_virtual =
            method.is_virtual() && !method.flags.contains(MethodFlags::FINAL) && !class.is_final();
        let link =
            CallLink { method: id, named, is_virtual, through_interface: class.is_interface() };
        let mut arguments = vec![Fact::Any; self.universe.method_declaration(id).argument_slots()];
        if !method.is_static() {
            arguments[0] = Fact::NonNull;
        }
        // An abstract class stands for its loaded subclasses.
        let is_abstract = class.file.flags.contains(ClassFlags::ABSTRACT);
        if method.is_constructor() && (!is_abstract || self.reach.open.extensible.contains(&named))
        {
            self.allocate(named, Why::Runtime);
        }
        if self.universe.check_body(id).is_ok() {
            self.call(id, &arguments, Why::Runtime);
            self.reach.open.methods.insert(id);
        }
        if is_virtual {
            let selector = self.selector_for(link, Site { method: id, pc: 0 }, Some(Why::Runtime));
            self.dispatch(selector, &arguments);
            self.reach.open.selectors.push(selector);
        }
    }

    /// Whether `class` is only there for its loaded subclasses, which bring the method themselves.
    /// If so, that is noted.
    pub(super) fn leaves_to_subclasses(&mut self, id: SelectorId, class: ClassId) -> bool {
        let link = self.reach.selectors[id.index()].link;
        let lacks = self.reach.open.extensible.contains(&class)
            && self.universe[class].file.flags.contains(ClassFlags::ABSTRACT)
            && self.universe.select(link, class).is_err();
        if lacks {
            self.reach.open.lacking.entry(id).or_default().push(class);
        }
        lacks
    }
}
