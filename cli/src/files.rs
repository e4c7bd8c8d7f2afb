//! `--files`: what the board's file system starts with.

use anyhow::Result;
use clap::Args;
use ibrik_boards::Description;
use ibrik_builder::classpath::ClassPath;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct Files {
    /// A folder whose contents the program finds in `/`, which is its working directory
    #[arg(long = "files", id = "files", value_name = "DIR")]
    pub folder: Option<PathBuf>,
}

impl Files {
    /// The class path must do for all of `boards`.
    pub fn add_to(&self, class_path: &mut ClassPath, boards: &[&Description]) -> Result<()> {
        if let Some(folder) = &self.folder {
            let most_bytes = boards.iter().map(|board| image_room(board)).min().unwrap_or(u32::MAX);
            class_path.define(ibrik_builder::files::pack(folder, most_bytes.into())?);
        }
        Ok(())
    }
}

/// A microcontroller's image is in its flash, and any other in RAM.
fn image_room(board: &Description) -> u32 {
    board.chip.map_or(board.ram_bytes, |chip| chip.flash.bytes)
}
