//! Runs a test firmware to its end, however often it has to be started again.
//!
//! The board announces each step before it takes it. If it then hangs, faults or exits, that step
//! fails, and the next boot starts behind it. So every boot gets further than the last.

pub mod console;
mod log;
pub mod xml;

pub use log::{Log, name};

use crate::connection::{Connection, Ending, Output, Target};
use anyhow::Result;
use ibrik_builder::firmware::Firmware;
use ibrik_junit::events::{self, Decoder, Event, Severity, Thrown};
use std::io::Cursor;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The least that a board gets to boot in, however short the limit of a test is.
const BOOT_TIME: Duration = Duration::from_secs(30);

/// The exit status of a kernel that has met a fault.
const FAULT: i32 = 134;

/// Why a boot has come to its end.
enum Stop {
    Done,
    Restart,
    Died(Thrown),
}

pub fn drive(target: &Target, firmware: &Firmware, limit: Duration, log: &mut Log) -> Result<()> {
    while let Some(position) = log.next_position() {
        let (sink, outputs) = mpsc::channel();
        let mut connection = target.start(firmware, sink)?;
        connection.feed(Cursor::new(position.to_input()));
        match listen(connection, &outputs, limit, log)? {
            Stop::Done => break,
            Stop::Restart => {}
            Stop::Died(cause) => log.died(cause)?,
        }
    }
    Ok(())
}

fn listen(
    connection: Connection,
    outputs: &Receiver<Output>,
    limit: Duration,
    log: &mut Log,
) -> Result<Stop> {
    let (mut decoder, mut since, mut allowed) =
        (Decoder::default(), Instant::now(), limit.max(BOOT_TIME));
    loop {
        // Output that never ends must not put the time-out off.
        let left = allowed.checked_sub(since.elapsed()).ok_or(RecvTimeoutError::Timeout);
        let bytes = match left.and_then(|left| outputs.recv_timeout(left)) {
            Ok(Output::Stdout(bytes)) => bytes,
            Ok(Output::Stderr(bytes)) => {
                log.stderr(&bytes);
                continue;
            }
            Ok(_) => continue,
            Err(RecvTimeoutError::Timeout) => {
                return Ok(Stop::Died(hang(connection, outputs, allowed)));
            }
            Err(RecvTimeoutError::Disconnected) => return Ok(Stop::Died(death(connection))),
        };
        for event in decoder.receive(&bytes) {
            match event {
                Event::Output(bytes) => log.stdout(&bytes),
                Event::Began(step) => {
                    log.began(step)?;
                    (since, allowed) = (Instant::now(), limit);
                }
                Event::Ended { time, thrown } => log.ended(time, thrown)?,
                Event::Restart => return Ok(Stop::Restart),
                Event::Done => return Ok(Stop::Done),
            }
        }
    }
}

fn hang(connection: Connection, outputs: &Receiver<Output>, limit: Duration) -> Thrown {
    connection.dump_threads();
    drop(connection);
    let stderr = |output| if let Output::Stderr(bytes) = output { bytes } else { Vec::new() };
    let threads: Vec<u8> = outputs.try_iter().flat_map(stderr).collect();
    let message = format!("timed out after {} s", limit.as_secs_f64());
    let mut thrown = accident("ibrik.Timeout", message);
    thrown.trace += &events::trim_trace(&String::from_utf8_lossy(&threads));
    thrown.trace += "help: allow it longer with --timeout\n";
    thrown
}

fn death(connection: Connection) -> Thrown {
    match connection.wait(Some(BOOT_TIME)) {
        Ok(Ending::Exited { status: FAULT, .. }) => {
            accident("ibrik.Fault", format!("the board stopped with a fault (status {FAULT})"))
        }
        Ok(Ending::Exited { status, .. }) => {
            accident("ibrik.Exit", format!("the program exited with status {status}"))
        }
        Ok(_) => accident("ibrik.Fault", "the board fell silent".into()),
        Err(error) => accident("ibrik.Fault", format!("{error:#}")),
    }
}

/// A failure that is no Java exception.
fn accident(class: &str, message: String) -> Thrown {
    Thrown {
        severity: Severity::Error,
        class: class.into(),
        trace: format!("{message}\n"),
        message,
    }
}
