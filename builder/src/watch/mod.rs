//! `ibrik run --watch`: what a running program must be sent to catch up with its class path.
//!
//! Whether a class may change as it has is for the board to say. This end only undoes what a compiler
//! does differently from one run to the next: see [`lambdas`] and [`switches`].

mod lambdas;
mod listing;
mod packages;
mod switches;
mod texts;

pub use packages::open_to;

use crate::BuildError;
use crate::app_image::{self, Classes};
use crate::classpath::ClassPath;
use ibrik_classfile::descriptor::{binary_name, display_method};
use ibrik_classfile::{ClassFile, INITIALIZER, Method, Name};
use std::collections::{BTreeMap, BTreeSet};

/// The classes of a class path, as a watched program is given them.
pub fn read(class_path: &ClassPath) -> Result<Classes, BuildError> {
    app_image::classes_of(class_path).map(switches::rename_tables)
}

/// The classes that the board has. One that leaves the class path stays there.
pub struct Running(BTreeMap<String, Version>);

struct Version {
    as_read: Vec<u8>,
    as_sent: Vec<u8>,
    /// The names of the lambdas of this and all earlier versions.
    lambdas: BTreeSet<Name>,
}

/// The classes that differ from those on the board.
#[derive(Default)]
pub struct Batch {
    versions: BTreeMap<String, Version>,
    /// For messages: each method whose code is new, or else its class.
    pub subjects: Vec<String>,
    /// What the user may well expect of it in vain.
    pub notes: Vec<String>,
}

impl Running {
    pub fn new(classes: &Classes) -> Running {
        let first = |(name, bytes): (&String, &Vec<u8>)| (name.clone(), Version::first(bytes));
        Running(classes.iter().map(first).collect())
    }

    pub fn compare(&self, classes: &Classes) -> Result<Batch, BuildError> {
        let mut batch = Batch::default();
        for (name, bytes) in classes {
            let old = self.0.get(name);
            if old.is_some_and(|old| old.as_read == *bytes) {
                continue;
            }
            let parse = |bytes: &[u8]| {
                ClassFile::parse(bytes).map_err(|cause| BuildError::BadClass {
                    name: binary_name(name),
                    cause: cause.to_string(),
                })
            };
            let (file, subjects) = (parse(bytes)?, batch.subjects.len());
            let version = match old.and_then(|old| Some((old, parse(&old.as_sent).ok()?))) {
                Some((old, old_file)) => {
                    let version = old.next(&old_file, bytes, &file);
                    batch.describe(&old_file, &parse(&version.as_sent)?);
                    version
                }
                None => Version::first(bytes),
            };
            if batch.subjects.len() == subjects && !switches::is_renamed(name) {
                batch.subjects.push(binary_name(name));
            }
            batch.versions.insert(name.clone(), version);
        }
        Ok(batch)
    }

    /// The board has taken it.
    pub fn accept(&mut self, batch: Batch) {
        self.0.extend(batch.versions);
    }
}

impl Version {
    fn first(bytes: &[u8]) -> Version {
        let names = |file| lambdas::bodies(&file).iter().map(|it| it.name.clone()).collect();
        let lambdas = ClassFile::parse(bytes).map(names).unwrap_or_default();
        Version { as_read: bytes.into(), as_sent: bytes.into(), lambdas }
    }

    /// `own` has been parsed from this version, and `file` from `bytes`.
    fn next(&self, own: &ClassFile, bytes: &[u8], file: &ClassFile) -> Version {
        let names = lambdas::names(own, file, &self.lambdas);
        let as_sent = texts::rewrite(bytes, |text| names.get(text).map(Name::to_string));
        Version {
            as_read: bytes.into(),
            as_sent: as_sent.unwrap_or_else(|| bytes.into()),
            lambdas: self.lambdas.iter().cloned().chain(names.into_values()).collect(),
        }
    }
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.versions.is_empty()
    }

    pub fn classes(&self) -> Classes {
        self.versions.iter().map(|(name, it)| (name.clone(), it.as_sent.clone())).collect()
    }

    fn describe(&mut self, old: &ClassFile, new: &ClassFile) {
        let is_new = |method: &&Method| {
            let before = old.method(&method.name, &method.descriptor);
            before.is_none_or(|before| listing::of(before) != listing::of(method))
        };
        for method in new.methods.iter().filter(is_new) {
            let shown = display_method(&new.name, &method.name, &method.descriptor);
            if &*method.name == INITIALIZER {
                let class = binary_name(&new.name);
                self.notes
                    .push(format!("if {class} has been initialized, its statics stay as they are"));
                continue;
            }
            if method.is("main", "([Ljava/lang/String;)V") {
                self.notes.push(format!("the running call of {shown} finishes in its old version"));
            }
            self.subjects.push(shown);
        }
    }
}
