//! What a board gives the kernel for `ibrik.hal`, and how its interrupts reach Java threads.
//!
//! Each board has two kernels. In the one with [`NoDrivers`], everything here folds away.
//!
//! The hub's lock comes after the kernel's, and threads take it with interrupts masked. Its holder
//! may allocate, and a handler may have interrupted the allocator on another core, so no handler
//! waits for it: it masks its line instead, and the next [`attend`] unmasks it.

use crate::lock::Kernel;
use crate::machine::BoardMachine;
use crate::storage::DataArea;
use crate::wire::Unplugged;
use crate::{Board, Uart, console, cores};
use alloc::boxed::Box;
use core::marker::PhantomData;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::*};
use embedded_hal::delay::DelayNs;
use ibrik_arch::{Clock, Cpu};
use ibrik_devices::channels::CacheLine;
use ibrik_devices::{Entry, Error, Hub, Kind, Line, Opened};
use ibrik_image::launch::{CONSOLE_OFF, Launch};
use ibrik_image::{Memory, Span};
use ibrik_loader::Handoff;
use ibrik_runtime_core::scheduler::{Blocker, ThreadId};
use spin::{Mutex, Once};

/// A shorter delay is not worth two thread switches.
const SHORTEST_BLOCKING_DELAY_NS: u32 = 20_000;

pub trait Drivers {
    const ARE_PRESENT: bool = true;

    /// The lines that devices can be on.
    const LINES: Range<Line>;

    /// Connects the device's pins, and gives its driver. Nothing that is open conflicts with it.
    fn open(entry: &Entry) -> Result<Opened, Error>;

    /// Masking a line must be safe while another core changes another.
    fn set_line(line: Line, is_unmasked: bool);

    /// Sets up a UART other than the first as the console. There is no heap yet.
    fn start_console(entry: &Entry) -> Result<(), Error>;

    /// The UART that [`Drivers::start_console`] has set up, most easily as a [`crate::SerialConsole`].
    fn console(entry: &Entry) -> impl Uart;

    /// The data area of the flash or card, whose driver waits with [`Nap`]. There is a handoff if a
    /// loader has started this firmware.
    fn data_area(_handoff: Option<&Handoff>) -> Option<Box<dyn DataArea>> {
        None
    }

    /// Puts true random bytes at the start of `room`, and says how many were ready. `None` if the
    /// board has no source, or has no more. Callers take turns, and none waits here.
    fn entropy(_room: &mut [u8]) -> Option<usize> {
        None
    }

    /// Writes a line back from the caches, so that it outlasts a reset.
    fn write_back(_line: &CacheLine) {}
}

pub struct NoDrivers;

impl Drivers for NoDrivers {
    const ARE_PRESENT: bool = false;
    const LINES: Range<Line> = 0..0;

    fn open(_: &Entry) -> Result<Opened, Error> {
        Err(Error::NoSuchDevice)
    }

    fn set_line(_: Line, _: bool) {}

    fn start_console(_: &Entry) -> Result<(), Error> {
        Err(Error::NoSuchDevice)
    }

    fn console(_: &Entry) -> impl Uart {
        Unplugged
    }
}

static HUB: Once<Mutex<Hub>> = Once::new();
static TABLE: Once<Span> = Once::new();
static HAS_NEWS: AtomicBool = AtomicBool::new(false);
static HAS_MASKED_LINE: AtomicBool = AtomicBool::new(false);

/// Set only if the console has left the board's first UART: to another, or to none.
static MOVED_CONSOLE: Once<Option<Entry>> = Once::new();

/// It comes before the console's first byte. A console that cannot move stays.
pub(crate) fn start<B: Board>(launch: &Launch) {
    if !B::Drivers::ARE_PRESENT {
        return;
    }
    HUB.call_once(|| Mutex::new(Hub::new(B::Drivers::set_line)));
    TABLE.call_once(|| launch.devices);
    if launch.console == CONSOLE_OFF {
        MOVED_CONSOLE.call_once(|| None);
    } else if let Some(entry) = entry::<B>(launch.console.wrapping_sub(1))
        && B::Drivers::start_console(&entry).is_ok()
    {
        MOVED_CONSOLE.call_once(|| Some(entry));
        entry.interrupt().into_iter().for_each(|line| B::Drivers::set_line(line, true));
    }
}

