//! Where a firmware's bytes go. This reads the image alone, so it needs no class path.

use crate::firmware::Firmware;
use ibrik_classfile::descriptor;
use ibrik_image::class::{ClassRecord, ClassTraits, text};
use ibrik_image::frames::CodeRange;
use ibrik_image::header::Section;
use ibrik_image::object::{LENGTH_OFFSET, array_bytes};
use ibrik_image::positions::MethodRecord;
use ibrik_image::{Address, Arena, Memory};
use serde::Serialize;

#[derive(Serialize)]
pub struct SectionSize {
    pub name: String,
    pub address: u32,
    pub bytes: u32,
}

/// A compiled method, or an object of the snapshot.
pub struct Item {
    /// The name of its [`SectionSize`].
    pub section: String,
    pub class: String,
    /// `None` for an object.
    pub method: Option<String>,
    pub bytes: u32,
    pub is_writable: bool,
}

pub fn sections(firmware: &Firmware) -> Vec<SectionSize> {
    let size = |section| {
        let span = firmware.header()[section];
        SectionSize { name: name_of(section), address: span.start.0, bytes: span.bytes }
    };
    Section::ALL.map(size).into()
}

/// The firmware must have this version's ABI.
pub fn items(firmware: &Firmware) -> Vec<Item> {
    let header = firmware.header();
    let memory = &Arena::from_bytes(header.identity.extent.start, firmware.image().into());
    let read_text = |address| String::from_utf8_lossy(text(memory, address)).into_owned();
    let mut items = Vec::new();

    let mut ranges: Vec<CodeRange> = header[Section::CodeRanges].table().iter(memory).collect();
    ranges.dedup_by_key(|range| range.method);
    let ends = ranges.iter().skip(1).map(|next| next.start).chain([header[Section::Code].end()]);
    for (range, end) in ranges.iter().zip(ends) {
        let method = MethodRecord::read(memory, range.method);
        items.push(Item {
            section: name_of(Section::Code),
            class: read_text(method.class_name),
            method: Some(read_text(method.name)),
            bytes: end - range.start,
            is_writable: false,
        });
    }
    let writable = &firmware.writable_memory();
    for (section, objects) in
        [(Section::ReadOnlyObjects, memory), (Section::WritableObjects, writable)]
    {
        let mut object = header[section].start;
        while header[section].contains(object) {
            let class: ClassRecord = memory.read(objects.read::<Address>(object));
            let bytes = match class.traits.contains(ClassTraits::ARRAY) {
                true => array_bytes(class.size, objects.read(object + LENGTH_OFFSET)) as u32,
                false => class.size,
            };
            let class = descriptor::display_class(&read_text(class.name).replace('.', "/"));
            let is_writable = section.is_writable();
            items.push(Item { section: name_of(section), class, method: None, bytes, is_writable });
            object += bytes;
        }
    }
    items
}

/// `ReadOnlyObjects` is `read-only-objects`.
fn name_of(section: Section) -> String {
    let mut name = String::new();
    for letter in format!("{section:?}").chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('-'));
        name.push(letter.to_ascii_lowercase());
    }
    name
}
