//! The tasks behind `./dev`, which runs this in the root of the workspace.
//!
//! All but `demo`, `builds` and `scale` use cargo's `dev` profile, so the workspace is compiled once and the compiler's
//! own assertions are on. The firmware is the same in every profile.

mod bench;
mod builds;
mod case;
mod compat;
mod conformance;
#[path = "../../cli/build/cross.rs"]
mod cross;
mod dist;
mod examples;
mod fuzz;
mod hierarchies;
mod launcher;
mod licences;
#[allow(dead_code, reason = "the builder uses the rest")]
#[path = "../../builder/src/jdk/locate.rs"]
mod locate;
mod on_target;
mod own_boards;
mod power_cuts;
mod programs;
mod scale;
mod soak;
mod store_cuts;
mod suite;
mod tools;

use anyhow::Result;
use clap::Parser;
use std::process::{Command, ExitCode};
use suite::Tally;

#[derive(Parser)]
#[command(bin_name = "./dev")]
enum Task {
    /// Build target/release/ibrik, and run an example on every board
    Demo,
    /// Run every lint and every test
    Test,
    /// Run rustfmt, clippy for the host and each board, and javac with its warnings on
    Lint,
    /// Compare the output of tests/conformance with what a JVM printed
    Conformance(conformance::Options),
    /// Run real jars and outside suites on a board and on the JVM, and print the pass rates
    Compat(compat::Options),
    /// Run the Rust tests of arch, the kernel and the drivers on each board
    OnTarget(on_target::Options),
    /// Cargo's runner for a board's binaries
    #[command(hide = true)]
    Boot(on_target::Boot),
    /// Run the integration tests of examples/ on every board and on the desktop JVM
    Examples(examples::Options),
    /// Compare generated class hierarchies with what the JVM makes of them
    Hierarchies(tools::Seeds),
    /// Measure the build of a generated program, and of one with ten times the classes
    Scale(scale::Options),
    /// Time a cold build of each benchmark, and a run after a one-line edit
    Builds(builds::Options),
    /// Compare what generated methods compute on each board and on the JVM
    Programs(programs::Options),
    /// Count the instructions of benchmarks/, beside OpenJDK's on the same boards
    Bench(bench::Options),
    /// Repeat the thread cases on several cores, then look for leaks for 20 minutes
    Soak(soak::Options),
    /// Kill QEMU in the middle of uploads, and see that the old or the new firmware boots
    PowerCuts(power_cuts::Options),
    /// Kill QEMU in the middle of writes to the store, and see that the old or the new value is left
    StoreCuts(store_cuts::Options),
    /// Damage class files and images at random; compare verdicts with the host JVM's
    Fuzz(fuzz::Options),
    /// Pack a release archive for this machine into target/dist
    Dist(dist::Options),
    /// Install the last commit from an archive and with cargo, and start a project with each
    Installation(dist::Options),
}

fn main() -> Result<ExitCode> {
    let tally = match Task::parse() {
        Task::Demo => return demo().map(|()| ExitCode::SUCCESS),
        Task::Bench(options) => return bench::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Scale(options) => return scale::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Dist(options) => return dist::dist(&options).map(|()| ExitCode::SUCCESS),
        Task::Installation(options) => dist::installation(&options)?,
        Task::Boot(options) => return on_target::boot(&options),
        Task::OnTarget(options) => on_target::run(&options)?,
        Task::Builds(options) => return builds::run(&options).map(|()| ExitCode::SUCCESS),
        Task::Test => suite::everything()?,
        Task::Examples(options) => examples::run(&options)?,
        Task::Fuzz(options) => fuzz::run(&options)?,
        Task::Hierarchies(options) => hierarchies::run(&options)?,
        Task::Programs(options) => programs::run(&options)?,
        Task::Soak(options) => soak::run(&options)?,
        Task::PowerCuts(options) => power_cuts::run(&options)?,
        Task::StoreCuts(options) => store_cuts::run(&options)?,
        Task::Compat(options) => compat::run(&options)?,
        Task::Lint => suite::lints()?,
        Task::Conformance(options) => conformance::run(&options)?,
    };
    let Tally { passed, failures } = tally;
    failures.iter().for_each(|name| println!("failed: {name}"));
    println!("{passed} passed, {} failed", failures.len());
    Ok(if failures.is_empty() && passed > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn demo() -> Result<()> {
    let ibrik = tools::release_ibrik(None)?;
    for board in ibrik_boards::ALL {
        let arguments = ["run", "--board", board.name, "examples/Tour.java"];
        println!("\n$ ibrik {}", arguments.join(" "));
        tools::run(Command::new(&ibrik).args(arguments))?;
    }
    println!("\nThe command is {}. Try it on a program of your own.", ibrik.display());
    Ok(())
}
