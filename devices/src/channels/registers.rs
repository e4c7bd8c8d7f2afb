//! A block of registers whose driver is in Java.
//!
//! Only that driver can withdraw the device's interrupt, so the line is unmasked just while it waits.

use super::{Channel, Outcome, UNSUPPORTED, UNTIL_INTERRUPT};
use crate::drivers::Block;
use crate::{Entry, Operation};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Interrupt {
    Absent,
    Masked,
    Awaited,
    Raised,
}

pub struct RegistersChannel<B> {
    block: B,
    bytes: u32,
    interrupt: Interrupt,
}

impl<B: Block> RegistersChannel<B> {
    pub fn new(block: B, entry: &Entry) -> Self {
        let interrupt = entry.interrupt().map_or(Interrupt::Absent, |_| Interrupt::Masked);
        RegistersChannel { block, bytes: entry.bytes, interrupt }
    }
}

impl<B: Block> Channel for RegistersChannel<B> {
    fn call(&mut self, operation: Operation, offset: u64, data: &mut [u8]) -> Outcome {
        let width = data.len();
        let is_register = matches!(width, 1 | 2 | 4)
            && offset.is_multiple_of(width as u64)
            && offset.saturating_add(width as u64) <= self.bytes.into();
        match (operation, self.interrupt) {
            (Operation::RegistersSize, _) => Ok(self.bytes.into()),
            (Operation::RegistersRead, _) if is_register => {
                data.copy_from_slice(
                    &self.block.load(offset as usize, width).to_le_bytes()[..width],
                );
                Ok(0)
            }
            (Operation::RegistersWrite, _) if is_register => {
                let value = data.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
                self.block.store(offset as usize, width, value);
                Ok(0)
            }
            (Operation::RegistersAwaitInterrupt, Interrupt::Raised) => {
                self.interrupt = Interrupt::Masked;
                Ok(0)
            }
            (Operation::RegistersAwaitInterrupt, Interrupt::Masked | Interrupt::Awaited) => {
                self.interrupt = Interrupt::Awaited;
                UNTIL_INTERRUPT
            }
            _ => UNSUPPORTED,
        }
    }

    fn wants_interrupt(&self) -> bool {
        self.interrupt == Interrupt::Awaited
    }

    fn interrupt(&mut self, _: u64) -> bool {
        self.interrupt = Interrupt::Raised;
        true
    }
}
