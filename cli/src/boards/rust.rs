//! Building a board crate with cargo.
//!
//! The kernel's crates and linker scripts are inside `ibrik`. They are unpacked once, into a folder
//! of the cache that is named after their contents, and stand in for the crate's `ibrik-board`. Cargo
//! decides what has changed. All board crates share one target folder, so `core` is built once.

#[expect(dead_code, reason = "the rest is for the built-in boards")]
#[path = "../../build/cross.rs"]
mod cross;
#[path = "../../build/sign_extensions.rs"]
mod sign_extensions;

use crate::cleanup;
use anyhow::{Context, Result, anyhow, ensure};
use ibrik_boards::Own;
use serde_json::Value;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Each path below the workspace, and its contents.
static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

const API_CRATE: &str = "ibrik-board";
const API_FOLDER: &str = "boards/own";
const LOCK_FILE: &str = "Cargo.lock";

/// The workspace's own `firmware` profile.
const PROFILE: [&str; 4] = ["inherits='release'", "lto=true", "codegen-units=1", "panic='abort'"];

/// Gives the crate's kernel, as an ELF file.
pub fn build(own: &Own) -> Result<Vec<u8>> {
    let (name, base) = (own.path, own.base);
    let cache = crate::program::cache_folder()
        .context("there is no folder for ibrik's cache\n  help: set HOME or XDG_CACHE_HOME")?
        .join("boards");
    let sources = cache.join(sources_name());
    let target = match base.rust_target {
        file if file.ends_with(".json") => sources.join(file),
        triple => triple.into(),
    };
    let mut cargo = cross::command("rustc", target.as_os_str(), &cache.join("target"))
        .map_err(|why| anyhow!("cannot build the board crate {name}: {why}"))?;
    unpack(&cache, &sources).with_context(|| format!("cannot write to {}", cache.display()))?;

    // A new crate starts from the versions with which the kernel was tested.
    let lock = Path::new(name).join(LOCK_FILE);
    if !lock.exists() {
        fs::copy(sources.join(LOCK_FILE), &lock)
            .with_context(|| format!("cannot write {}", lock.display()))?;
    }
    let api = Value::from(sources.join(API_FOLDER).to_string_lossy());
    cargo.current_dir(name).env("IBRIK_BASE_BOARD", base.name);
    cargo.args(["--quiet", "--message-format=json-render-diagnostics"]);
    cargo.arg(format!("--features={API_CRATE}/{}", base.name));
    cargo.arg(format!("--config=patch.crates-io.{API_CRATE}.path={api}"));
    cargo.args(PROFILE.map(|it| format!("--config=profile.{}.{it}", cross::PROFILE)));
    // `firmware!` expands to assembly, which on MIPS is unstable.
    cargo.args(["--", "-Zcrate-attr=feature(asm_experimental_arch)", "-Aunused-features"]);
    cargo.arg("-Clink-arg=--undefined=IBRIK_NATIVES");
    let scripts = [format!("memory/{}.ld", base.name), base.linker_script().into()];
    let scripts = scripts.map(|it| sources.join("linker-scripts").join(it));
    cargo.args(scripts.map(|it| format!("-Clink-arg=-T{}", it.display())));
    cargo.arg("-Clink-arg=-Tdefmt.x");
    cargo.args(base.chip.map(|_| "-Clink-arg=--emit-relocs"));

    let triple = Path::new(base.rust_target).file_stem().unwrap_or_default();
    if !cache.join("target").join(triple).exists() {
        crate::output::say(format_args!(
            "ibrik: compiling the kernel for {name}, which takes a minute"
        ));
    }
    // Two crates of one name put their kernels in one place.
    let turn = fs::File::create(cache.join("lock"))?;
    turn.lock()?;
    let output = sign_extensions::build(&cargo, target.as_os_str(), |flag| vec![flag.into()]);
    let output = output.map_err(|cause| {
        anyhow!("cannot run cargo for the board crate {name}: {cause}\n  help: {}", cross::INSTALL)
    })?;
    ensure!(
        output.status.success(),
        "cargo cannot build the board crate {name}\n  help: its messages are above"
    );
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let binaries = messages.map_while(Result::ok);
    let binary = binaries.filter_map(|it| it["executable"].as_str().map(PathBuf::from)).last();
    let binary = binary.with_context(|| {
        format!("the board crate {name} is no binary\n  help: put its code in src/main.rs")
    })?;
    fs::read(&binary).with_context(|| format!("cannot read {}", binary.display()))
}

fn sources_name() -> String {
    let mut hasher = DefaultHasher::new();
    SOURCES.hash(&mut hasher);
    format!("{}-{:016x}", env!("CARGO_PKG_VERSION"), hasher.finish())
}

/// The folder appears whole or not at all.
fn unpack(cache: &Path, folder: &Path) -> io::Result<()> {
    if folder.exists() {
        return Ok(());
    }
    fs::create_dir_all(cache)?;
    cleanup::uninterrupted(|| {
        let draft = tempfile::tempdir_in(cache)?;
        for (path, bytes) in SOURCES {
            let path = draft.path().join(path);
            fs::create_dir_all(path.parent().unwrap_or(cache))?;
            fs::write(path, bytes)?;
        }
        // Another ibrik may have been quicker.
        fs::rename(&draft, folder)
            .or_else(|cause| if folder.exists() { Ok(()) } else { Err(cause) })
    })
}
