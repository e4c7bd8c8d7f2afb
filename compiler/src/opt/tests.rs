//! Runs the files of `tests/passes`: some IR, the passes to run on it, and what must come of it.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `; run: PASS...` | Runs these, and the verifier after each. |
//! | `; given: unobserved locks` | The program has no threads, and asks about no lock. |
//! | `; check: TEXT` | The result has `TEXT`, after what the previous `check` found. |
//! | `; not: TEXT`, `; count N: TEXT` | It lacks `TEXT`, or has it `N` times. |
//! | `; warm not: TEXT`, `; loop count N: TEXT`... | Likewise of its warm blocks, or of the deepest of those. |
//! | `; error: TEXT` | The verifier refuses the input, and says `TEXT`. |
//!
//! Every result must also print and parse back to the same text.

extern crate std;

use super::*;
use crate::ir::{Block, Kind};
use crate::view::*;
use crate::{Dispatch, lower};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use ibrik_image::class::ClassTraits;
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};
use std::fs;

/// `class0` is `Object`, and every other a final class that extends it. No method has code.
struct World {
    observes_locks: bool,
}

fn run_pass(name: &str, f: &mut Function, view: &dyn View) {
    match name {
        "clean_up" => clean_up(f),
        "simplify" => _ = simplify(f, view),
        "sink_allocations" => sink::sink_allocations(f),
        "elide_locks" => _ = locks::elide_locks(f, view),
        "add_detours" => _ = detour::add_detours(f, view),
        "replace_scalars" => _ = escape::replace_scalars(f),
        "split_merges" => _ = escape::split_merges(f, view),
        "delay_allocations" => _ = escape::delay_allocations(f, view, Heat::Hot),
        "place_polls" => _ = loops::place_polls(f),
        "split_loops" => _ = loops::split_loops(f, view, Heat::Hot, Isa::Aarch64),
        "rotate_loops" => _ = loops::rotate_loops(f, view),
        "divide" => _ = divide(f, view, Heat::Hot, Isa::Aarch64),
        "expand" => _ = lower::expand(f, view, Dispatch::Caches).unwrap(),
        "convert_branches" => select::convert_branches(f),
        "finish" => lower::finish(f, view, Isa::Aarch64),
        _ => panic!("there is no pass {name}"),
    }
}

fn check_file(text: &str) -> Result<(), String> {
    let comments = text.lines().filter_map(|line| line.split_once("; "));
    let directives: Vec<(&str, &str)> = comments.filter_map(|it| it.1.split_once(": ")).collect();
    let given = |wanted| directives.iter().filter(move |it| it.0 == wanted).map(|it| it.1);
    let mut f: Function = text.parse()?;
    if let Some(expected) = given("error").next() {
        let found = verify(&f).err().unwrap_or_default();
        return if found.contains(expected) { Ok(()) } else { Err(format!("it says `{found}`")) };
    }
    verify(&f)?;
    let view = World { observes_locks: given("given").all(|it| it != "unobserved locks") };
    for pass in given("run").flat_map(|line| line.split(' ')) {
        run_pass(pass, &mut f, &view);
        verify(&f).map_err(|errors| format!("after {pass}: {errors}\n{f}"))?;
    }
    let layout = f.layout.clone();
    estimate(&mut f, &view);
    if given("run").any(|line| line.ends_with("finish")) {
        f.layout = layout;
    }
    let printed = f.to_string();
    if printed.parse::<Function>()?.to_string() != printed {
        return Err(format!("this does not parse back:\n{printed}"));
    }
    let mut checked = 0;
    for &(command, text) in directives.iter().filter(|it| !["run", "given"].contains(&it.0)) {
        let words: Vec<&str> = command.split(' ').collect();
        let code = part(&f, words[0]);
        let holds = match words[..] {
            ["check"] => code[checked..].find(text).map(|at| checked += at + text.len()).is_some(),
            [_, "check"] => code.contains(text),
            [.., "not"] => !code.contains(text),
            [.., "count", times] => code.matches(text).count().to_string() == times,
            _ => false,
        };
        if !holds {
            return Err(format!("`{command}: {text}` does not hold of\n{printed}"));
        }
    }
    Ok(())
}

