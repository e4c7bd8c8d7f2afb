//! On a 32-bit target: the instructions that move a `Long`, which are two of those for a word.

use super::{Place, Selector};
use crate::backend::mir::{self, Inst, VReg};
use crate::backend::target::Pair;
use crate::ir::{Access, DebugOp, Kind, Op, Split, Type, Value};

const WORD_BYTES: u32 = 4;

impl Selector<'_> {
    pub fn is_split(&self, value: Value) -> bool {
        self.function[value].ty == Some(Type::Long)
            && self.target.registers().word_bytes == WORD_BYTES
    }

    /// The lower and the upper word of an operand that is split.
    pub fn words(&self, long: Value) -> Pair {
        let node = &self.function[long];
        assert_eq!(node.op, Op::Split(Split::Join), "a split operand is joined for its user");
        [node.args[0], node.args[1]]
    }

    /// The registers that the instruction `long` must define. They have consecutive numbers.
    pub fn result_words(&mut self, long: Value) -> [VReg; 2] {
        let words = [(); 2].map(|()| self.temporary(Type::Int));
        self.alias(long, words[0]);
        words
    }

    /// False if it is no such instruction.
    pub(super) fn select_in_words(&mut self, value: Value) -> bool {
        let node = &self.function[value];
        let (args, target) = (&node.args[..], self.target);
        let gives = self.is_split(value);
        let takes = args.last().copied().filter(|&last| self.is_split(last));
        match (node.op, takes) {
            (Op::Split(Split::Join), _) => {}
            (Op::Split(half @ (Split::Low | Split::High)), Some(long)) => {
                let low = self.value(long);
                self.alias(value, VReg(low.0 + u32::from(half == Split::High)));
            }
            (Op::Call(callee), _) if gives => {
                let [low, high] = self.result_words(value);
                let call = Inst::loose(mir::Op::Call(callee), Some(low), &self.values(args));
                self.push(call);
                self.push(Inst::new(mir::Op::UpperResult, Some(high), &[])).is_pure = true;
            }
            (Op::Load(access), _) if gives => {
                let words = self.result_words(value);
                for ((access, place), word) in self.halves(access, args).into_iter().zip(words) {
                    target.load(self, access, place, word);
                    self.insts.last_mut().into_iter().for_each(|it| it.is_pure = !it.checks_null);
                }
            }
            (Op::Store(access), Some(long)) => {
                let words = self.values(&self.words(long));
                for ((access, place), word) in self.halves(access, args).into_iter().zip(words) {
                    target.store(self, access, place, word);
                }
            }
            (Op::Debug(op @ DebugOp::Load(_)), _) if gives => {
                for (word, offset) in self.result_words(value).into_iter().zip([0, WORD_BYTES]) {
                    self.push(Inst::new(mir::Op::Debug(op, offset), Some(word), &[]));
                }
            }
            (Op::Debug(op), Some(long)) => {
                for (word, offset) in
                    self.values(&self.words(long)).into_iter().zip([0, WORD_BYTES])
                {
                    self.push(Inst::new(mir::Op::Debug(op, offset), None, &[word]));
                }
            }
            _ => return false,
        }
        true
    }

    fn halves(&mut self, access: Access, args: &[Value]) -> [(Access, Place); 2] {
        let (lower, place) = (Access { kind: Kind::Int, ..access }, self.place(access, args));
        let offset = place.offset.wrapping_add_unsigned(WORD_BYTES);
        [(lower, place), (Access { checks_null: false, ..lower }, Place { offset, ..place })]
    }
}
