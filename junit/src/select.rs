//! Which tests to run. The others are left out of the firmware altogether.

use crate::model::{Suite, Test};
use ibrik_classfile::descriptor;

#[derive(Debug, Default)]
pub struct Selection {
    /// Parts of `package.Class.method` or of a display name, in which `*` is any text.
    pub filters: Vec<String>,
    pub tags: Vec<String>,
    pub excluded_tags: Vec<String>,
}

impl Selection {
    /// Removes what is not selected, and says how many tests that was.
    pub(crate) fn apply(&self, suites: &mut Vec<Suite>) -> usize {
        let mut removed = 0;
        for suite in suites.iter_mut() {
            let class = descriptor::binary_name(&suite.class.name);
            removed += suite.tests.extract_if(.., |test| !self.takes(&class, test)).count();
            removed += self.apply(&mut suite.nested);
        }
        suites.retain(|suite| !suite.is_empty());
        removed
    }

    fn takes(&self, class: &str, test: &Test) -> bool {
        let name = dotted(&format!("{class}.{}", test.name));
        let is_named = |filter: &String| {
            contains(&name, &dotted(filter))
                || test.display_name.as_ref().is_some_and(|it| contains(it, filter))
        };
        let is_tagged = |tag: &String| test.tags.contains(tag);
        (self.filters.is_empty() || self.filters.iter().any(is_named))
            && (self.tags.is_empty() || self.tags.iter().any(is_tagged))
            && !self.excluded_tags.iter().any(is_tagged)
    }
}

/// Maven writes `Class#method`, and class files `Outer$Inner`.
fn dotted(name: &str) -> String {
    name.replace(['#', '$'], ".")
}

fn contains(text: &str, filter: &str) -> bool {
    filter.split('*').try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_filter_match_in_order() {
        let name = dotted("org.example.StackTest$Empty.pops");
        for filter in ["Stack", "StackTest.Empty#pops", "org.*Test*pop", "*"] {
            assert!(contains(&name, &dotted(filter)), "{filter}");
        }
        for filter in ["stack", "pop*Stack", "StackTest.pops"] {
            assert!(!contains(&name, &dotted(filter)), "{filter}");
        }
    }
}
