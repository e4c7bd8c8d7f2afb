//! Leaves nothing behind: no child process and no temporary file, however ibrik ends.
//!
//! Each is owned by a guard, and listed here so that a signal, which runs no destructors, finds it
//! too. The list's lock is held while one is made or removed, so none is ever missed.

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

struct Leftovers {
    children: Vec<process::Child>,
    folders: Vec<PathBuf>,
}

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static LEFTOVERS: Mutex<Leftovers> =
        Mutex::new(Leftovers { children: Vec::new(), folders: Vec::new() });
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes Ctrl-C and SIGTERM clean up and exit with `java`'s statuses, 130 and 143.
pub fn watch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        let mut leftovers = leftovers();
        leftovers.children.iter_mut().for_each(kill);
        leftovers.folders.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
        process::exit(128 + signal);
    });
    Ok(())
}

/// Ctrl-C reaches children too. Their death is then no error to report.
pub fn wait_if_interrupted() {
    while INTERRUPTED.load(Ordering::SeqCst) {
        thread::park();
    }
}

/// Runs `action` to its end even if a signal comes.
pub fn uninterrupted<T>(action: impl FnOnce() -> T) -> T {
    let _lock = leftovers();
    action()
}

/// A temporary folder.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let mut leftovers = leftovers();
        let folder = tempfile::tempdir_in(env::temp_dir()).map(tempfile::TempDir::keep);
        let folder = folder.map_err(|cause| {
            let (place, cause) = (env::temp_dir(), cause.kind());
            anyhow::anyhow!(
                "cannot make a folder in {}: {cause}\n  help: set TMPDIR to a folder that you can write",
                place.display()
            )
        })?;
        leftovers.folders.push(folder.clone());
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.0.join(name);
        let written = uninterrupted(|| fs::write(&path, bytes));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        leftovers.folders.retain(|folder| *folder != self.0);
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// A process that is killed when this is dropped.
pub struct Child {
    id: u32,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Child {
    /// Call it on the main thread: Linux ties the child's life to the thread that starts it.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Pipes)> {
        #[cfg(target_os = "linux")]
        die_with_parent(command);
        ignore_sigquit(command);
        let mut leftovers = leftovers();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(stdin), Some(stdout), Some(stderr)) = pipes else {
            unreachable!("all are piped")
        };
        let id = child.id();
        leftovers.children.push(child);
        Ok((Child { id }, Pipes { stdin, stdout, stderr }))
    }

    /// Starts a process that shares ibrik's standard streams. Call it on the main thread.
    pub fn spawn_on_terminal(command: &mut Command) -> io::Result<Child> {
        #[cfg(target_os = "linux")]
        die_with_parent(command);
        ignore_sigquit(command);
        let (mut leftovers, child) = (leftovers(), command.spawn()?);
        let id = child.id();
        leftovers.children.push(child);
        Ok(Child { id })
    }

    /// Does what Ctrl-\ would.
    pub fn quit(&self) {
        // SAFETY: no memory is involved, and the id is the child's until it has been waited for.
        unsafe { libc::kill(self.id as libc::pid_t, libc::SIGQUIT) };
    }

    /// Waits for the process to end. It polls, to leave the list unlocked.
    pub fn wait(self) -> io::Result<ExitStatus> {
        let started = Instant::now();
        loop {
            let own = |child: &&mut process::Child| child.id() == self.id;
            let status = leftovers()
                .children
                .iter_mut()
                .find(own)
                .expect("listed until dropped")
                .try_wait()?;
            match status {
                Some(status) => return Ok(status),
                None => thread::sleep((started.elapsed() / 4).min(Duration::from_millis(50))),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let mut leftovers = leftovers();
        leftovers.children.extract_if(.., |it| it.id() == self.id).for_each(|mut it| kill(&mut it));
    }
}

/// Uses SIGKILL, since QEMU ignores all else when its guest hangs under `-icount`.
fn kill(child: &mut process::Child) {
    let _ = child.kill().and_then(|()| child.wait());
}

/// Ctrl-\ reaches children too, and is meant for ibrik alone.
fn ignore_sigquit(command: &mut Command) {
    let request = || {
        // SAFETY: no handler is installed.
        unsafe { libc::signal(libc::SIGQUIT, libc::SIG_IGN) };
        Ok(())
    };
    // SAFETY: `request` makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(request) };
}

/// Covers the ends that ibrik cannot see coming, such as SIGKILL.
#[cfg(target_os = "linux")]
fn die_with_parent(command: &mut Command) {
    use std::os::unix::process::parent_id;
    let parent = process::id();
    let request = move || {
        // SAFETY: this request takes a signal number and touches no memory.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong) };
        if parent_id() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
    };
    // SAFETY: `request` makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(request) };
}
