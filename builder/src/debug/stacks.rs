//! Walks the Java stack of a core that was stopped at any instruction.

use super::frames::{Frame, Frames};
use super::{ENTRY_RETURN, Machine, Routine, inlined_frames, method_name, position_at, stub_name};
use crate::explain::Explanation;
use crate::firmware::Firmware;
use crate::program::Program;
use ibrik_image::thread::{EntryFrame, ExitFrame, ThreadRecord};
use ibrik_image::{Address, Span};
use std::cell::OnceCell;
use std::mem::offset_of;

/// The kernel's table of cores. Each entry starts with the record of the running thread.
const CORES: &str = "IBRIK_CORES";
const CORE_BYTES: u32 = 64;

/// Of a deeper stack, only the innermost frames are taken.
const MAX_FRAMES: usize = 1024;

/// How much stack a leaf service may use.
const LEAF_BYTES: u32 = 512;

// `java.py` finds the caller of the kernel through these.
const _: () = assert!(offset_of!(ThreadRecord, exit_frame) == 24);
const _: () = assert!(offset_of!(ExitFrame, sp) == 0 && offset_of!(ExitFrame, return_address) == 4);

/// A core that stands still.
pub trait Core {
    fn number(&self) -> u32;
    /// In the order of gdb's protocol.
    fn register(&self, number: u16) -> Option<u64>;
    fn word(&mut self, address: Address) -> Option<u32>;
}

pub struct Unwinder<'a> {
    program: &'a Program,
    firmware: &'a Firmware,
    routines: Vec<(Routine<'a>, OnceCell<Frames>)>,
    kernel_functions: Vec<(Span, &'a str)>,
    cores: Option<Address>,
    entry_return: Option<Address>,
}

/// A Java frame. The address is inside the instruction that it is at, even if that is a call.
#[derive(Clone, Copy)]
struct Cursor {
    at: Address,
    sp: Address,
}

impl<'a> Unwinder<'a> {
    pub fn new(build: &'a Explanation, firmware: &'a Firmware) -> Unwinder<'a> {
        Unwinder {
            program: &build.program,
            firmware,
            routines: build.routines().into_iter().map(|it| (it, OnceCell::new())).collect(),
            kernel_functions: firmware.kernel_functions(),
            cores: firmware.kernel_address(CORES),
            entry_return: firmware
                .kernel_address(ENTRY_RETURN)
                .map(|it| firmware.kernel().isa().code_pointer(it)),
        }
    }

    /// An address in each frame, the innermost first. Of the kernel's frames there is only the
    /// innermost. A core that runs no thread has no stack.
    pub fn stack(&self, core: &mut impl Core) -> Vec<Address> {
        let mut stack = Vec::new();
        self.walk(core, &mut stack);
        stack
    }

    fn walk(&self, core: &mut impl Core, stack: &mut Vec<Address>) -> Option<()> {
        let machine = Machine::of(self.firmware.kernel().isa());
        let [pc, sp, link] =
            [machine.program_counter, machine.stack_pointer, machine.return_address]
                .map(|number| core.register(number).map(|bits| Address(bits as u32)));
        let (mut cursor, mut link) = (Cursor { at: pc?, sp: sp? }, link);
        if self.routine(cursor.at).is_none() {
            let thread = pointer(core, self.cores? + CORE_BYTES * core.number(), 0)?;
            stack.push(cursor.at);
            cursor = match pointer(core, thread, offset_of!(ThreadRecord, exit_frame)) {
                Some(exit) => at_exit(core, exit)?,
                None => self.caller_of_leaf(core, cursor.sp, link.take()?)?,
            };
        }
        while stack.len() < MAX_FRAMES {
            let frame = self.frame(cursor.at)?;
            stack.push(cursor.at);
            let saved = frame.has_return_address.then(|| pointer(core, cursor.sp, 0));
            let return_address = saved.unwrap_or(link)?;
            (cursor, link) =
                (Cursor { at: before(return_address), sp: cursor.sp + frame.bytes }, None);
            if Some(return_address) == self.entry_return {
                let exit = pointer(core, cursor.sp, offset_of!(EntryFrame, exit_frame))?;
                cursor = at_exit(core, exit)?;
            }
        }
        Some(())
    }

    /// A leaf service or a cache's stub records nothing. Its caller's frame is the first above that
    /// starts with a return address.
    fn caller_of_leaf(&self, core: &mut impl Core, sp: Address, link: Address) -> Option<Cursor> {
        let at = before(link);
        self.routine(at)?;
        let steps =
            (0..LEAF_BYTES).step_by(self.firmware.kernel().isa().minimal_frame_bytes() as usize);
        steps.map(|step| Cursor { at, sp: Address(sp.0.wrapping_add(step)) }).find(|cursor| {
            pointer(core, cursor.sp, 0)
                .is_some_and(|it| Some(it) == self.entry_return || self.routine(it).is_some())
        })
    }

    fn routine(&self, address: Address) -> Option<&(Routine<'a>, OnceCell<Frames>)> {
        let before = self.routines.partition_point(|(it, _)| it.span.start <= address);
        self.routines[..before].last().filter(|(it, _)| it.span.contains(address))
    }

    fn frame(&self, address: Address) -> Option<Frame> {
        let (routine, frames) = self.routine(address)?;
        Some(frames.get_or_init(|| routine.frames(self.firmware)).at(address - routine.span.start))
    }

    /// The frames at an address of [`Self::stack`], inlined ones too, the innermost first. Those of
    /// the kernel are in square brackets.
    pub fn names(&self, address: Address) -> Vec<String> {
        match self.routine(address).map(|(routine, _)| routine) {
            Some(&Routine { compiled: Some(compiled), span, .. }) => {
                let frames = inlined_frames(compiled, position_at(compiled, address - span.start));
                frames.map(|frame| method_name(self.program, frame.method)).collect()
            }
            Some(stub) => vec![stub_name(self.program, stub.method)],
            None => {
                let function = self.kernel_functions.iter().find(|it| it.0.contains(address));
                vec![function.map_or("[inline cache]".into(), |(_, name)| {
                    format!("[{:#}]", rustc_demangle::demangle(name))
                })]
            }
        }
    }
}

/// Only Thumb's return addresses are odd.
fn before(return_address: Address) -> Address {
    Address((return_address.0 & !1).wrapping_sub(1))
}

/// `None` for null, too.
fn pointer(core: &mut impl Core, record: Address, field: usize) -> Option<Address> {
    core.word(Address(record.0.wrapping_add(field as u32))).filter(|&word| word != 0).map(Address)
}

fn at_exit(core: &mut impl Core, exit: Address) -> Option<Cursor> {
    let return_address = pointer(core, exit, offset_of!(ExitFrame, return_address))?;
    Some(Cursor { at: before(return_address), sp: pointer(core, exit, offset_of!(ExitFrame, sp))? })
}
