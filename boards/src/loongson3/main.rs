//! The firmware of `loongson3`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::loongson3::hardware::Loongson3);
