//! Runs the benchmarks.

use super::name_of;
use super::peers::Peers;
use crate::tools;
use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUN_OPTIONS: [&str; 5] = ["--count", "--heap", "64M", "--timeout", "300"];
/// Rounds to warm up, and rounds to take the median of.
const ARGUMENTS: [&str; 2] = ["4", "9"];
const TRAINING_ARGUMENTS: [&str; 2] = ["1", "2"];
const HELLO: [&str; 6] = ["--count", "--heap", "32K", "--stack", "16K", "examples/Hello.java"];

/// One way to build a benchmark.
pub struct Build {
    pub dispatch: &'static str,
    pub has_profile: bool,
}

impl Build {
    /// The default first.
    pub const ALL: [Build; 4] = [
        Build { dispatch: "caches", has_profile: false },
        Build { dispatch: "tables", has_profile: false },
        Build { dispatch: "caches", has_profile: true },
        Build { dispatch: "tables", has_profile: true },
    ];
}

pub struct Benchmark {
    pub classes: PathBuf,
    /// What it prints before its count: its name, and the peers' checksum.
    prefix: String,
}

impl Benchmark {
    pub fn compile(folder: &Path, peers: &Peers) -> Result<Benchmark> {
        let (name, sources) = (name_of(folder), tools::files(folder)?);
        let checksum = peers.checksum(name).with_context(|| format!("peers.tsv lacks {name}"))?;
        let classes = tools::cached_classes(&sources, |out| {
            tools::run(tools::javac()?.arg("-d").arg(out).args(&sources))
        })?;
        Ok(Benchmark { classes, prefix: format!("{name} checksum={checksum} ns=") })
    }

    /// The instructions of one round. `program` is what `command` is to run.
    pub fn count(
        &self,
        command: &mut Command,
        program: &[&OsStr],
        rounds: [&str; 2],
    ) -> Result<f64> {
        command.args(RUN_OPTIONS).args(program);
        let (line, prefix) = (output(command.args(rounds))?, &self.prefix);
        let count = line.trim().strip_prefix(prefix).and_then(|count| count.parse().ok());
        count.with_context(|| {
            format!("{command:?} printed {line:?}, and not {prefix:?} and a count")
        })
    }
}

pub struct Runner<'a> {
    pub ibrik: PathBuf,
    pub flags: &'a [String],
}

impl Runner<'_> {
    /// The instructions of one round, by board and by build.
    pub fn measure(
        &self,
        folder: &Path,
        boards: &[&str],
        builds: &[Build],
        peers: &Peers,
    ) -> Result<Vec<Vec<f64>>> {
        let (name, benchmark) = (name_of(folder), Benchmark::compile(folder, peers)?);
        let program = ["-cp".as_ref(), benchmark.classes.as_ref(), "Main".as_ref()];
        let run = |command: &mut Command, arguments| benchmark.count(command, &program, arguments);
        // One board's profile serves all.
        let profile = scratch_file(&format!("{name}.profile"))?;
        if builds.iter().any(|build| build.has_profile) {
            run(self.command(boards[0]).arg("--profile-out").arg(&profile), TRAINING_ARGUMENTS)?;
        }
        let measure = |board: &str, build: &Build| {
            let mut command = self.command(board);
            if build.has_profile {
                command.arg("--profile").arg(&profile);
            }
            run(command.args(["--dispatch", build.dispatch]), ARGUMENTS)
        };
        boards
            .iter()
            .map(|board| builds.iter().map(|build| measure(board, build)).collect())
            .collect()
    }

    /// The statistics of hello world.
    pub fn start_up(&self, board: &str) -> Result<serde_json::Value> {
        let file = scratch_file(&format!("hello-{board}.json"))?;
        output(self.command(board).arg("--stats").arg(&file).args(HELLO))?;
        Ok(serde_json::from_slice(&fs::read(file)?)?)
    }

    pub fn command(&self, board: &str) -> Command {
        let mut command = Command::new(&self.ibrik);
        command.args(["run", "--board", board]).args(self.flags);
        command
    }
}

pub fn scratch_file(name: &str) -> Result<PathBuf> {
    let file = tools::target_folder()?.join("bench").join(name);
    fs::create_dir_all(file.parent().expect("it is in a folder"))?;
    Ok(file)
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed ({}):\n{messages}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
