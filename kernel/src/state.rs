//! The kernel's state, and the addresses that the linker gives it.

use crate::wide::Wide;
use ibrik_image::header::Header;
use ibrik_image::kernel::KernelInfo;
use ibrik_image::launch::Launch;
use ibrik_runtime_core::MemoryPlan;
use spin::Once;

unsafe extern "C" {
    pub safe static IBRIK_KERNEL_INFO: KernelInfo;
}

/// The address of a symbol of the linker script or of `arch`'s assembly.
macro_rules! symbol {
    ($name:ident) => {{
        unsafe extern "C" {
            static $name: u8;
        }
        ibrik_image::Address(&raw const $name as usize as u32)
    }};
}
pub(crate) use symbol;

#[cfg(feature = "open-world")]
pub use crate::open::entry_stub;

#[cfg(not(feature = "open-world"))]
pub fn entry_stub() -> ibrik_runtime_core::frames::EntryStub {
    ibrik_runtime_core::frames::EntryStub {
        return_address: symbol!(ibrik_entry_return),
        landing_pad: symbol!(ibrik_entry_landing_pad),
    }
}

/// What never changes once the board has booted.
pub struct Program {
    pub header: &'static Header,
    pub launch: Launch,
    pub plan: MemoryPlan,
    /// What the card register holds.
    pub cards: u64,
    /// Writable memory that is in neither heap.
    pub ram_bytes: u32,
}

pub static PROGRAM: Once<Program> = Once::new();

/// When `main` was entered; zero before that.
pub static BOOT_NS: Wide = Wide::new(0);

#[inline(always)]
pub fn program() -> &'static Program {
    PROGRAM.get().expect("the board has not booted")
}
