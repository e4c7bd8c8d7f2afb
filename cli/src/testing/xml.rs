//! Results for CI servers, in the XML that Ant and Maven's Surefire write.
//!
//! A suite is one class on one board. Servers merge tests of one name, so with several boards each
//! name ends in its board's.

use super::log::{Entry, Run, Verdict};
use ibrik_junit::events::Severity;
use std::collections::BTreeMap;
use std::time::Duration;

pub fn document(runs: &[Run]) -> String {
    let all: Vec<&Entry> = runs.iter().flat_map(|run| &run.entries).collect();
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    xml += &format!("<testsuites {}>\n", totals(&all));
    for Run { board, entries } in runs {
        let suffix = if runs.len() > 1 { format!(" [{board}]") } else { String::new() };
        let mut suites = BTreeMap::<&str, Vec<&Entry>>::new();
        entries.iter().for_each(|entry| suites.entry(&entry.class).or_default().push(entry));
        for (class, entries) in suites {
            let (name, board) = (attribute(&format!("{class}{suffix}")), attribute(board));
            xml += &format!("  <testsuite name={name} {}>\n", totals(&entries));
            xml +=
                &format!("    <properties><property name=\"board\" value={board}/></properties>\n");
            xml.extend(entries.iter().map(|entry| case(entry, &suffix)));
            xml += "  </testsuite>\n";
        }
    }
    xml + "</testsuites>\n"
}

fn totals(entries: &[&Entry]) -> String {
    let count = |name| entries.iter().filter(|it| element(&it.verdict) == name).count();
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    let time: Duration = entries.iter().map(|it| it.time).sum();
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\" time=\"{:.3}\"",
        entries.len(),
        time.as_secs_f64()
    )
}

fn element(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Passed => "",
        Verdict::Skipped(_) => "skipped",
        Verdict::Failed(thrown) if thrown.severity == Severity::Assertion => "failure",
        Verdict::Failed(_) => "error",
    }
}

fn case(entry: &Entry, suffix: &str) -> String {
    let element = element(&entry.verdict);
    let mut inside = match &entry.verdict {
        Verdict::Passed => String::new(),
        Verdict::Skipped(reason) => format!("      <{element} message={}/>\n", attribute(reason)),
        Verdict::Failed(thrown) => format!(
            "      <{element} type={} message={}>{}</{element}>\n",
            attribute(&thrown.class),
            attribute(&thrown.message),
            text(&thrown.trace)
        ),
    };
    for (name, bytes) in
        [("system-out", &entry.output.stdout), ("system-err", &entry.output.stderr)]
    {
        if !bytes.is_empty() {
            inside +=
                &format!("      <{name}>{}</{name}>\n", text(&String::from_utf8_lossy(bytes)));
        }
    }
    let (class, name) = (attribute(&entry.class), attribute(&format!("{}{suffix}", entry.name)));
    let end = if inside.is_empty() { "/>".into() } else { format!(">\n{inside}    </testcase>") };
    format!(
        "    <testcase classname={class} name={name} time=\"{:.3}\"{end}\n",
        entry.time.as_secs_f64()
    )
}

fn attribute(value: &str) -> String {
    format!(
        "\"{}\"",
        text(value).replace('"', "&quot;").replace('\n', "&#10;").replace('\t', "&#9;")
    )
}

/// XML 1.0 has no way at all to write most control characters, so they are spelt as in Java.
fn text(value: &str) -> String {
    let mut escaped = String::new();
    for character in value.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\r' => escaped += "&#13;",
            '\n' | '\t' => escaped.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {
                escaped += &format!("\\u{:04x}", character as u32)
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_text_becomes_well_formed() {
        assert_eq!(
            super::attribute("<é&\"\n\0\x1b]]>"),
            r#""&lt;é&amp;&quot;&#10;\u0000\u001b]]&gt;""#
        );
    }
}
