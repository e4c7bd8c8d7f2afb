//! Firmware: a prebuilt kernel and an image in one ELF file, joined without a linker.
//!
//! The kernel says where it expects the image, and the image is built for that address, so joining
//! them adds one segment and relocates nothing. A [`Firmware`] always holds a whole, sealed image.

pub mod card;
mod debugging;
mod elf;
mod fit;
mod hex;
mod launch;
mod raw;
mod seal;
#[cfg(test)]
mod tests;
mod trim;

pub use fit::{DoesNotFit, Size};
pub use hex::from_hex;
pub use launch::LaunchOptions;
pub use raw::is_raw;

use crate::CodeSymbol;
use elf::{Executable, Segment};
use ibrik_image::header::{Header, Identity, ImageError, Section};
use ibrik_image::kernel::{ABI_HASH, KERNEL_INFO_SYMBOL, KernelInfo};
use ibrik_image::{Address, Arena, Isa, Span};
use ibrik_signature::{Rejection, Signature};
use object::elf::{PF_R, PF_W, PF_X, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE};
use object::elf::{SHT_NOBITS, SHT_PROGBITS, STB_GLOBAL, STB_LOCAL, STT_FUNC};

/// The names of the image's ELF sections start with this.
const SECTION_PREFIX: &str = ".java.";

/// The symbol that tells disassemblers that what follows is Thumb code.
const THUMB_MARK: &str = "$t";

/// More than a kernel has of variables that start as zeros. Only a damaged file asks for more.
const MOST_GAP_BYTES: usize = 4 << 20;

