//! `keygen`, `--public-key` and `--sign`. The loader's own tests have the many ways to lose a key.

use crate::flashing::Background;
use crate::sandbox::{Outcome, Sandbox};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

/// `ours` is a pair from ibrik, and `theirs` one from OpenSSL.
fn with_keys(board: &str) -> Sandbox {
    let sandbox = Sandbox::with_probe(board);
    sandbox.run("keygen ours").succeeded();
    openssl(&sandbox, "genpkey -algorithm ed25519 -out theirs");
    openssl(&sandbox, "pkey -in theirs -pubout -out theirs.pub");
    sandbox
}

fn openssl(sandbox: &Sandbox, line: &str) -> String {
    let mut openssl = Command::new("openssl");
    Outcome::of(openssl.args(line.split(' ')).current_dir(sandbox.path(""))).succeeded().stdout
}

#[test]
fn a_board_with_a_key_takes_only_what_that_has_signed() {
    let sandbox = with_keys("malta");
    sandbox.run("flash --disk board.img --public-key ours.pub probe.elf echo old").succeeded();
    let (_board, port) = Background::start(&mut sandbox.ibrik("emulate board.img"));
    let on_board = |line: &str| {
        let (command, rest) = line.split_once(' ').unwrap();
        sandbox.run(&format!("{command} --port {port} {rest}"))
    };
    sandbox.run("build --sign ours --format bin -o signed probe.elf echo signed").printed("");
    let mut forged = sandbox.read("signed");
    *forged.iter_mut().nth_back(50).unwrap() ^= 1;
    sandbox.write("forged", forged);

    on_board("run probe.elf echo x").refused(&["is not signed", "--sign", "the board's key is"]);
    on_board("run signed echo x").refused(&["is not signed", "arguments void"]);
    on_board("run --sign theirs probe.elf echo x").refused(&["another key", "--disk"]);
    on_board("run forged").refused(&["does not fit"]);
    on_board("run signed").printed("[signed]\n");

    let change = on_board("flash --sign ours --public-key theirs.pub probe.elf echo new");
    assert!(change.succeeded().stderr.contains("now takes only"));
    on_board("run signed").refused(&["another key"]);
    on_board("run --sign theirs probe.elf echo theirs").printed("[theirs]\n");
}

#[test]
fn keys_are_openssls_and_none_is_overwritten() {
    let sandbox = with_keys("virt");
    assert_eq!(openssl(&sandbox, "pkey -in ours -pubout").as_bytes(), sandbox.read("ours.pub"));
    assert_eq!(sandbox.path("ours").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let private = sandbox.read("ours");
    sandbox.run("keygen ours").refused(&["ours exists"]);
    sandbox.write("half.pub", "precious");
    sandbox.run("keygen half").refused(&["half.pub exists"]);
    assert!(sandbox.read("ours") == private && !sandbox.path("half").exists());

    openssl(&sandbox, "genpkey -algorithm x25519 -out other");
    openssl(&sandbox, "pkey -in theirs -aes256 -passout pass:word -out locked");
    for (options, fact) in [
        ("--sign missing probe.elf", "cannot read the key missing"),
        ("--sign ours.pub probe.elf", "is a public key"),
        ("--sign other probe.elf", "no Ed25519 private key"),
        ("--sign locked probe.elf", "is encrypted"),
        ("--public-key ours probe.elf", "is a private key"),
        ("--public-key probe.elf probe.elf", "no Ed25519 public key"),
        ("--public-key ours.pub --board loongson3 Main", "nothing would enforce"),
        ("--sign ours --board stm32f405 Main", "nothing would check"),
    ] {
        sandbox.run(&format!("build -o out {options}")).refused(&[fact]);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_signature_outlasts_a_change_of_format_but_not_of_options() {
    let sandbox = with_keys("virt");
    let signer = |file: &str| {
        let report = sandbox.run(&format!("inspect --json {file}")).succeeded().stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert!(report["public_key"].is_string());
        report["signed_by"].as_str().map(|signer| signer == report["public_key"])
    };
    sandbox.run("build --sign ours -o a probe.elf echo x").printed("");
    sandbox.run("build --format uimage -o b a").printed("");
    sandbox.run("build --sign theirs -o c b").printed("");
    assert!(sandbox.run("build --heap 1M -o d b").succeeded().stderr.contains("void"));
    assert_eq!(["a", "b", "c", "d"].map(signer), [Some(true), Some(true), Some(false), None]);
    sandbox.run("run a").printed("[x]\n");
}
