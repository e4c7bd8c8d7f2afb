//! The options of one run. They end the image, so that the tool can change them in a finished
//! firmware without moving anything.

use crate::Span;

pub const CONSOLE_OFF: u32 = u32::MAX;

crate::record_flags! {
    pub struct LaunchFlags {
        const GC_STRESS = 1 << 0;
        const TRACE_IC = 1 << 1;
        const TRACE_INIT = 1 << 2;
        const TRACE_GC = 1 << 3;
        const TRACE_LOAD = 1 << 4;
        const HEAP_DUMP = 1 << 5;
        const TRACE_JIT = 1 << 12;
        /// With neither, loaded methods are compiled once they are hot.
        const JIT_OFF = 1 << 13;
        const JIT_ALWAYS = 1 << 14;
        /// The build sets it, and no run can change it.
        const OPEN_WORLD = 1 << 15;
    }
}

crate::record! {
    pub struct Launch {
        pub flags: LaunchFlags,
        /// The cap on the Java heap; zero takes three quarters of the memory that is left.
        pub heap_bytes: u32,
        /// The stack of each thread; zero takes the defaults.
        pub stack_bytes: u32,
        /// Each argument of `main` in UTF-8, followed by a zero byte.
        pub arguments: Span,
        /// Each system property as `name=value`, in the same form.
        pub properties: Span,
        /// How many cores to start, if the board has them; zero is one.
        pub cores: u32,
        /// What `ibrik.hal` can open, as a table of `ibrik_devices::Entry`.
        pub devices: Span,
        /// The console's UART: zero for the board's first, one more than its place among `devices`,
        /// or [`CONSOLE_OFF`].
        pub console: u32,
    }
}
