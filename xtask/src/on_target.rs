//! `./dev on-target`: Rust tests that run on each board, and cargo's runner for them.

use crate::suite::Tally;
use crate::{cross, tools};
use anyhow::{Context, Result, bail, ensure};
use ibrik_boards::Description;
use ibrik_console::host::{Event, Receiver};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

pub const PACKAGE: &str = "ibrik-on-target";

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// As `timeout` gives it.
const TIMED_OUT: u8 = 124;

/// The board gets the eight bytes of this statistic back, as if its UART were looped.
const ECHO: &str = "echo";

#[derive(Default, clap::Args)]
pub struct Options {
    /// Run on this board alone
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
}

#[derive(clap::Args)]
pub struct Boot {
    /// Its name is the board's, with or without cargo's hash
    elf: PathBuf,
}

pub fn run(options: &Options) -> Result<Tally> {
    let (mut tally, target) = (Tally::default(), tools::target_folder()?);
    let chosen = options.board.as_deref().map(board).transpose()?;
    ensure!(
        chosen.is_none_or(|board| board.chip.is_none()),
        "these tests need RAM that can hold code; `cargo test -p ibrik microcontrollers` has that board's"
    );
    let is_chosen = |board: &&Description| chosen.is_none_or(|chosen| chosen == *board);
    for boards in cross::by_target(ibrik_boards::large().filter(is_chosen)) {
        let cargo = cross::cargo("test", PACKAGE, &boards, Path::new("."), &target);
        let mut cargo = cargo.map_err(anyhow::Error::msg)?;
        // Without it, all that the kernels have built would be built again to unwind.
        cargo.args(["-Zpanic-abort-tests", "--no-fail-fast"]);
        if target != Path::new("target").canonicalize().unwrap_or_default() {
            let triple = Path::new(boards[0].rust_target).file_stem().unwrap_or_default();
            let runner = format!("{} boot", std::env::current_exe()?.display());
            cargo.args(["--config", &format!("target.{}.runner={runner:?}", triple.display())]);
        }
        tally.tests(&format!("cargo test for {}", boards[0].rust_target), &mut cargo)?;
    }
    Ok(tally)
}

fn board(name: &str) -> Result<&'static Description> {
    ibrik_boards::find(name).with_context(|| format!("there is no board named `{name}`"))
}

/// Runs the file under QEMU, and gives the status that it sends. QEMU's own is always 0.
pub fn boot(Boot { elf }: &Boot) -> Result<ExitCode> {
    let name = elf.file_stem().unwrap_or_default().to_string_lossy();
    let board = board(&name).or_else(|_| board(name.rsplit_once('-').unwrap_or((&name, "")).0))?;
    let mut qemu = Command::new(board.qemu_program);
    qemu.args(board.qemu_machine)
        .args("-nodefaults -nic none -display none -no-reboot -serial stdio".split(' '))
        .args(["-icount", "shift=0,sleep=off"])
        .args(["-smp", &board.qemu_cores(board.max_cores.min(4)).to_string(), "-kernel"])
        .arg(elf);
    let qemu = qemu.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut qemu = qemu.with_context(|| format!("cannot run {}", board.qemu_program))?;

    let status = listen(&mut qemu).recv_timeout(TIME_LIMIT);
    // A QEMU that counts instructions may ignore any gentler signal.
    qemu.kill()?;
    let complaints = qemu.wait_with_output()?.stderr;
    match status {
        Ok(status) => Ok((status as u8).into()),
        Err(mpsc::RecvTimeoutError::Timeout) => {
            println!("FAILED\ntimed out after {} s", TIME_LIMIT.as_secs());
            Ok(TIMED_OUT.into())
        }
        Err(_) => bail!("QEMU ended with no status: {}", String::from_utf8_lossy(&complaints)),
    }
}

/// Passes the board's output on, and gives its status if it sends one.
fn listen(qemu: &mut Child) -> mpsc::Receiver<i32> {
    let (mut input, mut output) =
        qemu.stdin.take().zip(qemu.stdout.take()).expect("they are piped");
    let (exit, status) = mpsc::channel();
    thread::spawn(move || {
        let (mut receiver, mut buffer) = (Receiver::new(), [0; 4096]);
        while let Ok(count @ 1..) = output.read(&mut buffer) {
            receiver.receive(&buffer[..count], |event| match event {
                Event::Stdout(bytes) => _ = io::stdout().write_all(bytes),
                Event::Stderr(bytes) => _ = io::stderr().write_all(bytes),
                Event::Statistic { key: ECHO, value } => _ = input.write_all(&value.to_le_bytes()),
                Event::Exit(status) => _ = exit.send(status),
                _ => {}
            });
        }
    });
    status
}
