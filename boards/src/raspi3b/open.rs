//! The firmware of `raspi3b` for `--open-world`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::raspi3b::peripherals::WithDrivers, "raspi3b");
ibrik_kernel::open_world!(ibrik_boards::raspi3b::peripherals::WithDrivers);
