//! Board files. Each key either takes effect or is refused, by the base board's `Latitude`.

use super::document::{Document, Item, Table};
use super::{LOADER_RAM_BYTES, wiring};
use crate::devices;
use anyhow::Result;
use ibrik_boards::{Description, Facts, Own};
use ibrik_builder::firmware::Size;
use ibrik_devices::drivers::stm32::clocks::{CORE_HZ, CRYSTAL_HZ, Pll};
use ibrik_loader::Layout;

const FORMAT: u32 = 1;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "format", "name", "description", "extends", "memory", "clock", "console", "pins", "devices",
    "registers", "slots", "qemu",
];

const KIB: u32 = 1 << 10;
const MIB: u32 = 1 << 20;
/// The kernel starts up to 2 MiB into RAM, and a thread's stack is 1 MiB.
const LEAST_RAM_BYTES: u32 = 4 * MIB;
const LONGEST_NAME: usize = 40;

/// Between these, every UART here has a divisor for 115200 baud.
const UART_HZ: std::ops::RangeInclusive<u32> = 1_843_200..=1_000_000_000;
const TIMER_HZ: std::ops::RangeInclusive<u32> = 1_000_000..=2_000_000_000;

/// Errors call the file `name`. The rest is for [`Own`].
pub fn parse(name: &str, text: &str, path: &str, is_crate: bool) -> Result<&'static Description> {
    let document = Document { name, text };
    let value = document.parse()?;
    let root = document.root(&value);
    // A later format may have other keys, so this comes first.
    if let Some(format) = root.entries()?.into_iter().find(|it| it.key == "format")
        && format.number(1..=u32::MAX)? != FORMAT
    {
        let problem = format!("this ibrik reads only format {FORMAT} of board files");
        return Err(format.error(problem, "install a newer one"));
    }
    let file = root.table(KEYS)?;
    let extends = file.require("extends", &format!("\"{}\"", ibrik_boards::ALL[0].name))?;
    let base = super::built_in(extends.text()?).map_err(|cause| extends.blame(cause))?;

    let (mut board, mut facts) = (*base, Facts::UNCHANGED);
    board.name = board_name(file.require("name", "\"my-board\"")?)?;
    board.summary = file.get("description").map_or(Ok(base.summary), Item::text)?;
    if let Some(ram) = file.table("memory", &["ram"])?.get("ram") {
        board.ram_bytes = ram_bytes(base, ram)?;
        facts.ram_end = base.latitude.ram_start + board.ram_bytes;
    }
    set_clocks(
        base,
        &file.table("clock", &["timer-hz", "uart-hz", "crystal-hz", "core-hz"])?,
        &mut facts,
    )?;
    board.devices = wiring::devices(base, &file)?.leak();
    if let Some(size) = file.table("slots", &["size"])?.get("size") {
        facts.data = set_slots(base, size, &mut board)?.data;
    }
    board.qemu_machine = qemu(&board, &file.table("qemu", &["cpu", "devices"])?)?.leak();
    let uart = file.table("console", &["uart"])?.get("uart");
    let console = uart.map(Item::text).transpose()?;
    if let Some(uart) = uart {
        devices::console(&board, console).map_err(|cause| uart.blame(cause))?;
    }
    if base.chip.is_some() {
        wiring::check_pins(&board, &file, console)?;
    }
    let (text, path) = (root.canonical()?.leak(), path.to_owned().leak());
    board.own = Some(Box::leak(Box::new(Own { base, facts, console, text, path, is_crate })));
    Ok(Box::leak(Box::new(board)))
}

/// It becomes part of the names of files.
fn board_name(item: Item) -> Result<&'static str> {
    let name = item.text()?;
    let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    let help = match name.len() {
        _ if super::is_reserved(name) => "that name is taken; choose another".into(),
        1..=LONGEST_NAME if is_plain => return Ok(name),
        _ => format!("use 1 to {LONGEST_NAME} ASCII letters, digits, `-`, `_` and `.`"),
    };
    Err(item.error(format_args!("a board cannot be named `{name}`"), help))
}

fn ram_bytes(base: &Description, item: Item) -> Result<u32> {
    let (unit, least) = if base.chip.is_some() { (KIB, 8 * KIB) } else { (MIB, LEAST_RAM_BYTES) };
    whole_units(item, base, unit, (least, base.latitude.most_ram_bytes))
}

fn whole_units(item: Item, base: &Description, unit: u32, limits: (u32, u32)) -> Result<u32> {
    let bytes = item.size()?;
    if bytes.is_multiple_of(unit) && (limits.0..=limits.1).contains(&bytes) {
        return Ok(bytes);
    }
    let [bytes, unit, least, most] = [bytes, unit, limits.0, limits.1].map(|it| Size(it.into()));
    Err(item.error(
        format_args!("`{}` cannot be {bytes} on {}", item.key, base.name),
        format_args!("give a multiple of {unit}, from {least} to {most}"),
    ))
}

