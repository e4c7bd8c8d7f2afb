//! Serial ports: finding the board's, having it alone, and telling when it has gone.

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use serialport::SerialPortType;
use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, fs};

const DEFAULT_BAUD: u32 = 115_200;
const DEFAULT_WAIT: Duration = Duration::from_secs(30);

/// Asks for the port to be found.
const AUTO: &str = "auto";

/// A line that takes nothing for this long is not listening, and what was meant for it is dropped.
const WRITE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default, PartialEq, Args)]
pub struct PortOptions {
    /// The board's serial port, or `auto` for the only USB adapter
    #[arg(long, value_name = "PATH")]
    pub port: Option<String>,
    /// The speed of the port [default: 115200, as on every board]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(50..))]
    baud: Option<u32>,
    /// How long to wait for the board on the port [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = crate::options::seconds, hide_short_help = true)]
    wait: Option<Duration>,
}

/// A port that this process has locked. Clones share it.
#[derive(Clone)]
pub struct Port {
    name: String,
    file: Arc<File>,
    baud: u32,
    /// How long the user is willing to wait for the board.
    pub wait: Duration,
    /// What has been read and not yet taken.
    arrived: VecDeque<u8>,
    opened: Instant,
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Port {
    pub fn open(options: &PortOptions) -> Result<Port> {
        let name = match options.port.as_deref() {
            None | Some(AUTO) => only_adapter(adapters())?,
            Some(name) => name.into(),
        };
        let baud = options.baud.unwrap_or(DEFAULT_BAUD);
        let file = Arc::new(open_alone(&name, baud)?);
        let wait = options.wait.unwrap_or(DEFAULT_WAIT);
        Ok(Port { name, file, baud, wait, arrived: VecDeque::new(), opened: Instant::now() })
    }

    /// Forgets what the board has said so far.
    pub fn discard_input(&mut self) {
        self.arrived.clear();
        // SAFETY: the descriptor is open, and the call touches no memory.
        unsafe { libc::tcflush(self.file.as_raw_fd(), libc::TCIFLUSH) };
    }

    /// Gives zero if nothing comes within `patience`.
    pub fn read(&mut self, buffer: &mut [u8], patience: Duration) -> Result<usize> {
        self.fill(patience)?;
        Ok(self.arrived.read(buffer)?)
    }

    pub fn send(&self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            match (&*self.file).write(bytes) {
                Ok(count) => bytes = &bytes[count..],
                Err(cause) if !is_passing(&cause) => return Err(self.vanished()),
                Err(_) if !self.poll(libc::POLLOUT, WRITE_TIME) => break,
                Err(_) => {}
            }
        }
        Ok(())
    }

    pub fn vanished(&self) -> anyhow::Error {
        anyhow!(
            "the port {self} has gone\n  help: check the cable and the board's power, and try again"
        )
    }

    fn fill(&mut self, patience: Duration) -> Result<()> {
        if self.arrived.is_empty() && self.poll(libc::POLLIN, patience) {
            let mut buffer = [0; 4096];
            match (&*self.file).read(&mut buffer) {
                Ok(count @ 1..) => self.arrived.extend(&buffer[..count]),
                Err(cause) if is_passing(&cause) => {}
                _ => return Err(self.vanished()),
            }
        }
        Ok(())
    }

    /// Whether it is worth trying: the port is ready, or has failed.
    fn poll(&self, events: libc::c_short, patience: Duration) -> bool {
        let mut request = libc::pollfd { fd: self.file.as_raw_fd(), events, revents: 0 };
        let milliseconds = patience.as_millis().try_into().unwrap_or(libc::c_int::MAX);
        // SAFETY: there is one request, and it outlives the call.
        unsafe { libc::poll(&mut request, 1, milliseconds) != 0 }
    }
}

impl Write for Port {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl ibrik_loader::upload::Port for Port {
    type Error = anyhow::Error;

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        Port::send(self, bytes)
    }

    fn receive(&mut self, milliseconds: u64) -> Result<Option<u8>> {
        self.fill(Duration::from_millis(milliseconds)).map(|()| self.arrived.pop_front())
    }

