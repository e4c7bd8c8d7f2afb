//! Runs the cases of `tests/conformance`, whose README gives the format. A case passes when its
//! standard output and exit status are those that a JVM gave.

use crate::case::{self, Case};
use crate::suite::Tally;
use crate::{launcher, tools};
use anyhow::{Context, Result, bail};
use ibrik_boards::Description;
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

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
    /// Leave out the microcontrollers
    #[arg(long, conflicts_with_all = ["board", "jvm"])]
    large: bool,
    /// Run on the JDK instead
    #[arg(long, conflicts_with = "board")]
    jvm: bool,
    /// Write each `expected` from what the JDK prints
    #[arg(long, requires = "jvm")]
    record: bool,
    /// Run each case with counters, and then with its own profile
    #[arg(long, conflicts_with = "jvm")]
    profile: bool,
    /// Load each case on the board, instead of building it in
    #[arg(long, conflicts_with_all = ["jvm", "profile"])]
    loaded: bool,
    /// Run each case as an app image
    #[arg(long, conflicts_with_all = ["jvm", "profile", "loaded"])]
    app: bool,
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
        Options { names: vec![group.into()], flags, each_isa, large: true, ..Options::default() }
    }

    pub fn on_board(board: &Description, names: &[&str], flags: &[&str]) -> Options {
        let [names, flags] =
            [names, flags].map(|words| words.iter().map(|&it| it.into()).collect());
        Options { names, flags, board: Some(board.name.into()), ..Options::default() }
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
    let is_late = options.loaded || options.app;
    let is_wanted = |board: &&Description| !(options.large || is_late) || board.chip.is_none();
    let boards = match &options.board {
        _ if options.jvm => vec![None],
        Some(board) => vec![Some(&**board)],
        None if options.each_isa => {
            ibrik_boards::one_of_each_isa().filter(is_wanted).map(|it| Some(it.name)).collect()
        }
        None => ibrik_boards::ALL.iter().filter(is_wanted).map(|it| Some(it.name)).collect(),
    };
    let ibrik = if options.jvm { PathBuf::new() } else { tools::ibrik(options.ibrik.as_deref())? };
    let mut launchers = BTreeMap::new();
    for &board in boards.iter().flatten().filter(|_| is_late) {
        launchers.insert(board, launcher::build(&ibrik, board)?);
    }
    let runs = cases.iter().flat_map(|case| boards.iter().map(move |&it| (case, it)));
    // A case that loads classes has a firmware of its own, which no microcontroller can run.
    let can_run = |&(case, board): &(&Case, Option<&str>)| {
        // No app image is made of classes that fail verification.
        let is_refused = options.app && case.text("expected").contains("VerifyError");
        !(is_refused || case.is_open_world() && (is_late || board.is_some_and(is_microcontroller)))
    };
    let runs: Vec<_> = runs.filter(can_run).collect();
    let runs = runs.repeat(options.repeat.unwrap_or(1));
    let verdicts = tools::in_parallel(&runs, |&(case, board)| {
        let name = case.folder.strip_prefix(ROOT).unwrap_or(&case.folder).display();
        let name = format!("{name} on {} {}", board.unwrap_or("the JVM"), options.flags.join(" "));
        let check = |more: &[&OsStr]| {
            let Some(board) = board else { return check(case, &mut case.on_jvm()?, None, options) };
            let mut command = case.on_board(&ibrik, board, TIME_LIMIT_SECONDS);
            if has_little_ram(board) {
                command.args(case.text("little-ram").split_whitespace());
            }
            check(case, command.args(&options.flags).args(more), launchers.get(board), options)
        };
        let verdict = if options.profile { with_own_profile(check) } else { check(&[]) };
        let refusal = verdict.as_ref().err().and_then(|error| error.downcast_ref::<TooLarge>());
        if let Some(TooLarge(why)) = refusal.filter(|_| board.is_some_and(has_little_ram)) {
            println!("large {}: {why}", name.trim_end());
            return None;
        }
        let has_passed = case::report(&name, &verdict);
        Some((name, has_passed))
    });
    let mut tally = Tally::default();
    verdicts.into_iter().flatten().for_each(|(name, has_passed)| tally.count(name, has_passed));
    Ok(tally)
}

fn is_microcontroller(board: &str) -> bool {
    ibrik_boards::find(board).is_some_and(|board| board.chip.is_some())
}

fn has_little_ram(board: &str) -> bool {
    ibrik_boards::find(board).is_some_and(Description::has_little_ram)
}

/// The build has refused the case. On a board with little RAM that is neither a pass nor a failure.
#[derive(Debug)]
struct TooLarge(String);

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it does not fit: {}", self.0)
    }
}

fn with_own_profile(check: impl Fn(&[&OsStr]) -> Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("profile");
    check(&["--profile-out".as_ref(), file.as_ref()]).context("with counters")?;
    check(&["--profile".as_ref(), file.as_ref()]).context("with its profile")
}

fn check(
    case: &Case,
    command: &mut Command,
    launcher: Option<&PathBuf>,
    options: &Options,
) -> Result<()> {
    let output = match launcher {
        Some(firmware) if options.app => case.run_as_app(command, firmware)?,
        Some(firmware) => case.run_loaded(command, firmware)?,
        None => case.run(command, &[])?,
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    if let Some(refusal) =
        stderr.lines().find_map(|it| it.strip_prefix("error: the program is too large for "))
    {
        bail!(TooLarge(refusal.split_once(": ").map_or(refusal, |it| it.1).into()));
    }
    let status = case.text("status").trim().parse().unwrap_or(0);
    if options.record && output.status.code() == Some(status) {
        fs::write(case.folder.join("expected"), &output.stdout)?;
    }
    let expected = fs::read(case.folder.join("expected")).context("cannot read `expected`")?;
    case::compare(&expected, status, &output, command)
}
