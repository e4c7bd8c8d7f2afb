//! `ibrik emulate`: a board under QEMU that keeps its flash or card in a file, and has a serial port.

use crate::boards;
use crate::cleanup::Scratch;
use crate::emulator::{Process, Qemu};
use crate::flashing::{self, image};
use crate::output::{self, OutputFile};
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use ibrik_boards::{ALL, Description, Medium};
use ibrik_builder::firmware::card;
use ibrik_loader::Layout;
use signal_hook::consts::SIGQUIT;
use signal_hook::iterator::Signals;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

/// More than any image has, so that no file is read without end.
const MAX_IMAGE_BYTES: u64 = 1 << 30;

#[derive(Debug, Args)]
pub struct Emulate {
    /// The board [default: the one that FILE is for, or the first of `ibrik boards`]
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// How many cores run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cores: Option<u32>,
    /// Add one argument to QEMU's command line
    #[arg(long = "qemu-arg", value_name = "ARG", allow_hyphen_values = true)]
    qemu_arguments: Vec<OsString>,
    /// The board's flash or card. If there is no such file, it is made, with the loader on it
    #[arg(value_name = "FILE")]
    image: PathBuf,
}

pub fn perform(options: &Emulate) -> Result<()> {
    let chosen = options.board.as_deref().map(boards::find).transpose()?;
    let (board, image) = open_or_make(&options.image, chosen)?;
    let (Description { name, max_cores, .. }, cores) = (board, options.cores.unwrap_or(1));
    ensure!(
        cores <= *max_cores,
        "{name} cannot run on {cores} cores: its limit is {max_cores}\n  \
         help: `ibrik boards` gives each board's"
    );
    let (mut command, folder) = (Qemu::find(board)?.machine(cores), Scratch::new()?);
    if cores < board.qemu_cores(cores) {
        // The others spin while the loader runs, and would each keep a core of the host busy.
        command.args(["-accel", "tcg,thread=single"]);
    }
    attach(&mut command, board, &options.image, &image, &folder)?;
    drop(image);
    command.args(["-serial", "pty", "-monitor", "stdio"]);
    let (qemu, mut monitor, said) = Process::spawn(command, &options.qemu_arguments)?;

    // QEMU names the port early, and may yet fail. It answers a question only once it has started.
    let _ = monitor.write_all(b"info chardev\n");
    let mut presses = Signals::new([SIGQUIT])?;
    thread::spawn(move || presses.forever().try_for_each(|_| monitor.write_all(b"system_reset\n")));
    let mut lines = BufReader::new(said).split(b'\n').map_while(Result::ok);
    let port = lines.find_map(|line| {
        Some(str::from_utf8(&line).ok()?.split_once("serial0: filename=pty:")?.1.trim().to_owned())
    });
    drop(folder);
    if let Some(port) = port {
        output::say(format_args!(
            "{name} is on. Ctrl-\\ resets it, and Ctrl-C cuts its power. Its port:"
        ));
        output::report(port + "\n")?;
    }
    lines.for_each(drop);
    Err(qemu.explain_end("the virtual board has stopped"))
}

/// QEMU's `-drive` for `--storage`: the same kind of file, for a firmware that QEMU starts itself.
pub fn data_drive(board: &'static Description, path: &Path) -> Result<OsString> {
    open_or_make(path, Some(board))?;
    Ok(drive_for_data(flashing::storage(board)?.medium, path))
}

pub fn drive_for_data(medium: Medium, path: &Path) -> OsString {
    let interface = match medium {
        // Reset leads into the first bank, so QEMU would boot that in the firmware's place.
        Medium::Flash { monitor_jumps_to: None, .. } => "pflash,unit=1",
        Medium::Flash { .. } => "pflash",
        Medium::Card => "sd",
    };
    drive(interface, path)
}

fn drive(interface: &str, path: &Path) -> OsString {
    let mut drive =
        format!("if={interface},format=raw,file.driver=file,file.filename=").into_bytes();
    let commas_doubled = path.as_os_str().as_bytes().split(|&byte| byte == b',');
    drive.extend(Vec::from_iter(commas_doubled).join(&b",,"[..]));
    OsString::from_vec(drive)
}

fn open_or_make(
    path: &Path,
    chosen: Option<&'static Description>,
) -> Result<(&'static Description, Vec<u8>)> {
    let name = path.display();
    chosen.map(flashing::storage).transpose()?;
    if !path.exists() {
        let board = chosen.unwrap_or(&ALL[0]);
        let (file, image) = (OutputFile::check(path)?, image::build(board, None, None)?);
        file.write(&image)?;
        return Ok((board, image));
    }
    let (mut image, help) =
        (Vec::new(), "help: name a file that does not exist yet, to get a new one");
    ensure!(path.is_file(), "{name} is not a plain file\n  {help}");
    let read = File::open(path).and_then(|it| it.take(MAX_IMAGE_BYTES).read_to_end(&mut image));
    read.map_err(|cause| anyhow!("cannot read {name}: {cause}\n  {help}"))?;
    if let Some(version) = image::unknown_version(&mut image) {
        bail!(
            "{name} has a volume of version {version}, and this ibrik reads version {}\n  \
             help: install a newer one",
            Layout::VERSION
        );
    }
    let board = ALL.iter().find(|board| image::is_for(board, &mut image));
    let board =
        board.with_context(|| format!("{name} is no flash or card with a loader\n  {help}"))?;
    let chosen = chosen.unwrap_or(board);
    let wanted = chosen.base().name;
    ensure!(wanted == board.name, "{name} is for {}, not for {wanted}\n  {help}", board.name);
    Ok((chosen, image))
}

/// Gives QEMU the image, and a stand-in for any boot code of the board's that it lacks.
fn attach(
    qemu: &mut Command,
    board: &Description,
    path: &Path,
    image: &[u8],
    folder: &Scratch,
) -> Result<()> {
    let (interface, boot_code) = match flashing::storage(board)?.medium {
        Medium::Flash { monitor_jumps_to, .. } => ("pflash", monitor_jumps_to.map(jump_to)),
        Medium::Card => {
            let (name, file) = (path.display(), image::kernel_file(board));
            let loader = card::read_file(image, file).with_context(|| {
                format!("{name} has no {file}\n  help: make a new card with `ibrik flash --disk`")
            })?;
            ("sd", Some(loader))
        }
    };
    qemu.arg("-drive").arg(drive(interface, path));
    if let Some(boot_code) = boot_code {
        qemu.arg("-kernel").arg(folder.write("boot-code", &boot_code)?);
    }
    Ok(())
}

/// A MIPS64 ELF file that holds one unused word and is entered at `entry`. QEMU sets the board up
/// for it as a boot monitor would.
fn jump_to(entry: u64) -> Vec<u8> {
    const UNUSED_RAM: u64 = 0xffff_ffff_8020_0000;
    let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    let header =
        [(2, 2), (8, 2), (1, 4), (entry, 8), (64, 8), (0, 8), (0, 4), (64, 2), (56, 2), (1, 8)];
    let segment =
        [(1, 4), (4, 4), (0, 8), (UNUSED_RAM, 8), (UNUSED_RAM, 8), (4, 8), (4, 8), (4, 8)];
    for (value, bytes) in header.into_iter().chain(segment) {
        file.extend(&value.to_le_bytes()[..bytes]);
    }
    file
}
