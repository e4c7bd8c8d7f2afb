//! A program that runs on a board and on the JVM, in the format of `tests/conformance/README.md`.

use crate::launcher;
use crate::locate::Jdk;
use crate::tools::{self, has_extension};
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::ffi::{OsStr, OsString};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

/// Where Debian keeps its jars.
const JARS: &str = "/usr/share/java";

pub struct Case {
    pub folder: PathBuf,
    pub classes: PathBuf,
    /// The classes that are kept off the class path.
    late: PathBuf,
    jars: Vec<PathBuf>,
}

impl Case {
    pub fn compile(folder: &Path) -> Result<Case> {
        let mut sources = tools::files(folder)?;
        sources.retain(|file| !file.ends_with("expected"));
        let jars =
            Vec::from_iter(read(&folder.join("jars")).lines().map(|it| Path::new(JARS).join(it)));
        let within = |out: &Path| Case {
            folder: folder.into(),
            classes: out.join("classes"),
            late: out.join("late"),
            jars: jars.clone(),
        };
        Ok(within(&tools::cached_classes(&sources, |out| within(out).fill(&sources))?))
    }

    fn fill(&self, sources: &[PathBuf]) -> Result<()> {
        fs::create_dir(&self.classes)?;
        fs::create_dir(&self.late)?;
        let [then, late, resources] = ["then", "late", "resources"].map(|it| self.folder.join(it));
        let part_of = |file: &Path| [&then, &late].into_iter().find(|it| file.starts_with(it));
        let of = |part: Option<&PathBuf>, extension| -> Vec<PathBuf> {
            let chosen = |file: &&PathBuf| part_of(file) == part && has_extension(file, extension);
            sources.iter().filter(chosen).cloned().collect()
        };
        let compile = |mut compiler: Command, sources: Vec<PathBuf>, out: &Path| {
            if sources.is_empty() {
                return Ok(());
            }
            compiler.args(["-nowarn", "-cp"]).arg(self.class_path()?).arg("-d").arg(out);
            tools::run(compiler.args(sources))
        };

        let generated = tempfile::tempdir()?;
        let mut first = of(None, "java");
        first.extend(self.generate(&of(None, "proto"), generated.path())?);
        compile(self.java_compiler()?, first, &self.classes)?;
        compile(Command::new("kotlinc"), of(None, "kt"), &self.classes)?;
        compile(Command::new("scalac"), of(None, "scala"), &self.classes)?;
        compile(self.java_compiler()?, of(Some(&late), "java"), &self.late)?;
        compile(self.java_compiler()?, of(Some(&then), "java"), &self.classes)?;
        assemble(&of(Some(&then), "j"), &self.classes)?;
        for name in self.text("then/remove").lines() {
            fs::remove_file(self.classes.join(name))?;
        }
        for file in sources.iter().filter(|file| file.starts_with(&resources)) {
            let copy = self.classes.join(file.strip_prefix(&resources)?);
            fs::create_dir_all(copy.parent().expect("it is below a folder"))?;
            fs::copy(file, copy)?;
        }
        Ok(())
    }

    fn java_compiler(&self) -> Result<Command> {
        match self.text("compiler").split_whitespace().collect::<Vec<_>>().split_first() {
            None => tools::javac(),
            Some((program, options)) => {
                let mut compiler = Command::new(program);
                compiler.args(options);
                Ok(compiler)
            }
        }
    }

    /// The Java sources that `protoc` makes of `schemas`.
    fn generate(&self, schemas: &[PathBuf], out: &Path) -> Result<Vec<PathBuf>> {
        if !schemas.is_empty() {
            let mut protoc = Command::new("protoc");
            tools::run(
                protoc.arg("-I").arg(&self.folder).arg("--java_out").arg(out).args(schemas),
            )?;
        }
        tools::files(out)
    }

    fn class_path(&self) -> Result<OsString> {
        Ok(env::join_paths([&self.classes].into_iter().chain(&self.jars))?)
    }

    /// The text of a file that a case may leave out.
    pub fn text(&self, name: &str) -> String {
        read(&self.folder.join(name))
    }

    pub fn is_open_world(&self) -> bool {
        self.text("flags").split_whitespace().any(|flag| flag == "--open-world")
    }

    /// `java`, with the defaults of a board.
    pub fn on_jvm(&self) -> Result<Command> {
        let mut java = Command::new(Jdk::locate(None)?.tool("java"));
        java.args(["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"]);
        let flags = self.text("flags");
        let flags: Vec<&str> = flags.split_whitespace().collect();
        let heaps = flags.windows(2).filter(|pair| pair[0] == "--heap");
        java.args(heaps.map(|pair| format!("-Xmx{}", pair[1]))).env("LC_ALL", "C.UTF-8");
        java.args(flags.iter().filter(|it| it.starts_with("-D") || it.starts_with("-ea")));
        Ok(java)
    }

