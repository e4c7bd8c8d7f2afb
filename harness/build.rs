//! Compiles the Java of this crate, and lists each part's files for `lib.rs` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

#[path = "../builder/src/jdk/locate.rs"]
#[expect(dead_code, reason = "only the compiler is needed here")]
mod locate;

const PARTS: [&str; 4] = ["agent", "api", "board", "desktop"];

const OPTIONS: &[&str] = &[
    "-J-XX:TieredStopAtLevel=1",
    "-J-XX:+UseSerialGC",
    "@../library/javac.args",
    "-parameters",
    "-Xdoclint:all/protected",
    "-Xdoclint/package:ibrik.harness,ibrik.harness.*",
    "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
    "-classpath",
    "declarations",
    "-sourcepath",
    "declarations:../library/src",
    "-implicit:none",
];

fn main() -> Result<(), Box<dyn Error>> {
    for input in PARTS.iter().chain(&["declarations", "../library/src"]) {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let classes = out.join("classes");
    if classes.exists() {
        fs::remove_dir_all(&classes)?;
    }
    let mut javac = Command::new(locate::Jdk::locate(None).map_err(|it| it.to_string())?.javac());
    javac.args(OPTIONS).arg("-d").arg(&classes);
    for part in PARTS {
        javac.args(files(Path::new(part))?);
    }
    if !javac.status()?.success() {
        return Err("the harness does not compile".into());
    }

    let mut list = String::new();
    for part in PARTS {
        let root = Path::new(part).canonicalize()?;
        let is_own = |class: &PathBuf| {
            let path = class.strip_prefix(&classes).unwrap_or(class).with_extension("");
            let outermost = path.to_string_lossy().split('$').next().map(|it| format!("{it}.java"));
            outermost.is_some_and(|source| root.join(source).exists())
        };
        let compiled = files(&classes)?.into_iter().filter(is_own).map(|it| (it, &classes));
        list += &format!("const {}: Files = &[", part.to_uppercase());
        let sources = if part == "api" { files(&root)? } else { Vec::new() };
        for (file, root) in compiled.chain(sources.into_iter().map(|it| (it, &root))) {
            list += &format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(root)?);
        }
        list += "];\n";
    }
    Ok(fs::write(out.join("parts.rs"), list)?)
}

/// Every file below `folder`, sorted.
fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}
