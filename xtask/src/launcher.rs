//! A firmware that loads its program from standard input: `tests/open-world/Launcher.java`.
//!
//! An open world takes long to build, so one such firmware serves every program on its board.

use crate::tools;
use anyhow::Result;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::{NamedTempFile, TempPath};

const SOURCE: &str = "tests/open-world/Launcher.java";

/// Gives the firmware.
pub fn build(ibrik: &Path, board: &str) -> Result<PathBuf> {
    let folder = tools::target_folder()?.join("launcher");
    fs::create_dir_all(&folder)?;
    let firmware = folder.join(format!("{board}.elf"));
    let mut command = Command::new(ibrik);
    command.args(["build", "--open-world", "--board", board, "-o"]).arg(&firmware);
    tools::run(command.arg(SOURCE)).map(|()| firmware)
}

/// Makes `run`, an `ibrik run` of the firmware, start an app instead. Gives the image's file.
pub fn add_app<'a>(
    run: &mut Command,
    firmware: &Path,
    class_path: &OsStr,
    options: impl IntoIterator<Item = &'a str>,
) -> Result<TempPath> {
    let (image, mut build) =
        (NamedTempFile::new()?.into_temp_path(), Command::new(run.get_program()));
    build.args(["build", "--app-for"]).arg(firmware).arg("-o").arg(&image).args(options);
    tools::run(build.arg("-cp").arg(class_path).arg("Main"))?;
    run.args(["-Dlauncher.idle=true", "--app"]).arg(&image);
    Ok(image)
}

/// Writes what its input starts with, for the classes in a folder.
pub fn send(classes: &Path, input: &mut impl Write) -> Result<()> {
    let mut files = tools::files(classes)?;
    files.retain(|file| tools::has_extension(file, "class"));
    input.write_all(&u32::try_from(files.len())?.to_be_bytes())?;
    for file in files {
        let name = file.strip_prefix(classes)?.with_extension("");
        let (name, bytes) = (name.to_string_lossy().replace('/', "."), fs::read(&file)?);
        input.write_all(&u16::try_from(name.len())?.to_be_bytes())?;
        input.write_all(name.as_bytes())?;
        input.write_all(&u32::try_from(bytes.len())?.to_be_bytes())?;
        input.write_all(&bytes)?;
    }
    Ok(())
}
