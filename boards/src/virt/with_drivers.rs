//! The firmware of `virt` for programs that use `ibrik.hal`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::virt::peripherals::WithDrivers, "virt");
