//! `ibrik run`.

use crate::apps::Image;
use crate::connection::{Ending, Target, Terminal};
use crate::heap_dump::HeapDump;
use crate::options::{Emulation, Options};
use crate::output::{self, OutputFile};
use crate::program::{self, Program};
use crate::sampler::Sampler;
use crate::watch::Watcher;
use crate::waveform::WaveformFile;
use crate::{profile, statistics};
use anyhow::Result;
use clap::Args;
use ibrik_image::launch::LaunchFlags;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// As `timeout` gives it.
const TIMED_OUT: u8 = 124;
/// As a shell reports a death by SIGPIPE.
const OUTPUT_CLOSED: u8 = 141;

#[derive(Debug, Args)]
pub struct Run {
    /// Run this app image on the firmware: it gets the arguments, and the run ends with it
    #[arg(long, value_name = "FILE")]
    app: Option<PathBuf>,
    /// Swap changed methods into the running program
    #[arg(long, conflicts_with_all = ["app", "heap_dump", "sample", "profile_out"])]
    watch: bool,
    #[command(flatten)]
    pub options: Options,
}

pub fn perform(Run { app, watch, options }: &Run) -> Result<ExitCode> {
    let mut wanted = options.launch.over(Default::default());
    wanted.flags.set(LaunchFlags::HEAP_DUMP, options.emulation.heap_dump.is_some());
    let mut program = Program::open(&options.program)?.for_launch(&wanted);
    let mut app = app.as_deref().map(Image::read).transpose()?;
    let stats_file = options.stats.as_deref().map(|path| program.output_file(path)).transpose()?;
    let Emulation { heap_dump, sample, timeout, .. } = &options.emulation;
    let dump = heap_dump.as_deref().map(|path| program.output_file(path)).transpose()?;
    let sampler = sample.as_deref().map(|path| Sampler::new(program.output_file(path)?, path));
    let sampler = sampler.transpose()?;
    let emulation = sampler.as_ref().map(|sampler| sampler.added_to(&options.emulation));
    let vcd = options.emulation.vcd.as_deref();
    let waveform =
        vcd.map(|path| program.output_file(path).and_then(|_| WaveformFile::create(path)));
    let waveform = waveform.transpose()?;
    let board = program.board;
    let target = Target::choose(board, emulation.as_ref().unwrap_or(&options.emulation))?;
    let profile_file = options.profile_out.as_deref().map(|path| program.output_file(path));
    let profile_file = profile_file.transpose()?;
    if profile_file.is_some() {
        program.add_counters()?;
    }
    let key = options.emulation.signer.key()?;
    let mut watcher = watch.then(|| Watcher::new(&options.program, key.clone())).transpose()?;
    if let Some(watcher) = &watcher {
        program = program.into_host(watcher.packages.clone());
    }
    let is_explained = dump.is_some() || sampler.is_some() || profile_file.is_some();
    let (mut firmware, explanation) = match is_explained {
        true => program.explain().map(|(firmware, build)| (firmware, Some(Arc::new(build))))?,
        false => (program.load()?.0, None),
    };
    let mut launch = options.launch.over(firmware.launch());
    launch.flags.set(LaunchFlags::HEAP_DUMP, dump.is_some());
    if let Some(watcher) = &mut watcher {
        app = Some(watcher.first_image(&firmware, &mut launch)?);
    }
    if let Some(mut app) = app {
        app.sign(key.as_ref());
        launch.arguments = firmware.launch().arguments;
        app.add_to(&mut launch, &firmware, &wanted.arguments)?;
    }
    program::set_launch(&mut firmware, board, &launch)?;

    let firmware = Arc::new(firmware);
    let dump = dump.zip(explanation.clone());
    let dump = dump.map(|(file, explanation)| HeapDump::new(file, firmware.clone(), explanation));
    let run = || {
        let mut connection = target.start(&firmware, Terminal::new(dump).drawing(waveform))?;
        connection.attach_terminal()?;
        match watcher {
            Some(watcher) => watcher.during(connection.requester(), || connection.wait(*timeout)),
            None => connection.wait(*timeout),
        }
    };
    let title = options.program.name.to_string_lossy();
    let ending = match sampler.zip(explanation.clone()) {
        Some((sampler, explanation)) => sampler.watch((&firmware, &explanation), &title, run)?,
        None => run()?,
    };
    let mut counts = Vec::new();
    let status = match ending {
        Ending::Exited { status, statistics: of_run, profile } => {
            counts = profile;
            let mut figures = statistics::of_firmware(&firmware);
            figures.extend(of_run);
            let write = |file: &OutputFile| file.write(statistics::to_json(&figures).as_bytes());
            stats_file.iter().try_for_each(write)?;
            status as u8
        }
        Ending::TimedOut(limit) => {
            output::say(format_args!(
                "error: the program timed out after {} s\n  help: allow it longer with --timeout",
                limit.as_secs_f64()
            ));
            TIMED_OUT
        }
        Ending::OutputClosed => OUTPUT_CLOSED,
    };
    if let Some((file, explanation)) = profile_file.zip(explanation) {
        profile::write(&file, &explanation, &counts)?;
    }
    Ok(status.into())
}
