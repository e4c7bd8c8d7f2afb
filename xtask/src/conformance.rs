//! Runs the cases of `tests/conformance`, whose README gives the format. A case passes when its
//! standard output and exit status are those that a JVM gave.

use crate::locate::Jdk;
use crate::suite::Tally;
use crate::tools::{self, has_extension};
use anyhow::{Context, Result, ensure};
use ibrik_boards::Description;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

const ROOT: &str = "tests/conformance";
const TIME_LIMIT_SECONDS: &str = "120";

#[derive(Default, clap::Args)]
pub struct Options {
    /// Groups or cases, such as `core` or `core/floats` [default: all]
    names: Vec<String>,
    /// Run on this board alone
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// Run on one board of each instruction set
    #[arg(long, conflicts_with_all = ["board", "jvm"])]
    each_isa: bool,
    /// Run on the JDK instead
    #[arg(long, conflicts_with = "board")]
    jvm: bool,
    /// Write each `expected` from what the JDK prints
    #[arg(long, requires = "jvm")]
    record: bool,
    /// Run each case with counters, and then with its own profile
    #[arg(long, conflicts_with = "jvm")]
    profile: bool,
    /// Run each case this many times
    #[arg(long, value_name = "N")]
    repeat: Option<usize>,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
    /// More options for `ibrik run`
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Options {
    /// What flags change does not depend on the board, so they are tried once for each instruction set.
    pub fn of_group(group: &str, flags: &[&str]) -> Options {
        let each_isa = !flags.is_empty();
        let flags = flags.iter().map(|&flag| flag.into()).collect();
        Options { names: vec![group.into()], flags, each_isa, ..Options::default() }
    }

    pub fn on_several_cores(board: &Description) -> Options {
        let options = Options::of_group("threads", &["--cores", &cores(board)]);
        Options { board: Some(board.name.into()), ..options }
    }

    pub fn repeated(self, times: usize) -> Options {
        Options { repeat: Some(times), ..self }
    }
}

/// How many cores race, where the board has them.
pub fn cores(board: &Description) -> String {
    board.max_cores.min(4).to_string()
}

pub fn run(options: &Options) -> Result<Tally> {
    let folders = tools::programs(Path::new(ROOT), &options.names)?;
    let cases: Vec<Case> =
        tools::in_parallel(&folders, |it| Case::compile(it)).into_iter().collect::<Result<_>>()?;
    let (launcher, boards) = match &options.board {
        _ if options.jvm => (Jdk::locate(None)?.tool("java"), vec![None]),
        Some(board) => (tools::ibrik(options.ibrik.as_deref())?, vec![Some(&**board)]),
        None if options.each_isa => (
            tools::ibrik(options.ibrik.as_deref())?,
            ibrik_boards::one_of_each_isa().map(|it| Some(it.name)).collect(),
        ),
        None => (
            tools::ibrik(options.ibrik.as_deref())?,
            ibrik_boards::ALL.iter().map(|it| Some(it.name)).collect(),
        ),
    };
    let runs: Vec<_> =
        cases.iter().flat_map(|case| boards.iter().map(move |&it| (case, it))).collect();
    let runs = runs.repeat(options.repeat.unwrap_or(1));
    let verdicts = tools::in_parallel(&runs, |&(case, board)| {
        let name = case.folder.strip_prefix(ROOT).unwrap_or(&case.folder).display();
        let name = format!("{name} on {} {}", board.unwrap_or("the JVM"), options.flags.join(" "));
        let check = |more: &[&OsStr]| case.check(Command::new(&launcher), board, options, more);
        let verdict = if options.profile { with_own_profile(check) } else { check(&[]) };
        match &verdict {
            Ok(()) => println!("ok    {}", name.trim_end()),
            Err(error) => {
                println!("FAIL  {name}\n      {}", format!("{error:#}").replace('\n', "\n      "))
            }
        }
        (name, verdict.is_ok())
    });
    let mut tally = Tally::default();
    verdicts.into_iter().for_each(|(name, has_passed)| tally.count(name, has_passed));
    Ok(tally)
}

fn with_own_profile(check: impl Fn(&[&OsStr]) -> Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("profile");
    check(&["--profile-out".as_ref(), file.as_ref()]).context("with counters")?;
    check(&["--profile".as_ref(), file.as_ref()]).context("with its profile")
}

struct Case {
    folder: PathBuf,
    classes: PathBuf,
}

impl Case {
    fn compile(folder: &Path) -> Result<Case> {
        let mut sources = tools::files(folder)?;
        sources.retain(|file| !file.ends_with("expected"));
        let then = folder.join("then");
        let classes = tools::cached_classes(&sources, |out| {
            let of = |is_later: bool, extension| -> Vec<_> {
                let chosen = |file: &&PathBuf| {
                    file.starts_with(&then) == is_later && has_extension(file, extension)
                };
                sources.iter().filter(chosen).collect()
            };
            for sources in [of(false, "java"), of(true, "java")].iter().filter(|it| !it.is_empty())
            {
                tools::run(
                    tools::javac()?
                        .args(["-nowarn", "-cp"])
                        .arg(out)
                        .arg("-d")
                        .arg(out)
                        .args(sources),
                )?;
            }
            assemble(&of(true, "j"), out)?;
            Ok(read(&then.join("remove"))
                .lines()
                .try_for_each(|name| fs::remove_file(out.join(name)))?)
        })?;
        Ok(Case { folder: folder.into(), classes })
    }

