//! Installs what ibrik needs with the system's package manager, after asking.

use crate::{output, search_path};
use anyhow::{Context, Result, bail, ensure};
use std::fmt;
use std::io::{self, Write};
use std::process::Command;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Jdk,
    JUnit,
    /// This program of QEMU's.
    Qemu(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    Apt,
    Dnf,
    Pacman,
    Brew,
}

/// Homebrew is last: on Linux, the system's own packages fit better.
const MANAGERS: [Manager; 4] = [Manager::Apt, Manager::Dnf, Manager::Pacman, Manager::Brew];

impl Manager {
    fn program(self) -> &'static str {
        ["apt-get", "dnf", "pacman", "brew"][self as usize]
    }

    /// The user has agreed by then, so none of them asks again.
    fn install_arguments(self) -> &'static [&'static str] {
        match self {
            Manager::Apt => &["install", "--yes", "--no-install-recommends"],
            Manager::Dnf => &["install", "--assumeyes"],
            Manager::Pacman => &["--sync", "--needed", "--noconfirm"],
            Manager::Brew => &["install"],
        }
    }

    fn package(self, need: Need) -> Option<&'static str> {
        Some(match (need, self) {
            (Need::Jdk, Manager::Apt) => "openjdk-17-jdk-headless",
            (Need::Jdk, Manager::Dnf) => "java-17-openjdk-devel",
            (Need::Jdk, Manager::Pacman) => "jdk17-openjdk",
            (Need::Jdk, Manager::Brew) => "openjdk@17",
            (Need::JUnit, Manager::Apt | Manager::Dnf) => "junit5",
            (Need::JUnit, Manager::Pacman) => "junit",
            (Need::JUnit, Manager::Brew) => return None,
            (Need::Qemu(_), Manager::Brew) => "qemu",
            (Need::Qemu(program), _) if program.starts_with("qemu-system-mips") => {
                "qemu-system-mips"
            }
            (Need::Qemu("qemu-system-aarch64"), Manager::Apt) => "qemu-system-arm",
            (Need::Qemu(program), _) => program,
        })
    }
}

/// A command line, as it is shown before it runs.
struct Step(Vec<&'static str>);

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

/// Says whether anything was tried.
pub fn install(needs: &[Need], has_consent: bool) -> Result<bool> {
    let Some(manager) = MANAGERS.into_iter().find(|it| is_on_path(it.program())) else {
        bail!(
            "there is no apt-get, dnf, pacman or brew to install with\n  \
             help: install JDK 17 and QEMU the way this system does, and run `ibrik doctor` again"
        );
    };
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let needs_sudo = manager != Manager::Brew && unsafe { libc::geteuid() } != 0;
    let steps = steps(manager, needs, needs_sudo);
    if steps.is_empty() {
        return Ok(false);
    }
    let listed: String = steps.iter().map(|step| format!("\n  {step}")).collect();
    ensure!(
        !needs_sudo || is_on_path("sudo"),
        "installing takes root, and there is no sudo\n  help: run these as root:{}",
        listed.replace("sudo ", "")
    );
    output::say(format_args!("\nThese commands install what is missing:{listed}"));
    ensure!(has_consent || agrees()?, "nothing was installed\n  help: answer `y`, or give --yes");
    for step in &steps {
        let status = Command::new(step.0[0]).args(&step.0[1..]).stdout(io::stderr()).status();
        let status = status.with_context(|| format!("cannot run `{step}`"))?;
        if !status.success() {
            output::say(format_args!("warning: `{step}` failed ({status})"));
        }
    }
    Ok(true)
}

/// One for each package, since a system that has no JDK 17 to offer should still get QEMU.
fn steps(manager: Manager, needs: &[Need], needs_sudo: bool) -> Vec<Step> {
    let mut packages: Vec<_> = needs.iter().filter_map(|&need| manager.package(need)).collect();
    packages.sort();
    packages.dedup();
    let step = |arguments: &[&'static str], package| {
        let start = needs_sudo.then_some("sudo").into_iter().chain([manager.program()]);
        Step(start.chain(arguments.iter().copied()).chain(package).collect())
    };
    let update = (manager == Manager::Apt && !packages.is_empty()).then(|| step(&["update"], None));
    update
        .into_iter()
        .chain(packages.iter().map(|&it| step(manager.install_arguments(), Some(it))))
        .collect()
}

/// The end of input is a no.
fn agrees() -> Result<bool> {
    io::stderr().write_all(b"Run them? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !io::IsTerminal::is_terminal(&io::stdin()) || answer.is_empty() {
        output::say("");
    }
    Ok(["y", "yes"].contains(&&*answer.trim().to_lowercase()))
}

fn is_on_path(program: &str) -> bool {
    search_path::find(program).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_package_is_installed_once() {
        let qemu = Need::Qemu("qemu-system-aarch64");
        let needs = [qemu, Need::Jdk, qemu, Need::Qemu("qemu-system-mips64el"), Need::JUnit];
        let lines = |manager, sudo| {
            steps(manager, &needs, sudo).iter().map(Step::to_string).collect::<Vec<_>>()
        };
        assert_eq!(lines(Manager::Brew, false), ["brew install openjdk@17", "brew install qemu"]);
        assert_eq!(lines(Manager::Apt, true)[..1], ["sudo apt-get update"]);
        assert_eq!(
            lines(Manager::Dnf, true)[2],
            "sudo dnf install --assumeyes qemu-system-aarch64"
        );
        assert_eq!(lines(Manager::Pacman, false).len(), 4);
    }
}
