//! Instance fields that code looks up by name, for `Unsafe`, a `VarHandle` or a field updater.
//!
//! An initializer that runs at build time gets the offset at once. For the board, the lookups whose
//! arguments are constants go into a table of the overlay's `Classes`.

use super::{Snapshot, library_class, library_field};
use crate::BuildError;
use ibrik_classfile::Kind;
use ibrik_runtime_core::interpreter::{Value, element_offset};
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, FieldId};
use std::collections::BTreeSet;

pub(super) struct NamedFields {
    pub exposed: BTreeSet<FieldId>,
    /// Each with the class through which it is looked up.
    offered: BTreeSet<(ClassId, FieldId)>,
    // The statics that hold the table, with their classes.
    keys: (FieldId, ClassId),
    offsets: (FieldId, ClassId),
    declarers: (FieldId, ClassId),
    modifiers: (FieldId, ClassId),
    are_incomplete: FieldId,
    have_floating: FieldId,
}

impl NamedFields {
    pub fn new(universe: &mut Universe) -> Result<NamedFields, BuildError> {
        let classes = library_class(universe, "ibrik/vm/Classes")?;
        let details = library_class(universe, "ibrik/vm/NamedFields")?;
        let are_incomplete = library_field(universe, details, "areIncomplete")?;
        let have_floating = library_field(universe, details, "haveFloating")?;
        let mut table = |owner, name, class| {
            Ok::<_, BuildError>((
                library_field(universe, owner, name)?,
                library_class(universe, class)?,
            ))
        };
        Ok(NamedFields {
            exposed: BTreeSet::new(),
            offered: BTreeSet::new(),
            keys: table(classes, "fieldKeys", "[Ljava/lang/Object;")?,
            offsets: table(classes, "fieldOffsets", "[I")?,
            declarers: table(details, "declarers", "[Ljava/lang/Class;")?,
            modifiers: table(details, "modifiers", "[I")?,
            are_incomplete,
            have_floating,
        })
    }
}

impl Snapshot {
    /// The fields whose offset is given out. Code may read and write them without naming them.
    pub fn exposed_fields(&self) -> impl Iterator<Item = FieldId> + '_ {
        self.named_fields.exposed.iter().copied()
    }

    pub(super) fn expose_field(
        &mut self,
        universe: &Universe,
        holder: ClassId,
        name: &str,
    ) -> Option<FieldId> {
        let field = universe.instance_fields(holder).find(|&id| &*universe[id].name == name)?;
        self.named_fields.exposed.insert(field);
        Some(field)
    }

    /// The field that `holder` has of this name and, if one is given, type.
    pub(super) fn named_field(
        &mut self,
        universe: &mut Universe,
        holder: ClassId,
        name: &str,
        wanted: Option<ClassId>,
    ) -> Option<FieldId> {
        self.expose_field(universe, holder, name).filter(|&field| {
            let descriptor = universe[field].descriptor.clone();
            wanted.is_none_or(|wanted| universe.load_type(&descriptor) == Ok(wanted))
        })
    }

    /// Makes a lookup that misses the table go on by reflection. Says whether that is news.
    pub fn look_beyond_named_fields(&mut self) -> bool {
        self.statics.insert(self.named_fields.are_incomplete, true.into()).is_none()
    }

    /// Lets the board look the field up, if there is one. Says whether the snapshot has changed.
    pub fn offer_field(&mut self, universe: &mut Universe, holder: ClassId, name: &str) -> bool {
        let field = self.expose_field(universe, holder, name);
        if !field.is_some_and(|field| self.named_fields.offered.insert((holder, field))) {
            return false;
        }
        let NamedFields { keys, offsets, declarers, modifiers, ref offered, .. } =
            self.named_fields;
        let offered = offered.clone();
        let (mut key_table, mut declarer_table) = (Vec::new(), Vec::new());
        for &(holder, field) in &offered {
            let declared = universe.load_type(&universe[field].descriptor.clone()).ok();
            key_table.push(Some(self.mirror(universe, holder)));
            key_table.push(Some(self.intern(&universe[field].name.clone().into())));
            key_table.push(declared.map(|class| self.mirror(universe, class)));
            declarer_table.push(Some(self.mirror(universe, universe[field].class)));
        }
        for ((field, class), elements) in [(keys, key_table), (declarers, declarer_table)] {
            let table = self.new_reference_array(class, &elements);
            self.statics.insert(field, table.into());
        }
        let fields = || offered.iter().map(|&(_, field)| &universe[field]);
        let have_floating = fields().any(|it| matches!(it.kind, Kind::Float | Kind::Double));
        self.statics.insert(self.named_fields.have_floating, have_floating.into());
        self.store_numbers(offsets, fields().map(|it| it.offset as i32).collect());
        self.store_numbers(modifiers, fields().map(|it| it.flags.bits().into()).collect());
        true
    }

    fn store_numbers(&mut self, (field, class): (FieldId, ClassId), numbers: Vec<i32>) {
        let table = self.heap.new_array(class, Kind::Int, numbers.len() as u32);
        for (index, number) in (0..).zip(numbers) {
            self.heap.set(table, element_offset(Kind::Int, index), Kind::Int, Value::Int(number));
        }
        self.statics.insert(field, table.into());
    }
}
