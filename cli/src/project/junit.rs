//! JUnit for a project that brings none: the jars that this machine already has. None is fetched.

use super::stamp;
use anyhow::{Context, Result, ensure};
use ibrik_builder::classpath::ClassPath;
use std::env;
use std::path::{Path, PathBuf};

pub const HELP: &str = "run `ibrik doctor --fix`, or put JUnit's jars in the project's lib/test; \
                        junit-platform-console-standalone.jar has all of them in one";

const JUPITER_TEST: &str = "org/junit/jupiter/api/Test";
const VINTAGE_TEST: &str = "org/junit/Test";

/// Where Debian, Fedora and Arch put them, whose names have no version.
const SYSTEM_FOLDERS: [&str; 7] =
    ["", "junit5", "opentest4j", "apiguardian", "hamcrest", "junit", "junit4"];
const SYSTEM_ROOT: &str = "/usr/share/java";

/// A jar: its group in Maven's local repository, and the names that it goes by.
type Artifact = (&'static str, &'static [&'static str]);

const JUPITER: [Artifact; 5] = [
    ("org/junit/jupiter", &["junit-jupiter-api"]),
    ("org/junit/jupiter", &["junit-jupiter-params"]),
    ("org/junit/platform", &["junit-platform-commons"]),
    ("org/opentest4j", &["opentest4j"]),
    ("org/apiguardian", &["apiguardian-api"]),
];
/// What runs Jupiter's tests on a JVM.
const ENGINE: [Artifact; 3] = [
    ("org/junit/jupiter", &["junit-jupiter-engine"]),
    ("org/junit/platform", &["junit-platform-engine"]),
    ("org/junit/platform", &["junit-platform-launcher"]),
];
const VINTAGE: [Artifact; 2] =
    [("junit", &["junit4", "junit"]), ("org/hamcrest", &["hamcrest", "hamcrest-core"])];

/// Each list is a whole JUnit, or empty.
pub struct Installed {
    pub jupiter: Vec<PathBuf>,
    pub vintage: Vec<PathBuf>,
}

impl Installed {
    pub fn find() -> Installed {
        let whole = |artifacts: &[Artifact], test: &str| {
            let from = |place: fn(&Artifact) -> Option<PathBuf>| {
                let jars: Vec<_> = artifacts.iter().map(place).collect::<Option<_>>()?;
                has_class(&jars, test).ok()?.then_some(jars)
            };
            from(in_system).or_else(|| from(in_maven_repository)).unwrap_or_default()
        };
        Installed { jupiter: whole(&JUPITER, JUPITER_TEST), vintage: whole(&VINTAGE, VINTAGE_TEST) }
    }
}

/// The jars to add to `class_path`, which are none if it has a JUnit of its own.
pub fn missing_from(class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if has_class(class_path, JUPITER_TEST)? || has_class(class_path, VINTAGE_TEST)? {
        return Ok(Vec::new());
    }
    let Installed { jupiter, vintage } = Installed::find();
    ensure!(
        !jupiter.is_empty() || !vintage.is_empty(),
        "the tests need JUnit, and there is none in lib/test, {} or ~/.m2\n  help: {HELP}",
        system_root().display()
    );
    Ok([jupiter, vintage].concat())
}

/// Likewise for JUnit 5's engine and launcher.
pub fn engine_missing_from(class_path: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if has_class(class_path, "org/junit/platform/launcher/Launcher")? {
        return Ok(Vec::new());
    }
    let from = |place: fn(&Artifact) -> Option<PathBuf>| ENGINE.iter().map(place).collect();
    let jars: Option<Vec<_>> = from(in_system);
    jars.or_else(|| from(in_maven_repository)).with_context(|| {
        format!("integration tests need JUnit 5's engine and launcher, and there are none\n  help: {HELP}")
    })
}

fn has_class(class_path: &[PathBuf], name: &str) -> Result<bool> {
    Ok(ClassPath::open(class_path.to_vec())?.read_class(name)?.is_some())
}

fn system_root() -> PathBuf {
    env::var_os("IBRIK_SYSTEM_JARS").unwrap_or(SYSTEM_ROOT.into()).into()
}

fn in_system((_, names): &Artifact) -> Option<PathBuf> {
    let places = |name| SYSTEM_FOLDERS.map(|it| system_root().join(it).join(format!("{name}.jar")));
    names.iter().flat_map(places).find(|jar| jar.is_file())
}

/// The newest version there, short of JUnit 6.
fn in_maven_repository((group, names): &Artifact) -> Option<PathBuf> {
    let group = env::home_dir()?.join(".m2/repository").join(group);
    names.iter().find_map(|name| {
        let jar = |folder: &Path| {
            let version = folder.file_name()?.to_str()?;
            let numbers =
                version.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>()?;
            let jar = folder.join(format!("{name}-{version}.jar"));
            (numbers[0] < 6 && jar.is_file()).then_some((numbers, jar))
        };
        stamp::children(&group.join(name)).filter_map(|it| jar(&it)).max().map(|(_, jar)| jar)
    })
}
