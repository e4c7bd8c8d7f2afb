//! Compiles Java sources: a single file as `java Main.java` does, or those of a project.

use crate::cleanup::{Child, Scratch};
use anyhow::{Context, Result, anyhow, bail, ensure};
use ibrik_builder::api;
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::jdk::Jdk;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

/// `java/SourceCompiler.java`.
const DRIVER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/SourceCompiler.class"));

/// The compiler runs for less than a second, so its JVM is set up to start quickly.
const JVM_OPTIONS: &[&str] = &[
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Xmn128m",
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
];

const JAVAC_OPTIONS: &[&str] =
    &["-g", "-proc:none", "-Xdiags:verbose", "-Xlint:-options", "-implicit:none"];

pub struct Compiled {
    pub classes: Scratch,
    pub main_class: String,
}

pub fn compile(jdk: &Jdk, file: &Path, class_path: &ClassPath) -> Result<Compiled> {
    let text = read(file)?;
    let (driver, classes) = (Scratch::new()?, Scratch::new()?);
    driver.write("SourceCompiler.class", DRIVER)?;
    let mut java = Command::new(jdk.tool("java"));
    java.args(JVM_OPTIONS).arg("-cp").arg(driver.path()).arg("SourceCompiler").arg(file);
    let _api = add_options(&mut java, class_path, classes.path())?;
    let main_class = run(jdk, file, java, text)?;
    ensure!(
        !main_class.is_empty(),
        "{} declares no class\n  help: add one with a `main` method",
        file.display()
    );
    Ok(Compiled { classes, main_class })
}

/// Compiles `files`, which are the sources of `folder`, into `classes`.
pub fn compile_all(
    jdk: &Jdk,
    folder: &Path,
    files: &[PathBuf],
    class_path: &ClassPath,
    classes: &Path,
) -> Result<()> {
    let mut javac = Command::new(jdk.javac());
    javac.args(JVM_OPTIONS.iter().map(|option| format!("-J{option}")));
    let _api = add_options(&mut javac, class_path, classes)?;
    javac.args(files);
    run(jdk, folder, javac, String::new()).map(drop)
}

/// Gives the folder of ibrik's API, which comes first here as it does in a build.
fn add_options(compiler: &mut Command, class_path: &ClassPath, classes: &Path) -> Result<Scratch> {
    let folder = Scratch::new()?;
    let mut path = folder.write("ibrik-api.jar", &api::classes_jar())?.into_os_string();
    if let Some(given) = Some(class_path.to_string()).filter(|it| !it.is_empty()) {
        path.push(format!(":{given}"));
    }
    compiler.args(JAVAC_OPTIONS).arg("-cp").arg(path);
    // As for `java`, no other source is looked for: this folder has none.
    compiler.arg("-d").arg(classes).arg("-sourcepath").arg(classes);
    Ok(folder)
}

/// Gives what the compiler prints on standard output.
fn run(jdk: &Jdk, sources: &Path, mut compiler: Command, input: String) -> Result<String> {
    let name = sources.display();
    ensure!(
        jdk.javac().is_file(),
        "{name} cannot be compiled: {} is a Java runtime without a compiler\n  \
         help: install the whole JDK (`apt install openjdk-17-jdk-headless`), or run classes with -cp",
        jdk.home.display()
    );
    // The locale decides how file names are encoded, and must not decide what is built.
    compiler.env("LC_ALL", "C.UTF-8");
    for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "_JAVA_OPTIONS"]
    {
        compiler.env_remove(variable);
    }
    let (child, mut pipes) = Child::spawn(&mut compiler)
        .with_context(|| format!("cannot run {}", compiler.get_program().display()))?;
    thread::spawn(move || pipes.stdin.write_all(input.as_bytes()));
    let messages = io::read_to_string(pipes.stderr)?;
    let printed = io::read_to_string(pipes.stdout)?;
    if !child.wait()?.success() {
        // A JVM that cannot start says why on standard output.
        let messages = if messages.is_empty() { &printed } else { &messages };
        bail!("{name} does not compile\n{}", messages.trim_end());
    }
    Ok(printed)
}

/// A text file of the user's.
pub fn read(file: &Path) -> Result<String> {
    let name = file.display();
    let bytes = fs::read(file)
        .map_err(|cause| anyhow!("cannot read {name}: {cause}\n  help: check the path"))?;
    let text = str::from_utf8(&bytes).map_err(|cause| {
        let line = bytes[..cause.valid_up_to()].split(|&byte| byte == b'\n').count();
        anyhow!("{name} is not UTF-8 text, from line {line} on\n  help: save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
