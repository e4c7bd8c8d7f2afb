//! `ibrik.hal` with the real drivers, against QEMU's own devices.

use crate::sandbox::{BOARDS, Outcome, Sandbox, all_boards, boards};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::OnceLock;
use std::thread;
use std::time::{SystemTime, UNIX_EPOCH};

const SOURCE: &str = include_str!("Hardware.java");

/// A sandbox in which `it.elf` is `Hardware.java`, built for `board`.
fn sandbox(board: &str) -> Sandbox {
    static BUILT: [OnceLock<Vec<u8>>; BOARDS] = [const { OnceLock::new() }; BOARDS];
    let sandbox = Sandbox::new();
    let firmware = BUILT[all_boards().position(|it| it == board).unwrap()].get_or_init(|| {
        sandbox.write("Hardware.java", SOURCE);
        sandbox.run(&format!("build --strict --board {board} -o it.elf Hardware.java")).succeeded();
        sandbox.read("it.elf")
    });
    sandbox.write("it.elf", firmware);
    sandbox
}

/// A run that the test talks to.
struct Running {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Running {
    fn start(sandbox: &Sandbox, line: &str) -> Running {
        let mut command = sandbox.ibrik(line);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Running { stdout: BufReader::new(child.stdout.take().unwrap()), child }
    }

    #[track_caller]
    fn prints(&mut self, expected: &str) {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        assert_eq!(line.trim_end(), expected);
    }

    /// Sends bytes to `Hardware.echo` as fast as the line takes them.
    fn echoes(mut self, mut to: impl Write + Send, mut from: impl Read) {
        let (mut sent, mut received) = ([0; ECHOED_BYTES], [0; ECHOED_BYTES]);
        fastrand::Rng::with_seed(7).fill(&mut sent);
        thread::scope(|scope| {
            scope.spawn(|| to.write_all(&sent).unwrap());
            from.read_exact(&mut received).unwrap();
        });
        assert_eq!(received, sent.map(|byte| !byte));
        to.write_all(b".").unwrap();
        assert!(self.child.wait().unwrap().success());
    }

