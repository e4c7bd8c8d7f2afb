//! Argument files: before the program, `@FILE` stands for the words in that file, as for `java`.
//!
//! Blanks separate words, and `#` starts a comment. Quotes of either kind hold blanks, and inside
//! them a backslash escapes or continues the line. A file cannot name another.

use anyhow::{Result, anyhow, ensure};
use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::iter::Peekable;
use std::str::Chars;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// The words of a command line. As an iterator, it gives the rest of them as they are.
pub struct Words<I> {
    from_file: VecDeque<String>,
    given: I,
}

impl<I: Iterator<Item = OsString>> Words<I> {
    pub fn new(given: I) -> Self {
        Words { from_file: VecDeque::new(), given }
    }

    /// The next word, which may be the first in a file.
    pub fn next_expanded(&mut self) -> Result<Option<OsString>> {
        while self.from_file.is_empty() {
            let Some(word) = self.given.next() else { break };
            match word.to_str().and_then(|it| it.strip_prefix('@')) {
                None | Some("") => return Ok(Some(word)),
                Some(escaped) if escaped.starts_with('@') => return Ok(Some(escaped.into())),
                Some(path) => self.from_file = split(&read(path)?),
            }
        }
        Ok(self.from_file.pop_front().map(Into::into))
    }
}

impl<I: Iterator<Item = OsString>> Iterator for Words<I> {
    type Item = OsString;

    fn next(&mut self) -> Option<OsString> {
        self.from_file.pop_front().map(Into::into).or_else(|| self.given.next())
    }
}

fn read(path: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|cause| {
        anyhow!(
            "cannot read the argument file {path}: {cause}\n  \
             help: check the path, or write @@ for a word that starts with @"
        )
    })?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the argument file {path} is larger than {} MiB\n  help: check the path",
        MAX_FILE_BYTES >> 20
    );
    let text = String::from_utf8(bytes).ok().filter(|it| !it.contains('\0')).ok_or_else(|| {
        anyhow!("the argument file {path} is not UTF-8 text\n  help: save it as UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn split(text: &str) -> VecDeque<String> {
    let (mut words, mut word, mut rest) =
        (VecDeque::new(), None::<String>, text.chars().peekable());
    while let Some(character) = rest.next() {
        match character {
            '#' => while rest.next_if(|&it| !ends_line(it)).is_some() {},
            '"' | '\'' => quoted(character, &mut rest, word.get_or_insert_default()),
            _ if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

/// Adds to `word` what precedes the closing quote, or the end of the line.
fn quoted(quote: char, rest: &mut Peekable<Chars>, word: &mut String) {
    while let Some(character) = rest.next_if(|&it| !ends_line(it)).filter(|&it| it != quote) {
        if character != '\\' {
            word.push(character);
            continue;
        }
        match rest.next() {
            Some('\n' | '\r') => while rest.next_if(char::is_ascii_whitespace).is_some() {},
            Some('n') => word.push('\n'),
            Some('r') => word.push('\r'),
            Some('t') => word.push('\t'),
            Some('f') => word.push('\x0c'),
            other => word.extend(other),
        }
    }
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn words_are_split_as_java_splits_them() {
        assert_eq!(split("-cp\ta\\b\r\n# -ea\r\n Main # it's\n@x"), ["-cp", "a\\b", "Main", "@x"]);
        assert_eq!(split(r##"a" b "c '"#' "" "\t\\\q\"""##), ["a b c", "\"#", "", "\t\\q\""]);
        assert_eq!(split("\"a:\\\r\n   b\" \"open\nnext"), ["a:b", "open", "next"]);
    }
}
