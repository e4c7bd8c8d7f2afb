//! What `ibrik.hal` can open on an STM32F405 in its smallest package.

use ibrik_devices::drivers::stm32::functions::{analog_pin, pa, pb, pc, pd};
use ibrik_devices::{Device, Emulated, Kind};

macro_rules! pin {
    ($port:ident $place:literal) => {
        Device::pin($port($place), concat!(stringify!($port), $place), "a pin")
    };
}

macro_rules! analog {
    ($channel:literal, $pin:literal) => {
        Device::new(Kind::Adc, $channel, concat!("adc", $channel), concat!("ADC1, on ", $pin))
            .on(&[analog_pin($channel)])
    };
}

#[rustfmt::skip]
pub const DEVICES: &[Device] = &[
    pin!(pa 0), pin!(pa 1), pin!(pa 2), pin!(pa 3),
    pin!(pa 4), pin!(pa 5), pin!(pa 6), pin!(pa 7),
    pin!(pa 8), pin!(pa 9), pin!(pa 10), pin!(pa 11),
    pin!(pa 12), pin!(pa 13), pin!(pa 14), pin!(pa 15),
    pin!(pb 0), pin!(pb 1), pin!(pb 2), pin!(pb 3),
    pin!(pb 4), pin!(pb 5), pin!(pb 6), pin!(pb 7),
    pin!(pb 8), pin!(pb 9), pin!(pb 10), pin!(pb 11),
    pin!(pb 12), pin!(pb 13), pin!(pb 14), pin!(pb 15),
    pin!(pc 0), pin!(pc 1), pin!(pc 2), pin!(pc 3),
    pin!(pc 4), pin!(pc 5), pin!(pc 6), pin!(pc 7),
    pin!(pc 8), pin!(pc 9), pin!(pc 10), pin!(pc 11),
    pin!(pc 12), pin!(pc 13), pin!(pc 14), pin!(pc 15),
    pin!(pd 2),
    Device::pin(pc(1), "led", "pc1, for an LED of your own"),
    Device::pin(pc(13), "button", "pc13, for a button of your own"),
    Device::uart(0, "uart0", "USART1, the console's", Emulated::Serial(0))
        .on(&[pa(9), pa(10)]).interrupting(37),
    Device::uart(1, "serial", "USART2", Emulated::Serial(1)).on(&[pa(2), pa(3)]).interrupting(38),
    Device::uart(2, "usart3", "USART3", Emulated::Serial(2)).on(&[pb(10), pb(11)]).interrupting(39),
    Device::uart(3, "uart4", "UART4", Emulated::Serial(3)).on(&[pc(10), pc(11)]).interrupting(52),
    Device::uart(4, "uart5", "UART5", Emulated::Serial(4)).on(&[pc(12), pd(2)]).interrupting(53),
    Device::uart(5, "usart6", "USART6", Emulated::Serial(5)).on(&[pc(6), pc(7)]).interrupting(71),
    Device::new(Kind::I2c, 0, "i2c", "I2C1: SDA and SCL").on(&[pb(7), pb(6)]),
    Device::new(Kind::I2c, 1, "i2c2", "I2C2").on(&[pb(11), pb(10)]),
    Device::new(Kind::I2c, 2, "i2c3", "I2C3").on(&[pc(9), pa(8)]),
    Device::new(Kind::Spi, 0, "spi", "SPI1: SCK, MOSI, MISO, and a select")
        .on(&[pa(5), pa(7), pa(6), pa(4)]),
    Device::new(Kind::Spi, 1, "spi2", "SPI2").on(&[pb(13), pb(15), pb(14), pb(12)]),
    Device::new(Kind::Spi, 2, "spi3", "SPI3").on(&[pb(3), pb(5), pb(4), pa(15)]),
    Device::new(Kind::Pwm, 0, "pwm0", "TIM3").on(&[pc(8)]),
    Device::new(Kind::Pwm, 1, "pwm1", "TIM4").on(&[pb(8)]),
    Device::new(Kind::Pwm, 2, "pwm2", "TIM5").on(&[pa(1)]),
    analog!(0, "pa0"), analog!(1, "pa1"), analog!(2, "pa2"), analog!(3, "pa3"),
    analog!(4, "pa4"), analog!(5, "pa5"), analog!(6, "pa6"), analog!(7, "pa7"),
    analog!(8, "pb0"), analog!(9, "pb1"), analog!(10, "pc0"), analog!(11, "pc1"),
    analog!(12, "pc2"), analog!(13, "pc3"), analog!(14, "pc4"), analog!(15, "pc5"),
    Device::new(Kind::Watchdog, 0, "watchdog", "IWDG, of up to 22 s; it cannot be stopped"),
    Device::clock("no real-time clock: unknown until it is set"),
    Device::DMA,
];
