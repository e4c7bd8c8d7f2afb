//! A heap dump as it arrives from the board.

use crate::firmware::Firmware;
use bytemuck::Pod;
use ibrik_console::heap::HeapRecord;
use ibrik_image::{Address, Arena, Memory, Span};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct HeapCapture {
    /// The image's writable sections, then the heap.
    pub(super) regions: Vec<Arena>,
    /// By record: the `Class` object and the name.
    pub(super) array_classes: BTreeMap<Address, (Address, String)>,
    pub(super) threads: Vec<Thread>,
}

pub(super) struct Thread {
    pub object: u32,
    pub frames: Vec<Frame>,
}

pub(super) struct Frame {
    pub position: Address,
    pub locals: Vec<u32>,
}

impl HeapCapture {
    /// Gives `None` if the record is out of place.
    pub fn add(&mut self, record: HeapRecord) -> Option<()> {
        match record {
            HeapRecord::Region { address, bytes } => {
                self.regions.push(Arena::from_bytes(Address(address), vec![0; bytes as usize]));
            }
            HeapRecord::Memory { address, bytes } => {
                let span = Span::new(Address(address), bytes.len() as u32);
                self.regions
                    .last_mut()
                    .filter(|it| holds(it, span))?
                    .bytes_mut(span)
                    .copy_from_slice(bytes);
            }
            HeapRecord::ArrayClass { record, mirror, name } => {
                self.array_classes.insert(
                    Address(record),
                    (Address(mirror), String::from_utf8_lossy(name).into()),
                );
            }
            HeapRecord::Thread { object } => {
                self.threads.push(Thread { object, frames: Vec::new() })
            }
            HeapRecord::Frame { position } => {
                self.threads
                    .last_mut()?
                    .frames
                    .push(Frame { position: Address(position), locals: Vec::new() });
            }
            HeapRecord::Local { object } => {
                self.threads.last_mut()?.frames.last_mut()?.locals.push(object)
            }
            HeapRecord::End => {}
        }
        Some(())
    }
}

/// What the board sent, over the image that it started from. A read outside both gives `None`.
pub(super) struct BoardMemory(Vec<Arena>);

impl BoardMemory {
    pub fn new(firmware: &Firmware, mut regions: Vec<Arena>) -> BoardMemory {
        regions.push(Arena::from_bytes(
            firmware.header().identity.extent.start,
            firmware.image().into(),
        ));
        BoardMemory(regions)
    }

    pub fn bytes(&self, span: Span) -> Option<&[u8]> {
        self.region_of(span).map(|region| region.bytes(span))
    }

    pub fn read<T: Pod>(&self, address: Address) -> Option<T> {
        self.bytes(Span::new(address, size_of::<T>() as u32)).map(bytemuck::pod_read_unaligned)
    }

    /// Where to read the position or the method's record at `address`.
    pub fn packed(&self, address: Address) -> Option<Arena> {
        let region = self.region_of(Span::new(address, 1))?;
        let rest = region.bytes(Span::between(address, region.end()));
        Some(ibrik_image::positions::untrusted(address, rest.iter().copied()))
    }

    /// Empty for null.
    pub fn text(&self, address: Address) -> String {
        let text =
            self.region_of(Span::new(address, 2)).map(|it| ibrik_image::class::text(it, address));
        String::from_utf8_lossy(text.unwrap_or_default()).into()
    }

    fn region_of(&self, span: Span) -> Option<&Arena> {
        self.0.iter().find(|region| holds(region, span))
    }
}

fn holds(region: &Arena, span: Span) -> bool {
    (region.span().start..=region.end()).contains(&span.start)
        && span.bytes <= region.end() - span.start
}
