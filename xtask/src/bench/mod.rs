//! Counts the instructions of each benchmark on each board that has a peer, and prints them beside
//! the recorded figures of OpenJDK. `docs/performance.md` gives the method.

mod baseline;
mod chart;
mod loaded;
mod measure;
mod peers;
mod tables;

use crate::tools;
use anyhow::{Context, Result};
use measure::{Build, Runner};
use peers::Peers;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = "benchmarks";
/// The programs that came after the compiler was tuned. They have a mean of their own.
const FURTHER: &str = "benchmarks/further";
/// It prints no figure: its rows in `peers.tsv` are about starting up.
const BOOT: &str = "Boot";
const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";
/// What lies between these two lines of the page is replaced.
const MARKS: [&str; 2] = ["<!-- From here on, ./dev bench --write -->\n", "<!-- Up to here -->\n"];

#[derive(clap::Args)]
pub struct Options {
    /// Benchmarks, such as `Json`, `further` or `further/Text` [default: all]
    names: Vec<String>,
    /// Run on this board alone
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// Leave out the builds with a profile or with tables
    #[arg(long)]
    quick: bool,
    /// Load them on the board, and compare that with building them into an open world
    #[arg(long, conflicts_with_all = ["quick", "write"])]
    loaded: bool,
    /// Also put the tables and the chart into docs/performance.md
    #[arg(long, conflicts_with_all = ["names", "board", "quick", "flags"])]
    write: bool,
    /// The command to measure [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
    /// More options for `ibrik run`
    #[arg(last = true)]
    flags: Vec<String>,
}

/// One board's figures.
struct Results<'a> {
    board: &'a str,
    /// The fastest first. Ratios are to that one.
    peers: Vec<&'a str>,
    builds: &'a [Build],
    /// Each group of benchmarks is followed by its mean.
    rows: Vec<Row>,
}

/// Instructions in one round: for each peer, and for each build.
struct Row {
    name: String,
    is_mean: bool,
    peers: Vec<f64>,
    ours: Vec<f64>,
}

pub fn run(options: &Options) -> Result<()> {
    let table = fs::read_to_string(Path::new(ROOT).join("peers.tsv"))?;
    let peers = Peers::parse(&table).context("peers.tsv is malformed")?;
    let mut boards = peers.boards();
    boards.retain(|board| options.board.as_deref().is_none_or(|wanted| wanted == *board));
    let ibrik = tools::ibrik(options.ibrik.as_deref())?;
    let beside_rust = || baseline::compare(&ibrik, &options.names, &options.flags);
    if options.board.as_deref() == Some(baseline::BOARD) {
        println!("{}\nEvery checksum equals Rust's.", beside_rust()?);
        return Ok(());
    }
    anyhow::ensure!(
        !boards.is_empty(),
        "only these boards have peers: {}, {}",
        peers.boards().join(", "),
        baseline::BOARD
    );
    let mut folders = tools::programs(Path::new(ROOT), &options.names)?;
    folders.retain(|folder| !folder.ends_with(BOOT));
    let builds = &Build::ALL[..if options.quick { 1 } else { Build::ALL.len() }];
    let runner = Runner { ibrik: ibrik.clone(), flags: &options.flags };
    if options.loaded {
        let tables = loaded::measure(&runner, &folders, &boards, &peers)?;
        println!("{tables}\nEvery checksum equals the peers'.");
        return Ok(());
    }
    let counts =
        tools::in_parallel(&folders, |folder| runner.measure(folder, &boards, builds, &peers));
    let counts = counts.into_iter().collect::<Result<Vec<_>>>()?;

    let mut results = Vec::new();
    for (index, &board) in boards.iter().enumerate() {
        let mut rows = Vec::new();
        for (is_further, mean) in [(false, "Mean of the tuned"), (true, "Mean of the further")] {
            let first = rows.len();
            let group = folders.iter().zip(&counts);
            for (folder, counts) in group.filter(|it| it.0.starts_with(FURTHER) == is_further) {
                let (name, ours) = (name_of(folder), counts[index].clone());
                rows.push(Row {
                    name: name.into(),
                    is_mean: false,
                    peers: peers.values(name, board)?,
                    ours,
                });
            }
            rows.extend(Row::mean(mean, &rows[first..]));
        }
        results.push(Results { board, peers: peers.on(board), builds, rows });
    }
    let mut text: Vec<String> = results.iter().map(tables::speed).collect();
    if options.names.is_empty() && options.board.is_none() {
        text.push(beside_rust()?);
    }
    if options.names.is_empty() {
        let starts = boards.iter().map(|&board| Ok((board, runner.start_up(board)?)));
        text.push(tables::start_up(&starts.collect::<Result<Vec<_>>>()?, &peers)?);
    }
    println!("{}\nEvery checksum equals the peers'.", text.join("\n"));
    if options.write {
        let page = fs::read_to_string(PAGE)?;
        let page = replace_marked(&page, &text.join("\n"))
            .with_context(|| format!("{PAGE} lacks {MARKS:?}"))?;
        fs::write(PAGE, page)?;
        fs::write(CHART, chart::draw(&results))?;
    }
    Ok(())
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn replace_marked(page: &str, text: &str) -> Option<String> {
    let [start, end] = MARKS;
    let (before, rest) = page.split_once(start)?;
    Some(format!("{before}{start}\n{text}\n{end}{}", rest.split_once(end)?.1))
}

impl Row {
    /// The geometric mean of each column, if there are rows.
    fn mean(name: &str, rows: &[Row]) -> Option<Row> {
        let mean = |columns: fn(&Row) -> &Vec<f64>| {
            let of_column = |at: usize| rows.iter().map(|row| columns(row)[at].ln()).sum::<f64>();
            let all = 0..columns(rows.first()?).len();
            Some(all.map(|at| (of_column(at) / rows.len() as f64).exp()).collect())
        };
        Some(Row {
            name: name.into(),
            is_mean: true,
            peers: mean(|row| &row.peers)?,
            ours: mean(|row| &row.ours)?,
        })
    }
}

impl Results<'_> {
    /// Beside an interpreter, fractions are hard to read: ratios then say how many times fewer.
    fn is_inverted(&self) -> bool {
        self.rows.iter().all(|row| row.ours[0] * 5.0 < row.peers[0])
    }

    fn ratio(&self, row: &Row, instructions: f64) -> f64 {
        if self.is_inverted() { row.peers[0] / instructions } else { instructions / row.peers[0] }
    }

    fn format_ratio(&self, ratio: f64) -> String {
        format!("{ratio:.*}", if self.is_inverted() { 0 } else { 2 })
    }

    fn meaning(&self) -> String {
        match (self.is_inverted(), peers::title(self.peers[0])) {
            (true, peer) => format!("times fewer instructions than {peer}; more is better"),
            (false, peer) => format!("instructions as a share of {peer}'s; less is better"),
        }
    }
}

#[test]
fn means_are_geometric_and_only_the_marked_text_is_replaced() {
    let row =
        |ours| Row { name: String::new(), is_mean: false, peers: vec![1.0], ours: vec![ours] };
    assert!((Row::mean("", &[row(2.0), row(8.0)]).unwrap().ours[0] - 4.0).abs() < 1e-9);
    let [start, end] = MARKS;
    let page = replace_marked(&format!("a\n{start}old\n{end}z"), "new\n");
    assert_eq!(page, Some(format!("a\n{start}\nnew\n\n{end}z")));
    assert_eq!(replace_marked("a", "new"), None);
}
