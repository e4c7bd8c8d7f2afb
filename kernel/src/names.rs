//! Java's names for the records of the image.

use crate::text::Text;
use ibrik_image::class::{ClassRecord, text};
use ibrik_image::positions::MethodRecord;
use ibrik_image::{Address, Memory};
use ibrik_runtime_core::scheduler::Thread;

pub struct MethodName<'a> {
    pub class: Text<'a>,
    pub method: Text<'a>,
    pub file: Text<'a>,
}

pub fn class(memory: &impl Memory, record: Address) -> Text<'_> {
    string(memory, memory.read::<ClassRecord>(record).name)
}

pub fn method(memory: &impl Memory, record: Address) -> MethodName<'_> {
    let record = MethodRecord::read(memory, record);
    MethodName {
        class: string(memory, record.class_name),
        method: string(memory, record.name),
        file: record.file.non_null().map_or(Text("Unknown Source"), |file| string(memory, file)),
    }
}

pub fn thread(thread: &Thread) -> Text<'_> {
    // SAFETY: the library gives UTF-8, and a name is cut between characters.
    Text(unsafe { str::from_utf8_unchecked(thread.name.as_bytes()) })
}

fn string(memory: &impl Memory, address: Address) -> Text<'_> {
    // SAFETY: the builder and the library write only UTF-8, and cut it between characters.
    Text(unsafe { str::from_utf8_unchecked(text(memory, address)) })
}
