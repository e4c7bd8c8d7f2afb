//! Board files. A board crate costs a kernel's build, so `./dev installation` tries that.

use crate::sandbox::Sandbox;

const BOARD: &str = r#"
name = "pump"
extends = "virt"

[memory]
ram = "48M"

[clock]
uart-hz = 48_000_000

[console]
uart = "debug"

[pins]
valve = 5

[devices.debug]
extends = "serial"

[registers.divisor]
address = 0x0900_0024
size = 4

[slots]
size = "1M"
"#;

const SOURCE: &str = r#"
import ibrik.hal.*;

public class Pump {
    public static void main(String[] arguments) {
        long megabytes = Runtime.getRuntime().maxMemory() >> 20;
        System.out.println(megabytes > 24 && megabytes < 48);
        System.out.println(Registers.open("divisor").read32(0));
        Uart.open("uart0", 9600).close();
        DigitalOutput.open("valve");
        try {
            DigitalOutput.open("gpio5");
        } catch (HardwareException failure) {
            System.out.println(failure.getMessage());
        }
    }
}
"#;

/// 48 MHz is 26 times 16 cycles for each bit.
const PRINTED: &str = "true\n26\npin \"gpio5\" is in use: \"valve\" has it\n";

#[test]
fn a_firmware_follows_its_board_file_and_runs_without_it() {
    let sandbox = Sandbox::new();
    sandbox.write("pump.toml", BOARD);
    sandbox.write("Pump.java", SOURCE);
    sandbox.run("build --board pump.toml -o it.elf Pump.java").succeeded();
    sandbox.run("build --board pump.toml --format bin -o it.bin it.elf").succeeded();

    sandbox.write("pump.toml", BOARD.replace("= 5", "= 6"));
    sandbox.run("run --board pump.toml it.elf").refused(&["built for the board pump"]);
    std::fs::remove_file(sandbox.path("pump.toml")).unwrap();
    sandbox.run("run it.elf").printed(PRINTED);
    sandbox.run("run it.bin").printed(PRINTED);
    sandbox.run("run --heap 60M it.elf").refused(&["too large"]);
    sandbox.run("run --board virt it.elf").refused(&["built for the board pump"]);
}

#[test]
fn a_project_names_its_board_file_from_its_own_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("pump.toml", BOARD.replace("ram =", "rma ="));
    sandbox.write("ibrik.toml", "board = 'pump.toml'");
    std::fs::create_dir(sandbox.path("below")).unwrap();
    let mut ibrik = sandbox.ibrik("run Pump");
    crate::sandbox::Outcome::of(ibrik.current_dir(sandbox.path("below")))
        .refused(&["../pump.toml:6", "did you mean `ram`?"]);
}

#[test]
fn a_board_crate_needs_rust() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("pump")).unwrap();
    sandbox.run("boards pump").refused(&["no board crate", "board.toml"]);
    sandbox.write("pump/board.toml", BOARD);
    sandbox.write("pump/Cargo.toml", "");
    sandbox.write("Pump.java", SOURCE);
    assert!(sandbox.run("boards pump").succeeded().stdout.contains("valve"));
    let mut ibrik = sandbox.ibrik("run --board pump Pump.java");
    crate::sandbox::Outcome::of(ibrik.env("RUSTC", "no-rustc")).refused(&["rustc", "rustup"]);
}
