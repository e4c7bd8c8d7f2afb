//! Replay files: one method's record, from which it compiles with no class path and no JDK.
//!
//! ```text
//! "ibrik-replay" | version | schema fingerprint | CRC-32 of the rest      three little-endian words
//! options, the ids with their names, the questions with their answers, the code if there was any
//! ```

use super::codec::{Decode, Decoder, Encoder, Id, Space};
use super::{Record, compile, compile_and_record, schema};
use bumpalo::Bump;
use ibrik_compiler::Options;
use ibrik_compiler::backend::output::CompiledMethod;
use ibrik_compiler::view::View;
use ibrik_image::Isa;
use ibrik_runtime_core::link::Universe;
use ibrik_runtime_core::{ClassId, FieldId, Map, MethodId};
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const MAGIC: &[u8] = b"ibrik-replay";
const VERSION: u32 = 1;

/// Each but the last reads on from "FILE cannot be replayed: ".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("it is not a replay file")]
    Foreign,
    #[error("it has format version {0}, and this ibrik reads version {VERSION}")]
    UnknownVersion(u32),
    #[error("it was recorded by an ibrik whose compiler asks other questions")]
    OtherSchema,
    #[error("it is damaged or cut short")]
    Damaged,
    #[error("this compiler asks a question (`{0}`) that the one that recorded it did not")]
    Unanswered(&'static str),
    #[error("cannot compile {method}: {cause}")]
    Compiler { method: String, cause: String },
}

pub struct Replayed {
    pub method: String,
    pub isa: Isa,
    pub code_bytes: usize,
    /// `None` if the recorded run failed.
    pub is_as_recorded: Option<bool>,
    pub ir: String,
}

/// Compiles `method` for the sake of its replay file, which is whole even if the compiler fails.
pub(crate) fn file_of(
    view: &dyn View,
    method: MethodId,
    options: &Options,
    names: &Universe,
) -> Vec<u8> {
    let (result, record) = compile_and_record(view, method, options);
    record.into_file(options, result.as_ref().ok(), names)
}

impl Record {
    fn into_file(
        mut self,
        options: &Options,
        result: Option<&CompiledMethod>,
        names: &Universe,
    ) -> Vec<u8> {
        let mut body = Encoder::default();
        body.put(&self.ends.len());
        for (question, answer) in self.exchanges() {
            body.blob(question);
            body.blob(answer);
        }
        self.log.bytes.clear();
        self.log.put(&result);
        let mut head = Encoder::default();
        head.put(&(options, &self.log.ids));
        self.log.ids.iter().for_each(|&id| head.put(&*name_of(id, names)));
        let rest = [head.bytes, body.bytes, self.log.bytes].concat();
        let words = [VERSION, schema::fingerprint(), crc32fast::hash(&rest)];
        [MAGIC, words.map(u32::to_le_bytes).as_flattened(), &rest].concat()
    }
}

fn name_of((space, number): Id, universe: &Universe) -> String {
    let index = number as usize;
    match space {
        Space::Class if index < universe.classes().len() => {
            universe[ClassId(number)].display_name()
        }
        Space::Method if index < universe.method_count() => {
            universe.display_method(MethodId(number))
        }
        Space::Field if index < universe.field_count() => {
            universe[FieldId(number)].name.to_string()
        }
        _ => String::new(),
    }
}

/// A view that knows only what a file says.
pub(super) struct Answers<'a> {
    arena: &'a Bump,
    ids: Vec<Id>,
    names: Vec<&'a str>,
    answers: Map<&'a [u8], &'a [u8]>,
    questions: RefCell<Encoder>,
    trouble: Cell<Option<ReplayError>>,
}

