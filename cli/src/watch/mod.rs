//! `ibrik run --watch`: the program runs as an app without machine code, and is sent its changes.

mod inputs;

use crate::apps::Image;
use crate::apps::build::Recipe;
use crate::connection::{Courier, Requester};
use crate::program::{Classes, Program};
use crate::{cleanup, options, output};
use anyhow::{Result, ensure};
use ibrik_builder::OpenPackages;
use ibrik_builder::app_image::{self, App};
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_builder::jdk::Jdk;
use ibrik_builder::watch::{self, Batch, Running};
use ibrik_signature::{PrivateKey, Purpose};
use inputs::Inputs;
use std::sync::mpsc;
use std::thread;

/// Both are `ibrik.vm.app.Swaps`'s.
const REQUEST: u8 = b'W';
const PROPERTY: &str = "ibrik.watch=true";

/// How many methods a message names.
const MAX_SUBJECTS: usize = 6;

pub struct Watcher<'a> {
    options: &'a options::Program,
    key: Option<PrivateKey>,
    jdk: Jdk,
    /// Those that the firmware has to open.
    pub packages: OpenPackages,
    inputs: Inputs,
    /// As the run starts.
    first: (Classes, app_image::Classes),
    running: Running,
    build_id: [u8; 16],
}

impl<'a> Watcher<'a> {
    pub fn new(options: &'a options::Program, key: Option<PrivateKey>) -> Result<Watcher<'a>> {
        let jdk = Jdk::locate(options.jdk.as_deref())?;
        let first = read(options, &jdk)?;
        let (mut inputs, running) = (Inputs::default(), Running::new(&first.1));
        inputs.include(options, &first.0);
        let mut packages = options.open.packages().unwrap_or_default();
        watch::open_to(&first.1, &jdk, &mut packages)?;
        Ok(Watcher { options, key, jdk, packages, inputs, first, running, build_id: [0; 16] })
    }

    /// Also makes `launch` allow changes to it.
    pub fn first_image(
        &mut self,
        firmware: &Firmware,
        launch: &mut LaunchOptions,
    ) -> Result<Image> {
        launch.properties.push(PROPERTY.into());
        self.build_id = firmware.header().identity.build_id;
        let (options, jdk, (classes, files)) = (self.options, &self.jdk, &self.first);
        let recipe = Recipe { options, jdk, classes, name: None, arguments: &[], has_code: false };
        Image::new(recipe.pack(firmware, files.clone())?, "the program".into())
    }

    /// Watches until `wait` returns.
    pub fn during<T>(mut self, mut board: Requester, wait: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            let (_is_on, end) = mpsc::channel();
            scope.spawn(move || {
                while self.inputs.await_change(&end) {
                    if let Err(error) = self.catch_up(&mut board) {
                        cleanup::wait_if_interrupted();
                        output::say(format_args!("error: {error:#}"));
                    }
                }
            });
            wait()
        })
    }

    fn catch_up(&mut self, board: &mut Requester) -> Result<()> {
        let (classes, files) = read(self.options, &self.jdk)?;
        self.inputs.include(self.options, &classes);
        let batch = self.running.compare(&files)?;
        if batch.is_empty() {
            return Ok(());
        }
        let classes = batch.classes();
        let closed = watch::open_to(&classes, &self.jdk, &mut self.packages.clone())?;
        ensure!(
            closed.is_empty(),
            "the change uses {}, which the program did not when it started\n  \
             help: undo that, or start the program again",
            closed.join(" and ")
        );
        let classes = classes.into_iter().collect();
        let app =
            App { build_id: self.build_id, name: "changes".into(), classes, ..App::default() };
        let mut request = app.to_bytes();
        self.key.iter().for_each(|key| key.sign_in_place(Purpose::Redefinition, &mut request));
        board.ask(REQUEST, &request)?;
        report(&batch);
        self.running.accept(batch);
        Ok(())
    }
}

/// Compiles what has to be compiled.
fn read(options: &options::Program, jdk: &Jdk) -> Result<(Classes, app_image::Classes)> {
    let classes = Program::open(options)?.classes(jdk)?;
    let files = watch::read(&classes.class_path)?;
    Ok((classes, files))
}

fn report(Batch { subjects, notes, .. }: &Batch) {
    let (named, more) = subjects.split_at(subjects.len().min(MAX_SUBJECTS));
    match (named.join(", "), more.len()) {
        (list, _) if list.is_empty() => {}
        (list, 0) => output::say(format_args!("ibrik: swapped {list}")),
        (list, more) => output::say(format_args!("ibrik: swapped {list} and {more} more")),
    }
    notes.iter().for_each(|note| output::say(format_args!("  note: {note}")));
}
