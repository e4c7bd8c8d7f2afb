//! Acts on what the board sends, in the order in which it was sent.

use super::{Ending, Log, Sink};
use crate::cleanup::Scratch;
use crate::statistics::Statistics;
use anyhow::{Context, Result, bail, ensure};
use ibrik_console::VERSION;
use ibrik_console::host::{Event, Receiver};
use std::io::{self, Read};
use std::sync::mpsc;
use std::time::Duration;
use std::{mem, thread};

/// QEMU writes one byte at a time. Waking for each would slow it down.
const GATHERING_TIME: Duration = Duration::from_millis(1);

/// The board reports it at the end of each thread dump.
const DUMP_STATISTIC: &str = "thread_dumps";

/// The firmware that is about to greet.
pub struct Booting {
    /// It has the texts of the kernel's log.
    pub elf: Vec<u8>,
    /// Where QEMU boots it from, which is removed as soon as it has.
    pub folder: Option<Scratch>,
    /// Which has read all that came before the firmware.
    pub receiver: Receiver,
}

/// Whoever else has an interest in what the board says.
pub struct Listeners {
    pub credit: mpsc::Sender<u32>,
    pub dumped: mpsc::Sender<()>,
    /// It is also sent an empty one, for the greeting.
    pub reply: mpsc::Sender<Vec<u8>>,
}

/// Serves the link until the program ends, or gives `None` if the line goes dead first.
pub fn serve(
    mut line: impl Read,
    firmware: Booting,
    sink: impl Sink,
    listeners: Listeners,
) -> Result<Option<Ending>> {
    let table = Log::table(&firmware.elf)?;
    let mut link = Link {
        sink: Box::new(sink),
        stdout: Vec::new(),
        log: Log::new(table.as_ref()),
        firmware_folder: firmware.folder,
        listeners,
        statistics: Statistics::new(),
        profile: Vec::new(),
        status: None,
    };
    match link.listen(&mut line, firmware.receiver) {
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            Ok(Some(Ending::OutputClosed))
        }
        Err(error) => Err(error),
        Ok(()) => {
            let Link { status, statistics, profile, .. } = link;
            Ok(status.map(|status| Ending::Exited { status, statistics, profile }))
        }
    }
}

struct Link<'a> {
    sink: Box<dyn Sink>,
    /// Standard output comes a byte at a time, and goes to the sink in runs.
    stdout: Vec<u8>,
    log: Log<'a>,
    firmware_folder: Option<Scratch>,
    listeners: Listeners,
    statistics: Statistics,
    profile: Vec<u8>,
    status: Option<i32>,
}

impl Link<'_> {
    fn listen(&mut self, line: &mut impl Read, mut receiver: Receiver) -> Result<()> {
        let mut buffer = [0; 1 << 16];
        loop {
            let count = line.read(&mut buffer).context("cannot read from the board")?;
            let mut result = Ok(());
            let handle = |event: Event| {
                if result.is_ok() && self.status.is_none() {
                    result = self.handle(event);
                }
            };
            if count == 0 {
                receiver.flush(handle)
            } else {
                receiver.receive(&buffer[..count], handle)
            }
            result.and(self.pass_stdout()).and(self.sink.flush())?;
            if count == 0 || self.status.is_some() {
                return Ok(());
            }
            if !self.sink.is_awaited() {
                thread::sleep(GATHERING_TIME);
            }
        }
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        if !matches!(event, Event::Stdout(_)) {
            self.pass_stdout()?;
        }
        match event {
            Event::Greeting { version, .. } => {
                ensure!(
                    version == VERSION,
                    "the firmware speaks version {version} of the console link, and this ibrik \
                     version {VERSION}\n  help: run it with the ibrik that built it"
                );
                self.firmware_folder = None;
                let _ = self.listeners.reply.send(Vec::new());
            }
            Event::Stdout(bytes) => self.stdout.extend_from_slice(bytes),
            Event::Stderr(bytes) => self.sink.stderr(bytes)?,
            Event::Log(bytes) => {
                let lines = self.log.decode(bytes);
                self.sink.stderr(lines.as_bytes())?;
            }
            Event::Statistic { key, value } => {
                self.statistics.insert(key.into(), value);
                self.sink.statistic(key, value)?;
                if key == DUMP_STATISTIC {
                    let _ = self.listeners.dumped.send(());
                }
            }
            // Nobody listens once input has ended.
            Event::Credit(limit) => drop(self.listeners.credit.send(limit)),
            Event::Reply(payload) => drop(self.listeners.reply.send(payload.into())),
            Event::Heap(record) => self.sink.heap(record)?,
            Event::Profile(bytes) => self.profile.extend_from_slice(bytes),
            Event::Exit(status) => self.status = Some(status),
            Event::Confirmed | Event::LoaderAnswer(_) => {}
            Event::Damaged | Event::InputDamaged => {
                bail!(
                    "bytes were damaged or lost on the console link\n  help: on a real port, check the cable and --baud"
                )
            }
        }
        Ok(())
    }

    fn pass_stdout(&mut self) -> Result<()> {
        match &mem::take(&mut self.stdout)[..] {
            [] => Ok(()),
            bytes => self.sink.stdout(bytes),
        }
    }
}
