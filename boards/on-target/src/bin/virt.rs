//! The tests of `virt`.

#![no_std]
#![no_main]

ibrik_on_target::suite!(ibrik_boards::virt::hardware::Virt, []);
