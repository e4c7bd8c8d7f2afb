//! `./dev test` and `./dev lint`. A failed step does not stop the rest, so one run tells all.

use crate::tools::{self, cargo};
use crate::{
    conformance, cross, examples, hierarchies, on_target, power_cuts, programs, store_cuts,
};
use anyhow::Result;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;

const PLAIN: &[&str] = &[];
const TABLES: &[&str] = &["--dispatch", "tables"];
const STRESS: &[&str] = &["--gc-stress"];
const DEBUGGABLE: &[&str] = &["--debuggable"];

/// Each group of conformance cases, and the options that it is run with on the large boards.
const GROUPS: &[(&str, &[&[&str]])] =
    &[("core", &[PLAIN, STRESS]), ("linking", &[PLAIN]), ("threads", &[PLAIN])];

/// Cases, and the options for them.
type Runs<'a> = &'a [(&'a [&'a str], &'a [&'a str])];

/// What takes long and depends little on the board is shared out among the instruction sets.
/// `./dev conformance` has more of it.
const ON_FIRST_BOARD: Runs = &[
    (
        &[
            "library/bytes",
            "library/combinators",
            "library/files",
            "library/formats",
            "library/input",
            "library/lookups",
            "library/messages",
            "library/mirrors",
            "library/one-thread",
            "library/proxies",
            "library/reflection",
            "library/resources",
            "library/strict-math",
            "library/var-handles",
            "library/zip",
            "jars/gson",
        ],
        PLAIN,
    ),
    (&["core"], DEBUGGABLE),
    (&["linking"], TABLES),
    (&["threads", "loading/mixed-stacks"], STRESS),
];

const ON_OTHER_ISAS: Runs = &[
    (&["library/bytes", "library/strict-math", "library/traces", "loading/hot-code"], PLAIN),
    (&["core"], TABLES),
    (&["threads"], STRESS),
];

/// Inline caches are not the default there.
const ON_MICROCONTROLLERS: Runs = &[
    (&["core", "linking", "threads"], PLAIN),
    (&["core/cache-states", "core/dispatch"], &["--dispatch", "caches", "--gc-stress"]),
];

/// It differs in its RAM, and in having no FPU for `double`.
const WITH_LITTLE_RAM: Runs =
    &[(&["core/floats", "core/calling-convention", "core/exceptions", "threads/monitors"], PLAIN)];

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failures: Vec<String>,
}

impl Tally {
    pub fn count(&mut self, name: String, has_passed: bool) {
        if has_passed { self.passed += 1 } else { self.failures.push(name) }
    }

    fn add(&mut self, other: Tally) {
        self.passed += other.passed;
        self.failures.extend(other.failures);
    }

    pub fn step(&mut self, name: &str, command: &mut Command) -> Result<()> {
        announce(name);
        self.count(name.into(), command.status()?.success());
        Ok(())
    }

    /// Counts each verdict that a `cargo test` prints.
    pub fn tests(&mut self, name: &str, command: &mut Command) -> Result<()> {
        announce(name);
        let (mut tests, failures) = (command.stdout(Stdio::piped()).spawn()?, self.failures.len());
        for line in BufReader::new(tests.stdout.take().expect("it is piped")).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            println!("{line}");
            if let Some((name, verdict @ ("ok" | "FAILED"))) = line.rsplit_once(" ... ") {
                self.count(name.into(), verdict == "ok");
            }
        }
        // A test that does not compile, or that aborts, prints no verdict.
        if !tests.wait()?.success() && self.failures.len() == failures {
            self.failures.push(name.into());
        }
        Ok(())
    }
}

/// With the time since the first step, which shows where the suite's goes.
fn announce(step: &str) {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    println!("== {} ({} s)", step.trim_end(), START.elapsed().as_secs());
}

pub fn everything() -> Result<Tally> {
    // The tests come first: their host crates fill the core that the kernels' builds leave idle.
    let mut tally = Tally::default();
    tally.tests("cargo test", cargo().args(["test", "--no-fail-fast"]))?;
    tally.add(lints()?);
    tally.add(on_target::run(&on_target::Options::default())?);
    for &(group, variants) in GROUPS {
        for variant in variants {
            announce(&format!("conformance {group} {}", variant.join(" ")));
            tally.add(conformance::run(&conformance::Options::of_group(group, variant))?);
        }
    }
    for board in ibrik_boards::ALL {
        let runs = match board.chip {
            Some(_) if board.has_little_ram() => WITH_LITTLE_RAM,
            Some(_) => ON_MICROCONTROLLERS,
            None if *board == ibrik_boards::ALL[0] => ON_FIRST_BOARD,
            None if ibrik_boards::one_of_each_isa().any(|it| it == board) => ON_OTHER_ISAS,
            None => &[],
        };
        for &(names, flags) in runs {
            announce(&format!(
                "conformance {} on {} {}",
                names.join(" "),
                board.name,
                flags.join(" ")
            ));
            tally.add(conformance::run(&conformance::Options::on_board(board, names, flags))?);
        }
    }
    for board in ibrik_boards::ALL.iter().filter(|board| board.max_cores > 1) {
        announce(&format!("conformance threads on several cores of {}", board.name));
        tally.add(conformance::run(&conformance::Options::on_several_cores(board))?);
    }
    announce("power cuts");
    tally.add(power_cuts::run(&power_cuts::Options::first(6))?);
    tally.add(store_cuts::run(&store_cuts::Options::on_first_board(3))?);
    tally.add(examples::run(&examples::Options::on_first_board())?);
    announce("generated programs");
    tally.add(programs::run(&programs::Options::first(150))?);
    announce("generated hierarchies");
    tally.add(hierarchies::run(&tools::Seeds::first(60))?);
    Ok(tally)
}

/// The overlay in `library/` is not listed: every build compiles it with all warnings as errors.
pub fn lints() -> Result<Tally> {
    const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
    let (mut tally, target) = (Tally::default(), tools::target_folder()?);
    tally.step("rustfmt", cargo().args(["fmt", "--all", "--check"]))?;
    tally.step("clippy", cargo().args(["clippy", "--all-targets"]).args(DENY_WARNINGS))?;
    for boards in cross::by_target(ibrik_boards::ALL) {
        let clippy = cross::cargo("clippy", "ibrik-boards", &boards, Path::new("."), &target);
        let mut clippy = clippy.map_err(anyhow::Error::msg)?;
        // The microcontrollers show the kernel without an open world.
        if boards[0].chip.is_none() {
            clippy.args(["--package", on_target::PACKAGE, "--features", "ibrik-boards/open-world"]);
        }
        clippy.args(DENY_WARNINGS);
        tally.step(&format!("clippy for {}", boards[0].rust_target), &mut clippy)?;
    }
    let examples = tools::files(Path::new("examples"))?;
    let examples = examples.iter().filter(|file| tools::has_extension(file, "java"));
    // The projects among them are compiled by their tests.
    let examples = examples.filter(|file| file.parent() == Some(Path::new("examples")));
    let mut javac = tools::javac()?;
    javac.args(["-Xlint:all", "-Werror", "-d"]).arg(target.join("classes/examples"));
    tally.step("javac on examples", javac.args(examples))?;
    Ok(tally)
}
