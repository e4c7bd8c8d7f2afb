//! What reflection keeps, `--keep` and `--reflection`.

use crate::sandbox::{Sandbox, boards};
use std::fs;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile("classes", include_str!("Curious.java"));
    fs::remove_file(sandbox.path("classes/Curious$Gone.class")).unwrap();
    sandbox
}

fn left_out(what: &str, pattern: &str) -> String {
    format!("{what} was left out of the image; build with --keep '{pattern}'\n")
}

#[test]
fn what_was_left_out_is_told_from_what_does_not_exist() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    let names = "Curious$Unknown#hello Curious$Unknown#bye Curious$Gone#x Curious$Orphan#x \
                 java.util.Nowhere#x java.util.Stack#size java.util.BitSet#cardinality";
    sandbox.run(&format!("run --board {board} --opt size -cp classes Curious {names}")).printed(
        &format!(
            "named {{}}\nhello\njava.lang.NoSuchMethodException: Curious$Unknown.bye()\n\
         java.lang.ClassNotFoundException: Curious$Gone\n\
         java.lang.NoClassDefFoundError: Curious$Gone\n\
         java.lang.ClassNotFoundException: java.util.Nowhere\n{}{}",
            left_out("The class java.util.Stack", "java.util.Stack"),
            left_out("The code of java.util.BitSet.cardinality", "java.util.BitSet#cardinality"),
        ),
    );
}

#[test]
fn a_narrower_image_has_what_constants_name_and_what_is_kept() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    sandbox.write(
        "ibrik.toml",
        "reflection = \"named\"\nkeep = [\"*$Known\", \"java.util.BitSet#<init>()\"]",
    );
    let names =
        "Curious$Known#other java.util.BitSet#cardinality Curious$Unknown#hello Curious$Gone#x";
    let options = format!("--board {board} --opt size --keep java.util.BitSet#card*");
    sandbox.run(&format!("run {options} -cp classes Curious {names}")).printed(&format!(
        "named {{}}\nother\n0\n{}java.lang.ClassNotFoundException: Curious$Gone\n",
        left_out("The class Curious$Unknown", "Curious$Unknown"),
    ));
    let build = |options: &str| {
        sandbox.run(&format!("build --board {board} {options} -o it -cp classes Curious"))
    };
    let malformed = build("--keep a.B#run(int)");
    assert!(malformed.status == Some(2) && malformed.stderr.contains("without parameters"));
    build("--strict --keep Curious.Known")
        .refused(&["Curious.Known matches nothing", "Outer$Inner"]);
}

#[test]
fn a_program_that_invokes_nothing_keeps_no_code_for_it() {
    let (sandbox, board) = (sandbox(), boards().next().unwrap());
    let program = format!("--board {board} --opt size -cp classes Curious$Reader");
    sandbox.run(&format!("run {program}")).printed("3 2\n");
    sandbox.run(&format!("why neverCalled {program}")).refused(&["neverCalled"]);
}
