//! Cuts a microcontroller's kernel down to the entries that one program calls.
//!
//! Such a kernel is linked with its code last, and keeps the list of the places that refer to code.
//! So the functions that nothing leads to can be dropped and the rest closed up, and no constant or
//! variable moves. Only two kinds of reference occur: a word, and a branch.
//!
//! A *piece* is a function that has a size, or the assembly between two such, which always stays.

use super::Kernel;
use super::elf::{CODE_SECTION, Executable, Reference};
use ibrik_arch::thumb2::encode::{bl, bl_offset, in_memory};
use ibrik_image::Address;
use ibrik_image::kernel::{KERNEL_INFO_SYMBOL, KernelInfo};
use ibrik_image::object::ALIGNMENT;
use object::elf::{R_ARM_ABS32, R_ARM_THM_JUMP24, R_ARM_THM_PC22 as R_ARM_THM_CALL, STT_FUNC};

/// All that tells `bl` from `b.w`.
const LINK_BIT: u32 = 1 << 14;

struct Piece {
    start: u32,
    end: u32,
    is_kept: bool,
    new_start: u32,
}

/// The code, in order and without gaps.
struct Pieces {
    all: Vec<Piece>,
    end: u32,
    new_end: u32,
}

impl Kernel {
    /// The same kernel, with only the stubs and services that are not null in `wanted`. One that
    /// has no list of references, or a reference of another kind, stays whole.
    pub fn trimmed(&self, wanted: &KernelInfo) -> Kernel {
        self.try_to_trim(wanted).unwrap_or_else(|| self.clone())
    }

    fn try_to_trim(&self, wanted: &KernelInfo) -> Option<Kernel> {
        let mut executable = self.executable.clone();
        let record = executable.address_of(KERNEL_INFO_SYMBOL)?;
        let mut info = self.info;
        let entries = info.stubs.iter_mut().chain(&mut info.services);
        for (entry, wanted) in entries.zip(wanted.stubs.iter().chain(&wanted.services)) {
            *entry = if wanted.is_null() { Address::NULL } else { *entry };
        }
        executable.bytes_at(record)?[..size_of_val(&info)]
            .copy_from_slice(bytemuck::bytes_of(&info));

        let references = std::mem::take(&mut executable.references);
        let targets = references.iter().map(|it| Some((*it, target(&mut executable, it)?)));
        let links = targets.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?;
        let mut pieces = Pieces::of(&executable)?;
        pieces.keep_what_is_reached(&links);
        for (reference, target) in links {
            if let (Some(at), Some(target)) = (pieces.moved(reference.at), pieces.moved(target)) {
                aim(&mut executable, &reference, at, target)?;
            }
        }
        pieces.close_up(&mut executable)?;
        let info = bytemuck::pod_read_unaligned(executable.bytes_of(KERNEL_INFO_SYMBOL)?);
        Some(Kernel { executable, info, isa: self.isa })
    }
}

impl Pieces {
    fn of(executable: &Executable) -> Option<Pieces> {
        let code = executable.sections.iter().find(|section| section.name == CODE_SECTION)?;
        let functions = code.symbols.iter().filter(|it| it.info & 0xf == STT_FUNC && it.size != 0);
        let spans =
            functions.map(|it| (it.value as u32 & !1, (it.value as u32 & !1) + it.size as u32));
        let mut spans = Vec::from_iter(spans);
        let (mut all, mut at) = (Vec::new(), code.address as u32);
        let end = at + code.size as u32;
        // A function may have several names.
        spans.sort_unstable();
        spans.dedup();
        for (start, end) in spans.into_iter().chain([(end, end)]) {
            // No assembly is as short as what the linker pads with.
            if start.checked_sub(at)? >= ALIGNMENT {
                all.push(Piece { start: at, end: start, is_kept: true, new_start: 0 });
            }
            all.push(Piece { start, end, is_kept: false, new_start: 0 });
            at = end;
        }
        Some(Pieces { all, end, new_end: 0 })
    }

