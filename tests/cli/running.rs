//! `ibrik run` behaves like `java`.

use crate::sandbox::{Outcome, Sandbox, all_boards, boards, repository};
use std::fs::File;
use std::io::Seek;

#[test]
fn a_source_file_may_have_any_name_and_a_package() {
    let sandbox = Sandbox::new();
    sandbox.compile("lib", "package a; class Helper { static String word() { return \"é\"; } }");
    let source = "\u{feff}/* class Not {} */ package a;\r\npublic class First { \
                  public static void main(String[] a) { System.out.println(Helper.word() + 'ß'); } }\r\n\
                  class Second {}";
    sandbox.write("anything.java", source);
    Outcome::of(sandbox.ibrik("run -cp lib anything.java").env("LC_ALL", "C")).printed("éß\n");
}

#[test]
fn a_jar_brings_its_main_class_and_class_path() {
    let sandbox = Sandbox::new();
    let source = "package a; class Main { public static void main(String[] a) { System.out.println(new Helper()); } } \
                  class Helper { public String toString() { return \"helped\"; } }";
    sandbox.compile("out", source);
    sandbox.write("manifest", "Main-Class: a.Main\nClass-Path: helper.jar\n");
    sandbox.jdk_tool("jar", "cfm app.jar manifest -C out a/Main.class");
    sandbox.jdk_tool("jar", "cf helper.jar -C out a/Helper.class");
    sandbox.run("run -jar app.jar").printed("helped\n");
}

#[test]
fn assertions_are_off_unless_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.compile(
        "out",
        "class Main { public static void main(String[] a) { assert a.length > 0 : 7; } }",
    );
    sandbox.run("run -cp out Main").printed("");
    let outcome = sandbox.run("run -ea -cp out Main");
    assert!(
        outcome.status == Some(1) && outcome.stderr.contains("AssertionError: 7"),
        "{outcome:?}"
    );
}

#[test]
fn arguments_and_properties_arrive_as_given() {
    for sandbox in all_boards().map(Sandbox::with_probe) {
        sandbox.run("run probe.elf echo --board  é").printed("[--board]\n[]\n[é]\n");
        sandbox.run("run -Da=1 -Da=b=é probe.elf property a").printed("b=é\n");
    }
}

#[test]
fn a_program_has_the_cores_that_were_asked_for() {
    let sandbox = Sandbox::with_probe("virt");
    sandbox.run("run probe.elf cores").printed("1\n");
    sandbox.run("run --cores 4 probe.elf cores").printed("4\n");
    sandbox.run("run --cores 99 probe.elf cores").refused(&["virt cannot run on 99 cores"]);
}

#[test]
fn the_two_streams_stay_apart_and_the_status_comes_through() {
    for sandbox in all_boards().map(Sandbox::with_probe) {
        let Outcome { status, stdout, stderr } = sandbox.run("run --count probe.elf exit 259");
        assert_eq!((status, &*stdout, &*stderr), (Some(3), "out", "err"));
        let Outcome { status, stdout, stderr } = sandbox.run("run probe.elf throw");
        assert_eq!((status, &*stdout), (Some(1), ""));
        assert!(
            stderr.contains("IllegalStateException: as asked\n\tat Probe.main(Probe.java:"),
            "{stderr}"
        );
    }
}

