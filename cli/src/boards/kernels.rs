//! A board's kernels: prebuilt or a crate's, with the facts of its board file written into them.

use super::rust;
use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, bytes_of};
use ibrik_boards::{ALL, Description, Facts};
use ibrik_builder::firmware::Kernel;
use ibrik_image::{Address, kernel::KernelInfo};

/// In the order of [`ALL`].
static PLAIN: [Option<&[u8]>; ALL.len()] = include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
static WITH_DRIVERS: [Option<&[u8]>; ALL.len()] = include!(concat!(env!("OUT_DIR"), "/drivers.rs"));
static OPEN: [Option<&[u8]>; ALL.len()] = include!(concat!(env!("OUT_DIR"), "/open.rs"));

pub struct Kernels {
    /// A board crate has none.
    pub plain: Option<Kernel>,
    /// For programs that use `ibrik.hal`, or move the console.
    pub with_drivers: Kernel,
}

impl Kernels {
    /// For a board crate, this runs cargo.
    pub fn of(board: &Description) -> Result<Kernels> {
        let facts = board.own.map_or(Facts::UNCHANGED, |own| own.facts);
        if let Some(own) = board.own.filter(|own| own.is_crate) {
            let kernel = adapt(&rust::build(own)?, &facts).with_context(|| {
                format!(
                    "the crate {} is no kernel\n  help: call `ibrik_board::firmware!` in src/main.rs",
                    own.path
                )
            })?;
            return Ok(Kernels { plain: None, with_drivers: kernel });
        }
        Ok(Kernels {
            plain: Some(embedded(&PLAIN, board)?),
            with_drivers: embedded(&WITH_DRIVERS, board)?,
        })
    }

    /// The one kernel that has a linker, and drivers too.
    pub fn for_open_world(board: &Description) -> Result<Kernels> {
        ensure!(
            board.chip.is_none() && !board.own.is_some_and(|own| own.is_crate),
            "{} has no kernel for --open-world: neither microcontrollers nor board crates do\n  \
             help: leave out the option, or choose another board",
            board.name
        );
        Ok(Kernels { plain: None, with_drivers: embedded(&OPEN, board)? })
    }
}

fn embedded(kernels: &[Option<&[u8]>], board: &Description) -> Result<Kernel> {
    let file = kernels[super::index(board)].with_context(|| {
        format!(
            "this ibrik was built without the kernel for {}\n  \
             help: build it again with IBRIK_BOARDS unset",
            board.base().name
        )
    })?;
    let facts = board.own.map_or(Facts::UNCHANGED, |own| own.facts);
    Ok(adapt(file, &facts).expect("an embedded kernel describes itself"))
}

/// Every prebuilt kernel, as it would be inside `raw`.
pub fn for_raw_firmware(raw: &[u8]) -> impl Iterator<Item = Kernel> {
    let mut records = raw.windows(size_of::<Facts>());
    let record = records.find(|it| it.starts_with(&Facts::UNCHANGED.magic));
    let facts = record.map_or(Facts::UNCHANGED, bytemuck::pod_read_unaligned);
    PLAIN
        .iter()
        .chain(&WITH_DRIVERS)
        .chain(&OPEN)
        .flatten()
        .filter_map(move |file| adapt(file, &facts))
}

/// A kernel or a loader, in any format. One that has no use for facts has none.
pub fn with_facts(binary: &[u8], facts: &Facts) -> Vec<u8> {
    let mut binary = binary.to_vec();
    overwrite(&mut binary, &Facts::UNCHANGED, facts);
    binary
}

fn adapt(file: &[u8], facts: &Facts) -> Option<Kernel> {
    let mut file = with_facts(file, facts);
    if facts.ram_end != Facts::UNCHANGED.ram_end {
        let info = *Kernel::parse(&file).ok()?.info();
        let ram_end = Address(facts.ram_end).max(info.image_start);
        overwrite(&mut file, &info, &KernelInfo { ram_end, ..info });
    }
    Kernel::parse(&file).ok()
}

fn overwrite<T: Pod>(binary: &mut [u8], old: &T, new: &T) {
    let (old, new) = (bytes_of(old), bytes_of(new));
    if old != new
        && let Some(start) = binary.windows(old.len()).position(|it| it == old)
    {
        binary[start..][..new.len()].copy_from_slice(new);
    }
}
