//! What the first release wrote still opens, whole. `docs/formats.md` says how the samples were made.
//! Never change one: when a test here fails, it is a user's file that no longer opens.

use crate::flashing::Background;
use crate::sandbox::{Outcome, Sandbox, repository};
use ibrik_signature::{PublicKey, Purpose};
use serde_json::{Value, json};
use std::process::Command;

/// Each prints its arguments, of which it holds one: `stored`.
const FIRMWARE: [(&str, &str); 5] = [
    ("virt.elf", "virt"),
    ("malta.uimage", "malta"),
    ("sample.bin", "malta"),
    ("raspi3b.sd", "raspi3b"),
    ("mps2-an500.hex", "mps2-an500"),
];

pub fn unpack(sandbox: Sandbox) -> Sandbox {
    let archive = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/release/firmware-1.tar.xz");
    Outcome::of(Command::new("tar").args(["-xJf", archive, "-C"]).arg(sandbox.path("")))
        .printed("");
    sandbox.write("sample.app", include_bytes!("../release/app-1.app"));
    sandbox
}

pub fn report(sandbox: &Sandbox, line: &str) -> Value {
    serde_json::from_str(&sandbox.run(line).succeeded().stdout).unwrap()
}

#[test]
fn firmware_in_every_format_runs_and_takes_new_options() {
    let sandbox = unpack(Sandbox::new());
    for (file, board) in FIRMWARE {
        let found = report(&sandbox, &format!("inspect --json {file}"));
        let facts =
            ["board", "heap_bytes", "arguments", "properties"].map(|key| found[key].clone());
        let (arguments, properties) =
            (json!([{"text": "stored"}]), json!([{"text": "colour=blue"}]));
        assert_eq!(facts, [json!(board), json!(65536), arguments, properties]);
        sandbox.run(&format!("run {file}")).printed("stored\n");
        sandbox.run(&format!("build -o again.elf {file} new words")).succeeded();
        sandbox.run("run --heap 32K --stats stats again.elf").printed("new\nwords\n");
        assert_eq!(sandbox.json("stats")["heap_bytes"], 32 << 10, "{file}");
    }
}

#[test]
fn a_firmware_can_be_looked_into_and_its_crash_read() {
    let sandbox = unpack(Sandbox::new());
    let found = report(&sandbox, "inspect --json virt.elf");
    assert!(found["signed_by"].is_string() && found["signed_by"] == found["public_key"]);
    let sizes = report(&sandbox, "size --json virt.elf");
    assert!(sizes["largest_classes"].as_array().unwrap().iter().any(|it| it["name"] == "Sample"));
    assert!(sandbox.run("disasm Sample.main virt.elf").succeeded().stdout.contains("ret"));
    let crash = report(&sandbox, "crash --json --record virt.crash virt.elf");
    assert_eq!(crash["stack"], json!(["Sample.main(Sample.java:4)"]));
    assert!(sandbox.run("run --trace load virt.elf").succeeded().stderr.contains("heap"));
}

#[test]
fn an_app_image_opens_and_keeps_its_signature() {
    let sandbox = unpack(Sandbox::new());
    let found = report(&sandbox, "inspect --json sample.app");
    let facts = ["app", "main_class", "board", "signed", "arguments", "classes", "resources"];
    let expected = json!([
        "sample", "Sample", "virt", true, [{"text": "stored"}], [{"name": "Sample", "bytes": 378}],
        [{"name": "META-INF/services/Sample", "bytes": 7}],
    ]);
    assert_eq!(Value::from_iter(facts.map(|key| found[key].clone())), expected);
    let key =
        ed25519_compact::PublicKey::from_pem(&String::from_utf8(sandbox.read("key.pub")).unwrap());
    assert!(PublicKey(*key.unwrap()).open(Purpose::App, &sandbox.read("sample.app")).is_ok());
}

