//! A folder to run `ibrik` in, and the programs that tests share.

use ibrik_builder::jdk::Jdk;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use tempfile::TempDir;

pub const BOARDS: usize = ibrik_boards::ALL.len();

/// All but the microcontrollers, which come last.
pub fn boards() -> impl Iterator<Item = &'static str> {
    ibrik_boards::large().map(|board| board.name)
}

pub fn all_boards() -> impl Iterator<Item = &'static str> {
    ibrik_boards::ALL.iter().map(|board| board.name)
}

/// A file of this repository.
pub fn repository(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

pub struct Sandbox {
    folder: TempDir,
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        let sandbox = Sandbox { folder: TempDir::new().unwrap() };
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    /// A sandbox in which `probe.elf` is `Probe.java`, built for `board`.
    pub fn with_probe(board: &str) -> Sandbox {
        static BUILT: [OnceLock<Vec<u8>>; BOARDS] = [const { OnceLock::new() }; BOARDS];
        let firmware = BUILT[all_boards().position(|it| it == board).unwrap()].get_or_init(|| {
            let sandbox = Sandbox::new();
            sandbox.write("Probe.java", include_str!("Probe.java"));
            sandbox.run(&format!("build --board {board} -o probe.elf Probe.java")).succeeded();
            sandbox.read("probe.elf")
        });
        let sandbox = Sandbox::new();
        sandbox.write("probe.elf", firmware);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Compiles `source`, whose classes are not public, into the folder `out`.
    pub fn compile(&self, out: &str, source: &str) {
        self.write("Source.java", source);
        self.jdk_tool("javac", &format!("-cp {out} -d {out} Source.java"));
    }

    pub fn jdk_tool(&self, tool: &str, arguments: &str) {
        let mut command = Command::new(Jdk::locate(None).unwrap().tool(tool));
        command
            .arg("-J-XX:TieredStopAtLevel=1")
            .args(arguments.split(' '))
            .current_dir(&self.folder);
        Outcome::of(&mut command).succeeded();
    }

    /// `ibrik` with the words of `line`. It keeps its temporary files in the folder `tmp`.
    pub fn ibrik(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ibrik"));
        let mut words = line.split(' ');
        command.args(words.next());
        if line.starts_with("run ") {
            command.args(["--timeout", "120"]);
        }
        command.args(words).current_dir(&self.folder).stdin(Stdio::null());
        command.env("TMPDIR", self.path("tmp")).env_remove("CLASSPATH");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        let outcome = Outcome::of(&mut self.ibrik(line));
        self.assert_no_temporary_files();
        outcome
    }

    pub fn assert_no_temporary_files(&self) {
        assert_eq!(fs::read_dir(self.path("tmp")).unwrap().count(), 0);
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn succeeded(self) -> Outcome {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self
    }

    /// Checks for success, this output, and nothing on standard error.
    #[track_caller]
    pub fn printed(self, expected: &str) {
        assert_eq!((self.status, &*self.stdout, &*self.stderr), (Some(0), expected, ""));
    }

    /// Checks for one error with a remedy, which mentions each of `facts`.
    #[track_caller]
    pub fn refused(self, facts: &[&str]) {
        let Outcome { status, stdout, stderr } = &self;
        assert_eq!((*status, &**stdout), (Some(1), ""), "{self:#?}");
        assert!(stderr.starts_with("error: ") && !stderr.contains("\nerror: "), "{stderr}");
        for fact in facts.iter().chain(&["\n  help: "]) {
            assert!(stderr.contains(fact), "no {fact:?} in: {stderr}");
        }
    }
}
