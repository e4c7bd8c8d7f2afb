//! Kills QEMU while a program writes to its store: each key has to have its old or its new value.
//!
//! `Writer.java` checks the store at each boot, and then says which write it begins. A seed gives
//! the write in which the power fails, and how far into it. Rounds follow each other on one flash or
//! card, so each meets what the last left.

use crate::power_cuts::Reaped;
use crate::suite::Tally;
use crate::tools;
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// The cut comes in one of this many first writes of a boot.
const WRITES: usize = 6;

#[derive(clap::Args)]
pub struct Options {
    /// How many writes to cut, in all
    #[arg(long, value_name = "N", default_value_t = 200)]
    count: u64,
    /// The seed of the first; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The one board to use [default: each that has a store]
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
}

impl Options {
    pub fn on_first_board(count: u64) -> Options {
        Options { count, seed: 0, board: Some(ibrik_boards::ALL[0].name.into()), ibrik: None }
    }
}

pub fn run(options: &Options) -> Result<Tally> {
    let ibrik = fs::canonicalize(tools::ibrik(options.ibrik.as_deref())?)?;
    let root = tools::target_folder()?.join(format!("store-cuts/{}", std::process::id()));
    let boards = ibrik_boards::ALL.iter().filter(|it| it.storage.is_some()).map(|it| it.name);
    let is_chosen = |board: &&str| options.board.as_deref().is_none_or(|name| name == *board);
    let (boards, mut tally) = (Vec::from_iter(boards.filter(is_chosen)), Tally::default());
    ensure!(!boards.is_empty(), "no board of that name has a store");
    for (index, board) in boards.iter().enumerate() {
        let seeds = options.seed + index as u64..options.seed + options.count;
        let folder = root.join(board);
        match cut_each(&ibrik, board, &folder, seeds.step_by(boards.len())) {
            Ok([old, new]) => {
                println!("{board:8} {old:3} old, {new:3} new");
                tally.passed += old + new;
            }
            Err(error) => tally.count(format!("{}: {error:#}", folder.display()), false),
        }
    }
    if tally.failures.is_empty() {
        fs::remove_dir_all(root)?;
    }
    Ok(tally)
}

/// Counts the cuts that have left the old value, and the new.
fn cut_each(
    ibrik: &Path,
    board: &str,
    folder: &Path,
    seeds: impl Iterator<Item = u64>,
) -> Result<[usize; 2]> {
    fs::create_dir_all(folder)?;
    let mut build = Command::new(ibrik);
    build.args(["build", "--board", board, "-o"]).arg(folder.join("writer.elf"));
    tools::run(build.arg("tests/storage/Writer.java"))?;

    let (mut counts, mut cut) = ([0; 2], None);
    // One more boot looks at what the last cut has left.
    for seed in seeds.map(Some).chain([None]) {
        let (stored, begun) = boot(ibrik, folder, seed.unwrap_or_default())?;
        if let Some((seed, write)) = cut {
            ensure!(
                stored + 1 == write || stored == write,
                "seed {seed} cut write {write}, and the store is as after write {stored}"
            );
            counts[usize::from(stored == write)] += 1;
        }
        cut = seed.map(|seed| (seed, begun));
    }
    Ok(counts)
}

/// Gives the last write that the store had, and the last that was begun before the cut.
fn boot(ibrik: &Path, folder: &Path, seed: u64) -> Result<(u64, u64)> {
    let mut command = Command::new(ibrik);
    command.args(["run", "--timeout", "120", "--storage", "image"]).current_dir(folder);
    command.args(["--qemu-arg=-pidfile", "--qemu-arg=pid", "writer.elf"]).stdin(Stdio::null());
    let mut run = Reaped(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
    let mut lines = BufReader::new(run.0.stdout.take().expect("it is piped"));
    // The cut may leave half a line, whose write has not begun.
    let mut next = |word: &str| -> Result<u64> {
        let mut line = String::new();
        lines.read_line(&mut line)?;
        let number = line.strip_suffix('\n').and_then(|it| it.strip_prefix(word)?.parse().ok());
        number.with_context(|| format!("before seed {seed} the board says {line:?}"))
    };
    let (stored, mut begun) = (next("has ")?, next("writes ")?);
    let qemu = fs::read_to_string(folder.join("pid"))?.trim().parse()?;

    let (mut rng, mut pace) = (Rng::with_seed(seed), Duration::from_millis(20));
    for _ in 0..rng.usize(..WRITES) {
        let start = Instant::now();
        begun = next("writes ")?;
        pace = start.elapsed();
    }
    thread::sleep(pace.mul_f64(rng.f64()));
    // SAFETY: the call touches no memory.
    ensure!(unsafe { libc::kill(qemu, libc::SIGKILL) } == 0, "QEMU had ended by itself");
    while let Ok(write) = next("writes ") {
        begun = write;
    }
    run.0.wait()?;
    Ok((stored, begun))
}
