//! Watches a board that lives its own life: it may have started long ago, and may reset or lose bytes.
//!
//! That is the difference from a `Connection`, which owns one run and takes any damage as an error.

use crate::connection::{Line, Log, Sink, Terminal};
use crate::port::Port;
use anyhow::Result;
use ibrik_console::host::{self, Event, Receiver};
use std::collections::VecDeque;
use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

/// A turn in the life of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Started,
    Confirmed,
    Ended(i32),
}

pub struct Watch<'a> {
    port: Port,
    receiver: Receiver,
    log: Log<'a>,
    terminal: Terminal,
    turns: VecDeque<Turn>,
}

impl<'a> Watch<'a> {
    pub fn new(port: Port, receiver: Receiver, log: Log<'a>) -> Watch<'a> {
        Watch { port, receiver, log, terminal: Terminal::new(None), turns: VecDeque::new() }
    }

    /// Sends standard input as if it were typed at a terminal. Its end is not the program's.
    pub fn forward_stdin(&self) {
        let port = self.port.clone();
        thread::spawn(move || -> Result<()> {
            let mut buffer = [0; 256];
            while let count @ 1.. = io::stdin().read(&mut buffer)? {
                let mut typed = Vec::new();
                host::type_in(&mut |byte| typed.push(byte), &buffer[..count]);
                port.send(&typed)?;
            }
            Ok(())
        });
    }

    pub fn dump_on_sigquit(&self) -> io::Result<()> {
        Line::new(self.port.clone()).dump_on_sigquit()
    }

    /// Passes the board's output on until the next turn, or gives nothing at `deadline`.
    pub fn next_turn(&mut self, deadline: Option<Instant>) -> Result<Option<Turn>> {
        let mut buffer = [0; 4096];
        while self.turns.is_empty() {
            let left = deadline.map_or(Duration::MAX, |it| it - Instant::now());
            if left.is_zero() {
                break;
            }
            let count = self.port.read(&mut buffer, left)?;
            self.show(&buffer[..count])?;
        }
        Ok(self.turns.pop_front())
    }

    fn show(&mut self, bytes: &[u8]) -> Result<()> {
        let Watch { receiver, log, terminal, turns, .. } = self;
        let mut result = Ok(());
        receiver.receive(bytes, |event| {
            let shown = match event {
                Event::Stdout(bytes) => terminal.stdout(bytes),
                Event::Stderr(bytes) => terminal.stderr(bytes),
                Event::Log(bytes) => terminal.stderr(log.decode(bytes).as_bytes()),
                Event::Damaged => terminal.stderr(b"ibrik: bytes were damaged or lost here\n"),
                Event::Greeting { .. } => return turns.push_back(Turn::Started),
                Event::Confirmed => return turns.push_back(Turn::Confirmed),
                Event::Exit(status) => return turns.push_back(Turn::Ended(status)),
                _ => return,
            };
            if result.is_ok() {
                result = shown;
            }
        });
        result.and(terminal.flush())
    }
}
