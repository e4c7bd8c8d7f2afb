//! The class path as a program sees it: numbered entries, each with files of any kind.

use super::{ClassPath, ClassPathError, Entry, Found, Result, read_loose};
use ibrik_classfile::{ClassFile, Name};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// More than any project builds, and far fewer than a home folder has.
const MAX_FILES_IN_FOLDER: usize = 100_000;

impl ClassPath {
    /// A distinct name for each entry, which says nothing of this machine: that of a jar's file,
    /// or `classes/` for a folder.
    pub fn entry_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entry in &self.entries {
            let (stem, ending) = match entry {
                Entry::Folder(_) => ("classes".into(), "/"),
                Entry::Jar(jar) => {
                    (jar.path().file_stem().unwrap_or_default().to_string_lossy(), ".jar")
                }
            };
            let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
            let mut choices = [format!("{stem}{ending}")].into_iter().chain(numbered);
            names.extend(choices.find(|name| !names.contains(name)));
        }
        names
    }

    /// The index of the entry that [`ClassPath::read_class`] takes a class from.
    pub fn entry_of_class(&self, name: &str) -> Option<usize> {
        let file = format!("{name}.class");
        self.entries.iter().position(|entry| match entry {
            Entry::Folder(folder) => folder.join(&file).is_file(),
            Entry::Jar(jar) => jar.has(&file),
        })
    }

    /// The files of an entry, and its folders, which end with a slash. Those of a folder leave out
    /// what lies below a hidden one, such as `.git`.
    pub fn resource_names(&self, entry: usize) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        match &self.entries[entry] {
            Entry::Folder(folder) => list(folder, "", &mut Vec::new(), &mut names)?,
            Entry::Jar(jar) => names.extend(jar.file_names()),
        }
        Ok(names)
    }

    pub fn resource_bytes(&self, entry: usize, name: &str) -> u64 {
        match &self.entries[entry] {
            Entry::Folder(folder) => folder.join(name).metadata().map_or(0, |file| file.len()),
            Entry::Jar(jar) => jar.bytes_of(name).unwrap_or(0),
        }
    }

    /// The classes whose superclasses lead out of the class path to one whose name ends as that
    /// of `ancestor` does. So `ResourceBundle` stands for the JDK's kinds of it too.
    pub fn subclasses(&self, ancestor: &str) -> Result<Vec<String>> {
        let mut superclasses = BTreeMap::<Name, Name>::new();
        for name in self.class_names()? {
            let file = self.read_class(&name)?.and_then(|it| ClassFile::parse(&it.bytes).ok());
            superclasses.extend(file.and_then(|file| Some((file.name, file.super_name?))));
        }
        let ending = ancestor.rsplit('.').next().unwrap_or_default();
        let descends = |&class: &&Name| {
            // The limit ends a circle, which damaged classes may form.
            let line = std::iter::successors(Some(class), |&it| superclasses.get(it));
            line.take(superclasses.len() + 1).last().is_some_and(|top| top.ends_with(ending))
        };
        Ok(superclasses.keys().filter(descends).map(|name| name.replace('/', ".")).collect())
    }

    /// One of [`ClassPath::resource_names`].
    pub fn read_resource(&self, entry: usize, name: &str) -> Result<Option<Found>> {
        match &self.entries[entry] {
            Entry::Folder(folder) => read_loose(&folder.join(name)),
            Entry::Jar(jar) => jar.read(name),
        }
    }
}

/// `above` keeps links from leading in circles.
fn list(
    folder: &Path,
    prefix: &str,
    above: &mut Vec<PathBuf>,
    names: &mut BTreeSet<String>,
) -> Result<()> {
    let unreadable = |path: &Path, cause| ClassPathError::Unreadable { path: path.into(), cause };
    let real = folder.canonicalize().map_err(|cause| unreadable(folder, cause))?;
    if above.contains(&real) {
        return Ok(());
    }
    above.push(real);
    let entries = match fs::read_dir(folder) {
        // No more is found there by `java`.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => None,
        entries => Some(entries.map_err(|cause| unreadable(folder, cause))?),
    };
    for entry in entries.into_iter().flatten() {
        let entry = entry.map_err(|cause| unreadable(folder, cause))?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if names.len() == MAX_FILES_IN_FOLDER {
            let cause = format!("it has over {MAX_FILES_IN_FOLDER} files, too many for resources");
            return Err(unreadable(&above[0], io::Error::other(cause)));
        } else if path.is_file() {
            names.insert(name);
        } else if path.is_dir() && !entry.file_name().as_encoded_bytes().starts_with(b".") {
            let name = name + "/";
            list(&path, &name, above, names)?;
            names.insert(name);
        }
    }
    above.pop();
    Ok(())
}
