//! Lays out the image.
//!
//! Like an assembler, it writes everything twice. The first pass learns the size of each section and
//! the offset of each item; the second knows every address. So nothing that decides a size or an
//! order may depend on an address.

mod classes;
mod code;
mod counts;
mod digest;
mod heap;
mod open;

use crate::BuildError;
use crate::contents::Contents;
use crate::program::Program;
use ibrik_compiler::backend::output::{OutOfReach, Symbol};
use ibrik_image::header::{FORMAT_VERSION, Header, Identity, Label, MAGIC, Section};
use ibrik_image::kernel::KernelInfo;
use ibrik_image::launch::{Launch, LaunchFlags};
use ibrik_image::{Address, Arena, Isa, PAGE_BYTES, Span, object};
use ibrik_runtime_core::Map;
use sha2::{Digest, Sha256};
use std::ops::{Index, IndexMut};

/// Where each item of an image lies.
pub type Places = Map<Symbol, (Section, Span)>;

pub struct Image {
    pub bytes: Vec<u8>,
    pub places: Places,
}

/// One pass over the contents.
struct Writer<'a> {
    program: &'a Program,
    contents: &'a Contents,
    kernel: &'a KernelInfo,
    isa: Isa,
    /// What the pass before found; empty in the first.
    known: &'a Places,
    places: Places,
    sections: Vec<Arena>,
    texts: Map<String, Address>,
    out_of_reach: Option<OutOfReach>,
}

pub fn lay_out(
    program: &Program,
    contents: &Contents,
    kernel: &KernelInfo,
    jdk_version: &str,
) -> Result<Image, BuildError> {
    let nothing = Places::default();
    let draft = Writer::write(program, contents, kernel, &nothing, [Address::NULL; Section::COUNT]);
    let starts = match kernel.flash_end.is_null() {
        true => place_sections(&draft.sections, kernel)?,
        false => place_sections_in_flash(&draft.sections, kernel)?,
    };
    let mut places = draft.places;
    for (section, span) in places.values_mut() {
        span.start += starts[*section as usize].0;
    }
    let writer = Writer::write(program, contents, kernel, &places, starts);
    if let Some(error) = writer.out_of_reach {
        return Err(BuildError::TooLarge(error.to_string()));
    }
    Ok(Image { bytes: writer.finish(jdk_version), places })
}

fn place_sections(
    sections: &[Arena],
    kernel: &KernelInfo,
) -> Result<[Address; Section::COUNT], BuildError> {
    let mut end = u64::from(kernel.image_start.0 + Header::BYTES);
    let starts = Section::ALL.map(|section| {
        let changes_protection = matches!(section, Section::Code | Section::StaticReferences);
        let alignment = if changes_protection { PAGE_BYTES } else { object::ALIGNMENT };
        let start = end.next_multiple_of(alignment.into());
        end = start + u64::from(sections[section as usize].span().bytes);
        Address(start as u32)
    });
    if end > kernel.ram_end.0.into() {
        let needed = (end - u64::from(kernel.image_start.0)).div_ceil(1024);
        let room = (kernel.ram_end - kernel.image_start) / 1024;
        let board = kernel.board;
        return Err(BuildError::TooLarge(format!(
            "its image takes {needed} KiB, and {board} has room for {room} KiB"
        )));
    }
    Ok(starts)
}

/// The writable sections get addresses in RAM, and room for their bytes in the flash. Whether all
/// fits is for [`crate::firmware`] to say, which can then tell what takes the room.
fn place_sections_in_flash(
    sections: &[Arena],
    kernel: &KernelInfo,
) -> Result<[Address; Section::COUNT], BuildError> {
    /// Calls reach no farther, and the flash ends below the RAM.
    const MOST_BYTES: u64 = 16 << 20;
    let size = |section: &Arena| section.span().bytes.next_multiple_of(object::ALIGNMENT);
    let total: u64 = sections.iter().map(|section| u64::from(size(section))).sum();
    if total > MOST_BYTES {
        let (needed, board) = (total.div_ceil(1024), kernel.board);
        let room = (kernel.flash_end - kernel.image_start) / 1024;
        return Err(BuildError::TooLarge(format!(
            "its image takes {needed} KiB, and {board} has room for {room} KiB"
        )));
    }
    let mut in_flash = (kernel.image_start + Header::BYTES).align_up(object::ALIGNMENT);
    let mut in_ram = kernel.kernel_ram_end;
    Ok(Section::ALL.map(|section| {
        let (bytes, stored) = (size(&sections[section as usize]), in_flash);
        in_flash += bytes;
        if !section.is_writable() {
            return stored;
        }
        in_ram += bytes;
        in_ram - bytes
    }))
}

