//! The boards, each with the kernel that the build script made for it.

use anyhow::{Result, bail};
use ibrik_boards::{ALL, Description};
use ibrik_builder::firmware::Kernel;

/// In the order of [`ALL`].
static KERNELS: [Option<&[u8]>; ALL.len()] = include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
static KERNELS_WITH_DRIVERS: [Option<&[u8]>; ALL.len()] =
    include!(concat!(env!("OUT_DIR"), "/drivers.rs"));

pub fn find(name: &str) -> Result<&'static Description> {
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

pub fn kernel(board: &Description) -> Result<Kernel> {
    embedded(&KERNELS, board)
}

/// For programs that use `ibrik.hal`, or move the console.
pub fn kernel_with_drivers(board: &Description) -> Result<Kernel> {
    embedded(&KERNELS_WITH_DRIVERS, board)
}

fn embedded(kernels: &[Option<&[u8]>], board: &Description) -> Result<Kernel> {
    let index = ALL.iter().position(|it| it == board).expect("every board is listed");
    let Some(kernel) = kernels[index] else {
        bail!(
            "this ibrik was built without the kernel for {}\n  \
             help: build it again with IBRIK_BOARDS unset",
            board.name
        )
    };
    Ok(Kernel::parse(kernel).expect("an embedded kernel describes itself"))
}