#[test]
fn a_board_in_the_field_is_monitored_and_flashed() {
    let sandbox = unpack(Sandbox::with_probe("malta"));
    let (_board, port) = Background::start(&mut sandbox.ibrik("emulate malta.img"));
    let monitor = format!("monitor --port {port} --reset --until-exit --timeout 60");
    assert_eq!(sandbox.run(&monitor).succeeded().stdout, "stored\n");
    let flash = |words: &str| sandbox.run(&format!("flash --port {port} {words}"));
    assert_eq!(flash("malta.uimage").succeeded().stdout, "stored\n");
    assert_eq!(flash("--sign key probe.elf echo today").succeeded().stdout, "[today]\n");
}

#[test]
fn a_new_loader_starts_an_old_firmware() {
    let sandbox = unpack(Sandbox::new());
    sandbox.run("flash --disk board.img virt.elf").succeeded();
    let (_board, port) = Background::start(&mut sandbox.ibrik("emulate board.img"));
    sandbox.run(&format!("run --port {port} virt.elf")).printed("stored\n");
}

#[test]
fn a_board_file_and_a_project_keep_their_meaning() {
    let sandbox = Sandbox::new();
    sandbox.write("board.toml", repository("tests/release/board-1.toml"));
    let board = report(&sandbox, "boards --json board.toml");
    assert_eq!([&board["name"], &board["ram_bytes"]], [&json!("sample"), &json!(64 << 20)]);
    let devices = board["devices"].as_array().unwrap();
    for name in ["valve", "sensors", "letters"] {
        assert!(devices.iter().any(|device| device["name"] == name), "{name}");
    }

    sandbox.write("ibrik.toml", repository("tests/release/project-1.toml"));
    std::fs::create_dir_all(sandbox.path("src/main/java")).unwrap();
    let source = "class Sample { public static void main(String[] arguments) {} }";
    sandbox.write("src/main/java/Sample.java", source);
    sandbox.run("build -o out.elf").succeeded();
    let found = report(&sandbox, "inspect --json out.elf");
    let facts = ["board", "heap_bytes", "arguments", "properties"].map(|key| found[key].clone());
    let arguments = json!([{"text": "from"}, {"text": "the project"}]);
    let properties = json!([{"text": "colour.of.sky=blue"}]);
    assert_eq!(facts, [json!("malta"), json!(2 << 20), arguments, properties]);
}

#[test]
fn a_later_version_is_refused_as_such() {
    let sandbox = unpack(Sandbox::new());
    // Each record's last place in its file, and how far from its magic the version lies.
    let records: [(&str, &[u8], isize, &str); 5] = [
        ("virt.elf", b"ibrik.fw", 8, "run"),
        ("virt.elf", b"ibrik.s\xff", -4, "run"),
        ("sample.bin", b"ibrikimg", 8, "run"),
        ("sample.app", b"ibrikapp", 8, "inspect"),
        ("malta.img", b"ibrik.ab", 8, "emulate"),
    ];
    for (file, magic, distance, command) in records {
        let mut bytes = sandbox.read(file);
        let place = bytes.windows(magic.len()).rposition(|it| it == magic).unwrap();
        bytes[place.strict_add_signed(distance)] = 99;
        if magic == b"ibrik.fw" {
            // Every version keeps the seal's length and checksum where they are.
            let end = u32::from_le_bytes(*bytes[place + 12..].first_chunk().unwrap()) as usize;
            let checksum =
                crc32fast::hash(&[&bytes[..place + 16], &bytes[place + 20..end]].concat());
            bytes[place + 16..][..4].copy_from_slice(&checksum.to_le_bytes());
        }
        sandbox.write("later", bytes);
        sandbox.run(&format!("{command} ./later")).refused(&["version 99", "reads version"]);
    }
    sandbox.write("later", [&b"ibrik-replay\x63"[..], &[0; 11]].concat());
    sandbox.run("replay later").refused(&["version 99", "reads version"]);
}
