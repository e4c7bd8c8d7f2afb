//! `ibrik debug` with a scripted gdb, the debug information of every ELF file, and `--sample`.

use crate::sandbox::{Outcome, Sandbox};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const SOURCE: &str = include_str!("Debuggee.java");

/// Spends its time in `mix`, which is inlined, is no safepoint, and runs in a frame-less loop.
const BUSY: &str = "
public class Busy {
    static long mix(long x) {
        return (x ^ x >>> 31) * 0x9E3779B97F4A7C15L + x % (x >>> 40 | 1);
    }
    static long spin(long x, int depth) {
        if (depth > 0) return spin(x, depth - 1) + spin(x + 1, depth - 1);
        for (int i = 0; i < 1000; i++) x = mix(x);
        return x;
    }
    public static void main(String[] args) {
        long x = args.length;
        for (long start = System.nanoTime(); System.nanoTime() - start < 700_000_000; ) x = spin(x, 3);
        System.out.println(x == 42 ? \"odd\" : \"done\");
    }
}";

fn boards() -> impl Iterator<Item = &'static str> {
    ibrik_boards::one_of_each_isa().map(|board| board.name)
}

/// The place of the line that ends in this comment.
fn at(comment: &str) -> String {
    let index = SOURCE.lines().position(|line| line.ends_with(&format!("// {comment}")));
    format!("Debuggee.java:{}", index.unwrap() + 1)
}

/// Runs each command, and checks that its output holds the texts in order.
#[track_caller]
fn converse(sandbox: &Sandbox, line: &str, script: &[(&str, &[&str])]) {
    // One byte, because the program writes to the same pipe and could split a longer mark.
    const MARK: &str = "\x1e";
    let mut command = sandbox.ibrik("debug --gdb-arg -batch --gdb-arg -nx");
    for (request, _) in script {
        command.args(["-x", &format!("echo {MARK}"), "-x", request]);
    }
    let Outcome { stdout, stderr, .. } = Outcome::of(command.args(line.split(' ')));
    let replies: Vec<_> = stdout.split(MARK).skip(1).collect();
    assert_eq!(replies.len(), script.len(), "{stdout}{stderr}");
    for ((request, texts), mut reply) in script.iter().zip(replies) {
        for text in *texts {
            let found = reply.split_once(text);
            reply = found.unwrap_or_else(|| panic!("{request}: no {text:?}\n{stdout}{stderr}")).1;
        }
    }
    assert!(!stderr.contains("Python"), "{stderr}");
    sandbox.assert_no_temporary_files();
}

#[test]
fn gdb_stops_at_lines_and_shows_frames_and_values() {
    for board in boards() {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.path("source")).unwrap();
        sandbox.write("source/Debuggee.java", SOURCE);
        sandbox.write("input", "A");
        let [table, area, apply, throws, wait, finally] =
            ["table", "area", "apply", "throws", "wait", "finally"]
                .map(|it| format!("tbreak {}", at(it)));
        let measure = "Debuggee.measure (name=\"n1\", counts=int[2]";
        let script: &[(&str, &[&str])] = &[
            (&table, &[]),
            ("continue", &["Debuggee.table () at", "return new long[]"]),
            ("backtrace", &["Debuggee.table", "Debuggee.<clinit>", "Hooks.start"]),
            (&area, &[]),
            ("continue", &[measure, &at("area")]),
            (
                "backtrace",
                &[
                    measure,
                    &at("area"),
                    &at("each"),
                    "ArrayList.forEach",
                    "Debuggee.main",
                    &at("each"),
                ],
            ),
            // A collection has just moved them.
            ("info locals", &["total = 7", "boxed = 7"]),
            ("print counts", &["int[2] = {3, 4}"]),
            ("print counts.data[1] + counts.length", &["= 6"]),
            (
                "print shape",
                &["Debuggee$Circle@", "radius = 1.5, color = GREEN, unread = -3, next = null"],
            ),
            ("print $exact(shape).radius", &["= 1.5"]),
            ("print Debuggee.TABLE", &["long[2] = {1, 1099511627776}"]),
            ("print Debuggee.LIMIT", &["= 7"]),
            ("print $_streq($text(name), \"n1\")", &["= 1"]),
            ("step", &["Debuggee$Circle.area (this=", &at("circle")]),
            ("finish", &["Debuggee.measure", "= 6.75"]),
            ("next", &["// measured"]),
            ("set variable total = 1000", &[]),
            (&apply, &[]),
            ("continue", &[&at("apply")]),
            ("step", &["(value=21)", &at("lambda")]),
            (&throws, &[]),
            ("continue", &[&at("throws")]),
            ("step", &["radiusOf (circle=null)", &at("null")]),
            ("next", &["Debuggee.main"]),
            ("next", &["// catch"]),
            ("next", &["// caught"]),
            ("print e", &["java.lang.NullPointerException@"]),
            (&wait, &[]),
            ("continue", &[&at("wait")]),
            ("next", &["// after"]),
            (&finally.replace("tbreak", "break"), &["2 locations"]),
            ("continue", &["fails=false", &at("finally")]),
            ("continue", &["fails=true", &at("finally")]),
        ];
        converse(
            &sandbox,
            &format!("--board {board} --input input source/Debuggee.java x"),
            script,
        );
    }
}

