//! The forms of a firmware that boot loaders take: the bytes of memory, bare or as a uImage.
//!
//! They have no symbols, no log messages and no seal. But the image has a checksum of itself and one
//! of the kernel, and the kernel describes itself, so any version of ibrik can make a firmware of one.

use super::elf::{Executable, Section, Segment, Symbol};
use super::{Firmware, FirmwareError, Kernel, read_info};
use ibrik_image::header::{Header, Identity, ImageError, MAGIC};
use ibrik_image::kernel::{KERNEL_INFO_SYMBOL, KernelInfo};
use ibrik_image::{Address, Isa};
use ibrik_signature::Signature;
use object::elf::{EF_ARM_ABI_FLOAT_HARD, EF_ARM_EABI_VER5, EF_MIPS_ARCH_64R2, EF_MIPS_NOREORDER};
use object::elf::{EM_AARCH64, EM_ARM, EM_MIPS, PF_R, PF_W, PF_X};
use object::elf::{SHF_ALLOC, SHF_EXECINSTR, SHT_PROGBITS, STB_GLOBAL};
use std::ops::Range;

/// In the header of a Linux `Image`, with which an AArch64 kernel starts.
const LINUX_MAGIC: (usize, &[u8]) = (56, b"ARM\x64");
const LINUX_IMAGE_SIZE: Range<usize> = 16..24;

/// In the table of vectors, with which a Cortex-M kernel starts.
const RESET_VECTOR: usize = 4;

// U-Boot's legacy header, whose numbers are big-endian.
const UIMAGE_HEADER_BYTES: usize = 64;
const UIMAGE_MAGIC: u32 = 0x2705_1956;
const UIMAGE_HEADER_CHECKSUM: Range<usize> = 4..8;
/// It only chooses the boot protocol.
const OS_LINUX: u8 = 5;
const ARCH_ARM: u8 = 2;
const ARCH_MIPS: u8 = 5;
const ARCH_ARM64: u8 = 22;
const TYPE_KERNEL: u8 = 2;
const TYPE_KERNEL_NOLOAD: u8 = 14;
const NOT_COMPRESSED: u8 = 0;

impl Firmware {
    /// [`Firmware::to_raw`], with its size in the header that loaders read, where there is one, and
    /// with its signature after it.
    pub fn to_bin(&self) -> Vec<u8> {
        let mut raw = self.to_raw();
        let bytes = raw.len() as u64;
        set_linux_image_size(&mut raw, bytes);
        self.signature.inspect(|signature| signature.append_to(&mut raw));
        raw
    }

    /// For U-Boot's `bootm`, which copies it to its address unless it is to run `in_place`.
    pub fn to_uimage(&self, in_place: bool) -> Vec<u8> {
        let (data, board) = (self.to_bin(), self.header.identity.board);
        let (kind, address) = match in_place {
            true => (TYPE_KERNEL_NOLOAD, 0),
            false => (TYPE_KERNEL, self.kernel.executable.entry as u32),
        };
        let arch = match self.kernel.isa {
            Isa::Aarch64 => ARCH_ARM64,
            Isa::Mips64 => ARCH_MIPS,
            Isa::Thumb2Single | Isa::Thumb2Double => ARCH_ARM,
        };
        let (checksum, time, bytes) = (0, 0, data.len() as u32);
        let words = [UIMAGE_MAGIC, checksum, time, bytes, address, address, crc32fast::hash(&data)];
        let mut file = words.map(u32::to_be_bytes).concat();
        file.extend([OS_LINUX, arch, kind, NOT_COMPRESSED]);
        file.extend(format!("ibrik for {board}").bytes());
        file.resize(UIMAGE_HEADER_BYTES, 0);
        let checksum = crc32fast::hash(&file);
        file[UIMAGE_HEADER_CHECKSUM].copy_from_slice(&checksum.to_be_bytes());
        file.extend(data);
        file
    }

