//! What a board gives the kernel.

use crate::drivers::Drivers;
use ibrik_arch::{Clock, Cpu, Region};
use ibrik_devices::channels::{Calendar, NoCalendar};
use ibrik_image::Address;
use ibrik_loader::Handoff;
use ibrik_runtime_core::{IS_MICROCONTROLLER, Reserve};

pub trait Board {
    type Cpu: Cpu;

    /// [`NoDrivers`](crate::drivers::NoDrivers) in the kernel for programs without `ibrik.hal`.
    type Drivers: Drivers;

    const DEFAULT_STACK_BYTES: u32;

    /// A microcontroller's kernel without drivers also leaves out tracing, heap dumps, `--gc-stress`
    /// and the words of its assertions. A build that asks for any of those gets the other.
    const IS_LEAN: bool = IS_MICROCONTROLLER && !Self::Drivers::ARE_PRESENT;

    #[doc(hidden)]
    const RESERVE: Reserve = Reserve::of(Self::Cpu::ISA, Self::IS_LEAN);

    /// How often an idle core wakes while a thread waits for input, if it has to.
    const INPUT_NAP_NS: Option<u64> = None;

    /// The end of RAM, if the boot loader or the board tells it. Otherwise the memory map's holds.
    ///
    /// # Safety
    /// It is called before [`Board::start`], and before anything above the image is written.
    unsafe fn ram_end() -> Option<Address> {
        None
    }

    /// Protects `ram` as far as the processor can, makes address 0 trap, and sets up the console,
    /// the clock and the interrupt controller. Returns the bytes of RAM that it took for tables.
    ///
    /// # Safety
    /// It is called once, before all that follows. The regions are in order, and cover RAM from
    /// the kernel's start on.
    unsafe fn start(ram: &[Region]) -> u32;

    /// What went wrong in [`Board::start`], as a line for standard error.
    fn warning() -> Option<&'static str> {
        None
    }

    fn console() -> impl Uart;

    fn clock() -> impl Clock;

    /// The real-time clock.
    fn calendar() -> impl Calendar {
        NoCalendar
    }

    /// Serves whatever interrupted. `on_input` takes the console's bytes, or stops its interrupt.
    /// Other devices' lines go to [`crate::drivers::interrupt`].
    fn handle_interrupt(on_input: impl FnOnce());

    /// Starts core `number` at `arch`'s entry for further cores, if the board has it.
    ///
    /// # Safety
    /// The core is off, and nothing else uses the stack.
    unsafe fn start_core(_number: usize, _stack_top: Address) -> bool {
        false
    }

    /// Sets up the interrupts of the further core that calls it.
    fn join_core() {}

    /// Interrupts the started cores whose bits are set, once they can see all earlier stores.
    fn interrupt_cores(_cores: u32) {}

    fn power_off() -> !;

    /// Starts the board again from its boot code. Only one that has a resident loader has to.
    fn reset() -> ! {
        Self::power_off()
    }

    /// Calls [`Handoff::confirm`] with the loader's volume, and says whether that has worked.
    fn confirm(_handoff: &Handoff) -> bool {
        false
    }
}

pub trait Uart {
    /// Waits for room, but never for the other end.
    fn send(&mut self, byte: u8);

    /// Waits until all that was sent has left.
    fn flush(&mut self);

    fn receive(&mut self) -> Option<u8>;

    fn set_receive_interrupt(&mut self, enabled: bool);
}
