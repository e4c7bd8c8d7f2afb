//! Keeps compiled methods between builds.
//!
//! An entry holds a method's questions, a digest of the answers, and the code. It is used if this
//! build's view gives the same answers, but for the numbers of the ids, which must only be in the
//! same order. Then the compiler would do just the same again. So nothing is ever stale, whatever
//! became of the class path or the JDK: names only tell where to look.
//!
//! The entries of one program are one file, a *pack*, which is checksummed and replaced whole.
//! The cache is only ever a help: whatever goes wrong with it, the build goes on without.

use super::codec::{Decoder, Encoder};
use super::{Record, compile_and_record, schema};
use bumpalo::Bump;
use ibrik_compiler::Options;
use ibrik_compiler::backend::output::CompiledMethod;
use ibrik_compiler::view::View;
use ibrik_runtime_core::{Map, MethodId};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;
use std::{cmp, env};

/// Beyond this, the packs that were used least recently go.
const MAX_BYTES: u64 = 256 << 20;
const EXTENSION: &str = "pack";

pub struct Cache {
    folder: PathBuf,
    path: PathBuf,
    /// Starts each pack of this tool and these options, and its name.
    stamp: String,
    /// The pack that was read, and where each method's entry lies in it.
    old: Vec<u8>,
    index: Map<Box<[u8]>, Range<usize>>,
    used: Mutex<BTreeMap<String, Entry>>,
}

enum Entry {
    Kept(Range<usize>),
    New(Vec<u8>),
}

impl Cache {
    /// `program` is anything that tells this program from others. A new one starts with the pack
    /// that was used last, since programs share much of the class library.
    pub fn open(folder: &Path, program: &[u8], options: &Options) -> Option<Cache> {
        // Hashing the tool itself would take longer than a small build.
        let tool = env::current_exe().and_then(fs::metadata).ok()?;
        let mut identity = Encoder::default();
        identity.put(&(tool.len(), tool.ino(), tool.mtime(), tool.mtime_nsec()));
        identity.put(&(schema::fingerprint(), options));
        let stamp = short_digest(&identity.bytes);
        let path = folder.join(format!("{stamp}-{}.{EXTENSION}", short_digest(program)));
        let is_ours = |path: &PathBuf| {
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(stamp.as_bytes()))
        };
        let latest = || fs::read(packs(folder).into_iter().map(|it| it.0).find(is_ours)?).ok();
        let old = fs::read(&path).ok().or_else(latest).unwrap_or_default();
        let index = index(&old, &stamp).unwrap_or_default();
        Some(Cache { folder: folder.into(), path, stamp, old, index, used: Mutex::default() })
    }

    /// Gives what compiling would. `name` is the method's own.
    pub fn compile(
        &self,
        view: &dyn View,
        (method, name): (MethodId, String),
        options: &Options,
    ) -> Result<CompiledMethod, String> {
        let range = self.index.get(name.as_bytes()).cloned();
        let found = range.clone().and_then(|range| reuse(&self.old[range], view, method));
        let (compiled, entry) = match found.zip(range) {
            Some((compiled, range)) => (compiled, Entry::Kept(range)),
            None => {
                let (compiled, record) = compile_and_record(view, method, options);
                let compiled = compiled?;
                let entry = Entry::New(entry(record, &compiled));
                (compiled, entry)
            }
        };
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(name, entry);
        Ok(compiled)
    }

    /// Keeps what this build used, and returns how many methods it did not have to compile.
    pub fn close(self) -> usize {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = used.values().filter(|entry| matches!(entry, Entry::Kept(_))).count();
        let touch = || File::open(&self.path)?.set_modified(SystemTime::now());
        if reused < used.len() || touch().is_err() {
            let _ = self.write(&used);
            trim(&self.folder, MAX_BYTES);
        }
        reused
    }

    fn write(&self, used: &BTreeMap<String, Entry>) -> io::Result<()> {
        let mut pack = Encoder::default();
        pack.put(&*self.stamp);
        for (name, entry) in used {
            pack.put(&**name);
            pack.blob(match entry {
                Entry::Kept(range) => &self.old[range.clone()],
                Entry::New(bytes) => bytes,
            });
        }
        pack.bytes.extend(crc32fast::hash(&pack.bytes).to_le_bytes());
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        // It is named as a pack, so that it is trimmed in time if this process is killed.
        let suffix = format!(".{EXTENSION}");
        let mut draft = tempfile::Builder::new().suffix(&suffix).tempfile_in(&self.folder)?;
        draft.write_all(&pack.bytes)?;
        Ok(draft.persist(&self.path).map(drop)?)
    }
}

