//! What debuggers need of a firmware: sections that are never loaded, and the kernel's symbols.

use super::Firmware;
use super::elf::{DEBUG_PREFIX, Section};
use ibrik_image::{Address, Span};
use object::elf::{SHF_EXECINSTR, SHT_PROGBITS};

impl Firmware {
    /// Whether its ELF file has DWARF.
    pub fn has_debug_info(&self) -> bool {
        self.kernel.executable.sections.iter().any(|it| it.name.starts_with(DEBUG_PREFIX))
    }

    pub(crate) fn set_debug_sections(&mut self, named: Vec<(&str, Vec<u8>)>) {
        let sections = &mut self.kernel.executable.sections;
        sections.retain(|section| !section.name.starts_with(DEBUG_PREFIX));
        sections.extend(named.into_iter().map(|(name, bytes)| Section {
            name: name.into(),
            kind: SHT_PROGBITS,
            size: bytes.len() as u64,
            unloaded_bytes: bytes,
            ..Section::default()
        }));
    }

    pub(crate) fn kernel_address(&self, name: &str) -> Option<Address> {
        let mut symbols = self.kernel.executable.sections.iter().flat_map(|it| &it.symbols);
        symbols
            .find(|symbol| symbol.name == name)
            .map(|symbol| self.kernel.isa.instruction_at(Address(symbol.value as u32)))
    }

    /// Assembly gives its functions no size, so each reaches to the next.
    pub(crate) fn kernel_functions(&self) -> Vec<(Span, &str)> {
        let mut functions = Vec::new();
        for section in &self.kernel.executable.sections {
            if section.flags & u64::from(SHF_EXECINSTR) != 0 {
                // A dollar starts the marks between code and data.
                let symbols = section.symbols.iter().filter(|it| !it.name.starts_with('$'));
                let mut starts: Vec<_> = symbols.map(|it| (it.value & !1, &*it.name)).collect();
                starts.sort_unstable();
                let ends = starts.iter().skip(1).map(|it| it.0);
                for (&(start, name), end) in
                    starts.iter().zip(ends.chain([section.address + section.size]))
                {
                    functions
                        .push((Span::between(Address(start as u32), Address(end as u32)), name));
                }
            }
        }
        functions
    }
}
