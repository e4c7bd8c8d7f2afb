//! The flash, card or file that has a program's store. It outlasts power cuts, and is new for each test.

use super::Stage;
use crate::cleanup::Scratch;
use crate::commands::emulate;
use crate::connection::Target;
use crate::flashing::image;
use anyhow::{Context, Result};
use ibrik_boards::Medium;
use ibrik_builder::firmware::LaunchOptions;
use ibrik_loader::SECTOR_BYTES;
use std::fs::File;

const FILE: &str = "storage";
const STORE_PACKAGE: &str = "ibrik.storage.";

/// To a store, zeros are blank. So the file is a hole, after a card's table of partitions.
pub struct Storage {
    folder: Scratch,
    start: Vec<u8>,
    bytes: u64,
}

impl Storage {
    /// A board at a port has its own, and a firmware with no store is spared QEMU's reading of one.
    pub fn attach(stage: &mut Stage, launch: &mut LaunchOptions) -> Result<Option<Storage>> {
        let mut storage = Storage { folder: Scratch::new()?, start: Vec::new(), bytes: 0 };
        let path = storage.folder.path().join(FILE);
        match stage {
            Stage::Desktop(_) => {
                launch.properties.insert(0, format!("ibrik.storage={}", path.display()));
            }
            Stage::Board { board, target: Target::Qemu(_, options), firmware } => {
                let is_used =
                    firmware.symbols().iter().any(|it| it.name.starts_with(STORE_PACKAGE));
                let Some(volume) = board.storage.filter(|_| is_used && options.storage.is_none())
                else {
                    return Ok(None);
                };
                storage.bytes = match volume.medium {
                    Medium::Flash { bytes, .. } => bytes.into(),
                    Medium::Card => {
                        let card = image::build(board, None, None)?;
                        storage.start = card[..SECTOR_BYTES].into();
                        card.len() as u64
                    }
                };
                let drive = emulate::drive_for_data(volume.medium, &path);
                options.qemu_arguments.extend(["-drive".into(), drive]);
            }
            Stage::Board { .. } => return Ok(None),
        }
        storage.renew().map(|()| Some(storage))
    }

    pub fn renew(&self) -> Result<()> {
        let path = self.folder.write(FILE, &self.start)?;
        let grown = File::options().write(true).open(&path).and_then(|it| it.set_len(self.bytes));
        grown.with_context(|| format!("cannot write {}", path.display()))
    }
}
