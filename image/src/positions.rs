//! Places in the source, and the names of methods.
//!
//! There is a position for nearly every call, so both records are packed: each field is a
//! [varint](crate::varint), and an address is how far it lies before the record, or 0 for null.
//! They lie among the texts, close after what they refer to, and need no relocation.

use crate::varint::{self, Reader};
use crate::{Address, Arena, Memory};
use core::ops::Deref;

/// A place in the source. Each inlined frame has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    /// A [`MethodRecord`].
    pub method: Address,
    /// Zero if the class file has no line numbers.
    pub line: u32,
    /// The position of the call that was inlined; null for the outermost method.
    pub caller: Address,
}

crate::record_flags! {
    pub struct MethodTraits {
        /// Left out of stack traces, like a lambda's bridge or a helper of the runtime.
        const HIDDEN = 1 << 0;
        const CONSTRUCTOR = 1 << 1;
        /// The JDK declares it `native`.
        const NATIVE = 1 << 2;
    }
}

/// A method's names, each a [`crate::class::text`]. The file is null if it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodRecord {
    pub class_name: Address,
    pub name: Address,
    pub file: Address,
    pub traits: MethodTraits,
}

impl Position {
    pub const MAX_BYTES: u32 = 3 * varint::MAX_BYTES as u32;

    pub fn read(memory: &impl Memory, at: Address) -> Position {
        let [method, line, caller] = fields(memory, at);
        Position { method: before(at, method), line, caller: before(at, caller) }
    }

    /// The bytes to put at `at`.
    pub fn encode(self, at: Address) -> Packed {
        Packed::of([distance(at, self.method), self.line, distance(at, self.caller)])
    }

    /// The most that [`Position::push_loaded`] takes.
    pub const MAX_LOADED_BYTES: u32 = (4 + Position::MAX_BYTES).next_multiple_of(4);

    /// A position of loaded code follows the record of the class that it is freed with, since each
    /// new throwable has to find that.
    pub fn push_loaded(self, arena: &mut Arena, class: Address) -> Address {
        arena.push(class);
        arena.push_slice(&self.encode(arena.end())).start
    }
}

impl MethodRecord {
    pub const MAX_BYTES: u32 = 4 * varint::MAX_BYTES as u32;

    pub fn read(memory: &impl Memory, at: Address) -> MethodRecord {
        let [class_name, name, file, traits] = fields(memory, at);
        let [class_name, name, file] = [class_name, name, file].map(|it| before(at, it));
        MethodRecord { class_name, name, file, traits: MethodTraits::from_bits_retain(traits) }
    }

    /// The bytes to put at `at`.
    pub fn encode(self, at: Address) -> Packed {
        let [class_name, name, file] =
            [self.class_name, self.name, self.file].map(|it| distance(at, it));
        Packed::of([class_name, name, file, self.traits.bits()])
    }
}

/// A memory in which either record can be read at `at`, whatever the `bytes` from there on are.
pub fn untrusted(at: Address, bytes: impl Iterator<Item = u8>) -> Arena {
    let ends = [0; 4]; // one for each field
    Arena::from_bytes(at, bytes.take(MethodRecord::MAX_BYTES as usize).chain(ends).collect())
}

fn fields<const N: usize>(memory: &impl Memory, at: Address) -> [u32; N] {
    let mut reader = Reader(at);
    core::array::from_fn(|_| reader.next(memory))
}

fn distance(at: Address, target: Address) -> u32 {
    target.non_null().map_or(0, |target| at.0.wrapping_sub(target.0))
}

fn before(at: Address, distance: u32) -> Address {
    if distance == 0 { Address::NULL } else { Address(at.0.wrapping_sub(distance)) }
}

/// The bytes of one record.
#[derive(Default)]
pub struct Packed {
    bytes: [u8; MethodRecord::MAX_BYTES as usize],
    length: usize,
}

impl Packed {
    fn of<const N: usize>(fields: [u32; N]) -> Packed {
        let mut packed = Packed::default();
        for field in fields {
            varint::encode(field, |byte| {
                packed.bytes[packed.length] = byte;
                packed.length += 1;
            });
        }
        packed
    }
}

impl Deref for Packed {
    type Target = [u8];
    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
