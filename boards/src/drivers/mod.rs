//! One module for each kind of device. A driver is given its registers and its clock, and knows no
//! board. It keeps no state of its own, so a board can name it in a constant.

pub mod bcm_gpio;
pub mod bcm_interrupts;
pub mod bcm_mailbox;
pub mod bcm_power;
pub mod bcm_rng;
pub mod cfi;
pub mod cmsdk_uart;
pub mod gic;
pub mod goldfish_rtc;
pub mod i8259;
pub mod liointc;
pub mod ns16550;
pub mod pl011;
pub mod sdhci;
pub mod stm32_usart;

/// The speed of every console.
pub const BAUD: u32 = 115_200;
