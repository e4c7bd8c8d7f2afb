//! Tells the overlay what the program asks for, so that it can put that data into the snapshot.
//!
//! A method marked `@OnUse` has a handler that hears the constant arguments of each live call. One
//! marked `@OnConstants` has a handler that, once a call is live, hears the constants of all live
//! code. Handlers run in the interpreter whenever the analysis is at rest. What they store is then
//! scanned like the rest of the snapshot, and may make more code live.

use super::{Analysis, Fact, Site};
use crate::snapshot::Initialization;
use ibrik_classfile::{Constant, FieldOp, Instruction};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::interpreter::Value;
use ibrik_runtime_core::link::{Loader, Universe};
use ibrik_runtime_core::{ClassId, MethodId, Set};
use std::collections::BTreeMap;

const ON_USE: &str = "ibrik/patch/OnUse";
const ON_CONSTANTS: &str = "ibrik/patch/OnConstants";

/// A class of the program, and objects that its code names. `None` is not a constant.
type Mention = (ClassId, Vec<Option<ObjectRef>>);

#[derive(Default)]
pub(super) struct Demands {
    uses: Vec<(String, Mention)>,
    known_uses: Set<(MethodId, Mention)>,
    /// Handlers of constants, and how much of `constants` each has heard.
    listeners: BTreeMap<String, usize>,
    constants: Vec<Mention>,
    read_sites: Set<Site>,
    read_methods: Set<MethodId>,
}

impl Analysis<'_> {
    pub(super) fn note_demand(&mut self, method: MethodId, arguments: &[Fact], site: Site) {
        let declared = self.universe.method_declaration(method);
        if declared.annotations.is_empty()
            || self.universe[self.universe[method].class].loader != Loader::Platform
        {
            return;
        }
        let handler = |mark| declared.annotation(mark)?.string("value").map(String::from);
        if let Some(handler) = handler(ON_CONSTANTS) {
            self.demands.listeners.entry(handler).or_default();
        }
        if let Some(handler) = handler(ON_USE) {
            let constant = |argument: &Fact| match *argument {
                Fact::Object(object, _) => Some(object),
                _ => None,
            };
            let mention: Mention =
                (self.universe[site.method].class, arguments.iter().map(constant).collect());
            if self.demands.known_uses.insert((method, mention.clone())) {
                self.demands.uses.push((handler, mention));
            }
        }
    }

    /// Tells the handlers what is new, and says whether anything was.
    pub(super) fn meet_demands(&mut self) -> bool {
        let mut news = std::mem::take(&mut self.demands.uses);
        if !self.demands.listeners.is_empty() {
            self.gather_constants();
        }
        let Demands { listeners, constants, .. } = &mut self.demands;
        for (handler, heard) in listeners {
            let unheard = &constants[std::mem::replace(heard, constants.len())..];
            news.extend(unheard.iter().map(|mention| (handler.clone(), mention.clone())));
        }
        let objects = self.universe.array_of(Universe::OBJECT).expect("it has one rank");
        for (handler, (user, values)) in &news {
            let user = self.snapshot.mirror(self.universe, *user);
            let values = self.snapshot.new_reference_array(objects, values);
            self.snapshot.serve(self.universe, handler, &[user, values].map(Value::from));
        }
        self.snapshot_is_stale |= !news.is_empty();
        !news.is_empty()
    }

    fn gather_constants(&mut self) {
        let mut found = BTreeMap::<ClassId, Vec<_>>::new();
        let loads = self.reach.constants.iter().map(|(&site, &object)| (site, object));
        let mut loads: Vec<_> =
            loads.filter(|&(site, _)| self.demands.read_sites.insert(site)).collect();
        loads.sort_by_key(|&(site, _)| site);
        for (site, object) in loads {
            let class = self.universe[site.method].class;
            if self.universe[class].loader == Loader::Platform {
                found.entry(class).or_default().push(Some(object));
            }
        }
        for class in self.universe.classes() {
            if self.universe[class].loader == Loader::Platform {
                continue;
            }
            // What ran at build time is not live, and yet the constants that it stored may be.
            let has_run = self.universe[class].initializer().is_some()
                && self.snapshot.initialization(class) == Some(&Initialization::Done);
            for method in self.universe[class].methods() {
                if (has_run || self.reach.methods[method].why.is_some())
                    && self.demands.read_methods.insert(method)
                {
                    let constants = self.constants_in(method);
                    found.entry(class).or_default().extend(constants.into_iter().map(Some));
                }
            }
        }
        self.demands.constants.extend(found.into_iter().filter(|(_, all)| !all.is_empty()));
    }

    /// Its strings and classes, and the values of the JDK's static final fields that it reads.
    fn constants_in(&mut self, method: MethodId) -> Vec<ObjectRef> {
        let Some(code) = self.universe[method].code.clone() else { return Vec::new() };
        let constant = |(_, instruction)| match instruction {
            Instruction::Ldc(index) => match code.pool.get(index)? {
                Constant::String(string) => Some(self.snapshot.intern(string)),
                Constant::Class(name) => {
                    let class = self.universe.loaded(name)?;
                    Some(self.snapshot.mirror(self.universe, class))
                }
                _ => None,
            },
            Instruction::Field(FieldOp::GetStatic, index) => {
                let named = code.pool.field(index)?;
                let class = self.universe.loaded(&named.class)?;
                let field = self.universe.declared_field(class, &named.name)?;
                let is_constant = self.universe[class].loader == Loader::Platform
                    && self.universe[field].is_final();
                let bits = self.snapshot.static_bits(field);
                Value::from_bits(self.universe[field].kind, bits).object().filter(|_| is_constant)
            }
            _ => None,
        };
        code.instructions().flatten().filter_map(constant).collect()
    }
}
