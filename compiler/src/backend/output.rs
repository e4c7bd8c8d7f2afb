//! What the compiler hands back: machine code that does not yet know any address.

use crate::view::{Assumption, SelectorId};
use alloc::vec::Vec;
use ibrik_arch::{aarch64, mips64, thumb2};
use ibrik_image::Address;
use ibrik_image::frames::{self, PointTraits};
use ibrik_image::kernel::{Service, Stub};
use ibrik_image::object::ObjectRef;
use ibrik_runtime_core::{ClassId, FieldId, MethodId};

/// Something whose address the image's layout decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Method(MethodId),
    /// A class record.
    Class(ClassId),
    /// The init record of a class.
    Init(ClassId),
    /// An object of the heap snapshot.
    Object(ObjectRef),
    Static(FieldId),
    Service(Service),
    Stub(Stub),
    /// The megamorphic stub of a selector.
    DispatchStub(SelectorId),
    /// The start of this very code.
    Own,
}

/// How an address goes into an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// A 32-bit word of data.
    Word,
    /// AArch64 `b` or `bl`.
    Branch26,
    /// Thumb's wide `b`, or `bl`.
    Branch24,
    /// MIPS `j` or `jal`.
    Jump26,
    /// MIPS `lui`, rounded so that the sign-extended lower half completes it.
    Upper16,
    Lower16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub kind: RelocationKind,
    pub symbol: Symbol,
    pub addend: i32,
}

/// A call whose target is further away than its instruction reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the call at {from:?} cannot reach {to:?}")]
pub struct OutOfReach {
    pub from: Address,
    pub to: Address,
}

impl Relocation {
    /// Fills in `code`, which will run at `start`, now that the symbol is known to be at `symbol`.
    pub fn apply(
        &self,
        code: &mut [u8],
        start: Address,
        symbol: Address,
    ) -> Result<(), OutOfReach> {
        let (from, to) = (start + self.offset, Address(symbol.0.wrapping_add_signed(self.addend)));
        let distance = i64::from(to.0) - i64::from(from.0);
        let field = match self.kind {
            RelocationKind::Word => to.0,
            RelocationKind::Branch26 if aarch64::encode::branch_reaches(distance) => {
                aarch64::encode::b(distance as i32)
            }
            RelocationKind::Jump26 if mips64::encode::jump_reaches(from.0, to.0) => {
                mips64::encode::j(to.0)
            }
            RelocationKind::Branch24 => {
                let (jump, offset) = (thumb2::encode::Branch::Wide(None), (distance & !1) - 4);
                let offset = i32::try_from(offset).ok().filter(|&offset| jump.reaches(offset));
                thumb2::encode::in_memory(jump.encode(offset.ok_or(OutOfReach { from, to })?))
            }
            RelocationKind::Branch26 | RelocationKind::Jump26 => {
                return Err(OutOfReach { from, to });
            }
            RelocationKind::Upper16 => mips64::encode::split(to.0).0.into(),
            RelocationKind::Lower16 => to.0 & 0xffff,
        };
        // The field is still zero, and a call's opcode contains that of the jump.
        for (byte, bits) in code[self.offset as usize..][..4].iter_mut().zip(field.to_le_bytes()) {
            *byte |= bits;
        }
        Ok(())
    }
}

/// Code that may be placed at any multiple of the target's word, which [`MachineCode::ALIGNMENT`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MachineCode {
    pub bytes: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

impl MachineCode {
    pub const ALIGNMENT: u32 = 8;
}

/// An instruction of a method that is compiled or inlined here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub method: MethodId,
    pub pc: u32,
    /// The index of the inlined call's own position, which is lower than this one's.
    pub caller: Option<u32>,
}

/// See [`ibrik_image::frames`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point {
    pub offset: u32,
    pub frame_bytes: u32,
    pub traits: PointTraits,
    pub reference_registers: u32,
    /// Byte offsets from the stack pointer, ascending.
    pub reference_slots: Vec<u32>,
    /// An index into [`CompiledMethod::positions`].
    pub position: u32,
    /// The offset of the landing pad.
    pub handler: Option<u32>,
    /// Set if the point is the return address of an inline cache.
    pub cache: Option<SelectorId>,
}

impl Point {
    /// In code that runs at `start`, with its position's record at `position`.
    pub fn placed(&self, start: Address, position: Address) -> frames::Point<&[u32]> {
        frames::Point {
            address: start + self.offset,
            traits: self.traits,
            frame_bytes: self.frame_bytes,
            registers: self.reference_registers,
            slots: &self.reference_slots,
            position,
            landing_pad: self.handler.map_or(Address::NULL, |offset| start + offset),
        }
    }
}

/// An instruction that must become `word` before its assumption stops holding. One of the two is a
/// no-op and the other a jump, so a core that runs it meanwhile sees either.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub offset: u32,
    pub word: u32,
    pub assumption: Assumption,
}

/// How the calls of one method were bound, those in inlined bodies included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCounts {
    pub inlined: u32,
    pub direct: u32,
    pub cached: u32,
    pub vtable: u32,
    pub imt: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompiledMethod {
    pub code: MachineCode,
    pub frame_bytes: u32,
    /// In the order of their offsets.
    pub points: Vec<Point>,
    pub positions: Vec<Position>,
    pub guards: Vec<Guard>,
    /// `(offset, position)` wherever the position changes, for disassembly and debuggers.
    pub lines: Vec<(u32, u32)>,
    pub calls: CallCounts,
    /// For a debuggable method: the offsets at which lines start.
    pub statements: Vec<u32>,
    /// For a debuggable method: each local's offset from the stack pointer, inside the frame.
    pub homes: Vec<(Home, u32)>,
}

/// Where a debuggable method keeps a local. References have homes of their own, which are always
/// in the stack map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Home {
    pub slot: u16,
    pub is_reference: bool,
}
