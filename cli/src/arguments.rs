//! Reads a command line in the manner of `java`.
//!
//! `java` has long options with one dash, and gives all that follows the program to the program.
//! `clap` does neither, so the words are respelled for it, with `--` before the program. In a
//! project, its settings then go in front of them.

use crate::argument_files::Words;
use crate::options::Command;
use crate::project::{self, Project};
use anyhow::{Result, bail};
use clap::{CommandFactory, FromArgMatches, Parser};
use ibrik_builder::Assertions;
use std::ffi::OsString;

/// Options of `java` that ibrik spells differently.
const RENAMED: &[(&str, &str)] = &[
    ("-esa", "-ea; the class library's assertions are never checked"),
    ("--enable-preview", "class files that were compiled without preview features"),
    ("-Xmx", "--heap SIZE"),
    ("-Xss", "--stack SIZE"),
];

pub fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command> {
    parse_in(Project::find().as_ref(), words.into_iter())
}

fn parse_in(
    project: Option<&Project>,
    mut words: impl Iterator<Item = OsString>,
) -> Result<Command> {
    let start: Vec<OsString> = words.by_ref().take(2).collect();
    let name = start.get(1).map(|name| name.to_string_lossy().into_owned()).unwrap_or_default();
    let mut definition = Command::command();
    let Some(command) = definition.find_subcommand_mut(&name) else {
        return Ok(Command::try_parse_from(start.into_iter().chain(words))?);
    };
    let (mut words, mut respelled) = (Words::new(words), Vec::new());
    respell_options(command, project.is_some(), &mut words, &mut respelled)?;
    respelled.extend(words);
    if let Some(project) = project {
        *command = project::defaults::apply(project, command.clone(), &mut respelled)?;
    }
    let matches = definition.try_get_matches_from(start.into_iter().chain(respelled))?;
    Ok(Command::from_arg_matches(&matches)?)
}

/// Moves the words up to the program from `words` to `respelled`.
fn respell_options(
    command: &clap::Command,
    is_in_project: bool,
    words: &mut Words<impl Iterator<Item = OsString>>,
    respelled: &mut Vec<OsString>,
) -> Result<()> {
    let has_arguments = passes_arguments(command);
    while let Some(word) = words.next_expanded()? {
        let word = match &*word.to_string_lossy() {
            // As for `cargo run`, what follows is for the project's own program.
            "--" if has_arguments && is_in_project && !respelled.iter().any(names_classes) => {
                respelled.extend(["--".into(), "".into()]);
                return Ok(());
            }
            "--" => break,
            "-cp" | "-classpath" => "--class-path".into(),
            text if Assertions::is_switch(text) => format!("--assertion-switch={text}").into(),
            "-jar" => "--jar".into(),
            text if text.starts_with('-') => refuse_unsupported(text).map(|()| word.clone())?,
            _ if has_arguments => {
                respelled.extend(["--".into(), word]);
                return Ok(());
            }
            _ => word.clone(),
        };
        let has_value = takes_value(command, &word.to_string_lossy());
        let value = if has_value { words.next_expanded()? } else { None };
        respelled.extend([word].into_iter().chain(value));
    }
    respelled.push("--".into());
    Ok(())
}

/// Whether `command` has words that it hands to the program.
pub fn passes_arguments(command: &clap::Command) -> bool {
    command.get_positionals().any(|it| it.get_id() == "arguments" && !it.is_hide_set())
}

fn names_classes(word: &OsString) -> bool {
    word == "--jar" || word.as_encoded_bytes().starts_with(b"--class-path")
}

fn takes_value(command: &clap::Command, word: &str) -> bool {
    command.get_arguments().filter(|option| option.get_action().takes_values()).any(|option| {
        option.get_long().is_some_and(|long| word == format!("--{long}"))
            || option.get_short().is_some_and(|short| word == format!("-{short}"))
    })
}

fn refuse_unsupported(word: &str) -> Result<()> {
    if let Some((_, ours)) = RENAMED.iter().find(|(prefix, _)| word.starts_with(prefix)) {
        bail!("ibrik has no option {word}\n  help: use {ours}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Options;
    use ibrik_builder::firmware::LaunchOptions;
    use ibrik_image::launch::LaunchFlags;

    fn run(line: &str) -> (Options, LaunchOptions) {
        let words = ["ibrik", "run"].into_iter().chain(line.split(' ')).map(OsString::from);
        let Command::Run(run) = parse_in(None, words).unwrap() else { panic!("{line}") };
        let options = run.options;
        let launch = options.launch.over(LaunchOptions::default());
        (options, launch)
    }

    #[test]
    fn all_that_follows_the_program_is_the_programs() {
        for program in
            ["-cp a Main", "-classpath a Main", "--class-path=a Main", "-jar a.jar", "A.java"]
        {
            let (options, launch) = run(&format!("--count {program} -- --board x  -cp -ea --help"));
            assert_eq!(launch.arguments, ["--", "--board", "x", "", "-cp", "-ea", "--help"]);
            assert!(options.emulation.count && options.program.board.is_none());
        }
    }

    #[test]
    fn the_last_of_a_repeated_option_wins() {
        let (options, launch) = run(
            "--board a --heap 1M --trace init -cp a --count --board=b --heap 2M --trace ic,gc -cp b --count M",
        );
        assert_eq!(options.program.board.unwrap(), "b");
        assert_eq!(options.program.class_path.unwrap(), "b");
        assert_eq!(launch.heap_bytes, 2 << 20);
        assert_eq!(launch.flags, LaunchFlags::TRACE_IC | LaunchFlags::TRACE_GC);
    }

    #[test]
    fn properties_and_qemu_arguments_add_up() {
        let (options, launch) = run("-Da=b=c -Dd --qemu-arg -cp --qemu-arg int Main");
        assert_eq!(launch.properties, ["a=b=c", "d="]);
        assert_eq!(options.emulation.qemu_arguments, ["-cp", "int"]);
    }
}
