//! Expands the [grammar](super::grammar) at random.

use super::grammar::*;
use fastrand::Rng;

const MAX_LOOP_DEPTH: usize = 2;

struct Generator {
    random: Rng,
    text: String,
    /// The counters of the enclosing loops.
    counters: Vec<String>,
    names: u32,
}

/// A static method named `subject` and the seed, with the signature of `World.Subject.run`.
pub fn method(seed: u64) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        text: String::new(),
        counters: Vec::new(),
        names: 0,
    };
    let head =
        "int a, int b, int n, long l, double x, int[] u, int[] v, Cell p, Cell q, Shape shape";
    let locals = "int c = #k; long m = 5; boolean f = false; Cell r = q; Rows z = rows;";
    let result = "a + b * 31L + c * 977L + l + m * 3 + (f ? 1 : 0) + Double.doubleToLongBits(x)";
    let body = "  #S\n".repeat(generator.random.usize(1..=4));
    generator.write(
        &format!(
            "static long subject{seed}({head}) {{\n  {locals}\n{body}  return {result};\n}}\n"
        ),
        7,
    );
    generator.text
}

impl Generator {
    /// Writes a rule. Near the end of `depth`, nonterminals pick rules that end the recursion.
    fn write(&mut self, rule: &str, depth: u32) {
        let mut letters = rule.chars();
        while let Some(letter) = letters.next() {
            match letter {
                '#' => self.expand(
                    letters.next().expect("a nonterminal has a name"),
                    depth.saturating_sub(1),
                ),
                _ => self.text.push(letter),
            }
        }
    }

    fn expand(&mut self, nonterminal: char, depth: u32) {
        let deep = |rules: Rules, leaves: Rules| if depth > 0 { rules } else { leaves };
        let rules: Rules = match nonterminal {
            'i' => deep(INT, INT_LEAF),
            'j' => INT_LEAF,
            'k' => CONSTANT,
            'q' => DIVISOR,
            'u' => UNARY,
            't' => BINARY,
            'x' => deep(INDEX, INDEX_LEAF),
            'l' => deep(LONG, LONG_LEAF),
            'd' => deep(DOUBLE, DOUBLE_LEAF),
            'b' => deep(TEST, TEST_LEAF),
            'v' => &["a", "b", "c"],
            'r' => &["<", "<=", ">", ">=", "==", "!="],
            'a' => &["u", "u", "v", "bytes", "shorts", "chars", "p.row", "table"],
            'o' => &["p", "p", "q", "q", "r", "p.next", "shared"],
            'f' => &["x", "y", "b", "s", "c"],
            'y' => &["0", "0", "0", "1", "-1", "(n & 3)"],
            'z' => {
                &["n", "n", "#a.length", "#a.length", "u.length - 1", "4", "8", "20", "(a & 31)"]
            }
            'M' => OBJECT_STATEMENT,
            'W' => &["shared", "r", "p.next", "cells[#x]"],
            'O' => &["#o", "#H", "#H", "text", "u"],
            'H' => SHAPE,
            'T' => TEXT,
            'C' => LIBRARY_CALL,
            // The rows may be long, so no other loop is around theirs.
            'Y' if self.counters.is_empty() => ROW_LOOP,
            'K' => ROW_RANGE,
            'X' => ROW_INDEX,
            'V' => ROW_STORE,
            'R' => ROW_REDUCTION,
            'G' => deep(BYTE_LANES, BYTE_LANES_LEAF),
            'g' => deep(INT_LANES, INT_LANES_LEAF),
            'h' => deep(LONG_LANES, &["z.longs[#X]", "z.longs[#X]", "l"]),
            'F' => deep(FLOAT_LANES, &["z.floats[#X]", "z.floats[#X]", "((float) x)", "0.3f"]),
            'D' => deep(DOUBLE_LANES, &["z.doubles[#X]", "z.doubles[#X]", "x", "0.25"]),
            'J' => &["+", "+", "-", "*", "&", "|", "^"],
            'P' => &["+", "-", "*", "/"],
            'Z' => &["<<", ">>", ">>>"],
            'p' => &["1", "1", "1", "2", "3", "4"],
            'e' if !self.counters.is_empty() => &["break;", "continue;", "if (isOdd(a)) return b;"],
            'e' => &["if (isOdd(a)) return b;"],
            'E' => &["RuntimeException", "IndexOutOfBoundsException", "NullPointerException"],
            'w' => REFERENCE_STATEMENT,
            's' => SIMPLE_STATEMENT,
            'S' if depth > 1 => STATEMENT,
            'B' => &["{ #S }", "{ #S #s }", "{ #s #S }", "{ #S #S }"],
            'L' if self.counters.len() < MAX_LOOP_DEPTH => return self.counted_loop(depth),
            'S' | 'L' | 'Y' => &["#s"],
            'c' => {
                let counter = self.random.choice(&self.counters).map_or("(a & 7)", String::as_str);
                return self.text.push_str(counter);
            }
            'N' => {
                self.names += 1;
                return self.text.push_str(&self.names.to_string());
            }
            _ => unreachable!("no rule names #{nonterminal}"),
        };
        let rule = rules[self.random.usize(..rules.len())];
        // However deep a statement is, its expressions get the same room.
        let room = match nonterminal {
            's' | 'M' => 3,
            'V' | 'R' => self.random.u32(1..=3),
            'i' | 'l' | 'd' | 'b' => depth.min(2),
            'G' | 'g' | 'h' | 'F' | 'D' => depth.min(1 + u32::from(self.random.bool())),
            _ => depth,
        };
        self.write(rule, room);
    }

    fn counted_loop(&mut self, depth: u32) {
        let counter = format!("i{}", self.counters.len());
        let head = LOOP[self.random.usize(..LOOP.len())].replace('$', &counter);
        self.write(&format!("for ({head}) "), depth);
        self.counters.push(counter);
        let body = ["{ #s }", "{ #s #s }", "#B", "#B"][self.random.usize(..4)];
        self.write(body, depth);
        self.counters.pop();
    }
}
