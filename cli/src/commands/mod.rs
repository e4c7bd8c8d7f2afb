//! One module for each command.

pub mod api;
mod boards;
mod build;
pub mod completions;
pub mod crash;
pub mod debug;
mod disasm;
pub mod doctor;
pub mod emulate;
pub mod flash;
pub mod harness;
mod inspect;
pub mod keygen;
pub mod monitor;
pub mod new;
pub mod push;
pub mod replay;
pub mod run;
mod size;
pub mod test;
pub mod verify;
mod why;

use crate::options::Command;
use anyhow::Result;
use std::process::ExitCode;

pub fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(run) => return run::perform(&run),
        Command::Debug(options) => return debug::perform(&options),
        Command::Test(options) => return test::perform(options),
        Command::Verify(options) => return verify::perform(&options),
        Command::Harness(options) => harness::perform(options)?,
        Command::Doctor(options) => return doctor::perform(&options),
        Command::New(options) => new::perform(&options)?,
        Command::Keygen(options) => keygen::perform(&options)?,
        Command::Completions(options) => completions::perform(&options)?,
        Command::Flash(options) => return flash::perform(&options),
        Command::Push(options) => return push::perform(&options),
        Command::Monitor(options) => return monitor::perform(&options),
        Command::Ports { json } => monitor::list_ports(json)?,
        Command::Emulate(options) => emulate::perform(&options)?,
        Command::Build(options) => build::perform(&options)?,
        Command::Inspect(options) => inspect::perform(&options)?,
        Command::Crash(options) => crash::perform(&options)?,
        Command::Size(options) => size::perform(&options)?,
        Command::Why(options) => why::perform(&options)?,
        Command::Disasm(options) => disasm::perform(&options)?,
        Command::Replay(options) => replay::perform(&options)?,
        Command::Api(options) => api::perform(&options)?,
        Command::Boards { name, json } => boards::perform(name.as_deref(), json)?,
    }
    Ok(ExitCode::SUCCESS)
}
