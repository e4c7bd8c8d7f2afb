//! The steps of `./dev installation` that use a board file and a board crate, away from any checkout.

use crate::suite::Tally;
use crate::tools;
use anyhow::Result;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// What the rehearsal writes into the EEPROM, as the sensor's driver should read it.
const PRINTED: &str = "\
21.5 C
80.5 C, too hot
-12.5 C
[-12, -12, -12]
ibrik.hal.HardwareException: I2C bus \"sensors\" does not answer: at 0x48
java.lang.IllegalArgumentException: 300 is no I2C address
";

/// `release` is an unpacked archive, whose examples are changed.
pub fn try_out(release: &Path, tally: &mut Tally) -> Result<()> {
    let project = release.join("examples/thermometer");
    let mut check = |name: &str, line: &str, expected: Result<&str, &str>| {
        let mut ibrik = Command::new(release.join("ibrik"));
        // Cargo has set these for this program; a user's shell has none.
        for (variable, _) in env::vars_os() {
            if variable.to_string_lossy().starts_with("CARGO_PKG_") || variable == "CARGO" {
                ibrik.env_remove(variable);
            }
        }
        let output = ibrik.args(line.split(' ')).current_dir(&project).output()?;
        let [printed, said] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        let has_passed = match expected {
            Ok(text) => output.status.success() && printed == text,
            Err(text) => !output.status.success() && said.contains(text),
        };
        println!("{name}: {}", if has_passed { "ok" } else { "FAILED" });
        if has_passed {
            tally.passed += 1;
        } else {
            println!("{printed}{said}");
            tally.failures.push(name.into());
        }
        anyhow::Ok(())
    };

    let base = ibrik_boards::ALL[0].name;
    let file = format!("name = 'small'\nextends = '{base}'\nmemory.ram = '8M'\n");
    fs::write(project.join("small.toml"), file)?;
    let small = "class Small { public static void main(String[] a) { \
                 System.out.println(Runtime.getRuntime().maxMemory() < 8 << 20); } }";
    fs::write(project.join("Small.java"), small)?;
    check("a board file", "run --board small.toml Small.java", Ok("true\n"))?;

    check("a board crate", "run --timeout 60 Rehearsal", Ok(PRINTED))?;

    tools::run(Command::new("cp").args(["-R", "tests/board-crate"]).arg(&project))?;
    check("a Board and each type", "run --board board-crate board-crate/Probe.java", Ok("ok\n"))?;

    let sensor = project.join("src/main/java/Sensor.java");
    fs::write(&sensor, fs::read_to_string(&sensor)?.replace("(int address)", "(long address)"))?;
    check("a wrong signature", "run Rehearsal", Err("`static native float celsius(long)`"))
}