    pub fn on_board(&self, ibrik: &Path, board: &str, seconds: u32) -> Command {
        let mut command = Command::new(ibrik);
        command.args(["run", "--board", board, "--timeout", &seconds.to_string()]);
        command.args(self.text("flags").split_whitespace());
        command
    }

    /// Adds the program and its input to a command of [`Case::on_jvm`] or [`Case::on_board`].
    pub fn run(&self, command: &mut Command, more_arguments: &[&OsStr]) -> Result<Output> {
        command.arg("-cp").arg(self.class_path()?).arg("Main");
        command.args(self.text("args").lines()).args(more_arguments).stdin(self.input(Vec::new())?);
        command.output().with_context(|| format!("cannot run {command:?}"))
    }

    /// Likewise, for the firmware of [`launcher::build`] to load the program.
    pub fn run_loaded(&self, command: &mut Command, firmware: &Path) -> Result<Output> {
        let mut classes = Vec::new();
        launcher::send(&self.classes, &mut classes)?;
        command.arg(firmware).args(self.text("args").lines()).stdin(self.input(classes)?);
        command.output().with_context(|| format!("cannot run {command:?}"))
    }

    /// Likewise, as an app of that firmware.
    pub fn run_as_app(&self, command: &mut Command, firmware: &Path) -> Result<Output> {
        let flags = self.text("flags");
        let assertions = flags.split_whitespace().filter(|it| it.starts_with("-ea"));
        let _image = launcher::add_app(command, firmware, &self.class_path()?, assertions)?;
        command.arg(firmware).args(self.text("args").lines()).stdin(self.input(Vec::new())?);
        command.output().with_context(|| format!("cannot run {command:?}"))
    }

    fn input(&self, start: Vec<u8>) -> Result<fs::File> {
        let mut input = tempfile::tempfile()?;
        input.write_all(&start)?;
        for file in tools::files(&self.late)? {
            let name = file.strip_prefix(&self.late)?.with_extension("");
            let name = name.to_string_lossy().replace('/', ".");
            writeln!(input, "{name} {}", BASE64_STANDARD.encode(fs::read(&file)?))?;
        }
        input.write_all(&fs::read(self.folder.join("stdin")).unwrap_or_default())?;
        input.rewind()?;
        Ok(input)
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn assemble(sources: &[PathBuf], out: &Path) -> Result<()> {
    if !sources.is_empty() {
        let output = Command::new("jasmin").arg("-d").arg(out).args(sources).output();
        let Output { status, stderr, .. } = output.context("cannot run jasmin")?;
        let messages = String::from_utf8_lossy(&stderr);
        // Jasmin exits with 0 after errors.
        ensure!(status.success() && !messages.contains("Found "), "jasmin failed: {messages}");
    }
    Ok(())
}

/// Fails with what differs, and with what it takes to try `command` again.
pub fn compare(expected: &[u8], status: i32, actual: &Output, command: &Command) -> Result<()> {
    let mut problems = differences(expected, &actual.stdout);
    if actual.status.code() != Some(status) {
        problems.push(format!("{}, not {status}", actual.status));
    }
    if problems.is_empty() {
        return Ok(());
    }
    let stderr = String::from_utf8_lossy(&actual.stderr);
    let lines: Vec<&str> = stderr.lines().collect();
    let last = &lines[lines.len().saturating_sub(12)..];
    problems.extend(last.iter().map(|line| format!("stderr: {line}")));
    anyhow::bail!("{}\ncommand: {}", problems.join("\n"), format!("{command:?}").replace('"', ""))
}

/// Prints a verdict, and tells whether it is a pass.
pub fn report(name: &str, verdict: &Result<()>) -> bool {
    match verdict {
        Ok(()) => println!("ok    {}", name.trim_end()),
        Err(error) => {
            println!("FAIL  {name}\n      {}", format!("{error:#}").replace('\n', "\n      "))
        }
    }
    verdict.is_ok()
}

/// The first few lines that differ.
fn differences(expected: &[u8], actual: &[u8]) -> Vec<String> {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n').map(Some).chain([None]);
    let show = |line: Option<&[u8]>| {
        line.map_or("(the end)".into(), |it| format!("{:.200}", it.escape_ascii().to_string()))
    };
    let differing = lines(expected).zip(lines(actual)).zip(1..).filter(|((a, b), _)| a != b);
    let describe =
        |((a, b), number)| format!("line {number}\n  expected {}\n  actual   {}", show(a), show(b));
    differing.take(4).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::differences;

    #[test]
    fn every_difference_counts_even_a_missing_end() {
        let texts: [&[u8]; 5] = [b"", b"a", b"a\n", b"a\n\n", b"a\nb"];
        for (expected, actual) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            assert_eq!(differences(expected, actual).is_empty(), expected == actual);
        }
    }
}
