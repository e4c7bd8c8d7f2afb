//! Links each board's firmware and loader with its memory map and a shared script.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../linker-scripts");
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("../linker-scripts");
    for map in fs::read_dir(scripts.join("memory"))? {
        let map = map?.path();
        let board = map.file_stem().unwrap_or_default().to_string_lossy();
        let feature = format!("CARGO_FEATURE_{}", board.to_uppercase().replace('-', "_"));
        if env::var_os(feature).is_some() {
            let has_flash = fs::read_to_string(&map)?.contains("FLASH");
            let shared = scripts.join(if has_flash { "in-place.ld" } else { "kernel.ld" });
            for script in [&map, &shared, Path::new("defmt.x")] {
                println!("cargo::rustc-link-arg-bin={board}=-T{}", script.display());
                println!("cargo::rustc-link-arg-bin={board}-drivers=-T{}", script.display());
                if !has_flash {
                    println!("cargo::rustc-link-arg-bin={board}-open=-T{}", script.display());
                }
            }
            for binary in ["", "-drivers"].iter().filter(|_| has_flash) {
                println!("cargo::rustc-link-arg-bin={board}{binary}=--emit-relocs");
            }
            if Path::new("src").join(&*board).join("loader.rs").exists() {
                for script in [&map, &scripts.join("loader.ld")] {
                    println!("cargo::rustc-link-arg-bin={board}-loader=-T{}", script.display());
                }
            }
        }
    }
    Ok(())
}
