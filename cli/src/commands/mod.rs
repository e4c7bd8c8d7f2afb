//! One module for each command.

mod boards;
mod build;
pub mod debug;
mod disasm;
mod doctor;
mod inspect;
mod run;
mod size;
mod why;

use crate::options::Command;
use anyhow::Result;
use std::process::ExitCode;

pub fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(options) => return run::perform(&options),
        Command::Debug(options) => return debug::perform(&options),
        Command::Doctor { jdk } => return doctor::perform(jdk.as_deref()),
        Command::Build(options) => build::perform(&options)?,
        Command::Inspect(options) => inspect::perform(&options)?,
        Command::Size(options) => size::perform(&options)?,
        Command::Why(options) => why::perform(&options)?,
        Command::Disasm(options) => disasm::perform(&options)?,
        Command::Boards { json } => boards::perform(json)?,
    }
    Ok(ExitCode::SUCCESS)
}
