//! Writes the tables of `ibrik.vm.reflect.Catalog`: read-only arrays that Java decodes on demand.
//!
//! They are made once the world is closed, out of classes and strings alone, so that making them
//! reaches nothing new. [`describe`] gives the format of a class's description.

mod annotations;
mod describe;

use crate::BuildError;
use crate::dispatch::DispatchTables;
use crate::reach::Reach;
use crate::reach::reflection::Reflection;
use crate::snapshot::{Initialization, Snapshot};
use crate::well_known::WellKnown;
use ibrik_classfile::{JavaString, Kind};
use ibrik_compiler::backend::output::Symbol;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::{Shape, Universe};
use ibrik_runtime_core::{ClassId, FieldId, Map};

const CLASS: &str = "ibrik/vm/reflect/Catalog";
pub const TABLES: [&str; 7] =
    ["classes", "entries", "descriptions", "texts", "addresses", "leftOut", "broken"];

// The flags of an entry.
const INITIALIZABLE: u32 = 1;
const ALLOCATABLE: u32 = 2;
const PROXYABLE: u32 = 4;
const HAS_INITIALIZER: u32 = 8;
const FLAG_BITS: u32 = 4;

/// The array that the layout fills with the addresses of these symbols.
pub struct Addresses {
    pub array: ObjectRef,
    pub symbols: Vec<Symbol>,
}

pub fn tables(universe: &mut Universe) -> Result<Vec<FieldId>, BuildError> {
    let class = universe.load(CLASS).map_err(|error| BuildError::Library(error.to_string()))?;
    let find = |name| {
        let missing = || BuildError::Library(format!("{CLASS} has no {name}"));
        universe.declared_field(class, name).ok_or_else(missing)
    };
    TABLES.into_iter().map(find).collect()
}

/// Which of the tables will not be null.
pub fn filled_tables(reflection: &Reflection) -> [bool; TABLES.len()] {
    let any = !reflection.exposed.is_empty();
    [any, any, any, any, any, !reflection.left_out.is_empty(), !reflection.broken.is_empty()]
}

/// What the descriptions share.
struct Writer<'a> {
    universe: &'a Universe,
    reach: &'a Reach,
    dispatch: &'a DispatchTables,
    slots: Map<ClassId, u32>,
    texts: Vec<u8>,
    text_starts: Map<JavaString, u32>,
    /// The first place is kept for the array's own address.
    symbols: Vec<Symbol>,
    symbol_indices: Map<Symbol, u32>,
}

pub fn write(
    universe: &mut Universe,
    snapshot: &mut Snapshot,
    known: &WellKnown,
    reach: &Reach,
    dispatch: &DispatchTables,
) -> Result<Addresses, BuildError> {
    let fields = tables(universe)?;
    let reflection = &reach.reflection;
    let classes = hash_table(universe, &reflection.exposed);
    let slots = (0..).zip(&classes).filter_map(|(slot, &class)| Some((class?, slot))).collect();
    let (texts, text_starts, symbol_indices) = Default::default();
    let symbols = vec![Symbol::Own];
    let mut writer =
        Writer { universe, reach, dispatch, slots, texts, text_starts, symbols, symbol_indices };

    // No description starts at zero, and equal ones are shared.
    let (mut descriptions, mut starts) = (vec![0], Map::default());
    let mut entry = |class: ClassId| {
        let start = *starts.entry(writer.describe(class)).or_insert_with_key(|bytes: &Vec<u8>| {
            descriptions.extend_from_slice(bytes);
            (descriptions.len() - bytes.len()) as u32
        });
        start << FLAG_BITS | flags(universe, snapshot, reach, class)
    };
    let entries: Vec<u32> = classes.iter().map(|class| class.map_or(0, &mut entry)).collect();
    let Writer { texts, mut symbols, .. } = writer;

    let mirrors: Vec<_> = classes.iter().map(|class| reach.classes[(*class)?].mirror).collect();
    let broken = reflection.broken.iter().flat_map(|(name, error)| {
        [name.as_str(), error.class.name(), &error.message]
            .map(|text| JavaString::from(text.to_string()))
    });
    let broken: Vec<_> = broken.map(|text| Some(snapshot.intern(&text))).collect();
    let left_out: Vec<i32> = reflection.left_out.iter().copied().collect();
    let mut numbers =
        |kind: Kind, bytes: &[u8]| snapshot.new_table(known.arrays[kind as usize], kind, bytes);
    let addresses = numbers(Kind::Int, &vec![0; 4 * symbols.len()]);
    let [entries, left_out] = [bytemuck::cast_slice(&entries), bytemuck::cast_slice(&left_out)]
        .map(|words| numbers(Kind::Int, words));
    let [descriptions, texts] = [descriptions, texts].map(|bytes| numbers(Kind::Byte, &bytes));
    let classes = snapshot.new_reference_table(known.class_array, &mirrors);
    let broken = snapshot.new_reference_table(known.string_array, &broken);

    let arrays = [classes, entries, descriptions, texts, addresses, left_out, broken];
    for ((field, array), _) in
        fields.into_iter().zip(arrays).zip(filled_tables(reflection)).filter(|it| it.1)
    {
        snapshot.set_static(field, array.address().0.into());
    }
    symbols[0] = Symbol::Object(addresses);
    Ok(Addresses { array: addresses, symbols })
}

