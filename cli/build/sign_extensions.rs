//! Keeps a fault of LLVM 22 out of the MIPS64 kernels.
//!
//! LLVM takes `SLL64_64`, which sign-extends the low half of a register, for a move. If the register
//! allocator spills its operand or its result, it makes a plain load or store of it, and the upper
//! half stays what it was (llvm/llvm-project#213419). No option turns just that off.
//!
//! The instruction is rare, and [`AVOID`] costs a sixth more code. So a kernel's last crate, which
//! with link-time optimization is all of it, is compiled as usual while the instructions are counted.
//! Only if the allocator has lost one is it compiled again.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Output, Stdio};

/// Only the DAG combiner makes what that instruction is selected for.
pub const AVOID: &str = "-Cllvm-args=-combiner-disabled";

/// Prints each function on both sides of the allocator. The time that this takes grows with the
/// square of a crate's size: seconds for a kernel, and minutes for the compiler.
const PRINT: &str = "-Cllvm-args=-print-before=greedy -print-after=virtregrewriter \
                     -print-slotindexes=false -print-regmask-num-regs=0";

pub fn are_at_risk(target: &OsStr) -> bool {
    let name = std::path::Path::new(target).file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b"mips64")
}

/// Runs `cargo`. `for_last_crate` gives the further arguments that pass it a flag for rustc.
pub fn build(
    cargo: &Command,
    target: &OsStr,
    for_last_crate: impl Fn(&str) -> Vec<String>,
) -> io::Result<Output> {
    let cargo = |flag: Option<&str>| {
        let mut cargo = copy(cargo);
        cargo.args(flag.into_iter().flat_map(&for_last_crate)).stdin(Stdio::null());
        cargo
    };
    let plainly = |flag| cargo(flag).stderr(Stdio::inherit()).output();
    if !are_at_risk(target) {
        return plainly(None);
    }
    let mut child = cargo(Some(PRINT)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let messages = BufReader::new(child.stderr.take().expect("it is piped"));
    let counter = std::thread::spawn(|| count_lost(messages, io::stderr()));
    let output = child.wait_with_output()?;
    let lost = counter.join().expect("counting does not panic")?;
    if lost == 0 || !output.status.success() { Ok(output) } else { plainly(Some(AVOID)) }
}

fn copy(command: &Command) -> Command {
    let mut copy = Command::new(command.get_program());
    copy.args(command.get_args()).current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => copy.env(name, value),
            None => copy.env_remove(name),
        };
    }
    copy
}

/// Passes on all that is not LLVM's. Cargo mixes the lines of crates that it compiles side by side,
/// so each line must speak for itself: `%` starts a virtual register, and `$` a real one.
fn count_lost(messages: impl BufRead, mut others: impl Write) -> io::Result<i64> {
    let (mut lost, mut open_functions) = (0, 0_u32);
    for line in messages.split(b'\n') {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        if let Some((result, _)) = line.split_once(" = SLL64_64 ") {
            lost += if result.contains('%') { 1 } else { -1 };
        } else if line.starts_with("# *** IR Dump ") {
            open_functions += 1;
        } else if line.starts_with("# End machine code ") {
            open_functions = open_functions.saturating_sub(1);
        } else if open_functions == 0 && !line.is_empty() {
            writeln!(others, "{line}")?;
        }
    }
    Ok(lost)
}

#[test]
fn an_instruction_that_the_allocator_drops_is_counted() {
    let function = |side, body| format!("# *** IR Dump {side}\n{body}# End machine code for f\n\n");
    let before = function("Before", "  %1:gpr64 = SLL64_64 %0:gpr64\n");
    let kept = function("After", "  renamable $a0_64 = SLL64_64 killed renamable $a1_64\n");
    let folded = function("After", "  SD killed renamable $a1_64, %stack.0, 0\n");
    for (after, lost) in [(kept, 0), (folded, 1)] {
        let (messages, mut others) = (format!("warning: a\n{before}{after}error: b\n"), Vec::new());
        assert_eq!(count_lost(messages.as_bytes(), &mut others).unwrap(), lost);
        assert_eq!(others, b"warning: a\nerror: b\n");
    }
}
