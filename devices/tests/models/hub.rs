//! Who may open what, who is woken, and that Java numbers things as Rust does.

use crate::broadcom::{Gpio, pin};
use crate::{Plain, Shared};
use bytemuck::Contiguous;
use ibrik_devices::channels::{Adc, AdcChannel, WatchdogChannel};
use ibrik_devices::drivers::ib700::Ib700;
use ibrik_devices::{Device, Error, Hub, Kind, Misfit, Opened, Operation, Operation::*, Refusal};
use std::cell::Cell;
use std::fmt::Debug;

thread_local!(static IS_UNMASKED: Cell<bool> = const { Cell::new(false) });

fn hub() -> Hub {
    Hub::new(|_, is_unmasked| IS_UNMASKED.set(is_unmasked))
}

#[test]
fn an_interrupt_wakes_just_the_threads_that_wait_for_its_device() {
    let (mut hub, gpio) = (hub(), Shared::new(Gpio::default()));
    let [first, second] = [40, 41].map(|number| {
        let entry = Device::pin(number, "pin", "").entry().unwrap();
        let handle = hub.open(&entry, || Ok(Opened::new(pin(&gpio, number)).on(Some(52)))).unwrap();
        hub.call(handle, 0, (PinWatch, 1), &mut []).unwrap();
        handle
    });
    for (handle, thread) in [(first, 1), (first, 2), (first, 1), (first, 3), (second, 4)] {
        let result = hub.call(handle, thread, (PinAwaitEdge, 0), &mut []);
        assert_eq!(result, Err(Refusal::NotYet { nap: None }));
    }
    hub.forget(first, 3);
    gpio.get().drive(40, true);
    assert!(!hub.interrupt(51, 5) && hub.interrupt(52, 5));
    let mut woken = Vec::new();
    hub.wake(|thread| woken.push(thread));
    assert_eq!(woken, [2, 1]);
    assert_eq!(hub.call(first, 1, (PinAwaitEdge, 0), &mut []), Ok(5 << 1 | 1));

    assert_eq!((hub.close(second), IS_UNMASKED.get()), (vec![4], true));
    assert_eq!((hub.close(first), IS_UNMASKED.get()), (vec![], false));
    assert_eq!(hub.call(first, 1, (PinRead, 0), &mut []), Err(Error::Closed.into()));
}

#[test]
fn a_watchdog_that_is_opened_again_can_be_fed() {
    let (mut hub, ports) = (hub(), Shared::new(Plain::default()));
    let entry = Device::new(Kind::Watchdog, 0, "watchdog", "").entry().unwrap();
    for call in [(WatchdogStart, 3_000_000_000), (WatchdogFeed, 0)] {
        let driver = || Ok(Opened::new(WatchdogChannel(Ib700::new(ports.handle()))));
        let handle = hub.open(&entry, driver).unwrap();
        assert_eq!(hub.open(&entry, driver), Err(Error::InUse));
        hub.call(handle, 1, call, &mut []).unwrap();
        hub.close(handle);
    }
    assert_eq!(ports.get().writes, [(2, 13), (2, 13)]);
}

#[test]
fn a_slow_device_is_lent_to_one_caller_at_a_time() {
    struct Converter;
    impl Adc for Converter {
        fn read(&mut self) -> Result<u32, Error> {
            Ok(1234)
        }
        fn range(&self) -> (u32, u32) {
            (4095, 3_300_000)
        }
    }
    let (mut hub, entry) = (hub(), Device::new(Kind::Adc, 0, "battery", "").entry().unwrap());
    let handle = hub.open(&entry, || Ok(Opened::new(AdcChannel(Converter)))).unwrap();
    let mut channel = hub.lend(handle).unwrap();
    assert_eq!(channel.call(AdcRange, 0, &mut []), Ok(3_300_000 << 32 | 4095));
    assert!(hub.lend(handle).is_none());
    hub.give_back(handle, channel);
    assert_eq!(hub.lend(handle).unwrap().call(AdcRead, 0, &mut []), Ok(1234));
}

#[test]
fn devices_exclude_each_other_by_unit_pin_or_address() {
    let excludes = |a: Device, b: Device| a.entry().unwrap().excludes(&b.entry().unwrap());
    let bus = Device::new(Kind::I2c, 1, "i2c", "").on(&[2, 3]);
    let block = |address| Device::registers(address, 0x10, "block", "");
    assert!(excludes(bus, Device::pin(3, "pin", "")) && excludes(bus, bus.on(&[44, 45])));
    assert!(!excludes(bus, Device::pin(1, "pin", "")) && !excludes(Device::DMA, Device::DMA));
    assert!(excludes(block(0x100), block(0x10c)) && !excludes(block(0x100), block(0x110)));
    for name in ["", "two words", "a-name-of-25-characters.."] {
        assert_eq!(Device::pin(0, name, "").entry(), Err(Misfit::Name));
    }
    assert_eq!(bus.on(&[0; 9]).entry(), Err(Misfit::Pins));
}

#[test]
fn java_has_the_same_constants_in_the_same_order() {
    fn check<T: Contiguous<Int = u8> + Debug>(java: &str) {
        let is_constant = |word: &&str| {
            !word.is_empty()
                && word.bytes().all(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
        };
        let constants = java.lines().filter_map(|line| Some(line.trim().split_once('(')?.0));
        let java = constants.filter(is_constant).map(|name| name.replace('_', ""));
        let rust = (0..).map_while(T::from_integer).map(|it| format!("{it:?}").to_uppercase());
        assert_eq!(Vec::from_iter(java), Vec::from_iter(rust));
    }
    check::<Operation>(include_str!("../../../library/src/ibrik/hal/provider/Operation.java"));
    check::<Error>(include_str!("../../../library/src/ibrik/hal/HardwareException.java"));
    check::<Kind>(include_str!("../../../library/src/ibrik/hal/DeviceKind.java"));
}