#[test]
fn a_large_binary_input_passes_through_unchanged() {
    let mut input = vec![0; 200_000];
    fastrand::Rng::with_seed(1).fill(&mut input);
    for board in all_boards() {
        // A microcontroller asks for a hundred bytes at a time.
        let input = if boards().any(|it| it == board) { &input[..] } else { &input[..10_000] };
        let sandbox = Sandbox::with_probe(board);
        sandbox.write("input", input);
        let mut ibrik = sandbox.ibrik("run probe.elf copy");
        let output = ibrik.stdin(File::open(sandbox.path("input")).unwrap()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(output.stdout == input);
    }
}

#[test]
fn a_program_that_reads_nothing_takes_no_input() {
    let sandbox = Sandbox::with_probe("virt");
    let mut input = File::open(sandbox.path("probe.elf")).unwrap();
    Outcome::of(sandbox.ibrik("run probe.elf echo").stdin(input.try_clone().unwrap())).printed("");
    assert_eq!(input.stream_position().unwrap(), 0);
}

#[test]
fn counted_runs_repeat_and_report_their_figures() {
    for sandbox in boards().map(Sandbox::with_probe) {
        let line = "run --count --heap 1M --stats stats.json probe.elf time";
        let (first, stats) = (sandbox.run(line).succeeded(), sandbox.json("stats.json"));
        sandbox.run(line).printed(&first.stdout);
        assert_eq!(sandbox.json("stats.json"), stats);

        let figure =
            |key: &str| stats[key].as_u64().unwrap_or_else(|| panic!("no {key} in {stats}"));
        assert!((1..2_000_000).contains(&figure("boot_ns")), "{stats}");
        assert!(figure("gc_collections") >= 7 && figure("gc_max_pause_ns") > 0, "{stats}");
        assert!(figure("flash_bytes") < sandbox.read("probe.elf").len() as u64, "{stats}");
        assert!(
            figure("ram_bytes") > 0 && figure("imt_tables") <= figure("imt_classes"),
            "{stats}"
        );
    }
}

#[test]
fn an_inline_cache_is_seen_to_change_and_is_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("Shapes.java", repository("examples/Shapes.java"));
    for board in boards() {
        let line = format!("run --board {board} --trace ic --stats stats.json");
        let Outcome { stdout, stderr, .. } =
            sandbox.run(&format!("{line} Shapes.java")).succeeded();
        assert_eq!(stdout, "2 shapes cover 13\n4 shapes cover 26\n");
        let site: Vec<_> = stderr.lines().filter(|line| line.contains("Shapes.total")).collect();
        let [first, second] = site[..] else { panic!("{stderr}") };
        assert!(first.contains("clean -> monomorphic"), "{stderr}");
        assert!(second.contains("monomorphic -> megamorphic"), "{stderr}");
        let stats = sandbox.json("stats.json");
        assert_eq!(stats["ic_monomorphic"], stderr.matches("-> monomorphic").count());
        assert_eq!(stats["ic_megamorphic"], stderr.matches("-> megamorphic").count());

        sandbox.run(&format!("{line} --dispatch tables Shapes.java")).printed(&stdout);
        assert_eq!(sandbox.json("stats.json")["ic_monomorphic"], 0);
    }
}

#[test]
fn the_first_out_of_memory_error_dumps_the_heap() {
    let sandbox = Sandbox::new();
    sandbox.write("Hoard.java", include_str!("Hoard.java"));
    for board in boards() {
        let outcome = sandbox
            .run(&format!("run --board {board} --heap 1M --heap-dump a.hprof Hoard.java"))
            .succeeded();
        assert_eq!(outcome.stderr, "ibrik: out of memory; dumping the heap to a.hprof\n");
        let parcels: usize = outcome.stdout.lines().next().unwrap().parse().unwrap();
        let dump = sandbox.read("a.hprof");
        let count = |bytes: &[u8]| dump.windows(bytes.len()).filter(|it| *it == bytes).count();
        assert!(dump.starts_with(b"JAVA PROFILE 1.0.2\0") && parcels > 40);
        assert_eq!(count(b"\x11\x22\x33\x44\x55\x66"), parcels);
        assert_eq!(count(b"\x60\x0d\xca\xfe"), parcels);
        assert!(
            count(b"PARCELS") > 0 && count(b"madeOnBoard") > 0 && count(b"[[[[[LHoard$Parcel;") > 0
        );
    }
}

#[test]
fn the_examples_run() {
    let sandbox = Sandbox::new();
    for name in ["Tour.java", "WordCount.java"] {
        sandbox.write(name, repository(&format!("examples/{name}")));
    }
    for board in boards() {
        let tour = sandbox.run(&format!("run --board {board} Tour.java")).succeeded();
        assert!(
            tour.stdout.ends_with("survived an OutOfMemoryError\n") && tour.stderr.is_empty(),
            "{tour:?}"
        );
    }
    sandbox.write("text", "b a\nc B a b\n");
    let mut ibrik = sandbox.ibrik("run WordCount.java 2");
    Outcome::of(ibrik.stdin(File::open(sandbox.path("text")).unwrap())).printed("3\tb\n2\ta\n");
}
