//! Writing a microcontroller's flash, by running probe-rs or dfu-util.

use crate::cleanup::Scratch;
use crate::{output, search_path};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use ibrik_boards::{Chip, Description};
use ibrik_builder::firmware::{Firmware, Size};
use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Way {
    /// A debug probe, by running probe-rs
    Probe,
    /// The chip's own USB boot loader, by running dfu-util
    Dfu,
}

impl Way {
    fn program(self) -> &'static str {
        match self {
            Way::Probe => "probe-rs",
            Way::Dfu => "dfu-util",
        }
    }

    /// What the program calls the chip, if it can reach it.
    fn name_of(self, chip: &Chip) -> Option<String> {
        match self {
            Way::Probe => chip.probe_rs_name.map(String::from),
            Way::Dfu => chip.dfu_id.map(|(vendor, product)| format!("{vendor:04x}:{product:04x}")),
        }
    }
}

pub struct Tool {
    way: Way,
    program: PathBuf,
    chip_name: String,
    flash_start: u32,
}

impl Tool {
    /// Unless one is `chosen`, it is the first that is installed.
    pub fn find(board: &Description, chip: &Chip, chosen: Option<Way>) -> Result<Tool> {
        let ways =
            [Way::Probe, Way::Dfu].into_iter().filter(|&way| chosen.is_none_or(|it| it == way));
        let ways = Vec::from_iter(ways.filter_map(|way| Some((way, way.name_of(chip)?))));
        ensure!(
            !ways.is_empty(),
            "neither probe-rs nor dfu-util can write the board {}\n  \
             help: give its own tools what `ibrik build --format bin` or `--format hex` writes",
            board.name
        );
        let found = ways.iter().find_map(|(way, name)| {
            let (program, flash_start) = (search_path::find(way.program())?, chip.flash.start.0);
            Some(Tool { way: *way, program, chip_name: name.clone(), flash_start })
        });
        found.ok_or_else(|| {
            let programs = Vec::from_iter(ways.iter().map(|(way, _)| way.program())).join(" or ");
            anyhow!(
                "writing the flash of {} needs {programs} on PATH\n  \
                 help: `cargo install probe-rs-tools` gives the one for a debug probe, and \
                 `apt install dfu-util` or `brew install dfu-util` the one for USB",
                board.name
            )
        })
    }

    /// Writes the firmware, and starts it.
    pub fn write(&self, firmware: &Firmware) -> Result<()> {
        let (folder, chip) = (Scratch::new()?, &*self.chip_name);
        let (name, bytes) = match self.way {
            Way::Probe => ("firmware.elf", firmware.to_elf()),
            Way::Dfu => ("firmware.bin", firmware.to_bin()),
        };
        let file = folder.path().join(name);
        fs::write(&file, bytes).with_context(|| format!("cannot write {}", file.display()))?;
        let (address, leave) =
            (format!("{:#x}", self.flash_start), format!("{:#x}:leave", self.flash_start));
        let (write, start, help): (&[&str], &[&str], _) = match self.way {
            Way::Probe => (
                &["download", "--chip", chip, "--verify"],
                &["reset", "--chip", chip],
                "connect the probe and power the board; `probe-rs list` shows what it finds",
            ),
            Way::Dfu => (
                &["--device", chip, "--alt", "0", "--dfuse-address", &address, "--download"],
                &["--device", chip, "--alt", "0", "--dfuse-address", &leave],
                "reset the board with BOOT0 high; `dfu-util --list` shows what it finds",
            ),
        };
        if !self.run(write, Some(file.as_os_str()))? {
            bail!("{} could not write the flash\n  help: {help}", self.way.program());
        }
        output::say(format_args!("Wrote {} of firmware", Size(firmware.flash_bytes() as u64)));
        // A chip that leaves its boot loader may be gone before it has answered.
        if !self.run(start, None)? {
            output::say("It may not have started: if not, reset the board");
        }
        Ok(())
    }

    /// Its output goes to standard error, since standard output is the program's.
    fn run(&self, arguments: &[&str], file: Option<&OsStr>) -> Result<bool> {
        let mut command = Command::new(&self.program);
        command.args(arguments).args(file).stdin(Stdio::null()).stdout(std::io::stderr());
        let status = command.status();
        Ok(status.with_context(|| format!("cannot run {}", self.program.display()))?.success())
    }
}
