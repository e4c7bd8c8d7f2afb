//! `ibrik new`.

use crate::project::junit::{self, Installed};
use crate::{boards, cleanup, output};
use anyhow::{Result, anyhow, bail};
use clap::Args;
use std::path::{Path, PathBuf};
use std::{fs, io};

const IGNORE_FILE: &str = ".gitignore";

const FILES: [(&str, &str); 5] = [
    ("ibrik.toml", include_str!("../../templates/ibrik.toml")),
    ("src/main/java/app/Main.java", include_str!("../../templates/Main.java")),
    ("src/main/java/app/MovingAverage.java", include_str!("../../templates/MovingAverage.java")),
    (
        "src/test/java/app/MovingAverageTest.java",
        include_str!("../../templates/MovingAverageTest.java"),
    ),
    (IGNORE_FILE, "/target/\n"),
];

#[derive(Debug, Args)]
pub struct New {
    /// The project's board [default: the first of `ibrik boards`]
    #[arg(long, value_name = "NAME")]
    board: Option<String>,
    /// Where to put it. No file is overwritten
    #[arg(default_value = ".")]
    folder: PathBuf,
}

pub fn perform(New { board, folder }: &New) -> Result<()> {
    let board = board.as_deref().map_or(Ok(&ibrik_boards::ALL[0]), boards::find)?;
    // The project may be anywhere, and `ibrik.toml` counts paths from there.
    let board = match board.own {
        Some(own) => Path::new(own.path).canonicalize()?.to_string_lossy().into_owned(),
        None => board.name.into(),
    };
    let board = board.replace('\\', r"\\").replace('"', "\\\"");
    let exists = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let files = FILES.iter().filter(|(name, _)| !(*name == IGNORE_FILE && exists(name)));
    if let Some(name) =
        files.clone().map(|(name, _)| *name).chain(["pom.xml"]).find(|it| exists(it))
    {
        bail!(
            "there is a project here already: {} exists\n  help: name another folder, as in `ibrik new blinky`",
            folder.join(name).display()
        );
    }

    let Installed { jupiter, vintage } = Installed::find();
    let has_only_junit_4 = jupiter.is_empty() && !vintage.is_empty();
    let files = files.map(|(name, text)| {
        let mut text = text.replace("@BOARD@", &board);
        if has_only_junit_4 {
            text = text.replace("jupiter.api.Assertions", "Assert").replace("jupiter.api.", "");
        }
        (folder.join(name), text)
    });
    cleanup::uninterrupted(|| write_all(&files.collect::<Vec<_>>()))?;

    let place =
        if folder == Path::new(".") { "this folder".into() } else { folder.display().to_string() };
    output::say(format_args!("made a project in {place}; there, try `ibrik run` and `ibrik test`"));
    if jupiter.is_empty() && vintage.is_empty() {
        output::say(format_args!(
            "warning: its tests need JUnit, which is not installed\n  help: {}",
            junit::HELP
        ));
    }
    Ok(())
}

/// Writes all of the files, or none.
fn write_all(files: &[(PathBuf, String)]) -> Result<()> {
    let write = |path: &Path, text: &str| -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)
    };
    for (index, (path, text)) in files.iter().enumerate() {
        write(path, text).map_err(|cause| {
            files[..=index].iter().for_each(|(path, _)| drop(fs::remove_file(path)));
            anyhow!(
                "cannot write {}: {cause}\n  help: name a folder that you can write",
                path.display()
            )
        })?;
    }
    Ok(())
}
