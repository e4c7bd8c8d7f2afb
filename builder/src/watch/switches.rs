//! Names the tables of a `switch` on an enum after their contents.
//!
//! A compiler puts them in a class of their own, whose initializer numbers the cases. That never runs
//! again, so an edited switch needs another class, while running frames go on with the old one.

use super::{Classes, listing, texts};
use ibrik_classfile::{ClassFile, ClassFlags};

/// How `javac` and `kotlinc` start the names of the tables.
const PREFIXES: [&str; 2] = ["$SwitchMap$", "$EnumSwitchMapping$"];

/// Between the name of the outer class and a hash.
const INFIX: &str = "$$Switches$";

pub fn is_renamed(class: &str) -> bool {
    class.contains(INFIX)
}

pub fn rename_tables(classes: Classes) -> Classes {
    let renamed = |(name, bytes): (&String, &Vec<u8>)| Some((name.clone(), lasting_name(bytes)?));
    let names = Vec::from_iter(classes.iter().filter_map(renamed));
    let change = |text: &str| {
        names.iter().find_map(|(old, new)| match text.strip_prefix('(') {
            None => (text == old).then(|| new.clone()),
            // Before Java 11, the class also told apart the constructors that stand for private ones.
            Some(_) => Some(text.replace(&format!("L{old};"), &format!("L{new};")))
                .filter(|changed| changed != text),
        })
    };
    let rename = |(name, bytes): (String, Vec<u8>)| {
        (change(&name).unwrap_or(name), texts::rewrite(&bytes, change).unwrap_or(bytes))
    };
    classes.into_iter().map(rename).collect()
}

/// `None` unless the file holds such tables and nothing else.
fn lasting_name(bytes: &[u8]) -> Option<String> {
    let file = ClassFile::parse(bytes).ok()?;
    let is_table = |name: &str| PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    let holds_tables = file.flags.contains(ClassFlags::SYNTHETIC)
        && !file.fields.is_empty()
        && file.fields.iter().all(|field| is_table(&field.name));
    let initializer = file.initializer().filter(|_| holds_tables)?;
    let contents = listing::of(initializer).concat().replace(&*file.name, "");
    let (outer, _) = file.name.rsplit_once('$')?;
    Some(format!("{outer}{INFIX}{:08x}", crc32fast::hash(contents.as_bytes())))
}
