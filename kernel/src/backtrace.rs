//! Java stacks as text, printed without running any Java.

use crate::Board;
use crate::console::print;
use crate::machine::BoardMachine;
use crate::names::{self, MethodName};
use crate::text::Decimal;
use ibrik_image::positions::{MethodRecord, MethodTraits, Position};
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::frames::{Cursor, FrameTable};

const PRINTED_FRAMES: usize = 64;
const HELPER_PACKAGE: &str = "ibrik.vm.";

pub fn print_frames<B: Board>(frames: &mut FrameTable, mut cursor: Cursor, with_helpers: bool) {
    let memory = &BoardMachine::<B>::new();
    for frame in core::iter::from_fn(|| frames.next(memory, &mut cursor)).take(PRINTED_FRAMES) {
        let mut position = frame.position;
        while !position.is_null() {
            let Position { method, line, caller } = Position::read(memory, position);
            if with_helpers || !is_helper(memory, method) {
                print_method::<B>(method, line);
            }
            position = caller;
        }
    }
}

fn is_helper(memory: &impl Memory, method: Address) -> bool {
    MethodRecord::read(memory, method).traits.contains(MethodTraits::HIDDEN)
        || names::method(memory, method).class.0.starts_with(HELPER_PACKAGE)
}

pub fn print_method<B: Board>(record: Address, line: u32) {
    let memory = BoardMachine::<B>::new();
    let MethodName { class, method, file } = names::method(&memory, record);
    match line {
        0 => print::<B>(format_args!("\tat {class}.{method}({file})\n")),
        _ => print::<B>(format_args!("\tat {class}.{method}({file}:{})\n", Decimal(line))),
    }
}
