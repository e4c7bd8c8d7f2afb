//! Memory-mapped device registers.

use core::marker::PhantomData;
use core::ptr::NonNull;
use ibrik_devices::drivers::Block;
use ibrik_image::Span;
use volatile::VolatilePtr;

/// The registers of one device, each a `T`.
#[derive(Clone, Copy)]
pub struct Registers<T> {
    base: usize,
    bytes: usize,
    width: PhantomData<T>,
}

impl<T: Copy> Registers<T> {
    /// # Safety
    /// The range is aligned for `T`, is mapped as a device before it is used, and no access to it
    /// changes memory.
    pub const unsafe fn new(base: usize, bytes: usize) -> Self {
        Registers { base, bytes, width: PhantomData }
    }

    /// A device that lies at its physical address.
    ///
    /// # Safety
    /// As for [`Registers::new`].
    pub const unsafe fn identity_mapped(device: Span) -> Self {
        // SAFETY: the duties are the caller's.
        unsafe { Self::new(device.start.0 as usize, device.bytes as usize) }
    }

    /// A device of a MIPS64 board, in the segment that is always mapped and never cached: kseg1
    /// where that reaches, since its addresses are shorter.
    ///
    /// # Safety
    /// There is a device at that address, and no access to it changes memory.
    pub const unsafe fn unmapped(physical: usize, bytes: usize) -> Self {
        const KSEG1: u64 = 0xffff_ffff_a000_0000;
        const UNCACHED_XKPHYS: u64 = 0x9000_0000_0000_0000;
        let segment = if physical < 512 << 20 { KSEG1 } else { UNCACHED_XKPHYS };
        // SAFETY: as above.
        unsafe { Self::new(segment as usize + physical, bytes) }
    }

    #[inline(always)]
    pub fn at(self, offset: usize) -> VolatilePtr<'static, T> {
        assert!(offset < self.bytes && offset.is_multiple_of(size_of::<T>()));
        let register =
            NonNull::new((self.base + offset) as *mut T).expect("a device is never at 0");
        // SAFETY: the register is in the range that `new` was promised.
        unsafe { VolatilePtr::new(register) }
    }
}

impl<T> Registers<T> {
    fn with_width<U>(&self) -> Registers<U> {
        assert!(self.base.is_multiple_of(size_of::<U>()));
        Registers { base: self.base, bytes: self.bytes, width: PhantomData }
    }
}

impl<T: Send + 'static> Block for Registers<T> {
    #[inline]
    fn load(&self, offset: usize, width: usize) -> u32 {
        match width {
            1 => self.with_width::<u8>().at(offset).read().into(),
            2 => self.with_width::<u16>().at(offset).read().into(),
            _ => self.with_width().at(offset).read(),
        }
    }

    #[inline]
    fn store(&self, offset: usize, width: usize, value: u32) {
        match width {
            1 => self.with_width().at(offset).write(value as u8),
            2 => self.with_width().at(offset).write(value as u16),
            _ => self.with_width().at(offset).write(value),
        }
    }
}
