//! The firmware of `stm32f405`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::stm32f405::hardware::Stm32f405);
