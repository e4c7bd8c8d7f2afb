//! `--keep` and `--reflection`.

use clap::{Args, ValueEnum};
use ibrik_builder::reflection::{Options, Pattern, Scope};

/// What the program can find by reflection.
#[derive(Debug, Default, PartialEq, Args)]
pub struct Reflection {
    /// Keep for reflection a class, `package.*`, `package.**` or `Class#member`
    #[arg(long, value_name = "PATTERN")]
    keep: Vec<Pattern>,
    /// Which of the program's lookups keep classes and members [default: all]
    #[arg(long, value_enum, value_name = "WHICH")]
    reflection: Option<Which>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Which {
    /// All of them: a name that is computed keeps whatever it could be
    All,
    /// Those that have a constant for their class or their name
    Named,
    /// None, so that there is only what --keep names
    None,
}

impl Reflection {
    pub fn options(&self) -> Options {
        let scope = match self.reflection {
            None | Some(Which::All) => Scope::All,
            Some(Which::Named) => Scope::Named,
            Some(Which::None) => Scope::None,
        };
        Options { scope, keep: self.keep.clone() }
    }
}
