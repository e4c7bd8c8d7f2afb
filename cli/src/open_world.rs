//! The options that let a firmware load classes.

use clap::{Args, ValueEnum};
use ibrik_builder::OpenPackages;
use ibrik_image::launch::LaunchFlags;

#[derive(Debug, Args)]
pub struct Openness {
    /// Let the program define classes while it runs
    #[arg(long)]
    open_world: bool,
    /// Likewise, and let them use these packages of the library, such as default,java.time
    #[arg(long, value_name = "LIST", hide_short_help = true)]
    open_packages: Option<OpenPackages>,
}

impl Openness {
    /// `None` for a closed world.
    pub fn packages(&self) -> Option<OpenPackages> {
        self.open_packages.clone().or_else(|| self.open_world.then(OpenPackages::default))
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Jit {
    /// Never: they are interpreted
    Off,
    /// Once they have been called or have looped often
    Hot,
    /// At their first call
    Always,
}

impl Jit {
    /// Lays the choice over the one that a firmware was built with.
    pub fn over(self, mut flags: LaunchFlags) -> LaunchFlags {
        flags.set(LaunchFlags::JIT_OFF, matches!(self, Jit::Off));
        flags.set(LaunchFlags::JIT_ALWAYS, matches!(self, Jit::Always));
        flags
    }
}
