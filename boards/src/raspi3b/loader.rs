//! The resident loader of `raspi3b`: the card's `kernel8.img`. The other cores stay in the spin table.

#![no_std]
#![no_main]

use ibrik_boards::raspi3b::hardware::{self, Raspi3b};
use ibrik_boards::{RASPI3B, resident};

#[unsafe(no_mangle)]
extern "C" fn ibrik_loader(boot_argument: u64) -> ! {
    hardware::start_console();
    // SAFETY: this is the loader's entry, and `load` leaves a whole firmware.
    unsafe {
        let firmware = resident::load::<Raspi3b>(&RASPI3B, hardware::start_volume());
        ibrik_arch::aarch64::loader::enter(firmware, boot_argument)
    }
}

ibrik_boards::loader_runtime!(Raspi3b);
