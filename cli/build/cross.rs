//! How cargo is run for a board. Lints use it too, so that they see the code that is shipped.
//!
//! MIPS64 has no prebuilt `core`, so `core` is built from source. That takes unstable cargo
//! options, which cannot be put in `.cargo/config.toml` without touching host builds as well.

use ibrik_boards::Description;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROFILE: &str = "firmware";

pub const INSTALL: &str = "install Rust with rustup, and run `rustup component add rust-src`";

/// What an outer cargo or the user sets for the host.
const HOST_VARIABLES: &[&str] =
    &["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "DEFMT_LOG"];

/// The folder of all cross builds. It is not `target` itself, which an outer cargo has locked.
pub fn folder(target_folder: &Path) -> PathBuf {
    target_folder.join("cross")
}

/// Boards that share a target are built by one run of cargo, which can then use every core.
pub fn by_target<'a>(
    boards: impl IntoIterator<Item = &'a Description>,
) -> Vec<Vec<&'a Description>> {
    let mut boards = Vec::from_iter(boards);
    boards.sort_by_key(|board| board.rust_target);
    boards.chunk_by(|a, b| a.rust_target == b.rust_target).map(Vec::from).collect()
}

/// Runs on all the binaries that `package` has for `boards`, which are a group from [`by_target`].
pub fn cargo(
    subcommand: &str,
    package: &str,
    boards: &[&Description],
    workspace: &Path,
    target_folder: &Path,
) -> Result<Command, String> {
    let mut cargo = command(subcommand, boards[0].rust_target.as_ref(), &folder(target_folder))?;
    cargo.current_dir(workspace).args(["--package", package, "--bins"]);
    cargo.args(boards.iter().flat_map(|board| ["--features", board.name]));
    Ok(cargo)
}

/// What the built-in boards and a user's board crate have in common. A microcontroller's kernel is
/// built for size.
pub fn command(subcommand: &str, target: &OsStr, folder: &Path) -> Result<Command, String> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .args([subcommand, "--profile", PROFILE, "--target"])
        .arg(target)
        .args(["-Zbuild-std=core,alloc", "-Zjson-target-spec"])
        // No path of this machine may reach a firmware, in a panic message for one.
        .args(["-Ztrim-paths", "--config", &format!("profile.{PROFILE}.trim-paths='all'")])
        .arg("--target-dir")
        .arg(folder);
    if target.as_encoded_bytes().starts_with(b"thumb") {
        cargo.args(["--config", &format!("profile.{PROFILE}.opt-level='z'")]);
    }
    for name in HOST_VARIABLES {
        cargo.env_remove(name);
    }
    if let Some(library) = library_outside_toolchain()? {
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
    }
    Ok(cargo)
}

/// Where `./dev setup` has put Rust's library source, unless the toolchain has its own.
fn library_outside_toolchain() -> Result<Option<PathBuf>, String> {
    let has_core = |library: &Path| library.join("core/Cargo.toml").is_file();
    if has_core(&Path::new(&rustc("--print=sysroot")?).join("lib/rustlib/src/rust/library")) {
        return Ok(None);
    }
    let version = rustc("--version")?;
    let version = version.split(' ').nth(1).unwrap_or_default();
    let cache = env::var_os("XDG_CACHE_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let cache = cache.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
    let library = cache.join("ibrik/rust-src").join(version).join("library");
    if has_core(&library) {
        return Ok(Some(library));
    }
    Err(format!(
        "the kernels need the library source of Rust {version}, which is neither in the toolchain \
         nor in {}\n  help: run `rustup component add rust-src`, or in a checkout `./dev setup`",
        library.display()
    ))
}

fn rustc(argument: &str) -> Result<String, String> {
    let output =
        Command::new(env::var_os("RUSTC").unwrap_or("rustc".into())).arg(argument).output();
    let output = output.map_err(|cause| format!("cannot run rustc: {cause}\n  help: {INSTALL}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().into())
}
