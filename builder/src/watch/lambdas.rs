//! Keeps each lambda's body under the name that the running program knows it by.
//!
//! `javac` numbers the bodies of a class, so one more lambda gives the later ones each other's names.
//! The objects that the program has made of them would then run the wrong code.

use super::listing;
use ibrik_classfile::{ClassFile, Method, MethodFlags, Name};
use std::collections::{BTreeMap, BTreeSet};

/// `lambda$main$` for `lambda$main$3`.
pub fn stem(name: &str) -> Option<&str> {
    let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
    (stem != name && stem.starts_with("lambda$") && stem.ends_with('$')).then_some(stem)
}

/// A serializable lambda is found by its name, which `javac` makes to last.
pub fn bodies(file: &ClassFile) -> Vec<&Method> {
    let literals = (0..file.pool.constants.len() as u16).filter_map(|it| file.pool.string(it));
    let is_body = |method: &&Method| {
        method.flags.contains(MethodFlags::SYNTHETIC)
            && stem(&method.name).is_some()
            && !literals.clone().any(|it| it.as_str() == Some(&method.name))
    };
    file.methods.iter().filter(is_body).collect()
}

/// The name for each body of `new`. A body that continues none of `old` gets one that is not `taken`.
pub fn names(old: &ClassFile, new: &ClassFile, taken: &BTreeSet<Name>) -> BTreeMap<Name, Name> {
    let are_alike = |one: &Method, other: &Method| {
        let shape = |it: &Method| (it.flags, it.descriptor.clone());
        stem(&one.name) == stem(&other.name) && shape(one) == shape(other)
    };
    let (mut old, mut new, mut names) = (bodies(old), bodies(new), BTreeMap::new());
    new.retain(|body| {
        let is_same = |it: &&Method| are_alike(it, body) && listing::of(it) == listing::of(body);
        let Some(same) = old.iter().position(is_same) else { return true };
        names.insert(body.name.clone(), old.remove(same).name.clone());
        false
    });

    // If a method has as many of one shape left as before, they have been edited.
    for body in &new {
        let [old, new] =
            [&old, &new].map(|all| Vec::from_iter(all.iter().filter(|it| are_alike(it, body))));
        let rank = new.iter().position(|it| it.name == body.name);
        let edited = rank.filter(|_| old.len() == new.len()).map(|rank| old[rank].name.clone());
        let name = edited.unwrap_or_else(|| {
            let stem = stem(&body.name).unwrap_or_default();
            let mut numbered = (0_u32..).map(|number| Name::from(format!("{stem}{number}")));
            let is_free =
                |name: &Name| !taken.contains(name) && !names.values().any(|it| it == name);
            numbered.find(is_free).expect("a class has few methods")
        });
        names.insert(body.name.clone(), name);
    }
    names
}
