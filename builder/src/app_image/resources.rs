//! Which files of the class path an app takes along.
//!
//! A jar goes whole. A folder is often the current one, with whatever lies about in it, and the
//! line to the board is slow. So its data goes only if some class of the app looks resources up.

use super::File;
use crate::BuildError;
use crate::classpath::ClassPath;

const SERVICES: &str = "META-INF/services/";
const NOT_DATA: [&str; 5] = [".class", ".java", ".jar", ".elf", ".app"];
const MAX_UNNAMED_FILE_BYTES: u64 = 1 << 20;

/// Parts of the names of the methods that look a resource up.
const LOOK_UPS: [&[u8]; 3] = [b"getResource", b"getBundle", b"\0\x09resources"];

pub fn are_looked_up_by(class_file: &[u8]) -> bool {
    LOOK_UPS.iter().any(|&name| class_file.windows(name.len()).any(|it| it == name))
}

/// The last of `patterns` that matches a file decides: one that starts with `!` leaves it out.
pub fn choose(
    class_path: &ClassPath,
    patterns: &[String],
    looks_up: bool,
) -> Result<Vec<File>, BuildError> {
    let mut unused = Vec::from_iter(patterns.iter().filter(|it| !it.starts_with('!')));
    let mut chosen = Vec::new();
    for (entry, entry_name) in class_path.entry_names().iter().enumerate() {
        for name in class_path.resource_names(entry)? {
            unused.retain(|pattern| !matches(pattern, &name));
            let is_usual = || match entry_name.ends_with('/') {
                false => true,
                true if looks_up => {
                    is_data(&name)
                        && class_path.resource_bytes(entry, &name) <= MAX_UNNAMED_FILE_BYTES
                }
                true => name.starts_with(SERVICES),
            };
            let decisive = patterns.iter().rfind(|it| matches(it.trim_start_matches('!'), &name));
            if decisive.map_or_else(is_usual, |pattern| !pattern.starts_with('!'))
                && !name.ends_with('/')
                && !name.ends_with(".class")
                && let Some(found) = class_path.read_resource(entry, &name)?
            {
                chosen.push((name, found.bytes));
            }
        }
    }
    match unused.first() {
        None => Ok(chosen),
        Some(pattern) => Err(BuildError::Include(format!(
            "--resources {pattern} matches no file on the class path\n  \
             help: write a name as ClassLoader.getResource takes it, such as data/*.txt"
        ))),
    }
}

fn is_data(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or_default();
    !file.starts_with('.') && !NOT_DATA.iter().any(|ending| name.ends_with(ending))
}

/// `*` is any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name || pattern == "all";
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_star_is_any_text() {
        for pattern in ["all", "*", "data/a.txt", "data/*", "*.txt", "d*/*.t*t", "data/a.txt*"] {
            assert!(matches(pattern, "data/a.txt"), "{pattern}");
        }
        for pattern in ["data", "*.csv", "a*", "data/a.*.txt", "*x*d*"] {
            assert!(!matches(pattern, "data/a.txt"), "{pattern}");
        }
    }
}
