//! The apps of a board on a serial port. The other end is `ibrik.vm.app.Commands`.

use super::Image;
use crate::connection::{Courier, Sink, Terminal};
use crate::port::Port;
use anyhow::{Context, Result, bail};
use ibrik_builder::app_image::{join_items, split_items};
use ibrik_console::host::{Event, Receiver};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

/// A start bit, eight bits and a stop bit.
const BITS_PER_BYTE: u32 = 10;

pub struct Board {
    port: Port,
    receiver: Receiver,
    replies: VecDeque<Vec<u8>>,
    /// Without one, what the board prints is dropped.
    terminal: Option<Terminal>,
    bar: Option<ProgressBar>,
    has_replied: bool,
}

pub struct Listing {
    pub build_id: [u8; 16],
    pub apps: Vec<Entry>,
}

#[derive(serde::Serialize)]
pub struct Entry {
    pub name: String,
    pub state: String,
    /// Of the last run, if that has ended.
    pub exit_status: Option<i32>,
    pub stored: bool,
    /// Why it is unusable.
    pub problem: Option<String>,
}

/// The error for a firmware whose own program has ended, with this status.
#[derive(Debug)]
pub struct Ended(pub i32);

impl fmt::Display for Ended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "the firmware has ended, with status {}\n  \
             help: to stay on for apps, its main can end with ibrik.app.Apps.serve()",
            self.0
        )
    }
}

impl std::error::Error for Ended {}

impl Board {
    pub fn new(mut port: Port, terminal: Option<Terminal>) -> Board {
        port.discard_input();
        let (receiver, replies) = (Receiver::new(), VecDeque::new());
        Board { port, receiver, replies, terminal, bar: None, has_replied: false }
    }

    pub fn list(&mut self) -> Result<Listing> {
        parse_listing(&self.ask(b'L', &[])?).context(
            "the board's list cannot be read\n  help: use the ibrik that built its firmware",
        )
    }

    pub fn install(
        &mut self,
        image: &Image,
        stores: bool,
        starts: bool,
        arguments: &[String],
    ) -> Result<()> {
        let steps = [(stores, b'k'), (starts, b's')];
        let steps = Vec::from_iter(steps.into_iter().filter_map(|(is, step)| is.then_some(step)));
        let arguments = arguments.iter().map(String::as_bytes);
        let body = join_items([&steps[..], &image.file].into_iter().chain(arguments));
        let style = ProgressStyle::with_template("[{bar:30}] {bytes}/{total_bytes}, {eta} left")?;
        let bar = ProgressBar::new(body.len() as u64).with_style(style.progress_chars("=> "));
        self.bar = Some(bar.with_finish(ProgressFinish::AndClear));
        let outcome = self.ask(b'I', &body);
        self.bar = None;
        outcome.map(drop)
    }

    pub fn start(&mut self, name: &str, arguments: &[String]) -> Result<()> {
        let arguments = arguments.iter().map(String::as_str);
        self.ask(b'S', &join_items([name].into_iter().chain(arguments))).map(drop)
    }

    pub fn stop(&mut self, name: &str) -> Result<()> {
        self.ask(b'T', &join_items([name])).map(drop)
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        self.ask(b'X', &join_items([name])).map(drop)
    }

    /// Only passes the board's output on.
    pub fn listen(&mut self, time: Duration) -> Result<()> {
        let deadline = Instant::now() + time;
        while self.receive(deadline)?.is_some() {}
        Ok(())
    }

    fn take(&mut self, bytes: &[u8]) -> Result<()> {
        let Board { receiver, replies, terminal, has_replied, .. } = self;
        let mut result = Ok(());
        let mut handle = |event: Event| match (event, &mut *terminal) {
            (Event::Reply(payload), _) => {
                *has_replied = true;
                replies.push_back(payload.into());
                Ok(())
            }
            (Event::Stdout(bytes), Some(terminal)) => terminal.stdout(bytes),
            (Event::Stderr(bytes), Some(terminal)) => terminal.stderr(bytes),
            (Event::Exit(status), _) => Err(Ended(status).into()),
            (Event::Greeting { .. }, _) if *has_replied => {
                bail!("the board has been reset\n  help: `ibrik monitor` shows what it does now")
            }
            _ => Ok(()),
        };
        receiver.receive(bytes, |event| {
            if result.is_ok() {
                result = handle(event);
            }
        });
        terminal.iter_mut().try_for_each(Terminal::flush).and(result)
    }
}

impl Courier for Board {
    fn send(&mut self, frames: &[u8]) -> Result<Duration> {
        self.port.send(frames)?;
        let bits = Duration::from_secs(frames.len() as u64) * BITS_PER_BYTE;
        Ok(bits / ibrik_loader::upload::Port::baud(&self.port))
    }

    fn receive(&mut self, deadline: Instant) -> Result<Option<Vec<u8>>> {
        let mut buffer = [0; 4096];
        while self.replies.is_empty() && Instant::now() < deadline {
            let count = self.port.read(&mut buffer, deadline - Instant::now())?;
            self.take(&buffer[..count])?;
        }
        Ok(self.replies.pop_front())
    }

    fn patience(&self) -> Duration {
        self.port.wait
    }

    fn note_progress(&mut self, bytes: usize) {
        self.bar.iter().for_each(|bar| bar.set_position(bytes as u64));
        // The app's output comes next.
        self.bar.take_if(|bar| bar.length() <= Some(bytes as u64));
    }
}

fn parse_listing(answer: &[u8]) -> Option<Listing> {
    let entry = |bytes: &&[u8]| {
        let texts = split_items(bytes)?.first_chunk()?.map(|it| String::from_utf8_lossy(it).into());
        let [name, state, status, stored, problem]: [String; 5] = texts;
        let (exit_status, problem) =
            (status.parse().ok(), Some(problem).filter(|it| !it.is_empty()));
        Some(Entry { name, state, exit_status, stored: !stored.is_empty(), problem })
    };
    let items = split_items(answer)?;
    let (&build_id, apps) = items.split_first()?;
    let apps = apps.iter().map(entry).collect::<Option<_>>()?;
    Some(Listing { build_id: build_id.try_into().ok()?, apps })
}
