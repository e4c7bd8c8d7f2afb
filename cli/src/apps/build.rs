//! From a program in any form to an app image.

use super::{Image, require_open_world};
use crate::program::{self, Classes, Program};
use crate::{boards, options, output};
use anyhow::{Result, ensure};
use clap::Args;
use ibrik_builder::BuildError;
use ibrik_builder::app_image::{self, App, Request};
use ibrik_builder::firmware::Firmware;
use ibrik_builder::jdk::Jdk;
use std::path::Path;

/// The ids of those options of a program that mean something for an app.
pub const PROGRAM_OPTIONS: [&str; 7] =
    ["name", "class_path", "jdk", "enable_assertions", "strict", "resources", "jar"];

#[derive(Debug, Args)]
pub struct Naming {
    /// The app's name on the board [default: that of its main class]
    #[arg(long, value_name = "NAME", value_parser = name)]
    pub app_name: Option<String>,
}

fn name(text: &str) -> Result<String, &'static str> {
    App::is_name(text).then(|| text.into()).ok_or("a name has 1 to 255 bytes, and no blanks")
}

/// `arguments` are what `main` gets if it is started with none.
pub fn build(
    firmware_path: &Path,
    options: &options::Program,
    naming: &Naming,
    arguments: &[String],
) -> Result<Image> {
    let (firmware, firmware_name) =
        (program::read_firmware(firmware_path)?, firmware_path.display());
    require_open_world(&firmware, &firmware_name.to_string())?;
    let board = boards::of_firmware(&firmware)?;
    if let Some(chosen) = options.board.as_deref().map(boards::find).transpose()? {
        ensure!(
            boards::are_alike(chosen, board),
            "{firmware_name} is for the board {}, not for {}\n  help: leave out --board",
            board.name,
            chosen.name
        );
    }
    ensure!(
        !Image::is_named(options.name.as_ref()),
        "{} is an app image already\n  help: name the program that it was built from",
        options.name.display()
    );
    warn_of_firmware_options(options);
    let jdk = Jdk::locate(options.jdk.as_deref())?;
    let classes = Program::open(options)?.classes(&jdk)?;
    let files = app_image::classes_of(&classes.class_path)?;
    let name = naming.app_name.as_deref();
    let recipe = Recipe { options, jdk: &jdk, classes: &classes, name, arguments, has_code: true };
    Image::new(recipe.pack(&firmware, files)?, format!("the app built for {firmware_name}"))
}

pub struct Recipe<'a> {
    pub options: &'a options::Program,
    pub jdk: &'a Jdk,
    pub classes: &'a Classes,
    /// By default that of the main class.
    pub name: Option<&'a str>,
    pub arguments: &'a [String],
    pub has_code: bool,
}

impl Recipe<'_> {
    pub fn pack(&self, firmware: &Firmware, files: app_image::Classes) -> Result<Vec<u8>> {
        let &Recipe { options, jdk, classes, name, arguments, has_code } = self;
        let main_class = classes.main_class.replace('/', ".");
        let name = name.unwrap_or(&main_class);
        ensure!(App::is_name(name), "{name} cannot be an app's name\n  help: give --app-name");
        let request = Request {
            firmware,
            jdk,
            class_path: classes.class_path.clone(),
            main_class: &classes.main_class,
            name,
            arguments,
            assertions: &Vec::from_iter(options.assertions().map(String::from)),
            resources: &options.data.includes(&[]).resources,
            has_code,
        };
        let packed = app_image::pack(&request, files)?;
        if options.strict && !packed.warnings.is_empty() {
            return Err(BuildError::Strict(packed.warnings).into());
        }
        packed.warnings.iter().for_each(|warning| output::say(format_args!("warning: {warning}")));
        Ok(packed.bytes)
    }
}

/// They are no error, since a project may set them for its firmware.
fn warn_of_firmware_options(options: &options::Program) {
    let data = options.data.includes(&[]);
    let given = [
        ("--charsets", !data.charsets.is_empty()),
        ("--console", options.console.is_some()),
        ("--debuggable", options.debuggable),
        ("--dispatch", options.dispatch.is_some()),
        ("--files", options.files.folder.is_some()),
        ("--keep and --reflection", options.reflection != Default::default()),
        ("--locales", !data.locales.is_empty()),
        ("--open-world", options.open.packages().is_some()),
        ("--opt and --profile", options.tuning != Default::default()),
        ("--public-key", options.public_key.is_some()),
        ("--time-zones", !data.time_zones.is_empty()),
    ];
    let given = Vec::from_iter(given.into_iter().filter_map(|(name, is)| is.then_some(name)));
    if !given.is_empty() {
        output::say(format_args!("warning: only a firmware's build heeds {}", given.join(", ")));
    }
}
