//! The board's linker: a [`Universe`], and the records that running code needs of its classes.
//!
//! It runs under a lock of its own, is no safepoint, and never calls Java. What it needs of Java
//! comes back as a [`Stop`]. `ibrik.vm.Linker` does that, and makes its [`requests`] again.
//!
//! Every block of memory belongs to one loader, and is freed with it.

mod entries;
mod invokers;
mod precompiled;
mod records;
mod redefine;
pub mod requests;
mod sites;
mod tables;

pub use {redefine::Succession, sites::Linked, tables::Dispatch};

use crate::catalog::{Catalog, ClassEntry, MemberEntry};
use crate::code::{Cell, PRECOMPILED, Patience};
use crate::translate::{self, Names};
use alloc::{boxed::Box, format, string::String, vec::Vec};
use bytemuck::Pod;
use core::mem::offset_of;
use entries::Entries;
use ibrik_classfile::{ClassFile, JavaString, descriptor};
use ibrik_image::class::ClassRecord;
use ibrik_image::object::REFERENCE_BYTES;
use ibrik_image::{Address, Arena, Span};
use ibrik_runtime_core::link::{ErrorClass, LinkError, Loader, Universe};
use ibrik_runtime_core::runtime::OutOfMemory;
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId, Set};

/// What no operation may find less of in the kernel's heap: Rust's allocations cannot fail softly.
const SPARE_BYTES: u64 = 1 << 20;

/// The board's memory, as the linker sees it.
pub trait Space {
    /// A block of the kernel's heap, aligned to 8.
    fn allocate(&mut self, bytes: u32) -> Result<Span, OutOfMemory>;
    fn free(&mut self, block: Span);
    fn used_bytes(&self) -> u64;
    fn free_bytes(&self) -> u64;

    fn bytes(&self, span: Span) -> &[u8];
    /// For memory that no other core can see yet.
    fn write(&mut self, at: Address, bytes: &[u8]);
    /// Stores a word whole, once other cores can see all earlier stores.
    fn publish(&mut self, at: Address, word: u32);

    /// See [`ibrik_runtime_core::heap::Loaders::add`].
    fn add_roots(&mut self, loader: Address, words: Span) -> Result<(), OutOfMemory>;

    /// Fills a part of the code space with the entries of the cells from `cells` on.
    fn write_entries(&mut self, entries: Span, cells: Address);

    /// For `--trace load`.
    fn report(&mut self, class: &str, is_loaded: bool);
}

impl dyn Space + '_ {
    pub fn read<T: Pod>(&self, at: Address) -> T {
        bytemuck::pod_read_unaligned(self.bytes(Span::new(at, size_of::<T>() as u32)))
    }
}

/// Why an operation has not finished. A class is the address of its record.
pub enum Stop {
    Failed(LinkError),
    OutOfMemory,
    NeedsMirror(Address),
    NeedsArrayClass {
        array: ClassId,
        /// A record, or the letter of a primitive type.
        component: u32,
    },
    NeedsString {
        word: Address,
        text: JavaString,
    },
    /// Classes may have died, and their memory is needed.
    NeedsCollection,
}

impl From<LinkError> for Stop {
    fn from(error: LinkError) -> Stop {
        Stop::Failed(error)
    }
}

impl From<OutOfMemory> for Stop {
    fn from(_: OutOfMemory) -> Stop {
        Stop::OutOfMemory
    }
}

pub type Outcome<T> = Result<T, Stop>;

/// What belongs to a custom loader. Its [`Loader`] has the address of the word that holds it.
#[derive(Default)]
struct Property {
    blocks: Vec<Span>,
    entries: Vec<Address>,
    /// The loaders that it keeps alive, having taken classes from them.
    lenders: Set<Loader>,
    /// Class files that wait for their supertypes, by token.
    parsed: Map<u32, ClassFile>,
    /// The token that each class was defined from. No class file has zero.
    tokens: Map<ClassId, u32>,
    is_redefinable: bool,
    /// That of its app image.
    code_section: Option<Address>,
}

