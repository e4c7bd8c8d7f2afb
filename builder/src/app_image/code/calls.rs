//! An app's call graph, and what it suggests in place of the counts that an interpreter would have.

use super::live::Live;
use super::load::{App, supertypes};
use crate::heat;
use crate::reach::Site;
use ibrik_classfile::Instruction;
use ibrik_image::class::InitRecord;
use ibrik_image::{Address, Memory};
use ibrik_jit::Forecast;
use ibrik_open_world::code::{self, Call, Link, state};
use ibrik_runtime_core::link::{self, CallLink};
use ibrik_runtime_core::{ClassId, Map, MethodId, Set};
use std::collections::BTreeSet;
use std::mem::offset_of;

/// The library calls most of what overrides its methods from a loop: comparators, hashes, lambdas.
const CALLBACK_HEAT: i32 = heat::APPLICATION_LOOP;

#[derive(Default)]
pub struct Calls {
    /// The app's methods that each call can run.
    targets: Map<Site, Vec<MethodId>>,
    pub uses: Map<MethodId, Uses>,
    /// The app's methods that override one of the firmware's.
    pub callbacks: Set<MethodId>,
    /// The app's methods that can reach an instruction which fails to link.
    pub doomed: Set<MethodId>,
}

/// What one method does. The methods are the app's.
#[derive(Default)]
pub struct Uses {
    /// Initializers among them.
    pub direct: Vec<MethodId>,
    pub dispatched: Set<MethodId>,
    pub made: Vec<ClassId>,
    /// The dispatched calls that name a class of the firmware.
    open: Vec<(Address, ClassId)>,
}

impl Calls {
    pub fn of(app: &mut App) -> Calls {
        let mut calls = Calls { callbacks: callbacks(app), ..Calls::default() };
        let mut selections = Map::<(MethodId, ClassId), Vec<MethodId>>::default();
        let (mut callers, mut failing) = (Map::<MethodId, Vec<MethodId>>::default(), Vec::new());
        for method in Vec::from_iter(app.methods()) {
            let mut uses = Uses::default();
            for (address, link) in app.links(method) {
                if link.state == state::UNLINKED {
                    failing.push(method);
                    continue;
                }
                let site = Site { method, pc: link.operand };
                let init = link.init.non_null().map(|it| app.ram.get::<InitRecord>(it));
                uses.direct.extend(init.and_then(|it| method_at(app, it.initializer)));
                let targets = match uses.operand(app, site) {
                    Some(call) if link.state >= state::VTABLE => {
                        uses.open
                            .extend(app.linker.built_in(call.named).map(|_| (address, call.named)));
                        let known = selections.entry((call.method, call.named));
                        let targets = known.or_insert_with(|| selected(app, call));
                        uses.dispatched.extend(&*targets);
                        targets.clone()
                    }
                    Some(_) => {
                        let target = method_at(app, link.target);
                        uses.direct.extend(target);
                        Vec::from_iter(target)
                    }
                    None => continue,
                };
                calls.targets.insert(site, targets);
            }
            for &callee in uses.direct.iter().chain(&uses.dispatched) {
                callers.entry(callee).or_default().push(method);
            }
            calls.uses.insert(method, uses);
        }
        while let Some(method) = failing.pop() {
            if calls.doomed.insert(method) {
                failing.extend(callers.remove(&method).unwrap_or_default());
            }
        }
        calls
    }

    pub fn foresee(&self, app: &mut App, live: &Live, forecast: &mut Forecast) {
        let targets_of = |site| {
            let all = self.targets.get(&site).into_iter().flatten().copied();
            Vec::from_iter(all.filter(|it| live.contains(it)))
        };
        let start = |&it| (if self.callbacks.contains(&it) { CALLBACK_HEAT } else { 0 }, it);
        let is_hot =
            heat::spread(&app.linker.universe, live.iter().map(start).collect(), targets_of);
        forecast.hot.extend(live.iter().filter(|&&it| is_hot[it]).map(|&it| app.entry(it)));

        let mut counts = Map::<MethodId, u32>::default();
        let sites = self.targets.iter().filter(|(site, _)| live.contains(&site.method));
        let called = sites.flat_map(|(_, targets)| targets).chain(&self.callbacks);
        called.for_each(|&method| *counts.entry(method).or_default() += 1);
        let once = counts.into_iter().filter(|&(_, count)| count == 1);
        forecast.called_once.extend(once.map(|(method, _)| app.entry(method)));
        guess_receivers(app, &Vec::from_iter(live.iter().filter_map(|it| self.uses.get(it))));
    }
}

impl Uses {
    /// Gives the link of a call, and notes the class of a `new`.
    fn operand(&mut self, app: &mut App, Site { method, pc }: Site) -> Option<CallLink> {
        let universe = &mut app.linker.universe;
        let code = universe[method].code.clone().filter(|_| pc < code::CATCH)?;
        match code.decode(pc).ok()?.0 {
            Instruction::Ldc(_) | Instruction::Field(..) => None,
            instruction => match (universe.link(method, pc).ok()?, instruction) {
                (link::Link::Call(call), _) => Some(call),
                (link::Link::Class(class), Instruction::New(_)) => {
                    self.made.push(class);
                    None
                }
                _ => None,
            },
        }
    }
}

/// A call that names a class of the library probably meets those that the app makes itself.
fn guess_receivers(app: &mut App, methods: &[&Uses]) {
    let made = BTreeSet::from_iter(methods.iter().flat_map(|it| &it.made).copied());
    let mut guesses = Map::<ClassId, [Address; 2]>::default();
    for &(site, named) in methods.iter().flat_map(|it| &it.open) {
        let guess = *guesses.entry(named).or_insert_with(|| {
            let fitting = made.iter().filter(|&&it| app.linker.universe.is_subtype(it, named));
            match Vec::from_iter(fitting.filter_map(|&it| app.linker.known_record(it)))[..] {
                [only] => [only, Address::NULL],
                [first, second] => [first, second],
                _ => [Address::NULL; 2],
            }
        });
        let call = site + code::Site::BYTES + Link::BYTES;
        app.ram.heap().write(call.field(offset_of!(Call, receivers)), guess);
    }
}

fn method_at(app: &App, entry: Address) -> Option<MethodId> {
    app.cell(entry).map(|cell| MethodId(cell.method)).filter(|&it| app.has(it))
}

fn selected(app: &App, call: CallLink) -> Vec<MethodId> {
    let universe = &app.linker.universe;
    let classes = app.classes.iter().map(|it| it.id);
    let receivers = classes.filter(|&it| universe.is_subtype(it, call.named));
    let receivers = receivers.filter(|&it| app.linker.loaded_class(it).is_instantiable);
    let methods = receivers.filter_map(|it| universe.select(call, it).ok());
    Vec::from_iter(BTreeSet::from_iter(methods.filter(|&it| app.has(it))))
}

fn callbacks(app: &App) -> Set<MethodId> {
    let (universe, mut found) = (&app.linker.universe, Set::default());
    for class in app.classes.iter().map(|it| it.id) {
        let built_in = supertypes(universe, class).filter(|&it| !universe[it].loader.is_custom());
        let inherited =
            built_in.flat_map(|it| universe[it].methods()).filter(|&it| universe[it].is_virtual());
        let signatures = Set::from_iter(inherited.map(|it| universe[it].signature));
        let overrides = |&it: &MethodId| {
            universe[it].is_virtual() && signatures.contains(&universe[it].signature)
        };
        found.extend(universe[class].methods().filter(overrides));
    }
    found
}
