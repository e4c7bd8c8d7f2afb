//! The firmware of `stm32f405` for programs that need more than the lean one has.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::stm32f405::peripherals::WithDrivers, "stm32f405");
