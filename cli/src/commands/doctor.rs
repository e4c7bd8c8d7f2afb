//! `ibrik doctor`: checks each thing that ibrik needs, and says how to get what is missing.

use crate::cleanup::Scratch;
use crate::emulator::Qemu;
use crate::output;
use crate::packages::{self, Need};
use crate::project::junit::{self, Installed};
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use ibrik_boards::Description;
use ibrik_builder::jdk::{Jdk, Modules};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

#[derive(Debug, Args)]
pub struct Doctor {
    /// The JDK to check
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Install what is missing with apt, dnf, pacman or brew, after asking
    #[arg(long)]
    fix: bool,
    /// Do not ask
    #[arg(long, short, requires = "fix")]
    yes: bool,
}

struct Finding {
    subject: &'static str,
    outcome: Result<String>,
    /// What to install if it is bad.
    cure: Option<Need>,
}

pub fn perform(options: &Doctor) -> Result<ExitCode> {
    let mut findings = examine(options.jdk.as_deref())?;
    let needs: Vec<Need> =
        findings.iter().filter(|it| it.outcome.is_err()).filter_map(|it| it.cure).collect();
    if options.fix && !needs.is_empty() && packages::install(&needs, options.yes)? {
        output::report("\n")?;
        findings = examine(options.jdk.as_deref())?;
    }
    let is_healthy = !findings.iter().any(Finding::is_error);
    if !options.fix && !is_healthy && !needs.is_empty() {
        output::say("`ibrik doctor --fix` installs what is missing");
    }
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Finding {
    /// A project may bring its own JUnit.
    fn is_error(&self) -> bool {
        self.outcome.is_err() && self.cure != Some(Need::JUnit)
    }
}

fn examine(chosen_jdk: Option<&Path>) -> Result<Vec<Finding>> {
    let finding = |subject, outcome, cure| Finding { subject, outcome, cure };
    let mut findings =
        vec![finding("JDK", jdk(chosen_jdk), chosen_jdk.is_none().then_some(Need::Jdk))];
    for board in ibrik_boards::ALL {
        findings.push(finding(board.name, qemu(board), Some(Need::Qemu(board.qemu_program))));
    }
    findings.push(finding("JUnit", junit(), Some(Need::JUnit)));
    let folder = Scratch::new().map(|_| std::env::temp_dir().display().to_string());
    findings.push(finding("TMPDIR", folder, None));
    for finding @ Finding { subject, outcome, .. } in &findings {
        let (word, text) = match outcome {
            Ok(fact) => ("ok", fact.clone()),
            Err(error) => (if finding.is_error() { "error" } else { "note" }, format!("{error:#}")),
        };
        output::report(format!(
            "{word:<6} {subject:<10} {}\n",
            text.replace('\n', "\n                ")
        ))?;
    }
    Ok(findings)
}

fn junit() -> Result<String> {
    let Installed { jupiter, vintage } = Installed::find();
    let jars: Vec<_> = jupiter
        .first()
        .into_iter()
        .chain(vintage.first())
        .map(|it| it.display().to_string())
        .collect();
    let missing =
        || anyhow!("none is installed, for projects that bring none\n  help: {}", junit::HELP);
    (!jars.is_empty()).then(|| jars.join(", ")).ok_or_else(missing)
}

fn jdk(chosen: Option<&Path>) -> Result<String> {
    let jdk = Jdk::locate(chosen)?;
    Modules::open(&jdk)?;
    let home = jdk.home.display();
    ensure!(
        jdk.javac().is_file(),
        "{home} has no javac, so only compiled classes can be run\n  help: install the whole JDK 17"
    );
    Ok(format!("{} in {home}", jdk.version))
}

fn qemu(board: &'static Description) -> Result<String> {
    let program = Qemu::find(board)?.program;
    let name = program.display();
    let output = Command::new(&program).arg("--version").output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    ensure!(
        output.status.success(),
        "{name} does not start: {}\n  help: reinstall QEMU",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    let version = String::from_utf8_lossy(&output.stdout);
    Ok(format!("{} at {name}", version.lines().next().unwrap_or_default()))
}
