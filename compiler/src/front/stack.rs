//! The operand stack and the locals, and the instructions that only move values between them.

use super::{Result, Translator};
use crate::ir::{Args, Const, Type, Value, Variable};
use ibrik_classfile::Instruction;

impl Translator<'_> {
    pub(super) fn pop(&mut self) -> Result<Value> {
        self.pop_array().map(|[value]| value)
    }

    /// The deepest comes first.
    pub(super) fn pop_array<const N: usize>(&mut self) -> Result<[Value; N]> {
        self.pop_many(N).map(|values| core::array::from_fn(|index| values[index]))
    }

    pub(super) fn pop_many(&mut self, count: usize) -> Result<Args> {
        let rest = self.stack.len().checked_sub(count);
        let rest = rest.ok_or_else(|| self.malformed("the operand stack underflows"))?;
        Ok(self.stack.drain(rest..).collect())
    }

    pub(super) fn load_local(&mut self, slot: u16, ty: Type) -> Value {
        if self.is_debuggable() {
            return self.load_from_home(slot, ty);
        }
        self.locals.read(self.b.f, self.b.block, Variable(slot.into(), ty))
    }

    pub(super) fn store_local(&mut self, slot: u16, value: Value) {
        if self.is_debuggable() {
            return self.store_in_home(slot, value);
        }
        self.locals.assign(self.b.block, Variable(slot.into(), self.b.f.ty(value)), value);
    }

    pub(super) fn push_constant(&mut self, constant: Const) {
        self.stack.push(self.b.f.constant(constant));
    }

    /// Runs the instruction if it needs no code, and says whether it did.
    pub(super) fn shuffle(&mut self, instruction: Instruction) -> Result<bool> {
        use Instruction as I;
        match instruction {
            I::Nop => {}
            I::NullConst => self.push_constant(Const::Null),
            I::IntConst(int) => self.push_constant(Const::Int(int)),
            I::LongConst(long) => self.push_constant(Const::Long(long)),
            I::FloatConst(float) => self.push_constant(Const::Float(float.to_bits())),
            I::DoubleConst(double) => self.push_constant(Const::Double(double.to_bits())),
            I::Load(kind, slot) => {
                let value = self.load_local(slot, kind.into());
                self.stack.push(value);
            }
            I::Store(_, slot) => {
                let value = self.pop()?;
                self.store_local(slot, value);
            }
            I::Pop => drop(self.pop_slots(1)?),
            I::Pop2 => drop(self.pop_slots(2)?),
            I::Dup => self.duplicate(1, 0)?,
            I::DupX1 => self.duplicate(1, 1)?,
            I::DupX2 => self.duplicate(1, 2)?,
            I::Dup2 => self.duplicate(2, 0)?,
            I::Dup2X1 => self.duplicate(2, 1)?,
            I::Dup2X2 => self.duplicate(2, 2)?,
            I::Swap => {
                let [under, top] = self.pop_array()?;
                self.stack.extend([top, under]);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The values that fill this many of the JVM's 32-bit stack slots.
    fn pop_slots(&mut self, slots: u32) -> Result<Args> {
        let (mut values, mut bits) = (Args::new(), 0);
        while bits < 32 * slots {
            values.insert(0, self.pop()?);
            bits += self.b.f.ty(values[0]).bits();
        }
        Ok(values)
    }

    fn duplicate(&mut self, slots: u32, under: u32) -> Result<()> {
        let (top, under) = (self.pop_slots(slots)?, self.pop_slots(under)?);
        self.stack.extend(top.iter().chain(&under).chain(&top));
        Ok(())
    }
}
