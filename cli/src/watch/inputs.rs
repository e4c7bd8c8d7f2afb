//! The files that a program is made from, and noticing that they have changed.
//!
//! It polls. A build tool replaces whole folders, which a subscription to the old ones would miss.

use crate::options;
use crate::program::Classes;
use crate::project::{Project, stamp};
use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

const PAUSE: Duration = Duration::from_millis(150);

/// However large the folders are, looking takes no more than one part of the time in this many.
const IDLE_PARTS: u32 = 10;

const EXTENSIONS: [&str; 5] = ["class", "jar", "java", "toml", "xml"];

type State = Vec<(PathBuf, u64, Option<SystemTime>)>;

#[derive(Default)]
pub struct Inputs {
    /// Files and folders, which need not exist.
    roots: BTreeSet<PathBuf>,
    /// As of the last change that was reported. So the first look finds one, and no edit is missed
    /// that was made while the program was being built.
    known: State,
}

impl Inputs {
    /// What ibrik compiles itself is watched in its sources.
    pub fn include(&mut self, options: &options::Program, classes: &Classes) {
        let project = Project::find().filter(|_| options.class_path.is_none() && !options.jar);
        let entries = classes.class_path.to_string();
        let entries =
            env::split_paths(&entries).chain(classes.class_path.missing().iter().cloned());
        self.roots.extend(entries.filter(|entry| {
            !classes.is_temporary(entry) && !project.as_ref().is_some_and(|it| it.is_output(entry))
        }));
        self.roots.extend(project.iter().flat_map(Project::sources));
        self.roots.extend(Some(PathBuf::from(&options.name)).filter(|it| it.is_file()));
    }

    /// Waits until files have changed, and have stopped changing. False once `end` has no sender.
    pub fn await_change(&mut self, end: &Receiver<()>) -> bool {
        let (mut last, mut pause) = (None, PAUSE);
        while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let (start, state) = (Instant::now(), self.look());
            if state != self.known && last.as_ref() == Some(&state) {
                self.known = state;
                return true;
            }
            (last, pause) = (Some(state), PAUSE.max(start.elapsed() * IDLE_PARTS));
        }
        false
    }

    fn look(&self) -> State {
        let is_input = |file: &PathBuf| {
            self.roots.contains(file)
                || file.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it == *known))
        };
        let describe = |file: PathBuf| {
            let facts = file.metadata().ok()?;
            Some((file, facts.len(), facts.modified().ok()))
        };
        let files = self.roots.iter().flat_map(|root| stamp::files(root));
        files.filter(is_input).filter_map(describe).collect()
    }
}
