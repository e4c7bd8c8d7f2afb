//! Flashes virtual boards and kills QEMU in the middle: the old or the new firmware has to boot.
//!
//! A seed gives the new firmware, the phase of `ibrik flash` in which the power fails, and how far
//! into that phase. Rounds follow each other on one flash or card, so each meets what the last left.

use crate::suite::Tally;
use crate::tools;
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use ibrik_boards::Description;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// What `ibrik flash` says as each phase begins, and at the end.
const PHASES: [&str; 4] = ["Sending", "Writing", "Starting", "The new firmware has confirmed"];

/// Most cuts fall where they could do harm.
const PHASE_ODDS: [usize; 6] = [0, 1, 1, 1, 2, 2];

#[derive(clap::Args)]
pub struct Options {
    /// How many uploads to cut, in all
    #[arg(long, value_name = "N", default_value_t = 200)]
    count: u64,
    /// The seed of the first; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many of each board run at once
    #[arg(long, value_name = "N", default_value_t = 1)]
    copies: usize,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
}

impl Options {
    pub fn first(count: u64) -> Options {
        Options { count, seed: 0, copies: 1, ibrik: None }
    }
}

pub fn run(options: &Options) -> Result<Tally> {
    let ibrik = tools::ibrik(options.ibrik.as_deref())?;
    let folder = tools::target_folder()?.join(format!("power-cuts/{}", std::process::id()));
    let boards = ibrik_boards::ALL.iter().filter(|board| board.storage.is_some());
    let boards = Vec::from_iter(boards).repeat(options.copies);
    let rounds = thread::scope(|scope| {
        let benches = Vec::from_iter(boards.iter().enumerate().map(|(index, board)| {
            let bench = Bench { ibrik: &ibrik, board, folder: folder.join(index.to_string()) };
            let seeds = options.seed + index as u64..options.seed + options.count;
            let seeds = Vec::from_iter(seeds.step_by(boards.len()));
            scope.spawn(move || {
                bench.run(&seeds).with_context(|| format!("in {}", bench.folder.display()))
            })
        }));
        Vec::from_iter(benches.into_iter().map(|it| it.join().expect("a bench panicked")))
    });

    let (mut tally, mut table) = (Tally::default(), BTreeMap::<_, [usize; 2]>::new());
    for (board, rounds) in boards.iter().zip(rounds) {
        match rounds {
            Err(error) => tally.count(format!("{}: {error:#}", board.name), false),
            Ok(rounds) => rounds.iter().for_each(|&Round { phase, boots_new }| {
                tally.passed += 1;
                table.entry((board.name, phase)).or_default()[usize::from(boots_new)] += 1;
            }),
        }
    }
    for ((board, phase), [old, new]) in table {
        println!("{board:8} cut while {:9} {old:3} old, {new:3} new", PHASES[phase].to_lowercase());
    }
    if tally.failures.is_empty() {
        fs::remove_dir_all(folder)?;
    }
    Ok(tally)
}

struct Round {
    /// The last phase that had begun.
    phase: usize,
    boots_new: bool,
}

struct Bench<'a> {
    ibrik: &'a Path,
    board: &'static Description,
    folder: PathBuf,
}

