//! Has Maven compile a project and name its dependencies.
//!
//! ibrik never reads a `pom.xml`: only Maven knows what one means. Maven takes seconds to start, so
//! it is asked again only when a file of the project, or a parent's `pom.xml`, has changed.

use super::stamp::{self, Stamp};
use super::{POM, Project, Scope};
use crate::cleanup::Child;
use crate::output;
use anyhow::{Result, anyhow, bail, ensure};
use ibrik_builder::jdk::Jdk;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io, thread};

pub fn class_path(project: &Project, jdk: &Jdk, scope: Scope) -> Result<Vec<PathBuf>> {
    let (phase, name, folders): (_, _, &[_]) = match scope {
        Scope::Main => ("compile", "runtime", &["target/classes"]),
        Scope::Test => ("test-compile", "test", &["target/test-classes", "target/classes"]),
    };
    let answer = path::absolute(project.output_folder()?.join(format!("maven-{name}.path")))?;
    let dependencies = || {
        let text = fs::read_to_string(&answer).ok()?;
        Some(env::split_paths(text.trim()).filter(|it| it != Path::new("")).collect::<Vec<_>>())
    };
    let mut folders: Vec<PathBuf> = folders.iter().map(|it| project.path(it)).collect();
    let is_whole =
        folders[0].is_dir() && dependencies().is_some_and(|all| all.iter().all(|it| it.exists()));

    let mut stamp = Stamp::new(answer.with_extension("stamp"), &jdk.version);
    inputs(project).iter().for_each(|input| stamp.add(input));
    stamp.refresh(is_whole, || {
        let _ = fs::remove_file(&answer);
        ask(project, jdk, phase, name, &answer)
    })?;

    folders.retain(|it| it.is_dir());
    let dependencies = dependencies().filter(|_| !folders.is_empty()).ok_or_else(|| {
        anyhow!(
            "Maven has left no classes in {}\n  \
             help: run ibrik in the folder of one module, or give the class path with -cp",
            project.path("target/classes").display()
        )
    })?;
    Ok([folders, dependencies].concat())
}

/// Plugins may read any folder of the project. Loose files beside the `pom.xml` are mostly outputs.
fn inputs(project: &Project) -> Vec<PathBuf> {
    let root = project.path(".").canonicalize().unwrap_or_default();
    let folders = stamp::children(&root).filter(|it| it.is_dir() && !it.ends_with("target"));
    let poms = root.ancestors().map(|folder| folder.join(POM));
    let settings = env::home_dir().map(|home| home.join(".m2/settings.xml"));
    let mut inputs: Vec<_> =
        folders.chain(poms).chain(settings).chain([root.join(".mvn")]).collect();
    inputs.sort();
    inputs
}

fn ask(project: &Project, jdk: &Jdk, phase: &str, scope: &str, answer: &Path) -> Result<()> {
    let wrapper = path::absolute(project.path("mvnw")).ok().filter(|it| it.is_file());
    let mut maven = Command::new(wrapper.unwrap_or("mvn".into()));
    let mut output_file = OsString::from("-Dmdep.outputFile=");
    output_file.push(answer);
    maven.args(["--batch-mode", "--quiet", phase, "dependency:build-classpath"]);
    maven.arg(format!("-DincludeScope={scope}")).arg(output_file).current_dir(project.path("."));
    maven.env("LC_ALL", "C.UTF-8");
    if env::var_os("JAVA_HOME").is_none() {
        maven.env("JAVA_HOME", &jdk.home);
    }

    let pom = project.path(POM);
    let (child, pipes) = match Child::spawn(&mut maven) {
        Ok(started) => started,
        Err(cause) => bail!(
            "{} needs Maven, and {} cannot be run: {cause}\n  \
             help: install Maven, or give the class path with -cp",
            pom.display(),
            maven.get_program().display()
        ),
    };
    output::say(format_args!("running `mvn {phase}`"));
    drop(pipes.stdin);
    let complaints = thread::spawn(|| io::read_to_string(pipes.stderr).unwrap_or_default());
    let said = io::read_to_string(pipes.stdout).unwrap_or_default()
        + &complaints.join().unwrap_or_default();
    ensure!(
        child.wait()?.success(),
        "Maven cannot build {}\n{}\n  \
         help: see that `mvn {phase} dependency:build-classpath` works, or give the class path with -cp",
        pom.display(),
        said.trim_end()
    );
    Ok(())
}
