//! Both directions between a running program's agent and the test.

use super::Event;
use crate::connection::Sink;
use crate::waveform::WaveformFile;
use anyhow::{Context, Result};
use ibrik_harness::wire::{self, Message, Splitter, kind};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

/// Our standard output, which only the latest run may write to.
#[derive(Clone)]
pub struct Switchboard(Arc<Mutex<State>>);

struct State {
    connected: u64,
    prints_trace: bool,
    waveform: Option<WaveformFile>,
}

impl Switchboard {
    pub fn new(prints_trace: bool) -> Switchboard {
        Switchboard(Arc::new(Mutex::new(State { connected: 0, prints_trace, waveform: None })))
    }

    pub fn reply(&self, kind: u8, payload: &[u8]) -> io::Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(&wire::encode(kind, payload)).and_then(|()| output.flush())
    }

    pub fn draw(&self, waveform: Option<WaveformFile>) {
        self.lock().waveform = waveform;
    }

    /// For a run that starts at `time` of the test.
    pub(super) fn connect(&self, time: u64, events: mpsc::Sender<Event>) -> Relay {
        let mut state = self.lock();
        state.connected += 1;
        state.waveform.iter_mut().for_each(|file| file.count_from(time));
        Relay {
            switchboard: self.clone(),
            number: state.connected,
            splitter: Splitter::default(),
            events,
        }
    }

    pub fn disconnect(&self) {
        self.lock().connected += 1;
    }

    /// What a run's kernel or JVM has to say.
    pub fn log(&self, run: u64, bytes: &[u8]) -> io::Result<()> {
        let state = self.lock();
        if state.connected == run { self.reply(kind::LOG, bytes) } else { Ok(()) }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes one run's output.
pub struct Relay {
    pub switchboard: Switchboard,
    pub number: u64,
    splitter: Splitter,
    events: mpsc::Sender<Event>,
}

impl Sink for Relay {
    fn stdout(&mut self, bytes: &[u8]) -> Result<()> {
        const GARBLED: &str = "the agent's messages are garbled: bytes were lost on the link, or the \
                               program writes to standard output other than by System.out";
        self.splitter.push(bytes);
        while let Some(message) = self.splitter.take().context(GARBLED)? {
            let mut state = self.switchboard.lock();
            match message {
                _ if state.connected != self.number => {}
                Message::ForTest(message) => self.switchboard.reply(kind::FROM_AGENT, &message)?,
                Message::Trace(line) => {
                    if state.prints_trace {
                        let _ = io::stderr().write_all(&line);
                    }
                    state.waveform.iter_mut().try_for_each(|file| file.receive(&line))?;
                }
            }
        }
        Ok(())
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.switchboard.log(self.number, bytes)?)
    }

    fn is_awaited(&self) -> bool {
        true
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.events.send(Event::Silence(self.number));
    }
}

/// What the test sends the agent, as a stream.
pub struct Mail {
    queue: mpsc::Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

impl Mail {
    pub fn new() -> (mpsc::Sender<Vec<u8>>, Mail) {
        let (post, queue) = mpsc::channel();
        (post, Mail { queue, unread: VecDeque::new() })
    }
}

impl Read for Mail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let Ok(message) = self.queue.recv() else { return Ok(0) };
            self.unread.extend(message);
        }
        self.unread.extend(self.queue.try_iter().flatten());
        self.unread.read(buffer)
    }
}
