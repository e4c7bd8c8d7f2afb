//! The user's own JDK 17: where it is, and its classes, read in place.

mod descriptor;
mod locate;
mod modules;

pub use descriptor::Descriptor;
pub use locate::{Jdk, LocateError};
pub use modules::{Modules, ModulesError};
