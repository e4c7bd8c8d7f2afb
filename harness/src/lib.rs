//! Drives a program from a JUnit test on the host, and traces its hardware.
//!
//! ```text
//! test, models, api/ <- packets -> ibrik harness <- console link -> agent/ + board/, program
//!                                                <- pipes --------> agent/ + desktop/, program
//! ```
//!
//! Nearly all of it is Java, which this crate embeds. None of that is in the class library: it is
//! added to the class path of a build that asks for it, so no other firmware can hold any.

#![forbid(unsafe_code)]

pub mod waveform;
pub mod wire;

use ibrik_builder::api;
use ibrik_builder::classpath::ClassPath;
use ibrik_classfile::ClassFile;

/// Each file's path in a jar, and its bytes.
type Files = &'static [(&'static str, &'static [u8])];

include!(concat!(env!("OUT_DIR"), "/parts.rs"));

pub const ARTIFACT: &str = "ibrik-harness";

/// Runs a folder's tests for `ibrik verify`. It is compiled against the JUnit that they use.
pub const LAUNCHER_SOURCE: &str = include_str!("../launcher/Launcher.java");
pub const LAUNCHER_CLASS: &str = "ibrik.verify.Launcher";

/// What the JVM needs beside [`desktop_agent_jar`], which must be on its boot class path.
pub const DESKTOP_OPTIONS: [&str; 2] = [
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
];

const MODULE: &str = "ibrik.harness";
const TEST_PRELUDE: &str = "ibrik/vm/TestPrelude";
const TRACE_PRELUDE: &str = "ibrik/vm/TracePrelude";

/// The agent's classes that the host's side shares.
const SHARED: [&str; 2] = ["ibrik/vm/agent/Message", "ibrik/vm/agent/TraceText"];

/// What a build holds beside the program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Additions {
    /// Devices, time and the standard streams are a test's.
    pub agent: bool,
    /// Each operation of a device is printed.
    pub tracer: bool,
}

impl Additions {
    pub fn add_to(self, class_path: &mut ClassPath) {
        if self == Additions::default() {
            return;
        }
        let is_wanted = |path: &str| self.agent || path.starts_with(TRACE_PRELUDE);
        for (_, bytes) in AGENT.iter().chain(BOARD.iter().filter(|(path, _)| is_wanted(path))) {
            class_path.define(ClassFile::parse(bytes).expect("javac wrote it"));
        }
        // The tracer wraps the agent's devices.
        for (is_wanted, prelude) in [(self.agent, TEST_PRELUDE), (self.tracer, TRACE_PRELUDE)] {
            if is_wanted {
                class_path.add_prelude(prelude);
            }
        }
    }
}

pub fn classes_jar() -> Vec<u8> {
    let shared =
        AGENT.iter().filter(|(path, _)| SHARED.iter().any(|it| path.starts_with(it))).copied();
    api::jar(MODULE, "", api_files(".class").chain(shared))
}

/// With the Javadoc, which is where an IDE takes it from.
pub fn sources_jar() -> Vec<u8> {
    api::jar(MODULE, "", api_files(".java"))
}

/// For `-javaagent`.
pub fn desktop_agent_jar() -> Vec<u8> {
    let attributes =
        "Premain-Class: ibrik.vm.agent.DesktopAgent\r\nCan-Retransform-Classes: true\r\n";
    api::jar("ibrik.agent", attributes, AGENT.iter().chain(DESKTOP).copied())
}

fn api_files(extension: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    API.iter().copied().filter(move |(path, _)| path.ends_with(extension))
}
