//! A [`Blueprint`] as a string of varints. One walk over its parts both writes and reads it.

use crate::assumptions::{Guarded, Patch};
use crate::blueprint::{Blueprint, Fixup, InterfaceSlot, Line, Premise, Target};
use alloc::vec::Vec;
use ibrik_compiler::backend::output::{Point, RelocationKind};
use ibrik_image::frames::{PointTraits, SLOT_BYTES};
use ibrik_image::{Address, Memory, Span, varint};
use ibrik_open_world::code::Argument;

/// Gives the numbers of [`super::Name`]s; `None` for what the board could not find again.
pub trait Namer {
    /// Whether it is the same on every board.
    fn is_fixed(&self, address: Address) -> bool;
    fn address(&mut self, address: Address) -> Option<u32>;
    fn key(&mut self, key: u32) -> Option<u32>;
}

pub fn encode(mut blueprint: Blueprint, namer: &mut dyn Namer) -> Option<Vec<u8>> {
    // What depends on neither the board nor the code's own place is filled in now.
    let Blueprint { code, fixups, .. } = &mut blueprint;
    fixups.retain(|fixup| match (fixup.kind, fixup.target) {
        (
            RelocationKind::Word | RelocationKind::Upper16 | RelocationKind::Lower16,
            Target::At(to),
        ) if namer.is_fixed(to) => fixup.apply(code, Address::NULL, to).is_err(),
        _ => true,
    });
    let mut writer = Writer { bytes: Vec::new(), namer, is_whole: true };
    blueprint.pass(&mut writer);
    writer.is_whole.then_some(writer.bytes)
}

/// `look_up` gives the word that has a name.
pub(super) fn decode(
    memory: &impl Memory,
    at: Address,
    look_up: impl FnMut(u32) -> u32,
) -> Blueprint {
    let mut blueprint = Blueprint::default();
    blueprint.pass(&mut Reader { memory, next: varint::Reader(at), look_up });
    blueprint
}

/// Either direction. A writer leaves what it is given as it is.
trait Wire: Sized {
    fn number(&mut self, value: &mut u32);
    fn address(&mut self, address: &mut Address);
    fn key(&mut self, key: &mut u32);
    fn bytes(&mut self, bytes: &mut Vec<u8>);

    /// For a value that is stored as another number.
    fn convert<T>(&mut self, value: &mut T, to: impl Fn(&T) -> u32, from: impl Fn(u32) -> T) {
        let mut number = to(value);
        self.number(&mut number);
        *value = from(number);
    }

    /// Stores the distance from the `last` one.
    fn rising(&mut self, value: &mut u32, last: &mut u32) {
        self.convert(value, |it| it.wrapping_sub(*last), |it| it.wrapping_add(*last));
        *last = *value;
    }

    fn optional(&mut self, value: &mut Option<u32>) {
        self.convert(value, |it| it.map_or(0, |it| it + 1), |it| it.checked_sub(1));
    }

    /// A reader starts each item as `blank`.
    fn list<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        blank: T,
        mut each: impl FnMut(&mut Self, &mut T),
    ) {
        let mut count = items.len() as u32;
        self.number(&mut count);
        items.resize(count as usize, blank);
        items.iter_mut().for_each(|item| each(self, item));
    }
}

struct Writer<'a> {
    bytes: Vec<u8>,
    namer: &'a mut dyn Namer,
    is_whole: bool,
}

impl Writer<'_> {
    /// Zero stands for itself, and any other number for the name before it.
    fn name(&mut self, word: u32, name: impl FnOnce(&mut dyn Namer) -> Option<u32>) {
        let number = if word == 0 { Some(0) } else { name(self.namer).map(|it| it + 1) };
        self.is_whole &= number.is_some();
        self.number(&mut number.unwrap_or(0));
    }
}

impl Wire for Writer<'_> {
    fn number(&mut self, value: &mut u32) {
        varint::encode(*value, |byte| self.bytes.push(byte));
    }

    fn address(&mut self, &mut address: &mut Address) {
        self.name(address.0, |namer| namer.address(address));
    }

    fn key(&mut self, &mut key: &mut u32) {
        self.name(key, |namer| namer.key(key));
    }

    fn bytes(&mut self, bytes: &mut Vec<u8>) {
        self.number(&mut (bytes.len() as u32));
        self.bytes.extend(&*bytes);
    }
}

struct Reader<'a, M, F> {
    memory: &'a M,
    next: varint::Reader,
    look_up: F,
}

