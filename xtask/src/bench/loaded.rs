//! `--loaded`: each benchmark as classes that the board loads, beside the same built into an open world.

use super::measure::{Benchmark, Runner};
use super::peers::{self, Peers};
use super::{Row, name_of, tables};
use crate::{launcher, tools};
use anyhow::Result;
use std::io::Seek;
use std::path::{Path, PathBuf};

/// Rounds to warm up, which the compiler needs, and rounds to take the median of.
const COMPILED: [&str; 2] = ["12", "9"];
const INTERPRETED: [&str; 2] = ["1", "1"];

/// A table for each board.
pub fn measure(
    runner: &Runner,
    folders: &[PathBuf],
    boards: &[&str],
    peers: &Peers,
) -> Result<String> {
    let mut text = Vec::new();
    for &board in boards {
        let firmware = launcher::build(&runner.ibrik, board)?;
        let rows =
            tools::in_parallel(folders, |folder| row(runner, folder, (board, &firmware), peers));
        let mut rows = rows.into_iter().collect::<Result<Vec<_>>>()?;
        rows.extend(Row::mean("Mean", &rows));
        let peer = peers::title(peers.on(board)[0]);
        let heading = [
            "Benchmark",
            "Built in",
            "Compiled",
            "Interpreted",
            &format!("Interpreted, to {peer}"),
        ];
        let cells = |Row { name, peers, ours, .. }: &Row| {
            let ratios = [ours[1] / ours[0], ours[2] / ours[0], ours[2] / peers[0]];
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

fn row(
    runner: &Runner,
    folder: &Path,
    (board, firmware): (&str, &Path),
    peers: &Peers,
) -> Result<Row> {
    let (name, benchmark) = (name_of(folder), Benchmark::compile(folder, peers)?);
    let loaded = |mode: &str, rounds| {
        let mut input = tempfile::tempfile()?;
        launcher::send(&benchmark.classes, &mut input)?;
        input.rewind()?;
        benchmark.run(
            runner.command(board).args(["--jit", mode]).stdin(input),
            Some(firmware),
            rounds,
        )
    };
    let built_in = benchmark.run(runner.command(board).arg("--open-world"), None, COMPILED)?;
    let ours = vec![built_in, loaded("hot", COMPILED)?, loaded("off", INTERPRETED)?];
    Ok(Row { name: name.into(), is_mean: false, peers: peers.values(name, board)?, ours })
}
