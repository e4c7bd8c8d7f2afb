//! A conversation with a board's loader, in the user's terms: a progress bar, and errors with remedies.

use super::Upload;
use crate::output;
use crate::port::Port;
use anyhow::{Result, anyhow, bail, ensure};
use ibrik_console::host::Receiver;
use ibrik_loader::protocol::{self, Description, Refusal};
use ibrik_loader::slots::State;
use ibrik_loader::upload::{Error, Session};
use ibrik_signature::PublicKey;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::time::Duration;

/// Longer than any board takes to reset.
const HINT_AFTER: Duration = Duration::from_secs(5);

/// A loader that is listening. Whatever fails, it is told to boot what it had.
pub struct Visit<'a> {
    session: Session<'a, Port>,
    port: String,
    loader: Description,
}

impl<'a> Visit<'a> {
    /// Resets the board, or waits for someone to.
    pub fn begin(port: &'a mut Port) -> Result<Visit<'a>> {
        port.discard_input();
        let (name, wait) = (port.to_string(), port.wait);
        let mut session = Session::new(port);
        let mut knock = |time: Duration| {
            session.knock(time.as_millis() as u64).map_err(|error| explain(error, &name))
        };
        let mut loader = knock(wait.min(HINT_AFTER))?;
        if loader.is_none() && wait > HINT_AFTER {
            output::say(format_args!("Waiting for the board on {name}: reset it, or turn it on"));
            loader = knock(wait - HINT_AFTER)?;
        }
        let Some(loader) = loader else {
            let (heard, check) = match session.has_heard {
                true => ("something else is talking there", "--baud"),
                false => ("the line is silent", "the wiring and the power"),
            };
            bail!(
                "no loader has answered on {name} in {} s: {heard}\n  \
                 help: check {check}; a board gets its loader from `ibrik flash --disk`",
                wait.as_secs_f64()
            );
        };
        Ok(Visit { session, port: name, loader })
    }

    /// Whether a firmware that fails its trial has another to give way to.
    pub fn has_fallback(&self) -> bool {
        self.loader.slots.iter().any(|slot| slot.state() == Some(State::Confirmed))
    }

    /// What the board wants uploads signed with.
    pub fn key(&self) -> Option<PublicKey> {
        self.loader.key.unless_zero()
    }

    /// Runs `upload` from RAM. Gives the receiver that has to go on reading the port.
    pub fn run(mut self, upload: &Upload) -> Result<Receiver> {
        self.or_boot(|visit| {
            visit.check(upload, "the loader's RAM", visit.loader.ram_bytes)?;
            visit.send(upload)?;
            visit.session.run().map_err(|error| explain(error, &visit.port))
        })?;
        Ok(self.session.into_receiver())
    }

    /// Writes `upload` to a slot, and tells how it goes.
    pub fn store(&mut self, upload: &Upload) -> Result<()> {
        self.or_boot(|visit| {
            let Description { board, slot_bytes, .. } = visit.loader;
            if slot_bytes == 0 {
                return Err(explain(Error::Refused(Refusal::NoVolume), &visit.port));
            }
            visit.check(upload, &format!("a slot of {board}"), slot_bytes)?;
            output::say(format_args!("Sending {} to {board} on {}", upload.size(), visit.port));
            visit.send(upload)?;
            output::say(match visit.session.retries {
                0 => "Writing".into(),
                retries => format!("Writing, after {retries} retries on the line"),
            });
            let bar = bar("[{bar:30}] {percent}%", 1000);
            let stored = visit.session.store(|share| bar.set_position(share.into()));
            drop(bar);
            let slot = stored.map_err(|error| explain(error, &visit.port))?;
            output::say(format_args!("Starting slot {}", if slot == 0 { 'A' } else { 'B' }));
            Ok(())
        })
    }

    /// Lets the board go on as after a reset. Gives the receiver, as [`Visit::run`] does.
    pub fn boot(mut self) -> Result<Receiver> {
        self.session.boot().map_err(|error| explain(error, &self.port))?;
        Ok(self.session.into_receiver())
    }

    fn check(&self, upload: &Upload, place: &str, room: u32) -> Result<()> {
        let (Description { version, board, .. }, port) = (self.loader, &self.port);
        ensure!(
            version == protocol::VERSION,
            "the loader on {port} speaks version {version}, and this ibrik version {}\n  \
             help: use the ibrik that installed it",
            protocol::VERSION
        );
        ensure!(
            board == upload.manifest.board,
            "the board on {port} is {board}, and the firmware is for {}\n  \
             help: build it with --board {board}, or choose another --port",
            upload.manifest.board
        );
        upload.check_fit(place, room)
    }

    fn send(&mut self, Upload { manifest, bytes }: &Upload) -> Result<()> {
        let bar = bar("[{bar:30}] {bytes}/{total_bytes}, {eta} left", bytes.len());
        let sent = self.session.send(manifest, bytes, |done| bar.set_position(done as u64));
        sent.map_err(|error| match (&error, self.key()) {
            (Error::Refused(Refusal::Unsigned | Refusal::OtherKey), Some(key)) => {
                anyhow!("{}\n  note: the board's key is {key}", explain(error, &self.port))
            }
            _ => explain(error, &self.port),
        })
    }

    /// If the loader does not hear that either, it soon loses patience, to the same effect.
    fn or_boot(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        work(self).inspect_err(|_| self.session.abandon())
    }
}

/// It shows only on a terminal, and erases itself.
fn bar(template: &str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("both are well formed");
    let bar = ProgressBar::new(length as u64).with_style(style.progress_chars("=> "));
    bar.with_finish(ProgressFinish::AndClear)
}

fn explain(error: Error<anyhow::Error>, port: &str) -> anyhow::Error {
    let (cause, help) = match error {
        Error::Port(error) => return error,
        Error::Silent => ("has stopped answering".into(), "check the cable and the power"),
        Error::Noisy => {
            ("receives nothing but noise".into(), "check the cable, its ground wire and --baud")
        }
        Error::Refused(refusal) => {
            let help = match refusal {
                Refusal::NoVolume => "install the loader again, with `ibrik flash --disk`",
                Refusal::StorageFailed => "check that it is not write-protected or worn out",
                Refusal::Damaged | Refusal::Incomplete => "check the cable, and try again",
                Refusal::Unsigned => {
                    "give --sign the board's private key; new options or arguments void a file's signature"
                }
                Refusal::OtherKey => {
                    "give --sign the board's private key; without it, only `ibrik flash --disk` starts afresh"
                }
                Refusal::Keyless | Refusal::WrongSignature => "sign it again, with --sign",
                _ => "build the firmware with the ibrik that installed the loader",
            };
            (format!("has refused: {refusal}"), help)
        }
    };
    anyhow!("the loader on {port} {cause}\n  help: {help}")
}
