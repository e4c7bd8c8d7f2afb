//! Fills in what a command line leaves to the project.

use super::Project;
use crate::options::{Emulation, Launch, Program};
use crate::signing::Signer;
use crate::{arguments, output, program};
use anyhow::Result;
use clap::{Arg, ArgMatches, Args, Command};
use std::ffi::OsString;

/// The id of the `PROGRAM` of a command. In a project it may be left out, and is then empty.
const PROGRAM: &str = "name";

/// These are of no project, so a mistake in one does not stop them.
const STANDALONE: [&str; 4] = ["new", "keygen", "boards", "completions"];

/// Completes `words`, which follow the name of `command`, and gives the definition to parse them by.
pub fn apply(project: &Project, command: Command, words: &mut Vec<OsString>) -> Result<Command> {
    let command = command.mut_args(make_optional);
    let name = command.get_name();
    let glance = |words: &[OsString]| {
        let lenient =
            command.clone().no_binary_name(true).args_override_self(true).ignore_errors(true);
        lenient.try_get_matches_from(words).ok()
    };
    // Only a request for help fails here.
    let Some(given) = glance(words).filter(|_| !STANDALONE.contains(&name)) else {
        return Ok(command);
    };
    let (settings, named) = (project.settings()?, text(&given, PROGRAM).unwrap_or_default());
    let is_firmware = name != "test"
        && text(&given, "class_path").is_none()
        && text(&given, "jar").is_none_or(|it| it == "false")
        && program::names_firmware(named.as_ref());

    let mut chosen: Vec<_> = settings.options.iter().filter(|it| it.command == name).collect();
    // A flag has no opposite option, so `false` in a command's table undoes `true` at the top.
    let undone: Vec<_> =
        chosen.iter().filter(|it| !it.is_general && it.words.is_empty()).map(|it| &it.id).collect();
    chosen.retain(|it| {
        let is_settled =
            is_firmware && (belongs_to::<Program>(&it.id) || belongs_to::<Launch>(&it.id));
        let is_for_runs = name == "build"
            && it.is_general
            && belongs_to::<Emulation>(&it.id)
            && !belongs_to::<Signer>(&it.id);
        !(is_settled || is_for_runs || undone.contains(&&it.id))
    });
    words.splice(..0, chosen.iter().flat_map(|it| it.words.clone()));

    if arguments::passes_arguments(&command)
        && named.is_empty()
        && text(&given, "arguments").is_none()
        && text(&given, "start").is_none()
        && !settings.arguments.is_empty()
    {
        words.truncate(words.iter().rposition(|it| it == "--").unwrap_or(words.len()));
        words.extend(["--", ""].map(Into::into));
        words.extend(settings.arguments.iter().map(Into::into));
    }
    if let Some(all) = glance(words).filter(|all| name == "build" && text(all, "output").is_none())
        && named.is_empty()
        && text(&all, "app_for").is_none()
    {
        let board = text(&all, "board").unwrap_or(ibrik_boards::ALL[0].name.into());
        let board = crate::boards::find(&board.to_string_lossy())?.name;
        let format = text(&all, "format").unwrap_or("elf".into());
        let path = project.firmware_path(board, &format.to_string_lossy())?;
        output::say(format_args!("building {}", path.display()));
        words.splice(..0, ["--output".into(), path.into()]);
    }
    Ok(command)
}

fn make_optional(option: Arg) -> Arg {
    if option.get_id() != PROGRAM {
        return option;
    }
    option.required(false).default_value("").hide_default_value(true)
}

fn text(matches: &ArgMatches, id: &str) -> Option<OsString> {
    matches.try_get_raw(id).ok()??.next_back().map(Into::into)
}

fn belongs_to<Group: Args>(id: &clap::Id) -> bool {
    Group::augment_args(Command::new("group")).get_arguments().any(|it| it.get_id() == id)
}
