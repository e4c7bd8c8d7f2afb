//! Profiles: what a run did, and what the compiler makes of it.
//!
//! ```text
//! the board's records --capture--> Recording <--file--> text
//!                                      '--feedback--> the view's answers
//! ```
//!
//! A recording is a forest of *contexts*: a method, as reached through one chain of calls. It knows
//! the program only by Java's names, so it serves any board, and any later build as far as the
//! methods are still the same. It only ever steers the compiler between equivalent code.

mod capture;
mod feedback;
mod file;
mod names;

pub(crate) use capture::capture;
pub(crate) use feedback::Feedback;
pub use file::FormatError;

/// What a build does about profiles.
#[derive(Clone, Copy, Debug, Default)]
pub enum Profiling<'a> {
    #[default]
    Off,
    /// The firmware counts, and sends the counts when it exits.
    Count,
    /// `origin` names the file in warnings.
    Use { recording: &'a Recording, origin: &'a str },
}

/// Every index in it is valid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    methods: Vec<Method>,
    classes: Vec<String>,
    /// A context comes after its caller.
    contexts: Vec<Context>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Method {
    name: String,
    /// See [`names::fingerprint`].
    fingerprint: u32,
    is_platform: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Context {
    method: usize,
    /// The calling context, and the offset of its call. Without one, this is the method as reached
    /// through any chain that has no context of its own.
    caller: Option<(usize, u32)>,
    calls: u64,
    /// `(from, to, count)`.
    edges: Vec<(u32, u32, u64)>,
    /// `(offset, class, count)`; `None` is null or an array.
    classes: Vec<(u32, Option<usize>, u64)>,
    /// `(offset, method, count)`: calls that went to the method's context without a caller.
    shared_calls: Vec<(u32, usize, u64)>,
}

impl Recording {
    /// For each context: the calls and branches in it and in all that it called.
    fn work(&self) -> Vec<u64> {
        let mut work = vec![0u64; self.contexts.len()];
        for (index, context) in self.contexts.iter().enumerate().rev() {
            work[index] = work[index].saturating_add(context.own_work());
            if let Some((caller, _)) = context.caller {
                work[caller] = work[caller].saturating_add(work[index]);
            }
        }
        work
    }
}

impl Context {
    fn own_work(&self) -> u64 {
        self.edges.iter().fold(self.calls, |sum, edge| sum.saturating_add(edge.2))
    }
}
