//! Links each board's tests as its kernel is linked.

use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../linker-scripts");
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../linker-scripts");
    for binary in fs::read_dir("src/bin")? {
        let binary = binary?.path();
        let board = binary.file_stem().unwrap_or_default().display();
        let map = scripts.join(format!("memory/{board}.ld"));
        for script in [&map, &scripts.join("kernel.ld"), Path::new("defmt.x")] {
            println!("cargo::rustc-link-arg-bin={board}=-T{}", script.display());
        }
    }
    Ok(())
}
