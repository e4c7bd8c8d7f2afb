//! Runs JUnit 4 and 5 tests without JUnit's engine, which needs reflection and megabytes.
//!
//! ```text
//! class path -> vintage, jupiter -> model -> select -> generate -> firmware -> events
//! ```
//!
//! What the engine would find by reflection is read from class files here, and becomes generated
//! classes that the small runner in `runner/` calls. The tests' assertions are JUnit's own code.
//!
//! No test is lost: each method that looks like one is a [`Case`] of the [`Plan`], and one that
//! ibrik cannot run as JUnit would is [`Fate::Refused`].

#![forbid(unsafe_code)]

mod classes;
mod csv;
mod emit;
pub mod events;
mod generate;
mod jupiter;
mod model;
mod parameterized;
mod patches;
mod select;
mod vintage;

pub use generate::MAIN_CLASS;
pub use select::Selection;

use classes::Classes;
use ibrik_builder::classpath::{ClassPath, ClassPathError};
use ibrik_classfile::ClassFile;
use std::ops::Range;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    ClassPath(#[from] ClassPathError),
    #[error(
        "{origin} may hold tests, but cannot be loaded: {cause}\n  \
         help: compile it with `javac --release 17`"
    )]
    BrokenClass { origin: String, cause: String },
    #[error("{0} has more tests or arguments than one class can list\n  help: split it")]
    TooLarge(String),
    #[error(
        "the tests use {0}, which is not on the class path\n  \
         help: add the JUnit jars that they were compiled against"
    )]
    NoJUnit(String),
}

/// The tests of one run. The board names a case or a group by its index here.
#[derive(Debug, Default)]
pub struct Plan {
    /// In the order of running.
    pub cases: Vec<Case>,
    pub groups: Vec<Group>,
    /// How many tests the selection has left out.
    pub unselected: usize,
}

/// A test method, in the class that it runs in.
#[derive(Debug)]
pub struct Case {
    pub group: usize,
    pub method: String,
    pub display_name: Option<String>,
    pub fate: Fate,
}

/// A test class.
#[derive(Debug)]
pub struct Group {
    /// Such as `org.example.StackTest$WhenEmpty`.
    pub class: String,
    pub display_name: Option<String>,
    /// Its own, and then those of its nested classes.
    pub cases: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Runs,
    /// With the reason given, which may be empty.
    Disabled(String),
    /// It needs what ibrik lacks, or breaks JUnit's rules. It fails.
    Refused(String),
}

/// Finds the tests of `class_path`, and adds to it a program, [`MAIN_CLASS`], that runs them.
pub fn prepare(class_path: &mut ClassPath, selection: &Selection) -> Result<Plan, Error> {
    let (plan, generated) = plan(&Classes::read(class_path)?, selection)?;
    generated.into_iter().for_each(|file| class_path.define(file));
    Ok(plan)
}

fn plan(classes: &Classes, selection: &Selection) -> Result<(Plan, Vec<ClassFile>), Error> {
    let mut suites = Vec::new();
    for class in classes.candidates() {
        suites.extend(vintage::suite(classes, class));
        suites.extend(jupiter::suite(classes, class));
    }
    let unselected = selection.apply(&mut suites);
    let (plan, generated) = generate::program(classes, &suites)?;
    Ok((Plan { unselected, ..plan }, generated))
}
