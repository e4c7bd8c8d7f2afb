//! Random functions that crowd the registers, for the allocation checker and the move sequencer.

use super::{CALLEE, block, compile};
use crate::backend::mir::Reg;
use crate::backend::moves::sequence;
use crate::backend::regalloc::{Location, Move};
use crate::ir::*;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use fastrand::Rng;
use ibrik_image::Isa;
use ibrik_image::kernel::Service;
use ibrik_runtime_core::ClassId;

const TYPES: [Type; 5] = [Type::Int, Type::Long, Type::Float, Type::Double, Type::Reference];
/// What is left once `Long`s are split.
const WORD_TYPES: [Type; 4] = [Type::Int, Type::Float, Type::Double, Type::Reference];
const ISAS: [Isa; 3] = [Isa::Aarch64, Isa::Mips64, Isa::Thumb2Double];
const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];

struct Generator<'b, 'f> {
    b: &'b mut Builder<'f>,
    rng: Rng,
    types: &'static [Type],
    /// Those whose definitions dominate the current block.
    values: Vec<Value>,
    /// The landing pad in force, and whether anything lands there yet.
    pad: Option<(Block, bool)>,
}

impl Generator<'_, '_> {
    fn ty(&mut self) -> Type {
        self.types[self.rng.usize(..self.types.len())]
    }

    fn value(&mut self, ty: Type) -> Value {
        let fitting = self.values.iter().copied().filter(|&value| self.b.f.ty(value) == ty);
        match self.rng.choice(fitting.collect::<Vec<_>>()).filter(|_| self.rng.u8(..8) > 0) {
            Some(value) => value,
            None if ty == Type::Int => self.b.int(self.rng.i32(..4) / 1000),
            None => self.b.zero(ty),
        }
    }

    fn values(&mut self, types: &[Type]) -> Args {
        types.iter().map(|&ty| self.value(ty)).collect()
    }

    fn types(&mut self, most: usize) -> Vec<Type> {
        (0..self.rng.usize(..=most)).map(|_| self.ty()).collect()
    }

    fn frequency(&self) -> f32 {
        self.b.f[self.b.block].frequency
    }

    fn enter(&mut self, block: Block, params: &[Type]) {
        self.b.block = block;
        self.b.f.layout.push(block);
        self.values.extend(params.iter().map(|&ty| self.b.f.add_param(block, ty)));
    }

    fn jump(&mut self, to: Block, params: &[Type]) {
        let args = self.values(params);
        self.b.end(Terminator::Jump(to, args));
    }

    /// Ends the block in a branch, and returns its two ways.
    fn branch(&mut self, share: f32) -> [Block; 2] {
        let (ty, frequency) = (self.ty(), self.frequency());
        let ways = [share, 1.0 - share].map(|share| block(self.b, share * frequency));
        let args = [self.value(ty), self.value(ty)];
        self.b.end(Terminator::Branch(Condition::Eq, args, ways));
        ways
    }

    fn instruction(&mut self) {
        let (ty, other) = (self.ty(), self.ty());
        let kind = KINDS[ty as usize];
        let field = Access::plain(kind, 8 * self.rng.i32(1..4), Alias::Any);
        let field = Access { checks_null: self.rng.bool(), ..field };
        let (op, operands, result): (Op, Vec<Type>, _) = match self.rng.u8(..14) {
            0 => (Op::Call(Callee::Method(CALLEE)), self.types(24), Some(ty)),
            1 => {
                (Op::Call(Callee::Service(Service::Sin)), [Type::Double].into(), Some(Type::Double))
            }
            2 => (Op::Poll, [].into(), None),
            3 => (Op::NewArray { shift: 2 }, [Type::Int].into(), Some(Type::Reference)),
            4 if self.pad.is_none() => (Op::BoundsCheck, [Type::Int; 2].into(), None),
            5 => (Op::Select(Condition::Ne), [other, other, ty, ty].into(), Some(ty)),
            6 | 7 => (Op::Store(field), [Type::Reference, ty].into(), None),
            8..=11 if ty != Type::Reference => (Op::Binary(Binary::Add), [ty; 2].into(), Some(ty)),
            _ => (Op::Load(field), [Type::Reference].into(), Some(ty)),
        };
        let mut args = self.values(&operands);
        if let Op::NewArray { .. } = op {
            args.insert(0, self.b.class(ClassId(0)));
        }
        let value = self.b.emit(op, &args, result);
        if let Some((pad, _)) = self.pad.filter(|_| op.can_throw()) {
            let frequency = self.frequency();
            let next = block(self.b, frequency);
            self.b.end(Terminator::Try([next, pad]));
            self.enter(next, &[]);
            self.pad = Some((pad, true));
        }
        self.values.extend(result.map(|_| value));
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.rng.u8(..12) {
            match self.rng.u8(..12) {
                0 | 1 if depth > 0 => self.choice(depth - 1),
                2 if depth > 0 => self.repetition(depth - 1),
                3 if depth > 0 => self.attempt(depth - 1),
                _ => self.instruction(),
            }
        }
    }

