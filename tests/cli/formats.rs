//! `--format`: each form boots the way its board's page says, and a wrong choice is refused.

use crate::sandbox::{Outcome, Sandbox, all_boards, repository};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

/// The QEMU command of the board's page that loads `file`.
fn qemu(sandbox: &Sandbox, board: &str, file: &str) -> Option<Command> {
    let page = repository(&format!("docs/boards/{board}.md")).replace("\\\n", "");
    let line = page.lines().find(|line| line.starts_with("qemu-system") && line.contains(file))?;
    let mut qemu = Command::new("timeout");
    qemu.args(["-s", "KILL", "60"]).args(line.split_whitespace()).current_dir(sandbox.path(""));
    Some(qemu)
}

fn with_boot_files() -> Sandbox {
    let sandbox = Sandbox::with_probe("raspi3b");
    fs::create_dir(sandbox.path("boot")).unwrap();
    for name in ["bootcode.bin", "start.elf", "fixup.dat", "LICENCE.broadcom", "kernel7.img"] {
        sandbox.write(&format!("boot/{name}"), format!("\x7fELF in place of {name}"));
    }
    sandbox
}

#[test]
fn every_board_boots_under_the_plain_qemu_commands_of_its_page() {
    for board in all_boards() {
        let sandbox = Sandbox::with_probe(board);
        for format in ["elf", "bin"] {
            let file = format!("{board}.{format}");
            let Some(mut qemu) = qemu(&sandbox, board, &file) else {
                assert_eq!(format, "bin", "the page of {board} has no command");
                continue;
            };
            sandbox
                .run(&format!("build --format {format} -o {file} probe.elf echo plain"))
                .printed("");
            let outcome = Outcome::of(qemu.stdin(Stdio::null())).succeeded();
            assert!(outcome.stdout.contains("[plain]\n"), "{file}: {outcome:?}");
        }
    }
}

#[test]
fn a_uimage_boots_under_u_boot() {
    let at_el2 = ["-M", "virtualization=on"];
    for (board, more) in [("virt", &[][..]), ("virt", &at_el2), ("malta", &[])] {
        let (sandbox, file) = (Sandbox::with_probe(board), format!("{board}.uimage"));
        sandbox.run(&format!("build --format uimage -o {file} probe.elf echo booted")).printed("");
        let mut swapped = fs::read("/usr/lib/u-boot/malta64el/u-boot.bin").expect("u-boot-qemu");
        swapped.resize(swapped.len().next_multiple_of(4), 0);
        swapped.chunks_mut(4).for_each(<[u8]>::reverse);
        sandbox.write("u-boot-swapped.bin", swapped);

        let mut qemu = qemu(&sandbox, board, &file).unwrap();
        let mut qemu =
            qemu.args(more).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut keyboard, mut screen) = (qemu.stdin.take().unwrap(), qemu.stdout.take().unwrap());
        let (mut screen, mut shown) = (BufReader::new(&mut screen), Vec::new());
        // The first prompt is either U-Boot's own, or its offer to stop booting.
        while !["autoboot: ", "# "].iter().any(|prompt| shown.ends_with(prompt.as_bytes())) {
            assert_ne!(screen.read_until(b' ', &mut shown).unwrap(), 0, "{}", shown.escape_ascii());
        }
        let page = repository(&format!("docs/boards/{board}.md"));
        let command = page.lines().find(|line| line.starts_with("bootm ")).unwrap();
        write!(keyboard, "\n{command}\n").unwrap();
        screen.read_to_end(&mut shown).unwrap();
        let shown = String::from_utf8_lossy(&shown);
        assert!(qemu.wait().unwrap().success() && shown.contains("[booted]\n"), "{board}: {shown}");
    }
}

#[test]
fn a_card_is_the_same_each_time_and_other_tools_read_it() {
    let sandbox = with_boot_files();
    for output in ["-o a.img", "-o b.img", "--format bin -o a.bin"] {
        sandbox.run(&format!("build --format sd --boot-files boot {output} probe.elf")).printed("");
    }
    assert!(sandbox.read("a.img") == sandbox.read("b.img"));

    let card = sandbox.read("a.img");
    let start = 512 * u32::from_le_bytes(*card[454..].first_chunk().unwrap());
    fs::create_dir(sandbox.path("card")).unwrap();
    let mut mcopy = Command::new("mcopy");
    mcopy.args(["-i", &format!("a.img@@{start}"), "::*", "card"]).current_dir(sandbox.path(""));
    Outcome::of(&mut mcopy).printed("");
    assert_eq!(fs::read_dir(sandbox.path("card")).unwrap().count(), 6);
    assert!(sandbox.read("card/kernel8.img") == sandbox.read("a.bin"));
    assert_eq!(sandbox.read("card/start.elf"), sandbox.read("boot/start.elf"));
    assert!(String::from_utf8_lossy(&sandbox.read("card/config.txt")).contains("arm_64bit=1"));
}

#[test]
fn ibrik_runs_every_format_unless_it_is_damaged() {
    let sandbox = with_boot_files();
    for format in ["bin", "uimage", "sd"] {
        let build = format!("build --format {format} --boot-files boot -o file probe.elf echo x");
        sandbox.run(&build).printed("");
        sandbox.run("run file").printed("[x]\n");
    }
    let sandbox = Sandbox::with_probe("malta");
    sandbox.run("build --format uimage -o file probe.elf").printed("");
    sandbox.run("run file echo y").printed("[y]\n");
    let whole = sandbox.read("file");
    for at in [1000, whole.len() - 1000] {
        let mut file = whole.clone();
        file[at] ^= 1;
        sandbox.write("file", file);
        sandbox.run("run file").refused(&["file cannot be run", "damaged"]);
    }
}

#[test]
fn a_format_that_cannot_boot_is_refused_and_nothing_is_written() {
    let sandbox = with_boot_files();
    let refused = |options: &str, facts: &[&str]| {
        sandbox.run(&format!("build -o out {options}")).refused(facts);
        assert!(!sandbox.path("out").exists());
    };
    refused("--format sd Main", &["virt does not boot from a card", "--board raspi3b"]);
    refused("--format uimage --board loongson3 Main", &["no U-Boot", "elf, bin;"]);
    refused("--format sd probe.elf", &["--boot-files", "bootcode.bin"]);
    refused("--format sd --boot-files nowhere probe.elf", &["no folder nowhere"]);
    refused("--format sd --boot-files . probe.elf", &["lacks bootcode.bin, start.elf, fixup.dat"]);
    sandbox.write("boot/start.elf", "<html>");
    refused("--format sd --boot-files boot probe.elf", &["boot/start.elf: it is not an ELF"]);
    sandbox.write("boot/bootcode.bin", "");
    refused("--format sd --boot-files boot probe.elf", &["boot/bootcode.bin: it is empty"]);
}
