//! `./dev compat`: real jars and outside test suites, on a board and on this machine's JVM.
//!
//! Nothing is recorded, because the output follows the versions of the jars that are installed.
//! A suite prints each test that fails, and ends with a line `N of M passed`.

use crate::case::{self, Case};
use crate::suite::Tally;
use crate::tools;
use anyhow::{Result, ensure};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Instant;

const ROOT: &str = "tests/compat";
const TIME_LIMIT_SECONDS: u32 = 1800;

#[derive(clap::Args)]
pub struct Options {
    /// Groups or cases, such as `programs` or `suites/guava-maps` [default: all]
    names: Vec<String>,
    #[arg(long, value_name = "NAME", default_value = ibrik_boards::ALL[0].name)]
    board: String,
    /// Chooses the tests of a suite that runs only a sample
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
    /// More options for `ibrik run`
    #[arg(last = true)]
    flags: Vec<String>,
}

struct Outcome {
    name: String,
    has_passed: bool,
    /// The last lines of a suite: the board's, then the JVM's.
    rates: Option<[String; 2]>,
    seconds: f64,
}

pub fn run(options: &Options) -> Result<Tally> {
    let folders = tools::programs(Path::new(ROOT), &options.names)?;
    let ibrik = tools::release_ibrik(options.ibrik.as_deref())?;
    let outcomes = tools::in_parallel(&folders, |folder| try_case(folder, &ibrik, options));

    let mut tally = Tally::default();
    println!("\n{:24} {:>7}  {:24} the JVM", "", "seconds", options.board);
    for outcome in outcomes {
        let Outcome { name, has_passed, rates, seconds } = outcome?;
        let verdict = if has_passed { "the same output" } else { "ANOTHER OUTPUT" };
        let [on_board, on_jvm] = rates.unwrap_or([verdict.into(), String::new()]);
        println!("{}", format!("{name:24} {seconds:7.1}  {on_board:24} {on_jvm}").trim_end());
        tally.count(name, has_passed);
    }
    Ok(tally)
}

fn try_case(folder: &Path, ibrik: &Path, options: &Options) -> Result<Outcome> {
    let case = Case::compile(folder)?;
    let name = folder.strip_prefix(ROOT)?.display().to_string();
    let (is_suite, seed) = (name.starts_with("suites"), options.seed.to_string());
    let arguments = Vec::from_iter(is_suite.then_some(OsStr::new(&seed)));

    let expected = case.run(&mut case.on_jvm()?, &arguments)?;
    ensure!(
        expected.status.success() && !expected.stdout.is_empty(),
        "{name} does not work on the JVM: {}",
        String::from_utf8_lossy(&expected.stderr)
    );
    let mut command = case.on_board(ibrik, &options.board, TIME_LIMIT_SECONDS);
    let start = Instant::now();
    let actual = case.run(command.args(&options.flags), &arguments)?;
    let seconds = start.elapsed().as_secs_f64();

    let has_passed = case::report(&name, &case::compare(&expected.stdout, 0, &actual, &command));
    let last_line = |text| String::from_utf8_lossy(text).lines().last().unwrap_or("").into();
    let rates = is_suite.then(|| [last_line(&actual.stdout), last_line(&expected.stdout)]);
    Ok(Outcome { name, has_passed, rates, seconds })
}
