//! The boards that ibrik knows.
//!
//! Each board is one folder. Its `mod.rs` is the description: data, which builds on any host. Its
//! `hardware.rs` puts [`drivers`] at their addresses and implements `Board`, and its `main.rs` joins
//! that to the kernel. Those two build only for the board, with the feature of the same name, and so
//! does `loader.rs`, the resident loader, where there is one. `devices.rs` names what `ibrik.hal` can
//! open, `peripherals.rs` gives each its driver, and `with_drivers.rs` is the kernel that has them.

#![no_std]

#[cfg(feature = "firmware")]
extern crate alloc;

mod chip;
#[cfg(feature = "firmware")]
pub mod data_area;
pub mod device_tree;
#[cfg(feature = "firmware")]
pub mod drivers;
pub mod entropy;
pub mod facts;
mod latitude;
pub mod loongson3;
pub mod malta;
pub mod mps2_an500;
#[cfg(feature = "firmware")]
pub mod pci_cards;
pub mod raspi3b;
#[cfg(feature = "firmware")]
pub mod registers;
#[cfg(feature = "firmware")]
pub mod resident;
pub mod stm32f405;
mod storage;
pub mod virt;

use ibrik_devices::Device;
use ibrik_image::Isa;

pub use chip::Chip;
pub use facts::Facts;
pub use latitude::{Latitude, Own};
pub use storage::{Medium, Storage};
pub use {loongson3::LOONGSON3, malta::MALTA, raspi3b::RASPI3B, virt::VIRT};
pub use {mps2_an500::MPS2_AN500, stm32f405::STM32F405};

/// Every board. The first is the default.
pub const ALL: &[Description] = &[VIRT, MALTA, RASPI3B, LOONGSON3, MPS2_AN500, STM32F405];

pub fn find(name: &str) -> Option<&'static Description> {
    ALL.iter().find(|board| board.name == name)
}

/// All but the microcontrollers.
pub fn large() -> impl Iterator<Item = &'static Description> + Clone {
    ALL.iter().filter(|board| board.chip.is_none())
}

/// The first board of each instruction set, for work that depends on nothing else. That for Thumb-2
/// is the one with more room.
pub fn one_of_each_isa() -> impl Iterator<Item = &'static Description> + Clone {
    let isas = Isa::ALL.into_iter().filter(|&isa| isa != Isa::Thumb2Single);
    isas.filter_map(|isa| ALL.iter().find(|board| board.isa == isa))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Description {
    /// Also the name of the firmware's binary, of its feature and of its memory map.
    pub name: &'static str,
    pub summary: &'static str,
    pub isa: Isa,
    /// What cargo's `--target` takes, from the root of the workspace.
    pub rust_target: &'static str,
    pub qemu_program: &'static str,
    /// The arguments that choose the machine, its processor and its memory.
    pub qemu_machine: &'static [&'static str],
    /// How many cores are there whether or not they are used.
    pub fixed_cores: u32,
    /// How many cores the kernel can use.
    pub max_cores: u32,
    /// The RAM that the processor can use.
    pub ram_bytes: u32,
    pub default_stack_bytes: u32,
    /// What `ibrik.hal` can open. The kernel that has their drivers is the binary `NAME-drivers`.
    pub devices: &'static [Device<'static>],
    /// What U-Boot does with a uImage, if it runs on the board.
    pub u_boot: Option<UBoot>,
    /// What the board looks for on a card, if it boots from one.
    pub card: Option<Card>,
    /// Where the resident loader lies, if the board can keep one. It is then the binary `NAME-loader`.
    pub storage: Option<Storage>,
    /// Only for a microcontroller, which runs in place from its flash.
    pub chip: Option<Chip>,
    pub latitude: Latitude,
    /// Only for a board that a board file describes.
    pub own: Option<&'static Own>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UBoot {
    /// It copies the firmware to its address, from wherever the file was loaded.
    Copies,
    /// It runs the firmware where it lies, so the file must be loaded just below the address.
    RunsInPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Card {
    /// The vendor's boot code, which ibrik may not pass on.
    pub boot_files: &'static [&'static str],
    /// Copied too, if they are there.
    pub optional_files: &'static [&'static str],
    /// Where to get them, to finish "they are ...".
    pub boot_files_source: &'static str,
    /// The name and the text of the file that tells the boot code what to do.
    pub configuration: (&'static str, &'static str),
    /// The raw file that it then runs.
    pub kernel_file: &'static str,
}

impl Description {
    /// The built-in board that it is, or extends.
    pub fn base(&self) -> &Description {
        self.own.map_or(self, |own| own.base)
    }

    /// Whether a program has to be written or launched with its RAM in mind.
    pub fn has_little_ram(&self) -> bool {
        self.ram_bytes < 1 << 20
    }

    /// The one in `linker-scripts/` that follows its memory map.
    pub fn linker_script(&self) -> &'static str {
        if self.chip.is_some() { "in-place.ld" } else { "kernel.ld" }
    }

    /// What QEMU's `-smp` must be for a firmware that wants this many cores.
    pub fn qemu_cores(&self, wanted: u32) -> u32 {
        wanted.max(self.fixed_cores)
    }
}
