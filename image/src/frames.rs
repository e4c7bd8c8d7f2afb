//! What describes compiled frames: stack maps and handlers.
//!
//! A *point* is an address at which a frame can be seen: the return address of a call, or, for an
//! implicit null check, the address just after the instruction that traps. A frame has a fixed
//! size and keeps its own return address in its first 8 bytes, so there is no frame pointer.
//!
//! A sorted table of [`CodeRange`]s leads to the few points of each, which are packed as
//! [varints](crate::varint): the method's frame size, and then for each point
//!
//! | Number | Is there |
//! |---|---|
//! | its [`PointTraits`] and [`Marks`] | always; [`END`] in its place ends the range |
//! | half the distance from the point before | always |
//! | the signed distance from the position before, at first the method's record | always |
//! | the frame size, the registers, the slots, the signed half distance to the pad | if marked |

use crate::varint::{self, Reader};
use crate::{Address, Arena, Memory, Table};

/// Stack slots are described in units of this many bytes.
pub const SLOT_BYTES: u32 = 4;

/// Where a frame that starts at `sp` keeps the address it returns to.
pub const fn return_address_slot(sp: Address) -> Address {
    sp
}

/// A look-up decodes at most this many points.
const POINTS_PER_RANGE: usize = 16;

crate::record_flags! {
    pub struct PointTraits {
        /// A trap on the instruction before the point is a null check.
        const NULL_CHECK = 1 << 0;
        /// A null check in code that has no frame yet. The trap handler pushes a minimal one,
        /// which the point describes.
        const FRAMELESS = 1 << 1;
    }
}

bitflags::bitflags! {
    /// Which numbers a point has. The frame size and the slots stay as at the point before.
    #[derive(Clone, Copy)]
    struct Marks: u32 {
        const FRAME = 1 << 2;
        const REGISTERS = 1 << 3;
        const SLOTS = 1 << 4;
        const PAD = 1 << 5;
    }
}

const END: u32 = 1 << 6;

crate::record! {
    /// A compiled method, or a part of one that has many points.
    pub struct CodeRange {
        pub start: Address,
        /// A [`crate::positions::MethodRecord`].
        pub method: Address,
        pub points: Address,
    }
}

impl CodeRange {
    /// The size of the method's frame, where it is pushed.
    pub fn frame_bytes(self, memory: &impl Memory) -> u32 {
        Reader(self.points).next(memory)
    }
}

/// All that the tables say of one point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Point<Slots = Reader> {
    pub address: Address,
    pub traits: PointTraits,
    pub frame_bytes: u32,
    /// Registers that hold references, by number. Only calls that save registers have any.
    pub registers: u32,
    /// The set of those `n` for which `sp + SLOT_BYTES * n` holds a reference. Slots beyond the
    /// frame are the method's own stack arguments.
    pub slots: Slots,
    /// A [`crate::positions::Position`].
    pub position: Address,
    /// Where an exception lands; null if in the caller. The pad tests its class itself.
    pub landing_pad: Address,
}

impl Point {
    pub const NONE: Point = Point {
        address: Address::NULL,
        traits: PointTraits::empty(),
        frame_bytes: 0,
        registers: 0,
        slots: Reader(Address::NULL),
        position: Address::NULL,
        landing_pad: Address::NULL,
    };
}

/// The ranges of some code, sorted by their starts.
#[derive(Clone, Copy)]
pub struct CodeTable(pub Table<CodeRange>);

impl CodeTable {
    pub fn range_at(self, memory: &impl Memory, instruction: Address) -> Option<CodeRange> {
        self.0.floor(memory, instruction, |range| range.start)
    }

    /// A Thumb bit in `address` is passed on to the point's address and its pad.
    pub fn point_at(self, memory: &impl Memory, address: Address) -> Option<Point> {
        let wanted = Address(address.0 & !1);
        // A method may end with a call, whose point is then where the next one starts.
        let range = self.range_at(memory, Address(wanted.0.wrapping_sub(1)))?;
        let (mut reader, mut at) = (Reader(range.points), range.start);
        let frame_bytes = reader.next(memory);
        let mut point = Point { address, frame_bytes, position: range.method, ..Point::NONE };
        while at < wanted {
            let head = reader.next(memory);
            if head == END {
                return None;
            }
            let marks = Marks::from_bits_truncate(head);
            point.traits = PointTraits::from_bits_truncate(head);
            at += 2 * reader.next(memory);
            point.position = moved(point.position, varint::unfold_sign(reader.next(memory)));
            if marks.contains(Marks::FRAME) {
                point.frame_bytes = reader.next(memory);
            }
            point.registers =
                if marks.contains(Marks::REGISTERS) { reader.next(memory) } else { 0 };
            if marks.contains(Marks::SLOTS) {
                point.slots = reader;
                reader.next(memory);
            }
            point.landing_pad = match marks.contains(Marks::PAD) {
                true => moved(address, 2 * varint::unfold_sign(reader.next(memory))),
                false => Address::NULL,
            };
        }
        (at == wanted).then_some(point)
    }
}