impl<M: Memory, F: FnMut(u32) -> u32> Wire for Reader<'_, M, F> {
    fn number(&mut self, value: &mut u32) {
        *value = self.next.next(self.memory);
    }

    fn address(&mut self, address: &mut Address) {
        self.key(&mut address.0);
    }

    fn key(&mut self, key: &mut u32) {
        *key = self.next.next(self.memory).checked_sub(1).map_or(0, &mut self.look_up);
    }

    fn bytes(&mut self, bytes: &mut Vec<u8>) {
        let count = self.next.next(self.memory);
        *bytes = self.memory.bytes(Span::new(self.next.0, count)).into();
        self.next.0 += count;
    }
}

const KINDS: [RelocationKind; 6] = {
    use RelocationKind::*;
    [Word, Branch26, Branch24, Jump26, Upper16, Lower16]
};

/// The variants of [`Target`].
const TARGETS: u32 = 3;

const BLANK_FIXUP: Fixup = Fixup { offset: 0, kind: KINDS[0], addend: 0, target: Target::Own };

const BLANK_POINT: Point = Point {
    offset: 0,
    frame_bytes: 0,
    traits: PointTraits::empty(),
    reference_registers: 0,
    reference_slots: Vec::new(),
    position: 0,
    handler: None,
    cache: None,
};

impl Blueprint {
    fn pass(&mut self, wire: &mut impl Wire) {
        wire.bytes(&mut self.code);
        let mut last = 0;
        wire.list(&mut self.fixups, BLANK_FIXUP, |wire, it| pass_fixup(wire, it, &mut last));
        wire.list(&mut self.stubs, InterfaceSlot::default(), |wire, it| {
            wire.address(&mut it.interface);
            wire.number(&mut it.slot);
            wire.key(&mut it.key);
        });
        wire.address(&mut self.source);
        wire.number(&mut self.frame_bytes);
        let (mut last, frame_bytes) = (0, self.frame_bytes);
        wire.list(&mut self.points, BLANK_POINT, |wire, it| {
            pass_point(wire, it, &mut last, frame_bytes)
        });
        wire.list(&mut self.lines, Line::default(), |wire, it| {
            wire.address(&mut it.method);
            wire.number(&mut it.number);
            wire.optional(&mut it.caller);
        });
        wire.list(&mut self.guards, Guarded::default(), pass_guarded);
        wire.list(&mut self.arguments, Argument::default(), |wire, it| {
            wire.number(&mut it.source);
            wire.convert(&mut it.transfer, |&it| it.into(), |it| it as u16);
        });
        wire.convert(&mut self.gives_float, |&it| it.into(), |it| it != 0);
        wire.number(&mut self.inlined);
        wire.list(&mut self.premises, Premise::default(), |wire, it| {
            wire.address(&mut it.place);
            wire.number(&mut it.bytes);
            wire.address(&mut it.class);
            let mut halves: [u32; 2] = bytemuck::cast(it.bits);
            halves.iter_mut().for_each(|half| wire.number(half));
            it.bits = bytemuck::cast(halves);
        });
    }
}

fn pass_fixup(wire: &mut impl Wire, fixup: &mut Fixup, last: &mut u32) {
    wire.rising(&mut fixup.offset, last);
    let (variant, mut stub, mut address) = match fixup.target {
        Target::Own => (0, 0, Address::NULL),
        Target::Stub(index) => (1, index, Address::NULL),
        Target::At(address) => (2, 0, address),
    };
    let mut both = fixup.kind as u32 * TARGETS + variant;
    wire.number(&mut both);
    fixup.kind = KINDS[(both / TARGETS) as usize];
    fixup.target = match both % TARGETS {
        0 => Target::Own,
        1 => {
            wire.number(&mut stub);
            Target::Stub(stub)
        }
        _ => {
            wire.address(&mut address);
            Target::At(address)
        }
    };
    wire.convert(&mut fixup.addend, |&it| varint::fold_sign(it), varint::unfold_sign);
}

/// Most points have the frame of their method.
fn pass_point(wire: &mut impl Wire, point: &mut Point, last: &mut u32, frame_bytes: u32) {
    wire.rising(&mut point.offset, last);
    wire.convert(&mut point.frame_bytes, |it| it ^ frame_bytes, |it| it ^ frame_bytes);
    wire.convert(&mut point.traits, PointTraits::bits, PointTraits::from_bits_retain);
    wire.number(&mut point.reference_registers);
    wire.list(&mut point.reference_slots, 0, |wire, slot| {
        wire.convert(slot, |it| it / SLOT_BYTES, |it| it * SLOT_BYTES);
    });
    wire.number(&mut point.position);
    wire.optional(&mut point.handler);
}

