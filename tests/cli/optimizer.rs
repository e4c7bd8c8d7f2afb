//! Runs the files of `tests/optimizer`: Java methods, each with what its optimized IR must look like.
//!
//! | Comment before a method | Its warm blocks... |
//! |---|---|
//! | `// check: TEXT` | have `TEXT`, after what the previous `check` found |
//! | `// not: TEXT` | lack it |
//! | `// count N: TEXT` | have it `N` times |
//!
//! After `// loop`, as in `// loop not: poll`, only the most deeply nested blocks count, and after
//! `// cold` only the cold ones.

use crate::sandbox::{Sandbox, boards, repository};

macro_rules! files {
    ($($test:ident: $class:literal,)*) => {$(
        #[test]
        fn $test() {
            check_file($class, speed_boards());
        }
    )*};
}

files! {
    calls: "Calls",
    checks: "Checks",
    folding: "Folding",
    loops: "Loops",
    memory: "Memory",
    memory_model: "MemoryModel",
}

/// The files describe code for speed with 64-bit registers, which a microcontroller does not get.
fn speed_boards() -> impl Iterator<Item = &'static str> {
    ibrik_boards::one_of_each_isa().filter(|board| board.chip.is_none()).map(|board| board.name)
}

/// The first board has vectors.
#[test]
fn vectors() {
    check_file("Vectors", boards().take(1));
}

fn check_file(class: &str, boards: impl Iterator<Item = &'static str>) {
    let sandbox = Sandbox::new();
    let source = repository(&format!("tests/optimizer/{class}.java"));
    sandbox.compile("classes", &(source.clone() + &repository("tests/optimizer/Any.java")));
    let mut failures = String::new();
    for board in boards {
        let line = format!("disasm --ir {class} --board {board} -cp classes {class}");
        let listing = sandbox.run(&line).succeeded().stdout;
        let mut directives = Vec::new();
        for line in source.lines().map(str::trim) {
            if let Some(directive) = line.strip_prefix("// ") {
                directives.push(directive);
            } else if !directives.is_empty() {
                let method =
                    line.split('(').next().and_then(|head| head.rsplit(' ').next()).unwrap();
                let heading = format!("{class}.{method}(");
                let ir = listing.split("\n\n").find(|ir| ir.starts_with(&heading)).expect(&heading);
                if let Some(broken) = first_broken(ir, &std::mem::take(&mut directives)) {
                    failures += &format!("on {board}, `{broken}` does not hold of {ir}\n\n");
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn first_broken<'a>(ir: &str, directives: &[&'a str]) -> Option<&'a str> {
    let blocks: Vec<&str> = ir.split("\nb").skip(1).collect();
    let heading =
        |block: &str| block.lines().next().unwrap().rsplit("):").next().unwrap().to_owned();
    let is_cold = |block: &str| heading(block).ends_with("cold");
    let deepest = blocks.iter().filter(|block| !is_cold(block)).map(|block| heading(block)).max();
    let mut checked_up_to = 0;
    directives.iter().copied().find(|directive| {
        let (command, text) = directive.split_once(": ").expect("a directive has a colon");
        let words: Vec<&str> = command.split(' ').collect();
        let in_scope = |block: &&&str| match words[0] {
            "loop" => Some(heading(block)) == deepest,
            scope => is_cold(block) == (scope == "cold"),
        };
        let code = blocks.iter().filter(in_scope).copied().collect::<Vec<_>>().join("\n");
        match words[..] {
            ["check"] => code[checked_up_to..]
                .find(text)
                .map(|at| checked_up_to += at + text.len())
                .is_none(),
            [_, "check"] => !code.contains(text),
            [.., "not"] => code.contains(text),
            [.., "count", times] => code.matches(text).count().to_string() != times,
            _ => panic!("unknown directive: {directive}"),
        }
    })
}
