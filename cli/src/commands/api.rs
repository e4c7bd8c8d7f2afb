//! `ibrik api`.

use crate::output::{self, OutputFile};
use anyhow::{Context, Result, anyhow};
use ibrik_builder::api::{self, GROUP, VERSION};
use std::path::{Path, PathBuf};
use std::{env, fs};

#[derive(Debug, clap::Args)]
pub struct Options {
    /// The folder to write to [default: the current one; with --maven, ~/.m2/repository]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Install into a Maven repository, and print the dependencies for pom.xml
    #[arg(long)]
    maven: bool,
}

struct Artifact {
    name: &'static str,
    description: &'static str,
    /// What a project's `pom.xml` should give it.
    scope: &'static str,
    classes: fn() -> Vec<u8>,
    sources: fn() -> Vec<u8>,
}

const ARTIFACTS: &[Artifact] = &[
    Artifact {
        name: api::ARTIFACT,
        description: "The Java API of ibrik",
        scope: "provided",
        classes: api::classes_jar,
        sources: api::sources_jar,
    },
    Artifact {
        name: ibrik_harness::ARTIFACT,
        description: "Integration tests of ibrik firmware, for JUnit 5",
        scope: "test",
        classes: ibrik_harness::classes_jar,
        sources: ibrik_harness::sources_jar,
    },
];

pub fn perform(options: &Options) -> Result<()> {
    let root = match (&options.folder, options.maven) {
        (Some(folder), _) => folder.clone(),
        (None, false) => PathBuf::new(),
        (None, true) => env::home_dir()
            .context("there is no home folder\n  help: name the repository's folder")?
            .join(".m2/repository"),
    };
    for artifact @ Artifact { name, scope, .. } in ARTIFACTS {
        if options.maven {
            let folder = root.join(GROUP).join(name).join(VERSION);
            artifact.write_jars(&folder)?;
            artifact.write(&folder, ".pom", artifact.pom().as_bytes())?;
            let coordinates = artifact.coordinates();
            output::report(format_args!(
                "<dependency>\n{coordinates}  <scope>{scope}</scope>\n</dependency>\n"
            ))?;
        } else {
            output::report(format_args!("{}\n", artifact.write_jars(&root)?))?;
        }
    }
    Ok(())
}

impl Artifact {
    /// Gives the jar of the classes.
    fn write_jars(&self, folder: &Path) -> Result<OutputFile> {
        fs::create_dir_all(folder).map_err(|cause| {
            anyhow!("cannot make {}: {cause}\n  help: name another folder", folder.display())
        })?;
        self.write(folder, "-sources.jar", &(self.sources)())?;
        self.write(folder, ".jar", &(self.classes)())
    }

    fn write(&self, folder: &Path, ending: &str, bytes: &[u8]) -> Result<OutputFile> {
        let file = OutputFile::check(&folder.join(format!("{}-{VERSION}{ending}", self.name)))?;
        file.write(bytes).map(|()| file)
    }

    fn coordinates(&self) -> String {
        format!(
            "  <groupId>{GROUP}</groupId>\n  <artifactId>{}</artifactId>\n  \
             <version>{VERSION}</version>\n",
            self.name
        )
    }

    fn pom(&self) -> String {
        format!(
            "<project xmlns=\"http://maven.apache.org/POM/4.0.0\">\n  \
             <modelVersion>4.0.0</modelVersion>\n{}  <description>{}</description>\n</project>\n",
            self.coordinates(),
            self.description
        )
    }
}
