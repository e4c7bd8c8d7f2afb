//! `ibrik build`.

use crate::apps::build::Naming;
use crate::options::{Build, Emulation, Options};
use crate::program::{self, Program};
use crate::{apps, output, signing, statistics};
use anyhow::{Result, bail, ensure};
use ibrik_builder::firmware::LaunchOptions;
use std::path::Path;

pub fn perform(Build { output, app_for, naming, format, options }: &Build) -> Result<()> {
    let Some(path) = output else {
        bail!(
            "`ibrik build` needs -o FILE\n  \
             help: put it before the program; all that follows the program is the program's"
        );
    };
    ensure!(
        options.profile_out.is_none(),
        "--profile-out needs a run\n  help: give it to `ibrik run`, and the file to `--profile` here"
    );
    let signer = &options.emulation.signer;
    if options.emulation != (Emulation { signer: signer.clone(), ..Emulation::default() }) {
        output::say(
            "warning: --count, --timeout, --heap-dump, --port, --sample, --uart and --qemu-arg apply only to `ibrik run`",
        );
    }
    if let Some(firmware) = app_for {
        return build_app(firmware, naming, options, path);
    }
    ensure!(naming.app_name.is_none(), "--app-name is for an app\n  help: add --app-for FIRMWARE");
    let program =
        Program::open(&options.program)?.for_launch(&options.launch.over(Default::default()));
    let writer = format.writer(program.board)?;
    let key = signer.key_for_firmware(program.board)?;
    let was_signed = program.is_signed();
    let file = program.output_file(path)?;
    let stats_file = options.stats.as_deref().map(|path| program.output_file(path)).transpose()?;
    let (board, mut firmware) = (program.board, program.load_with_debug_info()?);
    let launch = options.launch.over(firmware.launch());
    program::set_launch(&mut firmware, board, &launch)?;
    match key {
        Some(key) => signing::sign(&mut firmware, &key)?,
        None if was_signed && firmware.signature.is_none() => output::say(
            "warning: other options or arguments void the firmware's signature; --sign makes a new one",
        ),
        None => {}
    }
    if let Some(stats_file) = stats_file {
        stats_file.write(statistics::to_json(&statistics::of_firmware(&firmware)).as_bytes())?;
    }
    file.write(&writer.bytes(&firmware)?)
}

fn build_app(firmware: &Path, naming: &Naming, options: &Options, path: &Path) -> Result<()> {
    let launch = options.launch.over(Default::default());
    if launch != (LaunchOptions { arguments: launch.arguments.clone(), ..Default::default() }) {
        output::say(
            "warning: an app has the --heap, --stack, --cores, -D, --trace and --jit of its firmware",
        );
    }
    let (file, key) =
        (Program::open(&options.program)?.output_file(path)?, options.emulation.signer.key()?);
    ensure!(
        path.canonicalize().ok().is_none_or(|it| firmware.canonicalize().ok() != Some(it)),
        "{file} is the firmware, and would be overwritten\n  help: choose another name"
    );
    let mut image = apps::build::build(firmware, &options.program, naming, &launch.arguments)?;
    image.sign(key.as_ref());
    file.write(&image.file)
}