fn pass_guarded(wire: &mut impl Wire, Guarded { assumption, patches }: &mut Guarded) {
    wire.address(&mut assumption.class);
    wire.address(&mut assumption.interface);
    wire.number(&mut assumption.slot);
    wire.key(&mut assumption.key);
    wire.address(&mut assumption.target);
    wire.list(patches, Patch::default(), |wire, it| {
        wire.number(&mut it.at.0);
        wire.number(&mut it.word);
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assumptions::Assumption;
    use alloc::vec;
    use ibrik_image::Arena;

    const FIXED: Address = Address(0x1234);
    const NAMELESS: Address = Address(0xdead);

    #[derive(Default)]
    struct Words(Vec<u32>);

    impl Namer for Words {
        fn is_fixed(&self, address: Address) -> bool {
            address == FIXED
        }

        fn address(&mut self, address: Address) -> Option<u32> {
            (address != NAMELESS).then(|| self.key(address.0))?
        }

        fn key(&mut self, key: u32) -> Option<u32> {
            self.0.push(key);
            Some(self.0.len() as u32 - 1)
        }
    }

    /// Every address and key in it is `base` and a little more.
    fn sample(base: u32) -> Blueprint {
        let at = |offset| Address(base + offset);
        let targets = [Target::Own, Target::Stub(1), Target::At(at(1))].into_iter().cycle();
        let fixup = |((index, kind), target): ((u32, _), _)| Fixup {
            offset: 4 * index,
            kind,
            addend: -8,
            target,
        };
        let point = Point {
            offset: 300,
            frame_bytes: 16,
            traits: PointTraits::NULL_CHECK,
            reference_registers: 1 << 31,
            reference_slots: vec![8, 4000],
            position: 1,
            handler: Some(0),
            cache: None,
        };
        let assumption = Assumption {
            class: at(2),
            slot: 3,
            key: base + 4,
            target: at(5),
            ..Assumption::default()
        };
        Blueprint {
            code: vec![0; 24],
            fixups: (0..).zip(KINDS).zip(targets).map(fixup).collect(),
            stubs: vec![InterfaceSlot { interface: at(6), slot: 7, key: base + 8 }; 2],
            source: at(9),
            frame_bytes: 48,
            points: vec![Point { offset: 4, frame_bytes: 48, ..BLANK_POINT }, point],
            lines: [None, Some(0)]
                .map(|caller| Line { method: at(10), number: 70_000, caller })
                .into(),
            guards: vec![Guarded {
                assumption,
                patches: vec![Patch { at: Address(12), word: !0 }],
            }],
            arguments: vec![Argument { source: 40, local: 0, transfer: 136 }],
            gives_float: true,
            inlined: 2,
            premises: vec![Premise { place: at(11), bytes: 8, class: at(12), bits: !0 << 20 }],
        }
    }

    fn moved(blueprint: Blueprint, distance: u32) -> Option<Blueprint> {
        let mut words = Words::default();
        let memory = Arena::from_bytes(Address(8), encode(blueprint, &mut words)?);
        Some(decode(&memory, Address(8), |name| words.0[name as usize] + distance))
    }

    #[test]
    fn every_address_moves_and_all_else_stays() {
        assert_eq!(moved(sample(0x4000), 0x500), Some(sample(0x4500)));
    }

    #[test]
    fn a_fixed_address_is_filled_in_unless_a_branch_goes_there() {
        let fixup = |offset, kind| Fixup { offset, kind, addend: 0, target: Target::At(FIXED) };
        let fixups = vec![fixup(0, RelocationKind::Branch26), fixup(4, RelocationKind::Word)];
        let stored =
            moved(Blueprint { code: vec![0; 8], fixups, ..Blueprint::default() }, 0).unwrap();
        assert_eq!(stored.code, [0, 0, 0, 0, 0x34, 0x12, 0, 0]);
        assert_eq!(stored.fixups, [fixup(0, RelocationKind::Branch26)]);
    }

    #[test]
    fn code_that_needs_a_nameless_address_is_not_stored() {
        assert_eq!(moved(Blueprint { source: NAMELESS, ..sample(0x4000) }, 0), None);
    }
}
