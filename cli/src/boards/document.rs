//! Reading TOML so that every refusal has a line, and no key goes unread.

use anyhow::{Error, Result, anyhow};
use std::fmt::Display;
use std::ops::RangeInclusive;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// A key and its value. The root has an empty key.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    document: Document<'a>,
    pub key: &'a str,
    offset: usize,
    value: &'a DeValue<'a>,
}

/// A table whose keys are all known.
pub struct Table<'a> {
    pub item: Item<'a>,
    entries: Vec<Item<'a>>,
}

impl<'a> Document<'a> {
    pub fn parse(self) -> Result<DeValue<'a>> {
        let table = DeTable::parse(self.text).map_err(|cause| {
            let help =
                "write each `key = value` once, with text in double quotes, as in ram = \"64M\"";
            self.error(cause.span().unwrap_or_default().start, cause.message().trim_end(), help)
        })?;
        Ok(DeValue::Table(table.into_inner()))
    }

    pub fn root(self, value: &'a DeValue<'a>) -> Item<'a> {
        Item { document: self, key: "", offset: 0, value }
    }

    fn error(self, offset: usize, problem: impl Display, help: impl Display) -> Error {
        self.place(offset, format_args!("{problem}\n  help: {help}"))
    }

    fn place(self, offset: usize, message: impl Display) -> Error {
        let line = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
        anyhow!("{}:{line}: {message}", self.name)
    }
}

impl<'a> Item<'a> {
    pub fn error(self, problem: impl Display, help: impl Display) -> Error {
        self.document.error(self.offset, problem, help)
    }

    /// Gives the line to an error that has its own help.
    pub fn blame(self, cause: Error) -> Error {
        self.document.place(self.offset, cause)
    }

    fn is_not(self, what: &str, help: impl Display) -> Error {
        self.error(format_args!("`{}` must be {what}", self.key), help)
    }

    /// The entries of a table whose keys are the user's names, in the order of those.
    pub fn entries(self) -> Result<Vec<Item<'a>>> {
        let DeValue::Table(table) = self.value else {
            return Err(self.is_not("a table", "put its name in brackets, and its keys below"));
        };
        let entries = table.iter().map(|(key, value)| {
            let (offset, value) = (key.span().start, value.get_ref());
            Item { key: key.get_ref(), offset, value, ..self }
        });
        let mut entries = Vec::from_iter(entries);
        entries.sort_by_key(|it| it.key);
        Ok(entries)
    }

    pub fn table(self, keys: &[&str]) -> Result<Table<'a>> {
        let entries = self.entries()?;
        let Some(unknown) = entries.iter().find(|it| !keys.contains(&it.key)) else {
            return Ok(Table { item: self, entries });
        };
        let problem = format!("{} has no key `{}`", self.title(), unknown.key);
        Err(unknown.error(problem, choices(unknown.key, "keys", keys)))
    }

    fn title(self) -> String {
        if self.key.is_empty() { "a board file".into() } else { format!("`{}`", self.key) }
    }

    pub fn list(self) -> Result<Vec<Item<'a>>> {
        let DeValue::Array(items) = self.value else {
            return Err(self.is_not("a list", "put its items in brackets, with commas between"));
        };
        let items = items.iter();
        Ok(items.map(|it| Item { offset: it.span().start, value: it.get_ref(), ..self }).collect())
    }

    pub fn text(self) -> Result<&'static str> {
        match self.value {
            DeValue::String(text) if !text.contains(char::is_control) => {
                Ok(text.to_string().leak())
            }
            _ => Err(self.is_not("one line of text", "put it in double quotes")),
        }
    }

    pub fn number<T>(self, range: RangeInclusive<T>) -> Result<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let help = format!("give one from {} to {}, without quotes", range.start(), range.end());
        let number = self.integer().ok_or_else(|| self.is_not("a whole number", &help))?;
        let wrong = || self.error(format_args!("`{}` cannot be {number}", self.key), &help);
        T::try_from(number).ok().filter(|it| range.contains(it)).ok_or_else(wrong)
    }

    /// A number of bytes, or text such as `"64M"`.
    pub fn size(self) -> Result<u32> {
        let DeValue::String(text) = self.value else { return self.number(1..=u32::MAX) };
        crate::options::size(text)
            .map_err(|help| self.error(format_args!("`{}` cannot be `{text}`", self.key), help))
    }

    fn integer(self) -> Option<i64> {
        let DeValue::Integer(number) = self.value else { return None };
        i64::from_str_radix(number.as_str(), number.radix()).ok()
    }

    /// The same TOML in one fixed layout. Its values are those that the methods above accept.
    pub fn canonical(self) -> Result<String> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let entry = |it: Item| Ok(format!("{}={}", quoted(it.key), it.canonical()?));
        Ok(match self.value {
            DeValue::Table(_) => {
                let entries = self.entries()?.into_iter().map(entry).collect::<Result<Vec<_>>>()?;
                match self.key {
                    "" => entries.join("\n"),
                    _ => format!("{{{}}}", entries.join(",")),
                }
            }
            DeValue::Array(_) => {
                let items = self.list()?.into_iter().map(Item::canonical);
                format!("[{}]", items.collect::<Result<Vec<_>>>()?.join(","))
            }
            DeValue::String(text) => quoted(text),
            _ => self.number(0..=i64::MAX)?.to_string(),
        })
    }
}

impl<'a> Table<'a> {
    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.entries.iter().find(|it| it.key == key).copied()
    }

    pub fn require(&self, key: &str, example: &str) -> Result<Item<'a>> {
        self.get(key).ok_or_else(|| {
            let problem = format!("{} needs the key `{key}`", self.item.title());
            self.item.error(problem, format_args!("add a line such as {key} = {example}"))
        })
    }

    /// The table under `key`, which is empty if there is none.
    pub fn table(&self, key: &str, keys: &[&str]) -> Result<Table<'a>> {
        self.get(key).map_or(Ok(Table { item: self.item, entries: vec![] }), |it| it.table(keys))
    }

    pub fn entries(&self, key: &str) -> Result<Vec<Item<'a>>> {
        self.get(key).map_or(Ok(vec![]), Item::entries)
    }
}

/// The help for a `word` that is none of `known`.
pub fn choices(word: &str, plural: &str, known: &[&str]) -> String {
    let word = word.to_lowercase();
    let distance = |known: &&&str| strsim::damerau_levenshtein(known, &word);
    let is_close = |it: &&&str| {
        distance(it) <= 2.min(word.len() / 2) || word.starts_with(**it) || it.starts_with(&word)
    };
    let guess = known.iter().filter(is_close).min_by_key(distance);
    let guess = guess.map(|it| format!("did you mean `{it}`? ")).unwrap_or_default();
    format!("{guess}the {plural} are {}", known.join(", "))
}
