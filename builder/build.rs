//! Compiles the Java overlay in `library/`, and packs its classes for `overlay` to embed.
//!
//! The pack is every class file in the order of its path, each after its length as a
//! little-endian `u32`. The public API is compiled a second time, with the stand-ins in
//! `library/desktop`, for `api` to embed. Its pack has sources too, and a path before each file.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, error::Error, fs};

#[path = "src/overlay/files.rs"]
mod files;
#[path = "src/jdk/locate.rs"]
#[expect(dead_code, reason = "only the compiler is needed here")]
mod locate;

/// The files and folders of `library/src` that programs may use, and what those need on any JVM.
const API: &[&str] = &[
    "ibrik/Firmware.java",
    "ibrik/app",
    "ibrik/crash",
    "ibrik/hal",
    "ibrik/storage",
    "ibrik/vm/Bytes.java",
];

const API_OPTIONS: &[&str] =
    &["-encoding", "UTF-8", "-proc:none", "-g", "-parameters", "-Xdoclint:all,-missing", "-Werror"];

fn main() -> ExitCode {
    match pack_library() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: cannot compile the Java overlay in library/: {error}");
            ExitCode::FAILURE
        }
    }
}

fn pack_library() -> Result<(), Box<dyn Error>> {
    // Cargo runs a build script in its package's folder.
    let library = Path::new("../library");
    println!("cargo::rerun-if-changed=../library");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);

    let (overlay, own) = (out.join("overlay"), library.join("src"));
    let sources = files::below(&own, "java")?;
    compile(library, &sources, &["@javac.args"], &overlay)?;
    let mut pack = Vec::new();
    for file in files::below(&overlay, "class")? {
        append(&mut pack, &fs::read(file)?)?;
    }
    fs::write(out.join("overlay.pack"), pack)?;

    let (api, desktop) = (out.join("api"), library.join("desktop"));
    let is_api = |source: &PathBuf| API.iter().any(|part| source.starts_with(own.join(part)));
    let sources = Vec::from_iter(sources.into_iter().filter(is_api));
    let stand_ins = files::below(&desktop, "java")?;
    compile(library, &[&sources[..], &stand_ins].concat(), API_OPTIONS, &api)?;
    let mut pack = Vec::new();
    for (root, files) in
        [(&api, files::below(&api, "class")?), (&own, sources), (&desktop, stand_ins)]
    {
        for file in files {
            append(&mut pack, file.strip_prefix(root)?.as_os_str().as_encoded_bytes())?;
            append(&mut pack, &fs::read(file)?)?;
        }
    }
    Ok(fs::write(out.join("api.pack"), pack)?)
}

fn append(pack: &mut Vec<u8>, bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    pack.extend(u32::try_from(bytes.len())?.to_le_bytes());
    pack.extend(bytes);
    Ok(())
}

fn compile(
    library: &Path,
    sources: &[PathBuf],
    options: &[&str],
    classes: &Path,
) -> Result<(), Box<dyn Error>> {
    if classes.exists() {
        fs::remove_dir_all(classes)?;
    }
    fs::create_dir(classes)?;
    let javac = locate::Jdk::locate(None)?.javac();
    let output = Command::new(&javac)
        .current_dir(library)
        // The compiler's own JVM is short-lived, and starts faster with these.
        .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"])
        .args(options)
        .args(["-classpath".as_ref(), classes.as_os_str(), "-d".as_ref(), classes.as_os_str()])
        .args(sources.iter().flat_map(|source| source.strip_prefix(library)))
        .output()
        .map_err(|error| {
            format!("{}: {error}\n  help: install a whole JDK 17, not a runtime", javac.display())
        })?;
    if !output.status.success() {
        return Err(format!("javac failed\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(())
}
