//! The options that let a firmware load classes.

use clap::Args;
use ibrik_builder::OpenPackages;

#[derive(Debug, Args)]
pub struct Openness {
    /// Let the program define classes while it runs
    #[arg(long)]
    open_world: bool,
    /// The JDK's packages that those classes may use, such as default,java.time [default: default]
    #[arg(long, value_name = "LIST", requires = "open_world", hide_short_help = true)]
    open_packages: Option<OpenPackages>,
}

impl Openness {
    /// `None` for a closed world.
    pub fn packages(&self) -> Option<OpenPackages> {
        self.open_world.then(|| self.open_packages.clone().unwrap_or_default())
    }
}
