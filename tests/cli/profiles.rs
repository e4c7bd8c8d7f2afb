//! `--profile-out`, `--profile` and `--opt`.

use crate::sandbox::{Outcome, Sandbox, repository};

/// What OpenJDK prints for `Zoo`, without and with an argument.
const USUAL: &str = "765330330\n";
const UNUSUAL: &str = "765330490\n";

fn zoo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile("zoo", &repository("tests/profiles/Zoo.java"));
    sandbox
}

/// The warm blocks of a method of `Zoo`.
fn warm_ir(listing: &str, method: &str) -> String {
    let heading = format!("Zoo.{method}(");
    let ir = listing.split("\n\n").find(|ir| ir.starts_with(&heading)).expect(&heading);
    ir.split("\nb").filter(|block| !block.lines().next().unwrap().ends_with("cold")).collect()
}

#[test]
fn a_profile_serves_every_board_and_any_run() {
    let sandbox = zoo();
    sandbox.run("run --profile-out zoo.profile -cp zoo Zoo").printed(USUAL);
    for board in ibrik_boards::one_of_each_isa().map(|board| board.name) {
        let line = format!("run --board {board} --profile zoo.profile -cp zoo Zoo crash");
        let Outcome { status, stdout, stderr } = sandbox.run(&line);
        assert_eq!((status, &*stdout), (Some(1), UNUSUAL));
        assert!(stderr.starts_with("Exception in thread \"main\" java.lang.ClassCast"), "{stderr}");
        assert!(stderr.contains("at Zoo.legs(Source.java:15)"), "{stderr}");
    }

    let listing =
        sandbox.run("disasm --ir Zoo --profile zoo.profile -cp zoo Zoo").succeeded().stdout;
    // The class that the cast tests serves the call.
    let legs = warm_ir(&listing, "legs");
    assert!(legs.contains("&class(Zoo$Hen)") && !legs.contains("call."), "{legs}");
    // Three classes share a target.
    let herd = warm_ir(&listing, "herd");
    assert!(herd.contains("&method(Zoo$Mammal.legs())") && !herd.contains("call."), "{herd}");
    // On its own, `repeat` meets three lambdas equally often.
    assert!(warm_ir(&listing, "repeat").contains("&class(Zoo$$Lambda"));
}

#[test]
fn it_is_written_however_the_program_exits() {
    let sandbox = zoo();
    for (how, status) in [("exit", 3), ("crash", 1)] {
        let outcome = sandbox.run(&format!("run --profile-out {how} -cp zoo Zoo {how}"));
        assert_eq!((outcome.status, &*outcome.stdout), (Some(status), UNUSUAL));
        assert!(String::from_utf8(sandbox.read(how)).unwrap().contains(" Zoo$Ant.legs()I\n"));
    }
    let outcome = sandbox.run("run --timeout 0.5 --profile-out none -cp zoo Zoo forever");
    assert!(outcome.stderr.contains("warning: none was not written"), "{outcome:#?}");
    assert!(!sandbox.path("none").exists());
}

#[test]
fn an_old_profile_still_serves_and_a_stale_or_foreign_one_warns() {
    let sandbox = zoo();
    sandbox.write("old", repository("tests/profiles/version-1.profile"));
    let listing = sandbox.run("disasm --ir Zoo --profile old -cp zoo Zoo").succeeded().stdout;
    assert!(warm_ir(&listing, "legs").contains("&class(Zoo$Hen)"));

    let edited = repository("tests/profiles/Zoo.java").replace("x -> ~x", "x -> -x - 1");
    sandbox.compile("zoo", &edited);
    let outcome = sandbox.run("run --profile old -cp zoo Zoo").succeeded();
    assert_eq!(outcome.stdout, USUAL);
    assert!(outcome.stderr.starts_with("warning: the profile old is stale: Zoo.lambda$flipped"));

    sandbox.compile("other", "class Other { public static void main(String[] args) {} }");
    let outcome = sandbox.run("run --profile old -cp other Other").succeeded();
    assert!(outcome.stderr.starts_with("warning: the profile old is of another program"));
}

#[test]
fn bad_profiles_and_misplaced_options_are_refused() {
    let sandbox = Sandbox::with_probe("virt");
    let sample = repository("tests/profiles/version-1.profile");
    sandbox.write("cut", &sample[..sample.len() / 2]);
    sandbox.write("edited", sample.replace("edge ", "edge 1"));
    sandbox.write("newer", "ibrik-profile 2\n");
    for (file, cause) in [
        ("cut", "its end is missing"),
        ("edited", "its checksum is wrong"),
        ("newer", "version 2"),
        ("probe.elf", "not a profile"),
        ("missing", "cannot read"),
    ] {
        sandbox.run(&format!("run --profile {file} -cp . Main")).refused(&[file, cause]);
    }
    sandbox.run("run --profile-out new probe.elf").refused(&["already built"]);
    sandbox.run("run --opt size probe.elf").refused(&["already built"]);
    sandbox.run("build --profile-out new -o new.elf Main").refused(&["needs a run"]);
}

#[test]
fn optimizing_for_size_makes_less_code() {
    let sandbox = zoo();
    let flash_bytes = |goal: &str| {
        sandbox.run(&format!("run --opt {goal} --stats stats -cp zoo Zoo")).printed(USUAL);
        sandbox.json("stats")["flash_bytes"].as_u64().unwrap()
    };
    assert!(flash_bytes("size") < flash_bytes("speed"));
}
