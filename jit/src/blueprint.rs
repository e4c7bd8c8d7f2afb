//! A compiled method that knows every address but its own, and needs no view any more.
//!
//! The board's compiler hands one straight to [`crate::install`]. An [app image](crate::app) stores it.

use crate::Host;
use crate::assumptions::{Dependencies, Guarded};
use crate::view::BoardView;
use alloc::{vec, vec::Vec};
use ibrik_classfile::Kind;
use ibrik_compiler::Local;
use ibrik_compiler::backend::output::{self, CompiledMethod, Relocation, RelocationKind, Symbol};
use ibrik_compiler::view::{SelectorId, TableSlot, View};
use ibrik_image::Address;
use ibrik_open_world::code::{Argument, LOCALS, REGISTER_BYTES, transfer};
use ibrik_runtime_core::{Map, MethodId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Blueprint {
    pub(crate) code: Vec<u8>,
    /// In the order of their offsets.
    pub(crate) fixups: Vec<Fixup>,
    pub(crate) stubs: Vec<InterfaceSlot>,
    /// The method's `MethodRecord`.
    pub(crate) source: Address,
    pub(crate) frame_bytes: u32,
    /// Their positions are indices into `lines`.
    pub(crate) points: Vec<output::Point>,
    pub(crate) lines: Vec<Line>,
    /// Their patches are at offsets into the code.
    pub(crate) guards: Vec<Guarded>,
    /// Where an interpreted frame has each of the locals, and where the code takes it.
    pub(crate) arguments: Vec<Argument>,
    pub(crate) gives_float: bool,
    pub(crate) inlined: u32,
    pub(crate) premises: Vec<Premise>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fixup {
    pub offset: u32,
    pub kind: RelocationKind,
    pub addend: i32,
    pub target: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Own,
    /// An index into [`Blueprint::stubs`].
    Stub(u32),
    /// A loaded method's is its entry.
    At(Address),
}

/// What an interface call asks of its receiver, as in [`ibrik_image::dispatch::Selector`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct InterfaceSlot {
    pub interface: Address,
    pub slot: u32,
    pub key: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    /// A `MethodRecord`.
    pub method: Address,
    pub number: u32,
    /// The index of an earlier line, which has the call that was inlined.
    pub caller: Option<u32>,
}

/// What the code has taken a static final field of a loaded class to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Premise {
    pub place: Address,
    /// The size of a primitive value; zero for a reference.
    pub bytes: u32,
    /// Null for a primitive, and for `null`.
    pub class: Address,
    /// The value, or an array's length.
    pub bits: u64,
}

impl Fixup {
    pub fn new(Relocation { offset, kind, addend, .. }: Relocation, target: Target) -> Fixup {
        Fixup { offset, kind, addend, target }
    }

    /// Fills in `code`, which will run at `start`.
    pub fn apply(
        self,
        code: &mut [u8],
        start: Address,
        to: Address,
    ) -> Result<(), output::OutOfReach> {
        let Fixup { offset, kind, addend, .. } = self;
        Relocation { offset, kind, addend, symbol: Symbol::Own }.apply(code, start, to)
    }
}

impl Blueprint {
    /// `locals` are what the code takes as its arguments.
    pub(crate) fn new<H: Host>(
        view: &BoardView<H>,
        method: MethodId,
        compiled: CompiledMethod,
        locals: &[Local],
    ) -> Blueprint {
        let mut selectors: Vec<SelectorId> = Vec::new();
        let mut target_of = |symbol| match symbol {
            Symbol::Own => Target::Own,
            Symbol::DispatchStub(selector) => {
                let known = selectors.iter().position(|&it| it == selector);
                selectors.extend(known.is_none().then_some(selector));
                Target::Stub(known.unwrap_or(selectors.len() - 1) as u32)
            }
            symbol => Target::At(view.address(symbol)),
        };
        let relocations = compiled.code.relocations.iter();
        let mut fixups =
            Vec::from_iter(relocations.map(|&it| Fixup::new(it, target_of(it.symbol))));
        fixups.sort_unstable_by_key(|it| it.offset);
        let slot_of = |selector| match view.selector(selector).table {
            Some(TableSlot::Imt { interface, slot, key, .. }) => {
                InterfaceSlot { interface: Address(interface.0), slot, key }
            }
            _ => unreachable!("only an interface call goes through a stub"),
        };

        let mut lines =
            Lines { view, positions: &compiled.positions, all: vec![], known: Map::default() };
        let mut points = compiled.points;
        points.iter_mut().for_each(|point| point.position = lines.index_of(point.position));
        let mut dependencies = Dependencies::default();
        dependencies.add(Address::NULL, &compiled.guards);

        let info = view.method(method);
        Blueprint {
            code: compiled.code.bytes,
            fixups,
            stubs: selectors.into_iter().map(slot_of).collect(),
            source: view.source_of(method, 0).0,
            frame_bytes: compiled.frame_bytes,
            points,
            lines: lines.all,
            guards: dependencies.place(|assumption| view.place(assumption)),
            arguments: arguments(locals, info.code.map_or(0, |code| code.max_locals)),
            gives_float: info.result.is_some_and(|result| is_float(result.kind)),
            inlined: compiled.calls.inlined,
            premises: view.premises(),
        }
    }
}

/// The lines that points have, each listed once.
struct Lines<'a, 'v, H> {
    view: &'a BoardView<'v, H>,
    positions: &'a [output::Position],
    all: Vec<Line>,
    known: Map<Line, u32>,
}

impl<H: Host> Lines<'_, '_, H> {
    fn index_of(&mut self, position: u32) -> u32 {
        let position = self.positions[position as usize];
        let caller = position.caller.map(|caller| self.index_of(caller));
        let (method, number) = self.view.source_of(position.method, position.pc);
        let line = Line { method, number: number.into(), caller };
        *self.known.entry(line).or_insert_with(|| {
            self.all.push(line);
            self.all.len() as u32 - 1
        })
    }
}

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

fn arguments(locals: &[Local], max_locals: u16) -> Vec<Argument> {
    let mut places = transfer::Places::default();
    let argument = |&local| {
        let (slot, kind) = match local {
            Local::Slot(slot, kind) => (slot, kind),
            Local::Lock => (max_locals, Kind::Reference),
        };
        let source = LOCALS + u32::from(slot) * REGISTER_BYTES;
        Argument { source, local: 0, transfer: places.next(is_float(kind)) }
    };
    locals.iter().map(argument).collect()
}
