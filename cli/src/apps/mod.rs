//! App images on the host: building one, reading one, and talking to the board that runs them.

pub mod board;
pub mod build;

use crate::{program, report};
use anyhow::{Result, anyhow, ensure};
use ibrik_builder::app_image::{self, App};
use ibrik_builder::firmware::{Firmware, LaunchOptions};
use ibrik_image::launch::LaunchFlags;
use ibrik_signature::{PrivateKey, Purpose};
use serde_json::{Value, json};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// An app image that is whole.
pub struct Image {
    pub app: App,
    /// With its signature, if it has one.
    pub file: Vec<u8>,
    pub is_signed: bool,
    /// For messages.
    origin: String,
}

impl Image {
    /// Whether the program that a command line names is meant to be one.
    pub fn is_named(path: &Path) -> bool {
        let mut start = [0; app_image::MAGIC.len()];
        // A pipe can be read only once.
        path.is_file()
            && (path.extension().is_some_and(|it| it == "app")
                || File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                    && start == *app_image::MAGIC)
    }

    pub fn read(path: &Path) -> Result<Image> {
        Image::new(program::read_file(path)?, path.display().to_string())
    }

    pub fn new(file: Vec<u8>, origin: String) -> Result<Image> {
        let (app, trailer) = App::parse(&file).map_err(|cause| {
            anyhow!(
                "{origin} cannot be used: {cause}\n  \
                 help: make an app image with `ibrik build --app-for FIRMWARE -o FILE`"
            )
        })?;
        Ok(Image { app, is_signed: !trailer.is_empty(), file, origin })
    }

    pub fn sign(&mut self, key: Option<&PrivateKey>) {
        if let Some(key) = key {
            key.sign_in_place(Purpose::App, &mut self.file);
            self.is_signed = true;
        }
    }

    /// `holder` is what has the firmware of `build_id`.
    pub fn check_for(&self, build_id: [u8; 16], holder: &str) -> Result<()> {
        ensure!(
            self.app.build_id == build_id,
            "{} is for the firmware with the build id {}, and {holder} has {}\n  \
             help: build the app against the very file of that firmware; \
             `ibrik inspect` shows a file's build id",
            self.origin,
            report::build_id(self.app.build_id),
            report::build_id(build_id)
        );
        Ok(())
    }

    /// For `ibrik run --app`: `launch` takes it along, to be started with `arguments`.
    pub fn add_to(
        &self,
        launch: &mut LaunchOptions,
        firmware: &Firmware,
        arguments: &[String],
    ) -> Result<()> {
        require_open_world(firmware, "the firmware")?;
        self.check_for(firmware.header().identity.build_id, "this one")?;
        let arguments = arguments.iter().map(String::as_bytes);
        launch.app = app_image::join_items([&self.file[..]].into_iter().chain(arguments));
        Ok(())
    }

    pub fn describe(&self) -> Value {
        let app = &self.app;
        let files = |files: &[app_image::File]| -> Value {
            files.iter().map(|(name, bytes)| json!({"name": name, "bytes": bytes.len()})).collect()
        };
        json!({
            "app": app.name,
            "main_class": app.main_class,
            "board": app.board,
            "format_version": app_image::VERSION,
            "build_id": report::build_id(app.build_id),
            "signed": self.is_signed,
            "file_bytes": self.file.len(),
            "code_bytes": app.code.len(),
            "arguments": Value::from_iter(app.arguments.iter().map(|text| json!({"text": text}))),
            "classes": files(&app.classes),
            "resources": files(&app.resources),
        })
    }
}

fn require_open_world(firmware: &Firmware, name: &str) -> Result<()> {
    ensure!(
        firmware.launch().flags.contains(LaunchFlags::OPEN_WORLD),
        "{name} was built without --open-world, so it takes no apps\n  \
         help: build it again with that option"
    );
    Ok(())
}
