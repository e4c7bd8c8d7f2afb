//! `ibrik boards`.

use crate::{boards, devices, emulator, formats, output};
use anyhow::Result;
use ibrik_boards::{ALL, Description};
use ibrik_builder::firmware::Size;
use serde_json::{Value, json};

pub fn perform(name: Option<&str>, json: bool) -> Result<()> {
    if let Some(board) = name.map(boards::find).transpose()? {
        return match json {
            true => output::report(format_args!("{:#}\n", describe(board))),
            false => output::report(devices::table(board)),
        };
    }
    if json {
        return output::report(format_args!("{:#}\n", ALL.iter().map(describe).collect::<Value>()));
    }
    let mut table = format!("{:<10} {:<8} {:>8}  CORES  DESCRIPTION\n", "BOARD", "ISA", "RAM");
    for board @ Description { name, summary, max_cores, .. } in ALL {
        let default = if *board == ALL[0] { " (the default)" } else { "" };
        let (isa, ram) = (isa_name(board), Size(board.ram_bytes.into()));
        table += &format!("{name:<10} {isa:<8} {ram:>8}  {max_cores:>5}  {summary}{default}\n");
    }
    output::report(table)
}

fn describe(board: &Description) -> Value {
    let qemu: Vec<_> = [board.qemu_program].into_iter().chain(emulator::arguments(board)).collect();
    json!({
        "name": board.name,
        "extends": board.own.map(|own| own.base.name),
        "description": board.summary,
        "isa": isa_name(board),
        "ram_bytes": board.ram_bytes,
        "flash_bytes": board.chip.map(|chip| chip.flash.bytes),
        "max_cores": board.max_cores,
        "default_stack_bytes": board.default_stack_bytes,
        "formats": formats::names(board),
        "qemu": qemu,
        "devices": devices::to_json(board),
    })
}

fn isa_name(board: &Description) -> String {
    if board.isa.is_thumb() { "thumb2".into() } else { format!("{:?}", board.isa).to_lowercase() }
}
