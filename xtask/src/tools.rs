//! What the tasks share: the programs that they run, and running them on every core.

use crate::locate::Jdk;
use anyhow::{Context, Result, ensure};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

const MAINS: &[&str] = &["Main.java", "Main.kt", "Main.scala"];

/// The options of a task that generates its tests.
#[derive(clap::Args)]
pub struct Seeds {
    /// How many to try
    #[arg(long, default_value_t = 1000)]
    count: usize,
    /// The seed of the first; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    pub ibrik: Option<PathBuf>,
}

impl Seeds {
    pub fn first(count: usize) -> Seeds {
        Seeds { count, seed: 0, ibrik: None }
    }

    pub fn list(&self) -> Vec<u64> {
        (self.seed..).take(self.count).collect()
    }
}

pub fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub fn javac() -> Result<Command> {
    let mut javac = Command::new(Jdk::locate(None)?.javac());
    javac.args(["-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none", "-g"]);
    javac.env("LC_ALL", "C.UTF-8");
    Ok(javac)
}

/// Builds the command, unless one was chosen.
pub fn ibrik(chosen: Option<&Path>) -> Result<PathBuf> {
    chosen.map_or_else(|| build_ibrik("dev", "debug"), |path| Ok(path.into()))
}

/// Likewise, as users get it.
pub fn release_ibrik(chosen: Option<&Path>) -> Result<PathBuf> {
    chosen.map_or_else(|| build_ibrik("release", "release"), |path| Ok(path.into()))
}

fn build_ibrik(profile: &str, folder: &str) -> Result<PathBuf> {
    run(cargo().args(["build", "--profile", profile, "--bin", "ibrik"]))?;
    Ok(target_folder()?.join(folder).join("ibrik"))
}

pub fn target_folder() -> Result<PathBuf> {
    Ok(env::current_exe()?.ancestors().nth(2).context("xtask is outside a target folder")?.into())
}

pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status})");
    Ok(())
}

/// Every file below `folder`, sorted.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
    {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// The folders below `root` that hold a source of `Main`, narrowed to those in `names` if any.
pub fn programs(root: &Path, names: &[String]) -> Result<Vec<PathBuf>> {
    let is_main = |file: &PathBuf| MAINS.iter().any(|name| file.ends_with(name));
    let mains = files(root)?.into_iter().filter(is_main);
    let mut programs: Vec<PathBuf> =
        mains.filter_map(|main| main.parent().map(Into::into)).collect();
    let is_in = |program: &PathBuf, name: &String| program.starts_with(root.join(name));
    for name in names {
        ensure!(programs.iter().any(|it| is_in(it, name)), "{} holds no {name}", root.display());
    }
    programs.retain(|program| names.is_empty() || names.iter().any(|name| is_in(program, name)));
    Ok(programs)
}

/// The classes that `compile` makes of `sources`, kept for as long as the sources stay the same.
pub fn cached_classes(
    sources: &[PathBuf],
    compile: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    for source in sources {
        (source, fs::read(source)?).hash(&mut hasher);
    }
    let classes = target_folder()?.join(format!("compiled/{:016x}", hasher.finish()));
    if !classes.exists() {
        let draft = classes.with_extension(std::process::id().to_string());
        fs::create_dir_all(&draft)?;
        compile(&draft)?;
        // Another run may have got there first, with the same classes.
        fs::rename(&draft, &classes).or_else(|_| fs::remove_dir_all(&draft))?;
    }
    Ok(classes)
}

/// Maps `items` on every core, and keeps their order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|it| it.join().expect("a worker panicked")).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
