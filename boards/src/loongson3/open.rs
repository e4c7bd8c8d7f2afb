//! The firmware of `loongson3` for `--open-world`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::loongson3::peripherals::WithDrivers, "loongson3");
ibrik_kernel::open_world!(ibrik_boards::loongson3::peripherals::WithDrivers);
