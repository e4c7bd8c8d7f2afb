//! The forms that a firmware's file can take, and which of them a board can use.

use crate::boards;
use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::{Args, ValueEnum};
use ibrik_boards::{ALL, Card, Description, UBoot};
use ibrik_builder::firmware::{self, Firmware, card, is_raw};
use std::fs;
use std::path::{Path, PathBuf};

/// Many times the largest that any board has.
const MAX_BOOT_FILE_BYTES: u64 = 64 << 20;

#[derive(Debug, Args)]
pub struct Choice {
    /// The form of the file
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// For --format sd: the folder that has the board's own boot code
    #[arg(long, value_name = "DIR")]
    boot_files: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
enum Format {
    /// For QEMU, debuggers and `ibrik run`
    #[default]
    Elf,
    /// The bytes of memory, for a boot loader
    Bin,
    /// Intel HEX, for the tools that program a microcontroller's flash
    Hex,
    /// For U-Boot's `bootm`
    Uimage,
    /// The image of a memory card that the board boots from
    Sd,
}

/// A format that suits its board, with all that it needs but the firmware.
pub enum Writer {
    Elf,
    Bin,
    Hex,
    Uimage(UBoot),
    Card(BootFiles),
}

impl Choice {
    /// Fails before any work is wasted.
    pub fn writer(&self, board: &Description) -> Result<Writer> {
        Ok(match self.format {
            Format::Elf => Writer::Elf,
            Format::Bin => Writer::Bin,
            Format::Hex => board.chip.map(|_| Writer::Hex).ok_or_else(|| {
                unsuited(board, "does not run from a flash", |it| it.chip.is_some())
            })?,
            Format::Uimage => Writer::Uimage(board.u_boot.ok_or_else(|| {
                unsuited(board, "has no U-Boot to boot a uImage", |it| it.u_boot.is_some())
            })?),
            Format::Sd => Writer::Card(BootFiles::read(board, self.boot_files.as_deref())?),
        })
    }
}

impl Writer {
    pub fn bytes(self, firmware: &Firmware) -> Result<Vec<u8>> {
        Ok(match self {
            Writer::Elf => firmware.to_elf(),
            Writer::Bin => firmware.to_bin(),
            Writer::Hex => firmware.to_hex(),
            Writer::Uimage(u_boot) => firmware.to_uimage(u_boot == UBoot::RunsInPlace),
            Writer::Card(boot_files) => boot_files.card(firmware.to_bin(), &[])?,
        })
    }
}

/// The names of the formats that `board` can use.
pub fn names(board: &Description) -> Vec<&'static str> {
    let optional =
        [board.chip.map(|_| "hex"), board.u_boot.map(|_| "uimage"), board.card.map(|_| "sd")];
    ["elf", "bin"].into_iter().chain(optional.into_iter().flatten()).collect()
}

fn unsuited(board: &Description, why: &str, suits: fn(&Description) -> bool) -> anyhow::Error {
    let others: Vec<_> = ALL.iter().filter(|it| suits(it)).map(|it| it.name).collect();
    anyhow!(
        "the board {} {why}\n  help: its formats are {}; this one is for --board {}",
        board.name,
        names(board).join(", "),
        others.join(" or ")
    )
}

/// What a card holds besides the code that it boots.
pub struct BootFiles {
    files: Vec<(String, Vec<u8>)>,
    kernel_file: &'static str,
}

impl BootFiles {
    /// `folder` is what `--boot-files` names.
    pub fn read(board: &Description, folder: Option<&Path>) -> Result<BootFiles> {
        let card = board.card;
        let Card { boot_files, optional_files, boot_files_source, configuration, kernel_file } =
            card.ok_or_else(|| {
                unsuited(board, "does not boot from a card", |it| it.card.is_some())
            })?;
        let help = format!(
            "help: give --boot-files a folder with {}; they are {boot_files_source}",
            boot_files.join(", ")
        );
        let Some(folder) = folder else {
            bail!("a card for {} needs the board's own boot code\n  {help}", board.name)
        };
        ensure!(folder.is_dir(), "there is no folder {}\n  {help}", folder.display());
        let is_there = |name: &&&str| folder.join(name).exists();
        let missing: Vec<_> = boot_files.iter().filter(|it| !is_there(it)).copied().collect();
        ensure!(missing.is_empty(), "{} lacks {}\n  {help}", folder.display(), missing.join(", "));

        let mut files = vec![(configuration.0.into(), configuration.1.into())];
        for &name in boot_files.iter().chain(optional_files.iter().filter(is_there)) {
            let path = folder.join(name);
            let bytes = read_boot_file(&path)
                .map_err(|cause| anyhow!("cannot use {}: {cause}\n  {help}", path.display()))?;
            files.push((name.into(), bytes));
        }
        Ok(BootFiles { files, kernel_file })
    }

    /// A card that boots `kernel`, with a second partition for `raw` unless that is empty.
    pub fn card(mut self, kernel: Vec<u8>, raw: &[u8]) -> Result<Vec<u8>> {
        self.files.push((self.kernel_file.into(), kernel));
        Ok(card::lay_out(&self.files, raw)?)
    }
}

fn read_boot_file(path: &Path) -> Result<Vec<u8>> {
    let metadata = path.metadata()?;
    ensure!(metadata.is_file(), "it is not a plain file");
    ensure!(metadata.len() > 0, "it is empty");
    ensure!(metadata.len() <= MAX_BOOT_FILE_BYTES, "it is far too large to be boot code");
    let bytes = fs::read(path)?;
    // A download that went wrong is often the web page about the file.
    let should_be_elf = path.extension().is_some_and(|it| it == "elf");
    ensure!(!should_be_elf || bytes.starts_with(b"\x7fELF"), "it is not an ELF file");
    Ok(bytes)
}

/// Reads a firmware of any format. An error reads on from "FILE cannot be run: ".
pub fn read(file: &[u8]) -> Result<Firmware> {
    if let Some(raw) = firmware::from_hex(file) {
        return read_raw(&raw.context("it is Intel HEX with a damaged or a missing record")?);
    }
    if card::is_card(file) {
        let mut names = ALL.iter().filter_map(|board| board.card).map(|card| card.kernel_file);
        let kernel = names.find_map(|name| card::read_file(file, name)).filter(|it| is_raw(it));
        return read_raw(
            &kernel.context("it is a card that does not boot straight into a firmware")?,
        );
    }
    if is_raw(file) { read_raw(file) } else { Ok(Firmware::read(file)?) }
}

fn read_raw(file: &[u8]) -> Result<Firmware> {
    Ok(Firmware::read_raw(file, boards::for_raw_firmware(file))?)
}
