//! `./dev examples`: the integration tests of each project in `examples/`.

use crate::suite::Tally;
use crate::tools;
use anyhow::{Result, ensure};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    /// Boards and `desktop`, joined by commas
    #[arg(long, value_name = "NAME", default_value = "all")]
    board: String,
    /// How often to run each test, with one build
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeat: u32,
    /// The command to test [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
    /// Folders of examples/ [default: all]
    names: Vec<String>,
}

impl Options {
    pub fn on_first_board() -> Options {
        let board = ibrik_boards::ALL[0].name.into();
        Options { board, repeat: 1, ibrik: None, names: Vec::new() }
    }
}

pub fn run(options: &Options) -> Result<Tally> {
    let ibrik = path::absolute(tools::ibrik(options.ibrik.as_deref())?)?;
    let verify = |project: &PathBuf| {
        let mut command = Command::new(&ibrik);
        command.args([
            "verify",
            "--board",
            &options.board,
            "--repeat",
            &options.repeat.to_string(),
        ]);
        let output = command.current_dir(project).output()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        println!("== {}\n{printed}{}", project.display(), String::from_utf8_lossy(&output.stderr));
        anyhow::Ok((printed, output.status.success()))
    };
    let (projects, mut tally) = (projects(&options.names)?, Tally::default());
    for (project, result) in projects.iter().zip(tools::in_parallel(&projects, verify)) {
        let (printed, has_passed) = result?;
        let failures =
            Vec::from_iter(printed.lines().filter_map(|it| it.strip_prefix("FAILED on ")));
        tally.passed += printed.lines().filter_map(passed).sum::<usize>();
        tally.failures.extend(failures.iter().map(|name| name.to_string()));
        if !has_passed && failures.is_empty() {
            tally.failures.push(project.display().to_string());
        }
    }
    Ok(tally)
}

/// The first number of a line such as `virt: 3 passed, 0 failed, 0 skipped`.
fn passed(line: &str) -> Option<usize> {
    line.strip_suffix(" skipped")?.split(' ').nth(1)?.parse().ok()
}

fn projects(names: &[String]) -> Result<Vec<PathBuf>> {
    let (root, has_tests) = (Path::new("examples"), |it: &PathBuf| it.join("src/it/java").is_dir());
    let mut projects = Vec::from_iter(names.iter().map(|name| root.join(name)));
    for project in &projects {
        ensure!(has_tests(project), "{} has no integration tests", project.display());
    }
    if names.is_empty() {
        projects.extend(fs::read_dir(root)?.flatten().map(|it| it.path()).filter(has_tests));
    }
    projects.sort();
    Ok(projects)
}
