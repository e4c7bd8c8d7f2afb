//! The Pi's pins, PWM and watchdog.

use crate::{Model, Plain, Shared};
use ibrik_devices::channels::{PinChannel, PwmChannel, Watchdog};
use ibrik_devices::drivers::{bcm_gpio::BcmPin, bcm_pwm::BcmPwm, bcm_watchdog::BcmWatchdog};
use ibrik_devices::{Channel, Error, Operation::*, Refusal};

/// The second bank's levels and edge detection.
#[derive(Default)]
pub struct Gpio {
    plain: Plain,
    level: u32,
    events: u32,
}

impl Gpio {
    pub fn drive(&mut self, pin: u8, is_high: bool) {
        let mask = 1 << (pin - 32);
        if (self.level & mask != 0) != is_high {
            self.level ^= mask;
            self.events |= mask & self.plain.load(if is_high { 0x50 } else { 0x5c });
        }
    }
}

impl Model for Gpio {
    fn load(&mut self, offset: usize) -> u32 {
        match offset {
            0x38 => self.level,
            0x44 => self.events,
            _ => self.plain.load(offset),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        match offset {
            0x44 => self.events &= !value,
            _ => self.plain.store(offset, value),
        }
    }
}

pub fn pin(gpio: &Shared<Gpio>, number: u8) -> impl Channel + use<> {
    PinChannel::new(BcmPin::new(gpio.handle(), number, gpio.handle()).unwrap())
}

#[test]
fn a_pin_is_set_up_in_the_manuals_order() {
    let gpio = Shared::new(Gpio::default());
    gpio.get().plain.values.insert(0x0c, 0x3fff_ffff);
    pin(&gpio, 35).call(PinInput, 1, &mut []).unwrap();
    pin(&gpio, 17).call(PinOutput, 1, &mut []).unwrap();
    let pull_up = [(0x94, 2), (0x9c, 1 << 3), (0x94, 0), (0x9c, 0), (0x0c, 0x3ffc_7fff)];
    let level_then_direction = [(0x1c, 1 << 17), (0x04, 1 << 21)];
    assert_eq!(gpio.get().plain.writes, [&pull_up[..], &level_then_direction].concat());
}

#[test]
fn edges_keep_their_order_and_a_gap_is_reported_once() {
    let gpio = Shared::new(Gpio::default());
    let mut pin = pin(&gpio, 40);
    pin.call(PinWatch, 3, &mut []).unwrap();
    assert!(!pin.interrupt(0));

    // A pulse that is over before its interrupt is taken.
    [true, false].into_iter().for_each(|level| gpio.get().drive(40, level));
    assert!(pin.interrupt(1));
    for time in 2..100 {
        gpio.get().drive(40, time % 2 == 0);
        assert!(pin.interrupt(time));
    }
    let edges: Vec<_> = (0..33).map(|_| pin.call(PinAwaitEdge, 0, &mut [])).collect();
    assert_eq!(edges[..4], [Ok(1 << 1 | 1), Ok(1 << 1), Ok(2 << 1 | 1), Ok(3 << 1)]);
    let end = [Ok(30 << 1 | 1), Err(Error::Overrun.into()), Err(Refusal::NotYet { nap: None })];
    assert_eq!(edges[30..], end);

    drop(pin);
    gpio.get().drive(40, true);
    assert_eq!(gpio.get().events, 0);
}

#[test]
fn pwm_stops_its_clock_to_change_it_and_only_once() {
    const PASSWORD: u32 = 0x5a00_0000;
    let [block, clock] = [(); 2].map(|()| Shared::new(Plain::default()));
    let open = |channel| BcmPwm::new(block.handle(), clock.handle(), 19_200_000, channel);
    clock.get().values.insert(0, 0x16);
    let [mut servo, mut lamp] = [0, 1].map(|channel| PwmChannel::new(open(channel).unwrap()));
    let steps = [(0, 6), (4, 0x2000), (0, 1), (0, 0x11)].map(|(at, it)| (at, PASSWORD | it));
    assert_eq!(clock.get().writes, steps);

    servo.call(PwmSet, 20_000_000 << 32 | 1_500_000, &mut []).unwrap();
    lamp.call(PwmSet, 1_000_000 << 32 | 1_000_000, &mut []).unwrap();
    let registers = || [0x00, 0x10, 0x14, 0x20, 0x24].map(|offset| block.get().load(offset));
    assert_eq!(registers(), [0x8181, 192_000, 14_400, 9_600, 9_600]);
    assert_eq!(lamp.call(PwmSet, 100 << 32, &mut []), Err(Error::Unsupported.into()));
    drop(lamp);
    assert_eq!(registers()[4], 0);
}

#[test]
fn pwm_gives_up_on_a_clock_that_stays_busy() {
    struct Busy;
    impl Model for Busy {
        fn load(&mut self, _: usize) -> u32 {
            0x80
        }
        fn store(&mut self, _: usize, _: u32) {}
    }
    let busy = Shared::new(Busy);
    assert_eq!(BcmPwm::new(busy.handle(), busy, 19_200_000, 0).err(), Some(Error::TimedOut));
}

#[test]
fn the_watchdog_is_loaded_before_it_is_armed() {
    let block = Shared::new(Plain::default());
    block.get().values.insert(0x1c, 0x102);
    let mut watchdog = BcmWatchdog::new(block.handle());
    watchdog.feed();
    assert_eq!(watchdog.start(16_000_000_000), Err(Error::Unsupported));
    watchdog.start(1_500_000_000).unwrap();
    watchdog.feed();
    watchdog.stop().unwrap();
    watchdog.feed();
    let load = (0x24, 0x5a01_8000);
    assert_eq!(block.get().writes, [load, (0x1c, 0x5a00_0122), load, (0x1c, 0x5a00_0102)]);
}