    fn echoes_on_socket(mut self, sandbox: &Sandbox) {
        self.prints("ready");
        let socket = UnixStream::connect(sandbox.path("uart")).unwrap();
        self.echoes(&socket, &socket);
    }
}

/// Several times the queues of the driver.
const ECHOED_BYTES: usize = 2000;

#[test]
fn every_device_that_a_board_names_opens() {
    for board in all_boards() {
        let console_pins = match board {
            "raspi3b" => {
                "pin \"gpio14\" is in use: the console has it\n\
                 pin \"gpio15\" is in use: the console has it\n"
            }
            "stm32f405" => {
                "pin \"pa9\" is in use: the console has it\n\
                 pin \"pa10\" is in use: the console has it\n"
            }
            _ => "",
        };
        let inputs = match board {
            "stm32f405" => {
                String::from_iter((0..12).map(|it| format!(", adc{it}")))[2..].to_owned()
                    + " and 4 more"
            }
            _ => "none".into(),
        };
        sandbox(board).run("run it.elf open-all").printed(&format!(
            "{console_pins}0 -2 0\n\
             memory \"dma\" has no room: 2147483647 bytes were asked for\n\
             UART \"uart0\" is in use: the console has it\n\
             UART \"serial\" cannot do that: 50000000 8N1\n\
             analog input \"battery\" is not on this board: it has {inputs}\n"
        ));
    }
}

#[test]
fn outputs_read_back_and_leave_their_neighbours_alone() {
    for board in ["virt", "raspi3b", "malta"] {
        sandbox(board).run("run it.elf pins").printed(
            "true false\nfalse false\nfalse true\n\
             pin \"led\" is in use: it is open already\npin \"led\" is closed\n",
        );
    }
}

#[test]
fn a_pins_interrupt_wakes_the_thread_that_waits() {
    for cores in [1, 4] {
        let sandbox = sandbox("virt");
        let monitor = "--qemu-arg -monitor --qemu-arg unix:monitor,server=on,wait=off";
        let mut run =
            Running::start(&sandbox, &format!("run --cores {cores} {monitor} it.elf button"));
        run.prints("pin \"gpio3\" is in use: \"button\" has it");
        run.prints("false false");
        let mut monitor = UnixStream::connect(sandbox.path("monitor")).unwrap();
        monitor.write_all(b"system_powerdown\n").unwrap();
        run.prints("RISING FALLING true");
        assert!(run.child.wait().unwrap().success());
    }
}

#[test]
fn a_wait_ends_by_time_out_interrupt_or_close() {
    for board in ["virt", "malta"] {
        sandbox(board).run("run it.elf waits").printed(
            "0 true\nUART \"serial\" received nothing in time\n\
             interrupted while waiting for UART \"serial\"\nUART \"serial\" is closed\n",
        );
    }
}

#[test]
fn further_uarts_carry_every_byte() {
    let polled_and_shared = [("malta", "serial2", 1), ("virt", "serial", 4)];
    for (board, uart, cores) in
        all_boards().map(|board| (board, "serial", 1)).chain(polled_and_shared)
    {
        let sandbox = sandbox(board);
        let line = format!(
            "run --cores {cores} --uart {uart}=unix:uart it.elf echo {uart} {ECHOED_BYTES}"
        );
        Running::start(&sandbox, &line).echoes_on_socket(&sandbox);
    }
}

#[test]
fn a_uart_can_be_a_pseudo_terminal() {
    let sandbox = sandbox("virt");
    let line = format!("run --uart serial=pty it.elf echo serial {ECHOED_BYTES}");
    let mut run = Running::start(&sandbox, &line);
    let notice =
        BufReader::new(run.child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let path = notice.strip_prefix("ibrik: the UART serial is ").unwrap();
    run.prints("ready");
    let terminal = File::options().read(true).write(true).open(path).unwrap();
    run.echoes(&terminal, &terminal);
}

#[test]
fn the_console_moves_and_frees_its_uart() {
    for board in ["raspi3b", "loongson3"] {
        let sandbox = Sandbox::new();
        sandbox.write("Hardware.java", SOURCE);
        let options = format!("--board {board} --console serial --uart uart0=unix:uart");
        let line = format!("run {options} Hardware.java echo uart0 {ECHOED_BYTES}");
        Running::start(&sandbox, &line).echoes_on_socket(&sandbox);
    }
}

#[test]
fn a_program_without_devices_can_move_its_console_or_have_none() {
    let sandbox = Sandbox::new();
    let main = "public static void main(String[] a) throws Exception { System.in.transferTo(System.out); }";
    sandbox.write("Cat.java", format!("class Cat {{ {main} }}"));
    sandbox.write("input", "both ways\n");
    let mut cat = sandbox.ibrik("run --board malta --console serial Cat.java");
    Outcome::of(cat.stdin(File::open(sandbox.path("input")).unwrap())).printed("both ways\n");

    sandbox.run("build --console off --format bin -o mute.bin Cat.java").succeeded();
    sandbox.run("run ./mute.bin").refused(&["no console"]);
    sandbox.run("run --console tty Cat.java").refused(&["virt", "`tty`", "uart0, serial"]);
    sandbox.run("run --board malta --console serial2 Cat.java").refused(&["no interrupt"]);
}

#[test]
fn a_wrong_attachment_is_refused() {
    let sandbox = sandbox("virt");
    sandbox.run("run --uart rs485=pty it.elf").refused(&["`rs485`", "uart0, serial"]);
    sandbox.run("run --uart uart0=pty it.elf").refused(&["the console is on it"]);
    sandbox.run("run --uart serial=unix:it.elf it.elf").refused(&["it.elf", "no socket"]);
    sandbox.run("run --uart serial=it.elf it.elf").refused(&["it.elf", "no serial port"]);
}

#[test]
fn i2c_reads_and_writes_maltas_eeprom() {
    sandbox("malta").run("run it.elf eeprom").printed(
        "128 true\n[12, -34]\ntrue false\n\
         device 0x23 on I2C bus \"i2c\" does not answer\n\
         I2C bus \"i2c\" cannot do that: write 1 and read 16 bytes at 0x50\n",
    );
}

/// QEMU has only placeholders for these controllers, which read as zeros.
#[test]
fn a_stuck_bus_is_an_exception_and_holds_up_no_other_thread() {
    sandbox("raspi3b").run("run --count it.elf stuck").printed(
        "collected\nI2C bus \"i2c\" is stuck: write 1 and read 2 bytes at 0x48\n\
         SPI bus \"spi\" is stuck: exchange 3 bytes at 1000000 Hz with chip select 1\n\
         pin \"gpio2\" is in use: \"i2c\" has it\n",
    );
}

#[test]
fn a_watchdog_resets_the_board_only_when_it_starves() {
    for board in ["virt", "malta", "loongson3", "mps2-an500"] {
        let Outcome { stdout, stderr, .. } = sandbox(board).run("run --count it.elf watchdog");
        let refusal = "watchdog \"watchdog\" cannot do that: wait for 86400000 ms";
        assert_eq!(stdout, format!("{refusal}\nstarving\nnot yet\n"), "{board}: {stderr}");
        assert!(stderr.contains("QEMU ended before the program did"), "{stderr}");
    }
}

#[test]
fn the_next_boot_learns_of_a_watchdogs_reset() {
    let reboots = "--qemu-arg -action --qemu-arg reboot=reset";
    let outcome = sandbox("virt").run(&format!("run {reboots} it.elf reboot")).succeeded();
    assert_eq!(outcome.stdout, "by the watchdog: false\nby the watchdog: true\n");
}

#[test]
fn the_wall_clock_starts_from_the_boards_and_can_be_set() {
    let hour = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 / 3600;
    for board in boards() {
        let (sandbox, before) = (sandbox(board), hour());
        let stdout = sandbox.run("run --count it.elf clock").succeeded().stdout;
        let (first, rest) = stdout.split_once('\n').unwrap();
        let expected = if board == "raspi3b" { -1..=-1 } else { before - 1..=hour() };
        assert!(expected.contains(&first.parse().unwrap()), "{board}: {stdout}");
        assert_eq!(rest, "2000000005 2000000005\n");
    }
}

#[test]
fn drivers_in_java_have_registers_interrupts_dma_and_timers() {
    let sandbox = sandbox("virt");
    sandbox.run("run it.elf alarm").printed(
        "49 false\n1\nfalse\noffset 4096 is outside the 4096 bytes of register block \"rtc\"\n\
         offset 3 of register block \"rtc\" is no multiple of 2\n",
    );
    sandbox.run("run it.elf dma").printed("QEMU\n4 bytes at offset 17 do not lie within 20\n");
    sandbox.run("run --count it.elf ticker").printed("3 ticks at once\n10000\n");
}

#[test]
fn boards_lists_the_devices_of_one() {
    let sandbox = Sandbox::new();
    let table = sandbox.run("boards raspi3b").succeeded().stdout;
    assert!(
        table.lines().any(|line| line.starts_with("i2c ") && line.contains(" 2,3 ")),
        "{table}"
    );
    sandbox.run("boards raspi").refused(&["`raspi`"]);
}

#[test]
fn the_api_jar_runs_on_a_desktop_jvm() {
    let sandbox = Sandbox::new();
    let written = sandbox.run("api lib").succeeded().stdout;
    let jar = written.lines().next().unwrap();
    let main = "public static void main(String[] a) { ibrik.Firmware.confirm(); ibrik.hal.DigitalOutput.open(\"led\"); }";
    sandbox.write("Main.java", format!("class Main {{ {main} }}"));
    let java = ibrik_builder::jdk::Jdk::locate(None).unwrap().tool("java");
    let mut java = std::process::Command::new(java);
    let stderr =
        Outcome::of(java.args(["-cp", jar, "Main.java"]).current_dir(sandbox.path(""))).stderr;
    assert!(stderr.contains("pin \"led\" is not on this board: it has none"), "{stderr}");

    let dependencies = sandbox.run("api --maven repository").succeeded().stdout;
    assert!(dependencies.contains("<artifactId>ibrik-api</artifactId>"));
    let version = env!("CARGO_PKG_VERSION");
    for ending in [".jar", "-sources.jar", ".pom"] {
        let file = format!("repository/ibrik/ibrik-api/{version}/ibrik-api-{version}{ending}");
        assert!(sandbox.path(&file).is_file(), "{file}");
    }
}