impl<'a> Writer<'a> {
    fn write(
        program: &'a Program,
        contents: &'a Contents,
        kernel: &'a KernelInfo,
        known: &'a Places,
        starts: [Address; Section::COUNT],
    ) -> Writer<'a> {
        let mut writer = Writer {
            program,
            contents,
            kernel,
            isa: Isa::from_code(kernel.isa).expect("the kernels were built with this crate"),
            known,
            places: Places::default(),
            sections: starts.map(Arena::new).into(),
            texts: Map::default(),
            out_of_reach: None,
        };
        writer.write_open_world();
        // The first pass starts at null, and a packed record that refers to null is shorter.
        writer[Section::Names].push(0u16);
        writer.write_classes();
        writer.write_heap();
        writer.write_code();
        let mut launch = Launch::default();
        launch.flags.set(LaunchFlags::OPEN_WORLD, program.reach.open.is_on());
        writer[Section::Launch].push(launch);
        writer
    }

    /// Null in the first pass. That of code is what a call goes through.
    fn address(&self, symbol: Symbol) -> Address {
        match symbol {
            Symbol::Service(service) => self.kernel.services[service as usize],
            Symbol::Stub(stub) => self.kernel.stubs[stub as usize],
            _ if self.known.is_empty() => Address::NULL,
            Symbol::Method(_) | Symbol::DispatchStub(_) => {
                self.isa.code_pointer(self.known[&symbol].1.start)
            }
            _ => self.known[&symbol].1.start,
        }
    }

    fn address_or_null(&self, symbol: Option<Symbol>) -> Address {
        symbol.map_or(Address::NULL, |symbol| self.address(symbol))
    }

    /// Notes that `symbol` lies from `start` to the present end of `section`.
    fn place(&mut self, symbol: Symbol, section: Section, start: Address) {
        self.places.insert(symbol, (section, Span::between(start, self[section].end())));
    }

    /// See [`ibrik_image::class::text`].
    fn text(&mut self, text: &str) -> Address {
        if let Some(&address) = self.texts.get(text) {
            return address;
        }
        let kept = &text[..text.floor_char_boundary(u16::MAX.into())];
        let address = self[Section::Names].push(kept.len() as u16);
        self[Section::Names].push_slice(kept.as_bytes());
        self.texts.insert(text.into(), address);
        address
    }

    fn finish(self, jdk_version: &str) -> Vec<u8> {
        let Program { known, .. } = self.program;
        let spare = crate::objects::reference(
            self.program.field_bits(None, known.spare_out_of_memory_error),
        );
        let extent = Span::between(self.kernel.image_start, self[Section::Launch].end());
        let mut header = Header {
            identity: Identity {
                magic: MAGIC,
                format_version: FORMAT_VERSION,
                checksum: 0,
                extent,
                launch: self[Section::Launch].span(),
                abi_hash: self.kernel.abi_hash,
                kernel_checksum: 0,
                board: self.kernel.board,
                jdk_version: Label::new(jdk_version),
                build_id: [0; 16],
            },
            sections: std::array::from_fn(|section| self.sections[section].span()),
            hooks: known.hooks.map(|hook| {
                let is_kept = self.contents.methods.contains_key(&hook);
                self.address_or_null(is_kept.then_some(Symbol::Method(hook)))
            }),
            spare_out_of_memory_error: self.address_or_null(spare.map(Symbol::Object)),
            counts: counts::count(self.program, self.contents),
        };
        let mut image = Arena::from_bytes(extent.start, vec![0; extent.bytes as usize]);
        for (section, contents) in Section::ALL.into_iter().zip(self.sections) {
            image.bytes_mut(header.stored(section)).copy_from_slice(&contents.into_bytes());
        }
        let mut bytes = image.into_bytes();
        header.seal(&mut bytes);
        let digest = Sha256::digest(&bytes);
        header.identity.build_id = std::array::from_fn(|at| digest[at]);
        header.seal(&mut bytes);
        bytes
    }
}

impl Index<Section> for Writer<'_> {
    type Output = Arena;
    fn index(&self, section: Section) -> &Arena {
        &self.sections[section as usize]
    }
}

impl IndexMut<Section> for Writer<'_> {
    fn index_mut(&mut self, section: Section) -> &mut Arena {
        &mut self.sections[section as usize]
    }
}
