//! What the runner tells the host, and where the host tells it to start.
//!
//! Records travel on standard output, between the bytes that tests print, which keeps the two in
//! order. A record is `\x1eibrik-test`, then `\x1f` before each field, then `\x1e`.

use crate::emit::GENERATED;
use std::time::Duration;

const OPENING: &[u8] = b"\x1eibrik-test\x1f";
const CLOSING: u8 = 0x1e;

/// Frames that lead to the place of a failure, and say nothing of it.
const ASSERTION_FRAMES: [&str; 3] = ["org.junit.", "org.hamcrest.", "org.opentest4j."];

/// The first of the tests that are still to run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub case: usize,
    /// How many invocations of that case are over.
    pub invocations: usize,
}

impl Position {
    /// All of the runner's standard input.
    pub fn to_input(self) -> Vec<u8> {
        format!("{} {}\n", self.case, self.invocations).into()
    }
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Output(Vec<u8>),
    Began(Step),
    Ended {
        time: Duration,
        thrown: Option<Thrown>,
    },
    /// The board is in no state for more tests, and stops.
    Restart,
    Done,
}

/// A stretch of the user's code. Groups and cases are indices into the plan.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    SetUp {
        group: usize,
    },
    TearDown {
        group: usize,
    },
    Arguments {
        case: usize,
    },
    /// Invocations count from 1. Zero is the only one of a plain test.
    Test {
        case: usize,
        invocation: usize,
        title: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thrown {
    pub severity: Severity,
    pub class: String,
    pub message: String,
    /// Without the frames of the runner and of the assertions.
    pub trace: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Assumption,
    Assertion,
    Error,
}

#[derive(Default)]
pub struct Decoder {
    /// What may be the start of a record.
    held: Vec<u8>,
}

impl Decoder {
    pub fn receive(&mut self, bytes: &[u8]) -> Vec<Event> {
        let (mut events, mut output) = (Vec::new(), Vec::new());
        for &byte in bytes {
            if self.held.len() >= OPENING.len() && byte == CLOSING {
                if let Some(event) = parse(&String::from_utf8_lossy(&self.held[OPENING.len()..])) {
                    events.extend([Event::Output(std::mem::take(&mut output)), event]);
                    self.held.clear();
                    continue;
                }
                output.append(&mut self.held);
            } else if OPENING.get(self.held.len()).is_some_and(|&next| next != byte) {
                output.append(&mut self.held);
            }
            let is_record = !self.held.is_empty() || byte == OPENING[0];
            if is_record { &mut self.held } else { &mut output }.push(byte);
        }
        events.push(Event::Output(output));
        events.retain(|event| *event != Event::Output(Vec::new()));
        events
    }
}

fn parse(record: &str) -> Option<Event> {
    let fields: Vec<&str> = record.split('\x1f').collect();
    let time = |nanos: &str| nanos.parse().ok().map(Duration::from_nanos);
    Some(match fields[..] {
        ["done"] => Event::Done,
        ["restart"] => Event::Restart,
        ["passed", nanos] => Event::Ended { time: time(nanos)?, thrown: None },
        [kind, id, invocation, title] => {
            let (id, invocation) = (id.parse().ok()?, invocation.parse().ok()?);
            Event::Began(match kind {
                "set-up" => Step::SetUp { group: id },
                "tear-down" => Step::TearDown { group: id },
                "arguments" => Step::Arguments { case: id },
                "test" => Step::Test { case: id, invocation, title: title.into() },
                _ => return None,
            })
        }
        [outcome, nanos, class, message, trace] => {
            let severity = match outcome {
                "aborted" => Severity::Assumption,
                "failed" => Severity::Assertion,
                "error" => Severity::Error,
                _ => return None,
            };
            let (class, message) = (class.into(), message.into());
            let thrown = Thrown { severity, class, message, trace: trim_trace(trace) };
            Event::Ended { time: time(nanos)?, thrown: Some(thrown) }
        }
        _ => return None,
    })
}

/// Cuts each stack in `text` down to the frames between the assertion and the runner.
pub fn trim_trace(text: &str) -> String {
    let (mut kept, mut is_above_user, mut is_below_user) = (String::new(), true, false);
    for line in text.lines() {
        let is_wanted = match line.trim_start().strip_prefix("at ") {
            Some(frame) => {
                is_above_user &= ASSERTION_FRAMES.iter().any(|it| frame.starts_with(it));
                is_below_user |= frame.starts_with("ibrik.test.") || frame.contains(GENERATED);
                !is_above_user && !is_below_user
            }
            None => {
                (is_above_user, is_below_user) = (true, false);
                !(line.trim_start().starts_with("... ") && line.ends_with(" more"))
            }
        };
        if is_wanted {
            kept.extend([line, "\n"]);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_found_wherever_the_stream_is_cut() {
        let stream = b"a\x1e\x1eibrik\x1eibrik-test\x1fno\x1eibrik-test\x1fdone\x1eb";
        for cut in 0..stream.len() {
            let mut decoder = Decoder::default();
            let mut seen = Vec::new();
            for event in
                [&stream[..cut], &stream[cut..]].into_iter().flat_map(|it| decoder.receive(it))
            {
                match event {
                    Event::Output(bytes) => seen.extend(bytes),
                    other => seen.extend(format!("<{other:?}>").bytes()),
                }
            }
            assert_eq!(seen, b"a\x1e\x1eibrik\x1eibrik-test\x1fno<Done>b", "{cut}");
        }
    }

    #[test]
    fn a_trace_keeps_the_users_frames() {
        let trace = "E: m\n\tat org.junit.Assert.fail(A)\n\tat T.f(T)\n\tat org.junit.Assert.all(A)\n\
                     \tat T.g(T)\n\tat T$ibrik$1.invoke(U)\n\tat java.lang.Thread.run(T)\n\
                     Caused by: C\n\tat T.h(T)\n\t... 3 more\n";
        let kept = "E: m\n\tat T.f(T)\n\tat org.junit.Assert.all(A)\n\tat T.g(T)\nCaused by: C\n\tat T.h(T)\n";
        assert_eq!(trim_trace(trace), kept);
    }
}
