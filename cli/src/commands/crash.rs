//! `ibrik crash`: a crash record in words, with its addresses as source lines.

use crate::options::Query;
use crate::output;
use crate::program::Program;
use crate::report;
use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use ibrik_builder::firmware::Firmware;
use ibrik_devices::crash::{Cause, MAGIC, Record, Unreadable, VERSION};
use ibrik_image::header::Section;
use ibrik_image::positions::{self, MethodRecord, MethodTraits, Position};
use ibrik_image::{Address, Arena};
use serde_json::json;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// What `CrashRecord.toText` puts before the digits.
const MARK: &[u8] = b"ibrik-crash:";
const HELPER_PACKAGE: &str = "ibrik.vm.";

/// So that no file is read, and no chain of positions followed, without end.
const MAX_LOG_BYTES: u64 = 256 << 20;
const MAX_FRAMES: usize = 1024;

#[derive(Debug, Args)]
pub struct Crash {
    /// The record's bytes, or a log that has its text; of several, the last counts
    #[arg(long, value_name = "FILE")]
    record: PathBuf,
    #[command(flatten)]
    query: Query,
}

pub fn perform(Crash { record: path, query }: &Crash) -> Result<()> {
    let (bytes, name) = (read(path)?, path.display());
    let record = Record::parse(&bytes).map_err(|problem| match problem {
        Unreadable::Damaged => anyhow!(
            "the crash record in {name} is damaged or cut short\n  \
             help: copy it again; its text is one word, with no line break"
        ),
        Unreadable::Version(version) => anyhow!(
            "the crash record in {name} is version {version}, and this ibrik reads {VERSION}\n  \
             help: use the ibrik that built the firmware"
        ),
    })?;
    let firmware = Program::open(&query.program)?.load()?.0;
    let [theirs, ours] =
        [record.summary.build_id, firmware.header().identity.build_id].map(report::build_id);
    ensure!(
        theirs == ours,
        "the crash record in {name} is of build {theirs}, and {} is build {ours}\n  \
         help: name the firmware that crashed; `ibrik inspect` gives a file's build id",
        query.program.name.display()
    );
    let stack = stack(&firmware, &record).with_context(|| {
        format!(
            "the stack of the crash record in {name} has addresses that are not this firmware's\n  \
             help: the board's RAM was overwritten; CrashRecord.of reads the rest of the record"
        )
    })?;

    let (key, words) = match record.cause {
        Cause::UncaughtException => ("uncaught_exception", "Uncaught exception"),
        Cause::KernelFault => ("kernel_fault", "Kernel fault:"),
        Cause::Watchdog => ("watchdog", "Reset by the watchdog, which was last fed"),
    };
    let [message, log] = [record.message, record.log].map(String::from_utf8_lossy);
    let uptime_ms = record.summary.uptime_ms;
    if query.json {
        let report = json!({
            "cause": key, "build_id": ours, "uptime_ms": uptime_ms,
            "message": message, "stack": stack, "log": log,
        });
        return output::report(format!("{report:#}\n"));
    }
    let (first, causes) = message.split_once('\n').unwrap_or((&message, ""));
    let mut lines = vec![
        format!("Build {ours}, at {}.{:03} s", uptime_ms / 1000, uptime_ms % 1000),
        format!("{words} {first}").trim_end().into(),
    ];
    lines.extend(stack.iter().map(|frame| format!("\tat {frame}")));
    lines.extend(causes.lines().map(String::from));
    lines.extend((!log.is_empty()).then(|| "The last of the log:".into()));
    lines.extend(log.lines().map(|line| format!("  {line}")));
    output::report(lines.join("\n") + "\n")
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let (mut file, name) = (Vec::new(), path.display());
    let help = "help: give a file with what CrashRecord.toBytes or CrashRecord.toText gave";
    let read = File::open(path).and_then(|it| it.take(MAX_LOG_BYTES).read_to_end(&mut file));
    read.map_err(|cause| anyhow!("cannot read {name}: {cause}\n  {help}"))?;
    if file.starts_with(&MAGIC) {
        return Ok(file);
    }
    let start = file.windows(MARK.len()).rposition(|it| it == MARK);
    let start = start.with_context(|| format!("{name} has no crash record\n  {help}"))?;
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let pairs = file[start + MARK.len()..].as_chunks().0.iter();
    Ok(pairs.map_while(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect())
}

/// As `CrashRecord.stack` gives it. `None` if an address is not among the names.
fn stack(firmware: &Firmware, record: &Record) -> Option<Vec<String>> {
    let image = Image(firmware);
    let mut frames = Vec::new();
    for &innermost in &record.positions {
        let mut at = Address(innermost);
        for _ in 0..MAX_FRAMES {
            let Some(place) = at.non_null() else { break };
            let Position { method, line, caller } = Position::read(&image.packed(place)?, place);
            let method = image.method(method)?;
            let frame = image.frame(method, line)?;
            if !method.traits.contains(MethodTraits::HIDDEN) && !frame.starts_with(HELPER_PACKAGE) {
                frames.push(frame);
            }
            at = caller;
        }
    }
    frames.drain(..frames.len().min(record.summary.skipped as usize));
    if let Some(method) = Address(record.summary.method).non_null() {
        frames.insert(0, image.frame(image.method(method)?, 0)?);
    }
    Some(frames)
}

/// Reads an image at addresses that cannot be trusted.
struct Image<'a>(&'a Firmware);

impl Image<'_> {
    fn from(&self, address: Address) -> Option<&[u8]> {
        let offset = address.0.checked_sub(self.0.header().identity.extent.start.0)?;
        self.0.image().get(offset as usize..)
    }

    fn packed(&self, address: Address) -> Option<Arena> {
        let rest = self.from(address).filter(|_| self.0.header()[Section::Names].contains(address));
        Some(positions::untrusted(address, rest?.iter().copied()))
    }

    fn method(&self, address: Address) -> Option<MethodRecord> {
        Some(MethodRecord::read(&self.packed(address)?, address))
    }

    fn text(&self, address: Address) -> Option<String> {
        let (&length, rest) = self.from(address)?.split_first_chunk()?;
        Some(String::from_utf8_lossy(rest.get(..u16::from_le_bytes(length).into())?).into())
    }

    fn frame(&self, method: MethodRecord, line: u32) -> Option<String> {
        let (class, name) = (self.text(method.class_name)?, self.text(method.name)?);
        Some(match (self.text(method.file), line) {
            (None, _) => format!("{class}.{name}(Unknown Source)"),
            (Some(file), 0) => format!("{class}.{name}({file})"),
            (Some(file), _) => format!("{class}.{name}({file}:{line})"),
        })
    }
}
