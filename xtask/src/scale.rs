//! Shows how a build's time and memory grow with the number of classes.

use crate::{hierarchies, tools};
use anyhow::Result;
use std::mem::MaybeUninit;
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(clap::Args)]
pub struct Options {
    /// The smaller program's generated hierarchies; the larger has ten times as many
    #[arg(long, default_value_t = 100)]
    hierarchies: u64,
    /// The command to measure [default: build it]
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let ibrik = tools::release_ibrik(options.ibrik.as_deref())?;
    println!("{:>12} {:>12} {:>12}", "class files", "CPU seconds", "peak MiB");
    let mut rows = Vec::new();
    for count in [options.hierarchies, 10 * options.hierarchies] {
        let folder = hierarchies::write_program(&(0..count).collect::<Vec<_>>())?;
        let classes = tools::files(&folder)?.len() as f64;
        let mut build = Command::new(&ibrik);
        build
            .args(["build", "--no-cache", "-o"])
            .arg(folder.with_extension("elf"))
            .arg("-cp")
            .arg(&folder);
        let (seconds, mebibytes) = measure(build.arg("Main").stderr(Stdio::null()))?;
        println!("{classes:12} {seconds:12.2} {mebibytes:12.0}");
        rows.push([classes, seconds, mebibytes]);
    }
    let [classes, seconds, memory] = [0, 1, 2].map(|column| rows[1][column] / rows[0][column]);
    println!("{classes:11.1}x {seconds:11.1}x {memory:11.1}x");
    Ok(())
}

/// The processor time and the peak memory of a command.
pub fn measure(command: &mut Command) -> Result<(f64, f64)> {
    let (child, mut status, mut usage) = (command.spawn()?.id(), 0, MaybeUninit::uninit());
    // SAFETY: both pointers are to locals of the types that `wait4` writes.
    let waited = unsafe { libc::wait4(child as libc::pid_t, &mut status, 0, usage.as_mut_ptr()) };
    anyhow::ensure!(waited > 0 && status == 0, "{command:?} failed");
    // SAFETY: `wait4` has succeeded, so it has filled `usage`.
    let usage: libc::rusage = unsafe { usage.assume_init() };
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let units_per_mebibyte = if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
    Ok((
        seconds(usage.ru_utime) + seconds(usage.ru_stime),
        usage.ru_maxrss as f64 / f64::from(units_per_mebibyte),
    ))
}
