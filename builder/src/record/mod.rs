//! Records what the compiler asks of its view.
//!
//! The compiler's result depends on nothing but its options and the answers. So the record of one
//! method is enough to compile it again ([`replay`]), and to tell whether an earlier result still
//! holds (`cache`).

pub(crate) mod cache;
mod codec;
pub mod replay;
mod schema;
#[cfg(test)]
mod tests;

use codec::{Encode, Encoder, Space};
use ibrik_compiler::Options;
use ibrik_compiler::backend::output::CompiledMethod;
use ibrik_compiler::view::View;
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{MethodId, Set};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The questions, each once, in the order in which they were first asked.
struct Record {
    /// Questions and answers, one after the other.
    log: Encoder,
    /// Where each question ends, and its answer.
    ends: Vec<(usize, usize)>,
}

impl Record {
    fn new(method: MethodId) -> Record {
        let mut log = Encoder::default();
        // The two ids that the compiler knows without asking.
        log.index_of((Space::Method, method.0));
        log.index_of((Space::Class, Universe::OBJECT.0));
        Record { log, ends: Vec::new() }
    }

    /// Follows a question that has just been put in the log.
    fn answer(&mut self, answer: &impl Encode) {
        let start = self.log.bytes.len();
        self.log.put(answer);
        self.ends.push((start, self.log.bytes.len()));
    }

    fn exchanges(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let starts = [0].into_iter().chain(self.ends.iter().map(|&(_, end)| end));
        let bytes = &self.log.bytes;
        starts.zip(&self.ends).map(|(start, &(at, end))| (&bytes[start..at], &bytes[at..end]))
    }
}

/// A view that passes each question on.
struct Recorder<'a> {
    view: &'a dyn View,
    record: RefCell<Record>,
    asked: RefCell<Set<Box<[u8]>>>,
}

impl Recorder<'_> {
    fn note<T: Encode>(&self, question: impl FnOnce(&mut Encoder), answer: T) -> T {
        let (mut record, mut asked) = (self.record.borrow_mut(), self.asked.borrow_mut());
        let start = record.log.bytes.len();
        question(&mut record.log);
        if asked.contains(&record.log.bytes[start..]) {
            record.log.bytes.truncate(start);
        } else {
            asked.insert(record.log.bytes[start..].into());
            record.answer(&answer);
        }
        answer
    }
}

/// Compiles, and takes a panic as one more way to fail.
pub(crate) fn compile(
    view: &dyn View,
    method: MethodId,
    options: &Options,
) -> Result<CompiledMethod, String> {
    catching_panics(|| ibrik_compiler::compile(view, method, options).map_err(|it| it.to_string()))
}

pub(crate) fn catching_panics<T>(compile: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(compile)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(format!("the compiler broke one of its own rules ({text})"))
    })
}

/// The record is whole even if the compiler fails.
fn compile_and_record(
    view: &dyn View,
    method: MethodId,
    options: &Options,
) -> (Result<CompiledMethod, String>, Record) {
    let recorder = Recorder { view, record: Record::new(method).into(), asked: RefCell::default() };
    (compile(&recorder, method, options), recorder.record.into_inner())
}

/// From the list of the view's methods: the view that records, the view that replays, and
/// `ask_again`.
macro_rules! questions {
    ($($name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {
        #[expect(non_camel_case_types, reason = "they are the names of the view's methods")]
        enum Question { $($name),* }

        #[deny(clippy::missing_trait_methods)]
        impl View for Recorder<'_> {$(
            fn $name(&self, $($argument: $type),*) -> $answer {
                let question = |to: &mut Encoder| {
                    to.number(Question::$name as u64);
                    $(to.put(&$argument);)*
                };
                self.note(question, self.view.$name($($argument),*))
            }
        )*}

        impl View for Answers<'_> {$(
            fn $name(&self, $($argument: $type),*) -> $answer {
                self.look_up(stringify!($name), |to: &mut Encoder| {
                    to.number(Question::$name as u64);
                    $(to.put(&$argument);)*
                })
            }
        )*}

        /// Puts the first of `questions` to `view`, adds both to `record`, and gives the rest.
        pub(super) fn ask_again<'a>(
            questions: &'a [u8],
            view: &dyn View,
            record: &mut super::Record,
            arena: &'a bumpalo::Bump,
        ) -> Option<&'a [u8]> {
            let mut from = Decoder { bytes: questions, ids: &record.log.ids, arena };
            match [$(Question::$name),*].get(from.get::<usize>()?)? {$(
                Question::$name => {
                    $(let $argument: $type = from.get()?;)*
                    let rest = from.bytes;
                    record.log.bytes.extend(&questions[..questions.len() - rest.len()]);
                    record.answer(&view.$name($($argument),*));
                    Some(rest)
                }
            )*}
        }
    };
}

use questions;
