//! The tests of `loongson3`.

#![no_std]
#![no_main]

ibrik_on_target::suite!(ibrik_boards::loongson3::hardware::Loongson3, []);
