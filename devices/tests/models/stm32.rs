//! The STM32's pins, UARTs, SPI, converter, timers and watchdog.

use crate::{Model, Plain, Shared};
use embedded_hal::spi::{MODE_3, SpiBus};
use embedded_io::Read;
use ibrik_devices::channels::{Adc, Edges, Frame, Parity, Pin, Pull, PwmChannel, Serial};
use ibrik_devices::channels::{SpiSetup, Watchdog};
use ibrik_devices::drivers::stm32::functions::{ROUTES, pa, pb, pc, timer_channel};
use ibrik_devices::drivers::stm32::gpio::{Pad, Stm32Pin};
use ibrik_devices::drivers::stm32::{adc::Stm32Adc, pwm::Stm32Pwm, spi::Stm32Spi};
use ibrik_devices::drivers::stm32::{rng, usart::Usart, watchdog::Iwdg};
use ibrik_devices::drivers::{Raise, bytewise::Bytewise};
use ibrik_devices::{Channel, Error, Kind, Operation::PwmSet};

fn plain(values: &[(usize, u32)]) -> Shared<Plain> {
    Shared::new(Plain { values: values.iter().copied().collect(), writes: Vec::new() })
}

#[test]
fn a_pin_gets_its_function_before_its_mode_and_the_debuggers_pins_keep_theirs() {
    let port = plain(&[(0x00, 0xa800_0000), (0x08, 0x0c00_0000), (0x0c, 0x6400_0000)]);
    Pad::new(port.handle(), pa(10)).connect(7, Pull::Up, false);
    let expected =
        [(0x0c, 0x6410_0000), (0x04, 0), (0x08, 0x0c20_0000), (0x24, 0x700), (0x00, 0xa820_0000)];
    assert_eq!(port.get().writes, expected);

    let port = plain(&[(0x20, u32::MAX)]);
    Pad::new(port.handle(), pb(6)).connect(4, Pull::None, true);
    assert_eq!([0x04, 0x20].map(|at| port.get().load(at)), [1 << 6, 0xf4ff_ffff]);
}

#[test]
fn an_output_has_its_level_before_it_drives() {
    let port = plain(&[]);
    Stm32Pin::new(port.handle(), pc(1), plain(&[]), plain(&[])).make_output(false).unwrap();
    let writes = &port.get().writes;
    assert_eq!((writes[0], writes[writes.len() - 1]), ((0x18, 1 << 17), (0x00, 1 << 2)));
}

#[test]
fn two_ports_share_an_edge_detector() {
    let (syscfg, exti) = (plain(&[]), plain(&[]));
    let pin = |number| Stm32Pin::new(plain(&[]), number, syscfg.handle(), exti.handle());
    let (mut first, mut second, falling) =
        (pin(pc(13)), pin(pa(13)), Edges { rising: false, falling: true });
    first.watch(falling).unwrap();
    assert_eq!((first.line(), syscfg.get().load(0x14)), (40, 2 << 4));
    assert_eq!([0x00, 0x08, 0x0c].map(|at| exti.get().load(at)), [1 << 13, 0, 1 << 13]);
    assert_eq!(second.watch(falling), Err(Error::InUse));
    assert_eq!((second.take_edge(), first.take_edge()), (false, true));
    first.watch(Edges::default()).unwrap();
    second.watch(falling).unwrap();
    assert_eq!(syscfg.get().load(0x14), 0);
}

#[test]
fn a_frame_counts_its_parity_bit_and_an_overrun_follows_the_byte_before_it() {
    let block = plain(&[]);
    let mut usart = Usart::new(block.handle(), 42_000_000, Raise { line: None, with: |_| {} });
    let frame = |data_bits, parity| Frame { baud: 19_200, data_bits, parity, stop_bits: 2 };
    usart.configure(frame(8, Parity::Even)).unwrap();
    assert_eq!([0x08, 0x0c, 0x10].map(|at| block.get().load(at)), [2188, 0x340c, 0x2000]);
    assert_eq!(usart.configure(frame(7, Parity::None)), Err(Error::Unsupported));

    usart.configure(frame(7, Parity::Odd)).unwrap();
    block.get().values.extend([(0x00, 0x28), (0x04, 0xc1)]);
    let mut byte = [0];
    assert_eq!((usart.read(&mut byte), byte), (Ok(1), *b"A"));
    assert_eq!(usart.read(&mut byte), Err(Error::Overrun));
}

/// It answers each byte with its complement, once some time has passed.
#[derive(Default)]
struct Spi {
    control: u32,
    shifting: Option<u8>,
    received: Option<u8>,
}

impl Model for Spi {
    fn load(&mut self, offset: usize) -> u32 {
        match offset {
            0x00 => self.control,
            0x08 => u32::from(self.received.is_some()) | u32::from(self.shifting.is_some()) << 7,
            _ => self.received.take().expect("nothing has come").into(),
        }
    }

