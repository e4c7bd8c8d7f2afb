//! The firmware of `loongson3` for programs that use `ibrik.hal`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::loongson3::peripherals::WithDrivers, "loongson3");
