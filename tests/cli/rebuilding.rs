//! The cache of compiled methods, and `ibrik replay`.

use crate::sandbox::{Outcome, Sandbox};
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

const SOURCE: &str = "
class Main {
    static int twice(int x) { return 2 * x; }
    public static void main(String[] args) {
        var names = new java.util.ArrayList<String>();
        for (int i = 0; i < args.length; i++) names.add(args[i] + twice(i));
        System.out.println(names);
    }
}";

/// Loads a class and makes a string before all else, which shifts every id.
const EDIT: (&str, &str) =
    ("var names", "System.out.println(new Object() {} + \"new\"); var names");

/// Gives the firmware, and the share of its methods that came from the cache.
fn build(sandbox: &Sandbox, options: &str) -> (Vec<u8>, f64) {
    let mut command = sandbox.ibrik(&format!("build --timings {options}-o out.elf -cp out Main"));
    let said = Outcome::of(command.env("XDG_CACHE_HOME", sandbox.path("cache"))).succeeded().stderr;
    let words: Vec<_> = said.split([' ', '(']).collect();
    let of = words.iter().position(|&word| word == "of").expect(&said);
    let [reused, all] = [of - 1, of + 1].map(|at| words[at].parse::<f64>().unwrap());
    (sandbox.read("out.elf"), reused / all)
}

fn packs(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.path("cache/ibrik/methods")).into_iter().flatten();
    files.map(|file| file.unwrap().path()).collect()
}

#[test]
fn the_cache_saves_work_and_changes_no_byte() {
    let sandbox = Sandbox::new();
    sandbox.compile("out", SOURCE);
    let (original, _) = build(&sandbox, "--no-cache ");
    assert!(packs(&sandbox).is_empty());

    let racers = ["a", "b"].map(|name| {
        let mut command = sandbox.ibrik(&format!("build -o {name}.elf -cp out Main"));
        command.env("XDG_CACHE_HOME", sandbox.path("cache")).stderr(Stdio::null()).spawn().unwrap()
    });
    assert!(racers.map(|mut racer| racer.wait().unwrap().success()) == [true; 2]);
    assert!(sandbox.read("a.elf") == original && sandbox.read("b.elf") == original);
    assert!(build(&sandbox, "") == (original, 1.0));

    sandbox.compile("out", &SOURCE.replace(EDIT.0, EDIT.1).replace("2 * x", "3 * x"));
    let ((edited, share), (uncached, _)) = (build(&sandbox, ""), build(&sandbox, "--no-cache "));
    assert!(edited == uncached);
    assert!(0.2 < share && share < 1.0, "{share}");

    let [pack] = &packs(&sandbox)[..] else { panic!("one program has one pack") };
    let mut bytes = fs::read(pack).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(pack, bytes).unwrap();
    assert!(build(&sandbox, "") == (uncached, 0.0));
}

#[test]
fn a_method_replays_from_its_file_alone() {
    let sandbox = Sandbox::new();
    sandbox.compile("out", SOURCE);
    sandbox.run("disasm --record main.replay Main.main -cp out Main").printed("");
    fs::remove_dir_all(sandbox.path("out")).unwrap();
    let mut replay = sandbox.ibrik("replay --ir main.replay");
    let shown = Outcome::of(replay.env_clear()).succeeded().stdout;
    assert!(shown.contains("java.io.PrintStream") && shown.contains("Main.main("), "{shown}");
    assert!(shown.ends_with(", the same as when it was recorded\n"), "{shown}");

    let file = sandbox.read("main.replay");
    let changed = |at: usize| [&file[..at], &[!file[at]], &file[at + 1..]].concat();
    for (bytes, cause) in [
        (SOURCE.into(), "not a replay file"),
        (changed(12), "format version 254"),
        (changed(16), "other questions"),
        (changed(100), "damaged"),
        (file[..20].into(), "cut short"),
    ] {
        sandbox.write("bad.replay", bytes);
        sandbox.run("replay bad.replay").refused(&["bad.replay", cause]);
    }
}
