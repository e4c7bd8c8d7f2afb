//! `ibrik.toml`. Its keys are the long options of the commands, read from their definitions, so a
//! new option needs nothing here.
//!
//! The whole file is checked whichever command reads it, and each value by its option's own parser.
//! A setting then becomes words in front of the command line, where the last of an option wins.

use crate::options::Command;
use crate::source;
use anyhow::{Result, anyhow};
use clap::{Arg, ArgAction, CommandFactory};
use std::any::TypeId;
use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const FILE: &str = "ibrik.toml";

/// The keys that are not options, which only the top of the file may have.
const OWN_KEYS: [&str; 3] = ["main", "arguments", "class-path"];
const PROPERTIES: &str = "properties";

/// Options that say what the program is, and those that give consent, which no file may do.
const NOT_KEYS: [&str; 5] = ["assertion-switch", "class-path", "jar", "fix", "yes"];

#[derive(Debug, Default)]
pub struct Settings {
    pub main: Option<String>,
    pub arguments: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// Those of the top of the file come first.
    pub options: Vec<Setting>,
}

/// One option for one command.
#[derive(Debug)]
pub struct Setting {
    pub command: String,
    /// Whether it stands at the top of the file, and not in the command's own table.
    pub is_general: bool,
    pub id: clap::Id,
    /// Empty for a flag that is `false`.
    pub words: Vec<OsString>,
}

type Value<'a> = Spanned<DeValue<'a>>;

impl Settings {
    pub fn read(root: &Path) -> Result<Settings> {
        let path = root.join(FILE);
        if path.exists() {
            Settings::parse(root, &source::read(&path)?)
        } else {
            Ok(Settings::default())
        }
    }

    fn parse(root: &Path, text: &str) -> Result<Settings> {
        let (file, definition) = (File { root, text }, Command::command());
        let table = DeTable::parse(text).map_err(|cause| {
            let help = "write `key = value`, with text in double quotes, as in heap = \"64K\"";
            file.error(cause.span().unwrap_or_default(), cause.message().trim_end(), help)
        })?;
        let commands: Vec<&clap::Command> = definition.get_subcommands().collect();
        let mut settings = Settings::default();
        for (key, value) in table.get_ref() {
            let command = definition.find_subcommand(&**key.get_ref());
            match (&**key.get_ref(), command, value.get_ref()) {
                ("main", ..) => settings.main = Some(file.scalar(value)?),
                ("arguments", ..) => settings.arguments = file.list(value)?,
                ("class-path", ..) => settings.class_path = file.class_path(value)?,
                (_, Some(command), DeValue::Table(table)) => {
                    for (key, value) in table {
                        settings.options.extend(file.setting(
                            &[command],
                            key.get_ref(),
                            key.span(),
                            value,
                        )?);
                    }
                }
                (name, ..) => {
                    settings.options.extend(file.setting(&commands, name, key.span(), value)?)
                }
            }
        }
        settings.options.sort_by_key(|setting| !setting.is_general);
        Ok(settings)
    }
}

struct File<'a> {
    root: &'a Path,
    text: &'a str,
}

