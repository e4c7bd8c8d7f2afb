//! The commands and their options. The doc comments here are the text of `--help`.

use crate::commands::{completions::Completions, doctor::Doctor, new::New, test::Test};
use crate::commands::{emulate::Emulate, flash::Flash, monitor::Monitor};
use crate::port::PortOptions;
use crate::profile::Tuning;
use clap::{ArgAction, Args, Parser, ValueEnum};
use ibrik_builder::firmware::LaunchOptions;
use ibrik_image::launch::LaunchFlags;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

macro_rules! usage {
    ($command:literal) => {
        concat!(
            $command,
            " -cp PATH Main [ARGS...]\n       ",
            $command,
            " -jar app.jar [ARGS...]\n       ",
            $command,
            " Main.java [ARGS...]\n       ",
            $command,
            " FIRMWARE [ARGS...]",
        )
    };
}

/// Runs Java programs on boards that have no operating system
#[derive(Debug, Parser)]
#[command(name = "ibrik", version, args_override_self = true)]
#[command(after_help = "Start with:  ibrik run Hello.java    or:  ibrik new blinky")]
pub enum Command {
    /// Build a program and run it under QEMU, as `java` would run it
    #[command(override_usage = usage!("ibrik run [OPTIONS]"))]
    Run(crate::commands::run::Run),
    /// Build a program into a firmware file
    #[command(override_usage = usage!("ibrik build [OPTIONS] -o FILE"))]
    Build(Build),
    /// Run a program under gdb
    #[command(override_usage = usage!("ibrik debug [OPTIONS]"))]
    Debug(crate::commands::debug::Debug),
    /// Run JUnit tests on a board
    Test(Test),
    /// Run a project's integration tests, which drive the program from the host
    Verify(crate::commands::verify::Verify),
    /// Serve an integration test, which starts this command itself
    #[command(hide = true)]
    Harness(crate::commands::harness::Harness),
    /// Start a project, with an example and a test
    New(New),
    /// Put a program on a board, to stay
    #[command(override_usage = usage!("ibrik flash [OPTIONS]"))]
    Flash(Flash),
    /// Send an app to a board that is running, or start, stop and list its apps
    #[command(override_usage = crate::commands::push::USAGE)]
    Push(crate::commands::push::Push),
    /// Show what a board on a serial port prints, and type to it
    Monitor(Monitor),
    /// Make a pair of keys, for --sign and --public-key
    Keygen(crate::commands::keygen::Keygen),
    /// List the USB serial adapters
    Ports {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Run a virtual board that has a serial port and keeps its flash or card
    Emulate(Emulate),
    /// Show an image's sections, or a class's layout and dispatch tables
    Inspect(Inspect),
    /// Turn a crash record into source lines
    Crash(crate::commands::crash::Crash),
    /// Show where a firmware's bytes go
    Size(Size),
    /// Show why a class or a method is in the image
    Why(Why),
    /// Show a method's machine code, with its source lines
    Disasm(Disasm),
    /// Compile one method again, from the file that a failed build wrote
    Replay(crate::commands::replay::Replay),
    /// Write the jars of ibrik's Java API, for an IDE or Maven
    Api(crate::commands::api::Options),
    /// List the boards, or the pins and devices of one
    Boards {
        /// The board whose devices to list, or the path of a board file or crate
        name: Option<String>,
        /// Print JSON, with each board's QEMU command
        #[arg(long)]
        json: bool,
    },
    /// Check that the JDK and QEMU are there
    Doctor(Doctor),
    /// Print a script that completes ibrik's commands in a shell
    Completions(Completions),
}

#[derive(Debug, Args)]
pub struct Build {
    /// Where to write the firmware
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Write an app image for this open-world firmware instead
    #[arg(long, value_name = "FIRMWARE", conflicts_with_all = ["format", "boot_files", "stats"])]
    pub app_for: Option<PathBuf>,
    #[command(flatten)]
    pub naming: crate::apps::build::Naming,
    #[command(flatten)]
    pub format: crate::formats::Choice,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Debug, Args)]
pub struct Inspect {
    /// The class to show
    #[arg(long, value_name = "NAME")]
    pub class: Option<String>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Debug, Args)]
