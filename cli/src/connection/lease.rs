//! One run's use of a serial port, which outlives it.
//!
//! The threads of a connection are never waited for. Once its lease has ended they find the line
//! dead, so they can neither take the next run's bytes nor add to them.

use crate::port::Port;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How soon a reader notices that the lease has ended.
const READ_TIME: Duration = Duration::from_millis(20);

/// Dropping it resets the board, which then runs its own firmware again.
pub struct Lease {
    reader: End,
    writer: End,
}

/// One direction. Its lock is held during each use.
#[derive(Clone)]
pub struct End {
    port: Arc<Mutex<Port>>,
    has_ended: Arc<AtomicBool>,
}

impl Lease {
    pub fn new(port: Port) -> Lease {
        let has_ended = Arc::<AtomicBool>::default();
        let end = |port| End { port: Arc::new(Mutex::new(port)), has_ended: has_ended.clone() };
        Lease { writer: end(port.clone()), reader: end(port) }
    }

    /// From the board, and to it.
    pub fn ends(&self) -> (End, End) {
        (self.reader.clone(), self.writer.clone())
    }

    pub fn explain_end(&self) -> anyhow::Error {
        self.writer.lock().vanished()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.reader.has_ended.store(true, SeqCst);
        let (_no_reader, port, mut frame) = (self.reader.lock(), self.writer.lock(), Vec::new());
        ibrik_console::loader::request_reset(&mut |byte| frame.push(byte));
        let _ = port.send(&frame);
    }
}

impl End {
    fn lock(&self) -> MutexGuard<'_, Port> {
        self.port.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn while_leased(&self) -> Option<MutexGuard<'_, Port>> {
        Some(self.lock()).filter(|_| !self.has_ended.load(SeqCst))
    }
}

impl Read for End {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut port) = self.while_leased() {
            match port.read(buffer, READ_TIME) {
                Ok(0) => {}
                Ok(count) => return Ok(count),
                Err(_) => break,
            }
        }
        Ok(0)
    }
}

impl Write for End {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.while_leased()
            .ok_or(io::ErrorKind::NotConnected)?
            .write_all(bytes)
            .map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
