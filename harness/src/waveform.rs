//! Turns the lines of `--trace hal` into a value change dump (IEEE 1364, section 18).
//!
//! A program for a board seldom ends, so the file is whole after every line: changes are appended,
//! and it is written anew only when a signal is first seen. The trace knows when a transfer ended and
//! not how long it took. So what would fall on one instant is spread out by [`STEP_NS`].

use std::fmt::Write;

const MARKER: &str = "[hal] ";
const STEP_NS: u64 = 1_000;

#[derive(Default)]
pub struct Waveform {
    signals: Vec<Signal>,
    changes: String,
    /// Of the last change.
    time: u64,
    /// What the trace's times are counted from.
    pub origin: u64,
    line: Vec<u8>,
    /// How many signals and how many bytes of the changes the file has.
    written: Option<(usize, usize)>,
}

struct Signal {
    scope: String,
    name: &'static str,
    form: Form,
    changed: Option<u64>,
}

#[derive(Clone, Copy)]
enum Form {
    Wire(u32),
    Real,
}

/// What brings the file up to date.
#[derive(Debug, PartialEq, Eq)]
pub enum Update<'a> {
    Replace(String),
    Append(&'a str),
}

impl Waveform {
    /// Takes standard error, in pieces of any size. Whatever is not a trace is passed over.
    pub fn receive(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if byte != b'\n' {
                self.line.push(byte);
                continue;
            }
            let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
            line.rsplit_once(MARKER).and_then(|(_, event)| self.draw(event));
        }
    }

    pub fn take_update(&mut self) -> Update<'_> {
        match self.written.replace((self.signals.len(), self.changes.len())) {
            Some((signals, bytes)) if signals == self.signals.len() => {
                Update::Append(&self.changes[bytes..])
            }
            _ => Update::Replace(self.header() + &self.changes),
        }
    }

    fn draw(&mut self, event: &str) -> Option<()> {
        let (event, failure) =
            event.split_once(" failed: ").map_or((event, None), |(a, b)| (a, Some(b)));
        let [time, kind, name, what @ ..] = &Vec::from_iter(event.split(' '))[..] else {
            return None;
        };
        let (seconds, nanoseconds) = time.split_once('.')?;
        let time = seconds
            .parse::<u64>()
            .ok()?
            .checked_mul(1_000_000_000)?
            .checked_add(nanoseconds.parse().ok()?)?;
        self.move_to(time.checked_add(self.origin)?.min(1 << 63));
        let scope = &name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        match (*kind, what) {
            ("pin", [_, level @ ("high" | "low")]) if failure.is_none() => {
                self.change(
                    scope,
                    "level",
                    Form::Wire(1),
                    if *level == "high" { "1" } else { "0" },
                );
            }
            ("adc", ["sample", sample]) => {
                self.change(scope, "sample", Form::Real, &sample.parse::<u32>().ok()?.to_string())
            }
            ("pwm", ["pulse", high, "of", period, _]) if failure.is_none() => {
                let [high, period] = [high, period].map(|it| it.parse::<u32>().ok().map(f64::from));
                let period = period.filter(|&it| it > 0.0)?;
                self.change(scope, "duty", Form::Real, &(high? / period).to_string());
                self.change(scope, "hertz", Form::Real, &(1e9 / period).to_string());
            }
            ("i2c" | "spi" | "uart", ["at" | "select" | "write" | "read", ..]) => {
                self.transfer(scope, what, failure.is_some());
            }
            _ => {}
        }
        Some(())
    }

    /// Each lane holds its bytes in turn, and floats between transfers.
    fn transfer(&mut self, scope: &str, words: &[&str], has_failed: bool) {
        const BYTE: Form = Form::Wire(8);
        let (mut lane, mut used) = ("", Vec::new());
        if has_failed {
            self.change(scope, "failed", Form::Wire(1), "1");
        }
        for &word in words {
            let value = match word {
                "at" | "select" | "write" | "read" => {
                    lane = ["address", "select", "write", "read"]
                        .into_iter()
                        .find(|it| *it == word)
                        .unwrap_or("address");
                    continue;
                }
                _ if lane == "select" => word.parse(),
                _ => u8::from_str_radix(word.trim_start_matches("0x"), 16),
            };
            let Ok(value) = value else { break };
            self.change(scope, lane, BYTE, &format!("{value:08b}"));
            if matches!(lane, "write" | "read") {
                self.move_to(self.time + STEP_NS);
            }
            if !used.contains(&lane) {
                used.push(lane);
            }
        }
        used.into_iter().for_each(|lane| self.change(scope, lane, BYTE, "zzzzzzzz"));
        if has_failed {
            self.change(scope, "failed", Form::Wire(1), "0");
        }
    }

    fn move_to(&mut self, time: u64) {
        if time > self.time {
            self.time = time;
            let _ = writeln!(self.changes, "#{time}");
        }
    }

    fn change(&mut self, scope: &str, name: &'static str, form: Form, value: &str) {
        let known = self.signals.iter().position(|it| it.scope == scope && it.name == name);
        let index = known.unwrap_or_else(|| {
            self.signals.push(Signal { scope: scope.into(), name, form, changed: None });
            self.signals.len() - 1
        });
        if self.signals[index].changed == Some(self.time) {
            self.move_to(self.time + STEP_NS);
        }
        self.signals[index].changed = Some(self.time);
        let _ = match form {
            Form::Wire(1) => writeln!(self.changes, "{value}{}", code(index)),
            Form::Wire(_) => writeln!(self.changes, "b{value} {}", code(index)),
            Form::Real => writeln!(self.changes, "r{value} {}", code(index)),
        };
    }

    /// A pin is one signal of the board, and any other device a scope.
    fn header(&self) -> String {
        let mut text =
            String::from("$version ibrik $end\n$timescale 1 ns $end\n$scope module board $end\n");
        let mut order = Vec::from_iter(self.signals.iter().enumerate());
        order.sort_by_key(|(_, it)| (it.name != "level", &it.scope));
        for group in order.chunk_by(|(_, a), (_, b)| a.scope == b.scope && a.name != "level") {
            let Signal { scope, name, .. } = group[0].1;
            let is_pin = *name == "level";
            text += &if is_pin { String::new() } else { format!("$scope module {scope} $end\n") };
            for &(index, signal) in group {
                let form = match signal.form {
                    Form::Wire(bits) => format!("wire {bits}"),
                    Form::Real => "real 64".into(),
                };
                text += &format!(
                    "$var {form} {} {} $end\n",
                    code(index),
                    if is_pin { scope } else { signal.name }
                );
            }
            text += if is_pin { "" } else { "$upscope $end\n" };
        }
        text + "$upscope $end\n$enddefinitions $end\n#0\n"
    }
}