#[test]
fn an_ordinary_elf_file_has_lines_and_inlined_frames() {
    for board in boards() {
        let sandbox = Sandbox::new();
        sandbox.write("Busy.java", BUSY);
        sandbox.run(&format!("build --board {board} -o busy.elf Busy.java")).succeeded();
        let frames = [
            "Busy.mix ()",
            "Busy.java:4",
            "Busy.spin ()",
            "Busy.java:8",
            "Busy.java:7",
            "Busy.main",
            "Busy.java:13",
            "Hooks.start",
        ];
        let script: &[(&str, &[&str])] =
            &[("break Busy.java:4", &[]), ("continue", &[]), ("backtrace", &frames)];
        converse(&sandbox, "busy.elf", script);
    }
}

#[test]
fn another_debugger_can_connect_and_the_console_works() {
    let board = boards().next().unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("Debuggee.java", SOURCE);
    sandbox.write("input", "A");
    let line = format!(
        "debug --board {board} --listen a,b -o d.elf --input input --gc-stress Debuggee.java"
    );
    let mut ibrik =
        sandbox.ibrik(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(ibrik.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-batch", "-nx"]);
    said.skip(1).take(3).for_each(|command| _ = gdb.args(["-ex", &command]));
    gdb.args(["-ex", &format!("tbreak {}", at("measured")), "-ex", "continue"]);
    let gdb = Outcome::of(gdb.args(["-ex", "set variable total = 1000", "-ex", "detach"]));
    if gdb.status != Some(0) {
        ibrik.kill().unwrap();
    }
    let output = ibrik.wait_with_output().unwrap();
    assert_eq!(output.stdout, b"1008\n13\ncaught 42\ncleaned 65\n", "{gdb:#?}");
    assert!(output.status.success() && !sandbox.path("a,b").exists());
}

#[test]
fn bad_debug_options_are_refused() {
    let sandbox = Sandbox::with_probe(boards().next().unwrap());
    sandbox.run("debug --gdb no-such-gdb probe.elf").refused(&["no-such-gdb", "--gdb"]);
    sandbox.run("debug --listen probe.elf probe.elf").refused(&["probe.elf", "not a socket"]);
    sandbox.run("debug --listen 99999 probe.elf").refused(&["99999", "no port"]);
    sandbox.run("debug --input missing probe.elf").refused(&["missing"]);
    sandbox.run("debug --qemu-arg -nonsense probe.elf").refused(&["-nonsense"]);
    sandbox.run("run --sample out.svg probe.elf").refused(&["probe.elf is a firmware"]);
}

#[test]
fn samples_fall_in_inlined_code_and_have_whole_stacks() {
    for board in boards() {
        let sandbox = Sandbox::new();
        sandbox.write("Busy.java", BUSY);
        let outcome = sandbox
            .run(&format!("run --board {board} --sample out.txt --qemu-arg -singlestep Busy.java"));
        assert_eq!(outcome.succeeded().stdout, "done\n");
        let folded = String::from_utf8(sandbox.read("out.txt")).unwrap();
        let in_loop: Vec<_> = folded.lines().filter(|line| line.contains("Busy.spin")).collect();
        assert!(in_loop.iter().all(|line| line.starts_with("ibrik.vm.Hooks.start;")), "{folded}");
        let innermost = "Busy.main;Busy.spin;Busy.spin;Busy.spin;Busy.spin;Busy.mix ";
        assert!(in_loop.iter().any(|line| line.contains(innermost)), "{folded}");
    }
}
