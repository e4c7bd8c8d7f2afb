//! `ibrik build`.

use crate::options::{Build, Emulation};
use crate::program::{self, Program};
use crate::{output, signing, statistics};
use anyhow::{Result, bail, ensure};

pub fn perform(Build { output, format, options }: &Build) -> Result<()> {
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
