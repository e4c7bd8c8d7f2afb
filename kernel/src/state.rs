//! The kernel's state, and the addresses that the linker gives it.

use crate::wide::Wide;
use ibrik_image::frames::CodeTable;
use ibrik_image::header::{Header, Section};
use ibrik_image::kernel::KernelInfo;
use ibrik_image::launch::Launch;
use ibrik_image::{Address, Memory, Span};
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

impl Program {
    /// The ranges and the dispatch stubs of the code that has this instruction; or else the image's.
    #[inline(always)]
    #[cfg_attr(not(feature = "open-world"), expect(unused_variables))]
    pub fn tables_at(&self, memory: &impl Memory, instruction: Address) -> (CodeTable, Span) {
        #[cfg(feature = "open-world")]
        if let Some(directory) = crate::open::compile::directory()
            && let Some(code) = directory.code_at(memory, instruction)
        {
            return (CodeTable(code.ranges.table()), code.stubs);
        }
        (CodeTable(self.header[Section::CodeRanges].table()), self.header[Section::DispatchStubs])
    }

    pub fn is_compiled_java(&self, memory: &impl Memory, instruction: Address) -> bool {
        let is_loaded =
            || self.tables_at(memory, instruction).1 != self.header[Section::DispatchStubs];
        self.header[Section::Code].contains(instruction)
            || cfg!(feature = "open-world") && is_loaded()
    }
}
