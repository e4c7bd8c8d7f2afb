//! `flash`, `monitor` and `run --port`, on virtual boards that `emulate` gives a pseudo-terminal.

use crate::sandbox::{Outcome, Sandbox, repository};
use serialport::{SerialPort, TTYPort};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, thread};

/// A sandbox in which `update.elf` is `Update.java`, and `boot` has stand-ins for a Pi's boot code.
fn with_update(board: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("Update.java", include_str!("Update.java"));
    sandbox.write("Firmware.java", repository("library/src/ibrik/Firmware.java"));
    sandbox.write("Kernel.java", repository("library/src/ibrik/vm/Kernel.java"));
    sandbox.jdk_tool("javac", "-d . Update.java Firmware.java Kernel.java");
    sandbox.run(&format!("build --board {board} -o update.elf Update")).succeeded();
    fs::create_dir(sandbox.path("boot")).unwrap();
    for name in ["bootcode.bin", "start.elf", "fixup.dat"] {
        sandbox.write(&format!("boot/{name}"), b"\x7fELF");
    }
    sandbox
}

/// It is asked to end when it is dropped.
pub struct Background(Child);

impl Background {
    /// Gives its first line of output too.
    pub fn start(command: &mut Command) -> (Background, String) {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (Background(child), line.trim().into())
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: the call touches no memory, and only `drop` reaps the process.
        unsafe { libc::kill(self.0.id() as libc::pid_t, signal) };
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.signal(libc::SIGTERM);
        let _ = self.0.wait();
    }
}

/// A virtual board whose firmware prints `old`.
struct Bench {
    emulate: Background,
    port: String,
    sandbox: Sandbox,
}

impl Bench {
    fn new(board: &str) -> Bench {
        let sandbox = with_update(board);
        sandbox.run("flash --disk board.img --boot-files boot update.elf old ends").succeeded();
        let (emulate, port) = Background::start(&mut sandbox.ibrik("emulate board.img"));
        let bench = Bench { emulate, port, sandbox };
        bench.run("monitor --reset --until-exit --timeout 60").succeeded();
        bench
    }

    fn ibrik(&self, line: &str) -> Command {
        let (command, rest) = line.split_once(' ').unwrap();
        self.sandbox.ibrik(&format!("{command} --port {} {rest}", self.port))
    }

    fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.ibrik(line))
    }

    #[track_caller]
    fn assert_boots(&self, name: &str) {
        assert_eq!(Background::start(&mut self.ibrik("monitor --reset --timeout 60")).1, name);
    }
}

#[track_caller]
fn assert_failed(outcome: Outcome, fact: &str) {
    assert!(outcome.status == Some(1) && outcome.stderr.contains(fact), "{outcome:#?}");
}

#[test]
fn every_board_keeps_a_good_firmware_and_goes_back_from_a_bad_one() {
    for board in ibrik_boards::ALL.iter().filter(|board| board.storage.is_some()) {
        let bench = Bench::new(board.name);
        assert_eq!(bench.run("flash update.elf new passes").succeeded().stdout, "new on trial\n");
        let bad = bench.run("flash update.elf bad dies");
        assert_failed(bad, "status 3 before it confirmed itself; the board has gone back");
        bench.assert_boots("new");
    }
}

#[test]
fn time_confirms_a_firmware_unless_it_defers_and_a_visitor_changes_nothing() {
    let bench = Bench::new("virt");
    bench.run("flash update.elf steady sleeps").succeeded();
    assert_failed(
        bench.run("flash --wait 4 update.elf stuck hangs"),
        "not confirmed itself in 4 s",
    );
    bench.emulate.signal(libc::SIGQUIT);
    bench.assert_boots("steady");

    bench.sandbox.write("input", "*");
    let input = File::open(bench.sandbox.path("input")).unwrap();
    let visit = Outcome::of(bench.ibrik("run update.elf visitor echoes").stdin(input));
    assert_eq!((visit.status, &*visit.stdout), (Some(42), "visitor\n"), "{visit:#?}");
    bench.assert_boots("steady");
}

