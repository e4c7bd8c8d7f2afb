//! `ibrik push`.

use crate::apps::Image;
use crate::apps::board::{Board, Ended};
use crate::apps::build::{self, Naming};
use crate::connection::{Log, Terminal};
use crate::flashing::watch::Watch;
use crate::port::{Port, PortOptions};
use crate::signing::Signer;
use crate::{options, output, report};
use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, ArgGroup, Args, Command};
use ibrik_console::host::Receiver;
use serde_json::json;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

pub const USAGE: &str = "ibrik push [OPTIONS] APP [ARGS...]
       ibrik push [OPTIONS] --app-for FIRMWARE PROGRAM [ARGS...]
       ibrik push [OPTIONS] --start NAME [ARGS...]
       ibrik push [OPTIONS] --list | --stop NAME | --remove NAME";

/// How often `--follow` asks whether the app has ended.
const FOLLOWING_PAUSE: Duration = Duration::from_millis(250);

/// As `ibrik run` gives it.
const OUTPUT_CLOSED: u8 = 141;

#[derive(Debug, Args)]
#[command(mut_args = for_apps)]
#[command(group = ArgGroup::new("action").conflicts_with_all(["app_for", "app_name", "store", "no_start"]))]
pub struct Push {
    #[command(flatten)]
    port: PortOptions,
    /// Build the program for this firmware, which the board runs
    #[arg(long, value_name = "FIRMWARE")]
    app_for: Option<PathBuf>,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    signer: Signer,
    /// Also keep the app in the board's flash or card, to be started at each boot
    #[arg(long)]
    store: bool,
    /// Do not start it now
    #[arg(long)]
    no_start: bool,
    /// Show the board's output and type to it until the app ends, and end with its status
    #[arg(long, conflicts_with_all = ["no_start", "list", "stop", "remove"])]
    follow: bool,
    /// Send no app: list those that the board has
    #[arg(long, group = "action")]
    list: bool,
    /// Print that list as JSON
    #[arg(long, requires = "list")]
    json: bool,
    /// Send no app: start one that the board has
    #[arg(long, value_name = "NAME", group = "action")]
    start: Option<String>,
    /// Send no app: stop one
    #[arg(long, value_name = "NAME", group = "action")]
    stop: Option<String>,
    /// Send no app: stop one, and remove it from the board and its flash or card
    #[arg(long, value_name = "NAME", group = "action")]
    remove: Option<String>,
    #[command(flatten)]
    program: options::Program,
    /// The arguments of `main`: all that follows the app
    #[arg(value_name = "ARGS")]
    arguments: Vec<OsString>,
}

/// Hides the options that shape a firmware, and lets the program be left out.
fn for_apps(option: Arg) -> Arg {
    let of_program = options::Program::augment_args(Command::new("program"));
    let id = option.get_id();
    if id == "name" {
        let help =
            "An app image; or with --app-for a main class, a jar after -jar or a source file";
        option.help(help).required(false).default_value("").hide_default_value(true)
    } else if of_program.get_arguments().any(|it| it.get_id() == id)
        && !build::PROGRAM_OPTIONS.contains(&id.as_str())
    {
        option.hide(true)
    } else {
        option
    }
}

pub fn perform(options: &Push) -> Result<ExitCode> {
    match act(options) {
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            Ok(OUTPUT_CLOSED.into())
        }
        outcome => outcome,
    }
}

fn act(options: &Push) -> Result<ExitCode> {
    let text = |word: &OsString| word.to_string_lossy().into_owned();
    let (first, arguments) = (&options.program.name, options.arguments.iter().map(text));
    if options.list || options.stop.is_some() || options.remove.is_some() {
        ensure!(
            first.is_empty(),
            "--list, --stop and --remove send no app, and {} names one\n  help: leave it out",
            first.display()
        );
        return manage(options).map(|()| ExitCode::SUCCESS);
    }
    let (port, arguments, image) = match &options.start {
        Some(_) => {
            let first = Some(first).filter(|it| !it.is_empty()).map(text);
            (Port::open(&options.port)?, first.into_iter().chain(arguments).collect(), None)
        }
        None => {
            let arguments = Vec::from_iter(arguments);
            let (key, mut image) = (options.signer.key()?, image(options, &arguments)?);
            image.sign(key.as_ref());
            (Port::open(&options.port)?, arguments, Some(image))
        }
    };
    let mut board = Board::new(port.clone(), options.follow.then(|| Terminal::new(None)));
    let name = match &image {
        Some(image) => {
            image.check_for(board.list()?.build_id, &format!("the board on {port}"))?;
            board.install(image, options.store, !options.no_start, &arguments)?;
            &image.app.name
        }
        None => {
            let name = options.start.as_ref().expect("there is an image otherwise");
            board.start(name, &arguments)?;
            name
        }
    };
    if options.follow {
        let typist = Watch::new(port, Receiver::new(), Log::new(None));
        typist.forward_stdin();
        typist.dump_on_sigquit()?;
        return follow(&mut board, name);
    }
    let done = match (options.store, options.no_start) {
        (false, false) => "Started",
        (false, true) => "Installed",
        (true, false) => "Stored and started",
        (true, true) => "Stored",
    };
    output::say(format_args!("{done} {name}"));
    Ok(ExitCode::SUCCESS)
}

fn image(options: &Push, arguments: &[String]) -> Result<Image> {
    let path = Path::new(&options.program.name);
    if let Some(firmware) = options.app_for.as_ref().filter(|_| !Image::is_named(path)) {
        return build::build(firmware, &options.program, &options.naming, arguments);
    }
    ensure!(
        options.naming.app_name.is_none(),
        "--app-name is for a program that is built now\n  help: give it together with --app-for"
    );
    ensure!(
        Image::is_named(path) || path.extension().is_some_and(|it| it == "app"),
        "`ibrik push` needs an app image, or a program and the firmware to build it for\n  \
         help: name a file from `ibrik build --app-for`, or put --app-for FIRMWARE before the program"
    );
    Image::read(path)
}

fn manage(options: &Push) -> Result<()> {
    let mut board = Board::new(Port::open(&options.port)?, None);
    if let Some(name) = &options.stop {
        board.stop(name).inspect(|()| output::say(format_args!("Stopped {name}")))
    } else if let Some(name) = &options.remove {
        board.remove(name).inspect(|()| output::say(format_args!("Removed {name}")))
    } else {
        let listing = board.list()?;
        let listing = json!({"build_id": report::build_id(listing.build_id), "apps": listing.apps});
        report::print(&listing, options.json)
    }
}

/// It asks again and again, since word of the end could be lost on the line.
fn follow(board: &mut Board, name: &str) -> Result<ExitCode> {
    loop {
        let apps = match board.listen(FOLLOWING_PAUSE).and_then(|()| board.list()) {
            Ok(listing) => listing.apps,
            Err(error) => match error.downcast_ref() {
                Some(Ended(status)) => {
                    bail!("the firmware has ended with status {status}, and {name} with it")
                }
                None => return Err(error),
            },
        };
        let app = apps.into_iter().find(|app| app.name == name);
        if let Some(status) = app.with_context(|| format!("{name} has been removed"))?.exit_status {
            return Ok((status as u8).into());
        }
    }
}
