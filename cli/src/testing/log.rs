//! Turns the steps of one board into results.
//!
//! Every case of the plan gets at least one entry, in the plan's order, whatever the board does.

use super::{accident, console};
use crate::output;
use anyhow::{Result, bail};
use ibrik_junit::events::{Position, Severity, Step, Thrown};
use ibrik_junit::{Fate, Plan};
use std::io::{self, Write};
use std::mem;
use std::time::{Duration, Instant};

/// How much is kept of each stream of a test. It is the end that is kept.
const MAX_OUTPUT_BYTES: usize = 256 << 10;

/// The results of one board.
pub struct Run {
    pub board: &'static str,
    pub entries: Vec<Entry>,
}

/// A test, one invocation of it, or the tear-down of a class if that fails.
pub struct Entry {
    pub class: String,
    pub name: String,
    pub display_name: Option<String>,
    pub time: Duration,
    pub verdict: Verdict,
    pub output: Captured,
}

#[derive(Clone)]
pub enum Verdict {
    Passed,
    Skipped(String),
    Failed(Thrown),
}

#[derive(Default)]
pub struct Captured {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

pub struct Log<'a> {
    plan: &'a Plan,
    run: Run,
    shows_output: bool,
    position: Position,
    /// The cases before this one have their entries.
    entered: usize,
    /// The last step of this boot, and when it began.
    step: Option<(Step, Instant)>,
    /// What has been printed since the last entry.
    output: Captured,
}

impl Entry {
    pub fn has_failed(&self) -> bool {
        matches!(self.verdict, Verdict::Failed(_))
    }
}

