//! Generates methods, and compares what they compute on each board and on the JVM.

mod generate;

use crate::locate::Jdk;
use crate::suite::Tally;
use crate::tools::{self, Seeds};
use anyhow::{Result, ensure};
use std::fs;
use std::path::Path;
use std::process::Command;

/// How many methods share one program.
const BATCH: usize = 250;

pub fn run(options: &Seeds) -> Result<Tally> {
    let ibrik = tools::ibrik(options.ibrik.as_deref())?;
    let seeds = options.list();
    let batches: Vec<_> = seeds.chunks(BATCH).collect();
    let mut tally = Tally::default();
    for verdicts in tools::in_parallel(&batches, |seeds| check(seeds, &ibrik)) {
        verdicts?.into_iter().for_each(|(name, has_passed)| tally.count(name, has_passed));
    }
    Ok(tally)
}

fn check(seeds: &[u64], ibrik: &Path) -> Result<Vec<(String, bool)>> {
    let folder = tools::target_folder()?.join(format!("programs/{}", seeds[0]));
    let source = folder.join("Main.java");
    fs::create_dir_all(&folder)?;
    fs::write(&source, program(seeds))?;
    tools::run(
        tools::javac()?.arg("-d").arg(&folder).arg(&source).arg("tests/programs/World.java"),
    )?;
    let lines = |command: &mut Command| -> Result<Vec<String>> {
        let output = command.arg("-cp").arg(&folder).arg("Main").output()?;
        let lines: Vec<_> = String::from_utf8(output.stdout)?.lines().map(String::from).collect();
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(
            lines.len() == seeds.len(),
            "{command:?} ended early ({}): {messages}",
            output.status
        );
        Ok(lines)
    };
    let expected =
        lines(Command::new(Jdk::locate(None)?.tool("java")).arg("-XX:TieredStopAtLevel=1"))?;
    let mut verdicts = Vec::new();
    for board in ibrik_boards::one_of_each_isa() {
        let actual =
            lines(Command::new(ibrik).args(["run", "--timeout", "300", "--board", board.name]))?;
        for ((seed, expected), actual) in seeds.iter().zip(&expected).zip(&actual) {
            let name = format!("subject{seed} of {} on {}", source.display(), board.name);
            verdicts.push((name, expected == actual));
        }
    }
    Ok(verdicts)
}

fn program(seeds: &[u64]) -> String {
    let methods: String = seeds.iter().map(|&seed| generate::method(seed)).collect();
    let calls: String =
        seeds.iter().map(|seed| format!("  check({seed}L, Main::subject{seed});\n")).collect();
    format!(
        "class Main extends World {{\n{methods}public static void main(String[] args) {{\n{calls}}}\n}}\n"
    )
}
