//! QEMU: finding it, starting it, and explaining why it ended.

use crate::cleanup::Child;
use crate::devices::{self, Attachment};
use crate::search_path;
use anyhow::{Context, Result, anyhow};
use ibrik_boards::{Description, Facts};
use ibrik_builder::firmware::LaunchOptions;
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{ChildStdin, ChildStdout, Command};
use std::thread::{self, JoinHandle};

/// What every QEMU is given: no devices but the board's own.
const BARE: &[&str] = &["-nodefaults", "-nic", "none", "-display", "none"];

/// For one run of one firmware: a reset ends it, and the UART is its standard streams.
const ONE_RUN: &[&str] = &["-no-reboot", "-serial", "stdio"];

pub struct Qemu {
    pub program: PathBuf,
    board: &'static Description,
}

/// The arguments that come before `-kernel FIRMWARE`.
pub fn arguments(board: &Description) -> impl Iterator<Item = &'static str> {
    board.qemu_machine.iter().chain(BARE).chain(ONE_RUN).copied()
}

impl Qemu {
    pub fn find(board: &'static Description) -> Result<Qemu> {
        let Description { name, qemu_program, .. } = board;
        let program = search_path::find(qemu_program).ok_or_else(|| {
            anyhow!(
                "the board {name} needs QEMU's {qemu_program}, which is not on PATH\n  \
                 help: install it: `apt install {qemu_program}`, or `brew install qemu`"
            )
        })?;
        warn_of_timer(board);
        Ok(Qemu { program, board })
    }

    /// The command for one run, which still lacks its firmware.
    pub fn for_one_run(&self, launch: &LaunchOptions, uarts: &[Attachment]) -> Result<Command> {
        let mut command = self.machine(launch.cores);
        match (launch.console, uarts) {
            (0, []) => _ = command.args(ONE_RUN),
            _ => devices::wire(command.arg("-no-reboot"), self.board, launch.console, uarts)?,
        }
        Ok(command)
    }

    /// The command for the board alone, with nothing to boot and nothing on its UART.
    pub fn machine(&self, cores: u32) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.board.qemu_machine).args(BARE);
        if let cores @ 2.. = self.board.qemu_cores(cores) {
            command.args(["-smp", &cores.to_string()]);
        }
        command
    }
}

/// QEMU has no argument for the rate of a timer that a board file can set.
fn warn_of_timer(board: &Description) {
    let (Some(own), Some(hz)) = (board.own, board.latitude.timer_hz) else { return };
    let speed = own.facts.tick as f64 / Facts::tick_at(hz) as f64;
    if own.facts.tick != 0 && (speed - 1.0).abs() >= 0.005 {
        crate::output::say(format_args!(
            "warning: QEMU's timer runs at {hz} Hz whatever `timer-hz` says, so here the program's \
             time passes {speed:.2} times as fast as it should"
        ));
    }
}

/// A running QEMU, which is killed when this is dropped.
pub struct Process {
    child: Child,
    complaints: JoinHandle<String>,
    has_extra_arguments: bool,
}

impl Process {
    /// Call it on the main thread. `extra` is what the user adds to the command.
    pub fn spawn(
        mut command: Command,
        extra: &[OsString],
    ) -> Result<(Process, ChildStdin, ChildStdout)> {
        let (child, pipes) = Child::spawn(command.args(extra))
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let complaints = thread::spawn(|| io::read_to_string(pipes.stderr).unwrap_or_default());
        let process = Process { child, complaints, has_extra_arguments: !extra.is_empty() };
        Ok((process, pipes.stdin, pipes.stdout))
    }

    /// For a QEMU that has closed its output too soon: the one time that its messages are shown.
    pub fn explain_end(self, what_happened: &str) -> anyhow::Error {
        let status = match self.child.wait() {
            Ok(status) => status,
            Err(cause) => return cause.into(),
        };
        let complaints = self.complaints.join().unwrap_or_default();
        let said: String = complaints.lines().map(|line| format!("\n  {line}")).collect();
        let help = match self.has_extra_arguments {
            false if status.success() => {
                "the board has reset, perhaps by its watchdog; `ibrik doctor` checks the installation"
            }
            false => "`ibrik doctor` checks the installation",
            true => "check what --qemu-arg adds; each takes one word",
        };
        anyhow!("{what_happened} ({status}){said}\n  help: {help}")
    }
}
