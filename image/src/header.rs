//! The start of an image: what it is for, where its sections are, and whether it is whole.

use crate::kernel::Hook;
use crate::{Address, Span};
use core::mem::offset_of;
use core::{fmt, ops};

pub const MAGIC: [u8; 8] = *b"ibrikimg";
pub const FORMAT_VERSION: u32 = 1;

/// The parts of an image, in the order of their addresses.
///
/// The header's page and the sections before `Code` are read-only. `Code` and `DispatchStubs`
/// share pages with nothing else. The rest is writable.
///
/// In flash there are no pages, and the three sections from `StaticReferences` on have addresses in
/// RAM. The image then holds their first values: see [`Header::writable_copy`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    /// Objects that nothing writes, back to back. They refer only to other image objects.
    ReadOnlyObjects,
    /// Class records with their displays, vtables, reference maps and interface tables.
    Classes,
    Imts,
    ConflictTables,
    Selectors,
    CallSites,
    CodeRanges,
    Points,
    /// Texts, and the [positions and methods](crate::positions) that refer to them.
    Names,
    Code,
    /// Megamorphic stubs. Each has no frame, so a trap in one belongs to its caller.
    DispatchStubs,
    /// Static fields that hold references: all of them roots.
    StaticReferences,
    /// Other static fields, and the records of classes to initialize.
    StaticValues,
    /// Objects that may be written, back to back: roots, under card marks.
    WritableObjects,
    /// A [`crate::launch::Launch`] and its strings.
    Launch,
}

impl Section {
    pub const COUNT: usize = Section::Launch as usize + 1;

    /// Whether a running program writes it.
    pub fn is_writable(self) -> bool {
        (Section::StaticReferences..Section::Launch).contains(&self)
    }

    pub const ALL: [Section; Section::COUNT] = {
        use Section::*;
        [
            ReadOnlyObjects,
            Classes,
            Imts,
            ConflictTables,
            Selectors,
            CallSites,
            CodeRanges,
            Points,
            Names,
            Code,
            DispatchStubs,
            StaticReferences,
            StaticValues,
            WritableObjects,
            Launch,
        ]
    };
}

/// A short text in a record, padded with zero bytes.
#[derive(Clone, Copy, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Label(pub [u8; 32]);

pub type BoardName = Label;

