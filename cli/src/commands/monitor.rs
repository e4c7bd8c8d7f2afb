//! `ibrik monitor` and `ibrik ports`.

use crate::connection::Log;
use crate::flashing::Visit;
use crate::flashing::watch::{Turn, Watch};
use crate::port::{self, Port, PortOptions};
use crate::{options, output};
use anyhow::{Result, anyhow};
use clap::Args;
use ibrik_console::host::Receiver;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, io};

/// As `ibrik run` gives them.
const TIMED_OUT: u8 = 124;
const OUTPUT_CLOSED: u8 = 141;

#[derive(Debug, Args)]
pub struct Monitor {
    #[command(flatten)]
    port: PortOptions,
    /// Reset the board first, to see its program from the start
    #[arg(long)]
    reset: bool,
    /// End when the program does, with its status
    #[arg(long)]
    until_exit: bool,
    /// End after this long, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds)]
    timeout: Option<Duration>,
    /// The ELF file of the board's firmware, which has the texts of --trace
    #[arg(long, value_name = "FILE")]
    elf: Option<PathBuf>,
}

pub fn perform(options: &Monitor) -> Result<ExitCode> {
    let table = options.elf.as_ref().map(|path| {
        let table = fs::read(path).map_err(Into::into).and_then(|elf| Log::table(&elf));
        table.map_err(|cause| {
            anyhow!(
                "cannot use {}: {cause}\n  help: name a file from `ibrik build`",
                path.display()
            )
        })
    });
    let (table, mut port) = (table.transpose()?.flatten(), Port::open(&options.port)?);
    let receiver = if options.reset { Visit::begin(&mut port)?.boot()? } else { Receiver::new() };
    let watch = Watch::new(port, receiver, Log::new(table.as_ref()));
    watch.forward_stdin();
    follow(watch, options.timeout, options.until_exit)
}

/// Shows what the board says, through any number of resets.
pub fn follow(mut watch: Watch, limit: Option<Duration>, until_exit: bool) -> Result<ExitCode> {
    watch.dump_on_sigquit()?;
    let deadline = limit.and_then(|limit| Instant::now().checked_add(limit));
    loop {
        match watch.next_turn(deadline) {
            Ok(None) => return Ok(TIMED_OUT.into()),
            Ok(Some(Turn::Ended(status))) if until_exit => return Ok((status as u8).into()),
            Ok(Some(Turn::Ended(status))) => {
                output::say(format_args!("ibrik: the program has ended with status {status}"));
            }
            Ok(Some(Turn::Confirmed)) => output::say("ibrik: the firmware has confirmed itself"),
            Ok(Some(Turn::Started)) => {}
            Err(error) => {
                return match error.downcast_ref().map(io::Error::kind) {
                    Some(io::ErrorKind::BrokenPipe) => Ok(OUTPUT_CLOSED.into()),
                    _ => Err(error),
                };
            }
        }
    }
}

pub fn list_ports(json: bool) -> Result<()> {
    let adapters = port::adapters();
    if json {
        return output::report(serde_json::to_string_pretty(&adapters)? + "\n");
    }
    if adapters.is_empty() {
        output::say("no USB serial adapter is plugged in");
    }
    output::report(String::from_iter(
        adapters.iter().map(|it| format!("{}  {}\n", it.path, it.description)),
    ))
}
