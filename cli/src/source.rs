//! Compiles a single source file, as `java Main.java` does.

use crate::cleanup::{Child, Scratch};
use anyhow::{Context, Result, anyhow, bail, ensure};
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::jdk::Jdk;
use std::io::{self, Write};
use std::path::Path;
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
    let (name, text) = (file.display(), read(file)?);
    ensure!(
        jdk.javac().is_file(),
        "{name} cannot be compiled: {} is a Java runtime without a compiler\n  \
         help: install the whole JDK (`apt install openjdk-17-jdk-headless`), or run classes with -cp",
        jdk.home.display()
    );
    let (driver, classes) = (Scratch::new()?, Scratch::new()?);
    driver.write("SourceCompiler.class", DRIVER)?;
    let mut java = Command::new(jdk.tool("java"));
    java.args(JVM_OPTIONS).arg("-cp").arg(driver.path()).arg("SourceCompiler").arg(file);
    java.args(JAVAC_OPTIONS).args(["-cp", &class_path.to_string()]).arg("-d").arg(classes.path());
    // As for `java`, no other source is looked for: this folder has none.
    java.arg("-sourcepath").arg(classes.path());
    // The locale decides how file names are encoded, and must not decide what is built.
    java.env("LC_ALL", "C.UTF-8");
    for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        java.env_remove(variable);
    }

    let (child, mut pipes) = Child::spawn(&mut java)
        .with_context(|| format!("cannot run {}", jdk.tool("java").display()))?;
    thread::spawn(move || pipes.stdin.write_all(text.as_bytes()));
    let messages = io::read_to_string(pipes.stderr)?;
    let main_class = io::read_to_string(pipes.stdout)?;
    if !child.wait()?.success() {
        // A JVM that cannot start says why on standard output.
        let messages = if messages.is_empty() { &main_class } else { &messages };
        bail!("{name} does not compile\n{}", messages.trim_end());
    }
    ensure!(
        !main_class.is_empty(),
        "{name} declares no class\n  help: add one with a `main` method"
    );
    Ok(Compiled { classes, main_class })
}

fn read(file: &Path) -> Result<String> {
    let name = file.display();
    let bytes = fs::read(file)
        .map_err(|cause| anyhow!("cannot read {name}: {cause}\n  help: check the path"))?;
    let text = str::from_utf8(&bytes).map_err(|cause| {
        let line = bytes[..cause.valid_up_to()].split(|&byte| byte == b'\n').count();
        anyhow!("{name} is not UTF-8 text, from line {line} on\n  help: save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
