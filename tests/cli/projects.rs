//! `ibrik new`, `ibrik.toml`, Maven, completions and `doctor --fix`.

use crate::sandbox::{Outcome, Sandbox};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

const FOLDER: &str = "mon café";

/// Writes a stand-in for a program into `bin`.
fn stand_in(sandbox: &Sandbox, name: &str, script: &str) {
    let name = format!("bin/{name}");
    fs::create_dir_all(sandbox.path("bin")).unwrap();
    sandbox.write(&name, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.path(&name), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_new_project_runs_builds_and_tests_at_once() {
    let sandbox = Sandbox::new();
    let file = |name: &str| format!("{FOLDER}/{name}");
    let command = |folder: &str, line: &str| {
        let mut command = sandbox.ibrik(line);
        command.current_dir(sandbox.path(&file(folder))).env("LC_ALL", "C");
        command
    };
    let run = |line: &str| Outcome::of(&mut command("", line));
    fs::create_dir(sandbox.path(FOLDER)).unwrap();
    run("new").succeeded();
    run("new").refused(&["ibrik.toml exists"]);
    assert!(run("run").succeeded().stdout.ends_with("reading 23, average 24\n"));

    let compiled_at = || {
        let class = sandbox.path(&file("target/ibrik/classes/app/Main.class"));
        class.metadata().unwrap().modified().unwrap()
    };
    let first = compiled_at();
    let tested = Outcome::of(&mut command("src/main", "test")).succeeded();
    assert!(tested.stdout.ends_with("virt: 2 passed, 0 failed, 0 skipped\n"), "{tested:#?}");
    assert_eq!(compiled_at(), first);
    let mut without_junit = command("", "test");
    without_junit.env("IBRIK_SYSTEM_JARS", "none").env("HOME", "none");
    without_junit.env("JAVA_HOME", ibrik_builder::jdk::Jdk::locate(None).unwrap().home);
    Outcome::of(&mut without_junit).refused(&["need JUnit", "lib/test"]);

    let echo = "class Echo { public static void main(String[] words) {
        System.out.println(String.join(\"+\", words) + System.getProperty(\"a.b\")); } }";
    sandbox.write(&file("src/main/java/Echo.java"), echo);
    run("run").refused(&["Echo, app.Main"]);
    sandbox.write(&file("ibrik.toml"), "main = 'Echo'\narguments = ['x']\n[properties]\na.b = 1");
    run("build").succeeded();
    let firmware = sandbox.path(&file(&format!("target/ibrik/{FOLDER}-virt.elf")));
    Outcome::of(command("", "run --count").arg(firmware)).printed("x1\n");
    run("run -Da.b=2 -- --y z").printed("--y+z2\n");

    sandbox.write(&file("ibrik.toml"), "\nhaep = '1M'");
    run("run").refused(&["ibrik.toml:2", "did you mean `heap`?"]);
    run("run --help").succeeded();
}

#[test]
fn maven_is_asked_until_it_has_answered_and_when_a_file_changes() {
    let sandbox = Sandbox::new();
    sandbox.compile("library", "class Library { static int answer() { return 42; } }");
    let main = "class App { public static void main(String[] a) { System.out.println(Library.answer()); } }";
    sandbox.write("App.java", main);
    sandbox.jdk_tool("javac", "-cp library -d target/classes App.java");
    sandbox.write("pom.xml", "<project/>");
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let run = |line| Outcome::of(sandbox.ibrik(line).env("PATH", &path));

    stand_in(&sandbox, "mvn", "echo '[ERROR] no such artifact'; exit 1");
    let failed = run("run");
    assert!(failed.status == Some(1) && failed.stderr.contains("no such artifact"), "{failed:#?}");
    let answer = r#"for word; do case $word in
        -Dmdep.outputFile=*) printf %s "$PWD/library" > "${word#*=}";; esac; done"#;
    stand_in(&sandbox, "mvn", answer);
    let asked = run("run").succeeded();
    assert_eq!((&*asked.stdout, &*asked.stderr), ("42\n", "running `mvn compile`\n"));
    assert_eq!(run("test --list").stderr.matches("mvn test-compile").count(), 1);
    assert_eq!(run("size").succeeded().stderr, "");

    stand_in(&sandbox, "mvn", "exit 1");
    sandbox.write("pom.xml", "<project></project>");
    assert!(run("run").stderr.contains("Maven cannot build pom.xml"));
}

#[test]
fn doctor_installs_only_when_it_is_told_to() {
    for manager in ["apt-get", "dnf", "pacman", "brew"] {
        let sandbox = Sandbox::new();
        let programs: Vec<_> = ibrik_boards::ALL.iter().map(|board| board.qemu_program).collect();
        let install =
            format!("for it in {}; do /bin/ln -sf qemu bin/$it; done", programs.join(" "));
        stand_in(&sandbox, manager, &install);
        stand_in(&sandbox, "sudo", "exec \"$@\"");
        stand_in(&sandbox, "qemu", "echo a stand-in");
        let doctor = |answer: &str| {
            sandbox.write("answer", answer);
            let mut command = sandbox.ibrik("doctor --fix");
            command.env("JAVA_HOME", ibrik_builder::jdk::Jdk::locate(None).unwrap().home);
            command.env("PATH", sandbox.path("bin"));
            Outcome::of(command.stdin(fs::File::open(sandbox.path("answer")).unwrap()))
        };
        for answer in ["", "\n", "no\n"] {
            let refused = doctor(answer);
            assert!(refused.status == Some(1) && refused.stderr.contains(manager), "{refused:#?}");
            assert!(!sandbox.path("bin").join(programs[0]).exists());
        }
        assert!(doctor("y\n").succeeded().stdout.contains("a stand-in"));
    }
}

#[test]
fn completions_know_options_and_boards() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).succeeded().stdout;
        assert!(script.contains("junit-xml") && script.contains("malta"), "{shell}");
    }
}
