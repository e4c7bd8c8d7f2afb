//! What only the Cortex-M boards have: little room, a flash to run from, and other tools to write it.

use crate::faults::with_damage;
use crate::sandbox::{Outcome, Sandbox, repository};
use ibrik_builder::firmware::Firmware;
use ibrik_image::Span;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

fn with_example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, repository(&format!("examples/{name}")));
    sandbox
}

fn figure(sandbox: &Sandbox, key: &str) -> u64 {
    sandbox.json("stats.json")[key].as_u64().unwrap()
}

#[test]
fn hello_world_takes_64_kib_of_flash_16_kib_of_ram_and_20_000_instructions_at_most() {
    let sandbox = with_example("Hello.java");
    sandbox.write("small.toml", "name = 'small'\nextends = 'stm32f405'\n[memory]\nram = '16K'");
    let line = "run --board small.toml --heap 8K --count --stats stats.json Hello.java";
    sandbox.run(line).printed("Hello from bare metal!\n");
    let figures = ["flash_bytes", "ram_bytes", "boot_ns"].map(|key| figure(&sandbox, key));
    assert!(figures[0] < 64 << 10 && figures[1] <= 8 << 10 && figures[2] < 20_000, "{figures:?}");
}

/// A change that moves a figure by more than a twentieth changes it on the board's page too.
#[test]
fn the_hardware_examples_fit_and_have_the_sizes_that_the_boards_page_gives() {
    let (sandbox, page) = (Sandbox::new(), repository("docs/boards/stm32f405.md"));
    sandbox.run("api api").succeeded();
    let library = format!("api/ibrik-api-{}.jar", env!("CARGO_PKG_VERSION"));
    for (example, main) in
        [("blink", "blink.Blink"), ("modbus", "modbus.Main"), ("sensor-logger", "logger.Logger")]
    {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples").join(example);
        let (sources, source) = (root.join("src/main/java"), main.replace('.', "/") + ".java");
        let path = sources.display();
        sandbox.jdk_tool(
            "javac",
            &format!("-cp {library} -sourcepath {path} -d {example} {path}/{source}"),
        );
        let options =
            "--board stm32f405 --heap 32K --stack 16K --stats stats.json -o it.bin --format bin";
        sandbox.run(&format!("build {options} -cp {example} {main}")).printed("");

        let row = page.lines().find(|line| line.starts_with(&format!("| `examples/{example}`")));
        let pinned: u64 = row.unwrap().split('|').nth(2).unwrap().trim().parse().unwrap();
        let kib = figure(&sandbox, "flash_bytes") / 1024;
        assert!(kib.abs_diff(pinned) <= pinned / 20, "{example} takes {kib} KiB, not {pinned}");
    }
}

#[test]
fn what_does_not_fit_is_refused_with_the_bytes_over_and_what_takes_the_room() {
    let sandbox = Sandbox::with_probe("stm32f405");
    let ballast = vec!["x".repeat(100_000); 11];
    Outcome::of(sandbox.ibrik("build -o big.elf probe.elf").args(ballast)).refused(&[
        "too large for stm32f405: it needs ",
        " bytes more flash",
        "largest classes: ",
    ]);
    let refusal = ["too large for stm32f405: with a heap of 128 KiB", "more RAM", "KiB fits"];
    sandbox.run("run --heap 128K probe.elf").refused(&refusal);
    assert!(!sandbox.path("big.elf").exists());
}

#[test]
fn a_lean_kernel_cannot_trace_and_an_inline_cache_goes_through_its_cell() {
    let sandbox = Sandbox::with_probe("stm32f405");
    sandbox.run("run --trace gc probe.elf").refused(&["built for size", "ibrik build"]);
    sandbox.write("Shapes.java", repository("examples/Shapes.java"));
    let line = "run --board mps2-an500 --dispatch caches --trace ic Shapes.java";
    let Outcome { stdout, stderr, .. } = sandbox.run(line).succeeded();
    assert_eq!(stdout, "2 shapes cover 13\n4 shapes cover 26\n");
    let site = Vec::from_iter(stderr.lines().filter(|line| line.contains("Shapes.total")));
    let [first, second] = site[..] else { panic!("{stderr}") };
    assert!(first.ends_with("-> monomorphic") && second.contains("-> megamorphic"), "{stderr}");
}

#[test]
fn a_store_to_the_flash_is_a_fault_with_the_java_stack() {
    let sandbox = Sandbox::new();
    sandbox.write("Wild.java", include_str!("Wild.java"));
    sandbox.run("build --board mps2-an500 -o wild.elf Wild.java").succeeded();
    let firmware = Firmware::read(&sandbox.read("wild.elf")).unwrap();
    let method = firmware.symbols().iter().find(|it| it.name.starts_with("Wild$A.run"));
    // `mov.w r0, #0x2000`, and `str r0, [r0]` twice.
    let words = [0x5000_f44f, 0x6000_6000];
    sandbox
        .write("wild.bin", with_damage(&firmware, Span::new(method.unwrap().span.start, 8), words));
    let Outcome { status, stderr, .. } = sandbox.run("run wild.bin");
    assert_eq!(status, Some(134), "{stderr}");
    assert!(stderr.starts_with("ibrik: fatal: forbidden access to address 0x2000 "), "{stderr}");
    assert!(
        stderr.contains("\tat Wild$A.run(Wild.java)\n\tat Wild.descend(Wild.java:12)\n"),
        "{stderr}"
    );
}

