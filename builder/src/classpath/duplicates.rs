//! Classes that several entries hold. The first wins, as for `java`, but the build says so.
//!
//! Only what can matter is told: a class that the program loads, whose hidden copy differs.

use super::ClassPath;
use ibrik_classfile::descriptor;
use std::collections::BTreeMap;

/// How many pairs of entries the warning lists.
const MAX_PAIRS: usize = 5;

impl ClassPath {
    /// One warning for all the duplicates among the classes with these internal names.
    pub fn duplicates_warning<'a>(&self, classes: impl Iterator<Item = &'a str>) -> Option<String> {
        let mut hidden = BTreeMap::<(usize, usize), Vec<&str>>::new();
        for class in classes.filter(|it| self.entries.len() > 1 && self.generated(it).is_none()) {
            let file = format!("{class}.class");
            // A copy that is never used may as well be unreadable.
            let mut copies = (self.entries.iter().enumerate())
                .filter_map(|(at, entry)| Some((at, entry.read(&file).ok()??.bytes)));
            let first = copies.next().filter(|&(at, _)| at > 0 || !self.first_overrides);
            let Some((winner, used)) = first else { continue };
            for (loser, _) in copies.filter(|(_, bytes)| *bytes != used) {
                hidden.entry((winner, loser)).or_default().push(class);
            }
        }
        let describe = |(&(winner, loser), classes): (&(usize, usize), &Vec<&str>)| {
            let [winner, loser] = [winner, loser].map(|at| self.entries[at].path().display());
            let example =
                descriptor::binary_name(classes.iter().min().copied().unwrap_or_default());
            let rest = match classes.len() - 1 {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            format!("  {winner} hides {loser}: {example}{rest}\n")
        };
        let mut pairs: String = hidden.iter().take(MAX_PAIRS).map(describe).collect();
        if hidden.len() > MAX_PAIRS {
            pairs += &format!("  and {} more pairs of entries\n", hidden.len() - MAX_PAIRS);
        }
        (!hidden.is_empty()).then(|| {
            format!(
                "the class path has duplicate classes that differ, and the first of each is used\n\
                 {pairs}  help: keep one version of each library on the class path"
            )
        })
    }
}