/// Why a file is not a firmware that can run. Each reads on from "FILE cannot be run: ".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum FirmwareError {
    #[error("it is not an ELF firmware that ibrik built")]
    Foreign,
    #[error("it is damaged or cut short: {present} of {expected} bytes are there")]
    Truncated { present: usize, expected: usize },
    #[error("it is damaged, or was changed after it was built: its checksum is wrong")]
    Damaged,
    #[error("it has format version {0}, and this ibrik reads version {own}", own = seal::VERSION)]
    UnknownVersion(u32),
    #[error(transparent)]
    Image(#[from] ImageError),
    #[error(transparent)]
    Signature(#[from] Rejection),
}

#[derive(Clone)]
pub struct Kernel {
    executable: Executable,
    info: KernelInfo,
    isa: Isa,
}

impl Kernel {
    pub fn parse(file: &[u8]) -> Result<Kernel, FirmwareError> {
        let executable = Executable::parse(file).map_err(|_| FirmwareError::Foreign)?;
        let info =
            read_info(executable.bytes_of(KERNEL_INFO_SYMBOL).ok_or(FirmwareError::Foreign)?);
        let isa = Isa::from_code(info.isa).ok_or(FirmwareError::Foreign)?;
        Ok(Kernel { executable, info, isa })
    }

    pub fn info(&self) -> &KernelInfo {
        &self.info
    }

    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Whether it was built for size, and so heeds no launch flags.
    pub fn is_lean(&self) -> bool {
        self.isa.is_thumb() && self.info.is_lean != 0
    }

    /// The native methods that a board crate implements, a line for each.
    pub fn natives(&self) -> &str {
        let list = self.executable.bytes_of("IBRIK_NATIVES");
        list.and_then(|list| str::from_utf8(list).ok()).unwrap_or_default()
    }

    /// How many bytes a loader copies.
    pub fn loaded_bytes(&self) -> usize {
        self.executable.segments.iter().map(|segment| segment.bytes.len()).sum()
    }

    /// Of its memory up to the image, gaps and all, so that it can be checked in every format.
    fn checksum(&self) -> u32 {
        let (pieces, mut hasher) = (self.executable.loaded(), crc32fast::Hasher::new());
        let start = self.executable.segments.first().map_or(0, |segment| segment.address as u32);
        let (first, bytes) =
            (pieces.first().map_or(0, |it| it.0), self.info.image_start.0.wrapping_sub(start));
        let next_offsets = pieces.iter().skip(1).map(|it| (it.0 - first) as u32).chain([bytes]);
        for (&(address, piece), next) in pieces.iter().zip(next_offsets) {
            let gap =
                (next.wrapping_sub((address - first) as u32) as usize).saturating_sub(piece.len());
            hasher.update(piece);
            hasher.update(&vec![0; gap.min(MOST_GAP_BYTES)]);
        }
        hasher.finalize()
    }
}

/// Another version's record has other tables at its end, but it starts the same.
fn read_info(record: &[u8]) -> KernelInfo {
    let mut record = record[..record.len().min(size_of::<KernelInfo>())].to_vec();
    record.resize(size_of::<KernelInfo>(), 0);
    bytemuck::pod_read_unaligned(&record)
}

#[derive(Clone)]
pub struct Firmware {
    kernel: Kernel,
    image: Vec<u8>,
    header: Header,
    symbols: Vec<CodeSymbol>,
    /// It follows the firmware in its file. Other launch options make it void, and drop it.
    pub signature: Option<Signature>,
}

impl Firmware {
    /// `image` was built for `kernel`. It needs a launch section before it can run.
    pub fn join(
        kernel: Kernel,
        mut image: Vec<u8>,
        symbols: Vec<CodeSymbol>,
    ) -> Result<Firmware, FirmwareError> {
        let mut header = Header::read(&image)?;
        header.identity.check_for(kernel.info.board, kernel.info.image_start)?;
        header.identity.kernel_checksum = kernel.checksum();
        header.seal(&mut image);
        Ok(Firmware { header: Header::read(&image)?, kernel, image, symbols, signature: None })
    }

    /// Reads back what [`Firmware::to_elf`] wrote, in this version of ibrik or another.
    pub fn read(file: &[u8]) -> Result<Firmware, FirmwareError> {
        seal::check(file)?;
        let (_, signature) = Signature::split(file)?;
        let mut kernel = Kernel::parse(file)?;
        let (isa, start) = (kernel.isa, kernel.isa.widen(kernel.info.image_start));
        let Executable { segments, sections, .. } = &mut kernel.executable;
        let place = segments.iter().position(|segment| segment.address == start);
        let image = segments.remove(place.ok_or(ImageError::NoImage)?).bytes;
        let header = Header::read(&image)?;
        let symbols = sections
            .extract_if(.., |section| section.name.starts_with(SECTION_PREFIX))
            .flat_map(|section| section.symbols)
            .filter(|it| it.name != THUMB_MARK)
            .map(|it| CodeSymbol {
                name: it.name,
                span: Span::new(isa.instruction_at(Address(it.value as u32)), it.size as u32),
            })
            .collect();
        if header.identity.kernel_checksum != kernel.checksum() {
            return Err(ImageError::OtherKernel.into());
        }
        Ok(Firmware { kernel, image, header, symbols, signature })
    }

    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn image(&self) -> &[u8] {
        &self.image
    }

    /// The sections that a program writes, as they start out and where they then lie.
    pub fn writable_memory(&self) -> Arena {
        let writable = self.header.writable();
        let offset =
            self.header.stored(Section::StaticReferences).start - self.header.identity.extent.start;
        let bytes = &self.image[offset as usize..][..writable.bytes as usize];
        Arena::from_bytes(writable.start, bytes.into())
    }

    pub fn symbols(&self) -> &[CodeSymbol] {
        &self.symbols
    }

    /// The name of the method, or of the kernel's entry, that starts at `address`.
    pub fn name_at(&self, address: Address) -> Option<&str> {
        let address = self.kernel.isa.instruction_at(address);
        let java = self.symbols.iter().find(|symbol| symbol.span.start == address);
        java.map(|symbol| &*symbol.name)
            .or_else(|| self.kernel.executable.name_at(self.kernel.isa.widen(address)))
    }

    /// The bytes of kernel and image together, which is what a board must store.
    pub fn flash_bytes(&self) -> usize {
        self.kernel.loaded_bytes() + self.image.len()
    }

    /// The options that were last set; the defaults if none were.
    pub fn launch(&self) -> LaunchOptions {
        let section = &self.image[self.launch_offset()..];
        let section = section.get(..self.header.identity.launch.bytes as usize).unwrap_or(section);
        LaunchOptions::decode(section, self.header.identity.launch.start).unwrap_or_default()
    }

    /// Replaces the launch section, unless the board has too little memory for the result.
    pub fn set_launch(
        &mut self,
        options: &LaunchOptions,
        default_stack_bytes: u32,
    ) -> Result<(), DoesNotFit> {
        let Identity { extent, launch, .. } = self.header.identity;
        let (record, section) = options.encode(launch.start);
        let extent = Span::between(extent.start, launch.start + section.len() as u32);
        // Another version's kernel has its own plan, and reports a shortfall itself.
        if self.kernel.info.abi_hash == ABI_HASH {
            fit::check(self, extent, record, default_stack_bytes)?;
        }
        self.replace_launch(options);
        Ok(())
    }

    /// The same for a firmware that need not fit yet.
    pub fn replace_launch(&mut self, options: &LaunchOptions) {
        let (mut header, offset) = (self.header, self.launch_offset());
        let (_, section) = options.encode(header.identity.launch.start);
        header.identity.launch.bytes = section.len() as u32;
        self.signature.take_if(|_| self.image[offset..] != section);
        self.image.splice(offset.., section);
        header.seal(&mut self.image);
        self.header = bytemuck::pod_read_unaligned(&self.image[..size_of::<Header>()]);
    }

    pub fn to_elf(&self) -> Vec<u8> {
        let mut file = self.executable().write(seal::BYTES);
        seal::apply(&mut file);
        self.signature.inspect(|signature| signature.append_to(&mut file));
        file
    }

    /// The bytes to place in memory at the kernel's first address.
    pub fn to_raw(&self) -> Vec<u8> {
        self.executable().write_raw()
    }

    fn launch_offset(&self) -> usize {
        let identity = &self.header.identity;
        (identity.launch.start - identity.extent.start) as usize
    }

    fn executable(&self) -> Executable {
        let mut executable = self.kernel.executable.clone();
        let (extent, isa) = (self.header.identity.extent, self.kernel.isa);
        let address = isa.widen(extent.start);
        let to_physical = |it: &Segment| it.physical_address.wrapping_sub(it.address);
        let physical_address =
            address.wrapping_add(executable.segments.first().map_or(0, to_physical));
        let is_in_flash = self.header.writable_copy().is_some();
        executable.segments.push(Segment {
            address,
            physical_address,
            flags: if is_in_flash { PF_R | PF_X } else { PF_R | PF_W | PF_X },
            bytes: self.image.clone(),
            memory_bytes: self.image.len() as u64,
        });
        executable.segments.sort_by_key(|segment| segment.address);

        let code = Span::between(
            self.header[Section::Code].start,
            self.header[Section::DispatchStubs].end(),
        );
        let rest = Span::between(self.header.stored(Section::StaticReferences).start, extent.end());
        let mut parts = vec![
            ("rodata", SHT_PROGBITS, 0, Span::between(extent.start, code.start)),
            ("text", SHT_PROGBITS, SHF_EXECINSTR, code),
        ];
        // A debugger that loads a firmware writes its sections, so every byte has to be in one.
        parts.extend(match is_in_flash {
            true => vec![
                ("copy", SHT_PROGBITS, 0, rest),
                ("data", SHT_NOBITS, SHF_WRITE, self.header.writable()),
            ],
            false => vec![("data", SHT_PROGBITS, SHF_WRITE, rest)],
        });
        for (name, kind, flags, span) in parts {
            let inside = self.symbols.iter().filter(|symbol| span.contains(symbol.span.start));
            let symbols = inside.map(|CodeSymbol { name, span }| elf::Symbol {
                name: name.replace('\0', "?"),
                value: isa.widen(isa.code_pointer(span.start)),
                size: span.bytes.into(),
                info: STB_GLOBAL << 4 | STT_FUNC,
            });
            let mark = (isa.is_thumb() && span == code).then(|| elf::Symbol {
                name: THUMB_MARK.into(),
                value: isa.widen(span.start),
                size: 0,
                info: STB_LOCAL << 4,
            });
            executable.sections.push(elf::Section {
                name: format!("{SECTION_PREFIX}{name}"),
                kind,
                flags: (SHF_ALLOC | flags).into(),
                address: isa.widen(span.start),
                size: span.bytes.into(),
                unloaded_bytes: Vec::new(),
                symbols: symbols.chain(mark).collect(),
            });
        }
        executable
    }
}
