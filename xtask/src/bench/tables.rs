//! The results as Markdown, with columns that line up in a terminal too.

use super::Results;
use super::peers::{self, Peers};
use anyhow::{Context, Result};

pub fn speed(results: &Results) -> String {
    let mut heading = vec!["Benchmark".to_owned(), "Instructions".to_owned()];
    heading.extend(results.builds.iter().map(|build| match build.has_profile {
        true => format!("Profile, {}", build.dispatch),
        false => peers::title(build.dispatch),
    }));
    heading.extend(results.peers[1..].iter().map(|peer| peers::title(peer)));
    let rows = results.rows.iter().map(|row| {
        let ratios = row.ours.iter().chain(&row.peers[1..]);
        let ratios = ratios.map(|&count| results.format_ratio(results.ratio(row, count)));
        let cells = [row.name.clone(), grouped(row.ours[0])].into_iter().chain(ratios);
        cells.map(|cell| if row.is_mean { format!("**{cell}**") } else { cell }).collect()
    });
    format!("### `{}`: {}\n\n{}", results.board, results.meaning(), table(heading, rows.collect()))
}

/// Each board comes with the statistics of hello world.
pub fn start_up(boards: &[(&str, serde_json::Value)], peers: &Peers) -> Result<String> {
    const FIGURES: [(&str, &str, &str, f64); 3] = [
        ("Instructions from reset", "boot_ns", "Boot.power_on_instructions", 1.0),
        ("Bytes in flash or on disk", "flash_bytes", "Boot.disk_bytes", 1.0),
        ("Bytes of RAM", "ram_bytes", "Boot.peak_rss_kib", 1024.0),
    ];
    let mut heading = vec![String::new()];
    let mut rows: Vec<_> = FIGURES.iter().map(|figure| vec![figure.0.to_owned()]).collect();
    for (board, statistics) in boards {
        heading.extend([format!("`{board}`"), "Linux and OpenJDK".to_owned()]);
        for (row, (_, key, theirs, unit)) in rows.iter_mut().zip(FIGURES) {
            let ours =
                statistics[key].as_f64().with_context(|| format!("--stats gave no {key}"))?;
            row.extend([ours, peers.value(theirs, board, peers.on(board)[0])? * unit].map(grouped));
        }
    }
    Ok(format!("### Hello world\n\n{}", table(heading, rows)))
}

/// 1234567 as `1,234,567`.
pub fn grouped(number: f64) -> String {
    let mut digits = format!("{number:.0}");
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// The first column is text, and the others are numbers.
pub fn table(heading: Vec<String>, mut rows: Vec<Vec<String>>) -> String {
    let width =
        |at: usize| rows.iter().fold(heading[at].len(), |most, row| most.max(row[at].len()));
    let widths: Vec<_> = (0..heading.len()).map(width).collect();
    let rule =
        |(at, width): (usize, &usize)| "-".repeat(width - 1) + if at == 0 { "-" } else { ":" };
    rows.splice(0..0, [heading, widths.iter().enumerate().map(rule).collect()]);
    let line = |row: &Vec<String>| {
        let numbers =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!(" {cell:>width$} |"));
        format!("| {:1$} |{2}\n", row[0], widths[0], numbers.collect::<String>())
    };
    rows.iter().map(line).collect()
}

#[test]
fn digits_are_grouped_in_threes() {
    assert_eq!([7.0, 999.0, 1000.0, 1234567.4].map(grouped), ["7", "999", "1,000", "1,234,567"]);
}
