//! Counts the instructions of each benchmark on each board, and prints them beside the recorded
//! figures of OpenJDK. `benchmarks/README.md` gives the method.

use crate::tools;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = "benchmarks";
const RUN_OPTIONS: [&str; 5] = ["--count", "--heap", "64M", "--timeout", "300"];
/// Rounds to warm up, and rounds to take the median of.
const ARGUMENTS: [&str; 2] = ["4", "9"];
/// It prints no figure: its rows in `peers.tsv` are about starting up.
const BOOT: &str = "Boot";

#[derive(clap::Args)]
pub struct Options {
    /// Benchmarks, such as `Json` [default: all]
    names: Vec<String>,
    /// Run on this board alone
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// The command to measure [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
    /// More options for `ibrik run`
    #[arg(last = true)]
    flags: Vec<String>,
}

/// A row of `peers.tsv`.
struct Figure<'a> {
    benchmark: &'a str,
    board: &'a str,
    peer: &'a str,
    instructions: f64,
    checksum: &'a str,
}

/// One board's cells for one benchmark.
struct Measurement {
    instructions: f64,
    /// Our instructions over each peer's, in the order of [`peers_on`].
    ratios: Vec<f64>,
}

pub fn run(options: &Options) -> Result<()> {
    let table = fs::read_to_string(Path::new(ROOT).join("peers.tsv"))?;
    let figures: Vec<Figure> = table
        .lines()
        .skip(1)
        .map(Figure::parse)
        .collect::<Option<_>>()
        .context("peers.tsv is malformed")?;
    let ibrik = tools::ibrik(options.ibrik.as_deref())?;
    let boards: Vec<&str> = match &options.board {
        Some(board) => vec![board],
        None => ibrik_boards::one_of_each_isa().map(|board| board.name).collect(),
    };
    let mut folders = tools::programs(Path::new(ROOT), &options.names)?;
    folders.retain(|folder| !folder.ends_with(BOOT));
    let rows = tools::in_parallel(&folders, |folder| {
        boards
            .iter()
            .map(|board| measure(&ibrik, folder, board, &figures, options))
            .collect::<Vec<_>>()
    });

    println!("Instructions in one round, and their ratio to each peer's. Lower is better.\n");
    let mut heading = format!("{:<15}", "benchmark");
    for board in &boards {
        heading += &format!("{board:>13}");
        for peer in peers_on(board, &figures) {
            heading += &format!("{:>15}", format!("/ {}", peer.rsplit('-').next().unwrap_or(peer)));
        }
    }
    println!("{heading}");
    let print_row = |name: &str, cells: Vec<Option<&Measurement>>| {
        let columns = boards.iter().map(|board| peers_on(board, &figures).len());
        println!(
            "{name:<15}{}",
            cells.into_iter().zip(columns).map(format_cells).collect::<String>()
        );
    };
    for (folder, row) in folders.iter().zip(&rows) {
        print_row(name_of(folder), row.iter().map(|cell| cell.as_ref().ok()).collect());
    }
    let column =
        |index: usize| rows.iter().map(|row| row[index].as_ref().ok()).collect::<Option<Vec<_>>>();
    let means: Vec<_> = (0..boards.len()).map(|index| geometric_mean(&column(index)?)).collect();
    print_row("geometric mean", means.iter().map(Option::as_ref).collect());

    let errors: Vec<_> = rows.iter().flatten().filter_map(|cell| cell.as_ref().err()).collect();
    errors.iter().for_each(|error| println!("\nFAIL  {error:#}"));
    ensure!(errors.is_empty(), "{} runs failed", errors.len());
    println!("\nEvery checksum equals the peers'.");
    Ok(())
}

impl Figure<'_> {
    fn parse(line: &str) -> Option<Figure<'_>> {
        let [benchmark, board, peer, value, checksum] = line.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Figure { benchmark, board, peer, instructions: value.parse().ok()?, checksum })
    }
}

fn peers_on<'a>(board: &str, figures: &[Figure<'a>]) -> Vec<&'a str> {
    let mut peers: Vec<_> =
        figures.iter().filter(|it| it.board == board).map(|it| it.peer).collect();
    peers.sort_unstable();
    peers.dedup();
    peers
}

fn name_of(folder: &Path) -> &str {
    folder.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn measure(
    ibrik: &Path,
    folder: &Path,
    board: &str,
    figures: &[Figure],
    options: &Options,
) -> Result<Measurement> {
    let (name, sources) = (name_of(folder), tools::files(folder)?);
    let classes = tools::cached_classes(&sources, |out| {
        tools::run(tools::javac()?.arg("-d").arg(out).args(&sources))
    })?;
    let mut command = Command::new(ibrik);
    command.args(["run", "--board", board]).args(RUN_OPTIONS).args(&options.flags);
    let output = command.arg("-cp").arg(classes).arg("Main").args(ARGUMENTS).output()?;
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{name} on {board}: {}\n{stderr}", output.status);

    let field = |key| stdout.split_whitespace().find_map(|word| word.strip_prefix(key));
    let (checksum, instructions) =
        field("checksum=").zip(field("ns=")).with_context(|| format!("{name} printed {stdout}"))?;
    let instructions: f64 = instructions.parse()?;
    let own = figures.iter().filter(|figure| figure.benchmark == name);
    if let Some(Figure { checksum: expected, .. }) = own.clone().find(|it| it.checksum != checksum)
    {
        anyhow::bail!("{name} on {board}: the checksum is {checksum}, not {expected}");
    }
    ensure!(own.count() > 0, "peers.tsv has no checksum for {name}");
    let ratio = |peer| {
        let figure =
            figures.iter().find(|it| (it.benchmark, it.board, it.peer) == (name, board, peer));
        figure.map_or(f64::NAN, |figure| instructions / figure.instructions)
    };
    Ok(Measurement {
        instructions,
        ratios: peers_on(board, figures).into_iter().map(ratio).collect(),
    })
}

fn geometric_mean(column: &[&Measurement]) -> Option<Measurement> {
    let mean = |value: &dyn Fn(&Measurement) -> f64| {
        (column.iter().map(|cell| value(cell).ln()).sum::<f64>() / column.len() as f64).exp()
    };
    let ratios =
        (0..column.first()?.ratios.len()).map(|peer| mean(&|cell| cell.ratios[peer])).collect();
    Some(Measurement { instructions: mean(&|cell| cell.instructions), ratios })
}

fn format_cells((cell, peers): (Option<&Measurement>, usize)) -> String {
    let Some(Measurement { instructions, ratios }) = cell else {
        return format!("{:>13}{}", "failed", " ".repeat(15 * peers));
    };
    let format_ratio = |&ratio: &f64| match ratio {
        ..0.2 => format!("{:>15}", format!("1/{:.1}", 1.0 / ratio)),
        _ => format!("{ratio:>15.2}"),
    };
    format!("{instructions:>13.0}{}", ratios.iter().map(format_ratio).collect::<String>())
}
