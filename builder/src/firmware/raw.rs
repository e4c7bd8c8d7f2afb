//! The forms of a firmware that boot loaders take: the bytes of memory, bare or as a uImage.
//!
//! They have no symbols, no log messages and no seal. So one can be read back only beside the very
//! kernel that it holds, which has the first two and shows any damage to itself.

use super::{Firmware, FirmwareError, Kernel};
use ibrik_image::Isa;
use ibrik_image::header::MAGIC;
use ibrik_image::kernel::{KERNEL_INFO_SYMBOL, KernelInfo};
use std::ops::Range;

/// In the header of a Linux `Image`, with which an AArch64 kernel starts.
const LINUX_MAGIC: (usize, &[u8]) = (56, b"ARM\x64");
const LINUX_IMAGE_SIZE: Range<usize> = 16..24;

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
    /// [`Firmware::to_raw`], with its size in the header that loaders read, where there is one.
    pub fn to_bin(&self) -> Vec<u8> {
        let mut raw = self.to_raw();
        let bytes = raw.len() as u64;
        set_linux_image_size(&mut raw, bytes);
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

    /// Reads back either form, or gives `None` if it does not hold `kernel`. Java methods have no names.
    pub fn read_raw(file: &[u8], kernel: Kernel) -> Option<Result<Firmware, FirmwareError>> {
        let (raw, base) = (without_uimage_header(file), kernel.executable.segments[0].address);
        // The kernel's record in the file says which entries it has kept.
        let record = kernel.executable.address_of(KERNEL_INFO_SYMBOL)? - base;
        let record = raw.get(record as usize..)?.get(..size_of::<KernelInfo>())?;
        let kernel = kernel.trimmed(&bytemuck::pod_read_unaligned(record));
        let expected = kernel.executable.write_raw();
        let mut start = raw.get(..expected.len())?.to_vec();
        set_linux_image_size(&mut start, 0);
        let image_offset = kernel.info.image_start.0.wrapping_sub(base as u32);
        let image = raw.get(image_offset as usize..).unwrap_or_default();
        (start == expected).then(|| Firmware::join(kernel, image.into(), Vec::new()))
    }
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
