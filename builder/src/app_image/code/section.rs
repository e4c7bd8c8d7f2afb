//! Writes the code section: each address of the model becomes a name that a real board can look up.

use super::load::{App, Loaded};
use ibrik_classfile::Instruction;
use ibrik_image::class::{InitRecord, init_state};
use ibrik_image::{Address, Arena, Memory};
use ibrik_jit::app::{self, Header, Name, Namer, Row, Stored, class_flags};
use ibrik_jit::{Blueprint, sites};
use ibrik_open_world::code::{self, state};
use ibrik_runtime_core::{Map, MethodId, Set};

pub fn write(app: &App, blueprints: &[(MethodId, Blueprint)]) -> Vec<u8> {
    // The board loads every class that is listed, so a draft finds out which ones the code names.
    let mut used = Section::new(app, |_| true, blueprints).used;
    for class in app.classes.iter().rev() {
        if let Some(site) = class.origin.filter(|_| used.contains(&class.record)) {
            used.insert(app.linker.loaded_class(app.linker.universe[site.method].class).record);
        }
    }
    Section::new(app, |record| used.contains(&record), blueprints).finish()
}

struct Section<'a> {
    app: &'a App<'a>,
    /// The number of each listed class by its record. They are the first of the names.
    classes: Map<Address, u32>,
    used: Set<Address>,
    /// What each other address of the model is, and each key of a loaded method.
    things: Map<Address, Thing>,
    keys: Map<u32, MethodId>,
    rows: Vec<Row>,
    numbers: Map<Name, u32>,
    methods: Vec<Stored>,
    blueprints: Vec<u8>,
}

/// Only what is used gets a name, so a method's number is not known beforehand.
#[derive(Clone, Copy)]
enum Thing {
    InitRecord(Address),
    Static(Address, u32),
    Entry(MethodId),
    Source(MethodId),
    Literal(MethodId, u32),
    Failure(MethodId, u32),
}

