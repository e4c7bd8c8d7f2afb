//! Arm's Generic Interrupt Controller, version 2, with one priority.

use crate::registers::Registers;

const GICD_CTLR: usize = 0x000;
const GICD_TYPER: usize = 0x004;
const GICD_ISENABLER: usize = 0x100;
const GICD_ICENABLER: usize = 0x180;
const GICD_ITARGETSR: usize = 0x800;
const GICD_SGIR: usize = 0xf00;

const GICC_CTLR: usize = 0x00;
const GICC_PMR: usize = 0x04;
const GICC_IAR: usize = 0x0c;
const GICC_EOIR: usize = 0x10;

const ENABLE: u32 = 1;
const LOWEST_PRIORITY: u32 = 0xff;
const INTERRUPT_ID_MASK: u32 = 0x3ff;
const SPURIOUS: u32 = 1023;

pub struct Gic {
    pub distributor: Registers<u32>,
    pub cpu: Registers<u32>,
}

impl Gic {
    /// Sends a device's interrupt to core 0, and silences those that a boot loader has left on.
    pub fn start(&self, device_interrupt: u32) {
        let last_word = self.distributor.at(GICD_TYPER).read() as usize & 0x1f;
        (0..=last_word).for_each(|word| self.distributor.at(GICD_ICENABLER + 4 * word).write(!0));
        self.set_device(device_interrupt, true);
        self.distributor.at(GICD_CTLR).write(ENABLE);
    }

    /// Sends a device's interrupt to core 0, or nowhere.
    pub fn set_device(&self, interrupt: u32, is_enabled: bool) {
        if is_enabled {
            let targets = self.distributor.at(GICD_ITARGETSR + interrupt as usize / 4 * 4);
            targets.update(|targets| targets | 1 << (interrupt % 4 * 8));
            self.enable(interrupt);
        } else {
            let word = self.distributor.at(GICD_ICENABLER + interrupt as usize / 32 * 4);
            word.write(1 << (interrupt % 32));
        }
    }

    /// Lets the calling core take interrupts. Those below 32 are its own, and it enables them itself.
    pub fn join(&self, own_interrupts: &[u32]) {
        own_interrupts.iter().for_each(|&interrupt| self.enable(interrupt));
        self.cpu.at(GICC_PMR).write(LOWEST_PRIORITY);
        self.cpu.at(GICC_CTLR).write(ENABLE);
    }

    /// Raises a software-generated interrupt on the cores whose bits are set.
    pub fn send(&self, interrupt: u32, cores: u32) {
        self.distributor.at(GICD_SGIR).write(cores << 16 | interrupt);
    }

    fn enable(&self, interrupt: u32) {
        self.distributor
            .at(GICD_ISENABLER + interrupt as usize / 32 * 4)
            .write(1 << (interrupt % 32));
    }

    /// Gives `handler` the pending interrupt, if it has not been withdrawn meanwhile.
    pub fn handle(&self, handler: impl FnOnce(u32)) {
        let acknowledged = self.cpu.at(GICC_IAR).read();
        if acknowledged & INTERRUPT_ID_MASK != SPURIOUS {
            handler(acknowledged & INTERRUPT_ID_MASK);
            self.cpu.at(GICC_EOIR).write(acknowledged);
        }
    }
}