/// A class of a custom loader that has its record.
pub struct LoadedClass {
    pub record: Address,
    pub is_instantiable: bool,
    /// The words of its vtable and its IMT that lead to loaded methods.
    pub table_words: Vec<Address>,
    /// By field; null for an instance field.
    statics: Vec<Address>,
    /// By method.
    entries: Vec<Address>,
    /// The newest entry of each method that has been redefined or added.
    later_entries: Map<MethodId, Address>,
    /// For each slot, a method that calls through it resolve to.
    vtable: Vec<Option<MethodId>>,
    interface_id: u32,
    /// Generated entries for reflection, by method and by whether they bypass dispatch.
    invokers: Map<(MethodId, bool), MethodId>,
}

pub struct Linker {
    pub universe: Universe,
    pub catalog: Catalog,
    /// The classes that can have instances, and that compiled code has not been made ready for.
    pub newcomers: Vec<ClassId>,
    /// The methods that have been redefined, and whose callers have not been moved on.
    pub successions: Vec<Succession>,
    patience: Patience,
    loaders: Map<Loader, Property>,
    classes: Map<ClassId, LoadedClass>,
    by_record: Map<Address, ClassId>,
    /// Java makes the records of array classes.
    arrays: Map<ClassId, Address>,
    entries: Entries,
    /// The cells that stand in a table for a method whose selection fails.
    failing: Map<Address, LinkError>,
    free_interface_ids: Vec<u32>,
    last_interface_id: u32,
    last_token: u32,
    /// How much of the kernel's heap may be used before dead loaders are looked for.
    next_collection: u64,
    reply: Vec<u32>,
}

impl Linker {
    /// `entries` is code space, `cells` is as much memory, and `adapter` leads to the interpreter.
    pub fn new(
        catalog: Catalog,
        entries: Span,
        cells: Address,
        adapter: Address,
        patience: Patience,
    ) -> Linker {
        Linker {
            universe: Universe::new(Box::new(catalog)).expect("the catalog has Object"),
            catalog,
            newcomers: Vec::new(),
            successions: Vec::new(),
            patience,
            loaders: Map::default(),
            classes: Map::default(),
            by_record: Map::default(),
            arrays: Map::default(),
            entries: Entries::new(entries, cells, adapter),
            failing: Map::default(),
            free_interface_ids: Vec::new(),
            last_interface_id: catalog.header.last_interface_id,
            last_token: 0,
            next_collection: 0,
            reply: Vec::new(),
        }
    }

    /// Gives a cell its body, if it has none yet.
    pub fn translate(&mut self, space: &mut dyn Space, cell: Address) -> Outcome<Address> {
        let Cell { body, method, class: record, .. } = space.read(cell);
        if !body.is_null() {
            return Ok(body);
        }
        if let Some(error) = self.failing.get(&cell) {
            return Err(error.clone().into());
        }
        let (universe, id) = (&self.universe, MethodId(method));
        let (method, class) = (&universe[id], &universe[universe[id].class]);
        universe.check_body(id)?;
        let is_verified = universe.is_prepared(method.class) || class.host.is_some();
        let Some(code) = method.code.as_deref().filter(|_| is_verified) else {
            return Err(ErrorClass::Verify
                .with(format!("{} is not linked", class.binary_name()))
                .into());
        };
        require_room(space, translate::cost(code))?;

        let (names, translation) =
            (Names::of(universe, space, id, record), translate::translate(method, code));
        let property = self.loaders.get_mut(&class.loader).expect("a class has its loader");
        let calls = property.code_section.map_or(self.patience.calls, |_| PRECOMPILED);
        let patience = Patience { calls, ..self.patience };
        let written =
            property.place(space, |arena| translation.write(arena, &names, cell, patience))?;
        add_roots(space, class.loader, written.literals)?;
        space.publish(cell.field(offset_of!(Cell, body)), written.body.0);
        Ok(written.body)
    }

