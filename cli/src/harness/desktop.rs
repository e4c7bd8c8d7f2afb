//! Runs the program on the host's own JVM. Each start is a new process, as each boot is a new heap.

use super::relay::{Mail, Relay};
use crate::cleanup::{Child, Scratch};
use crate::connection::Sink;
use crate::options;
use crate::project::{self, Scope};
use anyhow::{Context, Result, anyhow};
use ibrik_builder::api;
use ibrik_builder::firmware::LaunchOptions;
use ibrik_builder::jdk::Jdk;
use std::env;
use std::ffi::OsString;
use std::io::{self, Read};
use std::process::Command;
use std::thread::{self, JoinHandle};
use std::time::Duration;

const JVM_OPTIONS: &[&str] = &[
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    // Standard output is the agent's.
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    // As on a board.
    "-Dfile.encoding=UTF-8",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
];

const DUMP_TIME: Duration = Duration::from_secs(1);

pub struct Desktop {
    jdk: Jdk,
    options: Vec<OsString>,
    main_class: OsString,
    _jars: Scratch,
}

pub struct Jvm {
    child: Child,
    relay: JoinHandle<Result<()>>,
}

impl Desktop {
    pub fn prepare(program: &options::Program) -> Result<Desktop> {
        let (jdk, jars) = (Jdk::locate(program.jdk.as_deref())?, Scratch::new()?);
        let agent = jars.write("agent.jar", &ibrik_harness::desktop_agent_jar())?;
        let boot = env::join_paths([&agent, &jars.write("api.jar", &api::classes_jar())?])?;
        let class_path = project::class_path(program.class_path.as_deref(), &jdk, Scope::Main)?;
        let trace = if program.additions.classes.tracer { "=trace" } else { "" };
        let mut options: Vec<OsString> = vec![
            format!("-Xbootclasspath/a:{}", boot.display()).into(),
            format!("-javaagent:{}{trace}", agent.display()).into(),
            "-cp".into(),
            env::join_paths(class_path)?,
        ];
        options.extend(program.assertions().map(Into::into));
        Ok(Desktop { jdk, options, main_class: program.name.clone(), _jars: jars })
    }

    pub fn start(&self, launch: &LaunchOptions, mut relay: Relay, mut mail: Mail) -> Result<Jvm> {
        let mut java = Command::new(self.jdk.tool("java"));
        java.args(JVM_OPTIONS).args(ibrik_harness::DESKTOP_OPTIONS).args(&self.options);
        java.args(launch.properties.iter().map(|it| format!("-D{it}")));
        java.arg(&self.main_class).args(&launch.arguments).env("LC_ALL", "C.UTF-8");
        let (child, mut pipes) = Child::spawn(&mut java)
            .with_context(|| format!("cannot run {}", java.get_program().display()))?;

        let (switchboard, number) = (relay.switchboard.clone(), relay.number);
        thread::spawn(move || io::copy(&mut mail, &mut pipes.stdin));
        let errors = thread::spawn(move || {
            for_each_piece(pipes.stderr, |bytes| Ok(switchboard.log(number, bytes)?))
        });
        let relay = thread::spawn(move || {
            for_each_piece(pipes.stdout, |bytes| relay.stdout(bytes))?;
            // Its last words come before the news of its end.
            errors.join().unwrap_or(Ok(()))
        });
        Ok(Jvm { child, relay })
    }
}

impl Jvm {
    /// The JVM prints them on standard error, and says nothing when it has finished.
    pub fn dump_threads(&self) {
        self.child.quit();
        thread::sleep(DUMP_TIME);
    }

    pub fn status(self) -> Result<i32> {
        self.relay.join().map_err(|_| anyhow!("the relay has failed"))??;
        let status = self.child.wait()?;
        status.code().with_context(|| format!("the desktop JVM was ended from outside ({status})"))
    }
}

fn for_each_piece(mut stream: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut buffer = [0; 1 << 14];
    loop {
        match stream.read(&mut buffer)? {
            0 => return Ok(()),
            count => take(&buffer[..count])?,
        }
    }
}
