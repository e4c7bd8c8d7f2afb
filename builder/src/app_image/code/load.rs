//! Loads an app into the model of the board, and links every instruction that can be linked.
//!
//! It makes the linker's requests and does its errands, as `ibrik.vm.Linker` does on a real board.

use super::board::{Board, Ram};
use super::live::{self, Live};
use crate::BuildError;
use crate::app_image::Classes;
use crate::reach::Site;
use bytemuck::Contiguous;
use ibrik_classfile::{ClassFlags, Kind, descriptor};
use ibrik_image::class::{ClassRecord, ClassTraits, DISPLAY_MINIMUM, text};
use ibrik_image::{Address, Memory};
use ibrik_jit::sites;
use ibrik_open_world::code::{self, CATCH, Cell, state};
use ibrik_open_world::linker::Linker;
use ibrik_open_world::linker::requests::{Request, Status};
use ibrik_runtime_core::link::{ErrorClass, LinkError, Universe};
use ibrik_runtime_core::{ClassId, Map, MethodId, Set};
use std::collections::BTreeMap;
use std::mem::offset_of;

type Outcome<T> = Result<T, LinkError>;

pub struct App<'a> {
    pub board: &'a Board,
    pub linker: Linker,
    pub ram: Ram<'static>,
    /// Every class with a record that the firmware lacks, arrays aside. Each comes after its origin.
    pub classes: Vec<Loaded>,
    /// The records of the array classes that the firmware lacks, by their components'.
    pub arrays: BTreeMap<Address, Address>,
    pub files: &'a Classes,
    /// The loader's word.
    loader: u32,
    /// What the loader has answered. A class that waits for its supertypes is circular meanwhile.
    answers: Map<String, Outcome<Address>>,
    /// What fails to link: classes by their internal names, and instructions.
    bad_classes: Vec<(String, LinkError)>,
    bad_sites: Vec<(Site, LinkError)>,
}

pub struct Loaded {
    pub id: ClassId,
    pub record: Address,
    /// The instruction that a generated class stands for.
    pub origin: Option<Site>,
}

