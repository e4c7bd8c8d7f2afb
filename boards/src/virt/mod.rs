//! QEMU's generic Arm machine.

#[cfg(feature = "virt")]
pub mod hardware;

use crate::{Description, UBoot};
use ibrik_image::Isa;

pub const VIRT: Description = Description {
    name: "virt",
    summary: "QEMU's generic Arm machine with a Cortex-A53",
    isa: Isa::Aarch64,
    rust_target: "aarch64-unknown-none",
    qemu_program: "qemu-system-aarch64",
    qemu_machine: &["-M", "virt", "-cpu", "cortex-a53", "-m", "256"],
    fixed_cores: 1,
    max_cores: 8,
    ram_bytes: 256 << 20,
    default_stack_bytes: 1 << 20,
    u_boot: Some(UBoot::Copies),
    card: None,
};