impl Bench<'_> {
    fn run(&self, seeds: &[u64]) -> Result<Vec<Round>> {
        self.install("installed")?;
        let (mut power, mut old) = (self.power_on()?, "whole".to_owned());
        let mut durations = self.time_phases(&power, &old)?;
        let mut rounds = Vec::new();
        for &seed in seeds {
            let mut rng = Rng::with_seed(seed);
            let (phase, share) = (PHASE_ODDS[rng.usize(..PHASE_ODDS.len())], rng.f64());
            // A cut that comes after the end does not count, and is tried again sooner.
            loop {
                let filler = (0..rng.usize(..1000)).map(|_| rng.alphanumeric());
                let new = format!("seed-{seed}-{}", String::from_iter(filler));
                let reached = self.cut(power, &new, phase, durations[phase].mul_f64(share))?;
                power = self.power_on()?;
                let (booted, is_whole) = (self.booted(&power)?, reached == PHASES.len() - 1);
                ensure!(
                    booted == new || (booted == old && !is_whole),
                    "after seed {seed} the board prints {booted:?}"
                );
                old = booted;
                if !is_whole {
                    rounds.push(Round { phase: reached, boots_new: old == new });
                    println!("seed {seed} on {}: ok", self.board.name);
                    break;
                }
                durations[phase] /= 2;
            }
        }
        Ok(rounds)
    }

    fn ibrik(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(fs::canonicalize(self.ibrik).unwrap_or(self.ibrik.into()));
        command.args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    fn install(&self, text: &str) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        // QEMU runs no boot code from a card, so any files will do.
        for name in self.board.card.iter().flat_map(|card| card.boot_files) {
            fs::write(self.folder.join(name), b"\x7fELF")?;
        }
        let mut build = self.ibrik(&["build", "--board", self.board.name, "-o", "echo.elf"]);
        tools::run(build.arg(fs::canonicalize("tests/power-cuts/Echo.java")?))?;
        tools::run(&mut self.ibrik(&[
            "flash",
            "--disk",
            "image",
            "--boot-files",
            ".",
            "echo.elf",
            text,
        ]))
    }

    fn power_on(&self) -> Result<Power> {
        let mut emulate =
            self.ibrik(&["emulate", "--qemu-arg=-pidfile", "--qemu-arg=pid", "image"]);
        let mut emulate = Reaped(emulate.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        let mut lines = BufReader::new(emulate.0.stdout.take().expect("it is piped")).lines();
        let port = lines.next().context("the virtual board does not start")??;
        let cable = File::options().read(true).custom_flags(libc::O_NOCTTY).open(&port)?;
        let qemu = fs::read_to_string(self.folder.join("pid"))?.trim().parse()?;
        Ok(Power { emulate, qemu, port, _cable: cable })
    }

    /// Starts an upload, and gives the index of each phase as it begins.
    fn flash(
        &self,
        power: &Power,
        text: &str,
    ) -> Result<(Reaped, impl Iterator<Item = usize> + use<>)> {
        let mut flash =
            self.ibrik(&["flash", "--port", &power.port, "--wait", "120", "echo.elf", text]);
        let mut flash = Reaped(flash.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?);
        let lines = BufReader::new(flash.0.stderr.take().expect("it is piped")).lines();
        let phase = |line: String| {
            if line.starts_with("error") && !line.ends_with("has gone") {
                println!("{line}");
            }
            PHASES.iter().position(|start| line.starts_with(start))
        };
        Ok((flash, lines.map_while(Result::ok).filter_map(phase)))
    }

    fn time_phases(&self, power: &Power, text: &str) -> Result<Vec<Duration>> {
        let (_flash, phases) = self.flash(power, text)?;
        let starts = Vec::from_iter(phases.map(|_| Instant::now()));
        ensure!(starts.len() == PHASES.len(), "an upload fails with no cut");
        Ok(starts.windows(2).map(|pair| pair[1] - pair[0]).collect())
    }

    /// Gives the last phase that the upload has begun.
    fn cut(&self, power: Power, text: &str, phase: usize, delay: Duration) -> Result<usize> {
        let (_flash, mut phases) = self.flash(&power, text)?;
        if !phases.any(|begun| begun == phase) {
            bail!("an upload fails before its cut");
        }
        thread::sleep(delay);
        power.cut()?;
        Ok(phases.last().unwrap_or(phase))
    }

    fn booted(&self, power: &Power) -> Result<String> {
        let mut monitor =
            self.ibrik(&["monitor", "--port", &power.port, "--reset", "--until-exit"]);
        let output = monitor.args(["--wait", "120", "--timeout", "120"]).output()?;
        ensure!(
            output.status.success(),
            "nothing boots: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// A virtual board that is on.
struct Power {
    emulate: Reaped,
    qemu: libc::pid_t,
    port: String,
    /// While the port stays open, QEMU need not notice each command anew, which takes it a second.
    _cable: File,
}

impl Power {
    fn cut(mut self) -> Result<()> {
        // SAFETY: the call touches no memory.
        ensure!(unsafe { libc::kill(self.qemu, libc::SIGKILL) } == 0, "QEMU had ended by itself");
        Ok(self.emulate.0.wait().map(drop)?)
    }
}

/// An `ibrik` that is asked to end, with its QEMU, when this is dropped.
pub struct Reaped(pub Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // SAFETY: the call touches no memory, and the process has not been reaped.
            unsafe { libc::kill(self.0.id() as libc::pid_t, libc::SIGTERM) };
            let _ = self.0.wait();
        }
    }
}