fn short_digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn index(pack: &[u8], stamp: &str) -> Option<Map<Box<[u8]>, Range<usize>>> {
    let (bytes, checksum) = pack.split_last_chunk()?;
    let (mut from, mut index) = (Decoder { bytes, ids: &[], arena: &Bump::new() }, Map::default());
    if crc32fast::hash(bytes).to_le_bytes() != *checksum || from.get() != Some(stamp) {
        return None;
    }
    while !from.bytes.is_empty() {
        let (name, entry) = (from.blob()?, from.blob()?);
        let end = bytes.len() - from.bytes.len();
        index.insert(name.into(), end - entry.len()..end);
    }
    Some(index)
}

/// Each with its size, the one that was used last first.
fn packs(folder: &Path) -> Vec<(PathBuf, u64)> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut packs: Vec<_> = files
        .filter(|file| file.path().extension().is_some_and(|it| it == EXTENSION))
        .filter_map(|file| Some((file.path(), file.metadata().ok()?)))
        .collect();
    packs.sort_by_key(|(_, metadata)| cmp::Reverse(metadata.modified().ok()));
    packs.into_iter().map(|(path, metadata)| (path, metadata.len())).collect()
}

pub(super) fn trim(folder: &Path, limit: u64) {
    let mut total = 0;
    for (path, bytes) in packs(folder) {
        total += bytes;
        if total > limit {
            let _ = fs::remove_file(path);
        }
    }
}

/// The questions, a check of each answer, the digest of all, and the code.
fn entry(mut record: Record, compiled: &CompiledMethod) -> Vec<u8> {
    let (mut questions, mut checks) = (Vec::new(), Vec::new());
    for (question, answer) in record.exchanges() {
        questions.extend(question);
        checks.extend(check(answer));
    }
    let mut entry = Encoder::default();
    [&questions[..], &checks, &digest(&record)].iter().for_each(|part| entry.blob(part));
    record.log.bytes = entry.bytes;
    record.log.put(compiled);
    record.log.bytes
}

fn reuse(entry: &[u8], view: &dyn View, method: MethodId) -> Option<CompiledMethod> {
    let (arena, mut record) = (&Bump::new(), Record::new(method));
    let mut from = Decoder { bytes: entry, ids: &[], arena };
    let (mut questions, checks, expected) = (from.blob()?, from.blob()?, from.blob()?);
    // It stops at the first answer that differs: after that, a question may make no sense.
    for expected in checks.as_chunks().0 {
        questions = schema::ask_again(questions, view, &mut record, arena)?;
        let &(start, end) = record.ends.last()?;
        (check(&record.log.bytes[start..end]) == *expected).then_some(())?;
    }
    (digest(&record) == expected).then_some(())?;
    Decoder { ids: &record.log.ids, ..from }.get()
}

/// FNV-1a, which is quick for the many answers of one byte.
fn check(answer: &[u8]) -> [u8; 4] {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    answer.iter().fold(0x811c_9dc5, step).to_le_bytes()
}

/// It covers the order of the ids, which the compiler may sort.
fn digest(record: &Record) -> [u8; 32] {
    let mut order = Vec::from_iter(0..record.log.ids.len() as u32);
    order.sort_unstable_by_key(|&index| record.log.ids[index as usize]);
    let hasher = Sha256::new_with_prefix(&record.log.bytes);
    hasher.chain_update(bytemuck::cast_slice(&order)).finalize().into()
}
