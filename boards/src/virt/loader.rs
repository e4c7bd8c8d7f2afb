//! The resident loader of `virt`. It lies at the start of the flash, where reset leads.

#![no_std]
#![no_main]

use ibrik_boards::virt::hardware::{self, Virt};
use ibrik_boards::{VIRT, resident};

#[unsafe(no_mangle)]
extern "C" fn ibrik_loader(boot_argument: u64) -> ! {
    hardware::start_console();
    // SAFETY: this is the loader's entry, and `load` leaves a whole firmware.
    unsafe {
        let firmware = resident::load::<Virt>(&VIRT, hardware::start_volume());
        ibrik_arch::aarch64::loader::enter(firmware, boot_argument)
    }
}

ibrik_boards::loader_runtime!(Virt);
