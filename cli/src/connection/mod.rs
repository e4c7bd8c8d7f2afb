//! The host's connection to a running firmware, whatever carries the console link.
//!
//! A [`Target`] starts a firmware and gives a [`Connection`]; what the program writes goes to a
//! [`Sink`]. A sink or an input may block for ever, so each direction has a thread that nobody waits
//! for. The caller's thread only watches the clock, and can always stop the board and leave.

mod input;
mod lease;
mod link;
mod log;
mod requests;
mod sink;

pub use input::Line;
pub use log::Log;
pub use requests::{Courier, Requester};
pub use sink::{Output, Sink, Terminal};

use crate::cleanup::Scratch;
use crate::commands::emulate;
use crate::emulator::{Process, Qemu};
use crate::flashing::{self, Upload, Visit};
use crate::options::Emulation;
use crate::port::Port;
use crate::signing;
use crate::statistics::Statistics;
use anyhow::{Result, bail, ensure};
use ibrik_boards::Description;
use ibrik_builder::firmware::Firmware;
use ibrik_signature::PrivateKey;
use lease::Lease;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

/// How long the board has to show its threads, and once it is stopped, its output to drain.
const DUMP_TIME: Duration = Duration::from_secs(2);
const DRAIN_TIME: Duration = Duration::from_millis(500);

pub enum Ending {
    Exited {
        status: i32,
        statistics: Statistics,
        /// Empty unless the firmware has counters.
        profile: Vec<u8>,
    },
    TimedOut(Duration),
    /// Nobody reads the sink any more.
    OutputClosed,
}

/// Where firmware runs.
pub enum Target {
    Qemu(Qemu, Emulation),
    /// A board whose resident loader runs the firmware from RAM, and leaves its slots as they are.
    Port(Port, Option<PrivateKey>),
}

impl Target {
    /// Fails now if starting is bound to fail later, before a build is wasted.
    pub fn choose(board: &'static Description, options: &Emulation) -> Result<Target> {
        if options.port.port.is_none() {
            let (qemu, mut options) = (Qemu::find(board)?, options.clone());
            if let Some(path) = &options.storage {
                options.qemu_arguments.extend(["-drive".into(), emulate::data_drive(board, path)?]);
            }
            return Ok(Target::Qemu(qemu, options));
        }
        ensure!(
            !options.count && options.qemu_arguments.is_empty() && options.uarts.is_empty(),
            "counting, sampling, debugging, --uart and --qemu-arg need QEMU, and --port names a board\n  \
             help: leave out one or the other"
        );
        flashing::storage(board)?;
        let key = options.signer.key()?;
        Ok(Target::Port(Port::open(&options.port)?, key))
    }

    /// Runs `firmware` from reset. Call it on the main thread, with no earlier connection left.
    pub fn start(&self, firmware: &Firmware, sink: impl Sink) -> Result<Connection> {
        let elf = firmware.to_elf();
        match self {
            Target::Qemu(qemu, options) => {
                let (folder, mut command) =
                    (Scratch::new()?, qemu.for_one_run(&firmware.launch(), &options.uarts)?);
                command.arg("-kernel").arg(folder.write("firmware.elf", &elf)?);
                if options.count {
                    command.args(["-icount", "shift=0,sleep=off"]);
                }
                let (qemu, to_board, from_board) =
                    Process::spawn(command, &options.qemu_arguments)?;
                let firmware =
                    link::Booting { elf, folder: Some(folder), receiver: Default::default() };
                Ok(Connection::open(Carrier::Qemu(qemu), from_board, to_board, firmware, sink))
            }
            Target::Port(port, key) => {
                let mut firmware = firmware.clone();
                key.iter().try_for_each(|key| signing::sign(&mut firmware, key))?;
                let (mut port, upload) = (port.clone(), Upload::of(&firmware)?);
                let receiver = Visit::begin(&mut port)?.run(&upload)?;
                let (lease, firmware) =
                    (Lease::new(port), link::Booting { elf, folder: None, receiver });
                let (from_board, to_board) = lease.ends();
                Ok(Connection::open(Carrier::Port(lease), from_board, to_board, firmware, sink))
            }
        }
    }
}

/// Dropping either stops the program.
enum Carrier {
    Qemu(Process),
    Port(Lease),
}

/// A firmware that is running. Dropping it stops the board.
pub struct Connection {
    carrier: Carrier,
    line: Line,
    credits: Option<Receiver<u32>>,
    dumps: Receiver<()>,
    replies: Option<Receiver<Vec<u8>>>,
    /// Gives `None` if the line goes dead before the program ends.
    ending: Receiver<Result<Option<Ending>>>,
}

impl Connection {
    fn open(
        carrier: Carrier,
        from_board: impl Read + Send + 'static,
        to_board: impl Write + Send + 'static,
        firmware: link::Booting,
        sink: impl Sink,
    ) -> Connection {
        let ((credit, credits), (dumped, dumps)) = (mpsc::channel(), mpsc::channel());
        let ((end, ending), (reply, replies)) = (mpsc::channel(), mpsc::channel());
        let listeners = link::Listeners { credit, dumped, reply };
        thread::spawn(move || end.send(link::serve(from_board, firmware, sink, listeners)));
        Connection {
            carrier,
            line: Line::new(to_board),
            credits: Some(credits),
            dumps,
            replies: Some(replies),
            ending,
        }
    }

    /// The line to the board, for use from any thread.
    pub fn line(&self) -> Line {
        self.line.clone()
    }

    /// The way to ask something of an open world.
    pub fn requester(&mut self) -> Requester {
        let replies = self.replies.take().expect("there is one requester");
        Requester { line: self.line(), replies, is_greeted: false }
    }

    /// Makes `input` the program's standard input. It is read only as far as the program asks.
    /// Without this call, a program that reads waits for ever.
    pub fn feed(&mut self, input: impl Read + Send + 'static) {
        let (line, credits) = (self.line(), self.credits.take().expect("there is one input"));
        thread::spawn(move || line.pump(input, &credits));
    }

    /// Gives the program ibrik's own standard input, and makes Ctrl-\ print its threads.
    pub fn attach_terminal(&mut self) -> io::Result<()> {
        // `Stdin` would read ahead into its buffer.
        self.feed(File::from(io::stdin().as_fd().try_clone_to_owned()?));
        self.line.dump_on_sigquit()
    }

    /// Has the board print its threads on standard error, and waits a little for that.
    pub fn dump_threads(&self) {
        self.dumps.try_iter().for_each(drop);
        let line = self.line();
        thread::spawn(move || line.request_dump());
        let _ = self.dumps.recv_timeout(DUMP_TIME);
    }

    /// Waits for the program to end. After `limit` it shows the threads and stops the board.
    pub fn wait(self, limit: Option<Duration>) -> Result<Ending> {
        let limit = limit.unwrap_or(Duration::MAX);
        match self.ending.recv_timeout(limit) {
            Ok(ending) => ending?.ok_or_else(|| match self.carrier {
                Carrier::Qemu(qemu) => qemu.explain_end("QEMU ended before the program did"),
                Carrier::Port(lease) => lease.explain_end(),
            }),
            Err(RecvTimeoutError::Timeout) => {
                self.dump_threads();
                drop(self.carrier);
                let _ = self.ending.recv_timeout(DRAIN_TIME);
                Ok(Ending::TimedOut(limit))
            }
            Err(RecvTimeoutError::Disconnected) => bail!("the console link failed"),
        }
    }
}
