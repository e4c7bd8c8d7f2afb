//! `ibrik test`, on the tests in `tests/junit`. JUnit's own engines say what is right.

use crate::sandbox::{Outcome, Sandbox, repository};
use ibrik_builder::jdk::Jdk;
use std::process::Command;

const JARS: &str = "junit4 junit-jupiter-api junit-jupiter-params";
const ENGINES: &str = "junit-platform-launcher junit-jupiter-engine junit-vintage-engine";

fn class_path(jars: &str) -> String {
    jars.split(' ').fold("out".into(), |path, jar| format!("{path}:/usr/share/java/{jar}.jar"))
}

fn compiled(sources: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in sources.split(' ') {
        sandbox.write(name, repository(&format!("tests/junit/{name}")));
    }
    let class_path = class_path(&format!("{JARS} {ENGINES}"));
    sandbox.jdk_tool("javac", &format!("-encoding UTF-8 -cp {class_path} -d out {sources}"));
    sandbox
}

fn test(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.run(&format!("test -cp {} {options}", class_path(JARS)))
}

/// The verdict and the name of each test.
fn verdicts(outcome: &Outcome) -> Vec<String> {
    let lines = outcome.stdout.lines().take_while(|line| !line.is_empty());
    lines.map(|line| format!("{} {}", line[..7].trim(), line.split_once('.').unwrap().1)).collect()
}

#[test]
fn results_messages_and_order_are_junits() {
    let sandbox = compiled("Vintage.java Jupiter.java Oracle.java");
    let ours = test(&sandbox, "--show-output --junit-xml results.xml");
    assert_eq!((ours.status, &*ours.stderr), (Some(1), ""), "{ours:#?}");

    let mut java = Command::new(Jdk::locate(None).unwrap().tool("java"));
    java.args(["-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp"]);
    java.args([&class_path(&format!("{JARS} {ENGINES}")), "Oracle", "results.xml"]);
    java.args(["agreed.Jupiter", "agreed.Vintage", "agreed.Vintage$Unready"]);
    let real = Outcome::of(java.current_dir(sandbox.path("."))).succeeded();
    let said =
        |text: &str| text.lines().filter(|it| it.starts_with("| ")).collect::<Vec<_>>().join("\n");
    assert_eq!(said(&ours.stdout), said(&real.stdout));

    let list = |options| test(&sandbox, &format!("--list {options}"));
    list("Vintage#fresh*in Shared.b")
        .printed("agreed.Jupiter$Shared.b\nagreed.Vintage.freshAgain\n");
    list("--tag quick,inner --exclude-tag inner").printed("agreed.Jupiter.composed\n");
    test(&sandbox, "Nothing").refused(&["no tests match"]);
    sandbox.run("test -cp out").refused(&["org.junit.jupiter.api.Test", "not on the class path"]);
    sandbox.run("test -cp gone").refused(&["no tests were found", "gone"]);
}

#[test]
fn a_test_that_takes_the_board_down_fails_alone() {
    let sandbox = compiled("Trouble.java");
    let outcome = test(&sandbox, "--heap 1M --timeout 6 Trouble");
    let expected = [
        "FAILED Trouble.a_exits",
        "FAILED Trouble.b_hangs",
        "FAILED Trouble.c_hoards",
        "ok Trouble.d_hasRoom",
        "FAILED Trouble.e_ignoresItsInterrupt",
        "FAILED Trouble.f_recurses",
        "ok Trouble.g_closesTheConsole",
        "ok Trouble.h_halts [1] 0",
        "FAILED Trouble.h_halts [2] 3",
        "ok Trouble.h_halts [3] 0",
        "FAILED Trouble.i_asserts",
        "ok Trouble$InFixtures.passes",
        "FAILED Trouble$InFixtures.(after all)",
    ];
    assert_eq!(verdicts(&outcome), expected, "{outcome:#?}");
    assert_eq!(outcome.status, Some(1));
    for fact in ["last words", "at trouble.Trouble.b_hangs(", "OutOfMemoryError", "50 milliseconds"]
    {
        assert!(outcome.stdout.contains(fact), "no {fact:?} in {}", outcome.stdout);
    }

    let outcome = test(&sandbox, "--board virt,malta Unsupported");
    let facts =
        ["@TestFactory", "@EnabledOnOs", "private", "TestReporter", "@Rule", "@RunWith(Suite)"];
    for fact in facts.into_iter().chain(["virt: 0 passed, 6 failed", "malta: 0 passed, 6 failed"]) {
        assert!(outcome.stdout.contains(fact), "no {fact:?} in {}", outcome.stdout);
    }
}
