//! The firmware's side of the resident loader: passing a trial, and giving way to the next upload.
//!
//! A new firmware confirms itself when `main` has run for [`TRIAL_NS`], or ends with status 0, unless
//! the program takes that on itself. Ending in any other way resets the board, and so goes back.
//! A firmware that no loader started does none of this.

use crate::wide::Wide;
use crate::{Board, console, cores, storage};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use ibrik_arch::{Clock, Cpu};
use ibrik_loader::{Handoff, Standing};
use ibrik_runtime_core::IS_MICROCONTROLLER;
use ibrik_runtime_core::scheduler::NEVER;

const TRIAL_NS: u64 = 3_000_000_000;

/// How often a finished firmware looks at the UART, whose interrupt may go to another core.
const NAP_NS: u64 = 20_000_000;

/// The loader changes it before the kernel starts.
static HANDOFF: Handoff = Handoff::NONE;

/// These change under the kernel's lock, or when nothing else runs any more.
static DEADLINE: Wide = Wide::new(NEVER);
static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_CONFIRMED: AtomicBool = AtomicBool::new(false);

#[inline(never)]
pub fn handoff() -> Handoff {
    // SAFETY: it is a static. The read is volatile so that the compiler cannot know the value.
    unsafe { (&raw const HANDOFF).read_volatile() }
}

/// No microcontroller has a loader.
#[inline(always)]
fn standing() -> Standing {
    if IS_MICROCONTROLLER { Standing::Alone } else { standing_with_loader() }
}

#[inline(never)]
fn standing_with_loader() -> Standing {
    if IS_CONFIRMED.load(Relaxed) { Standing::Confirmed } else { handoff().standing() }
}

pub fn has_loader() -> bool {
    standing() != Standing::Alone
}

pub fn is_on() -> bool {
    matches!(standing(), Standing::OnTrial | Standing::OnTrialWithoutFallback)
}

/// No alarm may be set later than this.
#[inline(always)]
pub fn deadline() -> u64 {
    if IS_MICROCONTROLLER { NEVER } else { DEADLINE.get() }
}

/// Starts the clock, unless an initializer has deferred or confirmed already.
pub fn enter_main<B: Board>(now: u64) {
    if is_on() && !IS_DEFERRED.load(Relaxed) {
        DEADLINE.set(now + TRIAL_NS);
        cores::kick::<B>(1 << cores::number::<B>());
    }
}

pub fn defer() {
    IS_DEFERRED.store(true, Relaxed);
    DEADLINE.set(NEVER);
}

/// The deadline has passed. It is put off while the store has the flash or card.
#[inline(always)]
pub fn expire<B: Board>() {
    match storage::try_turn::<B>() {
        Some(_turn) => _ = confirm::<B>(),
        None => DEADLINE.set(B::clock().now() + u64::from(storage::RETRY_NS)),
    }
}

/// The caller has the [`storage::Turn`]. False if the flash or the card has failed, and the trial goes on.
#[cold]
#[inline(never)]
pub fn confirm<B: Board>() -> bool {
    DEADLINE.set(NEVER);
    if is_on() && B::confirm(&handoff()) {
        IS_CONFIRMED.store(true, Relaxed);
        console::confirmed::<B>();
    }
    !is_on()
}

/// The program is ending with `status`, which is not sent yet.
pub fn judge<B: Board>(status: i32) {
    if status == 0 && !IS_DEFERRED.load(Relaxed) {
        confirm::<B>();
    }
}

/// The program has ended. Under a loader the board stays on, so that the host can reach it.
pub fn stop<B: Board>() -> ! {
    match standing() {
        Standing::Alone => B::power_off(),
        Standing::OnTrial => B::reset(),
        _ => cores::stop_others::<B>(),
    }
    // They are masked after a fault, which may have come in a handler that no interrupt can follow.
    let can_sleep = B::Cpu::mask_interrupts();
    loop {
        console::take_input::<B>();
        if can_sleep {
            B::clock().set_alarm(B::clock().now() + NAP_NS);
            B::Cpu::wait_for_interrupt();
        }
    }
}
