//! On a Cortex-M no other JVM compares, so the peer is the same algorithm in Rust.

use super::ROOT;
use super::measure::output;
use super::tables::{grouped, table};
use crate::{cross, tools};
use anyhow::{Context, Result};
use ibrik_boards::Description;
use std::path::Path;
use std::process::Command;

/// `benchmarks/rust` is written for this one.
pub const BOARD: &str = "mps2-an500";
const PACKAGE: &str = "baseline";
const GOALS: [&str; 2] = ["size", "speed"];

/// The table, for those of `names` that have a baseline, or for all.
pub fn compare(ibrik: &Path, names: &[String], flags: &[String]) -> Result<String> {
    let board = ibrik_boards::find(BOARD).context("the baseline's board is unknown")?;
    let mut rows = Vec::new();
    for line in run_rust(board)?.lines() {
        let (start, rust) = line.split_once(" ns=").context(line.to_owned())?;
        let (name, rust) = (start.split(' ').next().unwrap_or_default(), rust.parse()?);
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let mut row = vec![name.to_owned(), grouped(rust)];
        for goal in GOALS {
            let mut command = Command::new(ibrik);
            command.args(["run", "--count", "--timeout", "300", "--board", BOARD, "--opt", goal]);
            let printed = output(command.args(flags).arg(format!("{ROOT}/{name}/Main.java")))?;
            let java = printed.trim().strip_prefix(start).and_then(|it| it.strip_prefix(" ns="));
            let java: f64 = java.with_context(|| format!("{printed:?} is not {start}"))?.parse()?;
            row.extend([grouped(java), format!("{:.2}", java / rust)]);
        }
        rows.push(row);
    }
    let goals = GOALS.iter().flat_map(|goal| [format!("`--opt {goal}`"), "Ratio".into()]);
    let heading = ["Benchmark", "Rust"].map(String::from).into_iter().chain(goals).collect();
    let title = "instructions beside those of Rust at `opt-level = \"s\"`; less is better";
    Ok(format!("### `{BOARD}`: {title}\n\n{}", table(heading, rows)))
}

fn run_rust(board: &Description) -> Result<String> {
    let folder = tools::target_folder()?.join(PACKAGE);
    let mut cargo =
        cross::command("build", board.rust_target.as_ref(), &folder).map_err(anyhow::Error::msg)?;
    cargo.args(["--config", &format!("profile.{}.opt-level='s'", cross::PROFILE)]);
    tools::run(cargo.current_dir(Path::new(ROOT).join("rust")))?;
    let mut qemu = Command::new("timeout");
    qemu.args(["--signal=KILL", "60", board.qemu_program]).args(board.qemu_machine);
    qemu.args(["-nic", "none", "-display", "none", "-monitor", "none", "-serial", "stdio"]);
    qemu.args(["-no-reboot", "-icount", "shift=0,sleep=off", "-kernel"]);
    output(qemu.arg(folder.join(board.rust_target).join(cross::PROFILE).join(PACKAGE)))
}
