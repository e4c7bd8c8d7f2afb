//! `--loaded`: each benchmark as an app image and as classes that the board loads, beside the same built into an open world.

use super::measure::{Benchmark, Runner, scratch_file};
use super::peers::{self, Peers};
use super::{Row, name_of, tables};
use crate::{launcher, tools};
use anyhow::Result;
use std::fs;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Rounds to warm up, which the compiler needs, and rounds to take the median of.
const COMPILED: [&str; 2] = ["12", "9"];
const INTERPRETED: [&str; 2] = ["1", "1"];

/// The program that has every benchmark. Its first argument says which to run.
const CHOOSER: &str = "Benchmarks";

/// An open world takes long to build, so these two serve all benchmarks.
struct Firmwares<'a> {
    board: &'a str,
    launcher: PathBuf,
    built_in: PathBuf,
}

impl<'a> Firmwares<'a> {
    fn build(runner: &Runner, board: &'a str, together: &Path) -> Result<Self> {
        let built_in = scratch_file(&format!("built-in-{board}.elf"))?;
        let mut build = Command::new(&runner.ibrik);
        build.args(["build", "--open-world", "--board", board, "-o"]).arg(&built_in);
        tools::run(build.arg("-cp").arg(together).arg(CHOOSER))?;
        Ok(Firmwares { board, launcher: launcher::build(&runner.ibrik, board)?, built_in })
    }
}

/// Gives the classes of [`CHOOSER`], and those of each benchmark in a package of its own.
fn compile_together(folders: &[PathBuf]) -> Result<PathBuf> {
    let (mut sources, mut cases) = (Vec::new(), String::new());
    let mut add = |path: String, text: String| {
        let file = scratch_file(&path)?;
        sources.push(file.clone());
        anyhow::Ok(fs::write(file, text)?)
    };
    for folder in folders {
        let (name, text) = (name_of(folder), fs::read_to_string(folder.join("Main.java"))?);
        add(format!("{name}/Main.java"), format!("package {name}; {text}"))?;
        cases += &format!("case \"{name}\" -> {name}.Main.main(rest);");
    }
    let rest = "String[] rest = java.util.Arrays.copyOfRange(args, 1, args.length);";
    let main = "public static void main(String[] args) throws Exception";
    let chooser =
        format!("class {CHOOSER} {{ {main} {{ {rest} switch (args[0]) {{ {cases} }} }} }}");
    add(format!("{CHOOSER}.java"), chooser)?;
    tools::cached_classes(&sources, |out| {
        tools::run(tools::javac()?.arg("-d").arg(out).args(&sources))
    })
}

/// A table for each board.
pub fn measure(
    runner: &Runner,
    folders: &[PathBuf],
    boards: &[&str],
    peers: &Peers,
) -> Result<String> {
    let mut text = Vec::new();
    let together = compile_together(folders)?;
    for &board in boards {
        let firmwares = Firmwares::build(runner, board, &together)?;
        let rows = tools::in_parallel(folders, |folder| row(runner, folder, &firmwares, peers));
        let mut rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
        rows.extend(Row::mean("Mean", &rows));
        let peer = peers::title(peers.on(board)[0]);
        let heading = [
            "Benchmark",
            "Built in",
            "App image",
            "Compiled",
            "Interpreted",
            &format!("Interpreted, to {peer}"),
        ];
        let cells = |Row { name, peers, ours, .. }: &Row| {
            let ratios =
                [ours[1] / ours[0], ours[2] / ours[0], ours[3] / ours[0], ours[3] / peers[0]];
            let cells = [name.clone(), tables::grouped(ours[0])].into_iter();
            cells.chain(ratios.map(|ratio| format!("{ratio:.2}"))).collect()
        };
        let table =
            tables::table(heading.map(String::from).into(), rows.iter().map(cells).collect());
        text.push(format!(
            "### `{board}`: instructions built in, and as multiples of that\n\n{table}"
        ));
    }
    Ok(text.join("\n"))
}

fn row(runner: &Runner, folder: &Path, firmwares: &Firmwares, peers: &Peers) -> Result<Row> {
    let (name, benchmark) = (name_of(folder), Benchmark::compile(folder, peers)?);
    let Firmwares { board, launcher, built_in } = firmwares;
    let loaded = |mode: &str, rounds| {
        let mut input = tempfile::tempfile()?;
        launcher::send(&benchmark.classes, &mut input)?;
        input.rewind()?;
        let mut command = runner.command(board);
        benchmark.count(command.args(["--jit", mode]).stdin(input), &[launcher.as_ref()], rounds)
    };
    let program = [built_in.as_ref(), name.as_ref()];
    let built_in = benchmark.count(&mut runner.command(board), &program, COMPILED)?;
    let mut command = runner.command(board);
    let _image = launcher::add_app(&mut command, launcher, benchmark.classes.as_ref(), [])?;
    let app = benchmark.count(&mut command, &[launcher.as_ref()], COMPILED)?;
    let ours = vec![built_in, app, loaded("hot", COMPILED)?, loaded("off", INTERPRETED)?];
    Ok(Row { name: name.into(), is_mean: false, peers: peers.values(name, board)?, ours })
}
