//! Each bad input gets one message with its cause and a remedy, and spoils no earlier output.

use crate::sandbox::{Outcome, Sandbox};

const MAIN: &str = "class Main { public static void main(String[] args) {} }";

#[track_caller]
fn build_is_refused(sandbox: &Sandbox, program: &str, facts: &[&str]) {
    sandbox.write("earlier.elf", "an earlier output");
    sandbox.run(&format!("build -o earlier.elf {program}")).refused(facts);
    assert_eq!(sandbox.read("earlier.elf"), b"an earlier output");
}

#[test]
fn a_missing_class() {
    let sandbox = Sandbox::new();
    build_is_refused(&sandbox, "-cp . org.example.Main", &["org/example/Main.class"]);
    build_is_refused(&sandbox, "-cp ouy Main", &["Main", "ouy, which does not exist"]);
    build_is_refused(&sandbox, "Main.class", &["-cp"]);
    build_is_refused(&sandbox, "Main.java", &["cannot read Main.java"]);
}

#[test]
fn a_truncated_misplaced_or_too_new_class_file() {
    let sandbox = Sandbox::new();
    sandbox.compile("out", MAIN);
    let mut class = sandbox.read("out/Main.class");
    sandbox.write("out/Other.class", &class);
    build_is_refused(&sandbox, "-cp out Other", &["Other", "Main"]);
    sandbox.write("out/Main.class", &class[..class.len() / 2]);
    build_is_refused(&sandbox, "-cp out Main", &["out/Main.class"]);
    class[7] = 70;
    sandbox.write("out/Main.class", class);
    build_is_refused(&sandbox, "-cp out Main", &["out/Main.class", "17"]);
}

#[test]
fn a_broken_jar() {
    let sandbox = Sandbox::new();
    sandbox.compile("out", MAIN);
    sandbox.jdk_tool("jar", "cf app.jar -C out .");
    build_is_refused(&sandbox, "-jar app.jar", &["app.jar", "Main-Class"]);
    build_is_refused(&sandbox, "app.jar", &["-jar"]);
    sandbox.write("cut.jar", &sandbox.read("app.jar")[..300]);
    build_is_refused(&sandbox, "-jar cut.jar", &["cut.jar is not a whole jar"]);
    build_is_refused(&sandbox, "-cp out:cut.jar Main", &["cut.jar is not a whole jar"]);
    build_is_refused(&sandbox, "-jar gone.jar", &["cannot read gone.jar"]);
}

#[test]
fn no_main_method() {
    let sandbox = Sandbox::new();
    sandbox.compile("out", "class Empty {} class Instance { private void main(String[] args) {} }");
    for class in ["Empty", "Instance"] {
        build_is_refused(&sandbox, &format!("-cp out {class}"), &[class, "static void main"]);
    }
}

#[test]
fn a_source_file_that_does_not_compile() {
    let sandbox = Sandbox::new();
    sandbox.write("Main.java", "class Main {\n int x = \"text\";\n}");
    let outcome = sandbox.run("run Main.java");
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains("Main.java:2: error"),
        "{outcome:?}"
    );
    sandbox.write("Main.java", b"class Main {}\n// caf\xe9");
    build_is_refused(&sandbox, "Main.java", &["UTF-8", "line 2"]);
}

#[test]
fn a_misspelt_board() {
    build_is_refused(&Sandbox::new(), "--board matla Main", &["did you mean `malta`?"]);
}

#[test]
fn a_program_too_large_for_the_board() {
    let sandbox = Sandbox::with_probe("malta");
    build_is_refused(&sandbox, "--heap 1G probe.elf", &["too large for malta", "heap of 1024 MiB"]);
    build_is_refused(&sandbox, "--stack 300M probe.elf", &["too large for malta", "--stack"]);
}

#[test]
fn a_damaged_or_foreign_firmware() {
    let sandbox = Sandbox::with_probe("virt");
    let whole = sandbox.read("probe.elf");
    for at in [24, 100, 1000, whole.len() / 2, whole.len() - 1] {
        let mut file = whole.clone();
        file[at] ^= 4;
        sandbox.write("bad.elf", file);
        sandbox.run("run bad.elf").refused(&["bad.elf", "damaged"]);
    }
    sandbox.write("bad.elf", &whole[..whole.len() / 2]);
    sandbox.run("run bad.elf").refused(&["bad.elf", "cut short"]);
    sandbox.run("run /bin/sh").refused(&["not an ELF firmware that ibrik built"]);
    sandbox
        .run("run --board malta probe.elf")
        .refused(&["built for the board virt, not for malta"]);
    sandbox.run("run --dispatch tables probe.elf").refused(&["already built"]);
}

#[test]
fn a_missing_qemu_or_jdk() {
    let sandbox = Sandbox::new();
    Outcome::of(sandbox.ibrik("run Main").env("PATH", "tmp")).refused(&["qemu-system-aarch64"]);
    build_is_refused(&sandbox, "--jdk nowhere Main", &["no JDK in nowhere"]);
    sandbox.write("release", "JAVA_VERSION=\"21.0.2\"");
    build_is_refused(&sandbox, "--jdk . Main", &["JDK 21.0.2", "needs JDK 17"]);

    sandbox.run("doctor").succeeded();
    let sick = Outcome::of(sandbox.ibrik("doctor").env("PATH", "tmp"));
    assert!(sick.status == Some(1) && sick.stdout.contains("qemu-system-mips64el"), "{sick:?}");
}

#[test]
fn qemu_is_heard_when_it_fails() {
    let sandbox = Sandbox::with_probe("virt");
    sandbox.run("run --qemu-arg -nonsense probe.elf").refused(&["-nonsense: invalid option"]);
}

#[test]
fn an_output_that_cannot_be_written() {
    let sandbox = Sandbox::new();
    sandbox.write("Main.java", MAIN);
    sandbox.run("build -o gone/a.elf Main.java").refused(&["gone/a.elf", "folder does not exist"]);
    sandbox.run("build -o tmp Main.java").refused(&["cannot write tmp"]);
    sandbox.run("build -o ./Main.java Main.java").refused(&["the program itself"]);
    sandbox.run("build Main.java -o a.elf").refused(&["before the program"]);
}

#[test]
fn what_is_not_supported_says_so() {
    let sandbox = Sandbox::new();
    sandbox.run("run -Xmx64m Main").refused(&["--heap"]);
    sandbox.run("push Main").refused(&["needs an app image", "--app-for"]);
}