    /// Frees all that belongs to these loaders, which a collection has found dead. Gives the
    /// records of their classes: nothing may go on pointing to those, or to their methods.
    pub fn unload(&mut self, space: &mut dyn Space, dead: &[Address]) -> Set<Address> {
        let dead: Set<Loader> = dead.iter().map(|word| Loader::Custom(word.0)).collect();
        let mut records = Set::default();
        let is_dead = |class: &ClassId| dead.contains(&self.universe[*class].loader);
        self.arrays.retain(|array, _| !is_dead(array));
        for (id, class) in self.classes.extract_if(|class, _| is_dead(class)) {
            space.report(&self.universe[id].binary_name(), false);
            self.by_record.remove(&class.record);
            self.free_interface_ids.extend(Some(class.interface_id).filter(|&id| id != 0));
            records.insert(class.record);
        }
        for (_, property) in self.loaders.extract_if(|loader, _| dead.contains(loader)) {
            for entry in property.entries {
                self.failing.remove(&self.entries.cell(entry));
                self.entries.free(space, entry);
            }
            property.blocks.into_iter().for_each(|block| space.free(block));
        }
        self.universe.unload(&dead);
        self.loaders.shrink_to_fit();
        self.classes.shrink_to_fit();
        self.by_record.shrink_to_fit();
        records
    }

    /// Gives a custom loader a block with what `write` makes. That runs twice: first to be measured.
    pub fn place<T>(
        &mut self,
        space: &mut dyn Space,
        loader: Loader,
        write: impl Fn(&mut Arena) -> T,
    ) -> Result<T, OutOfMemory> {
        self.property(loader).place(space, write)
    }

    fn property(&mut self, loader: Loader) -> &mut Property {
        self.loaders.get_mut(&loader).expect("a loader that is in use is alive")
    }

    fn new_loader(&mut self, space: &mut dyn Space, object: Address) -> Outcome<Address> {
        let mut property = Property::default();
        let word = property.place(space, |arena| arena.push(object))?;
        space.add_roots(word, Span::new(word, REFERENCE_BYTES))?;
        self.loaders.insert(Loader::Custom(word.0), property);
        Ok(word)
    }

    /// JVMS 5.3.2, once `loader` has answered with `class`.
    fn initiate(&mut self, space: &mut dyn Space, loader: Loader, class: ClassId) -> Outcome<()> {
        let lender = self.universe[class].loader;
        if let Loader::Custom(word) = lender
            && lender != loader
            && !self.property(loader).lenders.contains(&lender)
        {
            let object: Address = space.read(Address(word));
            let copy = self.place(space, loader, |arena| arena.push(object))?;
            add_roots(space, loader, Span::new(copy, REFERENCE_BYTES))?;
            self.property(loader).lenders.insert(lender);
        }
        Ok(self.universe.initiate(loader, class)?)
    }

    /// The class, which is no array's, that has this record.
    pub fn class_at(&mut self, space: &dyn Space, record: Address) -> Outcome<ClassId> {
        if let Some(&class) = self.by_record.get(&record) {
            return Ok(class);
        }
        let text = space.read::<ClassRecord>(record).name;
        let bytes = space.bytes(Span::new(text + 2, space.read::<u16>(text).into()));
        let name = String::from_utf8_lossy(bytes).replace('.', "/");
        match self.catalog.class(&name) {
            Some(entry) if entry.record == record => Ok(self.universe.load(&name)?),
            _ => Err(ErrorClass::NoClassDefFound.with(format!("{name} has no class file")).into()),
        }
    }

    /// The class of a custom loader, and no array's, that has this record.
    pub fn loaded_at(&self, record: Address) -> Option<ClassId> {
        self.by_record.get(&record).copied()
    }

