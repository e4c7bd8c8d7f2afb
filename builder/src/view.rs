//! Answers the compiler's questions from the closed world.

use crate::program::Program;
use crate::reach::{Binding, Fact, Site};
use crate::side_table::SideTable;
use crate::{heat, objects};
use ibrik_classfile::{self as classfile, INITIALIZER, Instruction, Kind, MethodFlags, descriptor};
use ibrik_compiler::view::*;
use ibrik_image::kernel::Service;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::{Link, Loader, Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId, MethodId};
use std::sync::OnceLock;

/// The overlay's annotations, and what each tells the compiler.
const HINTS: [(&str, MethodTraits); 3] = [
    ("ibrik/patch/Inline", MethodTraits::ALWAYS_INLINE),
    ("ibrik/patch/NeverInline", MethodTraits::NEVER_INLINE),
    ("ibrik/patch/Cold", MethodTraits::COLD),
];

/// The descriptors of the `valueOf` methods that have a cache of boxes.
const BOXING: [&str; 5] = [
    "(B)Ljava/lang/Byte;",
    "(C)Ljava/lang/Character;",
    "(S)Ljava/lang/Short;",
    "(I)Ljava/lang/Integer;",
    "(J)Ljava/lang/Long;",
];

/// The selector of a call that no receiver survives.
const NO_RECEIVERS: SelectorId = SelectorId(u32::MAX);

pub struct ClosedWorldView<'a> {
    program: &'a Program,
    callers: SideTable<MethodId, u32>,
    is_hot: SideTable<MethodId, bool>,
    has_threads: bool,
    observes_locks: bool,
    summaries: Vec<OnceLock<Summary>>,
}

/// The parts of a [`MethodInfo`] that take work to find.
struct Summary {
    parameters: Vec<ValueType>,
    result: Option<ValueType>,
    traits: MethodTraits,
}