impl<'a> App<'a> {
    pub fn load(board: &'a Board, files: &'a Classes) -> Result<App<'a>, BuildError> {
        let ((linker, ram), (classes, arrays, answers, bad_classes, bad_sites)) =
            (board.boot(), Default::default());
        let mut app = App {
            board,
            linker,
            ram,
            classes,
            arrays,
            files,
            loader: 0,
            answers,
            bad_classes,
            bad_sites,
        };
        app.loader = app.ask(Request::NewLoader, [0; 3]).expect("the heap is empty")[0];
        for name in files.keys() {
            let outcome = app.resolve(name).and_then(|it| app.ask(Request::Prepare, [it.0, 0, 0]));
            match outcome {
                Err(error)
                    if matches!(error.class, ErrorClass::ClassFormat | ErrorClass::Verify) =>
                {
                    return Err(BuildError::BadClass {
                        name: descriptor::binary_name(name),
                        cause: error.to_string(),
                    });
                }
                Err(error) => app.bad_classes.push((name.clone(), error)),
                Ok(_) => {}
            }
        }
        let mut next = 0;
        while let Some(&Loaded { id, .. }) = app.classes.get(next) {
            app.linker.universe[id].methods().for_each(|method| app.link_method(method));
            next += 1;
        }
        Ok(app)
    }

    /// Which of several `main` methods runs is for the board to say.
    pub fn check_main(&mut self, name: &str) -> Result<(), BuildError> {
        let refuse = |cause| BuildError::BadClass { name: descriptor::binary_name(name), cause };
        let record = self.resolve(name).map_err(|error| refuse(error.to_string()))?;
        let (class, universe) = (self.linker.loaded_at(record), &self.linker.universe);
        let mut types = class.into_iter().flat_map(|class| supertypes(universe, class));
        if types.any(|it| universe[it].methods().any(|it| &*universe[it].name == "main")) {
            return Ok(());
        }
        Err(BuildError::App(format!(
            "the class {} has no main method\n  help: name the class that starts the app",
            descriptor::binary_name(name)
        )))
    }

    /// Those that can run.
    pub fn methods(&self) -> impl Iterator<Item = MethodId> {
        let all = self.classes.iter().flat_map(|class| self.linker.universe[class.id].methods());
        all.filter(|&method| self.body(method).is_some())
    }

    /// Only its own loader can extend a class that is not public, and `ibrik.vm.Neighbors` lets that
    /// define no such class beyond those of the image.
    pub fn leaves(&self) -> Set<Address> {
        let universe = &self.linker.universe;
        let extended =
            Set::from_iter(self.classes.iter().filter_map(|it| universe[it.id].superclass));
        let is_leaf = |&&Loaded { id, .. }: &&Loaded| {
            self.linker.loaded_class(id).is_instantiable
                && !universe[id].file.flags.contains(ClassFlags::PUBLIC)
                && !extended.contains(&id)
        };
        self.classes.iter().filter(is_leaf).map(|it| it.record).collect()
    }

    pub fn has(&self, method: MethodId) -> bool {
        let universe = &self.linker.universe;
        universe[universe[method].class].loader.is_custom()
    }

    pub fn entry(&self, method: MethodId) -> Address {
        self.linker.code_of(method).expect("its class has a record")
    }

    /// `None` unless it is the entry of a loaded method.
    pub fn cell(&self, entry: Address) -> Option<Cell> {
        let context = self.board.firmware.interpreter;
        context.entries.contains(entry).then(|| self.ram.get(context.cell_of(entry)))
    }

    pub fn body(&self, method: MethodId) -> Option<Address> {
        self.cell(self.entry(method))?.body.non_null()
    }

    /// The addresses of a method's sites, with what they have been linked to.
    pub fn links(&self, method: MethodId) -> Vec<(Address, code::Link)> {
        let sites =
            self.body(method).into_iter().flat_map(|it| sites::of_body(self.ram.part(it), it));
        sites.map(|(_, site)| (site, self.ram.get(site + code::Site::BYTES))).collect()
    }

    pub fn record(&self, class: Address) -> ClassRecord {
        self.ram.get(class)
    }

    /// What `Class.getName` gives.
    pub fn name(&self, class: Address) -> String {
        let name = self.record(class).name;
        String::from_utf8_lossy(text(self.ram.part(name), name)).into()
    }

    /// Each error once, with the first thing that it befalls.
    pub fn warnings(&self, live: &Live, main_class: &str) -> Vec<String> {
        let mut events = BTreeMap::new();
        for (name, error) in self.bad_classes.iter().filter(|it| live::is_own(&it.0, main_class)) {
            events
                .entry(error)
                .or_insert(format!("the class {} is used", descriptor::binary_name(name)));
        }
        for (site, error) in self.bad_sites.iter().filter(|it| live.contains(&it.0.method)) {
            events.entry(error).or_insert(format!("{} runs", site.display(&self.linker.universe)));
        }
        events.iter().map(|(error, event)| format!("if {event}, it throws {error}")).collect()
    }

    /// The record of the class that a descriptor means to the app, if it can have one.
    pub fn type_named(&mut self, type_name: &str) -> Option<Address> {
        match type_name.strip_prefix('[') {
            Some(letter) if letter.len() == 1 => Some(self.primitive_array(letter)),
            Some(component) => self.type_named(component).map(|it| self.array_of(it)),
            None => self.resolve(descriptor::class_name(type_name)?).ok(),
        }
    }

    fn link_method(&mut self, method: MethodId) {
        let cell = self.board.firmware.interpreter.cell_of(self.entry(method));
        if self.ask(Request::Translate, [cell.0, 0, 0]).is_err() {
            return;
        }
        // The compiler takes a declared class for proved only once the loader has supplied it.
        let declared = self.linker.universe[method].descriptor.clone();
        let types = descriptor::parameters(&declared).chain([descriptor::result(&declared)]);
        types.for_each(|it| _ = self.type_named(it));

        for (site, code::Link { operand, .. }) in self.links(method) {
            let instruction = Site { method, pc: if operand < CATCH { operand } else { 0 } };
            if let Err(error) = self.ask(Request::Link, [site.0, 0, 0]) {
                self.bad_sites.push((instruction, error));
            }
            let link: code::Link = self.ram.get(site + code::Site::BYTES);
            if let Some(Cell { class: record, .. }) = self.cell(link.target)
                && link.state != state::UNLINKED
                && let Some(id) = self.linker.loaded_at(record)
                && self.linker.universe[id].host.is_some()
                && !self.classes.iter().rev().any(|known| known.id == id)
            {
                self.classes.push(Loaded { id, record, origin: Some(instruction) });
            }
        }
    }

    /// What the app's loader does with an internal name. It asks its parent first.
    fn resolve(&mut self, name: &str) -> Outcome<Address> {
        if let Some(known) = self.answers.get(name) {
            return known.clone();
        }
        self.answers.insert(name.into(), Err(ErrorClass::ClassCircularity.with(name)));
        let answer = match (self.board.catalog.class(name), self.files.get(name)) {
            (Some(class), _) => {
                self.ask(Request::Initiate, [self.loader, class.record.0, 0]).map(|_| class.record)
            }
            (None, Some(file)) => self.define(name, file),
            (None, None) => self.find(0, name),
        };
        self.answers.insert(name.into(), answer.clone());
        answer
    }

    fn find(&mut self, loader: u32, name: &str) -> Outcome<Address> {
        let data = self.byte_array(name.as_bytes());
        let reply = self.ask(Request::Find, [loader, 0, data])?;
        let absent = || format!("{name} {}", text_in(&reply[1..]));
        Address(reply[0])
            .non_null()
            .ok_or_else(|| ErrorClass::NoClassDefFound.with(absent().trim_end()))
    }

    fn define(&mut self, name: &str, file: &[u8]) -> Outcome<Address> {
        let (data, has_collected) = (self.byte_array(file), 1);
        let parsed = self.ask(Request::Parse, [self.loader, has_collected, data])?;
        let own_name = text_in(&parsed[1..]);
        if own_name != name {
            return Err(
                ErrorClass::NoClassDefFound.with(format!("{name} (wrong name: {own_name})"))
            );
        }
        if Universe::is_reserved(name) {
            return Err(
                ErrorClass::NoClassDefFound.with(format!("{name} (prohibited package name)"))
            );
        }
        self.ask(Request::Define, [self.loader, parsed[0], 0])?;
        let record = self.find(self.loader, name)?;
        let id = self.linker.loaded_at(record).expect("it has just been defined");
        self.classes.push(Loaded { id, record, origin: None });
        Ok(record)
    }

    fn byte_array(&mut self, bytes: &[u8]) -> u32 {
        let array = self.ram.object(self.primitive_array("B"), bytes.len() as u32);
        self.ram.heap().push_slice(bytes);
        array.0
    }

    /// Gives the reply's words after its status.
    fn ask(&mut self, request: Request, operands: [u32; 3]) -> Outcome<Vec<u32>> {
        loop {
            let reply = self.linker.serve(&mut self.ram, request, operands);
            let (status, words) = (Status::from_integer(reply[1]), reply[2..].to_vec());
            match status.expect("the linker knows its replies") {
                Status::Done => return Ok(words),
                Status::Failed => {
                    return Err(ErrorClass::ALL[words[0] as usize].with(text_in(&words[1..])));
                }
                Status::OutOfMemory | Status::NeedsCollection => {
                    return Err(ErrorClass::Linkage.with("the app is too large for any board"));
                }
                Status::NeedsClass => self.supply(words[1], &text_in(&words[2..]))?,
                Status::NeedsMirror => {
                    let mirror = self.instance_of("java/lang/Class");
                    self.ram
                        .heap()
                        .write(Address(words[0]).field(offset_of!(ClassRecord, mirror)), mirror);
                }
                Status::NeedsArrayClass => {
                    let array = match u8::try_from(words[1]) {
                        Ok(letter) => self.primitive_array(&char::from(letter).to_string()),
                        Err(_) => self.array_of(Address(words[1])),
                    };
                    self.ask(Request::SetArrayClass, [words[0], array.0, 0])?;
                }
                Status::NeedsString => {
                    let string = self.instance_of("java/lang/String");
                    self.ram.heap().write(Address(words[0]), string);
                }
            }
        }
    }

    /// A failure is the referrer's to remember, if there is one.
    fn supply(&mut self, referrer: u32, name: &str) -> Outcome<()> {
        match self.resolve(name) {
            Err(error) if referrer != u32::MAX => {
                self.linker.universe.fail_to_load(ClassId(referrer), name.into(), error);
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }

    fn instance_of(&mut self, name: &str) -> Address {
        self.ram.object(self.board.catalog.class(name).expect("every image has it").record, 0)
    }

    fn primitive_array(&self, letter: &str) -> Address {
        self.board.firmware.digest.arrays[Kind::of_descriptor(letter) as usize]
    }

    /// What `ibrik.vm.ArrayClasses` finds, or the part of what it makes that the compiler reads.
    fn array_of(&mut self, component: Address) -> Address {
        if let Some(known) =
            self.arrays.get(&component).copied().or_else(|| self.built_in_array(component))
        {
            return known;
        }
        let ClassRecord { depth, traits, .. } = self.record(component);
        let parent = match depth {
            0 | 1 => self.board.firmware.digest.arrays[Kind::Reference as usize],
            _ => self.array_of(self.ram.get(component - 4 * (depth - 1))),
        };
        let name = match self.name(component) {
            name if traits.contains(ClassTraits::ARRAY) => format!("[{name}"),
            name => format!("[L{name};"),
        };
        let record = ClassRecord {
            traits: traits & (ClassTraits::IN_DISPLAY | ClassTraits::LOADED)
                | ClassTraits::ARRAY
                | ClassTraits::REFERENCE_ARRAY,
            depth: depth + 1,
            component,
            mirror: self.instance_of("java/lang/Class"),
            name: self.ram.heap().push(name.len() as u16),
            ..self.record(parent)
        };
        self.ram.heap().push_slice(name.as_bytes());
        self.ram.heap().allocate(4 * record.depth.max(DISPLAY_MINIMUM), 4);
        let array = self.ram.heap().push(record);
        for level in 1..=record.depth {
            let ancestor =
                if level == record.depth { array } else { self.ram.get(parent - 4 * level) };
            self.ram.heap().write(array - 4 * level, ancestor);
        }
        self.arrays.insert(component, array);
        array
    }

    /// A mirror in the image points to that of its array class, if the image has one.
    fn built_in_array(&mut self, component: Address) -> Option<Address> {
        let mirror = Some(self.record(component).mirror).filter(|&it| self.ram.is_fixed(it))?;
        let universe = &mut self.linker.universe;
        let class = universe.load("java/lang/Class").expect("every image has it");
        let [array_type, record] = ["arrayType", "record"].map(|name| {
            universe[universe.declared_field(class, name).expect("the overlay adds it")].offset
        });
        let array = self.ram.get::<Address>(mirror.non_null()? + array_type).non_null()?;
        Some(self.ram.get(array + record))
    }
}

/// The class itself among them.
pub fn supertypes(universe: &Universe, class: ClassId) -> impl Iterator<Item = ClassId> {
    universe.ancestry(class).chain(universe[class].all_interfaces.iter().copied())
}

/// A text of a reply, which has a word for its length and one for each `char`.
fn text_in(words: &[u32]) -> String {
    let units = words[1..][..words[0] as usize].iter().map(|&unit| unit as u16);
    char::decode_utf16(units).map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
