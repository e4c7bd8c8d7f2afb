//! `ibrik disasm`.

use crate::options::Disasm;
use crate::program::Program;
use crate::{output, report};
use anyhow::{Result, anyhow, ensure};
use capstone::arch::{arm, arm64, mips};
use capstone::prelude::*;
use ibrik_builder::CodeSymbol;
use ibrik_builder::debug::thumb2_instructions;
use ibrik_builder::explain::{Explanation, best_matches};
use ibrik_builder::firmware::Firmware;
use ibrik_image::{Address, Isa};
use serde::Serialize;
use serde_json::json;
use std::collections::HashMap;
use std::ops::Range;

#[derive(Serialize)]
struct Listing<'a> {
    name: &'a str,
    bytes: u32,
    instructions: Vec<Instruction>,
}

#[derive(Serialize)]
struct Instruction {
    address: u32,
    text: String,
    /// What it calls, or jumps to outside the method.
    target: Option<String>,
    /// The frames that the code from here on belongs to, innermost first. Empty if unchanged.
    position: Vec<String>,
}

pub fn perform(Disasm { method, ir, record, query }: &Disasm) -> Result<()> {
    if let Some(path) = record {
        let program = Program::open(&query.program)?;
        let file = program.output_file(path)?;
        return super::replay::record(&program.explain()?.1, method, &file);
    }
    if *ir {
        let methods = Program::open(&query.program)?.explain()?.1.ir(method)?;
        ensure!(
            !methods.is_empty(),
            "the program reaches no method named {method}\n  help: `ibrik size` lists what it holds"
        );
        let listings: Vec<_> = methods.iter().map(|(name, ir)| format!("{name}:\n{ir}")).collect();
        return output::report(listings.join("\n"));
    }
    let (firmware, explanation) = Program::open(&query.program)?.load()?;
    let mut symbols = best_matches(method, firmware.symbols(), |symbol| symbol.name.clone());
    if symbols.is_empty() {
        let hosts: Vec<Address> = explanation.iter().flat_map(|it| it.inliners(method)).collect();
        symbols.extend(firmware.symbols().iter().filter(|it| hosts.contains(&it.span.start)));
        if !hosts.is_empty() {
            output::say(format_args!("note: {method} is always inlined, so these are its callers"));
        }
    }
    ensure!(
        !symbols.is_empty(),
        "the image holds no compiled method named {method}\n  help: it may have been inlined; `ibrik why` tells"
    );
    let list = |symbol| {
        list(&firmware, explanation.as_ref(), symbol)
            .map_err(|cause| anyhow!("cannot disassemble: {cause}"))
    };
    let listings: Vec<Listing> = symbols.into_iter().map(list).collect::<Result<_>>()?;
    if query.json {
        return report::print(&json!(listings), true);
    }
    output::report(listings.iter().map(text).collect::<Vec<_>>().join("\n"))
}

fn list<'a>(
    firmware: &Firmware,
    explanation: Option<&Explanation>,
    symbol: &'a CodeSymbol,
) -> CsResult<Listing<'a>> {
    let (isa, CodeSymbol { name, span }) = (firmware.kernel().isa(), symbol);
    let mut decoder = match isa {
        Isa::Aarch64 => Capstone::new().arm64().mode(arm64::ArchMode::Arm).build(),
        Isa::Mips64 => Capstone::new().mips().mode(mips::ArchMode::Mips64).build(),
        Isa::Thumb2Single | Isa::Thumb2Double => {
            let profile = [arm::ArchExtraMode::MClass, arm::ArchExtraMode::V8].into_iter();
            Capstone::new().arm().mode(arm::ArchMode::Thumb).extra_mode(profile).build()
        }
    }?;
    // A method may end in constants and jump tables.
    decoder.set_skipdata(true)?;
    let code = &firmware.image()[(span.start - firmware.header().identity.extent.start) as usize..];
    let mut positions: HashMap<_, _> =
        explanation.iter().flat_map(|it| it.positions(span.start)).collect();
    let code = &code[..span.bytes as usize];
    let mut describe = |instruction: &capstone::Insn| {
        let (address, operands) =
            (instruction.address() as u32, instruction.op_str().unwrap_or_default());
        let number =
            operands.rsplit_once("0x").and_then(|(_, digits)| u64::from_str_radix(digits, 16).ok());
        let mnemonic = instruction.mnemonic().unwrap_or_default();
        let target =
            number.filter(|_| mnemonic.starts_with(['b', 'j'])).map(|it| Address(it as u32));
        Instruction {
            address,
            text: format!("{mnemonic:<7} {operands}").trim_end().into(),
            target: target.and_then(|it| firmware.name_at(it)).map(Into::into),
            position: positions.remove(&Address(address)).unwrap_or_default(),
        }
    };
    let (mut instructions, mut end) = (Vec::new(), 0);
    for run in runs(isa, code).into_iter().chain(std::iter::once(code.len()..code.len())) {
        instructions.extend(data(&code[end..run.start], span.start + end as u32));
        let start = span.start + run.start as u32;
        end = run.end;
        instructions
            .extend(decoder.disasm_all(&code[run], start.0.into())?.iter().map(&mut describe));
    }
    Ok(Listing { name, bytes: span.bytes, instructions })
}

/// The stretches of instructions. Only Thumb has data between them.
fn runs(isa: Isa, code: &[u8]) -> Vec<Range<usize>> {
    let mut runs = Vec::from_iter((!isa.is_thumb()).then_some(0..code.len()));
    for (offset, word) in isa.is_thumb().then(|| thumb2_instructions(code)).into_iter().flatten() {
        let start = offset as usize;
        let end = code.len().min(start + if word > u16::MAX.into() { 4 } else { 2 });
        let start = runs.pop_if(|run| run.end == start).map_or(start, |run| run.start);
        runs.push(start..end);
    }
    runs
}

/// A line for each aligned word, and for what is left at either end.
fn data(bytes: &[u8], start: Address) -> impl Iterator<Item = Instruction> {
    let (head, rest) = bytes.split_at(bytes.len().min(start.0.wrapping_neg() as usize % 4));
    let pieces = [head].into_iter().filter(|it| !it.is_empty()).chain(rest.chunks(4));
    pieces.scan(start.0, |next, piece| {
        let digits: String = piece.iter().rev().map(|byte| format!("{byte:02x}")).collect();
        let text = format!("{:<7} 0x{digits}", if piece.len() == 4 { ".word" } else { ".short" });
        let address = std::mem::replace(next, *next + piece.len() as u32);
        Some(Instruction { address, text, target: None, position: Vec::new() })
    })
}

fn text(Listing { name, bytes, instructions }: &Listing) -> String {
    let mut listing = format!("{name}: {bytes} bytes\n");
    for Instruction { address, text, target, position } in instructions {
        if !position.is_empty() {
            listing += &format!("  ; {}\n", position.join(" in "));
        }
        listing += &match target {
            Some(target) => format!("    {address:08x}  {text:<32} <{target}>\n"),
            None => format!("    {address:08x}  {text}\n"),
        };
    }
    listing
}