pub struct Size {
    /// Also draw a treemap, as one web page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// How many packages and classes to list [default: 15, or all with --json]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Debug, Args)]
pub struct Why {
    /// Show why the class is initialized on the board instead of at build time
    #[arg(long)]
    pub init: bool,
    /// Such as java.util.Formatter or String.format
    #[arg(value_name = "CLASS|METHOD")]
    pub subject: String,
    #[command(flatten)]
    pub query: Query,
}

#[derive(Debug, Args)]
pub struct Disasm {
    /// Such as Main.main or 'String.indexOf(int, int)'
    pub method: String,
    /// Print the optimizer's output in place of machine code; METHOD may then be a class
    #[arg(long, hide_short_help = true, conflicts_with = "json")]
    pub ir: bool,
    /// Write the method's file for `ibrik replay`, and print nothing
    #[arg(long, value_name = "FILE", hide_short_help = true, conflicts_with_all = ["json", "ir"])]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub query: Query,
}

/// What the commands that only look at a program have in common.
#[derive(Debug, Args)]
pub struct Query {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub program: Program,
}

#[derive(Debug, Args)]
pub struct Options {
    #[command(flatten)]
    pub program: Program,
    #[command(flatten)]
    pub launch: Launch,
    #[command(flatten)]
    pub emulation: Emulation,
    /// Write figures about the firmware and the run, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Count what the program does, slowly, and write that as a profile when it exits
    #[arg(long, value_name = "FILE", conflicts_with = "profile")]
    pub profile_out: Option<PathBuf>,
}

/// What decides the image.
#[derive(Debug, Args)]
pub struct Program {
    /// The board, or the path of a board file or crate [default: the first of `ibrik boards`]
    #[arg(long, value_name = "NAME")]
    pub board: Option<String>,
    /// Folders, jars and `folder/*`, joined by `:` (also -cp) [default: $CLASSPATH, or .]
    #[arg(long, value_name = "PATH")]
    pub class_path: Option<OsString>,
    /// Whether `-jar` came before the program.
    #[arg(long, hide = true)]
    pub jar: bool,
    /// The JDK 17 whose class library to use [default: search for one]
    #[arg(long, value_name = "DIR")]
    pub jdk: Option<PathBuf>,
    /// Check the program's `assert` statements (also -ea, -ea:CLASS, -ea:PACKAGE... and -da)
    #[arg(long)]
    pub enable_assertions: bool,
    /// Each `-ea` and `-da`, as it was written.
    #[arg(long = "assertion-switch", hide = true)]
    assertion_switches: Vec<String>,
    /// Compile the program's own classes for a debugger, as `ibrik debug` does
    #[arg(long, hide_short_help = true)]
    pub debuggable: bool,
    /// Move the console to another UART, or switch it `off`
    #[arg(long, value_name = "UART")]
    pub console: Option<String>,
    /// Make the board take only firmware and app images that are signed with this key
    #[arg(long, value_name = "FILE")]
    pub public_key: Option<PathBuf>,
    /// Refuse a program that has linkage problems, instead of warning
    #[arg(long)]
    pub strict: bool,
    /// Compile every method anew, and keep none for the next build
    #[arg(long, hide_short_help = true)]
    pub no_cache: bool,
    /// Print how long each step of the build takes
    #[arg(long, hide_short_help = true)]
    pub timings: bool,
    /// How calls with several possible targets find theirs [default: caches, or tables for a debugger]
    #[arg(long, value_enum, value_name = "HOW", hide_short_help = true)]
    pub dispatch: Option<Dispatch>,
    #[command(flatten)]
    pub data: crate::includes::Data,
    #[command(flatten)]
    pub tuning: Tuning,
    #[command(flatten)]
    pub reflection: crate::reflection::Reflection,
    #[command(flatten)]
    pub open: crate::open_world::Openness,
    #[command(flatten)]
    pub additions: crate::waveform::Wanted,
    #[command(flatten)]
    pub files: crate::files::Files,
    /// A main class, a jar after -jar, a source file or a firmware
    #[arg(value_name = "PROGRAM")]
    pub name: OsString,
}

/// What can be changed in a finished firmware.
#[derive(Debug, Args)]
pub struct Launch {
    /// The cap on the Java heap, such as 512K or 64M [default: 3/4 of free memory]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    heap: Option<u32>,
    /// The size of each thread's stack [default: the board's]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    stack: Option<u32>,
    /// How many cores run Java threads [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cores: Option<u32>,
    /// Set a system property
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = property)]
    properties: Vec<String>,
    /// Print these events on standard error
    #[arg(long, value_enum, value_name = "EVENTS", value_delimiter = ',', action = ArgAction::Set)]
    trace: Vec<Trace>,
    /// When an open world compiles the methods that it has loaded [default: hot]
    #[arg(long, value_enum, value_name = "WHEN", hide_short_help = true)]
    jit: Option<crate::open_world::Jit>,
    /// Collect often, poison freed memory and verify the heap
    #[arg(long, hide_short_help = true)]
    gc_stress: bool,
    /// The arguments of `main`: all that follows the program
    #[arg(value_name = "ARGS")]
    arguments: Vec<OsString>,
}

