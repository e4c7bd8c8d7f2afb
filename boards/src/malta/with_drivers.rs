//! The firmware of `malta` for programs that use `ibrik.hal`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::malta::peripherals::WithDrivers, "malta");
