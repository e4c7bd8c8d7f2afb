//! Tests as both JUnits understand them, once the annotations have been read.

use crate::Fate;
use crate::classes::Member;
use crate::emit::Value;
use ibrik_classfile::ClassFile;

/// The name that JUnit 4 gives to the failure of a class as a whole.
const WHOLE_CLASS: &str = "initializationError";

/// A test class.
pub struct Suite<'a> {
    pub class: &'a ClassFile,
    pub display_name: Option<String>,
    pub tags: Vec<String>,
    /// `None` only if no test of it runs.
    pub constructor: Option<Member<'a>>,
    pub shares_instance: bool,
    /// Each list is in the order of running, and leaves out those of enclosing classes.
    pub before_all: Vec<Invocation<'a>>,
    pub after_all: Vec<Invocation<'a>>,
    pub before_each: Vec<Invocation<'a>>,
    pub after_each: Vec<Invocation<'a>>,
    pub tests: Vec<Test<'a>>,
    pub nested: Vec<Suite<'a>>,
}

pub struct Test<'a> {
    pub name: String,
    pub display_name: Option<String>,
    /// Its class's too.
    pub tags: Vec<String>,
    pub body: Result<Body<'a>, Fate>,
}

pub struct Body<'a> {
    pub invocation: Invocation<'a>,
    /// The exception that it must throw.
    pub expected: Option<&'a str>,
    pub form: Form<'a>,
}

pub enum Form<'a> {
    Once,
    Repeated { pattern: String, total: i32 },
    Parameterized { pattern: String, sources: Vec<Source<'a>> },
}

pub enum Source<'a> {
    Rows(Value),
    Factory(Member<'a>),
}

pub struct Invocation<'a> {
    pub member: Member<'a>,
    pub limit: Option<Limit>,
}

pub struct Limit {
    pub nanos: i64,
    pub has_own_thread: bool,
    /// Makes the exception for a call that is late.
    pub error: Value,
}

impl<'a> Suite<'a> {
    pub fn new(class: &'a ClassFile) -> Suite<'a> {
        Suite {
            class,
            display_name: None,
            tags: Vec::new(),
            constructor: None,
            shares_instance: false,
            before_all: Vec::new(),
            after_all: Vec::new(),
            before_each: Vec::new(),
            after_each: Vec::new(),
            tests: Vec::new(),
            nested: Vec::new(),
        }
    }

    /// A class whose tests cannot even be listed.
    pub fn of_fate(class: &'a ClassFile, tags: Vec<String>, fate: Fate) -> Suite<'a> {
        let test = Test { name: WHOLE_CLASS.into(), display_name: None, tags, body: Err(fate) };
        Suite { tests: vec![test], ..Suite::new(class) }
    }

    /// Gives `fate` to every test in it that is not disabled.
    pub fn condemn(&mut self, fate: &Fate) {
        for test in &mut self.tests {
            if !matches!(test.body, Err(Fate::Disabled(_))) {
                test.body = Err(fate.clone());
            }
        }
        self.nested.iter_mut().for_each(|inner| inner.condemn(fate));
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty() && self.nested.is_empty()
    }
}

pub fn unsupported(what: impl std::fmt::Display) -> Fate {
    Fate::Refused(format!("{what} is not supported by ibrik"))
}

/// Refuses with `reason` unless `condition` holds.
pub fn require(condition: bool, reason: impl FnOnce() -> String) -> Result<(), Fate> {
    if condition { Ok(()) } else { Err(Fate::Refused(reason())) }
}
