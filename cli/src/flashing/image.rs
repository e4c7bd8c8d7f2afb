//! The whole of a board's flash or card, as it is the first time: the loader, a layout and slots.

use super::Upload;
use crate::{boards, formats::BootFiles};
use anyhow::{Context, Result};
use ibrik_boards::{ALL, Description, Facts, Medium, Storage};
use ibrik_builder::firmware::card;
use ibrik_loader::slots::{self, Slots};
use ibrik_loader::{Layout, MemoryVolume, SECTOR_BYTES, partition};

/// In the order of [`ALL`].
static LOADERS: [Option<&[u8]>; ALL.len()] = include!(concat!(env!("OUT_DIR"), "/loaders.rs"));

const ERASED: u8 = 0xff;

/// A card without `boot_files` boots only under QEMU. `firmware` goes in the first slot.
pub fn build(
    board: &Description,
    boot_files: Option<BootFiles>,
    firmware: Option<&Upload>,
) -> Result<Vec<u8>> {
    let Storage { medium, layout_offset, layout } = super::storage(board)?;
    let loader = LOADERS[boards::index(board)].with_context(|| {
        format!(
            "this ibrik was built without the loader for {}\n  \
             help: build it again with IBRIK_BOARDS unset",
            board.base().name
        )
    })?;
    let loader = &*boards::with_facts(loader, board.own.map_or(&Facts::UNCHANGED, |it| &it.facts));

    let mut volume = match medium {
        Medium::Flash { bytes, .. } => vec![ERASED; bytes as usize],
        Medium::Card => vec![ERASED; layout.data.end() as usize],
    };
    volume[layout_offset as usize..][..SECTOR_BYTES].copy_from_slice(&layout.to_sector());
    if let Some(upload) = firmware {
        upload.check_fit(&format!("a slot of {}", board.name), slots::capacity(&layout))?;
        let slots = Slots::open(MemoryVolume(&mut volume), layout_offset);
        slots.expect("a board's layout is sound").store(&upload.manifest, &upload.bytes, |_| ())?;
    }
    match (medium, boot_files) {
        (Medium::Flash { loader_offset, .. }, _) => {
            let place = &mut volume[loader_offset as usize..layout_offset as usize];
            place[..loader.len()].copy_from_slice(loader);
            Ok(volume)
        }
        (Medium::Card, Some(boot_files)) => boot_files.card(loader.into(), &volume),
        (Medium::Card, None) => {
            Ok(card::lay_out(&[(kernel_file(board).into(), loader.into())], &volume)?)
        }
    }
}

/// Whether `image` has a layout where the loader of `board` looks for one.
pub fn is_for(board: &Description, image: &mut [u8]) -> bool {
    let slots = volume(board, image).and_then(|(it, layout)| Slots::open(MemoryVolume(it), layout));
    slots.is_some()
}

/// The version of the layout in `image`, if that is one which this ibrik cannot read.
pub fn unknown_version(image: &mut [u8]) -> Option<u32> {
    let version = |board| {
        let (volume, layout) = volume(board, image)?;
        Layout::version_in(volume.get(layout as usize..)?)
    };
    ALL.iter().find_map(version).filter(|&version| version != Layout::VERSION)
}

/// With the offset of its layout.
fn volume<'a>(board: &Description, image: &'a mut [u8]) -> Option<(&'a mut [u8], u32)> {
    let Storage { medium, layout_offset, .. } = board.storage?;
    let volume = match medium {
        Medium::Flash { bytes, .. } => (image.len() == bytes as usize).then_some(image)?,
        Medium::Card => {
            let sectors = partition::find_volume(image.first_chunk()?)?;
            let [start, end] = [sectors.start, sectors.end].map(|it| it as usize * SECTOR_BYTES);
            image.get_mut(start..end)?
        }
    };
    Some((volume, layout_offset))
}

/// The file on the card that `board` runs.
pub fn kernel_file(board: &Description) -> &'static str {
    board.card.expect("a board that keeps its loader on a card boots from one").kernel_file
}
