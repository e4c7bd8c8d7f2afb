//! `ibrik debug`: builds for a debugger, starts QEMU halted, and hands it to gdb.

use crate::cleanup::{Child, Scratch};
use crate::connection::{Connection, Ending, Sink, Target, Terminal};
use crate::gdb_stub::{self, Endpoint};
use crate::options::{self, Emulation, Launch};
use crate::output;
use crate::program::{self, Program};
use anyhow::{Context, Result, anyhow, ensure};
use ibrik_builder::firmware::Firmware;
use std::convert::Infallible;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::mpsc::{self, TryRecvError};
use std::time::Duration;
use std::{env, mem, ptr, thread};

/// Debian's plain `gdb` knows only the host's instruction set. Elsewhere it knows all.
const DEBUGGERS: [&str; 2] = ["gdb-multiarch", "gdb"];

/// Where projects keep their sources. gdb itself looks in the current folder.
const SOURCE_FOLDERS: [&str; 4] = ["src", "test", "src/main/java", "src/test/java"];

/// How long the last of the program's output may take to arrive.
const DRAIN_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub struct Debug {
    /// Have gdb run a command once it is connected, such as 'break Main.java:12'
    #[arg(long, short = 'x', value_name = "COMMAND")]
    execute: Vec<OsString>,
    /// Add one argument to gdb's command line, such as -batch or -tui
    #[arg(long = "gdb-arg", value_name = "ARG", allow_hyphen_values = true)]
    gdb_arguments: Vec<OsString>,
    /// The debugger [default: gdb-multiarch, or gdb]
    #[arg(long, value_name = "PROGRAM")]
    gdb: Option<PathBuf>,
    /// Further folders of sources, joined by `:`
    #[arg(long, value_name = "PATH")]
    source_path: Option<OsString>,
    /// Start no gdb, and wait for one at a Unix socket or at a TCP port of 127.0.0.1
    #[arg(long, value_name = "SOCKET|PORT")]
    #[arg(conflicts_with_all = ["execute", "gdb_arguments", "gdb", "source_path"])]
    listen: Option<PathBuf>,
    /// Where to write the ELF file that gdb reads [default: a temporary file]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The program's standard input [default: ibrik's own]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Make System.nanoTime() count instructions, so that timings repeat
    #[arg(long)]
    count: bool,
    /// Add one argument to QEMU's command line
    #[arg(long = "qemu-arg", value_name = "ARG", allow_hyphen_values = true)]
    qemu_arguments: Vec<OsString>,
    #[command(flatten)]
    program: options::Program,
    #[command(flatten)]
    launch: Launch,
}

pub fn perform(options: &Debug) -> Result<ExitCode> {
    let mut program =
        Program::open(&options.program)?.for_launch(&options.launch.over(Default::default()));
    program.debuggable = true;
    let (private_socket, folder) = Endpoint::private()?;
    let elf = options.output.clone().unwrap_or_else(|| folder.path().join("firmware.elf"));
    let elf_file = program.output_file(&elf)?;
    let input = options.input.as_deref().map(open_input).transpose()?;
    let (endpoint, gdb) = match &options.listen {
        Some(place) => (public_endpoint(place)?, None),
        None => (Endpoint::Socket(private_socket.clone()), Some(find_gdb(options)?)),
    };
    let (count, qemu_arguments) = (options.count, options.qemu_arguments.clone());
    let emulation = endpoint.added_to(&Emulation { count, qemu_arguments, ..Emulation::default() });
    let (board, target) = (program.board, Target::choose(program.board, &emulation)?);

    let mut firmware = program.load_with_debug_info()?;
    let launch = options.launch.over(firmware.launch());
    program::set_launch(&mut firmware, board, &launch)?;
    elf_file.write(&firmware.to_elf())?;

    let session = Session::start(&target, &firmware, input)?;
    match gdb {
        Some(gdb) => {
            session.attach(gdb_command(&gdb, options, &elf, &private_socket), &private_socket)
        }
        None => session.wait_for_debugger(&endpoint, &elf, folder),
    }
}

/// A halted board, with its console joined to ibrik's streams.
struct Session {
    connection: Connection,
    /// Closes when the board has said its last.
    output: mpsc::Receiver<Infallible>,
}

impl Session {
    fn start(target: &Target, firmware: &Firmware, input: Option<File>) -> Result<Session> {
        let (_open, output) = mpsc::channel();
        let console = Console { terminal: Terminal::new(None), _open };
        // Ctrl-C reaches every process of the terminal, and would end QEMU, which inherits this.
        mask_interrupts(libc::SIG_BLOCK);
        let connection = target.start(firmware, console);
        mask_interrupts(libc::SIG_UNBLOCK);
        let mut connection = connection?;
        match input {
            Some(file) => connection.feed(file),
            None => connection.feed(SharedInput(io::stdin().as_fd().try_clone_to_owned()?.into())),
        }
        connection.line().dump_on_sigquit()?;
        Ok(Session { connection, output })
    }

    fn attach(self, mut gdb: Command, socket: &Path) -> Result<ExitCode> {
        let is_alive = || self.output.try_recv() == Err(TryRecvError::Empty);
        if gdb_stub::connect(socket, is_alive).is_none() {
            return self.wait();
        }
        let child = Child::spawn_on_terminal(&mut gdb)
            .with_context(|| format!("cannot run {}", gdb.get_program().display()))?;
        // SAFETY: no handler is installed. From here on, Ctrl-C is gdb's.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
        let status = child.wait()?;
        drop(self.connection);
        let _ = self.output.recv_timeout(DRAIN_TIME);
        Ok((status.code().or(status.signal().map(|it| 128 + it)).unwrap_or(1) as u8).into())
    }