impl<'a> Log<'a> {
    pub fn new(plan: &'a Plan, board: &'static str, shows_output: bool) -> Log<'a> {
        let (run, position, output) =
            (Run { board, entries: Vec::new() }, Position::default(), Captured::default());
        Log { plan, run, shows_output, position, entered: 0, step: None, output }
    }

    /// Where a new boot is to start, unless nothing is left to run.
    pub fn next_position(&mut self) -> Option<Position> {
        self.step = None;
        let left = self.plan.cases.get(self.position.case..)?;
        left.iter().any(|case| case.fate == Fate::Runs).then_some(self.position)
    }

    pub fn stdout(&mut self, bytes: &[u8]) {
        keep(&mut self.output.stdout, bytes);
        if self.shows_output {
            let _ = io::stdout().write_all(bytes);
        }
    }

    pub fn stderr(&mut self, bytes: &[u8]) {
        keep(&mut self.output.stderr, bytes);
        if self.shows_output {
            let _ = io::stderr().write_all(bytes);
        }
    }

    pub fn began(&mut self, step: Step) -> Result<()> {
        let cases = |group: usize| self.plan.groups.get(group).map(|it| it.cases.clone());
        let first_case = match step {
            Step::SetUp { group } => cases(group).map(|it| it.start),
            Step::TearDown { group } => cases(group).map(|it| it.end),
            Step::Arguments { case } | Step::Test { case, .. } => {
                self.plan.cases.get(case).map(|_| case)
            }
        };
        let Some(first_case) = first_case else {
            bail!("the board runs a test that is not in the plan")
        };
        self.catch_up(first_case)?;
        self.step = Some((step, Instant::now()));
        Ok(())
    }

    pub fn ended(&mut self, time: Duration, thrown: Option<Thrown>) -> Result<()> {
        let Some((step, _)) = self.step.clone() else { return Ok(()) };
        let verdict = match thrown {
            None => Verdict::Passed,
            Some(Thrown { severity: Severity::Assumption, message, .. }) => {
                Verdict::Skipped(message)
            }
            Some(thrown) => Verdict::Failed(thrown),
        };
        let behind = |case: usize| Position { case, invocations: 0 };
        let position = match (step, verdict) {
            (Step::Test { case, invocation: 0, .. }, verdict) => {
                self.enter_case(case, "", time, verdict)?;
                behind(case + 1)
            }
            (Step::Test { case, invocation, title }, verdict) => {
                let number = format!("[{invocation}]");
                let suffix = format!(" {number} {}", title.trim_start_matches(&number).trim());
                self.enter_case(case, suffix.trim_end(), time, verdict)?;
                Position { case, invocations: invocation }
            }
            (Step::TearDown { .. }, Verdict::Passed | Verdict::Skipped(_)) => {
                if let Some(Entry { output, .. }) = self.run.entries.last_mut() {
                    output.stdout.append(&mut self.output.stdout);
                    output.stderr.append(&mut self.output.stderr);
                }
                return Ok(());
            }
            (_, Verdict::Passed) => return Ok(()),
            (Step::Arguments { case }, verdict) => {
                self.enter_case(case, "", time, verdict)?;
                behind(case + 1)
            }
            (Step::TearDown { group }, verdict) => {
                self.enter(group, "(after all)".into(), None, time, verdict)?;
                behind(self.plan.groups[group].cases.end)
            }
            (Step::SetUp { group }, verdict) => {
                let cases = self.plan.groups[group].cases.clone();
                for case in cases.start.max(self.position.case)..cases.end {
                    if self.plan.cases[case].fate == Fate::Runs {
                        self.catch_up(case)?;
                        self.enter_case(case, "", Duration::ZERO, verdict.clone())?;
                    }
                }
                behind(cases.end)
            }
        };
        self.position = self.position.max(position);
        Ok(())
    }

    /// Blames the last step. Even if that has ended, it has left behind whatever struck.
    pub fn died(&mut self, cause: Thrown) -> Result<()> {
        let Some((_, since)) = self.step else {
            let said = String::from_utf8_lossy(&self.output.stderr);
            bail!(
                "no test could start on {}: {}\n{said}  help: try a larger --heap or --stack",
                self.run.board,
                cause.message
            );
        };
        self.ended(since.elapsed(), Some(cause))
    }

    pub fn finish(mut self) -> Result<Run> {
        self.catch_up(self.plan.cases.len())?;
        Ok(self.run)
    }

    /// Enters the cases before `end` that the board has passed over.
    fn catch_up(&mut self, end: usize) -> Result<()> {
        let output = mem::take(&mut self.output);
        for case in self.entered..end {
            let failed = |class, message: &str| Verdict::Failed(accident(class, message.into()));
            let verdict = match &self.plan.cases[case].fate {
                Fate::Disabled(reason) => Verdict::Skipped(reason.clone()),
                Fate::Refused(reason) => failed("ibrik.Refused", reason),
                Fate::Runs => failed("ibrik.Fault", "the board did not report this test"),
            };
            self.enter_case(case, "", Duration::ZERO, verdict)?;
        }
        self.output = output;
        Ok(())
    }

    fn enter_case(
        &mut self,
        index: usize,
        suffix: &str,
        time: Duration,
        verdict: Verdict,
    ) -> Result<()> {
        let case = &self.plan.cases[index];
        self.entered = self.entered.max(index + 1);
        self.enter(
            case.group,
            format!("{}{suffix}", case.method),
            case.display_name.as_deref(),
            time,
            verdict,
        )
    }

    fn enter(
        &mut self,
        group: usize,
        name: String,
        display_name: Option<&str>,
        time: Duration,
        verdict: Verdict,
    ) -> Result<()> {
        let group = &self.plan.groups[group];
        let titles: Vec<&str> =
            group.display_name.as_deref().into_iter().chain(display_name).collect();
        let entry = Entry {
            class: group.class.clone(),
            name,
            display_name: (!titles.is_empty()).then(|| titles.join(": ")),
            time,
            verdict,
            output: mem::take(&mut self.output),
        };
        output::report(console::line(self.run.board, &entry))?;
        self.run.entries.push(entry);
        Ok(())
    }
}

/// What a filter is matched with.
pub fn name(plan: &Plan, case: usize) -> String {
    let case = &plan.cases[case];
    format!("{}.{}", plan.groups[case.group].class, case.method)
}

fn keep(kept: &mut Vec<u8>, bytes: &[u8]) {
    kept.extend(bytes);
    if kept.len() > 2 * MAX_OUTPUT_BYTES {
        kept.splice(..kept.len() - MAX_OUTPUT_BYTES, *b"[earlier output is left out]\n");
    }
}
