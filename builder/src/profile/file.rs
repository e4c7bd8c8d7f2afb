//! A [`Recording`] as text. `docs/profiles.md` gives the format, which is never to change: a later
//! version gets a new number, and this one must still be read.

use super::{Context, Method, Recording};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

const MAGIC: &str = "ibrik-profile";
const VERSION: u32 = 1;
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it is not a profile")]
    NotProfile,
    #[error("it has version {0} of the format, and this ibrik reads only version {VERSION}")]
    Version(u32),
    #[error("it is damaged: its end is missing")]
    Truncated,
    #[error("it is damaged: its checksum is wrong")]
    Checksum,
    #[error("it is damaged at line {0}")]
    Line(usize),
}

/// Of the lines without their ends, which version control may change.
fn checksum<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    lines.into_iter().for_each(|line| hasher.update(line.as_bytes()));
    format!("{:08x}", hasher.finalize())
}

impl Display for Recording {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = vec![format!("{MAGIC} {VERSION}")];
        for (index, Method { name, fingerprint, is_platform }) in self.methods.iter().enumerate() {
            let owner = if *is_platform { "platform" } else { "application" };
            let name = utf8_percent_encode(name, ESCAPED);
            lines.push(format!("method {index} {owner} {fingerprint:08x} {name}"));
        }
        for (index, name) in self.classes.iter().enumerate() {
            lines.push(format!("class {index} {}", utf8_percent_encode(name, ESCAPED)));
        }
        for (index, context) in self.contexts.iter().enumerate() {
            let caller = context.caller.map_or(String::new(), |(id, pc)| format!(" {id} {pc}"));
            lines.push(format!("context {index} {} {}{caller}", context.method, context.calls));
            let edges = context.edges.iter();
            lines.extend(edges.map(|(from, to, count)| format!("edge {from} {to} {count}")));
            lines.extend(context.classes.iter().map(|(pc, class, count)| match class {
                Some(class) => format!("type {pc} {class} {count}"),
                None => format!("type {pc} - {count}"),
            }));
            let calls = context.shared_calls.iter();
            lines.extend(calls.map(|(pc, method, count)| format!("call {pc} {method} {count}")));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        writeln!(f, "end {}", checksum(lines.iter().map(String::as_str)))
    }
}

impl Recording {
    pub fn parse(bytes: &[u8]) -> Result<Recording, FormatError> {
        let text = String::from_utf8_lossy(bytes);
        let mut lines: Vec<&str> = text.trim_end().lines().collect();
        let version = lines.first().and_then(|line| line.strip_prefix(MAGIC)?.strip_prefix(' '));
        match version.and_then(number).ok_or(FormatError::NotProfile)? {
            VERSION => {}
            other => return Err(FormatError::Version(other)),
        }
        let sum = lines.pop().and_then(|last| last.strip_prefix("end "));
        if sum.ok_or(FormatError::Truncated)? != checksum(lines.iter().copied()) {
            return Err(FormatError::Checksum);
        }
        let mut recording = Recording::default();
        for (line, number) in lines.into_iter().zip(1..).skip(1) {
            recording.add(&line.split(' ').collect::<Vec<_>>()).ok_or(FormatError::Line(number))?;
        }
        Ok(recording)
    }

    fn add(&mut self, words: &[&str]) -> Option<()> {
        let Recording { methods, classes, contexts } = self;
        let index = |word, length| number(word).filter(|&index: &usize| index < length);
        let is_next = |word, length| number(word) == Some(length);
        let decode = |name| Some(percent_decode_str(name).decode_utf8().ok()?.into_owned());
        match *words {
            ["method", id, owner @ ("platform" | "application"), fingerprint, name]
                if is_next(id, methods.len()) =>
            {
                methods.push(Method {
                    name: decode(name)?,
                    fingerprint: u32::from_str_radix(fingerprint, 16).ok()?,
                    is_platform: owner == "platform",
                });
            }
            ["class", id, name] if is_next(id, classes.len()) => classes.push(decode(name)?),
            ["context", id, method, calls, ref caller @ ..] if is_next(id, contexts.len()) => {
                let caller = match *caller {
                    [] => None,
                    [caller, pc] => Some((index(caller, contexts.len())?, number(pc)?)),
                    _ => return None,
                };
                let (method, calls) = (index(method, methods.len())?, number(calls)?);
                contexts.push(Context { method, caller, calls, ..Context::default() });
            }
            [kind, pc, subject, count] => {
                let (context, pc, count) = (contexts.last_mut()?, number(pc)?, number(count)?);
                match (kind, subject) {
                    ("edge", to) => context.edges.push((pc, number(to)?, count)),
                    ("type", "-") => context.classes.push((pc, None, count)),
                    ("type", class) => {
                        context.classes.push((pc, Some(index(class, classes.len())?), count));
                    }
                    ("call", method) => {
                        context.shared_calls.push((pc, index(method, methods.len())?, count));
                    }
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }
}

fn number<T: FromStr>(word: &str) -> Option<T> {
    word.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../../tests/profiles/version-1.profile");

    fn sealed(body: &str) -> String {
        let text = format!("{MAGIC} 1\n{body}\n");
        format!("{text}end {}\n", checksum(text.lines()))
    }

    #[test]
    fn version_1_is_read_and_written_as_it_always_was() {
        let recording = Recording::parse(SAMPLE.as_bytes()).unwrap();
        assert_eq!(recording.to_string(), SAMPLE);
        assert_eq!(Recording::parse(SAMPLE.replace('\n', "\r\n").as_bytes()), Ok(recording));
    }

    #[test]
    fn any_name_survives() {
        let classes = vec!["a b\n%41\u{e9}\u{1f600}\r".into()];
        let recording = Recording { classes, ..Recording::default() };
        assert_eq!(Recording::parse(recording.to_string().as_bytes()), Ok(recording));
    }

    #[test]
    fn all_damage_is_noticed() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut bytes, at) = (SAMPLE.as_bytes().to_vec(), random.usize(..SAMPLE.len() - 1));
            assert!(Recording::parse(&bytes[..at]).is_err());
            bytes[at] ^= 1 << random.u32(..8);
            assert!(Recording::parse(&bytes).is_err());
        }
        assert_eq!(Recording::parse(b"ibrik-profile 2\n"), Err(FormatError::Version(2)));
    }

    #[test]
    fn indices_are_checked_even_under_a_good_checksum() {
        let start = "method 0 platform 0 A.a()V\ncontext 0 0 1";
        assert!(Recording::parse(sealed(start).as_bytes()).is_ok());
        for line in ["context 1 0 1 1 0", "context 1 1 1", "type 0 0 1", "call 0 1 1", "class 1 A"]
        {
            let text = sealed(&format!("{start}\n{line}"));
            assert_eq!(Recording::parse(text.as_bytes()), Err(FormatError::Line(4)), "{line}");
        }
    }
}
