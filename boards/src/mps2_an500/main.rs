//! The firmware of `mps2-an500`.

#![no_std]
#![no_main]

ibrik_kernel::firmware!(ibrik_boards::mps2_an500::hardware::Mps2An500);
