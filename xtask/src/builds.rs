//! Measures the edit loop: a cold build of each benchmark, and a build after a one-line edit.

use crate::{scale, tools};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const MAX_COLD_SECONDS: f64 = 5.0;
const MAX_MEBIBYTES: f64 = 1024.0;
const MAX_EDIT_SECONDS: f64 = 2.0;
const MAX_TIMES_JAVAC: f64 = 3.0;

/// It leaves at once, so that a run costs only what ibrik adds. The compiler cannot know that.
const EDIT: &str = r#"if (System.nanoTime() != 0) { System.out.println("edited"); return; }"#;

#[derive(clap::Args)]
pub struct Options {
    /// Folders of benchmarks/ [default: all]
    names: Vec<String>,
    /// The command to measure [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
}

struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    mebibytes: f64,
}

pub fn run(options: &Options) -> Result<()> {
    let ibrik = tools::release_ibrik(options.ibrik.as_deref())?.canonicalize()?;
    let folder = tools::target_folder()?.join("edit-loop");
    println!("Seconds on the clock, and in brackets of CPU.");
    println!(
        "{:20} {:>14} {:>9} {:>14} {:>14}",
        "", "cold build", "peak MiB", "run after edit", "javac"
    );
    let mut misses = Vec::new();
    for program in tools::programs(Path::new("benchmarks"), &options.names)? {
        let name = program.strip_prefix("benchmarks")?.display().to_string();
        let [cold, edited, javac] = edit_loop(&ibrik, &program.join("Main.java"), &folder)?;
        let [first, second, third] =
            [&cold, &edited, &javac].map(|it| format!("{:.2} ({:.2})", it.seconds, it.cpu_seconds));
        println!("{name:20} {first:>14} {:9.0} {second:>14} {third:>14}", cold.mebibytes);
        if cold.seconds >= MAX_COLD_SECONDS
            || cold.mebibytes >= MAX_MEBIBYTES
            || edited.seconds >= MAX_EDIT_SECONDS.min(MAX_TIMES_JAVAC * javac.seconds)
        {
            misses.push(name);
        }
    }
    ensure!(misses.is_empty(), "over the limits of docs/build-speed.md: {}", misses.join(", "));
    Ok(())
}

fn edit_loop(ibrik: &Path, source: &Path, folder: &Path) -> Result<[Cost; 3]> {
    let _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder)?;
    let javac = |text: &str| {
        fs::write(folder.join("Main.java"), text)?;
        // As a user runs it, with none of the options that make it start sooner.
        let mut javac = Command::new(tools::javac()?.get_program());
        cost(javac.args(["-encoding", "UTF-8", "-d", ".", "Main.java"]).current_dir(folder))
    };
    let ibrik = |arguments: &[&str]| {
        let mut command = Command::new(ibrik);
        command.args(arguments).args(["-cp", ".", "Main"]);
        cost(command.env("XDG_CACHE_HOME", folder.join("cache")).current_dir(folder))
    };
    let mut text = fs::read_to_string(source)?;
    javac(&text)?;
    let cold = ibrik(&["build", "-o", "Main.elf"])?;
    let main = text.find("static void main(").context("a benchmark has a main method")?;
    let body = main + text[main..].find('{').context("a method has a body")? + 1;
    text.insert_str(body, &format!("\n{EDIT}"));
    let compiled = javac(&text)?;
    Ok([cold, ibrik(&["run", "--timeout", "60"])?, compiled])
}

fn cost(command: &mut Command) -> Result<Cost> {
    let start = Instant::now();
    let (cpu_seconds, mebibytes) =
        scale::measure(command.stdin(Stdio::null()).stdout(Stdio::null()))?;
    Ok(Cost { seconds: start.elapsed().as_secs_f64(), cpu_seconds, mebibytes })
}
