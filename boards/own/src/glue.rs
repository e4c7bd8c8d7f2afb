//! What [`firmware!`](crate::firmware) expands to. None of it is for a board crate to name.
//!
//! A frame is the answer and then the arguments, as `ibrik.vm.NativeCall` describes.

use crate::Exception;
use embedded_hal::delay::DelayNs;
use ibrik_devices::{Error, Handle, Kind, Operation};
use kernel::{Board, drivers::Drivers, drivers::Nap, services::natives};

pub use ibrik_kernel as kernel;

#[cfg(feature = "loongson3")]
pub type Base = ibrik_boards::loongson3::peripherals::WithDrivers;
#[cfg(feature = "malta")]
pub type Base = ibrik_boards::malta::peripherals::WithDrivers;
#[cfg(feature = "mps2-an500")]
pub type Base = ibrik_boards::mps2_an500::peripherals::WithDrivers;
#[cfg(feature = "raspi3b")]
pub type Base = ibrik_boards::raspi3b::peripherals::WithDrivers;
#[cfg(feature = "stm32f405")]
pub type Base = ibrik_boards::stm32f405::peripherals::WithDrivers;
#[cfg(feature = "virt")]
pub type Base = ibrik_boards::virt::peripherals::WithDrivers;

const WORD_BYTES: usize = 8;
const ANSWER_BYTES: usize = 256;

/// The kernel's functions for one board, so that no type of the API has the board as a parameter.
pub struct Kernel {
    pub(crate) open: fn(Kind, &str) -> Result<Handle, Error>,
    pub(crate) call: Call,
    pub(crate) close: fn(Handle),
    pub(crate) delay: fn(u32),
}

type Call = fn(Handle, Operation, u64, &mut [u8]) -> Result<u64, Error>;

impl Kernel {
    pub const fn of<B: Board>() -> Kernel {
        Kernel {
            open: natives::open_device::<B>,
            call: natives::call_device::<B>,
            close: natives::close_device::<B>,
            delay: |ns| Nap::<B>::default().delay_ns(ns),
        }
    }
}

pub const fn has_drivers<B: Board>() -> bool {
    B::Drivers::ARE_PRESENT
}

unsafe extern "Rust" {
    #[link_name = "IBRIK_BOARD_KERNEL"]
    pub(crate) safe static KERNEL: Kernel;
}

#[diagnostic::on_unimplemented(
    message = "a native method cannot take `{Self}`",
    note = "it can take bool, i8, u16, i16, i32, i64, f32, f64, &[u8] and &mut [u8]"
)]
pub trait Parameter<'a> {
    /// As in a descriptor, but `[b` for an array that is copied back.
    const CODE: &'static str;

    fn take(arguments: &mut &'a mut [u8]) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "a native method cannot return `{Self}`",
    note = "it can return bool, i8, u16, i16, i32, i64, f32 or f64, and fill a &mut [u8]"
)]
pub trait Value {
    const CODE: &'static str;

    fn to_word(self) -> i64;
}

#[diagnostic::on_unimplemented(
    message = "this function returns `{Self}`, and is declared to return `{T}`",
    note = "it may also return a `Result` of that, whose error converts to an `Exception`"
)]
pub trait Returns<T> {
    fn into_result(self) -> Result<T, Exception>;
}

impl<T: Value> Returns<T> for T {
    fn into_result(self) -> Result<T, Exception> {
        Ok(self)
    }
}

impl<T: Value, E: Into<Exception>> Returns<T> for Result<T, E> {
    fn into_result(self) -> Result<T, Exception> {
        self.map_err(Into::into)
    }
}

fn take_bytes<'a>(arguments: &mut &'a mut [u8], count: usize) -> &'a mut [u8] {
    arguments.split_off_mut(..count).expect("the builder has checked the signature")
}

fn take_word(arguments: &mut &mut [u8]) -> i64 {
    let mut word = [0; WORD_BYTES];
    word.copy_from_slice(take_bytes(arguments, WORD_BYTES));
    i64::from_le_bytes(word)
}

macro_rules! primitives {
    ($($type:ty = $code:literal, $from_word:expr, $to_word:expr;)*) => {$(
        impl Parameter<'_> for $type {
            const CODE: &'static str = $code;

            fn take(arguments: &mut &mut [u8]) -> Self {
                $from_word(take_word(arguments))
            }
        }

        impl Value for $type {
            const CODE: &'static str = $code;

            fn to_word(self) -> i64 {
                $to_word(self)
            }
        }
    )*};
}

primitives! {
    bool = "Z", |word| word != 0, i64::from;
    i8 = "B", |word| word as i8, i64::from;
    u16 = "C", |word| word as u16, i64::from;
    i16 = "S", |word| word as i16, i64::from;
    i32 = "I", |word| word as i32, i64::from;
    i64 = "J", core::convert::identity, core::convert::identity;
    f32 = "F", |word| f32::from_bits(word as u32), |it: f32| i64::from(it.to_bits());
    f64 = "D", |word| f64::from_bits(word as u64), |it: f64| it.to_bits() as i64;
}

impl Value for () {
    const CODE: &'static str = "V";

    fn to_word(self) -> i64 {
        0
    }
}

impl<'a> Parameter<'a> for &'a mut [u8] {
    const CODE: &'static str = "[b";

    fn take(arguments: &mut &'a mut [u8]) -> Self {
        let length = take_word(arguments);
        take_bytes(arguments, length as usize)
    }
}

impl<'a> Parameter<'a> for &'a [u8] {
    const CODE: &'static str = "[B";

    fn take(arguments: &mut &'a mut [u8]) -> Self {
        <&mut [u8]>::take(arguments)
    }
}

pub fn split(frame: &mut [u8]) -> (&mut [u8], &mut [u8]) {
    frame.split_at_mut(ANSWER_BYTES)
}

/// Gives zero, or the class of the exception.
pub fn answer<T: Value>(result: impl Returns<T>, answer: &mut [u8]) -> u64 {
    let (word, text) = answer.split_at_mut(WORD_BYTES);
    let (value, class) = match result.into_result() {
        Ok(value) => (value.to_word(), 0),
        Err(Exception { class, message }) => {
            let length = message.floor_char_boundary(text.len());
            text[..length].copy_from_slice(&message.as_bytes()[..length]);
            (length as i64, class)
        }
    };
    word.copy_from_slice(&value.to_le_bytes());
    class
}

pub const fn length(parts: &[&str]) -> usize {
    let (mut length, mut index) = (0, 0);
    while index < parts.len() {
        length += parts[index].len();
        index += 1;
    }
    length
}

pub const fn join<const LENGTH: usize>(mut parts: &[&str]) -> [u8; LENGTH] {
    let (mut joined, mut end) = ([0; LENGTH], 0);
    while let [part, rest @ ..] = parts {
        joined.split_at_mut(end).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
        (parts, end) = (rest, end + part.len());
    }
    joined
}
