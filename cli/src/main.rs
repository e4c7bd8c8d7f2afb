//! The `ibrik` command.
//!
//! Standard output belongs to the Java program, or to the report that was asked for. All that ibrik
//! says of itself goes to standard error. `docs/command-line.md` is the manual.

mod apps;
mod argument_files;
mod arguments;
mod boards;
mod cleanup;
mod commands;
mod connection;
mod devices;
mod emulator;
mod files;
mod flashing;
mod formats;
mod gdb_stub;
mod harness;
mod heap_dump;
mod includes;
mod open_world;
mod options;
mod output;
mod packages;
mod port;
mod profile;
mod program;
mod progress;
mod project;
mod reflection;
mod report;
mod sampler;
mod search_path;
mod signing;
mod source;
mod statistics;
mod testing;
mod watch;
mod waveform;

use std::process::ExitCode;

fn main() -> ExitCode {
    let result = cleanup::watch_signals()
        .and_then(|()| arguments::parse(std::env::args_os()))
        .and_then(commands::perform);
    cleanup::wait_if_interrupted();
    match result.map_err(anyhow::Error::downcast::<clap::Error>) {
        Ok(status) => status,
        Err(Ok(usage)) => usage.exit(),
        Err(Err(error)) => {
            output::say(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
