//! Builds what the `ibrik` binary embeds: one kernel for each board, and its driver for `javac`.

mod cross;
#[expect(dead_code, reason = "only the compiler is needed here")]
#[path = "../../builder/src/jdk/locate.rs"]
mod locate;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result = std::result::Result<(), Box<dyn Error>>;

/// All that a kernel is made from, below the workspace.
const KERNEL_SOURCES: &[&str] = &[
    ".cargo",
    "Cargo.lock",
    "Cargo.toml",
    "arch",
    "boards",
    "classfile",
    "console",
    "image",
    "kernel",
    "linker-scripts",
    "runtime-core",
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
    run(javac.args(["-Xlint:all", "-Werror", "java/SourceCompiler.java", "-d"]).arg(out))
}

fn build_kernels(out: &Path) -> Result {
    KERNEL_SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed=../{source}"));
    // One folder serves every host profile, so that `core` is built once.
    let target =
        out.ancestors().nth(4).filter(|it| it.join("CACHEDIR.TAG").exists()).unwrap_or(out);
    for boards in cross::by_target(ibrik_boards::ALL.iter().filter(|it| is_wanted(it.name))) {
        run(&mut cross::cargo("build", "ibrik-boards", &boards, Path::new(".."), target)?)?;
    }
    let mut table = String::new();
    for board in ibrik_boards::ALL {
        if !is_wanted(board.name) {
            table += "None,";
            continue;
        }
        let triple = Path::new(board.rust_target).file_stem().unwrap_or_default();
        let kernel = cross::folder(target).join(triple).join(cross::PROFILE).join(board.name);
        let copy = out.join(board.name);
        fs::copy(kernel, &copy)?;
        table += &format!("Some(include_bytes!({copy:?})),");
    }
    Ok(fs::write(out.join("kernels.rs"), format!("[{table}]"))?)
}

/// `IBRIK_BOARDS=virt,malta` leaves the other kernels out, for a quicker build.
fn is_wanted(board: &str) -> bool {
    println!("cargo::rerun-if-env-changed=IBRIK_BOARDS");
    env::var("IBRIK_BOARDS").map_or(true, |list| list.split(',').any(|name| name == board))
}

fn run(command: &mut Command) -> Result {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(_) => Err(format!("this command failed: {command:?}").into()),
        Err(cause) => {
            Err(format!("cannot run {}: {cause}", command.get_program().display()).into())
        }
    }
}
