//! Why a class waits for the board.

use ibrik_runtime_core::link::LinkError;

/// Each reads as the end of "the class is initialized on the board because ...". Names are Java's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("it is marked to be")]
    Marked,
    #[error("the build is for debugging")]
    Debugged,
    #[error("it needs {0}, which is initialized on the board")]
    Needs(String),
    #[error("it is in a cycle with {0}, so the outcome depends on which is used first")]
    Cycle(String),
    #[error("its initializer calls {0}, which only the board can answer")]
    Asks(String),
    #[error("its initializer reads {0}, which may have changed by then")]
    Reads(String),
    #[error("its initializer changes {0}, which is not its own")]
    Writes(String),
    #[error("its initializer makes an exception, whose stack trace only the board knows")]
    MakesException,
    #[error(
        "its initializer makes a weak reference or a finalizable object, which may be collected"
    )]
    MakesReference,
    #[error("its initializer interns a new string, which other code could notice")]
    Interns,
    #[error("its initializer throws {0}")]
    Throws(String),
    #[error("its initializer meets {0}")]
    Link(LinkError),
    #[error("its initializer does not leave each monitor that it enters")]
    Monitors,
    #[error("its initializer runs for more than {0} instructions")]
    TooLong(u64),
    #[error("its initializer allocates more than {} KiB", .0 / 1024)]
    TooWasteful(u64),
    #[error("its initializer leaves more than {} KiB of objects", .0 / 1024)]
    TooLarge(u64),
    #[error("its initializer nests calls or other initializers too deeply")]
    TooDeep,
}
