//! Which pins each peripheral can have, on ports A to D.
//!
//! A pin's number is 16 times its port's, plus its place: PA9 is 9, and PC6 is 38.

use crate::Kind;

pub const fn pa(place: u8) -> u8 {
    place
}

pub const fn pb(place: u8) -> u8 {
    16 + place
}

pub const fn pc(place: u8) -> u8 {
    32 + place
}

pub const fn pd(place: u8) -> u8 {
    48 + place
}

/// For each kind and unit, the choices for each of its pins: TX and RX; SDA and SCL; SCK, MOSI and MISO.
pub const ROUTES: &[(Kind, u8, &[&[u8]])] = &[
    (Kind::Uart, 0, &[&[pa(9), pb(6)], &[pa(10), pb(7)]]),
    (Kind::Uart, 1, &[&[pa(2)], &[pa(3)]]),
    (Kind::Uart, 2, &[&[pb(10), pc(10)], &[pb(11), pc(11)]]),
    (Kind::Uart, 3, &[&[pa(0), pc(10)], &[pa(1), pc(11)]]),
    (Kind::Uart, 4, &[&[pc(12)], &[pd(2)]]),
    (Kind::Uart, 5, &[&[pc(6)], &[pc(7)]]),
    (Kind::I2c, 0, &[&[pb(7), pb(9)], &[pb(6), pb(8)]]),
    (Kind::I2c, 1, &[&[pb(11)], &[pb(10)]]),
    (Kind::I2c, 2, &[&[pc(9)], &[pa(8)]]),
    (Kind::Spi, 0, &[&[pa(5), pb(3)], &[pa(7), pb(5)], &[pa(6), pb(4)]]),
    (Kind::Spi, 1, &[&[pb(10), pb(13)], &[pb(15), pc(3)], &[pb(14), pc(2)]]),
    (Kind::Spi, 2, &[&[pb(3), pc(10)], &[pb(5), pc(12)], &[pb(4), pc(11)]]),
    (Kind::Pwm, 0, &[&[pa(6), pa(7), pb(0), pb(1), pb(4), pb(5), pc(6), pc(7), pc(8), pc(9)]]),
    (Kind::Pwm, 1, &[&[pb(6), pb(7), pb(8), pb(9)]]),
    (Kind::Pwm, 2, &[&[pa(0), pa(1), pa(2), pa(3)]]),
];

/// The number of the alternate function that connects such a device to any of its pins.
pub fn alternate(kind: Kind, unit: u8) -> u8 {
    match (kind, unit) {
        (Kind::Uart, 0..=2) => 7,
        (Kind::Uart, _) => 8,
        (Kind::I2c, _) => 4,
        (Kind::Spi, 0 | 1) => 5,
        (Kind::Spi, _) => 6,
        _ => 2,
    }
}

/// Which of its timer's channels, from 0, a pin of [`ROUTES`] is.
pub fn timer_channel(pin: u8) -> u8 {
    match (pin / 16, pin % 16) {
        (0, place @ 0..=3) => place,
        (1, place @ 0..=1) => place + 2,
        (1, place @ 4..=5) => place - 4,
        (_, place) => place - 6,
    }
}

/// The pin of each of the converter's channels.
pub const fn analog_pin(channel: u8) -> u8 {
    match channel {
        0..=7 => pa(channel),
        8..=9 => pb(channel - 8),
        _ => pc(channel - 10),
    }
}
