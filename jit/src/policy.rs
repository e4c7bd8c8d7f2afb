//! What is compiled, and when.
//!
//! The interpreter counts down each method's calls, and each loop's trips. The thread whose count
//! runs out compiles, and then goes on in the new code; other threads interpret meanwhile.

use crate::install::install;
use crate::view::{BoardView, Shelves};
use crate::{Blueprint, Event, Host, Runner, app};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::mem::offset_of;
use ibrik_compiler::view::{MethodInfo, View};
use ibrik_compiler::{Dispatch, Goal, Local, Options};
use ibrik_image::{Address, Isa};
use ibrik_open_world::code::{Body, Cell, NO_TAKEOVER, Op, PRECOMPILED, Patience, Takeover};
use ibrik_runtime_core::MethodId;

/// A longer method would hold its thread up for too long, and take too much of the kernel's heap.
const MAX_BYTECODE: usize = 8000;

/// How many calls or trips come before the next try, if the compiler is busy or short of something.
const RETRY: i32 = 200;

/// Rust's allocations cannot fail softly, so nothing is compiled with less of the kernel's heap. The
/// largest method of the benchmarks takes 7 MiB.
const ROOM_TO_COMPILE: u64 = 24 << 20;
const ROOM_TO_MAP: u64 = 4 << 20;

/// What the reserve of a stack is sure to have room for.
const MAX_ARGUMENTS: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Off,
    Hot,
    /// Each method at its first call.
    Always,
}

impl Mode {
    pub fn patience(self) -> Patience {
        match self {
            Mode::Off => Patience { calls: i32::MAX, trips: i32::MAX },
            Mode::Hot => Patience { calls: 500, trips: 2000 },
            Mode::Always => Patience { calls: 1, trips: 2000 },
        }
    }
}

/// Why there is no code.
#[derive(Clone)]
pub(crate) enum Obstacle {
    /// Memory is short, or a class loader has failed in a way that may pass.
    Passing,
    Lasting(String),
}

/// What to compile.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Task {
    pub entry: Address,
    /// The offset of the loop at which the code takes over; `None` for the whole method.
    pub from: Option<u32>,
}

/// A count has run out: that of the body's calls, or that of the loop which starts at `poll`. Gives
/// the code to go on in, if there is any. It is a safepoint.
pub fn heat<H: Runner>(mut host: H, body: Address, poll: Option<Address>) -> Option<Takeover> {
    let (firmware, Body { cell, countdown, .. }) = (host.firmware(), host.read(body));
    let (context, patience) = (firmware.interpreter, firmware.mode.patience());
    let (counter, full) = match poll {
        Some(poll) => (poll.field(offset_of!(Op, c)), patience.trips),
        None => (body.field(offset_of!(Body, countdown)), patience.calls),
    };
    host.write(counter, full);
    if poll.is_none() && countdown <= PRECOMPILED {
        let task = Task { entry: context.entry_of(cell), from: None };
        let outcome = host.compile(ROOM_TO_MAP, || map(host, task)).flatten();
        if outcome.is_none() {
            host.write(counter, PRECOMPILED);
        }
        return outcome.flatten();
    }
    if firmware.mode == Mode::Off {
        return None;
    }

    // A method that is called again and again is soon over: the next call is early enough.
    let is_compiled = host.read::<Cell>(cell).code != context.adapter;
    let can_wait = !is_compiled && countdown < patience.calls - 1;
    let from =
        poll.map(|poll| host.read::<Op>(poll).a).filter(|&pc| !can_wait && pc != NO_TAKEOVER);
    let task = Task { entry: context.entry_of(cell), from };
    let known = host.lock(|locked| locked.registry.outcome(task));
    match known.or_else(|| host.compile(ROOM_TO_COMPILE, || attempt(host, task)).flatten()) {
        Some(Some(takeover)) if poll.is_none() || from.is_some() => return Some(takeover),
        Some(Some(_)) => {}
        Some(None) => host.write(counter, i32::MAX),
        None => host.write(counter, RETRY),
    }
    None
}

