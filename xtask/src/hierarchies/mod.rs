//! Generates class hierarchies, and compares what they print on a board and on the JVM.

mod generate;
mod writer;

use crate::locate::Jdk;
use crate::suite::Tally;
use crate::tools::{self, Seeds};
use anyhow::{Result, ensure};
use generate::{Hierarchy, say};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use writer::{ClassWriter, Member, PUBLIC, STATIC, SUPER, op};

/// How many hierarchies share one program.
const BATCH: usize = 50;
const HEADING: &str = "== hierarchy ";

pub fn run(options: &Seeds) -> Result<Tally> {
    let ibrik = tools::ibrik(options.ibrik.as_deref())?;
    log_classes()?; // before two threads both compile it
    let seeds = options.list();
    // Batches take turns with the boards and the kinds of dispatch.
    let variants = ["caches", "tables"].into_iter().flat_map(|dispatch| {
        let boards = ibrik_boards::ALL.iter().filter(|board| !board.has_little_ram());
        boards.map(move |board| ["--board", board.name, "--dispatch", dispatch])
    });
    let batches: Vec<_> = seeds.chunks(BATCH).zip(variants.cycle()).collect();
    let mut tally = Tally::default();
    for verdicts in tools::in_parallel(&batches, |(seeds, flags)| check(seeds, &ibrik, flags)) {
        verdicts?.into_iter().for_each(|(name, has_passed)| tally.count(name, has_passed));
    }
    Ok(tally)
}

fn check(seeds: &[u64], ibrik: &Path, flags: &[&str]) -> Result<Vec<(String, bool)>> {
    let folder = write_program(seeds)?;
    let output = |command: &mut Command| -> Result<String> {
        let output = command.arg("-cp").arg(&folder).arg("Main").output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let last = &messages[messages.floor_char_boundary(messages.len().saturating_sub(2000))..];
        ensure!(output.status.success(), "{command:?} failed ({}): {last}", output.status);
        Ok(String::from_utf8(output.stdout)?)
    };
    let expected = output(&mut Command::new(Jdk::locate(None)?.tool("java")))?;
    let actual = output(Command::new(ibrik).args(["run", "--timeout", "120"]).args(flags))?;
    ensure!(actual.matches(HEADING).count() == seeds.len(), "{} ended early", folder.display());

    let sections = expected.split(HEADING).zip(actual.split(HEADING)).skip(1);
    let verdicts = seeds.iter().zip(sections).map(|(seed, (expected, actual))| {
        let name = format!("hierarchy {seed} with {}", flags.join(" "));
        let probes = expected.split_inclusive(":\n").zip(actual.split_inclusive(":\n"));
        let mut probe = "";
        for (expected, actual) in probes {
            if expected != actual {
                let place = folder.display();
                println!("FAIL  {name}, in {place}: {probe}\n  expected {expected:?}\n  actual   {actual:?}");
                break;
            }
            probe = expected.lines().last().unwrap_or_default();
        }
        (name, expected == actual)
    });
    Ok(verdicts.collect())
}

/// Returns the folder of a program whose `Main` runs the hierarchies of these seeds.
pub fn write_program(seeds: &[u64]) -> Result<PathBuf> {
    let folder = &tools::target_folder()?.join(format!("hierarchies/{}+{}", seeds[0], seeds.len()));
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let mut main = ClassWriter::default();
    for &seed in seeds {
        say(&mut main, &format!("{HEADING}{seed}"));
        main.with_member(
            op::INVOKESTATIC,
            Member::Method,
            [&Hierarchy::driver(seed), "run", "()V"],
        );
    }
    main.method(PUBLIC | STATIC, "main", "([Ljava/lang/String;)V");
    let main = ("Main".into(), main.finish(61, PUBLIC | SUPER, "Main", "java/lang/Object", &[]));
    for (name, bytes) in
        seeds.iter().flat_map(|&seed| Hierarchy::generate(seed).classes).chain([main])
    {
        let file = folder.join(name).with_extension("class");
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, bytes)?;
    }
    fs::copy(log_classes()?.join("Log.class"), folder.join("Log.class"))?;
    Ok(folder.clone())
}

fn log_classes() -> Result<PathBuf> {
    let log = [PathBuf::from("tests/hierarchies/Log.java")];
    tools::cached_classes(&log, |out| tools::run(tools::javac()?.arg("-d").arg(out).args(&log)))
}
