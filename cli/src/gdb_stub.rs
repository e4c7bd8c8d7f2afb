//! QEMU's gdb stub: starting it with the board halted, and the part of its protocol that sampling
//! needs (the GDB manual, appendix E).

use crate::cleanup::Scratch;
use crate::options::Emulation;
use anyhow::Result;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

const INTERRUPT: u8 = 3;

/// Where the stub listens.
pub enum Endpoint {
    Socket(PathBuf),
    /// On the loopback interface only: whoever connects can do anything to the board.
    Port(u16),
}

impl Endpoint {
    /// A socket that only this user can reach, for as long as the folder lives.
    pub fn private() -> Result<(PathBuf, Scratch)> {
        let folder = Scratch::new()?;
        Ok((folder.path().join("gdb"), folder))
    }

    /// `emulation`, with the stub added and the cores halted at reset.
    pub fn added_to(&self, emulation: &Emulation) -> Emulation {
        let mut device = b"socket,id=gdb,server=on,wait=off,".to_vec();
        match self {
            Endpoint::Port(port) => {
                device.extend(format!("host=127.0.0.1,port={port},nodelay=on").bytes())
            }
            Endpoint::Socket(path) => {
                let parts: Vec<_> = path.as_os_str().as_bytes().split(|&it| it == b',').collect();
                device.extend(b"path=".iter().chain(&parts.join(&b",,"[..])));
            }
        }
        let mut emulation = emulation.clone();
        let arguments = &mut emulation.qemu_arguments;
        arguments.extend(["-chardev".into(), OsString::from_vec(device)]);
        arguments.extend(["-gdb", "chardev:gdb", "-S"].map(OsString::from));
        emulation
    }
}

/// Waits for QEMU to listen at `socket`, for as long as it `is_alive`.
pub fn connect(socket: &Path, is_alive: impl Fn() -> bool) -> Option<UnixStream> {
    while is_alive() {
        match UnixStream::connect(socket) {
            Ok(stream) => return Some(stream),
            Err(_) => thread::sleep(Duration::from_millis(2)),
        }
    }
    None
}

/// Every error means that QEMU has ended.
pub struct Client(BufReader<UnixStream>);

impl Client {
    pub fn new(stream: UnixStream) -> Client {
        Client(BufReader::new(stream))
    }

    pub fn resume(&mut self) -> io::Result<()> {
        self.send("c")?;
        // Until it acknowledges, QEMU may not have left its loop over the bytes that it was sent.
        self.0.skip_until(b'+').map(drop)
    }

    pub fn halt(&mut self) -> io::Result<()> {
        self.0.get_mut().write_all(&[INTERRUPT])?;
        match self.receive()?.first() {
            Some(b'S' | b'T') => Ok(()),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }

    /// Also makes it the core through which memory is read.
    pub fn registers(&mut self, core: u32) -> io::Result<Vec<u8>> {
        self.ask(&format!("Hg{:x}", core + 1))?;
        self.ask("g").map(|reply| from_hex(&reply))
    }

    /// Empty if it is not mapped.
    pub fn memory(&mut self, address: u64, bytes: u32) -> io::Result<Vec<u8>> {
        let reply = self.ask(&format!("m{address:x},{bytes:x}"))?;
        Ok(if reply.len() == 2 * bytes as usize { from_hex(&reply) } else { Vec::new() })
    }

    fn ask(&mut self, request: &str) -> io::Result<Vec<u8>> {
        self.send(request)?;
        self.receive()
    }

    /// Acknowledges the last reply as well, which saves QEMU a wake-up.
    fn send(&mut self, request: &str) -> io::Result<()> {
        let checksum = request.bytes().fold(0, u8::wrapping_add);
        self.0.get_mut().write_all(format!("+${request}#{checksum:02x}").as_bytes())
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut reply = Vec::new();
        self.0.skip_until(b'$')?;
        self.0.read_until(b'#', &mut reply)?;
        io::Read::read_exact(&mut self.0, &mut [0; 2])?;
        reply.pop();
        Ok(reply)
    }
}

fn from_hex(text: &[u8]) -> Vec<u8> {
    let digit = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    text.as_chunks().0.iter().map(|&[high, low]| digit(high) << 4 | digit(low)).collect()
}
