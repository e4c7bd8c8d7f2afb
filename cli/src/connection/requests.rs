//! Asks something of an open-world firmware that is running, and waits for the answer.
//!
//! `ibrik_console::requests` has the protocol, and this module its clock and its words.

use super::Line;
use anyhow::{Result, anyhow, bail, ensure};
use ibrik_console::requests::{Exchange, Refusal};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long a board may take over a reply, once all has reached it.
const REPLY_TIME: Duration = Duration::from_millis(400);

/// How long a firmware under QEMU may be silent.
const PATIENCE: Duration = Duration::from_secs(30);

/// The first byte of an answer.
const DONE: u8 = 0;

/// The firmware's own message, with its remedy.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.rsplit_once("; ") {
            Some((cause, remedy)) => write!(f, "{cause}\n  help: {remedy}"),
            None => f.write_str(&self.0),
        }
    }
}

impl std::error::Error for Refused {}

/// A way to a firmware and back.
pub trait Courier {
    /// Gives how long the frames may take to arrive.
    fn send(&mut self, frames: &[u8]) -> Result<Duration>;

    /// The payload of the next reply, if one comes by `deadline`.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>>;

    /// How long the firmware may be silent.
    fn patience(&self) -> Duration;

    /// So many bytes of the request have arrived.
    fn note_progress(&mut self, _bytes: usize) {}

    /// `kind` is one that `ibrik.vm.Requests` knows. It fails with [`Refused`] if that does.
    fn ask(&mut self, kind: u8, body: &[u8]) -> Result<Vec<u8>> {
        let request = [&[kind], body].concat();
        ensure!(u32::try_from(request.len()).is_ok(), "no board has room for that much");
        let mut exchange = Exchange::new(RandomState::new().hash_one(kind) as u32, &request);
        let (mut frames, mut last_heard) = (Vec::new(), Instant::now());
        let mut deadline = last_heard;
        let outcome = loop {
            let wire = &mut |byte| frames.push(byte);
            match self.receive(deadline)? {
                Some(payload) => match exchange.hear(wire, &payload) {
                    Some(outcome) => break outcome,
                    None => last_heard = Instant::now(),
                },
                None if last_heard.elapsed() < self.patience() => exchange.prompt(wire),
                None => bail!(
                    "the board has not answered for {} s\n  \
                     help: it needs a firmware that was built with --open-world and is still \
                     running; on a real port, also check the cable and --baud",
                    self.patience().as_secs_f64()
                ),
            }
            if !frames.is_empty() {
                deadline = Instant::now() + self.send(&frames)? + REPLY_TIME;
                frames.clear();
            }
            self.note_progress(exchange.delivered());
        };
        match outcome.map_err(|refusal| explain(refusal, request.len()))?.split_first() {
            Some((&DONE, answer)) => Ok(answer.into()),
            Some((_, text)) => Err(Refused(String::from_utf8_lossy(text).into()).into()),
            None => bail!("the board's answer is empty\n  help: use the ibrik that built it"),
        }
    }
}

fn explain(refusal: Refusal, bytes: usize) -> anyhow::Error {
    match refusal {
        Refusal::Unknown => anyhow!(
            "the board has been reset, or has dropped an upload that stood still\n  \
             help: check the cable and the power, and try again"
        ),
        Refusal::NoRoom => anyhow!(
            "the board has too little free memory for these {bytes} bytes\n  \
             help: stop or remove an app, or give the firmware another --heap"
        ),
        Refusal::Busy => {
            anyhow!("the board is still busy with an earlier request\n  help: try again")
        }
    }
}

/// The courier of a [`Connection`](super::Connection), for use from any thread.
pub struct Requester {
    pub(super) line: Line,
    /// The first is empty, and stands for the greeting.
    pub(super) replies: Receiver<Vec<u8>>,
    pub(super) is_greeted: bool,
}

impl Courier for Requester {
    fn send(&mut self, frames: &[u8]) -> Result<Duration> {
        self.line.send(frames);
        // At the speed of every board's console.
        Ok(Duration::from_micros(87) * frames.len() as u32)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>> {
        // What is sent before the UART is set up may arrive in part, and be taken for input.
        if !self.is_greeted {
            self.is_greeted = self.replies.recv().is_ok();
        }
        match self.replies.recv_timeout(deadline - Instant::now()) {
            Ok(payload) => Ok(Some(payload)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => bail!("the program has ended"),
        }
    }

    fn patience(&self) -> Duration {
        PATIENCE
    }
}
