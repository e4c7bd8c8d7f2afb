//! A board's devices on the host: their table for the image, where the console goes, and what the far
//! end of each UART is under QEMU.

use crate::output;
use anyhow::{Context, Result, anyhow, bail, ensure};
use ibrik_boards::Description;
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_devices::{Device, Emulated, Kind};
use ibrik_image::launch::CONSOLE_OFF;
use serde_json::{Value, json};
use std::ffi::CStr;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{fs, io, mem, ptr};

/// What `--uart` gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    uart: String,
    end: End,
}

#[derive(Clone, Debug, PartialEq)]
enum End {
    NewTerminal,
    Socket(String),
    Terminal(String),
}

impl Attachment {
    pub fn parse(text: &str) -> Result<Attachment, &'static str> {
        const FORMS: &str = "give NAME=pty, NAME=unix:SOCKET or NAME=/dev/TERMINAL";
        let (uart, end) = text.split_once('=').ok_or(FORMS)?;
        let end = match (end, end.strip_prefix("unix:")) {
            ("pty", _) => End::NewTerminal,
            ("", _) | (_, Some("")) => return Err(FORMS),
            (_, Some(socket)) => End::Socket(socket.into()),
            (terminal, None) => End::Terminal(terminal.into()),
        };
        Ok(Attachment { uart: uart.into(), end })
    }
}

/// What `--console` means on this board, as the launch record has it.
pub fn console(board: &Description, name: Option<&str>) -> Result<u32> {
    match name {
        None => Ok(0),
        Some("off") => Ok(CONSOLE_OFF),
        Some(name) => {
            let (index, uart) = find_uart(board, name)?;
            ensure!(
                uart.interrupt.is_some(),
                "the console cannot be on `{name}`, which has no interrupt\n  \
                 help: `ibrik boards {}` lists the UARTs",
                crate::boards::argument(board)
            );
            Ok(if uart.unit == 0 { 0 } else { index as u32 + 1 })
        }
    }
}

/// Gives a firmware its board file, and tells its drivers what they drive. One without drivers has no
/// `console` to choose. Later launch options leave all this as it is.
pub fn describe_to(
    firmware: &mut Firmware,
    board: &Description,
    console: Option<u32>,
) -> Result<()> {
    let mut devices = Vec::new();
    for device in board.devices.iter().filter(|_| console.is_some()) {
        let entry = device.entry().map_err(|why| anyhow!("the device `{}`: {why}", device.name))?;
        devices.extend(bytemuck::bytes_of(&entry));
    }
    let (console, board) = (console.unwrap_or(0), board.own.map_or("", |own| own.text).into());
    firmware.replace_launch(&LaunchOptions { devices, console, board, ..firmware.launch() });
    Ok(())
}

fn find_uart(board: &Description, name: &str) -> Result<(usize, &'static Device<'static>)> {
    let uarts = || board.devices.iter().enumerate().filter(|(_, it)| it.kind == Kind::Uart);
    uarts().find(|(_, uart)| uart.name == name).ok_or_else(|| {
        let names: Vec<&str> = uarts().map(|(_, uart)| uart.name).collect();
        anyhow!("{} has no UART named `{name}`\n  help: it has {}", board.name, names.join(", "))
    })
}

/// Puts the console on QEMU's standard streams, and other UARTs where `attachments` say.
pub fn wire(
    qemu: &mut Command,
    board: &Description,
    console: u32,
    attachments: &[Attachment],
) -> Result<()> {
    let console = match console {
        0 => Emulated::Serial(0),
        CONSOLE_OFF => bail!(
            "this firmware has no console, so ibrik would hear nothing of it\n  \
             help: `--console off` is for `ibrik build`; leave it out to run the program"
        ),
        place => board.devices.get(place as usize - 1).map_or(Emulated::No, |it| it.emulated),
    };
    let mut ends = vec![(console, String::from("stdio"))];
    // The last for a UART wins.
    for Attachment { uart, end } in attachments.iter().rev() {
        let place = find_uart(board, uart)?.1.emulated;
        ensure!(
            place != console,
            "--uart cannot attach `{uart}`: the console is on it\n  help: move that with --console"
        );
        if ends.iter().all(|(taken, _)| *taken != place) {
            ends.push((place, backend(qemu, uart, end)?));
        }
    }
    let mut serials = Vec::new();
    for (number, (place, backend)) in ends.into_iter().enumerate() {
        qemu.args(["-chardev", &format!("{backend},id=uart{number}")]);
        match place {
            Emulated::No => bail!("QEMU does not have that UART of {}", board.name),
            Emulated::Device(kind) => {
                _ = qemu.args(["-global", &format!("{kind}.chardev=uart{number}")])
            }
            Emulated::Serial(index) => {
                serials.resize(serials.len().max(usize::from(index) + 1), String::from("null"));
                serials[usize::from(index)] = format!("chardev:uart{number}");
            }
        }
    }
    qemu.args(serials.iter().flat_map(|serial| ["-serial", serial]));
    Ok(())
}