    /// Runs the case on `board`, or on the JVM if there is none.
    fn check(
        &self,
        mut command: Command,
        board: Option<&str>,
        options: &Options,
        more: &[&OsStr],
    ) -> Result<()> {
        let flags = read(&self.folder.join("flags"));
        let flags: Vec<&str> = flags.split_whitespace().collect();
        if let Some(board) = board {
            command.args(["run", "--board", board, "--timeout", TIME_LIMIT_SECONDS]);
            command.args(flags).args(&options.flags).args(more);
        } else {
            command.args(["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"]);
            let heaps = flags.windows(2).filter(|pair| pair[0] == "--heap");
            command.args(heaps.map(|pair| format!("-Xmx{}", pair[1]))).env("LC_ALL", "C.UTF-8");
        }
        command
            .arg("-cp")
            .arg(&self.classes)
            .arg("Main")
            .args(read(&self.folder.join("args")).lines());
        command.stdin(File::open(self.folder.join("stdin")).map_or(Stdio::null(), Stdio::from));
        let Output { status, stdout, stderr } =
            command.output().with_context(|| format!("cannot run {command:?}"))?;

        let expected_status = read(&self.folder.join("status")).trim().parse().unwrap_or(0);
        let status_differs = status.code() != Some(expected_status);
        if options.record && !status_differs {
            fs::write(self.folder.join("expected"), &stdout)?;
        }
        let expected = fs::read(self.folder.join("expected")).context("cannot read `expected`")?;
        let mut problems = differences(&expected, &stdout);
        problems.extend(status_differs.then(|| format!("{status}, not {expected_status}")));
        if problems.is_empty() {
            return Ok(());
        }
        let stderr = String::from_utf8_lossy(&stderr);
        let lines: Vec<&str> = stderr.lines().collect();
        problems.extend(
            lines[lines.len().saturating_sub(12)..].iter().map(|line| format!("stderr: {line}")),
        );
        anyhow::bail!(
            "{}\ncommand: {}",
            problems.join("\n"),
            format!("{command:?}").replace('"', "")
        )
    }
}

/// The text of a file that a case may leave out.
fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

fn assemble(sources: &[&PathBuf], out: &Path) -> Result<()> {
    if !sources.is_empty() {
        let output = Command::new("jasmin").arg("-d").arg(out).args(sources).output();
        let Output { status, stderr, .. } = output.context("cannot run jasmin")?;
        let messages = String::from_utf8_lossy(&stderr);
        // Jasmin exits with 0 after errors.
        ensure!(status.success() && !messages.contains("Found "), "jasmin failed: {messages}");
    }
    Ok(())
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