#[derive(Clone, Debug, Default, PartialEq, Args)]
pub struct Emulation {
    /// Make System.nanoTime() count instructions, so that timings repeat
    #[arg(long)]
    pub count: bool,
    /// Show the threads and stop this long after boot, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub timeout: Option<Duration>,
    /// Write the heap as HPROF when it first runs out
    #[arg(long, value_name = "FILE")]
    pub heap_dump: Option<PathBuf>,
    /// Write where the time goes: a flame graph to a .svg, or else folded stacks
    #[arg(long, value_name = "FILE")]
    pub sample: Option<PathBuf>,
    /// Attach a UART of the emulated board to `pty`, `unix:SOCKET` or a serial port
    #[arg(long = "uart", value_name = "NAME=END", value_parser = crate::devices::Attachment::parse)]
    pub uarts: Vec<crate::devices::Attachment>,
    /// Keep the emulated board's flash or card in this file, which is made if it is missing
    #[arg(long, value_name = "FILE", conflicts_with = "port")]
    pub storage: Option<PathBuf>,
    /// Trace pins and transfers, and write them as waveforms
    #[arg(long, value_name = "FILE")]
    pub vcd: Option<PathBuf>,
    /// Add one argument to QEMU's command line
    #[arg(long = "qemu-arg", value_name = "ARG", allow_hyphen_values = true)]
    pub qemu_arguments: Vec<OsString>,
    #[command(flatten)]
    pub port: PortOptions,
    #[command(flatten)]
    pub signer: crate::signing::Signer,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Dispatch {
    /// Inline caches, which the kernel patches
    Caches,
    /// Vtables and IMTs alone
    Tables,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Trace {
    /// Inline caches changing state
    Ic,
    /// Classes being initialized on the board
    Init,
    /// Collections
    Gc,
    /// Classes being loaded on the board
    Load,
    /// Loaded methods being compiled, and guards being patched
    Jit,
    /// Pins and transfers; it is built into the firmware
    Hal,
}

impl Program {
    /// What `java` would be given for the assertions, in order.
    pub fn assertions(&self) -> impl Iterator<Item = &str> {
        let general = self.enable_assertions.then_some("-ea");
        general.into_iter().chain(self.assertion_switches.iter().map(String::as_str))
    }
}

impl Launch {
    /// Lays these options over those that a firmware was built with.
    pub fn over(&self, mut launch: LaunchOptions) -> LaunchOptions {
        launch.flags.extend(self.trace.iter().map(|trace| match trace {
            Trace::Ic => LaunchFlags::TRACE_IC,
            Trace::Init => LaunchFlags::TRACE_INIT,
            Trace::Gc => LaunchFlags::TRACE_GC,
            Trace::Load => LaunchFlags::TRACE_LOAD,
            Trace::Jit => LaunchFlags::TRACE_JIT,
            Trace::Hal => LaunchFlags::empty(),
        }));
        launch.flags = self.jit.map_or(launch.flags, |jit| jit.over(launch.flags));
        launch.flags.extend(self.gc_stress.then_some(LaunchFlags::GC_STRESS));
        launch.heap_bytes = self.heap.unwrap_or(launch.heap_bytes);
        launch.stack_bytes = self.stack.unwrap_or(launch.stack_bytes);
        launch.cores = self.cores.unwrap_or(launch.cores);
        launch.properties.extend_from_slice(&self.properties);
        if !self.arguments.is_empty() {
            launch.arguments =
                self.arguments.iter().map(|it| it.to_string_lossy().into()).collect();
        }
        launch
    }
}

pub fn size(text: &str) -> Result<u32, &'static str> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match &*unit.to_ascii_lowercase() {
        _ if number.is_empty() => None,
        "" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let shift = shift.ok_or("a size is a whole number with K, M or G, such as 512K or 64M")?;
    match number.parse::<u32>().ok().and_then(|number| number.checked_mul(1 << shift)) {
        None => Err("no board has that much memory"),
        Some(..1024) => Err("that is less than 1K; a number without K, M or G counts bytes"),
        Some(bytes) => Ok(bytes),
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0, such as 10 or 0.5")
}

fn property(text: &str) -> Result<String, &'static str> {
    match text.split_once('=').unwrap_or((text, "")) {
        ("", _) => Err("a property needs a name, as in -Dcolor=blue"),
        (name, value) => Ok(format!("{name}={value}")),
    }
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_binary_and_bounded() {
        let sizes = ["4096", "32k", "64M", "64MiB", "1g"].map(|text| size(text).unwrap());
        assert_eq!(sizes, [4096, 32 << 10, 64 << 20, 64 << 20, 1 << 30]);
        for text in ["", "M", "0", "64", "1.5M", "-1K", "4G", "99999999999", "1T", "１M"] {
            assert!(size(text).is_err(), "{text}");
        }
    }
}
