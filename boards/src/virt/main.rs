//! The firmware of `virt`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::virt::hardware::Virt);