    fn holding(&self, address: u32) -> Option<usize> {
        let index = self.all.partition_point(|piece| piece.end <= address);
        self.all.get(index).filter(|piece| piece.start <= address).map(|_| index)
    }

    /// Then gives each its new place. A function's constants depend on its address modulo 4.
    fn keep_what_is_reached(&mut self, links: &[(Reference, u32)]) {
        let links =
            links.iter().filter_map(|(it, to)| Some((self.holding(it.at), self.holding(*to)?)));
        let mut links = Vec::from_iter(links);
        loop {
            let is_live = |&mut (from, _): &mut (Option<usize>, _)| {
                from.is_none_or(|it| self.all[it].is_kept)
            };
            let live = Vec::from_iter(links.extract_if(.., is_live));
            if live.is_empty() {
                break;
            }
            live.into_iter().for_each(|(_, to)| self.all[to].is_kept = true);
        }
        let mut at = self.all[0].start;
        for piece in self.all.iter_mut().filter(|piece| piece.is_kept) {
            piece.new_start = at + piece.start.wrapping_sub(at) % 4;
            at = piece.new_start + (piece.end - piece.start);
        }
        self.new_end = at.next_multiple_of(ALIGNMENT);
    }

    /// `None` if it is dropped. The image, which starts where the code ends, follows that.
    fn moved(&self, address: u32) -> Option<u32> {
        match self.holding(address).map(|index| &self.all[index]) {
            Some(piece) => piece.is_kept.then(|| piece.new_start + (address - piece.start)),
            None if address == self.end => Some(self.new_end),
            None => Some(address).filter(|it| !(self.all[0].start..self.end).contains(it)),
        }
    }

    fn close_up(&self, executable: &mut Executable) -> Option<()> {
        let start = self.all[0].start;
        let segment = executable.segments.iter_mut().find(|it| it.address == start.into())?;
        let mut bytes = Vec::new();
        for piece in self.all.iter().filter(|piece| piece.is_kept) {
            bytes.resize((piece.new_start - start) as usize, 0);
            bytes.extend(
                segment.bytes.get((piece.start - start) as usize..(piece.end - start) as usize)?,
            );
        }
        bytes.resize((self.new_end - start) as usize, 0);
        (segment.memory_bytes, segment.bytes) = (bytes.len() as u64, bytes);

        let code = executable.sections.iter_mut().find(|section| section.name == CODE_SECTION)?;
        code.size = (self.new_end - start).into();
        code.symbols.retain_mut(|symbol| {
            self.moved(symbol.value as u32).map(|value| symbol.value = value.into()).is_some()
        });
        executable.entry = self.moved(executable.entry as u32)?.into();
        Some(())
    }
}

fn word_at(executable: &mut Executable, address: u32) -> Option<&mut [u8; 4]> {
    executable.bytes_at(address.into())?.first_chunk_mut()
}

fn target(executable: &mut Executable, reference: &Reference) -> Option<u32> {
    let word = u32::from_le_bytes(*word_at(executable, reference.at)?);
    match reference.kind {
        R_ARM_ABS32 => Some(word),
        R_ARM_THM_CALL | R_ARM_THM_JUMP24 => {
            Some((reference.at + 4).wrapping_add_signed(bl_offset(in_memory(word) | LINK_BIT)?))
        }
        _ => None,
    }
}

/// Rewrites a reference where it is now, for when it lies at `at`.
fn aim(executable: &mut Executable, reference: &Reference, at: u32, target: u32) -> Option<()> {
    let branch = || bl(target.wrapping_sub(at + 4) as i32);
    let word = match reference.kind {
        R_ARM_THM_CALL => in_memory(branch()),
        R_ARM_THM_JUMP24 => in_memory(branch() & !LINK_BIT),
        _ => target,
    };
    *word_at(executable, reference.at)? = word.to_le_bytes();
    Some(())
}
