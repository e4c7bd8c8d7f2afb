//! Lays a translated method out in one block of memory.

use super::{Landing, SiteDraft, Translation, Word};
use crate::code::{Argument, Body, Call, Link, Op, Opcode, Patience, Point, Site, state, transfer};
use crate::linker::{Space, push_text};
use alloc::vec::Vec;
use ibrik_classfile::Code;
use ibrik_image::class::ClassRecord;
use ibrik_image::frames::SLOT_BYTES;
use ibrik_image::object::REFERENCE_BYTES;
use ibrik_image::positions::{MethodRecord, MethodTraits, Position};
use ibrik_image::{Address, Arena, Memory, Span, varint};
use ibrik_runtime_core::MethodId;
use ibrik_runtime_core::link::Universe;

/// What the linker knows of the method.
pub struct Names<'a> {
    id: MethodId,
    code: Option<&'a Code>,
    class: Address,
    class_name: Address,
    name: &'a str,
    file: Option<&'a str>,
    traits: MethodTraits,
}

impl<'a> Names<'a> {
    /// `class` is the record of the method's class.
    pub fn of(universe: &'a Universe, space: &dyn Space, id: MethodId, class: Address) -> Self {
        let (method, mut traits) = (&universe[id], MethodTraits::empty());
        traits.set(MethodTraits::HIDDEN, universe[method.class].host.is_some());
        traits.set(MethodTraits::CONSTRUCTOR, method.is_constructor());
        Names {
            id,
            code: method.code.as_deref(),
            class,
            class_name: space.read::<ClassRecord>(class).name,
            name: &method.name,
            file: universe.source_file(id).map(|file| &**file),
            traits,
        }
    }

    /// Gives the method's record. It takes the same room wherever it lies.
    pub fn write(&self, arena: &mut Arena) -> Address {
        let record = MethodRecord {
            class_name: self.class_name,
            name: push_text(arena, self.name),
            file: self.file.map_or(Address::NULL, |file| push_text(arena, file)),
            traits: self.traits,
        };
        arena.push(self.class);
        let start = arena.allocate(MethodRecord::MAX_BYTES, 1);
        let packed = record.encode(start);
        arena.bytes_mut(Span::new(start, packed.len() as u32)).copy_from_slice(&packed);
        start
    }
}

pub struct Written {
    pub body: Address,
    /// Words that must become roots.
    pub literals: Span,
}

/// Where the parts lie that others point to.
struct Places {
    ops: Address,
    literals: Address,
    method: Address,
    maps: Vec<Address>,
}

impl Places {
    fn op(&self, index: usize) -> Address {
        self.ops + index as u32 * Op::BYTES
    }

    fn literal(&self, index: u32) -> Address {
        self.literals + index * REFERENCE_BYTES
    }
}

impl Translation {
    pub fn write(
        &self,
        arena: &mut Arena,
        names: &Names,
        cell: Address,
        patience: Patience,
    ) -> Written {
        let start = arena.push(Body::default());
        let places = Places {
            ops: arena.allocate(self.ops.len() as u32 * Op::BYTES, 4),
            literals: arena.allocate(self.literals * REFERENCE_BYTES, 4),
            method: names.write(arena),
            maps: self.maps.iter().map(|registers| push_map(arena, registers)).collect(),
        };
        let sites: Vec<Address> =
            self.sites.iter().map(|site| self.write_site(arena, site, names, &places)).collect();
        // The instruction after a `jsr` whose subroutine never returns has no operation.
        let word = |word| match word {
            Word::Plain(value) => value,
            Word::Bytecode(pc) => self.labels.get(&pc).map_or(0, |&index| places.op(index).0),
        };
        for (index, op) in self.ops.iter().enumerate() {
            let site = op.site.map_or(Address::NULL, |site| sites[site]);
            let [b, c] = match op.opcode {
                Opcode::Poll => [start.0, patience.trips as u32],
                _ => [word(op.b), word(op.c)],
            };
            arena.write(places.op(index), Op { opcode: op.opcode as u32, a: op.a, b, c, site });
        }
        let linked = self.sites.iter().zip(&sites).filter(|(site, _)| site.operand.is_some());
        let body = Body {
            frame_bytes: self.frame_bytes.next_multiple_of(16),
            start: places.ops,
            class: names.class,
            entry: sites[0],
            parameters: arena.push_slice(&self.parameters),
            countdown: patience.calls,
            cell,
            links: arena.push_slice(&Vec::from_iter(linked.map(|(_, &address)| address))),
        };
        arena.write(start, body);
        let literals = Span::new(places.literals, self.literals * REFERENCE_BYTES);
        Written { body: start, literals }
    }

    fn write_site(
        &self,
        arena: &mut Arena,
        site: &SiteDraft,
        names: &Names,
        places: &Places,
    ) -> Address {
        let arguments = site.call.as_ref().map(|(_, arguments)| arena.push_slice(arguments));
        let line = names.code.and_then(|code| code.line_at(site.pc)).map_or(0, u32::from);
        let position = Position { method: places.method, line, caller: Address::NULL };
        let position = position.push_loaded(arena, names.class);
        let start = arena.allocate(0, 4);
        let point = |address, map: usize| Point { address, slots: places.maps[map], position };
        arena.push(Site {
            point: point(start, site.map),
            handler: match site.handler {
                Some(Landing::Handlers(list)) => places.op(self.landings[list]),
                Some(Landing::Op(index)) => places.op(index),
                None => Address::NULL,
            },
        });
        if let Some(operand) = site.operand {
            arena.push(Link {
                state: state::UNLINKED,
                target: site.literal.map_or(Address::NULL, |index| places.literal(index)),
                init: Address::NULL,
                method: names.id.0,
                operand,
            });
        }
        if let Some(((map, passed), arguments)) = site.call.as_ref().zip(arguments) {
            let is_on_stack = |it: &&Argument| u32::from(it.transfer) >= transfer::STACK;
            let stack_arguments = passed.iter().filter(is_on_stack).count() as u32;
            let point = point(arena.end(), *map);
            arena.push(Call { point, arguments, stack_arguments, ..Call::default() });
        }
        start
    }
}

fn push_map(arena: &mut Arena, registers: &[u32]) -> Address {
    let start = arena.end();
    varint::encode_set(registers.iter().map(|it| it / SLOT_BYTES), |byte| _ = arena.push(byte));
    start
}
