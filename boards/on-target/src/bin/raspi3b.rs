//! The tests of `raspi3b`.

#![no_std]
#![no_main]

use ibrik_boards::RASPI3B;
use ibrik_boards::drivers::bcm_mailbox::Clock;
use ibrik_boards::raspi3b::hardware::{MAILBOX, Raspi3b};

ibrik_on_target::suite!(Raspi3b, [the_videocore_answers_with_the_caches_on]);

fn the_videocore_answers_with_the_caches_on() {
    assert!(MAILBOX.ram_end().is_some_and(|end| (RASPI3B.ram_bytes..1 << 30).contains(&end)));
    assert!(MAILBOX.clock_hz(Clock::Uart).is_some_and(|hz| hz >= 16 * ibrik_boards::drivers::BAUD));
}