fn moved(address: Address, distance: i32) -> Address {
    Address(address.0.wrapping_add_signed(distance))
}

/// Appends the tables of methods, which come in the order of their addresses.
pub struct PointWriter<'a> {
    pub ranges: &'a mut Arena,
    pub points: &'a mut Arena,
}

impl PointWriter<'_> {
    /// `points` ascend, and have their slots as ascending byte offsets. `method` is its record.
    pub fn write_method(
        &mut self,
        mut start: Address,
        method: Address,
        frame_bytes: u32,
        points: &[Point<&[u32]>],
    ) {
        let no_points = points.is_empty().then_some(points);
        for part in points.chunks(POINTS_PER_RANGE).chain(no_points) {
            self.ranges.push(CodeRange { start, method, points: self.points.end() });
            self.put(frame_bytes);
            let mut before =
                Point { address: start, frame_bytes, position: method, ..Point::default() };
            for (index, point) in part.iter().enumerate() {
                self.write_point(point, &before, index == 0);
                before = *point;
            }
            self.put(END);
            start = before.address;
        }
    }

    fn write_point(&mut self, point: &Point<&[u32]>, before: &Point<&[u32]>, is_first: bool) {
        let signed = |from: Address, to: Address| to.0.wrapping_sub(from.0) as i32;
        let mut marks = Marks::empty();
        marks.set(Marks::FRAME, point.frame_bytes != before.frame_bytes);
        marks.set(Marks::REGISTERS, point.registers != 0);
        marks.set(Marks::SLOTS, is_first || point.slots != before.slots);
        marks.set(Marks::PAD, !point.landing_pad.is_null());
        self.put(point.traits.bits() | marks.bits());
        self.put((point.address - before.address) / 2);
        self.put(varint::fold_sign(signed(before.position, point.position)));
        if marks.contains(Marks::FRAME) {
            self.put(point.frame_bytes);
        }
        if marks.contains(Marks::REGISTERS) {
            self.put(point.registers);
        }
        if marks.contains(Marks::SLOTS) {
            let slots = point.slots.iter().map(|offset| offset / SLOT_BYTES);
            varint::encode_set(slots, |byte| _ = self.points.push(byte));
        }
        if marks.contains(Marks::PAD) {
            self.put(varint::fold_sign(signed(point.address, point.landing_pad) / 2));
        }
    }

    fn put(&mut self, number: u32) {
        varint::encode(number, |byte| _ = self.points.push(byte));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    const SLOTS: [&[u32]; 4] = [&[], &[8], &[8, 24, 28, 400], &[4000]];

    fn point(address: u32) -> Point<&'static [u32]> {
        let pick = |prime: u32, choices: u32| address.wrapping_mul(prime) / 64 % choices;
        Point {
            address: Address(address),
            traits: PointTraits::from_bits_truncate(pick(3, 4)),
            frame_bytes: 16 << pick(5, 2),
            registers: [0, 1 << 31 | 5][pick(7, 2) as usize],
            slots: SLOTS[pick(11, 4) as usize],
            position: Address(0x100 + pick(9973, 50_000)),
            landing_pad: Address([0, address - 40, address + 9000][pick(13, 3) as usize]),
        }
    }

    fn members(memory: &Arena, mut set: Reader) -> Vec<u32> {
        let mut bits = Vec::new();
        loop {
            let (group, has_more) = set.group(memory);
            bits.extend((0..varint::BITS).map(|bit| group >> bit & 1 != 0));
            if !has_more {
                return (0..).zip(bits).filter(|it| it.1).map(|it| it.0 * SLOT_BYTES).collect();
            }
        }
    }

    #[test]
    fn every_point_is_found_and_no_other_address() {
        // The first method ends with a point, and the second has none.
        let methods = [(1000, 50, 6), (1300, 0, 2), (1400, 5, 300)];
        let (mut ranges, mut memory) = (Arena::new(Address(0)), Arena::new(Address(8)));
        let mut all = Vec::new();
        for (start, count, step) in methods {
            let points = Vec::from_iter((1..=count).map(|it| point(start + it * step)));
            let mut writer = PointWriter { ranges: &mut ranges, points: &mut memory };
            writer.write_method(Address(start), Address(start / 2), 32, &points);
            all.extend(points);
        }
        let ranges: Vec<CodeRange> = ranges.span().table().iter(&ranges).collect();
        let table = CodeTable(memory.push_slice(&ranges).table());

        for address in (0..4000).step_by(2).map(Address) {
            let found = table.point_at(&memory, address);
            let slots = found.map(|it| members(&memory, it.slots)).unwrap_or_default();
            let found = found.map(|it| Point {
                address: it.address,
                traits: it.traits,
                frame_bytes: it.frame_bytes,
                registers: it.registers,
                slots: &slots[..],
                position: it.position,
                landing_pad: it.landing_pad,
            });
            assert_eq!(found.as_ref(), all.iter().find(|it| it.address == address));
        }
        let range = table.range_at(&memory, Address(1398)).unwrap();
        assert_eq!((range.method, range.frame_bytes(&memory)), (Address(650), 32));
    }
}
