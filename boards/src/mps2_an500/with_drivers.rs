//! The firmware of `mps2-an500` for programs that need more than the lean one has.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::mps2_an500::peripherals::WithDrivers, "mps2-an500");
