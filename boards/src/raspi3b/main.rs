//! The firmware of `raspi3b`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::raspi3b::hardware::Raspi3b);
