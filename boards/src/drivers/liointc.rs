//! Loongson's local I/O interrupt controller. Its inputs are levels, and need no acknowledging.

use crate::registers::Registers;

const STATUS: usize = 0x20;
const ENABLED: usize = 0x24;
const ENABLE: usize = 0x28;
const DISABLE: usize = 0x2c;

/// A bit for each core, and above them one for each of the lines IP2 to IP5.
const TO_IP2_OF_CORE_0: u8 = 0x11;

/// Both are the same block: each input's route is a byte, and the rest are words.
pub struct Liointc {
    pub routes: Registers<u8>,
    pub words: Registers<u32>,
}

impl Liointc {
    /// Sends these inputs to core 0, and silences those that a boot loader has left on.
    pub fn start(&self, inputs: &[usize]) {
        self.words.at(DISABLE).write(!0);
        inputs.iter().for_each(|&input| self.set_input(input, true));
    }

    pub fn set_input(&self, input: usize, is_enabled: bool) {
        self.routes.at(input).write(TO_IP2_OF_CORE_0);
        self.words.at(if is_enabled { ENABLE } else { DISABLE }).write(1 << input);
    }

    /// Any others interrupt again.
    pub fn first_pending(&self) -> Option<usize> {
        let pending = self.words.at(STATUS).read() & self.words.at(ENABLED).read();
        (pending != 0).then_some(pending.trailing_zeros() as usize)
    }

    pub fn is_pending(&self, input: usize) -> bool {
        self.words.at(STATUS).read() & 1 << input != 0
    }
}
