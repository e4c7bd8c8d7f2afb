//! The pins, devices and blocks of registers that a board file names.

use super::document::{Item, Table, choices};
use anyhow::Result;
use ibrik_boards::Description;
use ibrik_devices::{Device, Kind};

type Named = Device<'static>;

/// The base's devices, then the file's. One with the name and kind of the base's takes its place.
pub fn devices(base: &Description, file: &Table) -> Result<Vec<Named>> {
    type Reader = fn(&Description, Item) -> Result<Named>;
    let tables: [(&str, Reader); 3] = [("pins", pin), ("devices", device), ("registers", block)];
    let (mut all, mut named) = (base.devices.to_vec(), Vec::new());
    for (table, read) in tables {
        for item in file.entries(table)? {
            let name = &*item.key.to_owned().leak();
            let new = Device { name, ..read(base, item)? };
            let unfit = |why| item.error(format_args!("`{name}` cannot be a device"), why);
            new.entry().map_err(unfit)?;
            match all.iter_mut().find(|it| it.name == name) {
                None if name != "off" => all.push(new),
                // The first UART stays, since the console starts there.
                Some(old) if old.kind == new.kind && !named.contains(&name) && !is_home(old) => {
                    *old = new;
                }
                _ => {
                    let problem = format!("the name `{name}` is taken");
                    return Err(item.error(problem, "choose another"));
                }
            }
            named.push(name);
        }
    }
    Ok(all)
}

/// On a microcontroller, what a board file names is what is wired: so no two of those, nor one of
/// them and the console, may share a pin. The base's other devices are only on offer.
pub fn check_pins(board: &Description, file: &Table, console: Option<&str>) -> Result<()> {
    let named = |name: &str| board.devices.iter().find(|it| it.name == name);
    let pins_of = |it: &Named| if it.kind == Kind::Pin { vec![it.unit] } else { it.pins.to_vec() };
    let console = console.map_or(board.devices.iter().find(|it| is_home(it)), named);
    let mut uses = Vec::from_iter(console.map(|it| ("the console".to_owned(), pins_of(it))));
    for item in [file.entries("pins")?, file.entries("devices")?].concat() {
        let Some(device) = named(item.key).filter(|&it| Some(it) != console) else { continue };
        let pins = pins_of(device);
        for (other, taken) in &uses {
            if let Some(&pin) = pins.iter().find(|pin| taken.contains(pin)) {
                let pin = pin_name(board, pin);
                return Err(item.error(
                    format_args!("the pin {pin} has two uses: `{}`, and {other}", item.key),
                    "give one of them other pins; [console] moves the console",
                ));
            }
        }
        uses.push((format!("`{}`", item.key), pins));
    }
    Ok(())
}

/// A microcontroller's pins go by their names.
fn pin_name(base: &Description, number: u8) -> String {
    let pin = base.devices.iter().find(|it| it.kind == Kind::Pin && it.unit == number);
    pin.filter(|_| base.chip.is_some()).map_or(number.to_string(), |pin| pin.name.into())
}

fn is_home(device: &Named) -> bool {
    device.kind == Kind::Uart && device.unit == 0
}

fn pin(base: &Description, item: Item) -> Result<Named> {
    let number = pin_number(base, item)?;
    Ok(Device::pin(number, "", format!("pin {number}").leak()))
}

fn pin_number(base: &Description, item: Item) -> Result<u8> {
    if let Ok(name) = item.text() {
        let pin = base.devices.iter().find(|it| it.kind == Kind::Pin && it.name == name);
        return pin.map(|pin| pin.unit).ok_or_else(|| {
            let help = format!("give a name that `ibrik boards {}` lists, or a number", base.name);
            item.error(format_args!("{} has no pin `{name}`", base.name), help)
        });
    }
    let none = || item.error(format_args!("{} has no pins", base.name), "leave it out");
    item.number(0..=base.latitude.pins.checked_sub(1).ok_or_else(none)?)
}

fn device(base: &Description, item: Item) -> Result<Named> {
    let table = item.table(&["extends", "pins", "description"])?;
    let extends = table.require("extends", "\"serial\"")?;
    let (name, known) = (extends.text()?, base.devices.iter().filter(|it| it.kind != Kind::Pin));
    let mut device = *known.clone().find(|it| it.name == name).ok_or_else(|| {
        let help = choices(name, "devices", &Vec::from_iter(known.map(|it| it.name)));
        extends.error(format_args!("{} has no device `{name}`", base.name), help)
    })?;
    if let Some(pins) = table.get("pins") {
        device.pins = route(base, &device, pins)?.leak();
    }
    device.summary = table.get("description").map_or(Ok(device.name), Item::text)?;
    Ok(device)
}

fn route(base: &Description, device: &Named, list: Item) -> Result<Vec<u8>> {
    let (name, mut routes) = (device.name, base.latitude.routes.iter());
    let Some((.., places)) = routes.find(|it| (it.0, it.1) == (device.kind, device.unit)) else {
        let problem = format!("`{name}` cannot move to other pins on {}", base.name);
        return Err(list.error(problem, "leave out `pins`"));
    };
    let pins = list.list()?.into_iter().map(|it| pin_number(base, it));
    let pins = pins.collect::<Result<Vec<u8>>>()?;
    let has_selects = device.kind == Kind::Spi;
    if (pins.len() == places.len() || has_selects && pins.len() > places.len())
        && pins.iter().zip(*places).all(|(pin, choices)| choices.contains(pin))
        && pins.iter().enumerate().all(|(at, pin)| !pins[..at].contains(pin))
    {
        return Ok(pins);
    }
    let names = |pins: &[u8]| Vec::from_iter(pins.iter().map(|&it| pin_name(base, it))).join(", ");
    let mut order =
        Vec::from_iter(places.iter().map(|choices| format!("one of [{}]", names(choices))));
    order.extend(has_selects.then(|| "any others as chip selects".into()));
    let problem = format!("`{name}` cannot be on the pins [{}]", names(&pins));
    Err(list.error(problem, format_args!("give {}", order.join(", then "))))
}

fn block(base: &Description, item: Item) -> Result<Named> {
    let table = item.table(&["address", "size", "interrupt", "description"])?;
    let place = table.require("address", "0x1000_0000")?;
    let (address, bytes) = (place.number(0..=u32::MAX)?, table.require("size", "0x100")?.size()?);
    let ranges = base.latitude.registers;
    let holds = |&(first, last): &(u32, u32)| {
        (first..=last).contains(&address) && bytes - 1 <= last - address
    };
    if !address.is_multiple_of(4) || !ranges.iter().any(holds) {
        let ranges = Vec::from_iter(ranges.iter().map(|it| format!("{:#x} to {:#x}", it.0, it.1)));
        return Err(place.error(
            format_args!("{} cannot have {bytes} bytes of registers at {address:#x}", base.name),
            format_args!("they start at a multiple of 4, and lie in {}", ranges.join(" or ")),
        ));
    }
    let (first, last) = base.latitude.interrupts;
    let interrupt = table.get("interrupt").map(|it| it.number(first..=last)).transpose()?;
    let summary = match table.get("description") {
        Some(description) => description.text()?,
        None => format!("{bytes} bytes at {address:#x}").leak(),
    };
    Ok(Device { interrupt, ..Device::registers(address, bytes, "", summary) })
}