/// Open-addressed by the hash code of the name, and at most two thirds full.
fn hash_table(universe: &Universe, classes: &[ClassId]) -> Vec<Option<ClassId>> {
    let mut slots = vec![None; (classes.len() * 3 / 2 + 1).next_power_of_two()];
    let mask = slots.len() - 1;
    for &class in classes {
        let mut slot = JavaString::from(universe[class].binary_name()).hash_code() as usize & mask;
        while slots[slot].is_some() {
            slot = (slot + 1) & mask;
        }
        slots[slot] = Some(class);
    }
    slots
}

fn flags(universe: &Universe, snapshot: &Snapshot, reach: &Reach, class: ClassId) -> u32 {
    let flag = |flag: u32, holds: bool| if holds { flag } else { 0 };
    flag(INITIALIZABLE, is_initializable(universe, snapshot, reach, class))
        | flag(ALLOCATABLE, reach.classes[class].allocated)
        | flag(PROXYABLE, reach.reflection.classes[class].is_proxyable)
        | flag(HAS_INITIALIZER, universe[class].initializer().is_some())
}

/// Whether the image has what it takes to initialize the class, or the class needs nothing.
fn is_initializable(
    universe: &Universe,
    snapshot: &Snapshot,
    reach: &Reach,
    class: ClassId,
) -> bool {
    let is_done = |class: ClassId| snapshot.initialization(class) == Some(&Initialization::Done);
    let needs_nothing = |class: ClassId| is_done(class) || universe[class].initializer().is_none();
    let mut with_prerequisites = (universe.ancestry(class))
        .flat_map(|it| universe.initialization_prerequisites(it))
        .chain([class]);
    reach.classes[class].initialization_known
        || matches!(universe[class].shape, Shape::Primitive(_))
        || with_prerequisites.all(needs_nothing)
            && !reach.reflection.broken.contains_key(&universe[class].binary_name())
}

impl Writer<'_> {
    /// Where the text starts: it is a section of numbers, one for each UTF-16 unit.
    fn text(&mut self, text: impl Into<JavaString>) -> u32 {
        *self.text_starts.entry(text.into()).or_insert_with_key(|text| {
            let (start, mut units) = (self.texts.len() as u32, Vec::new());
            text.units().for_each(|unit| push_number(&mut units, unit.into()));
            push_section(&mut self.texts, &units);
            start
        })
    }

    /// Its index in the table of addresses.
    fn address(&mut self, symbol: Symbol) -> u32 {
        *self.symbol_indices.entry(symbol).or_insert_with(|| {
            self.symbols.push(symbol);
            self.symbols.len() as u32 - 1
        })
    }
}

/// Seven bits in each byte, the lowest first. All bytes but the last have their top bit set.
fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn push_section(bytes: &mut Vec<u8>, contents: &[u8]) {
    push_number(bytes, contents.len() as u32);
    bytes.extend_from_slice(contents);
}