    fn wait_for_debugger(self, endpoint: &Endpoint, elf: &Path, _: Scratch) -> Result<ExitCode> {
        let remote = match endpoint {
            Endpoint::Port(port) => format!("127.0.0.1:{port}"),
            Endpoint::Socket(path) => path::absolute(path)?.display().to_string(),
        };
        output::say(format_args!(
            "ibrik: the board is halted, and waits for gdb. Give it these commands:\n  \
             add-auto-load-safe-path {elf}\n  file \"{elf}\"\n  target remote {remote}",
            elf = path::absolute(elf)?.display(),
        ));
        let status = self.wait();
        if let Endpoint::Socket(path) = endpoint {
            let _ = fs::remove_file(path);
        }
        status
    }

    fn wait(self) -> Result<ExitCode> {
        Ok(match self.connection.wait(None)? {
            Ending::Exited { status, .. } => (status as u8).into(),
            _ => ExitCode::FAILURE,
        })
    }
}

/// Standard input, which gdb reads too. At its prompt gdb takes a terminal out of line mode, so
/// what is typed in line mode is the program's.
struct SharedInput(File);

impl Read for SharedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let fd = self.0.as_raw_fd();
        loop {
            // SAFETY: the record is plain data, and the call writes only to it.
            let is_at_prompt = unsafe {
                let mut modes: libc::termios = mem::zeroed();
                libc::tcgetattr(fd, &mut modes) == 0 && modes.c_lflag & libc::ICANON == 0
            };
            if !is_at_prompt && has_input(fd) {
                return self.0.read(buffer);
            }
            thread::sleep(Duration::from_millis(20));
        }
    }
}

fn has_input(fd: RawFd) -> bool {
    // SAFETY: the call writes only to the one record that it is given.
    unsafe { libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, 0) > 0 }
}

struct Console {
    terminal: Terminal,
    _open: mpsc::Sender<Infallible>,
}

impl Sink for Console {
    fn stdout(&mut self, bytes: &[u8]) -> Result<()> {
        self.terminal.stdout(bytes)
    }

    fn stderr(&mut self, bytes: &[u8]) -> Result<()> {
        self.terminal.stderr(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.terminal.flush()
    }
}

fn mask_interrupts(how: libc::c_int) {
    // SAFETY: the set is initialized before it is read, and only this thread's mask changes.
    unsafe {
        let mut signals = mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGINT);
        libc::pthread_sigmask(how, &signals, ptr::null_mut());
    }
}

fn open_input(path: &Path) -> Result<File> {
    let failed = |cause| anyhow!("cannot read {}: {cause}\n  help: check --input", path.display());
    File::open(path).map_err(failed)
}

fn public_endpoint(place: &Path) -> Result<Endpoint> {
    let name = place.display().to_string();
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        let port = name.parse().ok().filter(|&port| port != 0);
        let help = "give a port from 1 to 65535, or the path of a socket";
        return port
            .map(Endpoint::Port)
            .ok_or_else(|| anyhow!("{name} is no port\n  help: {help}"));
    }
    // QEMU removes whatever is in the way.
    ensure!(
        place.symlink_metadata().ok().is_none_or(|it| it.file_type().is_socket()),
        "{name} exists, and is not a socket\n  help: give --listen a path that is free"
    );
    Ok(Endpoint::Socket(place.into()))
}

fn find_gdb(options: &Debug) -> Result<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let find = |name: &Path| match name.components().count() {
        1 => env::split_paths(&folders).map(|folder| folder.join(name)).find(|it| it.is_file()),
        _ => name.is_file().then(|| name.into()),
    };
    let found = match &options.gdb {
        Some(chosen) => find(chosen),
        None => DEBUGGERS.iter().find_map(|name| find(name.as_ref())),
    };
    let wanted = options.gdb.as_deref().unwrap_or(DEBUGGERS[0].as_ref()).display();
    found.ok_or_else(|| {
        anyhow!(
            "cannot find the debugger {wanted}\n  \
             help: install it (`apt install gdb-multiarch`, or `brew install gdb`), or name it with --gdb"
        )
    })
}

fn gdb_command(gdb: &Path, options: &Debug, elf: &Path, socket: &Path) -> Command {
    let with_path =
        |command: &str, path: &Path| [command.as_ref(), path.as_os_str()].join(OsStr::new(" "));
    let mut command = Command::new(gdb);
    // There is no operating system, though gdb would assume its own.
    command.args(["-quiet", "-iex", "set osabi none", "-iex"]);
    command.arg(with_path("add-auto-load-safe-path", elf)).arg("-se").arg(elf);
    for folder in source_folders(options).iter().filter(|folder| folder.is_dir()) {
        command.arg("-directory").arg(folder);
    }
    command.arg("-ex").arg(with_path("target remote", socket));
    options.execute.iter().for_each(|line| _ = command.arg("-ex").arg(line));
    command.args(&options.gdb_arguments);
    command
}

/// The last is searched first.
fn source_folders(options: &Debug) -> Vec<PathBuf> {
    let options::Program { class_path, name, .. } = &options.program;
    let mut folders: Vec<PathBuf> = SOURCE_FOLDERS.map(PathBuf::from).into();
    folders.extend(class_path.iter().flat_map(env::split_paths));
    folders.extend(Path::new(name).parent().map(PathBuf::from));
    folders.extend(options.source_path.iter().flat_map(env::split_paths));
    folders
}
