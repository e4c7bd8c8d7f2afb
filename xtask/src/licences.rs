//! The notices that a release archive owes to the crates that it is built from.

use crate::tools::{self, cargo};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fmt::Write;
use std::fs;
use std::path::Path;

const NOTICES: [&str; 4] = ["LICENSE", "LICENCE", "COPYING", "NOTICE"];

/// Every crate of the lock file, with the notices that it ships. Some only serve tests.
pub fn of_dependencies(checkout: &Path) -> Result<String> {
    let mut metadata = cargo();
    metadata.args(["metadata", "--format-version", "1", "--locked", "--all-features"]);
    let output = metadata.current_dir(checkout).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout)?;

    let mut text = String::new();
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    for package in packages.iter().filter(|package| !package["source"].is_null()) {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        writeln!(text, "==== {} {}: {}\n", field("name"), field("version"), field("license"))?;
        let folder = Path::new(field("manifest_path")).parent().context("a crate has no folder")?;
        for file in tools::files(folder)?.iter().filter(|file| is_notice(file)) {
            writeln!(text, "{}", String::from_utf8_lossy(&fs::read(file)?))?;
        }
    }
    Ok(text)
}

fn is_notice(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
    NOTICES.iter().any(|notice| name.starts_with(notice))
}
