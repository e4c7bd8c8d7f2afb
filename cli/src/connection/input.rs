//! What the host sends: standard input, but no more of it than the board has asked for, and
//! requests for a thread dump.

use crate::output;
use ibrik_console::host::{self, Sender};
use signal_hook::consts::SIGQUIT;
use signal_hook::iterator::Signals;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

/// The line to the board. Threads share it a whole frame at a time.
#[derive(Clone)]
pub struct Line(Arc<Mutex<dyn Write + Send>>);

impl Line {
    pub fn new(wire: impl Write + Send + 'static) -> Line {
        Line(Arc::new(Mutex::new(wire)))
    }

    /// Makes Ctrl-\ print the threads, as it does for `java`.
    pub fn dump_on_sigquit(&self) -> io::Result<()> {
        let (line, mut signals) = (self.clone(), Signals::new([SIGQUIT])?);
        thread::spawn(move || signals.forever().for_each(|_| line.request_dump()));
        Ok(())
    }

    pub fn request_dump(&self) {
        let mut frame = Vec::new();
        host::request_dump(&mut |byte| frame.push(byte));
        self.send(&frame);
    }

    /// Forwards `stdin` as far as the board's credits allow.
    pub(super) fn pump(&self, mut stdin: impl Read, credits: &mpsc::Receiver<u32>) {
        let (mut sender, mut buffer) = (Sender::default(), [0; 4096]);
        loop {
            while sender.credit() == 0 {
                let Ok(limit) = credits.recv() else { return };
                sender.grant(limit);
            }
            let wanted = sender.credit().min(buffer.len());
            let count = match stdin.read(&mut buffer[..wanted]) {
                Ok(count) => count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                Err(cause) => {
                    output::say(format_args!("warning: standard input ends here: {cause}"));
                    0
                }
            };
            let mut frames = Vec::new();
            if count == 0 {
                sender.end(&mut |byte| frames.push(byte));
                return self.send(&frames);
            }
            sender.send(&mut |byte| frames.push(byte), &buffer[..count]);
            self.send(&frames);
        }
    }

    /// It fails only when the board is gone, which the other direction reports.
    pub fn send(&self, frames: &[u8]) {
        let _ = self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(frames);
    }
}
