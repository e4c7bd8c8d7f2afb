//! Prints a report as JSON or as text. Both are made from one value, so they cannot disagree.

pub mod treemap;

use crate::output;
use anyhow::Result;
use serde_json::{Map, Value};

/// `report` is an object, or a list of them. In text, each list inside one becomes a table.
pub fn print(report: &Value, json: bool) -> Result<()> {
    output::report(if json { format!("{report:#}\n") } else { text(report) })
}

/// Makes `text` safe in HTML and SVG.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn text(report: &Value) -> String {
    match report {
        Value::Array(reports) => reports.iter().map(text).collect::<Vec<_>>().join("\n"),
        Value::Object(entries) => {
            facts(entries) + &entries.iter().filter_map(table).collect::<String>()
        }
        other => other.to_string(),
    }
}

fn facts(entries: &Map<String, Value>) -> String {
    let facts = || entries.iter().filter(|(_, value)| !value.is_array() && !value.is_null());
    let width = facts().map(|(key, _)| key.len()).max().unwrap_or(0);
    facts().map(|(key, value)| format!("{:width$}  {}\n", label(key), cell(key, value))).collect()
}

fn table((title, rows): (&String, &Value)) -> Option<String> {
    let rows = rows.as_array()?;
    let mut lines = vec![String::new(); rows.len() + 1];
    for (key, first) in rows.first()?.as_object()? {
        let cells = rows.iter().map(|row| cell(key, &row[key]));
        let cells: Vec<String> = [label(key).to_uppercase()].into_iter().chain(cells).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max()?;
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if first.is_string() {
                format!("  {cell:<width$}")
            } else {
                format!("  {cell:>width$}")
            };
        }
    }
    let lines: String = lines.iter().map(|line| format!("{}\n", line.trim_end())).collect();
    Some(format!("\n{}:\n{lines}", label(title)))
}

fn label(key: &str) -> String {
    key.replace('_', " ")
}

fn cell(key: &str, value: &Value) -> String {
    match (value, value.as_u64()) {
        (_, Some(address)) if key == "address" => format!("{address:#010x}"),
        (Value::String(text), _) => text.clone(),
        (Value::Bool(is_so), _) => if *is_so { "yes" } else { "no" }.into(),
        (Value::Null, _) => "-".into(),
        _ => value.to_string(),
    }
}

/// As every report and message shows one.
pub fn build_id(bytes: [u8; 16]) -> String {
    format!("{:032x}", u128::from_be_bytes(bytes))
}
