//! The data area of the board's flash or card, for `ibrik.storage`.
//!
//! An operation may take seconds, and lets other threads run. The chip does one thing at a time, and
//! confirming a firmware writes to it too, so both hold a [`Turn`]. Nobody spins for that.

use crate::drivers::{Drivers, Nap};
use crate::{Board, trial};
use alloc::boxed::Box;
use embedded_hal::delay::DelayNs;
use ibrik_devices::Error;
use spin::{Mutex, MutexGuard};

/// How long to leave whoever has the turn, before looking again.
pub(crate) const RETRY_NS: u32 = 1_000_000;

/// Offsets count from its start. What lies outside it is refused.
pub trait DataArea: Send {
    fn geometry(&self) -> Geometry;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error>;

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error>;

    fn erase(&mut self, offset: u32, bytes: u32) -> Result<(), Error>;
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Geometry {
    pub bytes: u32,
    pub erase_bytes: u32,
    /// Reads and writes are multiples of it.
    pub unit_bytes: u32,
}

static AREA: Mutex<Option<Box<dyn DataArea>>> = Mutex::new(None);

/// It is empty in the kernel without drivers, where nothing else uses the volume.
pub(crate) struct Turn(Option<MutexGuard<'static, Option<Box<dyn DataArea>>>>);

#[inline(always)]
pub(crate) fn try_turn<B: Board>() -> Option<Turn> {
    match B::Drivers::ARE_PRESENT {
        true => AREA.try_lock().map(|guard| Turn(Some(guard))),
        false => Some(Turn(None)),
    }
}

/// It is a safepoint, so the caller holds neither the kernel's lock nor a reference.
#[inline(always)]
pub(crate) fn await_turn<B: Board>() -> Turn {
    loop {
        match try_turn::<B>() {
            Some(turn) => return turn,
            None => Nap::<B>::default().delay_ns(RETRY_NS),
        }
    }
}

impl Turn {
    pub fn area<B: Board>(&mut self) -> Result<&mut (dyn DataArea + 'static), Error> {
        let area = self.0.as_deref_mut().ok_or(Error::NoSuchDevice)?;
        if area.is_none() {
            *area = B::Drivers::data_area(trial::has_loader().then(trial::handoff).as_ref());
        }
        area.as_deref_mut().ok_or(Error::NoSuchDevice)
    }
}