impl<'a> Section<'a> {
    fn new(
        app: &'a App<'a>,
        is_listed: impl Fn(Address) -> bool,
        blueprints: &[(MethodId, Blueprint)],
    ) -> Section<'a> {
        let records = app.classes.iter().map(|it| it.record).chain(app.arrays.values().copied());
        let classes: Map<Address, u32> = records.filter(|&it| is_listed(it)).zip(0..).collect();
        let rows = vec![Name::Known(Address::NULL).to_row(); classes.len()];
        let (used, things, keys, numbers, methods, encoded) = Default::default();
        let mut section = Section {
            app,
            classes,
            used,
            things,
            keys,
            rows,
            numbers,
            methods,
            blueprints: encoded,
        };
        app.classes.iter().for_each(|class| section.survey(class));
        blueprints.iter().for_each(|(method, blueprint)| section.add(*method, blueprint.clone()));
        section
    }

    fn survey(&mut self, &Loaded { id, record, .. }: &Loaded) {
        let (app, universe) = (self.app, &self.app.linker.universe);
        self.things.insert(app.record(record).init, Thing::InitRecord(record));
        for (index, field) in
            (0..).zip(universe[id].fields()).filter(|it| universe[it.1].is_static())
        {
            let place = app.linker.place_of(field).expect("its class has a record");
            self.things.insert(place, Thing::Static(record, index));
        }
        for method in universe[id].methods() {
            self.things.insert(app.entry(method), Thing::Entry(method));
            self.keys.insert(app.linker.key_of(method), method);
            let Some(body) = app.body(method) else { continue };
            self.things.insert(sites::source_of(app.ram.part(body), body), Thing::Source(method));
            let code = universe[method].code.as_ref().expect("it has a body");
            for (site, code::Link { state, target, operand, .. }) in app.links(method) {
                if state == state::UNLINKED {
                    self.things.insert(site, Thing::Failure(method, operand));
                } else if operand < code::CATCH
                    && matches!(code.decode(operand), Ok((Instruction::Ldc(_), _)))
                {
                    self.things.insert(target, Thing::Literal(method, operand));
                }
            }
        }
    }

    /// Only a call that can select no method has no name. Such code is left to the board.
    fn add(&mut self, method: MethodId, blueprint: Blueprint) {
        if let Some(bytes) = app::encode(blueprint, self) {
            let (class, index) = self.place_of(method);
            self.methods.push(Stored { class, index, blueprint: self.blueprints.len() as u32 });
            self.blueprints.extend(bytes);
        }
    }

    fn finish(mut self) -> Vec<u8> {
        let mut section = Arena::new(Address::NULL);
        section.push(Header::default());
        let rows = section.push_slice(&self.rows);
        let first = rows.end().0 + self.methods.len() as u32 * Stored::BYTES;
        self.methods.iter_mut().for_each(|it| it.blueprint += first);
        self.methods.sort_unstable();
        let methods = section.push_slice(&self.methods);
        section.push_slice(&self.blueprints);
        let class_list = section.push_slice(&self.class_list()).start.0;
        let header = Header { class_count: self.classes.len() as u32, class_list, rows, methods };
        section.write(Address::NULL, header);
        section.into_bytes()
    }

    fn class_list(&mut self) -> Vec<u8> {
        let (app, mut list) = (self.app, Vec::new());
        let named = |list: &mut Vec<u8>, record| {
            let name = app.name(record);
            list.extend((name.len() as u16).to_le_bytes().into_iter().chain(name.bytes()));
        };
        for &Loaded { id, record, origin } in &app.classes {
            if !self.classes.contains_key(&record) {
                continue;
            }
            let init: InitRecord = app.ram.get(app.record(record).init);
            let flags = [
                (origin.is_none() && app.linker.universe.is_prepared(id), class_flags::VERIFIED),
                (init.state == init_state::INITIALIZED, class_flags::INITIALIZED),
                (origin.is_some(), class_flags::GENERATED),
            ];
            list.push(flags.iter().filter(|it| it.0).map(|it| it.1).sum());
            match origin {
                Some(site) => {
                    let (class, index) = self.place_of(site.method);
                    list.extend(
                        [class, site.pc << 16 | index].map(u32::to_le_bytes).as_flattened(),
                    );
                }
                None => named(&mut list, record),
            }
        }
        for &array in app.arrays.values().filter(|&it| self.classes.contains_key(it)) {
            list.push(0);
            named(&mut list, array);
        }
        list
    }

    fn class(&mut self, record: Address) -> u32 {
        self.used.insert(record);
        self.classes[&record]
    }

    /// The number of its class, and its index there.
    fn place_of(&mut self, method: MethodId) -> (u32, u32) {
        let linker = &self.app.linker;
        let record = linker.loaded_class(linker.universe[method].class).record;
        (self.class(record), linker.universe.method_index(method) as u32)
    }

    fn number(&mut self, name: Name) -> u32 {
        *self.numbers.entry(name).or_insert_with(|| {
            self.rows.push(name.to_row());
            self.rows.len() as u32 - 1
        })
    }

    fn method(&mut self, method: MethodId) -> u32 {
        let (class, index) = self.place_of(method);
        self.number(Name::Entry { class, index })
    }
}

impl Namer for Section<'_> {
    fn is_fixed(&self, address: Address) -> bool {
        self.app.ram.is_fixed(address)
    }

    fn address(&mut self, address: Address) -> Option<u32> {
        let name = match self.things.get(&address).copied() {
            None if self.is_fixed(address) => Name::Known(address),
            None => return self.classes.contains_key(&address).then(|| self.class(address)),
            Some(Thing::InitRecord(class)) => Name::InitRecord { class: self.class(class) },
            Some(Thing::Static(class, index)) => Name::Static { class: self.class(class), index },
            Some(Thing::Entry(method)) => return Some(self.method(method)),
            Some(Thing::Source(method)) => Name::Source { method: self.method(method) },
            Some(Thing::Literal(method, pc)) => Name::Literal { method: self.method(method), pc },
            Some(Thing::Failure(method, operand)) => {
                Name::Failure { method: self.method(method), operand }
            }
        };
        Some(self.number(name))
    }

    fn key(&mut self, key: u32) -> Option<u32> {
        let name = match self.keys.get(&key) {
            Some(&method) => Name::Key { method: self.method(method) },
            None => Name::Known(Address(key)),
        };
        Some(self.number(name))
    }
}
