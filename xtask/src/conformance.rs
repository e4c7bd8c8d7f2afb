//! Runs the cases of `tests/conformance`, whose README gives the format. A case passes when its
//! standard output and exit status are those that a JVM gave.

use crate::case::{self, Case};
use crate::suite::Tally;
use crate::tools;
use anyhow::{Context, Result};
use ibrik_boards::Description;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = "tests/conformance";
const TIME_LIMIT_SECONDS: u32 = 120;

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
    let boards = match &options.board {
        _ if options.jvm => vec![None],
        Some(board) => vec![Some(&**board)],
        None if options.each_isa => {
            ibrik_boards::one_of_each_isa().map(|it| Some(it.name)).collect()
        }
        None => ibrik_boards::ALL.iter().map(|it| Some(it.name)).collect(),
    };
    let ibrik = if options.jvm { PathBuf::new() } else { tools::ibrik(options.ibrik.as_deref())? };
    let runs: Vec<_> =
        cases.iter().flat_map(|case| boards.iter().map(move |&it| (case, it))).collect();
    let runs = runs.repeat(options.repeat.unwrap_or(1));
    let verdicts = tools::in_parallel(&runs, |&(case, board)| {
        let name = case.folder.strip_prefix(ROOT).unwrap_or(&case.folder).display();
        let name = format!("{name} on {} {}", board.unwrap_or("the JVM"), options.flags.join(" "));
        let check = |more: &[&OsStr]| {
            let Some(board) = board else { return check(case, &mut case.on_jvm()?, options) };
            let mut command = case.on_board(&ibrik, board, TIME_LIMIT_SECONDS);
            check(case, command.args(&options.flags).args(more), options)
        };
        let verdict = if options.profile { with_own_profile(check) } else { check(&[]) };
        let has_passed = case::report(&name, &verdict);
        (name, has_passed)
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

fn check(case: &Case, command: &mut Command, options: &Options) -> Result<()> {
    let output = case.run(command, &[])?;
    let status = case.text("status").trim().parse().unwrap_or(0);
    if options.record && output.status.code() == Some(status) {
        fs::write(case.folder.join("expected"), &output.stdout)?;
    }
    let expected = fs::read(case.folder.join("expected")).context("cannot read `expected`")?;
    case::compare(&expected, status, &output, command)
}
