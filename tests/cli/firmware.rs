//! What `ibrik build` writes.

use crate::sandbox::{Outcome, Sandbox};

#[test]
fn two_builds_are_the_same_bytes_and_hold_no_path() {
    for board in ibrik_boards::one_of_each_isa().map(|board| board.name) {
        let sandbox = Sandbox::new();
        sandbox.write("Probe.java", include_str!("Probe.java"));
        let (source, output) = (sandbox.path("Probe.java"), sandbox.path("again.elf"));
        let mut ibrik = sandbox.ibrik(&format!("build --no-cache --board {board} -o"));
        ibrik.arg(output).arg(source).current_dir(sandbox.path("tmp"));
        ibrik.env("LANG", "tr_TR.ISO-8859-9").env("LC_ALL", "C").env("TZ", "Asia/Tokyo");
        Outcome::of(&mut ibrik).printed("");

        let firmware = sandbox.read("again.elf");
        assert!(firmware == Sandbox::with_probe(board).read("probe.elf"));
        let text = String::from_utf8_lossy(&firmware);
        let workspace = env!("CARGO_MANIFEST_DIR").strip_suffix("cli").unwrap();
        for path in [workspace, "/.cargo/", "/rust-src/", "/rustlib/", "/lib/jvm/"] {
            assert!(!text.contains(path), "{path}");
        }
    }
}

#[test]
fn launch_options_stay_in_a_firmware_until_they_are_replaced() {
    let sandbox = Sandbox::with_probe("virt");
    sandbox.run("build -o set.elf -Da=built probe.elf property a").printed("");
    sandbox.run("run set.elf").printed("built\n");
    sandbox.run("run -Da=later set.elf").printed("later\n");
    sandbox.run("run set.elf echo x").printed("[x]\n");
}