    /// Reads back either form, from this version of ibrik or another. Java methods have no names, and
    /// the kernel has its symbols and its log messages only if it is among the `known`.
    pub fn read_raw(
        file: &[u8],
        mut known: impl Iterator<Item = Kernel>,
    ) -> Result<Firmware, FirmwareError> {
        let (raw, signature) = Signature::split(without_uimage_header(file))?;
        let (offset, header) = find_image(raw)?;
        let (identity, mut memory) = (header.identity, raw[..offset].to_vec());
        set_linux_image_size(&mut memory, 0);
        if crc32fast::hash(&memory) != identity.kernel_checksum {
            return Err(FirmwareError::Damaged);
        }
        let bare = Kernel::of_memory(memory, &identity).ok_or(FirmwareError::Foreign)?;
        let kernel = known.find_map(|kernel| {
            // The kernel's record in the file says which entries it has kept.
            let kernel =
                (kernel.info.board == identity.board).then(|| kernel.trimmed(&bare.info))?;
            (kernel.checksum() == identity.kernel_checksum).then_some(kernel)
        });
        let image = raw[offset..][..identity.extent.bytes as usize].into();
        let (kernel, symbols) = (kernel.unwrap_or(bare), Vec::new());
        Ok(Firmware { kernel, image, header, symbols, signature })
    }
}

impl Kernel {
    /// Wraps `memory`, which ends where the image with `identity` starts, in an executable.
    fn of_memory(memory: Vec<u8>, identity: &Identity) -> Option<Kernel> {
        let (offset, info) =
            (0..memory.len()).step_by(align_of::<KernelInfo>()).find_map(|at| {
                let rest = Some(&memory[at..])
                    .filter(|it| it.starts_with(&identity.abi_hash.to_le_bytes()));
                let info = read_info(rest?);
                ((info.board, info.image_start) == (identity.board, identity.extent.start))
                    .then_some((at, info))
            })?;
        let (isa, size) = (Isa::from_code(info.isa)?, memory.len() as u64);
        let address = isa.widen(Address(info.image_start.0.checked_sub(size as u32)?));
        let (machine, flags, entry) = match isa {
            Isa::Aarch64 => (EM_AARCH64, 0, address),
            Isa::Mips64 => (EM_MIPS, EF_MIPS_ARCH_64R2 | EF_MIPS_NOREORDER, address),
            Isa::Thumb2Single | Isa::Thumb2Double => {
                let reset = u32::from_le_bytes(*memory.get(RESET_VECTOR..)?.first_chunk()?);
                (EM_ARM, EF_ARM_EABI_VER5 | EF_ARM_ABI_FLOAT_HARD, reset.into())
            }
        };
        let record = Symbol {
            name: KERNEL_INFO_SYMBOL.into(),
            value: address + offset as u64,
            size: size_of::<KernelInfo>().min(memory.len() - offset) as u64,
            info: STB_GLOBAL << 4,
        };
        let section = Section {
            name: ".kernel".into(),
            kind: SHT_PROGBITS,
            flags: (SHF_ALLOC | SHF_EXECINSTR).into(),
            address,
            size,
            unloaded_bytes: Vec::new(),
            symbols: vec![record],
        };
        let segment = Segment {
            address,
            physical_address: address,
            flags: PF_R | PF_W | PF_X,
            bytes: memory,
            memory_bytes: size,
        };
        let executable = Executable {
            is_32_bit: isa.is_thumb(),
            machine,
            flags,
            entry,
            segments: vec![segment],
            sections: vec![section],
            references: Vec::new(),
        };
        Some(Kernel { executable, info, isa })
    }
}

/// A kernel holds the magic too, as a constant. So of several errors, the one is given that comes
/// from the most likely header.
fn find_image(raw: &[u8]) -> Result<(usize, Header), ImageError> {
    let mut error = ImageError::NoImage;
    for offset in (0..raw.len()).step_by(MAGIC.len()).filter(|&at| raw[at..].starts_with(&MAGIC)) {
        match (Header::read(&raw[offset..]), error) {
            (Ok(header), _) => return Ok((offset, header)),
            (Err(cause), ImageError::NoImage | ImageError::UnknownVersion(_)) => error = cause,
            _ => {}
        }
    }
    Err(error)
}

/// Whether `file` looks like either form, of any version.
pub fn is_raw(file: &[u8]) -> bool {
    let mut places = without_uimage_header(file).chunks(MAGIC.len());
    !file.starts_with(&object::elf::ELFMAG) && places.any(|place| place == MAGIC)
}

fn without_uimage_header(file: &[u8]) -> &[u8] {
    let is_uimage = file.starts_with(&UIMAGE_MAGIC.to_be_bytes());
    file.get(UIMAGE_HEADER_BYTES..).filter(|_| is_uimage).unwrap_or(file)
}

fn set_linux_image_size(raw: &mut [u8], bytes: u64) {
    if raw.get(LINUX_MAGIC.0..).is_some_and(|rest| rest.starts_with(LINUX_MAGIC.1)) {
        raw[LINUX_IMAGE_SIZE].copy_from_slice(&bytes.to_le_bytes());
    }
}
