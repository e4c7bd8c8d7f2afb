//! The firmware of `virt` for `--open-world`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::virt::peripherals::WithDrivers, "virt");
ibrik_kernel::open_world!(ibrik_boards::virt::peripherals::WithDrivers);
