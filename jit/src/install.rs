//! Gives a [`Blueprint`] its place in the code space, and the tables that describe its frames.

use crate::blueprint::{Blueprint, Fixup, InterfaceSlot, Line, Target};
use crate::policy::{Obstacle, Task};
use crate::registry::{DirectCall, Unit};
use crate::{Event, Locked, Runner, assumptions, digest};
use alloc::string::ToString;
use alloc::vec::Vec;
use ibrik_arch::calls::decode_call;
use ibrik_compiler::backend::output::{MachineCode, Relocation, Symbol};
use ibrik_compiler::backend::{InterfaceCall, interface_stub};
use ibrik_compiler::view::Helper;
use ibrik_image::class::ClassRecord;
use ibrik_image::directory::CompiledCode;
use ibrik_image::frames::PointWriter;
use ibrik_image::positions::Position;
use ibrik_image::{Address, Arena, Span};
use ibrik_open_world::code::{Argument, Cell, Takeover, transfer};
use ibrik_open_world::linker::Space;
use ibrik_runtime_core::{ClassId, MethodId};

/// A method's code, and after it the stubs of its interface calls.
struct Text {
    bytes: Vec<u8>,
    fixups: Vec<Fixup>,
    /// The offset of each.
    stubs: Vec<u32>,
}

impl Text {
    fn new(host: impl Runner, blueprint: &Blueprint) -> Text {
        let (bytes, fixups) = (blueprint.code.clone(), blueprint.fixups.clone());
        let mut text = Text { bytes, fixups, stubs: Vec::new() };
        blueprint.stubs.iter().for_each(|&slot| text.append_stub(host, slot));
        text
    }

    fn append_stub<H: Runner>(
        &mut self,
        host: H,
        InterfaceSlot { interface, slot, key }: InterfaceSlot,
    ) {
        let thrower = host.firmware().digest.helpers[Helper::ThrowIncompatibleReceiver as usize];
        let call = InterfaceCall {
            interface: ClassId(interface.0),
            id: host.read::<ClassRecord>(interface).interface_id,
            slot,
            conflict_key: Some(key),
            thrower: MethodId(thrower.0),
        };
        let (stub, own) = (interface_stub(&call, H::ISA), Target::Stub(self.stubs.len() as u32));
        let start = (self.bytes.len() as u32).next_multiple_of(MachineCode::ALIGNMENT);
        self.bytes.resize(start as usize, 0);
        self.bytes.extend(stub.bytes);
        self.stubs.push(start);
        self.fixups.extend(stub.relocations.into_iter().map(|it| {
            let target = match it.symbol {
                Symbol::Class(_) => Target::At(interface),
                Symbol::Method(_) => Target::At(host.read::<digest::Method>(thrower).code),
                _ => own,
            };
            Fixup::new(Relocation { offset: start + it.offset, ..it }, target)
        }));
    }

    /// Fills in the addresses, and gives the calls of loaded methods.
    fn relocate<H: Runner>(
        &mut self,
        host: H,
        start: Address,
    ) -> Result<Vec<DirectCall>, Obstacle> {
        let (context, mut calls) = (host.firmware().interpreter, Vec::new());
        for fixup in &self.fixups {
            let target = match fixup.target {
                Target::Own => start,
                Target::Stub(index) => start + self.stubs[index as usize],
                Target::At(address) => address,
            };
            let is_loaded = context.entries.contains(target);
            let current = if is_loaded { context.current_code(&host, target) } else { target };
            let applied = fixup.apply(&mut self.bytes, start, current);
            applied.map_err(|error| Obstacle::Lasting(error.to_string()))?;

            let site = start + fixup.offset;
            let word = bytemuck::pod_read_unaligned(&self.bytes[fixup.offset as usize..][..4]);
            if is_loaded && decode_call(H::ISA, site, word).is_some() {
                calls.push(DirectCall { site, entry: target });
            }
        }
        Ok(calls)
    }
}