impl<'a> ClosedWorldView<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut callers = SideTable::default();
        let mut sites = vec![0; program.reach.selectors.len()];
        for binding in program.reach.calls.values() {
            match *binding {
                Binding::Direct { target, .. } => callers[target] += 1,
                Binding::Dispatched(selector) => sites[selector.index()] += 1,
                Binding::Throws => {}
            }
        }
        for (selector, sites) in program.reach.selectors.iter().zip(sites) {
            let mut targets: Vec<MethodId> = selector.receivers.iter().map(|it| it.1).collect();
            targets.sort_unstable();
            targets.dedup();
            targets.into_iter().for_each(|target| callers[target] += sites);
        }
        let summaries = (0..program.universe.method_count()).map(|_| OnceLock::new()).collect();
        let reached = program.reach.methods.iter().filter(|(_, reached)| reached.why.is_some());
        let services: Vec<Service> =
            reached.filter_map(|(method, _)| program.universe[method].service).collect();
        let has_threads = services.contains(&Service::StartThread);
        let observers = [Service::HoldsLock, Service::MonitorWait, Service::MonitorNotify];
        ClosedWorldView {
            program,
            callers,
            is_hot: heat::hot_methods(program),
            has_threads,
            observes_locks: has_threads || observers.iter().any(|it| services.contains(it)),
            summaries,
        }
    }

    fn summarize(&self, id: MethodId) -> Summary {
        let Program { universe, reach, .. } = self.program;
        let (method, reached) = (&universe[id], &reach.methods[id]);
        let receiver =
            (!method.is_static()).then(|| descriptor::of_class(&universe[method.class].name));
        let mut slot = 0;
        let parameters =
            (receiver.as_deref().into_iter().chain(descriptor::parameters(&method.descriptor)))
                .map(|declared| {
                    let fact = reached.arguments.get(slot).copied().unwrap_or(Fact::Any);
                    slot += usize::from(Kind::of_descriptor(declared).slots());
                    self.value_type(declared, fact)
                })
                .collect();

        let mut traits = MethodTraits::empty();
        traits.set(MethodTraits::STATIC, method.is_static());
        traits.set(MethodTraits::SYNCHRONIZED, method.flags.contains(MethodFlags::SYNCHRONIZED));
        let is_debuggable = self.program.is_debuggable(method.class) && method.code.is_some();
        traits.set(MethodTraits::DEBUGGABLE | MethodTraits::NEVER_INLINE, is_debuggable);
        traits.set(MethodTraits::HOT, self.is_hot(id));
        traits.set(MethodTraits::COUNTED, self.program.has_counters && !self.is_runtime(id));
        traits.set(MethodTraits::BOXES, self.boxes(id));
        traits.set(MethodTraits::COLD, &*method.name == INITIALIZER);
        // Of an overridden method that nothing selects, this would mislead the call's reader.
        let has_body = method.code.is_some() || method.service.is_some();
        let never_returns = has_body && reached.why.is_some() && reached.result == Fact::Nothing;
        traits.set(MethodTraits::NEVER_RETURNS, never_returns);
        traits.set(MethodTraits::PLATFORM, universe[method.class].loader == Loader::Platform);
        if universe[method.class].is_trusted() {
            for (annotation, hint) in HINTS {
                if universe.method_has_annotation(id, annotation) {
                    traits |= hint;
                }
            }
        }
        Summary { parameters, result: self.result_type(id, Fact::Any), traits }
    }

    /// The profile's word is final, except on what it could not see.
    fn is_hot(&self, method: MethodId) -> bool {
        let Some(feedback) = &self.program.feedback else { return self.is_hot[method] };
        let is_guessed = !feedback.is_fresh() || self.is_runtime(method);
        feedback.is_hot(method) || is_guessed && self.is_hot[method]
    }

    /// Such code is not counted: the counters are part of it.
    fn is_runtime(&self, method: MethodId) -> bool {
        let class = &self.program.universe[self.program.universe[method].class];
        class.loader == Loader::Platform && class.name.starts_with("ibrik/vm/")
    }

    fn boxes(&self, method: MethodId) -> bool {
        let method = &self.program.universe[method];
        &*method.name == "valueOf" && BOXING.contains(&&*method.descriptor) && {
            let class = &self.program.universe[method.class];
            descriptor::class_name(descriptor::result(&method.descriptor)) == Some(&class.name)
        }
    }

    fn result_type(&self, method: MethodId, fact: Fact) -> Option<ValueType> {
        let declared = descriptor::result(&self.program.universe[method].descriptor);
        (declared != "V").then(|| self.value_type(declared, fact))
    }

    fn value_type(&self, declared: &str, fact: Fact) -> ValueType {
        let Program { universe, reach, .. } = self.program;
        let kind = Kind::of_descriptor(declared);
        let vouched_for = |&class: &ClassId| {
            reach.classes[class].why.is_some()
                && !universe[universe.element_class(class)].is_interface()
        };
        let class = descriptor::class_name(declared).and_then(|name| universe.loaded(name));
        ValueType {
            kind,
            class: fact.exact_class().or(class.filter(vouched_for)),
            is_exact: fact.exact_class().is_some(),
            is_non_null: kind == Kind::Reference && fact != Fact::Nothing && !fact.may_be_null(),
        }
    }

    fn link(&self, method: MethodId, pc: u32) -> Result<Link, Failure> {
        let link = self.program.universe.linked(method, pc).expect("a live instruction is linked");
        link.as_ref().copied().map_err(|error| self.program.reach.failures[error])
    }

    fn instruction(&self, method: MethodId, pc: u32) -> (&'a classfile::Code, Instruction) {
        let code = self.program.universe[method].code.as_deref().expect("it has live instructions");
        (code, code.decode(pc).expect("a live instruction was decoded").0)
    }

    /// `class`, if code in `method` may find it uninitialized. A static method of the class itself
    /// cannot: its caller has checked. An instance method can, once the initializer has failed.
    fn initialization_check(&self, method: MethodId, class: ClassId) -> Option<ClassId> {
        let method = &self.program.universe[method];
        let checked = method.class == class && method.is_static();
        self.program.reach.classes[class].initialized_on_board.and((!checked).then_some(class))
    }

    /// Whether the board can make classes of this type: arrays, or proxies.
    fn is_open(&self, class: ClassId) -> bool {
        let Program { universe, reach, known, .. } = self.program;
        known.admits_arrays(universe, class) || reach.classes[class].has_proxies
    }

    fn is_leaf(&self, class: ClassId) -> bool {
        let element = self.program.universe.element_class(class);
        !self.program.universe[element].is_interface()
            && !self.program.reach.classes[element].has_subtypes
            && !self.program.reach.open.is_open(element)
    }
}