#[test]
fn after_each_mistake_the_board_boots_what_it_had() {
    let bench = Bench::new("malta");
    bench.sandbox.run("build --board virt -o other.elf Update").succeeded();
    bench.run("flash other.elf new ends").refused(&["is malta, and the firmware is for virt"]);
    let mut huge = bench.ibrik("flash update.elf new ends");
    Outcome::of(huge.args(vec!["x".repeat(100_000); 11])).refused(&["a slot of malta holds"]);

    // More noise than the kernel's buffer holds.
    let mut noise = [0; 1500];
    fastrand::Rng::with_seed(1).fill(&mut noise);
    let (mut monitor, first) =
        Background::start(bench.ibrik("monitor --reset --timeout 60").stdin(Stdio::piped()));
    assert_eq!(first, "old");
    monitor.0.stdin.take().unwrap().write_all(&noise).unwrap();
    bench.run("flash update.elf new ends").refused(&["is busy"]);
    drop(monitor);
    bench.assert_boots("old");

    let (mut monitor, _) = Background::start(&mut bench.ibrik("monitor --reset --timeout 60"));
    bench.emulate.signal(libc::SIGTERM);
    let said = std::io::read_to_string(monitor.0.stderr.take().unwrap()).unwrap();
    assert!(said.contains("has gone"), "{said}");
}

#[test]
fn an_upload_gets_through_a_noisy_line() {
    let bench = Bench::new("virt");
    let ((mut near, far), timeout) = (TTYPort::pair().unwrap(), Duration::from_millis(5));
    let mut board =
        serialport::new(&bench.port, 0).exclusive(false).timeout(timeout).open().unwrap();
    near.set_timeout(timeout).unwrap();
    let line = format!("flash --port {} update.elf new ends", far.name().unwrap());
    let mut flash = bench.sandbox.ibrik(&line);
    let flash = thread::spawn(move || Outcome::of(&mut flash));
    let (mut buffer, mut sent) = ([0; 256], 0);
    let mut read = |port: &mut dyn SerialPort| match port.read(&mut buffer) {
        Err(cause) if cause.kind() == ErrorKind::TimedOut => Vec::new(),
        count => buffer[..count.unwrap()].to_vec(),
    };
    while !flash.is_finished() {
        let mut bytes = read(&mut near);
        for byte in &mut bytes {
            sent += 1;
            *byte ^= u8::from(sent % 2500 == 0);
        }
        board.write_all(&bytes).unwrap();
        near.write_all(&read(&mut *board)).unwrap();
    }
    assert!(flash.join().unwrap().succeeded().stderr.contains("retries on the line"));
    drop(board);
    bench.assert_boots("new");
}

#[test]
fn what_is_no_board_is_refused() {
    let sandbox = with_update("virt");
    sandbox.run("flash --port missing update.elf").refused(&["there is no port missing"]);
    sandbox.run("monitor --port update.elf").refused(&["update.elf is not a serial port"]);
    let (_near, far) = TTYPort::pair().unwrap();
    let silent = format!("flash --port {} --wait 0.2 update.elf", far.name().unwrap());
    sandbox.run(&silent).refused(&["no loader has answered", "silent"]);
    sandbox.run("run --port missing --count update.elf").refused(&["need QEMU"]);
    for line in ["flash --board loongson3 --port missing Update", "emulate --board loongson3 a"] {
        sandbox.run(line).refused(&["loongson3 has no flash"]);
    }
    sandbox.run("emulate update.elf").refused(&["no flash or card with a loader"]);
}

#[test]
fn a_disk_is_overwritten_only_by_consent_and_never_while_mounted() {
    let sandbox = with_update("malta");
    sandbox.write("disk", "precious");
    let answer = |text: &str| {
        sandbox.write("answer", text);
        let input = File::open(sandbox.path("answer")).unwrap();
        Outcome::of(sandbox.ibrik("flash --disk disk update.elf").stdin(input))
    };
    assert_failed(answer(""), "was left as it is");
    assert_failed(answer("no\n"), "will be lost");

    let disk = sandbox.path("disk");
    let script = format!("#!/bin/sh\necho '{} on /media/card type vfat (rw)'", disk.display());
    sandbox.write("boot/mount", script);
    fs::set_permissions(sandbox.path("boot/mount"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", sandbox.path("boot").display(), env::var("PATH").unwrap());
    Outcome::of(sandbox.ibrik("flash --disk disk --yes update.elf").env("PATH", path))
        .refused(&["is mounted on /media/card"]);
    assert_eq!(sandbox.read("disk"), b"precious");

    answer("y\n").succeeded();
    sandbox.run("emulate --board virt disk").refused(&["is for malta, not for virt"]);
}
