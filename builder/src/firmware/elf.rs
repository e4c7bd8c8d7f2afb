//! A linked executable, reduced to what a firmware needs of it: segments, sections and symbols.
//!
//! Everything is held by address, never by file offset, so parts can be added and removed freely
//! and the file laid out afresh.

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rel, SectionHeader, Sym};
use object::write::elf::{self as write, Writer};
use object::{Endianness, LittleEndian as LE, SymbolIndex};
use std::collections::HashMap;

/// Where the file keeps bytes of the caller's own: just after an ELF header of either class.
pub const PREFACE_OFFSET: usize = size_of::<FileHeader64<LE>>();

pub const CODE_SECTION: &str = ".text";

/// The names of DWARF's sections start with this.
pub const DEBUG_PREFIX: &str = ".debug_";

/// Segments are loaded, never mapped from the file, so they need no page alignment in it.
const SEGMENT_ALIGNMENT: usize = 16;

#[derive(Clone, Default)]
pub struct Executable {
    /// The class of the file.
    pub is_32_bit: bool,
    pub machine: u16,
    pub flags: u32,
    pub entry: u64,
    /// Sorted by address.
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
    /// To [`CODE_SECTION`], if the linker has kept its relocations. They are not written back.
    pub references: Vec<Reference>,
}

/// A place that holds an address, and the kind of relocation that put it there.
#[derive(Clone, Copy)]
pub struct Reference {
    pub at: u32,
    pub kind: u32,
}

#[derive(Clone)]
pub struct Segment {
    pub address: u64,
    pub physical_address: u64,
    pub flags: u32,
    pub bytes: Vec<u8>,
    pub memory_bytes: u64,
}

/// A named range of a segment, or data that is not loaded, or the home of absolute symbols.
#[derive(Clone, Default)]
pub struct Section {
    pub name: String,
    /// `SHT_NULL` for the home of absolute symbols.
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub size: u64,
    pub unloaded_bytes: Vec<u8>,
    pub symbols: Vec<Symbol>,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub value: u64,
    pub size: u64,
    /// Binding and type, as ELF packs them.
    pub info: u8,
}

impl Executable {
    pub fn parse(file: &[u8]) -> object::Result<Executable> {
        match FileHeader32::<LE>::parse(file) {
            Ok(header) => Executable::parse_as(header, file),
            Err(_) => Executable::parse_as(FileHeader64::<LE>::parse(file)?, file),
        }
    }

