//! The recorded figures of Linux and OpenJDK: `benchmarks/peers.tsv`.

use anyhow::{Context, Result};

struct Figure<'a> {
    benchmark: &'a str,
    board: &'a str,
    peer: &'a str,
    value: f64,
    checksum: &'a str,
}

/// In the order of the file, where each board's fastest peer comes first.
pub struct Peers<'a>(Vec<Figure<'a>>);

/// `openjdk17-zero` as `Zero`.
pub fn title(peer: &str) -> String {
    let (first, rest) = peer.rsplit('-').next().unwrap_or(peer).split_at(1);
    first.to_uppercase() + rest
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names.fold(Vec::new(), |mut seen, name| {
        seen.extend((!seen.contains(&name)).then_some(name));
        seen
    })
}

impl<'a> Peers<'a> {
    pub fn parse(table: &'a str) -> Option<Peers<'a>> {
        let figure = |line: &'a str| {
            let [benchmark, board, peer, value, checksum] =
                line.split('\t').collect::<Vec<_>>()[..]
            else {
                return None;
            };
            Some(Figure { benchmark, board, peer, value: value.parse().ok()?, checksum })
        };
        table.lines().skip(1).map(figure).collect::<Option<_>>().map(Peers)
    }

    pub fn boards(&self) -> Vec<&'a str> {
        distinct(self.0.iter().map(|figure| figure.board))
    }

    pub fn on(&self, board: &str) -> Vec<&'a str> {
        distinct(self.0.iter().filter(|figure| figure.board == board).map(|figure| figure.peer))
    }

    pub fn value(&self, benchmark: &str, board: &str, peer: &str) -> Result<f64> {
        let found =
            self.0.iter().find(|it| (it.benchmark, it.board, it.peer) == (benchmark, board, peer));
        Ok(found
            .with_context(|| format!("peers.tsv has no {benchmark} for {peer} on {board}"))?
            .value)
    }

    /// One for each of the board's peers.
    pub fn values(&self, benchmark: &str, board: &str) -> Result<Vec<f64>> {
        self.on(board).into_iter().map(|peer| self.value(benchmark, board, peer)).collect()
    }

    pub fn checksum(&self, benchmark: &str) -> Option<&'a str> {
        self.0.iter().find(|figure| figure.benchmark == benchmark).map(|figure| figure.checksum)
    }
}