/// A signal's identifier, in letters.
fn code(index: usize) -> String {
    let letter = char::from(b'A' + (index % 26) as u8);
    if index < 26 { letter.into() } else { format!("{}{letter}", code(index / 26)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;
    use vcd::{Command, Parser, ScopeItem};

    /// The changes of the file, as another reader finds them.
    fn drawn(trace: &str) -> Vec<String> {
        let (mut waveform, mut file) = (Waveform::default(), String::new());
        for piece in trace.as_bytes().chunks(7) {
            waveform.receive(piece);
            match waveform.take_update() {
                Update::Replace(whole) => file = whole,
                Update::Append(more) => file += more,
            }
        }
        let mut parser = Parser::new(file.as_bytes());
        let mut pending = Vec::from_iter(
            parser.parse_header().unwrap().items.into_iter().map(|it| (String::new(), it)),
        );
        let mut names = HashMap::new();
        while let Some((path, item)) = pending.pop() {
            match item {
                ScopeItem::Scope(scope) => pending.extend(
                    scope.items.into_iter().map(|it| (format!("{path}{}.", scope.identifier), it)),
                ),
                ScopeItem::Var(var) => {
                    drop(names.insert(var.code, path.replace("board.", "") + &var.reference))
                }
                _ => {}
            }
        }
        let (mut time, mut changes) = (0, Vec::new());
        for command in parser {
            let (code, value) = match command.unwrap() {
                Command::Timestamp(next) => {
                    assert!(next >= time);
                    time = next;
                    continue;
                }
                Command::ChangeScalar(code, value) => (code, value.to_string()),
                Command::ChangeVector(code, value) => (code, value.to_string()),
                Command::ChangeReal(code, value) => (code, value.to_string()),
                other => panic!("{other:?}"),
            };
            changes.push(format!("{time} {} {value}", names[&code]));
        }
        changes
    }

    #[test]
    fn a_pulse_of_no_length_stays_visible() {
        let trace = "[hal] 0.000000000 pin led output low\nname? [hal] 1.500000000 pin led write high\n\
                     [hal] 1.500000000 pin led write low\n[hal] 1.400000000 pin a-b edge high\n";
        assert_eq!(
            drawn(trace),
            ["0 led 0", "1500000000 led 1", "1500001000 led 0", "1500001000 a_b 1"]
        );
    }

    #[test]
    fn a_transfer_is_its_bytes_in_turn() {
        let expected = [
            "5 bus.address 01001000",
            "5 bus.write 00000000",
            "1005 bus.read 00011001",
            "2005 bus.read 10000000",
            "3005 bus.address zzzzzzzz",
            "3005 bus.write zzzzzzzz",
            "3005 bus.read zzzzzzzz",
        ];
        assert_eq!(drawn("[hal] 0.000000005 i2c bus at 0x48 write 00 read 19 80\n"), expected);
        let failed = drawn("[hal] 0.000000005 uart u read failed: parity\n");
        assert_eq!(failed, ["5 u.failed 1", "1005 u.failed 0"]);
    }

    #[test]
    fn analog_values_are_reals_and_noise_is_passed_over() {
        let trace = "[hal] x\n[hal] 99999999999999.0 pin a write high\n[hal] 0.1 pwm m pulse 1 of 0 ns\n\
                     [hal] 1.000000000 adc a sample 512\n[hal] 2.000000000 pwm m pulse 250 of 1000 ns\n";
        assert_eq!(
            drawn(trace),
            ["1000000000 a.sample 512", "2000000000 m.duty 0.25", "2000000000 m.hertz 1000000"]
        );
    }
}
