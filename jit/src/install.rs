//! Gives a compiled method its addresses, and the tables that describe its frames.

use crate::assumptions::Dependencies;
use crate::policy::{Obstacle, Task};
use crate::registry::{DirectCall, Unit};
use crate::view::BoardView;
use crate::{Event, Host, Locked};
use alloc::collections::BTreeMap;
use alloc::string::ToString;
use alloc::{vec, vec::Vec};
use ibrik_arch::calls::decode_call;
use ibrik_classfile::Kind;
use ibrik_compiler::Local;
use ibrik_compiler::backend::dispatch_stub;
use ibrik_compiler::backend::output::{CompiledMethod, MachineCode, Relocation, Symbol};
use ibrik_compiler::view::{SelectorId, View};
use ibrik_image::directory::CompiledCode;
use ibrik_image::frames::PointWriter;
use ibrik_image::positions::Position;
use ibrik_image::{Address, Arena, Span};
use ibrik_open_world::code::{Argument, Cell, LOCALS, REGISTER_BYTES, Takeover, transfer};
use ibrik_open_world::linker::Space;
use ibrik_runtime_core::{Map, MethodId};

/// A method's code, and after it the stubs of its interface calls.
struct Text {
    code: MachineCode,
    /// The offset of each.
    stubs: BTreeMap<SelectorId, u32>,
}

impl Text {
    fn new<H: Host>(view: &BoardView<H>, compiled: &CompiledMethod) -> Text {
        let mut text = Text { code: compiled.code.clone(), stubs: BTreeMap::new() };
        for relocation in &compiled.code.relocations {
            if let Symbol::DispatchStub(selector) = relocation.symbol
                && !text.stubs.contains_key(&selector)
            {
                text.append(selector, dispatch_stub(view, selector, H::ISA));
            }
        }
        text
    }

    fn append(&mut self, selector: SelectorId, stub: MachineCode) {
        let MachineCode { bytes, relocations } = &mut self.code;
        let start = (bytes.len() as u32).next_multiple_of(MachineCode::ALIGNMENT);
        bytes.resize(start as usize, 0);
        bytes.extend(stub.bytes);
        relocations.extend(stub.relocations.into_iter().map(|it| Relocation {
            offset: start + it.offset,
            addend: it.addend + if it.symbol == Symbol::Own { start as i32 } else { 0 },
            ..it
        }));
        self.stubs.insert(selector, start);
    }

    /// Fills in the addresses, and gives the calls of loaded methods.
    fn relocate<H: Host>(
        &mut self,
        host: H,
        view: &BoardView<H>,
        start: Address,
    ) -> Result<Vec<DirectCall>, Obstacle> {
        let (context, mut calls) = (host.firmware().interpreter, Vec::new());
        let MachineCode { bytes, relocations } = &mut self.code;
        for relocation in &*relocations {
            let target = match relocation.symbol {
                Symbol::Own => start,
                Symbol::DispatchStub(selector) => start + self.stubs[&selector],
                symbol => view.address(symbol),
            };
            let is_loaded = context.entries.contains(target);
            let current = if is_loaded { context.current_code(&host, target) } else { target };
            let applied = relocation.apply(bytes, start, current);
            applied.map_err(|error| Obstacle::Lasting(error.to_string()))?;

            let site = start + relocation.offset;
            let word = bytemuck::pod_read_unaligned(&bytes[relocation.offset as usize..][..4]);
            if is_loaded && decode_call(H::ISA, site, word).is_some() {
                calls.push(DirectCall { site, entry: target });
            }
        }
        Ok(calls)
    }
}

/// The positions that points have, each written once.
struct Positions<'a, 'v, H> {
    view: &'a BoardView<'v, H>,
    compiled: &'a CompiledMethod,
    arena: Arena,
    written: Map<(Address, u32, Address), Address>,
}

impl<'a, 'v, H: Host> Positions<'a, 'v, H> {
    /// Gives each point's, too.
    fn write(
        view: &'a BoardView<'v, H>,
        compiled: &'a CompiledMethod,
        start: Address,
    ) -> (Self, Vec<Address>) {
        let mut all =
            Positions { view, compiled, arena: Arena::new(start), written: Map::default() };
        let of_points = compiled.points.iter().map(|point| all.place(point.position)).collect();
        (all, of_points)
    }

    fn place(&mut self, index: u32) -> Address {
        let position = self.compiled.positions[index as usize];
        let caller = position.caller.map_or(Address::NULL, |caller| self.place(caller));
        let (method, line) = self.view.source_of(position.method, position.pc);
        *self.written.entry((method, line.into(), caller)).or_insert_with(|| {
            let position = Position { method, line: line.into(), caller };
            self.arena.push_slice(&position.encode(self.arena.end())).start
        })
    }
}

