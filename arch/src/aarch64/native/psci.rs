//! Arm's Power State Coordination Interface: how firmware is asked to start cores and to stop.

use core::arch::asm;

const CPU_ON: u64 = 0xc400_0003;
const SYSTEM_OFF: u64 = 0x8400_0008;
const SYSTEM_RESET: u64 = 0x8400_0009;
const SUCCESS: u64 = 0;

/// The instruction that reaches the firmware, as the device tree names it.
#[derive(Clone, Copy)]
pub enum Psci {
    Hvc,
    Smc,
}

impl Psci {
    /// Starts core `number` at [`entry`](super::entry), if there is such a core.
    pub fn start_core(self, number: usize) -> bool {
        self.call(CPU_ON, [number as u64, super::entry(), 0]) == SUCCESS
    }

    pub fn power_off(self) -> ! {
        loop {
            self.call(SYSTEM_OFF, [0; 3]);
        }
    }

    pub fn reset(self) -> ! {
        loop {
            self.call(SYSTEM_RESET, [0; 3]);
        }
    }

    fn call(self, mut function: u64, [a, b, c]: [u64; 3]) -> u64 {
        macro_rules! call_by {
            ($instruction:literal) => {
                // SAFETY: none of the functions touches memory, and `entry` is safe for any core.
                unsafe {
                    asm!($instruction, inout("x0") function, in("x1") a, in("x2") b, in("x3") c, clobber_abi("C"))
                }
            };
        }
        match self {
            Psci::Hvc => call_by!("hvc 0"),
            Psci::Smc => call_by!("smc 0"),
        }
        function
    }
}
