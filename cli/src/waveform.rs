//! `--trace hal` and `--vcd`, which unlike the other traces change what is built.

use crate::output::OutputFile;
use anyhow::{Context, Result};
use clap::{ArgMatches, Args, Command, FromArgMatches};
use ibrik_harness::Additions;
use ibrik_harness::waveform::{Update, Waveform};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// What a build is to hold beside the program. It has no options of its own and reads those of the
/// run, so it must be flattened before them.
#[derive(Debug, Default)]
pub struct Wanted {
    pub classes: Additions,
    /// Whether `--trace hal` itself was given.
    pub is_printed: bool,
}

impl FromArgMatches for Wanted {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Wanted, clap::Error> {
        let values = |id| matches.try_get_raw(id).ok().flatten().into_iter().flatten();
        let is_printed = values("trace").any(|it| it == "hal");
        let tracer = is_printed || values("vcd").next().is_some();
        Ok(Wanted { classes: Additions { tracer, agent: false }, is_printed })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Wanted::from_arg_matches(matches).map(|wanted| *self = wanted)
    }
}

impl Args for Wanted {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

/// A VCD file that follows a trace.
pub struct WaveformFile {
    path: PathBuf,
    waveform: Waveform,
}

impl WaveformFile {
    pub fn create(path: &Path) -> Result<WaveformFile> {
        let mut file = WaveformFile { path: path.into(), waveform: Waveform::default() };
        file.receive(&[]).map(|()| file)
    }

    /// The lines that follow are of a program that started at `time`.
    pub fn count_from(&mut self, time: u64) {
        self.waveform.origin = time;
    }

    pub fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        self.waveform.receive(bytes);
        match self.waveform.take_update() {
            Update::Replace(text) => OutputFile::check(&self.path)?.write(text.as_bytes()),
            Update::Append("") => Ok(()),
            Update::Append(text) => (File::options().append(true).open(&self.path))
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", self.path.display())),
        }
    }
}