/// Makes the code the method's own, or that of its loop.
pub(crate) fn install<H: Host>(
    host: H,
    view: &BoardView<H>,
    task: Task,
    compiled: &CompiledMethod,
    locals: &[Local],
) -> Result<Takeover, Obstacle> {
    let mut text = Text::new(view, compiled);
    let position_count = Positions::write(view, compiled, Address(8)).0.written.len() as u32;
    let class = host.read::<Cell>(host.firmware().interpreter.cell_of(task.entry)).class;
    host.lock(|locked| {
        let code = locked.registry.code_space.allocate(text.code.bytes.len() as u32);
        let code = code.ok_or_else(|| Obstacle::Lasting("the space for code is full".into()))?;
        let mut unit = Unit { class, code, ..Unit::new(task) };
        let mut fill = |locked: &mut Locked| {
            unit.calls = text.relocate(host, view, code.start)?;
            let block = allocate(locked.space, &mut unit, position_count * Position::MAX_BYTES)?;
            let (positions, of_points) = Positions::write(view, compiled, block);
            locked.space.write(block, &positions.arena.into_bytes());

            let stubs = text.stubs.values().min().map_or(code.end(), |&first| code.start + first);
            let tables = Tables { view, compiled, locals, of_points, stubs };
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
        host.write_code(code.start, &text.code.bytes);
        let from_line = task.from.map(|pc| view.source_of(MethodId(task.entry.0), pc).1);
        let (bytes, inlined) = (text.code.bytes.len() as u32, compiled.calls.inlined);
        locked.report(host, task, Event::Compiled { bytes, inlined, from_line });
        Ok(locked.register(host, unit))
    })
}

fn allocate(space: &mut dyn Space, unit: &mut Unit, bytes: u32) -> Result<Address, Obstacle> {
    let block = space.allocate(bytes).map_err(|_| Obstacle::Passing)?;
    unit.blocks.push(block);
    Ok(block.start)
}

/// All else that is written of a method. It takes the same room wherever it lies.
struct Tables<'a, 'v, H> {
    view: &'a BoardView<'v, H>,
    compiled: &'a CompiledMethod,
    locals: &'a [Local],
    of_points: Vec<Address>,
    stubs: Address,
}

impl<H: Host> Tables<'_, '_, H> {
    fn write(&self, arena: &mut Arena, unit: &mut Unit) {
        let Tables { view, compiled, .. } = *self;
        let (method, start) = (MethodId(unit.task.entry.0), unit.code.start);
        let points = compiled.points.iter().zip(&self.of_points);
        let points = Vec::from_iter(points.map(|(point, &at)| point.placed(start, at)));
        let mut ranges = Arena::new(Address(8));
        let mut writer = PointWriter { ranges: &mut ranges, points: arena };
        writer.write_method(start, view.source_of(method, 0).0, compiled.frame_bytes, &points);
        arena.allocate(0, 4);
        let ranges = arena.push_slice(&ranges.into_bytes());
        let stubs = Span::between(self.stubs, unit.code.end());
        unit.record = arena.push(CompiledCode { ranges, stubs, class: unit.class });

        let mut dependencies = Dependencies::default();
        dependencies.add(start, &compiled.guards);
        unit.assumptions = dependencies.write(arena, |assumption| view.place(assumption));

        let info = view.method(method);
        let arguments = arguments(self.locals, info.code.map_or(0, |code| code.max_locals));
        let is_on_stack = |it: &&Argument| u32::from(it.transfer) >= transfer::STACK;
        let gives_float = info.result.is_some_and(|result| is_float(result.kind));
        unit.takeover = Takeover {
            code: start,
            arguments: arena.push_slice(&arguments),
            stack_arguments: arguments.iter().filter(is_on_stack).count() as u32,
            result: if gives_float { transfer::FLOATS } else { transfer::INTEGERS },
        };
    }
}

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

/// Where an interpreted frame has each of the locals, and where the code takes it.
fn arguments(locals: &[Local], max_locals: u16) -> Vec<Argument> {
    let (mut places, mut arguments) = (transfer::Places::default(), vec![]);
    for &local in locals {
        let (slot, kind) = match local {
            Local::Slot(slot, kind) => (slot, kind),
            Local::Lock => (max_locals, Kind::Reference),
        };
        let source = LOCALS + u32::from(slot) * REGISTER_BYTES;
        arguments.push(Argument { source, local: 0, transfer: places.next(is_float(kind)) });
    }
    arguments
}
