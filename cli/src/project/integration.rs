//! A project's integration tests, which run on the host: their sources, and what they need.

use super::{POM, Project, Scope, javac, junit};
use crate::output::OutputFile;
use anyhow::{Context, Result, ensure};
use ibrik_builder::api;
use ibrik_builder::classpath::ClassPath;
use ibrik_builder::jdk::Jdk;
use std::env;
use std::fs::{self, File};
use std::path::PathBuf;

/// Where Maven's guide puts them.
const SOURCES: &str = "src/it/java";
const LAUNCHER_SOURCES: &str = "target/ibrik/launcher";

pub struct IntegrationTests {
    pub classes: PathBuf,
    /// With those classes and the launcher, and no wildcard.
    pub class_path: Vec<PathBuf>,
}

impl Project {
    pub fn integration_tests(&self, jdk: &Jdk) -> Result<IntegrationTests> {
        ensure!(
            !self.path(POM).exists(),
            "Maven runs this project's tests\n  help: add the dependencies that `ibrik api --maven` \
             prints, and run `mvn test -Dibrik.board=NAME`"
        );
        ensure!(
            self.path(SOURCES).is_dir(),
            "there is no {}\n  help: put tests with @FirmwareTest there; `ibrik test` runs unit tests",
            self.path(SOURCES).display()
        );
        let mut entries = self.class_path(jdk, Scope::Main)?;
        let lock = self.output_folder()?.join("lock");
        let lock =
            File::create(&lock).with_context(|| format!("cannot write {}", lock.display()))?;
        let _ = lock.lock();

        entries.extend(self.jars("lib/test"));
        entries.extend(junit::missing_from(&entries)?);
        entries.extend(junit::engine_missing_from(&entries)?);
        entries.push(self.keep(&format!("{}.jar", api::ARTIFACT), &api::classes_jar())?);
        let harness = format!("{}.jar", ibrik_harness::ARTIFACT);
        entries.push(self.keep(&harness, &ibrik_harness::classes_jar())?);

        fs::create_dir_all(self.path(LAUNCHER_SOURCES))?;
        self.keep("launcher/Launcher.java", ibrik_harness::LAUNCHER_SOURCE.as_bytes())?;
        let launcher =
            javac::compile(self, jdk, LAUNCHER_SOURCES, "launcher-classes", entries[1..].into())?;
        let mut entries = javac::compile(self, jdk, SOURCES, "it-classes", entries)?;
        entries.extend(launcher.into_iter().take(1));
        let classes = entries[0].clone();
        let class_path = env::split_paths(&ClassPath::open(entries)?.to_string()).collect();
        Ok(IntegrationTests { classes, class_path })
    }

    /// Leaves a file that is right as it is, so that nothing is compiled again for it.
    fn keep(&self, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let path = self.output_folder()?.join(name);
        if !fs::read(&path).is_ok_and(|old| old == bytes) {
            OutputFile::check(&path)?.write(bytes)?;
        }
        Ok(path)
    }
}
