//! Classes, fields and snapshot objects: what keeps each alive, and what each keeps alive.

use super::{Analysis, Fact, Subject, Why};
use crate::objects;
use crate::snapshot::Initialization;
use ibrik_classfile::{ClassFlags, Kind};
use ibrik_image::Address;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::link::Shape;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

impl Analysis<'_> {
    /// The running program may meet `class`, so it needs a record and a mirror.
    pub(super) fn see_class(&mut self, class: ClassId, why: Why) {
        if self.reach.classes[class].why.is_some() {
            return;
        }
        self.reach.classes[class].why = Some(why);
        let mirror = self.snapshot.mirror(self.universe, class);
        self.reach.classes[class].mirror = Some(mirror);
        self.keep_object(mirror, Why::Class(class));
        for above in self.universe[class].display.clone() {
            self.reach.classes[above].has_subtypes |= above != class;
            self.see_class(above, Why::Class(class));
        }
        if let Shape::Array(_, component) = self.universe[class].shape {
            self.see_class(component, Why::Class(class));
        }
    }

    /// Live code says `new`.
    pub(super) fn allocate(&mut self, class: ClassId, why: Why) {
        if std::mem::replace(&mut self.reach.classes[class].allocated, true) {
            return;
        }
        self.initialize(class, why);
        for field in self.universe.instance_fields(class).collect::<Vec<_>>() {
            self.give_value(field, Fact::zero(self.universe[field].kind));
        }
        self.instantiate(class, why);
    }

    pub(super) fn instantiate(&mut self, class: ClassId, why: Why) {
        if self.reach.classes[class].instantiated.is_some() {
            return;
        }
        self.reach.classes[class].instantiated = Some(why);
        self.see_class(class, why);
        let declared = &self.universe[class];
        if declared.is_array() {
            return;
        }
        for supertype in [&declared.display[..], &declared.all_interfaces].concat() {
            self.reach.classes[supertype].concrete.push(class);
            self.notify(Subject::Instances(supertype));
            for selector in self.reach.classes[supertype].selectors.clone() {
                self.add_receiver(selector, class);
            }
        }
    }

    /// Initializes `class` now if it can be, and else reaches what the board will need to.
    pub(super) fn initialize(&mut self, class: ClassId, why: Why) {
        if std::mem::replace(&mut self.reach.classes[class].initialization_known, true) {
            return;
        }
        self.snapshot_is_stale = true;
        if self.universe[class].file.methods.iter().any(is_static_synchronized) {
            self.see_class(class, why);
        }
        if let Initialization::Done = self.snapshot.initialize(self.universe, class) {
            return self.note_initialized(class);
        }
        self.reach.classes[class].initialized_on_board = Some(why);
        self.see_class(class, why);
        for prerequisite in self.universe.initialization_prerequisites(class) {
            self.initialize(prerequisite, Why::Class(class));
        }
        if let Some(initializer) = self.universe[class].initializer() {
            self.call(initializer, &[], why);
        }
    }

    fn give_value(&mut self, field: FieldId, value: Fact) {
        if self.reach.fields[field].value.absorb(value) {
            self.notify(Subject::Field(field));
        }
    }

    pub(super) fn write_field(&mut self, field: FieldId, value: Fact, writer: MethodId) {
        let declared = &self.universe[field];
        // A lambda's class fills in its instances wherever it makes them.
        let is_late = !self.universe.initializes(writer, field)
            && self.universe[declared.class].host.is_none();
        let reached = &mut self.reach.fields[field];
        reached.written_late |= is_late;
        // A constructor writes the final fields of a new object, never those of the snapshot's.
        reached.changes |= is_late || declared.is_static() || !declared.is_final();
        self.give_value(field, value);
    }

    /// Something other than bytecode writes the field.
    pub(super) fn write_unknown(&mut self, field: FieldId) {
        let reached = &mut self.reach.fields[field];
        (reached.changes, reached.written_late) = (true, true);
        self.give_value(field, Fact::Any);
    }

    pub(super) fn read_field(&mut self, field: FieldId, why: Why) {
        if self.reach.fields[field].read.is_none() {
            self.reach.fields[field].read = Some(why);
            self.scan_field(field);
        }
    }

    pub(super) fn keep_object(&mut self, object: ObjectRef, why: Why) -> Fact {
        let class = self.snapshot.class_of(object);
        if !self.reach.objects.contains_key(&object) {
            self.reach.objects.insert(object, why);
            self.unscanned.push(object);
        }
        Fact::Object(object, class)
    }

    pub(super) fn scan_object(&mut self, object: ObjectRef) {
        let class = self.snapshot.class_of(object);
        self.instantiate(class, Why::Object(object));
        if let Some(mirrored) = self.snapshot.mirrored_class(object) {
            self.see_class(mirrored, Why::Object(object));
        }
        if self.universe[class].is_array() {
            self.reach.classes[class].objects.push(object);
            return self.scan_elements(object, class);
        }
        for owner in self.universe[class].display.clone() {
            self.reach.classes[owner].objects.push(object);
            for field in self.universe[owner].fields() {
                if self.reach.fields[field].read.is_some() && !self.universe[field].is_static() {
                    self.scan_instance_field(object, field);
                }
            }
        }
    }

    fn scan_elements(&mut self, array: ObjectRef, class: ClassId) {
        if let Shape::Array(Kind::Reference, _) = self.universe[class].shape {
            for element in objects::references_in(self.snapshot.memory(), array).collect::<Vec<_>>()
            {
                self.keep_object(element, Why::Object(array));
            }
        }
    }

    fn scan_field(&mut self, field: FieldId) {
        if self.universe[field].is_static() {
            return self.scan_value(field, self.snapshot.static_bits(field), Why::Static(field));
        }
        for object in self.reach.classes[self.universe[field].class].objects.clone() {
            self.scan_instance_field(object, field);
        }
    }

    fn scan_instance_field(&mut self, object: ObjectRef, field: FieldId) {
        if let Some(mirrored) = self.snapshot.mirrored_class(object) {
            if self.known.filled_by_layout().contains(&field) {
                return;
            }
            // An enum's constants enter themselves as they are made.
            if field == self.known.mirror_enum_constants
                && self.universe[mirrored].file.flags.contains(ClassFlags::ENUM)
                && self.universe.prepare(mirrored).is_ok()
            {
                self.initialize(mirrored, Why::Class(mirrored));
            }
            self.snapshot.fill_mirror_field(self.universe, mirrored, field);
        }
        let bits = objects::field_bits(self.snapshot.memory(), object, &self.universe[field]);
        self.scan_value(field, bits, Why::Object(object));
    }

    fn scan_value(&mut self, field: FieldId, bits: u64, why: Why) {
        let kind = self.universe[field].kind;
        let value = match (kind.on_stack(), ObjectRef::at(Address(bits as u32))) {
            (Kind::Reference, Some(object)) => self.keep_object(object, why),
            (Kind::Reference, None) => Fact::Null,
            (Kind::Int, _) => Fact::Int(bits as i32).narrowed(kind),
            _ => Fact::Any,
        };
        self.give_value(field, value);
    }

    /// An initializer of the JDK may have changed objects that were already scanned.
    pub(super) fn rescan_snapshot(&mut self) {
        for field in self.snapshot.exposed_fields().collect::<Vec<_>>() {
            self.write_unknown(field);
            self.read_field(field, Why::Runtime);
        }
        let read = self.reach.fields.iter().filter(|(_, field)| field.read.is_some());
        for field in read.map(|(id, _)| id).collect::<Vec<_>>() {
            self.scan_field(field);
        }
        for class in self.universe.classes() {
            if self.universe[class].is_array() {
                for array in self.reach.classes[class].objects.clone() {
                    self.scan_elements(array, class);
                }
            }
        }
    }
}

/// Such a method locks its class's mirror.
fn is_static_synchronized(method: &ibrik_classfile::Method) -> bool {
    method.is_static() && method.flags.contains(ibrik_classfile::MethodFlags::SYNCHRONIZED)
}
