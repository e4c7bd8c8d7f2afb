//! The firmware of `malta`.

#![no_std]
#![no_main]
#![feature(asm_experimental_arch)]

ibrik_kernel::firmware!(ibrik_boards::malta::hardware::Malta);