/// Gives the outcome, unless it is worth trying again.
fn attempt<H: Runner>(host: H, task: Task) -> Option<Option<Takeover>> {
    // Another thread may have been quicker.
    if let Some(outcome) = host.lock(|locked| locked.registry.outcome(task)) {
        return Some(outcome);
    }
    match compile(host, task) {
        Ok(takeover) => Some(Some(takeover)),
        Err(Obstacle::Passing) => None,
        Err(Obstacle::Lasting(cause)) => {
            host.lock(|locked| locked.refuse(host, task, &cause));
            Some(None)
        }
    }
}

/// Likewise, for the code of an app image. A method that gets none may still be compiled.
fn map<H: Runner>(host: H, task: Task) -> Option<Option<Takeover>> {
    if let Some(outcome) = host.lock(|locked| locked.registry.outcome(task)) {
        return Some(outcome);
    }
    let Some(blueprint) = app::map::blueprint(host, task.entry) else { return Some(None) };
    match blueprint.and_then(|it| install(host, task, &it, |bytes| Event::Mapped { bytes })) {
        Ok(takeover) => Some(Some(takeover)),
        Err(Obstacle::Passing) => None,
        Err(Obstacle::Lasting(cause)) => {
            host.lock(|locked| locked.report(host, task, Event::Refused(&cause)));
            Some(None)
        }
    }
}

fn compile<H: Runner>(host: H, task: Task) -> Result<Takeover, Obstacle> {
    let (blueprint, from_line) = draw(host, task, MAX_BYTECODE, (H::ISA, false))?;
    let inlined = blueprint.inlined;
    install(host, task, &blueprint, |bytes| Event::Compiled { bytes, inlined, from_line })
}

/// For an app image. The error says why the method cannot be compiled.
pub fn precompile(
    host: impl Host,
    entry: Address,
    isa: Isa,
    verify: bool,
) -> Result<Blueprint, String> {
    match draw(host, Task { entry, from: None }, usize::MAX, (isa, verify)) {
        Ok((blueprint, _)) => Ok(blueprint),
        Err(Obstacle::Lasting(cause)) => Err(cause),
        Err(Obstacle::Passing) => Err("only the board can link it".into()),
    }
}

/// Gives the line of the task's loop, too.
fn draw<H: Host>(
    host: H,
    task: Task,
    max_bytecode: usize,
    (isa, verify): (Isa, bool),
) -> Result<(Blueprint, Option<u16>), Obstacle> {
    let shelves = Shelves::default();
    let (view, method) = (BoardView::new(host, &shelves, task.entry), MethodId(task.entry.0));
    let info = view.method(method);
    if info.code.is_none_or(|code| code.bytes.len() > max_bytecode) {
        return Err(Obstacle::Lasting("it is too large".into()));
    }
    // Inline caches would save little: the interpreter has seen which calls have few receivers.
    let options = Options { isa, dispatch: Dispatch::Tables, goal: Goal::Speed, verify };
    let result = match task.from {
        Some(pc) => ibrik_compiler::compile_rest(&view, method, pc, &options),
        None => ibrik_compiler::compile(&view, method, &options).map(|it| (it, parameters(&info))),
    };
    view.obstacle().map_or(Ok(()), Err)?;
    let (compiled, locals) = result.map_err(|error| Obstacle::Lasting(error.to_string()))?;
    if locals.len() > MAX_ARGUMENTS {
        return Err(Obstacle::Lasting("its loop has too many locals".into()));
    }
    let from_line = task.from.map(|pc| view.source_of(method, pc).1);
    Ok((Blueprint::new(&view, method, compiled, &locals), from_line))
}

fn parameters(info: &MethodInfo) -> Vec<Local> {
    let place = |next: &mut u16, kind: ibrik_classfile::Kind| {
        Some(Local::Slot(core::mem::replace(next, *next + kind.slots()), kind))
    };
    info.parameters.iter().map(|parameter| parameter.kind).scan(0, place).collect()
}
