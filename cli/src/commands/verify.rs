//! `ibrik verify`: compiles a project's integration tests, and runs them on a JVM.
//!
//! The tests start `ibrik harness` themselves, just as they do in an IDE or under Maven.

use crate::boards;
use crate::cleanup::Child;
use crate::harness::DESKTOP;
use crate::project::Project;
use anyhow::{Context, Result};
use clap::Args;
use ibrik_builder::jdk::Jdk;
use std::env;
use std::path::{self, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

#[derive(Debug, Args)]
pub struct Verify {
    /// Boards and `desktop`, joined by commas, or `all` [default: the first board]
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// The board's serial port, or `auto` for the only USB adapter [default: use QEMU]
    #[arg(long, value_name = "PATH")]
    port: Option<String>,
    /// The speed of the port [default: 115200, as on every board]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(50..))]
    baud: Option<u32>,
    #[command(flatten)]
    signer: crate::signing::Signer,
    /// Fail a test whose program computes for longer without waiting [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds)]
    timeout: Option<Duration>,
    /// Run the tests this often with one build, and stop at a failure
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(i32).range(1..))]
    repeat: i32,
    /// Print these events, as `ibrik run` does; `hal` is pins and transfers
    #[arg(long, value_name = "EVENTS")]
    trace: Option<String>,
    /// Write each test's pins and transfers to this folder, as VCD
    #[arg(long, value_name = "DIR")]
    vcd_dir: Option<PathBuf>,
    /// The JDK 17 to use [default: search for one]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Run only tests with this in `package.Class.method`; `*` is any text
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
}

pub fn perform(options: &Verify) -> Result<ExitCode> {
    let boards = chosen_boards(options.board.as_deref())?;
    let project = Project::find()
        .context("this folder is in no project\n  help: run `ibrik verify` beside an ibrik.toml")?;
    let jdk = Jdk::locate(options.jdk.as_deref())?;
    let tests = project.integration_tests(&jdk)?;

    let mut java = Command::new(jdk.tool("java"));
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-ea"]);
    java.arg("-Dfile.encoding=UTF-8").env("LC_ALL", "C.UTF-8");
    java.arg(format!("-Dibrik.command={}", env::current_exe()?.display()));
    java.arg(format!("-Dibrik.options={}", options.for_harness(&jdk)));
    java.args(options.timeout.map(|it| format!("-Dibrik.timeout={:.9}", it.as_secs_f64())));
    java.arg("-cp").arg(env::join_paths(&tests.class_path)?).arg(ibrik_harness::LAUNCHER_CLASS);
    java.arg(path::absolute(&tests.classes)?).arg(boards.join(",")).arg(options.repeat.to_string());
    java.args(&options.filters);

    let child = Child::spawn_on_terminal(java.stdin(Stdio::null()));
    let child = child.with_context(|| format!("cannot run {}", java.get_program().display()))?;
    Ok(if child.wait()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Verify {
    /// One on each line.
    fn for_harness(&self, jdk: &Jdk) -> String {
        let options = [
            ("jdk", Some(jdk.home.display().to_string())),
            ("port", self.port.clone()),
            ("baud", self.baud.map(|it| it.to_string())),
            ("sign", self.signer.sign.as_ref().map(|it| it.display().to_string())),
            ("trace", self.trace.clone()),
            ("vcd-dir", self.vcd_dir.as_ref().map(|it| it.display().to_string())),
        ];
        options
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}\n", value?)))
            .collect()
    }
}

fn chosen_boards(names: Option<&str>) -> Result<Vec<&'static str>> {
    let find = |name: &str| match name.trim() {
        DESKTOP => Ok(DESKTOP),
        name => boards::find(name).map(boards::argument),
    };
    match names {
        None => Ok(vec![ibrik_boards::ALL[0].name]),
        Some("all") => Ok(ibrik_boards::ALL.iter().map(|it| it.name).chain([DESKTOP]).collect()),
        Some(names) => names.split(',').map(find).collect(),
    }
}