impl File<'_> {
    /// What a key means to each of `commands` that has it.
    fn setting(
        &self,
        commands: &[&clap::Command],
        key: &str,
        at: Range<usize>,
        value: &Value,
    ) -> Result<Vec<Setting>> {
        let mut settings = Vec::new();
        for command in commands {
            if let Some(option) = command.get_arguments().find(|it| key_of(it) == Some(key)) {
                settings.push(Setting {
                    command: command.get_name().into(),
                    is_general: commands.len() > 1,
                    id: option.get_id().clone(),
                    words: self.words(option, key, value)?,
                });
            }
        }
        if settings.is_empty() { Err(self.unknown_key(commands, key, at)) } else { Ok(settings) }
    }

    fn words(&self, option: &Arg, key: &str, value: &Value) -> Result<Vec<OsString>> {
        if !option.get_action().takes_values() {
            let wrong =
                || self.error(value.span(), format!("`{key}` is on or off"), "write true or false");
            let is_on = value.get_ref().as_bool().ok_or_else(wrong)?;
            return Ok(is_on.then(|| format!("--{key}").into()).into_iter().collect());
        }
        let (prefix, mut values) = match key {
            PROPERTIES => ("-D".into(), self.properties("", value)?),
            _ => (format!("--{key}="), self.list(value)?),
        };
        if !matches!(option.get_action(), ArgAction::Append) && values.len() > 1 {
            values = vec![values.join(",")];
        }
        let is_path = option.get_value_parser().type_id() == TypeId::of::<PathBuf>();
        let word = |mut text: String| {
            if key == "board" {
                let place = |name: &str| match crate::boards::is_path(self.root, name) {
                    true => self.root.join(name).to_string_lossy().into_owned(),
                    false => name.into(),
                };
                text = Vec::from_iter(text.split(',').map(|it| place(it.trim()))).join(",");
            }
            if key == "board" && text != "all" && !text.contains(crate::harness::DESKTOP) {
                let unknown = text.split(',').find_map(|it| crate::boards::find(it.trim()).err());
                unknown.map_or(Ok(()), |cause| {
                    Err(anyhow!("{}: {cause}", self.place(&value.span())))
                })?;
            }
            if let Some(help) = refusal(option, &text) {
                return Err(self.error(value.span(), format!("`{key}` cannot be `{text}`"), help));
            }
            let mut word = OsString::from(&prefix);
            word.push(if is_path { self.root.join(&text) } else { PathBuf::from(&text) });
            Ok(word)
        };
        values.into_iter().map(word).collect()
    }

    /// TOML reads `a.b = 1` as a table in a table, and Java as one name.
    fn properties(&self, name: &str, value: &Value) -> Result<Vec<String>> {
        let DeValue::Table(table) = value.get_ref() else {
            let help = "write a line `[properties]`, and `name = \"value\"` below it";
            let wrong = || self.error(value.span(), "`properties` is a table", help);
            return Ok(vec![format!(
                "{}={}",
                name.strip_prefix('.').ok_or_else(wrong)?,
                self.scalar(value)?
            )]);
        };
        let each = table
            .iter()
            .map(|(key, value)| self.properties(&format!("{name}.{}", key.get_ref()), value));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    fn class_path(&self, value: &Value) -> Result<Vec<PathBuf>> {
        let lists = self.list(value)?;
        Ok(lists.iter().flat_map(env::split_paths).map(|it| self.root.join(it)).collect())
    }

    fn list(&self, value: &Value) -> Result<Vec<String>> {
        match value.get_ref() {
            DeValue::Array(items) => items.iter().map(|item| self.scalar(item)).collect(),
            _ => Ok(vec![self.scalar(value)?]),
        }
    }

    fn scalar(&self, value: &Value) -> Result<String> {
        match value.get_ref() {
            DeValue::String(text) if !text.contains('\0') => Ok(text.to_string()),
            DeValue::Integer(number) => {
                Ok(i128::from_str_radix(number.as_str(), number.radix())?.to_string())
            }
            DeValue::Float(number) => Ok(number.as_str().into()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            other => {
                let problem = format!("this {} cannot stand here", other.type_str());
                Err(self.error(
                    value.span(),
                    problem,
                    "give one value: a number, or text in quotes",
                ))
            }
        }
    }

    fn unknown_key(
        &self,
        commands: &[&clap::Command],
        key: &str,
        at: Range<usize>,
    ) -> anyhow::Error {
        let options = commands.iter().flat_map(|it| it.get_arguments()).filter_map(key_of);
        let mut known: Vec<&str> = options.collect();
        let (problem, list) = if let [command] = commands {
            (format!("[{command}] has no key `{key}`"), format!("`ibrik {command} --help`"))
        } else {
            known.extend(commands.iter().map(|it| it.get_name()).chain(OWN_KEYS));
            (format!("there is no key `{key}`"), "`ibrik run --help`".into())
        };
        let distance = |known: &&str| strsim::damerau_levenshtein(known, &key.to_lowercase());
        let is_close = |it: &&str| distance(it) <= 2.min(key.len() / 2) || key.starts_with(*it);
        let help = match known.into_iter().filter(is_close).min_by_key(distance) {
            _ if OWN_KEYS.contains(&key) => {
                "move it to the top of the file, above every table".into()
            }
            _ if NOT_KEYS.contains(&key) => format!("give --{key} on the command line"),
            Some(guess) if guess == key => format!("write `[{key}]` on a line, and its keys below"),
            Some(guess) => format!("did you mean `{guess}`?"),
            None => format!("the keys are the long options that {list} lists"),
        };
        self.error(at, problem, help)
    }

    fn error(&self, at: Range<usize>, problem: impl Display, help: impl Display) -> anyhow::Error {
        anyhow!("{}: {problem}\n  help: {help}", self.place(&at))
    }

    fn place(&self, at: &Range<usize>) -> String {
        let line = self.text.bytes().take(at.start).filter(|&byte| byte == b'\n').count() + 1;
        format!("{}:{line}", self.root.join(FILE).display())
    }
}

fn key_of(option: &Arg) -> Option<&str> {
    let properties = (option.get_id() == PROPERTIES).then_some(PROPERTIES);
    option.get_long().filter(|long| !NOT_KEYS.contains(long)).or(properties)
}

/// Why the option's own parser refuses `text`, if it does.
fn refusal(option: &Arg, text: &str) -> Option<String> {
    let alone = Arg::new("value")
        .long("value")
        .value_parser(option.get_value_parser().clone())
        .value_delimiter(option.get_value_delimiter());
    let command = clap::Command::new(FILE).no_binary_name(true).arg(alone);
    let error = command.try_get_matches_from([format!("--value={text}")]).err()?;
    let choices: Vec<_> =
        option.get_possible_values().iter().map(|it| it.get_name().to_owned()).collect();
    Some(match std::error::Error::source(&error) {
        Some(cause) => cause.to_string(),
        None if choices.is_empty() => "give it a value".into(),
        None => format!("the choices are {}", choices.join(", ")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str, command: &str) -> String {
        let settings = Settings::parse("up".as_ref(), text).unwrap().options;
        let words = settings.iter().filter(|it| it.command == command).flat_map(|it| &it.words);
        words.map(|it| it.to_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn keys_become_the_options_of_the_commands_that_have_them() {
        let text = "heap = 0x1000\ncount = true\ntrace = ['ic', 'gc']\nqemu-arg = ['-d', 'int']\n\
                    [test]\njunit-xml = 'a b.xml'\n[properties]\na.b = 1.5\n[build]\nheap = '2M'";
        let general = "--count --heap=4096 -Da.b=1.5 --qemu-arg=-d --qemu-arg=int --trace=ic,gc";
        assert_eq!(words(text, "run"), general);
        assert_eq!(words(text, "test"), format!("{general} --junit-xml=up/a b.xml"));
        assert_eq!(words(text, "build"), format!("{general} --heap=2M"));
        assert_eq!(words(text, "size"), "");
    }

    #[test]
    fn a_mistake_is_told_with_its_line_and_a_remedy() {
        for (text, problem, help) in [
            ("\nbaord = 'virt'", "2: there is no key `baord`", "did you mean `board`?"),
            ("[tset]\nlist = true", "1: there is no key `tset`", "did you mean `test`?"),
            ("[test]\njunit_xml = 'a'", "2: [test] has no key `junit_xml`", "`junit-xml`?"),
            ("[run]\nmain = 'A'", "2: [run] has no key `main`", "top of the file"),
            ("board = 'mlata'", "1: there is no board named `mlata`", "did you mean `malta`?"),
            ("\n\nheap = '1.5M'", "3: `heap` cannot be `1.5M`", "such as 512K"),
            ("dispatch = 'x'", "1: `dispatch` cannot be `x`", "caches, tables"),
            ("yes = true", "1: there is no key `yes`", "on the command line"),
            ("count = 'yes'", "1: `count` is on or off", "true or false"),
            ("properties = 'a=b'", "1: `properties` is a table", "[properties]"),
            ("# a\nheap = 64K", "2: ", "double quotes"),
        ] {
            let error = Settings::parse("".as_ref(), text).unwrap_err().to_string();
            assert!(
                error.starts_with(&format!("{FILE}:{problem}")) && error.contains(help),
                "{error}"
            );
        }
    }
}
