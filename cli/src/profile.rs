//! `--opt`, `--profile` and `--profile-out`.

use crate::output::{self, OutputFile};
use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
use ibrik_boards::Description;
use ibrik_builder::Goal;
use ibrik_builder::explain::Explanation;
use ibrik_builder::profile::Recording;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Far more than any board records, so that no file is read without end.
const MAX_PROFILE_BYTES: u64 = 256 << 20;

/// What steers the optimizer.
#[derive(Debug, Default, PartialEq, Args)]
pub struct Tuning {
    /// What the code should have most of [default: speed, or size on a microcontroller]
    #[arg(long, value_enum, value_name = "GOAL")]
    opt: Option<Opt>,
    /// Optimize for the run that --profile-out recorded in this file
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Opt {
    /// Inline and unroll where the program is likely to spend its time
    Speed,
    /// Make the smallest code
    Size,
}

impl Tuning {
    pub fn goal(&self, board: &Description) -> Goal {
        let default = if board.chip.is_some() { Opt::Size } else { Opt::Speed };
        if self.opt.unwrap_or(default) == Opt::Size { Goal::Size } else { Goal::Speed }
    }
}

pub fn read(path: &Path) -> Result<Recording> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let help = "help: record one with `ibrik run --profile-out FILE`, or leave out --profile";
    let read = File::open(path).and_then(|it| it.take(MAX_PROFILE_BYTES).read_to_end(&mut bytes));
    read.map_err(|cause| anyhow!("cannot read the profile {name}: {cause}\n  {help}"))?;
    Recording::parse(&bytes)
        .map_err(|cause| anyhow!("cannot use {name} as a profile: {cause}\n  {help}"))
}

/// Writes what the board sent as it exited. `counts` is empty if it ended in any other way.
pub fn write(file: &OutputFile, build: &Explanation, counts: &[u8]) -> Result<()> {
    if counts.is_empty() {
        output::say(format_args!(
            "warning: {file} was not written, since the program did not exit\n  \
             help: let it return from `main` or call `System.exit`"
        ));
        return Ok(());
    }
    let (recording, is_complete) =
        build.profile(counts).context("the board's profile is malformed")?;
    if !is_complete {
        output::say(format_args!(
            "warning: the board had no room for some of the counts in {file}\n  \
             help: a smaller --heap leaves more"
        ));
    }
    file.write(recording.to_string().as_bytes())
}