/// Makes the code the method's own, or that of its loop. `event` is told how many bytes it has.
pub(crate) fn install<H: Runner>(
    host: H,
    task: Task,
    blueprint: &Blueprint,
    event: impl FnOnce(u32) -> Event<'static>,
) -> Result<Takeover, Obstacle> {
    let mut text = Text::new(host, blueprint);
    let class = host.read::<Cell>(host.firmware().interpreter.cell_of(task.entry)).class;
    host.lock(|locked| {
        let code = locked.registry.code_space.allocate(text.bytes.len() as u32);
        let code = code.ok_or_else(|| Obstacle::Lasting("the space for code is full".into()))?;
        let mut unit = Unit { class, code, ..Unit::new(task) };
        let mut fill = |locked: &mut Locked| {
            unit.calls = text.relocate(host, code.start)?;
            let room = blueprint.lines.len() as u32 * Position::MAX_LOADED_BYTES;
            let mut arena = Arena::new(allocate(locked.space, &mut unit, room)?);
            let positions = write_positions(&mut arena, &blueprint.lines, class);
            locked.space.write(arena.span().start, &arena.into_bytes());

            let stubs = text.stubs.first().map_or(code.end(), |&first| code.start + first);
            let tables = Tables { blueprint, positions, stubs };
            let mut draft = Arena::new(Address(8));
            tables.write(&mut draft, &mut unit);
            let mut arena = Arena::new(allocate(locked.space, &mut unit, draft.span().bytes)?);
            tables.write(&mut arena, &mut unit);
            locked.space.write(arena.span().start, &arena.into_bytes());
            Ok(())
        };
        if let Err(obstacle) = fill(locked) {
            locked.discard(unit);
            return Err(obstacle);
        }
        host.write_code(code.start, &text.bytes);
        locked.report(host, task, event(text.bytes.len() as u32));
        Ok(locked.register(host, unit))
    })
}

fn allocate(space: &mut dyn Space, unit: &mut Unit, bytes: u32) -> Result<Address, Obstacle> {
    let block = space.allocate(bytes).map_err(|_| Obstacle::Passing)?;
    unit.blocks.push(block);
    Ok(block.start)
}

/// Gives the address of each.
fn write_positions(arena: &mut Arena, lines: &[Line], class: Address) -> Vec<Address> {
    let mut written: Vec<Address> = Vec::with_capacity(lines.len());
    for &Line { method, number, caller } in lines {
        let caller = caller.map_or(Address::NULL, |index| written[index as usize]);
        written.push(Position { method, line: number, caller }.push_loaded(arena, class));
    }
    written
}

/// All else that is written of a method. It takes the same room wherever it lies.
struct Tables<'a> {
    blueprint: &'a Blueprint,
    positions: Vec<Address>,
    stubs: Address,
}

impl Tables<'_> {
    fn write(&self, arena: &mut Arena, unit: &mut Unit) {
        let (blueprint, start) = (self.blueprint, unit.code.start);
        let points = blueprint.points.iter();
        let points =
            Vec::from_iter(points.map(|it| it.placed(start, self.positions[it.position as usize])));
        let mut ranges = Arena::new(Address(8));
        let mut writer = PointWriter { ranges: &mut ranges, points: arena };
        writer.write_method(start, blueprint.source, blueprint.frame_bytes, &points);
        arena.allocate(0, 4);
        let ranges = arena.push_slice(&ranges.into_bytes());
        let stubs = Span::between(self.stubs, unit.code.end());
        unit.record = arena.push(CompiledCode { ranges, stubs, class: unit.class });
        unit.assumptions = assumptions::write(arena, &blueprint.guards, start);

        let is_on_stack = |it: &&Argument| u32::from(it.transfer) >= transfer::STACK;
        unit.takeover = Takeover {
            code: start,
            arguments: arena.push_slice(&blueprint.arguments),
            stack_arguments: blueprint.arguments.iter().filter(is_on_stack).count() as u32,
            result: if blueprint.gives_float { transfer::FLOATS } else { transfer::INTEGERS },
        };
    }
}
