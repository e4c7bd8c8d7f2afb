//! `./dev dist` packs a release, and `./dev installation` tries both ways of installing one.

use crate::licences;
use crate::suite::Tally;
use crate::tools::{self, cargo};
use anyhow::{Context, Result};
use std::path::{self, Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

const DOCUMENTS: [&str; 5] = ["README.md", "LICENSE-APACHE", "LICENSE-MIT", "docs", "examples"];
const COMPLETIONS: [(&str, &str); 3] =
    [("bash", "ibrik.bash"), ("zsh", "_ibrik"), ("fish", "ibrik.fish")];

#[derive(clap::Args)]
pub struct Options {
    /// Take this command, and build none
    #[arg(long, value_name = "PATH")]
    ibrik: Option<PathBuf>,
}

pub fn dist(options: &Options) -> Result<()> {
    let target = tools::target_folder()?;
    let ibrik = options.ibrik.clone().map_or_else(|| build(Path::new("."), &target), Ok)?;
    println!("{}", pack(&ibrik, Path::new("."), &target.join("dist"))?.display());
    Ok(())
}

/// Installs the last commit from a clone, deletes the clone, and starts a project with the result.
pub fn installation(options: &Options) -> Result<Tally> {
    let name = format!("ibrik-installation-{}", process::id());
    let outside = Outside(env::temp_dir().join(&name));
    let clone = outside.0.join(&name);
    tools::run(Command::new("git").args(["clone", "--quiet", "."]).arg(&clone))?;

    // Both ways share it. The usual folder would mistake the clone's sources for this checkout's.
    let target = tools::target_folder()?.join("installation");
    let ibrik = options.ibrik.clone().map_or_else(|| build(&clone, &target), Ok)?;
    let archive = pack(&ibrik, &clone, &outside.0.join("dist"))?;
    tools::run(Command::new("tar").arg("-xzf").arg(archive).current_dir(&outside.0))?;
    let mut ways = vec![("archive", outside.0.join(release_name()))];

    if options.ibrik.is_none() {
        let (mut install, root) = (cargo(), outside.0.join("installed"));
        install.args(["install", "--git", &format!("file://{}", clone.display()), "ibrik"]);
        install.arg("--root").arg(&root).arg("--target-dir").arg(&target);
        let installed = tools::run(install.current_dir(&outside.0).env_remove("IBRIK_BOARDS"));
        remove_cargos_copies(&name)?;
        installed?;
        ways.push(("cargo install", root.join("bin")));
    }
    fs::remove_dir_all(&clone)?;

    let (mut tally, hidden) = (Tally::default(), target.with_extension("hidden"));
    let is_hidden = fs::rename(&target, &hidden).is_ok();
    let tried =
        ways.iter().try_for_each(|(way, folder)| try_out(way, folder, &outside.0, &mut tally));
    let tried = tried.and_then(|()| crate::own_boards::try_out(&ways[0].1, &mut tally));
    if is_hidden {
        fs::rename(&hidden, &target)?;
    }
    tried.map(|()| tally)
}

fn build(checkout: &Path, target: &Path) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--release", "--locked", "--bin", "ibrik", "--target-dir"]).arg(target);
    tools::run(build.current_dir(checkout).env_remove("IBRIK_BOARDS"))?;
    Ok(target.join("release/ibrik"))
}

fn release_name() -> String {
    format!("ibrik-{}-{}-{}", env!("CARGO_PKG_VERSION"), env::consts::ARCH, env::consts::OS)
}

fn pack(ibrik: &Path, checkout: &Path, folder: &Path) -> Result<PathBuf> {
    let name = release_name();
    let contents = path::absolute(folder.join(&name))?;
    let _ = fs::remove_dir_all(&contents);
    fs::create_dir_all(contents.join("completions"))?;
    fs::copy(ibrik, contents.join("ibrik"))
        .with_context(|| format!("cannot copy {}", ibrik.display()))?;
    tools::run(Command::new("cp").arg("-R").args(DOCUMENTS).arg(&contents).current_dir(checkout))?;
    fs::write(contents.join("LICENSES-OF-CRATES"), licences::of_dependencies(checkout)?)?;
    for (shell, file) in COMPLETIONS {
        let script = fs::File::create(contents.join("completions").join(file))?;
        tools::run(Command::new(ibrik).args(["completions", shell]).stdout(script))?;
    }
    let archive = format!("{name}.tar.gz");
    tools::run(Command::new("tar").args(["-czf", &archive, &name]).current_dir(folder))?;
    fs::remove_dir_all(&contents)?;
    Ok(folder.join(archive))
}

/// Runs the first commands of a new user, with no Rust on `PATH`.
fn try_out(way: &str, folder: &Path, outside: &Path, tally: &mut Tally) -> Result<()> {
    let project = outside.join(format!("mon café, {way}"));
    fs::create_dir(&project)?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path =
        env::split_paths(&path).filter(|it| it.join("sh").exists() || !it.join("rustc").exists());
    let path = env::join_paths(path)?;
    for line in ["new", "run", "build", "test"] {
        let mut ibrik = Command::new(folder.join("ibrik"));
        tally.step(
            &format!("{way}: ibrik {line}"),
            ibrik.arg(line).current_dir(&project).env("PATH", &path),
        )?;
    }
    Ok(())
}

/// Cargo keeps two copies of a repository, in folders that are named after it.
fn remove_cargos_copies(name: &str) -> Result<()> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo"))).unwrap_or_default();
    for place in ["git/db", "git/checkouts"] {
        for copy in fs::read_dir(home.join(place)).into_iter().flatten().flatten() {
            if copy.file_name().to_string_lossy().starts_with(&format!("{name}-")) {
                fs::remove_dir_all(copy.path())?;
            }
        }
    }
    Ok(())
}

/// A temporary folder outside the checkout.
struct Outside(PathBuf);

impl Drop for Outside {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
