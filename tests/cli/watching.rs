//! `ibrik run --watch`. Its firmware takes long to build, so one run meets every kind of edit.

use crate::sandbox::Sandbox;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

/// `Watched.java` without the lines of the other version.
fn version(number: u8) -> String {
    let other = format!("// {}", 3 - number);
    let lines = include_str!("Watched.java").lines().filter(|line| !line.ends_with(&other));
    Vec::from_iter(lines).join("\n")
}

fn lines(pipe: impl Read) -> impl FnMut() -> String {
    let mut lines = BufReader::new(pipe).lines();
    move || lines.next().expect("the run has ended").unwrap()
}

#[test]
fn edits_reach_a_running_program_and_bad_ones_leave_it_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.compile("first", &version(1));
    sandbox.compile("second", &version(2));
    sandbox.write("first/note.txt", "noted");
    let reshaped = version(2).replace("int asked;", "int asked, more;").replace("green", "lost");
    sandbox.compile("reshaped", &reshaped);
    let switch_to = |folder: &str| {
        fs::remove_file(sandbox.path("next")).ok();
        std::os::unix::fs::symlink(folder, sandbox.path("next")).unwrap();
        fs::rename(sandbox.path("next"), sandbox.path("out")).unwrap();
    };
    switch_to("first");

    let options = "--watch --open-packages java.lang -ea -Dcolor=red";
    let mut ibrik = sandbox.ibrik(&format!("run {options} -cp out Main argument"));
    ibrik.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut ibrik = ibrik.spawn().unwrap();
    let mut input = ibrik.stdin.take().unwrap();
    let (mut printed, mut said) =
        (lines(ibrik.stdout.take().unwrap()), lines(ibrik.stderr.take().unwrap()));
    let mut awaits = |fact: &str| while !said().contains(fact) {};
    assert_eq!(printed(), "argument red true noted");
    assert_eq!(printed(), "1: kept, first 7, green, other, 3, false");
    assert_eq!(printed(), "hot");

    switch_to("second");
    awaits("Main.step()");
    assert_eq!(printed(), "the old frame calls removed");
    let mut reports = 1;
    let mut is_as_edited = || {
        input.write_all(b"?").unwrap();
        reports += 1;
        assert_eq!(printed(), format!("{reports}: kept, 7 second, green, blue, 4, true"));
    };
    is_as_edited();

    switch_to("reshaped");
    awaits("the shape of Main$Shape has changed: the field more was added");
    is_as_edited();

    switch_to("second");
    let whole = sandbox.read("second/Main.class");
    sandbox.write("second/Main.class", &whole[..whole.len() / 2]);
    awaits("the class Main cannot be loaded");

    // `step` is `iconst_2, ireturn`, and comes to return that as a reference.
    let mut unverifiable = whole.clone();
    unverifiable[whole.windows(6).position(|it| it == [0, 0, 0, 2, 5, 0xac]).unwrap() + 5] = 0xb0;
    sandbox.write("second/Main.class", unverifiable);
    awaits("VerifyError");

    sandbox.write("second/Main.class", whole);
    sandbox.compile("second", "class Extra { Object now() { return java.time.Instant.now(); } }");
    awaits("java.time");
    is_as_edited();

    drop(input);
    assert_eq!(ibrik.wait().unwrap().code(), Some(5));
    sandbox.assert_no_temporary_files();
}
