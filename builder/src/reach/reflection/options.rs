//! What the user says of reflection, and the classes that there are to choose from.

use crate::BuildError;
use crate::classpath::ClassPath;
use crate::jdk::{Jdk, Modules};
use ibrik_classfile::descriptor;
use std::cell::{Cell, OnceCell};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub scope: Scope,
    pub keep: Vec<Pattern>,
}

/// Which of the application's lookups keep things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    None,
    /// Those that have a constant for their class or their name.
    Named,
    #[default]
    All,
}

/// `CLASS`, `CLASS#`, `CLASS#MEMBER` or `CLASS#MEMBER()`, with wildcards in either part.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    class: String,
    member: String,
    /// Only methods and constructors, and only those that take nothing.
    pub(super) without_parameters: bool,
    text: String,
}

impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Pattern, String> {
        let (class, member) = text.split_once('#').unwrap_or((text, "*"));
        let name = member.strip_suffix("()").unwrap_or(member);
        if !descriptor::is_class_name(&class.replace('.', "/")) || class.contains(['/', ' ', '(']) {
            return Err("write a class such as com.example.Config, com.example.Outer$Inner, \
                        com.example.* or com.example.**"
                .into());
        }
        if name.contains(['(', ')', '#', '.', ' ']) {
            return Err("after `#`, write a name such as getSize, get* or <init>; \
                        `()` after it means one without parameters"
                .into());
        }
        let without_parameters = name != member;
        Ok(Pattern {
            class: class.into(),
            member: name.into(),
            without_parameters,
            text: text.into(),
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Pattern {
    /// The internal names of the classes that could match.
    pub(super) fn candidates(&self, inventory: &Inventory) -> Vec<String> {
        if !self.class.contains('*') {
            return vec![self.class.replace('.', "/")];
        }
        let all = inventory.application().iter().chain(inventory.platform());
        let wanted = self.class.replace('.', "/");
        all.filter(|name| matches(wanted.as_bytes(), name.as_bytes())).cloned().collect()
    }

    pub(super) fn has_members(&self) -> bool {
        !self.member.is_empty()
    }

    pub(super) fn has_every_member(&self) -> bool {
        self.member == "*" && !self.without_parameters
    }

    pub(super) fn matches_member(&self, name: &str) -> bool {
        matches(self.member.as_bytes(), name.as_bytes())
    }
}

/// `*` stands for anything but a slash, and `**` for anything.
fn matches(mut pattern: &[u8], text: &[u8]) -> bool {
    let plain = pattern.iter().take_while(|&&byte| byte != b'*').count();
    let Some(text) = text.strip_prefix(&pattern[..plain]) else { return false };
    pattern = &pattern[plain..];
    // The places in the text that the pattern so far can end at.
    let mut ends = vec![false; text.len() + 1];
    ends[0] = true;
    while let [first, rest @ ..] = pattern {
        let is_double = *first == b'*' && rest.first() == Some(&b'*');
        if *first == b'*' {
            for at in 0..text.len() {
                ends[at + 1] |= ends[at] && (is_double || text[at] != b'/');
            }
        } else {
            for at in (0..text.len()).rev() {
                ends[at + 1] = ends[at] && text[at] == *first;
            }
            ends[0] = false;
        }
        pattern = &rest[usize::from(is_double)..];
    }
    ends[text.len()]
}

/// The internal names of all classes, sorted. Few programs need them, so they are listed on demand.
pub struct Inventory<'a> {
    class_path: &'a ClassPath,
    jdk: &'a Jdk,
    application: OnceCell<Vec<String>>,
    platform: OnceCell<Vec<String>>,
    failure: Cell<Option<BuildError>>,
}

impl<'a> Inventory<'a> {
    pub fn new(class_path: &'a ClassPath, jdk: &'a Jdk) -> Self {
        let (application, platform, failure) = Default::default();
        Inventory { class_path, jdk, application, platform, failure }
    }

    pub(super) fn application(&self) -> &[String] {
        self.application.get_or_init(|| {
            let names = self.or_nothing(self.class_path.class_names().map_err(Into::into));
            let is_class = |name: &String| {
                descriptor::is_class_name(name)
                    && !name.ends_with("module-info")
                    && !name.starts_with("META-INF/")
            };
            names.into_iter().filter(is_class).collect()
        })
    }

    pub(super) fn platform(&self) -> &[String] {
        self.platform.get_or_init(|| {
            let names = |it: Modules| it.class_names().into_iter().map(String::from).collect();
            self.or_nothing(Modules::open(self.jdk).map(names).map_err(Into::into))
        })
    }

    fn or_nothing<T: Default>(&self, result: Result<T, BuildError>) -> T {
        result.unwrap_or_else(|failure| {
            self.failure.set(Some(failure));
            T::default()
        })
    }

    /// Fails if a list could not be made.
    pub fn check(&self) -> Result<(), BuildError> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stays_in_its_package() {
        for (pattern, name, expected) in [
            ("a/B", "a/B", true),
            ("a/B", "a/Bc", false),
            ("a/*", "a/B$C", true),
            ("a/*", "a/b/C", false),
            ("a/**", "a/b/C", true),
            ("**/*Test", "a/b/CTest", true),
            ("**/*Test", "a/b/CTests", false),
            ("a/*/C", "a/b/c/C", false),
            ("", "a", false),
        ] {
            assert_eq!(matches(pattern.as_bytes(), name.as_bytes()), expected, "{pattern} {name}");
        }
    }

    #[test]
    fn a_pattern_has_a_class_and_perhaps_members() {
        let parse = |text: &str| text.parse::<Pattern>();
        assert!(parse("a.B").unwrap().has_every_member());
        assert!(!parse("a.B#").unwrap().has_members());
        let constructor = parse("a.B#<init>()").unwrap();
        assert!(constructor.without_parameters && constructor.matches_member("<init>"));
        for wrong in ["", "#run", "a..B", "a/B", "a.B#run(int)", "a.B#c#d", "a.B.run()"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
