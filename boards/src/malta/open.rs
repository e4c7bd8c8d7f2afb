//! The firmware of `malta` for `--open-world`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::malta::peripherals::WithDrivers, "malta");
ibrik_kernel::open_world!(ibrik_boards::malta::peripherals::WithDrivers);
