//! The tests of `malta`.

#![no_std]
#![no_main]

ibrik_on_target::suite!(ibrik_boards::malta::hardware::Malta, []);
