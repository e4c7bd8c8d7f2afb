//! Serves a test on the host: starts and stops one program, and relays what its agent says.
//!
//! Devices and time are the test's business and the agent's. What is known here is how a program is
//! run, and that nothing of one run reaches the test after it has asked for the power to be cut.

mod desktop;
mod relay;
mod storage;

pub use desktop::Desktop;

use crate::connection::{Connection, Ending, Target};
use crate::program;
use crate::waveform::WaveformFile;
use anyhow::{Context, Result, bail};
use ibrik_boards::Description;
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_harness::wire::{Packet, Start, kind};
use relay::{Mail, Relay, Switchboard};
use std::path::PathBuf;
use std::sync::mpsc;
use std::{fs, io, thread};
use storage::Storage;

/// What stands for a board's name.
pub const DESKTOP: &str = "desktop";

/// The program, ready to start.
pub enum Stage {
    Board { board: &'static Description, target: Target, firmware: Box<Firmware> },
    Desktop(Desktop),
}

pub struct Tracing {
    pub prints: bool,
    pub folder: Option<PathBuf>,
}

enum Event {
    /// `None` once the test's JVM has gone.
    Request(io::Result<Option<Packet>>),
    /// The run of this number has no more to say.
    Silence(u64),
}

/// Dropping it cuts the power.
enum Running {
    Board(Connection),
    Desktop(desktop::Jvm),
}

pub fn serve(mut stage: Stage, launch: &LaunchOptions, tracing: &Tracing) -> Result<()> {
    let launch = &mut launch.clone();
    let storage = Storage::attach(&mut stage, launch)?;
    let (events, queue) = mpsc::channel();
    let requests = events.clone();
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            let packet = Packet::read(&mut input);
            let is_last = !matches!(packet, Ok(Some(_)));
            if requests.send(Event::Request(packet)).is_err() || is_last {
                break;
            }
        }
    });
    let switchboard = Switchboard::new(tracing.prints);
    switchboard.reply(kind::READY, stage.name().as_bytes())?;
    let mut run: Option<(u64, Running, mpsc::Sender<Vec<u8>>)> = None;
    for event in queue {
        let Packet { kind, payload } = match event {
            Event::Request(packet) => match packet.context("cannot read the test's request")? {
                Some(packet) => packet,
                None => break,
            },
            Event::Silence(number) => {
                if let Some((_, running, _)) = run.take_if(|(own, ..)| *own == number) {
                    switchboard.reply(kind::EXITED, running.status()?.to_string().as_bytes())?;
                }
                continue;
            }
        };
        match (kind, &run) {
            (kind::BEGIN, _) => {
                storage.iter().try_for_each(Storage::renew)?;
                switchboard.draw(tracing.file(&payload, stage.name())?);
            }
            (kind::POWER_ON, None) => {
                let start =
                    Start::parse(&payload).context("the test's request to start is malformed")?;
                let ((post, mail), relay) =
                    (Mail::new(), switchboard.connect(start.time, events.clone()));
                run = Some((relay.number, stage.start(&with(launch, start), relay, mail)?, post));
            }
            (kind::TO_AGENT, _) => {
                run.iter().for_each(|(.., post)| drop(post.send(payload.clone())))
            }
            (kind::DUMP_THREADS, _) => {
                run.iter().for_each(|(_, running, _)| running.dump_threads());
                switchboard.reply(kind::DONE, &[])?;
            }
            (kind::POWER_OFF, _) => {
                switchboard.disconnect();
                run = None;
                switchboard.reply(kind::DONE, &[])?;
            }
            _ => bail!("the test's request `{}` has no place here", kind.escape_ascii()),
        }
    }
    Ok(())
}

fn with(launch: &LaunchOptions, start: Start) -> LaunchOptions {
    let mut launch = launch.clone();
    launch.properties.extend(start.properties);
    if !start.arguments.is_empty() {
        launch.arguments = start.arguments;
    }
    launch
}

impl Stage {
    fn name(&self) -> &'static str {
        match self {
            Stage::Board { board, .. } => board.name,
            Stage::Desktop(_) => DESKTOP,
        }
    }

    fn start(&mut self, launch: &LaunchOptions, relay: Relay, mail: Mail) -> Result<Running> {
        match self {
            Stage::Board { board, target, firmware } => {
                program::set_launch(firmware, board, launch)?;
                let mut connection = target.start(firmware, relay)?;
                connection.feed(mail);
                Ok(Running::Board(connection))
            }
            Stage::Desktop(desktop) => desktop.start(launch, relay, mail).map(Running::Desktop),
        }
    }
}

impl Running {
    fn dump_threads(&self) {
        match self {
            Running::Board(connection) => connection.dump_threads(),
            Running::Desktop(jvm) => jvm.dump_threads(),
        }
    }

    /// Of a program that has fallen silent.
    fn status(self) -> Result<i32> {
        match self {
            Running::Board(connection) => match connection.wait(None)? {
                Ending::Exited { status, .. } => Ok(status & 0xff),
                _ => bail!("the test has stopped listening"),
            },
            Running::Desktop(jvm) => jvm.status(),
        }
    }
}

impl Tracing {
    fn file(&self, test: &[u8], board: &str) -> Result<Option<WaveformFile>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let name = String::from_utf8_lossy(test)
            .replace(|it: char| !it.is_alphanumeric() && it != '.', "_");
        WaveformFile::create(&folder.join(format!("{name}-{board}.vcd"))).map(Some)
    }
}