    fn milliseconds(&mut self) -> u64 {
        self.opened.elapsed().as_millis() as u64
    }

    fn baud(&self) -> u32 {
        self.baud
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

/// It takes the lock that terminal programs honour. `TIOCEXCL` would outlast a killed ibrik on a
/// pseudo-terminal, and shut every later one out.
fn open_alone(name: &str, baud: u32) -> Result<File> {
    let help = "help: `ibrik ports` lists the adapters, and `ibrik emulate` makes a virtual board";
    let kind = fs::metadata(name).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => anyhow!("there is no port {name}\n  {help}"),
        kind => anyhow!("cannot open the port {name}: {kind}\n  {help}"),
    });
    ensure!(kind?.file_type().is_char_device(), "{name} is not a serial port\n  {help}");
    let busy = || {
        anyhow!(
            "the port {name} is busy\n  help: close the program that has it, such as `ibrik monitor`"
        )
    };
    let open = |baud| serialport::new(name, baud).exclusive(false).open_native();
    // On macOS a pseudo-terminal refuses every speed.
    let is_pseudo = cfg!(target_os = "macos") && name.starts_with("/dev/ttys");
    let port = open(if is_pseudo { 0 } else { baud }).map_err(|cause| match cause.kind() {
        serialport::ErrorKind::NoDevice if Path::new(name).exists() => busy(),
        serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => anyhow!(
            "you may not use the port {name}\n  \
             help: join the group that `ls -l {name}` shows, often dialout, and log in again"
        ),
        _ => anyhow!("cannot use {name} as a serial port at {baud} baud: {cause}\n  {help}"),
    })?;
    // SAFETY: the port gives its descriptor up.
    let file = unsafe { File::from_raw_fd(port.into_raw_fd()) };
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(busy());
    }
    // SAFETY: the descriptor is open, and the call touches no memory.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
    Ok(file)
}

/// A USB serial adapter. Other ports are never guessed at: a PC lists many that lead nowhere.
#[derive(Debug, serde::Serialize)]
pub struct Adapter {
    pub path: String,
    pub description: String,
}

pub fn adapters() -> Vec<Adapter> {
    let ports = serialport::available_ports().unwrap_or_default().into_iter();
    let mut adapters = Vec::from_iter(ports.filter_map(|port| match port.port_type {
        // macOS lists each twice, and this name waits for a modem's carrier.
        _ if port.port_name.starts_with("/dev/tty.") => None,
        SerialPortType::UsbPort(usb) => {
            let id = format!("{:04x}:{:04x}", usb.vid, usb.pid);
            let words = [Some(id), usb.manufacturer, usb.product, usb.serial_number];
            let description = Vec::from_iter(words.into_iter().flatten()).join(" ");
            Some(Adapter { path: port.port_name, description })
        }
        _ => None,
    }));
    adapters.sort_by(|a, b| a.path.cmp(&b.path));
    adapters
}

fn only_adapter(adapters: Vec<Adapter>) -> Result<String> {
    match &adapters[..] {
        [only] => Ok(only.path.clone()),
        [] => bail!(
            "no USB serial adapter is plugged in\n  \
             help: name another port with --port, such as the one that `ibrik emulate` prints"
        ),
        several => {
            let lines = several.iter().map(|it| format!("\n  {}  {}", it.path, it.description));
            let list = String::from_iter(lines);
            bail!("there are several serial adapters:{list}\n  help: choose one with --port")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Adapter, only_adapter};

    #[test]
    fn a_port_is_chosen_only_if_there_is_no_other() {
        let choose = |paths: &[&str]| {
            let adapter = |&path: &&str| Adapter { path: path.into(), description: "FTDI".into() };
            only_adapter(paths.iter().map(adapter).collect()).map_err(|error| error.to_string())
        };
        assert_eq!(choose(&["first"]).unwrap(), "first");
        assert!(choose(&[]).unwrap_err().starts_with("no USB serial adapter"));
        assert!(choose(&["first", "second"]).unwrap_err().contains("first  FTDI\n  second  FTDI"));
    }
}
