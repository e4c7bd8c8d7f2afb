//! `ibrik verify`, the harness behind it, and `--trace hal`.

use crate::sandbox::{Outcome, Sandbox};
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const BOARD: &str = ibrik_boards::ALL[0].name;

/// A sandbox that is a copy of one of this repository's projects.
fn project(folder: &str) -> Sandbox {
    fn copy(from: &Path, to: &Path) {
        for entry in fs::read_dir(from).unwrap().flatten().filter(|it| it.file_name() != "target") {
            let (from, to) = (entry.path(), to.join(entry.file_name()));
            if from.is_dir() {
                fs::create_dir(&to).unwrap();
                copy(&from, &to);
            } else {
                fs::copy(from, to).unwrap();
            }
        }
    }
    let sandbox = Sandbox::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder), &sandbox.path(""));
    sandbox
}

/// A command that runs until this is dropped.
struct Background(Child);

impl Background {
    fn start(sandbox: &Sandbox, line: &str) -> Background {
        Background(
            sandbox.ibrik(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap(),
        )
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn first_line(stream: &mut Option<impl Read>) -> String {
    BufReader::new(stream.as_mut().unwrap()).lines().next().unwrap().unwrap()
}

fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

#[test]
fn time_devices_and_failures_are_the_same_on_a_board_and_the_desktop() {
    let sandbox = project("tests/harness");
    let Outcome { stdout, .. } =
        sandbox.run(&format!("verify --board {BOARD},desktop HarnessTest")).succeeded();
    assert_has(
        &stdout,
        &[&format!("\n{BOARD}: 14 passed, 0 failed"), "\ndesktop: 14 passed, 0 failed"],
    );

    let failed = sandbox.run(&format!("verify --board {BOARD},desktop --timeout 4 FailingTest"));
    assert_eq!(failed.status, Some(1));
    for board in [BOARD, "desktop"] {
        let report = |test: &str| {
            let start = format!("{board}: FailingTest.{test}\n");
            failed
                .stdout
                .split("FAILED on ")
                .find(|it| it.starts_with(&start))
                .expect(&failed.stdout)
        };
        assert_has(
            report("anAssertion"),
            &["expected: <true>", "FailingTest.java:", "pin led output low"],
        );
        assert_has(report("aCrashThatNothingAwaits"), &["ended with status 1", "at Subject.main"]);
        assert_has(report("anEndlessLoop"), &["kept running for 4 s", "at Subject.spin"]);
    }
    sandbox.run("verify nothing").refused(&["no tests match"]);
    sandbox.run("harness --protocol 0 -cp . Subject").refused(&["version 0", "ibrik api"]);
}

#[test]
fn only_a_build_that_asks_for_them_holds_the_agent_or_the_tracer() {
    let sandbox = project("examples/blink");
    let holds = |file: &str, name: &str| {
        sandbox.read(file).windows(name.len()).any(|it| it == name.as_bytes())
    };
    sandbox.run("build -o plain.elf").succeeded();
    sandbox.run("build --trace hal -o traced.elf").succeeded();
    assert!(
        holds("plain.elf", "ibrik.hal.DigitalOutput")
            && holds("traced.elf", "ibrik.vm.agent.Tracer")
    );
    for name in ["ibrik.vm.agent", "ibrik/vm/agent", "Prelude", "ibrik.harness"] {
        assert!(!holds("plain.elf", name), "{name}");
    }
    assert!(!holds("traced.elf", "ibrik.vm.agent.Agent"));
    sandbox.run("run --trace hal plain.elf").refused(&["plain.elf", "--trace hal"]);

    let run = sandbox.run("run --timeout 2 --vcd pins.vcd traced.elf");
    assert_has(&run.stderr, &["[hal] ", " pin led output high\n", " pin led write low\n"]);
    assert_has(
        &String::from_utf8(sandbox.read("pins.vcd")).unwrap(),
        &["$var wire 1 A led $end", "\n1A\n", "\n0A\n"],
    );
}

#[test]
#[ignore = "on a busy host, QEMU takes minutes over the upload"]
fn tests_run_on_a_board_at_a_port() {
    let sandbox = project("examples/blink");
    let mut board = Background::start(&sandbox, "emulate flash.img");
    let port = first_line(&mut board.0.stdout);
    let line = format!("verify --port {port} blinksOnceASecond");
    let verified = Outcome::of(&mut sandbox.ibrik(&line)).succeeded();
    assert_has(&verified.stdout, &[": 1 passed, 0 failed"]);
}

#[test]
fn mbpoll_reads_and_writes_the_modbus_example_through_a_real_driver() {
    let sandbox = project("examples/modbus");
    let mut device = Background::start(&sandbox, "run -Dmodbus.silence-ms=300 --uart serial=pty");
    let notice = first_line(&mut device.0.stderr);
    let port = notice.strip_prefix("ibrik: the UART serial is ").expect(&notice);
    assert_eq!(first_line(&mut device.0.stdout), "device 17 at 19200 8E1");

    let mbpoll = |options: &str, values: &[&str]| {
        let mut command = Command::new("mbpoll");
        command.args("-m rtu -a 17 -o 10 -0 -1".split(' ')).args(options.split(' '));
        let Outcome { stdout, stderr, .. } = Outcome::of(command.arg(port).args(values));
        (stdout + &stderr).split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_has(&mbpoll("-t 4 -r 3", &["1234", "77"]), &["Written 2 references"]);
    assert_has(&mbpoll("-t 4 -r 2 -c 3", &[]), &["[2]: 0 [3]: 1234 [4]: 77"]);
    assert_has(&mbpoll("-t 0 -r 0", &["1"]), &["Written 1 references"]);
    assert_has(&mbpoll("-t 0 -r 0 -c 2", &[]), &["[0]: 1 [1]: 0"]);
    assert_has(&mbpoll("-t 4 -r 16", &[]), &["Illegal data address"]);
}