fn constant_of(kind: Kind, bits: u64) -> Constant {
    match kind {
        Kind::Reference => objects::reference(bits).map_or(Constant::Null, Constant::Object),
        Kind::Long => Constant::Long(bits as i64),
        Kind::Float => Constant::Float(bits as u32),
        Kind::Double => Constant::Double(bits),
        Kind::Byte => Constant::Int((bits as i8).into()),
        Kind::Short => Constant::Int((bits as i16).into()),
        Kind::Boolean | Kind::Char | Kind::Int => Constant::Int(bits as i32),
    }
}

impl View for ClosedWorldView<'_> {
    fn method(&self, id: MethodId) -> MethodInfo<'_> {
        let method = &self.program.universe[id];
        let summary = self.summaries[id.index()].get_or_init(|| self.summarize(id));
        MethodInfo {
            class: method.class,
            name: &method.name,
            parameters: &summary.parameters,
            result: summary.result,
            code: method.code.as_deref(),
            intrinsic: method.intrinsic,
            service: method.service,
            traits: summary.traits,
            callers: self.callers[id],
        }
    }

    fn class(&self, id: ClassId) -> ClassInfo<'_> {
        let class = &self.program.universe[id];
        ClassInfo {
            name: &class.name,
            traits: self.program.class_traits(id),
            size: self.program.class_size(id),
            depth: class.depth(),
            interface_id: self.program.interface_ids[id].into(),
            component: if let Shape::Array(kind, of) = class.shape {
                Some((kind, of))
            } else {
                None
            },
            is_leaf: self.is_leaf(id),
        }
    }

    fn helper(&self, helper: Helper) -> MethodId {
        self.program.known.helper(helper)
    }

    fn has_threads(&self) -> bool {
        self.has_threads
    }

    fn observes_locks(&self) -> bool {
        self.observes_locks
    }

    fn profile(&self, callers: &[(MethodId, u32)], method: MethodId) -> Option<Profile> {
        self.program.feedback.as_ref()?.profile(callers, method)
    }

    fn is_live(&self, method: MethodId, pc: u32) -> bool {
        self.program.reach.methods[method].live.get(pc as usize) == Some(&true)
    }

    fn constant(&self, method: MethodId, pc: u32) -> Result<Constant, Failure> {
        if let Some(&object) = self.program.reach.constants.get(&Site { method, pc }) {
            return Ok(Constant::Object(object));
        }
        let (code, Instruction::Ldc(index)) = self.instruction(method, pc) else {
            unreachable!("only an ldc has a constant")
        };
        Ok(match code.pool.get(index) {
            Some(&classfile::Constant::Integer(value)) => Constant::Int(value),
            Some(&classfile::Constant::Long(value)) => Constant::Long(value),
            Some(&classfile::Constant::Float(value)) => Constant::Float(value.to_bits()),
            Some(&classfile::Constant::Double(value)) => Constant::Double(value.to_bits()),
            _ => return Err(self.link(method, pc).expect_err("else it would have an object")),
        })
    }

    fn class_operand(&self, method: MethodId, pc: u32) -> Result<ClassOperand, Failure> {
        let Link::Class(class) = self.link(method, pc)? else { unreachable!("it names a class") };
        let is_new = matches!(self.instruction(method, pc).1, Instruction::New(_));
        let initialize = is_new && self.initialization_check(method, class).is_some();
        Ok(ClassOperand { class, initialize })
    }

    fn catches(&self, method: MethodId, index: usize) -> Catch {
        let Program { universe, reach, .. } = self.program;
        let Some(name) = &self.instruction(method, 0).0.handlers[index].catch_type else {
            return Catch::Everything;
        };
        match universe.loaded(name) {
            _ if &**name == "java/lang/Throwable" => Catch::Everything,
            Some(class) if !reach.classes[class].concrete.is_empty() => Catch::Class(class),
            _ => Catch::Nothing,
        }
    }

    fn field_access(&self, method: MethodId, pc: u32) -> Result<FieldAccess, Failure> {
        let Link::Field(id) = self.link(method, pc)? else { unreachable!("it names a field") };
        let (field, reached) = (&self.program.universe[id], &self.program.reach.fields[id]);
        Ok(FieldAccess {
            field: id,
            value_type: self.value_type(&field.descriptor, reached.value),
            offset: (!field.is_static()).then_some(field.offset),
            // The collector may clear a referent between any two loads of it.
            is_volatile: field.is_volatile()
                || self.program.known.written_by_collector.contains(&id),
            is_final: field.is_final() && !reached.written_late,
            // A reference keeps its object alive, whether or not anything reads it.
            is_unread: reached.read.is_none()
                && field.kind != Kind::Reference
                && !self.program.is_debuggable(field.class),
            initialize: self
                .initialization_check(method, field.class)
                .filter(|_| field.is_static()),
        })
    }

    fn call(&self, method: MethodId, pc: u32) -> Result<Call, Failure> {
        let Program { universe, reach, .. } = self.program;
        let Link::Call(link) = self.link(method, pc)? else { unreachable!("it names a method") };
        let (target, selector, result, proved) = match reach.calls[&Site { method, pc }] {
            Binding::Throws => (link.method, Some(NO_RECEIVERS), Fact::Any, false),
            Binding::Direct { target, proved } => {
                (target, None, reach.methods[target].result, proved)
            }
            Binding::Dispatched(id) => {
                (link.method, Some(id), reach.selectors[id.index()].result, false)
            }
        };
        let resolved = &universe[link.method];
        Ok(Call {
            method: target,
            result: self.result_type(target, result),
            selector,
            interface: (link.through_interface && !proved).then_some(link.named),
            initialize: self
                .initialization_check(method, resolved.class)
                .filter(|_| resolved.is_static()),
        })
    }

    fn selector(&self, id: SelectorId) -> SelectorInfo<'_> {
        let Program { reach, tables, .. } = self.program;
        let selector = reach.selectors.get(id.index());
        SelectorInfo {
            receivers: selector.map_or(&[], |selector| &selector.receivers),
            has_array_receivers: selector.is_some_and(|it| self.is_open(it.link.named)),
            table: tables.slot(id),
            coverage: match selector.map(|it| it.link.named) {
                Some(named) if reach.open.is_open(named) => Coverage::SoFar(named),
                _ => Coverage::Complete,
            },
        }
    }

    fn select(&self, selector: SelectorId, class: ClassId) -> Option<MethodId> {
        self.selector(selector).receivers.iter().find(|it| it.0 == class).map(|it| it.1)
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        self.program.universe.is_subtype(class, of)
    }

    fn concrete_subtypes(&self, class: ClassId) -> Option<&[ClassId]> {
        let reach = &self.program.reach;
        let can_be_listed = !self.is_open(class) && !reach.open.is_open(class);
        can_be_listed.then(|| &reach.classes[class].concrete[..])
    }

    fn array_class(&self, element: Kind) -> ClassId {
        self.program.known.arrays[element as usize]
    }

    fn mirror(&self, class: ClassId) -> Option<ObjectRef> {
        self.program.reach.classes[class].mirror
    }

    fn class_of(&self, object: ObjectRef) -> ClassId {
        self.program.snapshot.class_of(object)
    }

    fn fixed_field(&self, object: Option<ObjectRef>, id: FieldId) -> Option<Constant> {
        let universe: &Universe = &self.program.universe;
        let (field, reached) = (&universe[id], &self.program.reach.fields[id]);
        let object =
            object.filter(|&object| universe.is_subtype(self.class_of(object), field.class));
        match reached.value {
            _ if reached.read.is_none() => None,
            _ if !reached.changes && (object.is_some() || field.is_static()) => {
                Some(constant_of(field.kind, self.program.field_bits(object, id)))
            }
            // A volatile access orders others, even if its value is known.
            _ if field.is_volatile() => None,
            Fact::Int(value) => Some(Constant::Int(value)),
            Fact::Null => Some(Constant::Null),
            Fact::Object(object, _) => Some(Constant::Object(object)),
            _ => None,
        }
    }

    fn array_length(&self, array: ObjectRef) -> Option<u32> {
        let is_array = self.program.universe[self.class_of(array)].is_array();
        is_array.then(|| objects::length(self.program.snapshot.memory(), array))
    }

    fn fixed_element(&self, array: ObjectRef, index: u32) -> Option<Constant> {
        let Program { universe, snapshot, .. } = self.program;
        let Shape::Array(kind, _) = universe[self.class_of(array)].shape else { return None };
        let is_fixed = snapshot.is_read_only(array) && index < self.array_length(array)?;
        is_fixed.then(|| {
            constant_of(kind, objects::element_bits(snapshot.memory(), array, kind, index))
        })
    }
}
