//! The boards: those built in, each with the kernels that the build script made, and the user's own.
//!
//! A user's board is a [`Description`] like any other, which a board file derives from a built-in
//! one. It lives as long as the process.

mod document;
mod file;
mod kernels;
mod rust;
mod wiring;

pub use kernels::{Kernels, for_raw_firmware, with_facts};

use crate::source;
use anyhow::{Context, Result, bail, ensure};
use ibrik_boards::{ALL, Description};
use ibrik_builder::firmware::Firmware;
use std::path::Path;

/// The board file of a board crate.
const CRATE_FILE: &str = "board.toml";

/// The loader runs 30 MiB above the firmware's start.
pub const LOADER_RAM_BYTES: u32 = 33 << 20;

/// What `--board` means. It builds nothing.
pub fn find(name: &str) -> Result<&'static Description> {
    if !is_path(Path::new(""), name) {
        return built_in(name);
    }
    let is_crate = Path::new(name).is_dir();
    let file = if is_crate { Path::new(name).join(CRATE_FILE) } else { name.into() };
    ensure!(
        !is_crate || file.exists() && file.with_file_name("Cargo.toml").exists(),
        "the folder {name} is no board crate\n  \
         help: one has a Cargo.toml and a {CRATE_FILE}; for a board file alone, name the file"
    );
    ensure!(
        file.is_file() || !file.exists(),
        "{} is not a plain file\n  help: --board takes a name, a board file or a crate's folder",
        file.display()
    );
    file::parse(&file.display().to_string(), &source::read(&file)?, name, is_crate)
}

/// Whether `--board` takes `name` for a path, in `folder`. A built-in board's name wins.
pub fn is_path(folder: &Path, name: &str) -> bool {
    let looks_so = name.contains('/') || name.to_ascii_lowercase().ends_with(".toml");
    looks_so || !name.is_empty() && !is_reserved(name) && folder.join(name).exists()
}

fn is_reserved(name: &str) -> bool {
    ibrik_boards::find(name).is_some() || ["all", crate::harness::DESKTOP].contains(&name)
}

/// What gives `board` again, after `--board`.
pub fn argument(board: &Description) -> &'static str {
    board.own.map_or(board.name, |own| own.path)
}

/// The board that `firmware` was built for. A user's comes out of the firmware itself.
pub fn of_firmware(firmware: &Firmware) -> Result<&'static Description> {
    match &*firmware.launch().board {
        "" => built_in(firmware.header().identity.board.as_str()),
        text => file::parse("its board file", text, "", false).context("its board is unknown"),
    }
}

/// Whether a firmware for one is right for the other.
pub fn are_alike(one: &Description, other: &Description) -> bool {
    (one.name, one.own.map(|own| own.text)) == (other.name, other.own.map(|own| own.text))
}

fn built_in(name: &str) -> Result<&'static Description> {
    if let Some(board) = ibrik_boards::find(name) {
        return Ok(board);
    }
    let names: Vec<&str> = ALL.iter().map(|board| board.name).collect();
    let is_close = |known: &&&str| strsim::damerau_levenshtein(known, &name.to_lowercase()) <= 2;
    let guess = names.iter().find(is_close).map(|known| format!("did you mean `{known}`? "));
    bail!(
        "there is no board named `{name}`\n  help: {}the boards are {}",
        guess.unwrap_or_default(),
        names.join(", ")
    )
}

/// Where the board that `board` is, or extends, stands in [`ALL`].
pub fn index(board: &Description) -> usize {
    ALL.iter().position(|it| it.name == board.base().name).expect("every base is listed")
}