fn part(f: &Function, scope: &str) -> String {
    let warm = || f.layout.iter().copied().filter(|&block| !f[block].is_cold);
    let deepest = warm().map(|block| f[block].loop_depth).max();
    let layout: Vec<Block> = match scope {
        "warm" => warm().collect(),
        "loop" => warm().filter(|&block| Some(f[block].loop_depth) == deepest).collect(),
        _ => f.layout.clone(),
    };
    let mut part = f.clone();
    part.layout = layout;
    part.to_string()
}

#[test]
fn every_file_holds() {
    let list = |path| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let folders = list(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/passes").into());
    let mut files: Vec<std::path::PathBuf> = folders.flat_map(list).collect();
    files.sort();
    let failure = |path: &std::path::PathBuf| {
        let error = check_file(&fs::read_to_string(path).unwrap()).err()?;
        Some(format!("{}: {error}\n", path.display()))
    };
    let failures: String = files.iter().filter_map(failure).collect();
    assert!(!files.is_empty() && failures.is_empty(), "{failures}");
}

#[test]
fn nonsense_is_refused_with_its_line() {
    for line in ["v1: int = frobnicate v0", "jump b1", "load.int[12 nothing] v0", "add \u{e9}"] {
        let error = format!("b0(v0: int):\n{line}").parse::<Function>().unwrap_err();
        assert!(error.starts_with("line 2 "), "{error}");
    }
}

const NO_BYTECODE: &str = "no pass under test reads bytecode";

impl View for World {
    fn method(&self, _: MethodId) -> MethodInfo<'_> {
        MethodInfo {
            class: ClassId(0),
            name: "method",
            parameters: &[],
            result: None,
            code: None,
            intrinsic: None,
            service: None,
            traits: MethodTraits::STATIC,
            callers: 2,
        }
    }

    fn class(&self, class: ClassId) -> ClassInfo<'_> {
        ClassInfo {
            name: "Class",
            traits: ClassTraits::IN_DISPLAY,
            size: 24,
            depth: class.0.min(1),
            interface_id: 0,
            component: None,
            is_leaf: class.0 > 0,
        }
    }

    fn helper(&self, helper: Helper) -> MethodId {
        MethodId(100 + helper as u32)
    }

    fn has_threads(&self) -> bool {
        self.observes_locks
    }

    fn observes_locks(&self) -> bool {
        self.observes_locks
    }

    fn profile(&self, _: &[(MethodId, u32)], _: MethodId) -> Option<Profile> {
        None
    }

    fn is_live(&self, _: MethodId, _: u32) -> bool {
        unreachable!("{NO_BYTECODE}")
    }

    fn constant(&self, _: MethodId, _: u32) -> Result<Constant, Failure> {
        unreachable!("{NO_BYTECODE}")
    }

    fn class_operand(&self, _: MethodId, _: u32) -> Result<ClassOperand, Failure> {
        unreachable!("{NO_BYTECODE}")
    }

    fn catches(&self, _: MethodId, _: usize) -> Catch {
        unreachable!("{NO_BYTECODE}")
    }

    fn field_access(&self, _: MethodId, _: u32) -> Result<FieldAccess, Failure> {
        unreachable!("{NO_BYTECODE}")
    }

    fn call(&self, _: MethodId, _: u32) -> Result<Call, Failure> {
        unreachable!("{NO_BYTECODE}")
    }

    fn selector(&self, _: SelectorId) -> SelectorInfo<'_> {
        SelectorInfo {
            receivers: &[],
            has_array_receivers: false,
            table: Some(TableSlot::Vtable(0)),
            coverage: Coverage::Complete,
        }
    }

    /// Each class has a method of its own.
    fn select(&self, _: SelectorId, class: ClassId) -> Option<MethodId> {
        Some(MethodId(class.0))
    }

    fn is_subtype(&self, class: ClassId, of: ClassId) -> bool {
        class == of || of.0 == 0
    }

    fn concrete_subtypes(&self, _: ClassId) -> Option<&[ClassId]> {
        None
    }

    fn array_class(&self, element: Kind) -> ClassId {
        ClassId(100 + element as u32)
    }

    fn mirror(&self, _: ClassId) -> Option<ObjectRef> {
        None
    }

    fn class_of(&self, _: ObjectRef) -> ClassId {
        ClassId(1)
    }

    fn fixed_field(&self, _: Option<ObjectRef>, _: FieldId) -> Option<Constant> {
        None
    }

    fn array_length(&self, _: ObjectRef) -> Option<u32> {
        None
    }

    fn fixed_element(&self, _: ObjectRef, _: u32) -> Option<Constant> {
        None
    }
}