impl Label {
    /// Keeps the first 32 bytes of `text`.
    pub const fn new(text: &str) -> Label {
        let (mut bytes, mut at) = ([0; 32], 0);
        while at < text.len() && at < bytes.len() {
            bytes[at] = text.as_bytes()[at];
            at += 1;
        }
        Label(bytes)
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        self.0.utf8_chunks().next().map_or("", |chunk| chunk.valid().trim_end_matches('\0'))
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The fields that every later format version keeps where they are. They are all that the tool
/// needs to check and run a firmware, so one built by another version still runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Identity {
    pub magic: [u8; 8],
    pub format_version: u32,
    /// CRC-32 of the image from the next field to its end.
    pub checksum: u32,
    /// Where the image lies on the board, from its header to the end of its last section.
    pub extent: Span,
    /// The last section.
    pub launch: Span,
    pub abi_hash: u32,
    /// CRC-32 of the kernel's loaded bytes, in the order of their addresses.
    pub kernel_checksum: u32,
    pub board: BoardName,
    pub jdk_version: Label,
    /// A digest of everything but the launch section.
    pub build_id: [u8; 16],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Header {
    pub identity: Identity,
    /// Indexed by [`Section`], up to the launch section.
    pub sections: [Span; Section::COUNT - 1],
    /// Code addresses, indexed by [`Hook`].
    pub hooks: [Address; Hook::COUNT],
    /// An `OutOfMemoryError` for when there is no room to make one.
    pub spare_out_of_memory_error: Address,
    pub counts: Counts,
}

crate::record! {
    /// What the builder counted, for `--stats`.
    pub struct Counts {
        pub classes: u32,
        pub compiled_methods: u32,
        pub classes_initialized_on_board: u32,
        pub imt_tables: u32,
        pub imt_classes: u32,
        pub imt_conflict_tables: u32,
        pub imt_bytes_saved: u32,
        pub calls_inlined: u32,
        pub calls_direct: u32,
        pub calls_cached: u32,
        pub calls_vtable: u32,
        pub calls_imt: u32,
        pub fields_fast: u32,
        pub fields_volatile: u32,
        pub fields_initialization_check: u32,
        pub fields_failing: u32,
    }
}

impl ops::Index<Section> for Header {
    type Output = Span;
    fn index(&self, section: Section) -> &Span {
        self.sections.get(section as usize).unwrap_or(&self.identity.launch)
    }
}

impl ops::IndexMut<Section> for Header {
    fn index_mut(&mut self, section: Section) -> &mut Span {
        self.sections.get_mut(section as usize).unwrap_or(&mut self.identity.launch)
    }
}

impl ops::Index<Hook> for Header {
    type Output = Address;
    fn index(&self, hook: Hook) -> &Address {
        &self.hooks[hook as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("it holds no ibrik image")]
    NoImage,
    #[error("its image has format version {0}, and this ibrik reads version {FORMAT_VERSION}")]
    UnknownVersion(u32),
    #[error("its image is cut short: {present} of {expected} bytes are there")]
    Truncated { present: usize, expected: u32 },
    #[error("its image is damaged: the checksum is {found:#010x} instead of {expected:#010x}")]
    Damaged { found: u32, expected: u32 },
    #[error("its image is malformed: its sections overlap or lie outside it")]
    Malformed,
    #[error("its image was built for the board {built_for}, not for {board}")]
    OtherBoard { built_for: BoardName, board: BoardName },
    #[error("its image was built for another kernel")]
    OtherKernel,
}

impl Identity {
    const CHECKSUMMED_FROM: usize = offset_of!(Identity, extent);

    fn check_format(&self) -> Result<(), ImageError> {
        if self.magic != MAGIC {
            return Err(ImageError::NoImage);
        }
        if self.format_version != FORMAT_VERSION {
            return Err(ImageError::UnknownVersion(self.format_version));
        }
        Ok(())
    }

    /// The kernel's test, which reads nothing but the header.
    pub fn check_for(&self, board: BoardName, start: Address) -> Result<(), ImageError> {
        self.check_format()?;
        if self.board != board {
            return Err(ImageError::OtherBoard { built_for: self.board, board });
        }
        if self.abi_hash != crate::kernel::ABI_HASH || self.extent.start != start {
            return Err(ImageError::OtherKernel);
        }
        Ok(())
    }
}

impl Header {
    pub const BYTES: u32 = size_of::<Header>() as u32;

    /// The sections that a running program writes.
    pub fn writable(&self) -> Span {
        Span::between(self[Section::StaticReferences].start, self[Section::WritableObjects].end())
    }

    /// Where an image that runs from flash keeps the bytes of [`Header::writable`].
    pub fn writable_copy(&self) -> Option<Address> {
        let is_apart = self[Section::StaticReferences].start > self.identity.launch.start;
        is_apart.then(|| Address(self[Section::DispatchStubs].end().0.wrapping_add(7) & !7))
    }

    /// Where in the image a section's bytes are.
    pub fn stored(&self, section: Section) -> Span {
        let Span { start, bytes } = self[section];
        match self.writable_copy() {
            Some(copy) if section.is_writable() => {
                let offset = start.0.wrapping_sub(self[Section::StaticReferences].start.0);
                Span::new(Address(copy.0.wrapping_add(offset)), bytes)
            }
            _ => Span::new(start, bytes),
        }
    }

    /// Reads the header of `image`, and checks that the image is whole and that its sections lie
    /// inside it, in order. What the sections hold is not checked.
    pub fn read(image: &[u8]) -> Result<Header, ImageError> {
        let bytes = image.get(..size_of::<Header>()).ok_or(ImageError::NoImage)?;
        let header: Header = bytemuck::pod_read_unaligned(bytes);
        let Identity { extent, checksum: expected, .. } = header.identity;
        header.identity.check_format()?;
        let truncated = ImageError::Truncated { present: image.len(), expected: extent.bytes };
        let whole = image.get(..extent.bytes.max(Header::BYTES) as usize).ok_or(truncated)?;
        let found = crc32fast::hash(&whole[Identity::CHECKSUMMED_FROM..]);
        if found != expected {
            return Err(ImageError::Damaged { found, expected });
        }
        let end = |span: &Span| span.start.0.checked_add(span.bytes);
        let limit = end(&extent).ok_or(ImageError::Malformed)?;
        let inside = |span: &Span| {
            span.start.0.saturating_sub(extent.start.0) >= Header::BYTES
                && end(span).is_some_and(|end| end <= limit)
        };
        if header.sections.iter().any(|span| end(span).is_none()) {
            return Err(ImageError::Malformed);
        }
        let stored = Section::ALL.map(|section| header.stored(section));
        if !stored.iter().all(inside) || !stored.is_sorted_by(|a, b| a.end() <= b.start) {
            return Err(ImageError::Malformed);
        }
        Ok(header)
    }

    /// Writes the header at the start of `image`, with the image's size and checksum.
    pub fn seal(mut self, image: &mut [u8]) {
        self.identity.extent.bytes = image.len() as u32;
        image[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&self));
        self.identity.checksum = crc32fast::hash(&image[Identity::CHECKSUMMED_FROM..]);
        image[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&self));
    }
}