pub(crate) fn entry<B: Board>(index: u32) -> Option<Entry> {
    const BYTES: u32 = size_of::<Entry>() as u32;
    let table = TABLE.get().filter(|table| index < table.bytes / BYTES)?;
    Some(BoardMachine::<B>::new().read(table.start + index * BYTES))
}

/// The UART that the console has.
pub(crate) fn console_entry<B: Board>() -> Option<Entry> {
    let is_first = |entry: &Entry| entry.kind() == Kind::Uart && entry.unit == 0;
    MOVED_CONSOLE.get().copied().unwrap_or_else(|| (0..).map_while(entry::<B>).find(is_first))
}

pub(crate) fn with_hub<B: Board, T>(work: impl FnOnce(&mut Hub) -> T) -> T {
    let hub = HUB.get().expect("the board has booted");
    B::Cpu::without_interrupts(|| work(&mut hub.lock()))
}

/// Whether the interrupt of the board's first UART is the console's.
#[inline(always)]
pub fn is_console_at_home<B: Board>() -> bool {
    !B::Drivers::ARE_PRESENT || !MOVED_CONSOLE.is_completed()
}

/// For the board's handler to call with each line that it does not know.
#[inline(always)]
pub fn interrupt<B: Board>(line: Line) {
    if !B::Drivers::ARE_PRESENT {
        return;
    }
    if MOVED_CONSOLE.get().and_then(|entry| entry.as_ref()?.interrupt()) == Some(line) {
        console::take_input::<B>();
    } else if let Some(mut hub) = HUB.get().and_then(Mutex::try_lock) {
        if hub.interrupt(line, B::clock().now()) {
            HAS_NEWS.store(true, Release);
        }
    } else {
        B::Drivers::set_line(line, false);
        HAS_MASKED_LINE.store(true, Release);
    }
}

/// Wakes the threads whose devices have interrupted.
#[inline(always)]
pub(crate) fn attend<B: Board>(kernel: &mut Kernel<B>) {
    let take = |flag: &AtomicBool| flag.load(Relaxed) && flag.swap(false, Acquire);
    if B::Drivers::ARE_PRESENT && take(&HAS_MASKED_LINE) {
        with_hub::<B, _>(|hub| hub.restore_lines());
    }
    if B::Drivers::ARE_PRESENT && take(&HAS_NEWS) {
        with_hub::<B, _>(|hub| hub.wake(|waiter| kernel.scheduler.unpark(ThreadId(waiter))));
    }
}

/// The delay for the driver of a slow device, and for no other. More urgent threads run during each,
/// however short, and all others during a long one.
pub struct Nap<B>(PhantomData<fn() -> B>);

impl<B> Default for Nap<B> {
    fn default() -> Self {
        Nap(PhantomData)
    }
}

impl<B: Board> DelayNs for Nap<B> {
    fn delay_ns(&mut self, ns: u32) {
        let deadline = B::clock().now() + u64::from(ns);
        loop {
            if ns >= SHORTEST_BLOCKING_DELAY_NS {
                let mut kernel = Kernel::<B>::lock();
                let me = kernel.me();
                kernel.scheduler.block(me, Blocker::Sleep, deadline);
                kernel.schedule(false);
            } else if cores::has_request::<B>() {
                cores::attend(&mut Kernel::<B>::lock());
            }
            if B::clock().now() >= deadline {
                return;
            }
        }
    }
}

/// Where the console has moved to: `None` inside if it is off.
#[inline(always)]
pub(crate) fn moved_console<B: Board>() -> Option<Option<&'static Entry>> {
    MOVED_CONSOLE.get().filter(|_| B::Drivers::ARE_PRESENT).map(Option::as_ref)
}
