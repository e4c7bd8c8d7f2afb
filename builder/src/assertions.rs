//! Which classes of the application check their `assert` statements.
//!
//! As for `java`, a switch for a class outranks one for a package, which outranks those for the
//! packages around it and the general one. Among equals, the last counts.

use std::collections::BTreeMap;

/// By what follows the colon in a switch: `p.C`, `p...`, `...`, or nothing.
#[derive(Clone, Default)]
pub struct Assertions(BTreeMap<String, bool>);

impl Assertions {
    /// Takes words such as `-ea`, `-da:p.C` and `-enableassertions:p...`, and skips any other.
    pub fn from_switches<'a>(switches: impl IntoIterator<Item = &'a str>) -> Assertions {
        Assertions(switches.into_iter().filter_map(parse).collect())
    }

    pub fn is_switch(word: &str) -> bool {
        parse(word).is_some()
    }

    /// Whether they are checked in the class of this binary name.
    pub(crate) fn cover(&self, class: &str) -> bool {
        let packages = class.rmatch_indices('.').map(|(end, _)| format!("{}...", &class[..end]));
        let unnamed = (!class.contains('.')).then(|| "...".into());
        let mut scopes =
            [class.into()].into_iter().chain(packages).chain(unnamed).chain(["".into()]);
        scopes.find_map(|scope: String| self.0.get(&scope).copied()).unwrap_or(false)
    }
}

fn parse(switch: &str) -> Option<(String, bool)> {
    let (name, scope) = switch.split_once(':').unwrap_or((switch, ""));
    let enables = match name {
        "-ea" | "-enableassertions" => true,
        "-da" | "-disableassertions" => false,
        _ => return None,
    };
    Some((scope.replace('/', "."), enables))
}

#[cfg(test)]
mod tests {
    use super::Assertions;

    #[test]
    fn the_narrowest_switch_counts_and_then_the_last() {
        let covered = |line: &str| {
            let assertions = Assertions::from_switches(line.split(' '));
            ["Main", "a.A", "a.A$B", "a.b.B", "ab.C"].map(|class| u8::from(assertions.cover(class)))
        };
        assert_eq!(covered("-ea"), [1, 1, 1, 1, 1]);
        assert_eq!(covered("-ea -da"), [0, 0, 0, 0, 0]);
        assert_eq!(covered("-ea:..."), [1, 0, 0, 0, 0]);
        assert_eq!(covered("-da:a.b... -ea:a..."), [0, 1, 1, 0, 0]);
        assert_eq!(covered("-ea:a.A -da:a... -ea"), [1, 1, 0, 0, 1]);
    }
}
