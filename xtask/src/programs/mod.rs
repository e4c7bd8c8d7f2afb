//! Generates methods, and compares what they compute on each instruction set and on the JVM. More
//! programs sweep the library's bulk operations, and the arithmetic that a 32-bit target does in parts.

mod generate;
mod grammar;

use crate::locate::Jdk;
use crate::suite::Tally;
use crate::tools::{self, Seeds};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How many methods share one program.
const BATCH: usize = 250;
const WORLD: &str = "tests/programs/World.java";
const SWEEPS: &str = "tests/programs/Sweeps.java";
const STRIDES: &str = "tests/programs/Strides.java";
const NUMBERS: &str = "tests/programs/Numbers.java";
/// Which of the world's variants a run for a profile takes.
const TRAINING_VARIANTS: &str = "01";
/// A board with less RAM than this takes only the variants that fit it.
const AMPLE_RAM_BYTES: u32 = 1 << 20;
const SMALL_VARIANTS: &str = "0134567";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    seeds: Seeds,
    /// Also run each program with a profile, taken from some of its inputs
    #[arg(long)]
    profile: bool,
    /// More options for `ibrik run`
    #[arg(last = true)]
    flags: Vec<String>,
}

impl Options {
    pub fn first(count: usize) -> Options {
        Options { seeds: Seeds::first(count), profile: false, flags: Vec::new() }
    }
}

/// It prints a line for each of its subjects: a name, and a digest.
struct Program {
    /// The first holds the main class.
    sources: Vec<PathBuf>,
    folder: PathBuf,
}

pub fn run(options: &Options) -> Result<Tally> {
    let ibrik = tools::ibrik(options.seeds.ibrik.as_deref())?;
    let root = tools::target_folder()?.join("programs");
    let batches = options.seeds.list();
    let batches = batches.chunks(BATCH).map(|seeds| Program::generate(&root, seeds));
    let mut programs = batches.collect::<Result<Vec<_>>>()?;
    programs.push(Program { sources: vec![SWEEPS.into()], folder: root.join("sweeps") });
    programs.push(Program { sources: vec![STRIDES.into()], folder: root.join("strides") });
    programs.push(Program { sources: vec![NUMBERS.into()], folder: root.join("numbers") });
    let mut tally = Tally::default();
    for verdicts in tools::in_parallel(&programs, |program| program.check(&ibrik, options)) {
        verdicts?.into_iter().for_each(|(name, has_passed)| tally.count(name, has_passed));
    }
    Ok(tally)
}

impl Program {
    fn generate(root: &Path, seeds: &[u64]) -> Result<Program> {
        let methods: String = seeds.iter().map(|&seed| generate::method(seed)).collect();
        let call = |seed| format!("  check({seed}L, Main::subject{seed}, args);\n");
        let calls: String = seeds.iter().map(call).collect();
        let main = format!("public static void main(String[] args) {{\n{calls}}}\n");
        let folder = root.join(seeds[0].to_string());
        let source = folder.join("Main.java");
        fs::create_dir_all(&folder)?;
        fs::write(&source, format!("class Main extends World {{\n{methods}{main}}}\n"))?;
        Ok(Program { sources: vec![source, WORLD.into()], folder })
    }

    fn check(&self, ibrik: &Path, options: &Options) -> Result<Vec<(String, bool)>> {
        fs::create_dir_all(&self.folder)?;
        tools::run(tools::javac()?.arg("-d").arg(&self.folder).args(&self.sources))?;
        let java = Jdk::locate(None)?.tool("java");
        let expect =
            |arguments| self.output(Command::new(&java).arg("-XX:TieredStopAtLevel=1"), arguments);
        let (of_all, of_small) = (expect(&[])?, expect(&[SMALL_VARIANTS])?);
        let (mut verdicts, profile) = (Vec::new(), self.folder.join("profile"));
        let mut boards = Vec::from_iter(ibrik_boards::ALL);
        boards.sort_by_key(|board| board.isa as u32);
        boards.dedup_by_key(|board| board.isa);
        for (index, board) in boards.into_iter().enumerate() {
            let (arguments, expected) = match board.ram_bytes < AMPLE_RAM_BYTES {
                true => (&[SMALL_VARIANTS][..], &of_small),
                false => (&[][..], &of_all),
            };
            let command = || {
                let mut command = Command::new(ibrik);
                command
                    .args(["run", "--timeout", "600", "--board", board.name])
                    .args(&options.flags);
                command
            };
            let mut runs = vec![("", self.output(&mut command(), arguments)?)];
            if options.profile {
                // One board's profile serves all.
                if index == 0 {
                    self.output(
                        command().arg("--profile-out").arg(&profile),
                        &[TRAINING_VARIANTS],
                    )?;
                }
                runs.push((
                    " with a profile",
                    self.output(command().arg("--profile").arg(&profile), arguments)?,
                ));
            }
            for (how, actual) in runs {
                let (source, mut actual) = (self.sources[0].display(), actual.lines());
                for line in expected.lines() {
                    let subject = line.split(' ').next().unwrap_or_default();
                    let name = format!("{subject} of {source} on {}{how}", board.name);
                    verdicts.push((name, actual.next() == Some(line)));
                }
            }
        }
        Ok(verdicts)
    }

    fn output(&self, command: &mut Command, arguments: &[&str]) -> Result<String> {
        let main_class = self.sources[0].file_stem().unwrap_or_default();
        let output =
            command.arg("-cp").arg(&self.folder).arg(main_class).args(arguments).output()?;
        let messages = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{command:?} ended early ({}): {messages}", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}