    /// It has its record.
    pub fn loaded_class(&self, class: ClassId) -> &LoadedClass {
        &self.classes[&class]
    }

    pub fn instantiable_classes(&self) -> impl Iterator<Item = &LoadedClass> {
        self.classes.values().filter(|class| class.is_instantiable)
    }

    /// The record of any class, if it has been made.
    pub fn known_record(&self, class: ClassId) -> Option<Address> {
        let known = self.classes.get(&class).map(|class| class.record);
        known.or(self.arrays.get(&class).copied()).or_else(|| Some(self.built_in(class)?.record))
    }

    /// Whether `class` is sure to live as long as the custom `loader`.
    pub fn keeps_alive(&self, loader: Loader, class: ClassId) -> bool {
        let owner = self.universe[class].loader;
        owner == loader || !owner.is_custom() || self.loaders[&loader].lenders.contains(&owner)
    }

    /// `None` for a class of a custom loader, an array or a primitive.
    pub fn built_in(&self, class: ClassId) -> Option<&'static ClassEntry> {
        let class = &self.universe[class];
        (!class.loader.is_custom()).then(|| self.catalog.class(&class.name)).flatten()
    }

    /// Where a method is called. `None` if it is the image's, and not exposed.
    pub fn code_of(&self, method: MethodId) -> Option<Address> {
        let (class, index) = (self.universe[method].class, || self.universe.method_index(method));
        if let Some(class) = self.built_in(class) {
            return self.catalog.list::<MemberEntry>(class.methods)[index()].place.non_null();
        }
        let class = self.classes.get(&class)?;
        Some(*class.later_entries.get(&method).unwrap_or_else(|| &class.entries[index()]))
    }

    /// A static's address or a field's offset. `None` if it is the image's, and not exposed.
    pub fn place_of(&self, field: FieldId) -> Option<Address> {
        let (declared, index) = (&self.universe[field], self.universe.field_index(field));
        match self.built_in(declared.class) {
            Some(class) => self.catalog.list::<MemberEntry>(class.fields)[index].place.non_null(),
            None if declared.is_static() => Some(self.classes.get(&declared.class)?.statics[index]),
            None => Some(Address(declared.offset)),
        }
    }
}

impl Property {
    fn place<T>(
        &mut self,
        space: &mut dyn Space,
        write: impl Fn(&mut Arena) -> T,
    ) -> Result<T, OutOfMemory> {
        let mut draft = Arena::new(Address(8));
        write(&mut draft);
        let block = space.allocate(draft.span().bytes)?;
        self.blocks.push(block);
        let mut arena = Arena::new(block.start);
        let result = write(&mut arena);
        space.write(block.start, &arena.into_bytes());
        Ok(result)
    }
}

/// Makes words that belong to a custom loader roots for as long as it lives.
pub fn add_roots(space: &mut dyn Space, loader: Loader, words: Span) -> Result<(), OutOfMemory> {
    match loader {
        Loader::Custom(word) if words.bytes != 0 => space.add_roots(Address(word), words),
        _ => Ok(()),
    }
}

fn require_room(space: &dyn Space, bytes: u64) -> Result<(), OutOfMemory> {
    if space.free_bytes() >= bytes + SPARE_BYTES { Ok(()) } else { Err(OutOfMemory) }
}

/// See [`ibrik_image::class::text`].
pub(crate) fn push_text(arena: &mut Arena, text: &str) -> Address {
    let kept = &text[..text.floor_char_boundary(u16::MAX.into())];
    let address = arena.push(kept.len() as u16);
    arena.push_slice(kept.as_bytes());
    address
}

/// The rest of a sentence about a class of the JDK, or a member of one, that was not kept.
fn left_out(class: &str) -> String {
    let package = descriptor::binary_name(descriptor::package(class));
    format!("is not open to loaded code in this firmware; add {package} to --open-packages")
}
