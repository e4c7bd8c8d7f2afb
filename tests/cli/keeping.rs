//! What outlasts a boot: the store, and crash records.

use crate::faults::with_damage;
use crate::flashing::Background;
use crate::sandbox::{BOARDS, Outcome, Sandbox, boards, repository};
use ibrik_builder::firmware::Firmware;
use ibrik_builder::jdk::Jdk;
use ibrik_image::Span;
use std::process::Command;
use std::sync::OnceLock;

/// Lets QEMU boot again after a reset.
const REBOOTS: &str = "--qemu-arg -action --qemu-arg reboot=reset";

/// A sandbox in which `it.elf` is `Keeper.java`, built for `board`.
fn sandbox(board: &str) -> Sandbox {
    static BUILT: [OnceLock<Vec<u8>>; BOARDS] = [const { OnceLock::new() }; BOARDS];
    let sandbox = Sandbox::new();
    let firmware = BUILT[boards().position(|it| it == board).unwrap()].get_or_init(|| {
        sandbox.write("Keeper.java", include_str!("Keeper.java"));
        sandbox.run(&format!("build --strict --board {board} -o it.elf Keeper.java")).succeeded();
        sandbox.read("it.elf")
    });
    sandbox.write("it.elf", firmware);
    sandbox
}

/// Checks the frames that the next boot sees, and that `ibrik crash` gives the same ones.
#[track_caller]
fn assert_reports(sandbox: &Sandbox, boot: Outcome, cause: &str, heading: &str, frame: &str) {
    let stdout = boot.succeeded().stdout;
    let seen = stdout.lines().find_map(|line| line.strip_prefix(&format!("after {cause} [")));
    let seen = seen.unwrap_or_else(|| panic!("{stdout}")).trim_end_matches(']');
    assert!(seen.contains(frame), "{seen}");
    sandbox.write("log", &stdout);
    let report = sandbox.run("crash --record log it.elf").succeeded().stdout;
    let stack =
        seen.split(", ").map(|it| format!("\tat {}\n", it.trim_start_matches("java.base/")));
    assert!(report.contains(heading) && report.contains(&String::from_iter(stack)), "{report}");
    assert!(report.ends_with("  line 198\n  line 199\n"), "{report}");
}

#[test]
fn the_store_survives_a_model_that_loses_power_and_is_a_file_on_the_desktop() {
    let (sandbox, folder) =
        (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/storage"));
    sandbox.write("api.jar", ibrik_builder::api::classes_jar());
    for name in ["Model.java", "StoreChecks.java"] {
        sandbox.write(name, repository(&format!("tests/storage/{name}")));
    }
    sandbox.jdk_tool("javac", "-cp api.jar -d . Model.java StoreChecks.java");
    for runs in ["x", "xx"] {
        let mut java = Command::new(Jdk::locate(None).unwrap().tool("java"));
        java.args(["-ea", "-XX:TieredStopAtLevel=1", "-cp", "api.jar:.", "StoreChecks", folder]);
        let stdout = Outcome::of(java.current_dir(sandbox.path(""))).succeeded().stdout;
        assert!(stdout.ends_with(&format!(" cuts\n{runs}\n")), "{stdout}");
    }
}

#[test]
fn the_store_outlasts_runs_and_new_firmware() {
    for board in ibrik_boards::ALL.iter().filter(|board| board.storage.is_some()) {
        let sandbox = sandbox(board.name);
        // QEMU runs no boot code from a card. With the same pages in a slot, the upload is short.
        let boot_files = board.card.iter().flat_map(|card| card.boot_files);
        boot_files.for_each(|name| sandbox.write(name, b"\x7fELF"));
        sandbox.run("flash --disk board.img --boot-files . it.elf exit halt").succeeded();
        sandbox.run("run --storage board.img it.elf count").printed("boot 1\n");
        sandbox.run("run --storage board.img it.elf count").printed("boot 2\n");
        let (_board, port) = Background::start(&mut sandbox.ibrik("emulate board.img"));
        let flash = format!("flash --port {port} --wait 120 it.elf count");
        Outcome::of(&mut sandbox.ibrik(&flash)).succeeded();
        let boot = format!("monitor --port {port} --reset --until-exit --timeout 120");
        let stdout = Outcome::of(&mut sandbox.ibrik(&boot)).succeeded().stdout;
        assert!(stdout.ends_with("boot 4\n"), "{}: {stdout}", board.name);
    }
}

#[test]
fn a_board_with_no_card_has_no_store() {
    let refusal =
        "the store has no place on this board: there is no flash or card with a data area\n";
    sandbox("raspi3b").run("run it.elf count").printed(refusal);
    sandbox("virt").run("run it.elf count").printed("boot 1\n");
}

#[test]
fn an_exception_restarts_the_board_or_halts_it_and_is_kept_in_the_store() {
    let heading = "Uncaught exception in thread \"worker\" java.lang.IllegalStateException: \
                   no sensor\n\tat Keeper.fail(Keeper.java:38)\n";
    let (sandbox, cause) = (sandbox("virt"), "UNCAUGHT_EXCEPTION");
    let boot = sandbox.run(&format!("run {REBOOTS} it.elf throw restart"));
    assert_reports(&sandbox, boot, cause, heading, "Keeper.fail(Keeper.java:38)");

    let line = "run --storage board.img it.elf throw halt";
    let halted = sandbox.run(line);
    assert!(halted.status == Some(1) && halted.stderr.contains("no sensor"), "{halted:#?}");
    assert_reports(&sandbox, sandbox.run(line), cause, heading, "Keeper.fail(Keeper.java:38)");
    assert_eq!(sandbox.run(line).status, Some(1));
}

#[test]
fn a_kernel_fault_is_recorded() {
    let sandbox = sandbox("virt");
    let firmware = Firmware::read(&sandbox.read("it.elf")).unwrap();
    let method = firmware.symbols().iter().find(|it| it.name.starts_with("Keeper$A.run")).unwrap();
    // A load from address 0x2000.
    let wild = with_damage(&firmware, Span::new(method.span.start, 8), [0xd284_0000, 0xb940_0000]);
    sandbox.write("wild.bin", wild);
    assert_eq!(sandbox.run("run wild.bin fault halt").status, Some(134));
    let boot = sandbox.run(&format!("run {REBOOTS} wild.bin fault restart"));
    let heading = "Kernel fault: forbidden access to address 0x2000";
    let frames = "Keeper$A.run(Keeper.java), Keeper.main(Keeper.java:30)";
    assert_reports(&sandbox, boot, "KERNEL_FAULT", heading, frames);
}

#[test]
fn a_watchdogs_reset_is_recorded_with_its_last_feed() {
    for sandbox in ["virt", "malta"].map(sandbox) {
        let boot = sandbox.run(&format!("run --count {REBOOTS} it.elf starve halt"));
        let heading = "Reset by the watchdog, which was last fed\n";
        assert_reports(&sandbox, boot, "WATCHDOG", heading, "Keeper.starve(Keeper.java:44)");
    }
}

#[test]
fn crash_refuses_another_builds_record_and_a_damaged_one() {
    let (sandbox, sample) = (Sandbox::with_probe("virt"), repository("tests/storage/crash-1.txt"));
    let refuses = |text: &str, facts: &[&str]| {
        sandbox.write("log", text);
        sandbox.run("crash --record log probe.elf").refused(facts);
    };
    let build_id = &sample["ibrik-crash:".len() + 32..][..32];
    refuses(&sample, &[&format!("is of build {build_id}, and probe.elf is build")]);
    refuses(&sample[..300], &["damaged or cut short"]);
    refuses("hello", &["log has no crash record"]);
}
