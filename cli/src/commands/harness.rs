//! `ibrik harness`: what a JUnit test on the host starts, and talks to through our standard streams.

use crate::connection::Target;
use crate::harness::{self, DESKTOP, Desktop, Stage, Tracing};
use crate::options::Options;
use crate::program::Program;
use anyhow::{Result, ensure};
use clap::Args;
use ibrik_builder::firmware::LaunchOptions;
use ibrik_harness::wire::VERSION;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct Harness {
    /// The version of the protocol that the caller speaks
    #[arg(long, value_name = "N")]
    protocol: u32,
    /// Write each test's pins and transfers to this folder, as VCD
    #[arg(long, value_name = "DIR")]
    vcd_dir: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn perform(mut harness: Harness) -> Result<()> {
    ensure!(
        harness.protocol == VERSION,
        "the tests' ibrik-harness jar speaks version {} of the protocol, and this ibrik version \
         {VERSION}\n  help: use the jar that this one's `ibrik api` writes",
        harness.protocol
    );
    let Options { program: options, launch, emulation, .. } = &mut harness.options;
    let tracing = Tracing { prints: options.additions.is_printed, folder: harness.vcd_dir };
    options.additions.classes.agent = true;
    options.additions.classes.tracer = tracing.prints || tracing.folder.is_some();
    // The agent tells that all threads wait by running itself, which takes one core.
    let launch = LaunchOptions { cores: 1, ..launch.over(LaunchOptions::default()) };
    // Board time is the agent's, and counting would only keep an idle QEMU busy.
    emulation.count = false;

    let stage = if options.board.as_deref() == Some(DESKTOP) {
        Stage::Desktop(Desktop::prepare(options)?)
    } else {
        let program = Program::open(options)?.for_launch(&launch);
        let (board, target) = (program.board, Target::choose(program.board, emulation)?);
        Stage::Board { board, target, firmware: program.load()?.0.into() }
    };
    harness::serve(stage, &launch, &tracing)
}
