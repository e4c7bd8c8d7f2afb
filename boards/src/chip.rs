//! What a microcontroller has that the other boards lack: a flash that it runs from.

use ibrik_image::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    pub flash: Span,
    /// Whether a board file can set a crystal and the PLL, as an STM32F4 has them.
    pub has_pll: bool,
    /// What probe-rs calls it, if it knows it.
    pub probe_rs_name: Option<&'static str>,
    /// The USB vendor and product of its own boot loader, if that speaks DFU.
    pub dfu_id: Option<(u16, u16)>,
}
