//! Builds what the `ibrik` binary embeds: the kernels and the loader of each board, their
//! sources for board crates, and its driver for `javac`.

mod cross;
#[expect(dead_code, reason = "only the compiler is needed here")]
#[path = "../../builder/src/jdk/locate.rs"]
mod locate;
mod sign_extensions;

use ibrik_boards::Description;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::{env, fs, io};

type Result = std::result::Result<(), Box<dyn Error>>;

const PACKAGE: &str = "ibrik-boards";

/// All that a kernel is made from, below the workspace.
const KERNEL_SOURCES: &[&str] = &[
    ".cargo",
    "Cargo.lock",
    "Cargo.toml",
    "arch",
    "boards",
    "classfile",
    "compiler",
    "console",
    "devices",
    "image",
    "jit",
    "kernel",
    "linker-scripts",
    "loader",
    "open-world",
    "runtime-core",
    "signature",
];

fn main() -> ExitCode {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let Err(error) = compile_java(&out).and_then(|()| build_kernels(&out)) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn compile_java(out: &Path) -> Result {
    println!("cargo::rerun-if-changed=java");
    let mut javac = Command::new(locate::Jdk::locate(None)?.javac());
    javac.args(["-Xlint:all", "-Werror", "java/SourceCompiler.java", "-d"]).arg(out);
    let outcome = javac.status();
    check(&javac, outcome)
}

fn build_kernels(out: &Path) -> Result {
    KERNEL_SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed=../{source}"));
    // One folder serves every host profile, so that `core` is built once.
    let target =
        out.ancestors().nth(4).filter(|it| it.join("CACHEDIR.TAG").exists()).unwrap_or(out);
    for boards in cross::by_target(ibrik_boards::ALL.iter().filter(|it| is_wanted(it.name))) {
        cross_build(&cross::cargo("build", PACKAGE, &boards, Path::new(".."), target)?, boards[0])?;
        if boards[0].chip.is_none() && is_wanted(OPEN_WORLD) {
            build_open_world_kernels(&boards, target)?;
        }
    }
    embed_sources(out)?;
    embed(out, target, "kernels.rs", |board| Some(board.name.into()))?;
    embed(out, target, "drivers.rs", |board| Some(format!("{}-drivers", board.name)))?;
    embed(out, target, "open.rs", |board| {
        (board.chip.is_none() && is_wanted(OPEN_WORLD)).then(|| format!("{}-open", board.name))
    })?;
    embed(out, target, "loaders.rs", |board| {
        board.storage.map(|_| format!("{}-loader", board.name))
    })
}

fn cross_build(cargo: &Command, board: &Description) -> Result {
    let output = sign_extensions::build(cargo, board.rust_target.as_ref(), |flag| {
        if flag == sign_extensions::AVOID {
            println!("cargo::warning=the kernels are larger and slower: see sign_extensions.rs");
        }
        let setting = setting(&format!("package.{PACKAGE}.rustflags=['{flag}']"));
        vec!["-Zprofile-rustflags".into(), setting]
    });
    check(cargo, output.map(|output| output.status))
}

/// Without link-time optimization, the boards share the work of compiling the linker and the compiler.
fn build_open_world_kernels(boards: &[&Description], target: &Path) -> Result {
    let rust_target = boards[0].rust_target.as_ref();
    let mut cargo = cross::command("build", rust_target, &cross::folder(target))?;
    cargo.current_dir("..").args(["--package", PACKAGE, "--features", OPEN_WORLD]);
    for Description { name, .. } in boards {
        cargo.args(["--features", name, "--bin", &format!("{name}-open")]);
    }
    cargo.arg(setting("lto=false"));
    // These are most of the time that it takes. The interpreter is generic, and so is not among them.
    for package in ["ibrik-classfile", "ibrik-compiler", "ibrik-jit", "ibrik-open-world"] {
        cargo.arg(setting(&format!("package.{package}.opt-level='s'")));
    }
    // A function of these is compiled only if something calls it.
    cargo.arg("-Zprofile-hint-mostly-unused");
    for package in ["alloc", "core", "ibrik-image", "libm"] {
        cargo.arg(setting(&format!("package.{package}.hint-mostly-unused=true")));
    }
    if sign_extensions::are_at_risk(rust_target) {
        cargo.arg(setting(&format!("rustflags=['{}']", sign_extensions::AVOID)));
        cargo.arg(setting("build-override.rustflags=[]"));
    }
    cross_build(&cargo, boards[0])
}

fn setting(of_profile: &str) -> String {
    format!("--config=profile.{}.{of_profile}", cross::PROFILE)
}

/// Writes a slice that has the path and the bytes of each file that a board crate is built with.
fn embed_sources(out: &Path) -> Result {
    let workspace = Path::new("..").canonicalize()?;
    let (mut left, mut rows) = (Vec::from_iter(KERNEL_SOURCES.iter().map(PathBuf::from)), vec![]);
    while let Some(path) = left.pop() {
        let (place, name) = (workspace.join(&path), path.file_name().unwrap_or_default());
        if name.as_encoded_bytes().starts_with(b".") || name == "on-target" || name == "target" {
            continue;
        }
        if place.is_dir() {
            for entry in fs::read_dir(place)? {
                left.push(path.join(entry?.file_name()));
            }
        } else {
            rows.push(format!("({path:?}, include_bytes!({place:?})),"));
        }
    }
    rows.sort();
    Ok(fs::write(out.join("sources.rs"), format!("&[{}]", rows.concat()))?)
}

/// Writes an array that has the bytes of each board's `binary`, if it has one that was built.
fn embed(
    out: &Path,
    target: &Path,
    file: &str,
    binary: fn(&Description) -> Option<String>,
) -> Result {
    let mut table = String::new();
    for board in ibrik_boards::ALL {
        let Some(binary) = binary(board).filter(|_| is_wanted(board.name)) else {
            table += "None,";
            continue;
        };
        let triple = Path::new(board.rust_target).file_stem().unwrap_or_default();
        let copy = out.join(&binary);
        fs::copy(cross::folder(target).join(triple).join(cross::PROFILE).join(binary), &copy)?;
        table += &format!("Some(include_bytes!({copy:?})),");
    }
    Ok(fs::write(out.join(file), format!("[{table}]"))?)
}

/// Among the names in `IBRIK_BOARDS`, it asks for the open-world kernels of those boards too.
const OPEN_WORLD: &str = "open-world";

/// `IBRIK_BOARDS=virt,malta` leaves the other kernels out, for a quicker build.
fn is_wanted(board: &str) -> bool {
    println!("cargo::rerun-if-env-changed=IBRIK_BOARDS");
    env::var("IBRIK_BOARDS").map_or(true, |list| list.split(',').any(|name| name == board))
}

fn check(command: &Command, outcome: io::Result<ExitStatus>) -> Result {
    match outcome {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("this command failed: {command:?}").into()),
        Err(cause) => {
            Err(format!("cannot run {}: {cause}", command.get_program().display()).into())
        }
    }
}
