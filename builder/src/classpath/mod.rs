//! The user's class path: folders and jars, searched in order as `java` does.
//!
//! An entry that does not exist is skipped and remembered; one that exists but cannot be read is an
//! error, since skipping it would only turn into a puzzling missing class later.

mod duplicates;
mod jar;
mod manifest;
mod resources;
#[cfg(test)]
mod tests;

use ibrik_classfile::{ClassFile, Name};
use jar::Jar;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fmt};

/// The most that one class or manifest may take. The largest in real jars are about 1 MiB.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Default)]
pub struct ClassPath {
    entries: Vec<Entry>,
    missing: Vec<PathBuf>,
    /// Made by a tool. They hide the entries' classes of the same names.
    generated: BTreeMap<Name, ClassFile>,
    preludes: Vec<Name>,
    /// Whether the first entry is meant to hide classes of the others.
    first_overrides: bool,
}

enum Entry {
    Folder(PathBuf),
    Jar(Jar),
}

/// A file from the class path.
#[derive(Debug)]
pub struct Found {
    pub bytes: Vec<u8>,
    /// For messages only, such as `out/Main.class` or `app.jar!/Main.class`.
    pub origin: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ClassPathError {
    #[error("cannot read {path}: {cause}\n  help: check the path and its permissions")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{path} is not a whole jar: {cause}\n  help: build or download it again")]
    BrokenJar { path: PathBuf, cause: String },
    #[error(
        "{path} is neither a folder nor a jar\n  \
         help: put the folder that holds the classes on the class path, not the file itself"
    )]
    LooseFile { path: PathBuf },
    #[error(
        "{origin} is larger than {} MiB, which is the limit\n  \
         help: no compiler writes such a file; build or download it again",
        limit >> 20
    )]
    TooLarge { origin: String, limit: u64 },
    #[error(
        "{path} names no Main-Class in its manifest\n  \
         help: name the class yourself: -cp {path} CLASS"
    )]
    NoMainClass { path: PathBuf },
}

type Result<T> = std::result::Result<T, ClassPathError>;

impl ClassPath {
    /// Takes what `java -cp` takes: `a:b.jar:lib/*`. An empty entry is the current folder.
    pub fn parse(text: &OsStr) -> Result<ClassPath> {
        ClassPath::open(env::split_paths(text))
    }

    pub fn open(paths: impl IntoIterator<Item = PathBuf>) -> Result<ClassPath> {
        let (mut class_path, mut seen) = (ClassPath::default(), HashSet::new());
        for path in paths {
            class_path.add(expand_wildcard(path), &mut seen)?;
        }
        Ok(class_path)
    }

    /// Classes that were just compiled from source, and the libraries that they use.
    pub fn of_compiled(classes: &Path, libraries: Vec<PathBuf>) -> Result<ClassPath> {
        let class_path = ClassPath::open([classes.into()].into_iter().chain(libraries))?;
        Ok(ClassPath { first_overrides: true, ..class_path })
    }

    /// The class path of `java -jar`, and the main class as the manifest spells it.
    pub fn of_jar(path: &Path) -> Result<(ClassPath, String)> {
        let main_class = Jar::open(path)?.manifest().get("Main-Class").map(String::from);
        let main_class = main_class.ok_or(ClassPathError::NoMainClass { path: path.into() })?;
        Ok((ClassPath::open([path.into()])?, main_class))
    }

    /// The first class file for a name such as `org/example/Main`.
    pub fn read_class(&self, name: &str) -> Result<Option<Found>> {
        self.read_file(&format!("{name}.class"))
    }