    fn parse_as(header: &impl FileHeader<Endian = LE>, file: &[u8]) -> object::Result<Executable> {
        header.endian()?;
        let mut segments = Vec::new();
        for segment in header.program_headers(LE, file)? {
            if segment.p_type(LE) == elf::PT_LOAD && segment.p_memsz(LE).into() > 0 {
                segments.push(Segment {
                    address: segment.p_vaddr(LE).into(),
                    physical_address: segment.p_paddr(LE).into(),
                    flags: segment.p_flags(LE),
                    bytes: segment.data(LE, file).unwrap_or_default().into(),
                    memory_bytes: segment.p_memsz(LE).into(),
                });
            }
        }
        segments.sort_by_key(|segment| segment.address);

        let table = header.sections(LE, file)?;
        let mut sections = vec![Section::default()];
        let mut kept = HashMap::from([(usize::from(elf::SHN_ABS), 0)]);
        for (index, section) in table.enumerate() {
            let name = String::from_utf8_lossy(table.section_name(LE, section)?).into_owned();
            let (kind, flags) = (section.sh_type(LE), section.sh_flags(LE).into());
            let is_loaded = flags & u64::from(elf::SHF_ALLOC) != 0;
            if (is_loaded || name == ".defmt" || name.starts_with(DEBUG_PREFIX))
                && matches!(kind, elf::SHT_PROGBITS | elf::SHT_NOBITS)
            {
                kept.insert(index.0, sections.len());
                sections.push(Section {
                    name,
                    kind,
                    flags: flags & u64::from(elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_EXECINSTR),
                    address: section.sh_addr(LE).into(),
                    size: section.sh_size(LE).into(),
                    unloaded_bytes: if is_loaded {
                        Vec::new()
                    } else {
                        section.data(LE, file)?.into()
                    },
                    symbols: Vec::new(),
                });
            }
        }

        let symbols = table.symbols(LE, file, elf::SHT_SYMTAB)?;
        for symbol in symbols.iter().filter(|symbol| symbol.st_type() <= elf::STT_FUNC) {
            let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?).into_owned();
            if let Some(&home) = kept.get(&symbol.st_shndx(LE).into())
                && !name.is_empty()
            {
                let (value, size, info) =
                    (symbol.st_value(LE).into(), symbol.st_size(LE).into(), symbol.st_info());
                sections[home].symbols.push(Symbol { name, value, size, info });
            }
        }
        let mut references = Vec::new();
        let code = table.section_by_name(LE, CODE_SECTION.as_bytes()).map(|(index, _)| index.0);
        for section in table.iter() {
            let Some((relocations, _)) = section.rel(LE, file)? else { continue };
            let is_loaded =
                kept.get(&section.info_link(LE).0).is_some_and(|&it| sections[it].is_loaded());
            for relocation in relocations.iter().filter(|_| is_loaded) {
                let symbol = symbols.symbol(SymbolIndex(relocation.r_sym(LE) as usize));
                if symbol.is_ok_and(|symbol| Some(symbol.st_shndx(LE).into()) == code) {
                    let at = relocation.r_offset(LE).into() as u32;
                    references.push(Reference { at, kind: relocation.r_type(LE) });
                }
            }
        }
        let (machine, flags, entry) =
            (header.e_machine(LE), header.e_flags(LE), header.e_entry(LE).into());
        Ok(Executable {
            is_32_bit: !header.is_type_64(),
            machine,
            flags,
            entry,
            segments,
            sections,
            references,
        })
    }

    /// The loaded bytes of the symbol `name`.
    pub fn bytes_of(&self, name: &str) -> Option<&[u8]> {
        let symbol = self.sections.iter().flat_map(|it| &it.symbols).find(|it| it.name == name)?;
        let (segment, offset) = self.locate(symbol.value)?;
        self.segments[segment].bytes.get(offset..)?.get(..symbol.size as usize)
    }

    pub fn address_of(&self, name: &str) -> Option<u64> {
        let mut symbols = self.sections.iter().flat_map(|section| &section.symbols);
        symbols.find(|symbol| symbol.name == name).map(|symbol| symbol.value)
    }

    /// The loaded bytes from `address` to the end of its segment.
    pub fn bytes_at(&mut self, address: u64) -> Option<&mut [u8]> {
        let (segment, offset) = self.locate(address)?;
        self.segments[segment].bytes.get_mut(offset..)
    }

    /// The name of a global symbol at `address`, with or without Thumb's bit.
    pub fn name_at(&self, address: u64) -> Option<&str> {
        let mut symbols = self.sections.iter().flat_map(|section| &section.symbols);
        symbols
            .find(|it| it.value & !1 == address & !1 && !it.is_local())
            .map(|symbol| &*symbol.name)
    }

    /// The segment that holds `address`, and the offset into it.
    fn locate(&self, address: u64) -> Option<(usize, usize)> {
        let index = self.segments.iter().rposition(|segment| segment.address <= address)?;
        Some((index, (address - self.segments[index].address) as usize))
    }

    /// The file, with `preface_bytes` zeros at [`PREFACE_OFFSET`].
    pub fn write(&self, preface_bytes: usize) -> Vec<u8> {
        let mut file = Vec::new();
        let mut writer = Writer::new(Endianness::Little, !self.is_32_bit, &mut file);

        // The writer wants every part reserved first, and then written in the same order.
        writer.reserve_file_header();
        writer.reserve_until(PREFACE_OFFSET + preface_bytes);
        writer.reserve_program_headers(self.segments.len() as u32);
        let mut segment_offsets = Vec::new();
        for segment in &self.segments {
            writer.reserve(0, SEGMENT_ALIGNMENT);
            writer.reserve(segment.address as usize % SEGMENT_ALIGNMENT, 1);
            segment_offsets.push(writer.reserve(segment.bytes.len(), 1));
        }
        let (mut headers, mut symbols) = (Vec::new(), Vec::new());
        for section in &self.sections {
            let index = (section.kind != elf::SHT_NULL).then(|| writer.reserve_section_index());
            symbols.extend(section.symbols.iter().map(|symbol| (index, symbol)));
            if index.is_some() {
                let name = writer.add_section_name(section.name.as_bytes());
                let offset = match self.locate(section.address) {
                    Some((segment, offset)) if section.is_loaded() => {
                        segment_offsets[segment] + offset
                    }
                    _ => writer.reserve(section.unloaded_bytes.len(), 1),
                };
                headers.push(section.header(name, offset));
            }
        }
        symbols.sort_by_key(|(_, symbol)| !symbol.is_local());
        let locals = symbols.iter().filter(|(_, symbol)| symbol.is_local()).count();
        writer.reserve_null_symbol_index();
        let mut records = Vec::new();
        for (section, symbol) in symbols {
            writer.reserve_symbol_index(section);
            records.push(write::Sym {
                name: Some(writer.add_string(symbol.name.as_bytes())),
                section,
                st_info: symbol.info,
                st_other: 0,
                st_shndx: if section.is_some() { 0 } else { elf::SHN_ABS },
                st_value: symbol.value,
                st_size: symbol.size,
            });
        }
        writer.reserve_symtab_section_index();
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        writer.reserve_symtab();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        writer.write_file_header(&self.header()).expect("a vector grows as needed");
        writer.pad_until(PREFACE_OFFSET + preface_bytes);
        writer.write_align_program_headers();
        for (segment, &offset) in self.segments.iter().zip(&segment_offsets) {
            writer.write_program_header(&segment.header(offset));
        }
        for (segment, &offset) in self.segments.iter().zip(&segment_offsets) {
            writer.pad_until(offset);
            writer.write(&segment.bytes);
        }
        self.sections.iter().for_each(|section| writer.write(&section.unloaded_bytes));
        writer.write_null_symbol();
        records.iter().for_each(|record| writer.write_symbol(record));
        writer.write_strtab();
        writer.write_shstrtab();
        writer.write_null_section_header();
        headers.iter().for_each(|header| writer.write_section_header(header));
        writer.write_symtab_section_header(1 + locals as u32);
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        file
    }

    /// Memory as a loader leaves it, from the lowest address on.
    pub fn write_raw(&self) -> Vec<u8> {
        let (pieces, mut memory) = (self.loaded(), Vec::new());
        for &(address, bytes) in &pieces {
            memory.resize((address - pieces[0].0) as usize, 0);
            memory.extend(bytes);
        }
        memory
    }

    /// What a loader writes, in the order of its physical addresses.
    pub fn loaded(&self) -> Vec<(u64, &[u8])> {
        let pieces = self.segments.iter().map(|it| (it.physical_address, &*it.bytes));
        let mut pieces = Vec::from_iter(pieces);
        pieces.sort_by_key(|piece| piece.0);
        pieces
    }

    fn header(&self) -> write::FileHeader {
        write::FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type: elf::ET_EXEC,
            e_machine: self.machine,
            e_entry: self.entry,
            e_flags: self.flags,
        }
    }
}

impl Segment {
    fn header(&self, offset: usize) -> write::ProgramHeader {
        write::ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: self.flags,
            p_offset: offset as u64,
            p_vaddr: self.address,
            p_paddr: self.physical_address,
            p_filesz: self.bytes.len() as u64,
            p_memsz: self.memory_bytes,
            p_align: SEGMENT_ALIGNMENT as u64,
        }
    }
}

impl Section {
    fn is_loaded(&self) -> bool {
        self.flags & u64::from(elf::SHF_ALLOC) != 0
    }

    fn header(&self, name: object::write::StringId, offset: usize) -> write::SectionHeader {
        write::SectionHeader {
            name: Some(name),
            sh_type: self.kind,
            sh_flags: self.flags,
            sh_addr: self.address,
            sh_offset: offset as u64,
            sh_size: self.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: 1,
            sh_entsize: 0,
        }
    }
}

impl Symbol {
    fn is_local(&self) -> bool {
        self.info >> 4 == elf::STB_LOCAL
    }
}
