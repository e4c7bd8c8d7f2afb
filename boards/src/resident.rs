//! Joins the resident loader to a board: the counterpart of the kernel's `firmware!`.
//!
//! `arch` copies the loader to RAM above the place of the firmware, and calls
//! `ibrik_loader(boot argument)` with the MMU and interrupts off. They stay off.

use crate::Description;
use core::marker::PhantomData;
use embedded_storage::nor_flash::NorFlash;
use ibrik_arch::Clock;
use ibrik_console::Wire;
use ibrik_image::header::BoardName;
use ibrik_image::{Address, Span};
use ibrik_kernel::{Board, Uart};
use ibrik_loader::resident::{self, Line};
use ibrik_loader::slots::Slots;

unsafe extern "C" {
    static mut __firmware_start: u8;
    static __loader_start: u8;
}

/// Gives the firmware to enter. `volume` comes with its driver's state.
///
/// # Safety
/// It is called once, by a binary that is linked with `loader.ld`.
pub unsafe fn load<B: Board>(
    description: &Description,
    volume: Option<(impl NorFlash, [u32; 3])>,
) -> Span {
    let start = &raw mut __firmware_start;
    // SAFETY: the script leaves this RAM free, and nothing else refers to it.
    let ram = unsafe {
        core::slice::from_raw_parts_mut(start, (&raw const __loader_start).addr() - start.addr())
    };
    let (volume, driver) = volume.unzip();
    let address = Address(start.addr() as u32);
    let bytes = resident::run(&mut resident::Board {
        name: BoardName::new(description.name),
        line: Console::<B>(PhantomData),
        slots: volume
            .zip(description.storage)
            .and_then(|(it, on)| Slots::open(it, on.layout_offset)),
        driver: driver.unwrap_or_default(),
        address,
        ram,
    });
    B::console().flush();
    Span::new(address, bytes as u32)
}

struct Console<B>(PhantomData<B>);

impl<B: Board> Wire for Console<B> {
    fn put(&mut self, byte: u8) {
        B::console().send(byte);
    }
}

impl<B: Board> Line for Console<B> {
    fn receive(&mut self) -> Option<u8> {
        B::console().receive()
    }

    fn milliseconds(&mut self) -> u64 {
        B::clock().now() / 1_000_000
    }
}

/// What Rust demands of a binary. The loader allocates nothing, but the crate of `Board` could.
#[macro_export]
macro_rules! loader_runtime {
    ($board:ty) => {
        #[global_allocator]
        static ALLOCATOR: ibrik_kernel::KernelHeap = ibrik_kernel::KernelHeap;

        /// Starting again is the best that it can do: no state of a slot depends on RAM.
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! {
            <$board as ibrik_kernel::Board>::reset()
        }
    };
}
