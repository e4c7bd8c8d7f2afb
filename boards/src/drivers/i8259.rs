//! The first of the PC's two interrupt controllers. The second stays masked behind its line 2.
//!
//! Lines are edge-triggered, so a handler must leave its device with nothing to ask for.

use crate::registers::Registers;

const COMMAND: usize = 0;
const DATA: usize = 1;

/// Initialization: edge-triggered and cascaded, with all four words to come.
const ICW1: u8 = 0x11;
/// The other three: a vector base that nothing uses, the second controller's line, and 8086 mode.
const ICW2_TO_4: [u8; 3] = [0, 1 << 2, 1];

const END_OF_INTERRUPT: u8 = 0x20;
/// The next read acknowledges the most urgent line, and gives its number.
const POLL: u8 = 0x0c;
const POLL_PENDING: u8 = 0x80;

pub struct I8259(pub Registers<u8>);

impl I8259 {
    pub fn start(&self, enabled_lines: u8) {
        self.0.at(COMMAND).write(ICW1);
        ICW2_TO_4.into_iter().for_each(|word| self.0.at(DATA).write(word));
        self.0.at(DATA).write(!enabled_lines);
    }

    pub fn set_line(&self, line: u8, is_enabled: bool) {
        self.0.at(DATA).update(|masked| masked & !(1 << line) | u8::from(!is_enabled) << line);
    }

    /// The line that is asking, if any.
    pub fn acknowledge(&self) -> Option<u8> {
        self.0.at(COMMAND).write(POLL);
        let answer = self.0.at(COMMAND).read();
        (answer & POLL_PENDING != 0).then(|| {
            self.0.at(COMMAND).write(END_OF_INTERRUPT);
            answer & 7
        })
    }
}