    fn choice(&mut self, depth: u32) {
        let (visible, params, frequency) = (self.values.len(), self.types(6), self.frequency());
        let (join, share) = (block(self.b, frequency), [0.5, 0.2, 0.001][self.rng.usize(..3)]);
        for way in self.branch(share) {
            self.enter(way, &[]);
            self.statements(depth);
            self.jump(join, &params);
            self.values.truncate(visible);
        }
        self.enter(join, &params);
    }

    fn repetition(&mut self, depth: u32) {
        let (params, frequency) = (self.types(40), self.frequency());
        let header = block(self.b, 10.0 * frequency);
        self.jump(header, &params);
        self.enter(header, &params);
        self.statements(depth);
        let [latch, exit] = self.branch(0.9);
        self.enter(latch, &[]);
        self.jump(header, &params);
        self.enter(exit, &[]);
    }

    fn attempt(&mut self, depth: u32) {
        let (visible, params, frequency) = (self.values.len(), self.types(3), self.frequency());
        let (pad, join) = (block(self.b, 0.001), block(self.b, frequency));
        let outer = self.pad.replace((pad, false));
        self.statements(depth);
        self.jump(join, &params);
        self.values.truncate(visible);
        if core::mem::replace(&mut self.pad, outer) == Some((pad, true)) {
            self.enter(pad, &[]);
            self.values.push(self.b.emit(Op::Caught, &[], Some(Type::Reference)));
            self.statements(0);
            self.jump(join, &params);
            self.values.truncate(visible);
        }
        self.enter(join, &params);
    }
}

#[test]
fn every_allocation_passes_the_checker() {
    let (mut with_slots, mut with_registers) = (0, 0);
    for (seed, isa) in (0..100).flat_map(|seed| ISAS.map(|isa| (seed, isa))) {
        let mut rng = Rng::with_seed(seed);
        let types = if isa.is_thumb() { &WORD_TYPES[..] } else { &TYPES };
        let params: Vec<_> =
            (0..rng.usize(..30)).map(|_| types[rng.usize(..types.len())]).collect();
        let compiled = compile(isa, &params, |b, params| {
            let mut generator =
                Generator { b, rng: rng.clone(), types, values: params.into(), pad: None };
            generator.attempt(3);
            let ty = generator.ty();
            let result = generator.value(ty);
            b.end(Terminator::Return(Some(result)));
        });
        assert!(compiled.points.is_sorted_by(|a, b| a.offset < b.offset), "seed {seed}");
        with_slots += compiled.points.iter().filter(|p| !p.reference_slots.is_empty()).count();
        with_registers += compiled.points.iter().filter(|p| p.reference_registers != 0).count();
    }
    assert!(with_slots > 300 && with_registers > 300, "the functions are too easy");
}

#[test]
fn sequenced_moves_act_as_if_at_once() {
    let places: Vec<_> =
        (0..4).flat_map(|n| [Location::Register(Reg(n)), Location::Stack(n.into())]).collect();
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut pick =
            |&to: &Location| Move { to, from: places[rng.usize(..places.len())], ty: Type::Int };
        let moves: Vec<_> = places.iter().map(&mut pick).filter(|m| m.to != m.from).collect();
        let mut contents: BTreeMap<_, _> = places.iter().map(|&place| (place, place)).collect();
        sequence(&moves, [Reg(17), Reg(63)], |step| {
            _ = contents.insert(step.to, contents[&step.from])
        });
        for place in &places {
            let source = moves.iter().find(|m| m.to == *place).map_or(*place, |m| m.from);
            assert_eq!(contents[place], source, "{moves:?}");
        }
    }
}