#[test]
fn the_i2c_and_spi_drivers_read_qemus_sensor_and_flash() {
    let (sandbox, mut flash) = (Sandbox::new(), vec![0xff; 8 << 20]);
    flash[0x1000..][..4].copy_from_slice(&[0xca, 0xfe, 0x12, 0x34]);
    sandbox.write("flash", flash);
    sandbox.write("Buses.java", include_str!("Buses.java"));
    let qemu = "-device tmp105,bus=i2c,address=0x48 -drive if=none,id=flash,format=raw,file=flash \
                -device w25q64,bus=ssi,drive=flash";
    let qemu = String::from_iter(qemu.split(' ').map(|word| format!("--qemu-arg {word} ")));
    sandbox
        .run(&format!("run --board mps2-an500 {qemu}Buses.java"))
        .printed("4b00 5000\ne780 0000\ntrue false\nef4017000000\ncafe1234\n");
}

/// Puts in the folder `tools` a program that logs its arguments, and keeps the file that ends them.
fn stand_in(sandbox: &Sandbox, name: &str, status: i32) {
    let script = format!(
        "#!/bin/sh\nfor last; do :; done\n[ -f \"$last\" ] && /bin/cp \"$last\" written\n\
         echo {name} \"$@\" >> log\nexit {status}\n"
    );
    fs::create_dir_all(sandbox.path("tools")).unwrap();
    sandbox.write(&format!("tools/{name}"), script);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(sandbox.path(&format!("tools/{name}")), executable).unwrap();
}

#[test]
fn flash_hands_a_firmware_that_runs_to_whichever_tool_is_there() {
    let sandbox = Sandbox::with_probe("stm32f405");
    let flash = |options: &str| {
        sandbox.write("log", "");
        let mut ibrik = sandbox.ibrik(&format!("flash {options}probe.elf echo stored"));
        let outcome = Outcome::of(ibrik.env("PATH", sandbox.path("tools")));
        (outcome, String::from_utf8(sandbox.read("log")).unwrap())
    };
    let writes = |options, [first, second]: [&str; 2]| {
        let (outcome, log) = flash(options);
        assert!(outcome.succeeded().stderr.starts_with("Wrote "));
        assert!(log.starts_with(first) && log.ends_with(second), "{log}");
        sandbox.run("run written").printed("[stored]\n");
    };
    flash("").0.refused(&["needs probe-rs or dfu-util on PATH"]);

    let dfu = "dfu-util --device 0483:df11 --alt 0 --dfuse-address 0x8000000";
    stand_in(&sandbox, "dfu-util", 0);
    writes("", [&format!("{dfu} --download /"), &format!(".bin\n{dfu}:leave\n")]);
    flash("--via probe ").0.refused(&["needs probe-rs on PATH"]);

    stand_in(&sandbox, "probe-rs", 0);
    let download = "probe-rs download --chip STM32F405RGTx --verify /";
    writes("", [download, ".elf\nprobe-rs reset --chip STM32F405RGTx\n"]);

    stand_in(&sandbox, "probe-rs", 1);
    let (outcome, log) = flash("");
    outcome.refused(&["probe-rs could not write the flash"]);
    assert_eq!(log.lines().count(), 1);
    sandbox.run("flash --board mps2-an500 Main").refused(&["neither probe-rs nor dfu-util", "hex"]);
}

#[test]
fn intel_hex_runs_unless_it_is_damaged() {
    let sandbox = Sandbox::with_probe("stm32f405");
    sandbox.run("build --format hex -o it.hex probe.elf echo x").printed("");
    sandbox.run("run it.hex").printed("[x]\n");
    let text = sandbox.read("it.hex");
    assert!(text.starts_with(b":020000040800F2\n:10000000"));
    sandbox.write("it.hex", &text[..text.len() / 2]);
    sandbox.run("run it.hex").refused(&["Intel HEX", "damaged"]);
    sandbox.run("build --format hex -o it.hex Main").refused(&["virt does not run from a flash"]);
}

#[test]
fn a_sleep_ends_on_time_across_the_wraps_of_both_timers() {
    let sandbox = Sandbox::new();
    sandbox.compile(
        "out",
        "class Sleeps { public static void main(String[] arguments) throws Exception {
            for (long ms : new long[] {1, 99, 150, 200_000}) {
                long start = System.nanoTime();
                Thread.sleep(ms);
                System.out.print((System.nanoTime() - start) / 10_000 - 100 * ms);
            }
        } }",
    );
    for board in ["mps2-an500", "stm32f405"] {
        sandbox.run(&format!("run --count --board {board} -cp out Sleeps")).printed("0000");
    }
}