impl<'a> Answers<'a> {
    /// With the options and the result of the recorded run.
    pub fn read(
        file: &'a [u8],
        arena: &'a Bump,
    ) -> Result<(Self, Options, Option<CompiledMethod>), ReplayError> {
        let rest = file.strip_prefix(MAGIC).ok_or(ReplayError::Foreign)?;
        let (head, bytes) = rest.split_first_chunk::<12>().ok_or(ReplayError::Damaged)?;
        match bytemuck::cast::<_, [[u8; 4]; 3]>(*head).map(u32::from_le_bytes) {
            [version, ..] if version != VERSION => Err(ReplayError::UnknownVersion(version)),
            [.., checksum] if checksum != crc32fast::hash(bytes) => Err(ReplayError::Damaged),
            [_, schema, _] if schema != schema::fingerprint() => Err(ReplayError::OtherSchema),
            _ => Answers::decode(Decoder { bytes, ids: &[], arena }).ok_or(ReplayError::Damaged),
        }
    }

    fn decode(mut from: Decoder<'a, '_>) -> Option<(Self, Options, Option<CompiledMethod>)> {
        let (options, ids): (_, Vec<Id>) =
            from.get().filter(|(_, ids): &(_, Vec<_>)| !ids.is_empty())?;
        let names = ids.iter().map(|_| from.get()).collect::<Option<_>>()?;
        let answers = (0..from.number()?).map(|_| Some((from.blob()?, from.blob()?)));
        let answers = answers.collect::<Option<_>>()?;
        let result = Decoder { ids: &ids, ..from }.get()?;
        let mut questions = Encoder::default();
        ids.iter().for_each(|&id| _ = questions.index_of(id));
        let (arena, questions, trouble) = (from.arena, questions.into(), Cell::default());
        Some((Answers { arena, ids, names, answers, questions, trouble }, options, result))
    }

    pub fn subject(&self) -> MethodId {
        MethodId(self.ids[0].1)
    }

    pub fn look_up<'s, T: Decode<'s>>(
        &'s self,
        name: &'static str,
        question: impl FnOnce(&mut Encoder),
    ) -> T {
        let mut encoder = self.questions.borrow_mut();
        encoder.bytes.clear();
        question(&mut encoder);
        let answer = self.answers.get(&encoder.bytes[..]).ok_or(ReplayError::Unanswered(name));
        let decode = |bytes: &&'a [u8]| {
            Decoder { bytes, ids: &self.ids, arena: self.arena }.get().ok_or(ReplayError::Damaged)
        };
        answer.and_then(decode).unwrap_or_else(|trouble| {
            // A view cannot fail, so this leaves the compiler as a panic would, but in silence.
            self.trouble.set(Some(trouble));
            resume_unwind(Box::new(name))
        })
    }

    /// Replaces each id such as `field7`.
    fn with_names(&self, text: &str) -> String {
        let mut names = Map::<String, &str>::default();
        for (&(space, number), &name) in
            self.ids.iter().zip(&self.names).filter(|it| !it.1.is_empty())
        {
            names.insert(format!("{space:?}{number}").to_lowercase(), name);
        }
        let is_separator = |letter: char| !letter.is_ascii_alphanumeric();
        let named = text.split_inclusive(is_separator).map(|word| {
            let id = word.trim_end_matches(is_separator);
            [names.get(id).copied().unwrap_or(id), &word[id.len()..]].concat()
        });
        named.collect()
    }
}

/// Compiles the method of a replay file, and checks the IR after every pass.
pub fn replay(file: &[u8]) -> Result<Replayed, ReplayError> {
    let work = || {
        let arena = Bump::new();
        let (view, options, recorded) = Answers::read(file, &arena)?;
        let (method, options) = (view.names[0].to_string(), Options { verify: true, ..options });
        let compiled = compile(&view, view.subject(), &options).map_err(|cause| {
            let cause = view.with_names(&cause);
            view.trouble.take().unwrap_or(ReplayError::Compiler { method: method.clone(), cause })
        })?;
        let ir = || ibrik_compiler::optimized_ir(&view, view.subject(), &options);
        let ir = catch_unwind(AssertUnwindSafe(ir)).ok().and_then(Result::ok);
        let ir = ir.map(|ir| view.with_names(&ir.to_string())).unwrap_or_default();
        let is_as_recorded = recorded.map(|recorded| recorded == compiled);
        Ok(Replayed {
            method,
            isa: options.isa,
            code_bytes: compiled.code.bytes.len(),
            is_as_recorded,
            ir,
        })
    };
    crate::on_large_stack(1, work).remove(0)
}