    fn store(&mut self, offset: usize, value: u32) {
        if offset == 0x0c {
            assert!(self.control & 0x344 == 0x344 && self.shifting.replace(value as u8).is_none());
        } else {
            assert!((value | self.control) & 0x40 == 0 || value ^ self.control == 0x40, "it is on");
            self.control = value;
        }
    }

    fn pass(&mut self, _: u32) {
        self.received = self.received.or(self.shifting.take().map(|byte| !byte));
    }
}

#[test]
fn spi_is_no_faster_than_asked_and_changes_only_while_it_is_off() {
    let spi = Shared::new(Spi::default());
    let mut bus =
        Bytewise::new(Stm32Spi { block: spi.handle(), clock_hz: 84_000_000 }, spi.handle());
    for (hz, choice) in [(u32::MAX, 0), (10_000_000, 3), (330_000, 7)] {
        bus.configure(MODE_3, hz).unwrap();
        let mut bytes = [1, 2, 0xf0];
        bus.transfer_in_place(&mut bytes).unwrap();
        assert_eq!((bytes, spi.get().control & 0x3b), ([0xfe, 0xfd, 0x0f], choice << 3 | 3));
    }
    assert_eq!(bus.configure(MODE_3, 300_000), Err(Error::Unsupported));
}

/// Each channel reads as 100 times its number.
#[derive(Default)]
struct Converter {
    plain: Plain,
    powered_ns: u32,
}

impl Model for Converter {
    fn load(&mut self, offset: usize) -> u32 {
        self.plain.load(offset)
    }

    fn store(&mut self, offset: usize, value: u32) {
        self.plain.store(offset, value);
        if offset == 0x08 && value & 1 << 30 != 0 && self.powered_ns >= 3000 {
            let sample = 100 * self.plain.load(0x34);
            self.plain.values.extend([(0x00, 2), (0x4c, sample)]);
        }
    }

    fn pass(&mut self, ns: u32) {
        self.powered_ns += ns * (self.plain.load(0x08) & 1);
    }
}

#[test]
fn channels_take_turns_at_the_converter_and_a_dead_one_times_out() {
    let adc = Shared::new(Converter::default());
    let mut channels = [3, 15].map(|it| Stm32Adc::new(adc.handle(), it, &mut adc.handle()));
    assert_eq!(channels.each_mut().map(Adc::read), [Ok(300), Ok(1500)]);
    assert_eq!(adc.get().load(0x10), 0o6_666_666_666);
    adc.get().powered_ns = 0;
    assert_eq!(channels[0].read(), Err(Error::TimedOut));
}

#[test]
fn a_servos_pulse_is_right_to_a_step_and_full_duty_never_falls() {
    let timer = plain(&[]);
    let mut pwm = PwmChannel::new(Stm32Pwm::new(timer.handle(), 84_000_000, timer_channel(pc(8))));
    let read = |offset| u64::from(timer.get().load(offset));
    pwm.call(PwmSet, 20_000_000 << 32 | 1_500_000, &mut []).unwrap();
    let (step, steps) = (read(0x28) + 1, read(0x2c) + 1);
    assert!(
        (step * steps).abs_diff(1_680_000) <= step && (step * read(0x3c)).abs_diff(126_000) <= step
    );
    assert_eq!([0x00, 0x1c, 0x20].map(read), [0x81, 0x68, 0x100]);
    pwm.call(PwmSet, 20_000_000 << 32 | 20_000_000, &mut []).unwrap();
    assert!(read(0x3c) > read(0x2c));
}

#[test]
fn each_pin_of_a_timer_has_the_data_sheets_channel() {
    let timers = ROUTES.iter().filter(|route| route.0 == Kind::Pwm);
    let channels =
        timers.map(|route| Vec::from_iter(route.2[0].iter().map(|&it| timer_channel(it) + 1)));
    let expected = [&[1, 2, 3, 4, 1, 2, 1, 2, 3, 4][..], &[1, 2, 3, 4], &[1, 2, 3, 4]];
    assert_eq!(Vec::from_iter(channels), expected);
}

#[test]
fn the_watchdog_never_bites_early() {
    let block = plain(&[]);
    let mut watchdog = Iwdg { block: block.handle(), has_caused_reset: false };
    watchdog.start(1_000_000_000).unwrap();
    // 47 kHz over 16, for 2,938 counts.
    assert_eq!(block.get().writes, [(0, 0xcccc), (0, 0x5555), (4, 2), (8, 2937), (0, 0xaaaa)]);
    assert_eq!(watchdog.start(23_000_000_000), Err(Error::Unsupported));
}

#[test]
fn random_bytes_come_only_from_a_generator_that_is_ready_and_sound() {
    for (status, expected) in [(0b000, Some(0)), (0b001, Some(6)), (0b101, None), (0b010, None)] {
        let mut room = [0; 6];
        assert_eq!(rng::read(&plain(&[(0x04, status), (0x08, 0x0403_0201)]), &mut room), expected);
        assert_eq!(room, if expected == Some(6) { [1, 2, 3, 4, 1, 2] } else { [0; 6] });
    }
}
