//! Gives the kernel the data area of a volume, and no way to reach the rest of it.

use crate::{Description, facts};
use alloc::boxed::Box;
use embedded_storage::nor_flash::NorFlash;
use ibrik_devices::Error;
use ibrik_kernel::storage::{DataArea, Geometry};
use ibrik_loader::{Extent, Handoff};

/// It lies where the loader says or, without one, where a new installation would have it.
pub fn open<V: NorFlash + Send + 'static>(
    board: &Description,
    handoff: Option<&Handoff>,
    volume: impl FnOnce() -> Option<V>,
) -> Option<Box<dyn DataArea>> {
    let extent =
        handoff.map_or(facts::data_area_or(board.storage?.layout.data), |handoff| handoff.data);
    // A loader that has found no volume gives no area, and no state for its driver.
    let volume = (extent.bytes != 0).then(volume)??;
    (extent.end() as usize <= volume.capacity()).then(|| Box::new(Area { volume, extent }) as _)
}

struct Area<V> {
    volume: V,
    extent: Extent,
}

impl<V> Area<V> {
    fn place(&self, offset: u32, bytes: usize) -> Result<u32, Error> {
        let is_inside = offset as usize + bytes <= self.extent.bytes as usize;
        is_inside.then(|| self.extent.start + offset).ok_or(Error::Unsupported)
    }
}

impl<V: NorFlash + Send> DataArea for Area<V> {
    fn geometry(&self) -> Geometry {
        let unit_bytes = V::WRITE_SIZE.max(V::READ_SIZE) as u32;
        Geometry { bytes: self.extent.bytes, erase_bytes: V::ERASE_SIZE as u32, unit_bytes }
    }

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Error> {
        self.volume.read(self.place(offset, bytes.len())?, bytes).map_err(|_| Error::Fault)
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        self.volume.write(self.place(offset, bytes.len())?, bytes).map_err(|_| Error::Fault)
    }

    fn erase(&mut self, offset: u32, bytes: u32) -> Result<(), Error> {
        let start = self.place(offset, bytes as usize)?;
        self.volume.erase(start, start + bytes).map_err(|_| Error::Fault)
    }
}
