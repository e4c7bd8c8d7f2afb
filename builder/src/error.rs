//! Why a build stopped. Each message gives the cause, then a line of help.

use crate::classpath::ClassPathError;
use crate::jdk::ModulesError;
use crate::overlay::OverlayError;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    ClassPath(#[from] ClassPathError),
    #[error(transparent)]
    Modules(#[from] ModulesError),
    #[error(transparent)]
    Overlay(#[from] OverlayError),

    #[error("cannot find the main class {name} on the class path {class_path}\n  help: {help}")]
    MainClassMissing { name: String, class_path: String, help: String },
    #[error("cannot load the main class {name} from {origin}: {cause}\n  help: {help}")]
    MainClassBroken { name: String, origin: String, cause: String, help: String },
    #[error(
        "the class {name} in {origin} has no main method\n  \
         help: declare `public static void main(String[] args)`, or name another class"
    )]
    NoMainMethod { name: String, origin: String },
    #[error(
        "the board crate implements {rust} of {class}, and the class has {java}\n  \
         help: make the declaration in Java and the line in `firmware!` agree"
    )]
    Native { class: String, rust: String, java: String },
    #[error(
        "--open-packages names {0}, and the JDK has no such package\n  \
         help: check the spelling; the application's own packages are always open"
    )]
    UnknownPackage(String),

    /// The program cannot be an app of that firmware.
    #[error("{0}")]
    App(String),

    #[error(
        "the class {name} cannot be loaded: {cause}\n  help: compile it again, or fetch its jar again"
    )]
    BadClass { name: String, cause: String },

    /// An option asks for data that there is not.
    #[error("{0}")]
    Include(String),
    #[error(
        "{}\n  help: --strict makes these errors; without it, each is thrown only if its path runs",
        .0.join("\nerror: ")
    )]
    Strict(Vec<String>),
    #[error(
        "the program is too large for the board: {0}\n  \
         help: leave out code or data that it does not need, or choose a larger board"
    )]
    TooLarge(String),

    #[error(
        "the class library cannot be used: {0}\n  \
         help: choose another JDK 17 with --jdk, and please report this with the JDK's version"
    )]
    Library(String),
    #[error("cannot compile {method}: {cause}\n  help: this is a fault in ibrik; please report it")]
    Compiler { method: String, cause: String, replay: Vec<u8> },
}
