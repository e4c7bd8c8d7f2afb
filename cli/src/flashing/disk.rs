//! Writes an image over a whole card, or to a file, once it is sure that nothing of value is lost.
//!
//! The mount table gives the clear message. Linux's exclusive open is the last word: it also knows of
//! swap, volume managers and other namespaces, and of what has been mounted since the question.

use crate::cleanup;
use crate::output::{self, OutputFile};
use anyhow::{Context, Result, anyhow, bail, ensure};
use ibrik_builder::firmware::Size;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Disk {
    /// With no symbolic link in it, if it exists.
    path: PathBuf,
    pub is_device: bool,
}

impl Disk {
    /// Fails now if writing is bound to be refused later.
    pub fn check(given: &Path) -> Result<Disk> {
        let path = given.canonicalize().unwrap_or_else(|_| given.into());
        let (name, kind) = (given.display(), fs::metadata(&path).ok().map(|it| it.file_type()));
        let is_device = kind.is_some_and(|kind| kind.is_block_device());
        let help = "help: name a whole card, such as /dev/sdX or /dev/diskN, or an image file";
        match kind {
            Some(kind) => {
                ensure!(is_device || kind.is_file(), "{name} is no disk or file\n  {help}")
            }
            None => ensure!(!path.starts_with("/dev"), "there is no disk {name}\n  {help}"),
        }
        let facts = Path::new("/sys/class/block").join(path.file_name().unwrap_or_default());
        ensure!(
            !(is_device && facts.join("partition").exists()),
            "{name} is a partition\n  {help}"
        );
        if !is_device {
            OutputFile::check(&path)?;
        }
        let disk = Disk { path, is_device };
        disk.refuse_if_mounted()?;
        Ok(disk)
    }

    pub fn write(&self, image: &[u8], is_agreed: bool) -> Result<()> {
        if self.is_device {
            return self.write_device(image, is_agreed);
        }
        if let Ok(old) = fs::metadata(&self.path) {
            self.ask(old.len(), is_agreed)?;
        }
        OutputFile::check(&self.path)?.write(image)
    }

    fn write_device(&self, image: &[u8], is_agreed: bool) -> Result<()> {
        let failed = |cause: io::Error| {
            let help = match cause.kind() {
                ErrorKind::PermissionDenied => "write an image file, and copy that with `sudo dd`",
                ErrorKind::ResourceBusy => {
                    "it is in use; make sure that it is the card, and unmount it"
                }
                _ => "check that the card is in the reader, and that its lock is off",
            };
            anyhow!("cannot write {}: {cause}\n  help: {help}", self.path.display())
        };
        let open = File::options().write(true).custom_flags(libc::O_EXCL).open(&self.path);
        let mut device = open.map_err(failed)?;
        // macOS gives zero, and fails the write instead.
        let (size, needed) = (device.seek(SeekFrom::End(0)).map_err(failed)?, image.len() as u64);
        ensure!(
            size == 0 || size >= needed,
            "{} holds {}, and the image is {}\n  help: use a larger card",
            self.path.display(),
            Size(size),
            Size(needed)
        );
        self.ask(size, is_agreed)?;
        let write = || {
            device.rewind().and_then(|()| device.write_all(image)).and_then(|()| device.sync_all())
        };
        cleanup::uninterrupted(write).map_err(failed)
    }

    fn ask(&self, bytes: u64, is_agreed: bool) -> Result<()> {
        let name = self.path.display();
        if !is_agreed {
            output::say(format_args!(
                "All that is on {name} ({}) will be lost. Go on? [y/N]",
                Size(bytes)
            ));
            let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
            ensure!(
                matches!(&*answer.trim().to_lowercase(), "y" | "yes"),
                "{name} was left as it is\n  help: answer `y`, or give --yes"
            );
        }
        self.refuse_if_mounted()
    }

    fn refuse_if_mounted(&self) -> Result<()> {
        let name = self.path.display();
        let table = Command::new("mount").env("LC_ALL", "C").output();
        let table = match table.ok().filter(|it| it.status.success()) {
            None if !self.is_device => return Ok(()),
            table => table.with_context(|| {
                format!("cannot tell whether {name} is mounted\n  help: put `mount` on PATH")
            })?,
        };
        if let Some((source, place)) =
            find_mount(&self.path, &String::from_utf8_lossy(&table.stdout))
        {
            bail!(
                "{name} is in use: {source} is mounted on {place}\n  \
                 help: make sure that it is the right disk, and unmount it first"
            );
        }
        Ok(())
    }
}

/// Looks for `disk` or a partition of it in what `mount` prints, on Linux or on macOS.
fn find_mount<'a>(disk: &Path, table: &'a str) -> Option<(&'a str, &'a str)> {
    let disk = disk.to_string_lossy();
    let is_part = |source: &str| {
        let source = fs::canonicalize(source).unwrap_or_else(|_| source.into());
        source.to_string_lossy().strip_prefix(&*disk).is_some_and(|rest| {
            // After a digit, `p` or `s` comes before the number of a partition.
            let is_numbered = disk.ends_with(|last: char| last.is_ascii_digit());
            let number = if is_numbered { rest.strip_prefix(['p', 's']) } else { Some(rest) };
            rest.is_empty() || number.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
        })
    };
    let mut mounts = table.lines().filter_map(|line| line.split_once(" on "));
    let (source, rest) = mounts.find(|(source, _)| source.starts_with('/') && is_part(source))?;
    let place = rest.rsplit_once(" type ").or(rest.rsplit_once(" (")).map_or(rest, |it| it.0);
    Some((source, place))
}

#[cfg(test)]
mod tests {
    use super::find_mount;

    #[test]
    fn a_disk_is_mounted_if_any_partition_of_it_is() {
        let table = "proc on /proc type proc (rw)\n\
            /mock/sdaa1 on /big type ext4 (rw)\n\
            /mock/sdb2 on /media/my card type vfat (rw)\n\
            /mock/sdc on /whole type vfat (rw)\n\
            /mock/mmcblk10p1 on /ten type vfat (rw)\n\
            /mock/disk3s1s1 on / (apfs, sealed, local)\n";
        let place = |disk: &str| find_mount(format!("/mock/{disk}").as_ref(), table).map(|it| it.1);
        let mounted = ["sdb", "sdc", "mmcblk10", "disk3"].map(place);
        assert_eq!(mounted, ["/media/my card", "/whole", "/ten", "/"].map(Some));
        assert_eq!(["sda", "sdd", "mmcblk1", "disk31"].map(place), [None; 4]);
    }
}
