//! `ibrik verify`, the harness behind it, and `--trace hal`.

use crate::sandbox::{Outcome, Sandbox, repository};
use std::fs;
use std::path::Path;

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
    copy(repository(folder).as_ref(), &sandbox.path(""));
    sandbox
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
        &[&format!("\n{BOARD}: 12 passed, 0 failed"), "\ndesktop: 12 passed, 0 failed"],
    );

    let failed = sandbox.run(&format!("verify --board {BOARD},desktop --timeout 2 FailingTest"));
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
        assert_has(report("anEndlessLoop"), &["kept running for 2 s", "at Subject.spin"]);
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
