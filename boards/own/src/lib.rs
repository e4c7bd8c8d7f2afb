//! All that a board crate uses of ibrik. `docs/own-boards.md` is the manual.
//!
//! [`firmware!`] makes the crate a kernel, and names the Rust functions that are Java's `native`
//! methods. Those run one at a time, on the calling thread's stack. They reach the board through
//! [`I2c`], [`Output`] and [`Delay`], keep what they have opened in a [`State`], and fail with an
//! [`Exception`].

#![no_std]

extern crate alloc;

mod devices;
mod exception;
#[doc(hidden)]
pub mod glue;

pub use devices::{Delay, DeviceError, I2c, Output};
pub use embedded_hal;
pub use exception::Exception;

/// For a crate that implements `Board` itself. Unlike the rest, these change from version to version.
pub mod internals {
    pub use {ibrik_boards as boards, ibrik_devices as devices, ibrik_kernel as kernel};
}

/// A value that lasts from one native call to the next.
pub struct State<T>(spin::Mutex<Option<T>>);

impl<T> State<T> {
    pub const fn new() -> Self {
        State(spin::Mutex::new(None))
    }

    /// Gives the value to `work`. If there is none yet, `make` is asked first.
    pub fn with<R>(
        &self,
        make: impl FnOnce() -> Result<T, Exception>,
        work: impl FnOnce(&mut T) -> Result<R, Exception>,
    ) -> Result<R, Exception> {
        let nested = || Exception::illegal_state("a State is used inside its own `with`");
        match &mut *self.0.try_lock().ok_or_else(nested)? {
            Some(value) => work(value),
            empty => work(empty.insert(make()?)),
        }
    }
}

impl<T> Default for State<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Makes this binary the kernel of the board that `board.toml` extends, with these native methods.
///
/// ```ignore
/// ibrik_board::firmware! {
///     "com.example.Crc.of" = crc(&[u8], i32) -> i32;
///     "com.example.Led.set" = set_led(bool);
/// }
/// ```
///
/// A parameter is `bool`, `i8`, `u16` (a `char`), `i16`, `i32`, `i64`, `f32`, `f64`, `&[u8]` or
/// `&mut [u8]`, and a result is one of the first eight. The function may return it in a `Result`
/// whose error converts to an [`Exception`].
///
/// A first line `board = TYPE;` takes the crate's own `Board` in place of the base's: see [`internals`].
#[macro_export]
macro_rules! firmware {
    (board = $board:ty; $($method:literal = $($function:ident)::+ ($($parameter:ty),* $(,)?) $(-> $result:ty)?;)*) => {
        const _: () = {
            use $crate::glue;

            const SIGNATURES: &[&str] = &[$(
                $method, "(", $(<$parameter as glue::Parameter>::CODE,)* ")",
                <$crate::firmware!(@result $($result)?) as glue::Value>::CODE, "\n",
            )*];

            #[used]
            #[unsafe(no_mangle)]
            static IBRIK_NATIVES: [u8; glue::length(SIGNATURES)] = glue::join(SIGNATURES);

            #[unsafe(no_mangle)]
            static IBRIK_BOARD_KERNEL: glue::Kernel = glue::Kernel::of::<$board>();

            assert!(
                SIGNATURES.is_empty() || glue::has_drivers::<$board>(),
                "native methods need a board whose `Drivers` is not `NoDrivers`"
            );
        };

        const IBRIK_FUNCTIONS: &[fn(&mut [u8]) -> u64] = &[$(|frame| {
            let (answer, mut _arguments) = $crate::glue::split(frame);
            let result = $($function)::+($(
                <$parameter as $crate::glue::Parameter>::take(&mut _arguments)
            ),*);
            $crate::glue::answer::<$crate::firmware!(@result $($result)?)>(result, answer)
        }),*];

        $crate::glue::kernel::firmware!($board, env!("IBRIK_BASE_BOARD"), IBRIK_FUNCTIONS);
    };
    (@result) => { () };
    (@result $result:ty) => { $result };
    ($($method:literal $($rest:tt)*)?) => {
        $crate::firmware! { board = $crate::glue::Base; $($method $($rest)*)? }
    };
}
