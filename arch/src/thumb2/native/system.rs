//! The system control space: the registers that every ARMv7-M core has at the same addresses.

use core::arch::asm;

#[derive(Clone, Copy)]
pub(super) struct Register(*mut u32);

const fn at(offset: usize) -> Register {
    Register((0xe000_e000 + offset) as *mut u32)
}

pub(super) const SYST_CSR: Register = at(0x010);
pub(super) const SYST_RVR: Register = at(0x014);
pub(super) const SYST_CVR: Register = at(0x018);
pub(super) const NVIC_ISER: Register = at(0x100);
pub(super) const NVIC_ICER: Register = at(0x180);
pub(super) const NVIC_ISPR: Register = at(0x200);
pub(super) const ICSR: Register = at(0xd04);
const AIRCR: Register = at(0xd0c);
pub(super) const CCR: Register = at(0xd14);
pub(super) const CFSR: Register = at(0xd28);
pub(super) const MMFAR: Register = at(0xd34);
pub(super) const BFAR: Register = at(0xd38);
pub(super) const CCSIDR: Register = at(0xd80);
pub(super) const CSSELR: Register = at(0xd84);
pub(super) const MPU_CTRL: Register = at(0xd94);
pub(super) const MPU_RBAR: Register = at(0xd9c);
pub(super) const MPU_RASR: Register = at(0xda0);
pub(super) const ICIALLU: Register = at(0xf50);
pub(super) const ICIMVAU: Register = at(0xf58);
pub(super) const DCISW: Register = at(0xf60);
pub(super) const DCCMVAU: Register = at(0xf64);
pub(super) const DCCIMVAC: Register = at(0xf70);

impl Register {
    #[inline(always)]
    pub fn read(self) -> u32 {
        // SAFETY: every `Register` is one of the core's, and all code is privileged.
        unsafe { self.0.read_volatile() }
    }

    /// Whoever writes one that can take memory away, the MPU's or a cache's, is `unsafe` itself.
    #[inline(always)]
    pub fn write(self, value: u32) {
        // SAFETY: as above.
        unsafe { self.0.write_volatile(value) }
    }

    /// One of an array of registers.
    #[inline(always)]
    pub fn nth(self, index: usize) -> Register {
        Register(self.0.wrapping_add(index))
    }
}

/// What has been written takes effect before the next instruction.
#[inline(always)]
pub(super) fn barrier() {
    // SAFETY: a barrier changes no state.
    unsafe { asm!("dsb", "isb", options(nostack, preserves_flags)) };
}

/// Sleeps until a reset.
pub fn halt() -> ! {
    SYST_CSR.write(0);
    loop {
        // SAFETY: nothing is meant to run any more.
        unsafe { asm!("cpsid i", "wfi", options(nomem, nostack)) };
    }
}

/// Asks the chip for a reset. RAM keeps its contents.
pub extern "C" fn reset() -> ! {
    const VECTKEY: u32 = 0x05fa << 16;
    const SYSRESETREQ: u32 = 1 << 2;
    barrier();
    AIRCR.write(VECTKEY | SYSRESETREQ);
    loop {
        barrier();
    }
}
