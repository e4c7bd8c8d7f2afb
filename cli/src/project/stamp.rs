//! Tells whether a step's inputs are those of the last time that it succeeded.

use anyhow::{Context, Result};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

/// Larger files are known by their size and time, and smaller ones by their contents.
const MAX_READ_BYTES: u64 = 256 << 10;

/// Links that lead in a circle end here.
const MAX_DEPTH: usize = 64;

pub struct Stamp {
    file: PathBuf,
    /// Another release of Rust may hash differently, which only costs one more build.
    hasher: DefaultHasher,
}

impl Stamp {
    pub fn new(file: PathBuf, settings: impl Hash) -> Stamp {
        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), settings).hash(&mut hasher);
        Stamp { file, hasher }
    }

    /// Takes in a file, or all in a folder. Only the last part of each path counts.
    pub fn add(&mut self, input: &Path) {
        for file in files(input) {
            file.file_name().hash(&mut self.hasher);
            match file.metadata() {
                Ok(it) if it.len() > MAX_READ_BYTES => {
                    (it.len(), it.modified().ok()).hash(&mut self.hasher)
                }
                _ => fs::read(file).ok().hash(&mut self.hasher),
            }
        }
    }

    /// Takes the step unless it is up to date. If it fails or is interrupted, it stays out of date.
    pub fn refresh(self, has_outputs: bool, step: impl FnOnce() -> Result<()>) -> Result<()> {
        let text = format!("{:016x}\n", self.hasher.finish());
        if has_outputs && fs::read_to_string(&self.file).is_ok_and(|it| it == text) {
            return Ok(());
        }
        let _ = fs::remove_file(&self.file);
        step()?;
        fs::write(&self.file, text).with_context(|| format!("cannot write {}", self.file.display()))
    }
}

/// `path` if it is a file, or else those below it that are not hidden, sorted.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), vec![(path.to_path_buf(), 0)]);
    while let Some((path, depth)) = pending.pop() {
        if path.is_file() {
            found.push(path);
        } else if depth < MAX_DEPTH {
            pending.extend(children(&path).map(|child| (child, depth + 1)));
        }
    }
    found.sort();
    found
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")).map(|it| it.path())
}