fn set_clocks(base: &Description, clock: &Table, facts: &mut Facts) -> Result<()> {
    let fixed = |item: Item, why: &str| {
        let problem = format!("`{}` cannot be set on {}: {why}", item.key, base.name);
        Err(item.error(problem, "leave it out"))
    };
    let (crystal, core) = (clock.get("crystal-hz"), clock.get("core-hz"));
    if let Some(item) = core.or(crystal) {
        if !base.chip.is_some_and(|chip| chip.has_pll) {
            return fixed(item, "the kernel does not set up its clocks");
        }
        let crystal_hz = crystal.map(|it| it.number(CRYSTAL_HZ)).transpose()?;
        let core_hz = core.map_or(Ok(Pll::DEFAULT.core_hz), |it| it.number(CORE_HZ))?;
        facts.pll = Pll::solve(crystal_hz, core_hz).map_err(|nearest| {
            let source = crystal_hz
                .map_or("the internal oscillator".into(), |hz| format!("a crystal of {hz} Hz"));
            item.error(
                format_args!("the PLL of {} cannot make {core_hz} Hz from {source}", base.name),
                format_args!("choose another `core-hz`: {nearest}"),
            )
        })?;
    }
    if let Some(item) =
        clock.get("timer-hz").or(clock.get("uart-hz")).filter(|_| base.chip.is_some())
    {
        return fixed(item, "it follows from the core's clock");
    }
    if let Some(hz) = clock.get("timer-hz") {
        if base.latitude.timer_hz.is_none() {
            return fixed(hz, "the processor tells the rate of its timer");
        }
        facts.tick = Facts::tick_at(hz.number(TIMER_HZ)?);
    }
    if let Some(hz) = clock.get("uart-hz") {
        if !base.latitude.takes_uart_hz {
            return fixed(hz, "the boot code sets that clock, and tells the kernel");
        }
        facts.uart_hz = hz.number(UART_HZ)?;
    }
    Ok(())
}

/// Slots can only shrink: the base's fill the medium, but for the least that the data area needs.
fn set_slots(base: &Description, size: Item, board: &mut Description) -> Result<Layout> {
    let Some(storage) = &mut board.storage else {
        let lack = if base.chip.is_some() { "no resident loader" } else { "no flash and no card" };
        let problem = format!("{} has {lack}, so it has no slots", base.name);
        return Err(size.error(problem, "leave out [slots]"));
    };
    if board.ram_bytes < LOADER_RAM_BYTES {
        let problem =
            format!("slots need a loader, and that {} of RAM", Size(LOADER_RAM_BYTES.into()));
        return Err(size.error(problem, "leave out [slots], or raise `ram`"));
    }
    let (Layout { slots: [first, _], data, .. }, unit) =
        (storage.layout, base.latitude.slot_unit_bytes);
    let bytes = whole_units(size, base, unit, (2 * unit, first.bytes))?;
    storage.layout = Layout::new(first.start, bytes, data.end());
    Ok(storage.layout)
}

fn qemu(board: &Description, table: &Table) -> Result<Vec<&'static str>> {
    let mut words = board.qemu_machine.to_vec();
    let place = |option: &str| Some(board.qemu_machine.iter().position(|&it| it == option)? + 1);
    if let Some(at) = place("-m").filter(|_| board.latitude.qemu_takes_ram) {
        words[at] = (board.ram_bytes / MIB).to_string().leak();
    }
    if let Some(cpu) = table.get("cpu") {
        let fixed = || cpu.error("this machine of QEMU has only one kind of `cpu`", "leave it out");
        words[place("-cpu").ok_or_else(fixed)?] = qemu_word(cpu)?;
    }
    for device in table.get("devices").map_or(Ok(vec![]), Item::list)? {
        words.extend(["-device", qemu_word(device)?]);
    }
    Ok(words)
}