fn backend(qemu: &mut Command, uart: &str, end: &End) -> Result<String> {
    let quoted = |path: &str| path.replace(',', ",,");
    Ok(match end {
        End::Socket(path) => {
            // QEMU would delete whatever is there.
            ensure!(
                !fs::symlink_metadata(path).is_ok_and(|it| !it.file_type().is_socket()),
                "{path} exists, and is no socket\n  help: give --uart another path"
            );
            format!("socket,path={},server=on,wait=off", quoted(path))
        }
        End::Terminal(path) => {
            ensure!(
                fs::metadata(path).is_ok_and(|it| it.file_type().is_char_device()),
                "{path} is no serial port\n  help: --uart takes NAME=pty, NAME=unix:SOCKET or a port"
            );
            format!("serial,path={}", quoted(path))
        }
        End::NewTerminal => {
            let (ends, path) = open_terminal().context("cannot make a pseudo-terminal")?;
            output::say(format_args!("ibrik: the UART {uart} is {path}"));
            let near = ends[0].as_raw_fd();
            // QEMU keeps the far end open too, so that users of it can come and go.
            // SAFETY: `fcntl` may be called between `fork` and `exec`, and the closure owns the files.
            unsafe {
                qemu.pre_exec(move || {
                    ends.iter().for_each(|end| _ = libc::fcntl(end.as_raw_fd(), libc::F_SETFD, 0));
                    Ok(())
                })
            };
            qemu.args(["-add-fd", &format!("fd={near},set={near}")]);
            format!("pipe,path=/dev/fdset/{near}")
        }
    })
}

/// Both ends of a pseudo-terminal that passes every byte unchanged, and the path of the second.
fn open_terminal() -> io::Result<([OwnedFd; 2], String)> {
    let check = |result: i32| if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    let ([mut near, mut far], mut path) = ([0; 2], [0u8; 128]);
    // SAFETY: each pointer is to a local of the type and size that the call expects, zeros are a
    // `termios`, and `openpty` gives files that nothing else owns.
    unsafe {
        check(libc::openpty(
            &mut near,
            &mut far,
            ptr::null_mut(),
            ptr::null_mut(),
            ptr::null_mut(),
        ))?;
        let (ends, mut settings) =
            ([near, far].map(|end| OwnedFd::from_raw_fd(end)), mem::zeroed());
        check(libc::tcgetattr(far, &mut settings))?;
        libc::cfmakeraw(&mut settings);
        check(libc::tcsetattr(far, libc::TCSANOW, &settings))?;
        check(libc::ttyname_r(far, path.as_mut_ptr().cast(), path.len()))?;
        let path = CStr::from_bytes_until_nul(&path).map_err(io::Error::other)?;
        Ok((ends, path.to_string_lossy().into()))
    }
}

/// For `ibrik boards NAME`.
pub fn table(board: &Description) -> String {
    let row = |name: &str, kind: &str, pins: &str, summary: &str| {
        format!("{name:<13} {kind:<10} {pins:<12} {summary}\n")
    };
    let rows = board.devices.iter().map(|device| {
        let pins: Vec<String> = pins(device).iter().map(u8::to_string).collect();
        row(device.name, &kind(device), &pins.join(","), device.summary)
    });
    row("DEVICE", "KIND", "PINS", "DESCRIPTION") + &rows.collect::<String>()
}

pub fn to_json(board: &Description) -> Value {
    let describe = |device: &Device| {
        let (name, summary) = (device.name, device.summary);
        json!({ "name": name, "kind": kind(device), "pins": pins(device), "description": summary })
    };
    board.devices.iter().map(describe).collect()
}

fn kind(device: &Device) -> String {
    format!("{:?}", device.kind).to_lowercase()
}

fn pins(device: &Device) -> Vec<u8> {
    if device.kind == Kind::Pin { vec![device.unit] } else { device.pins.into() }
}
