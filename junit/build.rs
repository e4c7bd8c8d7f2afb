//! Compiles `runner/`, and lists its class files for the crate to embed.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

#[path = "../builder/src/jdk/locate.rs"]
#[expect(dead_code, reason = "only the compiler is needed here")]
mod locate;

const PACKAGE: &str = "ibrik/test";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=runner");
    println!("cargo::rerun-if-changed=declarations");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let classes = out.join(PACKAGE);
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }

    let status = Command::new(locate::Jdk::locate(None).map_err(|it| it.to_string())?.javac())
        .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-Xlint:all", "-Werror"])
        .args(["-classpath", "runner", "-sourcepath", "declarations", "-implicit:none", "-d"])
        .arg(&out)
        .args(files(PathBuf::from("runner").join(PACKAGE))?)
        .status()?;
    if !status.success() {
        return Err("the test runner does not compile".into());
    }
    let list: String =
        files(classes)?.iter().map(|it| format!("include_bytes!({it:?}),")).collect();
    Ok(fs::write(out.join("runner.rs"), format!("&[{list}]"))?)
}

fn files(folder: PathBuf) -> io::Result<Vec<PathBuf>> {
    let mut files =
        fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
