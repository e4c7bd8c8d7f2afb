//! Compiles a folder of sources. It is all of them or none: `javac` cannot tell what a change affects.

use super::Project;
use super::stamp::{self, Stamp};
use crate::source;
use anyhow::{Context, Result};
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::jdk::Jdk;
use std::path::PathBuf;
use std::{env, fs};

/// Gives the folder of the classes, and then `libraries`.
pub fn compile(
    project: &Project,
    jdk: &Jdk,
    sources: &str,
    output: &str,
    libraries: Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    let (sources, classes) = (project.path(sources), project.output_folder()?.join(output));
    let mut files = stamp::files(&sources);
    files.retain(|file| {
        file.extension().is_some_and(|it| it == "java") && !file.ends_with("module-info.java")
    });
    let class_path = ClassPath::open(libraries.clone())?;

    let mut stamp = Stamp::new(classes.with_extension("stamp"), &jdk.version);
    files.iter().for_each(|file| stamp.add(file));
    let entries = class_path.to_string();
    env::split_paths(&entries).for_each(|entry| stamp.add(&entry));
    stamp.refresh(classes.is_dir(), || {
        let _ = fs::remove_dir_all(&classes);
        fs::create_dir(&classes).with_context(|| format!("cannot make {}", classes.display()))?;
        if files.is_empty() {
            Ok(())
        } else {
            source::compile_all(jdk, &sources, &files, &class_path, &classes)
        }
    })?;
    Ok([vec![classes], libraries].concat())
}
