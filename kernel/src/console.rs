//! The board's end of the console link, on its UART.
//!
//! Output is sent as it comes, by one core at a time and never by an interrupt handler, so frames
//! never mix. An interrupt moves input to a buffer, but the host sends none until the program reads.
//!
//! Locks are taken in this order: the kernel's, the output's, the input's.

use crate::wire::Wire;
use crate::{Board, Uart, cores, crash, trial};
use core::fmt;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use ibrik_arch::Cpu;
use ibrik_console::board::{self as link, Input, Log};
use ibrik_console::heap::HeapRecord;
use ibrik_runtime_core::IS_MICROCONTROLLER;
use spin::{Mutex, Once};

const INPUT_BYTES: usize = if IS_MICROCONTROLLER { 128 } else { 1024 };

#[cfg(feature = "open-world")]
type Mailbox = ibrik_console::requests::Inbox;
#[cfg(not(feature = "open-world"))]
type Mailbox = ();

/// Taken only with interrupts masked.
static INPUT: Mutex<Input<INPUT_BYTES, Mailbox>> = Mutex::new(Input::new());

static HAS_NEW_INPUT: AtomicBool = AtomicBool::new(false);
static WANTS_DUMP: AtomicBool = AtomicBool::new(false);
#[cfg(feature = "open-world")]
static HAS_MAIL: AtomicBool = AtomicBool::new(false);

/// Runs `send` with the output to this core alone. It nests, so a fault can always be reported.
pub fn exclusively<B: Board, T>(send: impl FnOnce() -> T) -> T {
    const NOBODY: usize = 0;
    static OWNER: AtomicUsize = AtomicUsize::new(NOBODY);
    if B::Cpu::IS_UNIPROCESSOR {
        return send();
    }
    let me = B::Cpu::core_number() + 1;
    let previous = loop {
        match OWNER.compare_exchange(NOBODY, me, Acquire, Relaxed) {
            Err(owner) if owner != me => B::Cpu::relax(),
            Ok(owner) | Err(owner) => break owner,
        }
    };
    let result = send();
    OWNER.store(previous, Release);
    result
}

fn send<B: Board>(byte: u8) {
    Wire::<B>::new().send(byte);
}

pub fn start<B: Board>(board: impl AsRef<[u8]>) {
    if !B::IS_LEAN {
        WIRE.call_once(|| send::<B>);
    }
    link::greet(&mut send::<B>, board);
}

/// Sends at least one byte, and stops early for an interrupt. Returns how many it sent.
pub fn some_stdout<B: Board>(bytes: &[u8]) -> usize {
    exclusively::<B, _>(|| {
        let last = bytes.iter().position(|&byte| {
            link::stdout(&mut send::<B>, &[byte]);
            cores::has_request::<B>()
        });
        last.map_or(bytes.len(), |last| last + 1)
    })
}

/// The same for standard error.
pub fn some_stderr<B: Board>(bytes: &[u8]) -> usize {
    exclusively::<B, _>(|| link::stderr_frame(&mut send::<B>, bytes, cores::has_request::<B>))
}

pub fn some_profile<B: Board>(bytes: &[u8]) -> usize {
    exclusively::<B, _>(|| link::profile(&mut send::<B>, bytes))
}

pub fn stderr<B: Board>(bytes: &[u8]) {
    exclusively::<B, _>(|| link::stderr(&mut send::<B>, bytes));
}

pub fn print<B: Board>(text: fmt::Arguments) {
    struct Stderr(fn(&[u8]));
    impl fmt::Write for Stderr {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0(text.as_bytes());
            Ok(())
        }
    }
    _ = fmt::write(&mut Stderr(stderr::<B>), text);
}

pub fn statistic<B: Board>(key: &str, value: u64) {
    exclusively::<B, _>(|| link::statistic(&mut send::<B>, key, value));
}

pub fn heap<B: Board>(record: HeapRecord) {
    exclusively::<B, _>(|| link::heap(&mut send::<B>, record));
}

pub fn confirmed<B: Board>() {
    exclusively::<B, _>(|| ibrik_console::loader::confirmed(&mut send::<B>));
}

pub fn exit<B: Board>(status: i32, statistics: &[(&str, u64)]) -> ! {
    exclusively::<B, _>(|| {
        crash::expect_reset::<B>();
        trial::judge::<B>(status);
        statistics.iter().for_each(|&(key, value)| statistic::<B>(key, value));
        link::exit(&mut send::<B>, status);
        Wire::<B>::new().flush();
        trial::stop::<B>()
    })
}