/// These travel in a firmware, and running someone's firmware must not open the host's files.
fn qemu_word(item: Item) -> Result<&'static str> {
    let word = item.text()?;
    let is_plain = word.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.,=".contains(&it));
    let reaches_host = ["file", "path", "host", "dev=", "root"].iter().any(|it| word.contains(it));
    if is_plain && !reaches_host && word.starts_with(|it: char| it.is_ascii_alphanumeric()) {
        return Ok(word);
    }
    Err(item.error(
        format_args!("a board file cannot give QEMU `{word}`"),
        "write a type and its properties; what names a file or a device of the host goes in --qemu-arg",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn board(base: &str, rest: &str) -> Result<&'static Description> {
        parse("b.toml", &format!("name = 'b'\nextends = '{base}'\n{rest}"), "", false)
    }

    #[test]
    fn what_a_firmware_carries_is_the_same_board() {
        let rest = "description = 'a \"é\"'\n[memory] # all\nram = 0x400_0000\n[pins]\n'a.b' = 4\n\
                    [devices.display]\nextends = 'spi'\npins = [39, 38, 37, 5]\n[slots]\nsize = '8M'";
        let first = board("raspi3b", rest).unwrap();
        assert_eq!(parse("", first.own.unwrap().text, "", false).unwrap(), first);
        assert_eq!(first.storage.unwrap().layout.data.start, 20 << 20);
    }

    #[test]
    fn a_file_that_changes_nothing_gives_its_base() {
        for base in ibrik_boards::ALL {
            let own = board(base.name, "").unwrap();
            assert_eq!(Description { name: base.name, own: None, ..*own }, *base);
        }
    }

    #[test]
    fn a_mistake_is_told_with_its_line_and_a_remedy() {
        for (base, rest, problem, help) in [
            ("vrit", "", "2: there is no board named", "`virt`?"),
            ("virt", "format = 2\nnew = 1", "3: this ibrik reads only format 1", "newer"),
            ("virt", "[memroy]", "3: a board file has no key `memroy`", "`memory`?"),
            ("malta", "[clock]\ntimer_hz = 1", "4: `clock` has no key", "`timer-hz`?"),
            ("malta", "[clock]\ntimer-hz = 100", "4: `timer-hz` cannot be 100", "from 1000000"),
            ("virt", "[clock]\ntimer-hz = 1", "4: `timer-hz` cannot be set on virt", "leave"),
            ("raspi3b", "[clock]\nuart-hz = 1", "4: `uart-hz` cannot be set", "leave"),
            ("malta", "[memory]\nram = '1G'", "4: `ram` cannot be 1024 MiB", "to 256 MiB"),
            ("virt", "[memory]\nram = 64M", "4: ", "double quotes"),
            ("virt", "[pins]\nrelay = 8", "4: `relay` cannot be 8", "0 to 7"),
            ("virt", "[pins]\nuart0 = 1", "4: the name `uart0` is taken", "another"),
            ("loongson3", "[pins]\na = 0", "4: loongson3 has no pins", "leave"),
            ("virt", "[console]\nuart = 'x'", "4: b has no UART named `x`", "serial"),
            ("malta", "[devices.a]\nextends = 'i2d'", "4: malta has no device", "`i2c`?"),
            ("raspi3b", "[devices.a]\nextends = 'i2c'\npins = [2, 4]", "5: ", "3, 45"),
            ("virt", "[registers.a]\naddress = 0\nsize = 4", "4: ", "0x9000000"),
            ("virt", "[registers.a]\nsize = 4", "3: `a` needs the key `address`", "add"),
            ("loongson3", "[slots]\nsize = '1M'", "4: loongson3 has no flash", "leave"),
            ("virt", "[slots]\nsize = '600K'", "4: `size` cannot be", "256 KiB"),
            ("virt", "[clock]\ncore-hz = 1", "4: `core-hz` cannot be set on virt", "leave"),
            ("stm32f405", "[clock]\ncrystal-hz = 32768", "4: `crystal-hz` cannot", "from 4000000"),
            ("stm32f405", "[clock]\ncore-hz = 180_000_000", "4: `core-hz` cannot", "to 168000000"),
            (
                "stm32f405",
                "[clock]\ncore-hz = 100_000_001",
                "4: the PLL",
                "100000000 and 101000000",
            ),
            ("stm32f405", "[clock]\ncrystal-hz = 8_000_001", "4: the PLL", "times N"),
            ("stm32f405", "[memory]\nram = '192K'", "4: `ram` cannot be", "to 128 KiB"),
            ("stm32f405", "[pins]\na = 'pa16'", "4: stm32f405 has no pin", "number"),
            ("stm32f405", "[pins]\na = 'pa9'", "4: the pin pa9 has two uses", "console"),
            (
                "stm32f405",
                "[pins]\na = 'pb7'\n[devices.b]\nextends = 'i2c'",
                "5: the pin pb7",
                "one",
            ),
            ("stm32f405", "[devices.a]\nextends = 'i2c'\npins = ['pb7', 5]", "5: ", "pb6, pb8"),
            ("virt", "[qemu]\ndevices = ['loader,file=a']", "4: a board file", "--qemu-arg"),
        ] {
            let error = board(base, rest).unwrap_err().to_string();
            let (said, helped) = error.split_once("help:").unwrap();
            assert!(said.starts_with(&format!("b.toml:{problem}")), "{error}");
            assert!(helped.contains(help), "{error}");
        }
    }
}
