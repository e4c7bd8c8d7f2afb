//! Where a program's output goes: to ibrik's own streams, or down a channel.

use crate::heap_dump::HeapDump;
use crate::waveform::WaveformFile;
use anyhow::{Context, Result};
use ibrik_console::heap::HeapRecord;
use std::io::{self, BufWriter, Stdout, Write};
use std::sync::mpsc;

/// Takes what the board sends, in order, and is dropped when the program ends. An error ends the
/// connection; a broken pipe is [`Ending::OutputClosed`](super::Ending::OutputClosed).
pub trait Sink: Send + 'static {
    fn stdout(&mut self, bytes: &[u8]) -> Result<()>;

    /// Standard error, and the kernel's log as lines of text.
    fn stderr(&mut self, bytes: &[u8]) -> Result<()>;

    fn statistic(&mut self, _key: &str, _value: u64) -> Result<()> {
        Ok(())
    }

    fn heap(&mut self, _record: HeapRecord) -> Result<()> {
        Ok(())
    }

    /// Whether the board stands still until its output is answered, so that none may be held back.
    fn is_awaited(&self) -> bool {
        false
    }

    /// The board has nothing more to say for now.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

/// ibrik's own standard output and standard error.
pub struct Terminal {
    stdout: BufWriter<Stdout>,
    heap_dump: Option<HeapDump>,
    waveform: Option<WaveformFile>,
}

impl Terminal {
    const CANNOT_WRITE: &str = "cannot write the program's standard output";

    pub fn new(heap_dump: Option<HeapDump>) -> Terminal {
        Terminal { stdout: BufWriter::new(io::stdout()), heap_dump, waveform: None }
    }

    /// Also draws the lines of `--trace hal`.
    pub fn drawing(self, waveform: Option<WaveformFile>) -> Terminal {
        Terminal { waveform, ..self }
    }
}

impl Sink for Terminal {
    fn stdout(&mut self, bytes: &[u8]) -> Result<()> {
        self.stdout.write_all(bytes).context(Self::CANNOT_WRITE)
    }

    /// Keeps the two streams in order, since they often go to one place.
    fn stderr(&mut self, bytes: &[u8]) -> Result<()> {
        self.flush()?;
        let _ = io::stderr().write_all(bytes);
        self.waveform.iter_mut().try_for_each(|file| file.receive(bytes))
    }

    fn heap(&mut self, record: HeapRecord) -> Result<()> {
        self.flush()?;
        self.heap_dump.iter_mut().try_for_each(|dump| dump.receive(record))
    }

    fn flush(&mut self) -> Result<()> {
        self.stdout.flush().context(Self::CANNOT_WRITE)
    }
}

/// What a channel is given. The streams are cut into pieces anywhere, also inside a line.
#[derive(Debug, PartialEq, Eq)]
pub enum Output {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Statistic { key: String, value: u64 },
}

impl Sink for mpsc::Sender<Output> {
    fn stdout(&mut self, bytes: &[u8]) -> Result<()> {
        pass(self, Output::Stdout(bytes.into()))
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<()> {
        pass(self, Output::Stderr(bytes.into()))
    }

    fn statistic(&mut self, key: &str, value: u64) -> Result<()> {
        pass(self, Output::Statistic { key: key.into(), value })
    }
}

fn pass(channel: &mpsc::Sender<Output>, output: Output) -> Result<()> {
    channel.send(output).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe).into())
}
