//! Sums up the sources that a firmware and the compiler of its app images must have in common.

use std::path::{Path, PathBuf};
use std::{fs, io};

const CRATES: [&str; 6] = ["classfile", "compiler", "image", "jit", "open-world", "runtime-core"];

fn main() -> io::Result<()> {
    let mut files = Vec::new();
    for name in CRATES {
        println!("cargo::rerun-if-changed=../{name}/src");
        list(&Path::new("..").join(name).join("src"), &mut files)?;
    }
    files.sort();
    let mut sum = crc32fast::Hasher::new();
    for file in files {
        sum.update(&fs::read(file)?);
    }
    println!("cargo::rustc-env=IBRIK_REVISION={}", sum.finalize());
    Ok(())
}

fn list(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => list(&path, files)?,
            path if path.extension().is_some_and(|it| it == "rs") => files.push(path),
            _ => {}
        }
    }
    Ok(())
}
