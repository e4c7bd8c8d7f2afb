//! `ibrik flash`.

use super::monitor;
use crate::connection::Log;
use crate::flashing::tools::{Tool, Way};
use crate::flashing::watch::{Turn, Watch};
use crate::flashing::{self, Upload, Visit, disk::Disk, image};
use crate::formats::BootFiles;
use crate::port::{Port, PortOptions};
use crate::program::{self, Program};
use crate::signing::{self, Signer};
use crate::{options, output};
use anyhow::{Result, bail, ensure};
use clap::Args;
use ibrik_boards::Medium;
use ibrik_builder::firmware::Firmware;
use ibrik_console::host::Receiver;
use ibrik_signature::PublicKey;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

#[derive(Debug, Args)]
pub struct Flash {
    #[command(flatten)]
    port: PortOptions,
    /// Go on as `ibrik monitor` once the firmware has started and confirmed itself
    #[arg(long, conflicts_with = "disk")]
    monitor: bool,
    /// Use no port: write the loader and the firmware over this card, or to this image file
    #[arg(long, value_name = "PATH")]
    disk: Option<PathBuf>,
    /// For a card: the folder that has the board's own boot code
    #[arg(long, value_name = "DIR")]
    boot_files: Option<PathBuf>,
    /// Do not ask before overwriting what --disk names
    #[arg(long, requires = "disk")]
    yes: bool,
    /// How to reach a microcontroller's flash [default: the first whose tool is installed]
    #[arg(long, value_enum, value_name = "WAY", conflicts_with = "disk")]
    via: Option<Way>,
    #[command(flatten)]
    signer: Signer,
    #[command(flatten)]
    program: options::Program,
    #[command(flatten)]
    launch: options::Launch,
}

pub fn perform(options: &Flash) -> Result<ExitCode> {
    let program =
        Program::open(&options.program)?.for_launch(&options.launch.over(Default::default()));
    if let Some(chip) = program.board.chip.filter(|_| options.disk.is_none()) {
        return write_chip(options, Tool::find(program.board, &chip, options.via)?, program);
    }
    ensure!(
        options.via.is_none(),
        "--via is for microcontrollers, and {} is none\n  help: leave it out",
        program.board.name
    );
    let medium = flashing::storage(program.board)?.medium;
    match &options.disk {
        Some(path) => install(options, program, medium, path).map(|()| ExitCode::SUCCESS),
        None => update(options, program),
    }
}

fn build(options: &Flash, program: Program) -> Result<Firmware> {
    let key = options.signer.key_for_firmware(program.board)?;
    let (board, (mut firmware, _)) = (program.board, program.load()?);
    let launch = options.launch.over(firmware.launch());
    program::set_launch(&mut firmware, board, &launch)?;
    key.map_or(Ok(()), |key| signing::sign(&mut firmware, &key))?;
    Ok(firmware)
}

fn write_chip(options: &Flash, tool: Tool, program: Program) -> Result<ExitCode> {
    // It is open before the firmware starts, so that none of its output is lost.
    let port = options.monitor.then(|| Port::open(&options.port)).transpose()?;
    let firmware = build(options, program)?;
    tool.write(&firmware)?;
    let Some(port) = port else { return Ok(ExitCode::SUCCESS) };
    let table = Log::table(&firmware.to_elf())?;
    let watch = Watch::new(port, Receiver::new(), Log::new(table.as_ref()));
    watch.forward_stdin();
    monitor::follow(watch, None, false)
}

fn install(options: &Flash, program: Program, medium: Medium, path: &Path) -> Result<()> {
    let (board, disk) = (program.board, Disk::check(path)?);
    ensure!(
        medium == Medium::Card || !disk.is_device,
        "the board {} boots from its flash, not from a card\n  \
         help: choose another --board, or give --disk a file, to get an image of the flash",
        board.name
    );
    if !disk.is_device {
        program.output_file(path)?;
    }
    let boot_files = || BootFiles::read(board, options.boot_files.as_deref());
    let boot_files = (medium == Medium::Card).then(boot_files).transpose()?;
    let upload = Upload::of(&build(options, program)?)?;
    disk.write(&image::build(board, boot_files, Some(&upload))?, options.yes)?;
    output::say(format_args!(
        "Wrote the loader and {} of firmware to {}",
        upload.size(),
        path.display()
    ));
    upload.key().inspect(announce);
    Ok(())
}

fn update(options: &Flash, program: Program) -> Result<ExitCode> {
    let mut port = Port::open(&options.port)?;
    let firmware = build(options, program)?;
    let (upload, table, wait) =
        (Upload::of(&firmware)?, Log::table(&firmware.to_elf())?, port.wait);
    let mut visit = Visit::begin(&mut port)?;
    visit.store(&upload)?;
    let new_key = upload.key().filter(|&key| visit.key() != Some(key));
    let (has_fallback, receiver) = (visit.has_fallback(), visit.boot()?);

    let mut watch = Watch::new(port, receiver, Log::new(table.as_ref()));
    if options.monitor {
        watch.forward_stdin();
    }
    if let Some(failure) = hold_trial(&mut watch, wait)? {
        let outlook = match has_fallback {
            true => failure.outlook,
            false => "the board has no other, and tries it again at each reset",
        };
        bail!("the new firmware {}; {outlook}\n  help: {}", failure.cause, failure.help);
    }
    output::say("The new firmware has confirmed itself");
    new_key.inspect(announce);
    if options.monitor { monitor::follow(watch, None, false) } else { Ok(ExitCode::SUCCESS) }
}

fn announce(key: &PublicKey) {
    output::say(format_args!("The board now takes only what is signed with the key {key}"));
}

struct Failure {
    cause: String,
    outlook: &'static str,
    help: &'static str,
}

/// Shows the firmware's output until it has confirmed itself, or is known not to.
fn hold_trial(watch: &mut Watch, limit: Duration) -> Result<Option<Failure>> {
    let (deadline, mut has_started) = (Instant::now().checked_add(limit), false);
    let cause = loop {
        match watch.next_turn(deadline)? {
            Some(Turn::Confirmed) => return Ok(None),
            Some(Turn::Started) if !has_started => has_started = true,
            Some(Turn::Started) => break "was reset before it confirmed itself".into(),
            Some(Turn::Ended(status)) => {
                break format!("ended with status {status} before it confirmed itself");
            }
            None => {
                return Ok(Some(Failure {
                    cause: format!("has not confirmed itself in {} s", limit.as_secs_f64()),
                    outlook: "unless it does, the next reset starts the old one",
                    help: "if its self-test takes longer, raise --wait",
                }));
            }
        }
    };
    let help = "`ibrik run --port` tries a program on the board without storing it";
    Ok(Some(Failure { cause, outlook: "the board has gone back to the old one", help }))
}
