//! Finds, for every instruction, how much frame is pushed and where the return address is.
//!
//! The image's tables say so only at points, and a debugger or a sampler stops anywhere. Frames are
//! pushed late, popped early and moved into delay slots, so the finished code is the one reliable
//! witness: this follows its branches and notes the few instructions that touch the stack pointer.

use super::Machine;
use ibrik_compiler::backend::output::CompiledMethod;
use ibrik_image::frames::PointTraits;
use ibrik_image::{Address, Isa, Span};
use ibrik_runtime_core::Set;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub bytes: u32,
    /// The return address is at the stack pointer, not in its register.
    pub has_return_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// Adds to the stack pointer.
    Move(i32),
    /// Adds a register, which holds the size of the frame or its negative.
    MoveByRegister,
    SaveReturnAddress,
    /// Moves, then saves the return address.
    Push(i32),
    Branch(Address),
    Jump(Address),
    /// It may never return.
    Call,
    JumpByRegister,
    Return,
    /// Returns from a frame of this size.
    PopAndReturn(i32),
    Trap,
}

impl Effect {
    fn is_transfer(self) -> bool {
        use Effect::*;
        matches!(self, Branch(_) | Jump(_) | Call | JumpByRegister | Return | PopAndReturn(_))
    }
}

/// Each offset from which another frame holds.
#[derive(Default)]
pub struct Frames(pub Vec<(u32, Frame)>);

struct Walk<'a> {
    machine: &'a Machine,
    span: Span,
    frame_bytes: u32,
    /// These three are indexed by instruction.
    offsets: Vec<u32>,
    effects: Vec<Effect>,
    before: Vec<Option<Frame>>,
}

impl Frames {
    pub fn of(method: &CompiledMethod, code: &[u8], span: Span, isa: Isa) -> Frames {
        let (machine, frame_bytes) = (Machine::of(isa), method.frame_bytes);
        let (offsets, effects): (_, Vec<_>) =
            (machine.decode)(code, span.start).into_iter().unzip();
        let before = vec![None; effects.len()];
        let mut walk = Walk { machine, span, frame_bytes, offsets, effects, before };
        walk.follow(0, Frame::default());
        for pad in method.points.iter().filter_map(|point| point.handler) {
            let frame = Frame { bytes: method.frame_bytes, has_return_address: true };
            walk.follow(walk.index_of(pad), frame);
        }
        walk.fill_gaps();

        let mut rows: Vec<_> =
            walk.offsets.into_iter().zip(walk.before.into_iter().flatten()).collect();
        // The kernel gives a null check that traps a frame, and a return address just past it.
        // Unwinders look one byte before a return address, which no other stop can be at.
        let frameless =
            method.points.iter().filter(|it| it.traits.contains(PointTraits::FRAMELESS));
        let lent = Frame { bytes: isa.minimal_frame_bytes(), has_return_address: true };
        rows.extend(frameless.map(|point| (point.offset - 1, lent)));
        rows.sort_by_key(|&(offset, _)| offset);
        rows.dedup_by_key(|&mut (_, frame)| frame);

        let frames = Frames(rows);
        for point in &method.points {
            let expected = Frame { bytes: point.frame_bytes, has_return_address: true };
            debug_assert_eq!(
                frames.at(point.offset - 1),
                expected,
                "{:?}",
                span.start + point.offset
            );
        }
        frames
    }

    pub fn at(&self, offset: u32) -> Frame {
        let before = self.0.partition_point(|&(start, _)| start <= offset);
        self.0[..before].last().map_or_else(Frame::default, |&(_, frame)| frame)
    }
}

impl Walk<'_> {
    fn index_of(&self, offset: u32) -> usize {
        self.offsets.partition_point(|&start| start < offset)
    }

    /// Visits what branches lead to. It stops at calls: what follows one that never returns is
    /// other code, with a frame of its own.
    fn follow(&mut self, start: usize, frame: Frame) {
        let mut pending = vec![(start, frame)];
        while let Some((at, frame)) = pending.pop() {
            let Some(unvisited @ None) = self.before.get_mut(at) else { continue };
            *unvisited = Some(frame);
            let mut frame = self.apply(self.effects[at], frame);
            if self.effects[at].is_transfer()
                && self.machine.has_delay_slots
                && let Some(&in_slot) = self.effects.get(at + 1)
            {
                self.before[at + 1].get_or_insert(frame);
                frame = self.apply(in_slot, frame);
            }
            pending.extend(self.successors(at).map(|next| (next, frame)));
        }
    }

    /// What no branch has led to follows a call, or is a case of a jump table, or is data.
    fn fill_gaps(&mut self) {
        for at in 1..self.effects.len() {
            if self.before[at].is_none() {
                let frame = self.expected_from(at).or(self.before[at - 1]);
                self.follow(at, frame.unwrap_or_default());
            }
        }
    }

    /// The frame that the code from `start` on takes for granted, by the first sign that it gives.
    fn expected_from(&self, start: usize) -> Option<Frame> {
        let framed = |bytes| Some(Frame { bytes, has_return_address: true });
        let (mut pending, mut seen) = (vec![start], Set::default());
        while let Some(at) = pending.pop() {
            let Some(&effect) = self.effects.get(at).filter(|_| seen.insert(at)) else { continue };
            let has_slot = effect.is_transfer() && self.machine.has_delay_slots;
            match (effect, self.effects.get(at + 1).copied().filter(|_| has_slot)) {
                _ if self.before[at].is_some() => return self.before[at],
                (Effect::Move(by) | Effect::PopAndReturn(by), _) | (_, Some(Effect::Move(by)))
                    if by > 0 =>
                {
                    return framed(by as u32);
                }
                // So large a frame is pushed at the entry, which is no gap.
                (Effect::Call | Effect::MoveByRegister, _) | (_, Some(Effect::MoveByRegister)) => {
                    return framed(self.frame_bytes);
                }
                (Effect::Move(_) | Effect::Push(_) | Effect::Return, _)
                | (_, Some(Effect::Move(_))) => return Some(Frame::default()),
                _ => pending.extend(self.successors(at)),
            }
        }
        None
    }

    fn successors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let effect = self.effects[at];
        let target = match effect {
            Effect::Branch(to) | Effect::Jump(to) if self.span.contains(to) => {
                Some(self.index_of(to - self.span.start))
            }
            _ => None,
        };
        let next = match effect {
            Effect::Branch(_) => Some(at + 1 + usize::from(self.machine.has_delay_slots)),
            _ => (!effect.is_transfer() && effect != Effect::Trap).then_some(at + 1),
        };
        target.into_iter().chain(next)
    }

    fn apply(&self, effect: Effect, frame: Frame) -> Frame {
        let moved = |by: i32| frame.bytes.saturating_add_signed(-by);
        let (bytes, has_return_address) = match effect {
            Effect::Move(by) => (moved(by), false),
            Effect::MoveByRegister if frame.bytes == 0 => (self.frame_bytes, false),
            Effect::MoveByRegister => (0, false),
            Effect::SaveReturnAddress => (frame.bytes, true),
            Effect::Push(by) => (moved(by), true),
            _ => return frame,
        };
        Frame { bytes, has_return_address }
    }
}
