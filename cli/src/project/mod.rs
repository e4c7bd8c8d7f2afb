//! The project that ibrik is run in: a folder with an `ibrik.toml`, a `pom.xml` or `src/main/java`.
//!
//! A project supplies what the command line leaves out: options, a class path and a main class.
//! All that is made for it lies in `target`, which can be deleted at any time.

pub mod defaults;
mod integration;
mod javac;
pub mod junit;
mod maven;
pub mod settings;
pub mod stamp;

use anyhow::{Context, Result, bail};
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::jdk::Jdk;
use settings::Settings;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::{env, iter};

const POM: &str = "pom.xml";
const MAIN_SOURCES: &str = "src/main/java";
const TEST_SOURCES: &str = "src/test/java";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Main,
    Test,
}

pub struct Project {
    /// Relative to the current folder, and empty if it is that.
    root: PathBuf,
}

impl Project {
    /// The nearest one, from the current folder upwards.
    pub fn find() -> Option<Project> {
        let depth = env::current_dir().ok()?.ancestors().count();
        let mut roots = (0..depth).map(|up| iter::repeat_n("..", up).collect::<PathBuf>());
        let is_root = |root: &PathBuf| {
            let has = |name| root.join(name).exists();
            has(settings::FILE) || has(POM) || root == Path::new("") && has(MAIN_SOURCES)
        };
        roots.find(is_root).map(|root| Project { root })
    }

    pub fn settings(&self) -> Result<Settings> {
        Settings::read(&self.root)
    }

    /// What its main classes are made from, besides their libraries.
    pub fn sources(&self) -> [PathBuf; 3] {
        [MAIN_SOURCES, POM, settings::FILE].map(|name| self.path(name))
    }

    pub fn is_output(&self, path: &Path) -> bool {
        let (path, target) = (path::absolute(path), path::absolute(self.path("target")));
        path.is_ok_and(|path| target.is_ok_and(|target| path.starts_with(target)))
    }

    /// Where `ibrik build` writes without `-o`.
    pub fn firmware_path(&self, board: &str, extension: &str) -> Result<PathBuf> {
        let folder = self.path(".").canonicalize()?;
        let name = folder.file_name().unwrap_or("firmware".as_ref()).display();
        Ok(self.output_folder()?.join(format!("{name}-{board}.{extension}")))
    }

    /// The class that `ibrik.toml` names, or else the only one in `classes` with a `main` method.
    pub fn main_class(&self, classes: &Path) -> Result<String> {
        if let Some(main) = self.settings()?.main {
            return Ok(main);
        }
        let help =
            format!("name it after the options, or with `main = \"...\"` in {}", settings::FILE);
        match &ibrik_builder::main_classes(&ClassPath::open([classes.into()])?)?[..] {
            [only] => Ok(only.clone()),
            [] => bail!(
                "no class in {} has a main method\n  help: write one, or {help}",
                classes.display()
            ),
            several => bail!("which is the main class: {}?\n  help: {help}", several.join(", ")),
        }
    }

    /// Brings the classes up to date, and gives their folder first. Empty if it names no classes.
    fn class_path(&self, jdk: &Jdk, scope: Scope) -> Result<Vec<PathBuf>> {
        let mut libraries = self.settings()?.class_path;
        let has = |name| self.path(name).exists();
        if !has(POM) && !has(MAIN_SOURCES) && !has(TEST_SOURCES) {
            return Ok(libraries);
        }
        // An editor and a terminal may well start ibrik at the same time.
        let lock = self.output_folder()?.join("lock");
        let lock =
            File::create(&lock).with_context(|| format!("cannot write {}", lock.display()))?;
        let _ = lock.lock();
        if has(POM) {
            return Ok([maven::class_path(self, jdk, scope)?, libraries].concat());
        }

        libraries.extend(self.jars("lib"));
        let mut entries = javac::compile(self, jdk, MAIN_SOURCES, "classes", libraries)?;
        if scope == Scope::Test && has(TEST_SOURCES) {
            entries.extend(self.jars("lib/test"));
            entries.extend(junit::missing_from(&entries)?);
            entries = javac::compile(self, jdk, TEST_SOURCES, "test-classes", entries)?;
        }
        Ok(entries)
    }

    fn jars(&self, folder: &str) -> Option<PathBuf> {
        Some(self.path(folder)).filter(|it| it.is_dir()).map(|it| it.join("*"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn output_folder(&self) -> Result<PathBuf> {
        let folder = self.path("target/ibrik");
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }
}

/// The class path of a command: what `-cp` gives, or the project, or `CLASSPATH`, or `.`.
pub fn class_path(given: Option<&OsStr>, jdk: &Jdk, scope: Scope) -> Result<Vec<PathBuf>> {
    if let Some(project) = Project::find().filter(|_| given.is_none()) {
        let entries = project.class_path(jdk, scope)?;
        if !entries.is_empty() {
            return Ok(entries);
        }
    }
    let text = given.map(Into::into).or_else(|| env::var_os("CLASSPATH")).unwrap_or(".".into());
    Ok(env::split_paths(&text).collect())
}
