//! Describes a finished build to debuggers and profilers. Nothing here affects the image.
//!
//! All of it is derived on demand from what the compiler returned and from the linked code, so a
//! build that is only run pays nothing. `docs/debugging.md` is the manual.

mod aarch64;
mod call_frames;
mod frames;
mod mips64;
mod programs;
mod stacks;
mod thumb2;
mod types;
mod unit;

pub use stacks::{Core, Unwinder};
pub use thumb2::instructions as thumb2_instructions;

use crate::explain::Explanation;
use crate::firmware::Firmware;
use crate::program::Program;
use frames::{Effect, Frames};
use gimli::write::{EndianVec, Sections};
use gimli::{Encoding, Format, LittleEndian};
use ibrik_compiler::backend::output::{CompiledMethod, Position, Symbol};
use ibrik_image::kernel::Hook;
use ibrik_image::{Address, Isa, Span};
use ibrik_runtime_core::MethodId;

/// In `.debug_gdb_scripts`: the kind of an entry that holds Python source, and then its name.
const SCRIPT_HEADER: &str = "\x04ibrik-java\n";

/// The ELF file names the kernel's convention, by which `finish` would look in general registers.
const RESULTS_IN_FPU: &str = "gdb.execute('set arm fpu vfp')\n";

/// Where Java returns to when the kernel has called it.
const ENTRY_RETURN: &str = "ibrik_entry_return";

/// What debuggers know of an instruction set. DWARF and gdb's protocol number the general
/// registers alike.
struct Machine {
    stack_pointer: u16,
    return_address: u16,
    /// The first two arguments of a C function.
    arguments: [u16; 2],
    /// Its place in the registers that a gdb stub sends.
    program_counter: u16,
    has_delay_slots: bool,
    decode: Decoder,
}

/// Gives the offset of each instruction of the code at an address, and what it does.
type Decoder = fn(&[u8], Address) -> Vec<(u32, Effect)>;

fn encoding(isa: Isa) -> Encoding {
    Encoding { format: Format::Dwarf32, version: 4, address_size: isa.word_bytes() as u8 }
}

fn shortest_instruction(isa: Isa) -> u32 {
    if isa.is_thumb() { 2 } else { 4 }
}

/// For an instruction set whose instructions all have 4 bytes.
fn decode_words(
    code: &[u8],
    start: Address,
    decode: fn(u32, Address) -> Effect,
) -> Vec<(u32, Effect)> {
    let effect = |(&word, offset)| (offset, decode(u32::from_le_bytes(word), start + offset));
    code.as_chunks().0.iter().zip((0..).step_by(4)).map(effect).collect()
}

impl Machine {
    fn of(isa: Isa) -> &'static Machine {
        match isa {
            Isa::Aarch64 => &aarch64::MACHINE,
            Isa::Mips64 => &mips64::MACHINE,
            Isa::Thumb2Single | Isa::Thumb2Double => &thumb2::MACHINE,
        }
    }
}

/// A compiled method or a dispatch stub, as it lies in the image.
struct Routine<'a> {
    span: Span,
    /// For a stub, the method that its callers name.
    method: MethodId,
    /// `None` for a stub.
    compiled: Option<&'a CompiledMethod>,
}

impl Routine<'_> {
    fn frames(&self, firmware: &Firmware) -> Frames {
        let start = (self.span.start - firmware.header().identity.extent.start) as usize;
        let code = &firmware.image()[start..][..self.span.bytes as usize];
        let isa = firmware.kernel().isa();
        self.compiled.map_or_else(Frames::default, |it| Frames::of(it, code, self.span, isa))
    }

    /// Whether it is the outermost frame of a thread.
    fn is_root(&self, program: &Program) -> bool {
        [Hook::Start, Hook::RunThread]
            .iter()
            .any(|&it| program.known.hooks[it as usize] == self.method)
    }
}

impl Explanation {
    /// Gives the ELF file of `firmware`, which was joined from this build, its DWARF.
    pub fn add_debug_info(&self, firmware: &mut Firmware) {
        const INFALLIBLE: &str = "every reference is to an entry of the one unit";
        let routines = self.routines();
        let mut sections = Sections::new(EndianVec::new(LittleEndian));
        let mut unit = unit::Unit::new(self, firmware);
        unit.describe_classes();
        unit.describe_code(&routines);
        unit.dwarf.write(&mut sections).expect(INFALLIBLE);
        let frames = call_frames::describe(&routines, &self.program, firmware);
        frames.write_debug_frame(&mut sections.debug_frame).expect(INFALLIBLE);

        let has_doubles = firmware.kernel().isa() == Isa::Thumb2Double;
        let settings = if has_doubles { RESULTS_IN_FPU } else { "" };
        let script = [SCRIPT_HEADER, include_str!("java.py"), settings, "\0"].concat();
        let mut named = vec![(".debug_gdb_scripts", script.into_bytes())];
        let Ok(()) = sections.for_each_mut(|id, section| {
            named.push((id.name(), section.take()));
            Ok::<_, std::convert::Infallible>(())
        });
        named.retain(|(_, bytes)| !bytes.is_empty());
        firmware.set_debug_sections(named);
    }

    /// In the order of their addresses.
    fn routines(&self) -> Vec<Routine<'_>> {
        let methods = self.contents.methods.iter().map(|(&method, compiled)| Routine {
            span: self.places[&Symbol::Method(method)].1,
            method,
            compiled: Some(compiled),
        });
        let stubs = self.contents.stubs.keys().map(|&selector| Routine {
            span: self.places[&Symbol::DispatchStub(selector)].1,
            method: self.program.reach.selectors[selector.index()].link.method,
            compiled: None,
        });
        let mut routines: Vec<_> = methods.chain(stubs).collect();
        routines.sort_by_key(|routine| routine.span.start);
        routines
    }
}

/// As in a stack trace: `java.lang.String.indexOf`.
fn method_name(program: &Program, method: MethodId) -> String {
    let method = &program.universe[method];
    format!("{}.{}", program.universe[method.class].binary_name(), method.name)
}

fn stub_name(program: &Program, method: MethodId) -> String {
    format!("dispatch of {}", method_name(program, method))
}

/// The frames that a position stands for, the innermost first.
fn inlined_frames(compiled: &CompiledMethod, index: u32) -> impl Iterator<Item = Position> {
    let position = |index: u32| compiled.positions[index as usize];
    std::iter::successors(Some(position(index)), move |inner| inner.caller.map(position))
}

/// The index of the position of the instruction that holds `offset`.
fn position_at(compiled: &CompiledMethod, offset: u32) -> u32 {
    let before = compiled.lines.partition_point(|&(start, _)| start <= offset);
    compiled.lines[..before].last().map_or(0, |&(_, position)| position)
}
