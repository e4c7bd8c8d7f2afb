//! `ibrik replay`, and the two ways in which its files come to be.

use crate::output::{self, OutputFile};
use anyhow::{Result, anyhow, bail};
use ibrik_builder::BuildError;
use ibrik_builder::explain::Explanation;
use ibrik_builder::record::replay::{self, ReplayError, Replayed};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;

/// More than any method's record, so that no file is read without end.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Debug, clap::Args)]
pub struct Replay {
    /// Also print the optimizer's output
    #[arg(long)]
    ir: bool,
    /// What a failed build, or `ibrik disasm --record`, has written
    file: PathBuf,
}

pub fn perform(options: &Replay) -> Result<()> {
    let (name, mut file) = (options.file.display(), Vec::new());
    let read = File::open(&options.file).and_then(|it| it.take(MAX_BYTES).read_to_end(&mut file));
    read.map_err(|cause| anyhow!("cannot read {name}: {cause}\n  help: check the path"))?;
    let Replayed { method, isa, code_bytes, is_as_recorded, ir } = match replay::replay(&file) {
        Ok(replayed) => replayed,
        Err(failure @ ReplayError::Compiler { .. }) => {
            bail!("{failure}\n  help: this is a fault in ibrik; please report it, with {name}")
        }
        Err(cause) => bail!(
            "{name} cannot be replayed: {cause}\n  \
             help: record it with this ibrik, by `ibrik disasm --record FILE METHOD PROGRAM`"
        ),
    };
    let verdict = match is_as_recorded {
        Some(true) => "the same as when it was recorded",
        Some(false) => "not the same as when it was recorded",
        None => "which failed when it was recorded",
    };
    let ir = if options.ir { &ir } else { "" };
    output::report(format_args!("{ir}{method}: {code_bytes} bytes for {isa:?}, {verdict}\n"))
}

/// `ibrik disasm --record`.
pub fn record(explanation: &Explanation, query: &str, file: &OutputFile) -> Result<()> {
    match &explanation.replay_files(query)[..] {
        [(_, bytes)] => file.write(bytes),
        [] => bail!(
            "the image holds no compiled method named {query}\n  \
             help: it may have been inlined; `ibrik why` tells"
        ),
        several => {
            let names: Vec<_> = several.iter().map(|(name, _)| &**name).collect();
            bail!("{query} names several methods\n  help: choose one of {}", names.join(", "))
        }
    }
}

/// If it is the compiler that failed, keeps the method's replay file and says where.
pub fn explain_failure(error: BuildError) -> anyhow::Error {
    let BuildError::Compiler { replay, .. } = &error else { return error.into() };
    let keep = || -> io::Result<PathBuf> {
        let mut file = tempfile::Builder::new().prefix("ibrik-").suffix(".replay").tempfile()?;
        file.write_all(replay)?;
        Ok(file.keep()?.1)
    };
    match keep() {
        Ok(path) => anyhow!(
            "{error}, with the file {}\n  \
             note: it holds the bytecode of that method and of those it calls; `ibrik replay` reads it",
            path.display()
        ),
        Err(cause) => anyhow!("{error}\n  note: its replay file cannot be written: {cause}"),
    }
}
