//! The baseline for Cortex-M: safe Rust that does what the Java of the same name does, and prints
//! the same line. `./dev bench` builds and runs it.

#![no_std]
#![no_main]

mod crc;
mod fir;
mod scheduler;

use core::fmt::{self, Write};
use core::hint::black_box;

const SEED: i32 = 0x1b21c;

const TIMER: usize = 0x4000_0000;
const NANOSECONDS_PER_TICK: u32 = 40;
const UART: usize = 0x4000_4000;
const RESET_CONTROL: usize = 0xe000_ed0c;

fn read(register: usize) -> u32 {
    // SAFETY: it is one of the board's registers.
    unsafe { (register as *const u32).read_volatile() }
}

fn write(register: usize, value: u32) {
    // SAFETY: likewise.
    unsafe { (register as *mut u32).write_volatile(value) }
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            while read(UART + 4) & 1 != 0 {}
            write(UART, byte.into());
        }
        Ok(())
    }
}

struct Random(i32);

impl Random {
    fn next(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 as u32 >> 8) % bound
    }
}

/// Nothing warms up, and every round takes the same instructions, so one is enough.
#[inline(never)]
fn measure(name: &str, round: &mut dyn FnMut(i32) -> i64) {
    let start = read(TIMER + 4);
    let checksum = black_box(round(black_box(SEED)));
    let nanoseconds = (start - read(TIMER + 4)) * NANOSECONDS_PER_TICK;
    _ = writeln!(Console, "{name} checksum={checksum:x} ns={nanoseconds}");
}

#[unsafe(no_mangle)]
extern "C" fn reset() -> ! {
    for (register, value) in [(UART + 16, 16), (UART + 8, 1), (TIMER + 8, u32::MAX), (TIMER, 1)] {
        write(register, value);
    }
    let (traffic, input) = black_box((crc::traffic(SEED), fir::input(SEED)));
    measure("Crc", &mut |seed| crc::round(&traffic, seed));
    measure("Fir", &mut |seed| fir::round(&input, seed));
    measure("Scheduler", &mut scheduler::round);
    stop()
}

/// QEMU ends at a reset.
fn stop() -> ! {
    loop {
        write(RESET_CONTROL, 0x05fa_0004);
    }
}

#[panic_handler]
fn panic(cause: &core::panic::PanicInfo) -> ! {
    _ = writeln!(Console, "{cause}");
    stop()
}