    pub fn read_file(&self, name: &str) -> Result<Option<Found>> {
        // Names come out of class files, and must not lead out of a folder.
        if name.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\0')) {
            return Ok(None);
        }
        self.entries.iter().find_map(|entry| entry.read(name).transpose()).transpose()
    }

    /// The name of every class file in the entries, going by its path.
    pub fn class_names(&self) -> Result<BTreeSet<String>> {
        let mut files = Vec::new();
        for entry in &self.entries {
            match entry {
                Entry::Folder(folder) => list_folder(folder, "", &mut Vec::new(), &mut files)?,
                Entry::Jar(jar) => files.extend(jar.file_names()),
            }
        }
        let names = files.iter().filter_map(|file| file.strip_suffix(".class"));
        let is_class = |name: &&str| !name.starts_with("META-INF/") && *name != "module-info";
        Ok(names.filter(is_class).map(Into::into).collect())
    }

    /// Puts a class that has no file before all the entries.
    pub fn define(&mut self, class: ClassFile) {
        self.generated.insert(class.name.clone(), class);
    }

    pub fn generated(&self, name: &str) -> Option<&ClassFile> {
        self.generated.get(name)
    }

    /// Has the static method `prepare()` of a generated class of the runtime called before `main`.
    pub fn add_prelude(&mut self, class: &str) {
        self.preludes.push(class.into());
    }

    pub fn preludes(&self) -> &[Name] {
        &self.preludes
    }

    /// The entries that do not exist.
    pub fn missing(&self) -> &[PathBuf] {
        &self.missing
    }

    /// Adds `paths`, each jar followed by what its manifest names.
    fn add(&mut self, mut paths: Vec<PathBuf>, seen: &mut HashSet<PathBuf>) -> Result<()> {
        paths.reverse();
        while let Some(path) = paths.pop() {
            let real = match path.canonicalize() {
                Ok(real) => real,
                Err(cause) if is_absent(&cause) => {
                    self.missing.push(path);
                    continue;
                }
                Err(cause) => return Err(ClassPathError::Unreadable { path, cause }),
            };
            if !seen.insert(real.clone()) {
                continue;
            }
            if real.is_dir() {
                self.entries.push(Entry::Folder(path));
            } else {
                let jar = Jar::open(&path)?;
                let beside = |relative| real.parent().unwrap_or(&real).join(relative);
                paths.extend(jar.manifest().class_path().into_iter().rev().map(beside));
                self.entries.push(Entry::Jar(jar));
            }
        }
        Ok(())
    }
}

impl Entry {
    fn path(&self) -> &Path {
        match self {
            Entry::Folder(folder) => folder,
            Entry::Jar(jar) => jar.path(),
        }
    }

    fn read(&self, name: &str) -> Result<Option<Found>> {
        match self {
            Entry::Folder(folder) => read_loose(&folder.join(name)),
            Entry::Jar(jar) => jar.read(name),
        }
    }
}

/// The entries that exist, as `-cp` would take them.
impl fmt::Display for ClassPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = |entry: &Entry| entry.path().display().to_string();
        f.write_str(&self.entries.iter().map(path).collect::<Vec<_>>().join(":"))
    }
}

/// `folder/*` is the jars in `folder`. They are sorted, so that every build sees one order.
fn expand_wildcard(path: PathBuf) -> Vec<PathBuf> {
    let or_here = |path: &Path| PathBuf::from(if path == "" { Path::new(".") } else { path });
    if path.ends_with("*")
        && let Some(Ok(files)) = path.parent().map(|folder| fs::read_dir(or_here(folder)))
    {
        let is_jar = |path: &PathBuf| path.extension().is_some_and(|it| it == "jar" || it == "JAR");
        let mut jars: Vec<_> = files.flatten().map(|file| file.path()).filter(is_jar).collect();
        jars.sort();
        return jars;
    }
    vec![or_here(&path)]
}

/// Adds the files below `folder`, each after `prefix`. `above` keeps links from leading in circles.
fn list_folder(
    folder: &Path,
    prefix: &str,
    above: &mut Vec<PathBuf>,
    files: &mut Vec<String>,
) -> Result<()> {
    let unreadable = |cause| ClassPathError::Unreadable { path: folder.into(), cause };
    let real = folder.canonicalize().map_err(unreadable)?;
    if above.contains(&real) {
        return Ok(());
    }
    above.push(real);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if !path.is_dir() {
            files.push(name);
        } else if !name.contains('.') {
            list_folder(&path, &format!("{name}/"), above, files)?;
        }
    }
    above.pop();
    Ok(())
}

fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename)
}

fn read_loose(path: &Path) -> Result<Option<Found>> {
    let unreadable = |cause| ClassPathError::Unreadable { path: path.into(), cause };
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => {
            let file = File::open(path).map_err(unreadable)?;
            read_limited(file, path.display().to_string(), unreadable).map(Some)
        }
        Err(cause) if !is_absent(&cause) => Err(unreadable(cause)),
        _ => Ok(None),
    }
}

/// Stops at the limit, whatever size the source claims to have.
fn read_limited(
    source: impl Read,
    origin: String,
    failed: impl FnOnce(io::Error) -> ClassPathError,
) -> Result<Found> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ClassPathError::TooLarge { origin, limit: MAX_FILE_BYTES });
    }
    Ok(Found { bytes, origin })
}
