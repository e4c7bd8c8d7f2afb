//! The firmware of `raspi3b` for programs that use `ibrik.hal`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::raspi3b::peripherals::WithDrivers, "raspi3b");
