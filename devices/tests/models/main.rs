//! The drivers against models of their registers, written from the manuals. These are the only tests
//! of what QEMU lacks: the Pi's edges, I2C, SPI, PWM and watchdog, most of the STM32, the MPS2's pins,
//! and damaged bytes on a UART.

mod broadcom;
mod buses;
mod clocks;
mod hub;
mod mps2;
mod stm32;
mod stm32_clocks;
mod stm32_i2c;
mod uarts;

use embedded_hal::delay::DelayNs;
use ibrik_devices::drivers::Block;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

trait Model: Send + 'static {
    fn load(&mut self, offset: usize) -> u32;

    fn store(&mut self, offset: usize, value: u32);

    /// The driver has let time pass.
    fn pass(&mut self, _ns: u32) {}
}

/// A model as both the registers and the delay of a driver.
struct Shared<M>(Arc<Mutex<M>>);

impl<M: Model> Shared<M> {
    fn new(model: M) -> Self {
        Shared(Arc::new(Mutex::new(model)))
    }

    fn handle(&self) -> Self {
        Shared(self.0.clone())
    }

    fn get(&self) -> MutexGuard<'_, M> {
        self.0.lock().unwrap()
    }
}

impl<M: Model> Block for Shared<M> {
    fn load(&self, offset: usize, _: usize) -> u32 {
        self.get().load(offset)
    }

    fn store(&self, offset: usize, _: usize, value: u32) {
        self.get().store(offset, value);
    }
}

impl<M: Model> DelayNs for Shared<M> {
    fn delay_ns(&mut self, ns: u32) {
        self.get().pass(ns);
    }
}

/// Registers that read as what was written, and remember each write.
#[derive(Default)]
struct Plain {
    values: BTreeMap<usize, u32>,
    writes: Vec<(usize, u32)>,
}

impl Model for Plain {
    fn load(&mut self, offset: usize) -> u32 {
        self.values.get(&offset).copied().unwrap_or(0)
    }

    fn store(&mut self, offset: usize, value: u32) {
        self.values.insert(offset, value);
        self.writes.push((offset, value));
    }
}
