//! The part of a thread that compiled code and stubs touch.

use crate::Address;

/// A frame up to this size may be pushed before the stack is checked. The reserve below the limit
/// covers it, and the leaf that it calls.
pub const UNCHECKED_FRAME_BYTES: u32 = 512;

crate::record! {
    /// The thread register points here.
    pub struct ThreadRecord {
        /// The allocation buffer: zeroed memory from `allocation_top` up to `allocation_end`.
        pub allocation_top: Address,
        pub allocation_end: Address,
        /// A poll takes its slow path if the stack pointer is at or below this, unsigned. All ones
        /// asks the thread to stop at its next poll.
        pub stack_limit: Address,
        /// What `stack_limit` is while nothing is asked.
        pub stack_floor: Address,
        /// The status word of an object that this thread has locked once.
        pub lock_word: u32,
        /// The `java.lang.Thread`: a root.
        pub java_thread: Address,
        /// The frame that the exit stub pushed; null while Java runs.
        pub exit_frame: Address,
        /// In a build with counters: where the next method to start is counted.
        pub profile_site: Address,
    }
}

crate::record! {
    /// What the exit stub records of the Java frame that called the kernel.
    pub struct ExitFrame {
        pub sp: Address,
        pub return_address: Address,
        /// The saved integer registers, a word each, by number; null if the stub saves none.
        pub registers: Address,
    }
}

crate::record! {
    /// What the entry stub keeps at its stack pointer while the Java that it called runs.
    pub struct EntryFrame {
        /// The exit frame from which the kernel called; null for a thread's first call.
        pub exit_frame: Address,
    }
}
