//! Results for people: a line for each test as it ends, and the failures in full at the end.

use super::log::{Entry, Run, Verdict};
use std::io::{self, IsTerminal};

/// How many of the last lines of a failed test's output are shown. The XML has more.
const OUTPUT_LINES: usize = 100;

const RED: u8 = 31;
const GREEN: u8 = 32;
const YELLOW: u8 = 33;

pub fn line(board: &str, entry: &Entry) -> String {
    let (colour, word, reason) = match &entry.verdict {
        Verdict::Passed => (GREEN, "ok     ", ""),
        Verdict::Skipped(reason) => (YELLOW, "skipped", &**reason),
        Verdict::Failed(_) => (RED, "FAILED ", ""),
    };
    let reason = reason.lines().next().map(|it| format!(": {it}")).unwrap_or_default();
    format!("{} {board}  {}{reason}\n", painted(colour, word), title(entry))
}

pub fn summary(runs: &[Run], unselected: usize) -> String {
    let mut text = String::new();
    for run in runs {
        for entry in &run.entries {
            let Verdict::Failed(thrown) = &entry.verdict else { continue };
            text += &format!("\n{} on {}: {}\n", painted(RED, "FAILED"), run.board, title(entry));
            text += &indented(thrown.trace.lines());
            text += &stream("standard output", &entry.output.stdout);
            text += &stream("standard error", &entry.output.stderr);
        }
    }
    text += "\n";
    for Run { board, entries } in runs {
        let passed = entries.iter().filter(|it| matches!(it.verdict, Verdict::Passed)).count();
        let failed = entries.iter().filter(|it| it.has_failed()).count();
        let skipped = entries.len() - passed - failed;
        let mut counts = format!("{passed} passed, {failed} failed, {skipped} skipped");
        if unselected > 0 {
            counts += &format!(", {unselected} filtered out");
        }
        text += &format!("{board}: {}\n", painted(if failed > 0 { RED } else { GREEN }, &counts));
    }
    text
}

fn title(Entry { class, name, display_name, .. }: &Entry) -> String {
    let display_name = display_name.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    format!("{class}.{name}{display_name}").replace(char::is_control, " ")
}

fn stream(name: &str, bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let lines = indented(text.lines().skip(text.lines().count().saturating_sub(OUTPUT_LINES)));
    match text.lines().count() {
        0 => String::new(),
        1..=OUTPUT_LINES => format!("  {name}:\n{lines}"),
        _ => format!("  the last {OUTPUT_LINES} lines of {name}:\n{lines}"),
    }
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("    {}\n", line.replace('\t', "    "))).collect()
}

fn painted(colour: u8, text: &str) -> String {
    let is_wanted = std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty());
    if is_wanted && io::stdout().is_terminal() {
        format!("\x1b[{colour}m{text}\x1b[0m")
    } else {
        text.into()
    }
}