/// Moves what the UART holds to the buffer. While that is full the interrupt is off, and a sender
/// that knows no flow control waits in the UART. Interrupts are masked.
pub fn take_input<B: Board>() {
    let (mut input, mut uart) = (INPUT.lock(), Wire::<B>::new());
    uart.set_receive_interrupt(true);
    #[cfg(feature = "open-world")]
    {
        input.mailbox.now = ibrik_arch::Clock::now(&mut B::clock());
    }
    input.poll(|| uart.receive().inspect(|_| HAS_NEW_INPUT.store(true, Release)));
    if input.take_dump_request() {
        WANTS_DUMP.store(true, Release);
    }
    if input.available() == INPUT_BYTES {
        match trial::has_loader() {
            // Noise that no program reads must not shut the host out.
            true => core::iter::from_fn(|| uart.receive()).for_each(|byte| input.receive(byte)),
            false => uart.set_receive_interrupt(false),
        }
    }
    #[cfg(feature = "open-world")]
    HAS_MAIL.store(!input.mailbox.is_empty(), Release);
    if input.wants_reset() && trial::has_loader() {
        crash::expect_reset::<B>();
        B::reset();
    }
}

pub fn take_new_input() -> bool {
    HAS_NEW_INPUT.load(Relaxed) && HAS_NEW_INPUT.swap(false, Acquire)
}

pub fn take_dump_request() -> bool {
    WANTS_DUMP.load(Relaxed) && WANTS_DUMP.swap(false, Acquire)
}

#[cfg(feature = "open-world")]
pub(crate) fn has_mail() -> bool {
    HAS_MAIL.load(Acquire)
}

/// The next frame of a request. Until `deaf_until`, bytes outside frames are no input.
#[cfg(feature = "open-world")]
pub(crate) fn next_letter<B: Board>(deaf_until: u64) -> Option<ibrik_console::requests::Letter> {
    B::Cpu::without_interrupts(|| {
        let mailbox = &mut INPUT.lock().mailbox;
        let letter = mailbox.take();
        mailbox.deaf_until = deaf_until;
        HAS_MAIL.store(!mailbox.is_empty(), Release);
        letter
    })
}

/// Lends `send_frames` the wire.
#[cfg(feature = "open-world")]
pub(crate) fn framing<B: Board>(send_frames: impl FnOnce(fn(u8))) {
    exclusively::<B, _>(|| send_frames(send::<B>));
}

/// Looks at the input that has come, and asks the host for more.
fn with_input<B: Board, T>(look: impl FnOnce(&mut Input<INPUT_BYTES, Mailbox>) -> T) -> T {
    exclusively::<B, _>(|| {
        B::Cpu::without_interrupts(|| {
            let mut input = INPUT.lock();
            let result = look(&mut input);
            input.request(&mut send::<B>);
            // There may be room again. If the UART holds a byte, the interrupt comes at once.
            Wire::<B>::new().set_receive_interrupt(true);
            result
        })
    })
}

/// Zero at the end of input, and `None` if there is none yet.
pub fn read<B: Board>(buffer: &mut [u8]) -> Option<usize> {
    with_input::<B, _>(|input| input.read(buffer))
}

pub fn available<B: Board>() -> usize {
    with_input::<B, _>(|input| input.available())
}

/// `defmt` has one logger, which cannot be generic.
static WIRE: Once<fn(u8)> = Once::new();

/// No interrupt handler logs.
static LOG: Mutex<(defmt::Encoder, Log)> = Mutex::new((defmt::Encoder::new(), Log::new()));

#[defmt::global_logger]
struct Logger;

fn encode(step: impl FnOnce(&mut defmt::Encoder, &mut dyn FnMut(&[u8]))) {
    if let (Some(mut wire), (encoder, log)) = (WIRE.get().copied(), &mut *LOG.lock()) {
        step(encoder, &mut |bytes| log.write(&mut wire, bytes));
    }
}

// SAFETY: records never overlap: a core logs only with the output to itself, never from a handler.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        encode(|encoder, write| encoder.start_frame(write));
    }

    unsafe fn write(bytes: &[u8]) {
        encode(|encoder, write| encoder.write(bytes, write));
    }

    unsafe fn flush() {
        if let Some(mut wire) = WIRE.get().copied() {
            LOG.lock().1.flush(&mut wire);
        }
    }

    unsafe fn release() {
        encode(|encoder, write| encoder.end_frame(write));
        // SAFETY: the logger is still acquired.
        unsafe { Self::flush() };
    }
}
