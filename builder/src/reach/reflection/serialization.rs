//! What `ObjectStreamClass` looks up, by the rules of the Java Object Serialization Specification.

use super::super::{Analysis, Why};
use super::{Lists, Use};
use ibrik_classfile::{CONSTRUCTOR, FieldFlags};
use ibrik_runtime_core::ClassId;
use ibrik_runtime_core::link::Shape;

const STATICS: [&str; 2] = ["serialVersionUID", PERSISTENT_FIELDS];
const PERSISTENT_FIELDS: &str = "serialPersistentFields";
const FOR_WRITING: [&str; 2] = ["writeObject", "writeReplace"];
const FOR_READING: [&str; 4] =
    ["readObject", "readObjectNoData", "readResolve", "$deserializeLambda$"];

/// Their instances have a form of their own in the stream.
const SPECIAL: [&str; 4] =
    ["java/lang/String", "java/lang/Class", "java/lang/Enum", "java/io/ObjectStreamClass"];

impl Analysis<'_> {
    fn implements(&self, class: ClassId, interface: &str) -> bool {
        self.universe.loaded(interface).is_some_and(|it| self.universe.is_subtype(class, it))
    }

    pub(super) fn is_serializable(&self, class: ClassId) -> bool {
        self.implements(class, "java/io/Serializable")
    }

    pub(super) fn ready_serializable_classes(&mut self) {
        let Some(why) = self.used(Use::Serializes).or(self.used(Use::Deserializes)) else { return };
        let state = self.reach.reflection.uses.count();
        for class in self.universe.classes() {
            let exposure = self.reach.reflection.classes[class];
            let is_present = self.reach.classes[class].instantiated.is_some()
                || exposure.is_named && exposure.why.is_some();
            if is_present
                && exposure.serialized != state
                && matches!(self.universe[class].shape, Shape::Instance | Shape::Interface)
                && self.is_serializable(class)
            {
                self.exposure(class).serialized = state;
                self.ready_serializable(class, why);
            }
        }
    }

    fn ready_serializable(&mut self, class: ClassId, why: Why) {
        let reads = self.reach.reflection.uses.has(Use::Deserializes);
        let ancestors: Vec<ClassId> = self.universe.ancestry(class).collect();
        // A lambda comes back through a method of the class that made it.
        for holder in ancestors.iter().copied().chain(self.universe[class].host) {
            self.list(holder, Lists { fields: true, methods: true, constructors: true }, why);
            for method in self.universe[holder].methods() {
                let name = &*self.universe[method].name;
                if FOR_WRITING.contains(&name) || reads && FOR_READING.contains(&name) {
                    self.want_method(method, why);
                }
            }
        }
        let (serializable, others): (Vec<_>, Vec<_>) =
            ancestors.into_iter().partition(|&it| self.is_serializable(it));
        serializable.into_iter().for_each(|holder| self.want_serial_fields(holder, why));
        if !reads || SPECIAL.contains(&&*self.universe[class].name) {
            return;
        }
        self.want_instances(class, why);
        let is_record = self.universe[class].file.record_components.is_some();
        let is_own = is_record || self.implements(class, "java/io/Externalizable");
        let Some(holder) = is_own.then_some(class).or(others.first().copied()) else { return };
        for id in self.universe[holder].methods() {
            let method = &self.universe[id];
            if &*method.name == CONSTRUCTOR && (is_record || &*method.descriptor == "()V") {
                self.want_method(id, why);
            }
        }
    }

    fn want_serial_fields(&mut self, class: ClassId, why: Why) {
        let is_special = SPECIAL.contains(&&*self.universe[class].name);
        let chooses = self.universe.declared_field(class, PERSISTENT_FIELDS).is_some();
        for id in self.universe[class].fields() {
            let field = &self.universe[id];
            let is_wanted = match field.is_static() {
                true => STATICS.contains(&&*field.name),
                false => !is_special && (chooses || !field.flags.contains(FieldFlags::TRANSIENT)),
            };
            if is_wanted {
                self.want_field(id, why);
            }
        }
    }
}
