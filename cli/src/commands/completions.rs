//! `ibrik completions`.

use crate::options::Command;
use crate::output;
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, CommandFactory, ValueHint};
use clap_complete::Shell;

#[derive(Debug, Args)]
#[command(after_help = "For bash, add this to ~/.bashrc:  eval \"$(ibrik completions bash)\"")]
pub struct Completions {
    shell: Shell,
}

pub fn perform(Completions { shell }: &Completions) -> Result<()> {
    let mut definition = Command::command().mut_subcommands(|command| command.mut_args(add_hint));
    let mut script = Vec::new();
    clap_complete::generate(*shell, &mut definition, "ibrik", &mut script);
    output::report(String::from_utf8_lossy(&script))
}

/// What these take is checked after parsing, so their definitions do not say.
fn add_hint(option: Arg) -> Arg {
    match option.get_id().as_str() {
        "board" => option
            .value_parser(PossibleValuesParser::new(ibrik_boards::ALL.iter().map(|it| it.name))),
        "name" | "class_path" => option.value_hint(ValueHint::AnyPath),
        _ => option,
    }
}
