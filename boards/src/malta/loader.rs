//! The resident loader of `malta`. It lies in the flash after the boot monitor, which starts it.

#![no_std]
#![no_main]

use ibrik_boards::malta::hardware::{self, Malta};
use ibrik_boards::{MALTA, resident};

#[unsafe(no_mangle)]
extern "C" fn ibrik_loader(boot_argument: u64) -> ! {
    hardware::start_console();
    // SAFETY: this is the loader's entry, and `load` leaves a whole firmware.
    unsafe {
        let firmware = resident::load::<Malta>(&MALTA, hardware::start_volume());
        ibrik_arch::mips64::loader::enter(firmware, boot_argument)
    }
}

ibrik_boards::loader_runtime!(Malta);
